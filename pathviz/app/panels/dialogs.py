"""What comes up over the window: errors, the help panel and the file picker."""

from collections.abc import Callable
from itertools import groupby

from imgui_bundle import ImVec2, imgui

from pathviz.app.actions import ACTIONS, MOUSE
from pathviz.app.panels.picker import Picker
from pathviz.app.widgets import BAD, facts, say
from pathviz.app.workspace import Workspace

_HELP_COLUMNS = (("Mouse", "File", "Help"), ("Run", "Tools"), ("Search",), ("View",))


_SPELT = {".": "Period", ",": "Comma", "-": "Minus", "=": "Equals"}


class Dialogs:
    def __init__(self) -> None:
        self._picker = Picker()

    def draw(self, work: Workspace) -> None:
        if work.error:
            if _modal("That did not work", ImVec2(620, 0), lambda: _error(work.error)):
                work.error = ""
        elif (work.dialog == "open" and _modal("Open a file", ImVec2(620, 440), lambda: self._picker.draw(work))) or (
            work.dialog == "keys" and _modal("Keys and mouse", ImVec2(1040, 0), _keys)
        ):
            work.dialog = ""


def _modal(title: str, size: ImVec2, content: Callable[[], bool]) -> bool:
    """Returns whether it was closed, by its content or by Esc."""
    viewport = imgui.get_main_viewport()
    if not imgui.is_popup_open(title):
        imgui.open_popup(title)
    imgui.set_next_window_pos(viewport.get_center(), imgui.Cond_.always.value, ImVec2(0.5, 0.5))
    imgui.set_next_window_size(ImVec2(min(size.x, viewport.size.x - 20), min(size.y, viewport.size.y - 20)))
    if not imgui.begin_popup_modal(
        title, None, imgui.WindowFlags_.no_resize.value | imgui.WindowFlags_.no_saved_settings.value
    )[0]:
        return False
    is_closed = content() or imgui.is_key_pressed(imgui.Key.escape, False)
    if is_closed:
        imgui.close_current_popup()
    imgui.end_popup()
    return is_closed


def _error(message: str) -> bool:
    say(message, BAD)
    imgui.spacing()
    is_closed = imgui.button("Close") or (
        imgui.is_key_pressed(imgui.Key.enter, False) and not imgui.is_window_appearing()
    )
    imgui.same_line()
    if imgui.button("Copy"):
        imgui.set_clipboard_text(message.encode(errors="replace").decode())
    return is_closed


def _keys() -> bool:
    sections = {
        menu: [(_SPELT.get(a.key, a.key), a.label.rstrip(".")) for a in actions]
        for menu, actions in groupby(ACTIONS.values(), lambda a: a.menu)
    }
    sections["Mouse"] = list(MOUSE)
    if imgui.begin_table("keys", len(_HELP_COLUMNS)):
        for column in _HELP_COLUMNS:
            imgui.table_setup_column(
                column[0], imgui.TableColumnFlags_.width_stretch.value, 1.5 if "Mouse" in column else 1
            )
        for column in _HELP_COLUMNS:
            imgui.table_next_column()
            for title in column:
                imgui.separator_text(title)
                facts(title, sections[title])
        imgui.end_table()
    return imgui.button("Close")
