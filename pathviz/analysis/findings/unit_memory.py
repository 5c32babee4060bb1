"""What a detector remembers of each unit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, cast

from pathviz.records import Array, Kind, Table, extended


class UnitMemory(Generic[Kind]):
    """A record for each unit of the roster. That of a new unit is all zeros."""

    def __init__(self, kind: type[Kind]) -> None:
        self.table = kind.table(0)

    @contextmanager
    def of(self, ids: Array) -> Iterator[Table[Kind]]:
        """The records of these units, which are in order, to read and change."""
        if len(ids) and ids[-1] >= len(self.table):
            self.table = extended(self.table, int(ids[-1]) + 1 - len(self.table))
        blocks: Array = self.table.view(f"V{self.table.itemsize}")  # which numpy copies whole, and so far faster
        taken = blocks[ids]
        yield cast("Table[Kind]", taken.view(self.table.dtype))
        blocks[ids] = taken
