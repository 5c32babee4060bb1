"""Follows a job's script, to know the ground and each unit's orders at every frame."""

from collections import deque

import numpy as np

from pathviz.records import NONE, Mask, Table
from pathviz.scenario.commands import Build, Command, Demolish, GiveOrder, Hold, Move, Paint, SetHeight
from pathviz.sim.terrain_edits import levelled, painted
from pathviz.testing.breaches import Breaches
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.job_units import JobUnits
from pathviz.testing.engines.soft_collision import PUSH_RADII
from pathviz.timeline.frames import UnitRow
from pathviz.world.ground import BLOCKS, Rect

_CLEAR_MARGIN = 0.005  # tiles; keeps rounding from placing a building here before the engine places it
_SECONDS_TO_HALT = 0.5  # after an order to hold


class ScriptTracker:
    def __init__(self, job: Job, job_units: JobUnits, breaches: Breaches) -> None:
        self.ground = job.scenario.ground
        self._job, self._job_units, self._breaches = job, job_units, breaches
        self._upcoming, self._waiting = deque(job.script), list[Command]()
        self._goals, self._hold_positions = (np.full((len(job.units), 2), np.nan) for _ in range(2))
        self._holds_from = np.full(len(job.units), np.inf)
        self._pushed = np.zeros(len(job.units))  # how far each has been pushed from where it holds

    def advance(self, time: float, rows: Table[UnitRow]) -> None:
        """Carries out the commands that are due, and writes the goal of each move order into `rows`.

        The goals come from the script, because an engine could hide them from the detectors by not logging them.
        """
        due, self._waiting = self._waiting, []
        while self._upcoming and self._upcoming[0].time <= time + 1e-6:
            due.append(self._upcoming.popleft())
        for command in due:
            if not self._carry_out(command, rows):
                self._waiting.append(command)
        goals = self._goals[rows["id"]]
        is_sent = ~np.isnan(goals[:, 0])
        for column, value in zip(("goal_x", "goal_y", "goal_range", "target"), (*goals.T, np.nan, NONE), strict=True):
            np.copyto(rows[column], value, where=is_sent)

    def check_nothing_waits(self, end: float) -> None:
        """Fails the run if an entry with `when_clear` is still waiting for units to leave at its end."""
        for command in self._waiting[:1]:
            self._breaches.add("never_clear", end, f"{command.origin} has not happened: units were always in its way")

    def _carry_out(self, command: Command, rows: Table[UnitRow]) -> bool:
        """Applies a command. Returns False if it must wait."""
        match command.action:
            case GiveOrder(str(group), task, members):
                ids = self._job.ids_in(group, members)
                self._goals[ids], self._hold_positions[ids] = task.to if isinstance(task, Move) else np.nan, np.nan
                self._holds_from[ids] = command.time + _SECONDS_TO_HALT if isinstance(task, Hold) else np.inf
                self._pushed[ids] = 0
            case Build(name, rect, teams):
                if command.when_clear and self._units_on(rect, rows).any():
                    return False
                self.ground = self.ground.with_building(name, rect, teams)
            case Paint(rect, tile):
                if (
                    command.when_clear
                    and (self._units_on(rect, rows) * self._job_units.domains[rows["id"]] & BLOCKS[tile]).any()
                ):
                    return False
                self.ground = painted(self.ground, rect, tile)
            case SetHeight(rect, level):
                self.ground = levelled(self.ground, rect, level)
            case Demolish(name):
                if any(isinstance(one.action, Build) and one.action.name == name for one in self._waiting):
                    return False
                self.ground = self.ground.without_building(name)
        return True

    def _units_on(self, rect: Rect, rows: Table[UnitRow]) -> Mask:
        return np.asarray(rect.distance_to(rows["x"], rows["y"]) < self._job_units.radii[rows["id"]] + _CLEAR_MARGIN)

    def check_holds(self, time: float, rows: Table[UnitRow], may_be_pushed: Mask) -> None:
        """Checks the units that hold. One that has been pushed off its place may walk back, but no further away."""
        if not (is_holding := self._holds_from[rows["id"]] <= time).any():
            return
        ids, places = rows["id"][is_holding], np.column_stack([rows["x"], rows["y"]])[is_holding]
        self._hold_positions[ids] = np.where(np.isnan(self._hold_positions[ids]), places, self._hold_positions[ids])
        distances, radii = np.hypot(*(places - self._hold_positions[ids]).T), self._job_units.radii[ids]
        self._pushed[ids] = np.minimum(distances, np.where(may_be_pushed[ids], PUSH_RADII * radii, self._pushed[ids]))
        for unit in ids[distances > self._pushed[ids] + radii / 2][:1].tolist():
            self._breaches.add("hold", time, f"#{unit} has moved, though it was ordered to hold")
