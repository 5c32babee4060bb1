"""The window, and the order in which each frame is drawn."""

import gc
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from inspect import getfile
from pathlib import Path
from time import monotonic

import pyglet
from imgui_bundle import ImVec2, imgui, implot
from pyglet import gl

from pathviz.app.shell.colors import BAD, PANEL
from pathviz.app.shell.dialogs import DialogHost
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.imgui_input import ImguiInput
from pathviz.app.shell.layout import dock_space, load_layout, panel_window, save_layout
from pathviz.app.shell.map_view import map_view
from pathviz.app.shell.opening import open_any
from pathviz.app.shell.parts import PanelList
from pathviz.app.shell.preferences import DEFAULT_SIZE, SMALLEST_SIZE, Preferences, remember_size, size_to_open
from pathviz.app.shell.shortcuts import handle_keys
from pathviz.app.shell.unit_links import linking_units
from pathviz.app.shell.widgets import apply_theme, show_text
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.batches import Batch
from pathviz.draw.colors import rgba
from pathviz.errors import InputError, naming_files, printable
from pathviz.overlays.custom import CustomOverlay
from pathviz.render.context import default_screen, open_window
from pathviz.render.panes import Pane, panes_of
from pathviz.render.picture import RendererPool

_FRAME, _IDLE_FRAME = 1 / 60, 1 / 5  # seconds
_IDLE_AFTER = 1.5  # seconds with no input
_GIL_SLICE = 0.0002  # every GL call gives up the GIL, and would otherwise wait 5 ms for a busy simulation


