"""Finds the tiles of a Detour file, and the tables in each.

A file is one tile, or a set as RecastDemo saves it: a header, and then each tile after its reference and its size. It
is a copy of memory, so it does not state its byte order, the width of a reference or how many corners a polygon has
room for. The first shows in the magic number, the second in where the first tile starts, and the third in its size.
"""

from pathlib import Path
from typing import NamedTuple

from pathviz.errors import error_at
from pathviz.formats.meshes.checks import check_size
from pathviz.formats.meshes.cursor import ByteCursor, read_bytes

SET_MAGIC = {b"TESM": "<", b"MSET": ">"}  # with the byte order that each shows
TILE_MAGIC = {b"VAND": "<", b"DNAV": ">"}

# The versions from 0x8800 up are recast4j's, which has no unused bytes and stores no links.
_SET_VERSIONS, _SET_WITH_CORNERS = (1, 0x8801, 0x8802), 0x8802
_C_TILE, _WITHOUT_FIRST_LINK, _WITH_WIDE_BOXES = 7, 0x8808, 0x8809
_TILE_VERSIONS = (_C_TILE, 0x8807, _WITHOUT_FIRST_LINK, _WITH_WIDE_BOXES)
_ENTRIES = {8: "Ii", 12: "Qi", 16: "Qi4x"}  # a tile's reference and size, by the bytes that they take
_CORNERS = (6, *range(3, 33))  # DT_VERTS_PER_POLYGON, with its default first
_HEADER_BYTES, _VERTEX_BYTES, _TRIANGLE_BYTES, _CONNECTION_BYTES = 100, 12, 4, 36
_FIRST_64_BIT_REFERENCE = 1 << 48


class TileHeader(NamedTuple):
    version: int
    x: int
    y: int
    polygons: int  # with one for each off-mesh connection
    vertices: int
    links: int  # between polygons; Detour makes them again when it loads a tile
    detail_meshes: int
    detail_vertices: int
    detail_triangles: int
    boxes: int
    connections: int
    agent_height: float
    agent_radius: float
    climb: float


class TileLayout(NamedTuple):
    """The build settings of the program that saved the file."""

    order: str
    version: int
    corners: int
    reference_bytes: int

    @property
    def first_link_bytes(self) -> int:
        return 4 if self.version < _WITHOUT_FIRST_LINK else 0

    def table_bytes(self, header: TileHeader) -> tuple[int, int, int, int]:
        """Returns the sizes of a tile's vertices, its polygons, the tables that are not needed, and its connections."""
        link, detail = (8 + self.reference_bytes, 12) if self.version == _C_TILE else (0, 10)
        box = 28 if self.version >= _WITH_WIDE_BOXES else 16
        details = header.detail_vertices * _VERTEX_BYTES + header.detail_triangles * _TRIANGLE_BYTES
        return (
            header.vertices * _VERTEX_BYTES,
            header.polygons * (self.first_link_bytes + 4 * self.corners + 4),
            header.links * link + header.detail_meshes * detail + details + header.boxes * box,
            header.connections * _CONNECTION_BYTES,
        )


class DetourTile(NamedTuple):
    offset: int  # in the file
    reference: int  # that of its first polygon
    header: TileHeader
    vertices: memoryview
    polygons: memoryview
    connections: memoryview


class DetourFile:
    def __init__(self, path: Path) -> None:
        self.cursor = ByteCursor(path, read_bytes(path), "Detour navmesh")
        self.tiles: list[DetourTile] = []
        self._layouts: list[TileLayout] = []  # those that fit all the tiles so far, the likeliest first
        self._polygons = self._vertices = self._connections = 0
        if (magic := self.cursor.peek(4)) in SET_MAGIC:
            self._read_set()
        elif magic in TILE_MAGIC:
            self._read_lone_tile()
        else:
            raise error_at(path, None, 'this is not a Detour navmesh, which starts with "TESM" or "VAND"')

    @property
    def layout(self) -> TileLayout:
        return self._layouts[0]

    def _read_set(self) -> None:
        cursor = self.cursor
        cursor.order = SET_MAGIC[cursor.peek(4)]
        version, count = cursor.unpack("4xii28x", "the header")
        self._check_version(version, _SET_VERSIONS)
        corners = cursor.unpack("i", "the header") if version == _SET_WITH_CORNERS else _CORNERS
        if count <= 0:
            raise error_at(cursor.path, None, f"this Detour navmesh is empty: it has {count} tiles")
        if corners[0] not in _CORNERS:
            raise cursor.error(f"a polygon is said to have room for {corners[0]} corners")
        if not (entry := next((size for size in _ENTRIES if cursor.peek(4, size) in TILE_MAGIC), 0)):
            raise cursor.error("no tile follows the header")
        set_order = cursor.order
        for number in range(1, count + 1):
            cursor.order = set_order
            reference, size = cursor.unpack(_ENTRIES[entry], f"the start of tile {number:,} of {count:,}")
            self._read_tile(reference, size, corners, (4 if entry == 8 else 8,))
        if cursor.peek(4, entry) in TILE_MAGIC:
            raise cursor.error(f"there are more tiles than the {count:,} that the header states")

    def _read_lone_tile(self) -> None:
        """Reads a tile that is a whole mesh, and gives it the reference that Detour would."""
        self._read_tile(0, self.cursor.left, _CORNERS, (4, 8))
        tile = self.tiles[0]
        is_wide = self.layout.reference_bytes == 8 or self.layout.version != _C_TILE
        reference = _FIRST_64_BIT_REFERENCE if is_wide else 1 << max(tile.header.polygons - 1, 0).bit_length()
        self.tiles = [tile._replace(reference=reference)]

    def _read_tile(self, reference: int, size: int, corners: tuple[int, ...], widths: tuple[int, ...]) -> None:
        cursor, offset = self.cursor, self.cursor.offset
        header = self._read_header()
        name = f"tile ({header.x}, {header.y})"
        layouts = self._layouts or [
            TileLayout(cursor.order, header.version, room, width) for room in corners for width in widths
        ]
        self._layouts = [
            one
            for one in layouts
            if (one.order, one.version) == (cursor.order, header.version)
            and _HEADER_BYTES + sum(one.table_bytes(header)) == size
        ]
        if not self._layouts:
            raise cursor.error(f"{name} has {size:,} bytes, which does not fit the counts in its header", offset)
        vertices, polygons, _, connections = (
            cursor.take(length, f"a table of {name}") for length in self.layout.table_bytes(header)
        )
        self.tiles.append(DetourTile(offset, reference, header, vertices, polygons, connections))

    def _read_header(self) -> TileHeader:
        cursor, offset = self.cursor, self.cursor.offset
        if (order := TILE_MAGIC.get(cursor.peek(4))) is None:
            raise cursor.error("a tile should start here")
        cursor.order = order
        header = TileHeader(*cursor.unpack("4x3i8x8I4x3f28x", "a tile's header"))
        self._check_version(header.version, _TILE_VERSIONS)
        self._polygons += max(header.polygons, 1)  # so that empty tiles have a limit too
        self._vertices += header.vertices
        self._connections += header.connections
        check_size(
            lambda cause: error_at(cursor.path, None, f"with the tile at byte {offset:,}, {cause}"),
            polygons=self._polygons,
            corners=self._vertices,
            links=self._connections,
        )
        return header

    def _check_version(self, version: int, known: tuple[int, ...]) -> None:
        if version not in known:
            cause = f"this Detour navmesh has version {version}, and pathviz reads {known[0]} and those of recast4j"
            raise error_at(self.cursor.path, None, cause)
