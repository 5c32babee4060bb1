"""The file picker."""

import os
from contextlib import suppress
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.widgets import DIM, as_label, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.errors import printable
from pathviz.formats.files import SUFFIXES

_MOST_ENTRIES = 2000


def entries_of(folder: Path) -> list[tuple[Path, bool]]:
    """Its folders and then the files that we may be able to open, each with whether it is a folder."""
    entries = []
    with suppress(OSError), os.scandir(folder) as found:
        entries = [(Path(entry), entry.is_dir()) for entry in found if not entry.name.startswith(".")]
    wanted = [(path, is_folder) for path, is_folder in entries if is_folder or path.suffix.lower() in SUFFIXES]
    return sorted(wanted, key=lambda entry: (not entry[1], entry[0].name.lower()))[:_MOST_ENTRIES]


class Picker:
    def __init__(self) -> None:
        self._folder: Path | None = None
        self._entries: list[tuple[Path, bool]] = []
        self._typed = ""

    def draw(self, work: Workspace) -> bool:
        """Returns whether it is finished with."""
        if imgui.is_window_appearing():
            self._enter(self._folder or work.own_folder or Path.cwd())
        assert self._folder is not None
        if imgui.button(f"{icons.ICON_FA_ARROW_UP}  Up"):
            self._enter(self._folder.parent)
        imgui.same_line()
        say(str(self._folder), DIM)
        chosen = self._list()
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-120)
        entered, self._typed = imgui.input_text_with_hint(
            "##path", "or type a path", self._typed, imgui.InputTextFlags_.enter_returns_true.value
        )
        tooltip("A scenario, a map or a trace. Files can also be dropped on the window.")
        imgui.same_line()
        if (imgui.button("Open") or entered) and self._typed.strip():
            chosen = self._folder / os.path.expanduser(self._typed.strip().strip("\"'"))  # noqa: PTH111 (Path's raises)
        imgui.same_line()
        if imgui.button("Cancel"):
            return True
        if chosen is not None and os.path.isdir(chosen):  # noqa: PTH112 (Path's raises)
            self._enter(chosen)
        elif chosen is not None:
            work.open(chosen)
            return True
        return False

    def _enter(self, folder: Path) -> None:
        self._folder, self._entries, self._typed = folder, entries_of(folder), ""

    def _list(self) -> Path | None:
        chosen = None
        imgui.begin_child("entries", ImVec2(0, -imgui.get_frame_height_with_spacing()), imgui.ChildFlags_.borders.value)
        for path, is_folder in self._entries:
            icon = icons.ICON_FA_FOLDER if is_folder else icons.ICON_FA_FILE
            if imgui.selectable(
                f"{icon}  {as_label(path.name)}", False, imgui.SelectableFlags_.no_auto_close_popups.value
            )[0]:
                chosen = path
        if not self._entries:
            say(f"No folders here, and no {printable(' '.join(SUFFIXES))} files.", DIM)
        imgui.end_child()
        return chosen
