"""Commands: everything that changes a run, whether it comes from a script, the mouse or a slider.

Each verb of a scenario's script is declared once, as a class with a `Verb`. The scenario reader and writer, the JSON
Schema, recordings and the job for another engine all work from that class. To add a verb, write its class, name it in
`Task` or `MapEdit`, and carry it out in `sim/execution.py`. Files store the fields by their names.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, get_args

from pathviz.scenario.field_types import Level, PlayerOrTeam, Position, Positions, Tick, UnitCount, UnitNumbers
from pathviz.scenario.parameters import PARAMETERS
from pathviz.scenario.unit_types import UnitType
from pathviz.world.ground import Rect, Tile


class Argument(Enum):
    """The kind of value that follows a verb in a script. It fills the fields of the verb's class, in order."""

    NONE = auto()  # hold: true
    POINT = auto()  # move: [3, 4]
    POINTS = auto()  # patrol: [[3, 4], [8, 4]]
    GROUP = auto()  # attack: raiders
    BUILDING = auto()  # demolish: mill
    TWO_BUILDINGS = auto()  # gather: [mine, camp]
    NEW_BUILDINGS = auto()  # build: {mill: [3, 4, 2, 2]}, which gives a name, a rectangle and teams
    TILE = auto()  # paint: rock
    LEVEL = auto()  # height: 3


class Verb(NamedTuple):
    """The way in which a script spells an order or a change."""

    name: str
    argument: Argument
    help: str  # shown by editors, through the JSON Schema
    label: str = ""  # the argument's name in an error message
    applies_to: str = "group"  # the key that says whom or where: "group", "tiles" (the first field) or none
    can_wait: bool = False  # units can be in its way, so `when_clear` matters


@dataclass(frozen=True)
class Move:
    verb: ClassVar = Verb(
        "move", Argument.POINT, "Go there, or as near as ground and crowd allow, and stop.", "the goal"
    )
    to: Position

    def describe(self) -> str:
        return f"move to {self.to[0]:g}, {self.to[1]:g}"


@dataclass(frozen=True)
class Patrol:
    verb: ClassVar = Verb("patrol", Argument.POINTS, "Visit the points in turn, for ever.", "a patrol point")
    points: Positions

    def describe(self) -> str:
        return f"patrol {len(self.points)} points"


@dataclass(frozen=True)
class Gather:
    verb: ClassVar = Verb(
        "gather", Argument.TWO_BUILDINGS, "[source, depot]: carry loads between two buildings.", "the building"
    )
    source: str
    depot: str

    def describe(self) -> str:
        return f"gather from {self.source} to {self.depot}"


@dataclass(frozen=True)
class Attack:
    verb: ClassVar = Verb(
        "attack", Argument.GROUP, "Chase the nearest unit of that group, and stand facing it.", "the group to attack"
    )
    group: str

    def describe(self) -> str:
        return f"attack {self.group}"


@dataclass(frozen=True)
class Hold:
    verb: ClassVar = Verb("hold", Argument.NONE, "Stand still and make way for nobody.")

    def describe(self) -> str:
        return "hold"


@dataclass(frozen=True)
class Stop:
    verb: ClassVar = Verb("stop", Argument.NONE, "Drop the order.")

    def describe(self) -> str:
        return "stop"


Task = Move | Patrol | Gather | Attack | Hold | Stop  # what units can be ordered to do


@dataclass(frozen=True)
class GiveOrder:
    units: str | UnitNumbers  # a group's name, or unit ids
    task: Task
    members: UnitNumbers = ()  # counted from 0 within the group; empty for the whole group

    def describe(self) -> str:
        return f"{_describe_units(self.units, self.members)} ordered to {self.task.describe()}"


@dataclass(frozen=True)
class Remove:
    verb: ClassVar = Verb("remove", Argument.NONE, "Take the units off the map.")
    group: str
    members: UnitNumbers = ()  # counted from 0 within the group; empty for the whole group

    def describe(self) -> str:
        return f"{_describe_units(self.group, self.members)} taken off the map"


@dataclass(frozen=True)
class Build:
    verb: ClassVar = Verb(
        "build",
        Argument.NEW_BUILDINGS,
        "Buildings, by name. One is refused if a unit is under it.",
        applies_to="",
        can_wait=True,
    )
    name: str
    rect: Rect
    passable_by: frozenset[str] = frozenset()  # the teams that may pass, if it is a gate

    def describe(self) -> str:
        return f"{self.name} was built"


