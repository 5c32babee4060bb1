import numpy as np
import pytest

from pathviz.multiplayer.remote_view.feed import Line, Truth
from pathviz.multiplayer.remote_view.ghosts import Ghosts
from pathviz.multiplayer.remote_view.priorities import PriorityFeed
from pathviz.multiplayer.remote_view.snapshots import SnapshotFeed, drain_interval
from pathviz.scenario.network.settings import LinkSettings, Remote, Switches

TICK, VIEW = 0.05, (0, 0, 24, 16)


def watch(kind, places, velocities, seconds, link=lambda time: LinkSettings(), stops_at=np.inf, events=0, **remote):
    """For each tick, the time, the feed, the truth and what the client makes of it."""
    feed, places, velocities = (
        kind(Line("seed", 0), Remote(**remote)),
        np.array(places, float),
        np.array(velocities, float),
    )
    for tick in range(round(seconds / TICK)):
        time = tick * TICK
        velocities = velocities * (time < stops_at)
        places = places + velocities * TICK
        feed.line.match(link(time), link(time), Switches())
        yield time, feed, places, feed.step(Truth(time, places, velocities, VIEW, events, 0))[0]


def test_of_5000_objects_the_near_ones_come_four_times_a_second_and_the_rest_in_ten():
    places = np.vstack([np.full((20, 2), 8), np.full((4980, 2), 900)])
    stamps = np.array([f.stamps.copy() for _, f, _, _ in watch(PriorityFeed, places, np.full((5000, 2), 0.1), 26)])
    updates = np.diff(np.nan_to_num(stamps, nan=-1), axis=0) > 0
    assert updates.sum(axis=1).max() == 50
    assert updates[120:, :20].sum(axis=0) / 20 == pytest.approx(np.full(20, 4), abs=0.3)
    ages = np.arange(len(stamps))[:, None] * TICK - stamps
    assert np.nanmax(ages) == pytest.approx(10, abs=0.5)
    assert not np.isnan(stamps[120]).any()


def test_the_last_state_arrives_through_heavy_loss_but_events_are_dropped():
    places, bad = (
        np.random.default_rng(1).uniform(0, 200, (300, 2)),
        lambda time: LinkSettings(loss=0.4, reordering=0.3),
    )
    *_, (_, feed, truth, seen) = watch(PriorityFeed, places, np.ones((300, 2)), 25, bad, stops_at=2, events=1)
    assert seen == pytest.approx(truth, abs=1e-4)
    assert 150 < feed.figures()["events not seen"] < 300


def test_extrapolation_stops_after_300_ms():
    *_, (_, feed, _, seen) = watch(PriorityFeed, [(5, 5)], [(2, 0)], 3, lambda time: LinkSettings(cut=time > 1))
    assert seen[0, 0] == pytest.approx(5 + 2 * (feed.stamps[0] + TICK + 0.3))


@pytest.mark.parametrize(("ahead", "speeds"), [(-3, (1, 2)), (3, (0, 1))], ids=["behind", "ahead"])
def test_a_ghost_corrects_by_its_speed_alone(ahead, speeds):
    ghosts, velocity, steps = Ghosts(), np.array([[1.0, 0]]), []
    ghosts.places = np.array([[ahead, 0.0]])
    for tick in range(1, 120):
        before, ghosts.places = ghosts.places, ghosts.follow(velocity * tick * TICK, velocity, np.array([2]), TICK)
        steps.append((ghosts.places - before)[0, 0] / TICK)
    assert (min(steps), max(steps)) == pytest.approx(speeds, abs=1e-3)
    assert ghosts.places[0, 0] == pytest.approx(119 * TICK, abs=1e-3)


def test_the_rates_at_which_a_queue_drains():
    assert [drain_interval(waiting, 0.1) for waiting in (9, 15, 16, 30, 31)] == [0.1, 0.1, 0.05, 0.05, 0.033]
    assert [drain_interval(waiting, 0.033) for waiting in (16, 10, 9)] == [0.05, 0.05, 0.1]


def test_snapshots_pile_up_behind_an_outage_and_are_played_faster():
    ticks = watch(SnapshotFeed, [(0, 0)], [(1, 0)], 12, lambda time: LinkSettings(cut=1 < time < 5))
    waiting, seen = np.array([(feed.figures()["snapshots waiting"], seen[0, 0]) for _, feed, _, seen in ticks]).T
    speeds = np.diff(seen[5:]) / TICK
    assert (waiting.max() > 30, waiting[-1] < 10) == (True, True)
    assert (speeds.min(), speeds.max(), speeds[-1]) == pytest.approx((0, 3.03, 1), abs=0.02)
