"""Draws the dialog that is open, or else the error that is to be shown."""

from collections.abc import Callable, Mapping
from functools import partial

from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.colors import BAD
from pathviz.app.shell.file_picker import FilePicker
from pathviz.app.shell.files import FileDialog
from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.widgets import color_vector, show_text, was_enter_pressed
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError

_ERROR = Dialog("That did not work")


class DialogHost:
    def __init__(self, contents: Mapping[Dialog, Callable[[Workspace], bool]]) -> None:
        self._contents, self._picker = contents, FilePicker()

    def draw(self, work: Workspace) -> None:
        if work.error:
            if _modal(_ERROR, partial(_error, work.error)):
                work.error = ""
        elif (dialog := work.dialog) is not None and _modal(dialog, partial(self._draw_content, work, dialog)):
            work.close_dialog(dialog)

    def _draw_content(self, work: Workspace, dialog: Dialog) -> bool:
        if not isinstance(dialog, FileDialog):
            return self._contents[dialog](work)
        try:
            return self._picker.draw(work, dialog)
        except InputError as error:
            work.show_error(error)
            return True


def _modal(dialog: Dialog, content: Callable[[], bool]) -> bool:
    """Draws a dialog. Returns True if it was closed, by its content or by Esc."""
    viewport, title, size = imgui.get_main_viewport(), dialog.title, ImVec2(*dialog.size)
    if not imgui.is_popup_open(title):
        imgui.open_popup(title)
    place = ImVec2(*dialog.position or (0.5, 0.5))
    imgui.set_next_window_pos(viewport.size * place, imgui.Cond_.always.value, place)
    imgui.set_next_window_size(ImVec2(min(size.x, viewport.size.x - 20), min(size.y, viewport.size.y - 20)))
    dimming = imgui.Col_.modal_window_dim_bg.value
    imgui.push_style_color(
        dimming, color_vector("#00000048") if dialog.position else imgui.get_style_color_vec4(dimming)
    )
    flags = imgui.WindowFlags_.no_resize.value | imgui.WindowFlags_.no_saved_settings.value
    is_open = imgui.begin_popup_modal(title, None, flags)[0]
    imgui.pop_style_color()
    if not is_open:
        return False
    is_closed = content() or (dialog.is_closable and imgui.is_key_pressed(imgui.Key.escape, False))
    if is_closed:
        imgui.close_current_popup()
    imgui.end_popup()
    return is_closed


def _error(message: str) -> bool:
    show_text(message, BAD)
    imgui.spacing()
    is_closed = imgui.button("Close") or was_enter_pressed()
    imgui.same_line()
    if imgui.button("Copy"):
        imgui.set_clipboard_text(message.encode(errors="replace").decode())
    return is_closed
