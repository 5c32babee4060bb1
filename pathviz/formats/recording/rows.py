"""The unit rows of consecutive frames, as columns of changes. Nothing is rounded.

Each column is a table with a row for each frame and a column for each unit. Its first row is stored as it is. For the
rest, a position stores how each step differs from the step before, and any other value the bits that flipped. So a
unit that stands, or walks straight, is all zeros. Flips are stored only for the units that have any.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from pathviz import limits
from pathviz.formats.recording.bundles import as_fixed, as_tiles, require
from pathviz.records import Array, Table, joined
from pathviz.timeline.frames import UnitRow, unknown_rows

_COLUMNS = [name for name in UnitRow.dtype.names or () if name != "id"]
_POSITIONS = ("x", "y")
PRESENCE = ("id", "present", "is_leaving", "is_leaving.units")  # the arrays that say which units come and go


def encode_rows(frames: Sequence[Table[UnitRow]]) -> dict[str, Array]:
    rows, ids = joined(UnitRow, frames), frames[0]["id"]
    arrays: dict[str, Array] = {}
    if all(len(frame) == len(ids) for frame in frames) and (rows["id"].reshape(len(frames), len(ids)) == ids).all():
        table: Array = rows.reshape(len(frames), len(ids))
    else:
        ids, which = np.unique(rows["id"], return_inverse=True)
        present = np.zeros((len(frames), len(ids)), bool)
        present[np.repeat(np.arange(len(frames)), [len(frame) for frame in frames]), which] = True
        table, arrays["present"] = np.zeros(present.shape, UnitRow.dtype), present.view(np.uint8)
        _as_blocks(table)[present] = _as_blocks(rows)
    first, *later = table.view(np.uint8)
    ever_flipped = np.zeros_like(first)
    for frame in later:
        ever_flipped |= frame ^ first
    for name in _COLUMNS:
        arrays |= _encode_turns(name, table[name]) or _encode_flips(
            name, table[name], ever_flipped.view(UnitRow.dtype)[name]
        )
    return arrays | {"id": ids}


def _encode_turns(name: str, column: Array) -> dict[str, Array]:
    """Returns the arrays for a position column that fixed point can hold, and {} for any other column."""
    if name not in _POSITIONS or (fixed := as_fixed(column.copy())).dtype.kind == "f":
        return {}
    turns: Array = np.subtract(fixed[1:], fixed[:-1], dtype=np.int64)
    turns[1:] -= turns[:-1].copy()
    folded = (turns << 1) ^ (turns >> 63)  # 0, -1, 1, -2 ... as 0, 1, 2, 3 ...
    return {name: fixed[0], f"{name}.turns": folded.astype(np.min_scalar_type(folded.max(initial=0))).T}


def _encode_flips(name: str, column: Array, ever_flipped: Array) -> dict[str, Array]:
    as_bits = f"u{column.itemsize}"
    if not len(units := np.flatnonzero(ever_flipped.view(as_bits))):
        return {name: column[0]}
    bits = column.view(as_bits).T[units]
    return {name: column[0], f"{name}.units": units.astype(np.int32), f"{name}.flips": bits[:, 1:] ^ bits[:, :-1]}


def decode_rows(arrays: Mapping[str, Array], count: int) -> list[Table[UnitRow]]:
    """Returns the rows of `count` frames. A column that the file lacks is unknown, and an extra one is ignored."""
    first = unknown_rows(len(arrays["id"]))
    require(count * first.nbytes <= limits.RECORD_BYTES, "the number of positions")
    known = [name for name in ("id", *_COLUMNS) if name in arrays]
    for name in known:
        first[name] = as_tiles(arrays[name]) if name in _POSITIONS else arrays[name]
    table = np.tile(_as_blocks(first), (count, 1)).view(UnitRow.dtype)
    for name in known:
        if (folded := arrays.get(f"{name}.turns")) is not None:
            turns = (folded.T >> 1).astype(np.int64) ^ -(folded.T & 1).astype(np.int64)
            table[name][1:] = as_tiles(arrays[name] + turns.cumsum(axis=0).cumsum(axis=0))
        elif (flips := arrays.get(f"{name}.flips")) is not None:
            require(((units := arrays[f"{name}.units"]) >= 0) & (units < len(first)), "a unit that changes")
            bits = arrays[name].view(flips.dtype)[units] ^ np.bitwise_xor.accumulate(flips.T, axis=0)
            table[name][1:, units] = bits.view(arrays[name].dtype)
    if "present" not in arrays:
        return list(table)
    pairs = zip(_as_blocks(table), arrays["present"] != 0, strict=True)
    return [rows[present].view(UnitRow.dtype) for rows, present in pairs]


def steady_units(arrays: Mapping[str, Array]) -> Array | None:
    """Returns the ids of the units if every frame has the same ones and none is leaving, and otherwise None."""
    has_changes = "present" in arrays or "is_leaving.units" in arrays or np.any(arrays.get("is_leaving", 0))
    return None if has_changes else arrays["id"]


def _as_blocks(rows: Array) -> Array:
    """Returns a view of the rows without fields, which numpy copies faster."""
    return rows.view(f"V{rows.itemsize}")
