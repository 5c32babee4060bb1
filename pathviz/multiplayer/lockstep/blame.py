"""Finds out why a turn's end arrived late, using only what one peer can observe.

Each `TurnEnd` carries a `Blame`: the longest delay that the message has met so far. The author fills in its own slow
frame, or the cause of its own stall, so a stall that is only passed on still names its origin. Each receiver then
replaces the blame if the last hop was slower.
"""

from collections import Counter, defaultdict, deque
from itertools import takewhile
from statistics import median

from pathviz.multiplayer.lockstep.mesh import Arrival
from pathviz.multiplayer.lockstep.messages import Blame, PeerOrder, TurnEnd
from pathviz.multiplayer.lockstep.packets import PAYLOAD, PacketKind
from pathviz.multiplayer.lockstep.turn_log import TURNS_AHEAD
from pathviz.timeline.network import HitchCause

_TRANSITS = 64  # a link's usual transit time is the median of this many samples
_QUEUE_SECONDS = 3  # how long commands are remembered as a possible cause of a full link


def worst(*blames: Blame) -> Blame:
    return max(blames, key=lambda blame: blame.ms)


def blame_for(seconds: float, cause: HitchCause, peer: int) -> Blame:
    return Blame(max(round(seconds * 1000), 0), cause, peer)


class DelayTracker:
    def __init__(self, me: int) -> None:
        self._me = me
        self._transits = defaultdict[int, deque[float]](lambda: deque(maxlen=_TRANSITS))
        self._command_traffic = defaultdict[int, deque[tuple[float, int, int]]](deque)  # time, author, bytes
        self._lost_time: deque[Counter[tuple[HitchCause, int]]] = deque(
            [Counter()], maxlen=TURNS_AHEAD + 1
        )  # ms per turn
        self._frames: deque[float] = deque(maxlen=31)

    @property
    def frame(self) -> float:
        """The median length of this peer's recent frames, in seconds."""
        return median(self._frames) if self._frames else 0

    def begin_turn(self) -> None:
        self._lost_time.append(Counter())

    def note_frame(self, seconds: float) -> None:
        """Records the length of a frame, not counting the time spent on path searches."""
        if self._frames and seconds > 1.5 * min(self._frames):
            self.note_lost_time(blame_for(seconds - self.frame, HitchCause.FRAME, self._me))
        self._frames.append(seconds)

    def note_lost_time(self, blame: Blame) -> None:
        self._lost_time[-1][blame.cause, blame.peer] += blame.ms

    def own_blame(self) -> Blame:
        """Returns the cause that has cost this peer the most time in its last few turns."""
        return worst(Blame(), *(Blame(ms, *key) for key, ms in sum(self._lost_time, Counter()).items()))

    def blame_for_holding(self, seconds: float) -> Blame:
        """Returns the blame for the time that a received message waited for this peer's next frame."""
        costs = sum(self._lost_time, Counter())
        cause = max((HitchCause.FRAME, HitchCause.PATHING), key=lambda cause: costs[cause, self._me])
        return blame_for(seconds - self.frame, cause, self._me)

    def note_commands(self, order: PeerOrder, arrival: Arrival) -> None:
        self._command_traffic[arrival.sender].append((arrival.at, order.author or arrival.sender, arrival.size))

    def blame_for_end(self, end: TurnEnd, arrival: Arrival) -> Blame:
        """Returns the longest of three delays: the message's own blame, its wait at the sender, and a slow transit."""
        sender, packet, transits = arrival.sender, arrival.packet, self._transits[arrival.sender]
        transit = arrival.at - packet.stamp / 1000  # the clocks differ, but by a constant
        transits.append(transit)
        waited, slowed = max(packet.stamp - end.sent, 0) / 1000, transit - median(transits)
        load = self._command_bytes(sender, arrival.at - max(slowed, 0) - waited, arrival.at)
        queued = (HitchCause.COMMANDS, load.most_common()[0][0]) if load.total() > PAYLOAD else None
        return worst(
            end.blame,
            blame_for(waited, *(queued if queued and packet.kind is PacketKind.DATA else (HitchCause.RESEND, sender))),
            blame_for(slowed, *(queued or (HitchCause.LATENCY, sender))),
        )

    def _command_bytes(self, sender: int, since: float, now: float) -> Counter[int]:
        """Returns the bytes of each author's commands that arrived while a turn's end was in transit."""
        loads, load = self._command_traffic[sender], Counter[int]()
        while loads and loads[0][0] < now - _QUEUE_SECONDS:
            loads.popleft()
        for _, author, size in takewhile(lambda entry: entry[0] >= since - 1e-3, reversed(loads)):
            load[author] += size
        return load
