"""Finds the units whose ids are like a typed text."""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.units.table.roster import roster_columns
from pathviz.records import Ints
from pathviz.timeline.timeline import Timeline


class IdMatch(NamedTuple):
    name: str
    units: Ints  # several, if the game has given the id again after a unit left


class IdMatches(NamedTuple):
    best: list[IdMatch]
    total: int


def ids_like(timeline: Timeline, typed: str, most: int) -> IdMatches:
    """Returns the id that was typed, then those that start with it, then those that contain it. A "#" is optional."""
    codes, vocabulary = roster_columns(timeline).facts["name"]
    typed = typed.strip()
    bare = typed.removeprefix("#")
    folded = bare.casefold()
    found = np.flatnonzero(vocabulary.passing(("id has", folded), lambda text: folded in text.casefold()))
    found = found[np.isin(found, codes)]
    found = found[np.argsort(vocabulary.ranks()[found])]

    def nearness(code: int) -> int:
        text = vocabulary.texts[code]
        if text in (bare, typed):
            return int(text != bare)
        return 2 if text.casefold() == folded else 3 if text.casefold().startswith(folded) else 4

    best = sorted(found.tolist(), key=nearness)[:most]
    return IdMatches([IdMatch(vocabulary.texts[code], np.flatnonzero(codes == code)) for code in best], len(found))
