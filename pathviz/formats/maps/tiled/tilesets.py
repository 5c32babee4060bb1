"""Tilesets and templates, in the map or in files of their own. Their pictures are never opened."""

from dataclasses import dataclass, replace
from pathlib import Path

from pathviz.errors import InputError
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.tiled.cells import LARGEST_GID, TILE_BITS
from pathviz.formats.maps.tiled.nodes import TiledNode, parse_tiled
from pathviz.formats.maps.tiled.outlines import Outline, Size, isometric, outline_of, scaling, translation
from pathviz.formats.maps.tiled.properties import Properties, properties_of
from pathviz.formats.maps.tiled.terrains import Marks, TerrainType, read_terrains
from pathviz.formats.text import read_text

MOST_OBJECTS = 50_000  # on layers and in tiles
MOST_PROPERTIES = 2_000_000  # counting those that are inherited, each time
_BUILT_IN = (":/", "qrc:")  # Tiled's own tiles, for automapping rules


@dataclass(frozen=True)
class TiledTile:
    size: Size
    offset: Size  # how far its picture is shifted, in pixels
    alignment: str  # the point of the picture that an object's position means
    fits_cell: bool
    properties: Properties
    shapes: tuple[Outline, ...] = ()  # in its picture's pixels
    marks: Marks = ()


@dataclass(frozen=True)
class Tileset:
    plain: TiledTile  # stands for every tile that is not listed
    tiles: dict[int, TiledTile]
    terrains: list[TerrainType]


class TilesetCache:
    """Reads tilesets and templates, and opens each file only once."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._files: dict[tuple[Path, str, str], TiledNode] = {}
        self._tilesets: dict[tuple[Path, str], Tileset] = {}
        self._objects = self._properties = 0

    def tileset(self, entry: TiledNode) -> Tileset:
        if not entry.has("source") or entry.text("source").startswith(_BUILT_IN):
            return self._read_tileset(entry)
        if (key := (entry.path.parent, entry.text("source"))) not in self._tilesets:
            self._tilesets[key] = self._read_tileset(self._file(entry, "source", "tileset"))
        return self._tilesets[key]

    def resolved(self, node: TiledNode) -> tuple[TiledNode, Properties, TiledNode | None]:
        """Returns an object with its template filled in, its properties, and the template if that gave it its gid."""
        self._objects += 1
        if self._objects > MOST_OBJECTS:
            raise node.error(f"the map has more than {MOST_OBJECTS:,} objects")
        if not node.has("template"):
            return node, properties_of(node), None
        template = self._file(node, "template", "template")
        original = template.child("object")
        self.count(
            node, len(original.fields) + sum(len(v) for v in original.fields.values() if isinstance(v, str | list))
        )
        properties = {**properties_of(original), **properties_of(node)}
        return replace(node, fields=original.fields | node.fields), properties, None if node.has("gid") else template

    def count(self, node: TiledNode, inherited: int) -> None:
        """Counts inherited values against the limit, because inheriting can make a small file take a lot of memory."""
        self._properties += inherited
        if self._properties > MOST_PROPERTIES:
            raise node.error(f"objects and layers inherit more than {MOST_PROPERTIES:,} values in all")

    def tile_in(self, template: TiledNode) -> TiledTile:
        entry = template.child("tileset")
        if not entry.has("source"):
            raise template.error("the template has a tile, but names no tileset")
        tileset, gid = self.tileset(entry), template.child("object").whole("gid", high=LARGEST_GID)
        return tileset.tiles.get((gid & TILE_BITS) - entry.whole("firstgid", 1), tileset.plain)

    def _file(self, node: TiledNode, key: str, kind: str) -> TiledNode:
        if (known := (node.path.parent, node.text(key), kind)) not in self._files:
            path = self._links.follow(node.path, node.text(key), kind, node.error)
            try:
                self._files[known] = parse_tiled(path, read_text(path), kind)
            except InputError as error:
                raise node.error(f"in its {kind}: {error}") from None
        return self._files[known]

    def _read_tileset(self, node: TiledNode) -> Tileset:
        offset, size = node.child("tileoffset"), (node.whole("tilewidth", 0) or 1, node.whole("tileheight", 0) or 1)
        plain = TiledTile(
            size,
            (offset.number("x"), offset.number("y")),
            node.word("objectalignment"),
            node.word("tilerendersize") == "grid",
            {},
        )
        listed = _tiles(node)
        tiles = {tile.whole("id"): self._read_tile(tile, plain, node) for tile in listed}
        terrains, marks = read_terrains(node, listed)
        tiles |= {number: replace(tiles.get(number, plain), marks=found) for number, found in marks.items()}
        return Tileset(plain, tiles, terrains)

    def _read_tile(self, node: TiledNode, plain: TiledTile, tileset: TiledNode) -> TiledTile:
        width, height = (
            node.whole(key, 0) or node.whole(f"image{key}", 0) or usual
            for key, usual in zip(("width", "height"), plain.size, strict=True)
        )
        grid, to_screen, shift = tileset.child("grid"), scaling(1, 1), translation(0, 0)
        if grid.word("orientation") == "isometric":  # its shapes lie on a diamond at the foot of the picture
            across, down = grid.whole("width", low=1), grid.whole("height", low=1)
            to_screen, shift = isometric(across, down), translation(across / 2, height - down)
        objects = [self.resolved(one)[0] for one in node.child("objectgroup").children("objects")]
        shapes = tuple(outline.under(shift) for one in objects if (outline := outline_of(one, to_screen)))
        return replace(plain, size=(width, height), properties=properties_of(node), shapes=shapes)


def _tiles(tileset: TiledNode) -> list[TiledNode]:
    """Returns a tileset's tiles. Before Tiled 1.2, JSON listed them by id, and their properties separately."""
    if not isinstance(tileset.fields.get("tiles"), dict) and not tileset.has("tileproperties"):
        return tileset.children("tiles")
    tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
    return [
        replace(tile := tiles.child(key), fields=tile.fields | {"id": key, "properties": properties.fields.get(key)})
        for key in tiles.fields | properties.fields
        if isinstance(key, str)
    ]
