"""Compares two navmeshes by the ground that they describe. The order, ids and parts of the polygons do not count."""

import math
from collections.abc import Iterator

import numpy as np

from pathviz.analysis.diff.difference import Difference
from pathviz.errors import counted
from pathviz.records import NONE, Array, Floats, Ints, Mask
from pathviz.timeline.alignment import Alignment
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons, centres, link_ends, owners

_WEIGHTS = np.sqrt([2, 3, 5, 7, 11, 13, 17]) / 20  # no sum of small multiples of them is 0, and their sum is about 1
_ROUNDING = 1e-13  # of the largest coordinate


class MeshComparer:
    """Finds a difference between two meshes. It looks again only at the parts replaced since they were last alike."""

    def __init__(self) -> None:
        self._alike: tuple[Navmesh, Navmesh] | None = None

    def differences(self, ours: Navmesh, theirs: Navmesh, alignment: Alignment) -> Iterator[Difference]:
        if self._alike == (ours, theirs):
            return
        # They are still alike if both have lost the same ground, and both have gained the same.
        before = [{*mesh.parts} for mesh in self._alike] if self._alike else [set[Polygons]()] * 2
        changes = [(old - {*mesh.parts}, {*mesh.parts} - old) for old, mesh in zip(before, (ours, theirs), strict=True)]
        slack = _ROUNDING * np.abs(ours.extremes).max() + float(alignment.rounding(ours.extremes).max())
        for mine, other in zip(*changes, strict=True):
            if any(_compare_ground([*mine], [*other], alignment, slack)):
                yield from _compare_ground([*ours.parts], [*theirs.parts], alignment, slack)
        yield from _compare_settings(ours, theirs, alignment)
        self._alike = ours, theirs


def _compare_settings(ours: Navmesh, theirs: Navmesh, alignment: Alignment) -> Iterator[Difference]:
    for area in sorted({*ours.area_costs, *theirs.area_costs}):
        if (costs := (ours.area_costs.get(area, 1), theirs.area_costs.get(area, 1)))[0] != costs[1]:
            yield Difference(f"navmesh.area_costs.{area}", costs)
    if ours.agent_radius is not None and theirs.agent_radius is not None:
        radii = np.array([ours.agent_radius, theirs.agent_radius * alignment.scale]) * alignment.ours.tile_size
        if not math.isclose(radii[0], radii[1], rel_tol=_ROUNDING):
            yield Difference("navmesh.agent_radius", (float(f"{radii[0]:.15g}"), float(f"{radii[1]:.15g}")))


def _compare_ground(
    our_parts: list[Polygons], their_parts: list[Polygons], alignment: Alignment, slack: float
) -> Iterator[Difference]:
    ours, theirs = Polygons.together(our_parts), Polygons.together(their_parts)
    corners = ours.corners, alignment.points(theirs.corners)
    middles = centres(corners[0], ours.counts), centres(corners[1], theirs.counts)
    rows = [
        np.column_stack([points, *(one.repeat(side.counts, axis=0) for one in (middle, side.areas))])
        for side, points, middle in zip((ours, theirs), corners, middles, strict=True)
    ]
    odd = [
        np.unique(owners(side.counts)[is_odd])
        for side, is_odd in zip((ours, theirs), _unmatched(rows[0], rows[1], slack), strict=True)
    ]
    names = [
        "" if first == NONE else f"polygon {side.ids[first]}, of area {side.areas[first]},"
        for side, first in zip((ours, theirs), map(_first, odd), strict=True)
    ]
    yield from _difference("navmesh", "polygon", names, [middles[0][odd[0]], middles[1][odd[1]]], alignment)
    ways = _ways(ours, link_ends(ours.links)), _ways(theirs, alignment.points(link_ends(theirs.links)))
    starts = [way[is_odd, :3] for way, is_odd in zip(ways, _unmatched(*ways, slack), strict=True)]
    yield from _difference("navmesh.links", "link", ["a link that starts"] * 2, starts, alignment)


def _first(numbers: Ints) -> int:
    return int(numbers[0]) if len(numbers) else NONE


def _ways(polygons: Polygons, ends: Floats) -> Floats:
    """Returns the start and end of each way in which a link can be taken."""
    return np.concatenate([ends, ends[polygons.links["is_two_way"] != 0, ::-1]]).reshape(-1, 6)


def _unmatched(ours: Array, theirs: Array, slack: float) -> tuple[Mask, Mask]:
    """True, on each side, for the rows that the other side has fewer of. Rows are matched by a weighted sum."""
    sums = np.concatenate([(rows * _WEIGHTS[: rows.shape[1]]).sum(axis=1) for rows in (ours, theirs)])
    order, groups = np.argsort(sums), np.zeros(len(sums), np.int64)
    groups[order[1:]] = (np.diff(sums[order]) > slack).cumsum()
    surplus = np.bincount(groups, np.repeat([1, -1], [len(ours), len(theirs)]))[groups]
    return surplus[: len(ours)] > 0, surplus[len(ours) :] < 0


def _difference(
    field: str, noun: str, names: list[str], places: list[Floats], alignment: Alignment
) -> Iterator[Difference]:
    """Yields the difference, if either side has any place of its own. `names` has a name for each side's first."""
    space, texts = alignment.ours, []
    for name, own in zip(names, places, strict=True):
        if not len(own):
            texts.append(f"no such {noun}")
            continue
        more = f", and {counted(len(own) - 1, f'more {noun}')}" if len(own) > 1 else ""
        texts.append(f"{name} at {space.name_of(*own[0, :2])}, {space.up} {space.up_of(own[0, 2]):.6g}{more}")
    for x, y, height in np.concatenate(places)[:1].tolist():
        yield Difference(field, (texts[0], texts[1]), at=(x, y), height=height)
