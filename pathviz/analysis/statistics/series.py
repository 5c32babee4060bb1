"""A trace's custom numbers over time: a unit's columns, or the game's named values."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from pathviz.records import NONE, Floats
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

Series = dict[str, Floats]  # rows of a time and a value


def values_in(frame: Frame, unit: int) -> dict[str, float | str]:
    if unit == NONE:
        return {one.name: one.value for one in frame.readings if not one.is_hash}
    row = int(frame.rows_of(np.array([unit]))[0])
    return {} if row == NONE else {name: float(column[row]) for name, column in frame.values.items()}


def series_of(timeline: Timeline, unit: int, start: float, end: float, is_stale: Callable[[], bool]) -> Series:
    rows = defaultdict[str, list[tuple[float, float]]](list)
    for frame in timeline.between(start - 1e-6, end):
        if is_stale():
            break
        for name, value in values_in(frame, unit).items():
            if not isinstance(value, str) and abs(value) < 1e30:
                rows[name].append((frame.time, value))
    return {name: np.array(pairs, float) for name, pairs in rows.items()}
