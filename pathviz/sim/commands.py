"""Commands: everything that changes a run, whether it comes from a script, the mouse or a slider."""

from dataclasses import dataclass

from pathviz.sim.unit_types import UnitType
from pathviz.world.ground import Point, Rect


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
class SetParameters:
    values: tuple[tuple[str, float], ...]


Action = GiveOrder | Spawn | Build | Demolish | SetParameters


@dataclass(frozen=True)
class Command:
    action: Action
    time: float = 0
    origin: str = ""  # "gate.yaml:14", "mouse"
    when_clear: bool = False  # wait for units to be out of the way, instead of being refused


class RefusedError(Exception):
    """A command cannot be carried out. The message is the reason."""


class InTheWayError(RefusedError):
    """A command cannot be carried out until some units have moved."""
