"""The file picker."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.outputs import files_in_use
from pathviz.app.widgets import DIM, NOTICE, as_label, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.files import SUFFIXES
from pathviz.formats.output import Output, Target, WouldReplaceError, check_outputs

Targets = Callable[[Path], list[Target]]  # gives the files that are written if this path is picked
_MOST_ENTRIES = 2000


def entries_of(folder: Path, suffixes: Sequence[str] = SUFFIXES) -> list[tuple[Path, bool]]:
    """Its folders and then its files of these kinds, each with whether it is a folder."""
    entries = []
    with suppress(OSError), os.scandir(folder) as found:
        entries = [(Path(entry), entry.is_dir()) for entry in found if not entry.name.startswith(".")]
    wanted = [(path, is_folder) for path, is_folder in entries if is_folder or path.suffix.lower() in suffixes]
    return sorted(wanted, key=lambda entry: (not entry[1], entry[0].name.lower()))[:_MOST_ENTRIES]


class Purpose(NamedTuple):
    """What a file is picked for."""

    title: str
    verb: str
    suffixes: Sequence[str]
    use: Callable[..., None]  # is given the path to open, or an Output for each of the targets
    name: str = ""  # to offer, for a file that is to be written
    targets: Targets | None = None  # None for a file that is to be opened
    saves_open_file: bool = False  # then, and only then, the open file itself may be replaced


def one_file(kind: FileKind) -> Targets:
    """Returns the `targets` of a purpose that writes only the file that is picked."""
    return lambda path: [Target(path, kind)]


class _Question(NamedTuple):
    """Whether to replace a file."""

    text: str
    picked: Path


class Picker:
    def __init__(self) -> None:
        self._folder: Path | None = None
        self._own_folder: Path | None = None
        self._entries: list[tuple[Path, bool]] = []
        self._suffixes: Sequence[str] = ()
        self._typed = ""
        self._question: _Question | None = None

    def draw(self, work: Workspace, purpose: Purpose) -> bool:
        """Returns whether it is finished with."""
        if imgui.is_window_appearing():
            self._suffixes, self._question = purpose.suffixes, None
            is_elsewhere, self._own_folder = work.own_folder != self._own_folder, work.own_folder
            self._enter((work.own_folder if is_elsewhere else self._folder) or Path.cwd(), purpose.name)
        assert self._folder is not None
        if imgui.button(f"{icons.ICON_FA_ARROW_UP}  Up"):
            self._enter(self._folder.parent, self._typed * bool(purpose.name))
        imgui.same_line()
        say(str(self._folder), DIM)
        chosen = self._list()
        if self._question is not None:
            return self._confirm(work, purpose, self._question)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-140)
        flags = imgui.InputTextFlags_.enter_returns_true.value | imgui.InputTextFlags_.auto_select_all.value
        entered, self._typed = imgui.input_text_with_hint("##path", "or type a path", self._typed, flags)
        tooltip("A name in this folder, or any path")
        imgui.same_line()
        if (imgui.button(purpose.verb) or entered) and self._typed.strip():
            chosen = self._folder / os.path.expanduser(self._typed.strip().strip("\"'"))  # noqa: PTH111 (Path's raises)
            self._typed = purpose.name
        imgui.same_line()
        return imgui.button("Cancel") or (chosen is not None and self._take(work, purpose, chosen))

    def _take(self, work: Workspace, purpose: Purpose, path: Path) -> bool:
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises)
            self._enter(path, self._typed if purpose.name else "")
            return False
        if purpose.targets is None:
            purpose.use(path)
            return True
        if path.suffix.lower() not in purpose.suffixes:
            path = path.with_name(path.name + purpose.suffixes[0])
        try:
            outputs = _outputs(work, purpose, path, force=False)
        except WouldReplaceError as error:
            self._question = _Question(f"{error.path.name[:40]}: {error.cause}.", path)
            return False
        if existing := next(filter(os.path.exists, outputs), None):
            self._question = _Question(f"{existing.name[:40]} exists.", path)
            return False
        purpose.use(*outputs)
        return True

    def _confirm(self, work: Workspace, purpose: Purpose, question: _Question) -> bool:
        say(question.text, NOTICE)
        if is_replaced := imgui.button("Replace it"):
            purpose.use(*_outputs(work, purpose, question.picked, force=True))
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
            say(f"No folders here, and no {' '.join(self._suffixes)} files.", DIM)
        imgui.end_child()
        return chosen


def _outputs(work: Workspace, purpose: Purpose, path: Path, force: bool) -> list[Output]:
    assert purpose.targets is not None
    inputs, targets = files_in_use(work), purpose.targets(path)
    kind = targets[0].replaces
    if purpose.saves_open_file and kind is not None and work.path.is_file() and kind.recognises(work.path):
        inputs = [file for file in inputs if file != work.path]
    return check_outputs(targets, inputs, force)
