"""Lays buildings that are not upright rectangles on a scenario's tiles, so that gaps stay open and walls stay shut."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pathviz.records import Array, Mask
from pathviz.testing.extraction.scales import Scale
from pathviz.world.buildings import Teams
from pathviz.world.ground import Ground, Rect, Tile
from pathviz.world.outlines.corners import signed_distances
from pathviz.world.outlines.outline import BuildingOutline

FINE_RADIUS = 2.75  # tiles; for units this wide, a gap keeps nearly all of its width
_LEAST_RADIUS = 1.9  # a narrower unit might slip between the tiles of two buildings that touch, unless all count
_TIP = 0.05  # tiles; a point whose nearest corner is hardly further than the outline is beyond that corner


def with_outlines(
    ground: Ground, buildings: Mapping[str, Rect], gates: Mapping[str, Teams], scale: Scale, radius: float
) -> Ground:
    """Returns a scenario's ground with the outlines among a run's buildings. `radius` is the smallest unit's, in tiles.

    A building becomes rock. A gate becomes a narrow gate for each run of tiles in a row.
    """
    area = Rect(*scale.corner[:2], ground.width * scale.tile, ground.height * scale.tile).widened(scale.tile)
    outlines = {name: one for name, one in buildings.items() if isinstance(one, BuildingOutline) and one.touches(area)}
    if not outlines:
        return ground
    tiles, rects, all_gates = ground.terrain.tiles.copy(), {**ground.buildings}, {**ground.gates}
    for name, outline in outlines.items():
        left, top, is_under = _tiles_under(outline, scale, tiles.shape, radius)
        if name not in gates:
            tiles[top : top + is_under.shape[0], left : left + is_under.shape[1]][is_under] = Tile.ROCK
            continue
        for number, (x, y, width) in enumerate(_runs_in(is_under), 1):
            part = f"{name} ({number})"
            rects[part], all_gates[part] = Rect(left + x, top + y, width, 1), gates[name]
    return Ground(replace(ground.terrain, tiles=tiles), rects, all_gates)


@lru_cache(4096)
def _tiles_under(
    outline: BuildingOutline, scale: Scale, shape: tuple[int, int], radius: float
) -> tuple[int, int, Mask]:
    """Returns the first column and row of a part of the map, and which tiles of that part the outline takes."""
    corners = scale.points(outline.corners)
    left, top = (np.floor(corners.min(axis=0)) - 1).clip(0, shape[::-1]).astype(int).tolist()
    right, bottom = (np.ceil(corners.max(axis=0)) + 1).clip(0, shape[::-1]).astype(int).tolist()
    y, x = np.arange(top, bottom)[:, None] + 0.5, np.arange(left, right) + 0.5
    distances = signed_distances(corners, x, y)
    if radius < _LEAST_RADIUS:
        return left, top, distances <= 0.5
    # Where the building is too thin to have tiles deep in it, it takes a line of tiles, which stops at its tips.
    is_deep = distances <= -0.5
    is_thin = (distances <= 0.5) & ~_beside(is_deep, 2)
    rows, columns = np.nonzero(is_thin)
    from_corners = np.hypot(x[columns, None] - corners[:, 0], y[rows] - corners[:, 1]).min(axis=1)
    is_thin[rows, columns] = from_corners > distances[rows, columns] + _TIP
    return left, top, is_thin | (is_deep if radius >= FINE_RADIUS else distances <= 0)


def _beside(mask: Mask, tiles: int) -> Mask:
    """True for the tiles that are at most so many steps, straight or diagonal, from one that is True."""
    for _ in range(2):
        padded = np.pad(mask, ((tiles, tiles), (0, 0)))
        mask = np.any([padded[shift : shift + len(mask)] for shift in range(2 * tiles + 1)], axis=0).T
    return mask


def _runs_in(mask: Array) -> Iterator[tuple[int, int, int]]:
    """Yields the column, the row and the length of each run of True in a row."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    return zip(columns[::2].tolist(), rows[::2].tolist(), (columns[1::2] - columns[::2]).tolist(), strict=True)
