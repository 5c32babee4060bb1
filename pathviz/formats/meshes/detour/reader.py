"""Turns the tiles of a Detour file into a mesh that is joined as Detour would join it."""

from pathlib import Path

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, counted, error_at
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.meshes.checks import ErrorOf, check_points, check_size, refuse_first
from pathviz.formats.meshes.detour.tiles import SET_MAGIC, TILE_MAGIC, DetourFile
from pathviz.formats.meshes.format import MeshFormat
from pathviz.formats.meshes.mesh_file import Y_UP, MeshFile, as_mesh_file
from pathviz.records import Array, Floats, Ints, ranges
from pathviz.world.mesh.navmesh import RADII_TO_A_METRE, Navmesh, guess_metre
from pathviz.world.mesh.polygons import SEAM, WALL, Polygons, first_corners, owners

_AREA_BITS = 6  # of a polygon's last byte; the others are 0 for ground
_LEADS_OUT_OF_TILE = 0x8000
_BOTH_WAYS = 1
_CLIMBS_TO_A_STEP = 2  # Detour joins the edges of two tiles if their heights differ by no more than twice the climb
_METRES_TO_A_HEIGHT = (1.25, 4)  # an agent's; under the first, two floors could be taken for one
_SMALLEST_SIZE = 1e-9


class _DetourTables:
    """The vertices, polygons and off-mesh connections of all the tiles, end to end."""

    def __init__(self, file: DetourFile) -> None:
        self._file, self._order = file, file.layout.order
        self._headers = [tile.header for tile in file.tiles]
        self._vertex_counts = np.array([header.vertices for header in self._headers])
        self._polygon_counts = np.array([header.polygons for header in self._headers])
        lists = (f"{self._order}u2", (file.layout.corners,))
        self._rows = self._table(
            "polygons",
            [
                ("first_link", "u1", (file.layout.first_link_bytes,)),
                *[("vertices", *lists), ("neighbours", *lists)],
                *[("flags", f"{self._order}u2"), ("count", "u1"), ("area_and_type", "u1")],
            ],
        )
        self._is_ground = self._rows["area_and_type"] >> _AREA_BITS == 0

    @property
    def count_without_flags(self) -> int:
        return int((self._rows["flags"][self._is_ground] == 0).sum())

    def _table(self, name: str, fields: list[tuple[object, ...]]) -> Array:
        return np.frombuffer(b"".join(getattr(tile, name) for tile in self._file.tiles), np.dtype(fields))

    def _errors_in(self, tiles: Ints) -> ErrorOf:
        """Returns a maker of errors for items that are in these tiles."""

        def error_of(item: int, cause: str) -> InputError:
            tile = self._file.tiles[tiles[item]]
            return self._file.cursor.error(f"in tile ({tile.header.x}, {tile.header.y}), {cause}", tile.offset)

        return error_of

    def _vertices(self) -> Floats:
        vertices = self._table("vertices", [("xyz", f"{self._order}f4", (3,))])["xyz"]
        check_points(vertices, self._errors_in(owners(self._vertex_counts)))
        return vertices[:, Y_UP].astype(np.float64)

    def polygons(self, links: Floats) -> Polygons:
        rows, tiles = self._rows[self._is_ground], owners(self._polygon_counts)[self._is_ground]
        counts, room = rows["count"].astype(np.int64), self._file.layout.corners
        refuse_first((counts < 3) | (counts > room), self._errors_in(tiles), "a polygon has {} corners", counts)
        check_size(lambda cause: error_at(self._file.cursor.path, None, cause), corners=int(counts.sum()))
        is_used, corner_tiles = np.arange(room) < counts[:, None], tiles.repeat(counts)
        vertices = rows["vertices"][is_used]
        is_missing = vertices >= self._vertex_counts[corner_tiles]
        refuse_first(is_missing, self._errors_in(corner_tiles), "there is no vertex {}", vertices)
        corners = self._vertices()[first_corners(self._vertex_counts)[corner_tiles] + vertices]
        joins = self._joins(rows["neighbours"][is_used].astype(np.int64), corner_tiles)
        references = np.array([tile.reference for tile in self._file.tiles], np.uint64).view(np.int64)
        areas, ids = rows["area_and_type"], ranges(references, self._polygon_counts)[self._is_ground]
        return Polygons.of(corners, counts, joins, areas, ids, links.tolist())

    def _joins(self, neighbours: Ints, tiles: Ints) -> Ints:
        """Returns what each edge leads to. A neighbour is 0 for a wall, or counts from 1 within its tile."""
        is_inner = (neighbours > 0) & (neighbours < _LEADS_OUT_OF_TILE)
        is_missing = is_inner & (neighbours > self._polygon_counts[tiles])
        refuse_first(
            is_missing, self._errors_in(tiles), "an edge leads to polygon {}, which is missing", neighbours - 1
        )
        new_numbers = np.where(self._is_ground, self._is_ground.cumsum() - 1, WALL)
        joins = np.where(neighbours == 0, WALL, SEAM)
        joins[is_inner] = new_numbers[(first_corners(self._polygon_counts)[tiles] + neighbours - 1)[is_inner]]
        return joins

    def links(self) -> tuple[Floats, float | None]:
        """Returns the off-mesh connections as rows of `MeshLink`, and the largest of their radii."""
        fields = [("numbers", f"{self._order}f4", (7,)), ("polygon", "V2"), ("flags", "u1"), ("rest", "V5")]
        rows = self._table("connections", [*fields])
        check_points(rows["numbers"], self._errors_in(owners(np.array([one.connections for one in self._headers]))))
        ends, radii = rows["numbers"][:, :6].reshape(-1, 2, 3)[..., Y_UP], np.abs(rows["numbers"][:, 6])
        links = np.column_stack([ends.reshape(-1, 6), rows["flags"] & _BOTH_WAYS]).astype(np.float64)
        return links, float(radii.max()) if len(radii) else None


