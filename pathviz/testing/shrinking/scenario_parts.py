"""A scenario taken apart, so that it can be cut down: each unit stands alone, with its own place and orders."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import (
    Build,
    Command,
    Demolish,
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
    number: int  # in the run that it was taken from
    spawn: Spawn  # of it alone
    time: float
    orders: tuple[tuple[float, Task], ...]
    removal: float | None = None  # when the script takes it off the map


@dataclass(frozen=True)
class ScenarioParts:
    base: Scenario  # with the ground and the settings, but no commands
    actors: tuple[DraftUnit, ...]
    works: tuple[Command, ...]  # that change the ground
    corner: Point = (0, 0)  # of its map, on the first one

    @property
    def groups(self) -> list[list[DraftUnit]]:
        """In the order in which they appear, and so of their units' ids."""
        firsts: dict[object, int] = {}
        alike = ((a, (a.spawn.group, a.time, a.orders, a.removal)) for a in self.actors)
        keyed = [(actor.time, firsts.setdefault(key, len(firsts)), actor) for actor, key in alike]
        keyed.sort(key=lambda entry: entry[:2])
        return [[entry[2] for entry in group] for _, group in groupby(keyed, key=lambda entry: entry[:2])]

    @property
    def scenario(self) -> Scenario:
        spawns, script, uses = [], list(self.works), Counter[str]()
        for members in self.groups:
            first, name = members[0], members[0].spawn.group
            uses[name] += 1
            name += f" ({uses[name]})" * (uses[name] > 1)
            at = tuple(actor.spawn.at[0] for actor in members)
            spawns.append(
                Command(replace(first.spawn, group=name, count=len(at), at=at), first.time, "", first.time > 0)
            )
            script += [Command(GiveOrder(name, task), max(time, first.time)) for time, task in first.orders]
            script += [] if first.removal is None else [Command(Remove(name), first.removal)]
        return replace(self.base, commands=(*spawns, *sorted(script, key=lambda command: command.time)))

    def from_frame(self, frame: Frame) -> "ScenarioParts":
        """It starts where a run of it had got to."""
        return self._from(frame, enumerate(actor for group in self.groups for actor in group))

    def from_original(self, frame: Frame) -> "ScenarioParts":
        """It starts where the run that it was taken from had got to."""
        return self._from(frame, ((actor.number, actor) for actor in self.actors))

    def _from(self, frame: Frame, cast: Iterable[tuple[int, DraftUnit]]) -> "ScenarioParts":
        actors, start = [], frame.time
        for unit, actor in cast:
            later = [(round(time - start, 6), task) for time, task in actor.orders if time > start]
            removal = None if actor.removal is None else round(actor.removal - start, 6)
            if actor.time > start:
                actors.append(replace(actor, time=round(actor.time - start, 6), orders=tuple(later), removal=removal))
            elif (row := frame.unit(unit)) is not None and not row.is_leaving:
                current = [(0.0, _resumed(task, row)) for time, task in actor.orders if time <= start][-1:]
                spawn = replace(actor.spawn, at=((float(row.x), float(row.y)),))
                actors.append(DraftUnit(actor.number, spawn, 0, (*current, *later), removal))
        works = tuple(replace(one, time=round(one.time - start, 6)) for one in self.works if one.time > start)
        assert frame.ground is not None
        return replace(self, base=replace(self.base, ground=frame.ground), actors=tuple(actors), works=works)

    def cropped(self, rect: Rect) -> "ScenarioParts":
        """To these whole tiles, which must hold every place and goal."""
        (x, y, width, height), ground = map(int, rect), self.base.ground
        window, terrain = np.s_[y : y + height, x : x + width], ground.terrain
        levels = None if terrain.levels is None else terrain.levels[window].copy()
        buildings = {name: part for name, one in ground.buildings.items() if (part := _clipped(one, rect))}
        gates = {name: teams for name, teams in ground.gates.items() if name in buildings}
        costs = None if terrain.costs is None else terrain.costs[window].copy()
        ground = Ground(
            replace(terrain, tiles=terrain.tiles[window].copy(), levels=levels, costs=costs), buildings, gates
        )

        def moved(point: Point) -> Point:
            return round(point[0] - x, 5), round(point[1] - y, 5)

        def shifted(task: Task) -> Task:
            if isinstance(task, Patrol):
                return Patrol(tuple(map(moved, task.points)))
            return Move(moved(task.to)) if isinstance(task, Move) else task

        actors = tuple(
            replace(
                actor,
                spawn=replace(actor.spawn, at=(moved(actor.spawn.at[0]),), leave=_clipped(actor.spawn.leave, rect)),
                orders=tuple((time, shifted(task)) for time, task in actor.orders),
            )
            for actor in self.actors
        )
        works = tuple(
            replace(one, action=replace(one.action, rect=_clipped(one.action.rect, rect) or Rect(0, 0, 1, 1)))
            if isinstance(one.action, Build | Paint | SetHeight)
            else one
            for one in self.works
            if not isinstance(one.action, Paint | SetHeight) or _clipped(one.action.rect, rect)
        )
        return ScenarioParts(replace(self.base, ground=ground), actors, works, (self.corner[0] + x, self.corner[1] + y))


