"""Several peers in one process, on a simulated network and virtual time. The same seed gives the same run."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import permutations
from random import Random
from typing import Generic, TypeVar

from msgspec import structs

from pathviz.multiplayer.lab.simulated_network import SimulatedLink
from pathviz.multiplayer.lockstep.conditions import Conditions
from pathviz.multiplayer.lockstep.game import LockstepGame
from pathviz.multiplayer.lockstep.packets import PacketKind
from pathviz.multiplayer.lockstep.session import Session, SessionStatus
from pathviz.scenario.network import changes
from pathviz.scenario.network.settings import Arrangement, Machine
from pathviz.timeline.network import NetworkEvent, PacketSent, PeerChanged, Pinged

Played = TypeVar("Played", bound=LockstepGame)
_NOT_SHOWN = (PacketKind.HEARTBEAT, PacketKind.UNRELIABLE)


@dataclass
class Computer:
    random: Random
    machine: Machine = field(default_factory=Machine)
    now: float = 0
    frozen_for: float = 0

    def search(self, expansions: int) -> float:
        """Advances the clock by the time that so many node expansions take, and returns those seconds."""
        self.now += (seconds := expansions * self.machine.search_cost / 1e6)
        return seconds

    def end_frame(self, began: float) -> None:
        machine, length = self.machine, 1 / self.machine.frame_rate
        spike = machine.spike / 1000 if self.random.random() < length / machine.spike_every else 0
        self.now, self.frozen_for = max(self.now, began + length) + spike + self.frozen_for, 0


@dataclass
class Peer(Generic[Played]):
    id: int
    computer: Computer
    game: Played
    session: Session
    has_crashed: bool = False

    @property
    def is_running(self) -> bool:
        return not self.has_crashed and self.session.status in (SessionStatus.LOBBY, SessionStatus.PLAYING)

    @property
    def has_survived(self) -> bool:
        return not self.has_crashed and self.session.status is SessionStatus.FINISHED

    @property
    def reason(self) -> str:
        """The reason why the peer did not finish, or ""."""
        return self.session.reason or ("it crashed" if self.has_crashed else "")


class NetworkSimulator(Generic[Played]):
    def __init__(
        self, peers: int, arrangement: Arrangement, seed: int, game_for: Callable[[int, Computer], Played]
    ) -> None:
        ids = range(1, peers + 1)
        self.links = {(a, b): SimulatedLink(f"{seed} {a} {b}") for a, b in permutations(ids, 2)}
        self.conditions, self.peers = Conditions(peers), dict[int, Peer[Played]]()
        self.started_at: float | None = None  # when the last peer left the lobby
        for me in ids:
            computer = Computer(Random(f"{seed} {me}"))
            computer.now, game = computer.random.random() / 60, game_for(me, computer)
            nonces = {p: int(Random(f"{seed} {min(me, p)}+{max(me, p)}").random() * 2**53) for p in ids if p != me}
            session = Session(me, nonces, arrangement, game, lambda computer=computer: computer.now)  # type: ignore[misc]
            self.peers[me] = Peer(me, computer, game, session)
        self._next_frames = sorted((peer.computer.now, peer.id) for peer in self.peers.values())

    @property
    def now(self) -> float:
        """The time of the next frame, in seconds since the game started, or -1 in the lobby."""
        return -1 if self.started_at is None else self._next_frames[0][0] - self.started_at

    @property
    def running(self) -> list[Peer[Played]]:
        return [peer for peer in self.peers.values() if peer.is_running]

    def step(self) -> tuple[Peer[Played], list[NetworkEvent]]:
        """Runs the earliest frame of any peer, and returns that peer and its events."""
        began, me = self._next_frames[0]
        peer, events = self.peers[me], list[NetworkEvent]()
        for other in peer.session.mesh.channels:
            for data, at in self.links[other, me].arrivals(began):
                if not peer.has_crashed:
                    peer.session.receive(other, data, at)
        if not peer.has_crashed:
            events += self._send(peer)
        events += map(self._with_relay, peer.session.reporter.events)
        peer.session.reporter.events.clear()
        peer.computer.end_frame(began)
        heapq.heapreplace(self._next_frames, (peer.computer.now, me))
        if self.started_at is None and all(
            one.session.status is not SessionStatus.LOBBY for one in self.peers.values()
        ):
            self.started_at = began
        return peer, events

    def _send(self, peer: Peer[Played]) -> Iterator[PacketSent]:
        for other, (kind, data, turn) in peer.session.frame():
            arrives = self.links[peer.id, other].send(data, now := peer.computer.now)
            if kind not in _NOT_SHOWN and self.started_at is not None:
                times = round(now, 4), arrives and round(arrives, 4)
                yield PacketSent(str(peer.id), str(other), *times, kind.name.lower(), turn, len(data))

    def _with_relay(self, event: NetworkEvent) -> NetworkEvent:
        if not isinstance(event, Pinged):
            return event
        a, b = int(event.sender), int(event.to)
        return structs.replace(event, relayed=self.links[a, b].settings.relayed or self.links[b, a].settings.relayed)

    def apply(self, change: changes.Change) -> None:
        match change:
            case changes.Tune() | changes.Partition():
                self.conditions.apply(change)
                for ends, link in self.links.items():
                    link.settings = self.conditions.settings_of(*ends)
                for one in self.peers.values():
                    one.computer.machine = self.conditions.machines[one.id]
                    one.session.set_switches(self.conditions.switches)
            case changes.Crash(peer) if self.peers[peer].is_running:
                self.peers[peer].has_crashed = True
                self.peers[peer].session.reporter.events.append(PeerChanged(str(peer), "crashed"))
            case changes.Leave(peer):
                self.peers[peer].session.stop("it left")
            case changes.Freeze(peer, ms):
                self.peers[peer].computer.frozen_for += ms / 1000
            case changes.Chatter(peer, size):
                self.peers[peer].session.order_queue.submit(b" " * size)
