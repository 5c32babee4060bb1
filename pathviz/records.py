"""Records: declared once as a class, stored as rows of a numpy array.

    class Circle(Record):
        x: int
        radius: int

    circles = Circle.table(100)
    circles[3].x          # one field of one row: the same compiled, interpreted and to mypy
    circles["radius"]     # a whole column

Rows have no padding, so a table's bytes can be hashed and compared.
"""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, cast, get_args, get_type_hints, overload

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Array = NDArray[Any]

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]

NONE = -1  # in a field that holds an index

Row = TypeVar("Row")
Kind = TypeVar("Kind", bound="Record")


class Table(np.ndarray[Any, Any], Generic[Row]):
    """The static type of an array of records. At run time a table is a plain array."""

    @overload  # type: ignore[override]
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: slice | Array) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key)


class _FastRecord(np.record):  # type: ignore[misc]
    """A row with quick access to its fields. `np.record` raises and catches an exception for each."""

    def __getattribute__(self, name: str) -> Any:
        if name in _NUMPYS_OWN:
            return np.void.__getattribute__(self, name)
        try:
            return _field_of(self, name)
        except (ValueError, IndexError):
            raise AttributeError(f"the record has no field {name!r}") from None


_NUMPYS_OWN, _field_of = frozenset(dir(_FastRecord)), np.void.__getitem__


class Record:
    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        if taken := [name for name in hints if name in _NUMPYS_OWN]:
            raise TypeError(f"{cls.__name__}: numpy's own attributes would hide the fields {taken}")
        cls.dtype = np.dtype((_FastRecord, [(name, _storage(hint)) for name, hint in hints.items()]))

    @classmethod
    def table(cls, rows: int = 1) -> Table[Self]:
        return cast("Table[Self]", np.zeros(rows, cls.dtype))


def _storage(hint: Any) -> Any:
    if extras := get_args(hint):
        return extras[1]
    return np.float64 if hint is float else np.int64


def extended(table: Table[Row], rows: int) -> Table[Row]:
    """Returns a copy with this many blank rows added."""
    longer = np.zeros(len(table) + rows, table.dtype)
    longer[: len(table)] = table
    return cast("Table[Row]", longer)


def joined(kind: type[Kind], tables: Iterable[Table[Kind]]) -> Table[Kind]:
    """Returns the tables end to end, read-only. It joins their bytes, because numpy would copy each field apart."""
    return cast(
        "Table[Kind]",
        np.frombuffer(b"".join(np.ascontiguousarray(table).view(np.uint8).data for table in tables), kind.dtype),
    )


def ranges(starts: Array, lengths: Array) -> Ints:
    """Returns `start, start + 1, ...` for each start and length, joined end to end."""
    before = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - before, lengths) + np.arange(lengths.sum()), np.int64)
