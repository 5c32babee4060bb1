"""The look of terrain: the colour and light of each tile, and the rocks and trees that stand on it in 3D."""

import numpy as np

from pathviz.draw.batches import COLOR, FIRST, SECOND, pack
from pathviz.draw.colors import rgba
from pathviz.records import Array
from pathviz.world.ground import Terrain, Tile

TILE_COLORS = {
    Tile.LAND: "#5d7048",
    Tile.SHALLOWS: "#5b8c92",
    Tile.WATER: "#2c5478",
    Tile.ROCK: "#34353b",
    Tile.TREES: "#22391f",
}
_HIGHLAND, _ROCK_3D, _TREE_3D = "#8a8a5c", "#6b6a6e", "#35602f"
SUN = np.array([-0.55, 0.35, 0.76])  # as in shaders/common.glsl
_MOST_TREES, _MOST_BOXES = 5000, 12_000
_SUNK = 0.6  # how far solids reach below the ground, so that none floats on a slope


def _noise(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).random(shape, np.float32)


def tile_colors(terrain: Terrain) -> Array:
    """Returns each tile's colour as RGBA bytes. Alpha is 0 for trees."""
    levels, shades = max(10, 0 if terrain.levels is None else int(terrain.levels.max()) + 1), 8
    palette = np.tile(rgba([TILE_COLORS[tile] for tile in Tile])[:, None, None], (1, levels, shades, 1))
    height = np.linspace(0, 1, levels)[:, None, None]
    palette[Tile.LAND] = palette[Tile.LAND] * (1 - height) + rgba(_HIGHLAND) * height
    palette[..., :3] *= np.linspace(0.975, 1.025, shades)[:, None]
    palette[Tile.TREES, ..., 3] = 0
    shade = np.random.default_rng(0).integers(0, shades, terrain.tiles.shape, np.uint8)
    return np.asarray(
        (palette * 255).round().astype(np.uint8)[terrain.tiles, 0 if terrain.levels is None else terrain.levels, shade]
    )


def sunlight(terrain: Terrain) -> Array:
    """Returns each tile's brightness as a byte, with 128 for level ground."""
    if min(terrain.heights.shape) < 2:
        return np.full((1, 1), 128, np.uint8)
    south, east = np.gradient(terrain.heights)
    facing = (SUN[2] - east * SUN[0] - south * SUN[1]) / np.sqrt(1 + east**2 + south**2)
    return np.asarray(np.clip(128 * (0.3 + 0.7 * facing / SUN[2]), 60, 200).astype(np.uint8))


def solids(terrain: Terrain) -> tuple[Array, Array]:
    """Returns instances of boxes and of cones. A large forest becomes boxes, and with too many boxes there are none."""
    y, x = np.nonzero(terrain.tiles == Tile.TREES)
    has_cones = len(x) <= _MOST_TREES
    kinds = [(Tile.ROCK, _ROCK_3D, 0.9), *([] if has_cones else [(Tile.TREES, _TREE_3D, 1.2)])]
    boxes = np.vstack([_boxes(terrain, tile, color, height) for tile, color, height in kinds])
    vary = _noise((len(x) if has_cones else 0, 2))
    places = np.column_stack([x + 0.5, y + 0.5, np.full(len(x), -0.1)])[: len(vary)]
    sizes = np.column_stack([np.full((len(vary), 2), 0.56), 1.3 + 0.9 * vary[:, 0]])
    colors = rgba(_TREE_3D) * np.column_stack([np.tile(0.8 + 0.4 * vary[:, 1:], 3), np.ones(len(vary))])
    return boxes if len(boxes) <= _MOST_BOXES else boxes[:0], pack({FIRST: places, SECOND: sizes, COLOR: colors})


def _boxes(terrain: Terrain, tile: Tile, color: str, height: float) -> Array:
    """Returns boxes for one kind of tile. Tiles of one level are joined into runs, and equal runs into one box."""
    kinds = np.where(terrain.tiles == tile, 1 + (0 if terrain.levels is None else terrain.levels), 0).astype(np.int8)
    padded = np.pad(kinds, ((0, 0), (1, 1)))
    changes = padded[:, 1:] != padded[:, :-1]
    rows, lefts = np.nonzero(changes & (padded[:, 1:] > 0))
    rights, levels = np.nonzero(changes & (padded[:, :-1] > 0))[1], kinds[rows, lefts]
    runs = np.column_stack([lefts, rights, levels, rows])[np.lexsort((rows, levels, rights, lefts))]
    starts = np.flatnonzero((np.diff(runs, axis=0, prepend=-9) != (0, 0, 0, 1)).any(axis=1))
    left, right, _, top = runs[starts].T
    halves = np.column_stack([right - left, np.diff(starts, append=len(runs))]) / 2
    places = np.column_stack(
        [left + halves[:, 0], top + halves[:, 1], np.full(len(left), 0.0 if terrain.is_flat else -_SUNK)]
    )
    return pack({FIRST: places, SECOND: halves, SECOND + 2: height - places[:, 2:], COLOR: rgba(color)})
