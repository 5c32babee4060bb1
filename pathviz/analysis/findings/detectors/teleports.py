"""The detector for teleport. It tests every frame, and records each unit's step for the detectors that follow it."""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.throttle import ReportThrottle
from pathviz.analysis.findings.update_lag import LONGEST_UPDATE, UpdateLag
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Mask, Table, extended
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.timeline import REFERENCE_ENGINE, SOFT

_NO_DESCENTS = np.zeros(0)
_PUSHING = 2.0  # the distance between two centres, divided by the sum of their radii, just after a push
_LONGEST_PUSH = 4  # radii


class _Possible(NamedTuple):
    """A teleport of a unit with no known top speed. The unit's next step decides it."""

    finding: Finding
    time: float
    step: complex
    seconds: float
    is_push: bool


class Teleports(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._time, self._throttle, self._push_throttle = np.nan, ReportThrottle(), ReportThrottle()
        self._possible: list[_Possible] = []
        self._logs_every_move = bodies.timeline.engine == REFERENCE_ENGINE
        self._lags = UpdateLag.table(0)

    def observe(self, frame: Frame) -> None:
        rows = self._bodies.prepare(frame)
        table, seconds = self._bodies.table, float(frame.time - self._time)
        if frame.follows_gap:
            table["x"], table["excess"] = np.nan, 0
        if not self._logs_every_move and len(self._lags) < len(table):
            self._lags = extended(self._lags, len(table))
        descents, lag = self._descents(frame), self._store.update_lag
        worst = kernels.track_steps(rows, table, self._lags, lag, descents, float(frame.time), seconds)
        if len(self._lags):
            self._store.update_lag = lag = float(self._lags["usual"][rows["id"]].max(initial=lag))
        self._decide_possible(frame)
        if worst > self._rules["teleport"] and (is_fast := self._lags_needed(rows) > lag).any():
            ids, is_jump = rows["id"], is_fast.copy()
            is_jump[is_fast] = ~self._bodies.are_on_links(frame, rows[is_fast], seconds)
            collision = self._bodies.collision
            is_push = is_jump & (self._were_pushed(rows) if collision.is_open or collision.value == SOFT else False)
            if not collision.is_open:
                is_jump &= ~is_push
            for which, throttle in ((is_jump & ~is_push, self._throttle), (is_jump & is_push, self._push_throttle)):
                for row in throttle.rows_to_report(frame, which.astype(np.float64)):
                    self._report(frame, rows[row : row + 1], bool(is_push[row]))
            table["excess"][ids[is_fast]] = table["reach"][ids[is_fast]] = 0  # a teleport crosses no walls
        self._time = frame.time

    def finish(self) -> None:
        self._decide_possible()

    def _lags_needed(self, rows: Table[UnitRow]) -> Floats:
        """Returns the seconds by which each unit is further ahead of its top speed than the rules allow."""
        ahead = self._bodies.table["excess"][rows["id"]] - self._rules["teleport"] * rows["radius"] - 1e-6
        return np.asarray(ahead / self._bodies.top_speeds(rows))

    def _were_pushed(self, rows: Table[UnitRow]) -> Mask:
        """True for the units beside another at either end of their step, and no faster than a push explains."""
        before, bodies = rows.copy(), self._bodies.table[rows["id"]]
        before["x"], before["y"] = rows["x"] - bodies["step_x"], rows["y"] - bodies["step_y"]
        pairs = np.concatenate([self._bodies.pairs(one, _PUSHING) for one in (before, rows)])
        is_beside = np.bincount(pairs.ravel(), minlength=len(rows)) > 0
        return np.asarray(is_beside & (bodies["excess"] <= _LONGEST_PUSH * rows["radius"]))

    def _descents(self, frame: Frame) -> Floats:
        """Returns the height that each unit lost since the frame before, or an empty array on flat ground."""
        ids = frame.units["id"]
        if frame.mesh is not None and not frame.mesh.is_flat:
            return np.asarray(self._bodies.on_mesh.steps["descent"][ids] - frame.mesh.tolerances.exact)
        if frame.terrain is None or frame.terrain.is_flat:
            return _NO_DESCENTS
        before = np.column_stack([self._bodies.table[axis][ids] for axis in "xy"])
        heights = (frame.terrain.height_at(*np.nan_to_num(places).T) for places in (before, frame.positions))
        return np.asarray(next(heights) - next(heights), np.float64)

    def _decide_possible(self, frame: Frame | None = None) -> None:
        """Reports the possible teleports, except where the unit keeps up that velocity and so is merely fast."""
        undecided, self._possible = self._possible, []
        for one in undecided:
            unit, waited = one.finding.units[0], 0 if frame is None else frame.time - one.time
            body, is_followed = (
                self._bodies.table[unit],
                frame is not None and waited > 0 and frame.unit(unit) is not None,
            )
            step = complex(body.step_x, body.step_y)
            # A unit that has been still since its jump may be waiting for the game's next update.
            seconds = waited if one.time < self._time else one.seconds
            if is_followed and step == 0 and waited < LONGEST_UPDATE and not self._logs_every_move:
                self._possible.append(one)
            elif is_followed and 0.5 < (step / waited / (one.step / seconds)).real < 2:
                body.seen_speed, body.excess = abs(one.step) / seconds, 0
            else:
                self._store_report(one.finding, one.time, one.is_push)

    def _report(self, frame: Frame, rows: Table[UnitRow], is_push: bool) -> None:
        """Reports the one unit in `rows`."""
        row, timeline = rows[0], self._bodies.timeline
        unit, body, length = int(row.id), self._bodies.table[int(row.id)], timeline.space.length
        start, step = (float(body.x - body.step_x), float(body.y - body.step_y)), complex(body.step_x, body.step_y)
        seconds, top = frame.time - self._time, self._bodies.top_speeds(rows)[0]
        is_inferred = bool(np.isnan(body.top_speed) and np.isnan(row.speed))
        usual = "it was taken to do" if is_inferred else "its top speed is"
        speed = f"{top * timeline.space.tile_size:.3g} {timeline.space.unit} a second"
        text = f"{timeline.label(unit)} moved {length(abs(step))} in {seconds:.2g} s, where {usual} {speed}"
        began = frame.time if abs(step) > row.radius + top * seconds else float(body.excess_since)
        height = float(row.z if frame.mesh is None else self._bodies.on_mesh.steps[unit].z)
        finding = Finding("teleport", began, start, (unit,), text, "", is_inferred, height=height)
        if is_inferred and seconds > 0:
            self._possible.append(_Possible(finding, frame.time, step, seconds, is_push))
        else:
            self._store_report(finding, frame.time, is_push, float(self._lags_needed(rows)[0]))

    def _store_report(self, finding: Finding, time: float, is_push: bool, lag_needed: float = np.inf) -> None:
        """Stores a report. What a push explains is a fault only for as long as collision is taken to be hard."""
        collision = self._bodies.collision
        if is_push:
            collision.pushes.add(finding, time, dict.fromkeys(self._store.unsuppressed_units(finding), 0))
        if not is_push or collision.if_hard.holds:
            condition = collision.if_hard if is_push else None
            self._store.report(finding, time, lost_since={}, condition=condition, lag_needed=lag_needed)
