"""The window's frame rate with units moving in real time, beside that of an empty window in the same run.

    python dev.py bench frame_rate [MAP] [--units N] [--seconds S]

With no map, squads cross an open field of 1024×1024. It needs a display; on a server, put
`xvfb-run -s "-screen 0 1280x720x24"` before it. The window is 1280×720 with the default overlays, and draws as fast as
it can. Our own time is the processor's on the window's thread, less what OpenGL takes of it. Input is answered on the
next frame, so the slowest frames say how long that takes. The last row asks for more speed than the simulation has.
"""

import argparse
import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any

import numpy as np
from scenes import open_field
from tabling import heading, row

from pathviz.app.feature_list import load_uis
from pathviz.app.launch import new_workspace
from pathviz.app.shell.request import OpenedFile, OpenRequest
from pathviz.formats.files import read_ground
from pathviz.render.context import load_gl, open_window
from pathviz.scenario.commands import Command, GiveOrder, Patrol, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.search.grid import positions_of, regions_of
from pathviz.search.grids import tile_grid
from pathviz.sources.compiling import warm_up
from pathviz.timeline.frames import State
from pathviz.world.clearance import squared_clearance
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain, Ground, Rect

GROUP = 50
VIEWS = (
    ("2D, whole map", False, False, 1),
    ("2D, 40 tiles across", False, True, 1),
    ("3D, whole map", True, False, 1),
    ("3D, 40 tiles across", True, True, 1),
    ("2D, whole map, at 16× speed", False, False, 16),
)


def armies(ground: Ground, units: int) -> Scenario:
    """Groups that patrol between open places of the map's largest region."""
    grid = tile_grid(ground, Domain.LAND)
    is_roomy = squared_clearance(ground, Domain.LAND)[1::2, 1::2].ravel() >= 64
    regions = regions_of(grid).ravel()
    nodes = np.flatnonzero(is_roomy & (regions == np.bincount(regions[is_roomy]).argmax()))
    places = positions_of(grid, np.random.default_rng(1).choice(nodes, (units // GROUP, 2))) / TILE
    commands = []
    for number, ((x, y), (far_x, far_y)) in enumerate(places.tolist()):
        commands.append(Command(Spawn(str(number), BUILT_IN["swordsman"], GROUP, area=Rect(x - 5, y - 5, 10, 10))))
        commands.append(Command(GiveOrder(str(number), Patrol(((far_x, far_y), (x, y))))))
    return Scenario("armies", ground, commands=tuple(commands), duration=3600)


class Stopwatch:
    """Adds up the window thread's processor time within the calls that do OpenGL's work."""

    def __init__(self) -> None:
        from imgui_bundle import imgui
        from pyglet import gl

        self.seconds = 0.0
        calls = [(gl, name) for name in dir(gl) if name.startswith(("glDraw", "glClear", "glBlit"))]
        for module, name in (*calls, (imgui.backends, "opengl3_render_draw_data")):
            setattr(module, name, partial(self._timed, getattr(module, name)))

    def _timed(self, call: Callable[..., None], *arguments: Any) -> None:
        started = thread_time()
        call(*arguments)
        self.seconds += thread_time() - started


def frame_times(native: Any, draw: Callable[[], None], seconds: float) -> tuple[Any, float]:
    """Those of the clock, and the processor's total for drawing."""
    stamps, drawing = [perf_counter()], 0.0
    while stamps[-1] - stamps[0] < seconds:
        native.dispatch_events()
        started = thread_time()
        draw()
        drawing += thread_time() - started
        native.flip()
        stamps.append(perf_counter())
    return np.diff(stamps), drawing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", type=Path, nargs="?")
    parser.add_argument("--units", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    warm_up()
    load_gl()
    from pathviz.app.shell.window import Window

    empty = open_window(1280, 720, vsync=False)
    baseline = frame_times(empty, empty.clear, 2)[0].mean()
    empty.close()
    print(f"An empty window takes {baseline * 1000:.1f} ms a frame.")
    path, units = arguments.map, arguments.units
    scenario = open_field(units, 1024) if path is None else armies(read_ground(path), units)
    work = new_workspace(OpenRequest(path or Path("open")), OpenedFile(scenario))
    window, opengl = Window(work, load_uis()), Stopwatch()
    work.kernels.start_loading()
    gc.freeze()  # as the command does
    while work.playhead.time < 4:
        frame_times(window.native, window.draw, 0.2)

    heading("view|frames a second|slowest 1%, ms|over an empty window|our own, ms|simulation speed|units moving")
    for view, is_3d, is_close, speed in VIEWS:
        camera, (x, y) = work.viewer.camera, work.scene.positions[0]
        camera.is_3d, work.playhead.speed, opengl.seconds, started = is_3d, speed, 0, work.playhead.time
        camera.frame(Rect(x - 20, y - 20, 40, 40) if is_close else work.source.bounds)
        times, drawing = frame_times(window.native, window.draw, arguments.seconds)
        pace, moving = (work.playhead.time - started) / times.sum(), (work.scene.units["state"] == State.MOVING).sum()
        frames = f"{1 / times.mean():.0f}", f"{np.quantile(times, 0.99) * 1000:.0f}", f"{times.mean() / baseline:.0f}×"
        row(view, *frames, f"{(drawing - opengl.seconds) / len(times) * 1000:.1f}", f"{pace:.2f}×", f"{moving:,}")
    window.close()


if __name__ == "__main__":
    main()
