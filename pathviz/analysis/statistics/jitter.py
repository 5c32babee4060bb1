"""Measures how much a crowd jitters: the share of steps that reverse the step before."""

import numpy as np

from pathviz.records import Array
from pathviz.timeline.frames import Frame

_REVERSAL_LIMIT = -1e-9  # a cosine below this is a reversal; a right angle is not, even after rounding


def _reversals_of(steps: Array, earlier: Array) -> int:
    turns = steps * earlier.conj()
    return int(np.count_nonzero(turns.real < _REVERSAL_LIMIT * np.abs(turns)))


class Jitter:
    """Counts reversed steps. Positions and steps are complex numbers, indexed by unit id."""

    def __init__(self) -> None:
        self._places, self._previous, self._last_taken = (np.zeros(0, complex) for _ in range(3))
        self._steps = self._reversals = self._turnbacks = 0

    def observe(self, frame: Frame) -> None:
        ids, places = frame.units["id"], frame.units["x"] + 1j * frame.units["y"]
        if len(ids) and (known := len(self._places)) <= ids[-1]:
            self._places, self._previous, self._last_taken = (
                np.pad(column, (0, ids[-1] + 1 - known)) for column in (self._places, self._previous, self._last_taken)
            )
            self._places[ids[ids >= known]] = places[ids >= known]
        steps = places - self._places[ids]
        moved = steps != 0
        self._steps += int(np.count_nonzero(moved))
        self._reversals += _reversals_of(steps, self._previous[ids])
        self._turnbacks += _reversals_of(steps, self._last_taken[ids])
        self._places[ids], self._previous[ids], self._last_taken[ids[moved]] = places, steps, steps[moved]

    @property
    def reversals(self) -> float:
        """The share of steps that go more than a right angle from the step of the tick before."""
        return self._reversals / max(self._steps, 1)

    @property
    def turnbacks(self) -> float:
        """The share of steps that go more than a right angle from the unit's last step, however long ago that was."""
        return self._turnbacks / max(self._steps, 1)
