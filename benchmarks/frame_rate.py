"""The window's frame rate with units moving in real time, beside that of an empty window in the same run.

    python dev.py bench frame_rate [MAP] [--units N] [--seconds S] [--polygons N]

With no map, squads cross an open field of 1024×1024. It needs a display; on a server, put
`xvfb-run -s "-screen 0 1280x720x24"` before it. The window is 1280×720 with the default overlays, and draws as fast as
it can. Our own time is the processor's on the window's thread, less what OpenGL takes of it. Input is answered on the
next frame, so the slowest frames say how long that takes. The last row asks for more speed than the simulation has.

A second table opens the panels one after another.

A third table is of a navmesh of hills with holes, on which 200 units of a trace walk, and of the same trace on tiles.
"Panning" moves the camera in every frame, so the mesh is drawn anew each time.
"""

import argparse
import gc
import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time
from typing import Any

import numpy as np
from scenes import open_field
from tabling import heading, row

from pathviz.app.feature_list import load_uis
from pathviz.app.launch import new_workspace
from pathviz.app.shell.request import OpenedFile, OpenRequest, read_request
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

GROUP, WALKERS = 50, 200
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


def walkers_trace(polygons: int, is_mesh: bool) -> str:
    """Returns a trace of units that walk east over hills of this many squares, each 2 m wide. A tenth are holes."""
    side, random = round((polygons / 0.9) ** 0.5), np.random.default_rng(1)
    is_open, rows = random.random((side, side)) > 0.1, random.integers(0, side, WALKERS)
    is_open[rows] = True

    def on_hills(points: Any) -> Any:
        heights = 4 * np.sin(points / 25).sum(axis=-1, keepdims=True) * is_mesh
        return np.concatenate([points, heights], axis=-1).round(3).tolist()

    squares = 2.0 * (np.argwhere(is_open)[:, None, ::-1] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]))
    tiles = ["".join(line) for line in np.where(is_open, ".", "#").repeat(2, axis=0).repeat(2, axis=1)]
    ground = {"e": "navmesh", "polygons": on_hills(squares)} if is_mesh else {"e": "map", "rows": tiles}
    lines: list[dict[str, Any]] = [{"pathviz_trace": 1, "columns": ["id", *"xyz"]}, ground | {"t": 0}]
    starts = np.column_stack([random.uniform(1, side, WALKERS), 2 * rows + 1])
    for unit, (start, goal) in enumerate(
        zip(on_hills(starts), on_hills(starts + np.array([side - 2, 0])), strict=True)
    ):
        lines.append({"e": "spawn", "id": unit, "at": start, "radius": 0.4, "speed": 2})
        lines += [{"e": "order", "id": unit, "goal": goal}, {"e": "path", "id": unit, "waypoints": [start, goal]}]
    for time in np.arange(0, min(120, side), 0.5).tolist():
        places = on_hills(starts + np.array([time, 0]))
        lines.append({"e": "frame", "t": time, "units": [[unit, *place] for unit, place in enumerate(places)]})
    return "\n".join(map(json.dumps, lines))


class Stopwatch:
    """Adds up the window thread's processor time within the calls that do OpenGL's work."""

    def __init__(self) -> None:
        from imgui_bundle import imgui
        from pyglet import gl

        self.seconds = 0.0
        calls = [(gl, name) for name in dir(gl) if name.startswith(("glDraw", "glMultiDraw", "glClear", "glBlit"))]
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


def measure_engine(path: Path | None, units: int, seconds: float, opengl: Stopwatch, baseline: float) -> None:
    from pathviz.app.shell.window import Window

    scenario = open_field(units, 1024) if path is None else armies(read_ground(path), units)
    work = new_workspace(OpenRequest(path or Path("open")), OpenedFile(scenario))
    window = Window(work, load_uis())
    work.kernels.start_loading()
    gc.freeze()  # as the command does
    while work.playhead.time < 4:
        frame_times(window.native, window.draw, 0.2)

    heading("view|frames a second|slowest 1%, ms|over an empty window|our own, ms|simulation speed|units moving")
    for view, is_3d, is_close, speed in VIEWS:
        camera, (x, y) = work.viewer.camera, work.scene.positions[0]
        camera.is_3d, work.playhead.speed, opengl.seconds, started = is_3d, speed, 0, work.playhead.time
        camera.frame(Rect(x - 20, y - 20, 40, 40) if is_close else work.source.bounds)
        times, drawing = frame_times(window.native, window.draw, seconds)
        pace, moving = (work.playhead.time - started) / times.sum(), (work.scene.units["state"] == State.MOVING).sum()
        frames = f"{1 / times.mean():.0f}", f"{np.quantile(times, 0.99) * 1000:.0f}", f"{times.mean() / baseline:.0f}×"
        row(view, *frames, f"{(drawing - opengl.seconds) / len(times) * 1000:.1f}", f"{pace:.2f}×", f"{moving:,}")
    measure_panels(window, seconds, opengl)
    window.close()


