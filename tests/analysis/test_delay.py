"""Delays of known size are planted in scripted traces, and the account must find each, in any kind of world."""

import json
import math
import random
from dataclasses import dataclass

import numpy as np
import pytest
from scripted_traces import along, at, then, unit, write_trace

from pathviz.analysis.chokepoints.meter import ChokepointMeter
from pathviz.analysis.delay import meter as meter_module
from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.blame import blame_of
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.chokepoints import with_chokepoints
from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.delay.summary import summarize
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.formats.files import read_file


@dataclass(frozen=True)
class World:
    angle: float = 0
    scale: float = 1  # any other than 1 is a navmesh
    rate: float = 10
    is_uneven: bool = False
    noise: float = 0
    moves_every: int = 1  # frames

    def point(self, place):
        x, y, cos, sin = place[0] - 20, place[1] - 10, math.cos(self.angle), math.sin(self.angle)
        return [(30 + x * cos - y * sin) * self.scale, (30 + x * sin + y * cos) * self.scale]


WORLDS = {
    "tiles": World(),
    "turned and noisy": World(angle=0.4, noise=0.002, rate=20),
    "centimetres, uneven": World(angle=2, scale=100, is_uneven=True),
    "sparse": World(angle=-1.1, rate=2),
    "logged faster than it moves": World(rate=30, moves_every=3),
}


def account_of(timeline):
    meter, chokepoints = DelayMeter(timeline), ChokepointMeter(timeline, size := typical_size(timeline))
    for frame in timeline:
        meter.observe(frame)
        chokepoints.observe(frame)
    account = with_chokepoints(meter.result(), chokepoints.result(), size.radius)
    assert (account.lost >= 0).all()
    assert (account.ideal >= -1e-9).all()
    return account


def trace_in(write, world, units, events=(), seconds=45):
    chance, side = random.Random(1), 60 * world.scale
    ground = at(0, "navmesh", polygons=[[[0, 0], [side, 0], [side, side], [0, side]]])
    lines = [at(0, "map", rows=["." * 60] * 60) if world.scale == 1 else ground]
    for number, one in enumerate(units):
        sizes = {"radius": 0.3 * world.scale, "speed": one.get("speed", 1) * world.scale}
        lines.append(at(0, "spawn", id=number, at=world.point(one["place"](0)), **sizes))
        lines += [at(0, "order", id=number, goal=world.point(one["goal"]))] if one["goal"] else []
    for tick in range(1, round(seconds * world.rate)):
        time = (tick + world.is_uneven * chance.uniform(-0.4, 0.4)) / world.rate
        moved_at = time - tick % world.moves_every / world.rate
        places = [[v + chance.gauss(0, world.noise) for v in world.point(one["place"](moved_at))] for one in units]
        lines.append(at(time, "frame", units=[[number, *place] for number, place in enumerate(places)]))
    lines = [{"pathviz_trace": 1}, *sorted([*lines, *events], key=lambda line: line["t"])]
    return read_file(write("t.jsonl", "\n".join(map(json.dumps, lines)))).timeline


def pausing(time, seconds, *points):
    """It walks along the points, and stands for some seconds on the way."""
    walk = along(*points)
    return lambda now: walk(min(now, time) + max(now - time - seconds, 0))


def speeding_up(now):
    """It takes 4 s to reach its top speed, which costs 2 s."""
    return min(5 + (now * now / 8 if now < 4 else now - 2), 35), 10


