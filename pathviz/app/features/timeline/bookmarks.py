"""Adds bookmarks, changes them, and goes to them."""

from dataclasses import dataclass, field

import numpy as np

from pathviz.app.shell.parts import Dialog, Dock, Panel
from pathviz.app.shell.workspace import Workspace
from pathviz.timeline.timeline import Bookmark
from pathviz.world.ground import Point, Rect

BOOKMARKS = Panel("Bookmarks", Dock.UPPER_RIGHT)
BOOKMARK_NOTE = Dialog("Bookmark", size=(460, 0), position=(0.5, 0.9))
A_MOMENT = 1e-6  # seconds


@dataclass
class BookmarksState:
    edited: Bookmark = field(default_factory=lambda: Bookmark(0))  # in the dialog


def ask_for_note(work: Workspace, mark: Bookmark) -> None:
    work.state(BookmarksState).edited = mark
    work.open_dialog(BOOKMARK_NOTE)


def add_bookmark(work: Workspace) -> None:
    """Bookmarks the playhead, unless it is bookmarked already, and asks for the note."""
    work.playhead.pause()
    marks, time = work.source.bookmarks, work.playhead.time
    new = Bookmark(time, "", work.viewer.unit)
    if (mark := next((one for one in marks if (one.time, one.unit) == (time, new.unit)), new)) is new:
        work.source.set_bookmarks((*marks, new))
    ask_for_note(work, mark)
    work.open_panels.add(BOOKMARKS)


def change_bookmark(work: Workspace, old: Bookmark, new: Bookmark | None) -> None:
    work.source.set_bookmarks((*(mark for mark in work.source.bookmarks if mark != old), *filter(None, [new])))


def go_to_bookmark(work: Workspace, mark: Bookmark) -> None:
    work.playhead.seek(mark.time)
    if 0 <= mark.unit < len(work.timeline.roster):
        work.select(np.array([mark.unit]))
    work.notify(mark.note)


def go_to_remark(work: Workspace, time: float, at: Point | None) -> None:
    work.playhead.seek(time)
    if at is not None:
        work.look_at(Rect(*at).widened(8 * work.scene.metre))


def to_next_bookmark(work: Workspace, direction: int) -> None:
    marks, now = work.source.bookmarks[::direction], work.playhead.time
    if mark := next((mark for mark in marks if (mark.time - now) * direction > A_MOMENT), None):
        go_to_bookmark(work, mark)
    else:
        work.notify(f"There is no {'later' if direction > 0 else 'earlier'} bookmark.")
