"""A picture of a scenario or a trace at one moment."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from PIL import Image

from pathviz import limits
from pathviz.errors import InputError, printable, quoted, suggestion
from pathviz.formats.text import replacing
from pathviz.formats.trace_reader import Trace
from pathviz.overlays.catalogue import DEFAULTS, OVERLAYS
from pathviz.overlays.custom import CustomOverlay, DrawFunction
from pathviz.playback.run import Run
from pathviz.playback.sources import Source, still_source, trace_source
from pathviz.render.picture import take_picture, with_caption
from pathviz.render.viewer import Viewer
from pathviz.sim.scenario import Scenario
from pathviz.world.ground import Rect


def usual_overlays(content: Scenario | Trace) -> set[str]:
    """The defaults, and any that a scenario asks for."""
    own = content.overlays if isinstance(content, Scenario) else ()
    for name in own:
        if name not in OVERLAYS:
            raise InputError(
                f"{printable(content.name)}: there is no overlay {quoted(name)}. {suggestion(name, OVERLAYS)}"
            )
    return {*DEFAULTS, *own}


def viewer_for(view: str, size: tuple[int, int], overlays: Collection[str], draw: DrawFunction | None = None) -> Viewer:
    if view not in ("2d", "3d"):
        raise InputError(f'the view is "2d" or "3d", not {quoted(view)}')
    if not all(16 <= side <= limits.PICTURE_SIDE for side in size):
        raise InputError(f"each side of a picture is from 16 to {limits.PICTURE_SIDE} pixels, not {size[0]}×{size[1]}")
    viewer = Viewer(draw and CustomOverlay(draw))
    viewer.camera.is_3d, (viewer.camera.width, viewer.camera.height) = view == "3d", size
    viewer.overlays = set(overlays)
    if unknown := sorted(viewer.overlays - OVERLAYS.keys()):
        raise InputError(f"there is no overlay {quoted(unknown[0])}. {suggestion(unknown[0], OVERLAYS)}")
    return viewer


def write_picture(
    content: Scenario | Trace, viewer: Viewer, time: float, area: Rect | None, output: Path, unit: str | None = None
) -> float:
    """Returns the time shown, which is the run's last if it ends sooner."""
    if output.suffix.lower() != ".png":
        raise InputError(f"{printable(str(output))}: only PNG pictures can be written, so the name should end in .png")
    image, shown = still(content, viewer, time, area, unit)
    with replacing(output) as partial:
        image.save(partial, "PNG")
    return shown


def still(
    content: Scenario | Trace,
    viewer: Viewer,
    time: float,
    area: Rect | None = None,
    unit: str | None = None,
    has_legend: bool = True,
) -> tuple[Image.Image, float]:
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
    title, legends = (
        f"{printable(source.name)}, {frame.time:g} s",
        viewer.overlays if has_legend and len(frame.units) else (),
    )
    return with_caption(take_picture(camera, batches), title, legends), frame.time


def _played(scenario: Scenario, time: float) -> Source:
    source = still_source(scenario)
    if not scenario.is_only_a_map:
        run = Run(scenario)
        while not run.is_over and run.sim.tick < run.sim.ticks_in(time):
            run.advance()
        source.timeline = run.timeline
    return source
