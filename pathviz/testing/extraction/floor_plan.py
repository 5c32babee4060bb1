"""Lays one floor of a navmesh on tiles. The mesh is already in the tiles' coordinates.

A mesh is where a unit's centre may be, and tiles are where its body may be. So a tile is land if its centre is within a
radius of the mesh. Three things then need care:

- Where floors overlap, a tile takes the one that is nearest in height to the nearest place at which units go.
- Rounding to tiles must not shut a narrow way. So a unit's width is cleared along the middle of the mesh.
- Widening must not join what the mesh keeps apart. So rock is put between tiles whose places have no short way between.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from pathviz.records import NONE, Array, Bytes, Floats, Ints, Mask, Table, ranges
from pathviz.world.clearance import clearance_needed, squared_clearance
from pathviz.world.fixed import to_fixed
from pathviz.world.graphs import components
from pathviz.world.ground import CHEAPEST, DEAREST, USUAL_COST, Domain, Ground, Terrain, Tile
from pathviz.world.mesh.navmesh import Navmesh, nowhere, points_of
from pathviz.world.mesh.queries import MeshPlace

_TILES_AT_ONCE = 50_000  # which bounds the memory for the cells near them
_CLEARING_REACH = 1.5  # tiles beyond the radius; no tile that is cleared for a narrow way is further from the mesh
_CORNER_SLACK = 0.25  # tiles beyond the radius; a way round a corner that is this near leaves no wall


class FloorPlan(NamedTuple):
    terrain: Terrain
    heights: Floats  # of the floor that each tile stands for, or NaN


def lay_out(mesh: Navmesh, shape: tuple[int, int], radius: float, visited: Floats) -> FloorPlan:
    """Returns rows and columns of land and rock. `visited` has the x, y and height of places that must be kept."""
    wanted, places = visited[nearest_points(visited, shape), 2], nowhere(shape[0] * shape[1]).reshape(shape)
    places["z"] = np.nan
    _fill_places(places, np.ones(shape, bool), mesh, radius, wanted)
    is_land = _land_of(places, mesh, np.full(shape, radius), wanted)
    if (is_cleared := _in_narrow_ways(is_land, places["z"], mesh, radius)).any():
        _fill_places(places, is_cleared, mesh, radius + _CLEARING_REACH, wanted)
        is_land = _land_of(places, mesh, radius + _CLEARING_REACH * is_cleared, wanted)
    costs = np.rint(USUAL_COST * np.append(mesh.cells.cells["cost"], 1)).clip(CHEAPEST, DEAREST).astype(np.uint8)
    terrain = Terrain(_tiles(is_land), costs=np.where(is_land, costs[places["cell"]], np.uint8(USUAL_COST)))
    return FloorPlan(terrain, places["z"].copy())


def points_along(starts: Floats, ends: Floats, spacing: float) -> Floats:
    """Returns points on each segment in turn, from its start to its end, at most `spacing` apart seen from above."""
    steps = np.ceil(np.hypot(*(ends - starts)[:, :2].T) / spacing).astype(np.int64).clip(1)
    segments = np.repeat(np.arange(len(steps)), steps + 1)
    shares = ranges(np.zeros_like(steps), steps + 1) / steps[segments]
    return np.asarray(starts[segments] + shares[:, None] * (ends - starts)[segments])


def tiles_at(points: Array, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    """Returns the row and the column of the tile that is nearest to each point."""
    columns, rows = np.floor(points[:, :2]).astype(np.int64).clip(0, (shape[1] - 1, shape[0] - 1)).T
    return rows, columns


def _tiles(is_land: Mask) -> Bytes:
    return np.where(is_land, Tile.LAND, Tile.ROCK).astype(np.uint8)


def nearest_points(points: Floats, shape: tuple[int, int]) -> Ints:
    """Returns for each tile the index of the point that is fewest rows and columns away."""
    one_tile = len(points)  # a key is a distance times this, plus a point's index
    keys = np.full(shape, 2 * sum(shape) * one_tile, np.int64)
    keys[tiles_at(points, shape)] = np.arange(len(points))
    for _ in range(4):  # once from each side
        steps = np.arange(keys.shape[1]) * one_tile
        keys = np.rot90(np.minimum.accumulate(keys - steps, axis=1) + steps)
    return np.asarray(keys % one_tile)


def _fill_places(places: Array, is_chosen: Mask, mesh: Navmesh, reach: float, wanted: Floats) -> None:
    """Gives each chosen tile its nearest place within `reach`, on the floor that is nearest to its wanted height."""
    chosen = np.argwhere(is_chosen)
    for first in range(0, len(chosen), _TILES_AT_ONCE):
        batch = chosen[first : first + _TILES_AT_ONCE]
        tiles, near = mesh.places_near(batch[:, ::-1] + 0.5, reach)
        floors = np.zeros(len(batch))
        best = _least_of_each(tiles, np.abs(near["z"] - wanted[*batch[tiles].T]))
        floors[tiles[best]] = near["z"][best]
        best = _least_of_each(
            tiles, np.where(np.abs(near["z"] - floors[tiles]) <= mesh.headroom, near["outside"], np.inf)
        )
        places[*batch[tiles[best]].T] = near[best]


def _least_of_each(groups: Ints, values: Floats) -> Ints:
    """Returns the index of the least value in each group."""
    order = np.lexsort((values, groups))
    return np.asarray(order[np.diff(groups[order], prepend=NONE) != 0])


def _in_narrow_ways(is_land: Mask, heights: Floats, mesh: Navmesh, radius: float) -> Mask:
    """True for the rock that a unit touches as it goes along the middle of the mesh."""
    needed = clearance_needed(to_fixed(radius))
    # The narrowest way that a unit fits has the centres of tiles along its middle if its width is odd, or else corners.
    is_odd = math.ceil(math.sqrt(needed)) % 2
    nodes = np.rint(_middle_of(mesh, heights) - is_odd / 2).astype(np.int64)
    is_diagonal = (np.abs(np.diff(nodes, axis=0)) == 1).all(axis=1)
    nodes = 2 * np.vstack([nodes, np.column_stack([nodes[1:, 0], nodes[:-1, 1]])[is_diagonal]]) + is_odd  # half tiles
    clearance = squared_clearance(Ground(Terrain(_tiles(is_land))), Domain.LAND)
    nodes = np.unique(nodes[clearance[tiles_at(nodes, clearance.shape)] < needed], axis=0)
    reach, is_touched = int(radius) + 2, np.zeros(is_land.shape, bool)
    for offset in np.argwhere(np.ones((2 * reach + 1, 2 * reach + 1))) - reach:
        tiles = nodes // 2 + offset
        squared = (np.maximum(np.abs(2 * tiles + 1 - nodes) - 1, 0) ** 2).sum(axis=1)
        is_touched[tiles_at(tiles[squared < needed], is_land.shape)] = True
    return np.asarray(is_touched & ~is_land)


def _middle_of(mesh: Navmesh, heights: Floats) -> Floats:
    """Returns points on the lines from each cell's centre to its portals, where they are on the floor of the tiles."""
    cells, size = mesh.cells, heights.shape[::-1]
    portals = np.flatnonzero(cells.edges["twin"] != NONE)
    starts, ends = cells.centres[cells.edges["cell"][portals]], np.mean(cells.segments(portals), axis=0)
    is_near = ((np.maximum(starts, ends)[:, :2] >= 0) & (np.minimum(starts, ends)[:, :2] <= size)).all(axis=1)
    points = points_along(starts[is_near], ends[is_near], 0.5)
    is_inside = ((points[:, :2] >= 0) & (points[:, :2] <= size)).all(axis=1)
    return points[is_inside & (np.abs(heights[tiles_at(points, heights.shape)] - points[:, 2]) <= mesh.headroom), :2]


