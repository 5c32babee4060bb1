"""Opens and saves files, reloads one that changed, and offers the runs that were left unsaved."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pathviz.app.features.editor.backups import abandoned_backups
from pathviz.app.features.editor.state import EditorState
from pathviz.app.shell.actions import UiAction, dialog_action
from pathviz.app.shell.colors import NOTICE
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import FileDialog, ask_where_to_save
from pathviz.app.shell.opening import open_any, open_run, restart_run
from pathviz.app.shell.parts import Banner, Dialog
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable
from pathviz.formats import file_kinds
from pathviz.formats.files import SUFFIXES
from pathviz.formats.maps.choices import Guess
from pathviz.formats.output import Output
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.sources import unsaved
from pathviz.sources.unsaved import UnsavedRun

MAP_OPTIONS = Dialog("Map options", size=(380, 0), position=(0.995, 0.3))


@dataclass
class FilesState:
    unsaved_runs: list[UnsavedRun] = field(default_factory=list)  # that are being offered
    has_looked: bool = False  # for them
    guesses_asked: tuple[Path, tuple[Guess, ...]] | None = None


def save_shown_run(work: Workspace, path: Output) -> None:
    branch, source, bookmarks = work.branch, work.source, work.source.bookmarks

    def write() -> None:
        assert source.archive is not None
        source.flush()
        save_recording(source.archive, path)

    def deliver(_: None) -> None:
        source.saved_bookmarks, work.own_folder = bookmarks, path.absolute().parent
        if unsaved.is_unsaved_run(branch.path) and source.live is None and path != branch.path:
            unsaved.discard(branch.path)
            branch.path = path
        if os.path.realpath(path) == os.path.realpath(branch.path):
            source.notice = ""  # it was about the file that has just been replaced
        work.notify(f"The recording is saved in {path.name}, in {path.absolute().parent}.")

    work.jobs.start(f"Saving {printable(path.name)}", write, deliver)


def _ask_what_to_open(work: Workspace) -> None:
    work.open_dialog(FileDialog("Open a file", "Open", SUFFIXES, partial(open_any, work)))


def _ask_where_to_save(work: Workspace) -> None:
    is_same_run = work.live is None  # a fork has its parent's path, but it is another run
    ask_where_to_save(
        work, "Save the recording", ".mcap", file_kinds.RECORDING, save_shown_run, saves_open_file=is_same_run
    )


def _offer_unsaved(work: Workspace) -> None:
    runs = work.state(FilesState).unsaved_runs = unsaved.abandoned_runs()
    scenarios = work.state(EditorState).offers = abandoned_backups()
    if not runs and not scenarios:
        work.notify("No runs or edits were left unsaved.")


def _banners(work: Workspace) -> Iterator[Banner]:
    if not (runs := work.state(FilesState).unsaved_runs):
        return

    def open_first() -> None:
        open_run(work, runs[0].path)
        runs.clear()  # or the buttons would seem to be about the run that is open

    buttons: dict[str, Callable[[], object]] = {
        "Open it": open_first,
        "Discard it": lambda: unsaved.discard(runs.pop(0).path),
    }
    text = f"A run was left unsaved: {runs[0].description}."
    if len(runs) > 1:
        text += f" There are {len(runs)} in all."
        buttons["Next"] = lambda: runs.append(runs.pop(0))
    yield Banner(text, NOTICE, buttons | {"Not now": runs.clear})


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    state = work.state(FilesState)
    if not state.has_looked and not unsaved.is_unsaved_run(request.path):
        state.unsaved_runs = unsaved.abandoned_runs()
    state.has_looked = True


def _reload_if_changed(work: Workspace) -> None:
    if work.branch.opened.watcher.has_changed():
        restart_run(work, is_reload=True)


def _late_update(work: Workspace) -> None:
    _ask_about_guesses(work)
    if work.branches.retired and not work.jobs.awaited and (notice := work.branches.close_one()):
        work.notify(notice)
        work.state(FilesState).unsaved_runs = unsaved.abandoned_runs()


def _ask_about_guesses(work: Workspace) -> None:
    """Opens the map options when a file has been read by a guess that the user has not been asked about."""
    state, choices = work.state(FilesState), work.branch.opened.choices
    guesses = choices.guesses if choices else ()
    if (work.path, guesses) != state.guesses_asked and not work.dialog:
        state.guesses_asked = work.path, guesses
        if guesses:
            work.open_dialog(MAP_OPTIONS)


FEATURE = Feature(
    actions=(
        UiAction("files.open", "Open...", _ask_what_to_open),
        dialog_action(
            "files.map_options", "Map options...", MAP_OPTIONS, lambda work: work.branch.opened.choices is not None
        ),
        UiAction(
            "files.save_recording",
            "Save the recording...",
            _ask_where_to_save,
            lambda work: work.source.archive is not None,
        ),
        UiAction("files.offer_unsaved", "Offer the unsaved runs and edits", _offer_unsaved),
        UiAction("files.quit", "Quit", lambda work: setattr(work, "wants_to_quit", True)),
    ),
    receive=_reload_if_changed,
    late_update=_late_update,
    banners=_banners,
    on_open=_on_open,
)