def _resumed(task: Task, row: UnitRow) -> Task:
    if isinstance(task, Patrol) and (goal := (float(row.goal_x), float(row.goal_y))) in task.points:
        first = task.points.index(goal)
        return Patrol(task.points[first:] + task.points[:first])
    return task


def _clipped(rect: Rect | None, to: Rect) -> Rect | None:
    """The part that is inside, from that one's corner."""
    if rect is None:
        return None
    left, top = max(rect.x, to.x), max(rect.y, to.y)
    right, bottom = min(rect.x + rect.width, to.x + to.width), min(rect.y + rect.height, to.y + to.height)
    return Rect(left - to.x, top - to.y, right - left, bottom - top) if right > left and bottom > top else None


def sketch_of(recording: Recording, time: float) -> ScenarioParts:
    """The tuning of that time is there from the start, since a scenario cannot change it."""
    timeline, scenario, tuning = recording.timeline, recording.scenario, recording.tuning_at(time)
    given = [*scenario.own_commands, *(command for one in recording.interventions[:] for command in one.commands)]
    given.sort(key=lambda command: command.time)
    spawns = {one.action.group: one.action for one in given if isinstance(one.action, Spawn)}
    spawns = {name: replace(one, type=tuning.types.get(one.type.name, one.type)) for name, one in spawns.items()}
    recruits = [
        JobUnit(spawns[timeline.roster[unit].group], place, appeared)
        for unit, (appeared, place) in _first_sightings(recording, time).items()
    ]
    usual = preset_values(tuning.preset)
    params = {name: value for name, value in tuning.values.items() if value != usual[name]}
    return sketch_of_job(Job(replace(scenario, preset=tuning.preset, params=params), tuple(recruits), tuple(given)))


def sketch_of_job(job: Job) -> ScenarioParts:
    orders: list[list[tuple[float, Task]]] = [[] for _ in job.units]
    removals: dict[int, float] = {}
    for command in job.script:
        match command.action:
            case GiveOrder(units, task, members):
                for unit in job.ids_in(units, members) if isinstance(units, str) else set(units):
                    if 0 <= unit < len(orders):
                        orders[unit].append((command.time, task))
            case Remove(group, members):
                removals = dict.fromkeys(job.ids_in(group, members), command.time) | removals
    actors = tuple(
        DraftUnit(
            unit, replace(one.spawn, count=1, at=(one.at,), area=None), one.time, (*orders[unit],), removals.get(unit)
        )
        for unit, one in enumerate(job.units)
    )
    works = tuple(one for one in job.script if isinstance(one.action, Build | Demolish | Paint | SetHeight))
    return ScenarioParts(replace(job.scenario, commands=(), expectations=(), overlays=(), network=None), actors, works)


def _first_sightings(recording: Recording, until: float) -> dict[int, tuple[float, Point]]:
    sightings: dict[int, tuple[float, Point]] = {}
    for frame in recording.timeline.between(-1, until):
        for row in frame.units[np.searchsorted(frame.units["id"], len(sightings)) :]:
            sightings[int(row.id)] = frame.time, (float(row.x), float(row.y))
        if len(sightings) == len(recording.timeline.roster):
            break
    return sightings
