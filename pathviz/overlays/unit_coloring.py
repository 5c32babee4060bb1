"""The colours of units: by group, team, player, type or state, or on a ramp by any of their figures.

A colour must mean the same from one moment to the next, and in both panes. So one `UnitColoring` serves all the runs in
view. It numbers categories as it first meets them, and it takes a ramp's ends from samples of the whole run and not
from the moment that is shown.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np

from pathviz.analysis.units.figures import LATENESS_KEYS, UnitFigures
from pathviz.draw.colors import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED, SKY, YELLOW, rgba
from pathviz.records import NONE, Array, Floats
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline, UnitInfo

GROUP_COLORS = (SKY, ORANGE, PINK, YELLOW, "#3fd6a6", "#8f8cff", "#e8d9c0", "#c2452d")
RAMP = ("#4a62ee", "#a24fd6", "#f2627f", "#ffad3b", "#fff9a8")  # it gets lighter all the way, and has no green of grass
UNKNOWN = GREY
STATE_COLORS = {
    State.MOVING: SKY,
    State.WAITING: RED,
    State.WORKING: GREEN,
    State.HOLDING: BLUE,
    State.IDLE: "#5b626c",
    State.FAILED: INK,
}
Category = tuple[str, ...]  # empty if it is not known
_CATEGORY_OF: dict[str, Callable[[UnitInfo], Category]] = {
    "group": lambda unit: (unit.player, unit.group),
    "team": lambda unit: (unit.team,),
    "player": lambda unit: (unit.player,),
    "type": lambda unit: (unit.type,) if unit.type else (),
}
CATEGORIES = (*_CATEGORY_OF, "state")

_PALETTE, _STOPS = rgba([*GROUP_COLORS, UNKNOWN]), rgba(RAMP)
_BY_STATE = rgba([STATE_COLORS.get(state, UNKNOWN) for state in State])
_STEPS = 256
_ON_RAMP = np.vstack(
    [
        np.column_stack([np.interp(np.linspace(0, len(RAMP) - 1, _STEPS), range(len(RAMP)), one) for one in _STOPS.T]),
        rgba(UNKNOWN),
    ]
).astype(np.float32)
_MOST_SAMPLES, _MOST_ROWS_SAMPLED = 16, 30_000  # each sample may unpack a second of the run, on the window's thread
_GROWTH = 0.5  # the share by which a run grows before its new part is sampled
# So that one teleport does not flatten the ramp, this share of the values at each end is left off it, if they are
# further from the rest than this many times the spread of the rest.
_OUTLIERS, _FAR_OUT = 0.01, 1
_BAD_FIT = 0.25  # with this share of a frame's values off the ramp, a thinly sampled run gets another sample
_ROUND = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)


class RampEnds(NamedTuple):
    """The values at the ends of a ramp."""

    low: float
    high: float


@dataclass(eq=False)
class _Progress:
    """How much of one run the colours take into account."""

    numbers: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # of each unit's category, or NONE
    samples: list[Frame] = field(default_factory=list)
    sampled_to: float = -math.inf
    is_thinly_sampled: bool = False
    results: tuple[object, ...] = ()  # of the analyses that the figure was last read from
    frame: Frame | None = None
    values: Floats = field(default_factory=lambda: np.zeros(0))  # in that frame


class UnitColoring:
    def __init__(self) -> None:
        self.by = "group"  # one of CATEGORIES, or the key of a figure
        self._compared: tuple[ref[Timeline], ...] = ()
        self._start_over()

    def _start_over(self) -> None:
        self._made_for = self.by
        self._runs: WeakKeyDictionary[Timeline, _Progress] = WeakKeyDictionary()
        self._numbers: dict[Category, int] = {}
        self._extremes: RampEnds | None = None  # of the samples

    def copy(self) -> "UnitColoring":
        """Returns a copy that gives the same colours, for a view that goes on by itself."""
        copied = copy(self)
        copied._numbers = dict(self._numbers)
        copied._runs = WeakKeyDictionary({timeline: copy(run) for timeline, run in self._runs.items()})
        return copied

    @property
    def is_figure(self) -> bool:
        return self.by not in CATEGORIES

    @property
    def scale(self) -> RampEnds:
        return RampEnds(0, 1) if self._extremes is None else _rounded(self._extremes)

    def share_between(self, timelines: Sequence[Timeline]) -> None:
        """Makes colours mean the same in these runs. The first keeps the colours that it would have alone."""
        compared = tuple(map(ref, timelines))
        if (compared, self.by) != (self._compared, self._made_for) or any(one not in self._runs for one in timelines):
            self._start_over()
            self._compared = compared
            for timeline in timelines:
                self._runs[timeline] = _Progress()
                self._number_new_units(timeline)

    def take_in(self, figures: UnitFigures, frame: Frame) -> None:
        """Brings the categories or the scale up to date with a run that is about to be drawn."""
        timeline = figures.timeline
        if self.by != self._made_for or timeline not in self._runs:
            self.share_between([timeline])
        self._number_new_units(timeline)
        if self.is_figure:
            self._measure(self._runs[timeline], figures, frame)

    def _number_new_units(self, timeline: Timeline) -> None:
        run, numbers = self._runs[timeline], self._numbers
        if self.by in _CATEGORY_OF and (new := timeline.roster[len(run.numbers) :]):
            categories = map(_CATEGORY_OF[self.by], new)
            added = [numbers.setdefault(one, len(numbers)) if one else NONE for one in categories]
            run.numbers = np.append(run.numbers, added)

    def _measure(self, run: _Progress, figures: UnitFigures, frame: Frame) -> None:
        results = (
            (figures.account,) if self.by in LATENESS_KEYS else (figures.history,) if self.by == "searches" else ()
        )
        has_new_results, run.results = results != run.results, results
        new = _new_samples(run, figures.timeline)
        run.samples = (run.samples + new)[-2 * _MOST_SAMPLES :]
        if samples := run.samples if has_new_results else new:
            self._widen(np.concatenate([figures.of_frame(self.by, sample) for sample in samples]))
        if frame is not run.frame or has_new_results:
            run.frame, run.values = frame, figures.of_frame(self.by, frame)
            if (run.is_thinly_sampled and self._fits_badly(run.values)) or self._is_first_spread(run.values):
                self._widen(run.values)

    def _fits_badly(self, values: Floats) -> bool:
        low, high = self.scale
        slack = (high - low) * 0.05
        return bool(((values < low - slack) | (values > high + slack)).sum() > _BAD_FIT * np.isfinite(values).sum())

    def _is_first_spread(self, values: Floats) -> bool:
        """True if the samples all have one value or none, and these values have another."""
        if self._extremes is None:
            return bool(np.isfinite(values).any())
        return self._extremes.low == self._extremes.high and bool((abs(values - self._extremes.low) > 0).any())

    def _widen(self, values: Floats) -> None:
        if not len(values := values[np.isfinite(values)]):
            return
        low, high = np.quantile(values, _OUTLIERS, method="lower"), np.quantile(values, 1 - _OUTLIERS, method="higher")
        reach = _FAR_OUT * (high - low) or math.inf
        usual = values[(values >= low - reach) & (values <= high + reach)]
        before = self._extremes or RampEnds(math.inf, -math.inf)
        self._extremes = RampEnds(min(float(usual.min()), before.low), max(float(usual.max()), before.high))

    def values(self, figures: UnitFigures, frame: Frame) -> Array:
        """Returns what each row of a frame is coloured by: a figure, a `State`, or the number of a category."""
        self.take_in(figures, frame)
        run = self._runs[figures.timeline]
        if self.is_figure:
            return run.values
        return frame.units["state"] if self.by == "state" else run.numbers[frame.units["id"]]

    def colors(self, values: Array, rows: Array) -> Array:
        """Returns red, green, blue and alpha for these rows of the values. The row NONE is an unknown value."""
        if self.by == "state":
            return np.asarray(_BY_STATE.take(np.append(values, State.UNKNOWN)[rows], axis=0))
        if not self.is_figure:
            numbers = np.append(values, NONE)[rows]
            return np.asarray(_PALETTE.take(np.where(numbers == NONE, -1, numbers % len(GROUP_COLORS)), axis=0))
        low, high = self.scale
        steps = np.clip((np.append(values, np.nan)[rows] - low) / (high - low), 0, 1) * (_STEPS - 1)
        return np.asarray(_ON_RAMP.take(np.nan_to_num(steps, nan=_STEPS).round().astype(np.intp), axis=0))

    def names(self, numbers: Sequence[int]) -> list[str]:
        """Returns the names of these categories. A group is named with its player only if another has its name."""
        categories = list(self._numbers)
        if self.by != "group":
            return [categories[one][0] if self.by == "type" else f"{self.by} {categories[one][0]}" for one in numbers]
        names, uses = [], Counter(map(itemgetter(1), categories))
        for player, group in (categories[one] for one in numbers):
            is_shared = uses[group] > 1
            names.append(f"player {player}" if not group else f"{group}, player {player}" if is_shared else group)
        return names


def _new_samples(run: _Progress, timeline: Timeline) -> list[Frame]:
    """Returns frames spread over the part of a run that has none yet, if that part is long enough."""
    start, end = max(run.sampled_to, timeline.start), timeline.end
    if end <= run.sampled_to or end - start < _GROWTH * (start - timeline.start):
        return []
    count = min(
        max(_MOST_ROWS_SAMPLED // max(len(timeline.last.units), len(timeline.first.units), 1), 1), _MOST_SAMPLES
    )
    run.sampled_to, run.is_thinly_sampled = end, count < _MOST_SAMPLES
    return [timeline.at(time) for time in np.linspace(end, start, count, endpoint=False).tolist()]


def _rounded(extremes: RampEnds) -> RampEnds:
    """Returns round ends for a ramp. It starts at 0 unless the values are negative, or far from 0."""
    low, high = extremes
    if low >= 0 and (low <= high / 2 or low == high):
        power = 10.0 ** math.floor(math.log10(high or 1))
        return RampEnds(0, power * next(one for one in _ROUND if one * power >= 0.98 * (high or 1)))
    step = 10.0 ** math.floor(math.log10(max(high - low, abs(low) * 1e-6) / 2))
    low, high = math.floor(low / step + 0.02) * step, math.ceil(high / step - 0.02) * step
    return RampEnds(low, high if high > low else 0)
