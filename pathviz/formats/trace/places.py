"""Converting places and lengths from an engine's own units to tiles."""

from dataclasses import replace

import numpy as np

from pathviz.errors import printable
from pathviz.formats.trace.lines import FARTHEST, TraceLine
from pathviz.records import Floats
from pathviz.timeline.space import TILES, WORLD_UNITS, Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

_LONGEST_UNIT = 16  # letters


class Places:
    """Converts a trace's coordinates. Until the first place is read, a map may still set the origin and the rows."""

    def __init__(self, header: TraceLine, timeline: Timeline) -> None:
        plane = header.choice("plane", ("xy", "xz")) if "plane" in header else "xy"
        size = header.real("tile_size", 1, low=1e-4)
        unit = printable(header.text("length_unit"))[:_LONGEST_UNIT] or (TILES if size == 1 else WORLD_UNITS)
        timeline.space = Space(plane, header.flag("flip"), size, unit=unit)
        self._timeline, self._axes = timeline, ["xyz".index(axis) for axis in plane]
        self.has_origin = "origin" in header
        if self.has_origin:
            timeline.space = replace(timeline.space, origin=self._on_plane(header, "origin"))
        self.is_settled = False

    @property
    def space(self) -> Space:
        return self._timeline.space

    def settle(self, space: Space) -> None:
        self._timeline.space, self.is_settled = space, True

    def _on_plane(self, line: TraceLine, key: str) -> Point:
        given = line.numbers(key, f"[{', '.join(self.space.plane)}] or [x, y, z]", 2, 3)
        return (given[0], given[1]) if len(given) == 2 else (given[0], given[self._axes[1]])

    def point(self, line: TraceLine, key: str) -> Point:
        (first, second), self.is_settled = self._on_plane(line, key), True
        return self.space.across(first), self.space.down(second)

    def height(self, line: TraceLine, key: str) -> float:
        """Returns the height of a point that `point` has already checked, or NaN if it has none."""
        given = line.data[key]
        return self.space.height(float(given[3 - self._axes[1]])) if len(given) == 3 else np.nan

    def points(self, table: Floats) -> Floats:
        """Returns a table of x, y and height in tiles. The heights are NaN if the points have none."""
        space, self.is_settled = self.space, True
        first, second, up = self.columns(table)
        return np.column_stack([space.across(first), space.down(second), space.height(up)])

    def columns(self, table: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the plane's two axes and the height, still in the engine's units."""
        if table.shape[1] == 2:
            return table[:, 0], table[:, 1], np.full(len(table), np.nan)
        return table[:, 0], table[:, self._axes[1]], table[:, 3 - self._axes[1]]

    def length(self, line: TraceLine, key: str, default: float | None = None) -> float:
        """Returns a length in tiles. The default is in tiles too."""
        given = line.real(key, None if default is None else -1, low=0)
        return default if default is not None and given < 0 else min(given / self.space.tile_size, FARTHEST)

    def rect(self, line: TraceLine, key: str) -> Rect:
        (first, second, width, height), space, self.is_settled = line.rect(key), self.space, True
        left, top = min(first, first + width), (max if space.flip else min)(second, second + height)
        return Rect(space.across(left), space.down(top), abs(width) / space.tile_size, abs(height) / space.tile_size)

    def tile(self, line: TraceLine, key: str) -> Point:
        """Returns a place that is given as a column and a row of the engine's grid."""
        (column, row), self.is_settled = line.point(key), True
        return column, self.space.row(row)
