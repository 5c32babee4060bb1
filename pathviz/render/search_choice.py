"""Chooses which of a run's searches the map shows. A search covers much of the map, so it must have a reason to."""

from pathviz.records import NONE
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.searches import latest_search
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

JUST_NOW, ON_ITS_WAY = 2, 5  # seconds for which a search is shown unasked: anyone's, and that of a selected unit


def search_to_show(
    timeline: Timeline, frame: Frame, unit: int, *, is_asked_for: bool, shows_anyones: bool, has_finding: bool
) -> int:
    """Returns the index of the search to show for the selected `unit`, or NONE.

    If the user has asked for searches, it is the unit's latest, however old. Otherwise it must be recent, and the unit
    must still be following it. With no unit, `shows_anyones` allows any search that has just run. A picked finding is
    what the user is looking at, so then nothing is shown unasked.
    """
    is_asked_for = is_asked_for and unit != NONE
    if not is_asked_for and (has_finding or (unit == NONE and not shows_anyones)):
        return NONE
    number = latest_search(timeline, frame, unit)
    if number == NONE or is_asked_for:
        return number
    searched = timeline.searches[number].time
    if unit == NONE:
        return number if frame.time - searched <= JUST_NOW else NONE
    return number if frame.time - searched <= ON_ITS_WAY and _is_following(timeline, frame, unit, searched) else NONE


def _is_following(timeline: Timeline, frame: Frame, unit: int, searched: float) -> bool:
    """False if the unit has arrived or been stopped since the search, or has got a path that needed none."""
    if (row := frame.unit(unit)) is None:
        return False
    if row.state in (State.IDLE, State.WORKING, State.HOLDING):
        return frame.time <= searched  # a trace may log the search before the unit sets out
    if row.path == NONE or timeline.engine != REFERENCE_ENGINE:  # a trace need not link its paths to its searches
        return True
    path = timeline.paths[row.path]
    return path.search != NONE or path.time <= searched
