"""What the detectors of slow walking share: tailgating, stop_and_go and costly_route."""

import numpy as np

from pathviz.analysis.findings.kernels import NO_LAYER
from pathviz.analysis.units.situation import Situation
from pathviz.records import NONE, Array, Floats, Mask
from pathviz.timeline.space import Space

_GROWTH, _LEAST_GROWTH = 0.03, 0.4  # a share of a loss, and seconds
_DOUBLINGS = 10  # enough for a file of 1,024 units


def has_grown(lost: Floats, reported: Floats) -> Mask:
    """True where a loss has grown enough since it was last reported, to be reported again."""
    return np.asarray(lost - reported >= np.maximum(_GROWTH * reported, _LEAST_GROWTH))


def heads_of(now: Situation, rows: Array, ahead: Array) -> Array:
    """Returns the row at the head of each unit's file, given that `rows` are behind `ahead`, which may hold NONE."""
    heads = np.arange(len(now.ids))
    heads[rows] = np.where(ahead == NONE, rows, ahead)
    for _ in range(_DOUBLINGS if len(rows) else 0):
        heads = heads[heads]
    return heads


def rows_near(now: Situation, row: int, reach: float) -> Array:
    """Returns the other units within a distance of one, if it can collide with them."""
    near = np.flatnonzero(((now.places - now.places[row]) ** 2).sum(axis=1) <= reach**2)
    layers, own = now.bodies.table["layer"][now.ids[near]], now.bodies.table[now.ids[row]]
    is_on_another_floor = np.abs(now.points[near, 2] - now.points[row, 2]) > own.height
    return np.asarray(near[(near != row) & (layers == own.layer) & (layers != NO_LAYER) & ~is_on_another_floor])


def speed_text(space: Space, speed: float, top_speed: float) -> str:
    """Returns words such as "0.8 of its 2.0 tiles a second"."""
    decimals = 1 if speed * space.tile_size >= 0.5 else 2
    return f"{space.number(speed, decimals)} of its {space.length(top_speed, decimals)} a second"
