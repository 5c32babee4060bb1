"""Converts a CSV table of time, id, x and y into the lines of a trace."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from pathviz import limits
from pathviz.errors import counted, error_at, quoted
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.trace.lines import CutOffTraceError, TraceLine, text_lines
from pathviz.formats.trace.table.cells import is_comment, number_in, seconds_in, split_cells
from pathviz.formats.trace.table.layout import TableLayout
from pathviz.formats.trace.table.reading import clock_column, decide, stated_options
from pathviz.formats.trace.table.sample import RowSample
from pathviz.formats.trace.table.titles import AXES, GOALS, KNOWN, PER_METRE, UNIT_COLUMNS
from pathviz.formats.trace.trace import ENDS_EARLY

_NOT_IN_FRAMES = ("", "id", "state", "time", "tick", *UNIT_COLUMNS, *GOALS)
_FEW_REPEATS = 0.1  # of the rows; a game may well log a unit twice as it spawns


class _TrackRow(NamedTuple):
    time: float
    number: int  # the line number
    cells: list[str]


class TrackFile:
    """A table of positions, which is read twice.

    Making this object reads it once, to learn what its numbers mean, when each unit is last seen, and whether the rows
    are in order. `lines` reads it again.
    """

    def __init__(self, path: Path, layout: TableLayout, options: MapOptions, notices: list[str]) -> None:
        self._path, self._layout, self._notices = path, layout, notices
        options, names = stated_options(path, layout, options), layout.names
        self._clock = clock_column(path, layout, options)
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise error_at(path, None, f"two columns are {quoted(twice[0])}")
        self._column_of, self._scales = {name: i for i, name in enumerate(names) if name}, _scales(layout)
        kinds = zip(names, layout.is_numeric, strict=True)
        self._columns = [
            name for name, is_numeric in kinds if (is_numeric or name in KNOWN) and name not in _NOT_IN_FRAMES
        ]
        self._last_seen: dict[str, float] = {}
        self._is_in_order, self._count = True, 0
        self._repeats, self._first_repeat = 0, 0  # rows that give a unit a second position at one time, and a line
        sample = RowSample(self._time_and_place)
        start = self._scan(sample)
        self._plane, self._timing, self._tile_size, self.choices = decide(
            path, layout, options, start, sample.places(), sample.tracks()
        )
        second_goal = next(
            (name for name in (f"goal_{self._plane[1]}", *GOALS[1:]) if name in self._column_of), "goal_y"
        )
        self._goal = ("goal_x", second_goal)

    def _scan(self, sample: RowSample[_TrackRow]) -> float:
        """Reads the table for the first time, and returns its earliest time."""
        last_seen, earliest, latest = self._last_seen, math.inf, -math.inf
        with suppress(CutOffTraceError):
            for row in self._rows():
                name = self._id(row)
                sample.add(name, row)
                self._is_in_order, self._count = self._is_in_order and row.time >= latest, self._count + 1
                last_seen[name] = max(last_seen.get(name, row.time), row.time)
                earliest, latest = min(earliest, row.time), row.time
                is_too_long = not self._is_in_order and self._count > limits.CSV_ROWS_SORTED
                if len(last_seen) > limits.TRACE_UNITS or is_too_long:
                    most = f"{limits.CSV_ROWS_SORTED:,} rows if they are not in order of time"
                    raise error_at(self._path, row.number, f"a table can have {limits.TRACE_UNITS:,} units, or {most}")
        if not self._count:
            raise error_at(self._path, None, "this table has no rows")
        return earliest

    def _time_and_place(self, row: _TrackRow) -> list[float]:
        return [row.time, *(self._number(row, axis) if axis in self._column_of else 0 for axis in AXES)]

    def lines(self) -> Iterator[TraceLine]:
        yield self._header()
        end, known = max(self._last_seen.values()), dict[str, dict[str, Any]]()
        rows = self._rows(self._count)
        for time, same_time in groupby(rows if self._is_in_order else sorted(rows), lambda row: row.time):
            yield from self._lines_at(list(same_time), self._when(time), known, self._last_seen if time < end else {})
        if self._repeats:
            self._notices.append(f"{self._repeats_in_words()} The last of each is shown.")

    def refuse_repeated_times(self) -> None:
        """Call this after `lines`. If many rows were hidden by others, a verdict would miss what happened in them."""
        if self._repeats > max(_FEW_REPEATS * self._count, len(self._last_seen)):
            advice = "If the file holds two runs, split it. If its times are rounded, log them with more decimals"
            raise error_at(self._path, None, f"{self._repeats_in_words()} {advice}")

    def _repeats_in_words(self) -> str:
        rows = f"In {counted(self._repeats, 'row')}, from line {self._first_repeat},"
        return f"{rows} a unit has a second, different position at the same time."

    def _count_repeats(self, rows: list[_TrackRow], names: list[str]) -> None:
        places: dict[str, list[str]] = {}
        for name, row in zip(names, rows, strict=True):
            place = [row.cells[self._column_of[axis]] for axis in self._plane]
            if places.setdefault(name, place) != place:
                self._repeats, self._first_repeat = self._repeats + 1, self._first_repeat or row.number

    def _when(self, time: float) -> dict[str, float]:
        clock = self._timing
        if clock.counts_ticks:
            return {"tick": time}
        seconds = (time - clock.start) / clock.per_second
        return {"t": round(seconds, 6) if clock.start else seconds}  # a float holds a date to about a microsecond

    def _header(self) -> TraceLine:
        header = {"pathviz_trace": 1, "engine": "CSV", "about": self.choices.summary, **self._layout.header}
        if self._timing.counts_ticks:
            header["tick_rate"] = self._timing.per_second
        if self._tile_size is not None:
            header = {"length_unit": self._layout.unit_of("x"), **header, "tile_size": self._tile_size}
        return TraceLine(self._path, 1, header | {"plane": self._plane, "columns": ["id", *self._columns]})

    def _rows(self, count: int | None = None) -> Iterator[_TrackRow]:
        """Yields the rows. The second reading stops at the `count` of the first, in case the file has grown."""
        layout, width = self._layout, len(self._layout.columns)
        last_needed = max(self._column_of[name] for name in ("id", self._clock, *AXES) if name in self._column_of)
        for index, (number, text) in enumerate(text_lines(self._path)):
            cells = split_cells(text, layout.separator)
            if index < layout.skipped or not any(cells) or ("#" in text and is_comment(text)):
                continue
            if (len(cells) <= last_needed or not cells[last_needed]) and not text.endswith("\n"):
                self._notices.append(f"The table {ENDS_EARLY}line {number} is cut off). What came before is shown.")
                return
            if len(cells) <= last_needed or any(cells[width:]):
                raise error_at(self._path, number, f"this row has {len(cells)} values, and the titles {width}")
            row = _TrackRow(0, number, cells + [""] * (width - len(cells)))
            yield _TrackRow(self._time(row), number, row.cells)
            if count is not None and (count := count - 1) == 0:
                return

    def _time(self, row: _TrackRow) -> float:
        if self._layout.has_clock_times and self._clock == "time":
            if (seconds := seconds_in(cell := row.cells[self._column_of["time"]])) is None:
                raise error_at(
                    self._path, row.number, f"the time should be written as in the first row, not {quoted(cell)}"
                )
            return seconds
        if not math.isfinite(time := self._number(row, self._clock)):
            raise error_at(self._path, row.number, f"this row has no {self._clock}")
        return time

    def _id(self, row: _TrackRow) -> str:
        if not (name := row.cells[self._column_of["id"]]):
            raise error_at(self._path, row.number, "this row has no id")
        return name if name.isdigit() else re.sub(r"^(-?\d+)[.,]0+$", r"\1", name)

    def _number(self, row: _TrackRow, name: str) -> float:
        cell = row.cells[self._column_of[name]] if name in self._column_of else ""
        if "," in cell and self._layout.separator == "," and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            raise error_at(
                self._path,
                row.number,
                f"in {quoted(cell)}, the comma may mark decimals or thousands. Use a point, or none",
            )
        if (number := number_in(cell)) is None:
            raise error_at(self._path, row.number, f"the {name} should be a number, not {quoted(cell)}")
        return number * self._scales[name] if name in self._scales else number

    def _lines_at(
        self,
        rows: list[_TrackRow],
        when: dict[str, float],
        known: dict[str, dict[str, Any]],
        last_seen: dict[str, float],
    ) -> Iterator[TraceLine]:
        """Yields the lines for the rows of one time. `known` has the last order and state of each unit on the map."""
        names, has_event_columns = [*map(self._id, rows)], bool(self._column_of.keys() & {"goal_x", "state"})
        if len(set(names)) < len(names):
            self._count_repeats(rows, names)
        for name, row in zip(names, rows, strict=True):
            if name not in known or has_event_columns:
                events = self._unit_events(row, known.get(name), known.setdefault(name, {}))
                yield from (TraceLine(self._path, row.number, {**event, **when, "id": name}) for event in events)
        units = [
            [name, *(self._number(row, column) for column in self._columns)]
            for name, row in zip(names, rows, strict=True)
        ]
        yield TraceLine(self._path, rows[0].number, {"e": "frame", **when, "units": units})
        for name in dict.fromkeys(name for name in names if last_seen.get(name) == rows[0].time):
            del known[name]
            yield TraceLine(self._path, rows[0].number, {"e": "remove", "id": name})

    def _unit_events(
        self, row: _TrackRow, before: dict[str, Any] | None, known: dict[str, Any]
    ) -> Iterator[dict[str, Any]]:
        if before is None:
            facts = {
                key: row.cells[self._column_of[key]]
                for key in UNIT_COLUMNS
                if key in self._column_of and row.cells[self._column_of[key]]
            }
            at = [self._number(row, axis) for axis in self._plane]
            yield {"e": "spawn", "at": at, "radius": self._number(row, "radius"), **facts}
        goal = [self._number(row, name) for name in self._goal]
        latest: dict[str, Any] = {"goal": None if math.isnan(sum(goal)) else goal}
        if "state" in self._column_of and (state := row.cells[self._column_of["state"]]):
            latest["state"] = state
        for key, value in latest.items():
            if value != known.get(key):
                known[key] = value
                yield {"e": "order" if key == "goal" else key, key: value}


def _scales(layout: TableLayout) -> dict[str, float]:
    """Returns the factors that turn degrees into radians, and each length into the unit of x."""
    scales, of_x = {}, layout.unit_of("x")
    for name, unit, _ in layout.columns:
        if name == "facing" and unit == "deg":
            scales[name] = math.pi / 180
        elif name in (*AXES, *GOALS, "radius") and unit != of_x and {unit, of_x} <= PER_METRE.keys():
            scales[name] = PER_METRE[of_x] / PER_METRE[unit]
    return scales
