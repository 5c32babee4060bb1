"""The public functions. docs/python.md describes them."""

import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

from pathviz import limits, resources
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError, quoted, suggestion
from pathviz.formats import file_kinds
from pathviz.formats.inputs import files_read, tracking_inputs
from pathviz.formats.output import Target, check_outputs
from pathviz.formats.rules import rules_for
from pathviz.overlays.custom import DrawFunction
from pathviz.reports.pictures import default_overlays, viewer_for, write_picture
from pathviz.scenario.parameters import PRESETS, parse_value
from pathviz.sources.compiling import warm_up
from pathviz.sources.opening import Settings, open_scenario, open_with_choices
from pathviz.sources.plugins.loading import read_plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.starting import begin_run
from pathviz.testing.result import Result, run_and_judge
from pathviz.timeline.frames import Frame
from pathviz.world.ground import Rect

__all__ = ["Draw", "Frame", "InputError", "Result", "check", "picture", "show"]


def show(file: str | Path | None = None, *, draw: DrawFunction | None = None, plugin: str | Path | None = None) -> None:
    """Opens the window on a scenario, a map, a recording or a trace, and returns when it is closed.

    `draw(draw, frame)` is called once for each frame, and may add debug primitives to it.
    """
    from pathviz.app.launch import show_with  # here, so that `check` and `picture` never load the window
    from pathviz.app.shell.request import OpenRequest

    show_with(OpenRequest(resources.find(file or resources.demo())), draw, Path(plugin) if plugin else None)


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
    viewer = viewer_for(view, size, default_overlays(content) if overlays is None else overlays, draw)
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
    agenda = agenda_with_plugin(read_plugin(Path(plugin)) if plugin else None)
    warm_up()
    return run_and_judge(begin_run(content, None, agenda, forgets=True), rules=rules_for(resources.find(scenario)))
