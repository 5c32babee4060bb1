"""What a peer tells the timeline: its turns, its stalls and their causes, and if it is the host, the matrix."""

from collections import deque
from collections.abc import Sequence
from itertools import permutations

from pathviz.multiplayer.lockstep.blame import Witness, worst
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.messages import Blame, Pings
from pathviz.multiplayer.lockstep.turn_log import AHEAD
from pathviz.timeline.network import Cause, NetworkEvent, PeerChanged, Pinged, Stalled, TurnBegun


class Reporter:
    def __init__(self, me: int, witness: Witness) -> None:
        self.events: list[NetworkEvent] = []  # until they are taken
        self._me, self._witness = me, witness
        self._begun: deque[float] = deque(maxlen=AHEAD)
        self._bytes_sent = 0
        self._stalled_at: float | None = None
        self._suspects: list[Blame] = []
        self._silent = self._awaited = 0  # peers
        self._members: frozenset[int] = frozenset()  # when it was last seen to be the host
        self._cells: dict[tuple[int, int], int | None] = {}

    def tell(self, peer: int, status: str, why: str = "") -> None:
        self.events.append(PeerChanged(str(peer), str(status), why))

    def begin_turn(self, now: float, turn: int, seconds: float, bytes_sent: int) -> None:
        delay = _ms(now - self._begun[0]) if len(self._begun) == AHEAD else None
        sent = bytes_sent - self._bytes_sent if self._begun else None
        self.events.append(TurnBegun(str(self._me), turn, _ms(seconds), delay, sent, round(now, 4)))
        self._begun.append(now)
        self._bytes_sent = bytes_sent

    def stall(self, now: float, awaited: Sequence[int], membership: Membership) -> None:
        """Call it in each frame of one."""
        if self._stalled_at is None:
            self._stalled_at, self._suspects, self._silent = now, [], 0
        faint, everyone = membership.hearing[self._me].faint, membership.hearing.keys()
        quiet = [peer for peer in awaited if peer in faint or peer not in membership.members]
        quiet = quiet or sorted(everyone - membership.members)[-1:] * (not membership.is_agreed)
        if quiet and (not self._silent or self._silent in membership.members):
            self._silent = next((peer for peer in quiet if peer not in membership.members), min(quiet))
        self._awaited = awaited[0] if awaited else self._awaited

    def suspect(self, blame: Blame) -> None:
        """An end of the next turn has come."""
        self._suspects += [blame] * (self._stalled_at is not None)

    def end_stall(self, now: float, turn: int, is_in_vain: bool = False) -> None:
        if self._stalled_at is None:
            return
        ms, self._stalled_at = _ms(now - self._stalled_at), None
        blame = worst(*self._suspects, Blame(peer=self._awaited))
        is_explained = blame.cause is not Cause.RESEND and blame.ms > ms / 2 and not is_in_vain
        if self._silent and not is_explained:
            blame = Blame(round(ms), Cause.SILENCE, self._silent)
        self._witness.note_setback(Blame(min(blame.ms, round(ms)), blame.cause, blame.peer))
        self.events.append(Stalled(str(self._me), ms, turn, str(blame.peer), blame.cause.value, clock=round(now, 4)))

    def follow(self, membership: Membership, matrix: dict[int, Pings]) -> None:
        if membership.host != self._me or not membership.is_agreed:
            return
        if self._members != membership.members:
            for peer in sorted((self._members or membership.hearing.keys()) - membership.members):
                self.tell(peer, "is out of the game")
            if not self._members:
                self.tell(self._me, "host")
            self._members = membership.members
        if membership.is_quorum(membership.members - membership.hearing[self._me].faint) or not self._begun:
            for a, b in permutations(sorted(membership.hearing), 2):
                ping = matrix.get(a, {}).get(b) if b in membership.members else None
                if self._cells.get((a, b), -1) != ping:
                    self._cells[a, b] = ping
                    self.events.append(Pinged(str(a), str(b), ping))


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
