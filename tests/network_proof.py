"""Seeded games of the real engine on networks that fail in every way at once, and the checks for each game."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.lab.match import CommandIssued, CommandRefused, Match
from pathviz.multiplayer.lab.replica import Replica
from pathviz.multiplayer.lab.simulated_peers import Peer
from pathviz.multiplayer.lockstep.messages import SCRIPT
from pathviz.scenario.commands import Build, Command, GiveOrder, Move, Spawn
from pathviz.scenario.network.changes import Crash, Leave, Partition, Tune
from pathviz.scenario.network.section import Network, PlayerCommand, ScheduledEvent
from pathviz.scenario.network.settings import FEWEST_PEERS, MOST_PEERS, Arrangement
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.timeline.network import PeerChanged
from pathviz.world.ground import Ground, Rect, Terrain

MILD_LOSS = 0.1
_SIDE, _DURATION, _TICK_RATE = 12, 10, 10
_LAST_COMMAND = 4  # seconds; so that even the longest turns leave time to run it


class Trial(NamedTuple):
    seed: int
    must_finish: bool  # a majority stayed connected, and the loss was mild
    has_finished: bool
    lost_its_host: bool
    faults: list[str]


def scenario_for(seed: int) -> tuple[Scenario, set[int]]:
    """Returns a random networked scenario, and the peers that it never cuts off, crashes or makes leave."""
    random = Random(seed)
    peers = random.randint(FEWEST_PEERS, MOST_PEERS)
    values = {"loss": random.choice([0, 0.05, MILD_LOSS, MILD_LOSS, 0.2, 0.3]), "burst": random.choice([1, 1, 3])}
    values |= {"delay": random.uniform(5, 200), "jitter": random.uniform(0, 60), "frame_rate": 30}
    values |= {name: random.uniform(0, 0.1) for name in ("reordering", "duplication", "corruption")}
    failures, harmed = _failures(random, peers)
    orders = [ScheduledEvent(random.uniform(0, _LAST_COMMAND), _order(random, peers)) for _ in range(10)]
    network = Network(peers, random.choice([*Arrangement]), (Tune(values),), (*failures, *orders))
    script = [Command(Spawn("a", BUILT_IN["cavalry"], 4, area=Rect(1, 1, 4, 4)))]
    script += [Command(Spawn("late", BUILT_IN["cavalry"], 2, area=Rect(1, 7, 4, 4)), 2, when_clear=True)]
    script += [replace(_order(random, peers).command, time=time) for time in range(_LAST_COMMAND + 1)]
    ground = Ground(Terrain(np.zeros((_SIDE, _SIDE), np.uint8)))
    game = Scenario("proof", ground, commands=tuple(script), duration=_DURATION, tick_rate=_TICK_RATE, seed=seed)
    return replace(game, network=network), set(range(1, peers + 1)) - harmed


def _order(random: Random, peers: int) -> PlayerCommand:
    """The buildings share a name, so all but one are refused."""
    x, y = random.randrange(_SIDE), random.randrange(_SIDE)
    action = Build("tower", Rect(x, y, 1, 1)) if random.random() < 0.2 else GiveOrder("a", Move((x + 0.5, y + 0.5)))
    return PlayerCommand(random.randint(1, peers), Command(action))


def _failures(random: Random, peers: int) -> tuple[list[ScheduledEvent], set[int]]:
    events, harmed, ids = [], set(), range(1, peers + 1)
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        start, apart = random.uniform(0, _DURATION), random.sample(ids, random.randint(1, peers // 2))
        lasts = random.choice([random.uniform(0.2, 15), random.uniform(5.5, 8), 1000])  # the second is near the timeout
        events += [ScheduledEvent(start, Partition(tuple(apart))), ScheduledEvent(start + lasts, Partition(()))]
        harmed |= {*apart}
    for host, chance in ((1, 0.5), (2, 0.15)):
        if random.random() < chance:
            going = Leave(host) if random.random() < 0.3 else Crash(host)
            events.append(ScheduledEvent(random.uniform(0, _DURATION), going))
            harmed.add(host)
    if random.random() < 0.2:
        a, b = random.sample(ids, 2)
        events.append(ScheduledEvent(random.uniform(0, _DURATION), Tune({"cut": 1}, peer=a, to=b)))
        harmed |= {a, b}
    return events, harmed


def try_network(seed: int) -> Trial:
    scenario, unharmed = scenario_for(seed)
    assert scenario.network is not None
    (match := Match(scenario, ())).play_to_end()
    must_finish = 2 * len(unharmed) > len(match.peers) and scenario.network.setup[0].values["loss"] <= MILD_LOSS
    faults = faults_of(match)
    if must_finish and (stopped := unharmed - {peer.id for peer in match.survivors}):
        faults.append(f"peer {min(stopped)} was in a connected majority, but {match.peers[min(stopped)].reason}")
    lost_its_host = any(peer.session.membership.host != 1 for peer in match.survivors)
    return Trial(seed, must_finish, bool(match.survivors), lost_its_host, faults)


def faults_of(match: Match) -> list[str]:
    """Returns a line for each rule of the protocol that a finished match broke."""
    peers, survivors, events = match.peers.values(), match.survivors, match.take_events(float("inf"))
    faults = [f"peer {peer.id} stopped with no reason" for peer in peers if not peer.has_survived and not peer.reason]
    faults += [str(one) for one in events if isinstance(one, PeerChanged) and one.status == "broke the protocol"]
    if match.is_out_of_sync or len({peer.game.digest() for peer in survivors}) > 1:
        faults.append("the hashes differ")
    for a, b in combinations(peers, 2):
        if _went_on_without(a, b) and _went_on_without(b, a):
            faults.append(f"peers {a.id} and {b.id} each went on without the other")
    for game in [peer.game for peer in survivors[:1]]:
        ran = Counter((order.author, order.serial) for order in game.history)
        due = {
            (one.peer, one.serial)
            for one in events
            if isinstance(one, CommandIssued) and match.peers[one.peer].has_survived
        }
        due -= {(one.peer, one.serial) for one in events if isinstance(one, CommandRefused)}
        due |= {(SCRIPT, serial) for serial in range(len(match.scenario.commands) - len(match.scenario.own_commands))}
        faults += [f"order {order} ran {ran[order]} times" for order in sorted(due | ran.keys()) if ran[order] != 1]
    return faults


def _went_on_without(peer: Peer[Replica], other: Peer[Replica]) -> bool:
    log = peer.session.log
    return other.id not in log.peers_in_turn(log.next - 1)
