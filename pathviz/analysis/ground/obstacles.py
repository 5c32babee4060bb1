"""Finds and names the terrain or the building that is in a unit's way."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.errors import quoted
from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame
from pathviz.world.buildings import buildings_touching
from pathviz.world.ground import Point, Rect, Tile

_MOST_SAMPLES = 2000  # points tested along one line
_FAR = 1e30


class Obstacle(NamedTuple):
    name: str
    rect: Rect
    is_building: bool = False


def are_blocked(frame: Frame, places: Floats, walls: int) -> Array:
    """True for the positions that are in a wall or off the map. With no map, only buildings block."""
    if (ground := frame.ground) is None:
        low, high = places.min(axis=0, initial=_FAR), places.max(axis=0, initial=-_FAR)
        near = buildings_touching(frame.buildings, Rect(*low.tolist(), *(high - low).clip(0).tolist()))
        inside = [rect.distance_to(*places.T) == 0 for rect in near.values()]
        return np.asarray(np.any([np.zeros(len(places), bool), *inside], axis=0) & bool(walls))
    tiles = np.floor(places).astype(np.int64)
    within = tiles.clip(0, (ground.width - 1, ground.height - 1))
    return np.asarray(
        ((ground.blocked[within[:, 1], within[:, 0]] & walls != 0) | (tiles != within).any(axis=1)) & bool(walls)
    )


def obstacle_near(frame: Frame, at: Point, reach: float, walls: int) -> Obstacle | None:
    angles = np.arange(16) * math.tau / 16
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * reach
    return _first_obstacle(frame, np.add(at, np.vstack([(0, 0), ring / 2, ring])), walls)


def obstacle_between(frame: Frame, start: Point, end: Point, walls: int) -> Obstacle | None:
    count = min(math.ceil(4 * math.dist(start, end)) + 2, _MOST_SAMPLES)
    return _first_obstacle(frame, np.linspace(start, end, count), walls)


def _first_obstacle(frame: Frame, places: Floats, walls: int) -> Obstacle | None:
    if not (is_blocked := are_blocked(frame, places, walls)).any():
        return None
    x, y = places[is_blocked.argmax()]
    for name, rect in buildings_touching(frame.buildings, Rect(x, y)).items():
        return Obstacle(f"the building {quoted(name)}", rect, True)
    tile = Rect(math.floor(x), math.floor(y), 1, 1)
    if frame.ground is None or not frame.ground.contains(*tile.centre):
        return Obstacle("the map's edge", tile)
    return Obstacle(f"the {Tile(frame.ground.terrain.tiles[int(y), int(x)]).name.lower()} at {tile.x}, {tile.y}", tile)
