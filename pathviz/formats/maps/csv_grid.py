"""A grid as a spreadsheet or a script saves it: a row a line, and a number or a tile's symbol a cell."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pathviz import limits
from pathviz.errors import error_at, quoted
from pathviz.formats.maps import rasters
from pathviz.formats.maps.choices import Choices, Imported, named, sentences
from pathviz.formats.maps.format import TextFormat
from pathviz.formats.maps.grids import read_grid
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.rows import TILES
from pathviz.records import Array, Floats
from pathviz.world.ground import Ground, Terrain, Tile

SUFFIXES = (".csv", ".tsv")
_OTHER_SUFFIXES = (".yaml", ".yml", ".map", ".grid", ".json")
_OCTILE = re.compile(r"type\s+octile", re.IGNORECASE)
_SEPARATORS = "\t;|,"  # the comma is last, since beside another it is a decimal point
_CONTENT = re.compile(r'[^\s,;|"]')
_NUMBERS = re.compile(r'[-+.,;|" \t]*[0-9][-+.0-9eE,;|" \t]*')
_YAML_KEY = re.compile(r"""^[ \t]*["']?(map|format|params|events)["']?[ \t]*:""", re.MULTILINE)
_WORDS = {"false": 0.0, "true": 1.0}
_SYMBOLS = {symbol.lower(): float(tile) for symbol, tile in TILES.items()} | {"@": float(Tile.ROCK)}
_MOST_TITLES = 32  # lines above the grid
_LONGEST_ROW = 32 * rasters.LONGEST_SIDE  # letters
_TALLEST = 4  # times its width, for a grid with words for a header
_SHORTEST_COUNT = 4  # a shorter run of 0, 1, 2 ... is taken for values, and not for labels


class _GridRow(NamedTuple):
    line: int
    cells: list[str]


def looks_like_grid(path: Path, text: str) -> bool:
    if path.suffix.lower() in SUFFIXES:
        return not _OCTILE.search(text[:1000])
    has_only_numbers = _NUMBERS.fullmatch(text.rstrip()[-1000:].rpartition("\n")[2])
    return bool(has_only_numbers) and path.suffix.lower() not in _OTHER_SUFFIXES and not _YAML_KEY.search(text)


def read_csv(path: Path, text: str, options: MapOptions, _links: Links) -> Imported:
    lines = list(_lines(path, text))
    separator = _separator([line for _, line in lines])
    rows = (_GridRow(number, _cells(path, number, line, separator)) for number, line in lines)
    first, header = _first_row(path, rows)
    has_corner = header is not None and (not header.cells[0] or _is_column_numbering(header))
    has_labels = has_corner and header is not None and len(header.cells) == len(first.cells)
    if header is not None:
        _refuse_table(path, header, len(lines))
    has_symbols = first.cells[-1].lower() in _SYMBOLS
    rasters.check_size(path, len(first.cells) - has_labels, 1, options)
    values = np.array([_values(path, row, first, has_labels, has_symbols) for row in chain([first], rows)])
    note = f"it starts on line {first.line}" if first.line != lines[0][0] else ""
    if has_labels:
        note += ", after a column of labels"
    if not has_symbols:
        values, note = _without_numbering(values, header is not None and not has_labels, note)
    rasters.check_size(path, values.shape[1], values.shape[0], options)
    if not has_symbols:
        return read_grid(path, values, options, note)
    options.check(path, "a grid of tiles' symbols")
    choices = Choices(sentences("a grid of tiles' symbols", note), (), options)
    return Imported(Ground(Terrain(values.astype(np.uint8))), choices)


def _lines(path: Path, text: str) -> Iterator[tuple[int, str]]:
    """Yields the lines that have more than separators on them, with their numbers."""
    end, number, count = 0, 1, 0
    while found := _CONTENT.search(text, end):
        start = text.rfind("\n", 0, found.start()) + 1
        number, count = number + text.count("\n", end, start), count + 1
        end = text.find("\n", start) % (len(text) + 1)
        if count > rasters.LONGEST_SIDE + _MOST_TITLES or end - start > _LONGEST_ROW:
            raise error_at(path, number, f"the grid is over the limit of {limits.MAP_SIDE}×{limits.MAP_SIDE} tiles")
        yield number, text[start:end]


def _separator(lines: list[str]) -> str | None:
    """Returns the separator of most of the last few lines, which cannot be titles. None means white space."""
    votes = Counter(next((mark for mark in _SEPARATORS if _divides(mark, line)), None) for line in lines[:-6:-1])
    return max(votes, key=votes.__getitem__, default=None)


def _divides(mark: str, line: str) -> bool:
    if mark == "\t":
        return mark in line.strip() and not re.search(r"[,;|] *\t|\t *[,;|]", line.strip())
    return mark in line


def _cells(path: Path, number: int, line: str, separator: str | None) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if separator else line.split()
    except csv.Error as error:
        raise error_at(path, number, f"this is not valid CSV: {error}") from None
    cells = [*map(str.strip, cells)]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    is_unseparated = separator is None and len(cells) == 1 and re.fullmatch(r"[0-9]{2,}|[.,~#T@]+", cells[0])
    return list(cells[0]) if is_unseparated else cells


def _first_row(path: Path, rows: Iterator[_GridRow]) -> tuple[_GridRow, _GridRow | None]:
    """Returns the first row of values, and the line above it if that is wide enough to be a header.

    A line with more words than values is a title.
    """
    above = None
    for row, _ in zip(rows, range(_MOST_TITLES), strict=False):
        are_values = [_value(cell, False) is not None or cell.lower() in _SYMBOLS for cell in row.cells if cell]
        is_comment = row.cells[0].split()[:1] == ["#"] and not all(cell.lower() in _SYMBOLS for cell in row.cells)
        if 2 * sum(are_values) > len(are_values) and not is_comment and not _is_column_numbering(row):
            return row, above if above is not None and len(above.cells) >= len(row.cells) else None
        above = row if len(row.cells) > 1 and not is_comment else None
    raise error_at(path, None, "there is no grid of numbers here, nor a trace with the columns time, id, x and y")


def _is_column_numbering(row: _GridRow) -> bool:
    """True if the row numbers the columns after a corner cell, as pandas writes it."""
    numbers = [_value(cell, False) for cell in row.cells]
    return numbers[0] is None and _counts_up(numbers[1:], _SHORTEST_COUNT - (not row.cells[0]))


def _refuse_table(path: Path, header: _GridRow, height: int) -> None:
    """Refuses a list of points or a log, which would otherwise be read as a meaningless map."""
    names = [cell.lower() for cell in header.cells]
    has_places = "x" in names and "y" in names and "w" not in names  # a spreadsheet's letters have those too
    is_long = height > _TALLEST * len(names) and sum(name.isalpha() and len(name) > 2 for name in names) > 1
    if has_places or is_long:
        cause = f"this is a table with the columns {named(header.cells)}, and no grid"
        raise error_at(path, header.line, f"{cause}. A trace has the columns time, id, x and y")


def _value(cell: str, is_symbol: bool) -> float | None:
    if is_symbol or cell.lower() in _WORDS:
        return (_SYMBOLS if is_symbol else _WORDS).get(cell.lower())
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _values(path: Path, row: _GridRow, first: _GridRow, has_labels: bool, has_symbols: bool) -> Floats:
    if len(row.cells) != len(first.cells):
        cause = f"this row has {len(row.cells)} cells, but the one on line {first.line} has {len(first.cells)}"
        raise error_at(path, row.line, cause)
    cells = row.cells[has_labels:]
    known = {cell: _value(cell, has_symbols) for cell in dict.fromkeys(cells)}
    if None in known.values():
        cell = next(cell for cell, value in known.items() if value is None)
        wanted = f"one of the tiles: {' '.join(TILES)}" if has_symbols else "a number"
        found = quoted(cell) if cell else "empty"
        raise error_at(path, row.line, f"cell {cells.index(cell) + has_labels + 1} is {found}, and should be {wanted}")
    return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))


def _counts_up(values: list[float | None], shortest: int = _SHORTEST_COUNT) -> bool:
    return len(values) >= shortest and values in (list(range(len(values))), list(range(1, len(values) + 1)))


def _without_numbering(values: Array, has_header: bool, note: str) -> tuple[Array, str]:
    """Drops a first row or column that only numbers the others, and adds that to the note.

    In a grid of many different values it is kept, because it could be values itself.
    """
    if min(values.shape) < 2:
        return values, note
    is_plain = not np.isin(values[1:, 1:], (values[1:, 1:].min(), values[1:, 1:].max()), invert=True).any()
    has_row = is_plain and not has_header and _counts_up(values[0].tolist())
    has_column = (is_plain or has_header) and _counts_up(values[int(has_row) :, 0].tolist())
    if has_row or has_column:
        skipped = "row and column" if has_row and has_column else "row" if has_row else "column"
        note = "; ".join(filter(None, [note, f"the numbering in its first {skipped} is left out"]))
    return values[int(has_row) :, int(has_column) :], note


FORMAT = TextFormat(SUFFIXES, looks_like_grid, read_csv)
