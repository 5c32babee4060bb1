"""What the user asks of the log: the terms of a search, the kinds, the units and the span."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from pathviz.errors import printable
from pathviz.timeline.mentions import mentions_in
from pathviz.timeline.timeline import Timeline

MOST_TERMS = 16
_MINUS = re.compile(r"-[^\W\d]|-#")  # so that "-3.5" is a number to look for, and not a word to leave out


class LogTerm(NamedTuple):
    """A word that a row must have, or a unit that it must concern."""

    text: str  # a word in lower case, or a unit's id without its "#"
    is_unit: bool = False
    is_excluded: bool = False  # the row must not have it


@dataclass(frozen=True)
class LogQuery:
    """Selects the rows of a log. A row must pass every part."""

    terms: tuple[LogTerm, ...] = ()
    hidden_kinds: frozenset[str] = frozenset()
    units: bytes | None = None  # an int64 array of those that a row may concern; None for any row
    span: tuple[float, float] = (-math.inf, math.inf)  # with both its ends


def terms_of(timeline: Timeline, typed: str) -> tuple[LogTerm, ...]:
    """Splits a search into terms. An id may have spaces in it, so the run's ids are taken out first."""
    typed, terms, rest, end = printable(typed), [], [], 0
    for mention in mentions_in(timeline, typed):
        before = typed[end : mention.start]
        terms.append(LogTerm(timeline.roster[mention.unit].name, True, before.endswith("-")))
        rest.append(before.removesuffix("-"))
        end = mention.end
    for word in " ".join([*rest, typed[end:]]).casefold().split():
        is_excluded = _MINUS.match(word) is not None
        if (bare := word[is_excluded:].strip('()"')) not in ("", "-", "#"):  # those begin a term that is being typed
            terms.append(LogTerm(bare, False, is_excluded))
    return tuple(dict.fromkeys(terms))[:MOST_TERMS]
