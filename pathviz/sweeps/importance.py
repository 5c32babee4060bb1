"""Measures which parameters matter: the share of the variance between points that each explains by itself.

This is an analysis of variance. The score is modelled as a sum of step functions along the axes, and the model is
fitted with and without each axis. So an axis gets no credit for only changing together with another, as axes do in a
search. A complete grid has a step between any two values. Other points are only a sample, and get only the steps that
explain more than chance would.
"""

import math
from collections.abc import Sequence

import numpy as np

from pathviz.records import Floats
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.scores import SCORE, PointScore, Scores

_MOST_STEPS = 32  # of one axis
_MOST_POINTS = 20_000
_POINTS_PER_STEP = 3
_TINY = 1e-9


def importances(scores: Scores) -> dict[str, float]:
    """Returns each axis's share of the variance, largest first. It is empty if the points are all alike, or too few."""
    design, rows = scores.design, [row for row in scores.tried if SCORE in row.figures]
    is_whole_grid = not design.is_search and len(rows) == design.grid_size
    if len(rows) > _MOST_POINTS:
        rows = [rows[index] for index in np.random.default_rng(0).choice(len(rows), _MOST_POINTS, replace=False)]
    figures = np.array([row.score for row in rows], float)
    if len(rows) < 2 or np.ptp(figures) < _TINY:
        return {}
    parts = [_steps(axis, rows) for axis in design.axes]
    steps, owners = np.column_stack(parts), np.repeat(range(len(parts)), [part.shape[1] for part in parts])
    if not is_whole_grid:
        if not (chosen := _significant_steps(steps, figures)):
            return {}
        steps, owners = steps[:, chosen], owners[chosen]
    total, residual = _residual(steps[:, :0], figures), _residual(steps, figures)
    gains = [_residual(steps[:, owners != number], figures) - residual for number in range(len(parts))]
    shares = {axis.name: round(max(gain, 0) / total, 4) for axis, gain in zip(design.axes, gains, strict=True)}
    return dict(sorted(shares.items(), key=lambda share: -share[1]))


def _steps(axis: Axis, rows: Sequence[PointScore]) -> Floats:
    """Returns a column for each step: 1 for the rows above it or, on an axis of names, for the rows with that name."""
    places = np.array([axis.place(row.values[axis.name]) for row in rows])[:, None]
    if len(cuts := np.unique(places)) > _MOST_STEPS:
        cuts = cuts[np.linspace(0, len(cuts) - 1, _MOST_STEPS).astype(int)]
    return np.asarray(places > cuts[:-1] if axis.is_numeric else places == cuts, float)


def _significant_steps(steps: Floats, figures: Floats) -> list[int]:
    """Returns the steps that explain more than chance, by forward selection.

    The best of m useless steps is expected to gain about 2 ln m in log-likelihood ratio.
    """
    steps, residual, chosen = steps - steps.mean(axis=0), figures - figures.mean(), list[int]()
    while (
        steps.size and len(chosen) < min(len(figures) // _POINTS_PER_STEP, _MOST_STEPS) and residual @ residual > _TINY
    ):
        sizes = np.maximum((steps**2).sum(axis=0), _TINY)
        gains = (residual @ steps) ** 2 / sizes
        best = int(gains.argmax())
        if gains[best] / (residual @ residual) < 1 - math.exp(-(2 * math.log(len(sizes)) + 2) / len(figures)):
            break
        chosen.append(best)
        direction = steps[:, best] / math.sqrt(sizes[best])
        steps, residual = steps - np.outer(direction, direction @ steps), residual - direction * (direction @ residual)
    return chosen


def _residual(steps: Floats, figures: Floats) -> float:
    model = np.column_stack([np.ones(len(figures)), steps])
    return float(np.sum((figures - model @ np.linalg.lstsq(model, figures, rcond=_TINY)[0]) ** 2))
