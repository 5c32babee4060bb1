"""Converts the coordinates of one timeline to those of another, so that the two can be compared."""

from dataclasses import dataclass

import numpy as np

from pathviz.records import Array, Floats, Table
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.rect import Rect

_POINTS = (("x", "y", "z"), ("goal_x", "goal_y", "goal_z"), ("via_x", "via_y"))
_LENGTHS = ("radius", "speed", "goal_range")
_ROUNDING, _FLOAT32_ROUNDING = 1e-13, 4e-7  # of a value's size, after a few steps of arithmetic
_SAME_PLACE = 1e-5  # of a coordinate's size


@dataclass(frozen=True)
class Alignment:
    """Converts "their" frame coordinates to "ours", by way of the game's own."""

    ours: Space
    theirs: Space

    @property
    def is_needed(self) -> bool:
        return self.scale != 1 or self.ours.flip != self.theirs.flip or bool(self._shift.any())

    @property
    def scale(self) -> float:
        return self.theirs.tile_size / self.ours.tile_size

    @property
    def _shift(self) -> Floats:
        return self._converted(np.zeros(3))

    def points(self, points: Array) -> Floats:
        """Converts points whose last axis is x and y, or x, y and height."""
        return self._converted(points) if self.is_needed else points

    def _converted(self, points: Array) -> Floats:
        x, y, *heights = np.moveaxis(np.asarray(points, np.float64), -1, 0)
        first, second = self.theirs.to_world(x, y)
        converted = [self.ours.across(first), self.ours.down(second)]
        return np.stack(converted + [self.ours.height(self.theirs.up_of(one)) for one in heights], axis=-1)

    def rect(self, rect: Rect) -> Rect:
        if isinstance(rect, BuildingOutline):
            floor = rect.floor if rect.floor is None else float(self.points(np.array([0, 0, rect.floor]))[2])
            return BuildingOutline(self.points(rect.corners), floor) if self.is_needed else rect
        corners = self.points(np.array([rect[:2], np.add(rect[:2], rect[2:])]))
        x, y = corners.min(axis=0).tolist()
        return Rect(x, y, rect.width * self.scale, rect.height * self.scale)

    def rounding(self, values: Array) -> Floats:
        """Returns the largest error that converting can have put into each of our coordinates."""
        far = np.abs([*self.ours.origin, self.ours.floor]).max() / self.ours.tile_size + self.ours.rows
        return np.asarray(_ROUNDING * (np.abs(values) + far + np.abs(self._shift).max()) * self.is_needed)

    def rows(self, theirs: Table[UnitRow], ours: Table[UnitRow]) -> Table[UnitRow]:
        """Converts their rows. A value that then differs from ours only by rounding is made the same as ours."""
        if not self.is_needed:
            return theirs
        values = {name: theirs[name].astype(np.float64) * self.scale for name in _LENGTHS}
        for names in _POINTS:
            values |= zip(names, self.points(np.column_stack([theirs[name] for name in names])).T, strict=True)
        rows = theirs.copy()
        for name, converted in values.items():
            slack = self.rounding(ours[name].astype(np.float64))
            if ours[name].dtype == np.float32:
                slack += _FLOAT32_ROUNDING * (np.abs(ours[name]) + np.abs(theirs[name]) * self.scale)
            rows[name] = np.where(np.abs(converted - ours[name]) <= slack, ours[name], converted)
        rows["facing"] *= 1 if self.ours.flip == self.theirs.flip else -1
        return rows


def alignment_of(ours: Timeline, theirs: Timeline, time: float) -> Alignment:
    """Returns how two timelines are laid over each other at this time.

    Maps of tiles are matched tile for tile, and navmeshes by the game's own coordinates. But two tile sizes may also
    stand for two units of length, such as metres and centimetres, if that is what makes the first places match.
    """
    frames = ours.at(time), theirs.at(time)
    by_tile, by_world = Alignment(ours.space, ours.space), Alignment(ours.space, theirs.space)
    if any(frame.ground is not None for frame in frames) or not by_world.is_needed:
        return by_tile
    if all(frame.mesh is None for frame in frames):
        mine, other = map(_corners_of_units, frames)
        return by_world if _are_close(mine, by_world.points(other)) else by_tile
    mine, other = (np.zeros((2, 2)) if frame.mesh is None else frame.mesh.extremes[:, :2] for frame in frames)
    return by_tile if by_world.scale != 1 and _are_close(mine, other) else by_world


def _corners_of_units(frame: Frame) -> Floats:
    places = frame.positions if len(frame.units) else np.full((1, 2), np.nan)
    return np.array([places.min(axis=0), places.max(axis=0)])


def _are_close(ours: Floats, theirs: Floats) -> bool:
    """True if two pairs of opposite corners are of the same rectangle."""
    return bool(np.abs(np.sort(ours, axis=0) - np.sort(theirs, axis=0)).max() <= _SAME_PLACE * np.abs(ours).max())
