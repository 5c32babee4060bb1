"""Finds *cracks*: walls that lie along each other, where the polygons were surely meant to be joined.

+-------------+      +------+ +------+
|             |      |      | |      |       A T-junction on the left, and a near miss on the right.
+------*------+      |      | |      |       The two walls of a crack are at the same height, so the edge
|      |      |      +------+ +------+       of a ledge makes none with the ground below it.
+------+------+
"""

from dataclasses import replace

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck, flat_lengths, from_zero, greatest_of_each
from pathviz.records import Floats, Ints, Mask
from pathviz.world.graphs import components
from pathviz.world.mesh.box_tree import boxes_round, build_tree, overlapping
from pathviz.world.mesh.navmesh import nowhere
from pathviz.world.mesh.polygons import cross
from pathviz.world.mesh.stitching import edge_contacts

_WIDEST = 0.5  # of a crack's length; a wider one is a small hole
_STEEPEST = 0.12  # how fast a crack may widen; one that widens faster is the sharp tip of an obstacle
_CROWD, _MOST_CROWDED = 40, 10_000  # walls near one wall, seen from above; and walls that have so many
_EFFECT = "so units cannot cross there"


def find_cracks(check: MeshCheck, is_overlapping: Mask) -> list[Faults]:
    """Returns a fault for each unbroken crack. Walls between two overlapping polygons are that fault's doing."""
    walls, stretches = _walls_along_each_other(check)
    is_kept = ~is_overlapping[check.polygons_of(walls)].all(axis=1) & ~_are_sides_of_a_strip(check, walls, stretches)
    walls, stretches, edges = walls[is_kept], stretches[is_kept], check.mesh.cells.edges
    vertices = np.hstack([edges["vertex"][walls], edges["vertex"][edges["following"][walls]]])
    joins = np.column_stack([vertices[:, 0].repeat(3), vertices[:, 1:].ravel()])
    faults = from_zero(components(len(edges), joins)[vertices[:, 0]])
    lengths = flat_lengths(stretches[:, 0, 1] - stretches[:, 0, 0])
    gaps = np.linalg.norm(stretches[:, 0] - stretches[:, 1], axis=2).max(axis=1)
    widths, totals = gaps[greatest_of_each(faults, gaps)], np.bincount(faults, lengths).astype(float)
    junctions, has_junction = _junctions(check, walls, stretches, faults)
    is_t_junction = has_junction & (widths <= check.slight)
    is_exact = ~is_t_junction & (widths <= check.mesh.tolerances.exact)

    def along(fault: int) -> str:
        return f"along {check.length(totals[fault])}, {_EFFECT}"

    near_misses = Faults(
        "near_miss",
        "apart",
        lambda fault: f"{{}} miss each other by {check.length(widths[fault])} {along(fault)}",
        stretches[greatest_of_each(faults, lengths)].mean(axis=(1, 2)),
        totals,
        Grouped.distinct(faults, check.polygons_of(walls)),
        Grouped(faults.repeat(2), stretches.reshape(-1, 2, 3)),
    )
    not_joined = replace(
        near_misses, cause="not joined", text=lambda fault: f"{{}} touch but are not joined {along(fault)}"
    )
    t_junctions = replace(
        near_misses,
        kind="t_junction",
        cause="",
        text=lambda fault: f"{{}} meet at a corner in the middle of an edge, and are not joined {along(fault)}",
        places=junctions,
    )
    return [t_junctions.only(is_t_junction), near_misses.only(~is_t_junction & ~is_exact), not_joined.only(is_exact)]


def _walls_along_each_other(check: MeshCheck) -> tuple[Ints, Floats]:
    """Returns pairs of walls, and the stretches that face each other, indexed [pair, wall, either end, axis]."""
    width = check.crack_width + check.mesh.tolerances.exact
    walls = _walls_to_check(check, width)
    starts, ends = check.mesh.cells.segments(walls)
    pairs, shares, _, _ = edge_contacts(starts, ends, width)
    stretches = starts[pairs][:, :, None] + (ends - starts)[pairs][:, :, None] * shares[..., None]
    stretches[:, 1] = stretches[:, 1, ::-1]
    gaps = np.linalg.norm(stretches[:, 0] - stretches[:, 1], axis=2)
    lengths = flat_lengths(stretches[:, 0, 1] - stretches[:, 0, 0])
    is_narrow = gaps.max(axis=1) <= np.minimum(width, _WIDEST * lengths)
    is_crack = is_narrow & (np.ptp(gaps, axis=1) < _STEEPEST * lengths)
    return walls[pairs[is_crack]], stretches[is_crack]


def _walls_to_check(check: MeshCheck, width: float) -> Ints:
    """Returns the mesh's walls. If very many of them each have many others near them, those are left out."""
    walls = check.mesh.cells.walls
    boxes = boxes_round(*check.mesh.cells.segments(walls), width / 2)
    is_crowded = np.bincount(overlapping(build_tree(boxes), boxes, _CROWD)[:, 0], minlength=len(walls)) == _CROWD
    if is_crowded.sum() <= _MOST_CROWDED:
        return walls
    check.unfinished.update(("t_junction", "near_miss"))
    return np.asarray(walls[~is_crowded])


def _are_sides_of_a_strip(check: MeshCheck, walls: Ints, stretches: Floats) -> Mask:
    """True for the pairs that are the two sides of a thin piece of mesh, and not polygons that overlap a little."""
    middles, along = stretches.mean(axis=2), stretches[:, 0, 1] - stretches[:, 0, 0]
    across = middles[:, 1] - middles[:, 0]
    is_inside = cross(along, across) > check.mesh.tolerances.exact * flat_lengths(along)
    starts = nowhere(len(walls))
    starts["cell"] = check.mesh.cells.edges["cell"][walls[:, 0]]
    starts["x"], starts["y"] = middles[:, 0, :2].T
    just_beyond = middles[:, 0, :2] + 1.5 * across[:, :2]
    return np.asarray(is_inside & (check.mesh.walk(starts, just_beyond)["has_arrived"] == 0))


def _junctions(check: MeshCheck, walls: Ints, stretches: Floats, faults: Ints) -> tuple[Floats, Mask]:
    """Returns each crack's corner that is furthest into another wall, and whether it is in a wall at all."""
    starts, ends = (points.reshape(-1, 2, 1, 3) for points in check.mesh.cells.segments(walls.ravel()))
    depths = np.minimum(flat_lengths(stretches - starts), flat_lengths(stretches - ends)).ravel()
    deepest = greatest_of_each(faults.repeat(4), depths)
    return stretches.reshape(-1, 3)[deepest], depths[deepest] > check.slight
