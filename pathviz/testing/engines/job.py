"""A job: a scenario with nothing left to look up or to chance. docs/engines.md describes its JSON."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pathviz.errors import InputError
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.rows import DIGITS, TILES, format_rows
from pathviz.scenario.commands import Build, Command, Demolish, GiveOrder, Paint, Remove, SetHeight, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sim.execution import apply_commands
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase
from pathviz.testing.parameter_values import Values
from pathviz.world.fixed import TILE
from pathviz.world.ground import SYMBOLS, Point, Rect

VERSION = 1
Document = dict[str, Any]


@dataclass(frozen=True)
class JobUnit:
    spawn: Spawn  # of its whole group
    at: Point
    time: float


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    units: tuple[JobUnit, ...]  # an id is an index
    script: tuple[Command, ...]  # all but the spawns, each at the time of its tick
    own: Values = field(default_factory=dict)  # parameters that our engine lacks

    def ids_in(self, group: str, members: tuple[int, ...]) -> list[int]:
        """Of these members, or with none, of the whole group."""
        ids = self._groups.get(group, [])
        return [ids[member] for member in sorted(set(members)) if member < len(ids)] if members else ids

    @cached_property
    def _groups(self) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for unit, recruit in enumerate(self.units):
            groups[recruit.spawn.group].append(unit)
        return groups


def job_of(scenario: Scenario) -> Job:
    """The first units stand where our engine puts them. Where those will be when others come cannot be known, so
    each later wave is placed on an empty map. A script entry that is refused even so is a fault in the file."""
    scenario = replace(scenario, network=None)
    sim, units = Simulation(scenario), list[JobUnit]()
    end, spawns = sim.ticks_in(scenario.duration), {spawn.group: spawn for spawn in scenario.spawns}
    timed = [replace(one, time=sim.tick_of(one) / scenario.tick_rate) for one in sim.pending if sim.tick_of(one) <= end]
    while sim.tick <= end:
        units += [JobUnit(spawns[group], at, sim.time) for group, at in _next_wave(sim)]
        waves = [sim.tick_of(one) for one in sim.pending if isinstance(one.action, Spawn)]
        sim.world.units["phase"], sim.world.now[0].tick = Phase.GONE, max(min([*waves, end]), sim.tick + 1)
    return Job(scenario, tuple(units), tuple(one for one in timed if not isinstance(one.action, Spawn)))


def _next_wave(sim: Simulation) -> list[tuple[str, Point]]:
    first = len(sim.world.units)
    apply_commands(sim)
    for refusal in sim.refusals:
        raise InputError(f"{refusal.command.origin}: {refusal.reason}")
    new = sim.world.units[first:]
    waiting = [one for one in sim.pending if isinstance(one.action, Spawn) and sim.tick_of(one) <= sim.tick]
    if waiting and not len(new):
        raise InputError(f"{waiting[0].origin}: this group's units stand on top of each other")
    places = zip((new["x"] / TILE).tolist(), (new["y"] / TILE).tolist(), strict=True)
    return [(info.group, at) for info, at in zip(sim.timeline.roster[first:], places, strict=True)]


def document_of(job: Job, trace: Path) -> Document:
    """It leaves out the expectations, so that an engine cannot play to them."""
    scenario, ground, terrain = job.scenario, job.scenario.ground, job.scenario.ground.terrain
    return {
        "pathviz_job": VERSION,
        "name": scenario.name,
        "trace": str(trace),
        "seed": scenario.seed,
        "tick_rate": scenario.tick_rate,
        "duration": scenario.duration,
        "preset": scenario.preset,
        "params": {**plain_values(Tuning.of(scenario).values), **job.own},
        "map": {
            "width": ground.width,
            "height": ground.height,
            "rows": format_rows(terrain.tiles, TILES),
            "heights": None if terrain.levels is None else format_rows(terrain.levels, DIGITS),
            "height_step": terrain.height_step,
            **({} if terrain.costs is None else {"costs": format_rows(terrain.costs, DIGITS)}),
        },
        "buildings": [_building(name, rect, ground.gates.get(name)) for name, rect in ground.buildings.items()],
        "units": [_unit(number, recruit) for number, recruit in enumerate(job.units)],
        "script": [{"time": command.time, **_step(command, job)} for command in job.script],
    }


def _building(name: str, rect: Rect, teams: frozenset[str] | None) -> Document:
    return {"id": name, "rect": [*map(int, rect)], "passable_by": sorted(map(int, teams or ()))}


def _unit(number: int, recruit: JobUnit) -> Document:
    spawn, kind = recruit.spawn, recruit.spawn.type
    return {
        **{"id": number, "time": recruit.time, "at": recruit.at, "group": spawn.group},
        **{"player": spawn.player, "team": spawn.team, "leave": spawn.leave},
        **{"type": kind.name, "domain": kind.domain.name.lower(), **kind.figures},
    }


def _step(command: Command, job: Job) -> Document:
    match command.action:
        case GiveOrder(str(group), task, members):
            return {"do": type(task).__name__.lower(), "units": job.ids_in(group, members), **vars(task)}
        case Remove(group, members):
            return {"do": "remove", "units": job.ids_in(group, members)}
        case Paint(rect, tile):
            return {"do": "paint", "rect": [*map(int, rect)], "tile": SYMBOLS[tile], "when_clear": command.when_clear}
        case SetHeight(rect, level):
            return {"do": "height", "rect": [*map(int, rect)], "level": level}
        case Build(name, rect, teams):
            return {"do": "build", **_building(name, rect, teams), "when_clear": command.when_clear}
        case Demolish(name):
            return {"do": "demolish", "id": name}
    raise ValueError(f"a job cannot hold {command.action}")
