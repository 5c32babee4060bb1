"""The walls of a frame, in the form that the collision kernels read."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.ground.mesh_surface import heights_stopped
from pathviz.records import NONE, Floats
from pathviz.timeline.frames import Frame
from pathviz.world.blocked_tiles import window_of
from pathviz.world.buildings import buildings_touching, changed_buildings, gates_among
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked, Domain, Ground, Rect, Tile
from pathviz.world.outlines.outline import BuildingOutline

_EVERY_WALL = Domain.LAND | Domain.WATER
_NO_MAP = np.zeros((0, 0), np.uint16)
_CELL = 8  # tiles, or metres on a navmesh, to a side of a cell of the spatial hash
_ANY_HEIGHT = (-math.inf, math.inf)
_MOST_CELLS = 256  # a box that covers more is tested against every unit
_ROUNDING = 1  # tiles by which a game that widens its map may block more round a building than its units' radius


class _Wall(NamedTuple):
    rect: Rect
    bits: int  # those of `Ground.blocked`
    heights: tuple[float, float]  # it stops the units whose z is between these


class BoxIndex:
    """Named boxes and outlines in a spatial hash."""

    def __init__(self, cell: float = _CELL) -> None:
        self._cell = float(cell)
        self._walls: dict[str, _Wall] = {}
        self._rebuild()

    def put(self, name: str, wall: _Wall | None) -> None:
        """Adds or moves a wall, or removes it if `wall` is None."""
        if self._walls.pop(name, None) is not None:
            self._boxes[self._rows.pop(name), 4] = 0  # it stops nobody, until the next rebuild drops it
        if wall is not None:
            self._walls[name] = wall
            corners = self._corners_used + len(_corners_of(wall.rect))
            if self._used + _MOST_CELLS > len(self._links) or corners > len(self._corners):
                self._rebuild()
            else:
                self._insert(name, wall)

    def __contains__(self, name: str) -> bool:
        return name in self._walls

    def stops(self, name: str, walls: int) -> bool:
        return name in self._walls and bool(self._walls[name].bits & walls)

    @property
    def arrays(self) -> kernels.BoxArrays:
        walls = self._boxes[: self._count], self._outlines, self._corners
        return kernels.BoxArrays(*walls, self._links, self._heads, self._first_large, self._cell)

    def _rebuild(self) -> None:
        needed = sum(len(_cells_of(wall.rect, self._cell)) or 1 for wall in self._walls.values())
        room = 2 * (needed + _MOST_CELLS)
        self._boxes, self._links = np.zeros((room, 7)), np.zeros((room, 2), np.int64)
        self._outlines = np.zeros((room, 2), np.int64)
        self._corners = np.zeros((room + 2 * sum(len(_corners_of(wall.rect)) for wall in self._walls.values()), 2))
        self._heads = np.full(1 << room.bit_length(), NONE, np.int64)
        self._first_large, self._count, self._used, self._corners_used = NONE, 0, 0, 0
        self._rows: dict[str, int] = {}
        for name, wall in self._walls.items():
            self._insert(name, wall)

    def _insert(self, name: str, wall: _Wall) -> None:
        row = self._rows[name] = self._count
        rect, first, corners = wall.rect, self._corners_used, _corners_of(wall.rect)
        self._boxes[row] = rect.x, rect.y, rect.x + rect.width, rect.y + rect.height, wall.bits, *wall.heights
        self._corners_used += len(corners)
        self._outlines[row], self._corners[first : self._corners_used] = (first, self._corners_used), corners
        self._count += 1
        if not (cells := _cells_of(rect, self._cell)):
            self._first_large = self._link(row, self._first_large)
        for cell in cells:
            slot = kernels.slot_of(self._heads, *cell)
            self._heads[slot] = self._link(row, int(self._heads[slot]))

    def _link(self, row: int, following: int) -> int:
        self._links[self._used] = row, following
        self._used += 1
        return self._used - 1


def _corners_of(rect: Rect) -> Floats:
    return rect.corners if isinstance(rect, BuildingOutline) else np.zeros((0, 2))


def _cells_of(rect: Rect, cell: float) -> list[tuple[int, int]]:
    """Returns the hash cells that a box covers, or none if it covers too many."""
    columns, rows = (
        range(math.floor(low / cell), math.floor((low + size) / cell) + 1)
        for low, size in ((rect.x, rect.width), (rect.y, rect.height))
    )
    return [(x, y) for x in columns for y in rows] if len(columns) * len(rows) <= _MOST_CELLS else []


class Walls:
    """The current walls of a timeline, updated only where they change from frame to frame.

    A building that does not cover whole tiles, or has no tiles under it, is kept in `index`, so that its walls are
    exact. All other walls are tiles in `blocked`.

    A game that widens its map for its pathfinder blocks a ragged rim of tiles round each building, and yet lets units
    walk right up to the building. So on such a map, the outline counts and the rim does not.
    """

    def __init__(self) -> None:
        self.blocked: Blocked = _NO_MAP
        self.index = BoxIndex()
        self._ground: Ground | None = None
        self._rim = 0.0  # how far from a building in `index` a tile is left out; 0 unless the map is widened
        self._metre = 0.0  # of the navmesh, or 0 if there is none
        self._buildings: Mapping[str, Rect] = {}
        self._gates: Mapping[str, frozenset[str]] = {}

    def follow(self, frame: Frame, widening: float = 0) -> None:
        """Updates the walls to those of this frame. `widening` is the `agent_radius` of its map of tiles."""
        ground, before, buildings = frame.ground, self._ground, frame.buildings
        metre = 0 if frame.mesh is None else frame.mesh.metre
        rim = widening and widening + _ROUNDING
        if ground is before and buildings is self._buildings and (metre, rim) == (self._metre, self._rim):
            return
        is_new_map = (_layout_of(ground), metre, rim) != (_layout_of(before), self._metre, self._rim)
        is_new_map |= bool(ground and before and not ground.has_same_kinds_of_gate(before))
        self._metre, self._rim = metre, rim
        if is_new_map:
            self.index, self._buildings = BoxIndex(_CELL * (metre or 1)), {}
            self.blocked = _NO_MAP
            if ground:
                self.blocked = np.zeros((ground.height, ground.width), np.uint16)
        gates = gates_among(buildings) if ground is None else ground.gates
        for name in changed_buildings(self._buildings, buildings, self._gates, gates):
            self.index.put(name, _wall_of(frame, name))
        if ground is not None and self.blocked.size:
            whole = [Rect(0, 0, ground.width, ground.height)]
            for area in whole if is_new_map or before is None else ground.areas_changed_since(before):
                self._update_tiles(ground, area.widened(rim))
        self._ground, self._buildings, self._gates = ground, buildings, gates

    def _update_tiles(self, ground: Ground, area: Rect) -> None:
        tiles = ground.tiles_under(area)
        if tiles.left <= tiles.right and tiles.top <= tiles.bottom:
            covered = Rect(tiles.left, tiles.top, tiles.right + 1 - tiles.left, tiles.bottom + 1 - tiles.top)
            near = buildings_touching(ground.buildings, covered.widened(self._rim))
            on_tiles = {name: rect for name, rect in near.items() if name not in self.index}
            self.blocked[window_of(tiles)] = ground.blocked_within(tiles, on_tiles)
            if self._rim:
                for name in near.keys() - on_tiles.keys():
                    self._open_rim(ground, near[name], covered)

    def _open_rim(self, ground: Ground, building: Rect, within: Rect) -> None:
        """Opens the map's own blocked tiles under a building and round it, as far as they are `within` an area."""
        x, y = building.centre
        if not (0 <= x < ground.width and 0 <= y < ground.height and ground.terrain.tiles[int(y), int(x)] == Tile.ROCK):
            return  # the map does not have this building, so the rock near it is real
        boxes = ground.tiles_under(building.widened(self._rim)), ground.tiles_under(within)
        rows, columns = window_of(Box(*np.max(boxes, axis=0)[:2], *np.min(boxes, axis=0)[2:]))
        if min(rows.stop - rows.start, columns.stop - columns.start) > 0:
            down, across = np.ogrid[rows, columns]
            is_rim = building.distance_to(across + 0.5, down + 0.5) <= self._rim
            is_rim &= ground.terrain.tiles[rows, columns] == Tile.ROCK
            self.blocked[rows, columns][is_rim] = 0

    def pieces_within(self, area: Rect, walls: int, earlier: Frame) -> list[Floats]:
        """Returns the convex pieces of the outlines near an area that also stood in an earlier frame."""
        outlines = (one for one in self._standing(area, walls, earlier) if isinstance(one, BuildingOutline))
        return [piece for outline in outlines for piece in outline.pieces]

    def _standing(self, area: Rect, walls: int, earlier: Frame) -> list[Rect]:
        near = buildings_touching(self._buildings, area)
        return [
            one for name, one in near.items() if self.index.stops(name, walls) and earlier.buildings.get(name) == one
        ]

    def boxes_within(self, area: Rect, walls: int, earlier: Frame) -> Floats:
        """Returns the left, top, right and bottom of the other walls near an area that stood in an earlier frame."""
        rects = [one for one in self._standing(area, walls, earlier) if not isinstance(one, BuildingOutline)]
        boxes = np.array([(x, y, x + width, y + height) for x, y, width, height in rects], float).reshape(-1, 4)
        ground, before = self._ground, earlier.ground
        if ground is None or before is None or not self.blocked.size or _layout_of(before) != _layout_of(ground):
            return boxes
        tiles = ground.tiles_under(area)
        if tiles.left > tiles.right or tiles.top > tiles.bottom:
            return boxes
        is_wall = self.blocked[window_of(tiles)] & walls != 0
        if before is not ground:
            is_wall &= before.blocked_within(tiles) & walls != 0
        # The walls of one row that lie side by side are one box.
        rows, columns = np.nonzero(np.diff(is_wall, axis=1, prepend=False, append=False))
        runs = np.column_stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1])
        boxes = np.vstack([boxes, runs + (tiles.left, tiles.top) * 2])
        return np.vstack([boxes, _beyond_the_map(ground)])


def _wall_of(frame: Frame, name: str) -> _Wall | None:
    """Returns a building as a wall of the index, or None if it is gone, or is on tiles, or is a gate with no map."""
    if (rect := frame.buildings.get(name)) is None:
        return None
    if frame.ground is not None:
        return None if rect.is_whole_tiles else _Wall(rect, frame.ground.bits_of(name), _ANY_HEIGHT)
    if name in gates_among(frame.buildings):
        return None
    return _Wall(rect, _EVERY_WALL, _ANY_HEIGHT if frame.mesh is None else heights_stopped(frame.mesh, rect))


def _beyond_the_map(ground: Ground) -> Floats:
    width, height = ground.width, ground.height
    across = [(-1, -1, width + 1, 0), (-1, height, width + 1, height + 1)]
    return np.array([*across, (-1, 0, 0, height), (width, 0, width + 1, height)], float)


def _layout_of(ground: Ground | None) -> object:
    return ground and (ground.width, ground.height)
