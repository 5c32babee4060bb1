"""The Bookmarks panel, and the dialog for a bookmark's note."""

from dataclasses import replace

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.app.features.timeline.bookmarks import (
    BookmarksState,
    ask_for_note,
    change_bookmark,
    go_to_bookmark,
    go_to_remark,
)
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.widgets import show_text, tooltip
from pathviz.app.shell.workspace import Workspace

_MOST_REMARKS = 500


def bookmarks_panel(work: Workspace) -> None:
    if not work.source.bookmarks:
        show_text(f"{key_of(work, 'bookmarks.add')} bookmarks a tick, with a note and the selected unit.", DIM)
    for number, mark in enumerate(work.source.bookmarks):
        if imgui.small_button(f"{mark.time:.2f} s###mark {number}"):
            go_to_bookmark(work, mark)
        tooltip("Go there")
        imgui.same_line(0, 3)
        if imgui.small_button(f"{icons.ICON_FA_PEN}###edit {number}"):
            ask_for_note(work, mark)
        tooltip("Change its note, or remove it")
        imgui.same_line()
        unit = f"{work.timeline.label(mark.unit)}  " if 0 <= mark.unit < len(work.timeline.roster) else ""
        show_text(f"{unit}{mark.note}")
    if remarks := work.timeline.remarks[-_MOST_REMARKS:]:
        imgui.separator_text("Said in the room")
    for number, remark in enumerate(remarks):
        if imgui.small_button(f"{remark.time:.2f} s###remark {number}"):
            go_to_remark(work, remark.time, remark.at)
        tooltip("Go there")
        imgui.same_line()
        show_text(str(remark))


class NoteDialog:
    def __init__(self) -> None:
        self._note = ""

    def __call__(self, work: Workspace) -> bool:
        mark = work.state(BookmarksState).edited
        show_text(f"A note for {mark.time:g} s", DIM)
        if imgui.is_window_appearing():
            self._note = mark.note
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        entered, self._note = imgui.input_text("##note", self._note, imgui.InputTextFlags_.enter_returns_true.value)
        is_kept = imgui.button("Keep") or entered
        imgui.same_line()
        if (is_removed := imgui.button("Remove")) or is_kept:
            change_bookmark(work, mark, None if is_removed else replace(mark, note=self._note.strip()))
        return is_kept or is_removed
