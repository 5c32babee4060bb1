"""A scenario being played by its peers, with its events happening on time."""

from bisect import insort
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pathviz.errors import InputError
from pathviz.multiplayer.lab.replica import Deed, Replica, encoded
from pathviz.multiplayer.lab.simulated_peers import Computer, Peer, Rig
from pathviz.multiplayer.lockstep.session import DESYNC
from pathviz.scenario.commands import Command, Intervention
from pathviz.scenario.network.changes import Partition
from pathviz.scenario.network.section import Control, ControlKind, Give, ScheduledEvent
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.network import NetworkEvent, PeerChanged, Pinged

_LAST_WORDS = 60  # seconds for which a paused game waits for a command, after the last event


class Issued(NamedTuple):
    """A player has given a command."""

    peer: int
    serial: int
    command: Command


class Refused(NamedTuple):
    """A player has heard so from the server."""

    peer: int
    serial: int


News = NetworkEvent | Issued | Refused


class Match:
    def __init__(self, scenario: Scenario, opening: Sequence[Intervention]) -> None:
        assert scenario.network is not None

        def replica(_: int, computer: Computer) -> Replica:
            return Replica(scenario, opening, computer.search)

        self.scenario, network = scenario, scenario.network
        self.rig = Rig(network.peers, network.arrangement, scenario.seed, replica)
        self.peers = self.rig.peers
        self._news = {peer: deque[tuple[int, News]]() for peer in (0, *self.peers)}  # each with its tick
        self._coming: list[ScheduledEvent] = []
        self._forks: list[tuple[Control, int]] = []  # that are yet to run, with their serial numbers once given
        self._quiet_from, self._cut_off = 0.0, set[int]()
        for change in network.setup:
            self.rig.apply(change)
        for happening in network.events:
            self.schedule(happening)

    def schedule(self, happening: ScheduledEvent) -> None:
        insort(self._coming, happening, key=lambda one: one.time)
        self._quiet_from = max(self._quiet_from, happening.time)
        if isinstance(happening.what, Control) and happening.what.verb is ControlKind.FORK:
            self._forks.append((happening.what, 0))

    @property
    def leader(self) -> Peer[Replica]:
        """The peer whose game counts: one that is still in it, or else the one that got furthest."""
        return max(self.peers.values(), key=lambda p: (p.has_survived, p.is_running, p.is_running or p.game.ticks))

    @property
    def yet_to_happen(self) -> list[ScheduledEvent]:
        return self._coming

    @property
    def survivors(self) -> list[Peer[Replica]]:
        return [peer for peer in self.peers.values() if peer.has_survived]

    @property
    def is_out_of_sync(self) -> bool:
        return any(peer.reason.startswith(DESYNC) for peer in self.peers.values())

    def settle(self, tick: int, known: int) -> list[Deed] | None:
        """Plays on until nothing can change what is run at this tick, and returns that. None if the game ends there.

        `known` orders were run before it.
        """
        while running := self.rig.running:
            if self._is_settled(running, tick, known):
                break
            self._step(running)
        game = self.leader.game
        return _at(game.history, tick, known) if game.ticks > tick else None

    def play_out(self) -> None:
        while running := self.rig.running:
            self._step(running)

    def take_news(self, until: float) -> list[News]:
        """Of up to that tick."""
        taken = []
        for news in self._news.values():
            while news and news[0][0] <= until:
                taken.append(news.popleft()[1])
        return taken

    def _is_settled(self, running: list[Peer[Replica]], tick: int, known: int) -> bool:
        """A minority may have run a turn in a way that the others never will, and a fork may undo it."""
        if any(peer.game.ticks <= tick for peer in running) or self._may_fork_to(tick):
            return False
        games = [peer.game for peer in self.peers.values() if peer.is_running or peer.has_survived]
        first, *others = (_at(game.history, tick, known) for game in games)
        return all(other == first for other in others) and all(game.ticks > tick for game in games)

    def _may_fork_to(self, tick: int) -> bool:
        ticks_in = self.leader.game.run.sim.ticks_in if self._forks else round
        return any(ticks_in(fork.back_to) <= tick and self._is_open(fork, serial) for fork, serial in self._forks)

    def _is_open(self, fork: Control, serial: int) -> bool:
        if not serial:
            return True
        running, author = self.rig.running, self.peers[fork.peer]
        if all(peer.session.desk.has_run(fork.peer, serial) for peer in running):
            return False
        return any(author.id in peer.session.log.taking_part(peer.session.log.next) for peer in running)

    def _step(self, running: list[Peer[Replica]]) -> None:
        while self._coming and self._coming[0].time <= self.rig.now:
            self._do(self._coming.pop(0))
        if self.rig.now > self._quiet_from + _LAST_WORDS and all(peer.game.is_still for peer in running):
            for peer in running:
                peer.session.stop("the game is paused, and no event resumes it")
        peer, events = self.rig.step()
        news: list[News] = [*events]
        for order, objection in peer.session.desk.verdicts:
            if objection:
                news += [Refused(peer.id, order.serial), PeerChanged(str(peer.id), "had a command refused", objection)]
        peer.session.desk.verdicts.clear()
        self._tell(peer, *news)

    def _tell(self, peer: Peer[Replica], *news: News) -> None:
        """What concerns everyone goes at the furthest peer's tick, so that it stays in order."""
        for one in news:
            if isinstance(one, Pinged | PeerChanged):
                _append(self._news[0], max(other.game.ticks for other in (peer, *self.rig.running)), one)
            else:
                _append(self._news[peer.id], peer.game.ticks, one)

    def _do(self, happening: ScheduledEvent) -> None:
        match what := happening.what:
            case Give(peer, command, is_alone=True):
                self.peers[peer].game.run.apply([command])
            case Give(peer, command):
                order = self.peers[peer].session.desk.give(encoded(command))
                self._tell(self.peers[peer], Issued(peer, order.serial, command))
            case Control(peer, verb):
                order = self.peers[peer].session.desk.give(encoded(what))
                self._tell(self.peers[peer], PeerChanged(str(peer), f"asks to {verb}"))
                if (what, 0) in self._forks:
                    self._forks[self._forks.index((what, 0))] = what, order.serial
            case Partition(apart):
                for peer in sorted(self._cut_off ^ {*apart}):
                    self._tell(
                        self.peers[peer], PeerChanged(str(peer), "is cut off" if peer in apart else "is let back")
                    )
                self._cut_off = {*apart}
                self.rig.apply(what)
            case _:
                self.rig.apply(what)

    def private_fork(self, peer: int) -> tuple[Scenario, list[Intervention]]:
        """A run with no network that goes as this peer's did, and then on with the rest of the script."""
        game = self.peers[peer].game
        if self.peers[peer].is_running:
            raise InputError(f"peer {peer} is still in the game")
        rest = (replace(one, time=max(one.time, (game.ticks + 1) / game.tick_rate)) for one in game.unscripted)
        alone = replace(self.scenario, commands=(*self.scenario.own_commands, *rest), network=None)
        return alone, game.recording.interventions[:]


def _append(queue: deque[tuple[int, News]], tick: int, news: News) -> None:
    """After a fork, what happened in the future that was given up goes at the tick of the fork."""
    if queue and queue[-1][0] > tick:
        for _ in range(len(queue)):
            queue.append((min(queue[0][0], tick), queue.popleft()[1]))
    queue.append((tick, news))


def _at(history: list[Deed], tick: int, known: int) -> list[Deed]:
    return [deed for deed in history[known:] if deed.tick == tick]
