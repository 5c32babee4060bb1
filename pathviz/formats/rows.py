"""Grids written as rows of characters: the tiles, heights and costs of scenarios, traces and map files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, error_at, quoted
from pathviz.records import Bytes
from pathviz.world.ground import CHEAPEST, DEAREST, SYMBOLS, USUAL_COST, Ground, Terrain

TILES = {symbol: tile for tile, symbol in enumerate(SYMBOLS)}
DIGITS = {str(digit): digit for digit in range(10)}
_COSTS = {str(cost): cost for cost in range(CHEAPEST, DEAREST + 1)} | dict.fromkeys(SYMBOLS, USUAL_COST)
_UNKNOWN = 255

RowError = Callable[[int, str], InputError]  # makes the error for a row's index and a cause


def parse_rows(lines: Sequence[str], symbols: Mapping[str, int], what: str, make_error: RowError) -> Bytes:
    """Returns the grid that the lines spell. Blank lines, and spaces around a row, are ignored."""
    rows = [(index, line.strip()) for index, line in enumerate(lines) if line.strip()]
    if not rows:
        raise make_error(0, f"there are no rows of {what}")
    width = len(rows[0][1])
    if max(width, len(rows)) > limits.MAP_SIDE:
        raise make_error(0, too_large(width, len(rows)))
    table = np.full(256, _UNKNOWN, np.uint8)
    table[[ord(symbol) for symbol in symbols]] = list(symbols.values())
    grid = np.empty((len(rows), width), np.uint8)
    for y, (index, row) in enumerate(rows):
        values = table[np.frombuffer(row.encode("ascii", "replace"), np.uint8)]
        if (values == _UNKNOWN).any():
            x, known = int(values.argmax()), " ".join(symbol for symbol in symbols if not symbol.islower())
            raise make_error(index, f"{quoted(row[x])} at column {x}, row {y} is not one of the {what}: {known}")
        if len(row) != width:
            raise make_error(index, f"this row has {len(row)} {what}, but the first has {width}")
        grid[y] = values
    return grid


def too_large(width: int, height: int) -> str:
    return f"the map is {width}×{height} tiles, over the limit of {limits.MAP_SIDE}×{limits.MAP_SIDE}"


def parse_levels(lines: Sequence[str], tiles: Bytes, make_error: RowError) -> Bytes:
    return _parse_layer(lines, DIGITS, "heights", tiles, make_error)


def parse_costs(lines: Sequence[str], tiles: Bytes, make_error: RowError) -> Bytes:
    """Returns the cost of each tile. A tile symbol means the usual cost, so costs can be drawn on a copy of the map."""
    return _parse_layer(lines, _COSTS, "costs", tiles, make_error)


def _parse_layer(
    lines: Sequence[str], symbols: Mapping[str, int], what: str, tiles: Bytes, make_error: RowError
) -> Bytes:
    layer = parse_rows(lines, symbols, what, make_error)
    if layer.shape != tiles.shape:
        (rows, columns), (height, width) = layer.shape, tiles.shape
        raise make_error(0, f"the {what} are {columns}×{rows}, but the map is {width}×{height}")
    return layer


def format_rows(grid: Bytes, symbols: Mapping[str, int]) -> list[str]:
    letters = np.frombuffer("".join(symbols).encode(), np.uint8)
    return [row.tobytes().decode() for row in letters[grid]]


def looks_like_rows(text: str) -> bool:
    first = text.lstrip()[: limits.MAP_SIDE].partition("\n")[0].strip()
    return bool(first) and set(first) <= set(SYMBOLS) and ":" not in text


def parse_plain_map(path: Path, text: str) -> Ground:
    return Ground(Terrain(parse_rows(text.split("\n"), TILES, "tiles", lambda i, cause: error_at(path, i + 1, cause))))
