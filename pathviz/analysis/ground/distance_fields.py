"""Distance fields: the shortest distance and direction to a goal from anywhere, independent of any engine's paths."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.records import Array, Floats
from pathviz.search.costs import node_costs
from pathviz.search.distances import distances_from
from pathviz.search.grid import NO_REGION, STEP_X, STEP_Y, Grid
from pathviz.search.pather import Pather
from pathviz.world.fixed import TILE
from pathviz.world.ground import USUAL_COST, Ground

_CACHE_BYTES = 128 * limits.MEGABYTE
DEEPEST = 16  # tiles that a goal may lie inside an obstruction
_STEPS = np.column_stack([STEP_X, STEP_Y])


class Destination(NamedTuple):
    x: float
    y: float
    reach: float  # a unit this near has arrived
    radius: float  # of the unit
    walls: int  # the bits of Ground.blocked that stop the unit
    counts_costs: bool = False  # distances are then weighted by the costs of tiles, with 1 for the usual cost


@dataclass(frozen=True, eq=False)
class DistanceField:
    """The distances to one destination. With no grid, they are straight-line distances."""

    to: Destination
    grid: Grid | None = None
    by_node: Array | None = None  # each node's distance in tiles, indexed [row, column]

    def distances(self, places: Floats) -> Floats:
        if self.grid is None:
            return np.asarray(np.maximum(np.hypot(*(places - self.to[:2]).T) - self.to.reach, 0))
        return self._best_nodes(places)[1]

    def headings(self, places: Floats) -> Floats:
        """Returns unit vectors along the shortest route, or straight at the goal if there is no route."""
        aims = np.broadcast_to(np.array(self.to[:2]), places.shape)
        if self.grid is not None and self.by_node is not None:
            (nodes, left), rows = self._best_nodes(places), np.arange(len(places))
            for _ in range(TILE // self.grid.spacing):
                around = (nodes[:, None] + _STEPS).clip(0, (self.grid.width - 1, self.grid.height - 1))
                is_open = self.grid.moves[nodes[:, 1] * self.grid.width + nodes[:, 0], None] >> np.arange(8) & 1 != 0
                costs = self.by_node[around[..., 1], around[..., 0]] + np.hypot(*_STEPS.T) * self.grid.spacing / TILE
                off_course = np.hypot(*(self._places(around) - aims[:, None]).T).T * 1e-3  # only to break ties
                nodes = around[rows, np.where(is_open, costs + off_course, np.inf).argmin(axis=1)]
            is_winding = np.isfinite(left) & (left > 1.5)
            aims = np.where(is_winding[:, None], self._places(nodes), aims)
        offsets_to_aims = aims - places
        return np.asarray(offsets_to_aims / np.maximum(np.hypot(*offsets_to_aims.T), 1e-9)[:, None])

    def _places(self, nodes: Array) -> Floats:
        assert self.grid is not None
        return np.asarray((nodes * self.grid.spacing + self.grid.origin) / TILE)

    def _best_nodes(self, places: Floats) -> tuple[Array, Floats]:
        """Returns the nearby node on each position's shortest route to the goal, and that route's length."""
        assert self.grid is not None
        assert self.by_node is not None
        side, rows = TILE // self.grid.spacing, np.arange(len(places))
        offsets = np.argwhere(np.ones((2 * side, 2 * side))) - side + 1
        corners = np.floor((places * TILE - self.grid.origin) / self.grid.spacing).astype(np.int64)
        nodes = (corners[:, None] + offsets).clip(0, (self.grid.width - 1, self.grid.height - 1))
        totals = self.by_node[nodes[..., 1], nodes[..., 0]] + np.hypot(*(self._places(nodes) - places[:, None]).T).T
        best = totals.argmin(axis=1)
        return nodes[rows, best], totals[rows, best]


class DistanceFields:
    """Computes and caches distance fields. Not thread-safe."""

    def __init__(self) -> None:
        self.budget = math.inf  # how many more fields it may compute; after that, it gives straight-line distances
        self._pather = Pather()
        self._fields: LRUCache[tuple[Ground, Destination], DistanceField] = LRUCache(_CACHE_BYTES, _size_of)

    def field(self, ground: Ground | None, to: Destination, standing: Floats | None = None) -> DistanceField:
        """Returns the field for a destination. `standing` has the x, y and radius of units to go round."""
        if ground is None or not to.walls:
            return DistanceField(to)
        if standing is not None and len(standing):
            return self._compute(ground, to, standing)
        if (field := self._fields.get((ground, to))) is None:
            if self.budget <= 0:
                return DistanceField(to)
            field, self.budget = self._compute(ground, to, None), self.budget - 1
            self._fields[ground, to] = field
        return field

    def _compute(self, ground: Ground, to: Destination, standing: Floats | None) -> DistanceField:
        radius = min(max(to.radius, limits.SMALLEST_RADIUS), limits.RADIUS)
        grid = self._pather.grid(ground, to.walls, radius, None if standing is None else True)
        nodes, apart = _nodes_near(grid, to.x, to.y, to.reach + DEEPEST)
        is_open, spacing = grid.pieces[nodes] != NO_REGION, grid.spacing / TILE
        nearest = apart[is_open].min(initial=np.inf)
        is_inside = nearest > 0.75 * spacing  # the goal is in an obstruction, so its whole nearest side counts
        is_source = is_open & (apart <= max(to.reach, nearest + (spacing if is_inside else 1e-6)))
        costs = np.maximum(apart[is_source] - max(to.reach, nearest if is_inside else 0), 0) / spacing
        avoided = None if standing is None else _covered(grid, standing, radius)
        weights = node_costs(ground.terrain.costs if to.counts_costs else None, grid)
        usual = USUAL_COST if len(weights) else 1
        steps = distances_from(grid, nodes[is_source], costs * usual, avoided, weights=weights) / usual
        return DistanceField(to, grid, (steps * spacing).astype(np.float32))


def _size_of(field: DistanceField) -> int:
    return min(1000 + (0 if field.by_node is None else field.by_node.nbytes), _CACHE_BYTES // 2)


def _nodes_near(grid: Grid, x: float, y: float, reach: float) -> tuple[Array, Floats]:
    """Returns the nodes in a square round a point, and each node's distance from the point."""
    along = (
        (np.arange(count) * grid.spacing + grid.origin) / TILE - at for count, at in ((grid.width, x), (grid.height, y))
    )
    (columns, across), (rows, down) = ((near := np.flatnonzero(np.abs(one) <= reach), one[near]) for one in along)
    return (rows[:, None] * grid.width + columns).ravel(), np.hypot(down[:, None], across).ravel()


def _covered(grid: Grid, standing: Floats, radius: float) -> Array:
    reach = math.ceil((standing[:, 2].max() + radius) * TILE / grid.spacing) + 1
    centres = np.rint((standing[:, :2] * TILE - grid.origin) / grid.spacing).astype(np.int64)
    nodes = centres[:, None] + np.argwhere(np.ones((2 * reach + 1, 2 * reach + 1))) - reach
    nodes = nodes.clip(0, (grid.width - 1, grid.height - 1))
    apart = np.hypot(*((nodes * grid.spacing + grid.origin) / TILE - standing[:, None, :2]).T).T
    return np.asarray((nodes @ (1, grid.width))[apart < standing[:, 2:] + radius])
