"""The track of one plotted value, with a line for each unit if it is a figure of units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.app.features.timeline.curves import NO_CURVE, Curve, CurveId, curves_of
from pathviz.app.features.timeline.plottable import PlotScope, Plottable
from pathviz.app.features.timeline.ranges import nearest_frame_time
from pathviz.app.features.timeline.ruler import time_text
from pathviz.app.features.timeline.shapes import TimelineTrack, TrackBox, TrackHit, TrackLabel, TrackLine, TrackShapes
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.colors import DIM, TEXT
from pathviz.app.shell.workspace import Workspace
from pathviz.records import NONE, Floats

_MARGIN = 5  # points above and below the lines
_DOT_ROOM = 7  # points that a frame needs to be drawn as a dot
_FAINT = "70"  # the alpha of the other branch's lines
_LONGEST_NAME = 24  # letters
_FLAT = 1e-6  # a line that varies by less than this share of its value is drawn level


class PlotEntry(NamedTuple):
    name: str  # of its unit, and of its branch if two are compared
    color: str
    curve: Curve


def reduced(curve: Curve, axis: TimeAxis) -> Curve:
    """Returns the part of a curve that is in view, with the frame on either side of it.

    Where a point of the ruler has many frames, it keeps their least and greatest values, so that no spike is lost.
    """
    first, end = curve.times.searchsorted((axis.start, axis.end))
    shown = slice(max(first - 1, 0), end + 1)
    times, values = curve.times[shown], curve.values[shown]
    if len(times) <= 2 * axis.width:
        return Curve(times, values)
    edges = times.searchsorted(np.linspace(axis.start, axis.end, int(axis.width) + 1))
    starts = np.unique(np.append(0, edges[edges < len(times)]))
    lows, highs = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    is_falling = values[starts] > values[np.append(starts[1:], len(values)) - 1]
    pairs = np.where(is_falling, (highs, lows), (lows, highs))
    return Curve(np.repeat(times[starts], 2), pairs.T.ravel())


def number_text(value: float) -> str:
    """Returns a whole number in full, and another with four significant digits or with one decimal."""
    if math.isnan(value):
        return "not known"
    if abs(value) >= 1e15:
        return f"{value:.6g}"
    return f"{value:z.0f}" if value.is_integer() else f"{value:.1f}" if abs(value) >= 1000 else f"{value:.4g}"


class _PlottedRun(NamedTuple):
    branch: Branch
    units: dict[int, str]  # in its own timeline, with the colour of each
    color: str  # of a value that belongs to no unit

    def lines(self, value: Plottable) -> dict[CurveId, str]:
        if value.scope is not PlotScope.UNIT:
            return {CurveId(value): self.color}
        return {CurveId(value, unit): color for unit, color in self.units.items()}


def plot_tracks(work: Workspace, values: Sequence[Plottable], units: dict[int, str], first: float) -> list["PlotTrack"]:
    """Returns a track for each value. The lines of a branch that is compared with the shown one are fainter."""
    runs, other, second = [_PlottedRun(work.branch, units, TEXT)], work.branches.other, work.branches.second
    if other is not None and second is not None and other.source.timeline.space.unit == work.timeline.space.unit:
        theirs = {int(second.pairing.theirs(unit)): color + _FAINT for unit, color in units.items()}
        theirs.pop(NONE, None)
        runs.append(_PlottedRun(other, theirs, TEXT + _FAINT))
    entries, share = [list[PlotEntry]() for _ in values], 1.0
    for run in runs:
        reader = curves_of(work, run.branch, [one for value in values for one in run.lines(value)], first)
        curves, letter = reader.curves, run.branch.letter if len(runs) > 1 else ""
        for value, own in zip(values, entries, strict=True):
            for one, color in run.lines(value).items():
                label = "" if one.unit == NONE else run.branch.source.timeline.label(one.unit)[:_LONGEST_NAME]
                own.append(PlotEntry(f"{letter} {label}".strip(), color, curves.get(one, NO_CURVE)))
                share = min(share, reader.share if one in curves else 0)
    return [PlotTrack(work, value, own, share) for value, own in zip(values, entries, strict=True)]


class PlotTrack(TimelineTrack):
    height: float = 50

    def __init__(self, work: Workspace, value: Plottable, entries: list[PlotEntry], share: float) -> None:
        """`share` is how much of the run has been read for it."""
        self.name = self.value = value
        self.title, self._work, self.entries, self._share = value.label, work, entries, share
        self.content = entries, share

    def shapes(self, axis: TimeAxis) -> TrackShapes:
        shapes, curves = TrackShapes(), [reduced(entry.curve, axis) for entry in self.entries]
        known = np.concatenate([NO_CURVE.values, *(one.values[~np.isnan(one.values)] for one in curves)])
        if note := self._note(has_values=len(known) > 0):
            shapes.labels.append(TrackLabel(axis.width / 2 - 90, self.height / 2 - 7, axis.width, note, DIM))
        if not len(known):
            return shapes
        low, high = float(known.min()), float(known.max())
        low, high = (min(low, 0.0), max(high, 0.0)) if self.value.is_from_zero else (low, high)
        bottom, spread = self.height - _MARGIN, high - low if high - low > _FLAT * abs(high) else math.inf
        scale = (self.height - 2 * _MARGIN) / spread
        if low <= 0 <= high:
            shapes.boxes.append(
                TrackBox(0, round(bottom + low * scale), axis.width, round(bottom + low * scale) + 1, "#3a4452")
            )
        for entry, curve in reversed([*zip(self.entries, curves, strict=True)]):
            points = np.column_stack([axis.x_of(curve.times), bottom - (curve.values - low) * scale])
            has_dots = len(points) > 1 and float(np.median(np.diff(points[:, 0]))) >= _DOT_ROOM
            shapes.lines += [TrackLine(part, entry.color, has_dots or len(part) == 1) for part in _unbroken(points)]
        for value, top in {high: 0, low: self.height - 14}.items():
            shapes.labels.append(TrackLabel(axis.width + 6, top, math.inf, number_text(value), DIM))
        return shapes

    def _note(self, has_values: bool) -> str:
        if not self.entries:
            return "Select or pin a few units to plot this."
        if self._share < 1:
            return f"Reading the run: {self._share:.0%}"
        return "" if has_values else "It has no value in this span."

    def hit(self, axis: TimeAxis, x: float, y: float) -> TrackHit | None:
        timeline, wanted = self._work.timeline, axis.time_at(x)
        if not self.entries or wanted > timeline.end:
            return None
        time = nearest_frame_time(timeline, wanted)
        lines = [f"{self.title} at {time_text(timeline, time)}"]
        for name, _, curve in self.entries:
            value = curve.at(time)
            exact = number_text(value) if math.isnan(value) or value.is_integer() else f"{value:.7g}"
            lines.append((name and f"{name}: ") + exact + _nearby(curve, axis, x))
        return TrackHit(lines)


def _nearby(curve: Curve, axis: TimeAxis, x: float) -> str:
    """Returns the spread of the values round a place, if it has more frames than can be pointed at."""
    values = curve.values[slice(*curve.times.searchsorted((axis.time_at(x - 2), axis.time_at(x + 2))))]
    if len(values := values[~np.isnan(values)]) <= 4:
        return ""
    low, high = number_text(float(values.min())), number_text(float(values.max()))
    return "" if low == high else f"  ({low} to {high} near here)"


def _unbroken(points: Floats) -> list[Floats]:
    """Returns the runs of points between those whose value is not known."""
    edges = np.flatnonzero(np.diff(np.isnan(points[:, 1]), prepend=True, append=True))
    return [points[start:end] for start, end in edges.reshape(-1, 2).tolist()]
