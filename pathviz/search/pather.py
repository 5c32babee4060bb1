"""The pather: from a query to a smoothed path, all at once or one expansion at a time."""

from dataclasses import dataclass

import numpy as np

from pathviz.errors import InputError
from pathviz.records import NONE, Array, Ints, Table
from pathviz.search import astar, ends, flow, jps, memory, theta, weighted
from pathviz.search.costs import costs_of, least_step, unit_of
from pathviz.search.grid import Grid, positions_of
from pathviz.search.grid_cache import GridCache
from pathviz.search.grids import GridKey, LiveGrid
from pathviz.search.memory import DIAGONAL, STRAIGHT, UNLIMITED, SearchEvent, SearchMemory, SearchRules, SearchStatus
from pathviz.search.smoothing import Agent, smoothed
from pathviz.timeline.algorithms import PERCENT, Algorithm
from pathviz.timeline.paths import Query, SearchOutcome
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.clearance import clearance_needed
from pathviz.world.fixed import HALF_TILE, TILE, to_fixed
from pathviz.world.geometry import TANGENT_MARGIN, Box, is_near
from pathviz.world.ground import Ground
from pathviz.world.passability import can_move

_BESIDE = TILE // 4  # from a building to a path's end. Higher: sealed ones seem reached. Lower: open ones do not
# Expansions spent looking for a way into a goal that standing units cover. Higher: slow searches. Lower: missed gaps.
_PATIENCE_WHEN_COVERED = 2000
_NOWHERE = np.zeros((0, 2), np.int64)
_NO_EVENTS = SearchEvent.table(0)


@dataclass(frozen=True, eq=False)
class Route:
    """The result of a search. Points are fixed point."""

    outcome: SearchOutcome
    waypoints: Ints  # from the start to the end, both included
    raw: Ints  # the nodes at which the search's own path turns
    expansions: int


class Pather:
    """Finds routes. It keeps the grids of one ground and the memory of one search, so it serves one thread."""

    def __init__(self) -> None:
        self._tiles: BlockedTiles | None = None
        self._grids: dict[GridKey, LiveGrid] = {}
        self._caches: dict[GridKey, GridCache] = {}
        self._memory = memory.make_memory(0)

    def blocked_tiles(self, ground: Ground) -> BlockedTiles:
        """Returns the blocked tiles of a ground. A ground other than the current one discards all the grids."""
        if self._tiles is None or self._tiles.ground is not ground:
            self._tiles, self._grids, self._caches = BlockedTiles(ground), {}, {}
        return self._tiles

    def update(self, ground: Ground, changed: Box) -> None:
        """Switches to a ground that differs from the last only in these tiles. Grids change in place."""
        if self._tiles is None or not ground.has_same_kinds_of_gate(self._tiles.ground):
            return
        self._tiles.update(ground, changed)
        for key, grid in self._grids.items():
            nodes = grid.update(changed)
            if key in self._caches:
                self._caches[key].update(nodes)

    def grid(self, ground: Ground, walls: int, radius: float, fine: bool | None = None) -> Grid:
        """Returns the grid for units of this radius. `fine` forces half tiles or whole ones."""
        return self._grid(self.blocked_tiles(ground), _grid_key(walls, radius, fine))

    def _grid(self, tiles: BlockedTiles, key: GridKey) -> Grid:
        if key not in self._grids:
            self._grids[key] = LiveGrid(tiles.blocked, key)
        return self._grids[key].grid

    def begin(self, query: Query, journal: Table[SearchEvent] = _NO_EVENTS) -> "RunningSearch":
        """Returns a search that has expanded nothing yet. It is valid until the next one begins."""
        if objection := query.algorithm.objection_to(query.ground.terrain):
            raise InputError(objection)
        fine = False if query.options.bitmap else True if query.avoid else None
        tiles = self.blocked_tiles(query.ground)
        key = _grid_key(query.ground.walls_for(query.domain, query.team), query.radius, fine)
        if (cache := self._caches.get(key)) is None:
            cache = self._caches[key] = GridCache(self._grid(tiles, key), query.ground.terrain.costs)
        if len(self._memory.nodes) < len(cache.grid.moves):
            self._memory = memory.make_memory(len(cache.grid.moves))
        return RunningSearch(query, key, tiles, cache, self._memory._replace(costs=cache.costs, journal=journal))

    def route(self, query: Query) -> Route:
        return self.begin(query).finish()


