"""Looks up searches in a timeline, for the search inspector."""

from pathviz.records import NONE
from pathviz.timeline.frames import Frame
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline

_LOOK_BACK = 1000  # searches


def latest_search(timeline: Timeline, frame: Frame, unit: int = NONE) -> int:
    """Returns the index of the last search up to this frame, or NONE. If a unit is given, only its searches count."""
    end = timeline.searches.count_until(frame.time)
    for number, search in timeline.searches.backwards(end - _LOOK_BACK, end):
        if _serves(search, unit):
            return number
    row = frame.unit(unit)
    return NONE if row is None or row.path == NONE else timeline.paths[row.path].search


def neighbouring_search(timeline: Timeline, number: int, direction: int, unit: int = NONE) -> int:
    """Returns the index of the next (direction > 0) or previous search, or NONE. A unit limits it to that unit's."""
    searches = timeline.searches
    later = enumerate(searches.span(number + 1, len(searches)), number + 1)
    candidates = later if direction > 0 else searches.backwards(0, number)
    return next((number for number, search in candidates if _serves(search, unit)), NONE)


def _serves(search: SearchRecord, unit: int) -> bool:
    return unit in (NONE, search.unit) or unit in search.others
