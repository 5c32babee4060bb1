"""Says in one sentence how late an order is, and why."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.account import Account, Ending, OrderRow, Stretch
from pathviz.analysis.delay.causes import Cause
from pathviz.records import NONE, Array, Floats, Table
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.world.rect import Point

_ON_TIME_SECONDS, _ON_TIME_SHARE = 0.25, 0.01  # an order that lost less than either is on time
_MOST_PARTS, _LEAST_SHARE = 3, 0.05  # of the parts that a sentence names
_MAIN_SHARE = 0.3  # of a cause's time, which a chokepoint must have to be named, or a unit to be named alone
_WHOLE_SHARE = 0.8  # of a cause's time, which a chokepoint must have to be named alone
_WHEN = {Ending.UNDER_WAY: " so far", Ending.REPLACED: " when its order changed", Ending.LEFT: " when it left the map"}
_BLAME = {
    Cause.QUEUEING: "queueing{at} behind {other}",
    Cause.FOLLOWING: "following the slower {other}{at}",
    Cause.GIVING_WAY: "giving way to {other}{at}",
    Cause.DODGING: "dodging {other}{at}",
}


class DelayPart(NamedTuple):
    """The time that an order lost to one cause, and where to look."""

    text: str
    cause: Cause
    seconds: float
    time: float  # a moment of its longest stretch
    at: Point
    height: float
    other: int  # the unit that the text names, or NONE


class DelaySummary(NamedTuple):
    opening: str  # such as "25 s late"
    parts: list[DelayPart]  # the longest first; they leave out causes that cost almost nothing
    named: list[DelayPart]  # those that the sentence names
    rest: str  # such as "2 s for other reasons", or ""

    @property
    def sentence(self) -> str:
        texts = [*(part.text for part in self.named), self.rest]
        return f"{self.opening}: {', '.join(filter(None, texts))}" if self.named else self.opening


def seconds_text(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 9.95 else f"{seconds:.1f} s"


def summarize(timeline: Timeline, account: Account, order: int) -> DelaySummary:
    row, stretches = account.orders[order], account.stretches_of(order)
    late, took = float(stretches["seconds"].sum()), row.end - row.start
    is_on_time = late < max(_ON_TIME_SECONDS, _ON_TIME_SHARE * took)
    opening = _opening(timeline, row, "" if is_on_time else f"{seconds_text(late)} late")
    causes = () if is_on_time else np.unique(stretches["cause"]).tolist()
    parts = [_part(timeline, account, stretches[stretches["cause"] == cause]) for cause in causes]
    parts = sorted((part for part in parts if part.seconds >= 0.05), key=lambda part: -part.seconds)
    named = [part for part in parts[:_MOST_PARTS] if part.seconds >= _LEAST_SHARE * late]
    rest = late - sum(part.seconds for part in named)
    has_rest = named and rest >= max(_LEAST_SHARE * late, 0.1)
    return DelaySummary(opening, parts, named, f"{seconds_text(rest)} for other reasons" if has_rest else "")


def _opening(timeline: Timeline, order: OrderRow, lateness: str) -> str:
    if order.ending != Ending.STOPPED:
        return (lateness or "On time") + _WHEN.get(Ending(order.ending), "")
    short = (
        f"{timeline.space.length(order.left, 1)} short{' of a goal with no route' if math.isinf(order.best) else ''}"
    )
    return f"{lateness} when it stopped, {short}" if lateness else f"Stopped {short}"


def _part(timeline: Timeline, account: Account, stretches: Table[Stretch]) -> DelayPart:
    cause, seconds = Cause(stretches[0].cause), float(stretches["seconds"].sum())
    chokepoint = _main_value(stretches["chokepoint"], stretches["seconds"], _MAIN_SHARE * seconds)
    if chokepoint != NONE:
        stretches = stretches[stretches["chokepoint"] == chokepoint]
    elsewhere = "" if stretches["seconds"].sum() >= _WHOLE_SHARE * seconds else " and elsewhere"
    other = _main_value(stretches["other"], stretches["seconds"], 0)
    if other != NONE:
        stretches = stretches[stretches["other"] == other]
    at = "" if chokepoint == NONE else f" at {account.chokepoints[chokepoint].name}{elsewhere}"
    longest, phrase = stretches[int(stretches["seconds"].argmax())], cause.phrase + at
    if other != NONE and cause in _BLAME:
        others = "" if stretches["seconds"].sum() >= _MAIN_SHARE * seconds else " and others"
        phrase = _BLAME[cause].format(at=at, other=timeline.label(other) + others)
    elif cause is Cause.NO_VISIBLE_REASON and timeline.text(longest.why) and timeline.engine != REFERENCE_ENGINE:
        phrase = f"standing or slow{at} (its engine says: {timeline.text(longest.why)})"
    place, text = (float(longest.x), float(longest.y)), f"{seconds_text(seconds)} {phrase}"
    return DelayPart(text, cause, seconds, moment_of(longest), place, float(longest.z), other)


def moment_of(stretch: Stretch) -> float:
    """Returns a time at which a stretch has begun, and its unit is still near its place."""
    return float(stretch.start + min((stretch.end - stretch.start) / 2, 1))


def _main_value(values: Array, seconds: Floats, least: float) -> int:
    """Returns the value, other than NONE, that has the most seconds. If those are fewer than `least`, it is NONE."""
    distinct, which = np.unique(values, return_inverse=True)
    sums = np.where(distinct == NONE, -math.inf, np.bincount(which, seconds))
    return int(distinct[sums.argmax()]) if sums.max() >= least else NONE
