"""All that the panels share: the open futures, the view, and what the window is in the middle of."""

import math
import sys
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic

import numpy as np

from pathviz.app.export import Export, ExportOptions
from pathviz.app.futures import Futures
from pathviz.app.inquiry import Inquiry
from pathviz.app.listening import Waiting
from pathviz.app.loader import Loader
from pathviz.app.network_state import NETWORK, TITLES, NetworkState
from pathviz.app.request import Future, Reading, Request, first_look, read, request_for_run, start
from pathviz.app.room_state import Arriving, RoomState
from pathviz.app.suite_runner import SuiteRunner
from pathviz.app.sweeping import TITLE as SWEEP
from pathviz.app.sweeping import ShownSweep
from pathviz.app.toolbox import Tool, ToolOptions
from pathviz.errors import InputError, printable
from pathviz.lab.sweeps.design import RunKey
from pathviz.lab.sweeps.journal import journal_at
from pathviz.overlays.catalogue import OCCASIONAL, OVERLAYS
from pathviz.overlays.custom import CustomOverlay
from pathviz.playback import unsaved
from pathviz.playback.feed import Feed
from pathviz.playback.forecast import Forecaster
from pathviz.playback.links import GameLink
from pathviz.playback.live import LiveSource
from pathviz.playback.opening import Settings
from pathviz.playback.playhead import Playhead
from pathviz.playback.sources import Source
from pathviz.playback.warmup import COMPILED_LATER
from pathviz.playback.watcher import Watcher
from pathviz.records import Array
from pathviz.render.panes import SecondFuture
from pathviz.render.viewer import Viewer
from pathviz.resources import shipped
from pathviz.rooms.source import RoomSource
from pathviz.sim.commands import Action
from pathviz.sim.network import Network
from pathviz.sim.scenario import Scenario
from pathviz.sim.tuning import Tuning
from pathviz.sim.unit_types import BUILT_IN, UnitType
from pathviz.timeline.timeline import Bookmark, Timeline
from pathviz.world.ground import Point, Rect

_NOTICE_SECONDS = 6


@dataclass
class Tuner:
    draft: Tuning | None = None  # what a control that is being held shows
    before: Tuning | None = None  # it was taken hold of
    follows_slider: bool = False
    watcher: Watcher = field(default_factory=Watcher)  # of the parameter file


def _needs_later_kernels(request: Request, scenario: Scenario) -> bool:
    return Tuning.of(request.settings.applied_to(scenario)).values["algorithm"] in COMPILED_LATER


