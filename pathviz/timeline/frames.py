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
from pathviz.world.mesh.navmesh import Navmesh

NO_NEIGHBOURS: Array = np.zeros((0, 2), np.int32)


class State(IntEnum):
    UNKNOWN = 0
    IDLE = 1
    MOVING = 2
    WAITING = 3
    WORKING = 4
    HOLDING = 5
    FAILED = 6


class Mark(IntEnum):
    """Bit flags for the behaviours that are acting on a unit."""

    QUEUED = 1 << 0  # waiting for its turn to search
    CACHED = 1 << 1  # its path came from the cache
    OUTBOUND = 1 << 2  # in a lane to the source
    HOMEBOUND = 1 << 3  # in a lane to the depot
    SMALL = 1 << 4
    DETOURING = 1 << 5  # this and the next two are the watchdog's ways to free a stalled unit
    WANDERING = 1 << 6
    BREAKING_FREE = 1 << 7
    ADMITTED = 1 << 8  # allowed into a passage
    REFUSED = 1 << 9  # told to wait outside a passage
    GIVING_WAY = 1 << 10
    BRAKING = 1 << 11
    DOWNHILL = 1 << 12


class UnitRow(Record):
    """A unit's row in a frame. Lengths are in tiles. An unknown number is NaN, and an unknown index is NONE."""

    id: Int32  # an index into Timeline.roster; a frame's rows are sorted by it
    x: float
    y: float
    z: Float32
    radius: Float32
    facing: Float32  # radians, clockwise on the map from east
    speed: Float32  # its top speed at this moment, in tiles a second
    is_leaving: Int8  # this is its last frame
    state: Int8
    since: Float32  # the time at which the state or its reason last changed
    marks: Int32  # a set of `Mark` bits
    why: Int32  # the reason for its state, as an index into Timeline.texts
    blocked_by: Int32  # the unit that its engine says it waits for; analysis/units/wait_graph.py infers the others
    goal_x: float
    goal_y: float
    goal_z: Float32
    goal_range: Float32  # it has arrived when it is this near its goal
    target: Int32  # the id of the unit that it chases
    path: Int32  # an index into Timeline.paths
    waypoint: Int32  # the index in that path of the point that it is walking to
    via_x: Float32  # a point that it steers to before the waypoint, if any
    via_y: Float32
    settings: Int32  # its settings in its own engine, as an index into Timeline.texts; see settings.py


def unknown_rows(count: int) -> Table[UnitRow]:
    rows = UnitRow.table(count)
    for name in UnitRow.dtype.names or ():
        rows[name] = np.nan if UnitRow.dtype[name].kind == "f" else NONE
    rows["state"], rows["is_leaving"], rows["marks"] = State.UNKNOWN, False, 0
    return rows


class EventKind(IntEnum):
    """The subject of an event. Recordings store these numbers. event_kinds.py says what each kind means."""

    NOTE = 0
    STATE = 1
    ORDER = 2
    SEARCH = 3
    COMMAND = 4
    WAYPOINT = 5
    BUMP = 6
    WATCHDOG = 7
    RADIUS = 8
    LANE = 9
    DELIVERY = 10
    REPATH = 11
    YIELD = 12
    PASSAGE = 13
    SPEED = 14
    SPAWN = 15
    REMOVAL = 16


class Event(Record):
    """Something that happened since the previous frame. `unit` is NONE if it concerns no unit."""

    unit: Int32
    kind: Int8  # an `EventKind`, or one of the game's own kinds; see event_kinds.py
    state: Int8  # the unit's state after the event
    why: Int32  # the event's text, as an index into Timeline.texts
    other: Int32  # the other unit involved
    x: Float32
    y: Float32


class EventLog(NamedTuple):
    """The events of several frames."""

    times: Floats
    events: Table[Event]


class GameValue(NamedTuple):
    """A hash or a named value that a game logged.

    A hash is valid for its own moment only. A value, such as a random seed, belongs to no unit and holds until it is
    logged again.
    """

    time: float
    name: str
    value: float | str
    is_hash: bool


@dataclass(frozen=True, eq=False)
class Frame:
    time: float
    units: Table[UnitRow]
    ground: Ground | None = None
    buildings: Mapping[str, Rect] = field(default_factory=dict)  # by name; a trace may have these and no map
    events: Table[Event] = field(default_factory=lambda: Event.table(0))
    values: Mapping[str, Array] = field(default_factory=dict)  # a trace's own columns, a value for each row of `units`
    follows_gap: bool = False  # nothing is known between the frame before and this one
    hashes: Array | None = None  # a hash of the state for each of Timeline.hashing.parts
    timings: Mapping[str, float] = field(default_factory=dict)  # milliseconds that each stage of its tick took
    drawings: Sequence[Batch] = ()  # the engine's own debug primitives that show in this frame
    readings: tuple[GameValue, ...] = ()  # the hashes since the frame before, and the current named values
    network: tuple[NetworkEvent, ...] = ()  # since the frame before
    mesh: Navmesh | None = None  # a frame has a ground of tiles, or a navmesh, or neither
    # Pairs of a unit's id and the id of a unit that its avoidance looks at, sorted by the first.
    neighbours: Array = field(default_factory=lambda: NO_NEIGHBOURS)

    @property
    def terrain(self) -> Terrain | None:
        return None if self.ground is None else self.ground.terrain

    @property
    def positions(self) -> Floats:
        positions = np.empty((len(self.units), 2))
        positions[:, 0], positions[:, 1] = self.units["x"], self.units["y"]
        return positions

    @property
    def points(self) -> Floats:
        """The units' positions with their heights, which are NaN where they are not known."""
        points = np.empty((len(self.units), 3))
        points[:, 0], points[:, 1], points[:, 2] = self.units["x"], self.units["y"], self.units["z"]
        return points

    def rows_of(self, ids: Array) -> Array:
        """Returns the row in `units` of each unit id, or NONE for a unit that is not on the map."""
        present = self.units["id"]
        if len(present) == 0:
            return np.full(len(ids), NONE)
        rows = np.minimum(np.searchsorted(present, ids), len(present) - 1)
        return np.where(present[rows] == ids, rows, NONE)

    def neighbours_of(self, unit: int) -> Array:
        """Returns the ids of a unit's neighbours that are on the map, in the order that its engine gave them."""
        others = self.neighbours[slice(*np.searchsorted(self.neighbours[:, 0], (unit, unit + 1))), 1]
        return np.asarray(others[self.rows_of(others) != NONE])

    def unit(self, unit: int) -> UnitRow | None:
        row = int(self.rows_of(np.array([unit]))[0])
        return None if row == NONE else self.units[row]


def log_of(frames: Sequence[Frame]) -> EventLog:
    times = np.repeat([frame.time for frame in frames], [len(frame.events) for frame in frames] or 0)
    return EventLog(times, joined(Event, [frame.events for frame in frames]))
