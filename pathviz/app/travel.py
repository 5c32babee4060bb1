"""Getting about in time: bookmarks, loops, and a unit's events and searches."""

import math

import numpy as np

from pathviz.app.workspace import Workspace
from pathviz.records import NONE
from pathviz.timeline.event_text import with_subject
from pathviz.timeline.searches import neighbouring_search
from pathviz.timeline.timeline import Bookmark
from pathviz.world.ground import Point, Rect

_A_MOMENT = 1e-6  # seconds
_LOOP_SECONDS = 5


def to_event(work: Workspace, direction: int) -> None:
    """Of the selected unit; with none, to a change of the ground or the parameters."""
    timeline, now, unit = work.timeline, work.scene.frame.time, work.viewer.unit
    span = (now, math.inf) if direction > 0 else (-math.inf, now - _A_MOMENT)
    if found := next(timeline.story(unit, *span, backwards=direction < 0), None):
        work.playhead.seek(found[0])
        work.tell(with_subject(timeline, found[1]))
    elif unit == NONE:
        work.tell("Select a unit, to go through its events.")
    else:
        work.tell(f"{timeline.label(unit)} has no {'later' if direction > 0 else 'earlier'} event that is recorded.")


def to_search(work: Workspace, direction: int) -> None:
    timeline, viewer = work.timeline, work.viewer
    is_shown = work.scene.search is not None and viewer.probe is None
    here = viewer.search_number if is_shown else timeline.searches.count_until(work.scene.frame.time) - (direction > 0)
    number = neighbouring_search(timeline, here, direction, viewer.unit)
    if number == NONE or timeline.searches[number].time > timeline.end:
        work.tell(f"There is no {'later' if direction > 0 else 'earlier'} search.")
    else:
        show_search(work, number)


def show_search(work: Workspace, number: int) -> None:
    work.playhead.seek(work.timeline.searches[number].time)
    work.viewer.pin_search(work.timeline, number)
    work.viewer.overlays.add("search")
    work.is_search_playing, work.panel_to_show = False, "Search"


def add_bookmark(work: Workspace) -> None:
    """It is there at once, and its note is asked for. One that is there already has its note changed."""
    work.playhead.pause()
    marks, time = work.source.bookmarks, work.playhead.time
    new = Bookmark(time, "", work.viewer.unit)
    if (mark := next((one for one in marks if (one.time, one.unit) == (time, new.unit)), new)) is new:
        work.source.set_bookmarks((*marks, new))
    work.bookmark_to_edit, work.dialog = mark, "bookmark"
    work.open_panels.add("Bookmarks")


def change_bookmark(work: Workspace, old: Bookmark, new: Bookmark | None) -> None:
    work.source.set_bookmarks((*(mark for mark in work.source.bookmarks if mark != old), *filter(None, [new])))


def go_to_bookmark(work: Workspace, mark: Bookmark) -> None:
    work.playhead.seek(mark.time)
    if 0 <= mark.unit < len(work.timeline.roster):
        work.select(np.array([mark.unit]))
    work.tell(mark.note)


def go_to_remark(work: Workspace, time: float, at: Point | None) -> None:
    work.playhead.seek(time)
    if at is not None:
        work.look_at(Rect(at[0] - 12, at[1] - 8, 24, 16))


def to_bookmark(work: Workspace, direction: int) -> None:
    marks, now = work.source.bookmarks[::direction], work.playhead.time
    if mark := next((mark for mark in marks if (mark.time - now) * direction > _A_MOMENT), None):
        go_to_bookmark(work, mark)
    else:
        work.tell(f"There is no {'later' if direction > 0 else 'earlier'} bookmark.")


def set_loop(work: Workspace, start: float, end: float) -> None:
    timeline = work.timeline
    start, end = (timeline.at(time).time if time <= timeline.end else time for time in sorted((start, end)))
    work.playhead.loop = (start, end) if end > start else None


def loop_from_here(work: Workspace) -> None:
    now, loop = work.playhead.time, work.playhead.loop
    set_loop(work, now, loop[1] if loop and loop[1] > now else now + _LOOP_SECONDS)


def loop_to_here(work: Workspace) -> None:
    now, loop = work.playhead.time, work.playhead.loop
    set_loop(work, loop[0] if loop and loop[0] < now else now - _LOOP_SECONDS, now)


def switch_loop(work: Workspace) -> None:
    """A new one is of the seconds that led up to the playhead."""
    if work.playhead.loop:
        work.playhead.loop = None
    elif work.playhead.time - work.timeline.start < 1:
        loop_from_here(work)
    else:
        loop_to_here(work)
