"""A Tiled map as a flat list of layers, with everything on them measured in cells."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from pathviz import limits
from pathviz.errors import quoted, suggestion
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.tiled import outlines
from pathviz.formats.maps.tiled.cells import LARGEST_GID, TILE_BITS, CellLayout, CellReader, bounding_box
from pathviz.formats.maps.tiled.coverage import Box
from pathviz.formats.maps.tiled.nodes import DEEPEST, TiledNode, parse_tiled
from pathviz.formats.maps.tiled.outlines import Matrix, Outline, flipping, scaling, translation
from pathviz.formats.maps.tiled.properties import Properties, properties_of
from pathviz.formats.maps.tiled.stagger import Stagger
from pathviz.formats.maps.tiled.tilesets import TiledTile, TilesetCache
from pathviz.formats.rows import too_large

MOST_LAYERS = 1000
MOST_TILES = 200_000  # counting only tiles with properties, shapes or terrains
_LONGEST_NAME = 200
_ORIENTATIONS = ("orthogonal", "isometric", "oblique", "staggered", "hexagonal")


@dataclass(frozen=True)
class TiledObject:
    """An object on an object layer: a shape, or a tile that is placed freely."""

    outline: Outline | None
    properties: Properties
    tile: TiledTile | None = None
    gid: int = 0
    matrix: Matrix | None = None  # from its tile's pixels to cells


@dataclass(frozen=True)
class TiledLayer:
    names: tuple[str, ...]  # the names of its groups, and then its own name
    properties: Properties
    cells: CellLayout | None = None
    objects: list[TiledObject] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "/".join(self.names)


class TiledMap:
    def __init__(self, path: Path, text: str, links: Links) -> None:
        root = parse_tiled(path, text, "map")
        self.orientation = root.word("orientation") or _ORIENTATIONS[0]
        if self.orientation not in _ORIENTATIONS:
            hint = suggestion(self.orientation, _ORIENTATIONS)
            raise root.error(f"the orientation is {quoted(self.orientation)}, which is unknown. {hint}")
        self.is_infinite, self._is_isometric = root.flag("infinite"), self.orientation == "isometric"
        declared = (0, 0, root.whole("width"), root.whole("height"))
        if not self.is_infinite:
            _check_size(root, declared)
        self._cell = root.whole("tilewidth", low=1), root.whole("tileheight", low=1)
        self._skew = (root.number("skewx"), root.number("skewy")) if self.orientation == "oblique" else (0, 0)
        self._to_screen = (
            outlines.isometric(*self._cell) if self._is_isometric else outlines.oblique(self._cell, self._skew)
        )
        self.stagger = Stagger.of(root, self._cell) if self.orientation in ("staggered", "hexagonal") else None
        self._to_cells = self._from_screen(root)
        self._tileset_cache, self._cells, self._layer_count = TilesetCache(links), CellReader(), 0
        self._read_tilesets(root)
        self.layers = list(self._layers(root, TiledLayer((), {}), (0, 0)))
        self.box = (self._extent() or declared) if self.is_infinite else declared
        _check_size(root, self.box)

    def clipped(self, cells: CellLayout) -> CellLayout:
        """Returns the cells that are on the map, with their position counted from its corner."""
        left, top, right, bottom = self.box
        x, y = max(cells.x, left), max(cells.y, top)
        gids = cells.gids[y - cells.y : max(bottom - cells.y, 0), x - cells.x : max(right - cells.x, 0)]
        return CellLayout(x - left, y - top, gids)

    def in_cell(self, gid: int) -> Matrix:
        """Returns the matrix from a tile's pixels to cell (0, 0). The tile stands on the cell's bottom left corner."""
        tile, (width, height) = self.tiles[gid & TILE_BITS], self._cell
        stretch = scaling(width / tile.size[0], height / tile.size[1]) if tile.fits_cell else scaling(1, 1)
        flip, size = flipping(gid, self._cell if tile.fits_cell else tile.size)
        corner = -width / 2 if self._is_isometric else self._skew[0]
        left, top = tile.offset[0] + corner, tile.offset[1] + height - size[1]
        return self._to_cells @ translation(left, top) @ flip @ stretch

    def _from_screen(self, root: TiledNode) -> Matrix:
        width, height = self._cell
        if self._is_isometric:
            return outlines.linear(1 / width, 1 / height, -1 / width, 1 / height)
        if self.stagger is not None:
            return scaling(*(1 / self.stagger.pitch))
        across, down = self._skew
        if abs(area := width * height - across * down) < 1:
            raise root.error(f"with a skew of {across:g} and {down:g}, the map's cells have no area")
        return outlines.linear(height / area, -across / area, -down / area, width / area)

    def _read_tilesets(self, root: TiledNode) -> None:
        entries = sorted(root.children("tilesets"), key=lambda entry: entry.whole("firstgid", 1))
        self._firsts = [entry.whole("firstgid", 1) for entry in entries]
        self._tilesets = [self._tileset_cache.tileset(entry) for entry in entries]
        if sum(len(tileset.tiles) for tileset in self._tilesets) > MOST_TILES:
            raise root.error(f"the tilesets describe more than {MOST_TILES:,} tiles")
        self.terrains = [
            terrain for tileset in {id(one): one for one in self._tilesets}.values() for terrain in tileset.terrains
        ]
        ends = [*self._firsts[1:], TILE_BITS]
        self.tiles = {
            first + number: tile
            for first, end, tileset in zip(self._firsts, ends, self._tilesets, strict=False)
            for number, tile in tileset.tiles.items()
            if 0 < first + number < end
        }

    def _layers(self, parent: TiledNode, group: TiledLayer, offset: tuple[float, float]) -> Iterator[TiledLayer]:
        if len(group.names) > DEEPEST:
            raise parent.error(f"groups are nested more than {DEEPEST} deep")
        for node in parent.children("layers"):
            self._layer_count += 1
            if self._layer_count > MOST_LAYERS:
                raise node.error(f"the map has more than {MOST_LAYERS:,} layers")
            self._tileset_cache.count(node, len(group.properties))
            name = node.text("name").strip()[:_LONGEST_NAME] or f"layer {self._layer_count}"
            layer = TiledLayer((*group.names, name), {**group.properties, **properties_of(node, ("class",))})
            x, y = offset[0] + node.number("offsetx"), offset[1] + node.number("offsety")
            if (kind := node.word("type")) == "group":
                yield from self._layers(node, layer, (x, y))
            elif kind == "tilelayer":
                yield replace(layer, cells=self._shifted(self._cells.read(node), x, y))
            elif kind == "objectgroup":
                to_cells = self._to_cells @ translation(x, y)
                yield replace(layer, objects=[self._read_object(one, to_cells) for one in node.children("objects")])
            elif kind != "imagelayer":
                raise node.error(f"layer {quoted(name)} has the unknown type {quoted(kind)}")

    def _shifted(self, cells: CellLayout | None, x: float, y: float) -> CellLayout | None:
        """Applies a layer's offset, in whole cells.

        On a grid that is not square, an offset only makes it look raised.
        """
        if cells is None or self.orientation != "orthogonal":
            return cells
        return CellLayout(cells.x + round(x / self._cell[0]), cells.y + round(y / self._cell[1]), cells.gids)

    def _read_object(self, given: TiledNode, to_cells: Matrix) -> TiledObject:
        node, properties, template = self._tileset_cache.resolved(given)
        if not (gid := node.whole("gid", 0, high=LARGEST_GID)) & TILE_BITS:
            outline = outlines.outline_of(node, self._to_screen)
            return TiledObject(outline and outline.under(to_cells), properties)
        tile = self._tile(node, gid & TILE_BITS) if template is None else self._tileset_cache.tile_in(template)
        self._tileset_cache.count(node, len(tile.properties))
        flip, size = flipping(gid, tile.size)
        width, height = node.number("width") or size[0], node.number("height") or size[1]
        alignment = tile.alignment.replace("unspecified", "") or ("bottom" if self._is_isometric else "bottomleft")
        across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
        down = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
        drawn = translation(-across * width, -down * height) @ scaling(width / size[0], height / size[1])
        matrix = to_cells @ outlines.placing(node, self._to_screen) @ drawn @ translation(*tile.offset) @ flip
        outline = outlines.rectangle(*tile.size).under(matrix)
        return TiledObject(
            outline, {**tile.properties, **properties}, tile, gid & TILE_BITS if template is None else 0, matrix
        )

    def _tile(self, node: TiledNode, gid: int) -> TiledTile:
        if not (count := bisect_right(self._firsts, gid)):
            raise node.error(f"the object's gid, {gid}, is in none of the map's tilesets")
        return self.tiles.get(gid, self._tilesets[count - 1].plain)

    def _extent(self) -> Box | None:
        """Returns the bounding box of the tiles or, if there are none, of the objects."""
        if patches := [layer.cells for layer in self.layers if layer.cells]:
            return bounding_box(patches)
        if not (drawn := [item.outline.points for layer in self.layers for item in layer.objects if item.outline]):
            return None
        low, high = np.floor(np.concatenate(drawn).min(axis=0)), np.ceil(np.concatenate(drawn).max(axis=0))
        return int(low[0]), int(low[1]), int(max(high[0], low[0] + 1)), int(max(high[1], low[1] + 1))


def _check_size(root: TiledNode, box: Box) -> None:
    width, height = box[2] - box[0], box[3] - box[1]
    if not min(width, height):
        raise root.error(f"the map is {width}×{height}, so it has no tiles")
    if max(width, height) > limits.MAP_SIDE:
        raise root.error(too_large(width, height))
