"""A small part of a table's rows, from which its ground and its unit of time are worked out."""

import random
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from pathviz.records import Floats

_TRACKS, _TRACK_ROWS, _SCATTERED = 50, 1000, 1000

Row = TypeVar("Row")


class RowSample(Generic[Row]):
    """Keeps the first rows of the first units, and a fixed number of rows from all over the table."""

    def __init__(self, read: Callable[[Row], list[float]]) -> None:
        """`read` gives a row's time, x, y and z."""
        self._read, self._random, self._count = read, random.Random(0), 0
        self._tracks: dict[str, list[Row]] = {}
        self._scattered: list[Row] = []

    def add(self, unit: str, row: Row) -> None:
        track = self._tracks.setdefault(unit, []) if len(self._tracks) < _TRACKS else self._tracks.get(unit)
        if track is not None and len(track) < _TRACK_ROWS:
            track.append(row)
        self._count += 1
        if self._count <= _SCATTERED:
            self._scattered.append(row)
        elif (slot := int(self._random.random() * self._count)) < _SCATTERED:
            self._scattered[slot] = row

    def tracks(self) -> list[Floats]:
        """Returns a table of time, x, y and z for each unit, in order of time."""
        tables = (self._table(rows) for rows in self._tracks.values())
        return [table[np.argsort(table[:, 0])] for table in tables if len(table)]

    def places(self) -> Floats:
        """Returns a table of x, y and z."""
        return self._table(self._scattered)[:, 1:]

    def _table(self, rows: list[Row]) -> Floats:
        table = np.array([*map(self._read, rows)], np.float64).reshape(-1, 4)
        table[:, np.isnan(table).all(axis=0)] = 0  # an axis with no values is like one that is not there
        return np.asarray(table[(np.abs(table) < 1e30).all(axis=1)])
