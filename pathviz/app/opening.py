"""Opening files, sweeps and games' runs in the window, and starting them again."""

import math
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from pathviz.app.inquiry import AnalysisSettings
from pathviz.app.listening import Waiting
from pathviz.app.panel_titles import OF_THE_NETWORK, SWEEP
from pathviz.app.request import Branch, OpenedFile, OpenRequest, first_look, read, request_for_run, start
from pathviz.app.sweeping import ShownSweep
from pathviz.app.workspace import Workspace
from pathviz.errors import printable
from pathviz.formats.posthoc.as_trace import lone_search
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.custom import CustomOverlay
from pathviz.resources import shipped
from pathviz.scenario.network.section import Network
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources import unsaved
from pathviz.sources.compiling import COMPILED_LATER
from pathviz.sources.file_watcher import Watcher
from pathviz.sources.game.source import GameSource
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source
from pathviz.sweeps.design import RunKey
from pathviz.sweeps.journal import journal_at


def open_workspace(request: OpenRequest, reading: OpenedFile, custom: CustomOverlay | None = None) -> Workspace:
    work = Workspace(request, reading, custom)
    if request.sweep is not None:
        _show_sweep(work, request.sweep)
    _settle_in(work, request, is_new_file=True)
    if isinstance(reading.content, Scenario):
        work.rival_to_open = ""
        _load(work, request, reading, is_restart=True)
    return work


def update(work: Workspace) -> None:
    """Takes what has been loaded, has arrived, or has changed on disk."""
    work.loader.collect()
    if work.waiting is not None:
        _listen(work, work.waiting)
    if work.future.reading.watcher.has_changed():
        restart(work, is_reload=True)
    if work.sweep is not None and not work.loader.jobs and work.sweep.watcher.has_changed():
        work.loader.do("", partial(ShownSweep.read, work.sweep.path), partial(_follow_sweep, work), work.complain)


def _listen(work: Workspace, waiting: Waiting) -> None:
    if (future := waiting.next_run()) is not None:
        is_same_game = isinstance(work.source, GameSource) and work.source.bounds == future.source.bounds
        follow(work, future, is_new_file=not is_same_game)
    if waiting.listener.refusals:
        work.tell(waiting.listener.refusals.popleft())
    if isinstance(work.source, GameSource):
        waiting.describe(work.source)


def follow(work: Workspace, future: Branch, is_new_file: bool) -> None:
    """Shows a run that comes from elsewhere, and from no file."""
    own_folder = work.own_folder
    work.futures.follow(future)
    _settle_in(work, OpenRequest(future.path), is_new_file)
    work.own_folder = own_folder
    work.open_panels |= {"Futures"} if len(work.futures.all) > 1 else set()


def open_path(work: Workspace, path: Path, settings: Settings | None = None, time: float | None = None) -> None:
    if path.suffix.lower() == ".scen" and settings is None:
        work.inquiry.queries, work.inquiry.search_tab, work.panel_to_show = path, ".scen", "Search"
    elif (journal := journal_at(path)) is not None:
        work.loader.do(
            "Reading the sweep", partial(ShownSweep.read, journal), partial(_show_sweep, work), work.complain
        )
    else:
        _load(work, OpenRequest(path, settings or Settings(), time), None, is_restart=False)


def _show_sweep(work: Workspace, sweep: ShownSweep) -> None:
    work.sweep, work.sweep_run = sweep, None
    work.show_panel(SWEEP)


def _follow_sweep(work: Workspace, sweep: ShownSweep) -> None:
    if work.sweep is not None and work.sweep.path == sweep.path:
        is_same = work.sweep.scores.design.inputs == sweep.scores.design.inputs
        work.sweep, work.sweep_run = sweep, work.sweep_run if is_same else None


def open_sweep_run(work: Workspace, key: RunKey) -> None:
    if work.sweep is not None:
        find, load = partial(request_for_run, work.sweep, key), partial(_load, work, given=None, is_restart=False)
        work.loader.give_up()
        work.loader.do("Finding the run", find, load, work.complain, abandon=lambda _: None)