def _land_of(places: Array, mesh: Navmesh, radii: Floats, wanted: Floats) -> Mask:
    """True for the tiles that have a place, less one of every two neighbours that a wall or a drop keeps apart."""
    cells, is_wall = places["cell"], np.zeros(places.shape, bool)
    for rows, columns in ((0, 1), (1, 0)):
        these, those = cells[: len(cells) - rows, : cells.shape[1] - columns], cells[rows:, columns:]
        firsts = np.argwhere((these != those) & (these != NONE) & (those != NONE))
        for start in range(0, len(firsts), _TILES_AT_ONCE):
            first = firsts[start : start + _TILES_AT_ONCE]
            second = np.add(first, (rows, columns))
            one, other = (cast(Table[MeshPlace], places[*tiles.T]) for tiles in (first, second))
            radius = np.maximum(radii[*first.T], radii[*second.T])
            is_apart = ~_are_joined(mesh, one, other, (first + second)[:, ::-1] / 2 + 0.5, radius)
            is_second_less_wanted = np.where(
                np.abs(one["z"] - other["z"]) > mesh.headroom,
                np.abs(other["z"] - wanted[*first.T]) > np.abs(one["z"] - wanted[*first.T]),
                other["outside"] > one["outside"],
            )
            is_wall[*np.where(is_second_less_wanted[:, None], second, first)[is_apart].T] = True
    return np.asarray((cells != NONE) & ~is_wall)


