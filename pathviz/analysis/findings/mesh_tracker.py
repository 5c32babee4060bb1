"""Follows each unit, and its goal, over a navmesh from frame to frame."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pathviz.analysis.ground.mesh_surface import places_at_goal
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints, Mask, Record, Table, extended
from pathviz.timeline.frames import UnitRow
from pathviz.timeline.settings import rows_by_area_rules
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.areas import barred_only, costs_under, mesh_under
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.queries import MeshPlace, locate_point, walk_line

_FEW_CELLS = 16  # that one step may cross


class MeshStep(Record):
    """A unit's latest step over the mesh."""

    is_broken: int  # it was on this mesh before, and could not have walked straight from there to here
    x: float  # where it was before
    y: float
    z: float
    was_outside: float
    way_round: float  # the length of a broken step if it bends round one corner, and otherwise infinity
    descent: float  # the height that its floor has lost


class _GoalOnMesh(Record):
    x: float  # as it was ordered
    y: float
    z: float
    reach: float
    piece: int  # of the mesh that the unit was on
    settings: int  # the unit's, which may bar it from some areas
    floor: float  # the height of the mesh at the goal; NaN if the goal has no height
    outside: float  # how far the goal is from the mesh
    has_route: int


class MeshTracker:
    """Tables by unit id. Not thread-safe."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.places, self.steps, self._goals = MeshPlace.table(0), MeshStep.table(0), _GoalOnMesh.table(0)
        self._mesh: Navmesh | None = None
        self.is_new_mesh = False
        self.furthest_outside = 0.0  # in radii
        self.broken_steps = 0

    def follow(self, mesh: Navmesh, rows: Table[UnitRow], follows_gap: bool) -> None:
        """Moves the units to their places in a frame."""
        if len(rows) and (more := int(rows[-1].id) + 1 - len(self.places)) > 0:
            more += len(self.places)
            self.places, self.steps, self._goals = (
                extended(one, more) for one in (self.places, self.steps, self._goals)
            )
            self.places["cell"][-more:] = self._goals["piece"][-more:] = NONE
        self._mesh, self.is_new_mesh = mesh, self._mesh is not None and mesh is not self._mesh
        if self.is_new_mesh or follows_gap:
            self.places["cell"] = self._goals["piece"] = NONE
        limits = mesh.headroom, mesh.tolerances.seam
        self.furthest_outside, self.broken_steps = _follow(mesh.cells, rows, self.places, self.steps, *limits)

    def own_costs(self, units: Table[UnitRow]) -> Iterator[tuple[Ints, Floats]]:
        """Yields the rows of units that have area rules, with what each pays for the ground that it is on."""
        if self._mesh is not None and len(self._mesh.cells.cells):
            for rules, rows in rows_by_area_rules(self._timeline, units["settings"]).items():
                yield rows, costs_under(self._mesh, rules, self.places["cell"][units["id"][rows]])

    def goals(self, mesh: Navmesh, units: Table[UnitRow], goals: Floats, ranges: Floats) -> Table[_GoalOnMesh]:
        """Returns what the mesh says of these units' goals. It is asked again only if the question has changed."""
        ids = units["id"]
        known, pieces = self._goals[ids], _pieces_of(mesh, self.places["cell"][ids])
        asked = np.column_stack([goals, ranges, pieces, units["settings"]])
        names = ("x", "y", "z", "reach", "piece", "settings")
        before = np.column_stack([known[name] for name in names])
        is_stale = ((asked != before) & ~(np.isnan(asked) & np.isnan(before))).any(axis=1)
        if len(rows := np.flatnonzero(is_stale)):
            places = mesh.locate(goals[rows])
            for name, column in zip(names, asked[rows].T, strict=True):
                known[name][rows] = column
            known["floor"][rows] = np.where(np.isnan(goals[rows, 2]), np.nan, places["z"])
            known["outside"][rows] = np.where(places["cell"] == NONE, 0, places["outside"])
            known["has_route"][rows] = _have_routes(mesh, places, asked[rows, :5])
            for rules, some in rows_by_area_rules(self._timeline, units["settings"][rows]).items():
                own_mesh, own = mesh_under(mesh, barred_only(rules)), rows[some]
                asked[own, 4] = _pieces_of(own_mesh, own_mesh.locate(points_of(self.places[ids[own]]))["cell"])
                known["has_route"][own] &= _have_routes(own_mesh, own_mesh.locate(goals[own]), asked[own, :5])
            self._goals[ids[rows]] = known[rows]
        return known


