"""Shows a sweep, follows its journal as it grows, and opens its runs."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pathviz.app.features.sweeps.runs import ShownSweep
from pathviz.app.shell.actions import panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.opening import load_run
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.sweeps.design import RunKey
from pathviz.sweeps.journal import journal_at

SWEEP = Panel("Sweep", Dock.UNDER_THE_MAP)


@dataclass
class SweepState:
    sweep: ShownSweep | None = None
    open_run: RunKey | None = None


def show_sweep(work: Workspace, sweep: ShownSweep, open_run: RunKey | None = None) -> None:
    state = work.state(SweepState)
    state.sweep, state.open_run = sweep, open_run
    work.show_panel(SWEEP)


def open_sweep_run(work: Workspace, sweep: ShownSweep, key: RunKey) -> None:
    work.jobs.cancel_discardable()
    work.jobs.start("Finding the run", partial(sweep.request_for, key), partial(load_run, work), discard=lambda _: None)


def _open_journal(work: Workspace, path: Path) -> bool:
    if (journal := journal_at(path)) is not None:
        work.jobs.start("Reading the sweep", partial(ShownSweep.read, journal), partial(show_sweep, work))
    return journal is not None


def _reload_if_changed(work: Workspace) -> None:
    state = work.state(SweepState)

    def deliver(sweep: ShownSweep) -> None:
        if state.sweep is not None and state.sweep.path == sweep.path:
            is_same = state.sweep.scores.design.inputs == sweep.scores.design.inputs
            state.sweep, state.open_run = sweep, state.open_run if is_same else None

    if state.sweep is not None and not work.jobs.awaited and state.sweep.watcher.has_changed():
        work.jobs.start("", partial(ShownSweep.read, state.sweep.path), deliver)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if is_new_file:
        work.state(SweepState).open_run = request.sweep_run


FEATURE = Feature(
    actions=(panel_action("sweeps.panel", SWEEP, "Sweep"),),
    update=_reload_if_changed,
    open_file=_open_journal,
    on_open=_on_open,
)
