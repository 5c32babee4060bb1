"""Opens files in the window, and starts runs again."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from pathviz.app.shell.branches import Branch, preview_branch, start_run
from pathviz.app.shell.carried_settings import carried_settings, carry, with_settings
from pathviz.app.shell.request import OpenedFile, OpenRequest, read_request
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable
from pathviz.resources import shipped
from pathviz.scenario.network.section import Network
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources import unsaved
from pathviz.sources.compiling import COMPILED_LATER
from pathviz.sources.opening import Settings


def open_first_file(work: Workspace, request: OpenRequest, opened: OpenedFile) -> None:
    """Finishes opening the file that a workspace was made on. A scenario shows only its map until its run starts."""
    is_scenario = isinstance(opened.content, Scenario)
    if request.sweep_run is None:
        carry(work, request.settings)
    _after_opening(work, replace(request, compare="") if is_scenario else request, is_new_file=True)
    if is_scenario:
        load_run(work, request, opened, is_restart=True)


def open_any(work: Workspace, path: Path) -> None:
    """Opens a file of any kind: one that a feature takes, such as a sweep's journal, or else a run."""
    if not any(feature.open_file(work, path) for feature in work.features):
        open_tuned(work, path)


def open_tuned(work: Workspace, path: Path, time: float | None = None) -> None:
    """Opens a run as `open_run` does. A scenario gets the preset and the parameters that the user has chosen."""
    load_run(work, OpenRequest(path, time=time), is_tuned=True)


def open_run(work: Workspace, path: Path, settings: Settings | None = None, time: float | None = None) -> None:
    """Opens a scenario, a map, a recording or a trace. With a time, it pauses there."""
    load_run(work, OpenRequest(path, settings or Settings(), time))


def show_received_run(work: Workspace, branch: Branch, stream: str, is_new_file: bool) -> None:
    """Shows a run that comes from a game or a room, and not from a file."""
    own_folder = work.own_folder
    carry(work, carried_settings(work))
    work.branches.follow(branch, stream)
    _after_opening(work, OpenRequest(branch.path), is_new_file)
    work.own_folder = own_folder


def restart_run(work: Workspace, is_reload: bool = False, network: Network | None = None) -> None:
    """Restarts the run from its file as it is now, keeping the tuning."""
    branch, playhead = work.branch, work.playhead
    is_scenario = isinstance(branch.opened.content, Scenario)
    if (controls := work.source.controls) is not None and controls.restart():
        return
    if work.live is None and not is_scenario and network is None:
        playhead.seek(-math.inf)
        playhead.play()
        return
    if not work.branches.is_replaceable:
        work.branches.check_limit()
    time = playhead.time if is_reload and not playhead.is_playing and not _has_ended(work) else None
    settings = replace(branch.settings, network=network or branch.settings.network)
    request = OpenRequest(branch.path, settings, time, work.changes, rules=branch.opened.rules_file)
    load_run(work, request, None if is_scenario else branch.opened, is_restart=True, is_reload=is_reload)


def _has_ended(work: Workspace) -> bool:
    return work.live is not None and work.live.is_held and work.playhead.is_at_front


def load_run(
    work: Workspace,
    request: OpenRequest,
    given: OpenedFile | None = None,
    is_restart: bool = False,
    is_reload: bool = False,
    is_tuned: bool = False,
) -> None:
    """Starts a job that opens a run and then shows it. The file is read, unless `given` is that file already."""
    carried = carried_settings(work)

    def begin() -> Branch:
        nonlocal request
        opened = given or read_request(request)
        if is_tuned and isinstance(opened.content, Scenario):
            request = with_settings(request, opened.content, carried)
        if not is_restart and not isinstance(opened.content, Scenario):
            return preview_branch(request, opened)
        work.kernels.wait()
        if isinstance(content := opened.content, Scenario) and _needs_later_kernels(request, content):
            work.kernels.wait_for_searches()
        return start_run(request, opened)

    def deliver(branch: Branch) -> None:
        is_playing = work.playhead.is_playing or not is_restart or work.live is None or _has_ended(work)
        if not is_restart:
            carry(work, carried)  # a preset that was picked for the last run can no longer be undone
        work.branches.start_over(branch, is_playing, is_alone=not is_restart)
        _after_opening(work, request, is_new_file=not is_restart)
        if is_reload:
            work.notify(f"{request.path.name} changed, and was read again.")

    fail = (lambda error: setattr(work, "reload_error", str(error))) if is_reload else work.show_error
    work.jobs.cancel_discardable()
    work.branches.fork_commands = None
    label = f"Opening {printable(request.path.name)}"
    work.jobs.start(label, begin, deliver, fail, discard=lambda branch: branch.source.close())


def _after_opening(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    folder, source = request.path.absolute().parent, work.source
    if folder not in (shipped("torture_tests"), shipped("maps")) and not unsaved.is_unsaved_run(request.path):
        work.own_folder = folder
    if request.time is not None:
        work.playhead.run_to(request.time)
    if is_new_file:
        work.look_at(source.stage)
    work.reload_error = ""
    work.clear_notice()
    work.notify(request.notice)
    work.select(np.zeros(0, np.int64))
    for feature in work.features:
        feature.on_open(work, request, is_new_file)


def _needs_later_kernels(request: OpenRequest, scenario: Scenario) -> bool:
    return Tuning.of(request.settings.applied_to(scenario)).values["algorithm"] in COMPILED_LATER
