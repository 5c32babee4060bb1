"""A game that is only a hash of its orders, for trying the protocols quickly."""

import hashlib
from collections import Counter

from pathviz.multiplayer.lab.simulated_peers import NetworkSimulator
from pathviz.multiplayer.lockstep.messages import SCRIPT, PeerOrder
from pathviz.scenario.network.changes import Tune
from pathviz.scenario.network.settings import Arrangement
from pathviz.timeline.network import Stalled


class Toy:
    """Its script has an order every half second, until four seconds from the end."""

    tick_rate = 20

    def __init__(self, computer, seconds, searches):
        self.ticks, self.ran, self.salt = 0, [], b""
        self._computer, self._last, self._searches, self._scripted = computer, round(seconds * 20), searches, 0

    @property
    def is_over(self):
        return self.ticks >= self._last

    def digest(self):
        return hashlib.sha256(repr((self.ticks, self.ran, self.salt)).encode()).digest()[:8]

    def tick(self):
        self.ticks += not self.is_over
        return self._computer.search(self._searches.get(self.ticks, 0))

    def begin_turn(self, orders):
        for order in () if self.is_over else orders:
            if order.author != SCRIPT or order.serial == self._scripted:
                self._scripted += order.author == SCRIPT
                self.ran.append((self.ticks, order.author, order.serial))

    def script(self):
        return [PeerOrder(SCRIPT, n, b"ai") for n in range(self._scripted, min(self.ticks, self._last - 80) // 10 + 1)]

    def objection_to(self, order):
        return "it is bad" if order.command == b"bad" else ""


class Match:
    """`events` are pairs of a time and a change, or a function of the match."""

    def __init__(
        self, peers=4, arrangement="peer_to_peer", seconds=10, seed=1, events=(), setup=(), searches=None, **settings
    ):
        self.simulator = NetworkSimulator(
            peers, Arrangement(arrangement), seed, lambda _, computer: Toy(computer, seconds, searches or {})
        )
        for tune in (Tune(settings), *setup):
            self.simulator.apply(tune)
        self.events, self.peers, coming = [], self.simulator.peers, sorted(events, key=lambda event: event[0])
        while self.simulator.running:
            while coming and coming[0][0] <= self.simulator.now:
                change = coming.pop(0)[1]
                change(self) if callable(change) else self.simulator.apply(change)
            self.events += self.simulator.step()[1]
            assert self.simulator.now < 3000

    @property
    def survivors(self):
        peers = [peer for peer in self.peers.values() if peer.has_survived]
        assert len({peer.game.digest() for peer in peers}) <= 1
        assert all(peer.has_survived or peer.reason for peer in self.peers.values())
        return [peer.id for peer in peers]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def stall_seconds(self):
        return sum(stall.ms for stall in self.of(Stalled)) / 1000 / len(self.peers)

    @property
    def blames(self):
        """The share of the time stalled that each cause and culprit has."""
        shares, total = Counter(), sum(stall.ms for stall in self.of(Stalled))
        for stall in self.of(Stalled):
            shares[stall.cause, int(stall.culprit)] += stall.ms / total
        return shares
