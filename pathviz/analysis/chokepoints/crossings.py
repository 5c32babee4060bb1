"""Lines as arrays: how far units are from them, and which of the units' steps cross them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.finder import PROFILE_POINTS, CrossingLine
from pathviz.records import NONE, Floats, Ints, Mask
from pathviz.world.ground import Domain, Ground
from pathviz.world.mesh.box_tree import boxes_round, build_tree, overlapping
from pathviz.world.mesh.navmesh import Navmesh

_CUT_CORNER = 1.7  # radii beyond a chokepoint's ends. A straight step between two samples may cut a corner
_STEEPEST = 0.3  # the mean slope of a floor, between a line and a unit that is near it
_OFF_MESH = 0.1  # radii
_JUMP = 2  # times a mesh's headroom: how far in height a unit may be from the link or the floor that it is on


class Crossings(NamedTuple):
    """Crossings as parallel arrays, in the order in which they happened."""

    steps: Ints
    lines: Ints
    shares: Floats  # of the step, from 0 to 1
    directions: Ints  # 1 forwards, -1 back


class LineSet:
    def __init__(
        self, lines: Sequence[CrossingLine], present: Sequence[int], ground: Ground | Navmesh | None, radius: float
    ) -> None:
        self.lines, self.present, self._radius = lines, np.array(present, np.int64), radius
        self._mesh = ground if isinstance(ground, Navmesh) else None
        self.lengths = np.array([line.length or 0 for line in lines], float)
        self._ends = np.array([(line.start, line.end) for line in lines], float).reshape(-1, 2, 2)
        self._centres, self._sides = self._ends.mean(axis=1), self._ends[:, 1] - self._ends[:, 0]
        self._widths = np.hypot(*self._sides.T)
        self._forwards = np.array([line.forwards for line in lines]).reshape(-1, 2)
        self._is_link = np.array([bool(line.link) for line in lines], bool)
        self._is_drawn = np.array([line.length is None for line in lines], bool)
        self._is_water = np.array([line.domain == Domain.WATER for line in lines], bool)
        self._heights = np.full((len(lines), PROFILE_POINTS), np.nan)
        for number, line in enumerate(lines if self._mesh else ()):
            self._heights[number] = line.points(PROFILE_POINTS)[:, 2]
        ends = self._ends[self.present]
        self._tree = build_tree(boxes_round(ends[:, 0], ends[:, 1], _CUT_CORNER * radius))

    def offsets(self, lines: Ints, places: Floats) -> Floats:
        """Returns each point's distance from its line, which is negative on the side behind it."""
        beyond, along = self._in_line_axes(lines, places)
        return np.asarray(np.copysign(np.hypot(beyond, np.maximum(np.abs(along) - self._widths[lines] / 2, 0)), beyond))

    def nearest(self, points: Floats, reaches: Floats) -> Ints:
        """Returns the line whose passage is nearest to each point, on its floor and within its reach, or else NONE."""
        boxes = boxes_round(points, points, reaches.max(initial=0) + self.lengths.max(initial=0) / 2)
        rows, lines = overlapping(self._tree, boxes).T
        lines = self.present[lines]
        apart = np.abs(self.offsets(lines, points[rows])) - self.lengths[lines] / 2
        rises = np.abs(points[rows, 2] - self._heights[lines, PROFILE_POINTS // 2])
        is_other_floor = rises > (self._mesh.headroom if self._mesh else 0) + _STEEPEST * np.abs(apart)
        kept = np.flatnonzero((apart <= reaches[rows]) & ~is_other_floor)
        furthest_first, nearest = kept[np.argsort(-apart[kept])], np.full(len(points), NONE)
        nearest[rows[furthest_first]] = lines[furthest_first]
        return nearest

    def _in_line_axes(self, lines: Ints, places: Floats) -> tuple[Floats, Floats]:
        offsets = places[:, :2] - self._centres[lines]
        along = (offsets * self._sides[lines]).sum(axis=1) / self._widths[lines]
        return (offsets * self._forwards[lines]).sum(axis=1), along

    def are_on_the_way(self, lines: Ints, floors: Floats, goal_heights: Floats) -> Mask:
        """True for the lines that are on a unit's floor or its goal's, or between the two. Nobody is sent to a link."""
        if self._mesh is None:
            return np.ones(len(lines), bool)
        low, high = np.fmin(floors, goal_heights), np.fmax(floors, goal_heights)
        apart = np.maximum(low - self._heights[lines].max(axis=1), self._heights[lines].min(axis=1) - high)
        return np.asarray(~(apart > self._mesh.headroom) & ~self._is_link[lines])

    def crossings(self, starts: Floats, ends: Floats, zones: Ints, is_boat: Mask) -> Crossings:
        """Returns where steps cross lines. The end of a step is an x, a y, the unit's height and its floor's height."""
        steps, lines = overlapping(self._tree, boxes_round(starts, ends)).T
        lines = self.present[lines]
        before, after = (self._in_line_axes(lines, points[steps])[0] for points in (starts, ends))
        is_kept = (before < 0) != (after < 0)
        is_kept &= self._is_drawn[lines] | (self._is_water[lines] == is_boat[steps])
        steps, lines, before, after = (column[is_kept] for column in (steps, lines, before, after))
        shares = before / (before - after)
        points = starts[steps] + (ends - starts)[steps] * shares[:, None]
        along = self._in_line_axes(lines, points)[1]
        outside, is_on_floor = np.abs(along) - self._widths[lines] / 2, self._are_on_floor(lines, points, along)
        is_within = (outside <= 0) & is_on_floor
        cuts_corner = (outside <= _CUT_CORNER * self._radius) & (lines == zones[steps]) & ~self._is_drawn[lines]
        rows = np.flatnonzero(is_within | (cuts_corner & is_on_floor & ~np.isin(steps, steps[is_within])))
        rows = rows[np.argsort(shares[rows])]
        return Crossings(steps[rows], lines[rows], shares[rows], np.where(after[rows] < 0, -1, 1))

    def _are_on_floor(self, lines: Ints, points: Floats, along: Floats) -> Mask:
        """True for the points that are on the floor of their line. For a link, they must be on no floor at all."""
        if (mesh := self._mesh) is None or not len(lines):
            return np.ones(len(lines), bool)
        nearest = np.rint((along / self._widths[lines] + 0.5).clip(0, 1) * (PROFILE_POINTS - 1)).astype(np.int64)
        heights, places = self._heights[lines, nearest], mesh.locate(points[:, :3])
        is_off_mesh = places["outside"] > _OFF_MESH * self._radius
        is_off_mesh |= np.abs(points[:, 2] - places["z"]) > _JUMP * mesh.headroom
        is_on_link = is_off_mesh & ~(np.abs(points[:, 2] - heights) > _JUMP * mesh.headroom)
        is_on_floor = ~(np.abs(points[:, 3] - heights) > mesh.headroom)
        return np.asarray(np.where(self._is_link[lines], is_on_link, is_on_floor))
