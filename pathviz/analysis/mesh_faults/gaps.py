"""Finds the gaps of a mesh that are too narrow for a unit of a given radius.

    ------+       +------      A gap is a straight line over the mesh, from a corner to the nearest point of a wall,
          |       |            where the way gets no narrower on either side. Each side must have ground enough for
          *-------*            the unit to stand on, so the corner of a room and a dent in a wall are no gaps.
         /         \\
"""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck, flat_lengths, from_zero, greatest_of_each
from pathviz.jit import kernel
from pathviz.records import NONE, Floats, Ints, Mask, Table
from pathviz.world.graphs import components
from pathviz.world.mesh.box_tree import boxes_round, build_tree, overlapping
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh, nowhere
from pathviz.world.mesh.polygons import cross
from pathviz.world.mesh.queries import MeshPlace, project_points

_MOST_PAIRS, _LEAST_PAIRS_EACH = 3_000_000, 8  # of a corner and a wall near it: for a mesh, and for one corner
_ALMOST = 0.999  # walks start and end this much of the way to a corner, where rounding cannot stop them
_WAY_ROUND = 4  # a gap with a way round it is as bad as one that shuts off a square of this many widths
_MOST_NEIGHBOURS = 16  # lines that one line is merged with


class _WallLoops:
    """The walls of a mesh, which run in closed loops round it and round its holes."""

    def __init__(self, cells: Cells) -> None:
        self.edges, vertices = cells.walls, cells.edges["vertex"]
        self.starts, self.ends = cells.segments(self.edges)
        self.sides = (self.ends - self.starts)[:, :2]
        self.pieces = cells.cells["piece"][cells.edges["cell"][self.edges]]
        leaving = np.zeros(len(vertices), np.int64)
        leaving[vertices[self.edges]] = np.arange(len(self.edges))
        self.following = leaving[vertices[cells.edges["following"][self.edges]]]
        self.previous = np.argsort(self.following)
        self._loops, self._ranks = np.full((2, len(self.edges)), NONE)
        self._origin, self._swept = self.starts[:1], np.zeros(len(self.edges))
        triangles = self._triangles(self.starts, self.ends)
        _follow_loops(self.following, triangles, self._loops, self._ranks, self._swept)
        self._areas = np.bincount(self._loops, triangles)  # negative for a hole

    def _triangles(self, starts: Floats, ends: Floats) -> Floats:
        return cross(starts - self._origin, ends - self._origin) / 2

    def smaller_sides(self, corners: Ints, walls: Ints, points: Floats, rounding: float) -> Floats:
        """Returns the area that each line from a wall's start to a point of another wall shuts in, or infinity."""
        whole, ahead = self._areas[self._loops[corners]], self._swept[walls] - self._swept[corners]
        ahead += self._triangles(self.starts[walls], points) + self._triangles(points, self.starts[corners])
        # If the loop's first wall lies between the two, this is the other side's area with its sign changed.
        sides = np.where(self._ranks[walls] >= self._ranks[corners], [ahead, whole - ahead], [-ahead, whole + ahead])
        sides[(sides < -rounding) | (self._loops[corners] != self._loops[walls])] = np.inf
        return np.asarray(sides.min(axis=0))


@kernel
def _follow_loops(following: Ints, areas: Floats, loops: Ints, ranks: Ints, swept: Floats) -> None:
    """Gives each wall the first wall of its loop, its own rank in the loop, and the sum of the earlier `areas`."""
    for first in range(len(following)):
        wall, rank, total = first, 0, 0.0
        while loops[wall] == NONE:
            loops[wall], ranks[wall], swept[wall] = first, rank, total
            wall, rank, total = following[wall], rank + 1, total + areas[wall]


class _Narrows(NamedTuple):
    """Lines from the start of one wall to the nearest point of another."""

    corners: Ints
    walls: Ints
    lines: Floats  # indexed [line, start or end, axis]

    def only(self, which: Mask) -> "_Narrows":
        return _Narrows(self.corners[which], self.walls[which], self.lines[which])


def find_narrow_gaps(check: MeshCheck, radius: float) -> Faults:
    """Returns a fault for each gap. The mesh is narrower than the level by its own agent radius on each side."""
    mesh, margin = check.mesh, 2 * (check.mesh.agent_radius or 0)
    loops, needed = _WallLoops(mesh.cells), 2 * radius - margin
    narrows = _local_narrows(check, loops, needed - check.slight)
    room = loops.smaller_sides(narrows.corners, narrows.walls, narrows.lines[:, 1], check.slight * needed)
    is_gap = room >= np.pi * (needed / 2) ** 2
    cells = _cells_under(mesh, loops, narrows.only(is_gap))
    is_gap[is_gap] = cells != NONE
    narrows, lines = narrows.only(is_gap), narrows.lines[is_gap]
    faults, widths = _gaps_of(mesh, loops, narrows, needed), flat_lengths(lines[:, 1] - lines[:, 0]) + margin
    narrowest = greatest_of_each(faults, -np.round(widths / check.slight))

    def text(fault: int) -> str:
        width, size = check.length(widths[narrowest[fault]]), check.length(radius)
        return f"the gap at {{}} is {width} wide, so a unit of radius {size} does not fit, but may be sent there"

    polygons = Grouped.distinct(faults, mesh.cells.cells["polygon"][cells[cells != NONE]])
    places, shut_off = lines[narrowest].mean(axis=1), room[is_gap][narrowest]
    harms = np.where(np.isinf(shut_off), (_WAY_ROUND * needed) ** 2, shut_off)
    return Faults("narrow_gap", "", text, places, harms, polygons, Grouped(faults, lines))


