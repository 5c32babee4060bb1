"""Lays a logged path on its navmesh, so that it can be measured in the same way as the shortest one."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pathviz.records import NONE, Floats, Ints, Table, joined
from pathviz.search.mesh.layout import layout_of
from pathviz.search.mesh.path import MeshPath
from pathviz.search.mesh.shortest import shortest_lengths, shortest_path
from pathviz.timeline.frames import UnitRow
from pathviz.timeline.paths import PathRecord
from pathviz.world.mesh.navmesh import Navmesh, points_of, with_heights
from pathviz.world.mesh.queries import MeshPlace

# In metres. A logged number is rounded, and a unit is a little way along its path by the time that a frame shows it.
_ROUNDING, _NEAR = 0.02, 0.5
_HEADING_DIGITS = 3  # two legs whose directions agree to this many decimals make no turn
_GRAZING = 0.01  # of a leg's length; a leg may cut a corner by this much and still be on the mesh


@dataclass(frozen=True, eq=False)
class LoggedRoute:
    places: Table[MeshPlace]  # the waypoints, and the unit and its goal if the log has left those out
    corridor: Ints | None  # as logged
    length: float
    is_cut_short: bool  # only its next corners were logged, so the rest is taken to be the shortest way to the goal
    leaves_mesh: bool


def lay_on_mesh(mesh: Navmesh, path: PathRecord, unit: UnitRow | None) -> LoggedRoute:
    """Returns a path as places on a mesh. `unit` is the unit's row in the first frame that has the path.

    Some engines give only the next few corners. So an end that lies on a corner of the mesh is joined to the unit or to
    its goal. Any other end is the true one, even if it is away from those: the path may be a whole group's.
    """
    places = _waypoint_places(mesh, path, np.nan if unit is None else unit.z)
    before, after = places[:0], places[:0]
    if unit is not None:
        before = _missing_start(mesh, places, unit)
        after = after if path.is_partial else _missing_goal(mesh, places, unit)
    places = joined(MeshPlace, [before, places, after]).copy()
    points = points_of(places)
    walked = shortest_lengths(mesh, places[:-1], places[1:]).lengths
    level, straight = (np.linalg.norm(np.diff(points[:, :axes], axis=0), axis=1) for axes in (2, 3))
    if len(after):
        straight[-1] = walked[-1]
    is_blocked = walked > straight * (1 + _GRAZING) + _ROUNDING * mesh.metre
    leaves_mesh = is_blocked.any() or (places["outside"][1:-1] > _NEAR * mesh.metre).any()
    length = np.clip(walked, level, straight).sum()  # a leg that is a link counts with its height, and a slope does not
    return LoggedRoute(places, path.corridor, float(length), len(after) > 0, bool(leaves_mesh))


def _waypoint_places(mesh: Navmesh, path: PathRecord, unit_height: float) -> Table[MeshPlace]:
    """Locates the waypoints. One with no height is on the floor that is the shortest walk from the one before."""
    points = with_heights(path.waypoints if path.heights is None else np.column_stack([path.waypoints, path.heights]))
    if np.isnan(points[0, 2]):
        points[0, 2] = unit_height
    places = mesh.locate(points)
    if mesh.is_flat:
        return places
    for number in 1 + np.flatnonzero(np.isnan(points[1:, 2])):
        floors = mesh.places_near(points[number], _ROUNDING * mesh.metre)[1]
        if len(floors) and np.ptp(floors["z"]) > mesh.tolerances.step:
            walks = shortest_lengths(mesh, places[np.full(len(floors), number - 1)], floors).lengths
            places[number] = floors[int(walks.argmin())]
    return places


def _missing_start(mesh: Navmesh, places: Table[MeshPlace], unit: UnitRow) -> Table[MeshPlace]:
    """Returns the unit's place if the path begins at a corner that the unit has yet to reach, and else no place."""
    if not _is_at_corner(mesh, places[0]):
        return places[:0]
    own, first_leg = mesh.locate([(unit.x, unit.y, unit.z)]), points_of(places[:2])
    to_ends = np.linalg.norm(first_leg - points_of(own), axis=1)
    is_away = to_ends.sum() > np.linalg.norm(first_leg[-1] - first_leg[0]) + _NEAR * mesh.metre
    is_in_sight = shortest_lengths(mesh, own, places[:1]).lengths[0] <= to_ends[0] + _ROUNDING * mesh.metre
    return own if is_away and is_in_sight else own[:0]