START, GOAL = (5, 10), (35, 10)
SWERVE = (START, (18, 10), (19, 11.5), (21, 11.5), GOAL)
PLANTED = {  # the cause, its seconds, the unit to blame, the units and the events
    "no reason": (Cause.NO_VISIBLE_REASON, 7, None, [unit(pausing(10, 7, START, GOAL), GOAL)], []),
    "half speed": (
        *(Cause.NO_VISIBLE_REASON, 10, None),
        [unit(then(along(START, GOAL, speed=0.5), 20, along((15, 10), GOAL)), GOAL)],
        [],
    ),
    "late path": (Cause.WAITING_FOR_PATH, 4, None, [unit(along(START, GOAL, start=4), GOAL)], [at(4, "search", id=0)]),
    "said to wait for a path": (
        *(Cause.WAITING_FOR_PATH, 5, None),
        [unit(pausing(10, 5, START, GOAL), GOAL)],
        [at(10, "state", id=0, state="waiting", why="its search has not ended"), at(15, "state", id=0, state="moving")],
    ),
    "longer route": (Cause.LONGER_ROUTE, 4, None, [unit(along(START, (20, 18), GOAL), GOAL)], []),
    "queue": (
        *(Cause.QUEUEING, 9, 1),
        [unit(pausing(10, 9, START, GOAL), GOAL), unit(pausing(10, 9, (5.7, 10), (38, 10)), (38, 10))],
        [],
    ),
    "slower unit": (
        *(Cause.FOLLOWING, 10, 1),
        [
            unit(along(START, GOAL, speed=0.75), GOAL),
            unit(along((6, 10), (39, 10), speed=0.75), (39, 10), speed=0.75),
        ],
        [],
    ),
    "crossing traffic": (
        *(Cause.GIVING_WAY, 2, 1),
        [unit(pausing(10, 2, START, GOAL), GOAL), unit(along((16, -0.7), (16, 25)), (16, 25))],
        [],
    ),
    "dodge": (
        Cause.DODGING,
        sum(map(math.dist, SWERVE, SWERVE[1:])) - 30,
        1,
        [unit(along(*SWERVE), GOAL), unit(lambda now: (20, 10))],
        [],
    ),
    "speeding up": (Cause.TURNING, 2, None, [unit(speeding_up, GOAL)], []),
}


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
@pytest.mark.parametrize("planted", PLANTED.values(), ids=PLANTED)
def test_a_planted_delay_is_found_with_its_size_cause_and_culprit(write, planted, world):
    cause, seconds, other, units, events = planted
    account = account_of(timeline := trace_in(write, world, units, events))
    [order] = account.orders_of(0)
    tolerance = max(0.35, 1 / world.rate)
    assert account.orders[order].ending == Ending.ARRIVED
    assert account.ideal[order] == pytest.approx(30, abs=tolerance)
    assert account.late[order] == pytest.approx(seconds, abs=tolerance)
    assert account.lost[order, cause] == pytest.approx(seconds, abs=2 * tolerance)
    main = summarize(timeline, account, order).parts[0]
    assert (main.cause, main.other) == (cause, -1 if other is None else other)


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_a_column_that_walks_straight_is_on_time(write, world):
    column = [unit(along((5 - 0.7 * n, 10), (35 - 0.7 * n, 10)), (35 - 0.7 * n, 10)) for n in range(4)]
    account = account_of(timeline := trace_in(write, world, column))
    assert [summarize(timeline, account, order).sentence for order in range(4)] == ["On time"] * 4


def measured(write, *units, **more):
    timeline = read_file(write_trace(write, *units, **more)).timeline
    return timeline, account_of(timeline)


def walled(*gaps):
    return [("." * 20 + ("." if row in gaps else "#") + "." * 19) for row in range(20)]


def test_the_sentence_names_the_chokepoint_and_the_unit_ahead_and_blame_goes_to_the_head(write):
    queue = [unit(pausing(14, 19, (6 - 0.7 * n, 10.5), (30 - n, 10.5)), (30 - n, 10.5)) for n in range(3)]
    timeline, account = measured(write, *queue, rows=walled(10), seconds=50)
    summary = summarize(timeline, account, account.orders_of(2)[0])
    assert summary.sentence == "19 s late: 19 s queueing at C1 behind #1"
    assert 14 < summary.parts[0].time < 33
    assert summary.parts[0].at == pytest.approx((18.6, 10.5), abs=0.3)
    blame = blame_of(timeline, account)
    assert [(row.name, round(row.seconds), row.victims) for row in blame.units] == [("#0", 38, 2)]
    assert (blame.places[0].name, round(blame.places[0].seconds)) == ("C1", 57)
    assert sum(row.seconds for row in blame.causes) == pytest.approx(account.late.sum(), abs=0.1)
    assert blame_of(timeline, account, 20, 25).units[0].seconds == pytest.approx(10, abs=0.5)


