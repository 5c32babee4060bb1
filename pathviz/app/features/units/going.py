"""Goes to a unit, at the nearest time at which it is on the map."""

from typing import NamedTuple

from pathviz.analysis.units.history import UnitHistories
from pathviz.app.features.units.figures import history_in
from pathviz.app.shell.workspace import Workspace
from pathviz.records import NONE, Array
from pathviz.timeline.timeline import Timeline


class UnitVisit(NamedTuple):
    unit: int
    time: float


class _Sought(NamedTuple):
    timeline: Timeline
    units: Array
    time: float


class GoingToUnit:
    """The unit to go to, while the run is being read to find out when it is on the map."""

    def __init__(self) -> None:
        self.sought: _Sought | None = None


def nearest_visit(history: UnitHistories, units: Array, time: float) -> UnitVisit | None:
    """Returns whichever of these units is on the map nearest to a time, and when, as far as the history goes."""
    times = ((unit, history.nearest_time(unit, time)) for unit in units.tolist())
    visits = [UnitVisit(unit, nearest) for unit, nearest in times if nearest is not None]
    return min(visits, key=lambda visit: abs(visit.time - time), default=None)


def go_to_nearest(work: Workspace, units: Array) -> None:
    """Goes to one of these units, which have the same id. The playhead moves only if none is on the map now."""
    frame = work.timeline.at(work.playhead.time)
    if len(present := units[frame.rows_of(units) != NONE]):
        work.go_to_unit(int(present[-1]))
    else:
        work.notify(f"Looking for {work.timeline.label(int(units[0]))} in the rest of the run...")
        work.state(GoingToUnit).sought = _Sought(work.timeline, units, frame.time)


def go_when_found(work: Workspace) -> None:
    state = work.state(GoingToUnit)
    if state.sought is None or state.sought.timeline is not work.timeline:
        state.sought = None
        return
    (timeline, units, time), history = state.sought, history_in(work)
    visit, is_all_read = nearest_visit(history, units, time), history.end >= timeline.end
    if visit is None and is_all_read:
        state.sought = None
        work.go_to_unit(int(units[0]))
        work.notify(f"{timeline.label(int(units[0]))} was spawned, but no frame has its position.")
    elif visit is not None and _is_final(history, units, visit, time, is_all_read):
        work.go_to_unit(visit.unit, visit.time)
        what = "comes onto the map" if visit.time > time else "is last on the map"
        work.notify(f"Went to {visit.time:,.2f} s, when {timeline.label(visit.unit)} {what}.")


def _is_final(history: UnitHistories, units: Array, visit: UnitVisit, time: float, is_all_read: bool) -> bool:
    """True if the part of the run that is still to be read cannot have a nearer time."""
    return is_all_read or history.end >= time + (abs(visit.time - time) if len(units) > 1 else 0)


def stop_looking(work: Workspace) -> None:
    work.state(GoingToUnit).sought = None
