"""Turns tiles into the polygons of a navmesh."""

import numpy as np

from pathviz.records import NONE, Array
from pathviz.world.mesh.polygons import Polygons


def runs_of(costs: Array, top: int = 0) -> Polygons:
    """Returns a rectangle for each run of equal costs in a row, unless they are 0. `top` is the first row's y."""
    rows, columns = np.nonzero(np.diff(costs.astype(np.int64), prepend=NONE, append=NONE))
    is_run = (rows[:-1] == rows[1:]) & (costs[rows[:-1], columns[:-1].clip(0, costs.shape[1] - 1)] > 0)
    y, left, right = rows[:-1][is_run], columns[:-1][is_run], columns[1:][is_run]
    xs, ys = np.column_stack([left, right, right, left]), top + np.column_stack([y, y, y + 1, y + 1])
    return Polygons.of(np.stack([xs, ys, np.zeros_like(xs)], axis=-1), np.full(len(y), 4), areas=costs[y, left])
