"""The ground of one run for the page: its tiles, its navmesh and its buildings, as they change."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from pathviz.errors import counted, printable
from pathviz.records import Array, Floats, Ints, ranges
from pathviz.sharing.packing import PageSpace
from pathviz.sharing.runs import ExaminedRun
from pathviz.world.buildings import Teams, changed_buildings, gates_among
from pathviz.world.ground import USUAL_COST, Terrain
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.rect import Point, Rect

MAP_SIDE = 1536  # tiles
TILE_EDITS = 100_000
POLYGONS = 40_000  # of one version of a navmesh, in a whole page; as many again may differ in its other versions
MESH_VERSIONS = 30  # each is a bit of a column
BUILDINGS = 10_000
_MOST_MAPS = 4
_CELLS_TO_PREPARE = 300_000  # of all the versions of a navmesh
_MOST_LETTERS = 40  # of a building's name


class _Moment(NamedTuple):
    time: float  # on the first run's clock
    terrain: Terrain | None
    mesh: Navmesh | None
    buildings: Mapping[str, Rect]
    gates: Mapping[str, Teams]


class GroundPacker:
    """Packs the ground at the sampled times. Where it is too large, it keeps what is nearest to the given places."""

    def __init__(self, run: ExaminedRun, times: Sequence[float], space: PageSpace, places: Sequence[Point]) -> None:
        self._space, self._places, self._shift = space, np.array(places), run.shift
        self._moments = [
            _Moment(
                round(frame.time - run.shift, 6),
                frame.terrain,
                frame.mesh,
                frame.buildings,
                frame.ground.gates if frame.ground else gates_among(frame.buildings),
            )
            for frame in map(run.timeline.at, sorted({*times}))
        ]
        self.left_out: list[str] = []

    def data(self, moment: float, share: float) -> dict[str, Any]:
        """Returns the ground, within this share of the limits. The navmesh of this `moment` is sure to be in it."""
        mesh = self._mesh(moment - self._shift, int(POLYGONS * share))
        return {"tiles": self._tiles(share), "mesh": mesh, "buildings": self._buildings()}

    def _tiles(self, share: float) -> list[dict[str, Any]]:
        """Returns each map that the run has, with the edits to it. Only a map of another size is a new one."""
        by_size = groupby(self._moments, lambda one: one.terrain and one.terrain.tiles.shape)
        maps = [list(moments) for shape, moments in by_size if shape is not None]
        if len(maps) > _MOST_MAPS:
            self.left_out.append(f"The page has the first {_MOST_MAPS} of the run's {len(maps):,} maps.")
        del maps[_MOST_MAPS:]
        return [self._map(moments, int(MAP_SIDE * (share / len(maps)) ** 0.5)) for moments in maps]

    def _map(self, moments: list[_Moment], side: int) -> dict[str, Any]:
        terrain = moments[0].terrain
        assert terrain is not None
        size = np.array(terrain.tiles.shape[::-1])
        low = np.clip(self._places[0] - side / 2, 0, np.maximum(size - side, 0)).astype(int)
        width, height = np.minimum(size, side).tolist()
        window = np.s_[low[1] : low[1] + height, low[0] : low[0] + width]
        if (size > side).any():
            self.left_out.append(f"Of the map's {size[0]}×{size[1]} tiles, the page has {width}×{height}.")
        first = shown = _tile_values(terrain, window)
        edits, count = [], 0
        for moment in moments:
            if moment.terrain is not terrain and moment.terrain is not None:
                terrain, values = moment.terrain, _tile_values(moment.terrain, window)
                tiles = np.flatnonzero(values != shown)
                if (count := count + len(tiles)) > TILE_EDITS:
                    self.left_out.append(f"Changes to tiles from {moment.time:g} s on are left out.")
                    break
                edits.append({"time": moment.time, "tiles": tiles, "values": values[tiles]})
                shown = values
        corners = self._space.points(np.array([low, np.add(low, (width, height))])).ravel().tolist()
        facts = {"width": width, "height": height, "corners": corners, "values": first, "edits": edits}
        return {"from": moments[0].time, "to": moments[-1].time, **facts}

    def _mesh(self, moment: float, most: int) -> dict[str, Any] | None:
        versions = [(next(group).time, mesh) for mesh, group in groupby(self._moments, lambda one: one.mesh)]
        if not (meshes := [mesh for _, mesh in versions if mesh is not None]):
            return None
        count = min(MESH_VERSIONS, max(_CELLS_TO_PREPARE // max(len(meshes[-1].polygons), 1), 2))
        current = max(sum(time <= moment + 1e-6 for time, _ in versions) - 1, 0)
        chosen = sorted({current, *np.linspace(0, len(versions) - 1, count - 1).astype(int).tolist()})
        if len(chosen) < len(versions):
            self.left_out.append(f"The page has {len(chosen)} of {len(versions):,} versions of the navmesh.")
        faces, walls, largest = _ShapeSet(), _ShapeSet(), 0
        for bit, number in sorted(enumerate(chosen), key=lambda pair: pair[1] != current):
            if (mesh := versions[number][1]) is not None:
                largest = max(largest, len(mesh.cells.cells))
                self._add_cells(mesh, bit, most, faces, walls)
        if largest > most:
            self.left_out.append(f"Of the navmesh's {largest:,} convex polygons, the page has the nearest {most:,}.")
        if len(faces.numbers) > 2 * most:
            self.left_out.append("Some polygons of the navmesh's other versions are left out.")
        costs = {str(area): cost for area, cost in meshes[-1].area_costs.items() if np.isfinite(cost)}
        facts = {"times": [versions[number][0] for number in chosen], "costs": costs}
        headroom, links = self._space.lengths(meshes[-1].headroom).item(), self._links(meshes[-1])
        return {
            **facts,
            "headroom": headroom,
            "links": links,
            "faces": faces.columns(2 * most),
            "walls": walls.columns(4 * most),
        }

    def _add_cells(self, mesh: Navmesh, bit: int, most: int, faces: "_ShapeSet", walls: "_ShapeSet") -> None:
        cells = mesh.cells
        if not len(cells.cells):
            return
        kept = self._nearest(cells.centres[:, :2], most)
        edges = ranges(cells.cells["first"][kept], cells.cells["sides"][kept])
        areas = mesh.polygons.areas[cells.cells["polygon"][kept]]
        faces.add(bit, self._space.points(cells.corners[edges]), cells.cells["sides"][kept], areas, mesh.floors[kept])
        edges = edges[cells.edges["twin"][edges] < 0]
        ends, floors = np.stack(cells.segments(edges), axis=1), mesh.floors[cells.edges["cell"][edges]]
        walls.add(bit, self._space.points(ends.reshape(-1, 3)), np.full(len(edges), 2), 0 * floors, floors)

    def _links(self, mesh: Navmesh) -> Ints:
        """Returns the x, y and height of the start and of the end of each off-mesh link."""
        links = mesh.polygons.links
        ends = np.column_stack([links[f"{end}_{axis}"] for end in ("start", "end") for axis in "xyz"])
        return self._space.points(ends[self._nearest(ends[:, :2], BUILDINGS)].reshape(-1, 3))

    def _nearest(self, points: Floats, count: int) -> Array:
        """Returns the indexes of at most `count` points. The first place gets more ground round it than the others."""
        if len(points) <= count:
            return np.arange(len(points))
        distances = np.hypot(*(points - self._places[0]).T) / 2
        for place in self._places[1:]:
            distances = np.minimum(distances, np.hypot(*(points - place).T))
        return np.sort(np.argpartition(distances, count)[:count])

    def _buildings(self) -> list[dict[str, Any]]:
        """Returns each building with the times between which it stands."""
        standing: dict[str, dict[str, Any]] = {}
        entries, rects, before = [], list[Rect](), _Moment(0, None, None, {}, {})
        for now in self._moments:
            for name in changed_buildings(before.buildings, now.buildings, before.gates, now.gates):
                if name in standing:
                    standing.pop(name)["until"] = now.time
                if name in now.buildings:
                    standing[name] = {"name": printable(name[:_MOST_LETTERS]), "from": now.time, "until": None}
                    standing[name]["isGate"] = bool(now.gates.get(name))
                    entries.append(standing[name])
                    rects.append(now.buildings[name])
            before = now
        if len(entries) > BUILDINGS:
            self.left_out.append(f"Of {counted(len(entries), 'building')}, the page has the nearest {BUILDINGS:,}.")
        kept = self._nearest(np.array([rect.centre for rect in rects]), BUILDINGS).tolist()
        return [entries[i] | {"corners": self._space.points(_corners_of(rects[i])).ravel().tolist()} for i in kept]


class _ShapeSet:
    """The polygons or the walls of all versions of a navmesh. Each is kept once, with a bit for each version."""

    def __init__(self) -> None:
        self.numbers: dict[bytes, int] = {}  # by the bytes of its corners, its area and its floor
        self._versions: list[int] = []

    def add(self, bit: int, corners: Ints, counts: Array, areas: Array, floors: Array) -> None:
        rows = np.column_stack([corners, np.repeat(areas, counts), np.repeat(floors, counts)]).astype(np.int32)
        data, ends = rows.tobytes(), (np.cumsum(counts) * rows.itemsize * rows.shape[1]).tolist()
        for start, end in zip([0, *ends], ends, strict=False):
            if (number := self.numbers.setdefault(data[start:end], len(self.numbers))) == len(self._versions):
                self._versions.append(0)
            self._versions[number] |= 1 << bit

    def columns(self, most: int) -> dict[str, Array]:
        shapes = [*self.numbers][:most]
        x, y, z, areas, floors = np.frombuffer(b"".join(shapes), np.int32).reshape(-1, 5).T
        firsts = np.cumsum([0, *(len(shape) // 20 for shape in shapes)])
        of_shapes = {
            "area": areas[firsts[:-1]],
            "floor": floors[firsts[:-1]],
            "versions": np.array(self._versions[:most]),
        }
        return {"firsts": firsts, "x": x, "y": y, "z": z, **of_shapes}


def _tile_values(terrain: Terrain, window: Any) -> Ints:
    """Returns a number for each tile: its kind in the lowest 3 bits, then its cost in 4 bits, and then its level."""
    costs = USUAL_COST if terrain.costs is None else terrain.costs[window].astype(np.int32)
    levels = 0 if terrain.levels is None else terrain.levels[window].astype(np.int32)
    return np.asarray(terrain.tiles[window].astype(np.int32) | costs << 3 | levels << 7).ravel()


def _corners_of(rect: Rect) -> Floats:
    if isinstance(rect, BuildingOutline):
        return rect.corners
    return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * rect[2:] + rect[:2], np.float64)
