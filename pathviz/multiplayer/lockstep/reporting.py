"""Makes a peer's timeline events: its turns, its stalls with their causes, and the host's latency matrix."""

from collections import deque
from collections.abc import Sequence
from itertools import permutations

from pathviz.multiplayer.lockstep.blame import DelayTracker, worst
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.messages import Blame, Pings
from pathviz.multiplayer.lockstep.turn_log import TURNS_AHEAD
from pathviz.timeline.network import HitchCause, NetworkEvent, PeerChanged, Pinged, Stalled, TurnBegun


class EventReporter:
    def __init__(self, me: int, delays: DelayTracker) -> None:
        self.events: list[NetworkEvent] = []  # the reader clears it
        self._me, self._delays = me, delays
        self._begun: deque[float] = deque(maxlen=TURNS_AHEAD)
        self._bytes_sent = 0
        self._stalled_at: float | None = None
        self._late_ends: list[Blame] = []
        self._silent = self._awaited = 0  # peer ids, or 0
        self._members: frozenset[int] = frozenset()  # as last reported, while this peer was the host
        self._cells: dict[tuple[int, int], int | None] = {}

    def report_status(self, peer: int, status: str, why: str = "") -> None:
        self.events.append(PeerChanged(str(peer), str(status), why))

    def begin_turn(self, now: float, turn: int, seconds: float, bytes_sent: int) -> None:
        delay = _ms(now - self._begun[0]) if len(self._begun) == TURNS_AHEAD else None
        sent = bytes_sent - self._bytes_sent if self._begun else None
        self.events.append(TurnBegun(str(self._me), turn, _ms(seconds), delay, sent, round(now, 4)))
        self._begun.append(now)
        self._bytes_sent = bytes_sent

    def note_stall(self, now: float, awaited: Sequence[int], membership: Membership) -> None:
        """Records which peers a stall waits for. Call it in each frame of the stall."""
        if self._stalled_at is None:
            self._stalled_at, self._late_ends, self._silent = now, [], 0
        quiet, everyone = membership.reachability[self._me].quiet, membership.reachability.keys()
        missing = [peer for peer in awaited if peer in quiet or peer not in membership.members]
        if not missing and not membership.is_agreed:
            missing = sorted(everyone - membership.members)[-1:]
        if missing and (not self._silent or self._silent in membership.members):
            self._silent = next((peer for peer in missing if peer not in membership.members), min(missing))
        self._awaited = awaited[0] if awaited else self._awaited

    def note_late_end(self, blame: Blame) -> None:
        """Records the blame of a `TurnEnd` that the current stall was waiting for."""
        if self._stalled_at is not None:
            self._late_ends.append(blame)

    def end_stall(self, now: float, turn: int, is_abandoned: bool = False) -> None:
        if self._stalled_at is None:
            return
        ms, self._stalled_at = _ms(now - self._stalled_at), None
        blame = worst(*self._late_ends, Blame(peer=self._awaited))
        is_explained = blame.cause is not HitchCause.RESEND and blame.ms > ms / 2 and not is_abandoned
        if self._silent and not is_explained:
            blame = Blame(round(ms), HitchCause.SILENCE, self._silent)
        self._delays.note_lost_time(Blame(min(blame.ms, round(ms)), blame.cause, blame.peer))
        self.events.append(Stalled(str(self._me), ms, turn, str(blame.peer), blame.cause.value, clock=round(now, 4)))

    def report_as_host(self, membership: Membership, matrix: dict[int, Pings]) -> None:
        if membership.host != self._me or not membership.is_agreed:
            return
        if self._members != membership.members:
            for peer in sorted((self._members or membership.reachability.keys()) - membership.members):
                self.report_status(peer, "is out of the game")
            if not self._members:
                self.report_status(self._me, "host")
            self._members = membership.members
        if membership.is_quorum(membership.members - membership.reachability[self._me].quiet) or not self._begun:
            for a, b in permutations(sorted(membership.reachability), 2):
                ping = matrix.get(a, {}).get(b) if b in membership.members else None
                if self._cells.get((a, b), -1) != ping:
                    self._cells[a, b] = ping
                    self.events.append(Pinged(str(a), str(b), ping))


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
