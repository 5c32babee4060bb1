"""The `Surface` of a map of tiles."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pathviz import limits
from pathviz.analysis.ground.exact_ground import ExactGround, exact_ground
from pathviz.analysis.ground.surface import Destination, DistanceField, Obstacle, Surface, building_obstacle
from pathviz.records import Array, Floats, Ints, Mask
from pathviz.search.costs import node_costs
from pathviz.search.distances import distances_from
from pathviz.search.grid import NO_REGION, STEP_X, STEP_Y, Grid, positions_of
from pathviz.search.pather import Pather
from pathviz.world.fixed import TILE
from pathviz.world.ground import CHEAPEST, USUAL_COST, Domain, Ground, Rect, Tile

DEEPEST = 16  # tiles that a goal may lie inside an obstruction
_STEPS = np.column_stack([STEP_X, STEP_Y])
_MOST_SAMPLES = 64  # points tested along a short line
_RIM = 3  # tiles round a building that a game's own map may block because of it


class TileSurface(Surface):
    has_map = True

    def __init__(self, ground: Ground) -> None:
        self.ground, self.buildings, self._identity = ground, ground.buildings, (id(ground), 0)
        self.has_costs = ground.terrain.costs is not None
        self.least_cost = CHEAPEST / USUAL_COST if self.has_costs else 1

    @property
    def _exact(self) -> ExactGround:
        return exact_ground(self.ground)

    @property
    def has_shapes(self) -> bool:
        return bool(self._exact.buildings)

    def _shaped_buildings(self, area: Rect, walls: int) -> Mapping[str, Rect]:
        return self._exact.stopping(walls, area)

    def compute_field(self, to: Destination, standing: Floats | None, pather: Pather) -> DistanceField:
        radius = min(max(to.radius, limits.SMALLEST_RADIUS), limits.RADIUS)
        is_fine = to.is_fine or standing is not None
        if self.has_shapes:
            grid = self._exact.grid(to.walls, to.whole_radius or radius, radius, is_fine)
        else:
            grid = pather.grid(self.ground, to.walls, radius, is_fine or None)
        nodes, apart = nodes_near(grid, to.x, to.y, to.reach + DEEPEST)
        is_open, spacing = grid.pieces[nodes] != NO_REGION, grid.spacing / TILE
        if self.has_shapes:
            is_open &= ~self._are_hidden_from_goal(to, grid, nodes, apart)
        nearest = apart[is_open].min(initial=np.inf)
        is_inside = nearest > 0.75 * spacing  # the goal is in an obstruction, so its whole nearest side counts
        is_source = is_open & (apart <= max(to.reach, nearest + (spacing if is_inside else 1e-6)))
        costs = np.maximum(apart[is_source] - max(to.reach, nearest if is_inside else 0), 0) / spacing
        avoided = None if standing is None else _covered(grid, standing, radius)
        weights = node_costs(self.ground.terrain.costs if to.counts_costs else None, grid)
        usual = USUAL_COST if len(weights) else 1
        steps = distances_from(grid, nodes[is_source], costs * usual, avoided, weights=weights) / usual
        return _TileField(to, grid, (steps * spacing).astype(np.float32), self.ground if self.has_shapes else None)

    def _are_hidden_from_goal(self, to: Destination, grid: Grid, nodes: Array, apart: Floats) -> Mask:
        """True for the nodes that are near a goal, but out of its range and beyond a thin wall."""
        is_hidden = (apart > to.reach) & (apart < 2)
        goals, totals = np.tile((to.x, to.y), (is_hidden.sum(), 1)), np.zeros((is_hidden.sum(), 1))
        if self._exact.are_in_buildings(goals[:1], to.walls).any():
            return np.zeros(len(nodes), bool)
        places = positions_of(grid, nodes[is_hidden])[:, None] / TILE
        self._exact.rule_out_hidden(goals, places, totals, to.walls, to.whole_radius or to.radius)
        is_hidden[is_hidden] = np.isinf(totals[:, 0])
        return np.asarray(is_hidden)

    def costs_at(self, points: Floats) -> Floats | float:
        if (costs := self.ground.terrain.costs) is None:
            return 1
        columns, rows = self._nearest_tiles(points[:, :2]).T
        return np.asarray(costs[rows, columns] / USUAL_COST)

    def areas_changed_since(self, other: Surface) -> list[Rect]:
        if isinstance(other, TileSurface):
            return self.ground.areas_changed_since(other.ground)
        return [Rect(0, 0, self.ground.width, self.ground.height)]

    def are_blocked(self, places: Floats, walls: int) -> Mask:
        tiles = self._nearest_tiles(places)
        is_off_map = (np.floor(places) != tiles).any(axis=1)
        is_blocked = ((self._exact.blocked[tiles[:, 1], tiles[:, 0]] & walls != 0) | is_off_map) & bool(walls)
        return np.asarray(is_blocked | self._exact.are_in_buildings(places, walls) if self.has_shapes else is_blocked)

    def are_walled_off(self, starts: Floats, ends: Floats, walls: Ints) -> Mask:
        ways = (ends - starts)[:, :2]
        shares = np.linspace(0, 1, min(math.ceil(2 * np.abs(ways).max(initial=0)) + 2, _MOST_SAMPLES))
        tiles = self._nearest_tiles(starts[:, :2] + shares[:, None, None] * ways)
        is_walled_off = (self._exact.blocked[tiles[..., 1], tiles[..., 0]] & walls != 0).any(axis=0)
        return np.asarray(is_walled_off | super().are_walled_off(starts, ends, walls))

    def _nearest_tiles(self, places: Floats) -> Ints:
        return np.asarray(places.clip(0, (self.ground.width - 1, self.ground.height - 1)), np.int64)

    def _map_obstacle_at(self, x: float, y: float) -> Obstacle:
        tile = Rect(math.floor(x), math.floor(y), 1, 1)
        if not self.ground.contains(*tile.centre):
            return Obstacle("the map's edge", tile)
        kind = Tile(self.ground.terrain.tiles[int(y), int(x)])
        if kind == Tile.ROCK and (name := self._building_behind(tile)) is not None:
            return building_obstacle(name, tile)
        return Obstacle(f"the {kind.name.lower()} at {tile.x}, {tile.y}", tile)

    def _building_behind(self, tile: Rect) -> str | None:
        """Returns the building for which the game's own map blocks a tile: a near one, with no open tile in between."""
        centre, near = np.array(tile.centre), self._exact.stopping(Domain.LAND, tile.widened(_RIM))
        for apart, name in sorted((float(one.distance_to(*centre)), name) for name, one in near.items()):
            columns, rows = self._nearest_tiles(np.linspace(centre, near[name].centre, _MOST_SAMPLES)).T
            if apart <= _RIM and (self.ground.terrain.tiles[rows, columns] == Tile.ROCK).all():
                return name
        return None


