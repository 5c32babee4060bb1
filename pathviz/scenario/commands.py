"""Commands: everything that changes a run, whether it comes from a script, the mouse or a slider."""

from dataclasses import dataclass

from pathviz.scenario.parameters import PARAMETERS
from pathviz.scenario.unit_types import UnitType
from pathviz.world.ground import Point, Rect, Tile


@dataclass(frozen=True)
class Move:
    to: Point


@dataclass(frozen=True)
class Patrol:
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Gather:
    source: str
    depot: str


@dataclass(frozen=True)
class Attack:
    group: str


@dataclass(frozen=True)
class Hold:
    pass


@dataclass(frozen=True)
class Stop:
    pass


Task = Move | Patrol | Gather | Attack | Hold | Stop


@dataclass(frozen=True)
class GiveOrder:
    units: str | tuple[int, ...]  # a group, or the ids of any units
    task: Task
    members: tuple[int, ...] = ()  # of the group, counted from 0, if it is not for all of them


@dataclass(frozen=True)
class Remove:
    group: str
    members: tuple[int, ...] = ()  # as for an order


@dataclass(frozen=True)
class Spawn:
    """Units stand `at` given points, or `count` of them are scattered over an `area`."""

    group: str
    type: UnitType
    count: int
    at: tuple[Point, ...] = ()
    area: Rect | None = None
    player: int = 1
    team: int = 1
    leave: Rect | None = None


@dataclass(frozen=True)
class Build:
    name: str
    rect: Rect
    passable_by: frozenset[str] = frozenset()  # teams; with any, it is a gate


@dataclass(frozen=True)
class Demolish:
    name: str


@dataclass(frozen=True)
class Paint:
    rect: Rect
    tile: Tile


@dataclass(frozen=True)
class SetHeight:
    rect: Rect
    level: int


@dataclass(frozen=True)
class SetParameters:
    values: tuple[tuple[str, float], ...]
    preset: str = ""  # the name of these values, if they are a whole preset


@dataclass(frozen=True)
class SetUnitType:
    """For the units of the type with this name: those on the map, and those to come."""

    type: UnitType


Action = GiveOrder | Spawn | Remove | Build | Demolish | Paint | SetHeight | SetParameters | SetUnitType


@dataclass(frozen=True)
class Command:
    action: Action
    time: float = 0
    origin: str = ""  # "gate.yaml:14", "mouse"
    when_clear: bool = False  # wait for units to be out of the way, instead of being refused


@dataclass(frozen=True)
class Intervention:
    """Commands that were given while a run went on, and carried out together after a tick."""

    tick: int
    commands: tuple[Command, ...]


class RefusedError(Exception):
    """A command cannot be carried out. The message is the reason."""


class InTheWayError(RefusedError):
    """A command cannot be carried out until some units have moved."""


def words_for(action: Action) -> str:
    match action:
        case Spawn(_, kind, count):
            return f"a group of {count} was added ({kind.name})"
        case GiveOrder(units, task, members):
            return f"{_whom(units, members)} ordered to {words_for_task(task)}"
        case Remove(group, members):
            return f"{_whom(group, members)} taken off the map"
        case Build(name):
            return f"{name} was built"
        case Demolish(name):
            return f"{name} was demolished"
        case Paint(Rect(x, y, width, height), tile):
            return f"{width:g}×{height:g} tiles at {x:g}, {y:g} became {tile.name.lower()}"
        case SetHeight(Rect(x, y, width, height), level):
            return f"{width:g}×{height:g} tiles at {x:g}, {y:g} took height {level}"
        case SetParameters(values, preset):
            changes = (f"{name} = {PARAMETERS[name].shown(value)}" for name, value in values)
            return f"preset {preset}" if preset else ", ".join(changes)
        case SetUnitType(kind):
            return f"{kind.name} has radius {kind.radius:g}, speed {kind.speed:g}"


def _whom(units: str | tuple[int, ...], members: tuple[int, ...]) -> str:
    if isinstance(units, str):
        return f"{len(members)} of {units}" if members else units
    return f"#{units[0]}" if len(units) == 1 else f"{len(units)} units"


def words_for_task(task: Task) -> str:
    match task:
        case Move((x, y)):
            return f"move to {x:g}, {y:g}"
        case Patrol(points):
            return f"patrol {len(points)} points"
        case Gather(source, depot):
            return f"gather from {source} to {depot}"
        case Attack(group):
            return f"attack {group}"
        case Hold():
            return "hold"
        case Stop():
            return "stop"
