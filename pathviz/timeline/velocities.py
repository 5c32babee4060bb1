"""The velocities that an engine gives a unit on its way from the path to the move.

    path ─► wanted ─► avoidance ─► avoided ─► the game ─► actual ─► collision ─► the next position

A trace logs them as columns, such as `wanted_x` and `wanted_z`. They stay in `Frame.values`, in the engine's own axes
and units.
"""

from collections.abc import Mapping
from enum import StrEnum

import numpy as np

from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame
from pathviz.timeline.space import Space

_ALL = slice(None)


class Velocity(StrEnum):
    WANTED = "wanted"  # along its path, before avoidance
    AVOIDED = "avoided"  # after avoidance
    ACTUAL = "actual"  # what the engine holds as the unit's velocity

    def columns(self, space: Space) -> tuple[str, str]:
        """Returns the names of its two columns in a trace."""
        return f"{self}_{space.plane[0]}", f"{self}_{space.plane[1]}"

    def is_in(self, frame: Frame, space: Space) -> bool:
        return all(name in frame.values for name in self.columns(space))

    def of(self, frame: Frame, space: Space, rows: Array | slice = _ALL) -> Floats:
        """Returns an x and a y for the units of a frame, in tiles a second. They are NaN where none was logged."""
        columns = {name: frame.values[name][rows] for name in self.columns(space) if name in frame.values}
        return self.in_columns(columns, frame.units["id"][rows].shape, space)

    def in_columns(self, columns: Mapping[str, Array], shape: tuple[int, ...], space: Space) -> Floats:
        """Returns the velocities in a trace's columns, which have this shape, with a last axis for x and y."""
        if not all(name in columns for name in self.columns(space)):
            return np.full((*shape, 2), np.nan)
        across, down = (columns[name] for name in self.columns(space))
        velocities = np.stack([across, -down if space.flip else down], axis=-1) / space.tile_size
        return np.where(np.isfinite(velocities), velocities, np.nan)
