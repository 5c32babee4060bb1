"""The tiles that a brush touches, as a mask of the map."""

import math
from collections.abc import Sequence

import numpy as np

from pathviz.records import Array
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import UnitInfo
from pathviz.world.ground import Domain, Point

_SAMPLES_A_TILE = 4


def paint_stroke(touched: Array, start: Point, end: Point, size: int) -> None:
    """Marks the tiles that a round brush, `size` tiles across, touches between two places."""
    across = np.arange(size) - (size - 1) / 2
    offsets = np.argwhere(np.hypot(across[:, None], across) <= size / 2 - 0.1)
    centres = np.linspace(start, end, math.ceil(math.dist(start, end) * _SAMPLES_A_TILE) + 1)
    corners = np.unique(np.floor(centres - (size - 1) / 2).astype(int), axis=0)
    x, y = (corners[:, None] + offsets).reshape(-1, 2).T
    is_on_map = (x >= 0) & (y >= 0) & (x < touched.shape[1]) & (y < touched.shape[0])
    touched[y[is_on_map], x[is_on_map]] = True


def under_units(frame: Frame, roster: Sequence[UnitInfo], domains: int) -> Array:
    """The tiles that units of these domains overlap, at their full size."""
    assert frame.terrain is not None
    covered = np.zeros(frame.terrain.tiles.shape, bool)
    infos = [roster[unit] for unit in frame.units["id"].tolist()]
    is_chosen = np.array([bool(Domain[info.domain.upper()] & domains) for info in infos], bool)
    is_chosen &= frame.units["is_leaving"] == 0
    radii = np.maximum([info.radius for info in infos], frame.units["radius"])[is_chosen]
    places, reach = frame.positions[is_chosen], math.ceil(radii.max(initial=0))
    for offset in np.ndindex(2 * reach + 1, 2 * reach + 1):
        tiles = np.clip(np.floor(places) + offset - reach, 0, np.subtract(covered.shape[::-1], 1)).astype(int)
        x, y = tiles[np.hypot(*(np.clip(places, tiles, tiles + 1) - places).T) < radii - 1e-6].T
        covered[y, x] = True
    return covered