class RunningSearch:
    """A search in progress, which can be advanced by any number of expansions."""

    def __init__(self, query: Query, key: GridKey, tiles: BlockedTiles, cache: GridCache, search: SearchMemory) -> None:
        self.grid_key, self._blocks = key, tiles.blocks
        self.query, self.grid, self.memory, self._cache = query, cache.grid, search, cache
        avoid = np.rint(np.array(query.avoid).reshape(-1, 3) * TILE).astype(np.int64)
        self._traveller = Agent(tiles.blocked, key.walls, to_fixed(query.radius), avoid)
        self._from = to_fixed(query.start[0]), to_fixed(query.start[1])
        self._goal = query.goal.box
        covered = self._covered_nodes()
        self._start = int(ends.start_node(self.grid, self._traveller, *self._from, query.options.other_starts))
        self.avoided = covered[covered != self._start]
        if not self.has_start:
            return
        self.target = target = ends.reachable_goal(self.grid, self._start, self._goal, self._traveller.radius)
        self._goal_is_covered = query.goal.width == 0 and target.top * self.grid.width + target.left in covered
        if query.algorithm is Algorithm.FLOW:
            flow.begin(search, self.grid, target, self.avoided)
        else:
            memory.begin(search, self.grid, self._start, target, self.avoided, self._rules())
        self._board = cache.board(self.avoided) if query.algorithm is Algorithm.JPS else None

    def _rules(self) -> SearchRules:
        options, algorithm = self.query.options, self.query.algorithm
        return SearchRules(
            int(options.early_exploration),
            int(options.sorted_open_list),
            options.limit or UNLIMITED,
            min(options.patience or UNLIMITED, _PATIENCE_WHEN_COVERED if self._goal_is_covered else UNLIMITED),
            0 if algorithm is Algorithm.DIJKSTRA else least_step(self.memory.costs),
            options.weight if algorithm is Algorithm.WEIGHTED else PERCENT,
        )

    @property
    def has_start(self) -> bool:
        return self._start != NONE

    @property
    def expansions(self) -> int:
        return int(self.memory.progress[0].expansions) if self.has_start else 0

    @property
    def unit(self) -> int:
        """The g of a straight step that costs 1."""
        return unit_of(self.memory.costs)

    def heuristic(self, columns: Array, rows: Array) -> Ints:
        """Returns the h that the search's kernel gives these nodes."""
        progress, (left, top, right, bottom) = self.memory.progress[0], self.target
        across = np.maximum(np.maximum(left - columns, columns - right), 0)
        down = np.maximum(np.maximum(top - rows, rows - bottom), 0)
        if self.query.algorithm is Algorithm.THETA:
            return np.asarray(np.ceil(np.sqrt((across**2 + down**2) * STRAIGHT**2)), np.int64)
        octile = STRAIGHT * np.maximum(across, down) + (DIAGONAL - STRAIGHT) * np.minimum(across, down)
        return np.asarray(octile * progress.h_scale * progress.weight // PERCENT)

    def advance(self, expansions: int) -> None:
        if not self.has_start:
            return
        if self._board is not None:
            jps.advance(self.memory, self.grid, self._board, expansions)
        elif self.query.algorithm is Algorithm.THETA:
            with_room = self._traveller._replace(radius=self._traveller.radius + TANGENT_MARGIN)  # as its nodes have
            theta.advance(self.memory, self.grid, theta.SightCheck(with_room, self._blocks), expansions)
        elif self.query.algorithm is Algorithm.WEIGHTED:
            weighted.advance(self.memory, self.grid, expansions)
        else:
            astar.advance(self.memory, self.grid, expansions)

    def finish(self) -> Route:
        if not self.has_start:
            return Route(SearchOutcome.NO_START, _NOWHERE, _NOWHERE, 0)
        is_flow, traveller = self.query.algorithm is Algorithm.FLOW, self._traveller
        path, expansions, outcome = self._read_field() if is_flow else self._search()
        nodes = positions_of(self.grid, path)
        x, y = nodes[-1].tolist()
        end = (x, y) if outcome is SearchOutcome.GAVE_UP else ends.approach(traveller, x, y, self._goal)
        points = np.vstack([self._from, nodes, end])
        if self.query.options.smooth:
            points = smoothed(traveller, points, costs_of(self.query.ground.terrain))
        elif len(nodes) > 1 and self._can_step_to(nodes[1]):
            points = np.delete(points, 1, axis=0)  # the node that it stands on is no waypoint
        if outcome is None:
            near_enough = traveller.radius + _BESIDE if self.query.goal.width else 1
            outcome = SearchOutcome.FOUND if is_near(self._goal, end[0], end[1], near_enough) else SearchOutcome.NEAREST
        return Route(outcome, points, _turning_points(nodes), expansions)

    def _search(self) -> tuple[Ints, int, SearchOutcome | None]:
        self.advance(UNLIMITED)
        path = memory.path_to(self.memory, self.memory.progress[0].nearest)
        return path if self._board is None else jps.every_node(path, self.grid), self.expansions, self._failure()

    def _read_field(self) -> tuple[Ints, int, None]:
        """Returns the path from the goal's flow field, which is computed if it is not cached."""
        if (field := self._cache.fields.get(self.target)) is None:
            self.advance(UNLIMITED)
            field = self._cache.fields[self.target] = flow.field_of(self.memory, self.grid)
        return flow.way_from(field, self.grid, self._start), field.expansions, None

    def _can_step_to(self, point: Ints) -> bool:
        traveller, (dx, dy) = self._traveller, (point - self._from).tolist()
        return can_move(traveller.blocked, traveller.walls, traveller.radius, *self._from, dx, dy)

    def _failure(self) -> SearchOutcome | None:
        """Returns how the search failed, or None. Stopping beside a goal that standing units cover is not a failure."""
        progress = self.memory.progress[0]
        if progress.expansions == self.query.options.limit and progress.status == SearchStatus.GAVE_UP:
            return SearchOutcome.GAVE_UP
        if progress.status == SearchStatus.FOUND or self._goal_is_covered:
            return None
        return SearchOutcome.GAVE_UP if progress.status == SearchStatus.GAVE_UP else SearchOutcome.BARRED

    def _covered_nodes(self) -> Ints:
        sides = 2 * (self._traveller.avoid[:, 2] + self._traveller.radius) // self.grid.spacing + 3
        nodes = np.empty((sides**2).sum(), np.int64)
        return nodes[: ends.covered_nodes(self.grid, self._traveller, nodes)]


def _grid_key(walls: int, radius: float, fine: bool | None) -> GridKey:
    needed = clearance_needed(to_fixed(radius))
    return GridKey(int(walls), needed, HALF_TILE if (needed > 1 if fine is None else fine) else TILE)


def _turning_points(points: Ints) -> Ints:
    turns = np.ones(len(points), bool)
    turns[1:-1] = np.diff(points, 2, axis=0).any(axis=1)
    return points[turns]
