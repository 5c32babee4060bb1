"""Limits how often a detector that tests every frame reports the same unit."""

import numpy as np

from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame

REPEAT_SECONDS = 1.0  # before a unit is reported again
_REPEAT_DEPTH_FACTOR = 1.1  # a unit is reported again at once if it is this many times as deep
_MOST_REPORTS_A_FRAME = 50  # the rest wait for the next frame


class ReportThrottle:
    def __init__(self) -> None:
        self._times, self._depths = np.zeros(0), np.zeros(0)  # of each unit's last report

    def rows_to_report(self, frame: Frame, depths: Floats) -> list[int]:
        """Returns the rows to report now: those with a depth above 0 that were not just reported, or are deeper."""
        ids = frame.units["id"]
        if (more := int(ids[-1]) + 1 - len(self._times)) > 0:
            self._times = np.pad(self._times, (0, more + len(self._times)), constant_values=-np.inf)
            self._depths = np.pad(self._depths, (0, more + len(self._depths)))
        is_stale = (self._times[ids] <= frame.time - REPEAT_SECONDS) & (depths > 0)
        rows = np.flatnonzero(is_stale | (depths > _REPEAT_DEPTH_FACTOR * self._depths[ids]))[:_MOST_REPORTS_A_FRAME]
        self.mark_reported(frame, rows, depths)
        return list(rows.tolist())

    def mark_reported(self, frame: Frame, rows: Array, depths: Floats) -> None:
        ids = frame.units["id"][rows]
        self._times[ids], self._depths[ids] = frame.time, depths[rows]