def _recognises(start: bytes) -> bool:
    return start[:4] in SET_MAGIC | TILE_MAGIC and 0 in start[4:8]


def _read(path: Path, options: MapOptions, _: Links) -> MeshFile:
    options.check(path, "a Detour navmesh")
    file = DetourFile(path)
    tables = _DetourTables(file)
    links, link_reach = tables.links()
    if not len(polygons := tables.polygons(links)):
        raise error_at(path, None, "this Detour navmesh is empty: it has no polygons")
    height, radius, climb = _agent_sizes(file)
    metre = _metre(height, radius) or guess_metre(polygons)
    step = max(_CLIMBS_TO_A_STEP * climb, metre / 100)
    mesh = Navmesh((polygons,), metre, radius, climb=step, link_reach=link_reach)
    about = (
        f"A Detour navmesh of {counted(len(file.tiles), 'tile')}, "
        f"for agents of radius {radius:g} and height {height:g} that climb {climb:g}."
    )
    notices = []
    if unflagged := tables.count_without_flags:
        notices.append(f"It has {counted(unflagged, 'polygon')} with no flags, which Detour's filter never lets pass.")
    return as_mesh_file(path, mesh, "Detour", "xz", about, notices)


def _agent_sizes(file: DetourFile) -> list[float]:
    """Returns the agents' height, radius and climb, as the short decimals that the user gave to Recast."""
    tile = next(tile for tile in file.tiles if tile.header.polygons)
    sizes = {"height": tile.header.agent_height, "radius": tile.header.agent_radius, "climb": tile.header.climb}
    for name, size in sizes.items():
        if not (size == 0 or _SMALLEST_SIZE <= size <= limits.MESH_COORDINATE):
            raise file.cursor.error(f"the agents' {name} is {size:g}", tile.offset)
    return [float(f"{size:.7g}") for size in sizes.values()]


def _metre(height: float, radius: float) -> float:
    """Returns about how long a metre is, judged by the agents' size, or 0 if that is not given."""
    fewest, most = _METRES_TO_A_HEIGHT
    by_radius = RADII_TO_A_METRE * radius
    return min(max(by_radius, height / most), height / fewest) if height else by_radius


FORMAT = MeshFormat((".bin", ".navmesh"), _recognises, _read)
