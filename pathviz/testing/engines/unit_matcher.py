"""The roll call: whether a trace has the job's units, each from its time until it may leave, and no others."""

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
    def __init__(self, job: Job, cast: JobUnits, theirs: Timeline, breaches: Breaches) -> None:
        self._job, self._cast, self._theirs, self._breaches = job, cast, theirs, breaches
        self._tick = 1 / job.scenario.tick_rate + 1e-6
        unclaimed = {str(unit): unit for unit in range(len(job.units))}
        # The job's id for each of the trace's units, and last for NONE.
        self.numbers: Ints = np.array([*(unclaimed.pop(info.name, NONE) for info in theirs.roster), NONE])
        self._is_awaited = np.ones(len(job.units), bool)
        self._before = Frame(0, unknown_rows(0))

    @property
    def is_anyone_left(self) -> bool:
        return bool(self._is_awaited.any() or not self._before.units["is_leaving"].all())

    def call(self, frame: Frame) -> tuple[Table[UnitRow], Mask]:
        """Its rows under the job's ids, and which of their places are guessed."""
        rows, time = self._known(frame), frame.time
        staying = self._before.units[self._before.units["is_leaving"] == 0]
        if not np.array_equal(rows["id"], staying["id"]):
            rows = _with_the_departed(rows, staying)
            self._greet(rows, time)
        guessed = self._see_off(rows, time)
        now = Frame(time, rows)
        self._miss(now)
        self._before = now
        return rows, guessed

    def _known(self, frame: Frame) -> Table[UnitRow]:
        rows, ground = frame.units.copy(), self._job.scenario.ground
        for column in ("id", "target", "blocked_by"):
            rows[column] = self.numbers[rows[column]]
        for stranger in frame.units["id"][rows["id"] == NONE][:1].tolist():
            name = quoted(self._theirs.roster[stranger].name)
            self._breaches.add("cast", frame.time, f"unit {name} is not in the job, or was spawned twice")
        for axis, side in (("x", ground.width), ("y", ground.height)):
            rows[axis] = np.fmin(np.fmax(rows[axis], 0), side)  # the edge is a wall, so it is found out there
        order: Ints = np.argsort(rows["id"])
        return rows[order[np.count_nonzero(rows["id"] == NONE) :]]

    def _greet(self, rows: Table[UnitRow], time: float) -> None:
        ids = rows["id"][self._is_awaited[rows["id"]]]
        self._is_awaited[ids] = False
        for unit in ids[self._cast.times[ids] > time + self._tick][:1].tolist():
            self._breaches.add("cast", time, f"#{unit} appeared, which is not due until {self._cast.times[unit]:g} s")

    def _see_off(self, rows: Table[UnitRow], time: float) -> Mask:
        """One that is removed between two frames is last seen short of its rectangle, and is put on the edge of it."""
        guessed, is_leaving, removals = (
            np.zeros(len(rows), bool),
            rows["is_leaving"] != 0,
            self._cast.removals[rows["id"]],
        )
        for unit in rows["id"][~is_leaving & (removals < time - self._tick)][:1].tolist():
            self._breaches.add("cast", time, f"#{unit} is still there, though the script has removed it")
        for index in np.flatnonzero(is_leaving & (removals > time + self._tick)).tolist():
            row = rows[index]
            area, stride = self._job.units[row.id].spawn.leave, self._cast.speeds[row.id] * (time - self._before.time)
            gap = np.inf if area is None else area.distance_to(*np.array([row.x, row.y]))
            if area is None or gap > stride + _ROUNDING:
                self._breaches.add("cast", time, f"#{row.id} was removed outside any rectangle in which it may leave")
            elif gap > 0:
                row.x, row.y = np.clip((row.x, row.y), area[:2], np.add(area[:2], area[2:]))
                guessed[index] = True
        return guessed

    def _miss(self, now: Frame) -> None:
        if "cast" in self._breaches:
            return
        for unit in np.flatnonzero(self._is_awaited & (self._cast.times < now.time - self._tick)).tolist():
            if not self._cast.times[unit] or not self._was_its_place_taken(unit, now):
                self._breaches.add("cast", now.time, f"#{unit} is missing, and was due at {self._cast.times[unit]:g} s")
                return

    def _was_its_place_taken(self, unit: int, now: Frame) -> bool:
        """In this frame or the one before."""
        place, radii = self._cast.places[unit], self._cast.radii
        return any(
            (np.hypot(*(frame.positions - place).T) < radii[frame.units["id"]] + radii[unit] + _ROUNDING).any()
            for frame in (self._before, now)
        )


def _with_the_departed(rows: Table[UnitRow], before: Table[UnitRow]) -> Table[UnitRow]:
    """A unit's last frame may be one that was passed over."""
    departed = before[~np.isin(before["id"], rows["id"])]
    departed["is_leaving"] = True
    everyone = UnitRow.table(len(rows) + len(departed))
    everyone[: len(rows)], everyone[len(rows) :] = rows, departed
    return everyone[np.argsort(everyone["id"])]
