"""Asking for a file to open or to write, and which files may not be written over."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.files import SUFFIXES
from pathviz.formats.output import Target
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN

YAML = (".yaml", ".yml")
Targets = Callable[[Path], list[Target]]  # gives the files that are written if this path is picked
_MOST_ENTRIES = 2000


@dataclass(frozen=True, eq=False)
class FileDialog(Dialog):
    """The file picker, set up for one purpose."""

    verb: str
    suffixes: Sequence[str]
    use: Callable[..., None]  # is given the path to open, or an Output for each of the targets
    name: str = ""  # to offer, for a file that is to be written
    targets: Targets | None = None  # None for a file that is to be opened
    saves_open_file: bool = False  # then, and only then, the open file itself may be replaced
    size: tuple[int, int] = field(default=(620, 440), kw_only=True)


def ask_where_to_save(
    work: Workspace,
    title: str,
    ending: str,
    kind: FileKind | Targets,
    write: Callable[..., None],
    verb: str = "Save",
    suffixes: Sequence[str] = (),
    saves_open_file: bool = False,
) -> None:
    """Opens the file picker, offering the run's name plus `ending`. Then it calls `write(work, *outputs)`."""
    stem = work.source.name if work.branch.letter == "A" else f"{work.source.name}-{work.branch.letter}"
    suffix = "." + ending.rpartition(".")[2]
    suffixes = suffixes or (YAML if suffix in YAML else (suffix,))
    targets = one_file(kind) if isinstance(kind, FileKind) else kind
    work.open_dialog(FileDialog(title, verb, suffixes, partial(write, work), stem + ending, targets, saves_open_file))


def one_file(kind: FileKind) -> Targets:
    """Returns the `targets` of a dialog that writes only the file that is picked."""
    return lambda path: [Target(path, kind)]


def entries_of(folder: Path, suffixes: Sequence[str] = SUFFIXES) -> list[tuple[Path, bool]]:
    """Returns a folder's subfolders and then its files with these suffixes. Each flag is True for a folder."""
    entries = []
    with suppress(OSError), os.scandir(folder) as found:
        entries = [(Path(entry), entry.is_dir()) for entry in found if not entry.name.startswith(".")]
    wanted = [(path, is_folder) for path, is_folder in entries if is_folder or path.suffix.lower() in suffixes]
    return sorted(wanted, key=lambda entry: (not entry[1], entry[0].name.lower()))[:_MOST_ENTRIES]


def files_in_use(work: Workspace) -> list[Path]:
    """Returns what the open runs are read from, or are being recorded to."""
    files = [WINDOW_PLUGIN.plugin.path] if WINDOW_PLUGIN.plugin else []
    for branch in work.branches.all:
        recorded_to = branch.source.file
        files += filter(None, (branch.path, branch.settings.parameter_file, *branch.opened.files, recorded_to))
    return files
