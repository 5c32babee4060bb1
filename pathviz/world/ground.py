"""The ground: tiles, heights, costs and buildings. It is immutable, so frames and searches can share it."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, reduce
from math import ceil, floor
from operator import xor

import numpy as np
import xxhash
from cachetools import LRUCache
from numpy.typing import NDArray

from pathviz import limits
from pathviz.records import Array, Bytes, Floats
from pathviz.world.buildings import Buildings, are_versions, buildings_touching, changed_buildings, kinds_of_gate
from pathviz.world.geometry import Box
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.outlines.tiles import are_under
from pathviz.world.rect import Point as Point
from pathviz.world.rect import Rect as Rect


class Tile(IntEnum):
    LAND = 0
    SHALLOWS = 1
    WATER = 2
    ROCK = 3
    TREES = 4


SYMBOLS = ".,~#T"  # in the order of Tile
CHEAPEST, USUAL_COST, DEAREST = 1, 2, 9  # the costs that a tile can have


class Domain(IntEnum):
    """The surface that a unit moves on. The values are the bits of `Ground.blocked`."""

    LAND = 1
    WATER = 2


_EVERYONE = Domain.LAND | Domain.WATER
BLOCKS = np.array([Domain.WATER, 0, Domain.LAND, _EVERYONE, _EVERYONE], np.uint16)  # by Tile
_FIRST_GATE_BIT = 4
_MOST_AREAS = 64  # with more edited tiles than this, one rectangle round them all is quicker to redo
_BLOCKED_CACHE_BYTES, _LEAST_CACHED_BYTES = 64 * limits.MEGABYTE, limits.MEGABYTE

Blocked = NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class Terrain:
    """A map without its buildings. Arrays are indexed [y, x]."""

    tiles: Bytes
    levels: Bytes | None = None
    height_step: float = 0.5  # tiles of height for each level
    costs: Bytes | None = None  # what a search pays to cross each tile; None if all cost the same

    def __post_init__(self) -> None:
        if (costs := self.costs) is not None:
            is_uniform = costs.min() == costs.max()
            object.__setattr__(self, "costs", None if is_uniform else np.require(costs, np.uint8, ["C", "W"]))

    @cached_property
    def heights(self) -> Array:
        """The height of each tile's centre; a single zero if the map is flat."""
        if self.levels is None or not self.levels.any():
            return np.zeros((1, 1), np.float32)
        return self.levels.astype(np.float32) * np.float32(self.height_step)

    @cached_property
    def cost_ratio(self) -> float:
        """The highest tile cost over the lowest. A cheapest path is at most this many times as long as the shortest."""
        return 1 if self.costs is None else int(self.costs.max()) / int(self.costs.min())

    @property
    def is_flat(self) -> bool:
        return self.heights.size == 1

    @cached_property
    def top(self) -> float:
        return float(self.heights.max())

    @cached_property
    def mean_height(self) -> float:
        return float(self.heights.mean())

    def height_at(self, x: Array, y: Array) -> Floats:
        """Returns the heights at these points, blended between the tiles' centres as in the 3D view."""
        rows, columns = self.heights.shape
        u, v = np.clip(x - 0.5, 0, columns - 1), np.clip(y - 0.5, 0, rows - 1)
        left, top = u.astype(int), v.astype(int)
        right, bottom = np.minimum(left + 1, columns - 1), np.minimum(top + 1, rows - 1)
        upper, lower = (
            self.heights[row, left] * (1 - u + left) + self.heights[row, right] * (u - left) for row in (top, bottom)
        )
        return np.asarray(upper * (1 - v + top) + lower * (v - top))

    @cached_property
    def digest(self) -> bytes:
        levels = b"" if self.levels is None else self.levels.tobytes()
        costs = b"" if self.costs is None else b"costs" + self.costs.tobytes()
        return xxhash.xxh3_64_digest(repr(self.tiles.shape).encode() + self.tiles.tobytes() + levels + costs)


