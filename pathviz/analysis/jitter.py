"""How calm a crowd looks: the share of steps that reverse the one before."""

import numpy as np

from pathviz.timeline.frames import Frame


class Jitter:
    def __init__(self) -> None:
        self._positions, self._previous, self._last_taken = (np.zeros((0, 2)) for _ in range(3))
        self._steps = self._reversals = self._turnbacks = 0

    def observe(self, frame: Frame) -> None:
        ids = frame.units["id"]
        if (more := ids.max(initial=-1) + 1 - len(self._positions)) > 0:
            self._positions = np.pad(self._positions, ((0, more), (0, 0)), constant_values=np.nan)
            self._previous, self._last_taken = (
                np.pad(a, ((0, more), (0, 0))) for a in (self._previous, self._last_taken)
            )
        positions = frame.positions
        steps = np.nan_to_num(positions - self._positions[ids])
        moved = steps.any(axis=1)
        self._steps += int(moved.sum())
        self._reversals += int(((steps * self._previous[ids]).sum(axis=1) < 0).sum())
        self._turnbacks += int(((steps * self._last_taken[ids]).sum(axis=1) < 0).sum())
        self._positions[ids], self._previous[ids], self._last_taken[ids[moved]] = positions, steps, steps[moved]

    @property
    def reversals(self) -> float:
        """The share of steps that go more than a right angle from the step of the tick before."""
        return self._reversals / max(self._steps, 1)

    @property
    def turnbacks(self) -> float:
        """The same from the unit's last step, however long it has stood since."""
        return self._turnbacks / max(self._steps, 1)
