"""A scenario split into parts that can be removed one by one. Each unit has its own spawn point and orders."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import (
    Action,
    Attack,
    Build,
    Command,
    Demolish,
    Gather,
    GiveOrder,
    Move,
    Paint,
    Patrol,
    Remove,
    SetHeight,
    Spawn,
    Task,
)
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.testing.engines.job import Job, JobUnit
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.world.ground import Ground, Point, Rect


@dataclass(frozen=True)
class DraftUnit:
    number: int  # its id in the original run
    spawn: Spawn  # for this unit alone
    time: float
    orders: tuple[tuple[float, Task], ...]
    removal: float | None = None  # when the script takes it off the map


@dataclass(frozen=True)
class ScenarioParts:
    base: Scenario  # with the ground and the settings, but no commands
    units: tuple[DraftUnit, ...]
    ground_commands: tuple[Command, ...]  # commands that change the ground
    origin: Point = (0, 0)  # of this map, in the coordinates of the original map

    @property
    def groups(self) -> list[list[DraftUnit]]:
        """The groups in the order in which they spawn, which is also the order of their units' ids."""
        firsts: dict[object, int] = {}
        alike = ((a, (a.spawn.group, a.time, a.orders, a.removal)) for a in self.units)
        keyed = [(unit.time, firsts.setdefault(key, len(firsts)), unit) for unit, key in alike]
        keyed.sort(key=lambda entry: entry[:2])
        return [[entry[2] for entry in group] for _, group in groupby(keyed, key=lambda entry: entry[:2])]

    @property
    def scenario(self) -> Scenario:
        spawns, script, uses = [], list(self.ground_commands), Counter[str]()
        for members in self.groups:
            first, name = members[0], members[0].spawn.group
            uses[name] += 1
            if uses[name] > 1:
                name += f" ({uses[name]})"
            at = tuple(unit.spawn.at[0] for unit in members)
            spawn = replace(first.spawn, group=name, count=len(at), at=at)
            spawns.append(Command(spawn, first.time, "", first.time > 0))
            script += [Command(GiveOrder(name, task), max(time, first.time)) for time, task in first.orders]
            if first.removal is not None:
                script.append(Command(Remove(name), first.removal))
        built = (one.action.name for one in self.ground_commands if isinstance(one.action, Build))
        buildings = {*self.base.ground.buildings, *built}
        script = [one for one in script if _names_only(one.action, uses.keys(), buildings)]
        return replace(self.base, commands=(*spawns, *sorted(script, key=lambda command: command.time)))

    def from_frame(self, frame: Frame) -> "ScenarioParts":
        """Returns parts that start at `frame`, a frame of a run of these parts."""
        return self._starting_at(frame, enumerate(unit for group in self.groups for unit in group))

    def from_original(self, frame: Frame) -> "ScenarioParts":
        """Returns parts that start at `frame`, a frame of the original run."""
        return self._starting_at(frame, ((unit.number, unit) for unit in self.units))

    def _starting_at(self, frame: Frame, units_by_id: Iterable[tuple[int, DraftUnit]]) -> "ScenarioParts":
        units, start = [], frame.time
        for unit_id, unit in units_by_id:
            later = [(round(time - start, 6), task) for time, task in unit.orders if time > start]
            removal = None if unit.removal is None else round(unit.removal - start, 6)
            if unit.time > start:
                units.append(replace(unit, time=round(unit.time - start, 6), orders=tuple(later), removal=removal))
            elif (row := frame.unit(unit_id)) is not None and not row.is_leaving:
                current = [(0.0, _resumed(task, row)) for time, task in unit.orders if time <= start][-1:]
                spawn = replace(unit.spawn, at=((float(row.x), float(row.y)),))
                units.append(DraftUnit(unit.number, spawn, 0, (*current, *later), removal))
        commands = tuple(replace(c, time=round(c.time - start, 6)) for c in self.ground_commands if c.time > start)
        assert frame.ground is not None
        return ScenarioParts(replace(self.base, ground=frame.ground), tuple(units), commands, self.origin)

    def cropped(self, rect: Rect) -> "ScenarioParts":
        """Returns the parts cropped to a rectangle of whole tiles, which must contain every spawn point and goal."""
        (x, y, width, height), ground = map(int, rect), self.base.ground
        window, terrain = np.s_[y : y + height, x : x + width], ground.terrain
        levels = None if terrain.levels is None else terrain.levels[window].copy()
        buildings = {name: part for name, one in ground.buildings.items() if (part := _clipped(one, rect))}
        gates = {name: teams for name, teams in ground.gates.items() if name in buildings}
        costs = None if terrain.costs is None else terrain.costs[window].copy()
        terrain = replace(terrain, tiles=terrain.tiles[window].copy(), levels=levels, costs=costs)
        base = replace(self.base, ground=Ground(terrain, buildings, gates))

        def moved(point: Point) -> Point:
            return round(point[0] - x, 5), round(point[1] - y, 5)

        def shifted(task: Task) -> Task:
            if isinstance(task, Patrol):
                return Patrol(tuple(map(moved, task.points)))
            return Move(moved(task.to)) if isinstance(task, Move) else task

        units = []
        for unit in self.units:
            spawn = replace(unit.spawn, at=(moved(unit.spawn.at[0]),), leave=_clipped(unit.spawn.leave, rect))
            units.append(replace(unit, spawn=spawn, orders=tuple((time, shifted(task)) for time, task in unit.orders)))
        ground_commands = tuple(
            replace(one, action=replace(one.action, rect=_clipped(one.action.rect, rect) or Rect(0, 0, 1, 1)))
            if isinstance(one.action, Build | Paint | SetHeight)
            else one
            for one in self.ground_commands
            if not isinstance(one.action, Paint | SetHeight) or _clipped(one.action.rect, rect)
        )
        return ScenarioParts(base, tuple(units), ground_commands, (self.origin[0] + x, self.origin[1] + y))