def _local_narrows(check: MeshCheck, loops: _WallLoops, width: float) -> _Narrows:
    """Returns the lines under this width that get no shorter if either end slides along its walls."""
    most = max(_MOST_PAIRS // max(len(loops.edges), 1), _LEAST_PAIRS_EACH)
    tree = build_tree(boxes_round(loops.starts, loops.ends))
    corners, walls = overlapping(tree, boxes_round(loops.starts, loops.starts, max(width, 0)), most).T
    if np.bincount(corners).max(initial=0) >= most:
        check.unfinished.add("narrow_gap")
    is_joined = loops.pieces[corners] == loops.pieces[walls]
    corners, walls = corners[is_joined], walls[is_joined]
    sides, offsets = loops.sides[walls], (loops.starts[corners] - loops.starts[walls])[:, :2]
    shares = ((offsets * sides).sum(axis=1) / (sides**2).sum(axis=1)).clip(0, 1)
    across = sides * shares[:, None] - offsets
    lengths = flat_lengths(across)
    is_short = (lengths > check.slight) & (lengths < width) & (cross(sides, offsets) > 0)
    corners, walls = corners[is_short], walls[is_short]
    shares, across, lengths = shares[is_short], across[is_short], lengths[is_short]

    def lead_nearer(ways: Floats) -> Mask:
        return np.asarray((ways * across).sum(axis=1) > check.slight * lengths)

    can_shorten = lead_nearer(loops.sides[corners]) | lead_nearer(-loops.sides[loops.previous[corners]])
    can_shorten |= (shares == 0) & lead_nearer(loops.sides[loops.previous[walls]])
    can_shorten |= (shares == 1) & lead_nearer(-loops.sides[loops.following[walls]])
    points = loops.starts[walls] + (loops.ends - loops.starts)[walls] * shares[:, None]
    return _Narrows(corners, walls, np.stack([loops.starts[corners], points], axis=1)).only(~can_shorten)


def _cells_under(mesh: Navmesh, loops: _WallLoops, narrows: _Narrows) -> Ints:
    """Returns the cell at each line's middle, or NONE if the line cannot be walked from its wall to its corner."""
    corners, points, walls = narrows.lines[:, 0], narrows.lines[:, 1], narrows.walls
    places = nowhere(len(walls))
    places["cell"] = mesh.cells.edges["cell"][loops.edges[walls]]
    off_corners = _ALMOST * points + (1 - _ALMOST) * (loops.starts[walls] + loops.ends[walls]) / 2
    places["x"], places["y"] = off_corners[:, :2].T
    middles = _walked(mesh, places, (corners + points) / 2)
    ends = _walked(mesh, middles, points + _ALMOST * (corners - points))
    is_at_corner = (ends["cell"] != NONE) & (np.abs(ends["z"] - corners[:, 2]) <= mesh.tolerances.step)
    return np.where(is_at_corner, middles["cell"], NONE)


def _walked(mesh: Navmesh, starts: Table[MeshPlace], targets: Floats) -> Table[MeshPlace]:
    """Returns where straight walks arrive. One that meets a wall gets the cell NONE."""
    walks, places = mesh.walk(starts, targets[:, :2]), nowhere(len(starts))
    has_arrived = walks["has_arrived"] != 0
    arrived = places[has_arrived]
    arrived["cell"] = walks["cell"][has_arrived]
    project_points(mesh.cells, targets[has_arrived], arrived)
    places[has_arrived] = arrived
    return places


def _gaps_of(mesh: Navmesh, loops: _WallLoops, narrows: _Narrows, width: float) -> Ints:
    """Numbers the gaps. Lines are of one gap if they run between the same two walls, or are close on one floor."""
    corners, walls, lines = narrows
    is_at_start, is_at_end = ((lines[:, 1] == points[walls]).all(axis=1) for points in (loops.starts, loops.ends))
    beside = np.where(is_at_start, loops.previous[walls], np.where(is_at_end, loops.following[walls], walls))
    ours, theirs = np.array([corners, loops.previous[corners]])[:, None], np.array([walls, beside])
    between = from_zero((np.minimum(ours, theirs) * len(loops.edges) + np.maximum(ours, theirs)).ravel())
    by_walls = np.column_stack([np.tile(np.arange(len(lines)), 4), len(lines) + between])
    middles = lines.mean(axis=1)
    boxes = boxes_round(middles, middles, width / 4)
    close = overlapping(build_tree(boxes), boxes, _MOST_NEIGHBOURS)
    close = close[np.abs(np.diff(middles[close, 2]))[:, 0] <= mesh.tolerances.step]
    return from_zero(components(5 * len(lines), np.concatenate([by_walls, close]))[: len(lines)])
