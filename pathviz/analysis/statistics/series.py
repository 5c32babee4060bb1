"""A trace's numbers over time: a unit's own columns, its logged velocities, or the game's named values."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, pairwise, takewhile

import numpy as np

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


def series_of(timeline: Timeline, unit: int, start: float, end: float, is_stale: Callable[[], bool]) -> Series:
    frames = _frames(timeline, start, end, is_stale)
    return _series((frame.time, values_in(frame, unit, timeline.space)) for frame in frames)


def steering_series(timeline: Timeline, unit: int, start: float, end: float, is_stale: Callable[[], bool]) -> Series:
    """Returns a unit's speeds in the engine's units, how far avoidance turned it in degrees, and its neighbours."""
    pairs = pairwise(chain([timeline.before(start)], _frames(timeline, start, end, is_stale)))
    return _series((frame.time, _steering_in(frame, before, unit, timeline.space)) for before, frame in pairs)


def _steering_in(frame: Frame, before: Frame, unit: int, space: Space) -> dict[str, float | str]:
    if (row := int(frame.rows_of(np.array([unit]))[0])) == NONE:
        return {}
    logged = {
        one: complex(*(frame.values[name][row] for name in one.columns(space)))
        for one in Velocity
        if one.is_in(frame, space)
    }
    values: dict[str, float | str] = {one.value: math.hypot(way.real, way.imag) for one, way in logged.items()}
    if (was := before.unit(unit)) is not None and before.time < frame.time and not frame.follows_gap:
        step = math.hypot(frame.units[row].x - was.x, frame.units[row].y - was.y)
        values[MOVED] = step * space.tile_size / (frame.time - before.time)
    if Velocity.WANTED in logged and Velocity.AVOIDED in logged:
        turn = logged[Velocity.AVOIDED] * logged[Velocity.WANTED].conjugate()
        values[TURN] = abs(math.degrees(math.atan2(turn.imag, turn.real))) if turn else 0
    return values | {NEIGHBOURS: len(frame.neighbours_of(unit))}


def _frames(timeline: Timeline, start: float, end: float, is_stale: Callable[[], bool]) -> Iterator[Frame]:
    return takewhile(lambda _: not is_stale(), timeline.between(start - 1e-6, end))


def _series(moments: Iterator[tuple[float, dict[str, float | str]]]) -> Series:
    rows = defaultdict[str, list[tuple[float, float]]](list)
    for time, values in moments:
        for name, value in values.items():
            if not isinstance(value, str) and abs(value) < 1e30:
                rows[name].append((time, value))
    return {name: np.array(pairs, float) for name, pairs in rows.items()}
