"""A table of time, id, x and y, told as the lines of a trace."""

import csv
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from pathviz import limits
from pathviz.errors import error_at, quoted
from pathviz.formats.trace.lines import CutOffError, Line, text_lines

_TIMES = {"t": 1, "time": 1, "times": 1, "seconds": 1, "timestamp": 1, "timems": 1000, "tms": 1000, "ms": 1000}
_TICKS = ("tick", "frame", "step")
_IDS = ("id", "unit", "unitid", "agent", "agentid", "entity", "entityid")
_OF_A_UNIT = ("player", "team", "group", "type", "domain", "layer")
_NAMES = {"posx": "x", "posy": "y", "posz": "z", "positionx": "x", "positiony": "y", "positionz": "z"}
_NAMES |= {f"goal{axis}": f"goal_{axis}" for axis in "xyz"} | dict.fromkeys(_IDS, "id")
_KNOWN = (*"xyz", "radius", "facing", "state", *_OF_A_UNIT, *_TIMES, *_TICKS)
_SEPARATORS, _MISSING = "\t;,| ", ("", "nan", "na", "n/a", "null", "none")
_TITLE_LINES, _USUAL_RATE = 20, 20


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    skipped: int  # lines that are not blank, before its rows
    header: dict[str, Any] = field(default_factory=dict)  # a trace's, if a line above the table has one
    is_numeric: tuple[bool, ...] = ()


class _Row(NamedTuple):
    time: float
    number: int  # of its line
    cells: list[str]


def _cells(text: str, separator: str) -> list[str]:
    if '"' in text:
        with suppress(csv.Error):
            return [
                cell.strip() for cell in next(csv.reader([text.strip()], delimiter=separator, skipinitialspace=True))
            ]
    return text.split() if separator == " " else [cell.strip() for cell in text.split(separator)]


def _name_of(title: str) -> str:
    """A unit of measure in brackets is passed over, unless it is milliseconds."""
    word = re.sub(r"[\W_]", "", re.sub(r"[(\[](?!ms).*", "", title.lower()))
    return _NAMES.get(word) or (word if word in _KNOWN else title)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell)) or cell.lower() in _MISSING


def layout_of(path: Path, opening: str) -> Layout | None:
    """None if it is no such table. With no titles, it has four columns, and fractions that no map would have."""
    lines, header = [line for line in opening.split("\n") if line.strip()], dict[str, Any]()
    if opening.startswith("{") and '"pathviz_trace"' in lines[0]:
        return None
    for count, line in enumerate(lines[:_TITLE_LINES], 1):
        with suppress(ValueError, RecursionError, TypeError):
            header = header | json.loads(line.lstrip("# "))
        for separator in _SEPARATORS:
            names = [_name_of(title) for title in _cells(line.lstrip("# "), separator)]
            if {"id", "x"} <= {*names} and {"y", "z"} & {*names} and ":" not in line:
                rows = [_cells(row, separator) for row in lines[count:-1] or lines[count:]]
                kinds = (all(_is_number(row[i]) for row in rows if i < len(row)) for i in range(len(names)))
                return Layout(separator, names, count, header, tuple(kinds))
    for separator in _SEPARATORS[:3] if ".csv" in map(str.lower, path.suffixes) else ():
        rows = [_cells(line, separator) for line in lines[:-1] or lines]
        is_table = all(len(row) == 4 and all(map(_is_number, (row[0], *row[2:]))) for row in rows)
        if is_table and any(re.search(r"[.,]0*[1-9]", cell) for row in rows for cell in row):
            return Layout(separator, ["time", "id", "x", "y"], 0, {}, (True,) * 4)
    return None


