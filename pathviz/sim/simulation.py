"""A simulation: the arrays that kernels work on, the ground, and the commands still to come."""

import math
from bisect import insort
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
import xxhash

from pathviz.draw.batches import Batch
from pathviz.records import NONE, Ints, Table, extended, ranges
from pathviz.scenario.commands import Command
from pathviz.scenario.parameters import params_table, preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import UnitType
from pathviz.search.costs import costs_of
from pathviz.search.pather import Pather
from pathviz.sim.ground_layers import NO_PASSAGES, GroundLayers, slopes_of
from pathviz.sim.path_cache import PathCache
from pathviz.sim.reasons import PHRASES, Why
from pathviz.sim.state import (
    HOT,
    Globals,
    Group,
    Neighbour,
    Order,
    OrderStop,
    PendingMove,
    Phase,
    Scratch,
    TriedHeading,
    Unit,
    Waypoint,
    World,
)
from pathviz.sim.units import random_state
from pathviz.sim.version import ENGINE, HASHING, VERSIONED
from pathviz.timeline.frames import Event, EventKind
from pathviz.timeline.paths import Query
from pathviz.timeline.timeline import SOFT, Timeline
from pathviz.world.geometry import Box
from pathviz.world.ground import Ground, Rect
from pathviz.world.obstructions import make_obstructions

if TYPE_CHECKING:
    from pathviz.sim.path_assignment import FoundRoute

_EVENTS_A_UNIT = 16  # more than one unit can log in a tick
_MOST_TRIES = 256


@dataclass(frozen=True)
class Refusal:
    time: float
    command: Command
    reason: str

    def __str__(self) -> str:
        return f"{self.command.origin}: refused at {self.time:g} s: {self.reason}"


class PluginHooks(Protocol):
    """A plug-in's replacement for the search, the steering or both. It never raises, so a tick always finishes."""

    @property
    def searches(self) -> bool: ...
    @property
    def steers(self) -> bool: ...
    @property
    def drawings(self) -> tuple[Batch, ...]: ...
    def search(self, sim: "Simulation", query: Query) -> "FoundRoute | None":
        """Returns a route, or None to leave the unit in the queue."""

    def steer(self, sim: "Simulation") -> None: ...


