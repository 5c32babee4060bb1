"""The bookmarks of the future that is shown, and the dialog for a note."""

from dataclasses import replace

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.app import travel
from pathviz.app.widgets import DIM, say, tooltip
from pathviz.app.workspace import Workspace

_MOST_REMARKS = 500


def bookmarks_panel(work: Workspace) -> None:
    if not work.source.bookmarks:
        say("Press M to bookmark a tick, with a note and the selected unit.", DIM)
    for number, mark in enumerate(work.source.bookmarks):
        if imgui.small_button(f"{mark.time:.2f} s###mark {number}"):
            travel.go_to_bookmark(work, mark)
        tooltip("Go there")
        imgui.same_line(0, 3)
        if imgui.small_button(f"{icons.ICON_FA_PEN}###edit {number}"):
            work.bookmark_to_edit, work.dialog = mark, "bookmark"
        tooltip("Change its note, or remove it")
        imgui.same_line()
        unit = f"{work.timeline.label(mark.unit)}  " if 0 <= mark.unit < len(work.timeline.roster) else ""
        say(f"{unit}{mark.note}")
    if remarks := work.timeline.remarks[-_MOST_REMARKS:]:
        imgui.separator_text("Said in the room")
    for number, remark in enumerate(remarks):
        if imgui.small_button(f"{remark.time:.2f} s###remark {number}"):
            travel.go_to_remark(work, remark.time, remark.at)
        tooltip("Go there")
        imgui.same_line()
        say(str(remark))


class NoteDialog:
    def __init__(self) -> None:
        self._note = ""

    def __call__(self, work: Workspace) -> bool:
        mark = work.bookmark_to_edit
        say(f"A note for {mark.time:g} s", DIM)
        if imgui.is_window_appearing():
            self._note = mark.note
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        entered, self._note = imgui.input_text("##note", self._note, imgui.InputTextFlags_.enter_returns_true.value)
        is_kept = imgui.button("Keep") or entered
        imgui.same_line()
        if (is_removed := imgui.button("Remove")) or is_kept:
            travel.change_bookmark(work, mark, None if is_removed else replace(mark, note=self._note.strip()))
        return is_kept or is_removed
