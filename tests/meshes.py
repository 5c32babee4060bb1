"""Small navmeshes for tests."""

import numpy as np

from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import SEAM, Polygons


def rectangle(left, top, right, bottom, height=0, right_height=None):
    """Returns a rectangle's corners. With `right_height`, it is a ramp."""
    other = height if right_height is None else right_height
    return [[left, top, height], [right, top, other], [right, bottom, other], [left, bottom, height]]


def mesh_of(*outlines, joins=SEAM, links=(), areas=0, **facts):
    corners = [[*corner, 0][:3] for outline in outlines for corner in outline]
    return Navmesh((Polygons.of(corners, [*map(len, outlines)], joins, areas, links=links),), **facts)


def squares(is_open):
    """Returns a square for each True of a grid."""
    return [rectangle(x, y, x + 1, y + 1) for y, x in np.argwhere(is_open).tolist()]


# Open ground, with a ramp from its west edge up to a platform, and from there a bridge back east, 3 above the ground.
BRIDGE = [
    rectangle(0, 0, 20, 20),
    rectangle(-10, 0, 0, 4, 3, 0),
    rectangle(-14, 0, -10, 12, 3),
    rectangle(-10, 8, 16, 12, 3),
]
