"""Finding a table of positions in the first lines of a file: its separator, its columns, and what its comments say."""

import json
import math
import re
import statistics
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pathviz.formats.trace.table.cells import (
    SEPARATORS,
    is_comment,
    is_number,
    is_number_or_missing,
    number_in,
    seconds_in,
    split_cells,
)
from pathviz.formats.trace.table.titles import AXES, PER_METRE, UNITS, TableColumn, columns_of, unit_named

_TITLE_LINES = 200
_FITTED_ROWS = 200
_LONGEST_COMMENT = 500  # letters that are searched for a frame rate or a unit
_RATE = r"([0-9]+(?:[.,][0-9]+)?)"
_FRAME_RATES = (
    re.compile(rf"(?:(?:frame|tick|sampl(?:e|ing))[ _-]?rate|\bfps)\b(?:[\s:=(\[\])]|\b(?:fps|hz|is|of|in)\b)*{_RATE}"),
    re.compile(rf"{_RATE}\s*(?:fps|hz|(?:frames|ticks)(?: per | a |/)s(?:ec|econd)?)\b"),
)
_SUBJECT_OF_LENGTH = re.compile(r"\b(units?|x|coordinates|positions?|lengths?)\b")
_UNIT_IN_PROSE = re.compile(r"(?:\b(?:in|is|are)\s|[:=(\[/])\s*(?=([a-z]+)\b(?!/))")
_TITLE_START = re.compile(r"^[#\s]*(?:(?:columns|fields|format|header)\s*:)?", re.IGNORECASE)
_LOOSE_UNIT = re.compile(r"\s+(?=[(\[])")


@dataclass(frozen=True)
class TableLayout:
    separator: str
    columns: list[TableColumn]
    skipped: int  # lines that are not blank, before its rows
    is_numeric: tuple[bool, ...]
    has_clock_times: bool = False  # its times are written like 12:00:01.5
    header: dict[str, Any] = field(default_factory=dict)  # a trace's, if a line above the table has one
    frame_rate: float | None = None  # if a comment gives one

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def unit_of(self, name: str) -> str:
        return next((column.unit for column in self.columns if column.name == name), "")


def layout_of(path: Path, opening: str) -> TableLayout | None:
    """Returns None if the file, which starts with this text, is no table of positions."""
    lines = [line for line in opening.split("\n") if line.strip()]
    if not lines or (opening.startswith("{") and '"pathviz_trace"' in lines[0]):
        return None
    layout = _with_titles(lines) or _without_titles(path, lines)
    return layout and _with_comments(layout, lines[: layout.skipped])


def _with_titles(lines: list[str]) -> TableLayout | None:
    for count, line in enumerate(lines[:_TITLE_LINES], 1):
        text = _TITLE_START.sub("", line) if line.lstrip().startswith("#") else line
        if "x" not in text.lower() or ":" in text:
            continue
        for separator in SEPARATORS:
            columns = columns_of(split_cells(_LOOSE_UNIT.sub("", text) if separator == " " else text, separator))
            names = {column.name for column in columns}
            if {"id", "x"} <= names and names & {"y", "z"}:
                could_be_prose = separator == " " or is_comment(line)
                if layout := _below_titles(lines, count, columns, separator, could_be_prose):
                    return layout
    return None


def _below_titles(
    lines: list[str], count: int, columns: list[TableColumn], separator: str, could_be_prose: bool
) -> TableLayout | None:
    """Returns the layout for titles on line `count`. If they could be a sentence, the rows below must fit them."""
    names = [column.name for column in columns]
    while count < min(len(lines), _TITLE_LINES) and (is_comment(lines[count]) or _has_no_values(lines[count])):
        if units := _row_of_units(lines[count], names, separator):
            columns = [one._replace(unit=unit or one.unit) for one, unit in zip(columns, units, strict=True)]
        count += 1
    body = _whole_rows(lines[count:])
    between = _separator_of(body[:_FITTED_ROWS], names) if could_be_prose else separator
    if between is None:
        return None
    rows = [split_cells(line, between) for line in body]
    is_numeric = (all(is_number_or_missing(row[i]) for row in rows if i < len(row)) for i in range(len(names)))
    times = rows[0][names.index("time") :][:1] if rows and "time" in names else []
    has_clock_times = any(":" in cell and seconds_in(cell) is not None for cell in times)
    return TableLayout(between, columns, count, tuple(is_numeric), has_clock_times)


def _has_no_values(line: str) -> bool:
    """True for a row of units, a rule of dashes or a remark, which may all come between the titles and the rows."""
    return not any(map(is_number, re.split(r'[\s;,|"]+', line)))


def _separator_of(body: list[str], names: list[str]) -> str | None:
    """Returns the separator with which most rows fit the titles. Titles in a comment may be separated otherwise."""
    fitting = {}
    for separator in SEPARATORS:
        rows = [row for line in body if len(row := split_cells(line, separator)) == len(names)]
        if any(is_number(row[names.index("x")]) for row in rows):
            fitting[separator] = len(rows)
    return max(fitting, key=fitting.__getitem__, default=None)


