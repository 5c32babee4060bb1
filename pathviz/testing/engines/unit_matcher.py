"""Checks that a trace has exactly the job's units, each from its spawn time until it may leave."""

import numpy as np

from pathviz.errors import quoted
from pathviz.records import NONE, Ints, Mask, Table
from pathviz.testing.breaches import Breaches
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.job_units import JobUnits
from pathviz.timeline.frames import Frame, UnitRow, unknown_rows
from pathviz.timeline.timeline import Timeline

_ROUNDING = 1e-3  # tiles


class UnitMatcher:
    def __init__(self, job: Job, job_units: JobUnits, logged: Timeline, breaches: Breaches) -> None:
        self._job, self._job_units, self._logged, self._breaches = job, job_units, logged, breaches
        self._tick = 1 / job.scenario.tick_rate + 1e-6
        unclaimed = {str(unit): unit for unit in range(len(job.units))}
        # The job's id for each unit of the trace. The extra last entry maps NONE to NONE.
        self.job_ids: Ints = np.array([*(unclaimed.pop(info.name, NONE) for info in logged.roster), NONE])
        self._is_yet_to_appear = np.ones(len(job.units), bool)
        self._before = Frame(0, unknown_rows(0))

    @property
    def has_units_left(self) -> bool:
        return bool(self._is_yet_to_appear.any() or not self._before.units["is_leaving"].all())

    def match(self, frame: Frame) -> tuple[Table[UnitRow], Mask]:
        """Returns the frame's rows with the job's ids, and a mask of the rows whose position is a guess."""
        rows, time = self._with_job_ids(frame), frame.time
        staying = self._before.units[self._before.units["is_leaving"] == 0]
        if not np.array_equal(rows["id"], staying["id"]):
            rows = _with_departed_units(rows, staying)
            self._check_new_units(rows, time)
        guessed = self._check_leaving_units(rows, time)
        now = Frame(time, rows)
        self._check_missing_units(now)
        self._before = now
        return rows, guessed

    def _with_job_ids(self, frame: Frame) -> Table[UnitRow]:
        rows, ground = frame.units.copy(), self._job.scenario.ground
        for column in ("id", "target", "blocked_by"):
            rows[column] = self.job_ids[rows[column]]
        for unknown in frame.units["id"][rows["id"] == NONE][:1].tolist():
            name = quoted(self._logged.roster[unknown].name)
            self._breaches.add("cast", frame.time, f"unit {name} is not in the job, or was spawned twice")
        for axis, side in (("x", ground.width), ("y", ground.height)):
            rows[axis] = np.fmin(np.fmax(rows[axis], 0), side)  # a unit off the map is put on its edge, inside a wall
        order: Ints = np.argsort(rows["id"])
        return rows[order[np.count_nonzero(rows["id"] == NONE) :]]

    def _check_new_units(self, rows: Table[UnitRow], time: float) -> None:
        ids = rows["id"][self._is_yet_to_appear[rows["id"]]]
        self._is_yet_to_appear[ids] = False
        for unit in ids[self._job_units.times[ids] > time + self._tick][:1].tolist():
            due = self._job_units.times[unit]
            self._breaches.add("cast", time, f"#{unit} appeared, which is not due until {due:g} s")

    def _check_leaving_units(self, rows: Table[UnitRow], time: float) -> Mask:
        """Checks that units leave only when and where they may. Returns a mask of the rows that it moved.

        A unit that leaves between two frames is last seen just outside its `leave` rectangle, so it is moved to the
        edge of that.
        """
        guessed, is_leaving = np.zeros(len(rows), bool), rows["is_leaving"] != 0
        removal_times = self._job_units.removal_times[rows["id"]]
        for unit in rows["id"][~is_leaving & (removal_times < time - self._tick)][:1].tolist():
            self._breaches.add("cast", time, f"#{unit} is still there, though the script has removed it")
        for index in np.flatnonzero(is_leaving & (removal_times > time + self._tick)).tolist():
            row = rows[index]
            area = self._job.units[row.id].spawn.leave
            reach = self._job_units.speeds[row.id] * (time - self._before.time)
            gap = np.inf if area is None else area.distance_to(*np.array([row.x, row.y]))
            if area is None or gap > reach + _ROUNDING:
                self._breaches.add("cast", time, f"#{row.id} was removed outside any rectangle in which it may leave")
            elif gap > 0:
                row.x, row.y = np.clip((row.x, row.y), area[:2], np.add(area[:2], area[2:]))
                guessed[index] = True
        return guessed

    def _check_missing_units(self, now: Frame) -> None:
        if "cast" in self._breaches:
            return
        for unit in np.flatnonzero(self._is_yet_to_appear & (self._job_units.times < now.time - self._tick)).tolist():
            if not self._job_units.times[unit] or not self._was_spawn_point_blocked(unit, now):
                due = self._job_units.times[unit]
                self._breaches.add("cast", now.time, f"#{unit} is missing, and was due at {due:g} s")
                return

    def _was_spawn_point_blocked(self, unit: int, now: Frame) -> bool:
        """True if another unit covers the unit's spawn point in this frame or the previous one."""
        place, radii = self._job_units.places[unit], self._job_units.radii
        return any(
            (np.hypot(*(frame.positions - place).T) < radii[frame.units["id"]] + radii[unit] + _ROUNDING).any()
            for frame in (self._before, now)
        )


def _with_departed_units(rows: Table[UnitRow], before: Table[UnitRow]) -> Table[UnitRow]:
    """Adds the units that have vanished, marked as leaving. Their last frame may have been skipped."""
    departed = before[~np.isin(before["id"], rows["id"])]
    departed["is_leaving"] = True
    everyone = UnitRow.table(len(rows) + len(departed))
    everyone[: len(rows)], everyone[len(rows) :] = rows, departed
    return everyone[np.argsort(everyone["id"])]
