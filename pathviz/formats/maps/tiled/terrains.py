"""The terrains of a tileset: Tiled's terrain sets (Wang sets), and the terrain types of Tiled 1.4 and older.

A tile names a terrain at each of eight marks, which Tiled lists clockwise from the top:

    7 0 1
    6   2
    5 4 3
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pathviz.errors import quoted
from pathviz.formats.maps.tiled.nodes import TiledNode
from pathviz.formats.maps.tiled.outlines import ACROSS, DIAGONAL, DOWN
from pathviz.formats.maps.tiled.properties import Properties, properties_of
from pathviz.records import Mask

_MARKS = 8
_OLD_CORNERS = (7, 1, 5, 3)  # the marks, in the order of a tile's `terrain` attribute
_LONGEST_NAME = 200
_SIDE = 6  # marks are drawn on a 6×6 grid, because that has both halves and thirds
# A corner's mark covers that quarter of the tile. An edge's mark covers a strip from that edge to the middle.
_AREAS = (
    *(np.s_[:4, 2:4], np.s_[:3, 3:], np.s_[2:4, 2:], np.s_[3:, 3:]),
    *(np.s_[2:, 2:4], np.s_[3:, :3], np.s_[2:4, :4], np.s_[:3, :3]),
)


@dataclass(frozen=True, eq=False)
class TerrainType:
    name: str  # "Set/Terrain", or only "Terrain" if it is in no set
    properties: Properties


Marks = tuple[tuple[int, TerrainType], ...]  # a tile's marks: each one's number and terrain


def read_terrains(tileset: TiledNode, tiles: list[TiledNode]) -> tuple[list[TerrainType], dict[int, Marks]]:
    """Returns a tileset's terrains, and the marks of each tile by its id."""
    terrains = _terrain_types(tileset, "terrains", "")
    marks: dict[int, list[tuple[int, TerrainType]]] = defaultdict(list)
    for tile in tiles:
        if tile.has("terrain"):
            numbers = _numbers(tile, "terrain", len(_OLD_CORNERS))
            for mark, number in zip(_OLD_CORNERS, numbers, strict=True):
                if number >= 0:
                    marks[tile.whole("id")].append((mark, _numbered(tile, terrains, number)))
    for terrain_set in tileset.children("wangsets"):
        name = terrain_set.text("name").strip()[:_LONGEST_NAME]
        both, edges, corners = (_terrain_types(terrain_set, f"{kind}colors", name) for kind in ("", "edge", "corner"))
        for tile_id, mark, terrain in _marks_in(terrain_set, both or edges, both or corners):
            marks[tile_id].append((mark, terrain))
        terrains = [*terrains, *both, *edges, *corners]
    return terrains, {tile_id: tuple(found) for tile_id, found in marks.items()}


def _terrain_types(parent: TiledNode, key: str, set_name: str) -> list[TerrainType]:
    found = []
    for number, node in enumerate(parent.children(key), 1):
        name = node.text("name").strip()[:_LONGEST_NAME] or f"terrain {number}"
        found.append(TerrainType(f"{set_name}/{name}" if set_name else name, properties_of(node, ("class",))))
    return found


def _marks_in(
    terrain_set: TiledNode, on_edges: list[TerrainType], on_corners: list[TerrainType]
) -> Iterator[tuple[int, int, TerrainType]]:
    """Yields a tile's id, a mark and its terrain. Before Tiled 1.5, edges and corners had separate terrains."""
    for tile in terrain_set.children("wangtiles"):
        if any(map(tile.flag, ("hflip", "vflip", "dflip"))):  # it repeats a tile that is also listed unflipped
            continue
        for mark, number in enumerate(_numbers(tile, "wangid", _MARKS)):
            if number > 0:
                yield tile.whole("tileid"), mark, _numbered(tile, on_corners if mark % 2 else on_edges, number - 1)


def _numbers(tile: TiledNode, key: str, count: int) -> list[int]:
    """Reads a list, text with commas, or the hexadecimal digits of Tiled 1.4. A number that is left out is -1."""
    given = tile.fields.get(key)
    text = ",".join(map(str, given)) if isinstance(given, list) else tile.word(key)
    if count == _MARKS and re.fullmatch(r"0x[0-9a-f]{1,8}", text):
        return [int(text, 16) >> 4 * mark & 0xF for mark in range(_MARKS)]
    words = [word.strip() or "-1" for word in text.split(",")]
    if len(words) != count or not all(re.fullmatch(r"-1|[0-9]{1,9}", word) for word in words):
        raise tile.error(f"{quoted(key)} should be {count} whole numbers, not {quoted(text)}")
    return [*map(int, words)]


def _numbered(tile: TiledNode, terrains: list[TerrainType], index: int) -> TerrainType:
    if index >= len(terrains):
        raise tile.error(f"this tile has terrain number {index + 1}, but its set has only {len(terrains)}")
    return terrains[index]


def covered_part(marks: list[int], gid: int, scale: int) -> Mask:
    """Returns which of a cell's `scale` × `scale` tiles the marks reach into, after the gid's flips."""
    drawn = np.zeros((_SIDE, _SIDE), np.bool_)
    for mark in marks:
        drawn[_AREAS[mark]] = True
    if gid & DIAGONAL:
        drawn = drawn.T
    if gid & ACROSS:
        drawn = drawn[:, ::-1]
    if gid & DOWN:
        drawn = drawn[::-1]
    return np.asarray(drawn.repeat(scale, 0).repeat(scale, 1).reshape(scale, _SIDE, scale, _SIDE).any(axis=(1, 3)))