def test_the_sentence_does_not_put_a_wait_in_the_open_on_the_chokepoint(write):
    def place(n):
        return then(
            pausing(14, 19, (6 - 0.7 * n, 10.5), (35 - n, 10.5)),
            40,
            pausing(0, 10, (27 - 0.7 * n, 10.5), (35 - n, 10.5)),
        )

    timeline, account = measured(
        write, *(unit(place(n), (35 - n, 10.5)) for n in range(3)), rows=walled(10), seconds=65
    )
    assert (
        "29 s queueing at C1 and elsewhere behind #1" in summarize(timeline, account, account.orders_of(2)[0]).sentence
    )


def test_the_further_of_two_gates_is_a_longer_route(write):
    start, goal, tight = (10, 3.5), (31, 3.5), [(20, 15.3), (21, 15.3)]
    _, account = measured(write, unit(along(start, *tight, goal), goal), rows=walled(3, 15))
    assert account.ideal[0] == pytest.approx(21, abs=0.2)
    assert account.lost[0, Cause.LONGER_ROUTE] == pytest.approx(2 * math.dist(start, tight[0]) - 20, abs=0.5)


@pytest.mark.parametrize("gate", [3, 15])
def test_either_of_two_equal_routes_is_on_time(write, gate):
    start, goal, y = (10, 9.5), (31, 9.5), 3.7 if gate == 3 else 15.3
    _, account = measured(write, unit(along(start, (19.85, y), (21.15, y), goal), goal), rows=walled(3, 15))
    assert account.late[0] < 0.3


def test_a_wall_that_goes_up_makes_the_ideal_longer(write):
    route = (5, 10), (10, 10), (19.8, 3.7), (21.2, 3.7), (35, 10)
    wall = at(5, "build", id="wall", rect=[20, 4, 1, 16])
    _, account = measured(write, unit(along(*route), (35, 10)), events=[wall])
    assert account.late[0] < 0.3
    assert math.isnan(account.orders[0].best_cost)
    assert account.orders[0].best == pytest.approx(account.orders[0].walked, abs=0.3)


def test_time_at_a_shut_gate_has_no_route_until_the_gate_goes(write):
    events = [at(0, "build", id="gate", rect=[20, 10, 1, 1]), at(22, "demolish", id="gate")]
    walker = unit(pausing(14, 8, (5, 10.5), (35, 10.5)), (35, 10.5))
    _, account = measured(write, walker, rows=walled(10), events=events)
    assert account.lost[0, Cause.NO_ROUTE] == pytest.approx(8, abs=0.5)
    assert account.ideal[0] == pytest.approx(30, abs=0.3)


def test_repeated_clicks_are_one_order_and_another_goal_is_another(write):
    clicks = [at(time, "order", id=0, goal=[35, 10 + time / 10]) for time in range(1, 9)]
    walk = then(pausing(3, 4, START, GOAL), 14, along((15, 10), (15, 2)))
    timeline, account = measured(write, unit(walk, GOAL), events=[*clicks, at(14, "order", id=0, goal=[15, 2])])
    assert account.orders["ending"].tolist() == [Ending.REPLACED, Ending.ARRIVED]
    assert account.took == pytest.approx([14, 8], abs=0.11)
    assert account.by_unit.lost.sum() == pytest.approx(4, abs=0.2)
    assert [account.order_at(0, time) for time in (-1, 13, 30)] == [None, 0, 1]
    assert summarize(timeline, account, 0).opening == "4.0 s late when its order changed"


