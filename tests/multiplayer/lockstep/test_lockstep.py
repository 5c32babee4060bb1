from itertools import pairwise

import pytest
from lockstepping import Match

from pathviz.multiplayer.lockstep.messages import SCRIPT
from pathviz.scenario.network.changes import Chatter, Crash, Freeze, Leave, Partition, Tune
from pathviz.scenario.network.settings import Arrangement
from pathviz.timeline.network import PacketSent, Pinged, Stalled, TurnBegun

arrangements = pytest.mark.parametrize("arrangement", Arrangement)


def giving(peer, command=b"go"):
    return lambda match: match.peers[peer].session.order_queue.submit(command)


def turns_of(match, peer=2):
    return [turn for turn in match.of(TurnBegun) if turn.peer == str(peer)]


@arrangements
def test_a_command_runs_two_turns_after_it_is_given_and_a_good_network_never_stalls(arrangement):
    given = []

    def give(match):
        """As turn 6 begins."""
        if match.peers[2].session.log.next == 7 and not given:
            given.append(giving(2)(match))

    match = Match(3, arrangement, 5, events=[(step / 100, give) for step in range(200)])
    [tick] = [tick for tick, author, _ in match.peers[3].game.ran if author == 2]
    assert (match.survivors, match.stall_seconds) == ([1, 2, 3], 0)
    assert tick == (6 + 2) * match.peers[3].session.pacing.ticks


@arrangements
def test_who_sends_turns_to_whom(arrangement):
    links = {(one.sender, one.to) for one in Match(3, arrangement, 2).of(PacketSent)}
    assert (("2", "3") in links) == (arrangement == "peer_to_peer")


def test_a_server_accepts_or_refuses_each_command():
    match = Match(3, "server", 5, events=[(1, giving(2, b"bad")), (1, giving(2))])
    replies = match.peers[2].session.order_queue.replies
    assert [(order.serial, objection) for order, objection in replies] == [(1, "it is bad"), (2, "")]
    assert [serial for _, author, serial in match.peers[3].game.ran if author == 2] == [2]


def test_turn_length_rises_at_once_and_settles_slowly():
    match = Match(2, seconds=22, events=[(1, Tune({"frame_rate": 4}, peer=2)), (8, Tune({"frame_rate": 60}))])
    lengths = [turn.ms for turn in turns_of(match)]
    steps = [after - before for before, after in pairwise(lengths)]
    assert (lengths[0], max(lengths)) == (150, 850)
    assert (max(steps), min(steps)) == (700, -50)
    assert 850 > lengths[-1] > 400


def test_turn_length_follows_the_worst_ping():
    assert turns_of(Match(3, seconds=2, setup=[Tune({"delay": 200}, peer=2, to=3, both_ways=True)]))[-1].ms == 600


def test_pings_go_every_four_seconds_and_are_filtered_over_eight():
    match = Match(2, seconds=38, frame_rate=20, events=[(0, Tune({"delay": 65}))])
    pings = [ping.ms for ping in match.of(Pinged) if ping.sender == "2" and ping.ms]
    assert (pings[0], pings[-1]) == pytest.approx((50, 130), abs=2)
    assert 9 <= len(pings) <= 10


def test_a_grey_cell_blocks_the_start():
    match = Match(3, frame_rate=10, setup=[Tune({"cut": 1}, peer=2, to=3)])
    assert match.of(TurnBegun) == []
    assert {peer.reason for peer in match.peers.values()} == {
        "the game could not start: peer 2 has no answer from peer 3"
    }


@arrangements
@pytest.mark.parametrize("going", [Crash, Leave])
def test_the_lowest_id_takes_over_and_every_command_runs_once(arrangement, going):
    orders = [(1.5 + number / 20, giving(2 + number % 3)) for number in range(21)]
    match = Match(4, arrangement, 8, events=[*orders, (2, going(1))], loss=0.1, frame_rate=30)
    ran = match.peers[4].game.ran
    assert match.survivors == [2, 3, 4]
    assert {match.peers[peer].session.membership.host for peer in match.survivors} == {2}
    for author, serials in {2: range(1, 8), 3: range(1, 8), 4: range(1, 8), SCRIPT: range(9)}.items():
        assert [serial for _, whose, serial in ran if whose == author] == [*serials]


@pytest.mark.parametrize(
    ("peers", "events", "survivors"),
    [
        (2, [Crash(1)], []),
        (2, [Leave(1)], [2]),
        (2, [Crash(2)], [1]),
        (4, [Partition((1, 4))], [1, 4]),
        (5, [Partition((1, 2))], [3, 4, 5]),
        (3, [Crash(1), Partition((2,))], []),
        (3, [Leave(1), Partition((3,))], [2]),
        (3, [Tune({"cut": 1}, peer=2, to=3)], [1, 2, 3]),
        (3, [Tune({"cut": 1}, peer=1, to=2)], [1, 3]),
    ],
)
def test_who_carries_on(peers, events, survivors):
    match = Match(peers, seconds=5, frame_rate=20, events=[(1, event) for event in events])
    assert match.survivors == survivors


def test_a_majority_is_of_those_who_are_left():
    assert Match(4, seconds=8, frame_rate=20, events=[(1, Crash(4)), (12, Crash(1))]).survivors == [2, 3]


def test_a_partition_that_heals_in_time_costs_only_a_stall():
    match = Match(3, seconds=4, frame_rate=20, events=[(1, Partition((1,))), (5, Partition(()))])
    assert match.survivors == [1, 2, 3]
    assert {cause for cause, _ in match.blames} == {"silence"}


@pytest.mark.parametrize(("timeouts", "survivors"), [(1, [1, 3]), (5, [1, 2, 3])])
def test_one_setting_keeps_a_peer_that_sits_in_a_debugger(timeouts, survivors):
    assert Match(3, seconds=3, frame_rate=10, timeouts=timeouts, events=[(1, Freeze(2, 20_000))]).survivors == survivors


@arrangements
def test_a_desync_stops_everyone(arrangement):
    match = Match(3, arrangement, events=[(1, lambda match: setattr(match.peers[3].game, "salt", b"x"))])
    assert all(peer.reason.startswith("out of sync") and peer.game.ticks < 40 for peer in match.peers.values())


PLANTED = {
    "resend": lambda peer: [(1, Tune({"loss": 1}, peer=peer, to=3)), (1.5, Tune({"loss": 0}))],
    "latency": lambda peer: [(1, Tune({"delay": 400}, peer=peer, to=3)), (1.5, Tune({"delay": 25}))],
    "frame": lambda peer: [(1, Freeze(peer, 500))],
    "pathing": lambda peer: [(0, Tune({"search_cost": 5}, peer=peer))],
    "commands": lambda peer: [(0, Tune({"bandwidth": 200})), (1, Chatter(peer, 15_000))],
}


@arrangements
@pytest.mark.parametrize("peer", [1, 2])
@pytest.mark.parametrize("cause", PLANTED)
def test_a_planted_hitch_is_named_with_its_peer(cause, peer, arrangement):
    events = PLANTED[cause](peer)
    if arrangement != "peer_to_peer" and peer == 2 and cause in ("resend", "latency"):
        events[0] = (1, Tune(events[0][1].values, peer=2, to=1))
    match = Match(3, arrangement, 3.5, events=events, searches={20: 100_000})
    assert max(stall.ms for stall in match.of(Stalled)) > 100
    assert set(match.blames) == {(cause, peer)}


def test_the_same_seed_gives_the_same_run():
    a, b, c = (Match(3, seconds=2, seed=seed, loss=0.2, jitter=50, spike=100).events for seed in (1, 1, 2))
    assert a == b != c