@dataclass(frozen=True, eq=False)
class _TileField(DistanceField):
    grid: Grid
    by_node: Array  # each node's distance in tiles, indexed [row, column]
    shaped: Ground | None  # its ground, if that has buildings that are not simply blocked tiles

    @property
    def size(self) -> int:
        return self.by_node.nbytes

    def distances(self, points: Floats) -> Floats:
        return self._best_nodes(points[:, :2])[1]

    def _aims(self, points: Floats) -> Floats:
        goals, (nodes, left), rows = super()._aims(points), self._best_nodes(points[:, :2]), np.arange(len(points))
        for _ in range(TILE // self.grid.spacing):
            around = (nodes[:, None] + _STEPS).clip(0, (self.grid.width - 1, self.grid.height - 1))
            is_open = self.grid.moves[nodes[:, 1] * self.grid.width + nodes[:, 0], None] >> np.arange(8) & 1 != 0
            costs = self.by_node[around[..., 1], around[..., 0]] + np.hypot(*_STEPS.T) * self.grid.spacing / TILE
            off_course = np.hypot(*(self._places(around) - goals[:, None]).T).T * 1e-3  # only to break ties
            nodes = around[rows, np.where(is_open, costs + off_course, np.inf).argmin(axis=1)]
        is_winding = np.isfinite(left) & (left > 1.5)
        return np.where(is_winding[:, None], self._places(nodes), goals)

    def _places(self, nodes: Array) -> Floats:
        return np.asarray((nodes * self.grid.spacing + self.grid.origin) / TILE)

    def _best_nodes(self, places: Floats) -> tuple[Array, Floats]:
        """Returns the nearby node on each position's shortest route to the goal, and that route's length."""
        nodes, left = self._best_nodes_within(places, 1)
        if self.shaped is not None and len(lost := np.flatnonzero(np.isinf(left))):
            exact = exact_ground(self.shaped)
            lost = lost[[self._is_on_rim(exact, x, y) for x, y in places[lost].tolist()]]
            nodes[lost], left[lost] = self._best_nodes_within(places[lost], _RIM)
        return nodes, left

    def _is_on_rim(self, exact: ExactGround, x: float, y: float) -> bool:
        """True on a blocked tile beside a building. A game that widens its map may let units walk there."""
        is_blocked = (
            0 <= x < exact.ground.width
            and 0 <= y < exact.ground.height
            and exact.blocked[int(y), int(x)] & self.to.walls
        )
        return bool(is_blocked and exact.stopping(self.to.walls, Rect(x, y).widened(_RIM)))

    def _best_nodes_within(self, places: Floats, tiles: int) -> tuple[Array, Floats]:
        side, rows = tiles * TILE // self.grid.spacing, np.arange(len(places))
        offsets = np.argwhere(np.ones((2 * side, 2 * side))) - side + 1
        corners = np.floor((places * TILE - self.grid.origin) / self.grid.spacing).astype(np.int64)
        nodes = (corners[:, None] + offsets).clip(0, (self.grid.width - 1, self.grid.height - 1))
        totals = self.by_node[nodes[..., 1], nodes[..., 0]] + np.hypot(*(self._places(nodes) - places[:, None]).T).T
        if self.shaped is not None:
            totals, to = np.ascontiguousarray(totals), self.to
            exact_ground(self.shaped).rule_out_hidden(
                places, self._places(nodes), totals, to.walls, to.whole_radius or to.radius
            )
        best = totals.argmin(axis=1)
        return nodes[rows, best], totals[rows, best]


def nodes_near(grid: Grid, x: float, y: float, reach: float) -> tuple[Array, Floats]:
    """Returns the nodes in a square round a point, and each node's distance from the point."""
    along = (
        (np.arange(count) * grid.spacing + grid.origin) / TILE - at for count, at in ((grid.width, x), (grid.height, y))
    )
    (columns, across), (rows, down) = ((near := np.flatnonzero(np.abs(one) <= reach), one[near]) for one in along)
    return (rows[:, None] * grid.width + columns).ravel(), np.hypot(down[:, None], across).ravel()


def _covered(grid: Grid, standing: Floats, radius: float) -> Array:
    reach = math.ceil((standing[:, 3].max() + radius) * TILE / grid.spacing) + 1
    centres = np.rint((standing[:, :2] * TILE - grid.origin) / grid.spacing).astype(np.int64)
    nodes = centres[:, None] + np.argwhere(np.ones((2 * reach + 1, 2 * reach + 1))) - reach
    nodes = nodes.clip(0, (grid.width - 1, grid.height - 1))
    apart = np.hypot(*((nodes * grid.spacing + grid.origin) / TILE - standing[:, None, :2]).T).T
    return np.asarray((nodes @ (1, grid.width))[apart < standing[:, 3:] + radius])
