"""The units of a trace that is being read: which are on the map, and the latest state of each."""

import math
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from pathviz import limits
from pathviz.errors import quoted
from pathviz.formats.trace.lines import FARTHEST, TraceLine, name_of
from pathviz.formats.trace.places import Places
from pathviz.records import NONE, Array, Floats, Table, extended
from pathviz.timeline.frames import UnitRow, unknown_rows

_UNKNOWN = unknown_rows(1)


class TraceUnits:
    """The rows of a trace's units. A unit is left out of the frames until its place is known."""

    def __init__(self, header: TraceLine, places: Places) -> None:
        space, self._places = places.space, places
        self.columns = [*map(str, header.items("columns"))] if "columns" in header else ["id", *space.plane]
        is_distinct = len(set(self.columns)) == len(self.columns) <= limits.TRACE_COLUMNS
        if "id" not in self.columns or not is_distinct:
            raise header.error(f'"columns" should name "id", no column twice, and at most {limits.TRACE_COLUMNS}')
        if space.up in self.columns and space.plane[1] not in self.columns:
            raise header.error(f'"columns" has {space.up} and no {space.plane[1]}. Add "plane": "x{space.up}"')
        self.rows, self.has_heights = UnitRow.table(0), space.up in self.columns
        self._fields = {"x": "x", space.plane[1]: "y", space.up: "z", "radius": "radius", "facing": "facing"}
        self._plotted = [name for name in self.columns if name not in ("id", *self._fields)]
        self._values = np.zeros((0, len(self._plotted)))
        self._numbers: dict[str, int] = {}  # the number of each unit on the map, by its id
        self._leaving: list[int] = []  # removed since the last frame
        self._left: dict[str, int] = {}  # the same, by their ids
        self._awaiting_respawn: set[str] = set()  # units not yet spawned again after a reset
        self._on_map: Array | None = None  # the sorted numbers of the units on the map
        self._last_ids: tuple[list[Any], Array] | None = None  # the previous frame's ids, and their numbers
        self._count = 0

    def __len__(self) -> int:
        return len(self._numbers) + len(self._leaving)

    def add(self, line: TraceLine) -> tuple[UnitRow, bool]:
        """Spawns a unit. Returns its row, and whether it is new and not one that is spawned again after a reset."""
        if (name := line.name("id")) in self._awaiting_respawn:
            self._awaiting_respawn.remove(name)
            return self._reset_row(self._numbers[name]), False
        if name in self._numbers:
            raise line.error(f"unit {quoted(name)} is spawned again without a remove")
        if len(self._numbers) - len(self._awaiting_respawn) == limits.UNITS:
            raise line.error(f"there are more than {limits.UNITS:,} units on the map")
        if self._count == limits.TRACE_UNITS:
            raise line.error(f"there are more than {limits.TRACE_UNITS:,} units in all")
        if self._count == len(self.rows):
            self.rows = extended(self.rows, more := self._count + 64)
            self._values = np.pad(self._values, ((0, more), (0, 0)), constant_values=np.nan)
        self._numbers[name], self._count, self._last_ids = self._count, self._count + 1, None
        self._on_map = None
        return self._reset_row(self._count - 1), True

    def _reset_row(self, number: int) -> UnitRow:
        self.rows[number] = _UNKNOWN[0]
        self.rows[number].id = number
        return self.rows[number]

    def remove(self, line: TraceLine) -> None:
        self.row(line).is_leaving = True
        if (name := line.name("id")) in self._numbers:
            self._left[name] = self._numbers.pop(name)
            self._leaving.append(self._left[name])
            self._awaiting_respawn.discard(name)

    def expect_respawns(self) -> None:
        """Starts a reset: a unit that is not spawned again before the next frame is gone."""
        self._awaiting_respawn = set(self._numbers)

    def number(self, value: Any) -> int:
        """Returns the number of the unit with this id, or NONE if it is not on the map."""
        name = name_of(value)
        return NONE if name is None else self._numbers.get(name, self._left.get(name, NONE))

    def row(self, line: TraceLine) -> UnitRow:
        if (number := self.number(line.name("id"))) == NONE:
            raise _absent(line, line.name("id"))
        return self.rows[number]

    def update(self, line: TraceLine) -> None:
        """Takes in a frame. A value that is left out, or null, has not changed."""
        ids, table = self._table_of(line)
        for name, given in zip(self.columns, table.T, strict=True):
            is_given = ~np.isnan(given)
            rows, values = (ids, given) if is_given.all() else (ids[is_given], given[is_given])
            if name in self._fields:
                if np.abs(values).max(initial=0) > FARTHEST:
                    raise line.error(f"a value of {quoted(name)} is beyond ±{FARTHEST:g}")
                self.rows[self._fields[name]][rows] = self._converted(self._fields[name], values)
            elif name != "id":
                self._values[rows, self._plotted.index(name)] = values
        self._drop(self._awaiting_respawn)

    def _drop(self, names: set[str]) -> None:
        while names:
            del self._numbers[names.pop()]
            self._on_map = self._last_ids = None

    def _converted(self, field: str, values: Floats) -> Floats:
        space = self._places.space
        self._places.is_settled |= len(values) > 0
        if field == "facing":
            return -values if space.flip else values
        if field == "radius":
            return np.abs(values) / space.tile_size
        return (space.across if field == "x" else space.down if field == "y" else space.height)(values)

    def _table_of(self, line: TraceLine) -> tuple[Array, Floats]:
        rows, width, id_column = line.items("units"), len(self.columns), self.columns.index("id")
        if set(map(type, rows)) != {list} or set(map(len, rows)) != {width}:
            for row in rows:
                if not isinstance(row, list) or not id_column < len(row) <= width:
                    shape = f"a list of up to {width} values ({', '.join(self.columns)})"
                    raise line.error(f"a row should be {shape}, not {str(row)[:60]}")
                row += [math.nan] * (width - len(row))
        values = list(chain.from_iterable(rows))
        numbers = self._numbers_of(line, values[id_column::width])
        values[id_column::width] = [0] * len(rows)
        with suppress(ValueError, TypeError, OverflowError):
            return numbers, np.array(values, np.float64).reshape(len(rows), width)
        raise line.error("every value in a row but the id should be a number")

    def _numbers_of(self, line: TraceLine, ids: list[Any]) -> Array:
        if self._last_ids is None or self._last_ids[0] != ids:
            numbers = np.array([*map(self.number, ids)], np.int64)
            for row in np.flatnonzero(numbers == NONE)[:1].tolist():
                raise _absent(line, ids[row])
            self._last_ids = ids, numbers
        return self._last_ids[1]

    def snapshot(self) -> tuple[Table[UnitRow], dict[str, Array]]:
        """Returns the rows and the plotted values of a frame. A removed unit is in this frame, but not in the next."""
        if self._on_map is None:
            self._on_map = np.array(sorted([*self._numbers.values(), *self._leaving]), np.int64)
        present = self._on_map[~np.isnan(self.rows["x"][self._on_map] + self.rows["y"][self._on_map])]
        if self._leaving:
            self._leaving, self._left, self._on_map, self._last_ids = [], {}, None, None
        rows: Any = self.rows.view(f"V{self.rows.itemsize}")[present].view(UnitRow.dtype)  # as blocks, which is faster
        return rows, {name: self._values[present, i] for i, name in enumerate(self._plotted)}


def _absent(line: TraceLine, name: Any) -> Exception:
    return line.error(f"unit {quoted(name)} is not on the map: it has no spawn, or was removed")
