"""Drives the real window with events, and reads back its text, its controls' places and its pixels.

Filling pixels is most of a frame's cost in software GL. So a frame that nobody looks at runs all of our code and makes
its draw calls, but GL discards the triangles.
"""

import time
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui

from pathviz import resources
from pathviz.app import launch
from pathviz.app.feature_list import load_uis
from pathviz.app.shell.keymap import ENTRIES, UNLISTED
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.render.context import load_gl
from pathviz.render.picture import RendererPool

_SCORING = "Adding up lost time"
CONTROLS = (
    "button",
    "small_button",
    "checkbox",
    "collapsing_header",
    "selectable",
    "menu_item",
    "begin_menu",
    "begin_combo",
    "begin_tab_item",
    "slider_float",
    "slider_int",
    "input_int",
    "input_double",
    "input_text_with_hint",
    "invisible_button",
)


@contextmanager
def discarding(is_on):
    """In the context that is current."""
    from pyglet import gl

    was_on = gl.glIsEnabled(gl.GL_RASTERIZER_DISCARD)
    (gl.glEnable if is_on else gl.glDisable)(gl.GL_RASTERIZER_DISCARD)
    try:
        yield
    finally:
        (gl.glEnable if was_on else gl.glDisable)(gl.GL_RASTERIZER_DISCARD)


def _unless_discarding(copy):
    from pyglet import gl

    return lambda *arguments: gl.glIsEnabled(gl.GL_RASTERIZER_DISCARD) or copy(*arguments)