@dataclass(frozen=True)
class Demolish:
    verb: ClassVar = Verb(
        "demolish", Argument.BUILDING, "The name of a building.", "the building to demolish", applies_to=""
    )
    name: str

    def describe(self) -> str:
        return f"{self.name} was demolished"


@dataclass(frozen=True)
class Paint:
    verb: ClassVar = Verb(
        "paint", Argument.TILE, "What the tiles become.", "the tile to paint", applies_to="tiles", can_wait=True
    )
    rect: Rect
    tile: Tile

    def describe(self) -> str:
        return f"{_describe_tiles(self.rect)} became {self.tile.name.lower()}"


@dataclass(frozen=True)
class SetHeight:
    verb: ClassVar = Verb("height", Argument.LEVEL, "The level that the tiles take.", "a height", applies_to="tiles")
    rect: Rect
    level: Level

    def describe(self) -> str:
        return f"{_describe_tiles(self.rect)} took height {self.level}"


MapEdit = Build | Demolish | Paint | SetHeight
VERBS = {kind.verb.name: kind for kind in get_args(Task | Remove | MapEdit)}  # the class of each verb


@dataclass(frozen=True)
class Spawn:
    """Adds a group. Its units stand `at` given points, or `count` of them are scattered over an `area`."""

    group: str
    type: UnitType
    count: UnitCount
    at: tuple[Position, ...] = ()
    area: Rect | None = None
    player: PlayerOrTeam = 1
    team: PlayerOrTeam = 1
    leave: Rect | None = None  # a unit that enters this is taken off the map

    def describe(self) -> str:
        return f"a group of {self.count} was added ({self.type.name})"


@dataclass(frozen=True)
class SetParameters:
    values: tuple[tuple[str, float], ...]
    preset: str = ""  # the name of these values, if they are a whole preset

    def describe(self) -> str:
        changes = (f"{name} = {PARAMETERS[name].shown(value)}" for name, value in self.values)
        return f"preset {self.preset}" if self.preset else ", ".join(changes)


@dataclass(frozen=True)
class SetUnitType:
    """Replaces the unit type of the same name, both for the units on the map and for later ones."""

    type: UnitType

    def describe(self) -> str:
        return f"{self.type.name} has radius {self.type.radius:g}, speed {self.type.speed:g}"


Action = GiveOrder | Spawn | Remove | MapEdit | SetParameters | SetUnitType


@dataclass(frozen=True)
class Command:
    action: Action
    time: float = 0
    origin: str = ""  # "gate.yaml:14", "mouse"
    when_clear: bool = False  # wait for units to be out of the way, instead of being refused


@dataclass(frozen=True)
class Intervention:
    """Commands that were given during a run, and carried out together after a tick."""

    tick: Tick
    commands: tuple[Command, ...]


class RefusedError(Exception):
    """A command cannot be carried out. The message is the reason."""


class InTheWayError(RefusedError):
    """A command cannot be carried out until some units have moved."""


class ScriptForm(NamedTuple):
    """An action taken apart, for a writer that handles every verb alike."""

    verb: Verb
    group: str  # empty unless the verb applies to a group
    members: tuple[int, ...]
    fields: dict[str, Any]  # the other fields of the verb's class, in order


def script_form(action: Action) -> ScriptForm:
    """Returns the parts of an action. It raises ValueError if no script can hold the action."""
    if isinstance(action, GiveOrder) and isinstance(action.units, str):
        return ScriptForm(action.task.verb, action.units, action.members, dict(vars(action.task)))
    if isinstance(action, Remove):
        return ScriptForm(action.verb, action.group, action.members, {})
    if isinstance(action, MapEdit):
        return ScriptForm(action.verb, "", (), dict(vars(action)))
    raise ValueError(f"a script cannot hold {action}")


def describe_action(action: Action) -> str:
    return action.describe()


def describe_task(task: Task) -> str:
    return task.describe()


def _describe_units(units: str | tuple[int, ...], members: tuple[int, ...]) -> str:
    if isinstance(units, str):
        return f"{len(members)} of {units}" if members else units
    return f"#{units[0]}" if len(units) == 1 else f"{len(units)} units"


def _describe_tiles(rect: Rect) -> str:
    return f"{rect.width:g}×{rect.height:g} tiles at {rect.x:g}, {rect.y:g}"
