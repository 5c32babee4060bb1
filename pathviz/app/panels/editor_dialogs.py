"""The editor's dialogs: a new map, saving, a file that has changed on disk, and quitting with unsaved edits."""

from functools import partial

from imgui_bundle import ImVec2, imgui

from pathviz import limits
from pathviz.app.editor import saving
from pathviz.app.editor.saving import CHANGED_DIALOG, NEW_DIALOG, QUIT_DIALOG, SAVE_DIALOG
from pathviz.app.panels.dialogs import modal
from pathviz.app.panels.picker import Picker, Purpose, one_file
from pathviz.app.widgets import DIM, choose, say, toggle, tooltip
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats import file_kinds
from pathviz.formats.scenario.script import TILE_NAMES


class EditorDialogs:
    def __init__(self) -> None:
        self._picker, self._size, self._tile = Picker(), {"Width": 32, "Height": 24}, "land"
        self._dialogs = {
            NEW_DIALOG: ("New map", ImVec2(330, 0), self._new_map),
            SAVE_DIALOG: ("Save as scenario", ImVec2(620, 440), self._save),
            QUIT_DIALOG: ("Unsaved edits", ImVec2(420, 0), _quit),
            CHANGED_DIALOG: ("The file has changed", ImVec2(460, 0), _changed_on_disk),
        }

    def is_up(self, work: Workspace) -> bool:
        return work.dialog in self._dialogs and not work.error

    def draw(self, work: Workspace) -> None:
        title, size, content = self._dialogs[name := work.dialog]
        if modal(title, size, partial(content, work)) and work.dialog == name:
            work.dialog, work.options.editor.quits_when_saved = "", False

    def _new_map(self, work: Workspace) -> bool:
        for name, side in self._size.items():
            imgui.set_next_item_width(140)
            self._size[name] = min(max(imgui.input_int(name, side)[1], 1), limits.MAP_SIDE)
            tooltip(f"In tiles, up to {limits.MAP_SIDE}")
        self._tile = choose("filling", self._tile, TILE_NAMES, 140, "What every tile is to begin with") or self._tile
        imgui.same_line(0, 4)
        say("Filled with")
        say("The edge of a map is a wall.", DIM)
        if is_made := toggle("Create", is_on=True):
            saving.new_map(work, self._size["Width"], self._size["Height"], TILE_NAMES[self._tile])
        tooltip("It takes the place of the open file")
        return _cancel() or is_made

    def _save(self, work: Workspace) -> bool:
        name, targets = f"{work.path.stem}.yaml", one_file(file_kinds.SCENARIO_OR_MAP)
        purpose = Purpose("", "Save", (".yaml", ".yml"), partial(saving.save_as, work), name, targets, True)
        try:
            return self._picker.draw(work, purpose)
        except InputError as error:
            work.complain(error)
            return True


def _changed_on_disk(work: Workspace) -> bool:
    say(f"{work.path.name} was changed on disk, and the version in this window does not have those changes.")
    imgui.spacing()
    if wants_other_name := toggle("Save under another name", is_on=True):
        work.dialog = SAVE_DIALOG
    tooltip("Keeps both versions")
    imgui.same_line()
    if is_replaced := imgui.button("Save over the changes"):
        saving.replace_changed_file(work)
    tooltip("The changes on disk are lost")
    return _cancel() or wants_other_name or is_replaced


def _quit(work: Workspace) -> bool:
    whose = work.path.name if len(work.futures.all) == 1 else f"Future {work.future.letter} of {work.path.name}"
    say(f"{whose} has edits that are not saved.")
    imgui.spacing()
    if is_saved := toggle("Save and quit", is_on=True):
        work.options.editor.quits_when_saved = True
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
