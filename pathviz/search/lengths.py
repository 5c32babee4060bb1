"""Shortest distances between tiles, as the Moving AI benchmarks define them."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from pathviz.search import astar
from pathviz.search.astar import DIAGONAL, STRAIGHT, UNLIMITED
from pathviz.search.grid import NO_REGION, Grid
from pathviz.world.geometry import Box

TileQuery = tuple[int, int, int, int]  # the start's x and y, then the goal's
_AVOID_NOTHING, _PLAIN = np.zeros(0, np.int64), astar.Rules()


def shortest_lengths(grid: Grid, queries: Sequence[TileQuery], jobs: int = 1) -> list[float | None]:
    """The length of each query's shortest path; None where there is none."""
    lengths: list[float | None] = [None] * len(queries)

    def work(first: int) -> None:
        search = astar.make_search(len(grid.moves))
        lengths[first::jobs] = [_length(search, grid, *query) for query in queries[first::jobs]]

    if jobs == 1:
        work(0)
    else:
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(work, range(jobs)))
    return lengths


def _length(search: astar.Search, grid: Grid, x: int, y: int, goal_x: int, goal_y: int) -> float | None:
    start, goal = y * grid.width + x, goal_y * grid.width + goal_x
    if grid.regions[start] == NO_REGION or grid.regions[start] != grid.regions[goal]:
        return None
    astar.begin(search, grid, start, Box(goal_x, goal_y, goal_x, goal_y), _AVOID_NOTHING, _PLAIN)
    astar.advance(search, grid, UNLIMITED)
    steps = len(astar.path_to(search, grid, goal)) - 1
    diagonals = (int(search.nodes[goal].g) - steps * STRAIGHT) // (DIAGONAL - STRAIGHT)
    return steps - diagonals + diagonals * math.sqrt(2)
