"""The state that all features share: the open branches, the view, the selection and the messages."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from pathviz.app.shell.analysis import BackgroundAnalysis
from pathviz.app.shell.branches import Branch, Branches
from pathviz.app.shell.kernels import KernelLoader
from pathviz.app.shell.meshes import MeshLoader
from pathviz.app.shell.parts import SELECT_TOOL, Dialog, Panel
from pathviz.errors import InputError, printable
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.overlays.catalogue import OCCASIONAL
from pathviz.overlays.custom import CustomOverlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.render.panes import SecondRun
from pathviz.render.viewer import Viewer
from pathviz.scenario.commands import Action
from pathviz.scenario.tuning import Tuning
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.sources.compiling import COMPILED_LATER
from pathviz.sources.controllable import CommandSender
from pathviz.sources.jobs import JobRunner
from pathviz.sources.live import LiveSource
from pathviz.sources.playhead import Playhead
from pathviz.sources.source import Source
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

if TYPE_CHECKING:
    from pathviz.app.shell.feature import Feature

FeatureState = TypeVar("FeatureState")
_NOTICE_SECONDS = 6
_READABLE_PIXELS = 4  # of radius; the camera zooms in on a unit that is smaller
_CLOSE_UP = 24  # radii that it then shows on each side


class SideView(NamedTuple):
    view: SecondRun
    caption: str


class PointedUnit(NamedTuple):
    scene: Scene  # of the pane that the mouse is in
    unit: int


class Workspace:
    def __init__(self, features: Sequence["Feature"], first: Branch, custom: CustomOverlay | None = None) -> None:
        self.features = features
        self.actions = {action.id: action for feature in features for action in feature.actions}
        self.jobs = JobRunner(self.show_error)
        self.kernels = KernelLoader(self.jobs)
        self.branches = Branches(first, self.jobs, self.kernels)
        self.seconds = 0.0  # by which the playhead is to move in this frame
        self.own_folder: Path | None = None  # of the last file that did not come with pathviz

        self.viewer = Viewer(custom)
        self.viewer.overlays |= {"findings", *OCCASIONAL}  # findings cost nothing here, being found in the background
        self.viewer.has_kernels, self.viewer.model_for = False, MeshLoader(self.jobs, self.kernels).model_for
        self.scene = self.viewer.scene(self.timeline, self.playhead.time)
        self.pinned: list[int] = []  # units that keep their tracks on the timeline, whatever is selected
        self.side_view: SideView | None = None  # shown in place of the other branch
        self.map_size = (0, 0)  # in points, of all panes together

        self.tool, self.unit_type_name, self.player = SELECT_TOOL, "swordsman", 1
        self.cursor: Point | None = None  # the place on the map that the mouse is over
        self.pointed: PointedUnit | None = None  # the unit that the mouse rests on, on the map or in a text
        self.is_following = False  # the camera follows the selection
        self.is_control_held = False  # the mouse is down on a slider, or on the map
        self.is_mouse_taken = (
            False  # a feature has used this frame's gesture of the Select tool, so it selects no units
        )

        self.open_panels: set[Panel] = set()  # of those that are on demand
        self.panel_to_focus: Panel | None = None
        self.dialog: Dialog | None = None
        self.error = ""  # shown in a dialog
        self.reload_error = ""  # shown over the map until the file is corrected
        self.wants_default_layout = self.wants_to_quit = False

        self._states: dict[type, Any] = {}
        self._notice, self._notice_until = "", 0.0
        self._to_look_at: tuple[Rect, float] | None = None

    def state(self, kind: type[FeatureState]) -> FeatureState:
        """Returns this window's one instance of a feature's state class. It is made on first use."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: FeatureState = self._states[kind]
        return state

    def reset_state(self, kind: type[FeatureState]) -> FeatureState:
        self._states.pop(kind, None)
        return self.state(kind)

    @property
    def branch(self) -> Branch:
        return self.branches.shown

    @property
    def playhead(self) -> Playhead:
        return self.branches.playhead

    @property
    def range(self) -> tuple[float, float] | None:
        """The span of time that the user has marked on the timeline."""
        return self.playhead.range

    @property
    def path(self) -> Path:
        return self.branch.path

    @property
    def source(self) -> Source:
        return self.branch.source

    @property
    def timeline(self) -> Timeline:
        return self.source.timeline

    @property
    def live(self) -> LiveSource | None:
        return self.source.live

    @property
    def analysis(self) -> BackgroundAnalysis:
        return self.branches.analysis_of(self.branch)

    @property
    def second(self) -> SecondRun | None:
        """The run that is drawn beside the shown branch, or as ghosts in it."""
        return self.side_view.view if self.side_view else self.branches.second

    @property
    def tuning(self) -> Tuning | None:
        """The tuning in force at the playhead, with any commands that are on their way. A trace has none."""
        controls, sender = self.source.controls, CommandSender(self.playhead.time, self.playhead.is_at_front)
        tuning = None if controls is None else controls.tuning_for(sender)
        return None if tuning is None else tuning.after(*self.branches.fork_commands or ())

    @property
    def changes(self) -> tuple[Action, ...]:
        """The commands that repeat all the tuning done in the window, wherever the playhead is."""
        baseline, live = self.branch.baseline, self.live
        return tuple(baseline.changes_to(live.latest_tuning)) if baseline and live else ()

    @property
    def unit_types(self) -> dict[str, UnitType]:
        return dict(BUILT_IN if (tuning := self.tuning) is None else tuning.types)

    @property
    def unit_type(self) -> UnitType:
        return self.unit_types.get(self.unit_type_name, BUILT_IN["swordsman"])

    @property
    def notice(self) -> str:
        return self._notice if monotonic() < self._notice_until else ""

    @property
    def has_selection(self) -> bool:
        """True if any selected unit is on the map at the playhead."""
        return len(self.scene.selected_rows) > 0

    @property
    def needs_engine(self) -> bool:
        """False for a mesh file, which is drawn, searched and analysed without the engine's kernels."""
        return not isinstance(self.source.trace, MeshFile)

    @property
    def can_analyse(self) -> bool:
        """True if the kernels are ready that the shown run needs, so that calling them will not freeze the window."""
        is_mesh_ready = self.kernels.are_meshes_ready or self.timeline.at(self.playhead.time).mesh is None
        return is_mesh_ready and (self.kernels.are_ready or not self.needs_engine)

    @property
    def is_busy(self) -> bool:
        """True if the picture is changing without any input."""
        return self.playhead.is_playing or bool(self.jobs.awaited) or any(one.is_busy(self) for one in self.features)

    def perform(self, action_id: str) -> None:
        self.actions[action_id].perform(self)

    def notify(self, notice: str) -> None:
        if notice:
            self._notice, self._notice_until = printable(notice), monotonic() + _NOTICE_SECONDS

    def clear_notice(self) -> None:
        self._notice_until = 0

    def show_error(self, error: InputError) -> None:
        self.error = str(error)

    def show_panel(self, panel: Panel) -> None:
        """Opens a panel, and brings its tab to the front."""
        self.open_panels.add(panel)
        self.panel_to_focus = panel
        if panel.overlay:
            self.viewer.overlays.add(panel.overlay)

    def toggle_panel(self, panel: Panel) -> None:
        if panel in self.open_panels:
            self.open_panels.remove(panel)
        else:
            self.show_panel(panel)

    def open_dialog(self, dialog: Dialog) -> None:
        self.dialog = dialog

    def close_dialog(self, dialog: Dialog) -> None:
        """Closes a dialog, unless another has taken its place."""
        if self.dialog is dialog:
            self.dialog = None

    def look_at(self, rect: Rect, height: float = math.nan) -> None:
        """Moves the camera to show this rectangle of the map, from the next frame. A height picks a navmesh's floor."""
        self._to_look_at, self.is_following = (rect, height), False

    def select(self, ids: Array) -> None:
        """Selects the units with these ids, as in `frame.units["id"]`, and clears the probe."""
        self.viewer.selected, self.viewer.probe = ids, None
        for feature in self.features:
            feature.on_select(self)

    def go_to_unit(self, unit: int, time: float | None = None) -> None:
        """Selects a unit and brings it into view: at `time`, at the playhead, or else when it is next or last there."""
        if time is None and self.timeline.at(self.playhead.time).unit(unit) is None:
            times = self.analysis.events.of_unit(unit).times
            time = float(times[np.abs(times - self.playhead.time).argmin()]) if len(times) else None
        if time is not None:
            self.playhead.seek(time)
        self.select(np.array([unit]))
        if (row := self.timeline.at(self.playhead.time).unit(unit)) is None:
            return
        camera, reach = self.viewer.camera, _CLOSE_UP * max(row.radius, 0.1 * self.viewer.camera.metre)
        is_near = reach / _CLOSE_UP * camera.scale >= _READABLE_PIXELS
        place = camera.to_screen((row.x, row.y, row.z) if camera.mesh and math.isfinite(row.z) else (row.x, row.y))
        if not is_near:
            self._to_look_at = Rect(row.x, row.y, 0, 0).widened(reach), row.z
        elif not (np.abs(place[0, :2] / (camera.width, camera.height) - 0.5) < 0.42).all():
            camera.focus, camera.level = (row.x, row.y), float(np.nan_to_num(row.z, nan=camera.level))

    def update(self, seconds: float) -> None:
        """Does one frame's work, apart from drawing."""
        self.seconds = seconds
        self.jobs.collect()
        for feature in self.features:
            feature.receive(self)
        for feature in self.features:
            feature.update(self)
        self.playhead.update(self.seconds)
        self._make_scene()
        for feature in self.features:
            feature.late_update(self)

    def _make_scene(self) -> None:
        viewer, kind = self.viewer, self.unit_type
        viewer.has_kernels, viewer.domain, viewer.radius = self.kernels.are_ready, kind.domain, kind.radius
        if self.timeline.at(self.playhead.time).mesh is not None:
            viewer.has_kernels = self.can_analyse
        if self._to_look_at is not None:
            viewer.look_at(self.timeline, self.playhead.time, *self._to_look_at)
            self._to_look_at = None
        if viewer.has_kernels and not self.kernels.are_searches_ready:
            viewer.has_kernels = not self._would_compile()
        self.scene = viewer.scene(self.timeline, self.playhead.time, not self.playhead.is_playing)

    def _would_compile(self) -> bool:
        """True if playing the shown search needs kernels that are not ready. It checks without playing the search."""
        self.viewer.has_kernels = False
        search = self.viewer.scene(self.timeline, self.playhead.time, not self.playhead.is_playing).search
        return search is not None and search.query is not None and search.query.algorithm in COMPILED_LATER

    def close(self) -> None:
        """Ends every job and closes every branch. Errors are printed, because the window can no longer show them."""
        for feature in self.features:
            feature.on_close(self)
        self.error = ""
        self.kernels.stop()
        self.jobs.close()
        self.branches.compare_with(None)
        self.branches.retired += self.branches.all
        messages = [self.error]
        while self.branches.retired:
            try:
                messages.append(self.branches.close_one())
            except InputError as error:
                messages.append(str(error))
        for message in filter(None, messages):
            print(message, file=sys.stderr)
