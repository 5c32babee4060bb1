"""The public functions, and what the command line shares with them."""

import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

from pathviz import limits, resources
from pathviz.app.request import Request, read, request_for_sweep
from pathviz.draw.primitives import Draw
from pathviz.errors import GraphicsError, InputError, error_at, quoted, suggestion
from pathviz.formats import file_kinds
from pathviz.formats.inputs import files_read, tracking_inputs
from pathviz.formats.output import Target, check_outputs
from pathviz.formats.rules import rules_for
from pathviz.lab.stills import usual_overlays, viewer_for, write_picture
from pathviz.lab.sweeps.journal import journal_at
from pathviz.lab.trial import Result, try_out
from pathviz.overlays.custom import CustomOverlay, DrawFunction
from pathviz.playback.netlab.run import begin_run
from pathviz.playback.opening import Settings, kind_of, open_scenario, open_with_choices
from pathviz.playback.plugins.loading import read_plugin
from pathviz.playback.plugins.reloading import WINDOW
from pathviz.playback.plugins.versions import from_the_start
from pathviz.playback.warmup import warm_up
from pathviz.render.context import has_display, load_gl
from pathviz.sim.parameters import PRESETS, parse_value
from pathviz.sim.scenario import Scenario
from pathviz.timeline.frames import Frame
from pathviz.world.ground import Rect

__all__ = ["Draw", "Frame", "InputError", "Result", "check", "picture", "show"]


def show(file: str | Path | None = None, *, draw: DrawFunction | None = None, plugin: str | Path | None = None) -> None:
    """Opens the window on a scenario, a map, a recording or a trace, and returns when it is closed.

    `draw(draw, frame)` is called once for each frame, and may add debug primitives to it.
    """
    show_with(Request(resources.find(file or resources.demo())), draw, Path(plugin) if plugin else None)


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
    """Writes a PNG of a scenario, a map, a recording or a trace at a time. It needs no display."""
    with tracking_inputs():
        content, choices = open_with_choices(file, Settings(), accept_guesses=True)
        [checked] = check_outputs([Target(Path(output), file_kinds.PNG)], files_read())
    if choices is not None and choices.guesses:
        warnings.warn(f"{file}: {choices.summary} {choices.explain_guesses()}", stacklevel=2)
    viewer = viewer_for(view, size, usual_overlays(content) if overlays is None else overlays, draw)
    write_picture(content, viewer, time, area and Rect(*area), checked)


def check(
    scenario: str | Path,
    *,
    preset: str | None = None,
    seed: int | None = None,
    params: Mapping[str, float] | None = None,
    plugin: str | Path | None = None,
) -> Result:
    """Runs a scenario to its end and judges it, as `pathviz run` does."""
    if preset not in (None, *PRESETS):
        raise InputError(f"there is no preset {quoted(preset)}. {suggestion(str(preset), PRESETS)}")
    if seed is not None and not 0 <= seed <= limits.SEED:
        raise InputError(f"a seed is a whole number from 0 to {limits.SEED}, not {seed}")
    values = {name: parse_value(name, str(value)) for name, value in (params or {}).items()}
    content = open_scenario(scenario, Settings(preset, seed, values))
    agenda = from_the_start(read_plugin(Path(plugin)) if plugin else None)
    warm_up()
    return try_out(begin_run(content, None, agenda, forgets=True), rules=rules_for(resources.find(scenario)))


def show_with(request: Request, draw: DrawFunction | None = None, plugin: Path | None = None) -> None:
    if (journal := journal_at(request.path)) is not None:
        with WINDOW.watching(plugin):
            request = request_for_sweep(request, journal)
    reading = read(request)
    usual_overlays(reading.content)  # refuses one that it names wrongly
    if request.record is not None and not isinstance(reading.content, Scenario):
        raise error_at(request.path, None, f"this is a {kind_of(reading.content)}, and only a live run can be recorded")
    if plugin is not None and kind_of(reading.content) == "trace":
        raise error_at(request.path, None, "a trace is played as it is, so it takes no plug-in")
    with WINDOW.watching(plugin):
        if not has_display():
            raise GraphicsError("there is no display for the window. `pathviz render` draws a picture without one.")
        load_gl()
        from pathviz.app.window import run_window  # imgui is needed for nothing else

        run_window(request, reading, draw and CustomOverlay(draw))
