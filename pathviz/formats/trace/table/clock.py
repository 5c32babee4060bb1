"""Working out the unit of a table's times, where its titles do not give it."""

from typing import NamedTuple

import numpy as np

from pathviz.formats.maps.options import TIME_UNITS
from pathviz.formats.trace.table.titles import PER_SECOND
from pathviz.records import Floats

DOTNET = "100 ns"  # the unit of DateTime.Ticks in C#
RATES = PER_SECOND | {DOTNET: 1e7}
_UNIX_DATES = (1e9, 4.2e9)  # seconds from 1970 to the years 2001 and 2103
_DOTNET_DATES = (6.3e10, 6.7e10)  # seconds from the year 1 to about the same
_STEPS = (0.004, 60)  # seconds between a unit's rows, in a log of a game
_LONGEST_STEP_OF_DATES = 4  # seconds; with longer ones it could be a finer clock that has run for days
_FRAME_RATES = (30, 60)  # nobody logs every 17 or 33 seconds
_SPEEDS = (0.1, 5000)  # a second, which allows for metres, tiles, pixels and centimetres


class Pace(NamedTuple):
    """The usual time step and speed between a unit's rows, in the table's own units. Each is 0 if it is unknown."""

    step: float
    speed: float  # while it moves
    top_speed: float


def pace_of(tracks: list[Floats]) -> Pace:
    """Returns the pace of some units. A track has rows of time, x, y and z for one unit, in order of time."""
    changes = np.concatenate([np.zeros((0, 4)), *(np.diff(track, axis=0) for track in tracks)])
    changes = changes[changes[:, 0] > 1e-30]
    speeds = np.linalg.norm(changes[:, 1:], axis=1) / changes[:, 0]
    step, speed = (float(np.median(values)) if len(values) else 0 for values in (changes[:, 0], speeds[speeds > 0]))
    return Pace(step, speed, float(speeds.max(initial=0)))


def is_date(time: float, unit: str) -> bool:
    """True if the time, in this unit, is a date of this century."""
    low, high = _DOTNET_DATES if unit == DOTNET else _UNIX_DATES
    return low <= time / RATES[unit] <= high


def likely_units(start: float, pace: Pace) -> list[str]:
    """Returns the units in which these times make sense. The unit is known only if there is exactly one."""
    for unit in (*TIME_UNITS, DOTNET):
        if is_date(start, unit) and pace.step / RATES[unit] < _LONGEST_STEP_OF_DATES:
            return [unit]
    if pace.step < _STEPS[0] * RATES["ms"]:
        could_be_frames = pace.step >= 1 and 0 < pace.top_speed < _SPEEDS[0]
        return [] if could_be_frames else ["s"]
    if any(abs(pace.step * rate / RATES["ms"] - 1) < 0.05 for rate in _FRAME_RATES):
        return ["ms"]
    by_step = [unit for unit in TIME_UNITS if _is_within(pace.step / RATES[unit], _STEPS)]
    by_speed = [unit for unit in by_step if _is_within(pace.speed * RATES[unit], _SPEEDS)]
    could_be_a_slow_log = _is_within(pace.speed, _SPEEDS)  # in seconds, with minutes between its rows
    return by_speed if by_speed or could_be_a_slow_log else by_step


def nearest_unit(pace: Pace) -> str:
    """Returns the unit that makes a step closest to a tenth of a second, to show a table whose unit is unknown."""
    return min(TIME_UNITS, key=lambda unit: abs(np.log10((pace.step or 0.1) / RATES[unit]) + 1))


def _is_within(value: float, bounds: tuple[float, float]) -> bool:
    return value == 0 or bounds[0] <= value <= bounds[1]
