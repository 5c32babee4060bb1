"""Grids of numbers, from a .npy file or a CSV, and the rules for which values block."""

import warnings
from pathlib import Path
from tokenize import TokenError

import numpy as np

from pathviz.errors import error_at, file_errors, printable
from pathviz.formats.maps import rasters
from pathviz.formats.maps.choices import Choices, Guess, GuessAnswer, Imported, sentences
from pathviz.formats.maps.format import BinaryFormat
from pathviz.formats.maps.options import MapOptions, option_text
from pathviz.formats.maps.values import is_among
from pathviz.records import Array, Mask

_NPY = b"\x93NUMPY"
_MASK_KEYS = ("heightmap", "threshold", "blocked", "invert", "unknown", "coarsen")
_KEYS = (*_MASK_KEYS, "sea_level")
_OCCUPIED = 100  # in a ROS OccupancyGrid, where -1 is unknown


def looks_like_npy(path: Path, start: bytes) -> bool:
    return start.startswith(_NPY) or path.suffix.lower() == ".npy"


def read_npy(path: Path, options: MapOptions) -> Imported:
    """Reads a .npy file. It is memory-mapped, so that its size is checked first. Objects are never unpickled."""
    with file_errors(path), warnings.catch_warnings(action="ignore"):
        try:
            stored = np.lib.format.open_memmap(path, "r")
        except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, TokenError) as error:
            cause = "it is cut off" if "mmap length" in str(error) else printable(str(error)[:200])
            raise error_at(path, None, f"this is no .npy array of numbers: {cause}") from None
    if stored.dtype.kind not in "biuf":
        raise error_at(path, None, f"the array holds {printable(str(stored.dtype)[:60])}, and a map needs numbers")
    values = stored.squeeze() if stored.ndim > 2 else stored
    if values.ndim != 2:
        raise error_at(path, None, f"the array has the shape {stored.shape}, and a map needs (rows, columns)")
    rasters.check_size(path, values.shape[1], values.shape[0], options)
    with np.errstate(all="ignore"):
        return read_grid(path, np.array(values, np.float32 if values.itemsize < 4 else np.float64), options)


def read_grid(path: Path, values: Array, options: MapOptions, note: str = "") -> Imported:
    options.check(path, "a grid", _KEYS)
    numbers = values[np.isfinite(values)]
    low, high = (float(numbers.min()), float(numbers.max())) if numbers.size else (0, 0)
    is_whole = bool((numbers == np.rint(numbers)).all())
    is_settled = rasters.says_how_to_read(options) or _is_plain(values, numbers, low, high)
    guesses = () if is_settled else (_which_values_block(low, high, is_whole),)
    if rasters.wants_heights(options, bool(guesses) and not is_whole and not 0 <= low <= high <= 1):
        return rasters.heightmap(path, values, options, _KEYS, "cells", guesses, note)
    options.check(path, "a grid that is no heightmap", _MASK_KEYS)
    unknown = np.isnan(values)
    if options.blocked is not None and options.threshold is not None:
        raise error_at(path, None, 'give either "threshold" or "blocked", and not both')
    if options.blocked is not None:
        blocked = is_among(values, options.blocked)
        rule = f"the values {option_text(options.blocked)}" if options.blocked else "no values"
    else:
        is_occupancy = (low, high) == (-1, _OCCUPIED) and bool((values == 0).any())
        unknown |= (values == -1) & is_occupancy
        usual = _OCCUPIED / 2 if is_occupancy else None if is_whole or not 0 <= low <= high <= 1 else 0.5
        blocked, rule = _blocked_values(values, usual if options.threshold is None else options.threshold, low, high)
    blocks = options.unknown != "open"
    summary = sentences(
        f"a grid: {rule} {'are open, and the rest block' if options.invert else 'block'}",
        f"its {unknown.sum():,} unknown cells {'block' if blocks else 'are open'}" if unknown.any() else "",
        note,
        rasters.coarseness(options, "cells"),
    )
    ground = rasters.ground_of(np.where(unknown, blocks, blocked ^ bool(options.invert)), options)
    keys = tuple(key for key in _KEYS if key != "unknown" or unknown.any())
    return Imported(ground, Choices(summary, keys, MapOptions(heightmap=False).over(options), guesses=guesses))


def _is_plain(values: Array, numbers: Array, low: float, high: float) -> bool:
    """True if the values leave no doubt of what blocks. `numbers` are those that are finite."""
    if low == high:
        return low in (-1, 0, 1) or bool(np.isinf(values).any())
    is_at_an_end = (numbers == low) | (numbers == high)
    if (low, high) == (-1, _OCCUPIED) and (numbers == 0).any():
        return bool((is_at_an_end | (numbers == 0)).mean() > 0.5)
    return low in (-1, 0) and high >= 1 and high.is_integer() and bool(is_at_an_end.all())


def _which_values_block(low: float, high: float, is_whole: bool) -> Guess:
    middle = float(np.ceil(low / 2 + high / 2)) if is_whole else low / 2 + high / 2
    held = f"only the value {low:g}" if low == high else f"values from {low:g} to {high:g}"
    return Guess(
        f"this grid has {held}, so pathviz cannot tell which of them block, or whether they are heights",
        (
            GuessAnswer(
                "blocked",
                f"{middle:g}-{high:g}" if middle < high else f"{high:g}",
                "or another list of the values that block",
            ),
            GuessAnswer("threshold", f"{middle:g}", "if all values from there up block"),
            GuessAnswer("heightmap", True, "if they are heights"),
            GuessAnswer("blocked", "none", "if nothing blocks"),
        ),
    )


def _blocked_values(values: Array, threshold: float | None, low: float, high: float) -> tuple[Mask, str]:
    """Returns the blocked cells, and the rule in words.

    With no threshold, one value is open: 0, or the -1 with which Tiled exports an empty cell, or the lowest cost.
    """
    if threshold is not None:
        return values >= np.float64(threshold), f"values from {threshold:g} up"
    is_binary = low == high == 1 and not np.isinf(values).any()
    empty = -1 if low == -1 else 0 if is_binary or (values == 0).any() else low
    return values != empty, f"values other than {empty:g}"


FORMAT = BinaryFormat((".npy",), looks_like_npy, read_npy)
