"""Adds up lost time by cause, by place and by the unit to blame, as a profiler adds up time by function."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.account import Account, Stretch
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.summary import moment_of
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.records import NONE, Array, Floats, Table
from pathviz.timeline.place_text import point_text
from pathviz.timeline.timeline import Timeline
from pathviz.world.rect import Point

MOST_ROWS = 50  # of each table
_PLACE_RADII, _FLOOR_RADII = 12, 8  # the width of a place that is no chokepoint, and its height
_LEAST_SECONDS = 0.05


class BlameRow(NamedTuple):
    name: str
    seconds: float  # lost, summed over the units that lost them
    share: float  # of all lost time
    cause: Cause  # of most of it
    victims: int  # how many units lost it
    time: float  # a moment of its longest stretch,
    at: Point  # and that stretch's place
    height: float
    unit: int  # the unit to blame, in a row of units; in other rows, the unit that lost the longest stretch


class BlameTables(NamedTuple):
    """Three tables, each with the most costly row first."""

    causes: list[BlameRow]
    places: list[BlameRow]
    units: list[BlameRow]  # a unit is blamed for the whole queue behind it, unless another unit holds it up


def seconds_between(stretches: Table[Stretch], start: float, end: float) -> Floats:
    """Returns the part of each stretch's loss that falls in a range of time, taking the loss to be even."""
    lasted = stretches["end"] - stretches["start"]
    within = np.minimum(stretches["end"], end) - np.maximum(stretches["start"], start)
    shares = np.where(lasted > 0, within.clip(0) / np.where(lasted > 0, lasted, 1), within >= 0)
    return np.asarray(stretches["seconds"] * shares)


def blame_of(timeline: Timeline, account: Account, start: float = -math.inf, end: float = math.inf) -> BlameTables:
    stretches, seconds = account.stretches, seconds_between(account.stretches, start, end)
    if not seconds.any():
        return BlameTables([], [], [])

    def place_name(stretch: Stretch) -> str:
        if stretch.chokepoint != NONE:
            return account.chokepoints[stretch.chokepoint].name
        return f"near {point_text(timeline.space, stretch.x, stretch.y, stretch.z)}"

    places = _places(stretches, seconds, typical_size(timeline).radius)
    return BlameTables(
        _table(stretches, seconds, stretches["cause"], "unit", lambda one: Cause(one.cause).phrase),
        _table(stretches, seconds, places, "unit", place_name),
        _table(stretches, seconds, stretches["head"], "head", lambda one: timeline.label(one.head)),
    )


def _places(stretches: Table[Stretch], seconds: Floats, radius: float) -> Array:
    """Returns a number for each stretch's place: its chokepoint, or else a square of the ground.

    A square joins the most costly of its neighbours, so that one jam is not split by the edge between two.
    """
    sizes = np.array([_PLACE_RADII / 2, _PLACE_RADII / 2, _FLOOR_RADII]) * radius
    cells = np.rint(np.nan_to_num(np.column_stack([stretches[axis] for axis in "xyz"])) / sizes).astype(np.int64)
    cells -= cells.min(axis=0) - 1
    width, depth = (cells[:, :2].max(axis=0) + 2).tolist()
    is_loose = stretches["chokepoint"] == NONE
    keys, squares = np.unique(cells @ (1, width, width * depth), return_inverse=True)
    sums, owners = np.bincount(squares, seconds * is_loose), np.arange(len(keys))
    for offset in (row * width + column for row in (-1, 0, 1) for column in (-1, 0, 1)):
        beside = np.searchsorted(keys, keys + offset).clip(max=len(keys) - 1)
        owners = np.where((keys[beside] == keys + offset) & (sums[beside] > sums[owners]), beside, owners)
    return np.where(is_loose, owners[squares], len(keys) + stretches["chokepoint"])


def _table(
    stretches: Table[Stretch], seconds: Floats, keys: Array, unit: str, name: Callable[[Stretch], str]
) -> list[BlameRow]:
    """Returns a row for each key other than NONE. `unit` names the field that gives a row's unit."""
    sums, table = np.bincount(keys.astype(np.int64) + 1, seconds)[1:], []
    for key in np.argsort(-sums, kind="stable")[:MOST_ROWS].tolist():
        if sums[key] < _LEAST_SECONDS:
            break
        rows = np.flatnonzero((keys == key) & (seconds > 0))
        worst = int(rows[seconds[rows].argmax()])
        longest, cause = stretches[worst], int(np.bincount(stretches["cause"][rows], seconds[rows]).argmax())
        figures = float(sums[key]), float(sums[key] / seconds.sum()), Cause(cause), len(set(stretches["unit"][rows]))
        spot = moment_of(longest), (float(longest.x), float(longest.y)), float(longest.z)
        table.append(BlameRow(name(longest), *figures, *spot, int(stretches[unit][worst])))
    return table
