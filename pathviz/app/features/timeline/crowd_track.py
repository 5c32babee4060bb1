"""One track for many selected units: how much time they were losing at each moment, by cause."""

from dataclasses import dataclass

import numpy as np

from pathviz.analysis.delay.account import Account
from pathviz.analysis.delay.causes import CAUSES, Cause
from pathviz.app.features.score.cause_colors import CAUSE_COLORS
from pathviz.app.features.score.scoring import progress_text, score_job
from pathviz.app.features.timeline.ruler import time_text
from pathviz.app.features.timeline.shapes import TimelineTrack, TrackBox, TrackHit, TrackLabel, TrackShapes
from pathviz.app.features.timeline.unit_track import HEIGHT
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.workspace import Workspace
from pathviz.records import Array, Floats
from pathviz.sources.jobs import LatestAnswer

_COLUMN = 3  # points
_LEAST_TOLD = 0.05  # seconds a second


@dataclass(frozen=True, eq=False)
class CrowdLosses:
    """The time that some units had lost by each moment, for each cause. A stretch's loss is spread evenly over it."""

    units: Array
    totals: dict[Cause, tuple[Floats, Floats]]  # times, and the seconds lost by then

    def rates(self, edges: Floats) -> Floats:
        """Returns the seconds lost a second, indexed [cause, the span between two edges]."""
        rates = np.zeros((CAUSES, len(edges) - 1))
        for cause, (times, lost) in self.totals.items():
            rates[cause] = np.diff(np.interp(edges, times, lost)) / np.diff(edges)
        return np.maximum(rates, 0)


def losses_of(account: Account, units: Array) -> CrowdLosses:
    stretches, totals = account.stretches[np.isin(account.stretches["unit"], units)], {}
    for cause in np.unique(stretches["cause"]).tolist():
        own = stretches[stretches["cause"] == cause]
        ends = np.maximum(own["end"], own["start"] + 1e-3)
        times, rates = np.append(own["start"], ends), own["seconds"] / (ends - own["start"])
        order = np.argsort(times, kind="stable")
        lost = np.cumsum(np.cumsum(np.append(rates, -rates)[order])[:-1] * np.diff(times[order]))
        totals[Cause(cause)] = times[order], np.append(0, lost)
    return CrowdLosses(units, totals)


def _latest_losses(work: Workspace) -> CrowdLosses | None:
    """Returns the selection's losses. Those of an earlier score are returned until the next are ready."""
    units, scored = work.viewer.selected, score_job(work).result
    worker: LatestAnswer[CrowdLosses] = work.analysis.latest_answer("losses of the selection")
    if scored is not None and not worker.is_busy:
        worker.ask(work.jobs, (scored, units.tobytes()), lambda _: losses_of(scored.score.account, units))
    return last[1] if (last := worker.answered) and np.array_equal(last[1].units, units) else None


class CrowdTrack(TimelineTrack):
    name, height = "selection", HEIGHT

    def __init__(self, work: Workspace) -> None:
        self._work, self._losses = work, _latest_losses(work)
        self.title = f"{len(work.viewer.selected):,} selected units"
        self._note = "" if self._losses else progress_text(work)
        self.content = self._losses, self._note

    def summary(self) -> str:
        if self._losses is None:
            return ""
        return f"{sum(lost[-1] for _, lost in self._losses.totals.values()):,.0f} s lost"

    def shapes(self, axis: TimeAxis) -> TrackShapes:
        shapes, lefts = TrackShapes(), np.arange(0, axis.width + 1, _COLUMN)
        rates = self._losses.rates(axis.start + lefts * axis.seconds_a_point) if self._losses else np.zeros((1, 1))
        if (most := rates.sum(axis=0).max()) < 1e-6:
            note = self._note or "They lost no time in this span."
            return TrackShapes(labels=[TrackLabel(6, HEIGHT / 2 - 7, axis.width, note, DIM)])
        tops = np.round(HEIGHT - 2 - np.cumsum(rates, axis=0) * (HEIGHT - 4) / max(most, 1))
        bottoms = np.vstack([np.full(tops.shape[1], HEIGHT - 2), tops[:-1]])
        for cause, column in np.argwhere(tops < bottoms).tolist():
            top, bottom, left = float(tops[cause, column]), float(bottoms[cause, column]), column * _COLUMN
            shapes.boxes.append(TrackBox(left, top, left + _COLUMN, bottom, CAUSE_COLORS[Cause(cause)]))
        return shapes

    def hit(self, axis: TimeAxis, x: float, y: float) -> TrackHit | None:
        if self._losses is None:
            return None
        left = x // _COLUMN * _COLUMN
        rates = self._losses.rates(axis.start + np.array([left, left + _COLUMN]) * axis.seconds_a_point)[:, 0]
        if rates.max() < _LEAST_TOLD:
            return None
        when = time_text(self._work.timeline, axis.time_at(x))
        lines = [f"At {when} they lose {rates.sum():,.1f} s in each second:"]
        causes = (cause for cause in np.argsort(-rates).tolist() if rates[cause] >= _LEAST_TOLD)
        return TrackHit(lines + [f"{rates[cause]:,.1f} s {Cause(cause).phrase}" for cause in causes])
