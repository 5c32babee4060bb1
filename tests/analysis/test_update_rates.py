"""Games that move their units at another rate than they log them, or that have slow frames."""

import math

import pytest
from scripted_traces import along, findings, unit, write_trace

SPEED = 6  # tiles a second, which is 20 radii
ROUTE = (1, 3), (30, 3), (30, 12), (10, 12)
# Updates a second, and frames logged a second.
RATES = [(10, 60), (25, 60), (2, 20), (10, 9), (5, 4), (20, 15), (10, 12)]


def updated(place, rate):
    return lambda time: place(math.floor(time * rate + 0.3) / rate)


def jumping(place, at, by):
    return lambda time: (place(time)[0] + by * (time >= at), place(time)[1])


def walker(rate, start=1.0, **facts):
    return unit(updated(along(*ROUTE, speed=SPEED, start=start), rate), ROUTE[-1], **{"speed": SPEED} | facts)


def teleports(path):
    return [(one.units, round(one.time, 1)) for one in findings(path) if one.kind == "teleport"]


@pytest.mark.parametrize("speed", [SPEED, None])
@pytest.mark.parametrize(("updates", "frames"), RATES)
def test_a_unit_that_keeps_to_its_speed_does_not_teleport(write, updates, frames, speed):
    assert teleports(write_trace(write, walker(updates, speed=speed), rate=frames, seconds=8)) == []


@pytest.mark.parametrize(("updates", "frames"), RATES)
def test_a_real_jump_is_still_found(write, updates, frames):
    jumper = unit(jumping(along((5, 17)), 6, 1 + SPEED / updates + SPEED / frames), speed=SPEED)
    assert teleports(write_trace(write, walker(updates), jumper, rate=frames, seconds=8)) == [((1,), 6)]


def test_a_single_step_after_long_standing_is_allowed_once_the_rate_is_known(write):
    shuffler = unit(jumping(along((5, 17)), 6, SPEED / 10), speed=SPEED)
    assert teleports(write_trace(write, walker(10), shuffler, rate=60, seconds=7)) == []
    assert teleports(write_trace(write, walker(60), shuffler, rate=60, seconds=7)) == [((1,), 6)]


@pytest.mark.parametrize(("frozen", "gained", "count"), [(0.3, 0, 0), (0.3, 0.5, 1), (0.8, 0, 1)])
def test_a_step_may_make_up_for_a_slow_frame_and_no_more(write, frozen, gained, count):
    walk = jumping(along(*ROUTE, speed=SPEED), 2 + frozen, gained)
    frozen_walk = unit(lambda time: walk(2 if 2 < time < 2 + frozen else time), speed=SPEED)
    assert len(teleports(write_trace(write, frozen_walk, rate=60, seconds=4))) == count


@pytest.mark.parametrize("updates", [10, 60])
def test_a_unit_that_is_too_fast_on_average_is_found(write, updates):
    assert teleports(write_trace(write, walker(updates, speed=SPEED / 1.4), rate=60, seconds=5))
