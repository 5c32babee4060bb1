"""The span of time and the units that a table is limited to, and the limit on its size."""

import math
from collections.abc import Iterable, Iterator
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from pathviz.errors import InputError, counted, quoted
from pathviz.records import Array, Mask
from pathviz.timeline.chunked_list import SAME_TIME
from pathviz.timeline.event_text import unit_names
from pathviz.timeline.timeline import Timeline

MOST_VALUES = 250_000_000  # rows × columns of one table, which is 2 GB

UnitIds = int | str | Iterable[int | str]


class Selection(NamedTuple):
    start: float
    end: float
    is_wanted: Mask | None = None  # by unit number, with an extra last entry for NONE. None is every unit

    @property
    def units(self) -> list[int] | None:
        return None if self.is_wanted is None else np.flatnonzero(self.is_wanted).tolist()

    def has_units(self, units: Array) -> Mask:
        return np.ones(len(units), bool) if self.is_wanted is None else self.is_wanted[units]

    def overlaps(self, starts: Array, ends: Array) -> Mask:
        return np.asarray((starts <= self.end + SAME_TIME) & (ends >= self.start - SAME_TIME))


def span_of(start: float | None, end: float | None) -> tuple[float, float]:
    for name, time in {"start": start, "end": end}.items():
        if time is not None and not (isinstance(time, Real) and abs(time) <= math.inf):
            raise InputError(f"{name} should be a number of seconds, not {quoted(time)}")
    first, last = -math.inf if start is None else float(start), math.inf if end is None else float(end)
    if first > last:
        raise InputError(f"the start, {first:g} s, is after the end, {last:g} s")
    return first, last


def names_in(units: UnitIds) -> Iterator[str]:
    """Yields the ids that a user gave, as texts."""
    given: Iterable[object] = units if isinstance(units, Iterable) and not isinstance(units, str) else [units]
    for one in given:
        is_whole = isinstance(one, Integral) or (isinstance(one, float) and one.is_integer())
        if isinstance(one, bool) or not (is_whole or isinstance(one, str)):
            raise InputError(f"a unit's id is a whole number or a text, not {quoted(one)}")
        yield one if isinstance(one, str) else str(int(one))  # type: ignore[call-overload]


def wanted_units(timeline: Timeline, names: Iterable[str]) -> Mask:
    """Returns `Selection.is_wanted`. An id that was used again after a `remove` selects each unit that had it."""
    known = unit_names(timeline, list(names))
    return np.array([*(info.name in known for info in timeline.roster), False])


def check_size(rows: float, columns: int, advice: str) -> None:
    if rows * columns > MOST_VALUES:
        size = f"at least {rows:,.0f} rows of {counted(columns, 'column')}"
        raise InputError(f"that table would have {size}, and the limit is {MOST_VALUES:,} values. {advice}")
