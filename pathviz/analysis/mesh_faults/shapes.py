"""Finds polygons of a bad shape: those that cross themselves, have no area, repeat a corner or are concave."""

from collections.abc import Callable

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck, flat_lengths, greatest_of_each, no_lines
from pathviz.records import Floats, Ints, Mask
from pathviz.world.graphs import components
from pathviz.world.mesh.box_tree import boxes_round, build_tree, overlapping
from pathviz.world.mesh.cells import flat_polygons
from pathviz.world.mesh.polygons import Polygons, centres, cross, next_corners, owners, signed_areas, sums

_NO_WIDTH = 1e-4  # metres
_MOST_CANDIDATES = 200  # edges near one edge
_CROSSING = "{} crosses itself, so it has no clear inside, and units may find a hole there or walk off the mesh"
_UPRIGHT = "{} stands upright, so no unit can be on it, and one that is placed on it may find no path"
_NO_AREA = "{} has no area, so a path that enters it may bend the wrong way, or end there"
_REPEATED = "{} has the same corner twice, and the edge of no length there can give units a direction of NaN"
_CONCAVE = "{{}} is concave, with a corner {} deep, so units that walk straight across it may leave the mesh"


def have_no_surface(check: MeshCheck) -> Mask:
    """True for the polygons that are only a line or a point, from whichever side they are seen."""
    corners, counts = check.mesh.polygons.corners, check.mesh.polygons.counts
    views = (corners, corners[:, [0, 2]], corners[:, [1, 2]])
    return np.asarray(np.all([flat_polygons(view, counts, _NO_WIDTH * check.metre) for view in views], axis=0))


def find_bad_shapes(check: MeshCheck, shared_edges: Faults) -> list[Faults]:
    """Returns at most one fault for each polygon."""
    polygons, exact = check.mesh.polygons, check.mesh.tolerances.exact
    corners, counts, owner = polygons.corners, polygons.counts, owners(polygons.counts)
    is_repeat = flat_lengths(corners[next_corners(counts)] - corners) <= exact
    depths = _notch_depths(polygons, is_repeat)
    deepest, middles = greatest_of_each(owner, depths), centres(corners, counts)
    crossings = _crossings(check, (depths[deepest] > check.slight) | _wind_twice(polygons, is_repeat))
    is_crossing = ~np.isnan(crossings[:, 0])
    is_flat = flat_polygons(corners, counts, _NO_WIDTH * check.metre) & ~is_crossing
    is_line, is_plain = is_flat & have_no_surface(check), ~is_flat & ~is_crossing
    is_upright = _without_fins(check, is_flat & ~is_line, shared_edges)
    is_concave = is_plain & (depths[deepest] > check.slight)
    has_repeat = is_plain & ~is_concave & (sums(is_repeat, counts) > 0)
    sizes = sums(flat_lengths(corners[next_corners(counts)] - corners), counts)
    itself = Grouped(np.arange(len(counts)), np.arange(len(counts)))

    def faults(kind: str, cause: str, text: Callable[[int], str], places: Floats, harms: Floats = sizes) -> Faults:
        return Faults(kind, cause, text, places, harms, itself, no_lines())

    def concave_text(polygon: int) -> str:
        return _CONCAVE.format(check.length(depths[deepest[polygon]]))

    repeats = corners[greatest_of_each(owner, is_repeat.astype(int))]
    return [
        faults("self_crossing", "", lambda _: _CROSSING, crossings).only(is_crossing),
        faults("concave", "", concave_text, corners[deepest], depths[deepest]).only(is_concave),
        faults("degenerate", "upright", lambda _: _UPRIGHT, middles).only(is_upright),
        faults("degenerate", "no area", lambda _: _NO_AREA, middles).only(is_line),
        faults("degenerate", "repeated corner", lambda _: _REPEATED, repeats).only(has_repeat),
    ]


def _without_fins(check: MeshCheck, is_upright: Mask, shared_edges: Faults) -> Mask:
    """Leaves out the upright polygons that stand on a shared edge, alone or on others. They are part of that fault."""
    count, owner = len(is_upright), owners(check.mesh.polygons.counts)
    corners = np.column_stack([owner, count + check.points])[is_upright[owner]]
    sheets = components(count + len(owner), corners)[:count]
    return is_upright & ~np.isin(sheets, sheets[shared_edges.involve(np.arange(count))])


def _turns(polygons: Polygons, is_repeat: Mask) -> tuple[Ints, Floats, Floats]:
    """Returns each corner that is no repeat, the edge that arrives there, and the edge that leaves."""
    kept = np.flatnonzero(~is_repeat)
    counts = np.bincount(owners(polygons.counts)[kept])
    following = next_corners(counts[counts > 0])
    sides = polygons.corners[kept[following], :2] - polygons.corners[kept, :2]
    return kept[following], sides, sides[following]


def _notch_depths(polygons: Polygons, is_repeat: Mask) -> Floats:
    """Returns how far each corner lies inside the line between its two neighbours. It is negative if it is convex."""
    corners, arriving, leaving = _turns(polygons, is_repeat)
    inwards = np.where(signed_areas(polygons.corners, polygons.counts) < 0, 1, -1).repeat(polygons.counts)
    spans = np.maximum(flat_lengths(arriving + leaving), flat_lengths(arriving))
    depths = np.zeros(len(is_repeat))
    depths[corners] = inwards[corners] * cross(arriving, leaving) / np.maximum(spans, np.finfo(float).tiny)
    return depths


def _wind_twice(polygons: Polygons, is_repeat: Mask) -> Mask:
    """True for the polygons that go round more than once, as a five-pointed star does, with no concave corner."""
    corners, arriving, leaving = _turns(polygons, is_repeat)
    angles = np.arctan2(cross(arriving, leaving), (arriving * leaving).sum(axis=1))
    return np.abs(np.bincount(owners(polygons.counts)[corners], angles, len(polygons))) > 3 * np.pi


def _crossings(check: MeshCheck, is_suspect: Mask) -> Floats:
    """Returns a point where two edges of each polygon cross, or NaN. Only the suspects are looked at."""
    polygons = check.mesh.polygons
    owner, places = owners(polygons.counts), np.full((len(polygons), 3), np.nan)
    if not len(edges := np.flatnonzero(is_suspect[owner])):
        return places
    starts, ends = polygons.corners[edges], polygons.corners[next_corners(polygons.counts)[edges]]
    boxes = boxes_round(starts, ends) - np.tile(polygons.bounds[0, :2], 2)
    boxes[:, ::2] += 2 * boxes.max() * owner[edges, None]  # side by side, so that only a polygon's own edges meet
    pairs = overlapping(build_tree(boxes), boxes, _MOST_CANDIDATES)
    if np.bincount(pairs[:, 0]).max() >= _MOST_CANDIDATES:
        check.unfinished.add("self_crossing")
    sides, others = (ends - starts)[pairs], pairs[:, ::-1]
    before, after = (cross(sides, points[others] - starts[pairs]) for points in (starts, ends))
    is_clear = np.minimum(np.abs(before), np.abs(after)) > check.slight * flat_lengths(sides)
    is_crossing = ((before * after < 0) & is_clear).all(axis=1)
    shares = before[is_crossing, 1] / (before - after)[is_crossing, 1]
    firsts = pairs[is_crossing, 0]
    places[owner[edges[firsts]]] = starts[firsts] + sides[is_crossing, 0] * shares[:, None]
    return places
