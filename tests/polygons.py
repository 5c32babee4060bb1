"""Random buildings, and plain geometry to check pathviz's against. It shares no code with pathviz."""

import math
from itertools import pairwise

import numpy as np


def turned(x, y, width, height, angle):
    """The corners of a rectangle with this centre."""
    offsets = (complex(a * width, b * height) / 2 for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    return [[z.real, z.imag] for z in (complex(x, y) + one * np.exp(1j * angle) for one in offsets)]


def random_polygon(rng, x, y, size):
    """A rotated rectangle, which may be a thin wall, or a concave star."""
    if rng.random() < 0.5:
        thickness = rng.choice([0.03, rng.uniform(0.2, 1.5)]) * size
        return turned(x, y, 2 * size, thickness, rng.uniform(0, math.tau))
    count = rng.integers(4, 12)
    angles = (np.arange(count) + rng.uniform(0, 0.8, count)) * math.tau / count
    return [[z.real, z.imag] for z in complex(x, y) + rng.uniform(0.3, 1, count) * size * np.exp(1j * angles)]


def distances(polygon, points):
    """How far each point is from the outline; negative if the outline winds round it."""
    points = np.asarray(points, float) @ (1, 1j)
    nearest, winding = np.full(points.shape, np.inf), np.zeros(points.shape)
    for start, end in pairwise(complex(*corner) for corner in [*polygon, polygon[0]]):
        share = ((points - start) / (end - start)).real.clip(0, 1)
        nearest = np.minimum(nearest, abs(points - start - share * (end - start)))
        winding += np.angle((end - points) * np.conj(start - points))
    return np.where(abs(winding) > math.pi, -nearest, nearest)


def lattice(size, step):
    """Points all over a square, indexed [row, column, axis]."""
    return np.stack(np.meshgrid(*[np.arange(step / 2, size, step)] * 2), axis=-1)


def flooded(is_open, row, column):
    """True for the cells that can be reached from one."""
    width, cells = is_open.shape[1] + 2, np.pad(is_open, 1).ravel().tolist()
    stack = [(row + 1) * width + column + 1]
    while stack:
        if cells[cell := stack.pop()]:
            cells[cell] = False
            stack += cell - 1, cell + 1, cell - width, cell + width
    return is_open & ~np.array(cells).reshape(-1, width)[1:-1, 1:-1]
