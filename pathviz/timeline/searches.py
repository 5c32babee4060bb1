"""Finding the search that a user would want to look at."""

from bisect import bisect_right

from pathviz.records import NONE
from pathviz.timeline.frames import Frame
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline

_LOOK_BACK = 5000  # searches


def latest_search(timeline: Timeline, frame: Frame, unit: int = NONE) -> SearchRecord | None:
    """The last search up to this frame; or the last that served one unit."""
    searches = timeline.searches
    end = bisect_right(searches, frame.time + 1e-9, key=lambda search: search.time)
    if unit == NONE:
        return searches[end - 1] if end else None
    for search in reversed(searches[max(end - _LOOK_BACK, 0) : end]):
        if search.unit == unit or unit in search.others:
            return search
    row = frame.unit(unit)
    behind_its_path = NONE if row is None or row.path == NONE else timeline.paths.searches[row.path]
    return None if behind_its_path == NONE else searches[behind_its_path]
