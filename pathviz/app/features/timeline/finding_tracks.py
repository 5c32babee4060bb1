"""The tracks of findings and of bookmarks."""

from functools import partial
from itertools import islice
from typing import NamedTuple

from pathviz.app.features.findings.feature import findings_job, findings_of, go_to_finding
from pathviz.app.features.timeline.bookmarks import go_to_bookmark
from pathviz.app.features.timeline.ruler import span_text, time_text
from pathviz.app.features.timeline.shapes import (
    LETTER,
    LINE,
    REACH,
    TimelineTrack,
    TrackBox,
    TrackHit,
    TrackLabel,
    TrackShapes,
)
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.colors import NOTICE, TEXT
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.errors import counted
from pathviz.overlays.findings import color_of
from pathviz.timeline.findings import Finding, harm_text, ranked

_MOST_LANES, _MOST_PLACED, _MOST_TOLD = 3, 300, 5
_LANE = LINE + 1  # points
_LEAST_WIDTH = 5  # points
_CROWD_COLOR = "#6d5566"


class PlacedFindings(NamedTuple):
    """One finding in its lane, or all those that overlap in the last lane. The most harmful is first."""

    findings: list[Finding]
    lane: int
    left: float
    right: float
    label_right: float  # how far its label may reach, if that is beside it


def placed_findings(findings: list[Finding], axis: TimeAxis, lanes: int) -> list[PlacedFindings]:
    """Puts the findings in view into lanes, the most harmful first. Those that overlap in the last lane are merged."""
    taken: list[list[tuple[float, float]]] = [[] for _ in range(lanes - 1)]
    placed, rest = [], []
    in_view = ranked(one for one in findings if one.time <= axis.end and max(one.end, one.time) >= axis.start)
    for number, finding in enumerate(in_view):
        left = min(max(round(axis.x_of(finding.time)), 0), axis.width - _LEAST_WIDTH)
        right = max(min(round(axis.x_of(finding.end)), axis.width), left + _LEAST_WIDTH)
        room = len(finding.kind) * LETTER + 6
        reach = right + room if right - left < room else right
        free = (lane for lane, spans in enumerate(taken) if all(reach < a or b < left for a, b in spans))
        if number < _MOST_PLACED and (lane := next(free, None)) is not None:
            taken[lane].append((left, reach))
            placed.append(PlacedFindings([finding], lane, left, right, reach))
        else:
            rest.append(PlacedFindings([finding], lanes - 1, left, right, axis.width))
    merged: list[PlacedFindings] = []
    for one in sorted(rest, key=lambda one: one.left):
        if merged and one.left <= merged[-1].right:
            merged[-1].findings.extend(one.findings)
            merged[-1] = merged[-1]._replace(right=max(merged[-1].right, one.right))
        else:
            merged[-1:] = [*(last._replace(label_right=one.left) for last in merged[-1:]), one]
    return placed + [one._replace(findings=ranked(one.findings)) for one in merged]


