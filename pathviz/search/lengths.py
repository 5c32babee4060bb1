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
from pathviz.search.bits import non_negative
from pathviz.search.costs import least_step, node_costs
from pathviz.search.grid import Grid, is_open_at, region_at
from pathviz.search.grids import tile_grid
from pathviz.search.jump_board import JumpTable, jump_table_of
from pathviz.search.memory import SearchMemory, SearchRules
from pathviz.search.smoothing import Agent
from pathviz.timeline.algorithms import DEFAULT_WEIGHT, PERCENT, Algorithm
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Ground
from pathviz.world.passability import blocks_of

TileQuery = tuple[int, int, int, int]  # the start's x and y, then the goal's
_HAIRLINE = 1  # a radius, in fixed point: a line may not touch a corner, as a diagonal step may not


class PathLength(NamedTuple):
    length: float
    cost: float  # equal to the length, unless tiles have costs
    expansions: int


class _ThreadBatch(NamedTuple):
    """The part of a batch that one thread answers."""

    search: SearchMemory
    grid: Grid
    rules: SearchRules
    queries: Ints
    answers: Floats  # a row for each, as in `PathLength`; NaN where there is no path
    no_nodes: Ints


class BatchSearcher:
    """Answers batches of queries with one algorithm on one map. The number of threads changes no answer."""

    def __init__(self, ground: Ground, algorithm: Algorithm = Algorithm.ASTAR, weight: float = DEFAULT_WEIGHT) -> None:
        if objection := algorithm.objection_to(ground.terrain):
            raise InputError(objection)
        self.grid, self._algorithm = tile_grid(ground, Domain.LAND), algorithm
        self._costs = node_costs(ground.terrain.costs, self.grid)
        h_scale = 0 if algorithm is Algorithm.DIJKSTRA else least_step(self._costs)
        self._rules = SearchRules(h_scale=h_scale, weight=round(weight * PERCENT))
        self._board = jump_table_of(self.grid) if algorithm is Algorithm.JPS else None
        traveller = Agent(ground.blocked, int(Domain.LAND), _HAIRLINE, np.zeros((0, 3), np.int64))
        self._sight = theta.SightCheck(traveller, blocks_of(ground.blocked))
        self._memories: list[SearchMemory] = []

    def answers(self, queries: Sequence[TileQuery], jobs: int = 1) -> list[PathLength | None]:
        """Returns a length for each query, or None where there is no path."""
        table = np.array(queries, np.int64).reshape(-1, 4)
        order, work_items = np.arange(len(table)), np.arange(len(table))
        if self._algorithm is Algorithm.FLOW:  # one thread takes all the queries with one goal, consecutively
            work_items = np.unique(table[:, 3] * self.grid.width + table[:, 2], return_inverse=True)[1]
            order = np.argsort(work_items, kind="stable")
        jobs = min(jobs, int(work_items.max(initial=0)) + 1)
        while len(self._memories) < jobs:
            self._memories.append(memory.make_memory(len(self.grid.moves))._replace(costs=self._costs))
        answers = np.empty((len(table), len(PathLength._fields)))

        def work(job: int) -> None:
            own = order[work_items[order] % jobs == job]
            answers[own] = self._answer(self._memories[job], table[own])

        if jobs == 1:
            work(0)
        else:
            with ThreadPoolExecutor(jobs) as pool:
                list(pool.map(work, range(jobs)))
        return [None if math.isnan(row[0]) else PathLength(row[0], row[1], int(row[2])) for row in answers.tolist()]

    def _answer(self, search: SearchMemory, queries: Ints) -> Floats:
        answers = np.full((len(queries), len(PathLength._fields)), np.nan)
        batch = _ThreadBatch(search, self.grid, self._rules, queries, answers, np.zeros(0, np.int64))
        if self._board is not None:
            _by_jps(batch, self._board)
        elif self._algorithm is Algorithm.THETA:
            _by_theta(batch, self._sight)
        else:
            {Algorithm.WEIGHTED: _by_weighted, Algorithm.FLOW: _by_flow}.get(self._algorithm, _by_astar)(batch)
        return answers


# Each algorithm has its own kernel, so that only the one in use is compiled.


@kernel
def _by_astar(batch: _ThreadBatch) -> None:
    for i in range(len(batch.queries)):
        if _begin(batch, i):
            astar.advance(batch.search, batch.grid, batch.rules.limit)
            _measure(batch, i, batch.search.progress[0].latest)


@kernel
def _by_weighted(batch: _ThreadBatch) -> None:
    for i in range(len(batch.queries)):
        if _begin(batch, i):
            weighted.advance(batch.search, batch.grid, batch.rules.limit)
            _measure(batch, i, batch.search.progress[0].latest)


@kernel
def _by_jps(batch: _ThreadBatch, board: JumpTable) -> None:
    for i in range(len(batch.queries)):
        if _begin(batch, i):
            jps.advance(batch.search, batch.grid, board, batch.rules.limit)
            _measure(batch, i, batch.search.progress[0].latest)


@kernel
def _by_theta(batch: _ThreadBatch, sight: theta.SightCheck) -> None:
    for i in range(len(batch.queries)):
        if _begin(batch, i):
            theta.advance(batch.search, batch.grid, sight, batch.rules.limit)
            _measure(batch, i, batch.search.progress[0].latest)


@kernel
def _by_flow(batch: _ThreadBatch) -> None:
    """Answers queries with flow fields. Consecutive queries with the same goal share one."""
    flooded = Box(NONE, NONE, NONE, NONE)
    for i in range(len(batch.queries)):
        start, goal = _ends(batch, i)
        if start != NONE:
            if (goal.left, goal.top) != (flooded.left, flooded.top):
                flow.begin(batch.search, batch.grid, goal, batch.no_nodes)
                astar.advance(batch.search, batch.grid, batch.rules.limit)
                flooded = goal
            _measure(batch, i, start)


@inner
def _ends(batch: _ThreadBatch, i: int) -> tuple[int, Box]:
    """Returns a query's start node and goal. The start is NONE if no path joins them."""
    grid, goal_x, goal_y = batch.grid, batch.queries[i, 2], batch.queries[i, 3]
    start = batch.queries[i, 1] * grid.width + batch.queries[i, 0]
    is_joined = is_open_at(grid, start) and region_at(grid, start) == region_at(grid, goal_y * grid.width + goal_x)
    return start if is_joined else NONE, Box(goal_x, goal_y, goal_x, goal_y)


@inner
def _begin(batch: _ThreadBatch, i: int) -> bool:
    start, goal = _ends(batch, i)
    if start != NONE:
        memory.begin(batch.search, batch.grid, start, goal, batch.no_nodes, batch.rules)
    return start != NONE


@inner
def _measure(batch: _ThreadBatch, i: int, node: int) -> None:
    """Stores a query's answer, by following parents from this node to the other end of the path."""
    search, width, length, cost = batch.search, batch.grid.width, 0.0, 0.0
    while search.nodes[node].parent != NONE:
        parent = non_negative(search.nodes[node].parent)
        leg = math.sqrt((node % width - parent % width) ** 2 + (node // width - parent // width) ** 2)
        length += leg
        cost += leg * (int(search.costs[node]) + int(search.costs[parent])) / 2 if len(search.costs) else leg
        node = parent
    batch.answers[i, 0], batch.answers[i, 1], batch.answers[i, 2] = length, cost, search.progress[0].expansions
