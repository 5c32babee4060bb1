"""Writing tables as CSV."""

import csv
from collections.abc import Iterable, Mapping
from typing import Any

from pathviz.formats.output import Output, replacing

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Output, columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns))
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value: Any) -> Any:
    """Returns a value as a cell. Text that a spreadsheet would run as a formula gets a quote before it."""
    value = "; ".join(value) if isinstance(value, list) else value
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value
