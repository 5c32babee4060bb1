import numpy as np
import pytest
from network_proof import faults_of, scenario_for, try_network
from playing import scenario_of

from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.multiplayer.lab.desync import desync_of
from pathviz.multiplayer.lab.match import Match
from pathviz.multiplayer.lab.run import NetworkRun, rewind_network
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.order_queue import OrderQueue
from pathviz.multiplayer.statistics import errors_of
from pathviz.scenario.network.changes import Tune
from pathviz.sources.desync import replay
from pathviz.sources.run import Run
from pathviz.testing.result import run_and_judge
from pathviz.timeline.network import PeerChanged, TurnBegun

pytestmark = pytest.mark.usefixtures("kernels")
FIELD = """
    ..............
    .a..........A.
    ..............
    .b............
    ..............
"""


def field(*events, duration=4, script=(), **network):
    network = {"frame_rate": 30, "events": list(events)} | network
    return scenario_of(FIELD, network=network, duration=duration, script=list(script))


def played(scenario):
    run = NetworkRun(scenario, scratch_recorder(scenario))
    run.result = run_and_judge(run)
    run.recorder.flush()
    return run


def events_of(run, kind):
    return [(frame.time, one) for frame in run.timeline for one in frame.network if isinstance(one, kind)]


def x_of(run, unit, time):
    return run.timeline.at(time).unit(unit).x


def test_the_script_travels_as_commands_and_the_recording_replays_with_no_network():
    run = played(field())
    [given], turn = run.recorder.recording.interventions[:1], events_of(run, TurnBegun)[0][1]
    assert given.tick / 20 == pytest.approx(2 * turn.ms / 1000)
    assert x_of(run, 0, given.tick / 20) == 1.5 < x_of(run, 0, 4)
    assert {peer.game.digest() for peer in run.match.survivors} == {run.sim.digest()}
    assert replay(run.recorder.recording) is None


@pytest.mark.parametrize("arrangement", ["peer_to_peer", "forwarding", "server"])
def test_of_two_conflicting_commands_the_same_one_fails_everywhere(arrangement):
    builds = [{"time": 0.5, "peer": peer, "build": {"tower": [peer + 4, 4, 1, 1]}} for peer in (3, 2)]
    run = played(field(*builds, peers=3, arrangement=arrangement, duration=2, jitter=30))
    assert len({(*peer.game.run.sim.ground.buildings.items(),) for peer in run.match.survivors}) == 1
    refused = [one.why for _, one in events_of(run, PeerChanged) if "refused" in one.status]
    assert refused + [one.reason for one in run.sim.refusals] == ['"tower" is already standing']
    assert (bool(refused), run.result.passed) == (arrangement == "server", True)


def test_turns_go_on_while_it_is_paused_and_a_step_takes_one_tick():
    controls = [(0.5, 2, "pause"), (2, 1, "step"), (3.5, 1, "resume")]
    run = played(field(*({"time": time, "peer": peer, verb: True} for time, peer, verb in controls), duration=2))
    times, counts = np.unique([time for time, one in events_of(run, TurnBegun) if one.peer == "1"], return_counts=True)
    assert np.diff(times[counts > 5]) == pytest.approx([0.05])
    assert (run.sim.tick, len(run.match.survivors)) == (40, 2)


def test_a_pause_that_nothing_ends_stops_the_run():
    run = played(field({"peer": 2, "pause": True}, frame_rate=5))
    assert "paused, and no event resumes it" in run.result.failures[0]


def test_a_fork_takes_everyone_back_and_the_script_runs_again():
    events = {"time": 1, "peer": 2, "group": "b", "move": [12, 3]}, {"time": 3, "peer": 2, "fork": 0.8}
    forked = played(field(*events, script=[{"group": "a", "stop": True, "time": 2}]))
    plain = played(field(script=[{"group": "a", "stop": True, "time": 2}]))
    assert {peer.game.forks for peer in forked.match.survivors} == {1}
    assert {peer.game.digest() for peer in forked.match.survivors} == {forked.sim.digest()} == {plain.sim.digest()}


def test_a_desync_stops_the_run_and_is_traced_to_its_unit():
    run = played(field({"time": 1, "peer": 1, "group": "b", "move": [9, 3], "alone": True}, peers=3))
    desync = desync_of(run.match)
    assert "out of sync" in run.result.failures[0]
    assert (run.match.survivors, desync.peers, desync.first.unit) == ([], (2, 1), "1")
    assert desync.first.time == pytest.approx(1, abs=0.2)


