"""The walls of a frame, in the form that the collision kernels read."""

import math
from collections.abc import Mapping

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.ground.mesh_surface import building_height
from pathviz.records import NONE, Floats
from pathviz.timeline.frames import Frame
from pathviz.world.blocked_tiles import window_of
from pathviz.world.buildings import buildings_touching, changed_buildings, gates_among
from pathviz.world.ground import Blocked, Domain, Ground, Rect
from pathviz.world.mesh.navmesh import Navmesh

_EVERY_WALL = Domain.LAND | Domain.WATER
_NO_MAP = np.zeros((0, 0), np.uint16)
_CELL = 8  # tiles, or metres on a navmesh, to a side of a cell of the spatial hash
_ANY_HEIGHT = (-math.inf, math.inf)
_MOST_CELLS = 256  # a box that covers more is tested against every unit


class BoxIndex:
    """Named boxes in a spatial hash."""

    def __init__(self, cell: float = _CELL) -> None:
        self._cell = float(cell)
        self._rects: dict[str, Rect] = {}
        self._heights: dict[str, tuple[float, float]] = {}
        self._rebuild()

    def put(self, name: str, rect: Rect | None, heights: tuple[float, float] = _ANY_HEIGHT) -> None:
        """Adds or moves a box, or removes it if `rect` is None. It stops the units whose z is between `heights`."""
        if self._rects.pop(name, None) is not None:
            del self._heights[name]
            self._boxes[self._rows.pop(name), 4] = 0  # it stops nobody, until the next rebuild drops it
        if rect is not None:
            self._rects[name], self._heights[name] = rect, heights
            if self._used + _MOST_CELLS > len(self._links):
                self._rebuild()
            else:
                self._insert(name, rect)

    def __contains__(self, name: str) -> bool:
        return name in self._rects

    @property
    def arrays(self) -> kernels.BoxArrays:
        return kernels.BoxArrays(self._boxes[: self._count], self._links, self._heads, self._first_large, self._cell)

    def _rebuild(self) -> None:
        needed = sum(len(_cells_of(rect, self._cell)) or 1 for rect in self._rects.values())
        room = 2 * (needed + _MOST_CELLS)
        self._boxes, self._links = np.zeros((room, 7)), np.zeros((room, 2), np.int64)
        self._heads = np.full(1 << room.bit_length(), NONE, np.int64)
        self._first_large, self._count, self._used = NONE, 0, 0
        self._rows: dict[str, int] = {}
        for name, rect in self._rects.items():
            self._insert(name, rect)

    def _insert(self, name: str, rect: Rect) -> None:
        row = self._rows[name] = self._count
        self._boxes[row] = rect.x, rect.y, rect.x + rect.width, rect.y + rect.height, _EVERY_WALL, *self._heights[name]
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


def _cells_of(rect: Rect, cell: float) -> list[tuple[int, int]]:
    """Returns the hash cells that a box covers, or none if it covers too many."""
    columns, rows = (
        range(math.floor(low / cell), math.floor((low + size) / cell) + 1)
        for low, size in ((rect.x, rect.width), (rect.y, rect.height))
    )
    return [(x, y) for x in columns for y in rows] if len(columns) * len(rows) <= _MOST_CELLS else []


class Walls:
    """The current walls of a timeline, updated only where they change from frame to frame.

    A building that does not cover whole tiles, or has no tiles under it, is kept as a box in `index`, so that its walls
    are exact. All other walls are tiles in `blocked`.
    """

    def __init__(self) -> None:
        self.blocked: Blocked = _NO_MAP
        self.index = BoxIndex()
        self._ground: Ground | None = None
        self._metre = 0.0  # of the navmesh, or 0 if there is none
        self._buildings: Mapping[str, Rect] = {}
        self._gates: Mapping[str, frozenset[str]] = {}

    def follow(self, frame: Frame) -> None:
        """Updates the walls to those of this frame."""
        ground, before, buildings = frame.ground, self._ground, frame.buildings
        metre = 0 if frame.mesh is None else frame.mesh.metre
        if ground is before and buildings is self._buildings and metre == self._metre:
            return
        is_new_map, self._metre = (_layout_of(ground), metre) != (_layout_of(before), self._metre), metre
        if is_new_map:
            self.index, self._buildings = BoxIndex(_CELL * (metre or 1)), {}
            self.blocked = _NO_MAP
            if ground:
                self.blocked = np.zeros((ground.height, ground.width), np.uint16)
        gates = _gates_of(ground) if frame.mesh is None else gates_among(buildings)  # on a navmesh, gates are open
        for name in changed_buildings(self._buildings, buildings, self._gates, gates):
            rect = buildings.get(name)
            is_on_tiles = name in gates or (self.blocked.size and rect and not any(edge % 1 for edge in rect))
            self.index.put(name, None if is_on_tiles else rect, _heights_of(frame.mesh, rect))
        if ground is not None and self.blocked.size:
            is_whole = is_new_map or before is None or not ground.has_same_kinds_of_gate(before)
            whole = [Rect(0, 0, ground.width, ground.height)]
            for area in whole if is_whole or before is None else ground.areas_changed_since(before):
                self._update_tiles(ground, area)
        self._ground, self._buildings, self._gates = ground, buildings, gates

    def _update_tiles(self, ground: Ground, area: Rect) -> None:
        tiles = ground.tiles_under(area)
        if tiles.left <= tiles.right and tiles.top <= tiles.bottom:
            covered = Rect(tiles.left, tiles.top, tiles.right + 1 - tiles.left, tiles.bottom + 1 - tiles.top)
            near = buildings_touching(ground.buildings, covered)
            on_tiles = {name: rect for name, rect in near.items() if name not in self.index}
            self.blocked[window_of(tiles)] = ground.blocked_within(tiles, on_tiles)

    def boxes_within(self, area: Rect, walls: int, earlier: Frame) -> Floats:
        """Returns the left, top, right and bottom of the walls near an area that also stood in an earlier frame."""
        near = buildings_touching(self._buildings, area)
        rects = [rect for name, rect in near.items() if name in self.index and earlier.buildings.get(name) == rect]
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


def _heights_of(mesh: Navmesh | None, rect: Rect | None) -> tuple[float, float]:
    """Returns the heights between which a building stops units. It does not stop those on a bridge over it."""
    if mesh is None or rect is None:
        return _ANY_HEIGHT
    floor = building_height(mesh, rect)
    heights = mesh.places_near(rect.centre, math.hypot(rect.width, rect.height) / 2)[1]["z"]
    return -math.inf, float(heights[heights > floor + mesh.headroom].min(initial=math.inf)) - mesh.tolerances.step


def _beyond_the_map(ground: Ground) -> Floats:
    width, height = ground.width, ground.height
    across = [(-1, -1, width + 1, 0), (-1, height, width + 1, height + 1)]
    return np.array([*across, (-1, 0, 0, height), (width, 0, width + 1, height)], float)


def _gates_of(ground: Ground | None) -> Mapping[str, frozenset[str]]:
    return {} if ground is None else ground.gates


def _layout_of(ground: Ground | None) -> object:
    return ground and (ground.width, ground.height)
