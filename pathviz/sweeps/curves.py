"""The data for a plot of one figure against one parameter, used by both the report and the window."""

import random
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from pathviz.sweeps.axes import Axis
from pathviz.sweeps.design import START
from pathviz.sweeps.scores import PointScore, Scores
from pathviz.testing.parameter_values import display_value

_SPREAD = 0.3  # dots with one value are spread sideways over this share of the gap between values
_GOLDEN = 0.618034
_MOST_TICKS = 8


class Dot(NamedTuple):
    x: float
    y: float
    row: PointScore


def dots_of(scores: Scores, axis: Axis | None, measure: str) -> list[Dot]:
    """Returns a dot for each point. With no axis, x is the order in which the points were tried."""
    rows = [row for row in scores.rows if measure in row.figures]
    if axis is None:
        return [Dot(row.point, row.figures[measure], row) for row in rows]
    rows = [row for row in rows if axis.name in row.values and axis.takes(row.values[axis.name])]
    places = [axis.place(value) for value in axis.values]
    is_stacked = len(scores.design.axes) > 1 and not (scores.design.is_search and axis.is_range and not axis.is_whole)
    gap = 1 if scores.design.is_search and axis.is_range else min((b - a for a, b in pairwise(places)), default=1)
    spread = _SPREAD * gap if is_stacked else 0.0
    xs = (axis.place(row.values[axis.name]) + spread * ((row.point * _GOLDEN + 0.5) % 1 - 0.5) for row in rows)
    return [Dot(x, row.figures[measure], row) for x, row in zip(xs, rows, strict=True)]


def sample_dots(dots: list[Dot], most: int, kept: Collection[int | None]) -> list[Dot]:
    """Returns about `most` random dots, and those of the `kept` points.

    Taking every nth dot of a grid could miss a value entirely.
    """
    draws = random.Random(0)
    return [dot for dot in dots if draws.random() * len(dots) < most or dot.row.point in kept]


def trend_of(scores: Scores, axis: Axis | None, measure: str) -> list[tuple[float, float]]:
    """Returns a trend line: the mean at each value of a grid's axis or, with no axis, the best figure so far."""
    if axis is None:
        steps: list[tuple[float, float]] = []
        record = float("inf")
        for row in scores.rows:
            if not row.failed and row.score < record and measure in row.figures:
                steps += [(row.point, y) for _, y in steps[-1:]] + [(row.point, row.figures[measure])]
                record = row.score
        return steps + [(scores.rows[-1].point, y) for _, y in steps[-1:]]
    found = defaultdict(list)
    for row in () if scores.design.is_search else scores.rows:
        if row.point != START and measure in row.figures:
            found[axis.place(row.values[axis.name])].append(row.figures[measure])
    return [(place, fmean(figures)) for place, figures in sorted(found.items())]


def axis_ticks(scores: Scores, axis: Axis | None) -> dict[float, str]:
    """Returns the axis's values as tick labels by position, if they are names or only a few numbers."""
    if axis is None or (
        axis.is_numeric and (len(axis.values) > _MOST_TICKS or (scores.design.is_search and axis.is_range))
    ):
        return {}
    if not axis.is_numeric:
        return {axis.place(value): display_value(axis.name, value) for value in axis.values}
    places = [axis.place(value) for value in axis.values]
    is_crowded = any((b - a) * _MOST_TICKS < places[-1] - places[0] for a, b in pairwise(places))
    return {} if is_crowded else {place: f"{place:g}" for place in places}
