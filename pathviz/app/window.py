"""The window: one picture after another."""

import gc
import sys
import traceback
from collections.abc import Callable
from functools import partial
from inspect import getfile
from pathlib import Path
from time import monotonic

import pyglet
from imgui_bundle import ImVec2, imgui, implot
from pyglet import gl

from pathviz.app import networking, opening, sharing, tuning
from pathviz.app.actions import handle_keys
from pathviz.app.editor import saving, upkeep
from pathviz.app.imgui_input import ImguiInput
from pathviz.app.layout import dock_space, load_layout, panel_window, save_layout
from pathviz.app.news import News
from pathviz.app.opening import open_workspace
from pathviz.app.panel_titles import EDITOR, HITCHES, NETWORK, ON_DEMAND, ROOM, SWEEP, TRAFFIC
from pathviz.app.panels.bookmarks import bookmarks_panel
from pathviz.app.panels.breakpoints import BreakpointsPanel
from pathviz.app.panels.chokepoints import ChokepointsPanel
from pathviz.app.panels.dialogs import Dialogs
from pathviz.app.panels.editor import EditorPanel
from pathviz.app.panels.editor_dialogs import EditorDialogs
from pathviz.app.panels.findings import findings_panel
from pathviz.app.panels.futures import futures_panel
from pathviz.app.panels.hitches import HitchesPanel
from pathviz.app.panels.inspector import Inspector
from pathviz.app.panels.map_options import open_any
from pathviz.app.panels.map_view import map_view
from pathviz.app.panels.network import NetworkPanel
from pathviz.app.panels.overlays import overlays_panel
from pathviz.app.panels.parameters import ParametersPanel
from pathviz.app.panels.profiler import ProfilerPanel
from pathviz.app.panels.room import room_panel
from pathviz.app.panels.scenarios import scenarios_panel
from pathviz.app.panels.search import SearchPanel
from pathviz.app.panels.sweep import SweepPanel
from pathviz.app.panels.timeline import timeline_bar
from pathviz.app.panels.toolbar import menus, toolbar
from pathviz.app.panels.traffic import TrafficPanel
from pathviz.app.request import OpenedFile, OpenRequest
from pathviz.app.search_tools import show_rival
from pathviz.app.sleuthing import FindingsController
from pathviz.app.widgets import BAD, PANEL, apply_theme, say
from pathviz.app.workspace import Workspace
from pathviz.draw.batches import Batch
from pathviz.draw.colors import rgba
from pathviz.errors import InputError, naming_files, printable
from pathviz.overlays.custom import CustomOverlay
from pathviz.render.context import open_window
from pathviz.render.panes import Pane, panes_of
from pathviz.render.picture import RendererPool

_FRAME, _RESTFUL_FRAME = 1 / 60, 1 / 5  # seconds
_RESTFUL_AFTER = 1.5  # seconds with no input
_GIL_SLICE = 0.0002  # every GL call gives up the GIL, and would otherwise wait 5 ms for a busy simulation