class Window:
    def __init__(self, work: Workspace, uis: Sequence[FeatureUi], size: tuple[int, int] | None = None) -> None:
        self.work, self._uis = work, uis
        self._panels = {panel: draw for ui in uis for panel, draw in ui.panels.items()}
        work.state(PanelList).all = list(self._panels)
        self._dialogs = DialogHost({dialog: draw for ui in uis for dialog, draw in ui.dialogs.items()})
        size = size or size_to_open(work, _screen_size())
        self.native = open_window(*size, caption="pathviz", resizable=True, file_drops=True, vsync=False)
        self._first_size = self.native.get_size()
        self.native.set_minimum_size(*SMALLEST_SIZE)
        self._context, self._plot_context = imgui.create_context(), implot.create_context()
        io = imgui.get_io()
        io.config_flags |= imgui.ConfigFlags_.docking_enable.value
        io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
        load_layout(work.state(Preferences).folder, self._panels)
        apply_theme()
        imgui.backends.opengl3_init("#version 330")
        self._input, self._renderers = ImguiInput(self.native), RendererPool()
        self.map_corner, self._drawn_at = ImVec2(0, 0), monotonic()
        self._is_software = any(
            name in gl.gl_info.get_renderer().lower() for name in ("llvmpipe", "softpipe", "software")
        )
        self._last_fault = ""
        self.native.push_handlers(on_file_drop=self._on_file_drop, on_close=self._on_close)
        sys.setswitchinterval(_GIL_SLICE)

    def run(self) -> None:
        """Draws until the user quits, and then closes the window."""
        try:
            for _ in range(3):  # so that the map is up before loading kernels competes for the processor
                self.draw()
            self.native.flip()
            self.work.kernels.start_loading()
            gc.freeze()  # the collector would otherwise walk all of numba now and then, and drop frames
            pyglet.clock.schedule_interval(self.tick, _FRAME)
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self.tick)
            self.close()

    def _on_file_drop(self, x: int, y: int, paths: list[str]) -> None:
        if paths:
            open_any(self.work, Path(paths[0]))

    def _on_close(self) -> bool:
        self.work.wants_to_quit = True
        return True

    def tick(self, _: float = 0) -> None:
        """Draws a frame if one is due. Frames are rare while nothing moves, and while the engine compiles."""
        work, now = self.work, monotonic()
        is_idle = now - self._input.last_event > _IDLE_AFTER and not (work.is_busy and work.can_analyse)
        self._ask_before_quitting()
        if work.wants_to_quit:
            pyglet.app.exit()
        elif not is_idle or now - self._drawn_at > _IDLE_FRAME:
            self.draw()
            self.native.flip()

    def _ask_before_quitting(self) -> None:
        for feature in self.work.features:
            if self.work.wants_to_quit:
                feature.on_quit(self.work)

    def draw(self) -> None:
        now, io = monotonic(), imgui.get_io()
        seconds, self._drawn_at = max(now - self._drawn_at, 1e-4), now
        self.native.switch_to()
        width, height = (max(side, 1) for side in self.native.get_size())
        ratio = max(self.native.get_framebuffer_size()[0], 1) / width
        io.display_size, io.display_framebuffer_scale, io.delta_time = (
            ImVec2(width, height),
            ImVec2(ratio, ratio),
            seconds,
        )
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        gl.glClearColor(*rgba(PANEL)[0])
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()
        dialog = self.work.dialog
        self._guarded(partial(self._draw_parts, min(seconds, 0.25), ratio))
        imgui.render()
        if self.work.dialog not in (None, dialog):
            self._input.wait_for_dialog()
        self._input.end_frame()
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    def _draw_parts(self, seconds: float, ratio: float) -> None:
        with linking_units(self.work):
            self._guarded(partial(self._draw_workspace, seconds, ratio))
            self._guarded(partial(self._dialogs.draw, self.work))

    def _guarded(self, part: Callable[[], None]) -> bool:
        """Draws a part of the frame, and returns False if it raised. An error is shown once, and the window goes on."""
        state = imgui.internal.ErrorRecoveryState()
        imgui.internal.error_recovery_store_state(state)
        try:
            with naming_files():
                part()
            return True
        except InputError as error:
            imgui.internal.error_recovery_try_to_recover_state(state)
            self.work.error, self.work.dialog = str(error), None
        except Exception as error:
            imgui.internal.error_recovery_try_to_recover_state(state)
            if (fault := _describe(error)) != self._last_fault:
                self._last_fault = self.work.error = fault
                self.work.playhead.pause()
                print(fault, file=sys.stderr)
        return False

    def _draw_workspace(self, seconds: float, ratio: float) -> None:
        work = self.work
        handle_keys(work)
        for ui in self._uis:
            ui.bars(work)
        self.map_corner, size = dock_space(self._panels, work.wants_default_layout)
        work.map_size, work.wants_default_layout = (round(size.x), round(size.y)), False
        if imgui.get_frame_count() < 3:  # the bars take their room a frame late
            work.look_at(work.source.stage)
        self._divide_map()
        tool_marks = map_view(work, self.map_corner, size)
        work.is_control_held = imgui.is_any_item_active()
        work.update(seconds)
        self._ask_before_quitting()
        self._divide_map()
        panes = panes_of(work.viewer, work.scene, work.second)  # before a panel can change the branch
        self._draw_panels()
        for ui in self._uis:
            ui.tooltips(work)
        self._draw_map(panes, tool_marks, ratio)
        for ui in self._uis:
            ui.render(work, self._renderers)
        if self.native.caption != (caption := f"{printable(work.path.name)} - pathviz"):
            self.native.set_caption(caption)

    def _draw_panels(self) -> None:
        work = self.work
        unavailable = work.state(PanelList).unavailable = {one for ui in self._uis for one in ui.hidden_panels(work)}
        hidden = unavailable | ({panel for panel in self._panels if panel.is_on_demand} - work.open_panels)
        first = next(panel for panel in self._panels if not panel.is_on_demand)
        for panel, draw in self._panels.items():
            if panel in hidden:
                continue
            if imgui.get_frame_count() == 2 and panel is first:
                imgui.set_next_window_focus()
            elif imgui.get_frame_count() > 2 and panel is work.panel_to_focus:  # the tabs have settled by then
                imgui.set_next_window_focus()
                work.panel_to_focus = None
            close = partial(work.open_panels.discard, panel) if panel.is_on_demand else None
            with panel_window(panel.title, close) as is_shown:
                if is_shown and work.scene.timeline is work.timeline and not self._guarded(partial(draw, work)):
                    show_text(
                        "A fault in pathviz stopped this panel. Another selection or time may bring it back.", BAD
                    )

    def _divide_map(self) -> None:
        """Fits the camera to its pane, so that what was in view stays in view when panes or panels come and go."""
        work, camera, stage = self.work, self.work.viewer.camera, self.work.source.stage
        before, (camera.width, camera.height) = (camera.width, camera.height), work.map_size
        if work.branches.second is not None:
            work.branches.second.is_side_by_side = work.branches.is_side_by_side
        if work.second is not None:
            work.second.fit(camera, *work.map_size, stage)
        old, new = (min(w / stage.width, h / stage.height) for w, h in (before, (camera.width, camera.height)))
        camera.scale *= new / old

    def _draw_map(self, panes: list[Pane], tool_marks: list[Batch], ratio: float) -> None:
        # Multisampling more than halves software GL's speed, so there solids are smoothed only in a still picture.
        smooth = not self._is_software or not (self.work.is_busy or imgui.is_any_mouse_down())
        for number, pane in enumerate(panes):
            left, top = self.map_corner + ImVec2(*pane.corner)
            bottom = imgui.get_io().display_size.y - top - pane.camera.height
            target = self._renderers.renderer(number).draw(pane.camera, pane.batches + tool_marks, ratio, smooth)
            target.copy_to(None, round(left * ratio), round(bottom * ratio))

    def close(self) -> None:
        self.work.close()
        save_layout(self.work.state(Preferences).folder)
        if (size := self.native.get_size()) != self._first_size:  # so that a small screen does not shrink it for good
            remember_size(self.work, size)
        self.native.switch_to()
        imgui.backends.opengl3_shutdown()
        implot.destroy_context(self._plot_context)
        imgui.destroy_context(self._context)
        self.native.pop_handlers()
        self.native.pop_handlers()
        self.native.close()


def _screen_size() -> tuple[int, int]:
    """Returns the size in points of the screen that the window will open on."""
    if pyglet.options.headless:
        return DEFAULT_SIZE
    screen = default_screen()
    scale = 1 if sys.platform == "darwin" else screen.get_scale()  # macOS gives points, and the others pixels
    return round(screen.width / scale), round(screen.height / scale)


def _describe(error: Exception) -> str:
    """Returns an error's message and traceback. If a user's drawing function raised it, the traceback starts there."""
    calls = traceback.extract_tb(error.__traceback__)
    first = next((i + 1 for i, call in enumerate(calls) if call.filename == getfile(CustomOverlay)), 0)
    lines = (f"{call.filename}:{call.lineno}, in {call.name}\n    {call.line}" for call in calls[first:])
    return "\n".join([f"{type(error).__name__}: {error}", "", "Traceback, with the latest call last:", *lines])