class Workspace:
    def __init__(self, request: Request, reading: Reading, custom: CustomOverlay | None = None) -> None:
        self.loader, self.viewer, self.suite, self.forecaster = Loader(), Viewer(custom), SuiteRunner(), Forecaster()
        self.viewer.overlays.add("findings")  # they are found in the background here, but a picture would wait
        self.viewer.overlays |= OCCASIONAL
        self.futures = Futures(first_look(request, reading), self.loader.kernels)
        self.tool, self.options, self.tuner = Tool.SELECT, ToolOptions(), Tuner()
        self.export_options, self.inquiry = ExportOptions(), Inquiry()
        self.network, self.room = NetworkState(), RoomState(reading.plan if isinstance(reading, Arriving) else None)
        self.plots: set[str] = set()  # the panels under the map that are open
        self.sweep: ShownSweep | None = None
        self.sweep_run: RunKey | None = None  # that is open
        self.second_search: SecondFuture | None = None
        self.export: Export | None = None
        self.leftovers = [] if unsaved.is_leftover(request.path) else unsaved.leftovers()
        self.own_folder: Path | None = None  # of the last file that did not come with pathviz
        self.probe_start: Point | None = None
        self.search_speed, self.is_search_playing, self._expansions_due = 30.0, False, 0.0
        self.dialog = self.panel_to_show = self.error = ""
        self.reload_error = ""  # it stays up until the file is mended
        self.map_size = (0, 0)  # in points, of all panes together
        self.bookmark_to_edit = Bookmark(0)
        self.wants_default_layout = self.wants_to_quit = False
        self.fork_commands: list[Action] | None = None  # for the branch that is being made
        self.group_to_select = ""  # it has been dropped, and is yet to appear
        self.rival_to_open = ""
        self._waiting = reading if isinstance(reading, Waiting) else None
        self._borrowed_overlays: set[str] = set()  # on only because the open scenario asks for them
        self._notice, self._notice_until = "", 0.0
        self._to_frame: Rect | None = None
        if request.sweep is not None:
            self._show_sweep(request.sweep)
        self._settle_in(request, is_new_file=True)
        if isinstance(reading.content, Scenario):
            self.rival_to_open = ""
            self._load(request, reading, is_restart=True)
        self.viewer.has_kernels = False
        self.scene = self.viewer.scene(self.timeline, self.playhead.time)

    @property
    def future(self) -> Future:
        return self.futures.shown

    @property
    def playhead(self) -> Playhead:
        return self.futures.playhead

    @property
    def path(self) -> Path:
        return self.future.path

    @property
    def source(self) -> Source:
        return self.future.source

    @property
    def timeline(self) -> Timeline:
        return self.source.timeline

    @property
    def live(self) -> LiveSource | None:
        return self.source if isinstance(self.source, LiveSource) else None

    @property
    def game(self) -> GameLink | None:
        """That of the run that is shown, while it takes commands."""
        return self.source.game if isinstance(self.source, Feed) else None

    @property
    def second(self) -> SecondFuture | None:
        """What is seen beside the future that is shown, or as ghosts in it."""
        return self.second_search or self.futures.second

    @property
    def tuning(self) -> Tuning | None:
        """At the playhead, with any commands that are on their way. A trace has none."""
        if (recording := self.source.recording) is None:
            return None
        if self.live is not None and self.playhead.is_at_front:
            return self.live.tuning
        coming = self.source.coming if isinstance(self.source, RoomSource) else ()
        return recording.tuning_at(self.timeline.at(self.playhead.time).time).after(*coming, *self.fork_commands or ())

    @property
    def changes(self) -> tuple[Action, ...]:
        """All that has been tuned in the window, wherever the playhead is."""
        baseline, live = self.future.baseline, self.live
        return tuple(baseline.changes_to(live.tuning)) if baseline and live else ()

    @property
    def unit_types(self) -> dict[str, UnitType]:
        return dict(BUILT_IN if (tuning := self.tuning) is None else tuning.types)

    @property
    def unit_type(self) -> UnitType:
        return self.unit_types.get(self.options.unit_type, BUILT_IN["swordsman"])

    @property
    def notice(self) -> str:
        return self._notice if monotonic() < self._notice_until else ""

    @property
    def is_busy(self) -> bool:
        """Whether the picture changes with no input."""
        is_working = bool(self.loader.jobs) or self.forecaster.is_busy or self.export is not None
        is_stirring = monotonic() < self.room.stirs_until
        return self.playhead.is_playing or self.is_search_playing or is_working or is_stirring

    def tell(self, notice: str) -> None:
        if notice:
            self._notice, self._notice_until = printable(notice), monotonic() + _NOTICE_SECONDS

    def hush(self) -> None:
        self._notice_until = 0

    def complain(self, error: InputError) -> None:
        self.error = str(error)

    def update(self, seconds: float) -> None:
        self.loader.collect()
        if self._waiting is not None:
            self._listen(self._waiting)
        if self.future.reading.watcher.has_changed():
            self.restart(is_reload=True)
        if self.sweep is not None and not self.loader.jobs and self.sweep.watcher.has_changed():
            self.loader.do("", partial(ShownSweep.read, self.sweep.path), self._follow_sweep, self.complain)
        self.playhead.update(seconds)
        self._play_search(seconds)
        viewer, kind = self.viewer, self.unit_type
        viewer.has_kernels, viewer.domain, viewer.radius = self.loader.has_kernels, kind.domain, kind.radius
        if self._to_frame is not None:
            viewer.camera.terrain = self.timeline.at(self.playhead.time).terrain
            viewer.camera.frame(self._to_frame)
            self._to_frame = None
        if viewer.has_kernels and not self.loader.has_searches:
            viewer.has_kernels = not self._would_compile()
        self.scene = viewer.scene(self.timeline, self.playhead.time, not self.playhead.is_playing)
        if self.futures.retired and not self.loader.jobs and self.export is None:
            self.forecaster.ask(None)
            if kept := self.futures.close_one():
                self.tell(kept)
                self.leftovers = unsaved.leftovers()

    def _would_compile(self) -> bool:
        """Whether playing the search that is shown takes kernels that are not ready. It looks without playing it."""
        self.viewer.has_kernels = False
        search = self.viewer.scene(self.timeline, self.playhead.time, not self.playhead.is_playing).search
        return search is not None and search.query is not None and search.query.algorithm in COMPILED_LATER

    def _listen(self, waiting: Waiting) -> None:
        if (future := waiting.next_run()) is not None:
            is_same_game = isinstance(self.source, Feed) and self.source.bounds == future.source.bounds
            self.follow(future, is_new_file=not is_same_game)
        if waiting.listener.refusals:
            self.tell(waiting.listener.refusals.popleft())
        if isinstance(self.source, Feed):
            waiting.describe(self.source)

    def follow(self, future: Future, is_new_file: bool) -> None:
        """Shows a run that comes from elsewhere, and from no file."""
        own_folder = self.own_folder
        self.futures.follow(future)
        self._settle_in(Request(future.path), is_new_file)
        self.own_folder = own_folder

    def open(self, path: Path, settings: Settings | None = None, time: float | None = None) -> None:
        if path.suffix.lower() == ".scen" and settings is None:
            self.inquiry.queries, self.inquiry.search_tab, self.panel_to_show = path, ".scen", "Search"
        elif (journal := journal_at(path)) is not None:
            self.loader.do("Reading the sweep", partial(ShownSweep.read, journal), self._show_sweep, self.complain)
        else:
            self._load(Request(path, settings or Settings(), time), None, is_restart=False)

    def _show_sweep(self, sweep: ShownSweep) -> None:
        self.sweep, self.sweep_run = sweep, None
        self.open_plots(SWEEP)

    def _follow_sweep(self, sweep: ShownSweep) -> None:
        if self.sweep is not None and self.sweep.path == sweep.path:
            is_same = self.sweep.scores.design.inputs == sweep.scores.design.inputs
            self.sweep, self.sweep_run = sweep, self.sweep_run if is_same else None

    def open_sweep_run(self, key: RunKey) -> None:
        if self.sweep is not None:
            work, load = partial(request_for_run, self.sweep, key), partial(self._load, given=None, is_restart=False)
            self.loader.give_up()
            self.loader.do("Finding the run", work, load, self.complain, abandon=lambda _: None)

    def open_plots(self, title: str) -> None:
        self.plots.add(title)
        self.viewer.overlays |= {"chokepoints"} if title == "Chokepoints" else set()
        self.panel_to_show = title

    def open_network(self) -> None:
        self.plots, self.panel_to_show = self.plots | {*TITLES}, NETWORK

    def restart(self, is_reload: bool = False, network: Network | None = None) -> None:
        """From the file as it is now, with the parameters as they have been tuned."""
        future, playhead = self.future, self.playhead
        is_scenario = isinstance(future.reading.content, Scenario)
        if self.game is not None:
            self.game.send("restart")
            return
        if self.live is None and not is_scenario and network is None:
            playhead.seek(-math.inf)
            playhead.play()
            return
        if not self.futures.is_replaceable:
            self.futures.check_room()
        time = playhead.time if is_reload and not playhead.is_playing and not self._has_ended else None
        settings = replace(future.settings, network=network or future.settings.network)
        request = Request(future.path, settings, time, self.changes, rules=future.reading.rules_file)
        self._load(request, None if is_scenario else future.reading, is_restart=True, is_reload=is_reload)

    @property
    def _has_ended(self) -> bool:
        return self.live is not None and self.live.is_held and self.playhead.is_at_front

    def _load(self, request: Request, given: Reading | None, is_restart: bool, is_reload: bool = False) -> None:
        def work() -> Future:
            reading = given or read(request)
            if not is_restart and not isinstance(reading.content, Scenario):
                return first_look(request, reading)
            self.loader.wait_for_kernels()
            if isinstance(content := reading.content, Scenario) and _needs_later_kernels(request, content):
                self.loader.wait_for_searches()
            return start(request, reading)

        def deliver(future: Future) -> None:
            is_playing = self.playhead.is_playing or not is_restart or self.live is None or self._has_ended
            self.futures.start_over(future, is_playing, is_alone=not is_restart)
            self._settle_in(request, is_new_file=not is_restart)
            self.tell(f"{request.path.name} changed, and was read again." * is_reload)

        fail = (lambda error: setattr(self, "reload_error", str(error))) if is_reload else self.complain
        self.loader.give_up()
        self.fork_commands = None
        label = f"Opening {printable(request.path.name)}"
        self.loader.do(label, work, deliver, fail, abandon=lambda future: future.source.close())

    def _settle_in(self, request: Request, is_new_file: bool) -> None:
        folder, source = request.path.absolute().parent, self.source
        if folder not in (shipped("torture_tests"), shipped("maps")) and not unsaved.is_leftover(request.path):
            self.own_folder = folder
        # When there is something in particular to look at, somebody else's search would only be in the way.
        self.viewer.shows_latest_search = request.time is None and not source.overlays
        if request.time is not None:
            self.playhead.run_to(request.time)
        self.viewer.overlays -= self._borrowed_overlays
        has_no_map = len(source.timeline) and source.timeline.last.ground is None  # and so nothing else for scale
        self._borrowed_overlays = (OVERLAYS.keys() & {*source.overlays, *["grid"] * has_no_map}) - self.viewer.overlays
        self.viewer.overlays |= self._borrowed_overlays
        watcher = Watcher(filter(None, [request.settings.parameter_file]))
        self.tuner = replace(self.tuner, draft=None, before=None, watcher=watcher)
        if is_new_file:
            self.look_at(source.stage)
            beside = request.path.with_name(f"{request.path.name}.scen")
            self.inquiry = Inquiry(
                heat=self.inquiry.heat, queries=request.queries or (beside if beside.is_file() else None)
            )
            self.inquiry.search_tab = ".scen" * bool(request.queries)
        if (recording := source.recording) is not None and recording.scenario.network and not self.plots & {*TITLES}:
            self.open_network()
        if request.compare:
            self.rival_to_open, self.futures.is_side_by_side = request.compare, request.side_by_side
        self.group_to_select = self.reload_error = self._notice = ""
        if is_new_file:
            self.sweep_run = request.sweep_run
        self.tell(request.notice)
        self.select(np.zeros(0, np.int64))

    def _play_search(self, seconds: float) -> None:
        player = self.scene.player
        if player is not None and self.is_search_playing:
            self._expansions_due += seconds * self.search_speed
            if player.play_on(int(self._expansions_due), self.inquiry.break_tiles):
                self.is_search_playing = False
                self.tell("Paused at a breakpoint: the node on that tile is expanded next.")
            self._expansions_due %= 1
        self.is_search_playing = self.is_search_playing and player is not None and not player.is_at_end

    def look_at(self, rect: Rect) -> None:
        self._to_frame = rect

    def select(self, ids: Array) -> None:
        self.viewer.selected, self.viewer.probe, self.probe_start = ids, None, None
        self.is_search_playing = False

    def close(self) -> None:
        """What goes wrong can only be printed by now."""
        self.suite.stop()
        if self.room.visit is not None:
            self.room.visit.leave()
        self.forecaster.ask(None)
        if self.export is not None:
            self.export.cancel()
        if self.inquiry.shrinking is not None:
            self.inquiry.shrinking.is_stopped = True
        self.error = ""
        self.loader.close()
        self.futures.compare_with(None)
        self.futures.retired += self.futures.all
        if self._waiting is not None:
            self._waiting.listener.close()
            self.futures.retired += iter(self._waiting.next_run, None)
        messages = [self.error]
        while self.futures.retired:
            try:
                messages.append(self.futures.close_one())
            except InputError as error:
                messages.append(str(error))
        for message in filter(None, messages):
            print(message, file=sys.stderr)
