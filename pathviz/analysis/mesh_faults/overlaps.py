"""Finds polygons that cover the same ground at the same height. A bridge does not overlap the ground under it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck, from_zero, greatest_of_each, no_lines
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints, Mask, Record, Table
from pathviz.world.graphs import components
from pathviz.world.mesh.box_tree import FINISHED, ROOT, node_after
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import points_of
from pathviz.world.mesh.queries import height_in_cell

_SAME_HEIGHT = 0.3  # metres
_ENOUGH = 8  # overlaps of one cell
_WORK, _LEAST_WORK_EACH = 300_000_000, 3000  # comparisons of a corner with an edge: for a mesh, and for one cell
_EFFECT = "so a unit there may be placed on the wrong one, and find no path or a longer one"


class CellOverlap(Record):
    """The deepest overlap of a cell."""

    other: int  # the other cell, or NONE
    depth: float  # how far one must move for the two to be clear of each other
    x: float
    y: float
    z: float
    is_unfinished: int  # there were too many other cells to look at


class OverlappingPairs(NamedTuple):
    polygons: Ints
    depths: Floats
    places: Floats

    def only(self, which: Mask) -> "OverlappingPairs":
        return OverlappingPairs(self.polygons[which], self.depths[which], self.places[which])


def overlapping_pairs(check: MeshCheck) -> OverlappingPairs:
    """Returns each polygon that overlaps others, paired with the one that it overlaps most."""
    cells = check.mesh.cells
    found, firsts = CellOverlap.table(len(cells.cells)), cells.cells["first"]
    corners = cells.corners
    lows, highs = (extreme.reduceat(corners, firsts) for extreme in (np.minimum, np.maximum))
    work = max(_WORK // max(len(found), 1), _LEAST_WORK_EACH)
    _find_overlaps(cells, np.hstack([lows, highs]), check.slight, _SAME_HEIGHT * check.metre, work, found)
    if found["is_unfinished"].any():
        check.unfinished.add("overlapping_polygons")
    own = np.flatnonzero(found["other"] != NONE)
    polygons = cells.cells["polygon"][np.column_stack([own, found["other"][own]])]
    return OverlappingPairs(polygons, found["depth"][own], points_of(found[own]))  # type: ignore[arg-type]


def overlaps_of(check: MeshCheck, pairs: OverlappingPairs) -> list[Faults]:
    """Returns a fault for each set of polygons that overlap each other."""
    faults = from_zero(components(len(check.mesh.polygons), pairs.polygons)[pairs.polygons[:, 0]])
    deepest, shapes = greatest_of_each(faults, pairs.depths), check.shapes[pairs.polygons]
    depths, are_copies = pairs.depths[deepest], np.bincount(faults, shapes[:, 0] != shapes[:, 1]) == 0
    overlaps = Faults(
        "overlapping_polygons",
        "partly",
        lambda fault: f"{{}} overlap by {check.length(depths[fault])} on one floor, {_EFFECT}",
        pairs.places[deepest],
        depths,
        Grouped.distinct(faults, pairs.polygons),
        no_lines(),
    )
    copies = replace(overlaps, cause="duplicate", text=lambda _: f"{{}} are copies of one polygon, {_EFFECT}")
    return [overlaps.only(~are_copies), copies.only(are_copies)]


@kernel
def _find_overlaps(
    mesh: Cells, boxes: Floats, slight: float, same_height: float, most_work: int, found: Table[CellOverlap]
) -> None:
    """Fills in each cell's deepest overlap. `boxes` has each cell's lowest x, y and height, and then its highest."""
    for cell in range(len(found)):
        left, top, right, bottom = boxes[cell, 0], boxes[cell, 1], boxes[cell, 3], boxes[cell, 4]
        low, high = boxes[cell, 2] - same_height, boxes[cell, 5] + same_height
        found[cell].other, number, work, count = NONE, ROOT, 0, 0
        while number != FINISHED and count < _ENOUGH and work <= most_work:
            node = mesh.tree[number]
            is_near = node.left < right and left < node.right and node.top < bottom and top < node.bottom
            if is_near and 2 * number < len(mesh.tree):
                number *= 2
                continue
            other, number, work = node.entry, node_after(number), work + 1
            if not is_near or other == NONE or boxes[other, 2] > high or boxes[other, 5] < low:
                continue
            if mesh.cells[other].polygon != mesh.cells[cell].polygon:
                work += mesh.cells[cell].sides * mesh.cells[other].sides
                if work <= most_work:
                    count += _note_overlap(mesh, cell, other, slight, same_height, found[cell])
        found[cell].is_unfinished = work > most_work and count == 0


@inner
def _note_overlap(mesh: Cells, cell: int, other: int, slight: float, same_height: float, deepest: CellOverlap) -> bool:
    """Returns True if two cells overlap, and keeps that in `deepest` if it is the deepest so far."""
    depth = _depth_behind_edges(mesh, cell, other, slight)
    if depth > slight:
        depth = min(depth, _depth_behind_edges(mesh, other, cell, slight))
    if depth <= slight:
        return False
    ours, theirs = _outline_inside(mesh, cell, other), _outline_inside(mesh, other, cell)
    x, y = (ours[0] + theirs[0]) / (ours[2] + theirs[2]), (ours[1] + theirs[1]) / (ours[2] + theirs[2])
    z = height_in_cell(mesh, cell, x, y)
    if not abs(z - height_in_cell(mesh, other, x, y)) <= same_height:
        return False
    if depth > deepest.depth:
        deepest.other, deepest.depth, deepest.x, deepest.y, deepest.z = other, depth, x, y, z
    return True


@inner
def _depth_behind_edges(mesh: Cells, cell: int, other: int, enough: float) -> float:
    """Returns the least distance by which `other` reaches past an edge of `cell`. It stops at one under `enough`."""
    first, others, least = mesh.cells[cell].first, mesh.cells[other].first, math.inf
    for edge in range(first, first + mesh.cells[cell].sides):
        start, reach = mesh.edges[edge], -math.inf
        side_x, side_y = mesh.edges[start.following].x - start.x, mesh.edges[start.following].y - start.y
        for corner in range(others, others + mesh.cells[other].sides):
            reach = max(reach, side_x * (mesh.edges[corner].y - start.y) - side_y * (mesh.edges[corner].x - start.x))
        if side_x != 0 or side_y != 0:
            least = min(least, reach / math.sqrt(side_x * side_x + side_y * side_y))
        if least <= enough:
            break
    return least


@inner
def _outline_inside(mesh: Cells, cell: int, other: int) -> tuple[float, float, float]:
    """Adds up the pieces of a cell's edges that are in another cell: their x and y times their length, and length."""
    first, others, x, y, total = mesh.cells[cell].first, mesh.cells[other].first, 0.0, 0.0, 0.0
    for edge in range(first, first + mesh.cells[cell].sides):
        start, low, high = mesh.edges[edge], 0.0, 1.0
        dx, dy = mesh.edges[start.following].x - start.x, mesh.edges[start.following].y - start.y
        for limit in range(others, others + mesh.cells[other].sides):
            corner = mesh.edges[limit]
            side_x, side_y = mesh.edges[corner.following].x - corner.x, mesh.edges[corner.following].y - corner.y
            inside, rate = side_x * (start.y - corner.y) - side_y * (start.x - corner.x), side_x * dy - side_y * dx
            if rate > 0:
                low = max(low, -inside / rate)
            elif rate < 0:
                high = min(high, -inside / rate)
            elif inside < 0:
                high = 0.0
        if high > low:
            length, middle = (high - low) * math.hypot(dx, dy), (low + high) / 2
            x, y, total = x + (start.x + middle * dx) * length, y + (start.y + middle * dy) * length, total + length
    return x, y, total
