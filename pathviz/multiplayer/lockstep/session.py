"""One peer of a lockstep game. It is given packets and a clock, and gives packets back.

    turn          |    7    |    8    |    9    |
    a command        given                runs
    its End                 sent ───────► needed from everyone

Turns are counted apart from ticks, and go on while the game is paused. A turn that cannot begin is a stall.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping
from enum import StrEnum

from msgspec.structs import replace

from pathviz.multiplayer.lockstep import messages
from pathviz.multiplayer.lockstep.blame import Witness, blame_for, worst
from pathviz.multiplayer.lockstep.channel import Outgoing, ProtocolError
from pathviz.multiplayer.lockstep.desk import Desk
from pathviz.multiplayer.lockstep.game import Game
from pathviz.multiplayer.lockstep.latency import Latency
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.mesh import Arrival, Mesh
from pathviz.multiplayer.lockstep.messages import End, Fact, Given
from pathviz.multiplayer.lockstep.pacing import Pacing
from pathviz.multiplayer.lockstep.reporting import Reporter
from pathviz.multiplayer.lockstep.routing import Router
from pathviz.multiplayer.lockstep.turn_log import AHEAD, MOST_ORDERS, TurnLog
from pathviz.scenario.network.settings import Arrangement, Switches, Timeouts
from pathviz.timeline.network import Cause

DESYNC = "out of sync"
_LISTEN_EVERY = 0.05  # seconds between looks at timeouts and pings
_EARLY = 1e-6  # so that rounding never puts a tick off for a frame
_FURTHEST_BEHIND = 0.5  # seconds of ticks that are made up after a slow frame


class Status(StrEnum):
    LOBBY = "waiting"
    PLAYING = "playing"
    FINISHED = "finished"
    STOPPED = "stopped"


class Session:
    def __init__(
        self, me: int, nonces: Mapping[int, int], arrangement: Arrangement, game: Game, clock: Callable[[], float]
    ) -> None:
        self.me, self.game, self.status, self.reason = me, game, Status.LOBBY, ""
        self.digests: dict[int, bytes] = {}  # everyone's, if they differed
        self.mesh, self.log = Mesh(nonces, clock()), TurnLog([me, *nonces])
        self.membership = Membership(me, self.mesh, self.log, self._learn)
        self.latency, self.pacing, self._witness = Latency(me, self.mesh), Pacing(game.tick_rate), Witness(me)
        self.desk = Desk(me, game, self.mesh, self.log, needs_approval=arrangement is Arrangement.SERVER)
        self.reporter = Reporter(me, self._witness)
        self._router = Router(me, arrangement, self.mesh, self.log, self.membership)
        self._arrangement, self._clock, self._timeouts = arrangement, clock, Timeouts()
        self._inbox: deque[tuple[int, bytes, float]] = deque()
        self._open = self._orders_shared = self._ticks_left = 0  # the turn that commands are being given for
        self._last_turn, self._is_stalled = math.inf, False
        self._framed_at = self._listened_at = self._moved_at = self._tick_due = clock()
        self._pathing = 0.0  # seconds, in this frame

    def set_switches(self, switches: Switches) -> None:
        self._timeouts, self._router.doubles_ends = Timeouts().times(switches.timeouts), switches.double_end
        for channel in self.mesh.channels.values():
            channel.uses_mask = switches.mask

    def receive(self, sender: int, data: bytes, at: float) -> None:
        """It is read in the next frame."""
        self._inbox.append((sender, data, at))

    def frame(self) -> list[tuple[int, Outgoing]]:
        """Reads what has come, runs the ticks that are due, and returns what to send to whom."""
        now = self._clock()
        self._witness.note_frame(now - self._framed_at - self._pathing)
        self._framed_at, self._pathing = now, 0
        while self._inbox:
            self._read(*self._inbox.popleft())
        if self.status is not Status.STOPPED and now - self._listened_at >= _LISTEN_EVERY:
            self._listen(now)
        if self.status is Status.PLAYING:
            self._play(now)
        if self.status is not Status.STOPPED:
            self._router.send(self._clock())
        return self.mesh.poll(self._clock())

    def start(self) -> None:
        """The host does so by itself when no cell of the matrix is grey, and the others when they hear from it."""
        if self.status is Status.LOBBY:
            self.status = Status.PLAYING
            self._moved_at = self._tick_due = self._clock()
            for _ in range(AHEAD):
                self._end_share()

    def stop(self, reason: str) -> None:
        """It says goodbye, and needs more frames for that to get through."""
        if self.status in (Status.LOBBY, Status.PLAYING):
            self._router.send(self._clock())
            self.mesh.send(self.membership.members, messages.Goodbye(reason[:1000]))
            self.reporter.end_stall(self._clock(), self.log.next, is_in_vain=True)
            self._become(Status.STOPPED, reason)

    def expel(self, peer: int, offence: str) -> None:
        if peer in self.membership.members and self.status is not Status.STOPPED:
            self.reporter.tell(peer, "broke the protocol", offence)
            self.membership.strike_out(peer)

    def _become(self, status: Status, reason: str = "") -> None:
        self.status, self.reason = status, reason
        self.reporter.tell(self.me, status, reason)

    def _read(self, sender: int, data: bytes, at: float) -> None:
        try:
            for arrival in self.mesh.receive(sender, data, at):
                if sender in self.membership.members and self.status is not Status.STOPPED:
                    self._take(arrival)
        except ProtocolError as error:
            self.expel(sender, str(error))

    def _take(self, arrival: Arrival) -> None:
        self._check(arrival.sender, message := arrival.message)
        match message:
            case Given():
                self._witness.note_commands(message.order, arrival)
                self._learn(message)
            case End():
                held = self._witness.blame_for_holding(self._clock() - arrival.at)
                blame = self._witness.judge(message, arrival)
                if self._learn(replace(message, blame=worst(blame, held))) and message.turn == self.log.next:
                    self.reporter.suspect(blame if blame.ms else replace(blame, peer=message.peer))
            case messages.Request(order):
                self._witness.note_commands(order, arrival)
                self.desk.take(message)
            case messages.Verdict():
                self.desk.take(message)
            case messages.Ping() | messages.Pong() | messages.Row() | messages.Matrix():
                self.latency.take(arrival.sender, message, arrival.at)
            case messages.Goodbye(reason) if self.status is Status.LOBBY or reason.startswith(DESYNC):
                self.stop(reason)
            case _:
                self.membership.take(arrival.sender, message)
                self.start()

    def _check(self, sender: int, message: messages.Message) -> None:
        """Only the host speaks for others, and it is not blamed for what it passes on."""
        if isinstance(message, messages.Request):
            if self._arrangement is not Arrangement.SERVER or message.order.author != sender:
                raise ProtocolError("it made a request that it may not")
        elif isinstance(message, Fact) and sender != self.membership.host:
            authors = {message.peer, message.order.author if isinstance(message, Given) else sender}
            if authors != {sender} or not self.log.is_possible(message):
                raise ProtocolError(f"it sent a share of turn {message.turn} that cannot be its own")

    def _learn(self, fact: Fact) -> bool:
        if is_news := self.log.add(fact):
            self._router.pass_on(fact)
            self.start()
        return is_news

    def _listen(self, now: float) -> None:
        self._listened_at, membership = now, self.membership
        if self.status is not Status.LOBBY:
            membership.listen(now, self._timeouts)
        self.latency.update(now, membership.members, membership.hearing[self.me].faint)
        self.reporter.follow(membership, self.latency.matrix)
        if self.status is Status.LOBBY and membership.host == self.me and not self._unanswered():
            self.start()
        elif reason := self._reason_to_stop(now):
            self.stop(reason)

    def _unanswered(self) -> list[tuple[int, int]]:
        return self.latency.unanswered(sorted(self.membership.members))

    def _reason_to_stop(self, now: float) -> str:
        if self.status is Status.LOBBY:
            if now - self._moved_at < self._timeouts.lobby:
                return ""
            is_host = self.membership.host == self.me
            a, b = self._unanswered()[0] if is_host else (self.me, self.membership.host)
            if is_host or self.latency.ping(b) is None or now - self._moved_at > 2 * self._timeouts.lobby:
                return f"the game could not start: peer {a} has no answer from peer {b}"
            return ""
        if now - self._moved_at > self._timeouts.stall:
            return f"turn {self.log.next} did not come in {self._timeouts.stall:g} s"
        return self.membership.reason_to_stop(now, self._timeouts)

    def _play(self, now: float) -> None:
        self._tick_due = max(self._tick_due, now - _FURTHEST_BEHIND)
        self._share_orders()
        while self._tick_due <= now + _EARLY and (self._ticks_left or self._begin_turn(now)):
            if pathing := self.game.tick():
                self._pathing += pathing
                self._witness.note_setback(blame_for(pathing, Cause.PATHING, self.me))
            self._tick_due, self._ticks_left = self._tick_due + 1 / self.game.tick_rate, self._ticks_left - 1
            self._share_orders()
            if not self._ticks_left:
                self._end_share()

    def _begin_turn(self, now: float) -> bool:
        turn = self.log.next
        if (awaited := self.log.awaited(turn)) or not self.membership.is_agreed:
            self._is_stalled = True
            if turn >= AHEAD:
                self.reporter.stall(now, awaited, self.membership)
            return False
        if self._is_stalled:
            self._tick_due, self._is_stalled = now, False  # the time that was lost is not made up
        ends, orders = self.log.begin()
        if len({end.digest for end in ends}) > 1:
            self.digests = {end.peer: end.digest for end in ends}
            self.stop(f"{DESYNC}: the hashes differ after turn {max(turn - AHEAD, 0)}")
            return False
        self._witness.begin_turn()
        self.reporter.end_stall(now, turn)
        if turn >= self._last_turn:
            self._become(Status.FINISHED)
            return False
        self.membership.confirm(ends)
        self.pacing.follow(ends)
        self._ticks_left, self._moved_at = self.pacing.ticks, now
        self.reporter.begin_turn(now, turn, self.pacing.seconds, self.mesh.bytes_sent)
        self.game.begin_turn(self.desk.not_yet_run(orders))
        return True

    def _share_orders(self) -> None:
        if self.membership.is_agreed:
            for order in self.desk.orders_to_share(self.membership.host, MOST_ORDERS - self._orders_shared):
                self._learn(Given(self._open, self.me, self._orders_shared, order))
                self._orders_shared += 1

    def _end_share(self) -> None:
        """A game that is over goes on until its last hash has been compared."""
        turn, members, host = self._open, self.membership.members, self.membership.host
        used = members if self._arrangement is Arrangement.PEER_TO_PEER or host == self.me else {host}
        ping, frame = max(self.latency.ping(peer) or 0 for peer in used), round(self._witness.frame * 1000)
        figures = self._orders_shared, self.game.digest(), ping, frame, len(members)
        self._open, self._orders_shared = turn + 1, 0
        self._last_turn = min(self._last_turn, turn) if self.game.is_over else self._last_turn
        self._learn(End(turn, self.me, *figures, sent=0, blame=self._witness.own_blame()))
