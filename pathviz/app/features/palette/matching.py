"""Finds the palette's entries for what was typed. It forgives the order of words, short forms and small mistakes."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from pathviz.app.features.palette.entries import PaletteEntry

_LEAST_LIKENESS = 0.75  # of a mistyped word to the right one
_FILLERS = ("show", "hide", "toggle", "switch", "the", "a", "an", "to", "of", "on", "off", "open")  # need not match
_MOST_WORDS = 8


def matches(query: str, entries: Sequence[PaletteEntry], used: Sequence[str] = ()) -> list[PaletteEntry]:
    """Returns the entries that fit, the best first. `used` has the ids of those last run, which win a tie."""
    recency = {id: number for number, id in enumerate(used)}
    scored = [(_score(query, entry) if query.strip() else 1, entry) for entry in entries]
    ranked = sorted(scored, key=lambda one: (-one[0], bool(one[1].why_not), recency.get(one[1].id, len(used))))
    return [entry for score, entry in ranked if score]


def _score(query: str, entry: PaletteEntry) -> float:
    """Returns 0 for an entry that does not fit. A word counts most in the title, and least in the help."""
    if "".join(query.lower().split()) == entry.key.lower() and len(entry.key) > 1:
        return float("inf")
    words, title, total = _words(query)[:_MOST_WORDS], _words(entry.title), 0.0
    for word in words:
        fit = max(_fit(word, title), 0.6 * _fit(word, _words(f"{entry.place} {entry.words}")))
        if not fit and len(word) > 3 and any(one.startswith(word) for one in _words(entry.help)):
            fit = 0.1
        if not fit and word not in _FILLERS:
            return 0
        total += fit
    return total and total + 0.3 * sum(any(one.startswith(word) for word in words) for one in title) / (len(title) or 1)


@lru_cache(2048)
def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


def _fit(typed: str, words: tuple[str, ...]) -> float:
    """Returns how well one typed word fits a text, from 0 to 1."""
    if typed in words:
        return 1
    if any(word.startswith(typed) for word in words):
        return 0.9
    if len(typed) > 1 and "".join(word[0] for word in words).startswith(typed):
        return 0.55
    if len(typed) > 2 and typed in "".join(words):
        return 0.7
    return 0.5 * max((_likeness(typed, word) for word in words), default=0)


@lru_cache(8192)
def _likeness(typed: str, word: str) -> float:
    """Returns over 0 if the typed letters are a short form of the word, or nearly the word or its start."""
    if len(typed) < 3 or typed[0] not in word[:2]:
        return 0
    letters = iter(word)
    if typed[0] == word[0] and all(letter in letters for letter in typed):
        return _LEAST_LIKENESS
    ratio = max(SequenceMatcher(None, typed, one).ratio() for one in (word, word[: max(len(typed), 5)]))
    return ratio if len(typed) > 3 and ratio >= _LEAST_LIKENESS else 0
