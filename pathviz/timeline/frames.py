"""A frame: every unit at one moment, and what happened since the frame before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pathviz.draw.batches import Batch
from pathviz.records import NONE, Array, Float32, Floats, Int8, Int32, Record, Table, joined
from pathviz.timeline.network import NetworkEvent
from pathviz.world.ground import Ground, Rect, Terrain


class State(IntEnum):
    UNKNOWN = 0
    IDLE = 1
    MOVING = 2
    WAITING = 3
    WORKING = 4
    HOLDING = 5
    FAILED = 6


class Mark(IntEnum):
    """Bits for the behaviours that are acting on a unit."""

    QUEUED = 1 << 0  # for a search
    CACHED = 1 << 1  # its path came from the cache
    OUTBOUND = 1 << 2  # in a lane to the source
    HOMEBOUND = 1 << 3  # in a lane to the depot
    SMALL = 1 << 4
    DETOURING = 1 << 5  # the watchdog's three measures
    WANDERING = 1 << 6
    BREAKING_FREE = 1 << 7
    ADMITTED = 1 << 8  # to a passage
    REFUSED = 1 << 9
    GIVING_WAY = 1 << 10
    BRAKING = 1 << 11
    DOWNHILL = 1 << 12


class UnitRow(Record):
    """Lengths are in tiles. What a source does not know is NaN, or NONE for an index."""

    id: Int32  # into Timeline.roster; rows are sorted by it
    x: float
    y: float
    z: Float32
    radius: Float32
    facing: Float32  # radians, clockwise on the map from east
    speed: Float32  # the most that it can do now, in tiles a second
    is_leaving: Int8  # this is its last frame
    state: Int8
    since: Float32  # the time at which the state or its reason last changed
    marks: Int32
    why: Int32  # into Timeline.texts
    blocked_by: Int32
    goal_x: float
    goal_y: float
    goal_range: Float32  # how near counts as there
    target: Int32
    path: Int32  # into Timeline.paths
    waypoint: Int32  # the index in that path of the point that the unit is making for
    via_x: Float32  # where it heads first, when that is not the waypoint
    via_y: Float32


def unknown_rows(count: int) -> Table[UnitRow]:
    rows = UnitRow.table(count)
    for name in UnitRow.dtype.names or ():
        rows[name] = np.nan if UnitRow.dtype[name].kind == "f" else NONE
    rows["state"], rows["is_leaving"], rows["marks"] = State.UNKNOWN, False, 0
    return rows


class EventKind(IntEnum):
    """What an event is about."""

    NOTE = 0
    STATE = 1
    ORDER = 2
    SEARCH = 3
    COMMAND = 4  # a change to the ground, the parameters or a unit type
    WAYPOINT = 5
    BUMP = 6


class Event(Record):
    unit: Int32
    kind: Int8
    state: Int8  # the unit's, after the event
    why: Int32  # into Timeline.texts
    other: Int32  # the other unit involved
    x: Float32
    y: Float32


class EventLog(NamedTuple):
    """The events of several frames."""

    times: Floats
    events: Table[Event]


class GameValue(NamedTuple):
    """A hash, which is of its moment alone, or a piece of state that is no unit's, which holds until the next."""

    time: float
    name: str
    value: float | str
    is_hash: bool


@dataclass(frozen=True, eq=False)
class Frame:
    time: float
    units: Table[UnitRow]
    ground: Ground | None = None
    buildings: Mapping[str, Rect] = field(default_factory=dict)  # the ground's; a trace may have them and no ground
    events: Table[Event] = field(default_factory=lambda: Event.table(0))
    values: Mapping[str, Array] = field(default_factory=dict)  # a trace's own columns, a value for each row of `units`
    follows_gap: bool = False  # nothing is known between the frame before and this one
    hashes: Array | None = None  # one for each of Timeline.hashing.parts
    timings: Mapping[str, float] = field(default_factory=dict)  # milliseconds that each stage of its tick took
    drawings: Sequence[Batch] = ()  # the engine's own debug primitives that show in this frame
    readings: tuple[GameValue, ...] = ()  # a trace's hashes since the frame before, and its named state
    network: tuple[NetworkEvent, ...] = ()  # since the frame before

    @property
    def terrain(self) -> Terrain | None:
        return None if self.ground is None else self.ground.terrain

    @property
    def positions(self) -> Floats:
        positions = np.empty((len(self.units), 2))
        positions[:, 0], positions[:, 1] = self.units["x"], self.units["y"]
        return positions

    def rows_of(self, ids: Array) -> Array:
        """The row of each of these units; NONE for one that is not on the map."""
        present = self.units["id"]
        if len(present) == 0:
            return np.full(len(ids), NONE)
        rows = np.minimum(np.searchsorted(present, ids), len(present) - 1)
        return np.where(present[rows] == ids, rows, NONE)

    def unit(self, unit: int) -> UnitRow | None:
        row = int(self.rows_of(np.array([unit]))[0])
        return None if row == NONE else self.units[row]


def log_of(frames: Sequence[Frame]) -> EventLog:
    times = np.repeat([frame.time for frame in frames], [len(frame.events) for frame in frames] or 0)
    return EventLog(times, joined(Event, [frame.events for frame in frames]))
