"""A unit's corridor of polygons, and the funnel that finds its next corner.

The funnel starts at the unit and narrows through one portal after another. When one side would cross the other, the
other's end is the next corner of the shortest path within the corridor.

    unit <  |   |   |  <- portals
"""

import math
from collections import deque
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pathviz.draw.colors import INK, ORANGE, SKY, YELLOW, rgba
from pathviz.draw.floor_paths import along_floor, cells_crossed
from pathviz.draw.legend import explained_by
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.navmesh import fill_cells
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import NONE, Floats, Ints, Table, ranges
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.polylines import points_with_heights
from pathviz.world.mesh.cells import MeshEdge
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.polygons import cross

_AHEAD, _BEHIND, _PORTAL, _FUNNEL = "#7fe3ff50", "#7fe3ff20", "#123a52", "#f0e44260"
_RECEDED = 0.35  # of its usual strength, while a finding stands out
_MOST_UNITS = 8
_LONGEST_GAP = 64  # cells that are searched to join two that a path passes between at a corner
_MOST_PORTALS = 256  # that the funnel looks through


class Corridor(NamedTuple):
    cells: Ints
    ranks: Ints  # of each cell: the place of its polygon in the corridor
    portals: Floats  # [rank, left or right, axis]: from each polygon to the next, or NaN if they do not touch


class Funnel(NamedTuple):
    left: Floats
    right: Floats
    corner: Floats | None  # None if the portals run out before it closes


@lru_cache(2 * _MOST_UNITS)
def corridor_of(mesh: Navmesh, path: PathRecord, start: tuple[float, ...]) -> Corridor:
    """Returns a path's logged corridor, or else the cells that it crosses on its way from the point `start`."""
    if (logged := _logged_cells(mesh, path)) is not None:
        cells, ranks = logged
    else:
        cells = _joined(mesh, _cells_of_path(mesh, path, start))
        ranks = np.arange(len(cells))
    return Corridor(cells, ranks, _portals(mesh, cells, ranks))


def _logged_cells(mesh: Navmesh, path: PathRecord) -> tuple[Ints, Ints] | None:
    """Returns the cells of the logged polygons, with their ranks, unless their ids name none or several."""
    if path.corridor is None:
        return None
    ids, polygons = mesh.polygons.ids, mesh.cells.cells["polygon"]
    known = ids[np.isin(ids, path.corridor)]
    if not len(known) or len(np.unique(known)) < len(known):
        return None
    listed, cells = path.corridor[np.isin(path.corridor, known)], np.flatnonzero(np.isin(ids[polygons], known))
    order = np.argsort(listed, kind="stable")
    return cells, order[np.searchsorted(listed[order], ids[polygons[cells]])]


def _cells_of_path(mesh: Navmesh, path: PathRecord, start: tuple[float, ...]) -> Ints:
    points = points_with_heights(path.waypoints, path.heights)
    return cells_crossed(mesh, np.vstack([start, points]))  # a logged path often leaves out where it starts


def _edges_of(mesh: Navmesh, cell: int) -> Table[MeshEdge]:
    return mesh.cells.edges[mesh.cells.cells[cell].first :][: mesh.cells.cells[cell].sides]


def _joined(mesh: Navmesh, cells: Ints) -> Ints:
    """Adds the cells that lie between two which only share a corner, and takes out any loop."""
    joined = dict.fromkeys(cells[:1].tolist())
    for before, after in pairwise(cells.tolist()):
        for cell in _cells_on_the_way(mesh, before, after):
            while cell in joined:
                joined.popitem()
            joined[cell] = None
    return np.array(list(joined), np.int64)


def _cells_on_the_way(mesh: Navmesh, start: int, goal: int) -> list[int]:
    """Returns the fewest cells from after `start` to `goal` that touch the goal, or only the goal if none do."""
    edges = mesh.cells.edges
    own_edges = partial(_edges_of, mesh)
    corners, ways, queue = set(own_edges(goal)["vertex"].tolist()), {start: list[int]()}, deque([start])
    while queue and goal not in ways and len(ways) < _LONGEST_GAP:
        twins = own_edges(cell := queue.popleft())["twin"]
        for other in edges["cell"][twins[twins != NONE]].tolist():
            if other not in ways and not corners.isdisjoint(own_edges(other)["vertex"].tolist()):
                ways[other] = [*ways[cell], other]
                queue.append(other)
    return ways.get(goal, [goal])


def _portals(mesh: Navmesh, cells: Ints, ranks: Ints) -> Floats:
    edges, rows = mesh.cells.edges, mesh.cells.cells[cells]
    rank_of = np.full(len(mesh.cells.cells), NONE)
    rank_of[cells] = ranks
    own = ranges(rows["first"], rows["sides"])
    own = own[edges["twin"][own] != NONE]
    own = own[rank_of[edges["cell"][edges["twin"][own]]] == rank_of[edges["cell"][own]] + 1]
    (lefts, rights), rank = mesh.cells.segments(own), rank_of[edges["cell"][own]]
    ways = np.zeros((ranks.max(initial=0), 3))
    np.add.at(ways, rank, rights - lefts)  # a portal may be several edges in a line, and only its ends count
    portals = np.full((len(ways), 2, 3), np.nan)
    for side, ends, sign in ((0, lefts, -1), (1, rights, 1)):
        order = np.argsort(sign * (ends * ways[rank]).sum(axis=1))
        portals[rank[order], side] = ends[order]
    return portals