@pytest.mark.parametrize(
    ("event", "ending"),
    [
        (at(12, "state", id=0, state="failed"), Ending.STOPPED),
        (at(12, "state", id=0, state="idle"), Ending.STOPPED),
        (at(12, "state", id=0, state="idle", why="its order was cancelled"), Ending.REPLACED),
        (at(12, "state", id=0, state="holding"), Ending.REPLACED),
        (at(12, "remove", id=0), Ending.LEFT),
    ],
)
def test_an_order_that_ends_short_loses_no_time_after_that(write, event, ending):
    events = [at(0, "state", id=0, state="moving"), event]
    _, account = measured(write, unit(along(START, (15, 10)), GOAL), events=events, seconds=12 if ending == 4 else 30)
    assert account.orders["ending"].tolist() == [ending]
    assert (account.ideal[0], account.late[0], account.orders[0].left) == pytest.approx((10, 2, 20), abs=0.15)


def test_a_crowd_with_no_states_has_arrived_when_it_stops_round_its_goal(write):
    spots = [(35 - 0.65 * column, 10 + 0.65 * row) for column in range(5) for row in range(-2, 3)]
    _, account = measured(write, *(unit(along((x - 25, y), (x, y)), GOAL) for x, y in spots))
    assert (account.orders["ending"] == Ending.ARRIVED).all()
    assert account.late.max() < 0.3


@pytest.mark.parametrize(("is_corridor", "ending"), [(False, Ending.STOPPED), (True, Ending.ARRIVED)])
def test_a_long_line_has_arrived_only_where_walls_allow_nothing_else(write, is_corridor, ending):
    rows = [("#" if is_corridor and row != 10 else ".") * 40 for row in range(20)]
    line = [unit(along((20 - 0.62 * n, 10.5), (35 - 0.62 * n, 10.5)), (35, 10.5)) for n in range(25)]
    _, account = measured(write, *line, rows=rows)
    assert (account.orders[0].ending, account.orders[-1].ending) == (Ending.ARRIVED, ending)
    assert account.took == pytest.approx(15, abs=0.3)


def test_a_chaser_is_late_from_when_it_could_have_caught_its_target(write):
    """Alone it closes 4 tiles in 4 s. A pause of 2 s lets the target gain 2 tiles more, and so costs 4 s."""
    walk = along(START, (39, 10), speed=2)
    chaser = unit(lambda now: walk(min(now, 1) + max(now - 3, 0)), speed=2)
    order = at(0, "order", id=0, target=1, range=1)
    _, account = measured(write, chaser, unit(along((10, 10), (39, 10))), events=[order], seconds=8)
    assert (account.orders[0].ending, account.orders[0].target) == (Ending.ARRIVED, 1)
    assert (account.ideal[0], account.late[0]) == pytest.approx((4, 4), abs=0.3)


def test_nothing_is_charged_across_a_gap(write):
    _, account = measured(write, unit(pausing(10, 10, START, GOAL), GOAL), hole=(10, 20), seconds=45)
    assert account.orders["ending"].tolist() == [Ending.UNDER_WAY, Ending.ARRIVED]
    assert account.late.sum() < 0.1


def test_with_no_top_speed_the_fastest_walk_stands_for_it(write):
    _, account = measured(write, unit(pausing(10, 7, START, GOAL), GOAL, speed=None))
    assert account.orders[0].is_speed_assumed
    assert (account.ideal[0], account.late[0]) == pytest.approx((30, 7), abs=0.3)


def test_merging_stretches_bounds_their_number_and_keeps_the_totals(write, monkeypatch):
    def stop_and_go(now):
        return 5 + now // 3 * 2 + min(now % 3, 2), 10

    _, whole = measured(write, unit(stop_and_go, GOAL))
    monkeypatch.setattr(meter_module, "MOST_STRETCHES", 4)
    _, merged = measured(write, unit(stop_and_go, GOAL))
    assert len(merged.stretches) <= 5 < 13 <= len(whole.stretches)
    assert np.allclose(merged.lost, whole.lost)


