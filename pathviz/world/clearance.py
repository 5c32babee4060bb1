"""Clearance: how far a point is from the nearest blocked tile, on a lattice of half tiles.

    ###########       Tile centres in this gap have a clearance of 0.5, so a wagon of
    . o . o . o       radius 0.7 could stand on none of them, although it fits. The
    . * . * . *       lattice also has the points between the centres (*).
    . o . o . o
    ###########

The corners of tiles are lattice points too, so a squared distance in half tiles is a whole number, and exact.
"""

import numpy as np

from pathviz import limits
from pathviz.records import Bytes, Floats
from pathviz.world.fixed import HALF_TILE
from pathviz.world.geometry import TANGENT_MARGIN
from pathviz.world.ground import Ground

_REACH = round(2 * limits.RADIUS) + 1  # half tiles; clearance is capped here


def squared_clearance(ground: Ground, walls: int) -> Bytes:
    """Returns squared clearances in half tiles. The entry [j, i] is for the point (i / 2, j / 2)."""
    solid = np.pad(~ground.open_to(walls), 1, constant_values=True).repeat(2, axis=0).repeat(2, axis=1)
    touched = solid[1:-2, 1:-2] | solid[2:-1, 1:-2] | solid[1:-2, 2:-1] | solid[2:-1, 2:-1]
    return _spread(_spread(np.where(touched, np.uint8(0), np.uint8(_REACH**2))).T).T.copy()


def _spread(squared: Bytes) -> Bytes:
    """Applies one axis of a Euclidean distance transform."""
    nearest = squared.copy(order="K")
    for shift in range(1, _REACH):
        further = squared + np.uint8(shift * shift)
        np.minimum(nearest[shift:], further[:-shift], out=nearest[shift:])
        np.minimum(nearest[:-shift], further[shift:], out=nearest[:-shift])
    return nearest


def clearance_needed(radius: int) -> int:
    """Returns the least squared clearance at which a unit can move. Units that need the same share a grid."""
    return (radius + TANGENT_MARGIN) ** 2 // HALF_TILE**2 + 1


def in_tiles(squared: Bytes) -> Floats:
    return np.asarray(np.sqrt(squared, dtype=np.float32) / 2)