def test_a_peer_with_no_majority_stops_and_can_go_on_alone():
    run = played(field({"time": 1, "partition": [3]}, peers=3, script=[{"group": "b", "move": [9, 3], "time": 2}]))
    stopped = run.match.peers[3]
    assert ("no majority" in stopped.reason, run.result.passed, run.sim.tick) == (True, True, 80)
    scenario, agenda = run.match.private_fork(3)
    (alone := Run(scenario, agenda=agenda)).advance_to(stopped.game.ticks / 20)
    assert alone.sim.digest() == stopped.game.digest()
    alone.advance_to(4)
    assert x_of(alone, 1, 4) > 3


def test_what_is_changed_live_is_recorded_and_rewinds_exactly():
    run = NetworkRun(scenario := field(duration=3), scratch_recorder(scenario))
    run.advance_to(1)
    run.do(Tune({"loss": 0.3, "delay": 150}))
    run.advance_to(9)
    run.recorder.flush()
    again = rewind_network(run.recorder.recording, 2, scratch_recorder(scenario))
    again.advance_to(9)
    assert [frame.network for frame in again.timeline] == [frame.network for frame in run.timeline]
    assert [frame.network for frame in played(scenario).timeline] != [frame.network for frame in run.timeline]


def seen_x(run, unit, time):
    return run.timeline.at(time).values["seen_x"][unit]


@pytest.mark.parametrize("method", ["priorities", "snapshots"])
def test_the_remote_view_predicts_is_reconciled_and_feeds_nothing_back(method):
    order = {"time": 0.5, "peer": 2, "group": "b", "move": [4.5, 3.5]}
    run = played(field(order, delay=100, duration=6, arrangement="server", remote=method))
    assert x_of(run, 1, 1) == 1.5 < 1.9 < seen_x(run, 1, 1)
    assert errors_of(run.timeline.last)[1] < 0.02 < errors_of(run.timeline.last)[0] < 0.6
    assert np.nanmax(np.abs(np.diff([frame.values["seen_x"] for frame in run.timeline], axis=0))) <= 0.25
    assert run.hash == played(field(order, delay=100, duration=6, arrangement="server")).hash


def test_a_prediction_that_the_server_refuses_is_taken_back():
    run = NetworkRun(scenario := field(delay=150, arrangement="server", remote=True), scratch_recorder(scenario))
    run.match.peers[1].game.objection_to = lambda order: "no"
    run.advance_to(1)
    run.do(field({"peer": 2, "group": "b", "move": [9, 3.5]}).network.events[0].what)
    run.advance_to(4)
    assert max(seen_x(run, 1, time / 10) for time in range(10, 20)) > 1.7
    assert seen_x(run, 1, 4) == pytest.approx(1.5, abs=0.01)


def test_a_new_server_goes_on_from_what_it_was_sent():
    run = played(field({"time": 2, "peer": 1, "leave": True}, peers=3, delay=200, remote={"client": 3}))
    [(time, news)] = [(time, one) for time, one in events_of(run, PeerChanged) if "serves" in one.status]
    assert (news.peer, news.why[:27]) == ("2", "1 of 2 units jumped, by up ")
    assert errors_of(run.timeline.last)[0] > 1.4 * errors_of(run.timeline.at(time))[0]
    assert len(run.timeline.last.drawings) == len(run.timeline.first.drawings) + 1


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(n, marks=pytest.mark.slow) for n in range(6, 40))])
def test_a_sample_of_the_proof(seed):
    assert try_network(seed).faults == []


@pytest.mark.parametrize(
    ("owner", "name", "flaw", "fault"),
    [
        (Membership, "is_quorum", lambda self, peers: True, "each went on without the other"),
        (OrderQueue, "not_yet_run", lambda self, orders: [*orders, *orders], "ran 2 times"),
    ],
)
def test_the_proof_catches_a_flawed_protocol(monkeypatch, owner, name, flaw, fault):
    monkeypatch.setattr(owner, name, flaw)
    match = Match(field({"time": 1, "partition": [2]}, {"peer": 1, "group": "b", "stop": True}, duration=2), ())
    match.play_to_end()
    assert fault in " ".join(faults_of(match))


def test_the_proof_has_every_kind_of_trouble():
    networks = [scenario_for(seed)[0].network for seed in range(60)]
    assert {network.peers for network in networks} == {*range(2, 9)}
    assert max(network.setup[0].values["loss"] for network in networks) == 0.3
    assert {type(one.what).__name__ for n in networks for one in n.events} == {
        "Crash",
        "Leave",
        "Partition",
        "Tune",
        "PlayerCommand",
    }
