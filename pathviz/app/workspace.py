"""All that the panels share: the open file, the playhead, the view, and the things that a user can do to them."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from time import monotonic

import numpy as np

from pathviz.app.loader import Loader, Opened, Request
from pathviz.app.suite_runner import SuiteRunner
from pathviz.errors import printable
from pathviz.formats.trace_reader import Trace
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.custom import CustomOverlay
from pathviz.playback.opening import Settings
from pathviz.playback.playhead import Playhead
from pathviz.playback.sources import LiveSource, Source, still_source, trace_source
from pathviz.records import Array
from pathviz.render.viewer import Viewer
from pathviz.resources import shipped
from pathviz.sim import commands
from pathviz.sim.parameters import preset_values
from pathviz.sim.scenario import Scenario
from pathviz.sim.unit_types import BUILT_IN, UnitType
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

_NOTICE_SECONDS = 6


class Tool(Enum):
    SELECT = "Select"
    DROP = "Drop"
    PROBE = "Probe"


@dataclass
class ToolOptions:
    unit_type: str = "swordsman"
    count: int = 20
    player: int = 1


class Workspace:
    def __init__(
        self,
        path: Path,
        content: Scenario | Trace,
        settings: Settings,
        custom: CustomOverlay | None,
        time: float | None = None,
    ) -> None:
        self.suite = SuiteRunner()
        self.own_folder: Path | None = None  # of the last file that did not come with pathviz
        self._borrowed_overlays: set[str] = set()  # on only because the open scenario asks for them
        self.loader, self.viewer = Loader(), Viewer(custom)
        self.tool, self.options = Tool.SELECT, ToolOptions()
        self.probe_start: Point | None = None
        self.search_speed, self.is_search_playing, self._expansions_due = 30.0, False, 0.0
        self.dialog = ""  # "open", "keys", or none
        self.panel_to_show = ""
        self.error = ""
        self.wants_default_layout = self.wants_to_quit = False
        self.preset, self.values = "", dict[str, float]()
        self.settings, self._notice, self._notice_until = settings, "", 0.0
        self._refusals_seen = self._groups_dropped = 0
        self._to_frame: Rect | None = None
        self._to_select = ""  # a group that has been dropped and is yet to appear
        self.path, self.playhead = (
            path,
            Playhead(trace_source(content) if isinstance(content, Trace) else still_source(content)),
        )
        self._adopt(
            Opened(Request(path, settings, time), self.source, content.notice if isinstance(content, Trace) else "")
        )
        if isinstance(content, Scenario):
            self.loader.open(Request(path, settings, time, is_restart=True), content)
        self.viewer.has_kernels = False
        self.scene = self.viewer.scene(self.timeline, self.playhead.time)

    @property
    def source(self) -> Source:
        return self.playhead.source

    @property
    def timeline(self) -> Timeline:
        return self.source.timeline

    @property
    def live(self) -> LiveSource | None:
        return self.source if isinstance(self.source, LiveSource) else None

    @property
    def unit_types(self) -> dict[str, UnitType]:
        return dict(BUILT_IN if self.live is None else self.live.scenario.unit_types)

    @property
    def unit_type(self) -> UnitType:
        return self.unit_types.get(self.options.unit_type, BUILT_IN["swordsman"])

    @property
    def notice(self) -> str:
        return self._notice if monotonic() < self._notice_until else ""

    @property
    def is_busy(self) -> bool:
        """Whether the picture changes with no input."""
        return self.playhead.is_playing or self.is_search_playing or self.loader.opening is not None

    def tell(self, notice: str) -> None:
        self._notice, self._notice_until = printable(notice), monotonic() + _NOTICE_SECONDS

    def update(self, seconds: float) -> None:
        while not self.loader.results.empty():
            result = self.loader.results.get()
            if isinstance(result, str):
                self.error = result
            else:
                self._adopt(result)
        if self.suite.error:
            self.error, self.suite.error = self.suite.error, ""
        self.playhead.update(seconds)
        self._hear_from_run()
        self._play_search(seconds)
        viewer = self.viewer
        viewer.has_kernels, viewer.domain, viewer.radius = (
            self.loader.has_kernels,
            self.unit_type.domain,
            self.unit_type.radius,
        )
        if self._to_frame is not None:
            viewer.camera.terrain = self.timeline.at(self.playhead.time).terrain
            viewer.camera.frame(self._to_frame)
            self._to_frame = None
        self.scene = viewer.scene(self.timeline, self.playhead.time, not self.playhead.is_playing)

    def open(self, path: Path, settings: Settings | None = None, time: float | None = None) -> None:
        self.loader.open(Request(path, settings or Settings(), time))

    def restart(self) -> None:
        """From the file as it is now, with the parameters as they have been tuned."""
        if self.live is None:
            self.playhead.seek(-math.inf)
            self.playhead.play()
            return
        self.loader.open(Request(self.path, self.settings, is_restart=True))

    def _adopt(self, opened: Opened) -> None:
        request = opened.request
        if opened.source is not self.source:
            self.source.close()
            is_playing = self.playhead.is_playing or not request.is_restart or self.live is None or self.live.is_held
            self.playhead = Playhead(opened.source, self.playhead.speed, is_playing)
        self.settings = request.settings
        if (folder := request.path.absolute().parent) not in (shipped("torture_tests"), shipped("maps")):
            self.own_folder = folder
        # When there is something in particular to look at, somebody else's search would only be in the way.
        self.viewer.shows_latest_search = request.time is None and not opened.source.overlays
        if request.time is not None:
            self.playhead.run_to(request.time)
        self.viewer.overlays -= self._borrowed_overlays
        self._borrowed_overlays = (OVERLAYS.keys() & opened.source.overlays) - self.viewer.overlays
        self.viewer.overlays |= self._borrowed_overlays
        if not request.is_restart:
            self.look_at(opened.source.stage)
        self.path, self._refusals_seen, self._to_select = request.path, 0, ""
        self.select(np.zeros(0, np.int64))
        if self.live is not None:
            self.preset = self.live.scenario.preset
            self.values = preset_values(self.preset) | dict(self.live.scenario.params)
        if opened.notice:
            self.tell(opened.notice)

    def _hear_from_run(self) -> None:
        if (live := self.live) is None:
            return
        if live.crash:
            self.error, live.crash = f"The simulation stopped on a fault in pathviz:\n{live.crash}", ""
            self.playhead.pause()
        if len(live.refusals) > self._refusals_seen:
            self._refusals_seen = len(live.refusals)
            self.tell(f"Refused: {live.refusals[-1].reason}")
        if self._to_select and self.timeline.roster and self.timeline.roster[-1].group == self._to_select:
            self.select(np.flatnonzero([info.group == self._to_select for info in self.timeline.roster]))
            self._to_select, self.tool = "", Tool.SELECT

    def _play_search(self, seconds: float) -> None:
        player = self.scene.player
        if player is not None and self.is_search_playing:
            self._expansions_due += seconds * self.search_speed
            player.seek(player.position + int(self._expansions_due))
            self._expansions_due %= 1
        self.is_search_playing = self.is_search_playing and player is not None and not player.is_at_end

    def look_at(self, rect: Rect) -> None:
        self._to_frame = rect

    def select(self, ids: Array) -> None:
        self.viewer.selected, self.viewer.probe, self.probe_start = ids, None, None
        self.is_search_playing = False

    def command(self, action: commands.Action, origin: str) -> None:
        if self.live is None:
            self.tell(
                "Wait for the kernels." if self.loader.opening else "A trace can be played, but takes no commands."
            )
            return
        if self.playhead.is_in_the_past:
            self.playhead.go_to_front()
            self.tell("Commands act on the latest tick, so the playhead went there.")
        self.live.submit(action, origin)

    def order(self, task: commands.Task) -> None:
        if len(self.viewer.selected):
            self.command(commands.GiveOrder(tuple(self.viewer.selected.tolist()), task), "window")
        else:
            self.tell("Select some units first: click one, or drag a box.")

    def drop(self, area: Rect) -> None:
        self._groups_dropped += 1
        self._to_select, options = f"dropped {self._groups_dropped}", self.options
        group = commands.Spawn(self._to_select, self.unit_type, options.count, (), area, options.player, options.player)
        self.command(group, "window")

    def tune(self, values: dict[str, float]) -> None:
        self.values = self.values | values
        self.settings = replace(self.settings, params={**self.settings.params, **values})
        self.command(commands.SetParameters(tuple(values.items())), "window")

    def use_preset(self, preset: str) -> None:
        self.preset, self.settings = preset, replace(self.settings, preset=preset)
        self.tune(preset_values(preset))
        self.tell(f"{preset} acts from the next tick. Press R to run the scenario under it from the start.")