def _pieces_of(mesh: Navmesh, cells: Ints) -> Ints:
    return mesh.cells.cells["piece"][cells] if len(mesh.cells.cells) else np.zeros(len(cells), np.int64)


def _have_routes(mesh: Navmesh, goals: Table[MeshPlace], asked: Floats) -> Mask:
    """True for the goals that can be reached. `asked` has each one's x, y, height and range, and its unit's piece."""
    has_route = (goals["cell"] == NONE) | (_pieces_of(mesh, goals["cell"]) == asked[:, 4])
    for row in np.flatnonzero(~has_route).tolist():
        x, y, z, reach, piece = asked[row].tolist()
        has_route[row] = _pieces_that_reach(mesh, x, y, None if math.isnan(z) else z, reach)[int(piece)]
    return np.asarray(has_route)


@lru_cache(16)
def _pieces_that_reach(mesh: Navmesh, x: float, y: float, z: float | None, reach: float) -> Mask:
    return mesh.pieces_that_reach(places_at_goal(mesh, np.array([x, y, z], float), reach)[0]["cell"])


@kernel
def _follow(
    mesh: Cells, rows: Table[UnitRow], places: Table[MeshPlace], steps: Table[MeshStep], headroom: float, slack: float
) -> tuple[float, int]:
    """Returns how many radii the furthest unit is off the mesh, and how many steps are broken."""
    furthest, broken = 0.0, 0
    for i in range(len(rows)):
        row = rows[i]
        place, step = places[row.id], steps[row.id]
        step.x, step.y, step.z, step.was_outside, cell = place.x, place.y, place.z, place.outside, place.cell
        has_walked = locate_point(mesh, place, row.x, row.y, float(row.z), headroom, slack)
        step.is_broken, step.descent = cell != NONE and not has_walked, 0.0 if cell == NONE else step.z - place.z
        if step.is_broken:
            step.way_round = _length_round_corner(mesh, cell, step, place)
        furthest, broken = max(furthest, place.outside / max(row.radius, 1e-6)), broken + step.is_broken
    return furthest, broken


@inner
def _length_round_corner(mesh: Cells, cell: int, start: MeshStep, end: MeshPlace) -> float:
    """Returns the length of a way from a point in a cell to a place, round one end of the wall between them.

    Most broken steps only cut a corner, and this spares them a search.
    """
    walk, shortest = walk_line(mesh, cell, start.x, start.y, end.x, end.y, _FEW_CELLS), math.inf
    if walk.wall == NONE:
        return math.hypot(end.x - start.x, end.y - start.y) if walk.cell == end.cell else math.inf
    for edge in (walk.wall, mesh.edges[walk.wall].following):
        corner = mesh.edges[edge]
        back = walk_line(mesh, end.cell, end.x, end.y, corner.x, corner.y, _FEW_CELLS)
        if back.has_arrived and _has_vertex(mesh, back.cell, corner.vertex):
            stop_x, stop_y = start.x + (end.x - start.x) * walk.share, start.y + (end.y - start.y) * walk.share
            along_wall = math.hypot(stop_x - start.x, stop_y - start.y) + math.hypot(
                corner.x - stop_x, corner.y - stop_y
            )
            shortest = min(shortest, along_wall + math.hypot(end.x - corner.x, end.y - corner.y))
    return shortest


@inner
def _has_vertex(mesh: Cells, cell: int, vertex: int) -> bool:
    first, is_found = mesh.cells[cell].first, False
    for edge in range(first, first + mesh.cells[cell].sides):
        is_found |= mesh.edges[edge].vertex == vertex
    return is_found
