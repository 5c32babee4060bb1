"""The delay account of real DetourCrowd agents. program/delays.cpp plays each scene with and without one delay."""

import subprocess
from functools import cache

import pytest
from detour.conventions import rewritten

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.score.meter import score_of
from pathviz.formats.files import read_file

pytestmark = pytest.mark.slow

# The cause of each scene's delay, and the agents of which one is to blame.
SCENES = {
    "path-queue": (Cause.WAITING_FOR_PATH, ()),
    "corridor": (Cause.FOLLOWING, [1]),
    "door": (Cause.QUEUEING, range(1, 21)),
    "dodge": (Cause.DODGING, [1]),
    "longer-route": (Cause.LONGER_ROUTE, ()),
    "acceleration": (Cause.TURNING, ()),
    "link": (Cause.FOLLOWING, [1]),
    "floors": (Cause.FOLLOWING, [1]),
}
TICK = 0.1  # seconds, to which the truth is known


@pytest.fixture(scope="module")
def play(build, tmp_path_factory):
    """Gives the seconds that agent 0 took, by the game's own count, and the account of the kit's trace."""

    @cache
    def play(scene, is_free, *conventions):
        trace = tmp_path_factory.mktemp(scene) / "run.jsonl"
        seconds = float(subprocess.check_output([build("delays.cpp"), scene, trace, *["--free"] * is_free]))
        if conventions:
            trace.write_text(rewritten(trace.read_text(), conventions))
        return seconds, score_of(read_file(trace).timeline).account

    return play


def delay_of(play, scene, *conventions):
    """Gives the true delay, and the seconds by which the account of each cause has grown."""
    (took, delayed), (took_alone, free) = play(scene, False, *conventions), play(scene, True, *conventions)
    [order], [free_order] = delayed.orders_of(0), free.orders_of(0)
    return took - took_alone, delayed.lost[order] - free.lost[free_order]


@pytest.mark.parametrize("conventions", [(), ("--centimetres",)], ids=["metres", "centimetres"])
@pytest.mark.parametrize("scene", SCENES)
def test_the_account_grows_by_the_true_delay(play, scene, conventions):
    truth, grown = delay_of(play, scene, *conventions)
    assert truth > 2 * TICK
    assert grown.sum() == pytest.approx(truth, abs=1.5 * TICK, rel=0.05)


@pytest.mark.parametrize("scene", SCENES)
def test_so_does_that_of_a_trace_with_no_speeds_states_or_paths(play, scene):
    truth, grown = delay_of(play, scene, "--bare")
    assert grown.sum() == pytest.approx(truth, abs=3 * TICK, rel=0.05)


@pytest.mark.parametrize("conventions", [(), ("--centimetres",)], ids=["metres", "centimetres"])
@pytest.mark.parametrize("scene", SCENES)
def test_the_delay_has_its_true_cause(play, scene, conventions):
    (truth, grown), (cause, _) = delay_of(play, scene, *conventions), SCENES[scene]
    assert grown[cause] > 0.75 * truth


@pytest.mark.parametrize("scene", SCENES)
def test_the_right_agent_is_blamed(play, scene):
    account, (cause, culprits) = play(scene, False)[1], SCENES[scene]
    [order] = account.orders_of(0)
    stretches = account.stretches_of(order)
    blamed = set(stretches["other"][stretches["cause"] == cause].tolist()) - {-1}
    assert blamed <= set(culprits)
    assert bool(blamed) == bool(culprits)


@pytest.mark.parametrize("conventions", [(), ("--bare",)], ids=["metres", "bare"])
@pytest.mark.parametrize("scene", SCENES)
def test_an_agent_that_nothing_delays_loses_only_the_time_to_speed_up_and_to_turn(play, scene, conventions):
    seconds, account = play(scene, True, *conventions)
    [order] = account.orders_of(0)
    assert account.orders[order].ending == Ending.ARRIVED
    assert account.took[order] == pytest.approx(seconds, abs=3 * TICK)
    assert account.late[order] < 1
    assert account.late[order] - account.lost[order, Cause.TURNING] < 3 * TICK
