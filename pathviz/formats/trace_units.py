"""The units of a trace as it is read: who is on the map, and the latest that is known of each."""

import math
from typing import Any

import numpy as np

from pathviz import limits
from pathviz.errors import quoted
from pathviz.formats.trace_lines import FARTHEST, Line, name_of
from pathviz.records import NONE, Array, Floats, Table, extended
from pathviz.timeline.frames import UnitRow, unknown_rows

_ROW_COLUMNS = ("x", "y", "z", "radius", "facing")
_UNKNOWN = unknown_rows(1)


class TraceUnits:
    def __init__(self, header: Line) -> None:
        self.columns = [str(name) for name in header.items("columns")] if "columns" in header else ["id", "x", "y"]
        if (
            "id" not in self.columns
            or len(set(self.columns)) != len(self.columns)
            or len(self.columns) > limits.TRACE_COLUMNS
        ):
            raise header.error(f'"columns" should name "id", no column twice, and at most {limits.TRACE_COLUMNS}')
        self.rows = UnitRow.table(0)
        self._plotted = [name for name in self.columns if name not in ("id", *_ROW_COLUMNS)]
        self._values = np.zeros((0, len(self._plotted)))
        self._numbers: dict[str, int] = {}  # of those on the map, by their ids
        self._leaving: dict[str, int] = {}
        self._on_map = np.zeros(0, bool)
        self._count = 0

    def add(self, line: Line) -> UnitRow:
        name = line.name("id")
        if name in self._numbers:
            raise line.error(f"unit {quoted(name)} is spawned again without a remove")
        if len(self._numbers) == limits.UNITS:
            raise line.error(f"there are more than {limits.UNITS:,} units on the map")
        if self._count == len(self.rows):
            more = self._count + 64
            self.rows, self._on_map = extended(self.rows, more), np.pad(self._on_map, (0, more))
            self._values = np.pad(self._values, ((0, more), (0, 0)), constant_values=np.nan)
        number = self._numbers[name] = self._count
        self._count += 1
        self.rows[number], self._on_map[number] = _UNKNOWN[0], True
        self.rows[number].id = number
        return self.rows[number]

    def remove(self, line: Line) -> None:
        self.row(line).is_leaving = True
        if (name := line.name("id")) in self._numbers:
            self._leaving[name] = self._numbers.pop(name)

    def number(self, value: Any) -> int:
        """NONE if no such unit is on the map."""
        name = name_of(value)
        return NONE if name is None else self._numbers.get(name, self._leaving.get(name, NONE))

    def row(self, line: Line) -> UnitRow:
        if (number := self.number(line.name("id"))) == NONE:
            raise line.error(f"unit {quoted(line.name('id'))} is not on the map: it has no spawn, or was removed")
        return self.rows[number]

    def update(self, line: Line) -> None:
        """Takes in a frame. A value that is left out, or null, has not changed."""
        rows, width, id_column = line.items("units"), len(self.columns), self.columns.index("id")
        numbers = []
        for row in rows:
            if not isinstance(row, list) or not id_column < len(row) <= width:
                raise line.error(
                    f"a row should be a list of up to {width} values ({', '.join(self.columns)}), not {str(row)[:60]}"
                )
            numbers.append(self.number(row[id_column]))
            if numbers[-1] == NONE:
                raise line.error(f"unit {quoted(row[id_column])} is not on the map: it has no spawn, or was removed")
            row[id_column] = 0
            row += [math.nan] * (width - len(row))
        table, ids = self._as_numbers(line, rows), np.array(numbers, np.int64)
        for name, values in zip(self.columns, table.T, strict=True):
            given = ~np.isnan(values)
            if name in _ROW_COLUMNS:
                if (np.abs(values[given]) > FARTHEST).any():
                    raise line.error(f"a value of {quoted(name)} is beyond ±{FARTHEST:g}")
                self.rows[name][ids[given]] = values[given]
            elif name != "id":
                self._values[ids[given], self._plotted.index(name)] = values[given]

    def _as_numbers(self, line: Line, rows: list[Any]) -> Floats:
        try:
            return np.array(rows, np.float64).reshape(len(rows), len(self.columns))
        except (ValueError, TypeError, OverflowError):
            raise line.error("every value in a row but the id should be a number") from None

    def snapshot(self) -> tuple[Table[UnitRow], dict[str, Array]]:
        """The rows and plotted values of a frame. Those who were removed are in this one, and then gone."""
        present = np.flatnonzero(self._on_map)
        rows = self.rows[present]
        self._on_map[present[rows["is_leaving"] != 0]] = False
        self._leaving.clear()
        return rows, {name: self._values[present, i] for i, name in enumerate(self._plotted)}
