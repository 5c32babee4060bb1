"""Finds the places round a target at which one more attacker could stand in range, and which the queue could walk to.

. o .        T is the target, and A an attacker that is in range.
o T A q q    The units q queue behind it.
. o .        Each o is a free place.
"""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.ground.local_grid import LocalGrid, StandingRoom, touch_circles
from pathviz.analysis.ground.surface import separations
from pathviz.records import Floats, Mask
from pathviz.world.ground import Rect

_WAY_ROUND = 24  # radii from the head of the queue, within which a free place and the way to it must lie
_STEP = 0.5  # radii between two places that are tried
_MOST_ANGLES, _HALVINGS = 1024, 14


class TargetRange(NamedTuple):
    """The places from which a target is in range: near its centre, or near its outline if it is a building."""

    centre: Floats  # x, y and height
    reach: float  # from the centre
    building: Rect | None = None
    beside: float = 0  # from the building

    def holds(self, points: Floats, margins: Floats | float = 0) -> Mask:
        is_inside = separations(points, self.centre) <= self.reach + margins
        if self.building is not None:
            is_inside |= self.building.distance_to(*points[:, :2].T) <= self.beside + margins
        return np.asarray(is_inside)

    def edge(self, spacing: float) -> Floats:
        """Returns points all round its edge, in order."""
        furthest = self.reach
        if self.building is not None:
            furthest = max(furthest, math.hypot(self.building.width, self.building.height) + self.beside)
        count = int(np.clip(math.tau * furthest / spacing, 72, _MOST_ANGLES))
        angles = np.arange(count) * math.tau / count
        ways = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])
        lengths = np.full(count, self.reach)
        for halving in range(1, _HALVINGS * (self.building is not None)):
            longer = lengths + furthest / 2**halving
            lengths = np.where(self.holds(self.centre + ways * longer[:, None]), longer, lengths)
        return np.asarray(self.centre + ways * lengths[:, None])


def free_places(target: TargetRange, room: StandingRoom, queue: Floats, least: int) -> Floats:
    """Returns places for whole bodies, the nearest to the queue first. There are none if fewer than `least` fit.

    `queue` has the x, y, height and radius of each waiting unit, from its head. `room` must leave those units out,
    since they could step aside for each other.
    """
    radius, head = room.radius, queue[0, :3]
    places, has_room = room.at(target.edge(_STEP * radius))
    has_room &= target.holds(places, radius) & ~touch_circles(places, radius, queue)
    has_room &= separations(places, head) < _WAY_ROUND * radius
    if len(_spaced(places, has_room, radius)) < least:
        return places[:0]
    for reach in (_WAY_ROUND / 3, _WAY_ROUND):  # a small grid is far quicker, and often reaches them all
        is_reached = LocalGrid(room, head, reach * radius, _STEP * radius).are_reached(places, queue[:, :3])
        if is_reached[has_room].all():
            break
    places = _spaced(places, has_room & is_reached, radius)
    return places[np.argsort(separations(places, head))] if len(places) >= least else places[:0]


def _spaced(places: Floats, is_free: Mask, radius: float) -> Floats:
    """Returns as many free places of a ring as fit side by side."""
    chosen: list[list[float]] = []
    first = int(is_free.argmin())  # a free stretch is filled from its end
    for place in np.roll(places, -first, axis=0)[np.roll(is_free, -first)].tolist():
        if not chosen or min(math.dist(place[:2], one[:2]) for one in (chosen[0], chosen[-1])) >= 2 * radius:
            chosen.append(place)
    return np.array(chosen).reshape(-1, 3)
