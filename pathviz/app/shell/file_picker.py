"""The file picker."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.shell.colors import DIM, NOTICE
from pathviz.app.shell.files import FileDialog, entries_of, files_in_use
from pathviz.app.shell.widgets import as_label, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.output import Output, WouldReplaceError, check_outputs


class _ReplaceQuestion(NamedTuple):
    text: str
    picked: Path


class FilePicker:
    def __init__(self) -> None:
        self._folder: Path | None = None
        self._own_folder: Path | None = None
        self._entries: list[tuple[Path, bool]] = []
        self._suffixes: Sequence[str] = ()
        self._typed = ""
        self._question: _ReplaceQuestion | None = None

    def draw(self, work: Workspace, dialog: FileDialog) -> bool:
        """Draws the picker. Returns True when it should close."""
        if imgui.is_window_appearing():
            self._suffixes, self._question = dialog.suffixes, None
            is_elsewhere, self._own_folder = work.own_folder != self._own_folder, work.own_folder
            self._enter((work.own_folder if is_elsewhere else self._folder) or Path.cwd(), dialog.name)
        assert self._folder is not None
        if imgui.button(f"{icons.ICON_FA_ARROW_UP}  Up"):
            self._enter(self._folder.parent, self._typed if dialog.name else "")
        imgui.same_line()
        show_text(str(self._folder), DIM)
        chosen = self._list()
        if self._question is not None:
            return self._confirm(work, dialog, self._question)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-140)
        flags = imgui.InputTextFlags_.enter_returns_true.value | imgui.InputTextFlags_.auto_select_all.value
        entered, self._typed = imgui.input_text_with_hint("##path", "or type a path", self._typed, flags)
        tooltip("A name in this folder, or any path")
        imgui.same_line()
        if (imgui.button(dialog.verb) or entered) and self._typed.strip():
            chosen = self._folder / os.path.expanduser(self._typed.strip().strip("\"'"))  # noqa: PTH111 (Path's raises)
            self._typed = dialog.name
        imgui.same_line()
        return imgui.button("Cancel") or (chosen is not None and self._take(work, dialog, chosen))

    def _take(self, work: Workspace, dialog: FileDialog, path: Path) -> bool:
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises)
            self._enter(path, self._typed if dialog.name else "")
            return False
        if dialog.targets is None:
            dialog.use(path)
            return True
        if path.suffix.lower() not in dialog.suffixes:
            path = path.with_name(path.name + dialog.suffixes[0])
        try:
            outputs = _outputs(work, dialog, path, force=False)
        except WouldReplaceError as error:
            self._question = _ReplaceQuestion(f"{error.path.name[:40]}: {error.cause}.", path)
            return False
        if existing := next(filter(os.path.exists, outputs), None):
            self._question = _ReplaceQuestion(f"{existing.name[:40]} exists.", path)
            return False
        dialog.use(*outputs)
        return True

    def _confirm(self, work: Workspace, dialog: FileDialog, question: _ReplaceQuestion) -> bool:
        show_text(question.text, NOTICE)
        if is_replaced := imgui.button("Replace it"):
            dialog.use(*_outputs(work, dialog, question.picked, force=True))
        imgui.same_line()
        if imgui.button("Choose another name"):
            self._question = None
        return is_replaced

    def _enter(self, folder: Path, typed: str) -> None:
        self._folder, self._entries, self._typed = folder, entries_of(folder, self._suffixes), typed

    def _list(self) -> Path | None:
        chosen = None
        footer = imgui.get_frame_height_with_spacing() * (1 if self._question is None else 2)
        imgui.begin_child("entries", ImVec2(0, -footer), imgui.ChildFlags_.borders.value)
        for path, is_folder in self._entries:
            icon = icons.ICON_FA_FOLDER if is_folder else icons.ICON_FA_FILE
            if imgui.selectable(
                f"{icon}  {as_label(path.name)}", False, imgui.SelectableFlags_.no_auto_close_popups.value
            )[0]:
                chosen = path
        if not self._entries:
            show_text(f"No folders here, and no {' '.join(self._suffixes)} files.", DIM)
        imgui.end_child()
        return chosen


def _outputs(work: Workspace, dialog: FileDialog, path: Path, force: bool) -> list[Output]:
    assert dialog.targets is not None
    inputs, targets = files_in_use(work), dialog.targets(path)
    kind = targets[0].replaces
    if dialog.saves_open_file and kind is not None and work.path.is_file() and kind.recognises(work.path):
        inputs = [file for file in inputs if file != work.path]
    return check_outputs(targets, inputs, force)
