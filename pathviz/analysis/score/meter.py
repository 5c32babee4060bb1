"""Measures the score of a run, a frame at a time."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from pathviz.analysis.chokepoints.meter import ChokepointMeter
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.delay.account import Account
from pathviz.analysis.delay.chokepoints import with_chokepoints
from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.score.density import DensityMeter
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.analysis.score.journey_figures import JourneyFigures
from pathviz.analysis.score.motion import MotionMeter, UnitMotion
from pathviz.analysis.score.score import ChokepointFlow, Score
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.records import NONE, Ints, Table
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

NO_GOALS = (
    "No unit has a goal, so each is scored as if it had been sent to where it ends. So a jam may count as arrived."
)
NO_RADII = "The run gives no radii"  # the start of that note


class ScoreMeter:
    """Give it every frame in order. It keeps none of them, so it serves a run that forgets its frames.

    If no unit ever has a goal, the final result reads the timeline again, since only the end shows where each went.
    """

    def __init__(self, timeline: Timeline, units: Collection[int] | None = None) -> None:
        """With `units`, only the units with those ids are scored. The others still fill the gaps and add to density."""
        self._timeline, bodies = timeline, Bodies(timeline)
        self._chosen = None if units is None else np.array(list(units), np.int64)
        self._delays, self._motion = DelayMeter(timeline, bodies), MotionMeter(bodies)
        self._density = DensityMeter(bodies, self._chosen)
        self._chokepoints: ChokepointMeter | None = None  # until there are units, whose size it needs
        self._start, self._end, self._has_goals = math.inf, -math.inf, False

    def observe(self, frame: Frame) -> None:
        self._start, self._end, units = min(self._start, frame.time), frame.time, frame.units
        self._has_goals = self._has_goals or bool((~np.isnan(units["goal_x"]) | (units["target"] != NONE)).any())
        if self._chokepoints is None and len(units):
            self._chokepoints = ChokepointMeter(self._timeline, typical_size(self._timeline), keeps_samples=False)
        for meter in (self._delays, self._motion, self._density, self._chokepoints):
            if meter is not None:
                meter.observe(frame)

    def result(self, is_over: bool = True) -> Score:
        """Returns the score so far. Set `is_over` once the last frame is observed."""
        timeline = self._timeline
        is_rereadable = (
            timeline.engine != REFERENCE_ENGINE and bool(len(timeline)) and timeline.first.time <= self._start
        )
        if self._has_goals or self._chokepoints is None or not (is_over and is_rereadable):
            return self._score(is_over)
        meter = ScoreMeter(timeline, self._chosen)
        for frame in timeline.between(self._start - 1e-6, self._end):
            meter.observe(_sent_to_ends(frame, self._motion.units))
        score = meter._score(is_over)
        return replace(score, notes=(NO_GOALS, *score.notes))

    def _score(self, is_over: bool) -> Score:
        account, space = self._delays.result(is_over), self._timeline.space
        if self._chokepoints is None:
            return Score({}, account, notes=("The run has no units.",), length_unit=space.unit)
        usages, ids = self._chokepoints.result(is_over), np.arange(len(self._motion.units))
        if self._chosen is not None:
            account, ids = _account_of_some(account, self._chosen), np.intersect1d(ids, self._chosen)
        flows = _flows_of(usages, space.tile_size)
        journeys = JourneyFigures(account, self._motion, ids, self._start, self._end)
        figures = journeys.figures() | {
            "reversals": int(self._motion.units["reversals"][ids].sum()),
            "peak_density": self._density.peak / space.tile_size**2 or None,
            "flow": _mean_share(flows),
        }
        return Score(
            {name: value for name in SCORE_FIGURES if (value := figures.get(name)) is not None},
            with_chokepoints(account, usages, self._chokepoints.size.radius),
            flows,
            (*journeys.notes(), *self._size_notes()),
            space.unit,
        )

    def _size_notes(self) -> list[str]:
        assert self._chokepoints is not None
        if not all(info.is_radius_assumed for info in self._timeline.roster[:]):
            return []
        radius = self._timeline.space.length(self._chokepoints.size.radius)
        return [f"{NO_RADII}, so {radius} is assumed. Density and chokepoint flow depend on that."]


def score_of(timeline: Timeline, units: Collection[int] | None = None) -> Score:
    meter = ScoreMeter(timeline, units)
    for frame in timeline:
        meter.observe(frame)
    return meter.result()


def _account_of_some(account: Account, units: Ints) -> Account:
    is_kept = np.isin(account.orders["unit"], units)
    stretches = account.stretches[is_kept[account.stretches["order"]]]
    stretches["order"] = (np.cumsum(is_kept) - 1)[stretches["order"]]
    return Account(account.orders[is_kept], stretches)


def _sent_to_ends(frame: Frame, last_seen: Table[UnitMotion]) -> Frame:
    """Returns the frame with each unit's goal where it was last seen. A unit that never moved gets none."""
    units, ids = frame.units.copy(), frame.units["id"]
    for axis in "xyz":
        units[f"goal_{axis}"] = np.where(np.isfinite(last_seen["moved_at"][ids]), last_seen[axis][ids], np.nan)
    return replace(frame, units=units)


def _flows_of(usages: Sequence[Usage], tile_size: float) -> tuple[ChokepointFlow, ...]:
    return tuple(
        ChokepointFlow(usage.line, usage.line.width * tile_size, crossings, *throughput)
        for usage in usages
        if (throughput := usage.throughput) is not None
        and ((crossings := int(np.count_nonzero(usage.visits["direction"]))) or throughput.share is not None)
    )


def _mean_share(flows: Sequence[ChokepointFlow]) -> float | None:
    """Returns the mean share of capacity of the chokepoints that had queues, weighted by how long they had them."""
    queued = [(flow.share, flow.seconds) for flow in flows if flow.share is not None]
    return sum(share * seconds for share, seconds in queued) / sum(seconds for _, seconds in queued) if queued else None
