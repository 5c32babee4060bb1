"""Finds the units that a text mentions, as in "blocked by #35"."""

import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pathviz.errors import printable
from pathviz.timeline.timeline import Timeline

_MARK = re.compile(r"(?<!\w)#")
_GOES_ON = re.compile(r"\w|[.:/-]\w")  # so "#3" is no mention within "#35", "#3.5" or "#3-b"


class Mention(NamedTuple):
    start: int  # the index of its "#" in the text
    end: int
    unit: int


class _RosterIndex:
    """An index of a roster, which may grow."""

    def __init__(self) -> None:
        self.units: dict[str, int] = {}
        self.lengths: list[int] = []  # of the names, the longest first
        self._count = 0

    def update(self, timeline: Timeline) -> None:
        if added := timeline.roster[self._count :]:
            names = {printable(info.name): unit for unit, info in enumerate(added, self._count)}
            self.units |= names
            self.lengths = sorted({*self.lengths, *map(len, names)} - {0}, reverse=True)
            self._count += len(added)


_NAMES: WeakKeyDictionary[Timeline, _RosterIndex] = WeakKeyDictionary()


def mentions_in(timeline: Timeline, text: str) -> list[Mention]:
    """Returns each "#" that is followed by a unit's id. An id may be any text, so the longest that fits is taken.

    It is not thread-safe.
    """
    (names := _NAMES.setdefault(timeline, _RosterIndex())).update(timeline)
    found: list[Mention] = []
    for mark in _MARK.finditer(text):
        if found and mark.start() < found[-1].end:
            continue
        for end in (mark.end() + length for length in names.lengths if mark.end() + length <= len(text)):
            if (name := text[mark.end() : end]) in names.units and not _GOES_ON.match(text, end):
                found.append(Mention(mark.start(), end, names.units[name]))
                break
    return found
