"""Turns a timeline's numbers into columns that pandas and polars take as they are."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pathviz.records import Array, Floats
from pathviz.tables.selection import check_size
from pathviz.timeline.event_text import plain_id
from pathviz.timeline.timeline import Timeline

Columns = dict[str, Array]
_DIGITS = {4: 7, 8: 14}  # that are kept of a float with this many bytes, once it is converted


def texts(values: Iterable[str]) -> Array:
    """Returns a column of texts. Half of a UTF-16 pair is escaped, because polars would refuse it."""
    valid = [text if text.isascii() else text.encode(errors="backslashreplace").decode() for text in values]
    return np.array(valid, object)


def typed(columns: Columns) -> Columns:
    """Returns the columns with each empty one of texts marked as such. polars could not tell it from any object."""
    return {
        name: column if len(column) or column.dtype != object else column.astype(str)
        for name, column in columns.items()
    }


class GrowingTable:
    """Columns that are filled a piece at a time, up to the limit on a table's size.

    They grow in place. Joining the pieces at the end would need twice the memory.
    """

    def __init__(self, advice: str) -> None:
        self._columns: Columns = {}
        self._rows, self._advice = 0, advice

    def add(self, piece: Columns) -> None:
        end = self._rows + max(map(len, piece.values()), default=0)
        check_size(end, len(piece), self._advice)
        for name, values in piece.items():
            column = self._columns.setdefault(name, np.empty(0, values.dtype))
            if len(column) < end:
                column.resize(end + end // 8, refcheck=False)
            column[self._rows : end] = values
        self._rows = end

    def finish(self) -> Columns:
        for column in self._columns.values():
            column.resize(self._rows, refcheck=False)
        return typed(self._columns)


def rounded(values: Array, digits: int, least_size: float = 0) -> Floats:
    """Returns values with this many significant digits. A value below `least_size` has as many decimals as that."""
    with np.errstate(all="ignore"):
        decimals = digits - 1 - np.floor(np.log10(np.fmax(abs(values), least_size)))
        scales = 10.0 ** np.clip(decimals, 0, 22)  # a float has these powers exactly
        return np.asarray(np.rint(values * scales) / scales + 0.0)  # adding 0 turns -0 into 0


class GameTerms:
    """Converts unit numbers, places and lengths to the game's own. Each method takes and returns whole columns.

    Converting to tiles and back leaves errors in the last digits. They are rounded away, so that a logged 0.3 is 0.3.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._space = timeline, timeline.space
        self.id_of = _ids_of([info.name for info in timeline.roster])  # by unit number; NONE gives the id of no unit

    @cached_property
    def text_of(self) -> Array:
        """The timeline's texts by their numbers. NONE gives ""."""
        return texts([*self._timeline.texts, ""])

    @cached_property
    def facts_of(self) -> Columns:
        """The group, type and player of each unit, by its number."""
        roster = self._timeline.roster
        return {name: texts(getattr(info, name) for info in roster) for name in ("group", "type", "player")}

    def lengths(self, tiles: Array) -> Floats:
        return self._cleaned(tiles.astype(float) * self._space.tile_size, tiles)

    def angles(self, radians: Array) -> Floats:
        return rounded(radians.astype(float) * (-1 if self._space.flip else 1), _DIGITS[radians.itemsize])

    def on_ground(self, axis: int, tiles: Array) -> Floats:
        """Returns the coordinates on the first or the second axis of the game's plane."""
        space, is_flipped = self._space, bool(axis and self._space.flip)
        turned = space.rows - tiles.astype(float) if is_flipped else tiles.astype(float)
        size = abs(space.origin[axis]) + is_flipped * space.rows * space.tile_size
        return self._cleaned(space.origin[axis] + turned * space.tile_size, tiles, size)

    def heights(self, tiles: Array) -> Floats:
        space = self._space
        return self._cleaned(space.floor + tiles.astype(float) * space.tile_size, tiles, abs(space.floor))

    def places(self, x: Array, y: Array, height: Array, prefix: str = "") -> Columns:
        """Returns the columns x, y and z, named after the game's own axes."""
        by_axis = {"x": self.on_ground(0, x), self._space.plane[1]: self.on_ground(1, y)}
        return {prefix + axis: by_axis[axis] if axis in by_axis else self.heights(height) for axis in "xyz"}

    def _cleaned(self, values: Floats, source: Array, least_size: float = 0) -> Floats:
        is_exact = self._space.is_ours and not self._space.floor and source.dtype == np.float64
        return values if is_exact else rounded(values, _DIGITS[source.itemsize], least_size)


def _ids_of(names: Sequence[str]) -> Array:
    """Returns the ids as 64-bit integers if all of them fit one such type, and otherwise as texts.

    An extra last entry stands for no unit: -1 or "", unless a unit has that id or the type cannot hold it.
    """
    ids = [*map(plain_id, names)]
    numbers = {one for one in ids if isinstance(one, int)}
    if all(isinstance(one, int) for one in ids):
        for kind, nobody in ((np.int64, -1), (np.uint64, 2**64 - 1)):
            if np.iinfo(kind).min <= min(numbers, default=0) and max(numbers, default=0) <= np.iinfo(kind).max:
                while nobody in numbers:
                    nobody -= 1
                return np.array([*ids, nobody], kind)
    no_name, known = "", set(names)
    while no_name in known:
        no_name += "-"
    return texts([*names, no_name])
