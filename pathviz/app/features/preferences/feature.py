"""Notes each file that is opened, follows the files of settings, and reports what is wrong with them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pathviz import resources
from pathviz.app.features.sweeps.feature import SweepState
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.colors import BAD
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.keys import KeyBindings
from pathviz.app.shell.overlay_choices import keep_own_overlays, reset_overlays
from pathviz.app.shell.parts import Banner
from pathviz.app.shell.preferences import Preferences, forget_files, recent_files, remember_file
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted
from pathviz.sources import unsaved


@dataclass
class PreferencesState:
    noted: set[Path] = field(default_factory=set)  # files that this window has considered for the recent ones
    reported: set[str] = field(default_factory=set)  # messages that the user has seen


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    keep_own_overlays(work)
    if request.sweep_run is not None:
        work.state(PreferencesState).noted.add(request.path)  # the sweep itself is listed
    elif is_new_file:
        _note(work, request.path)


def _note(work: Workspace, path: Path) -> None:
    work.state(PreferencesState).noted.add(path)
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (resolve would also follow links)
    if os.path.isfile(whole) and whole != resources.demo() and not unsaved.is_unsaved_run(path):  # noqa: PTH113
        remember_file(work, whole)


def _update(work: Workspace) -> None:
    state, sweep = work.state(PreferencesState), work.state(SweepState).sweep
    for path in (work.path, sweep.path) if sweep else (work.path,):  # "Save as" and a comparison change it too
        if path not in state.noted:
            _note(work, path)
    for file in (work.state(Preferences).file, work.state(KeyBindings).file):
        file.reload_if_changed()
        if file.write_error and file.write_error not in state.reported and not work.jobs.awaited:
            state.reported.add(file.write_error)
            work.notify(f"Your settings cannot be saved. {file.write_error}")


def _banners(work: Workspace) -> Iterator[Banner]:
    reported = work.state(PreferencesState).reported
    for mistakes in (work.state(KeyBindings).file.mistakes, work.state(Preferences).file.mistakes):
        if mistakes and mistakes[0] not in reported:
            yield Banner(mistakes_text(mistakes), BAD, {"Hide this": partial(reported.add, mistakes[0])})


def mistakes_text(mistakes: list[str]) -> str:
    more = f"It has {counted(len(mistakes) - 1, 'more mistake')}. " if len(mistakes) > 1 else ""
    return f"{mistakes[0][:400]}\n{more}Nothing is saved to this file until you correct it or delete it."


FEATURE = Feature(
    actions=(
        UiAction("files.forget_recent", "Clear the recent files", forget_files, lambda work: bool(recent_files(work))),
        UiAction("overlays.reset", "Reset the overlays", reset_overlays),
    ),
    update=_update,
    banners=_banners,
    on_open=_on_open,
)
