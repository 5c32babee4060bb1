"""Views: the spans of time and the places that the page can go to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.errors import InputError, counted
from pathviz.overlays.findings import close_up
from pathviz.records import NONE
from pathviz.sharing.runs import ExaminedRun
from pathviz.timeline.findings import Finding
from pathviz.world.rect import Point, Rect

_LEAD_IN, _RUN_OUT = 4, 3  # seconds that are played before a finding begins, and after it ends
_RADII_ROUND_A_PLACE, _SECONDS_AT_A_PLACE = 24, 15

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class View:
    """Something to look at. Its times are on its own run's clock, and its area is in that run's tiles."""

    run: int  # an index into the report's runs
    start: float
    end: float
    time: float  # the moment to pause at
    area: Rect
    height: float = math.nan
    unit: int = NONE  # to select
    finding: Finding | None = None
    is_range: bool = False  # the author chose its start and its end


def whole_view(runs: Sequence[ExaminedRun]) -> View:
    start = min(run.timeline.start - run.shift for run in runs)
    end = max(run.timeline.end - run.shift for run in runs)
    return View(0, start, end, start, runs[0].subject.source.stage)


def finding_view(runs: Sequence[ExaminedRun], number: int, finding: Finding) -> View:
    timeline = runs[number].timeline
    time = finding.clearest_time
    start, end = (time, time) if finding.is_widespread else (finding.time, finding.end)
    start = max(min(start - _LEAD_IN, time), timeline.start)
    end = min(max(end, time) + _RUN_OUT, timeline.end)
    unit = finding.culprits[0] if finding.culprits else NONE
    return View(number, start, end, time, close_up(timeline, finding), finding.height, unit, finding)


def spot_view(runs: Sequence[ExaminedRun], number: int, time: float, at: Point, height: float, unit: int) -> View:
    """Returns the view of a place where time was lost."""
    timeline = runs[number].timeline
    area = Rect(*at).widened(_RADII_ROUND_A_PLACE * typical_size(timeline).radius)
    start, end = max(time - _LEAD_IN, timeline.start), min(time + _SECONDS_AT_A_PLACE, timeline.end)
    return View(number, start, end, time, area, height, unit)


def opening_view(runs: Sequence[ExaminedRun], chosen: int | None, span: Span | None) -> View:
    """Returns what the page opens on: the chosen finding, or else the most harmful one in the span or in the run.

    Findings are counted from 1, through the first run and on into the second. The span is on the first run's clock.
    """
    findings = [(number, finding) for number, run in enumerate(runs) for finding in run.findings]
    if chosen is not None and chosen > len(findings):
        raise InputError(f"there is no finding {chosen}: it has {counted(len(findings), 'finding')}")
    view = whole_view(runs)
    if span is not None:
        if not (span[0] <= span[1] and span[0] <= view.end and span[1] >= view.start):
            raise InputError(f"the range should run forwards, within the run's {view.start:g} to {view.end:g} s")
        start, end = max(span[0], view.start), min(span[1], view.end)
        view = replace(view, start=start, end=end, time=start, is_range=True)
    if chosen is not None:
        findings = findings[chosen - 1 : chosen]
    elif span is not None:
        findings = [(number, one) for number, one in findings if overlaps(one, span, runs[number].shift)]
    if not findings:
        return view
    own, shift = finding_view(runs, *findings[0]), runs[findings[0][0]].shift
    if span is None:
        return own
    start, end = view.start + shift, view.end + shift
    return replace(own, start=start, end=end, time=min(max(own.time, start), end), is_range=True)


def overlaps(finding: Finding, span: Span, shift: float = 0) -> bool:
    return finding.time - shift <= span[1] and max(finding.end, finding.noticed) - shift >= span[0]
