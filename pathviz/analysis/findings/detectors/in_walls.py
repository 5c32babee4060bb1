"""The detector for in_wall on tiles and in buildings. It tests every frame, and the step between two frames."""

import math

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.throttle import ReportThrottle
from pathviz.analysis.findings.widespread import Condition
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import Surface
from pathviz.formats.rules import Rules
from pathviz.search.way_round import has_way_round
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.world.ground import Point, Rect
from pathviz.world.outlines.corners import grown

_FAR_OUTSIDE = 10  # tiles
_MOST_BOXES = 1000  # with more walls than this within a step's reach, a way round is taken to exist


class InWalls(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._before: Frame | None = None
        self._throttle = ReportThrottle()

    def observe(self, frame: Frame) -> None:
        bodies, allowed = self._bodies, self._rules["in_wall"]
        rows = bodies.prepare(frame)
        worst, crossings = kernels.measure_wall_depths(rows, bodies.table, bodies.blocked, bodies.boxes)
        if worst > allowed:
            depths = bodies.table["depth"][rows["id"]]
            for row in self._throttle.rows_to_report(
                frame, np.where(depths > allowed * rows["radius"] + 1e-6, depths, 0)
            ):
                self._report_inside(frame, rows[row])
        if crossings and self._before is not None:
            self._report_crossings(self._before, frame)
        self._before = frame

    def _report_inside(self, frame: Frame, row: UnitRow) -> None:
        unit, at, timeline = int(row.id), (float(row.x), float(row.y)), self._bodies.timeline
        body = self._bodies.table[unit]
        obstacle = _walls_of(frame).obstacle_near(at, float(row.radius), int(body.walls))
        how = "right" if body.depth > row.radius else timeline.space.length(body.depth)
        text = f"{timeline.label(unit)} is {how} inside {obstacle.name if obstacle else 'a wall'}"
        if is_far_outside := _is_far_outside(frame, at):
            text = f'{timeline.label(unit)} is far outside the map. Check "tile_size" and "origin" in the header'
        finding = Finding("in_wall", frame.time, at, (unit,), text, depth=body.depth, height=float(row.z))
        lost_since, condition = (
            self._bodies.lost_since([unit], frame.time),
            self._condition(body.depth == body.tile_depth),
        )
        key = "outside the map" if is_far_outside else None  # one wrong scale puts all the units there
        self._store.report(finding, frame.time, key, lost_since=lost_since, condition=condition)

    def _condition(self, is_of_tiles: bool) -> Condition | None:
        """Returns the condition of a report. Tiles may prove to be widened, and then `WidenedWalls` judges them."""
        widening = self._bodies.widening
        return widening.if_exact if is_of_tiles and widening.is_open and not widening.value else None

    def _report_crossings(self, before: Frame, frame: Frame) -> None:
        """Reports the units that are clear of walls in both frames, and can only have gone through one in between."""
        ids, radii, table = frame.units["id"], frame.units["radius"], self._bodies.table
        depths = np.maximum(table["depth"][ids], table["previous_depth"][ids])
        is_clear = depths <= self._rules["in_wall"] * radii + 1e-6
        for number in np.flatnonzero(is_clear & (table["has_crossed"][ids] != 0)).tolist():
            row, unit, seconds = frame.units[number], int(ids[number]), frame.time - before.time
            body, end = table[unit], (float(row.x), float(row.y))
            start = float(row.x - body.step_x), float(row.y - body.step_y)
            if self._may_have_gone_round(before, row, start, end):
                continue
            if not self._bodies.are_on_links(frame, frame.units[number : number + 1], seconds)[0]:
                obstacle = _walls_of(frame).obstacle_between(start, end, int(body.walls))
                label, name = self._bodies.timeline.label(unit), obstacle.name if obstacle else "a wall"
                text = f"{label} went through {name}: it could not have gone round in {seconds:.2g} s"
                middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
                finding = Finding("in_wall", frame.time, middle, (unit,), text, height=float(row.z))
                self._store.report(finding, frame.time, condition=self._condition(bool(body.has_crossed_tiles)))

    def _may_have_gone_round(self, before: Frame, row: UnitRow, start: Point, end: Point) -> bool:
        body, radius = self._bodies.table[int(row.id)], float(row.radius)
        longest = float(body.reach) + self._rules["teleport"] * radius
        # Walls grow by the largest square that fits in the body, so no way that the unit could take is ruled out.
        margin = max(((1 - self._rules["in_wall"]) * radius - body.narrowing) / math.sqrt(2) - 1e-5, 0)
        area = Rect((start[0] + end[0]) / 2, (start[1] + end[1]) / 2).widened(longest / 2 + radius)
        growth = np.array([-1, -1, 1, 1]) * (margin or -1e-9)
        boxes = self._bodies.walls.boxes_within(area, int(body.walls), before) + growth
        pieces = self._bodies.walls.pieces_within(area, int(body.walls), before)
        polygons = [grown(piece, max((1 - self._rules["in_wall"]) * radius - 1e-5, 1e-5)) for piece in pieces]
        is_too_much = len(boxes) + sum(map(len, polygons)) / 4 > _MOST_BOXES
        return is_too_much or has_way_round(boxes, start, end, longest, polygons)


def _is_far_outside(frame: Frame, at: Point) -> bool:
    ground = frame.ground
    return ground is not None and bool(
        Rect(0, 0, ground.width, ground.height).distance_to(*np.array(at)) > _FAR_OUTSIDE
    )


def _walls_of(frame: Frame) -> Surface:
    """Returns the frame's tiles and buildings. `OffMesh` tests the edges of a navmesh."""
    return surface_of(frame) if frame.mesh is None else Surface(frame.buildings)