class Window:
    def __init__(self, work: Workspace, width: int = 1280, height: int = 720) -> None:
        self.work = work
        self.native = open_window(width, height, caption="pathviz", resizable=True, file_drops=True, vsync=False)
        self.native.set_minimum_size(640, 400)
        self._context, self._plot_context = imgui.create_context(), implot.create_context()
        io = imgui.get_io()
        io.config_flags |= imgui.ConfigFlags_.docking_enable.value
        io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
        load_layout()
        apply_theme()
        imgui.backends.opengl3_init("#version 330")
        self._input, self._easel, self._dialogs, self._news = ImguiInput(self.native), RendererPool(), Dialogs(), News()
        self._panels: dict[str, Callable[[Workspace], None]] = {
            "Overlays": overlays_panel,
            "Scenarios": scenarios_panel,
            "Futures": futures_panel,
            "Unit": Inspector(),
            "Findings": findings_panel,
            "Bookmarks": bookmarks_panel,
            "Parameters": ParametersPanel(),
            "Search": SearchPanel(),
            "Breakpoints": BreakpointsPanel(),
            "Chokepoints": ChokepointsPanel(),
            "Profiler": ProfilerPanel(),
            SWEEP: SweepPanel(),
            NETWORK: NetworkPanel(),
            HITCHES: HitchesPanel(),
            TRAFFIC: TrafficPanel(),
            ROOM: room_panel,
            EDITOR: EditorPanel(),  # last, since it changes the selection
        }
        self.map_corner, self._drawn_at = ImVec2(0, 0), monotonic()
        self._is_software = any(
            name in gl.gl_info.get_renderer().lower() for name in ("llvmpipe", "softpipe", "software")
        )
        self._last_fault, self._sleuth, self._editor_dialogs = "", FindingsController(), EditorDialogs()
        self.native.push_handlers(on_file_drop=self._on_file_drop, on_close=self._on_close)
        sys.setswitchinterval(_GIL_SLICE)

    def _on_file_drop(self, x: int, y: int, paths: list[str]) -> None:
        if paths:
            open_any(self.work, Path(paths[0]))

    def _on_close(self) -> bool:
        self.work.wants_to_quit = True
        return True

    def tick(self, _: float = 0) -> None:
        """Draws if it is time to. With nothing going on, or while compiling, that is seldom."""
        work, now = self.work, monotonic()
        is_restful = now - self._input.last_event > _RESTFUL_AFTER and not (work.is_busy and work.loader.has_kernels)
        saving.ask_before_quitting(work)
        if work.wants_to_quit:
            pyglet.app.exit()
        elif not is_restful or now - self._drawn_at > _RESTFUL_FRAME:
            self.draw()
            self.native.flip()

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
        self._guarded(lambda: self._draw_workspace(min(seconds, 0.25), ratio))
        self._guarded(
            lambda: (self._editor_dialogs if self._editor_dialogs.is_up(self.work) else self._dialogs).draw(self.work)
        )
        imgui.render()
        self._input.end_frame()
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    def _guarded(self, part: Callable[[], None]) -> bool:
        """A fault is shown once, and the window goes on. Returns whether all went well."""
        state = imgui.internal.ErrorRecoveryState()
        imgui.internal.error_recovery_store_state(state)
        try:
            with naming_files():
                part()
            return True
        except InputError as error:
            imgui.internal.error_recovery_try_to_recover_state(state)
            self.work.error, self.work.dialog = str(error), ""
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
        menus(work)
        toolbar(work)
        timeline_bar(work)
        self.map_corner, size = dock_space(work.wants_default_layout)
        work.map_size, work.wants_default_layout = (round(size.x), round(size.y)), False
        if imgui.get_frame_count() < 3:  # the bars take their room a frame late
            work.look_at(work.source.stage)
        self._divide_map()
        tool_marks = map_view(work, self.map_corner, size)
        opening.update(work)  # these two may change the future, so they come before all that is worked out from it
        sharing.update(work)
        self._news.update(work)
        tuning.update(work, is_holding=imgui.is_any_item_active())
        self._sleuth.update(work)
        work.update(networking.update(work, seconds))
        upkeep.update(work)
        show_rival(work)
        self._divide_map()
        panes = panes_of(work.viewer, work.scene, work.second)  # before a panel can change the future
        self._draw_panels()
        self._draw_map(panes, tool_marks, ratio)
        if work.export is not None:
            work.export.draw_some(self._easel)
        if self.native.caption != (caption := f"{printable(work.path.name)} - pathviz"):
            self.native.set_caption(caption)

    def _draw_panels(self) -> None:
        work = self.work
        work.open_panels |= {work.panel_to_show} & {*ON_DEMAND}
        # Their side has room for three tabs.
        closed = {*ON_DEMAND, "Scenarios" if work.options.editor.is_open else EDITOR} - work.open_panels
        for title, panel in self._panels.items():
            if title in closed:
                continue
            if imgui.get_frame_count() == 2 and title == "Overlays":
                imgui.set_next_window_focus()
            elif imgui.get_frame_count() > 2 and work.panel_to_show == title:  # the tabs have settled by then
                imgui.set_next_window_focus()
                work.panel_to_show = ""
            with panel_window(
                title, partial(work.open_panels.discard, title) if title in ON_DEMAND else None
            ) as is_shown:
                if is_shown and work.scene.timeline is work.timeline and not self._guarded(partial(panel, work)):
                    say("A fault in pathviz stopped this panel. Another selection or time may bring it back.", BAD)

    def _divide_map(self) -> None:
        """When panes or plots come or go, what was in view stays in view."""
        work, camera, stage = self.work, self.work.viewer.camera, self.work.source.stage
        before, (camera.width, camera.height) = (camera.width, camera.height), work.map_size
        if work.futures.second is not None:
            work.futures.second.is_side_by_side = work.futures.is_side_by_side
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
            target = self._easel.renderer(number).draw(pane.camera, pane.batches + tool_marks, ratio, smooth)
            target.copy_to(None, round(left * ratio), round(bottom * ratio))

    def close(self) -> None:
        saving.let_go(self.work)
        self.work.close()
        save_layout()
        self.native.switch_to()
        imgui.backends.opengl3_shutdown()
        implot.destroy_context(self._plot_context)
        imgui.destroy_context(self._context)
        self.native.pop_handlers()
        self.native.pop_handlers()
        self.native.close()


def _describe(error: Exception) -> str:
    """If it came from a user's drawing function, the traceback starts there."""
    calls = traceback.extract_tb(error.__traceback__)
    first = next((i + 1 for i, call in enumerate(calls) if call.filename == getfile(CustomOverlay)), 0)
    lines = (f"{call.filename}:{call.lineno}, in {call.name}\n    {call.line}" for call in calls[first:])
    return "\n".join([f"{type(error).__name__}: {error}", "", "Traceback, with the latest call last:", *lines])


def run_window(request: OpenRequest, reading: OpenedFile, custom: CustomOverlay | None) -> None:
    window = Window(open_workspace(request, reading, custom))
    try:
        for _ in range(3):  # so that the map is up before loading kernels competes for the processor
            window.draw()
        window.native.flip()
        window.work.loader.start()
        gc.freeze()  # the collector would otherwise walk all of numba now and then, and drop frames
        pyglet.clock.schedule_interval(window.tick, _FRAME)
        pyglet.app.run(None)
    finally:
        pyglet.clock.unschedule(window.tick)
        window.close()
