"""A trace's own numbers: a unit's columns and the game's named values in a frame, and a unit's steering over time."""

from collections.abc import Callable, Mapping

import numpy as np

from pathviz.analysis.units.figures import UnitFigures
from pathviz.records import NONE, Floats
from pathviz.timeline.frames import Frame
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.velocities import Velocity

Series = dict[str, Floats]  # rows of a time and a value
MOVED, TURN, NEIGHBOURS = "moved", "turn", "neighbours"  # the names in a `steering_series`, besides each `Velocity`


def values_in(frame: Frame, unit: int, space: Space) -> dict[str, float | str]:
    """Returns a unit's columns, except its velocities. For NONE it returns the game's named values."""
    if unit == NONE:
        return {one.name: one.value for one in frame.readings if not one.is_hash}
    if (row := int(frame.rows_of(np.array([unit]))[0])) == NONE:
        return {}
    velocities = {name for one in Velocity if one.is_in(frame, space) for name in one.columns(space)}
    return {name: float(column[row]) for name, column in frame.values.items() if name not in velocities}


def steering_series(timeline: Timeline, unit: int, start: float, end: float, is_stale: Callable[[], bool]) -> Series:
    """Returns a unit's speeds in the engine's units, how far avoidance turned it in degrees, and its neighbours."""
    keys = {one.value: one.value for one in Velocity} | {MOVED: "speed", TURN: TURN, NEIGHBOURS: NEIGHBOURS}
    return _figure_series(timeline, keys, unit, start, end, is_stale)


def _figure_series(
    timeline: Timeline, keys: Mapping[str, str], unit: int, start: float, end: float, is_stale: Callable[[], bool]
) -> Series:
    """Returns the known values of the figures with these keys, under the given names."""
    times, values = UnitFigures(timeline).over_time(keys.values(), unit, start, end, is_stale)
    series = {name: np.column_stack([times, values[key]])[~np.isnan(values[key])] for name, key in keys.items()}
    return {name: rows for name, rows in series.items() if len(rows)}
