"""Batches of searches between tiles, as the Moving AI benchmarks define them, on any number of threads."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from pathviz.errors import InputError
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints
from pathviz.search import astar, flow, jps, memory, theta, weighted
from pathviz.search.bits import natural
from pathviz.search.costs import least_step, node_costs
from pathviz.search.grid import Grid, is_open_at, region_at
from pathviz.search.grids import tile_grid
from pathviz.search.jump_board import Board, board_of
from pathviz.search.memory import Search, SearchRules
from pathviz.search.smoothing import Traveller
from pathviz.timeline.algorithms import PERCENT, USUAL_WEIGHT, Algorithm
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Ground
from pathviz.world.passability import blocks_of

TileQuery = tuple[int, int, int, int]  # the start's x and y, then the goal's
_HAIRLINE = 1  # a radius, in fixed point: a line may not touch a corner, as a diagonal step may not


class PathLength(NamedTuple):
    length: float
    cost: float  # the same, unless tiles have costs
    expansions: int


class _Share(NamedTuple):
    """Of a batch, for one thread."""

    search: Search
    grid: Grid
    rules: SearchRules
    queries: Ints
    answers: Floats  # a row for each, as in `Answer`; NaN where there is no path
    no_nodes: Ints


class Measurer:
    """One algorithm on one map. An answer depends on its query alone, and so not on the number of threads."""

    def __init__(self, ground: Ground, algorithm: Algorithm = Algorithm.ASTAR, weight: float = USUAL_WEIGHT) -> None:
        if objection := algorithm.objection_to(ground.terrain):
            raise InputError(objection)
        self.grid, self._algorithm = tile_grid(ground, Domain.LAND), algorithm
        self._costs = node_costs(ground.terrain.costs, self.grid)
        h_scale = 0 if algorithm is Algorithm.DIJKSTRA else least_step(self._costs)
        self._rules = SearchRules(h_scale=h_scale, weight=round(weight * PERCENT))
        self._board = board_of(self.grid) if algorithm is Algorithm.JPS else None
        traveller = Traveller(ground.blocked, int(Domain.LAND), _HAIRLINE, np.zeros((0, 3), np.int64))
        self._sight = theta.Sight(traveller, blocks_of(ground.blocked))
        self._memories: list[Search] = []

    def answers(self, queries: Sequence[TileQuery], jobs: int = 1) -> list[PathLength | None]:
        """None where there is no path."""
        table = np.array(queries, np.int64).reshape(-1, 4)
        order, turns = np.arange(len(table)), np.arange(len(table))
        if self._algorithm is Algorithm.FLOW:  # one thread takes all those with a goal, in a row
            turns = np.unique(table[:, 3] * self.grid.width + table[:, 2], return_inverse=True)[1]
            order = np.argsort(turns, kind="stable")
        jobs = min(jobs, int(turns.max(initial=0)) + 1)
        while len(self._memories) < jobs:
            self._memories.append(memory.make_search(len(self.grid.moves))._replace(costs=self._costs))
        answers = np.empty((len(table), len(PathLength._fields)))

        def work(job: int) -> None:
            own = order[turns[order] % jobs == job]
            answers[own] = self._answer(self._memories[job], table[own])

        if jobs == 1:
            work(0)
        else:
            with ThreadPoolExecutor(jobs) as pool:
                list(pool.map(work, range(jobs)))
        return [None if math.isnan(row[0]) else PathLength(row[0], row[1], int(row[2])) for row in answers.tolist()]

    def _answer(self, search: Search, queries: Ints) -> Floats:
        answers = np.full((len(queries), len(PathLength._fields)), np.nan)
        share = _Share(search, self.grid, self._rules, queries, answers, np.zeros(0, np.int64))
        if self._board is not None:
            _by_jps(share, self._board)
        elif self._algorithm is Algorithm.THETA:
            _by_theta(share, self._sight)
        else:
            {Algorithm.WEIGHTED: _by_weighted, Algorithm.FLOW: _by_flow}.get(self._algorithm, _by_astar)(share)
        return answers


# A kernel for each, so that only the one that is wanted is compiled.


@kernel
def _by_astar(share: _Share) -> None:
    for i in range(len(share.queries)):
        if _begin(share, i):
            astar.advance(share.search, share.grid, share.rules.limit)
            _measure(share, i, share.search.progress[0].latest)


@kernel
def _by_weighted(share: _Share) -> None:
    for i in range(len(share.queries)):
        if _begin(share, i):
            weighted.advance(share.search, share.grid, share.rules.limit)
            _measure(share, i, share.search.progress[0].latest)


@kernel
def _by_jps(share: _Share, board: Board) -> None:
    for i in range(len(share.queries)):
        if _begin(share, i):
            jps.advance(share.search, share.grid, board, share.rules.limit)
            _measure(share, i, share.search.progress[0].latest)


@kernel
def _by_theta(share: _Share, sight: theta.Sight) -> None:
    for i in range(len(share.queries)):
        if _begin(share, i):
            theta.advance(share.search, share.grid, sight, share.rules.limit)
            _measure(share, i, share.search.progress[0].latest)


@kernel
def _by_flow(share: _Share) -> None:
    """Queries in a row that have the same goal share its field."""
    flooded = Box(NONE, NONE, NONE, NONE)
    for i in range(len(share.queries)):
        start, goal = _ends(share, i)
        if start != NONE:
            if (goal.left, goal.top) != (flooded.left, flooded.top):
                flow.begin(share.search, share.grid, goal, share.no_nodes)
                astar.advance(share.search, share.grid, share.rules.limit)
                flooded = goal
            _measure(share, i, start)


@inner
def _ends(share: _Share, i: int) -> tuple[int, Box]:
    """The start is NONE if no path joins them."""
    grid, goal_x, goal_y = share.grid, share.queries[i, 2], share.queries[i, 3]
    start = share.queries[i, 1] * grid.width + share.queries[i, 0]
    is_joined = is_open_at(grid, start) and region_at(grid, start) == region_at(grid, goal_y * grid.width + goal_x)
    return start if is_joined else NONE, Box(goal_x, goal_y, goal_x, goal_y)


@inner
def _begin(share: _Share, i: int) -> bool:
    start, goal = _ends(share, i)
    if start != NONE:
        memory.begin(share.search, share.grid, start, goal, share.no_nodes, share.rules)
    return start != NONE


@inner
def _measure(share: _Share, i: int, node: int) -> None:
    """Walks the path, from one end by the parents to the other."""
    search, width, length, cost = share.search, share.grid.width, 0.0, 0.0
    while search.nodes[node].parent != NONE:
        parent = natural(search.nodes[node].parent)
        leg = math.sqrt((node % width - parent % width) ** 2 + (node // width - parent // width) ** 2)
        length += leg
        cost += leg * (int(search.costs[node]) + int(search.costs[parent])) / 2 if len(search.costs) else leg
        node = parent
    share.answers[i, 0], share.answers[i, 1], share.answers[i, 2] = length, cost, search.progress[0].expansions