def _missing_goal(mesh: Navmesh, places: Table[MeshPlace], unit: UnitRow) -> Table[MeshPlace]:
    """Returns the goal's place if the path stops at a corner on the way there, and else no place."""
    if not _is_at_corner(mesh, places[-1]):
        return places[:0]
    goal = mesh.locate([(unit.goal_x, unit.goal_y, unit.goal_z)])
    rest = shortest_lengths(mesh, places[-1:], goal).lengths[0]
    return goal if np.fmax(unit.goal_range, _NEAR * mesh.metre) < rest < np.inf else goal[:0]


def _is_at_corner(mesh: Navmesh, place: MeshPlace) -> bool:
    """True if a path could turn here: at the corner of a wall, or at an end of a link."""
    cell, layout = mesh.cells.cells[place.cell], layout_of(mesh)
    edges = layout.edges[cell.first : cell.first + cell.sides]
    x, y = (
        np.concatenate([edges[axis][edges["is_corner"] != 0], layout.links[axis], layout.links[f"to_{axis}"]])
        for axis in "xy"
    )
    return bool((np.hypot(x - place.x, y - place.y) <= _ROUNDING * mesh.metre).any())


def walk_of(mesh: Navmesh, route: LoggedRoute) -> MeshPath | None:
    """Returns the way through the cells that a route takes, or None if one of its legs cannot be walked."""
    legs = [shortest_path(mesh, start, end) for start, end in pairwise(_with_wider_turns(mesh, route.places))]
    found = [leg for leg in legs if leg is not None]
    if len(found) < len(legs):
        return None
    cells, portals, spans = (
        np.concatenate([getattr(leg, name) for leg in found]) for name in ("cells", "portals", "spans")
    )
    entries = np.flatnonzero(np.diff(cells, prepend=NONE) != 0)
    points = np.concatenate([found[0].points[:1], *(leg.points[1:] for leg in found)])
    is_link = np.concatenate([leg.is_link for leg in found])
    length, spans = sum(leg.length for leg in found), np.add.reduceat(spans, entries)
    return MeshPath(mesh, length, points, is_link, cells[entries], portals[entries], spans)


def _with_wider_turns(mesh: Navmesh, places: Table[MeshPlace]) -> Table[MeshPlace]:
    """Moves each turn a little outwards. A path turns round what it avoids, so this shows on which side it passes."""
    points = places["x"] + 1j * places["y"]
    headings = np.sign(np.diff(points))
    outwards = np.pad(np.sign(np.round(headings[:-1] - headings[1:], _HEADING_DIGITS)), 1)
    moved = points + outwards * _ROUNDING * mesh.metre
    ends, wider = mesh.walk(places, np.column_stack([moved.real, moved.imag])), places.copy()
    has_room = ends["has_arrived"] != 0
    for name, values in (("x", moved.real), ("y", moved.imag), ("cell", ends["cell"])):
        wider[name][has_room] = values[has_room]
    return wider


def cost_of(path: MeshPath) -> float:
    """Returns a path's length with area costs. Along the border of two areas, it pays for the cheaper one."""
    legs = np.linalg.norm(np.diff(path.points[:, :2], axis=0), axis=1) * ~path.is_link
    along, middles = np.append(0, legs.cumsum()), path.spans.cumsum() - path.spans / 2
    points = np.column_stack([np.interp(middles, along, axis) for axis in path.points.T])
    all_costs = path.mesh.cells.cells["cost"]
    costs, (spans, cells) = all_costs[path.cells], cells_touching(path.mesh, points)
    np.minimum.at(costs, spans, all_costs[cells])
    return path.length + float(path.spans @ (costs - 1))


def cells_touching(mesh: Navmesh, points: Floats) -> tuple[Ints, Ints]:
    """Returns the indices of points, and for each a cell of the point's own floor that it is in or on the edge of."""
    which, places = mesh.places_near(points, _ROUNDING * mesh.metre)
    is_same_floor = np.abs(places["z"] - points[which, 2]) < mesh.headroom
    return which[is_same_floor], places["cell"][is_same_floor]
