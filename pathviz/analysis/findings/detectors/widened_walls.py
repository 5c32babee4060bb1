"""The detector for in_wall on tiles that are already widened by the units' radius. It tests every frame.

Such a map is the pathfinder's picture of the walls, and many engines move their units by the true shapes. So a unit may
cut into the outermost tiles, and the map may be some seconds out of date. It is a fault if a unit goes well past the
widening, or comes out on a side that it could not have walked round to. An engine whose units otherwise keep out of
blocked tiles is held to that.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import WHOLE_RUN, FindingStore
from pathviz.analysis.findings.throttle import ReportThrottle
from pathviz.analysis.findings.widespread import Condition, Sightings
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import Obstacle
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Mask, Table
from pathviz.search.way_round import has_way_round
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.world.ground import Point, Rect

_OVERHANG = 0.5  # of the allowed depth, for a unit whose centre is on an open tile but that is too wide for the map
_STRICTER = 0.25  # of the allowed depth, until several units have shown that the engine lets them cut in
_WAY_ROUND, _WAY_ROUND_RADII = 6, 14  # tiles, or radii if more, that a cut through the outermost tiles may save
_PINCH = 0.45  # tiles by which each wall is narrowed for that test, so that two which meet at a corner leave a gap
_MOST_BOXES = 300  # with more walls than this within reach, a way round is taken to exist


@dataclass
class _Cut:
    """A unit's stay in blocked tiles."""

    start: Point  # where it last was on an open tile
    frame: Frame  # the frame of that
    walked: float = 0
    is_reported: bool = False


class _HeldReport(NamedTuple):
    """A report that waits, to see whether its wall stays."""

    finding: Finding
    wall: Point
    lost_since: dict[int, float]
    conditions: list[Condition]