@dataclass(frozen=True, eq=False)
class Ground:
    terrain: Terrain
    buildings: Mapping[str, Rect] = field(default_factory=dict)
    gates: Mapping[str, frozenset[str]] = field(default_factory=dict)  # the teams that may pass each gate

    @property
    def width(self) -> int:
        return int(self.terrain.tiles.shape[1])

    @property
    def height(self) -> int:
        return int(self.terrain.tiles.shape[0])

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x <= self.width and 0 <= y <= self.height

    @cached_property
    def _gate_bits(self) -> dict[frozenset[str], int]:
        kinds = sorted(kinds_of_gate(self.gates), key=sorted)[: limits.KINDS_OF_GATE]
        return {teams: _FIRST_GATE_BIT << i for i, teams in enumerate(kinds)}

    @property
    def blocked(self) -> Blocked:
        """The blocking bits of each tile: one for each domain that cannot enter it, and one for its kind of gate.

        A building blocks every tile that it has any part on.
        """
        return _blocked_cache.blocked_of(self)

    def blocked_within(self, tiles: Box, buildings: Mapping[str, Rect] | None = None) -> Blocked:
        """Returns a part of `blocked`. If `buildings` are given, only those count."""
        left, top, right, bottom = tiles.left, tiles.top, tiles.right + 1, tiles.bottom + 1
        blocked = BLOCKS.take(self.terrain.tiles[top:bottom, left:right])
        if buildings is None:
            buildings = buildings_touching(self.buildings, Rect(left, top, right - left, bottom - top))
        for name, rect in buildings.items():
            if rect.x < right and rect.y < bottom and rect.x + rect.width > left and rect.y + rect.height > top:
                under, bits = self.tiles_under(rect), np.uint16(self.bits_of(name))
                x, y = max(under.left, left), max(under.top, top)
                window = blocked[y - top : under.bottom + 1 - top, x - left : under.right + 1 - left]
                if isinstance(rect, BuildingOutline):
                    window[are_under(rect, Box(x, y, x + window.shape[1] - 1, y + window.shape[0] - 1))] |= bits
                else:
                    window |= bits
        return np.asarray(blocked)

    def bits_of(self, building: str) -> int:
        """Returns the bits of `blocked` that a building sets."""
        return self._gate_bits.get(self.gates.get(building, frozenset()), _EVERYONE)

    def tiles_under(self, rect: Rect) -> Box:
        """Returns the columns and rows that a rectangle covers, ends included."""
        right, bottom = min(ceil(rect.x + rect.width), self.width), min(ceil(rect.y + rect.height), self.height)
        return Box(max(floor(rect.x), 0), max(floor(rect.y), 0), right - 1, bottom - 1)

    def areas_changed_since(self, other: "Ground") -> list[Rect]:
        """Returns rectangles that cover every tile, cost and building in which the two differ."""
        names = changed_buildings(other.buildings, self.buildings, other.gates, self.gates)
        rects = [one.buildings[name] for name in names for one in (other, self) if name in one.buildings]
        return _edited_areas(other.terrain, self.terrain) + rects

    def has_same_kinds_of_gate(self, other: "Ground") -> bool:
        return self._gate_bits == other._gate_bits

    def walls_for(self, domain: Domain, team: str | None) -> int:
        """Returns the bits of `blocked` that stop a unit. For a unit that passes every gate, they equal its domain."""
        return int(domain) + sum(bit for teams, bit in self._gate_bits.items() if team not in teams)

    def open_to(self, walls: int) -> Array:
        return np.asarray(self.blocked & np.uint16(walls) == 0)

    def with_building(self, name: str, rect: Rect, passable_by: frozenset[str] = frozenset()) -> "Ground":
        return self._rebuilt(name, rect, passable_by)

    def without_building(self, name: str) -> "Ground":
        return self._rebuilt(name, None, frozenset())

    def _rebuilt(self, name: str, rect: Rect | None, passable_by: frozenset[str]) -> "Ground":
        buildings = Buildings.of(self.buildings, self.gates).changed(name, rect, passable_by)
        new = Ground(self.terrain, buildings, buildings.gates)
        vars(new)["_buildings_hash"] = self._buildings_hash ^ self._hash_of(name) ^ new._hash_of(name)
        return new

    def _hash_of(self, name: str) -> int:
        if name not in self.buildings:
            return 0
        rect = self.buildings[name]
        facts = name, *([rect] if isinstance(rect, BuildingOutline) else rect.box), *sorted(self.gates.get(name, ()))
        return xxhash.xxh3_64_intdigest(ascii(facts).encode())

    @cached_property
    def _buildings_hash(self) -> int:
        """The XOR of the buildings' hashes, so that one building can be added or removed without reading the rest."""
        return reduce(xor, map(self._hash_of, self.buildings), 0)

    @cached_property
    def digest(self) -> bytes:
        return xxhash.xxh3_64_digest(self.terrain.digest + self._buildings_hash.to_bytes(8))


def _edited_areas(before: Terrain, after: Terrain) -> list[Rect]:
    if before is after:
        return []
    height, width = after.tiles.shape
    if before.tiles.shape != (height, width):
        return [Rect(0, 0, width, height)]
    differs = before.tiles != after.tiles
    if before.costs is not None or after.costs is not None:
        old_costs, new_costs = (USUAL_COST if one.costs is None else one.costs for one in (before, after))
        differs |= old_costs != new_costs
    rows, columns = np.divmod(np.flatnonzero(differs), width)
    if len(rows) > _MOST_AREAS:
        return [Rect(int(columns.min()), int(rows.min()), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1)]
    return [Rect(x, y, 1, 1) for x, y in zip(columns.tolist(), rows.tolist(), strict=True)]


class _BlockedCache:
    """Keeps `Ground.blocked` for the grounds that were used last, since a run may have too many to keep it for all."""

    def __init__(self) -> None:
        self._arrays: LRUCache[Ground, Blocked] = LRUCache(
            _BLOCKED_CACHE_BYTES, lambda array: max(array.nbytes, _LEAST_CACHED_BYTES)
        )
        self._newest: tuple[Ground, Blocked] | None = None
        self._lock = threading.Lock()

    def blocked_of(self, ground: Ground) -> Blocked:
        with self._lock:
            blocked = self._arrays.get(ground)
        if blocked is None:
            blocked = self._compute(ground)
            with self._lock:
                self._arrays[ground], self._newest = blocked, (ground, blocked)
        return blocked

    def _compute(self, ground: Ground) -> Blocked:
        """Computes `blocked`. For another version of the last ground, only the tiles that differ are computed."""
        newest = self._newest
        if (
            newest is None
            or not are_versions(newest[0].buildings, ground.buildings)
            or newest[1].shape != ground.terrain.tiles.shape
            or not ground.has_same_kinds_of_gate(newest[0])
        ):
            return ground.blocked_within(Box(0, 0, ground.width - 1, ground.height - 1), ground.buildings)
        blocked = newest[1].copy()
        for box in map(ground.tiles_under, ground.areas_changed_since(newest[0])):
            if box.left <= box.right and box.top <= box.bottom:
                blocked[box.top : box.bottom + 1, box.left : box.right + 1] = ground.blocked_within(box)
        return blocked


_blocked_cache = _BlockedCache()