class Driver:
    def __init__(self, file, monkeypatch, custom=None, config=None, size=(1280, 720), **options):
        load_gl()
        from pathviz.app.shell.window import Window
        from pathviz.render.gpu import RenderTarget
        from pathviz.render.renderer import Renderer

        self.texts, self.places, self.sought = [], {}, None
        for name in CONTROLS:
            monkeypatch.setattr(imgui, name, self._noting_place(getattr(imgui, name)))
        show = imgui.text_unformatted
        monkeypatch.setattr(imgui, "text_unformatted", lambda text: (self.texts.append(text), show(text)))
        monkeypatch.setattr(RendererPool, "paint", discarding(False)(RendererPool.paint))  # exports are looked at
        monkeypatch.setattr(RenderTarget, "copy_to", _unless_discarding(RenderTarget.copy_to))
        monkeypatch.setattr(RenderTarget, "copy_with_depth_to", _unless_discarding(RenderTarget.copy_with_depth_to))
        monkeypatch.setattr(Renderer, "_picture_of_mesh", discarding(False)(Renderer._picture_of_mesh))  # it is kept
        request = OpenRequest(resources.find(file), **options)
        self.work = launch.new_workspace(request, read_request(request), custom, config)
        self.window = Window(self.work, load_uis(), size)
        self.frames(3)

    def close(self):
        if self.window is not None:
            self.window.close()
        self.window = None

    def _noting_place(self, control):
        def noted(label, *arguments, **options):
            before = imgui.get_cursor_screen_pos()
            result = control(label, *arguments, **options)
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            is_popup = result is True and control.__name__.startswith("begin")
            place = (before.x + 5, before.y + 5) if is_popup else ((low.x + high.x) / 2, (low.y + high.y) / 2)
            name = label.split("##")[-1].lstrip("#").split("  ")[-1]
            self.places[name] = place
            if name == self.sought:
                imgui.set_scroll_here_y()
            return result

        return noted

    def start(self):
        self.work.kernels.start_loading()
        self.until(lambda: self.work.kernels.are_searches_ready and not self.work.jobs.awaited, rest=0.03)
        self.frames(2)
        return self

    def frames(self, count=2, is_seen=False):
        self.window.native.switch_to()
        with discarding(not is_seen):
            for _ in range(count):
                self.texts, self.places = [], {}
                self.window.draw()

    def until(self, condition, rest=0.02):
        """A rest between frames leaves the processor to a job in the background."""
        deadline = time.monotonic() + 180  # only so that a failure ends
        while not condition():
            assert time.monotonic() < deadline, self.text
            assert "Traceback" not in self.work.error, self.work.error
            self.frames(1)
            time.sleep(rest)
        self.frames(1)

    @property
    def text(self):
        return "\n".join(self.texts)

    def pixels(self):
        from pathviz.render.gpu import read_pixels

        self.frames(1, is_seen=True)
        return read_pixels(*self.window.native.get_framebuffer_size()).astype(int)

    def color_at(self, place):
        x, y = np.multiply(
            self.on_screen(place), self.window.native.get_framebuffer_size()[0] / self.window.native.width
        ).astype(int)
        return self.pixels()[y, x].tolist()

    def on_screen(self, place):
        """A control's name, or a place on the map."""
        if isinstance(place, str):
            return self.places[place]
        x, y, _ = self.work.viewer.camera.to_screen(place)[0]
        left, top = self.work.second.shown_corner if self.work.second else (0, 0)
        return x + left + self.window.map_corner.x, y + top + self.window.map_corner.y

    def send(self, event, *arguments, frames=2):
        native = self.window.native
        native._allow_dispatch_event = True
        native.dispatch_event(event, *arguments)
        self.frames(frames)

    def mouse(self, event, at, *arguments):
        self.send(f"on_mouse_{event}", at[0], self.window.native.height - at[1], *arguments)

    def click(self, place, button=1, modifiers=0):
        at = self.on_screen(place)
        is_scoring = self.work.kernels.are_searches_ready and _SCORING in self.text
        if isinstance(place, str) and not self.work.playhead.is_playing and is_scoring:
            self.until(lambda: _SCORING not in self.text)  # the result moves the controls under it
            at = self.places.get(place, at)
        self.drag_on_screen(at, at, button, modifiers)

    def drag_on_screen(self, start, end, button=1, modifiers=0):
        self.mouse("motion", start, 0, 0)
        self.mouse("press", start, button, modifiers)
        self.mouse("drag", end, 0, 0, button, modifiers)
        self.mouse("release", end, button, modifiers)

    def key(self, name, control=False, shift=False):
        from pyglet.window import key

        modifiers = key.MOD_ACCEL * control + key.MOD_SHIFT * shift
        self.send("on_key_press", getattr(key, name), modifiers, frames=1)  # in a second, slow frame it would repeat
        self.send("on_key_release", getattr(key, name), 0, frames=3)

    def perform(self, action_id):
        """Chooses an action from the menus."""
        for name in (*ENTRIES.get(action_id, UNLISTED).menus, action_id):
            at = self.places[f"menu:{name}"]
            self.drag_on_screen(at, at)

    def scroll_to(self, control):
        self.sought = control
        self.frames(3)
        self.sought = None

    def panel(self, title):
        return next(panel for panel in self.window._panels if panel.title == title)

    def show_tab(self, title):
        if (panel := self.panel(title)).is_on_demand and panel not in self.work.open_panels:
            self.work.show_panel(panel)
            self.frames(2)
        tab = imgui.internal.find_window_by_name(title).dc.dock_tab_item_rect.get_center()
        self.drag_on_screen((tab.x, tab.y), (tab.x, tab.y))

    def pause_at(self, seconds):
        self.until(lambda: self.work.playhead.time > seconds)
        self.key("SPACE")
        self.work.playhead.seek(seconds)
        self.frames()

    def run_to(self, seconds):
        self.work.playhead.run_to(seconds)
        self.until(lambda: self.work.playhead.time == seconds)
        self.frames()  # tabs that come with the pause take their places a frame late

    def enter(self, text):
        """Into the field that has the keyboard."""
        self.frames(2)
        self.send("on_text", str(text))
        self.key("ENTER")

    def find_parameter(self, words):
        self.show_tab("Parameters")
        self.click("search")
        self.enter(words)
