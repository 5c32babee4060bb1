"""The facts about units that never change, as columns with a row for each unit of the roster."""

import json
import math
import threading
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pathviz.analysis.units.table.vocabulary import Vocabulary
from pathviz.records import Floats, Ints
from pathviz.timeline.timeline import Timeline, UnitInfo

FACTS = ("name", "type", "team", "player", "group", "domain", "origin")  # fields of `UnitInfo`
MOST_EXTRAS = 64  # different keys of spawn events that become columns
_LONGEST_EXTRA = 200  # letters of a list or an object
_LARGEST_EXACT = 2**53  # a larger whole number, such as a handle, would lose digits as a float


class CodedTexts(NamedTuple):
    codes: Ints
    vocabulary: Vocabulary

    def text(self, row: int) -> str:
        return self.vocabulary.texts[int(self.codes[row])]


class ExtraColumn(NamedTuple):
    texts: CodedTexts
    numbers: Floats | None  # None unless all its values are numbers


class RosterColumns(NamedTuple):
    size: int
    facts: dict[str, CodedTexts]
    extras: dict[str, ExtraColumn]


_known: WeakKeyDictionary[Timeline, RosterColumns] = WeakKeyDictionary()
_lock = threading.Lock()


def roster_columns(timeline: Timeline) -> RosterColumns:
    """Returns the columns of the roster as it is now. It reads only the units that are new, but call it in a job."""
    with _lock:
        old = _known.get(timeline) or RosterColumns(0, {fact: _blank(0) for fact in FACTS}, {})
        if not (new := timeline.roster[old.size :]):
            return old
        facts = {fact: _with(texts, [getattr(info, fact) for info in new]) for fact, texts in old.facts.items()}
        keys = [*dict.fromkeys([*old.extras, *(key for info in new for key in info.extras)])][:MOST_EXTRAS]
        extras = {key: _with_extras(old.extras.get(key), old.size, key, new) for key in keys}
        columns = _known[timeline] = RosterColumns(old.size + len(new), facts, extras)
        return columns


def _blank(rows: int) -> CodedTexts:
    return CodedTexts(np.zeros(rows, np.int64), Vocabulary())


def _with(column: CodedTexts, texts: list[str]) -> CodedTexts:
    return CodedTexts(np.append(column.codes, column.vocabulary.codes_of(texts)), column.vocabulary)


def _with_extras(column: ExtraColumn | None, rows: int, key: str, new: list[UnitInfo]) -> ExtraColumn:
    texts, numbers = column or (_blank(rows), np.full(rows, np.nan))
    values = [info.extras.get(key) for info in new]
    if numbers is not None and all(map(_is_number_or_none, values)):
        numbers = np.append(numbers, np.array([math.nan if value is None else value for value in values], np.float64))
    else:
        numbers = None
    return ExtraColumn(_with(texts, [*map(_text_of, values)]), numbers)


def _is_number_or_none(value: object) -> bool:
    return value is None or type(value) is float or (type(value) is int and abs(value) <= _LARGEST_EXACT)


def _text_of(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)[:_LONGEST_EXTRA]
