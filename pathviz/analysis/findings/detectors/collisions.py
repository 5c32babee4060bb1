"""The detector that tests every frame, for overlap, in_wall and teleport."""

import math

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector
from pathviz.analysis.findings.kernels import Body
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.ground.obstacles import obstacle_between, obstacle_near
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Table
from pathviz.search.way_round import has_way_round
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.world.graphs import components
from pathviz.world.ground import Point, Rect

_REPEAT_SECONDS = 1.0  # seconds before a unit is reported again for the same kind of fault
_REPEAT_DEPTH_FACTOR = 1.1  # a unit is reported again at once if it is this many times as deep
_MOST_REPORTS_A_FRAME = 50  # reports of each kind; the rest wait for the next frame
_MOST_BOXES = 1000  # with more walls than this within a step's reach, a way round is taken to exist
_NO_DESCENTS = np.zeros(0)
_OVERLAP, _IN_WALL, _TELEPORT = range(3)  # the rows of the arrays that remember earlier reports


class Collisions(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._label = bodies.timeline.label
        self._time = np.nan
        self._before: Frame | None = None
        self._reported_at = np.zeros((3, 0))  # for each kind and unit
        self._reported_depths = np.zeros((3, 0))
        # Teleports of units with no known top speed, each with its time and velocity. The next frame decides them.
        self._possible_teleports: list[tuple[Finding, float, complex]] = []

    def observe(self, frame: Frame) -> None:
        bodies, rules = self._bodies, self._rules
        rows = bodies.prepare(frame)
        table, ids = bodies.table, rows["id"]
        if (more := len(table) - self._reported_at.shape[1]) > 0:
            self._reported_at = np.pad(self._reported_at, ((0, 0), (0, more)), constant_values=-np.inf)
            self._reported_depths = np.pad(self._reported_depths, ((0, 0), (0, more)))
        if frame.follows_gap:
            table["x"], table["excess"] = np.nan, 0
        descents, seconds = _descents(frame, table), float(frame.time - self._time)
        worst = kernels.track_steps(rows, table, descents, float(frame.time), seconds)
        self._decide_possible_teleports(frame)
        if worst > rules["teleport"]:
            is_jump = table["excess"][ids] > rules["teleport"] * rows["radius"] + 1e-6
            self._report_teleports(frame, rows, self._rows_to_report(_TELEPORT, frame, is_jump.astype(np.float64)))
            table["excess"][ids[is_jump]] = table["reach"][ids[is_jump]] = 0  # a teleport crosses no walls
        worst, crossings = kernels.measure_wall_depths(rows, table, bodies.blocked, bodies.boxes)
        if worst > rules["in_wall"]:
            is_in = table["depth"][ids] > rules["in_wall"] * rows["radius"] + 1e-6
            self._report_in_walls(frame, self._rows_to_report(_IN_WALL, frame, table["depth"][ids] * is_in))
        if crossings and self._before is not None:
            self._report_crossings(self._before, frame)
        if len(pairs := bodies.pairs(rows, 1 - rules["overlap"] - 1e-6)):
            self._report_overlaps(frame, pairs)
        self._time, self._before = frame.time, frame

    def finish(self) -> None:
        self._decide_possible_teleports()

    def _decide_possible_teleports(self, frame: Frame | None = None) -> None:
        """Reports the possible teleports, except where the unit keeps up that velocity and so is merely fast."""
        for finding, time, velocity in self._possible_teleports:
            body = self._bodies.table[finding.units[0]]
            step = complex(body.step_x, body.step_y)
            is_followed = frame is not None and frame.time > time and frame.unit(finding.units[0]) is not None
            if frame and is_followed and 0.5 < (step / (frame.time - time) / velocity).real < 2:
                body.seen_speed, body.excess = abs(velocity), 0
            else:
                self._store.report(finding, time)
        self._possible_teleports = []

    def _rows_to_report(self, kind: int, frame: Frame, depths: Floats) -> list[int]:
        """Returns the rows to report now: those with a depth above 0 that were not just reported, or are deeper."""
        ids = frame.units["id"]
        is_stale = (self._reported_at[kind, ids] <= frame.time - _REPEAT_SECONDS) & (depths > 0)
        is_deeper = depths > _REPEAT_DEPTH_FACTOR * self._reported_depths[kind, ids]
        rows = np.flatnonzero(is_stale | is_deeper)[:_MOST_REPORTS_A_FRAME]
        self._mark_reported(kind, frame, rows, depths)
        return list(rows.tolist())

    def _mark_reported(self, kind: int, frame: Frame, rows: Array, depths: Floats) -> None:
        ids = frame.units["id"][rows]
        self._reported_at[kind, ids], self._reported_depths[kind, ids] = frame.time, depths[rows]

    def _report_overlaps(self, frame: Frame, pairs: Array) -> None:
        units, places, worst = frame.units, frame.positions, np.zeros(len(frame.units))
        depths = units["radius"][pairs].sum(axis=1) - np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T)
        np.maximum.at(worst, pairs.ravel(), depths.repeat(2))
        if not (due := self._rows_to_report(_OVERLAP, frame, worst)):
            return
        labels = components(len(units), pairs)
        for label in np.unique(labels[due]).tolist():
            deepest = np.where(labels[pairs[:, 0]] == label, depths, -np.inf).argmax()
            one, other = units["id"][pairs[deepest]].tolist()
            text = f"{self._label(one)} and {self._label(other)} overlap by {depths[deepest]:.2f} tiles"
            ids = tuple(dict.fromkeys([one, other, *units["id"][labels == label].tolist()]))
            x, y = places[pairs[deepest]].mean(axis=0).tolist()
            self._store.report(Finding("overlap", frame.time, (x, y), ids, text, depth=depths[deepest]), frame.time)
            self._mark_reported(_OVERLAP, frame, np.flatnonzero(labels == label), worst)

    def _report_in_walls(self, frame: Frame, rows: list[int]) -> None:
        for row in (frame.units[row] for row in rows):
            unit, at, body = int(row.id), (float(row.x), float(row.y)), self._bodies.table[int(row.id)]
            obstacle = obstacle_near(frame, at, float(row.radius), int(body.walls))
            how = "right" if body.depth > row.radius else f"{body.depth:.2f} tiles"
            text = f"{self._label(unit)} is {how} inside {obstacle.name if obstacle else 'a wall'}"
            self._store.report(Finding("in_wall", frame.time, at, (unit,), text, depth=body.depth), frame.time)

    def _report_crossings(self, before: Frame, frame: Frame) -> None:
        """Reports the units that are clear of walls in both frames, and can only have gone through one in between."""
        ids, radii, table = frame.units["id"], frame.units["radius"], self._bodies.table
        depths = np.maximum(table["depth"][ids], table["previous_depth"][ids])
        is_clear = depths <= self._rules["in_wall"] * radii + 1e-6
        for number in np.flatnonzero(is_clear & (table["has_crossed"][ids] != 0)).tolist():
            row, unit = frame.units[number], int(ids[number])
            body, end = table[unit], (float(row.x), float(row.y))
            start = float(row.x - body.step_x), float(row.y - body.step_y)
            if not self._may_have_gone_round(before, row, start, end):
                obstacle = obstacle_between(frame, start, end, int(body.walls))
                name, seconds = obstacle.name if obstacle else "a wall", frame.time - before.time
                text = f"{self._label(unit)} went through {name}: it could not have gone round in {seconds:.2g} s"
                middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
                self._store.report(Finding("in_wall", frame.time, middle, (unit,), text), frame.time)

    def _may_have_gone_round(self, before: Frame, row: UnitRow, start: Point, end: Point) -> bool:
        body, radius = self._bodies.table[int(row.id)], float(row.radius)
        longest = float(body.reach) + self._rules["teleport"] * radius
        # Walls grow by the largest square that fits in the body, so no way that the unit could take is ruled out.
        margin = max((1 - self._rules["in_wall"]) * radius / math.sqrt(2) - 1e-5, 0)
        area = Rect((start[0] + end[0]) / 2, (start[1] + end[1]) / 2).widened(longest / 2 + margin)
        growth = np.array([-1, -1, 1, 1]) * (margin or -1e-9)
        boxes = self._bodies.walls.boxes_within(area, int(body.walls), before) + growth
        return len(boxes) > _MOST_BOXES or has_way_round(boxes, start, end, longest)

    def _report_teleports(self, frame: Frame, units: Table[UnitRow], rows: list[int]) -> None:
        for row in rows:
            unit = int(units[row].id)
            body = self._bodies.table[unit]
            x, y, step = float(body.x - body.step_x), float(body.y - body.step_y), np.hypot(body.step_x, body.step_y)
            seconds, top = frame.time - self._time, self._bodies.top_speeds(units[row : row + 1])[0]
            is_inferred = bool(np.isnan(body.top_speed) and np.isnan(units[row].speed))
            usual = f"it was taken to do {top:.3g}" if is_inferred else f"its top speed is {top:.3g}"
            text = f"{self._label(unit)} moved {step:.2f} tiles in {seconds:.2g} s, where {usual} tiles a second"
            began = frame.time if step > units[row].radius + top * seconds else float(body.excess_since)
            finding = Finding("teleport", began, (x, y), (unit,), text, "", is_inferred)
            if is_inferred and seconds > 0:
                self._possible_teleports.append((finding, frame.time, complex(body.step_x, body.step_y) / seconds))
            else:
                self._store.report(finding, frame.time)


def _descents(frame: Frame, bodies: Table[Body]) -> Floats:
    """Returns the height that each unit lost since the frame before, or an empty array on a flat map."""
    if frame.terrain is None or frame.terrain.is_flat:
        return _NO_DESCENTS
    before = np.column_stack([bodies[axis][frame.units["id"]] for axis in "xy"])
    heights = (frame.terrain.height_at(*np.nan_to_num(places).T) for places in (before, frame.positions))
    return np.asarray(next(heights) - next(heights), np.float64)