def funnel_through(apex: Floats, portals: Floats) -> Funnel:
    """Narrows a funnel from a point through portals, each given as its left end and its right, until it closes."""
    offsets, left, right = portals - apex, 0, 0
    for i in range(1, len(portals)):
        if cross(offsets[right, 1], offsets[i, 1]) <= 0:
            if cross(offsets[left, 0], offsets[i, 1]) < 0:
                return Funnel(portals[left, 0], portals[right, 1], portals[left, 0])
            right = i
        if cross(offsets[left, 0], offsets[i, 0]) >= 0:
            if cross(offsets[right, 1], offsets[i, 0]) > 0:
                return Funnel(portals[left, 0], portals[right, 1], portals[right, 1])
            left = i
    return Funnel(portals[left, 0], portals[right, 1], None)


class _UnitInCorridor(NamedTuple):
    corridor: Corridor
    rank: int  # of the polygon that the unit is in
    point: Floats  # where it is, on the floor
    end: Floats  # of its path


def _selected_corridors(scene: Scene, mesh: Navmesh) -> list[_UnitInCorridor]:
    rows = scene.selected_rows[scene.units["path"][scene.selected_rows] != NONE][:_MOST_UNITS]
    found, places = [], mesh.locate(scene.feet(rows))
    for row, cell, point in zip(rows.tolist(), places["cell"].tolist(), points_of(places), strict=True):
        path = scene.timeline.paths[scene.units[row].path]
        then = scene.timeline.at(path.time).unit(scene.units[row].id)
        then = scene.units[row] if then is None else then
        start = then.x, then.y, math.nan if math.isnan(then.z) else then.z  # only this NaN equals itself in a cache
        corridor = corridor_of(mesh, path, start)
        if len(corridor.cells):
            rank = corridor.ranks[_nearest(mesh, corridor.cells, cell, point)]
            found.append(
                _UnitInCorridor(corridor, int(rank), point, points_with_heights(path.waypoints, path.heights)[-1])
            )
    return found


def _nearest(mesh: Navmesh, cells: Ints, cell: int, point: Floats) -> int:
    """Returns the index in `cells` of a unit's own cell, or of the nearest if it has been pushed out of them."""
    rows = mesh.cells.cells[cells]
    corners = mesh.cells.segments(ranges(rows["first"], rows["sides"]))[0]
    distances = np.minimum.reduceat(np.linalg.norm(corners - point, axis=1), rows["sides"].cumsum() - rows["sides"])
    return int(np.where(cells == cell, -1, distances).argmin())


def _draw_corridors(draw: Draw, scene: Scene) -> None:
    if (mesh := scene.mesh) is not None:
        for (cells, ranks, _), rank, _, _ in _selected_corridors(scene, mesh):
            for entry, is_own in zip(CORRIDOR.legend, (ranks >= rank, ranks < rank), strict=True):
                with explained_by(draw, entry):
                    fill_cells(draw, mesh, cells[is_own], rgba(entry.colors, 1 if scene.emphasis is None else _RECEDED))


def _draw_funnels(draw: Draw, scene: Scene) -> None:
    if (mesh := scene.mesh) is not None:
        for unit in _selected_corridors(scene, mesh):
            _draw_funnel(draw, mesh, unit)


def _draw_funnel(draw: Draw, mesh: Navmesh, unit: _UnitInCorridor) -> None:
    ahead = unit.corridor.portals[unit.rank :]
    draw.line(ahead[:, 0], ahead[:, 1], _PORTAL, width=1.8)
    for side, color in enumerate((SKY, ORANGE)):
        draw.circle(ahead[:, side], 0, rgba(INK, 0.8), fill=True, min_pixels=4.5)
        draw.circle(ahead[:, side], 0, color, fill=True, min_pixels=3.5)
    count = min([len(ahead), _MOST_PORTALS, *np.flatnonzero(np.isnan(ahead[:, 0, 0]))[:1].tolist()])
    portals = ahead[:count] if count < len(ahead) else np.concatenate([ahead, [[unit.end, unit.end]]])
    if not len(portals):
        return
    funnel = funnel_through(unit.point, portals)
    draw.triangles([[unit.point, funnel.left, funnel.right]], _FUNNEL)
    for end, color in ((funnel.left, SKY), (funnel.right, ORANGE)):
        lines = along_floor(mesh, np.array([unit.point, end]))
        draw.line(lines.starts, lines.ends, color, width=2)
    if funnel.corner is not None:
        draw.circle(funnel.corner, 0, YELLOW, width=2, min_pixels=9)


CORRIDOR = Overlay(
    "corridor",
    "Corridor",
    "The polygons of a selected unit's path: those that the game logged, or else those that the path crosses.",
    (LegendEntry("fill", _AHEAD, "corridor ahead"), LegendEntry("fill", _BEHIND, "behind")),
    _draw_corridors,
    is_default=True,
    needs="navmesh",
    logs=Logged.PATHS,
)
FUNNEL = Overlay(
    "funnel",
    "Funnel",
    "The portals ahead of a selected unit, and the funnel through them at the moment that it finds the next corner.",
    (
        LegendEntry("line", _PORTAL, "portal"),
        LegendEntry("dot", (SKY, ORANGE), "left, right"),
        LegendEntry("fill", _FUNNEL, "funnel"),
        LegendEntry("ring", YELLOW, "next corner"),
    ),
    _draw_funnels,
    needs="navmesh",
    logs=Logged.PATHS,
)
