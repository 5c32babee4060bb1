"""Turns a hexagonal or staggered Tiled map into a mesh, with a polygon for each open cell, in the map's pixels."""

import re
from pathlib import Path

import numpy as np

from pathviz.errors import error_at
from pathviz.formats.maps.tiled.cells import TILE_BITS
from pathviz.formats.maps.tiled.document import TiledLayer, TiledMap
from pathviz.formats.maps.tiled.properties import Properties
from pathviz.formats.meshes.checks import check_points, check_size
from pathviz.records import Floats, Mask
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import SHARED, Polygons

_COST_NAME = re.compile(r"((move|movement|travel)[ _-]?)?cost")
_LOWEST_COST, _HIGHEST_COST = 1e-3, 1e9


def mesh_of_cells(path: Path, document: TiledMap, is_open: Mask, layers: list[TiledLayer]) -> Navmesh:
    """Returns the open cells as a mesh. A polygon's id is its cell's index, row by row, and each cost is an area."""
    assert document.stagger is not None
    if (side := document.stagger.side) > (length := document.stagger.size[document.stagger.axis]):
        raise error_at(path, None, f'"hexsidelength" is {side}, which is more than a cell\'s {length} pixels')
    advice = "Give --as-squares to read it as tiles"
    check_size(lambda cause: error_at(path, None, f"{cause}. {advice}"), polygons=int(is_open.sum()))
    if not is_open.any():
        raise error_at(path, None, "every cell of this map blocks, so it has no mesh")
    cells = np.argwhere(is_open)[:, ::-1] + document.box[:2]
    outline = document.stagger.outline
    points = (document.stagger.top_lefts(cells)[:, None] + outline).reshape(-1, 2)
    check_points(points, lambda _, cause: error_at(path, None, cause))
    given = _costs(document, layers, is_open.shape)[is_open]
    if np.isnan(given).any():
        x, y = cells[np.isnan(given).argmax()]
        cause = f"the cost of cell ({x}, {y}) should be a number from {_LOWEST_COST} to {_HIGHEST_COST:,.0f}"
        raise error_at(path, None, f"{cause}. If it marks a wall, give --property cost=VALUE")
    costs, areas = np.unique(given, return_inverse=True)
    corners, counts = np.column_stack([points, np.zeros(len(points))]), np.full(len(cells), len(outline))
    polygons = Polygons.of(corners, counts, SHARED, areas, np.flatnonzero(is_open))
    area_costs = {area: cost for area, cost in enumerate(costs.tolist()) if cost != 1}
    return Navmesh((polygons,), float(min(document.stagger.size)), area_costs=area_costs)


def _costs(document: TiledMap, layers: list[TiledLayer], shape: tuple[int, ...]) -> Floats:
    """Returns each cell's cost: that of its topmost tile that has one, by its own properties or its layer's."""
    of_tiles = {gid: cost for gid, tile in document.tiles.items() if (cost := _cost_in(tile.properties))}
    costs = np.ones(shape)
    for layer in layers:
        if layer.cells is None or not ((of_layer := _cost_in(layer.properties)) or of_tiles):
            continue
        x, y, gids = document.clipped(layer.cells)
        kinds, which = np.unique(gids & TILE_BITS, return_inverse=True)
        given = np.array([of_tiles.get(gid, of_layer) if gid else 0 for gid in kinds.tolist()], np.float64)[which]
        np.copyto(costs[y : y + gids.shape[0], x : x + gids.shape[1]], given, where=given != 0)
    return costs


def _cost_in(properties: Properties) -> float:
    """Returns the cost among some properties: 0 if they have none, and NaN if it is not a fitting number."""
    if (text := next((text for name, text in properties.items() if _COST_NAME.fullmatch(name)), None)) is None:
        return 0
    try:
        return float(text) if _LOWEST_COST <= float(text) <= _HIGHEST_COST else np.nan
    except ValueError:
        return np.nan
