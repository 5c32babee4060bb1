"""A peer of a lockstep game. A session takes packets and a clock, and returns the packets to send.

    turn          |    7    |    8    |    9    |
    a command        given                runs
    its TurnEnd             sent ───────► needed from everyone

A peer's input for a turn is its orders, followed by a `TurnEnd`. A turn begins when every peer's input has arrived, and
the wait for that is a stall. Turns are counted separately from ticks, and continue while the game is paused.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping
from enum import StrEnum

from msgspec.structs import replace

from pathviz.multiplayer.lockstep import messages
from pathviz.multiplayer.lockstep.blame import DelayTracker, blame_for, worst
from pathviz.multiplayer.lockstep.channel import OutgoingPacket, ProtocolError
from pathviz.multiplayer.lockstep.game import LockstepGame
from pathviz.multiplayer.lockstep.latency import LatencyMatrix
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.mesh import Arrival, PeerMesh
from pathviz.multiplayer.lockstep.messages import TurnEnd, TurnEntry, TurnOrder
from pathviz.multiplayer.lockstep.order_queue import OrderQueue
from pathviz.multiplayer.lockstep.pacing import Pacing
from pathviz.multiplayer.lockstep.reporting import EventReporter
from pathviz.multiplayer.lockstep.routing import Router
from pathviz.multiplayer.lockstep.turn_log import MOST_ORDERS, TURNS_AHEAD, TurnLog
from pathviz.scenario.network.settings import Arrangement, Switches, Timeouts
from pathviz.timeline.network import HitchCause

DESYNC = "out of sync"
_CHECK_EVERY = 0.05  # seconds between checks of timeouts and pings
_TIME_EPSILON = 1e-6  # so that rounding never puts a tick off for a frame
_FURTHEST_BEHIND = 0.5  # seconds of ticks that are made up after a slow frame


class SessionStatus(StrEnum):
    LOBBY = "waiting"
    PLAYING = "playing"
    FINISHED = "finished"
    STOPPED = "stopped"


class Session:
    def __init__(
        self,
        me: int,
        nonces: Mapping[int, int],
        arrangement: Arrangement,
        game: LockstepGame,
        clock: Callable[[], float],
    ) -> None:
        self.me, self.game, self.status, self.reason = me, game, SessionStatus.LOBBY, ""
        self.digests: dict[int, bytes] = {}  # every peer's hash, after a desync
        self.mesh, self.log = PeerMesh(nonces, clock()), TurnLog([me, *nonces])
        self.membership = Membership(me, self.mesh, self.log, self._add_entry)
        self.latency, self.pacing, self._delays = LatencyMatrix(me, self.mesh), Pacing(game.tick_rate), DelayTracker(me)
        self.order_queue = OrderQueue(me, game, self.mesh, self.log, needs_approval=arrangement is Arrangement.SERVER)
        self.reporter = EventReporter(me, self._delays)
        self._router = Router(me, arrangement, self.mesh, self.log, self.membership)
        self._arrangement, self._clock, self._timeouts = arrangement, clock, Timeouts()
        self._inbox: deque[tuple[int, bytes, float]] = deque()
        self._open_turn = 0  # the turn in which new orders will run
        self._orders_sent = self._ticks_left = 0
        self._last_turn, self._is_stalled = math.inf, False
        self._frame_began_at = self._checked_at = self._progress_at = self._tick_due = clock()
        self._pathing = 0.0  # seconds spent on path searches in this frame

    def set_switches(self, switches: Switches) -> None:
        self._timeouts, self._router.doubles_ends = Timeouts().times(switches.timeouts), switches.double_end
        for channel in self.mesh.channels.values():
            channel.uses_mask = switches.mask

    def receive(self, sender: int, data: bytes, at: float) -> None:
        """Queues a packet, which the next frame reads."""
        self._inbox.append((sender, data, at))

    def frame(self) -> list[tuple[int, OutgoingPacket]]:
        """Reads the queued packets, runs the ticks that are due, and returns each packet to send with its receiver."""
        now = self._clock()
        self._delays.note_frame(now - self._frame_began_at - self._pathing)
        self._frame_began_at, self._pathing = now, 0
        while self._inbox:
            self._read(*self._inbox.popleft())
        if self.status is not SessionStatus.STOPPED and now - self._checked_at >= _CHECK_EVERY:
            self._check_peers(now)
        if self.status is SessionStatus.PLAYING:
            self._play(now)
        if self.status is not SessionStatus.STOPPED:
            self._router.send(self._clock())
        return self.mesh.poll(self._clock())

    def start(self) -> None:
        """Leaves the lobby. The host does this once every ping is answered, and the others when its input arrives."""
        if self.status is SessionStatus.LOBBY:
            self.status = SessionStatus.PLAYING
            self._progress_at = self._tick_due = self._clock()
            for _ in range(TURNS_AHEAD):
                self._end_input()

    def stop(self, reason: str) -> None:
        """Leaves the game and queues a goodbye. Keep calling `frame` so that the goodbye is delivered."""
        if self.status in (SessionStatus.LOBBY, SessionStatus.PLAYING):
            self._router.send(self._clock())
            self.mesh.send(self.membership.members, messages.Goodbye(reason[:1000]))
            self.reporter.end_stall(self._clock(), self.log.next, is_abandoned=True)
            self._set_status(SessionStatus.STOPPED, reason)

    def expel(self, peer: int, violation: str) -> None:
        if peer in self.membership.members and self.status is not SessionStatus.STOPPED:
            self.reporter.report_status(peer, "broke the protocol", violation)
            self.membership.remove_peer(peer)

    def _set_status(self, status: SessionStatus, reason: str = "") -> None:
        self.status, self.reason = status, reason
        self.reporter.report_status(self.me, status, reason)

    def _read(self, sender: int, data: bytes, at: float) -> None:
        try:
            for arrival in self.mesh.receive(sender, data, at):
                if sender in self.membership.members and self.status is not SessionStatus.STOPPED:
                    self._handle(arrival)
        except ProtocolError as error:
            self.expel(sender, str(error))

    def _handle(self, arrival: Arrival) -> None:
        self._validate(arrival.sender, message := arrival.message)
        match message:
            case TurnOrder():
                self._delays.note_commands(message.order, arrival)
                self._add_entry(message)
            case TurnEnd():
                held = self._delays.blame_for_holding(self._clock() - arrival.at)
                blame = self._delays.blame_for_end(message, arrival)
                if self._add_entry(replace(message, blame=worst(blame, held))) and message.turn == self.log.next:
                    self.reporter.note_late_end(blame if blame.ms else replace(blame, peer=message.peer))
            case messages.ApprovalRequest(order):
                self._delays.note_commands(order, arrival)
                self.order_queue.receive(message)
            case messages.ApprovalReply():
                self.order_queue.receive(message)
            case messages.Ping() | messages.Pong() | messages.PingRow() | messages.PingMatrix():
                self.latency.receive(arrival.sender, message, arrival.at)
            case messages.Goodbye(reason) if self.status is SessionStatus.LOBBY or reason.startswith(DESYNC):
                self.stop(reason)
            case _:
                self.membership.receive(arrival.sender, message)
                self.start()

    def _validate(self, sender: int, message: messages.Message) -> None:
        """Raises ProtocolError for a forged message. Only the host may pass on the input of other peers."""
        if isinstance(message, messages.ApprovalRequest):
            if self._arrangement is not Arrangement.SERVER or message.order.author != sender:
                raise ProtocolError("it made a request that it may not")
        elif isinstance(message, TurnEntry) and sender != self.membership.host:
            authors = {message.peer, message.order.author if isinstance(message, TurnOrder) else sender}
            if authors != {sender} or not self.log.is_possible(message):
                raise ProtocolError(f"it sent input for turn {message.turn} that cannot be its own")

    def _add_entry(self, entry: TurnEntry) -> bool:
        if is_new := self.log.add(entry):
            self._router.enqueue(entry)
            self.start()
        return is_new

    def _check_peers(self, now: float) -> None:
        self._checked_at, membership = now, self.membership
        if self.status is not SessionStatus.LOBBY:
            membership.check_timeouts(now, self._timeouts)
        self.latency.update(now, membership.members, membership.reachability[self.me].quiet)
        self.reporter.report_as_host(membership, self.latency.matrix)
        if self.status is SessionStatus.LOBBY and membership.host == self.me and not self._unanswered():
            self.start()
        elif reason := self._reason_to_stop(now):
            self.stop(reason)

    def _unanswered(self) -> list[tuple[int, int]]:
        return self.latency.unanswered(sorted(self.membership.members))

    def _reason_to_stop(self, now: float) -> str:
        if self.status is SessionStatus.LOBBY:
            if now - self._progress_at < self._timeouts.lobby:
                return ""
            is_host = self.membership.host == self.me
            a, b = self._unanswered()[0] if is_host else (self.me, self.membership.host)
            if is_host or self.latency.ping(b) is None or now - self._progress_at > 2 * self._timeouts.lobby:
                return f"the game could not start: peer {a} has no answer from peer {b}"
            return ""
        if now - self._progress_at > self._timeouts.stall:
            return f"turn {self.log.next} did not come in {self._timeouts.stall:g} s"
        return self.membership.reason_to_stop(now, self._timeouts)

    def _play(self, now: float) -> None:
        self._tick_due = max(self._tick_due, now - _FURTHEST_BEHIND)
        self._send_orders()
        while self._tick_due <= now + _TIME_EPSILON and (self._ticks_left or self._begin_turn(now)):
            if pathing := self.game.tick():
                self._pathing += pathing
                self._delays.note_lost_time(blame_for(pathing, HitchCause.PATHING, self.me))
            self._tick_due, self._ticks_left = self._tick_due + 1 / self.game.tick_rate, self._ticks_left - 1
            self._send_orders()
            if not self._ticks_left:
                self._end_input()

    def _begin_turn(self, now: float) -> bool:
        turn = self.log.next
        if (awaited := self.log.awaited(turn)) or not self.membership.is_agreed:
            self._is_stalled = True
            if turn >= TURNS_AHEAD:
                self.reporter.note_stall(now, awaited, self.membership)
            return False
        if self._is_stalled:
            self._tick_due, self._is_stalled = now, False  # the time that was lost is not made up
        ends, orders = self.log.begin()
        if len({end.digest for end in ends}) > 1:
            self.digests = {end.peer: end.digest for end in ends}
            self.stop(f"{DESYNC}: the hashes differ after turn {max(turn - TURNS_AHEAD, 0)}")
            return False
        self._delays.begin_turn()
        self.reporter.end_stall(now, turn)
        if turn >= self._last_turn:
            self._set_status(SessionStatus.FINISHED)
            return False
        self.membership.confirm(ends)
        self.pacing.update(ends)
        self._ticks_left, self._progress_at = self.pacing.ticks, now
        self.reporter.begin_turn(now, turn, self.pacing.seconds, self.mesh.bytes_sent)
        self.game.begin_turn(self.order_queue.not_yet_run(orders))
        return True

    def _send_orders(self) -> None:
        if self.membership.is_agreed:
            for order in self.order_queue.orders_to_send(self.membership.host, MOST_ORDERS - self._orders_sent):
                self._add_entry(TurnOrder(self._open_turn, self.me, self._orders_sent, order))
                self._orders_sent += 1

    def _end_input(self) -> None:
        """Closes this peer's input for the open turn. A finished game continues until its last hash is compared."""
        turn, members, host = self._open_turn, self.membership.members, self.membership.host
        used = members if self._arrangement is Arrangement.PEER_TO_PEER or host == self.me else {host}
        ping, frame = max(self.latency.ping(peer) or 0 for peer in used), round(self._delays.frame * 1000)
        figures = self._orders_sent, self.game.digest(), ping, frame, len(members)
        self._open_turn, self._orders_sent = turn + 1, 0
        self._last_turn = min(self._last_turn, turn) if self.game.is_over else self._last_turn
        self._add_entry(TurnEnd(turn, self.me, *figures, sent=0, blame=self._delays.own_blame()))
