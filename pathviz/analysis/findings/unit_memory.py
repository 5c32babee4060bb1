"""The per-unit state that a detector keeps between checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, cast

from pathviz.records import Array, Kind, Table, extended


class UnitMemory(Generic[Kind]):
    """A record for each unit of the roster. A new unit's record is all zeros."""

    def __init__(self, kind: type[Kind]) -> None:
        self.table = kind.table(0)

    @contextmanager
    def of(self, ids: Array) -> Iterator[Table[Kind]]:
        """Yields a copy of these units' records, and writes it back afterwards. The ids must be sorted."""
        if len(ids) and ids[-1] >= len(self.table):
            self.table = extended(self.table, int(ids[-1]) + 1 - len(self.table))
        blocks: Array = self.table.view(f"V{self.table.itemsize}")  # numpy copies raw bytes far faster than records
        taken = blocks[ids]
        yield cast("Table[Kind]", taken.view(self.table.dtype))
        blocks[ids] = taken