class TrackFile:
    """It is read twice: first to learn when each unit is last seen, and whether the rows are in order."""

    def __init__(self, path: Path, layout: Layout, notices: list[str]) -> None:
        self._path, self._layout, self._notices = path, layout, notices
        names = layout.names
        if (clock := next((name for name in (*_TIMES, *_TICKS) if name in names), None)) is None:
            raise error_at(path, None, 'this table has no column "time", or "tick" or "frame"')
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise error_at(path, None, f"two columns are {quoted(twice[0])}")
        self._at, self._clock = {name: i for i, name in enumerate(names) if name}, clock
        self._plane = str(layout.header.get("plane", "xy" if "y" in names else "xz")).lower()
        skipped = ("id", "state", *_TIMES, *_TICKS, *_OF_A_UNIT, "goal_x", "goal_y", "goal_z")
        is_kept = [is_numeric or name in _KNOWN for name, is_numeric in zip(names, layout.is_numeric, strict=True)]
        self._columns = [
            name for name, kept in zip(names, is_kept, strict=True) if kept and name and name not in skipped
        ]

    def lines(self) -> Iterator[Line]:
        last_seen, is_in_order, count, latest = dict[str, float](), True, 0, -math.inf
        with suppress(CutOffError):
            for row in self._rows():
                name, is_in_order = self._id(row), is_in_order and row.time >= latest
                last_seen[name], latest, count = max(last_seen.get(name, row.time), row.time), row.time, count + 1
                if len(last_seen) > limits.TRACE_UNITS or (not is_in_order and count > limits.CSV_ROWS_SORTED):
                    most = f"{limits.CSV_ROWS_SORTED:,} rows if they are not in order of time"
                    raise error_at(self._path, row.number, f"a table can have {limits.TRACE_UNITS:,} units, or {most}")
        if not count:
            raise error_at(self._path, None, "this table has no rows")
        yield self._header()
        end, told = max(last_seen.values()), dict[str, dict[str, Any]]()
        for time, rows in groupby(
            self._rows(count) if is_in_order else sorted(self._rows(count)), lambda row: row.time
        ):
            when = {"tick": time} if self._clock in _TICKS else {"t": time / _TIMES[self._clock]}
            yield from self._moment(list(rows), when, told, last_seen if time < end else {})

    def _header(self) -> Line:
        header = {"pathviz_trace": 1, "engine": "CSV", "plane": self._plane, **self._layout.header}
        if self._clock in _TICKS and "tick_rate" not in header:
            header["tick_rate"] = _USUAL_RATE
            self._notices.append(
                f'It is taken to have {_USUAL_RATE} ticks a second. If not, start it with # {{"tick_rate": 60}}'
            )
        return Line(self._path, 1, header | {"columns": ["id", *self._columns]})

    def _rows(self, count: int | None = None) -> Iterator[_Row]:
        """On the second reading it stops at the count of the first."""
        layout, width = (
            self._layout,
            max(self._at[name] for name in ("id", self._clock, *self._at.keys() & self._plane)),
        )
        for index, (number, text) in enumerate(text_lines(self._path)):
            cells = _cells(text, layout.separator)
            if index < layout.skipped or not any(cells) or (text.startswith("#") and len(cells) <= width):
                continue
            if (len(cells) <= width or not cells[width]) and not text.endswith("\n"):
                self._notices.append(f"The table ends early (line {number} is cut off). What came before is shown.")
                return
            if len(cells) <= width or any(cells[len(layout.names) :]):
                raise error_at(
                    self._path, number, f"this row has {len(cells)} values, and the titles {len(layout.names)}"
                )
            row = _Row(0, number, cells + [""] * (len(layout.names) - len(cells)))
            if math.isnan(time := self._number(row, self._clock)):
                raise error_at(self._path, number, f"this row has no {self._clock}")
            yield _Row(time, number, row.cells)
            if count is not None and (count := count - 1) == 0:
                return

    def _id(self, row: _Row) -> str:
        if not (name := row.cells[self._at["id"]]):
            raise error_at(self._path, row.number, "this row has no id")
        return name if name.isdigit() else re.sub(r"^(-?\d+)[.,]0+$", r"\1", name)

    def _number(self, row: _Row, name: str) -> float:
        cell = row.cells[self._at[name]] if name in self._at else ""
        if "," in cell and self._layout.separator == "," and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            raise error_at(
                self._path,
                row.number,
                f"in {quoted(cell)}, the comma may mark decimals or thousands. Use a point, or none",
            )
        try:
            return float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            if cell.lower() in _MISSING:
                return math.nan
            raise error_at(self._path, row.number, f"the {name} should be a number, not {quoted(cell)}") from None

    def _moment(
        self, rows: list[_Row], when: dict[str, float], told: dict[str, dict[str, Any]], last_seen: dict[str, float]
    ) -> Iterator[Line]:
        """`told` has the last order and state of each unit on the map."""
        names, has_news = [*map(self._id, rows)], bool(self._at.keys() & {"goal_x", "state"})
        for name, row in zip(names, rows, strict=True):
            if name not in told or has_news:
                events = self._news(row, told.get(name), told.setdefault(name, {}))
                yield from (Line(self._path, row.number, {**event, **when, "id": name}) for event in events)
        units = [
            [name, *(self._number(row, column) for column in self._columns)]
            for name, row in zip(names, rows, strict=True)
        ]
        yield Line(self._path, rows[0].number, {"e": "frame", **when, "units": units})
        for name in dict.fromkeys(name for name in names if last_seen.get(name) == rows[0].time):
            del told[name]
            yield Line(self._path, rows[0].number, {"e": "remove", "id": name})

    def _news(self, row: _Row, before: dict[str, Any] | None, told: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if before is None:
            facts = {
                key: row.cells[self._at[key]] for key in _OF_A_UNIT if key in self._at and row.cells[self._at[key]]
            }
            at = [self._number(row, axis) for axis in self._plane]
            yield {"e": "spawn", "at": at, "radius": self._number(row, "radius"), **facts}
        goal = [self._number(row, f"goal_{axis}") for axis in self._plane]
        latest: dict[str, Any] = {"goal": None if math.isnan(sum(goal)) else goal}
        latest |= (
            {"state": row.cells[self._at["state"]]} if "state" in self._at and row.cells[self._at["state"]] else {}
        )
        for key, value in latest.items():
            if value != told.get(key):
                told[key] = value
                yield {"e": "order" if key == "goal" else key, key: value}
