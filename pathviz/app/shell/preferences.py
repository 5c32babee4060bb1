"""What the window remembers from one start to the next, in the user's configuration folder."""

from dataclasses import replace
from pathlib import Path

import platformdirs

from pathviz.app.shell.keys import KeyBindings
from pathviz.app.shell.settings_file import SettingsFile
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.window_file import MOST_RECENT, WindowMemory, read_window_memory, window_memory_text

DEFAULT_SIZE, SMALLEST_SIZE = (1280, 720), (640, 400)  # points
_LONGEST_FOLDER = 40  # letters
_SHARE_OF_SCREEN = 0.92  # which leaves room for a title bar and a task bar


class Preferences:
    def __init__(self) -> None:
        self.folder: Path | None = None  # with none, nothing is read or written
        self.usual_overlays: frozenset[str] = frozenset()  # those that are on for a new user
        self.own_overlays: dict[str, bool] = {}  # those that the user has switched in this window
        self.file = SettingsFile(
            WindowMemory(),
            lambda path, text: (read_window_memory(path, text), []),
            lambda _, memory: window_memory_text(memory),
        )


def config_folder() -> Path:
    return Path(platformdirs.user_config_dir("pathviz"))


def load_preferences(work: Workspace, folder: Path | None) -> None:
    """Reads the user's settings into a new workspace. With no folder, it starts afresh and saves nothing."""
    preferences = work.state(Preferences)
    preferences.folder, preferences.usual_overlays = folder, frozenset(work.viewer.overlays)
    if folder is not None:
        preferences.file.open(folder / "window.yaml")
        work.state(KeyBindings).file.open(folder / "keys.yaml")


def size_to_open(work: Workspace, screen: tuple[int, int]) -> tuple[int, int]:
    """Returns the size that the user last gave the window, made to fit on today's screen."""
    wanted = work.state(Preferences).file.value.size or DEFAULT_SIZE
    width, height = (
        max(side if side <= room else round(room * _SHARE_OF_SCREEN), least)
        for side, room, least in zip(wanted, screen, SMALLEST_SIZE, strict=True)
    )
    return width, height


def remember_size(work: Workspace, size: tuple[int, int]) -> None:
    work.state(Preferences).file.change(lambda memory: replace(memory, size=size))


def recent_files(work: Workspace) -> tuple[Path, ...]:
    return work.state(Preferences).file.value.recent


def folder_text(path: Path) -> str:
    """Returns the end of a file's folder, which is enough to tell two files of one name apart."""
    folder = str(path.parent)
    return folder if len(folder) <= _LONGEST_FOLDER else "..." + folder[-_LONGEST_FOLDER:]


def remember_file(work: Workspace, path: Path) -> None:
    def change(memory: WindowMemory) -> WindowMemory:
        return replace(memory, recent=(path, *(one for one in memory.recent if one != path))[:MOST_RECENT])

    if str(path).isprintable():  # a name that is not valid text cannot be written in YAML
        work.state(Preferences).file.change(change)


def forget_files(work: Workspace) -> None:
    work.state(Preferences).file.change(lambda memory: replace(memory, recent=()))
