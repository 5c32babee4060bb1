"""The pather: from a query to a smoothed path, all at once or one expansion at a time."""

from dataclasses import dataclass

import numpy as np

from pathviz.records import NONE, Ints
from pathviz.search import astar, ends
from pathviz.search.astar import UNLIMITED, Search, Status
from pathviz.search.grid import Grid, half_tile_grid, positions_of, tile_grid
from pathviz.search.smoothing import Traveller, smooth
from pathviz.timeline.paths import Outcome, Query
from pathviz.world.clearance import clearance_needed
from pathviz.world.fixed import TILE, to_fixed
from pathviz.world.geometry import is_near
from pathviz.world.ground import Domain, Ground

_BESIDE = TILE // 4  # how far from touching a building a path may end
_NOWHERE = np.zeros((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Route:
    """Points are fixed point."""

    outcome: Outcome
    waypoints: Ints  # from the start to the end, both included
    raw: Ints  # the nodes at which the search's own path turns
    expansions: int


class Pather:
    """Keeps the grids of one ground and the memory of one search, so it serves one thread."""

    def __init__(self) -> None:
        self._ground: Ground | None = None
        self._grids: dict[tuple[Domain, int], Grid] = {}
        self._memory = astar.make_search(0)

    def grid(self, ground: Ground, domain: Domain, radius: float, fine: bool = False) -> Grid:
        """The grid for units of this radius; a half-tile one if they need it or `fine` asks for it."""
        if ground is not self._ground:
            self._ground, self._grids = ground, {}
        needed = clearance_needed(to_fixed(radius))
        key = (domain, needed if fine or needed > 1 else 0)
        if key not in self._grids:
            self._grids[key] = half_tile_grid(ground, domain, needed) if key[1] else tile_grid(ground, domain)
        return self._grids[key]

    def begin(self, query: Query) -> "Attempt":
        """A search that has expanded nothing yet. It is good until the next one begins."""
        grid = self.grid(query.ground, query.domain, query.radius, fine=bool(query.avoid))
        if len(self._memory.nodes) < len(grid.moves):
            self._memory = astar.make_search(len(grid.moves))
        return Attempt(query, grid, self._memory)

    def route(self, query: Query) -> Route:
        return self.begin(query).finish()


class Attempt:
    def __init__(self, query: Query, grid: Grid, memory: Search) -> None:
        self.query, self.grid, self.memory = query, grid, memory
        avoid = np.rint(np.array(query.avoid).reshape(-1, 3) * TILE).astype(np.int64)
        self._traveller = Traveller(query.ground.blocked, int(query.domain), to_fixed(query.radius), avoid)
        self._from = to_fixed(query.start[0]), to_fixed(query.start[1])
        self._goal = query.goal.box
        self._start = int(ends.start_node(grid, self._traveller, *self._from))
        if not self.has_start:
            return
        target = ends.reachable_goal(grid, self._start, self._goal, self._traveller.radius)
        covered = self._covered_nodes()
        self._goal_is_covered = query.goal.width == 0 and target.top * grid.width + target.left in covered
        patience = query.patience if self._goal_is_covered and query.patience else UNLIMITED
        astar.begin(memory, grid, self._start, target, covered, query.early_exploration, patience)

    @property
    def has_start(self) -> bool:
        return self._start != NONE

    @property
    def expansions(self) -> int:
        return int(self.memory.progress[0].expansions) if self.has_start else 0

    @property
    def is_done(self) -> bool:
        return not self.has_start or self.memory.progress[0].status != Status.RUNNING

    def advance(self, expansions: int) -> None:
        if self.has_start:
            astar.advance(self.memory, self.grid, expansions)

    def finish(self) -> Route:
        if not self.has_start:
            return Route(Outcome.NO_START, _NOWHERE, _NOWHERE, 0)
        self.advance(UNLIMITED)
        progress, traveller = self.memory.progress[0], self._traveller
        nodes = positions_of(self.grid, astar.path_to(self.memory, self.grid, progress.nearest))
        end = ends.approach(traveller, int(nodes[-1, 0]), int(nodes[-1, 1]), self._goal)
        points = np.vstack([self._from, nodes, end])
        kept = np.empty(len(points), np.int64)
        waypoints = points[kept[: smooth(traveller, points, kept)]]
        if progress.status != Status.FOUND and not self._goal_is_covered:
            outcome = Outcome.BARRED
        else:
            near_enough = traveller.radius + _BESIDE if self.query.goal.width else 1
            outcome = Outcome.FOUND if is_near(self._goal, *end, near_enough) else Outcome.NEAREST
        return Route(outcome, waypoints, _turning_points(nodes), self.expansions)

    def _covered_nodes(self) -> Ints:
        sides = 2 * (self._traveller.avoid[:, 2] + self._traveller.radius) // self.grid.spacing + 3
        nodes = np.empty((sides**2).sum(), np.int64)
        return nodes[: ends.covered_nodes(self.grid, self._traveller, nodes)]


def _turning_points(points: Ints) -> Ints:
    turns = np.ones(len(points), bool)
    turns[1:-1] = np.diff(points, 2, axis=0).any(axis=1)
    return points[turns]
