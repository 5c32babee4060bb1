"""The rows of a log: the matching events, with the matching findings and bookmarks among them.

No list of all the rows is made. A row is found from how many matches each block has, so a listing costs two bytes for
each event that it shows.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pathviz.analysis.event_log.matching import KIND_NUMBERS, Check, EventMatcher, id_test, text_test
from pathviz.records import NONE
from pathviz.timeline.chunked_list import SAME_TIME
from pathviz.timeline.event_index import BLOCK_EVENTS, EventBlock
from pathviz.timeline.event_kinds import KindStyle, kind_style, kinds_of
from pathviz.timeline.event_text import describe
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Event


class LogPlace(NamedTuple):
    """A row's place in the order of the whole log. It stays the same whatever else is listed."""

    time: float
    number: float = math.inf  # an event's number in the index; other rows follow the events of their time
    name: str = ""  # tells other rows of one time apart


class LogRow(NamedTuple):
    place: LogPlace
    kind: KindStyle
    units: tuple[int, ...]  # all that it concerns; the first is its subject, or NONE
    text: str
    event: Event | None = None
    finding: Finding | None = None

    @property
    def time(self) -> float:
        return self.place.time

    @property
    def unit(self) -> int:
        return self.units[0] if self.units else NONE


class LogListing:
    """The rows that match a query, in order of time. `others` are the rows that are not events."""

    def __init__(
        self,
        matcher: EventMatcher,
        blocks: Sequence[EventBlock],
        others: Iterable[LogRow] = (),
        check: Check = lambda: None,
    ) -> None:
        self.matcher, self._timeline = matcher, matcher.timeline
        self._blocks = matcher.matches_in(blocks, check)
        self._before_block = [0, *accumulate(len(block.rows) for block in self._blocks)]
        others = sorted(others, key=lambda row: row.place)
        passing = _passing(matcher, others, check)
        self._others = [row for row in passing if row.kind.name not in matcher.query.hidden_kinds]
        self._other_rows = [self._events_before(row.place) + number for number, row in enumerate(self._others)]
        self.counts = self._count_kinds(others, passing)  # of matches, for each kind that occurs, hidden or not

    def __len__(self) -> int:
        return self._before_block[-1] + len(self._others)

    def __getitem__(self, row: int) -> LogRow:
        if not 0 <= row < len(self):
            raise IndexError(row)
        others = bisect_left(self._other_rows, row)
        if others < len(self._others) and self._other_rows[others] == row:
            return self._others[others]
        number = bisect_right(self._before_block, row - others) - 1
        block = self._blocks[number].block
        at = int(self._blocks[number].rows[row - others - self._before_block[number]])
        place, event = LogPlace(float(block.times[at]), number * BLOCK_EVENTS + at), block.events[at]
        units = (int(event.unit), int(event.other)) if event.other != NONE else (int(event.unit),)
        return LogRow(place, kind_style(self._timeline, event.kind), units, describe(self._timeline, event), event)

    def rows_before(self, place: LogPlace) -> int:
        """Returns how many rows come before a place. That is the number of the row there, if it is listed."""
        return self._events_before(place) + bisect_left(self._others, place, key=lambda row: row.place)

    def rows_until(self, time: float) -> int:
        """Returns how many rows are at or before a time."""
        return self.rows_before(LogPlace(math.nextafter(time + SAME_TIME, math.inf)))

    def _events_before(self, place: LogPlace) -> int:
        if place.number == math.inf:
            number = max(bisect_right(self._blocks, place.time, key=lambda one: one.block.times[0]) - 1, 0)
            at = int(self._blocks[number].block.times.searchsorted(place.time, "right")) if self._blocks else 0
        else:
            number, at = divmod(int(place.number), BLOCK_EVENTS)
        if number >= len(self._blocks):
            return self._before_block[-1]
        return self._before_block[number] + int(self._blocks[number].rows.searchsorted(np.uint16(at)))

    def _count_kinds(self, others: Sequence[LogRow], passing: Sequence[LogRow]) -> dict[KindStyle, int]:
        none = np.zeros(KIND_NUMBERS, np.int64)
        matching = sum((block.matching for block in self._blocks), none)
        occurring = sum((block.occurring for block in self._blocks), none)
        kinds = [kind for kind in kinds_of(self._timeline).values() if occurring[kind]]
        other_counts = Counter(row.kind for row in passing)
        counts = {kind: other_counts[kind] for kind in sorted({row.kind for row in others})}
        return counts | {kind_style(self._timeline, kind): int(matching[kind]) for kind in kinds}


def _passing(matcher: EventMatcher, rows: list[LogRow], check: Check) -> list[LogRow]:
    """Returns the rows that pass a query, whatever their kind. A finding is in a span if it goes on during it."""
    roster, (start, end) = matcher.timeline.roster, matcher.query.span
    rows = [row for row in rows if row.time <= end + SAME_TIME and _end_of(row) >= start - SAME_TIME]
    if matcher.units is not None:
        chosen = set(matcher.units.tolist())
        rows = [row for row in rows if not chosen.isdisjoint(row.units)]
    for term in matcher.query.terms:
        check()
        has, is_in_id, kept = text_test(term), id_test(term), []
        for row in rows:
            units = row.units if term.is_unit else row.units[:1]  # a word is looked for only in what the row shows
            is_found = has(f"{row.kind.name} {row.text}") or any(is_in_id(roster[u].name) for u in units if u != NONE)
            if is_found != term.is_excluded:
                kept.append(row)
        rows = kept
    return rows


def _end_of(row: LogRow) -> float:
    return row.time if row.finding is None else max(row.time, row.finding.end)
