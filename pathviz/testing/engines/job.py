"""The job for another engine: a scenario with every unit placed and every default filled in.

docs/engines.md describes its JSON.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from pathviz.errors import InputError
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.recording.documents import Document, to_document
from pathviz.formats.rows import DIGITS, TILES, format_rows
from pathviz.scenario.commands import Build, Command, Spawn, script_form
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sim.execution import apply_commands
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase
from pathviz.testing.engines.features import needs_of
from pathviz.testing.parameter_values import Values
from pathviz.world.fixed import TILE
from pathviz.world.ground import SYMBOLS, Point, Rect, Tile

VERSION = 1


@dataclass(frozen=True)
class JobUnit:
    spawn: Spawn  # the spawn of its whole group
    at: Point
    time: float


@dataclass(frozen=True)
class Job:
    """A scenario as another engine gets it."""

    scenario: Scenario
    units: tuple[JobUnit, ...]  # a unit's id is its index here
    script: tuple[Command, ...]  # all but the spawns, each at the time of its tick
    needs: tuple[str, ...] = ()  # the features that an engine must support
    own: Values = field(default_factory=dict)  # parameters that our engine lacks

    def ids_in(self, group: str, members: tuple[int, ...]) -> list[int]:
        """Returns the unit ids of these members of a group, or of the whole group if `members` is empty."""
        ids = self._groups.get(group, [])
        return [ids[member] for member in sorted(set(members)) if member < len(ids)] if members else ids

    @cached_property
    def _groups(self) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for unit, recruit in enumerate(self.units):
            groups[recruit.spawn.group].append(unit)
        return groups


def job_of(scenario: Scenario) -> Job:
    """Returns the job for a scenario.

    The first units stand where our engine puts them. Nobody knows where they will be when later units appear, so each
    later wave is placed on an empty map. A script entry that is refused even on that map is an error in the file.
    """
    needs, scenario = needs_of(scenario), replace(scenario, network=None)
    sim, units = Simulation(scenario), list[JobUnit]()
    end, spawns = sim.ticks_in(scenario.duration), {spawn.group: spawn for spawn in scenario.spawns}
    timed = [replace(one, time=sim.tick_of(one) / scenario.tick_rate) for one in sim.pending if sim.tick_of(one) <= end]
    while sim.tick <= end:
        units += [JobUnit(spawns[group], at, sim.time) for group, at in _next_wave(sim)]
        waves = [sim.tick_of(one) for one in sim.pending if isinstance(one.action, Spawn)]
        sim.world.units["phase"], sim.world.now[0].tick = Phase.GONE, max(min([*waves, end]), sim.tick + 1)
    return Job(scenario, tuple(units), tuple(one for one in timed if not isinstance(one.action, Spawn)), needs)


def _next_wave(sim: Simulation) -> list[tuple[str, Point]]:
    """Runs the commands that are due, and returns the group and the place of each new unit."""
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


class _JobMap(Struct, omit_defaults=True):
    width: int
    height: int
    rows: list[str]
    heights: list[str] | None
    height_step: float
    costs: list[str] | None = None


class _JobFile(Struct):
    """The keys of a job's file. It has no expectations, so that an engine cannot aim at them."""

    pathviz_job: int
    name: str
    trace: str
    seed: int
    tick_rate: float
    duration: float
    preset: str
    needs: tuple[str, ...]
    params: Document
    map: _JobMap
    buildings: list[Document]
    units: list[Document]
    script: list[Document]


def document_of(job: Job, trace: Path) -> Document:
    """Returns the content of the job's file. `trace` is where the engine must write its trace."""
    scenario, ground, terrain = job.scenario, job.scenario.ground, job.scenario.ground.terrain
    heights, costs = (None if grid is None else format_rows(grid, DIGITS) for grid in (terrain.levels, terrain.costs))
    buildings = (Build(name, rect, ground.gates.get(name, frozenset())) for name, rect in ground.buildings.items())
    file = _JobFile(
        *(VERSION, scenario.name, str(trace), scenario.seed, scenario.tick_rate, scenario.duration, scenario.preset),
        needs=job.needs,
        params={**plain_values(Tuning.of(scenario).values), **job.own},
        map=_JobMap(
            ground.width, ground.height, format_rows(terrain.tiles, TILES), heights, terrain.height_step, costs
        ),
        buildings=[_fields(vars(building)) for building in buildings],
        units=[_unit(number, unit) for number, unit in enumerate(job.units)],
        script=[_step(command, job) for command in job.script],
    )
    return dict(to_document(file))


def _unit(number: int, recruit: JobUnit) -> Document:
    spawn, kind = recruit.spawn, recruit.spawn.type
    return {
        **{"id": number, "time": recruit.time, "at": recruit.at, "group": spawn.group},
        **{"player": spawn.player, "team": spawn.team, "leave": spawn.leave},
        **{"type": kind.name, "domain": kind.domain.name.lower(), **kind.stored_figures},
    }


def _step(command: Command, job: Job) -> Document:
    verb, group, members, fields = script_form(command.action)
    step: Document = {"time": command.time, "do": verb.name}
    if verb.applies_to == "group":
        step["units"] = job.ids_in(group, members)
    step |= _fields(fields)
    if verb.can_wait:
        step["when_clear"] = command.when_clear
    return step


def _fields(fields: Document) -> Document:
    """Returns an action's fields as a job spells them. There a building's name is its "id"."""
    return {"id" if name == "name" else name: _value(value) for name, value in fields.items()}


def _value(value: Any) -> Any:
    if isinstance(value, Rect):
        return [*map(int, value)]
    if isinstance(value, frozenset):  # of teams
        return sorted(map(int, value))
    return SYMBOLS[value] if isinstance(value, Tile) else value
