"""The editor's dialogs: a new map, a file that has changed on disk, and quitting with unsaved edits."""

from imgui_bundle import imgui

from pathviz import limits
from pathviz.app.features.editor import saving
from pathviz.app.features.editor.state import EditorState
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import dropdown, show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.scenario.script import TILE_NAMES


class NewMapDialog:
    def __init__(self) -> None:
        self._size, self._tile = {"Width": 32, "Height": 24}, "land"

    def __call__(self, work: Workspace) -> bool:
        for name, side in self._size.items():
            imgui.set_next_item_width(140)
            self._size[name] = min(max(imgui.input_int(name, side)[1], 1), limits.MAP_SIDE)
            tooltip(f"In tiles, up to {limits.MAP_SIDE}")
        self._tile = dropdown("filling", self._tile, TILE_NAMES, 140, "What every tile is to begin with") or self._tile
        imgui.same_line(0, 4)
        show_text("Filled with")
        show_text("The edge of a map is a wall.", DIM)
        if is_made := toggle("Create", is_on=True):
            saving.new_map(work, self._size["Width"], self._size["Height"], TILE_NAMES[self._tile])
        tooltip("It takes the place of the open file")
        return _cancel() or is_made


def changed_on_disk_dialog(work: Workspace) -> bool:
    show_text(f"{work.path.name} was changed on disk, and the version in this window does not have those changes.")
    imgui.spacing()
    if wants_other_name := toggle("Save under another name", is_on=True):
        saving.ask_for_name(work)
    tooltip("Keeps both versions")
    imgui.same_line()
    if is_replaced := imgui.button("Save over the changes"):
        saving.replace_changed_file(work)
    tooltip("The changes on disk are lost")
    return _cancel() or wants_other_name or is_replaced


def unsaved_edits_dialog(work: Workspace) -> bool:
    whose = work.path.name if len(work.branches.all) == 1 else f"Future {work.branch.letter} of {work.path.name}"
    show_text(f"{whose} has edits that are not saved.")
    imgui.spacing()
    if is_saved := toggle("Save and quit", is_on=True):
        work.state(EditorState).quits_when_saved = True
        saving.save(work)
    tooltip("Saves to the open scenario file. If there is none, it asks for a name")
    imgui.same_line()
    if is_discarded := imgui.button("Discard and quit"):
        saving.discard_and_quit(work)
    tooltip("They cannot be brought back")
    return _cancel() or is_saved or is_discarded


def _cancel() -> bool:
    imgui.same_line()
    is_pressed = imgui.button("Cancel")
    tooltip("Go back, with nothing changed (Esc)")
    return is_pressed
