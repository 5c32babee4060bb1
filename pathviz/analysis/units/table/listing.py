"""Lists the units that match a filter, in the order of one column."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.analysis.units.table.columns import UnitColumn, UnitColumns
from pathviz.analysis.units.table.filtering import apply_filter
from pathviz.analysis.units.table.roster import CodedTexts
from pathviz.errors import printable
from pathviz.records import Array, Ints

PINNED = "pinned"  # a key to sort by, though it is no column
_COLUMNS_IN_VIEW = 8  # a later one that the filter names is moved to the front
MOST_COPIED_LETTERS = 4_000_000  # so that the system's clipboard takes them


class TableQuery(NamedTuple):
    """What decides which rows are listed, and in what order."""

    filter: str = ""
    sorted_by: str = "id"  # a column's key
    is_descending: bool = False


@dataclass(frozen=True, eq=False)
class UnitListing:
    query: TableQuery
    columns: UnitColumns
    shown: list[UnitColumn]  # their values have been worked out
    rows: Ints  # the matching units, in order
    matches: Array  # the same, as a flag for each unit of the roster
    off_the_map: int  # how many of them are
    named: frozenset[str]  # the keys of the columns that the filter names
    mistake: str  # in the filter
    hint: str  # why no unit matches


def list_units(columns: UnitColumns, query: TableQuery, choices: Mapping[str, bool] | None = None) -> UnitListing:
    """Returns the listing. `choices` say which columns the user has shown or hidden, by key."""
    matches, named, mistake, hint = apply_filter(query.filter, columns)
    wanted = {key: column.is_usual for key, column in columns.all.items()} | dict(choices or {})
    shown = [column for key, column in columns.all.items() if wanted[key] or key in named or key == "id"]
    far = [column for column in shown[_COLUMNS_IN_VIEW:] if column.key in named - {"why"}]  # the reason takes the rest
    shown = [shown[0], *far, *(column for column in shown[1:] if column not in far)]
    for column in shown:
        column.values  # noqa: B018 - worked out here, so that the window's thread need not
    rows = _in_order(columns, np.flatnonzero(matches), query)
    off_the_map = len(rows) - int(np.count_nonzero(columns.is_on_map[rows]))
    return UnitListing(query, columns, shown, rows, matches, off_the_map, named, mistake, hint)


def _in_order(columns: UnitColumns, rows: Ints, query: TableQuery) -> Ints:
    """Sorts units by a column, with empty cells last in both directions. Among equals, those on the map come first."""
    by_id, is_absent = _sort_values(columns.all["id"])[rows], ~columns.is_on_map[rows]
    if query.sorted_by == PINNED:
        values = columns.flags[PINNED][rows].astype(np.float64)
    elif query.sorted_by == "id" or query.sorted_by not in columns.all:
        by_id, values = -by_id if query.is_descending else by_id, np.zeros(len(rows))
    else:
        values = _sort_values(columns.all[query.sorted_by])[rows]
    return rows[np.lexsort((by_id, is_absent, -values if query.is_descending else values))]  # NaN sorts last


def _sort_values(column: UnitColumn) -> Array:
    if not isinstance(values := column.values, CodedTexts):
        return values
    return np.where(values.codes == 0, np.nan, values.vocabulary.ranks()[values.codes])


def rows_as_text(shown: list[UnitColumn], units: Iterable[int]) -> tuple[str, int]:
    """Returns a line of headings and a line for each unit, with tabs between cells, and how many units fitted."""
    lines = ["\t".join(printable(column.heading) for column in shown)]
    letters = len(lines[0])
    for unit in units:
        line = "\t".join([printable(column.text(unit)) for column in shown])
        if (letters := letters + len(line) + 1) > MOST_COPIED_LETTERS:
            break
        lines.append(line)
    return "\n".join(lines) + "\n", len(lines) - 1
