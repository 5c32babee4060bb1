"""What the job's script has done by each frame: to the ground, and to what units have been told."""

from collections import deque

import numpy as np

from pathviz.records import NONE, Mask, Table
from pathviz.scenario.commands import Build, Command, Demolish, GiveOrder, Hold, Move, Paint, SetHeight
from pathviz.sim.terrain_edits import levelled, painted
from pathviz.testing.breaches import Breaches
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.job_units import JobUnits
from pathviz.timeline.frames import UnitRow
from pathviz.world.ground import BLOCKS, Rect

_CLEAR = 0.005  # tiles; so that rounding never has a building go up here before it does in the engine
_TO_HALT = 0.5  # seconds


class ScriptTracker:
    def __init__(self, job: Job, cast: JobUnits, breaches: Breaches) -> None:
        self.ground = job.scenario.ground
        self._job, self._cast, self._breaches = job, cast, breaches
        self._coming, self._waiting = deque(job.script), list[Command]()
        self._goals, self._posts = (np.full((len(job.units), 2), np.nan) for _ in range(2))
        self._holds_from = np.full(len(job.units), np.inf)

    def advance(self, time: float, rows: Table[UnitRow]) -> None:
        """It also gives the rows the goals of moves, which an engine could keep from the detectors."""
        due, self._waiting = self._waiting, []
        while self._coming and self._coming[0].time <= time + 1e-6:
            due.append(self._coming.popleft())
        for command in due:
            if not self._carry_out(command, rows):
                self._waiting.append(command)
        goals = self._goals[rows["id"]]
        is_sent = ~np.isnan(goals[:, 0])
        for column, value in zip(("goal_x", "goal_y", "goal_range", "target"), (*goals.T, np.nan, NONE), strict=True):
            np.copyto(rows[column], value, where=is_sent)
        self._check_holds(time, rows)

    def check_nothing_waits(self, end: float) -> None:
        """Fails the run if an entry with `when_clear` is still waiting for units to leave at its end."""
        for command in self._waiting[:1]:
            self._breaches.add("never_clear", end, f"{command.origin} has not happened: units were always in its way")

    def _carry_out(self, command: Command, rows: Table[UnitRow]) -> bool:
        """False if it must wait."""
        match command.action:
            case GiveOrder(str(group), task, members):
                ids = self._job.ids_in(group, members)
                self._goals[ids], self._posts[ids] = task.to if isinstance(task, Move) else np.nan, np.nan
                self._holds_from[ids] = command.time + _TO_HALT if isinstance(task, Hold) else np.inf
            case Build(name, rect, teams):
                if command.when_clear and self._are_on(rect, rows).any():
                    return False
                self.ground = self.ground.with_building(name, rect, teams)
            case Paint(rect, tile):
                if (
                    command.when_clear
                    and (self._are_on(rect, rows) * self._cast.domains[rows["id"]] & BLOCKS[tile]).any()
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

    def _are_on(self, rect: Rect, rows: Table[UnitRow]) -> Mask:
        return np.asarray(rect.distance_to(rows["x"], rows["y"]) < self._cast.radii[rows["id"]] + _CLEAR)

    def _check_holds(self, time: float, rows: Table[UnitRow]) -> None:
        if not (is_holding := self._holds_from[rows["id"]] <= time).any():
            return
        ids, places = rows["id"][is_holding], np.column_stack([rows["x"], rows["y"]])[is_holding]
        self._posts[ids] = np.where(np.isnan(self._posts[ids]), places, self._posts[ids])
        for unit in ids[np.hypot(*(places - self._posts[ids]).T) > self._cast.radii[ids] / 2][:1].tolist():
            self._breaches.add("hold", time, f"#{unit} has moved, though it was ordered to hold")