class Simulation:
    """A run of the engine. It adds units, paths, searches and texts to its timeline; the caller adds frames."""

    def __init__(self, scenario: Scenario, timeline: Timeline | None = None) -> None:
        self.scenario, self.ground = scenario, scenario.ground
        self.values = preset_values(scenario.preset) | dict(scenario.params)
        self.pending: list[Command] = sorted(scenario.own_commands, key=self.tick_of)
        self.refusals: list[Refusal] = []
        self.group_numbers: dict[str, int] = {}
        self.group_types: dict[str, str] = {}
        self.tuned_types: dict[str, UnitType] = {}
        self.pather, self.path_cache = Pather(), PathCache()
        self._layers, self._unit_storage = GroundLayers(self.pather.blocked_tiles(self.ground)), Unit.table(0)
        self.timeline = Timeline(ENGINE, scenario.tick_rate, HASHING) if timeline is None else timeline
        if scenario.has_soft_collision:
            self.timeline.collision = SOFT
        for why in Why:
            self.timeline.intern(PHRASES[why])  # so that a reason's number is its text's number
        self.paths_digest = b""
        self.plugin_hooks: PluginHooks | None = None
        self.timings: dict[str, float] = {}  # of the last tick's stages, in milliseconds, until they are taken
        self._notes: list[tuple[int, int, int, int, int, float, float]] = []
        self.world = World(
            now=Globals.table(),
            params=params_table(self.values, scenario.tick_rate),
            units=Unit.table(0),
            orders=Order.table(1),  # order 0 means no order
            stops=OrderStop.table(0),
            groups=Group.table(0),
            waypoints=Waypoint.table(1024),
            obstructions=make_obstructions(self._layers.tiles, 0),
            passages=NO_PASSAGES,
            slopes=slopes_of(self.ground.terrain),
            tile_costs=costs_of(self.ground.terrain),
            scratch=_make_scratch(0),
        )
        now = self.world.now[0]
        now.second, now.random, now.way_opened_at = max(round(scenario.tick_rate), 1), random_state(scenario.seed), NONE

    @property
    def tick(self) -> int:
        return int(self.world.now[0].tick)

    @property
    def time(self) -> float:
        return self.tick / self.scenario.tick_rate

    @property
    def units_present(self) -> int:
        return int(np.count_nonzero(self.world.units["phase"] != Phase.GONE))

    def tick_of(self, command: Command) -> int:
        return self.ticks_in(command.time)

    def ticks_in(self, seconds: float) -> int:
        return math.ceil(round(seconds * self.scenario.tick_rate, 6))

    def submit(self, command: Command) -> None:
        insort(self.pending, command, key=self.tick_of)

    def versions(self) -> dict[str, bytes]:
        types = b"".join(kind.digest for _, kind in sorted(self.tuned_types.items()))
        return dict(zip(VERSIONED, (self.ground.digest, types, self.paths_digest, self.path_cache.digest), strict=True))

    def part_digests(self) -> dict[str, bytes]:
        """Returns a hash of each hot array and each versioned part of the state."""
        hot = {name: xxhash.xxh3_64_digest(getattr(self.world, name).view(np.uint8)) for name in HOT}
        return hot | self.versions()

    def digest(self) -> bytes:
        return digest_of(self.part_digests())

    def group_number(self, name: str) -> int:
        if name not in self.group_numbers:
            self.group_numbers[name] = len(self.world.groups)
            self.world = self.world._replace(groups=extended(self.world.groups, 1))
        return self.group_numbers[name]

    def reserve(self, units: int) -> None:
        """Makes the derived arrays large enough for this many units."""
        if units > len(self.world.scratch.move_stack):
            old, new = self.world.scratch, _make_scratch(2 * units)
            new.events[: len(old.events)], new.event_count[:] = old.events, old.event_count
            self.world = self.world._replace(obstructions=make_obstructions(self._layers.tiles, 2 * units), scratch=new)

    def add_units(self, count: int) -> None:
        """Appends empty units. The array keeps spare room, so that each new group does not copy it."""
        units = self.world.units
        if units.base is not self._unit_storage or len(units) + count > len(self._unit_storage):
            self._unit_storage = extended(units, count + len(units) // 4)
        self.world = self.world._replace(units=self._unit_storage[: len(units) + count])

    def update_layers(self) -> None:
        if (tiles := self.pather.blocked_tiles(self.ground)) is not self._layers.tiles:
            self._layers = GroundLayers(tiles)
        self.world = self._layers.apply_to(self.world)

    def set_values(self, values: dict[str, float]) -> None:
        self.values, self.world.params[:] = values, params_table(values, self.scenario.tick_rate)
        if self.world.params[0].soft_collision:
            self.timeline.collision = SOFT

    def set_ground(self, ground: Ground, changed: Rect) -> None:
        self.ground, self.path_cache, tiles = ground, PathCache(), ground.tiles_under(changed)
        if tiles.left > tiles.right or tiles.top > tiles.bottom:
            tiles = Box(0, 0, 0, 0)  # the change covers no tile
        self.pather.update(ground, tiles)
        self._layers.update(tiles)
        self.update_layers()

    def store_path(self, points: Ints) -> tuple[int, int]:
        """Stores a path, and returns its first and last rows in `waypoints`."""
        now = self.world.now[0]
        if now.waypoints_used + len(points) > len(self.world.waypoints):
            self._drop_unused_paths(len(points))
        first = int(now.waypoints_used)
        rows = self.world.waypoints[first : first + len(points)]
        rows["x"], rows["y"] = points.T
        legs = [math.isqrt(dx * dx + dy * dy) for dx, dy in np.diff(points, axis=0).tolist()]
        rows["remaining"] = np.cumsum([0, *legs[::-1]])[::-1]
        now.waypoints_used += len(points)
        self.paths_digest = xxhash.xxh3_64_digest(self.paths_digest + rows.tobytes())
        return first, first + len(points) - 1

    def _drop_unused_paths(self, room: int) -> None:
        units = self.world.units
        users = np.flatnonzero(units["path"] != NONE)
        firsts, sample, which = np.unique(units["path_first"][users], return_index=True, return_inverse=True)
        lengths = units["path_last"][users[sample]] - firsts + 1
        kept = self.world.waypoints[ranges(firsts, lengths)]
        for field in ("path_first", "path_last", "waypoint"):
            units[field][users] += (np.cumsum(lengths) - lengths - firsts)[which]
        self.world.now[0].waypoints_used = len(kept)
        self.world = self.world._replace(waypoints=extended(kept, len(kept) + room + 1024))

    def note(self, text: str, kind: EventKind = EventKind.NOTE) -> None:
        """Logs an event that belongs to no unit."""
        self._notes.append((NONE, kind, 0, self.timeline.intern(text), NONE, math.nan, math.nan))

    def take_events(self) -> Table[Event]:
        scratch = self.world.scratch
        events = extended(scratch.events[: scratch.event_count[0]], len(self._notes))
        if self._notes:
            events[-len(self._notes) :] = self._notes
        scratch.event_count[0], self._notes = 0, []
        return events


def digest_of(parts: dict[str, bytes]) -> bytes:
    """Returns the hash of the whole state, from the hashes of its parts."""
    return xxhash.xxh3_64_digest(b"".join(parts.values()))


def _make_scratch(units: int) -> Scratch:
    events = Event.table(_EVENTS_A_UNIT * units), np.zeros(1, np.int64)
    return Scratch(
        PendingMove.table(units), Neighbour.table(units), *events, TriedHeading.table(_MOST_TRIES), np.array([NONE, 0])
    )
