"""How late the selected unit is on the order that it has at the playhead, and on all its orders together."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.summary import DelayPart, DelaySummary, seconds_text, summarize
from pathviz.analysis.score.meter import NO_GOALS
from pathviz.app.features.score.scoring import ScoreSoFar, score_job
from pathviz.app.features.score.spots import DelaySpot, go_to_spot
from pathviz.app.shell.workspace import Workspace
from pathviz.sources.jobs import LatestAnswer
from pathviz.timeline.timeline import Timeline


class OrderDelay(NamedTuple):
    """What the Unit panel says of one order."""

    summary: DelaySummary
    ideal: float  # seconds
    assumed: str  # what had to be assumed for the ideal time, if anything
    extent: str  # which order it is, and whether the figures are for all of it


class UnitDelays(NamedTuple):
    """What the Unit panel says of a unit's lost time, while the playhead is from `since` to `until`."""

    scored: ScoreSoFar
    unit: int
    since: float
    until: float
    order: OrderDelay | None  # None before its first
    remark: str  # the total of its orders if it has several, or why there is no order


def delays_at_playhead(work: Workspace, unit: int) -> UnitDelays | None:
    """Returns a unit's delays, or None until they are known. The last are returned until the next are ready."""
    timeline, time, scored = work.timeline, work.scene.frame.time, score_job(work).result
    if scored is None:
        return None
    worker: LatestAnswer[UnitDelays] = work.analysis.latest_answer("delays")
    if (answered := worker.answered) is None or answered[1].unit != unit:  # at once, so that the panel does not jump
        worker.cancel()
        answered = worker.answered = None, delays_of(timeline, scored, unit, time)
    last = answered[1]
    if not (last.scored is scored and last.since <= time < last.until) and not worker.is_busy:
        worker.ask(work.jobs, (scored, unit, time), lambda _: delays_of(timeline, scored, unit, time))
    return last


def delays_of(timeline: Timeline, scored: ScoreSoFar, unit: int, time: float) -> UnitDelays:
    account = scored.score.account
    orders = account.orders_of(unit)
    starts = [-math.inf, *account.orders["start"][orders].tolist(), math.inf]
    given = int(np.searchsorted(starts, time, "right")) - 1  # how many orders it has had by then
    about = scored, unit, starts[given], starts[given + 1]
    if not len(orders):
        return UnitDelays(*about, None, "It has had no order to move" + ("." if scored.is_whole else " so far."))
    if not given:
        return UnitDelays(*about, None, f"Its first order to move comes at {starts[1]:,.1f} s.")
    order = int(orders[given - 1])
    name = "its order" if len(orders) == 1 else f"order {given:,} of {len(orders):,}"
    summary, ideal = summarize(timeline, account, order), float(account.ideal[order])
    delay = OrderDelay(summary, ideal, _assumed(scored, order), _extent(scored, order, name))
    late, so_far = seconds_text(float(account.late[orders].sum())), "" if scored.is_whole else " so far"
    return UnitDelays(*about, delay, f"All {len(orders):,} orders{so_far}: {late} late" if len(orders) > 1 else "")


def _assumed(scored: ScoreSoFar, order: int) -> str:
    assumed = ["that it was sent to where it ends"] if NO_GOALS in scored.score.notes else []
    if scored.score.account.orders[order].is_speed_assumed:
        assumed.append("its top speed")
    return f"Assumed: {', and '.join(assumed)}" if assumed else ""


def _extent(scored: ScoreSoFar, order: int, name: str) -> str:
    row = scored.score.account.orders[order]
    if row.ending != Ending.UNDER_WAY:
        return f"All of {name}, from {row.start:,.1f} to {row.end:,.1f} s"
    return f'{name.capitalize()} is unfinished. "So far" is {row.start:,.1f} to {row.end:,.1f} s'


def go_to_part(work: Workspace, unit: int, part: DelayPart) -> None:
    go_to_spot(work, DelaySpot(part.text, part.cause, part.time, part.at, part.height, part.other), unit)