def _are_joined(mesh: Navmesh, one: Table[MeshPlace], other: Table[MeshPlace], middles: Floats, radii: Floats) -> Mask:
    """True for the pairs of places with a short way between them: one that stays near the point between their tiles.

    Places on opposite sides of that point are across a wall, which ends a radius short of the mesh. Others may be round
    a corner, whose tip is further off.
    """
    ones, others = points_of(one)[:, :2], points_of(other)[:, :2]
    walks = mesh.walk(one, others)
    is_joined = (walks["has_arrived"] != 0) & (walks["cell"] == other["cell"])
    if len(rest := np.flatnonzero(~is_joined)):
        sides = np.stack([ones - middles, others - middles])[:, rest]
        lengths = np.hypot(sides[..., 0], sides[..., 1])
        is_corner = sides.prod(axis=0).sum(axis=1) > -lengths.prod(axis=0) / 2  # they are under 120° apart
        reach = np.maximum(np.where(is_corner, 2, 1) * lengths.max(axis=0), radii[rest]) + _CORNER_SLACK
        is_joined[rest] = _are_joined_within(mesh, one["cell"][rest], other["cell"][rest], middles[rest], reach)
    return np.asarray(is_joined)


def _are_joined_within(mesh: Navmesh, starts: Ints, ends: Ints, middles: Floats, reach: Floats) -> Mask:
    """True for the pairs of cells that are joined by portals which all come within `reach` of the pair's middle."""
    cells, count = mesh.cells, len(mesh.cells.cells)
    pairs, near = mesh.places_near(middles, float(reach.max()) + 1)
    nodes, sides = np.sort(pairs * count + near["cell"]), cells.cells["sides"][near["cell"]]
    edges, pairs = ranges(cells.cells["first"][near["cell"]], sides), pairs.repeat(sides)
    twins = cells.edges["twin"][edges]
    is_portal = (twins != NONE) & (_distances(middles[pairs], *cells.segments(edges)) <= reach[pairs])
    steps = pairs[is_portal, None] * count + cells.edges["cell"][np.column_stack([edges, twins])[is_portal]]
    labels, firsts = components(len(nodes), np.searchsorted(nodes, steps)), np.arange(len(starts)) * count
    return np.asarray(labels[np.searchsorted(nodes, firsts + starts)] == labels[np.searchsorted(nodes, firsts + ends)])


def _distances(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """Returns how far each point is from its segment, seen from above."""
    along, offsets = (ends - starts)[:, :2], points - starts[:, :2]
    shares = ((offsets * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-300)).clip(0, 1)
    return np.asarray(np.hypot(*(offsets - shares[:, None] * along).T))
