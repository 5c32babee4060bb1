import numpy as np
import pytest

from pathviz.multiplayer.remote_view.ghosts import Ghosts
from pathviz.multiplayer.remote_view.priorities import PriorityReplicator
from pathviz.multiplayer.remote_view.replicator import ClientConnection, ServerState
from pathviz.multiplayer.remote_view.snapshots import SnapshotReplicator, drain_interval
from pathviz.scenario.network.settings import LinkSettings, Remote, Switches

TICK, VIEW = 0.05, (0, 0, 24, 16)


def watch(kind, positions, velocities, seconds, link=lambda time: LinkSettings(), stops_at=np.inf, events=0, **remote):
    """Yields each tick's time, the replicator, the true positions and the client's estimate of them."""
    replicator, positions, velocities = (
        kind(ClientConnection("seed", 0), Remote(**remote)),
        np.array(positions, float),
        np.array(velocities, float),
    )
    for tick in range(round(seconds / TICK)):
        time = tick * TICK
        velocities = velocities * (time < stops_at)
        positions = positions + velocities * TICK
        replicator.connection.configure(link(time), link(time), Switches())
        yield time, replicator, positions, replicator.step(ServerState(time, positions, velocities, VIEW, events, 0))[0]


def test_of_5000_objects_the_near_ones_come_four_times_a_second_and_the_rest_in_ten():
    positions = np.vstack([np.full((20, 2), 8), np.full((4980, 2), 900)])
    stamps = np.array(
        [f.stamps.copy() for _, f, _, _ in watch(PriorityReplicator, positions, np.full((5000, 2), 0.1), 26)]
    )
    updates = np.diff(np.nan_to_num(stamps, nan=-1), axis=0) > 0
    assert updates.sum(axis=1).max() == 50
    assert updates[120:, :20].sum(axis=0) / 20 == pytest.approx(np.full(20, 4), abs=0.3)
    ages = np.arange(len(stamps))[:, None] * TICK - stamps
    assert np.nanmax(ages) == pytest.approx(10, abs=0.5)
    assert not np.isnan(stamps[120]).any()


def test_the_last_state_arrives_through_heavy_loss_but_events_are_dropped():
    positions, bad = (
        np.random.default_rng(1).uniform(0, 200, (300, 2)),
        lambda time: LinkSettings(loss=0.4, reordering=0.3),
    )
    *_, (_, replicator, truth, seen) = watch(
        PriorityReplicator, positions, np.ones((300, 2)), 25, bad, stops_at=2, events=1
    )
    assert seen == pytest.approx(truth, abs=1e-4)
    assert 150 < replicator.figures()["events not seen"] < 300


def test_extrapolation_stops_after_300_ms():
    *_, (_, replicator, _, seen) = watch(
        PriorityReplicator, [(5, 5)], [(2, 0)], 3, lambda time: LinkSettings(cut=time > 1)
    )
    assert seen[0, 0] == pytest.approx(5 + 2 * (replicator.stamps[0] + TICK + 0.3))


@pytest.mark.parametrize(("ahead", "speeds"), [(-3, (1, 2)), (3, (0, 1))], ids=["behind", "ahead"])
def test_a_ghost_corrects_by_its_speed_alone(ahead, speeds):
    ghosts, velocity, steps = Ghosts(), np.array([[1.0, 0]]), []
    ghosts.positions = np.array([[ahead, 0.0]])
    for tick in range(1, 120):
        before, ghosts.positions = (
            ghosts.positions,
            ghosts.follow(velocity * tick * TICK, velocity, np.array([2]), TICK),
        )
        steps.append((ghosts.positions - before)[0, 0] / TICK)
    assert (min(steps), max(steps)) == pytest.approx(speeds, abs=1e-3)
    assert ghosts.positions[0, 0] == pytest.approx(119 * TICK, abs=1e-3)


def test_the_rates_at_which_a_queue_drains():
    assert [drain_interval(waiting, 0.1) for waiting in (9, 15, 16, 30, 31)] == [0.1, 0.1, 0.05, 0.05, 0.033]
    assert [drain_interval(waiting, 0.033) for waiting in (16, 10, 9)] == [0.05, 0.05, 0.1]


def test_snapshots_pile_up_behind_an_outage_and_are_played_faster():
    ticks = watch(SnapshotReplicator, [(0, 0)], [(1, 0)], 12, lambda time: LinkSettings(cut=1 < time < 5))
    waiting, seen = np.array(
        [(replicator.figures()["snapshots waiting"], seen[0, 0]) for _, replicator, _, seen in ticks]
    ).T
    speeds = np.diff(seen[5:]) / TICK
    assert (waiting.max() > 30, waiting[-1] < 10) == (True, True)
    assert (speeds.min(), speeds.max(), speeds[-1]) == pytest.approx((0, 3.03, 1), abs=0.02)