def restart(work: Workspace, is_reload: bool = False, network: Network | None = None) -> None:
    """From the file as it is now, with the parameters as they have been tuned."""
    future, playhead = work.future, work.playhead
    is_scenario = isinstance(future.reading.content, Scenario)
    if work.game is not None:
        work.game.send("restart")
        return
    if work.live is None and not is_scenario and network is None:
        playhead.seek(-math.inf)
        playhead.play()
        return
    if not work.futures.is_replaceable:
        work.futures.check_room()
    time = playhead.time if is_reload and not playhead.is_playing and not _has_ended(work) else None
    settings = replace(future.settings, network=network or future.settings.network)
    request = OpenRequest(future.path, settings, time, work.changes, rules=future.reading.rules_file)
    _load(work, request, None if is_scenario else future.reading, is_restart=True, is_reload=is_reload)


def _has_ended(work: Workspace) -> bool:
    return work.live is not None and work.live.is_held and work.playhead.is_at_front


def _load(
    work: Workspace, request: OpenRequest, given: OpenedFile | None, is_restart: bool, is_reload: bool = False
) -> None:
    def begin() -> Branch:
        reading = given or read(request)
        if not is_restart and not isinstance(reading.content, Scenario):
            return first_look(request, reading)
        work.loader.wait_for_kernels()
        if isinstance(content := reading.content, Scenario) and _needs_later_kernels(request, content):
            work.loader.wait_for_searches()
        return start(request, reading)

    def deliver(future: Branch) -> None:
        is_playing = work.playhead.is_playing or not is_restart or work.live is None or _has_ended(work)
        work.futures.start_over(future, is_playing, is_alone=not is_restart)
        _settle_in(work, request, is_new_file=not is_restart)
        work.tell(f"{request.path.name} changed, and was read again." * is_reload)

    fail = (lambda error: setattr(work, "reload_error", str(error))) if is_reload else work.complain
    work.loader.give_up()
    work.fork_commands = None
    label = f"Opening {printable(request.path.name)}"
    work.loader.do(label, begin, deliver, fail, abandon=lambda future: future.source.close())


def _settle_in(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    folder, source = request.path.absolute().parent, work.source
    if folder not in (shipped("torture_tests"), shipped("maps")) and not unsaved.is_leftover(request.path):
        work.own_folder = folder
    # When there is something in particular to look at, somebody else's search would only be in the way.
    work.viewer.shows_latest_search = request.time is None and not source.overlays
    if request.time is not None:
        work.playhead.run_to(request.time)
    work.viewer.overlays -= work.borrowed_overlays
    has_no_map = len(source.timeline) and source.timeline.last.ground is None  # and so nothing else for scale
    work.borrowed_overlays = (OVERLAYS.keys() & {*source.overlays, *["grid"] * has_no_map}) - work.viewer.overlays
    work.viewer.overlays |= work.borrowed_overlays
    watcher = Watcher(filter(None, [request.settings.parameter_file]))
    work.tuner = replace(work.tuner, draft=None, before=None, watcher=watcher)
    if is_new_file:
        work.look_at(source.stage)
        beside = request.path.with_name(f"{request.path.name}.scen")
        work.inquiry = AnalysisSettings(
            heat=work.inquiry.heat, queries=request.queries or (beside if beside.is_file() else None)
        )
        work.inquiry.search_tab = ".scen" * bool(request.queries)
    if _is_about_a_network(source) and not work.open_panels & {*OF_THE_NETWORK}:
        work.open_network()
    work.open_panels |= {"Bookmarks"} if source.bookmarks or source.timeline.remarks else set()
    if request.queries or lone_search(work.future.reading.content) is not None:
        work.show_panel("Search")
    if request.compare:
        work.rival_to_open, work.futures.is_side_by_side = request.compare, request.side_by_side
    work.group_to_select = work.reload_error = ""
    work.hush()
    if is_new_file:
        work.sweep_run = request.sweep_run
    work.tell(request.notice)
    work.select(np.zeros(0, np.int64))


def _is_about_a_network(source: Source) -> bool:
    if source.recording is not None:
        return source.recording.scenario.network is not None
    return not source.timeline.roster and any(frame.network for frame in islice(source.timeline, 100))


def _needs_later_kernels(request: OpenRequest, scenario: Scenario) -> bool:
    return Tuning.of(request.settings.applied_to(scenario)).values["algorithm"] in COMPILED_LATER
