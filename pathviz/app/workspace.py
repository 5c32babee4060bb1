"""All that the panels share: the open futures, the view, and what the window is in the middle of."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from pathviz.app.export import Export, ExportOptions
from pathviz.app.futures import Branches
from pathviz.app.inquiry import AnalysisSettings
from pathviz.app.listening import Waiting
from pathviz.app.loader import Loader
from pathviz.app.network_state import NetworkState
from pathviz.app.panel_titles import NETWORK, OF_THE_NETWORK
from pathviz.app.request import Branch, OpenedFile, OpenRequest, first_look
from pathviz.app.room_state import Arriving, RoomState
from pathviz.app.suite_runner import SuiteRunner
from pathviz.app.sweeping import ShownSweep
from pathviz.app.toolbox import Tool, ToolOptions
from pathviz.errors import InputError, printable
from pathviz.multiplayer.rooms.source import RoomSource
from pathviz.overlays.catalogue import OCCASIONAL
from pathviz.overlays.custom import CustomOverlay
from pathviz.records import Array
from pathviz.render.panes import SecondFuture
from pathviz.render.viewer import Viewer
from pathviz.scenario.commands import Action
from pathviz.scenario.tuning import Tuning
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.sources import unsaved
from pathviz.sources.compiling import COMPILED_LATER
from pathviz.sources.file_watcher import Watcher
from pathviz.sources.forecast import Forecaster
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.source import GameSource
from pathviz.sources.live import LiveSource
from pathviz.sources.playhead import Playhead
from pathviz.sources.source import Source
from pathviz.sweeps.design import RunKey
from pathviz.timeline.timeline import Bookmark, Timeline
from pathviz.world.ground import Point, Rect

_NOTICE_SECONDS = 6


@dataclass
class Tuner:
    draft: Tuning | None = None  # what a control that is being held shows
    before: Tuning | None = None  # it was taken hold of
    follows_slider: bool = False
    watcher: Watcher = field(default_factory=Watcher)  # of the parameter file


class Workspace:
    def __init__(self, request: OpenRequest, reading: OpenedFile, custom: CustomOverlay | None = None) -> None:
        self.loader, self.viewer, self.suite, self.forecaster = Loader(), Viewer(custom), SuiteRunner(), Forecaster()
        self.viewer.overlays.add("findings")  # they are found in the background here, but a picture would wait
        self.viewer.overlays |= OCCASIONAL
        self.futures = Branches(first_look(request, reading), self.loader.kernels)
        self.tool, self.options, self.tuner = Tool.SELECT, ToolOptions(), Tuner()
        self.export_options, self.inquiry = ExportOptions(), AnalysisSettings()
        self.network, self.room = NetworkState(), RoomState(reading.plan if isinstance(reading, Arriving) else None)
        self.open_panels: set[str] = set()  # of those that wait to be asked for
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
        self.waiting = reading if isinstance(reading, Waiting) else None
        self.borrowed_overlays: set[str] = set()  # on only because the open scenario asks for them
        self._notice, self._notice_until = "", 0.0
        self._to_frame: Rect | None = None
        self.viewer.has_kernels = False
        self.scene = self.viewer.scene(self.timeline, self.playhead.time)

    @property
    def future(self) -> Branch:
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
        return self.source.game if isinstance(self.source, GameSource) else None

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

    def show_panel(self, title: str) -> None:
        self.open_panels.add(title)
        self.viewer.overlays |= {"chokepoints"} if title == "Chokepoints" else set()
        self.panel_to_show = title

    def open_network(self) -> None:
        self.open_panels, self.panel_to_show = self.open_panels | {*OF_THE_NETWORK}, NETWORK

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
        if self.waiting is not None:
            self.waiting.listener.close()
            self.futures.retired += iter(self.waiting.next_run, None)
        messages = [self.error]
        while self.futures.retired:
            try:
                messages.append(self.futures.close_one())
            except InputError as error:
                messages.append(str(error))
        for message in filter(None, messages):
            print(message, file=sys.stderr)
