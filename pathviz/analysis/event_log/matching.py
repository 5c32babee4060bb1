"""Tests whole blocks of events against a query.

An event's text is made of a few parts: its kind, its units' ids, its state and its reason. A run has far fewer
different parts than events. So each term is tested once against each part, and the events only look the answers up.
"""

import re
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from pathviz.analysis.event_log.query import LogQuery, LogTerm
from pathviz.records import NONE, Array, Ints, Mask, Table
from pathviz.timeline.chunked_list import SAME_TIME
from pathviz.timeline.event_index import EventBlock
from pathviz.timeline.event_kinds import kinds_of
from pathviz.timeline.event_text import REMOVAL_TEXT, spawn_text
from pathviz.timeline.frames import Event, EventKind, State
from pathviz.timeline.timeline import Timeline

KIND_NUMBERS = 128  # all that an event's `kind` can hold
_AT_ONCE = 20_000  # parts that are tested between two checks of whether to stop
Part = TypeVar("Part")
Check = Callable[[], None]  # may raise, to stop the work


class BlockMatches(NamedTuple):
    block: EventBlock
    rows: Array  # those that match, in order
    matching: Ints  # for each kind, how many would match if it were not hidden
    occurring: Ints  # for each kind, how many the block has


class _PartAnswers(Generic[Part]):
    """The result of a test for each entry of a list that grows. Its last, extra answer is the one for NONE."""

    def __init__(self, parts: Sequence[Part], test: Callable[[Part], object]) -> None:
        self._parts, self._test, self._answers = parts, test, np.zeros(1, bool)

    def of(self, numbers: Array, check: Check) -> Mask:
        while (known := len(self._answers) - 1) <= numbers.max(initial=NONE):
            check()
            more = np.fromiter(map(self._test, self._parts[known : known + _AT_ONCE]), bool)
            self._answers = np.concatenate([self._answers[:-1], more, [False]])
        return self._answers[numbers]


def text_test(term: LogTerm) -> Callable[[str], bool]:
    """Returns a test of whether a text has a term. A text that says "#35" does not have the unit 3."""
    if not term.is_unit:
        return lambda text: term.text in text.casefold()
    mention = re.compile(rf"(?<!\w)#{re.escape(term.text)}(?!\w|[.:/-]\w)")
    return lambda text: mention.search(text) is not None


def id_test(term: LogTerm) -> Callable[[str], bool]:
    """Returns a test of whether a unit with some id is, or has, a term."""
    if term.is_unit:
        return lambda name: name == term.text
    return lambda name: term.text in f"#{name}".casefold()


class _TermMatcher:
    def __init__(self, timeline: Timeline, term: LogTerm) -> None:
        has, is_in_id = text_test(term), id_test(term)
        self._timeline, self._term, self._has = timeline, term, has
        self._in_ids = _PartAnswers(timeline.roster, lambda unit: is_in_id(unit.name))
        self._in_spawns = _PartAnswers(timeline.roster, lambda unit: has(spawn_text(unit)))
        self._in_texts = _PartAnswers(timeline.texts, has)
        self._are_blocked = _PartAnswers(timeline.texts, lambda text: text.endswith("blocked"))
        self._in_states = np.array([has(f"{state.name.lower()}:") for state in State])

    def passes(self, events: Table[Event], check: Check) -> Mask:
        kinds, units, others, whys = (events[name].astype(np.intp) for name in ("kind", "unit", "other", "why"))
        in_kinds = np.zeros(KIND_NUMBERS, bool)
        in_kinds[[kind for name, kind in kinds_of(self._timeline).items() if self._has(name)]] = True
        found = in_kinds[kinds] | self._in_texts.of(whys, check)
        found |= self._in_ids.of(units, check) | self._in_ids.of(others, check)
        if self._in_states.any():
            found |= (kinds == EventKind.STATE) & self._in_states[events["state"]]
        if self._has("by"):  # as in "is blocked by #35"
            found |= (others != NONE) & self._are_blocked.of(whys, check)
        spawns = np.flatnonzero((kinds == EventKind.SPAWN) & (whys == NONE))
        found[spawns] |= self._in_spawns.of(units[spawns], check)
        if self._has(REMOVAL_TEXT):
            found |= (kinds == EventKind.REMOVAL) & (whys == NONE) & (units != NONE)
        return np.asarray(found != self._term.is_excluded)


class EventMatcher:
    """Finds the events that match one query. It remembers each block's result, so a run that grows costs little."""

    def __init__(self, timeline: Timeline, query: LogQuery) -> None:
        self.timeline, self.query = timeline, query
        self.units = None if query.units is None else np.frombuffer(query.units, np.int64)
        self._terms = [_TermMatcher(timeline, term) for term in query.terms]
        self._known: list[BlockMatches] = []

    def matches_in(self, blocks: Sequence[EventBlock], check: Check = lambda: None) -> list[BlockMatches]:
        """Returns the matches of each block of an index."""
        if self._known and self._known[-1].block is not blocks[len(self._known) - 1]:
            self._known.pop()  # the open block has grown
        for block in blocks[len(self._known) :]:
            check()
            self._known.append(self._matches(block, check))
        return self._known[:]

    def _matches(self, block: EventBlock, check: Check) -> BlockMatches:
        (start, end), times = self.query.span, block.times
        first = int(times.searchsorted(start - SAME_TIME))
        events = block.events[first : int(times.searchsorted(end + SAME_TIME, "right"))]
        passes = np.ones(len(events), bool)
        if self.units is not None:
            passes &= np.isin(events["unit"], self.units) | np.isin(events["other"], self.units)
        for term in self._terms:
            passes &= term.passes(events, check)
        is_shown = np.zeros(KIND_NUMBERS, bool)
        is_shown[[kind for name, kind in kinds_of(self.timeline).items() if name not in self.query.hidden_kinds]] = True
        kinds = events["kind"].astype(np.intp)
        rows = (np.flatnonzero(passes & is_shown[kinds]) + first).astype(np.uint16)
        matching, occurring = (
            np.bincount(one, minlength=KIND_NUMBERS) for one in (kinds[passes], block.events["kind"])
        )
        return BlockMatches(block, rows, matching, occurring)
