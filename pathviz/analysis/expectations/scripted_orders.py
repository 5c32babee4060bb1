"""Follows the orders that a scenario's script gives each unit."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.expectations.catches import catch_shares
from pathviz.analysis.expectations.pairs import ROUNDING, TOUCHING
from pathviz.analysis.units.situation import ARRIVAL_RADII
from pathviz.records import NONE, Array
from pathviz.scenario.commands import Action, Attack, GiveOrder, Move, Remove, Stop, Task
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.tracks import places_in

_RETARGET_SECONDS = 0.5
_MOST_DISTANCES = 1_000_000  # that are worked out at once


class ScriptedOrder(NamedTuple):
    time: float  # of the first frame in which it was due
    task: Task  # Stop for a unit that is removed
    is_there: bool = False  # the unit was at its goal or target already


class ScriptedOrders:
    """The orders that are due so far. `members` is the units of each group, which the caller keeps up to date."""

    def __init__(self, scenario: Scenario, members: Mapping[str, Sequence[int]]) -> None:
        self.of_unit = defaultdict[int, list[ScriptedOrder]](list)  # an order that repeats the last one is left out
        self._members, self._half_tick = members, 0.5 / scenario.tick_rate
        script = (one for one in scenario.commands if isinstance(one.action, GiveOrder | Remove))
        self._upcoming, self._due = deque(sorted(script, key=lambda one: one.time)), list[Action]()
        self._ranges = {one.group: one.type.attack_range for one in scenario.spawns if one.type.attack_range}
        self._on_map: Array = np.zeros(0, int)
        self._chasers, self._targets, self._chosen_at = np.zeros(0, int), np.zeros(0, int), -np.inf

    def observe(self, frame: Frame) -> None:
        ids = frame.units["id"]
        if not np.array_equal(ids, self._on_map) and len(new := np.setdiff1d(ids, self._on_map)):
            for action in self._due:  # a unit appears late if its place was taken, and its order waits for it
                self._carry_out(frame, action, new)
        self._on_map = ids
        while self._upcoming and self._upcoming[0].time <= frame.time + self._half_tick:
            self._due.append(self._upcoming.popleft().action)
            self._carry_out(frame, self._due[-1], ids)

    def _carry_out(self, frame: Frame, action: Action, among: Array) -> None:
        match action:
            case GiveOrder(str(group), task, members):
                self._give(frame, np.intersect1d(self._present(frame, group, members), among), task)
            case Remove(group, members):
                self._give(frame, np.intersect1d(self._present(frame, group, members), among), Stop())

    def _present(self, frame: Frame, group: str, members: Sequence[int] = ()) -> Array:
        units = np.array(self._members.get(group, ()), int)
        units = units[np.isin(np.arange(len(units)), members)] if members else units
        return np.asarray(units[frame.rows_of(units) != NONE])

    def _give(self, frame: Frame, units: Array, task: Task) -> None:
        are_there, self._chosen_at = np.zeros(len(units), bool), -np.inf
        if isinstance(task, Move):
            distances = np.hypot(*(places_in(frame, units) - task.to).T)
            are_there = distances <= ARRIVAL_RADII * frame.units["radius"][frame.rows_of(units)]
        elif isinstance(task, Attack):
            are_there = np.isfinite(catch_shares(frame, frame, units, self._present(frame, task.group), TOUCHING))
        for unit, is_there in zip(units.tolist(), are_there.tolist(), strict=True):
            orders = self.of_unit[unit]
            if orders and orders[-1].time == frame.time:
                orders.pop()
            if not orders or orders[-1].task != task:
                orders.append(ScriptedOrder(frame.time, task, is_there))

    def with_targets(self, frame: Frame) -> Frame:
        """Returns the frame with each attacker chasing the nearest unit of its target group.

        It is for another engine's run, which may log a chase as a series of goals, or not at all.
        """
        if frame.time >= self._chosen_at + _RETARGET_SECONDS - ROUNDING:
            pairs = np.concatenate([np.zeros((0, 2), int), *self._nearest_targets(frame)])
            self._chasers, self._targets, self._chosen_at = pairs[:, 0], pairs[:, 1], frame.time
        rows, target_rows = frame.rows_of(self._chasers), frame.rows_of(self._targets)
        if not (are_present := (rows != NONE) & (target_rows != NONE)).any():
            return frame
        units, rows, target_rows = frame.units.copy(), rows[are_present], target_rows[are_present]
        units["target"][rows], units["state"][rows] = units["id"][target_rows], State.UNKNOWN
        units["goal_x"][rows] = units["goal_y"][rows] = np.nan
        units["goal_range"][rows] = units["radius"][rows] + units["radius"][target_rows] + TOUCHING
        for group, attack_range in self._ranges.items():
            units["goal_range"][rows[np.isin(units["id"][rows], self._members.get(group, ()))]] += attack_range
        return replace(frame, units=units)

    def _nearest_targets(self, frame: Frame) -> Iterator[Array]:
        """Yields arrays with a row for each attacker: its id, and its target's."""
        attackers = defaultdict(list)
        for unit in frame.units["id"].tolist():
            if (orders := self.of_unit.get(unit)) and isinstance(task := orders[-1].task, Attack):
                attackers[task.group].append(unit)
        for group, units in attackers.items():
            if len(targets := self._present(frame, group)):
                places = places_in(frame, targets) @ (1, 1j)
                for some in np.array_split(units, 1 + len(units) * len(targets) // _MOST_DISTANCES):
                    distances = abs((places_in(frame, some) @ (1, 1j))[:, None] - places)
                    distances[some[:, None] == targets] = np.inf
                    yield np.column_stack([some, targets[distances.argmin(axis=1)]])
