"""The public functions, and what the command line shares with them."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from pathviz import limits, resources
from pathviz.draw.primitives import Draw
from pathviz.errors import GraphicsError, InputError, printable, quoted, suggestion
from pathviz.formats.text import replacing
from pathviz.formats.trace_reader import Trace
from pathviz.overlays.catalogue import DEFAULTS, OVERLAYS
from pathviz.overlays.custom import CustomOverlay, DrawFunction
from pathviz.playback.opening import Settings, open_file
from pathviz.playback.run import Run
from pathviz.playback.sources import Source, still_source, trace_source
from pathviz.render.context import has_display, load_gl
from pathviz.render.picture import caption, take_picture
from pathviz.render.viewer import Viewer
from pathviz.sim.scenario import Scenario
from pathviz.timeline.frames import Frame
from pathviz.world.ground import Rect

__all__ = ["Draw", "Frame", "InputError", "picture", "show"]


def show(file: str | Path | None = None, *, draw: DrawFunction | None = None) -> None:
    """Opens the window on a scenario, a map or a trace, and returns when it is closed.

    `draw(draw, frame)` is called once for each frame, and may add debug primitives to it.
    """
    show_with(file or resources.demo(), Settings(), draw)


def picture(
    file: str | Path,
    output: str | Path,
    *,
    time: float = 0,
    view: Literal["2d", "3d"] = "2d",
    size: tuple[int, int] = (1280, 720),
    area: tuple[float, float, float, float] | None = None,
    overlays: Collection[str] | None = None,
    draw: DrawFunction | None = None,
) -> None:
    """Writes a PNG of a scenario, a map or a trace at a time. It needs no display."""
    viewer = viewer_for(view, size, overlays, draw)
    write_picture(open_file(file), viewer, time, area and Rect(*area), Path(output))


def show_with(file: str | Path, settings: Settings, draw: DrawFunction | None = None) -> None:
    content = open_file(file, settings)
    if not has_display():
        raise GraphicsError("there is no display for the window. `pathviz render` draws a picture without one.")
    load_gl()
    from pathviz.app.window import run_window  # imgui is needed for nothing else

    run_window(resources.find(file), content, settings, draw and CustomOverlay(draw))


def viewer_for(
    view: str, size: tuple[int, int], overlays: Collection[str] | None, draw: DrawFunction | None = None
) -> Viewer:
    if view not in ("2d", "3d"):
        raise InputError(f'the view is "2d" or "3d", not {quoted(view)}')
    if not all(16 <= side <= limits.PICTURE_SIDE for side in size):
        raise InputError(f"each side of a picture is from 16 to {limits.PICTURE_SIDE} pixels, not {size[0]}×{size[1]}")
    viewer = Viewer(draw and CustomOverlay(draw))
    viewer.camera.is_3d, (viewer.camera.width, viewer.camera.height) = view == "3d", size
    viewer.overlays = set(DEFAULTS if overlays is None else overlays)
    if unknown := sorted(viewer.overlays - OVERLAYS.keys()):
        raise InputError(f"there is no overlay {quoted(unknown[0])}. {suggestion(unknown[0], OVERLAYS)}")
    return viewer


def write_picture(
    content: Scenario | Trace, viewer: Viewer, time: float, area: Rect | None, output: Path, unit: str | None = None
) -> float:
    """Returns the time shown, which is the run's last if it ends sooner."""
    if output.suffix.lower() != ".png":
        raise InputError(f"{printable(str(output))}: only PNG pictures can be written, so the name should end in .png")
    if not np.isfinite(time):
        raise InputError(f"the time should be a number of seconds, not {time}")
    source = trace_source(content) if isinstance(content, Trace) else _played(content, time)
    frame, camera = source.timeline.at(time), viewer.camera
    if unit is not None:
        ids = [i for i in frame.units["id"].tolist() if source.timeline.roster[i].name == unit]
        if not ids:
            raise InputError(f"no unit {quoted(unit)} is on the map at {frame.time:g} s")
        viewer.selected = np.array(ids)
    camera.terrain = frame.terrain
    camera.frame(area or source.stage)
    batches = viewer.batches(viewer.scene(source.timeline, frame.time))
    labels = caption(camera, f"{printable(source.name)}, {frame.time:g} s", viewer.overlays if len(frame.units) else ())
    pixels = take_picture(camera, batches + labels)
    with replacing(output) as partial:
        Image.fromarray(pixels).save(partial, "PNG")
    return frame.time


def _played(scenario: Scenario, time: float) -> Source:
    source = still_source(scenario)
    if not scenario.is_only_a_map:
        run = Run(scenario)
        while not run.is_over and run.sim.tick < run.sim.ticks_in(time):
            run.advance()
        source.timeline = run.timeline
    return source
