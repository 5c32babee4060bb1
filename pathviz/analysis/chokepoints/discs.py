r"""Measures open ground with discs. A disc touches a wall at one point, and grows until it touches another wall.

####|                The disc grows from the corner at *. It stops at the opposite wall, or at any nearer one.
####* .--.  |####    On a mesh, only a wall counts to which a unit could walk straight from the *,
    (      )|####    so the walls of other floors do not.
      '--'  |####
"""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.outlines import WallOutlines
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Record, Table
from pathviz.world.mesh.box_tree import FINISHED, ROOT, BoxNode, boxes_round, build_tree, node_after, squared_distance
from pathviz.world.mesh.cells import Cells, MeshCell, MeshEdge
from pathviz.world.mesh.queries import height_in_cell, walk_line

_ROUNDING, _NUDGE = 1e-6, 1e-3  # radii
_FIRST_TRY, _GROWTH = 8.0, 4.0  # in radii, and a factor. A small disc is tried first, since it has few walls to test


class Disc(Record):
    x: float  # where it touches the wall that it grows from
    y: float
    towards_x: float  # the direction of its centre
    towards_y: float
    cell: int  # of a point of the mesh just off that wall, or NONE if there is only one floor
    inside_x: float
    inside_y: float
    diameter: float
    wall: int  # the wall that stopped it, or NONE
    share: float  # where it touches that wall, from 0 at its start to 1 at its end


class _DiscObstacles(NamedTuple):
    starts: Floats
    ends: Floats
    tree: Table[BoxNode]
    radius: float  # of a unit
    step: float  # a wall is on the floor that is within this height of it


class DiscGrower:
    def __init__(self, outlines: WallOutlines, radius: float) -> None:
        self.outlines, mesh = outlines, outlines.mesh
        starts, ends = np.ascontiguousarray(outlines.starts), np.ascontiguousarray(outlines.ends)
        step = 0.0 if mesh is None else float(mesh.tolerances.step)
        self._obstacles = _DiscObstacles(starts, ends, build_tree(boxes_round(starts, ends)), float(radius), step)
        self._cells = Cells(MeshEdge.table(0), MeshCell.table(0), BoxNode.table(0)) if mesh is None else mesh.cells

    def discs_at(self, positions: Floats) -> Table[Disc]:
        """Returns a disc for each position on the outlines, ready to be grown."""
        outlines, discs = self.outlines, Disc.table(len(positions))
        points, walls = outlines.points_at(positions), (positions // 2).astype(np.int64)
        discs["x"], discs["y"], discs["cell"] = points[:, 0], points[:, 1], NONE
        if outlines.mesh is not None:
            inwards = np.where(positions % 2 < 1, outlines.bisectors[walls], outlines.normals[walls])
            points[:, :2] += _NUDGE * self._obstacles.radius * np.column_stack([np.cos(inwards), np.sin(inwards)])
            places = outlines.mesh.locate(points)
            discs["cell"], discs["inside_x"], discs["inside_y"] = places["cell"], places["x"], places["y"]
        return discs

    def grow(self, discs: Table[Disc], angles: Floats, largest: float) -> None:
        """Grows each disc in a direction, up to the diameter `largest`."""
        discs["towards_x"], discs["towards_y"] = np.cos(angles), np.sin(angles)
        _grow_discs(self._obstacles, self._cells, discs, float(largest))


@kernel
def _grow_discs(walls: _DiscObstacles, mesh: Cells, discs: Table[Disc], largest: float) -> None:
    for i in range(len(discs)):
        disc, tried = discs[i], 0.0
        disc.wall = NONE
        while disc.wall == NONE and tried < largest:
            tried = min(max(_GROWTH * tried, _FIRST_TRY * walls.radius), largest)
            disc.diameter = tried
            _shrink_to_fit(walls, mesh, disc)


@inner
def _shrink_to_fit(walls: _DiscObstacles, mesh: Cells, disc: Disc) -> None:
    number = ROOT
    while number != FINISHED:
        node, radius = walls.tree[number], disc.diameter / 2
        is_near = squared_distance(node, disc.x + radius * disc.towards_x, disc.y + radius * disc.towards_y) < radius**2
        if is_near and 2 * number < len(walls.tree):
            number *= 2
            continue
        if is_near and node.entry != NONE:
            diameter, share = _first_touch(walls, node.entry, disc)
            if diameter < disc.diameter and (disc.cell == NONE or _is_on_floor(walls, mesh, node.entry, share, disc)):
                disc.diameter, disc.wall, disc.share = diameter, node.entry, share
        number = node_after(number)


@inner
def _first_touch(walls: _DiscObstacles, wall: int, disc: Disc) -> tuple[float, float]:
    """Returns the diameter at which a disc first touches the open side of a wall, and the share of the wall there."""
    x, y = walls.starts[wall, 0] - disc.x, walls.starts[wall, 1] - disc.y
    side_x, side_y = walls.ends[wall, 0] - walls.starts[wall, 0], walls.ends[wall, 1] - walls.starts[wall, 1]
    length, rounding = math.hypot(side_x, side_y), _ROUNDING * walls.radius
    in_front = (side_y * x - side_x * y) / length
    closing = 1 - (side_x * disc.towards_y - side_y * disc.towards_x) / length
    if not (in_front > -rounding and closing > _ROUNDING):
        return math.inf, 0.0
    radius = in_front / closing  # of the disc that touches the wall's whole line
    along = ((radius * disc.towards_x - x) * side_x + (radius * disc.towards_y - y) * side_y) / length
    share = 0.0 if along < rounding else 1.0 if along > length - rounding else along / length
    x, y = x + share * side_x, y + share * side_y
    ahead = x * disc.towards_x + y * disc.towards_y
    return ((x * x + y * y) / ahead if ahead > rounding else math.inf), share


@inner
def _is_on_floor(walls: _DiscObstacles, mesh: Cells, wall: int, share: float, disc: Disc) -> bool:
    x = walls.starts[wall, 0] + share * (walls.ends[wall, 0] - walls.starts[wall, 0])
    y = walls.starts[wall, 1] + share * (walls.ends[wall, 1] - walls.starts[wall, 1])
    z = walls.starts[wall, 2] + share * (walls.ends[wall, 2] - walls.starts[wall, 2])
    short = _NUDGE * walls.radius / max(math.hypot(disc.inside_x - x, disc.inside_y - y), _NUDGE * walls.radius)
    x, y = x + short * (disc.inside_x - x), y + short * (disc.inside_y - y)
    walk = walk_line(mesh, disc.cell, disc.inside_x, disc.inside_y, x, y, len(mesh.cells) + 1)
    return walk.has_arrived and abs(height_in_cell(mesh, walk.cell, x, y) - z) <= walls.step
