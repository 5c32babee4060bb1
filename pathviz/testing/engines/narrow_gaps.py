"""Tells a unit that brushes one wall from a unit that squeezes between two."""

import math

import numpy as np

from pathviz.world.ground import Blocked, Point

_OPPOSITE = -0.5  # the cosine of the least angle between two walls that are on opposite sides of a unit


def is_squeezed(blocked: Blocked, walls: int, at: Point, radius: float) -> bool:
    """True if a circle is in a gap narrower than itself, between its nearest wall and one on its other side."""
    if 2 * radius <= 1:  # no gap between tiles is narrower
        return False
    reach, (height, width) = math.ceil(2 * radius), blocked.shape
    ys, xs = np.mgrid[-reach : reach + 1, -reach : reach + 1] + np.array([int(at[1]), int(at[0])])[:, None, None]
    is_on_map = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height)
    is_wall = ~is_on_map | (blocked[ys.clip(0, height - 1), xs.clip(0, width - 1)] & walls != 0)
    # Of a wall of several tiles only the nearest point counts, so a tile is left out if one next to it is nearer.
    steps = np.arange(2 * reach + 1)
    inwards = steps - np.sign(steps - reach)
    is_hidden = (is_wall[inwards] & (steps != reach)[:, None]) | (is_wall[:, inwards] & (steps != reach))
    xs, ys = xs[is_wall & ~is_hidden], ys[is_wall & ~is_hidden]
    offsets = np.clip(at[0], xs, xs + 1) - at[0] + 1j * (np.clip(at[1], ys, ys + 1) - at[1])
    if not len(offsets):
        return False
    nearest = offsets[abs(offsets).argmin()]
    is_opposite = (offsets * nearest.conjugate()).real < _OPPOSITE * abs(offsets) * abs(nearest)
    return bool((abs(offsets[is_opposite] - nearest) < 2 * radius).any())