def _row_of_units(line: str, names: list[str], separator: str) -> list[str] | None:
    """Returns a unit for each column, if the line names units of measure and has no numbers."""
    text = line.lstrip("# ") if is_comment(line) else line
    cells = split_cells(text, separator)
    units = [*map(unit_named, cells)]
    is_remark = (is_comment(line) or sum(map(bool, cells)) < 2) and not any(unit in UNITS for unit in units)
    if is_remark or any(map(is_number, cells)):
        return None
    if separator == " " and len(units) == len(names) - 1:  # nothing was written under the id
        units.insert(names.index("id"), "")
    if (separator == " " or is_comment(line)) and len(units) != len(names):
        return None
    return (units + [""] * len(names))[: len(names)]


def _count_comments(lines: list[str]) -> int:
    return next((index for index, line in enumerate(lines) if not is_comment(line)), len(lines))


def _whole_rows(lines: list[str]) -> list[str]:
    """Returns the rows without comments, and without the last, in which the text that was read may end."""
    rows = [line for line in lines if not is_comment(line)]
    return rows[:-1] or rows


def _without_titles(path: Path, lines: list[str]) -> TableLayout | None:
    """Finds rows of a clock and an id, in either order, and then two or three coordinates.

    A grid may be four or five cells wide too, so the rows must have fractions, or follow a comment with a frame rate.
    """
    count = _count_comments(lines)
    has_rate, body = _frame_rate(lines[:count]) is not None, _whole_rows(lines[count:])
    for separator in SEPARATORS if body else ():
        width = len(split_cells(body[0], separator))
        if width < 4 or (width > 5 and not has_rate):
            continue
        rows = [split_cells(line, separator) for line in body]
        if not all(len(row) == width and all(map(is_number_or_missing, (row[0], *row[2:5]))) for row in rows):
            continue
        if not has_rate and not any(_has_fraction(cell) for row in rows for cell in row):
            return None
        is_csv = separator != " " and ".csv" in map(str.lower, path.suffixes) and not has_rate
        id_at = 1 if is_csv and width == 4 else _id_column(rows)
        if id_at is None or not all(is_number(row[1 - id_at]) for row in rows):
            return None
        is_time = (is_csv and id_at == 1) or any(_has_fraction(row[1 - id_at]) for row in rows)
        names = ["time" if is_time else "tick", *AXES[: width - 2], *("" for _ in range(5, width))]
        names.insert(id_at, "id")
        return TableLayout(separator, [*map(TableColumn, names)], count, (True,) * width)
    return None


def _has_fraction(cell: str) -> bool:
    number = number_in(cell)
    return number is not None and math.isfinite(number) and not number.is_integer()


def _id_column(rows: list[list[str]]) -> int | None:
    """Returns which of the first two columns is the id: rows with the same id lie close together."""
    if len({(row[0], row[1]) for row in rows}) < 0.9 * len(rows):
        return None
    jumps = {index: _usual_jump(rows, index) for index in (0, 1) if not any(_has_fraction(row[index]) for row in rows)}
    best = min(jumps, key=jumps.__getitem__, default=None)
    return None if best is None or jumps[best] == math.inf else best


def _usual_jump(rows: list[list[str]], id_at: int) -> float:
    last: dict[str, list[float]] = {}
    jumps = []
    for row in rows:
        place = [number_in(cell) or 0.0 for cell in row[2:5]]
        if row[id_at] in last and math.isfinite(jump := math.dist(place, last[row[id_at]])):
            jumps.append(jump)
        last[row[id_at]] = place
    return statistics.median(jumps) if len(jumps) >= len(rows) / 4 else math.inf


def _with_comments(layout: TableLayout, above: list[str]) -> TableLayout:
    header: dict[str, Any] = {}
    for line in above:
        with suppress(ValueError, RecursionError, TypeError):
            header = header | json.loads(line.lstrip("# "))
    comments = [line for line in above if is_comment(line) and not line.lstrip("# ").startswith("{")]
    length = layout.unit_of("x") or _unit_of_length(comments)
    columns = [one._replace(unit=one.unit or length) if one.name in AXES else one for one in layout.columns]
    return replace(layout, columns=columns, header=header, frame_rate=_frame_rate(comments))


def _frame_rate(comments: list[str]) -> float | None:
    for pattern in _FRAME_RATES:
        for comment in comments:
            if (found := pattern.search(comment[:_LONGEST_COMMENT].lower())) and (rate := number_in(found[1])):
                return rate
    return None


def _unit_of_length(comments: list[str]) -> str:
    """Finds the unit in a comment such as "unit: cm" or "X, Y, Z: the coordinates (in metres)"."""
    for comment in comments:
        subject = _SUBJECT_OF_LENGTH.search(text := comment[:_LONGEST_COMMENT].lower())
        for word in _UNIT_IN_PROSE.findall(text, subject.end()) if subject else ():
            if UNITS.get(word) in PER_METRE:
                return UNITS[word]
    return ""