class FindingsTrack(TimelineTrack):
    """Each finding, from when it began to when it was last seen. With `strip`, it is one lane of that height."""

    name = title = "Findings"

    def __init__(self, work: Workspace, strip: float = 0) -> None:
        self._work, self._findings, self._strip = work, findings_of(work), strip
        self._lanes = 1 if strip else min(max(len(self._findings), 1), _MOST_LANES)
        self.height = strip or self._lanes * _LANE + 2
        self._job, picked = findings_job(work), work.viewer.picked_finding
        self.content = self._job, self._job.time, id(self._findings), picked and picked.number

    def summary(self) -> str:
        if not self._findings:
            return ""
        is_done = self._work.source.is_over and self._job.time >= self._work.timeline.end
        return counted(len(self._findings), "finding") + ("" if is_done else " so far")

    def shapes(self, axis: TimeAxis) -> TrackShapes:
        shapes, picked = TrackShapes(), self._work.viewer.picked_finding
        for findings, lane, left, right, label_right in placed_findings(self._findings, axis, self._lanes):
            first, top = findings[0], 0 if self._strip else 1 + lane * _LANE
            color = color_of(first) if self._strip or len(findings) == 1 else _CROWD_COLOR
            box = TrackBox(left, top, right, top + (self._strip or LINE), color)
            if not self._strip and any(one.is_same_as(picked) for one in findings):
                shapes.boxes.append(TrackBox(left - 1, top - 1, right + 1, box.bottom + 1, WHITE))
            shapes.boxes.append(box)
            if self._strip:
                continue
            if len(findings) > 1:
                kinds = ", ".join(dict.fromkeys(one.kind for one in findings))
                shapes.label_box(box, f"{len(findings):,} more: {kinds}", f"{len(findings):,} more")
            elif right - left >= len(first.kind) * LETTER + 6:
                shapes.label_box(box, *self._labels(first))
            elif label_right - right >= len(first.kind) * LETTER:
                shapes.labels.append(TrackLabel(right + 3, top, label_right + REACH, first.kind, TEXT))
        return shapes

    def _labels(self, finding: Finding) -> list[str]:
        unit = "".join(f" {self._work.timeline.label(unit)}" for unit in finding.units[:1])
        others = f" and {len(finding.units) - 1:,} more" if len(finding.units) > 1 else ""
        return [f"{finding.kind}: {finding.text}", finding.kind + unit + others, finding.kind]

    def hit(self, axis: TimeAxis, x: float, y: float) -> TrackHit | None:
        work, lane = self._work, min(max(int((y - 1) // _LANE), 0), self._lanes - 1)
        time, reach = axis.time_at(x), (_LEAST_WIDTH + 1) * axis.seconds_a_point
        here = [
            finding
            for one in placed_findings(self._findings, axis, self._lanes)
            if one.lane == lane and one.left - 2 <= x <= one.right + 2
            for finding in one.findings
            if finding.time - reach <= time <= max(finding.end, finding.time) + reach
        ]
        if not here:
            return None
        lines = [self._describe(one, is_brief=len(here) > 1) for one in here[:_MOST_TOLD]]
        if len(here) > _MOST_TOLD:
            lines.append(f"and {len(here) - _MOST_TOLD:,} more")
        after = next((row + 1 for row, one in enumerate(here) if one.is_same_as(work.viewer.picked_finding)), 0)
        lines.append("Click to go there." if len(here) == 1 else "Each click goes to the next of them.")
        return TrackHit(lines, partial(go_to_finding, work, here[after % len(here)]))

    def _describe(self, finding: Finding, is_brief: bool) -> str:
        when = span_text(self._work.timeline, finding.time, finding.end)
        if is_brief:
            return f"{self._labels(finding)[1]}, {when}"
        return f"{finding.kind}, {when}: {finding.text} ({harm_text(finding.harm)})"


class BookmarksTrack(TimelineTrack):
    name = title = "Bookmarks"
    height = _LANE + 2

    def __init__(self, work: Workspace) -> None:
        self._work = work
        self.content = self._marks = work.source.bookmarks

    def summary(self) -> str:
        return counted(len(self._marks), "bookmark")

    def shapes(self, axis: TimeAxis) -> TrackShapes:
        shapes, marks = TrackShapes(), [mark for mark in self._marks if axis.shows(mark.time)]
        lefts = [round(axis.x_of(mark.time)) for mark in marks]
        for mark, left, end in zip(marks, lefts, [*lefts[1:], axis.width], strict=False):
            shapes.boxes.append(TrackBox(left - 1, 1, left + 2, 1 + LINE, NOTICE))
            shapes.labels.append(TrackLabel(left + 5, 1, end - 4, mark.note, NOTICE))
        return shapes

    def hit(self, axis: TimeAxis, x: float, y: float) -> TrackHit | None:
        work = self._work
        under = (m for m in reversed(self._marks) if -REACH <= x - axis.x_of(m.time) <= REACH + len(m.note) * LETTER)
        for mark in islice((mark for mark in under if axis.shows(mark.time)), 1):
            text = f"{time_text(work.timeline, mark.time)}: {mark.note or 'a bookmark'}"
            return TrackHit([text, "Click to go there."], partial(go_to_bookmark, work, mark))
        return None
