"""Turning an array of values into ground. Pictures, grids and ROS maps all use this."""

from pathlib import Path

import numpy as np
from PIL import Image

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.maps.choices import Choices, Guess, Imported, sentences
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.rows import too_large
from pathviz.records import Array, Bytes, Mask
from pathviz.world.ground import Ground, Terrain, Tile

LONGEST_SIDE = 8192  # pixels or cells, before coarsening
TOP_LEVEL = 9
HEIGHT_KEYS = ("heightmap", "sea_level", "invert", "coarsen")


def check_size(path: Path, width: int, height: int, options: MapOptions) -> None:
    side = max(width, height)
    if not min(width, height):
        raise error_at(path, None, f"the map is {width}×{height}, so it has no tiles")
    if side > LONGEST_SIDE:
        raise error_at(path, None, f"this is {width}×{height}, over the limit of {LONGEST_SIDE}×{LONGEST_SIDE}")
    if side > limits.MAP_SIDE * (options.coarsen or 1):
        raise error_at(path, None, f"{too_large(width, height)}. With --coarsen 2 it fits")


def ground_of(blocked: Mask, options: MapOptions) -> Ground:
    tiles = _reduced(np.logical_or, blocked, options.coarsen or 1).astype(np.uint8) * np.uint8(Tile.ROCK)
    return Ground(Terrain(tiles))


def coarseness(options: MapOptions, what: str) -> str:
    """Returns a note on how many pixels or cells make a tile, or "" if one does."""
    return f"a tile is {options.coarsen}×{options.coarsen} {what}" if (options.coarsen or 1) > 1 else ""


def _reduced(operation: np.ufunc, values: Array, side: int) -> Array:
    for axis in (0, 1) if side > 1 else ():
        values = operation.reduceat(values, np.arange(0, values.shape[axis], side), axis)
    return np.ascontiguousarray(values)


def wants_heights(options: MapOptions, seems_so: bool) -> bool:
    """True if the options ask for heights. If they do not say, `seems_so` is the answer."""
    if options.heightmap is not None:
        return options.heightmap
    if options.sea_level is not None or options.given().keys() - HEIGHT_KEYS:
        return options.sea_level is not None
    return seems_so


def says_how_to_read(options: MapOptions) -> bool:
    """True if the options say which values block, or that the values are heights."""
    return bool(options.heightmap or options.given().keys() & {"threshold", "blocked", "sea_level"})


def heightmap(
    path: Path,
    values: Array,
    options: MapOptions,
    keys: tuple[str, ...],
    what: str,
    guesses: tuple[Guess, ...],
    note: str = "",
) -> Imported:
    options.check(path, "a heightmap", HEIGHT_KEYS)
    is_known = np.isfinite(values)
    if not is_known.any():
        raise error_at(path, None, "no cell has a height")
    side, low, high = options.coarsen or 1, float(values[is_known].min()), float(values[is_known].max())
    means = np.where(is_known, values, low).astype(np.float64)
    if side > 1:
        means = _reduced(np.add, means / side**2, side) * (side**2 / _reduced(np.add, np.ones_like(means), side))
    if 0 <= low <= high <= TOP_LEVEL and not (values[is_known] % 1).any():
        low, high = 0, TOP_LEVEL  # the values are already levels
    shares = (means / 2 - low / 2) / ((high / 2 - low / 2) or 1)  # halved, so that no difference overflows
    levels = np.rint((1 - shares if options.invert else shares).clip(0, 1) * TOP_LEVEL).astype(np.uint8)
    tiles = ground_of(~is_known, options).terrain.tiles
    if options.sea_level is not None:
        tiles[(means > options.sea_level if options.invert else means < options.sea_level) & (tiles == 0)] = Tile.WATER
    bottom, top = (high, low) if options.invert else (low, high)
    summary = sentences(
        f"a heightmap: {bottom:g} is level 0 and {top:g} is level {TOP_LEVEL}",
        "" if options.sea_level is None else f"the sea is at {options.sea_level:g}",
        "" if is_known.all() else "cells with no height block",
        note,
        coarseness(options, what),
    )
    choices = Choices(summary, keys, MapOptions(heightmap=True).over(options), guesses=guesses)
    return Imported(Ground(Terrain(tiles, levels)), choices)


def fitted(levels: Bytes, width: int, height: int) -> Bytes | None:
    """Returns the levels stretched to a map's size, or None if their proportions differ by more than a cell."""
    rows, columns = levels.shape
    if abs(columns * height - rows * width) > max(width, height, rows, columns):
        return None
    return np.array(Image.fromarray(levels).resize((width, height), Image.Resampling.BILINEAR))