def _names_only(action: Action, groups: Set[str], buildings: Set[str]) -> bool:
    """False if an action names a group or a building that was cut away. A file with such an entry would not open."""
    match action:
        case GiveOrder(task=Attack(group)):
            return group in groups
        case GiveOrder(task=Gather(source, depot)):
            return {source, depot} <= buildings
    return not isinstance(action, Demolish) or action.name in buildings


def _resumed(task: Task, row: UnitRow) -> Task:
    if isinstance(task, Patrol) and (goal := (float(row.goal_x), float(row.goal_y))) in task.points:
        first = task.points.index(goal)
        return Patrol(task.points[first:] + task.points[:first])
    return task


def _clipped(rect: Rect | None, to: Rect) -> Rect | None:
    """Returns the part of `rect` that is inside `to`, relative to the corner of `to`."""
    if rect is None:
        return None
    left, top = max(rect.x, to.x), max(rect.y, to.y)
    right, bottom = min(rect.x + rect.width, to.x + to.width), min(rect.y + rect.height, to.y + to.height)
    return Rect(left - to.x, top - to.y, right - left, bottom - top) if right > left and bottom > top else None


def parts_of_recording(recording: Recording, time: float) -> ScenarioParts:
    """Returns a recording's units and commands as parts.

    The tuning at `time` applies from the start, because a scenario cannot change its tuning.
    """
    timeline, scenario, tuning = recording.timeline, recording.scenario, recording.tuning_at(time)
    given = [*scenario.own_commands, *(command for one in recording.interventions[:] for command in one.commands)]
    given.sort(key=lambda command: command.time)
    spawns = {one.action.group: one.action for one in given if isinstance(one.action, Spawn)}
    spawns = {name: replace(one, type=tuning.types.get(one.type.name, one.type)) for name, one in spawns.items()}
    appearances = _spawn_times_and_points(recording, time).items()
    job_units = [JobUnit(spawns[timeline.roster[unit].group], at, appeared) for unit, (appeared, at) in appearances]
    defaults = preset_values(tuning.preset)
    params = {name: value for name, value in tuning.values.items() if value != defaults[name]}
    return parts_of_job(Job(replace(scenario, preset=tuning.preset, params=params), tuple(job_units), tuple(given)))


def parts_of_job(job: Job) -> ScenarioParts:
    orders: list[list[tuple[float, Task]]] = [[] for _ in job.units]
    removals: dict[int, float] = {}
    for command in job.script:
        match command.action:
            case GiveOrder(ordered, task, members):
                for unit in job.ids_in(ordered, members) if isinstance(ordered, str) else set(ordered):
                    if 0 <= unit < len(orders):
                        orders[unit].append((command.time, task))
            case Remove(group, members):
                removals = dict.fromkeys(job.ids_in(group, members), command.time) | removals
    units = []
    for unit, one in enumerate(job.units):
        spawn = replace(one.spawn, count=1, at=(one.at,), area=None)
        units.append(DraftUnit(unit, spawn, one.time, tuple(orders[unit]), removals.get(unit)))
    ground_commands = tuple(one for one in job.script if isinstance(one.action, Build | Demolish | Paint | SetHeight))
    base = replace(job.scenario, commands=(), expectations=(), overlays=(), network=None)
    return ScenarioParts(base, tuple(units), ground_commands)


def _spawn_times_and_points(recording: Recording, until: float) -> dict[int, tuple[float, Point]]:
    spawns: dict[int, tuple[float, Point]] = {}
    for frame in recording.timeline.between(-1, until):
        for row in frame.units[np.searchsorted(frame.units["id"], len(spawns)) :]:
            spawns[int(row.id)] = frame.time, (float(row.x), float(row.y))
        if len(spawns) == len(recording.timeline.roster):
            break
    return spawns
