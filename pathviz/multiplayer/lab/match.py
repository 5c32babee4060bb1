"""A scenario that simulated peers play, with each network event applied at its scheduled time."""

from bisect import insort
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pathviz.errors import InputError
from pathviz.multiplayer.lab.replica import ExecutedOrder, Replica, encoded
from pathviz.multiplayer.lab.simulated_peers import Computer, NetworkSimulator, Peer
from pathviz.multiplayer.lockstep.session import DESYNC
from pathviz.scenario.commands import Command, Intervention
from pathviz.scenario.network.changes import Partition
from pathviz.scenario.network.section import Control, ControlKind, PlayerCommand, ScheduledEvent
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.network import NetworkEvent, PeerChanged, Pinged

_PAUSE_TIMEOUT = 60  # seconds for which a paused game waits for a command, after the last event


class CommandIssued(NamedTuple):
    """The event that a player has given a command."""

    peer: int
    serial: int
    command: Command


class CommandRefused(NamedTuple):
    """The event that a player has learnt that the server refused a command."""

    peer: int
    serial: int


MatchEvent = NetworkEvent | CommandIssued | CommandRefused


class Match:
    def __init__(self, scenario: Scenario, opening: Sequence[Intervention]) -> None:
        assert scenario.network is not None

        def replica(_: int, computer: Computer) -> Replica:
            return Replica(scenario, opening, computer.search)

        self.scenario, network = scenario, scenario.network
        self.simulator = NetworkSimulator(network.peers, network.arrangement, scenario.seed, replica)
        self.peers = self.simulator.peers
        # Each peer's events, with their ticks. Those under 0 concern all peers.
        self._events = {peer: deque[tuple[int, MatchEvent]]() for peer in (0, *self.peers)}
        self._schedule: list[ScheduledEvent] = []
        self._forks: list[tuple[Control, int]] = []  # pending, each with its serial number, or 0 until it is given
        self._last_event_at, self._cut_off = 0.0, set[int]()
        for change in network.setup:
            self.simulator.apply(change)
        for scheduled in network.events:
            self.schedule(scheduled)

    def schedule(self, scheduled: ScheduledEvent) -> None:
        insort(self._schedule, scheduled, key=lambda one: one.time)
        self._last_event_at = max(self._last_event_at, scheduled.time)
        if isinstance(scheduled.what, Control) and scheduled.what.verb is ControlKind.FORK:
            self._forks.append((scheduled.what, 0))

    @property
    def leader(self) -> Peer[Replica]:
        """The peer whose game the run follows: one that is still in the game, or else the one that got furthest."""
        return max(self.peers.values(), key=lambda p: (p.has_survived, p.is_running, p.is_running or p.game.ticks))

    @property
    def pending_events(self) -> list[ScheduledEvent]:
        return self._schedule

    @property
    def survivors(self) -> list[Peer[Replica]]:
        return [peer for peer in self.peers.values() if peer.has_survived]

    @property
    def is_out_of_sync(self) -> bool:
        return any(peer.reason.startswith(DESYNC) for peer in self.peers.values())

    def play_until_agreed(self, tick: int, orders_run: int) -> list[ExecutedOrder] | None:
        """Plays until the orders of a tick are final, and returns them. Returns None if the game ends at that tick.

        `orders_run` is the number of orders that ran before the tick.
        """
        while running := self.simulator.running:
            if self._is_agreed(running, tick, orders_run):
                break
            self._step(running)
        game = self.leader.game
        return _orders_at(game.history, tick, orders_run) if game.ticks > tick else None

    def play_to_end(self) -> None:
        while running := self.simulator.running:
            self._step(running)

    def take_events(self, until: float) -> list[MatchEvent]:
        """Removes and returns the events up to and including a tick."""
        taken = []
        for queue in self._events.values():
            while queue and queue[0][0] <= until:
                taken.append(queue.popleft()[1])
        return taken

    def _is_agreed(self, running: list[Peer[Replica]], tick: int, orders_run: int) -> bool:
        """True if a tick's orders are final. A minority may have run other orders, and a fork may undo the tick."""
        if any(peer.game.ticks <= tick for peer in running) or self._may_fork_to(tick):
            return False
        games = [peer.game for peer in self.peers.values() if peer.is_running or peer.has_survived]
        first, *others = (_orders_at(game.history, tick, orders_run) for game in games)
        return all(other == first for other in others) and all(game.ticks > tick for game in games)

    def _may_fork_to(self, tick: int) -> bool:
        ticks_in = self.leader.game.run.sim.ticks_in if self._forks else round
        return any(ticks_in(fork.back_to) <= tick and self._is_pending(fork, serial) for fork, serial in self._forks)

    def _is_pending(self, fork: Control, serial: int) -> bool:
        if not serial:
            return True
        running, author = self.simulator.running, self.peers[fork.peer]
        if all(peer.session.order_queue.has_run(fork.peer, serial) for peer in running):
            return False
        return any(author.id in peer.session.log.peers_in_turn(peer.session.log.next) for peer in running)

    def _step(self, running: list[Peer[Replica]]) -> None:
        while self._schedule and self._schedule[0].time <= self.simulator.now:
            self._apply(self._schedule.pop(0))
        if self.simulator.now > self._last_event_at + _PAUSE_TIMEOUT and all(peer.game.is_stopped for peer in running):
            for peer in running:
                peer.session.stop("the game is paused, and no event resumes it")
        peer, from_step = self.simulator.step()
        events: list[MatchEvent] = [*from_step]
        for order, objection in peer.session.order_queue.replies:
            if objection:
                events.append(CommandRefused(peer.id, order.serial))
                events.append(PeerChanged(str(peer.id), "had a command refused", objection))
        peer.session.order_queue.replies.clear()
        self._report(peer, *events)

    def _report(self, peer: Peer[Replica], *events: MatchEvent) -> None:
        """Queues events. Those that concern all peers get the furthest peer's tick, so that they stay in order."""
        for one in events:
            if isinstance(one, Pinged | PeerChanged):
                _append(self._events[0], max(other.game.ticks for other in (peer, *self.simulator.running)), one)
            else:
                _append(self._events[peer.id], peer.game.ticks, one)

    def _apply(self, scheduled: ScheduledEvent) -> None:
        match what := scheduled.what:
            case PlayerCommand(peer, command, is_alone=True):
                self.peers[peer].game.run.apply([command])
            case PlayerCommand(peer, command):
                order = self.peers[peer].session.order_queue.submit(encoded(command))
                self._report(self.peers[peer], CommandIssued(peer, order.serial, command))
            case Control(peer, verb):
                order = self.peers[peer].session.order_queue.submit(encoded(what))
                self._report(self.peers[peer], PeerChanged(str(peer), f"asks to {verb}"))
                if (what, 0) in self._forks:
                    self._forks[self._forks.index((what, 0))] = what, order.serial
            case Partition(apart):
                for peer in sorted(self._cut_off ^ {*apart}):
                    status = "is cut off" if peer in apart else "is let back"
                    self._report(self.peers[peer], PeerChanged(str(peer), status))
                self._cut_off = {*apart}
                self.simulator.apply(what)
            case _:
                self.simulator.apply(what)

    def private_fork(self, peer: int) -> tuple[Scenario, list[Intervention]]:
        """Returns the inputs of an offline run that repeats a stopped peer's game, and then the rest of the script."""
        game = self.peers[peer].game
        if self.peers[peer].is_running:
            raise InputError(f"peer {peer} is still in the game")
        rest = (replace(one, time=max(one.time, (game.ticks + 1) / game.tick_rate)) for one in game.remaining_script)
        alone = replace(self.scenario, commands=(*self.scenario.own_commands, *rest), network=None)
        return alone, game.recording.interventions[:]


def _append(queue: deque[tuple[int, MatchEvent]], tick: int, event: MatchEvent) -> None:
    """Appends an event. After a fork, events from the abandoned ticks move back to the tick of the fork."""
    if queue and queue[-1][0] > tick:
        for _ in range(len(queue)):
            queue.append((min(queue[0][0], tick), queue.popleft()[1]))
    queue.append((tick, event))


def _orders_at(history: list[ExecutedOrder], tick: int, orders_run: int) -> list[ExecutedOrder]:
    return [order for order in history[orders_run:] if order.tick == tick]
