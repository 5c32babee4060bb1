"""The positions of units over a series of frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array, Floats
from pathviz.timeline.frames import Frame


class Tracks(NamedTuple):
    ids: Array
    places: Floats  # [moment, unit, x or y]; NaN where a unit is not on the map


def places_in(frame: Frame, ids: Array) -> Floats:
    """Returns the positions of these units in a frame, with NaN for those that are not on the map."""
    rows, places = frame.rows_of(ids), np.full((len(ids), 2), np.nan)
    for axis, name in enumerate("xy"):
        places[rows != NONE, axis] = frame.units[name][rows[rows != NONE]]
    return places


def velocities_between(before: Frame, frame: Frame) -> Floats:
    """Returns the mean velocity of each of the frame's units since an earlier frame, or 0 for a new unit."""
    steps = np.nan_to_num(frame.positions - places_in(before, frame.units["id"]))
    return np.asarray(steps / (frame.time - before.time or 1))


def tracks_through(frames: Sequence[Frame], ids: Array) -> Tracks:
    return Tracks(ids, np.array([places_in(frame, ids) for frame in frames]).reshape(len(frames), len(ids), 2))
