"""What some units wanted to do in the last moments, and what they did."""

from functools import cached_property
from typing import cast

import numpy as np

from pathviz.records import NONE, Array, Floats, Mask, Table
from pathviz.timeline.frames import Frame, State, UnitRow, unknown_rows
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.velocities import Velocity

RECENT = 1.0  # seconds over which a stage is judged; one frame is too noisy
_SHORTEST = 0.5  # seconds for which a unit must have been trying to move
_FEWEST_FRAMES = 4  # however seldom frames are logged
_SAMPLES = 12  # about how many of the frames are read
_RESTING = (State.IDLE, State.WORKING, State.HOLDING, State.FAILED)


class Motion:
    """Samples of the frames up to one frame, for some of its units. Arrays are indexed [moment, unit, axis].

    A unit's samples are NaN before it last set off, so the time that it rested or had no goal does not count.
    """

    def __init__(
        self, timeline: Timeline, frame: Frame, rows: Array, seconds: float = RECENT, samples: int = _SAMPLES
    ) -> None:
        self.timeline, self.frame, self.rows, self.ids = timeline, frame, rows, frame.units["id"][rows]
        self.all_frames = _frames_until(timeline, frame, seconds)
        # The stride is odd, because an even one would miss a unit that turns back on every frame.
        stride = len(self.all_frames) // samples | 1
        self.frames = self.all_frames[::-stride][::-1]
        self.times = np.array([one.time for one in self.frames])
        self.units, self._velocities = _samples(timeline.space, self.frames, self.ids)

    @cached_property
    def is_trying(self) -> Mask:
        """True, by moment and unit, from when the unit last set off."""
        units, wanted = self.units, self._velocities[Velocity.WANTED]
        has_aim = ~np.isnan(units["goal_x"]) | (units["target"] != NONE) | (lengths(wanted) > 0)
        is_trying = has_aim & ~np.isin(units["state"], _RESTING)
        return np.asarray(np.logical_and.accumulate(is_trying[::-1])[::-1])

    @cached_property
    def seconds(self) -> Floats:
        """How long each unit has been trying to move, within the samples."""
        return np.asarray((self.times[-1] - self.times[self.is_trying.argmax(axis=0)]) * self.is_trying[-1])

    @property
    def is_known(self) -> Mask:
        """True for the units that have been trying for long enough to be judged."""
        return self.seconds >= _SHORTEST - 1e-6

    @cached_property
    def points(self) -> Floats:
        """The x, y and height of each unit."""
        return np.where(self.is_trying[..., None], np.stack([self.units[axis] for axis in "xyz"], axis=-1), np.nan)

    @cached_property
    def moved(self) -> Floats:
        """Each unit's mean velocity as its positions show it."""
        first = self.points[self.is_trying.argmax(axis=0), np.arange(len(self.ids)), :2]
        return np.asarray((self.points[-1, :, :2] - first) / np.maximum(self.seconds, 1e-9)[:, None])

    def logged(self, velocity: Velocity) -> Floats:
        """Returns the samples of a velocity, whether or not the unit was trying to move."""
        return self._velocities[velocity]

    def velocities(self, velocity: Velocity) -> Floats:
        return np.where(self.is_trying[..., None], self._velocities[velocity], np.nan)

    def mean(self, velocity: Velocity) -> Floats:
        """Returns each unit's mean velocity, or NaN if the trace does not have it."""
        return _mean(self.velocities(velocity))

    def speed(self, velocity: Velocity) -> Floats:
        """Returns each unit's mean speed. That is more than the length of `mean` if the velocity turns."""
        return _mean(lengths(self.velocities(velocity)))

    def kept(self, later: Velocity, earlier: Velocity) -> Floats:
        """Returns the share of an earlier velocity that a later one keeps, along the earlier one. It may be NaN."""
        before, after = self.velocities(earlier), self.velocities(later)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(_mean((before * after).sum(axis=-1)) / _mean((before * before).sum(axis=-1)))


def _samples(space: Space, frames: list[Frame], ids: Array) -> tuple[Table[UnitRow], dict[Velocity, Floats]]:
    """Returns the rows and the velocities of some units in each frame. They are unknown where a unit is not there."""
    units = unknown_rows(len(frames) * len(ids)).reshape(len(frames), len(ids))
    columns = [name for velocity in Velocity for name in velocity.columns(space) if name in frames[-1].values]
    values = {name: np.full(units.shape, np.nan) for name in columns}
    blocks: Array = units.view(f"V{units.itemsize}")  # numpy copies raw bytes far faster than records
    for moment, frame in enumerate(frames):
        rows = frame.rows_of(ids)
        there = np.flatnonzero(rows != NONE)
        rows = rows[there]
        blocks[moment, there] = frame.units.view(blocks.dtype)[rows]
        for name in values.keys() & frame.values.keys():
            values[name][moment, there] = frame.values[name][rows]
    return cast("Table[UnitRow]", units), {one: one.in_columns(values, units.shape, space) for one in Velocity}


def has_velocities(timeline: Timeline, frame: Frame) -> bool:
    return bool(frame.values) and any(velocity.is_in(frame, timeline.space) for velocity in Velocity)


def lengths(vectors: Floats) -> Floats:
    """Returns the length of each vector on the ground's plane."""
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def directions(vectors: Floats) -> Floats:
    return np.asarray(vectors[..., :2] / np.maximum(lengths(vectors), 1e-12)[..., None])


def turns(vectors: Floats) -> Floats:
    """Returns the angle from each vector to the next. A vector with no length keeps the direction of the one before."""
    has_length = lengths(vectors) > 0
    headings = np.arctan2(vectors[:, 1], vectors[:, 0])[np.maximum.accumulate(has_length * np.arange(len(vectors)))]
    return np.asarray(np.nan_to_num(np.abs((np.diff(headings) + np.pi) % (2 * np.pi) - np.pi)))


def _mean(samples: Floats) -> Floats:
    """Returns the mean over the moments, leaving out NaN."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(samples, axis=0) / (~np.isnan(samples)).sum(axis=0))


def _frames_until(timeline: Timeline, frame: Frame, seconds: float) -> list[Frame]:
    """Returns the frames of the seconds that end with this frame, but none from before a gap."""
    frames = timeline.frames
    end = frames.count_until(frame.time)
    start = max(min(frames.count_until(frame.time - seconds) - 1, end - _FEWEST_FRAMES), frames.oldest)
    recent = [*(one for one in frames.span(start, end) if one.time < frame.time), frame]
    return recent[max((number for number, one in enumerate(recent) if one.follows_gap), default=0) :]