class WidenedWalls(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._before: Frame | None = None
        self._cuts: dict[int, _Cut] = {}
        self._throttle, self._brush_throttle = ReportThrottle(), ReportThrottle()
        self._waiting: deque[_HeldReport] = deque()
        self._shallow_cuts = Sightings(bodies.timeline)
        self._if_keeps_out, self._if_cuts_in = Condition(True), Condition(False)  # of the outermost tiles

    def observe(self, frame: Frame) -> None:
        widening, before, self._before = self._bodies.widening, self._before, frame
        if frame.ground is None or not (widening.is_open or widening.value):
            return
        rows, table = self._bodies.prepare(frame), self._bodies.table
        if not (self._cuts or kernels.is_any_among_tiles(rows, table, float(self._rules["in_wall"]))):
            return
        ids, radii = rows["id"], rows["radius"].astype(float)
        depths, is_crossing = table["tile_depth"][ids] + table["narrowing"][ids], table["has_crossed_tiles"][ids] != 0
        is_brushing = depths > self._rules["in_wall"] * radii + 1e-6
        intrusions, widened_by = table["intrusion"][ids], widening.value or radii
        excess = np.where(intrusions > 0, radii + intrusions, depths) - widened_by
        allowed = self._rules["in_widened_wall"] * np.minimum(widened_by, 1) * np.where(intrusions > 0, 1, _OVERHANG)
        least = self._rules["in_wall"] * radii
        is_deep = excess > np.maximum(allowed, least) + 1e-6
        if frame.follows_gap or before is None:
            self._cuts = {}
        else:
            self._follow_cuts(before, frame, rows[is_crossing | (intrusions > 0)], set(ids[is_deep].tolist()))
        for row in self._throttle.rows_to_report(frame, np.where(is_deep, excess, 0)):
            self._report_inside(frame, rows[row], float(excess[row]), is_deep=True)
        if widening.is_open:
            self._note(widening.brushes, frame, rows, np.where(is_brushing & ~is_deep, np.minimum(depths, radii), 0))
        elif self._if_keeps_out.holds:
            shallow = np.where(~is_deep & (excess > least + 1e-6), excess, 0)
            for row in self._note(self._shallow_cuts, frame, rows, shallow):
                if excess[row] > _STRICTER * allowed[row]:
                    self._report_inside(frame, rows[row], float(excess[row]), is_deep=False)
            if self._shallow_cuts.is_in_several_places:
                self._if_keeps_out.holds, self._if_cuts_in.holds = False, True

    def check(self, given: DetectorInput) -> None:
        now, widening = given.now, self._bodies.widening
        if finding := widening.update():
            self._store.report(finding, now.time, lost_since={}, condition=widening.if_widened)
        due = math.inf if given.is_last else now.time - self._rules["stale_map_seconds"]
        while self._waiting and self._waiting[0].finding.noticed <= due:
            finding, wall, lost_since, conditions = self._waiting.popleft()
            if now.surface.are_blocked(np.array([wall]), self._bodies.table[finding.units[0]].walls)[0]:
                for condition in conditions:
                    self._store.report(finding, finding.noticed, WHOLE_RUN, lost_since, condition)

    def _note(self, sightings: Sightings, frame: Frame, rows: Table[UnitRow], depths: Floats) -> list[int]:
        """Adds the units with a depth to the sightings, and returns the rows of those that were not just added."""
        for row in (due := self._brush_throttle.rows_to_report(frame, depths)):
            unit, at = int(rows[row].id), (float(rows[row].x), float(rows[row].y))
            report = Finding("in_wall", frame.time, at, (unit,), "", height=float(rows[row].z))
            sightings.add(report, frame.time, dict.fromkeys(self._store.unsuppressed_units(report), depths[row]))
        return due

    def _follow_cuts(self, before: Frame, frame: Frame, rows: Table[UnitRow], deep: set[int]) -> None:
        """Follows the units in `rows`, which are in blocked tiles or have just crossed some, until they come out."""
        cuts, self._cuts = self._cuts, {}
        for row in rows:
            unit, end = int(row.id), (float(row.x), float(row.y))
            body = self._bodies.table[unit]
            start = float(row.x - body.step_x), float(row.y - body.step_y)
            # A unit that did not walk in was put there, or a wall was put on it, so it may leave on any side.
            cut = cuts.get(unit) or _Cut(start, before, is_reported=not body.has_crossed_tiles)
            cut.walked += math.dist(start, end)
            cut.is_reported |= unit in deep or not body.reach
            if body.intrusion > 0:
                self._cuts[unit] = cut
            elif not cut.is_reported and not self._may_have_gone_round(cut, end, int(body.walls), float(row.radius)):
                self._report_crossing(frame, row, cut)

    def _may_have_gone_round(self, cut: _Cut, end: Point, walls: int, radius: float) -> bool:
        longest = cut.walked + max(_WAY_ROUND, _WAY_ROUND_RADII * radius)
        area = Rect((cut.start[0] + end[0]) / 2, (cut.start[1] + end[1]) / 2).widened(longest / 2)
        boxes = self._bodies.walls.boxes_within(area, walls, cut.frame) + np.array([_PINCH, 0, -_PINCH, 0])
        boxes = boxes[(boxes[:, 0] < boxes[:, 2]) & ~_contain(boxes, cut.start) & ~_contain(boxes, end)]
        return len(boxes) > _MOST_BOXES or has_way_round(boxes, cut.start, end, longest)

    def _report_inside(self, frame: Frame, row: UnitRow, depth: float, is_deep: bool) -> None:
        at, walls = (float(row.x), float(row.y)), int(self._bodies.table[int(row.id)].walls)
        if wall := surface_of(frame).obstacle_near(at, float(row.radius), walls):
            text = f"is {self._bodies.timeline.space.length(depth)} inside {wall.name}"
            self._hold_report(frame, row, at, text, wall, depth, is_deep)

    def _report_crossing(self, frame: Frame, row: UnitRow, cut: _Cut) -> None:
        end, walls = (float(row.x), float(row.y)), int(self._bodies.table[int(row.id)].walls)
        if wall := surface_of(frame).obstacle_between(cut.start, end, walls):
            text = f"went through {wall.name}: it could not have gone round in {frame.time - cut.frame.time:.2g} s"
            self._hold_report(frame, row, ((cut.start[0] + end[0]) / 2, (cut.start[1] + end[1]) / 2), text, wall, 0)

    def _hold_report(
        self, frame: Frame, row: UnitRow, at: Point, text: str, wall: Obstacle, depth: float, is_deep: bool = True
    ) -> None:
        units, time = (int(row.id),), frame.time
        text = f"{self._bodies.timeline.label(units[0])} {text}"
        finding = Finding("in_wall", time, at, units, text, noticed=time, depth=depth, height=float(row.z))
        widening, lost_since = self._bodies.widening, self._bodies.lost_since(units, time)
        conditions = [self._if_keeps_out, self._if_cuts_in] if is_deep else [self._if_keeps_out]
        conditions = [widening.if_widened] if widening.is_open else conditions
        self._waiting.append(_HeldReport(finding, wall.rect.centre, lost_since, conditions))


def _contain(boxes: Floats, point: Point) -> Mask:
    return np.asarray(((boxes[:, :2] <= point) & (point <= boxes[:, 2:])).all(axis=1))
