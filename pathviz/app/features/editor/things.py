"""The things in a scenario that can be selected and changed, and where each is on the map."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pathviz.records import Floats
from pathviz.scenario.commands import Build, Command, GiveOrder, Move, Paint, Patrol, SetHeight, Spawn
from pathviz.scenario.gates import WALLS, overlap
from pathviz.scenario.scenario import AREA_EXPECTATIONS, Scenario
from pathviz.world.ground import Point, Rect

ScriptEntry = tuple[
    Command, ...
]  # one command, the rectangles of a stroke, or the clearing for a gate and then the gate


class Section(StrEnum):
    """The part of a scenario file that a thing is in. The value is its key there."""

    BUILDINGS = "buildings"
    GROUPS = "groups"
    SCRIPT = "script"
    EXPECT = "expect"
    TYPES = "unit_types"


class Thing(NamedTuple):
    """A building, group or unit type by its name, or a script entry or expectation by its number."""

    section: Section
    key: Any


class ThingPlace(NamedTuple):
    """The place of a thing on the map. It may have a rectangle, points, both or neither."""

    rect: Rect | None = None
    points: tuple[Point, ...] = ()
    is_whole_tiles: bool = False
    is_resizable: bool = True


class ScenarioThings:
    """The things of one scenario. Arrays of their places are made once, for drawing them and for the mouse."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, ground = scenario, scenario.ground
        self.entries = _entries(one for one in scenario.commands if not isinstance(one.action, Spawn))
        self.groups = {one.action.group: one for one in scenario.commands if isinstance(one.action, Spawn)}
        buildings = {n: Build(n, rect, ground.gates.get(n, frozenset())) for n, rect in ground.buildings.items()}
        self._sections: dict[Section, dict[Any, Any]] = {
            Section.BUILDINGS: buildings,
            Section.GROUPS: self.groups,
            Section.SCRIPT: dict(enumerate(self.entries)),
            Section.EXPECT: dict(enumerate(scenario.expectations)),
            Section.TYPES: dict(scenario.unit_types),
        }
        self.things = {section: [Thing(section, key) for key in keys] for section, keys in self._sections.items()}

    def __contains__(self, thing: Thing) -> bool:
        return thing.key in self._sections[thing.section]

    def __getitem__(self, thing: Thing) -> Any:
        """Returns a `Build`, a group's `Command`, a `ScriptEntry`, an `Expectation` or a `UnitType`."""
        return self._sections[thing.section][thing.key]

    def same_as(self, thing: Thing, before: "ScenarioThings") -> Thing | None:
        """Returns what a thing of another version is in this one, or None if it has gone."""
        if isinstance(thing.key, str) and thing in self:
            return thing
        if thing not in before:
            return None
        old, new = ([one[each] for each in one.things[thing.section]] for one in (before, self))
        number = before.things[thing.section].index(thing)
        if len(old) == len(new) and old[:number] == new[:number] and old[number + 1 :] == new[number + 1 :]:
            return self.things[thing.section][number]
        return self.things[thing.section][new.index(old[number])] if old[number] in new else None

    def building(self, thing: Thing) -> Build | None:
        """Returns the building that a thing is, whether it stands from the start or the script builds it."""
        value = self[thing][-1].action if thing.section is Section.SCRIPT else self[thing]
        return value if isinstance(value, Build) else None

    def footprint(self, thing: Thing) -> ThingPlace:
        value = self[thing]
        if (building := self.building(thing)) is not None:
            return ThingPlace(building.rect, is_whole_tiles=True)
        if thing.section is Section.EXPECT and value.kind in AREA_EXPECTATIONS:
            return ThingPlace(value.rect)
        if thing.section is Section.GROUPS:
            spawn = value.action
            rect = spawn.area or bounds_of(spawn.at).widened(spawn.type.radius)
            return ThingPlace(rect, spawn.at, is_resizable=len(spawn.at) != 1)
        match value[0].action if thing.section is Section.SCRIPT else None:
            case GiveOrder(_, Move(goal)):
                return ThingPlace(points=(goal,))
            case GiveOrder(_, Patrol(points)):
                return ThingPlace(points=points)
            case Paint() | SetHeight():
                corners = [one.action.rect for one in value]
                rect = bounds_of([(x + n * width, y + n * height) for x, y, width, height in corners for n in (0, 1)])
                return ThingPlace(rect, is_whole_tiles=True, is_resizable=len(value) == 1)
        return ThingPlace()

    @cached_property
    def buildings(self) -> tuple[list[Thing], Floats]:
        """The buildings of the start and of the script, and their rectangles."""
        built = (thing for thing in self.things[Section.SCRIPT] if self.building(thing))
        return self._with_rects([*self.things[Section.BUILDINGS], *built])

    @cached_property
    def group_areas(self) -> tuple[list[Thing], Floats]:
        """The groups whose units do not show where they start, being scattered or timed, and their rectangles."""
        groups = self.things[Section.GROUPS]
        return self._with_rects([one for one in groups if self[one].action.area or self[one].time])

    @cached_property
    def expected_areas(self) -> tuple[list[Thing], Floats]:
        return self._with_rects([one for one in self.things[Section.EXPECT] if self[one].kind in AREA_EXPECTATIONS])

    @cached_property
    def goals(self) -> tuple[list[tuple[Thing, int]], Floats]:
        """The points of all moves and patrols: the entry that each is in and its number there, and the points."""
        routes = {thing: self.footprint(thing).points for thing in self.things[Section.SCRIPT]}
        owners = [(thing, number) for thing, points in routes.items() for number in range(len(points))]
        return owners, np.array([point for points in routes.values() for point in points], float).reshape(-1, 2)

    @cached_property
    def patrol_legs(self) -> Floats:
        """The start and the end of each leg of each patrol."""
        routes = (self.footprint(thing).points for thing in self.things[Section.SCRIPT])
        legs = [(points[n - 1], points[n]) for points in routes if len(points) > 1 for n in range(len(points))]
        return np.array(legs, float).reshape(-1, 2, 2)

    def _with_rects(self, things: list[Thing]) -> tuple[list[Thing], Floats]:
        return things, np.array([self.footprint(thing).rect for thing in things], float).reshape(-1, 4)


def bounds_of(points: Sequence[Point]) -> Rect:
    return Rect(*np.min(points, axis=0).tolist(), *np.ptp(points, axis=0).tolist())


def _entries(script: Iterable[Command]) -> list[ScriptEntry]:
    entries: list[list[Command]] = []
    for command in script:
        if entries and (
            _is_same_stroke(entries[-1][-1], command) or all(_clears_for(one, command) for one in entries[-1])
        ):
            entries[-1].append(command)
        else:
            entries.append([command])
    return [*map(tuple, entries)]


def _is_same_stroke(one: Command, other: Command) -> bool:
    match one.action, other.action:
        case (Paint(_, first), Paint(_, second)) | (SetHeight(_, first), SetHeight(_, second)):
            return (first, one.time, one.when_clear) == (second, other.time, other.when_clear)
    return False


def _clears_for(one: Command, other: Command) -> bool:
    """True if the one command opens the ground under a gate that the other builds."""
    match one.action, other.action:
        case Paint(rect, tile), Build(_, gate, teams) if teams and one.time == other.time:
            return tile not in WALLS and overlap(rect, gate) == rect
    return False
