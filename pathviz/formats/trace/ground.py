"""The ground of a trace as it is read: its map or navmesh, the changes to it, and its buildings."""

import math
from dataclasses import replace

import numpy as np

from pathviz import limits
from pathviz.formats.rows import TILES, parse_costs, parse_levels, parse_rows
from pathviz.formats.trace.buildings import building_of
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.mesh import TraceMesh
from pathviz.formats.trace.places import Places
from pathviz.formats.trace.tile_edits import TileEdits
from pathviz.records import Array, Bytes, Floats
from pathviz.timeline.timeline import Timeline
from pathviz.world.buildings import Buildings, changed_buildings
from pathviz.world.ground import Ground, Terrain
from pathviz.world.terrain_edits import EditedTerrain

_TOP_LEVEL = 255
_FARTHEST_BUILDING = 10 * limits.MAP_SIDE


class TraceGround:
    """The current map and buildings. A frame shares the previous frame's objects unless they have really changed."""

    def __init__(self, header: TraceLine, timeline: Timeline, places: Places) -> None:
        self._timeline, self._places = timeline, places
        self._map: TileEdits | None = None
        self.mesh = TraceMesh(header, places)
        self._buildings = self._compared = Buildings.of({}, {})  # as they are now, and as they were at the last frame
        self._snapshot: tuple[Ground | None, Buildings] = None, self._buildings
        self._map_bytes = 0  # the memory of every version of the map so far

    def snapshot(self) -> tuple[Ground | None, Buildings]:
        (ground, buildings), now, before = self._snapshot, self._buildings, self._compared
        if now is not before and changed_buildings(before, now, before.gates, now.gates):
            buildings = now
        self._compared = now
        terrain = None if self._map is None else self._map.terrain()
        if terrain is None:
            ground = None
        elif ground is None or terrain is not ground.terrain:
            self._map_bytes += _bytes_of(terrain)
            ground = Ground(terrain, buildings, buildings.gates)
        elif buildings is not ground.buildings:
            ground = Ground(ground.terrain, buildings, buildings.gates)
        self._snapshot = ground, buildings
        return self._snapshot

    def on_map(self, line: TraceLine) -> None:
        tiles = self._flipped(_tiles_of(line))
        self._fix_space(line, len(tiles), self._lowest(line))
        levels, step = None, line.real("height_step", 0.5, low=0)
        if "heights" in line and line.items("heights"):
            if not isinstance(line.items("heights")[0], str):
                step = self._step_for(self._places.space.height(line.grid("heights")))
            levels = self._levels_of(line, tiles, step)
        costs = self._costs_of(line, tiles) if "costs" in line and line.items("costs") else None
        self._check_memory(line)
        terrain = Terrain(tiles, levels, step, costs)
        if not (self._map and self._map.take_whole(terrain, costs)):
            self._map = TileEdits(terrain, costs)
        self.mesh.clear()
        self._timeline.agent_radius = self._places.length(line, "agent_radius", self._timeline.agent_radius)

    def on_tiles(self, line: TraceLine) -> None:
        if (edits := self._map) is None:
            raise line.error('"tiles" changes a map, so it needs a "map" before it')
        self._check_memory(line)
        patches = {}
        if "rows" in line or not ("heights" in line or "costs" in line):
            patches["tiles"] = self._flipped(_tiles_of(line))
        if "heights" in line:
            patches["levels"] = self._levels_of(line, None, edits.height_step)
        if "costs" in line:
            patches["costs"] = self._costs_of(line, None)
        corners = {name: self._corner_of(line, edits.shape, patch) for name, patch in patches.items()}
        for name, patch in patches.items():
            edits.write(name, *corners[name], patch)

    def on_navmesh(self, line: TraceLine) -> None:
        self._check_memory(line)
        self.mesh.take(line)
        self._map = None

    def on_build(self, line: TraceLine) -> None:
        name, rect = line.name("id"), building_of(line, self._places)
        teams = frozenset(map(str, line.items("passable_by"))) if "passable_by" in line else frozenset()
        if max(map(abs, rect)) > (limits.MESH_COORDINATE if self.mesh.is_given else _FARTHEST_BUILDING):
            raise line.error(
                f'the building is over {_FARTHEST_BUILDING:,} tiles away. Give a "tile_size" or an "origin"'
            )
        self._buildings = self._buildings.changed(name, rect, teams)

    def on_demolish(self, line: TraceLine) -> None:
        self._buildings = self._buildings.changed(line.name("id"), None)

    def clear_buildings(self) -> None:
        self._buildings = Buildings.of({}, {})

    def _fix_space(self, line: TraceLine, rows: int, floor: float) -> None:
        space = self._places.space
        if not self._places.is_settled:
            self._places.settle(replace(space, rows=rows, floor=floor))
        elif space.flip and rows != space.rows:
            raise line.error('with "flip", the map comes before any place, and keeps its number of rows')

    def _check_memory(self, line: TraceLine) -> None:
        if self._map_bytes + self.mesh.bytes > limits.TRACE_MAP_BYTES:
            most = limits.TRACE_MAP_BYTES // limits.MEGABYTE
            raise line.error(f"the map and its changes take over {most:,} MB in all, which is the limit")

    def _flipped(self, grid: Array) -> Array:
        return np.ascontiguousarray(grid[::-1]) if self._places.space.flip else grid

    def _corner_of(self, line: TraceLine, shape: tuple[int, ...], patch: Bytes) -> tuple[int, int]:
        """Returns the top left tile of a patch, which must lie on a map of this shape."""
        (x, y), (height, width) = map(math.floor, self._places.tile(line, "at")), patch.shape
        y -= height - 1 if self._places.space.flip else 0
        if min(x, y) < 0 or x + width > shape[1] or y + height > shape[0]:
            raise line.error(f"these {width}×{height} tiles reach off the {shape[1]}×{shape[0]} map")
        return x, y

    def _levels_of(self, line: TraceLine, tiles: Bytes | None, step: float) -> Bytes:
        rows = line.items("heights")
        if rows and isinstance(rows[0], str):
            shape = np.empty((len(rows), len(rows[0].strip())), np.uint8) if tiles is None else tiles
            return self._flipped(parse_levels([*map(str, rows)], shape, lambda _, cause: line.error(cause)))
        heights = self._places.space.height(line.grid("heights"))
        if tiles is not None and heights.shape != tiles.shape:
            raise line.error("the heights are {1}×{0}, but the map is {3}×{2}".format(*heights.shape, *tiles.shape))
        return self._flipped(_quantised(heights, step))

    def _costs_of(self, line: TraceLine, tiles: Bytes | None) -> Bytes:
        rows = [*map(str, line.items("costs"))]
        shape = np.empty((len(rows), len("".join(rows[:1]).strip())), np.uint8) if tiles is None else tiles
        return self._flipped(parse_costs(rows, shape, lambda _, cause: line.error(cause)))

    @staticmethod
    def _lowest(line: TraceLine) -> float:
        rows = line.items("heights") if "heights" in line else []
        return 0 if not rows or isinstance(rows[0], str) else float(np.nan_to_num(line.grid("heights")).min())

    @staticmethod
    def _step_for(heights: Floats) -> float:
        """Returns the height of one level. It leaves room above these heights, for ground that is raised later."""
        return max(2 * float(np.nan_to_num(heights).max()), 8) / _TOP_LEVEL


def _tiles_of(line: TraceLine) -> Bytes:
    return parse_rows([*map(str, line.items("rows"))], TILES, "tiles", lambda _, cause: line.error(cause))


def _quantised(heights: Floats, step: float) -> Bytes:
    return np.rint(np.nan_to_num(heights) / (step or 1)).clip(0, _TOP_LEVEL).astype(np.uint8)


def _bytes_of(terrain: Terrain) -> int:
    if isinstance(terrain, EditedTerrain):
        return terrain.own_bytes
    return terrain.tiles.size
