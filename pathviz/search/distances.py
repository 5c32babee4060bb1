"""True distances, from some nodes of a grid to all the others."""

import math

import numpy as np

from pathviz.jit import kernel
from pathviz.records import Array, Bytes, Floats, Ints, Mask
from pathviz.search.grid import FIRST_DIAGONAL, STEP_X, STEP_Y, Grid
from pathviz.search.memory import NO_COSTS


def distances_from(
    grid: Grid,
    sources: Array,
    costs: Array | float = 0,
    shut: Array | None = None,
    diagonal: float = math.sqrt(2),
    weights: Bytes = NO_COSTS,
    limit: float = math.inf,
) -> Floats:
    """Returns distances in straight steps, indexed [row, column]; infinite if unreachable. `shut` nodes are avoided.

    With `weights`, a step costs its length times the mean weight of its two nodes. A node that is further than `limit`
    is left infinite, which saves flooding the whole of a large map.
    """
    distances, size = np.full(len(grid.moves), np.inf), len(grid.moves)
    distances[sources] = costs
    if shut is not None:
        distances[shut] = -np.inf
    queue, is_queued = np.empty(size + 1, np.int64), np.zeros(size, bool)
    first = np.flatnonzero(np.isfinite(distances))
    queue[: len(first)], is_queued[first] = first, True
    _flood(grid, distances, queue, is_queued, len(first), float(diagonal), weights, float(limit))
    return np.asarray(np.abs(distances).reshape(grid.height, grid.width))


@kernel
def _flood(
    grid: Grid, distances: Floats, queue: Ints, is_queued: Mask, end: int, diagonal: float, weights: Bytes, limit: float
) -> None:
    """Relaxes nodes from a first-in, first-out queue. Steps cost so nearly the same that this beats a heap."""
    start = 0
    while start != end:
        node, start = queue[start], (start + 1) % len(queue)
        is_queued[node] = False
        for step in range(8):
            if not grid.moves[node] >> step & 1:
                continue
            other = node + STEP_Y[step] * grid.width + STEP_X[step]
            weight = (int(weights[node]) + int(weights[other])) / 2 if len(weights) else 1.0
            distance = distances[node] + (1.0 if step < FIRST_DIAGONAL else diagonal) * weight
            if distance < distances[other] - 1e-9 and distance <= limit:
                distances[other] = distance
                if not is_queued[other]:
                    queue[end], is_queued[other], end = other, True, (end + 1) % len(queue)