def measure_panels(window: Any, seconds: float, opengl: Stopwatch) -> None:
    """Opens one more panel for each row, in the 2D view of the whole map."""
    work = window.work
    work.playhead.speed = 1
    work.playhead.seek(math.inf)
    work.playhead.play()
    steps: dict[str, Callable[[], object]] = {
        "the first panels": lambda: None,
        "and a selected unit": lambda: work.select(np.array([0])),
        "and four tracks": lambda: (work.pinned.extend([1, 2, 3]), work.perform("timeline.tracks")),
        "and the Units table": lambda: work.perform("units.panel"),
        "the Events log in its place": lambda: work.perform("events.panel"),
    }
    heading("open|frames a second|of the first row|slowest 1%, ms|our own, ms")
    first = 0.0
    for name, step in steps.items():
        step()
        frame_times(window.native, window.draw, 2)
        work.viewer.camera.frame(work.source.bounds)
        opengl.seconds = 0
        times, drawing = frame_times(window.native, window.draw, seconds)
        first, own = first or times.mean(), (drawing - opengl.seconds) / len(times)
        frames = f"{1 / times.mean():.0f}", f"{first / times.mean():.2f}×", f"{np.quantile(times, 0.99) * 1000:.0f}"
        row(name, *frames, f"{own * 1000:.1f}")


def measure_trace(path: Path, ground: str, seconds: float, opengl: Stopwatch) -> None:
    from pathviz.app.shell.window import Window

    work = new_workspace(OpenRequest(path), read_request(OpenRequest(path)))
    window, camera = Window(work, load_uis()), work.viewer.camera
    work.kernels.start_loading()
    while not work.can_analyse or work.jobs.awaited or work.playhead.time < 1:
        frame_times(window.native, window.draw, 0.2)

    def pan_and_draw() -> None:
        camera.pan(0.01, 0)
        window.draw()

    for view, is_3d, is_close, _ in VIEWS[:-1]:
        camera.is_3d, figures = is_3d, []
        camera.frame(Rect(*work.scene.positions[0]).widened(20) if is_close else work.source.bounds)
        for draw in (window.draw, pan_and_draw):
            window.draw()
            opengl.seconds = 0
            times, drawing = frame_times(window.native, draw, seconds)
            figures += [f"{1 / times.mean():.0f}", f"{(drawing - opengl.seconds) / len(times) * 1000:.1f}"]
        row(ground, view, *figures)
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", type=Path, nargs="?")
    parser.add_argument("--units", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--polygons", type=int, default=100_000)
    parser.add_argument("--only-navmesh", action="store_true")
    arguments = parser.parse_args()
    warm_up()
    load_gl()
    empty = open_window(1280, 720, vsync=False)
    baseline = frame_times(empty, empty.clear, 2)[0].mean()
    empty.close()
    print(f"An empty window takes {baseline * 1000:.1f} ms a frame.")
    opengl = Stopwatch()
    if not arguments.only_navmesh:
        measure_engine(arguments.map, arguments.units, arguments.seconds, opengl, baseline)
    heading("ground|view|frames a second|our own, ms|panning: frames a second|our own, ms")
    for is_mesh in (False, True):
        with TemporaryDirectory() as folder:
            (path := Path(folder, "walkers.jsonl")).write_text(walkers_trace(arguments.polygons, is_mesh))
            measure_trace(path, f"{arguments.polygons:,} polygons" if is_mesh else "tiles", arguments.seconds, opengl)


if __name__ == "__main__":
    main()
