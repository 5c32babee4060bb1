"""The size of a typical unit, which sets what counts as a chokepoint, and how fine a heat map is."""

import math
from statistics import median_low
from typing import Literal, NamedTuple

import numpy as np

from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground

STATED_RADII = 1e-4, 1e6  # the least and the most that a user may state, in the game's own units
UNITS_CONSIDERED = 10_000  # the first that appear
_PERSON = 0.3  # a radius, in metres or in tiles that are about a metre across
_FINE_TILES_RADIUS = 2.0  # on a map like StarCraft's, whose tiles are small beside its units
_RADII_ACROSS_A_MAP, _RADII_OF_OPEN_GROUND = 256, 4  # the least that a map has, across it and in front of its walls
_IN_A_METRE = {"m": 1, "cm": 100, "mm": 1000}


class UnitSize(NamedTuple):
    radius: float
    basis: Literal["stated", "units", "agent_radius", "assumed"]  # where it comes from


def typical_size(timeline: Timeline, stated: float | None = None) -> UnitSize:
    """Returns the median radius of the units. With no units, it is judged from the ground."""
    if stated is not None:
        return UnitSize(stated, "stated")
    if radius := units_radius(timeline):
        return UnitSize(radius, "units")
    first, last = timeline.first, timeline.last
    mesh = first.mesh or last.mesh
    if radius := (mesh.agent_radius or 0) if mesh else timeline.agent_radius:
        return UnitSize(radius, "agent_radius")
    radius = _PERSON * mesh.metre if mesh else _radius_for_tiles(first.ground or last.ground, timeline.space)
    return UnitSize(radius, "assumed")


def units_radius(timeline: Timeline) -> float:
    """Returns the median radius of the units so far, or 0 if none has a size."""
    return median_low([info.radius for info in timeline.roster[:UNITS_CONSIDERED] if info.radius > 0] or [0])


def _radius_for_tiles(ground: Ground | None, space: Space) -> float:
    """Returns a person's radius, unless the map is so large and so open that its tiles must be small."""
    if space.unit in _IN_A_METRE or space.tile_size < 1:
        return _PERSON * _IN_A_METRE.get(space.unit, 1) / space.tile_size
    if ground is None:
        return _PERSON
    is_open = np.pad(ground.open_to(Domain.LAND), 1)
    walls = sum(np.count_nonzero(np.diff(is_open, axis=axis)) for axis in (0, 1))
    in_front = np.count_nonzero(is_open) / max(walls, 1)
    most = min(max(ground.width, ground.height) / _RADII_ACROSS_A_MAP, in_front / _RADII_OF_OPEN_GROUND)
    return min(math.floor(most), _FINE_TILES_RADIUS) or _PERSON