def test_a_jump_neither_sets_the_top_speed_nor_hides_a_later_wait(write):
    walk = then(along(START, GOAL), 5, then(along((10, 10), (15, 10), speed=10), 0.5, pausing(8, 1, (15, 10), GOAL)))
    for speed in (1, None):
        _, account = measured(write, unit(walk, GOAL, speed=speed))
        assert account.late[0] == pytest.approx(1, abs=0.15)


def test_going_to_and_fro_is_not_turning_and_the_engines_reason_is_quoted(write):
    def to_and_fro(now):
        return 5 + abs(now % 0.8 - 0.4), 10

    state = at(0, "state", id=0, state="moving", why="it hits a crate")
    timeline, account = measured(write, unit(to_and_fro, GOAL), events=[state])
    assert account.lost[0, Cause.NO_VISIBLE_REASON] > 30
    assert (
        summarize(timeline, account, 0).parts[0].text.endswith("s standing or slow (its engine says: it hits a crate)")
    )


def test_a_unit_that_stops_at_a_wall_is_not_said_to_be_on_time(write):
    events = [at(0, "state", id=0, state="moving"), at(14, "state", id=0, state="idle")]
    timeline, account = measured(write, unit(along(START, (19, 10)), GOAL), rows=walled(), events=events)
    assert summarize(timeline, account, 0).sentence == "Stopped 16.0 tiles short of a goal with no route"


def test_a_slow_short_cut_loses_only_what_the_way_round_would_have_saved(write):
    costs = ["." * 15 + ("9" if row < 15 else ".") * 10 + "." * 15 for row in range(20)]
    wade = then(along(START, GOAL), 10, then(along((15, 10), GOAL, speed=0.5), 20, along((25, 10), GOAL)))
    marsh = at(0, "map", rows=["." * 40] * 20, costs=costs)
    _, account = measured(write, unit(wade, GOAL), rows=None, events=[marsh], seconds=45)
    way_round = 2 * math.hypot(10, 5) + 10
    assert account.ideal[0] == pytest.approx(way_round, abs=0.5)
    assert account.lost[0, Cause.SLOW_GROUND] == pytest.approx(40 - way_round, abs=0.7)


@pytest.mark.parametrize(
    ("walker", "events", "ideal"),
    [
        (unit(along(START, (8.5, 10), speed=0.1), (8.5, 10), speed=0.1, radius=2), [], 34),
        (unit(along(START, (24.8, 10)), (25, 10)), [at(0, "state", id=0, state="moving")], 19.8),
    ],
    ids=["it is large and slow", "its engine never says that it is idle"],
)
def test_an_arrival_is_timed_rightly(write, walker, events, ideal):
    _, account = measured(write, walker, events=events)
    assert account.orders["ending"].tolist() == [Ending.ARRIVED]
    assert (account.ideal[0], account.late[0]) == pytest.approx((ideal, 0), abs=0.15)


def test_to_overshoot_the_goal_and_come_back_is_a_loss(write):
    _, account = measured(write, unit(along(START, (32, 10), (25, 10), speed=7), (25, 10), speed=7))
    assert account.late[0] == pytest.approx(2, abs=0.2)


def test_a_unit_that_searches_all_the_time_and_goes_to_and_fro_is_not_waiting_for_a_path(write):
    searches = [at(tick / 10, "search", id=0) for tick in range(400)]
    _, account = measured(write, unit(lambda now: (5 + abs(now % 0.8 - 0.4), 10), GOAL), events=searches)
    assert account.lost[0, Cause.WAITING_FOR_PATH] < 1
    assert account.lost[0, Cause.NO_VISIBLE_REASON] > 30
