"""The detector for units that leave a navmesh: in_wall, and teleport with no link to take. It tests every frame."""

import math

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.throttle import ReportThrottle
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Table
from pathviz.search.mesh.shortest import shortest_lengths
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.settings import Role, settings_of
from pathviz.world.mesh.navmesh import Navmesh


class OffMesh(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._time, self._throttle = math.nan, ReportThrottle()

    def observe(self, frame: Frame) -> None:
        if (mesh := frame.mesh) is None:
            return
        rows, tracker = self._bodies.prepare(frame), self._bodies.on_mesh
        seconds, self._time = frame.time - self._time, frame.time
        if tracker.furthest_outside > self._rules["in_wall"] and len(mesh.cells.cells):
            self._report_outside(frame, mesh, rows, seconds)
        if tracker.broken_steps:
            self._report_crossings(frame, mesh, rows, seconds)

    def _allowed_outside(self, mesh: Navmesh, rows: Table[UnitRow]) -> Floats:
        """Returns how far each unit's centre may be off the mesh. A mesh for wider units leaves it room to spare."""
        spare = np.maximum((mesh.agent_radius or 0) - rows["radius"], 0)
        allowed = np.maximum(self._rules["in_wall"] * rows["radius"] + spare, mesh.tolerances.seam)
        if (
            mesh.agent_radius
        ):  # a unit that turns short of each waypoint cuts the corner, into the room left for its body
            settings, which = np.unique(rows["settings"], return_inverse=True)
            ranges = [settings_of(self._bodies.timeline, one).length(Role.WAYPOINT_RANGE) for one in settings.tolist()]
            allowed = allowed + np.nan_to_num(np.minimum(ranges, mesh.agent_radius))[which]
        return np.where(self._bodies.table["walls"][rows["id"]] != 0, allowed, np.inf)

    def _report_outside(self, frame: Frame, mesh: Navmesh, rows: Table[UnitRow], seconds: float) -> None:
        tracker, timeline, allowed = self._bodies.on_mesh, self._bodies.timeline, self._allowed_outside(mesh, rows)
        outside = tracker.places["outside"][rows["id"]]
        is_off = outside > allowed
        if tracker.is_new_mesh:  # the engine has a frame in which to move a unit whose ground has gone
            is_off &= tracker.steps["was_outside"][rows["id"]] > allowed
        is_off[is_off] = ~self._bodies.are_on_links(frame, rows[is_off], seconds)
        for number in self._throttle.rows_to_report(frame, outside * is_off):
            row, depth = rows[number], float(outside[number])
            kind, text = "in_wall", f"is {timeline.space.length(depth)} off the navmesh"
            if self._bodies.are_on_links(frame, rows[number : number + 1], seconds, is_either_way=True)[0]:
                kind, text = "teleport", "goes the wrong way along a one-way link"
            at, units, text = (float(row.x), float(row.y)), (int(row.id),), f"{timeline.label(int(row.id))} {text}"
            finding = Finding(kind, frame.time, at, units, text, depth=depth, height=float(row.z))
            self._store.report(finding, frame.time, lost_since=self._bodies.lost_since(units, frame.time))

    def _report_crossings(self, frame: Frame, mesh: Navmesh, rows: Table[UnitRow], seconds: float) -> None:
        """Reports the units that are on the mesh in both frames, and had no time to walk from one to the other."""
        tracker = self._bodies.on_mesh
        rows = rows[tracker.steps["is_broken"][rows["id"]] != 0]
        ids = rows["id"]
        outside = np.maximum(tracker.steps["was_outside"][ids], tracker.places["outside"][ids])
        reaches = self._bodies.table["reach"][ids]
        longest = reaches + self._rules["teleport"] * rows["radius"] + 2 * outside
        is_suspect = (outside <= self._allowed_outside(mesh, rows)) & (reaches > 0)
        is_suspect &= (tracker.steps["way_round"][ids] > longest) & (self._bodies.table["walls"][ids] != 0)
        is_suspect &= ~np.isnan(self._bodies.table["step_z"][ids]) | mesh.is_flat  # else its floor was only a guess
        if not is_suspect.any():
            return
        is_suspect[is_suspect] = ~self._bodies.are_on_links(frame, rows[is_suspect], seconds)
        for unit, most in zip(ids[is_suspect].tolist(), longest[is_suspect].tolist(), strict=True):
            step, end = tracker.steps[unit], tracker.places[unit : unit + 1].copy()
            start = mesh.locate([step.x, step.y, step.z])
            if shortest_lengths(mesh, start, end).lengths[0] > most:
                is_clear = bool(mesh.walk(start, np.array([[end[0].x, end[0].y]]))[0].has_arrived)
                self._report_crossing(frame, unit, seconds, is_clear)

    def _report_crossing(self, frame: Frame, unit: int, seconds: float, is_to_another_floor: bool) -> None:
        timeline, step, end = self._bodies.timeline, self._bodies.on_mesh.steps[unit], self._bodies.on_mesh.places[unit]
        if is_to_another_floor:
            way = f"{timeline.space.length(abs(step.descent))} {'down' if step.descent > 0 else 'up'}"
            kind, text = "teleport", f"went {way} to another floor, with no link to take"
        else:
            kind, text = "in_wall", f"crossed a gap in the navmesh: it could not have gone round in {seconds:.2g} s"
        middle, text = ((step.x + end.x) / 2, (step.y + end.y) / 2), f"{timeline.label(unit)} {text}"
        self._store.report(Finding(kind, frame.time, middle, (unit,), text, height=float(step.z)), frame.time)
