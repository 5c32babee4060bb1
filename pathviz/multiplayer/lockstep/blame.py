"""Why an end of a turn came late, from what a peer can see for itself.

Each end carries the longest delay that it has met so far. Its author starts it off with its own slow frame, or with
the cause of its own stall, so that a stall that is only passed on still names its origin. Each peer that it reaches
adds what the last hop did.
"""

from collections import Counter, defaultdict, deque
from itertools import takewhile
from statistics import median

from pathviz.multiplayer.lockstep.mesh import Arrival
from pathviz.multiplayer.lockstep.messages import Blame, End, Order
from pathviz.multiplayer.lockstep.packets import PAYLOAD, Kind
from pathviz.multiplayer.lockstep.turn_log import AHEAD
from pathviz.timeline.network import Cause

_TRANSITS = 64  # the usual time on a link is the median of this many
_QUEUE_SECONDS = 3  # for which commands may still be what fills a link


def worst(*blames: Blame) -> Blame:
    return max(blames, key=lambda blame: blame.ms)


def blame_for(seconds: float, cause: Cause, peer: int) -> Blame:
    return Blame(max(round(seconds * 1000), 0), cause, peer)


class Witness:
    def __init__(self, me: int) -> None:
        self._me = me
        self._transits = defaultdict[int, deque[float]](lambda: deque(maxlen=_TRANSITS))
        self._loads = defaultdict[int, deque[tuple[float, int, int]]](deque)  # of commands: when, whose, how many bytes
        self._setbacks: deque[Counter[tuple[Cause, int]]] = deque([Counter()], maxlen=AHEAD + 1)  # of each turn
        self._frames: deque[float] = deque(maxlen=31)

    @property
    def frame(self) -> float:
        """How long one usually takes."""
        return median(self._frames) if self._frames else 0

    def begin_turn(self) -> None:
        self._setbacks.append(Counter())

    def note_frame(self, seconds: float) -> None:
        """From one frame's start to the next, less its searches."""
        if self._frames and seconds > 1.5 * min(self._frames):
            self.note_setback(blame_for(seconds - self.frame, Cause.FRAME, self._me))
        self._frames.append(seconds)

    def note_setback(self, blame: Blame) -> None:
        self._setbacks[-1][blame.cause, blame.peer] += blame.ms

    def own_blame(self) -> Blame:
        """What has cost this peer the most time in its last few turns."""
        return worst(Blame(), *(Blame(ms, *key) for key, ms in sum(self._setbacks, Counter()).items()))

    def blame_for_holding(self, seconds: float) -> Blame:
        """A message that had arrived, until a frame could pass it on."""
        costs = sum(self._setbacks, Counter())
        cause = max((Cause.FRAME, Cause.PATHING), key=lambda cause: costs[cause, self._me])
        return blame_for(seconds - self.frame, cause, self._me)

    def note_commands(self, order: Order, arrival: Arrival) -> None:
        self._loads[arrival.sender].append((arrival.at, order.author or arrival.sender, arrival.size))

    def judge(self, end: End, arrival: Arrival) -> Blame:
        sender, by, transits = arrival.sender, arrival.by, self._transits[arrival.sender]
        transit = arrival.at - by.stamp / 1000  # the clocks differ, but by a constant
        transits.append(transit)
        waited, slowed = max(by.stamp - end.sent, 0) / 1000, transit - median(transits)
        load = self._load(sender, arrival.at - max(slowed, 0) - waited, arrival.at)
        queued = (Cause.COMMANDS, load.most_common()[0][0]) if load.total() > PAYLOAD else None
        return worst(
            end.blame,
            blame_for(waited, *(queued if queued and by.kind is Kind.DATA else (Cause.RESEND, sender))),
            blame_for(slowed, *(queued or (Cause.LATENCY, sender))),
        )

    def _load(self, sender: int, since: float, now: float) -> Counter[int]:
        """The bytes of each author's commands that arrived while an end was on its way."""
        loads, load = self._loads[sender], Counter[int]()
        while loads and loads[0][0] < now - _QUEUE_SECONDS:
            loads.popleft()
        for _, author, size in takewhile(lambda entry: entry[0] >= since - 1e-3, reversed(loads)):
            load[author] += size
        return load
