"""The public functions. docs/python.md describes them."""

import warnings
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pathviz import limits, resources
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError, error_at, naming_files, printable, quoted, suggestion
from pathviz.formats import file_kinds
from pathviz.formats.files import read_with_choices
from pathviz.formats.inputs import files_read, tracking_inputs
from pathviz.formats.maps.options import OPTIONS, MapOptions
from pathviz.formats.output import Target, check_outputs
from pathviz.formats.rules import rules_for
from pathviz.overlays.custom import DrawFunction
from pathviz.scenario.parameters import PRESETS, parse_value
from pathviz.scenario.scenario import Scenario
from pathviz.sources.compiling import warm_up
from pathviz.sources.opening import Settings, configured, kind_of, open_scenario, open_with_choices
from pathviz.sources.plugins.loading import read_plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.starting import begin_run
from pathviz.tables.opened_run import OpenedRun
from pathviz.tables.run_tables import RunTables
from pathviz.testing.result import Result, run_and_judge
from pathviz.timeline.frames import Frame
from pathviz.world.ground import Rect

__all__ = ["Draw", "Frame", "InputError", "Result", "RunTables", "check", "open", "picture", "show"]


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
    from pathviz.reports.pictures import default_overlays, viewer_for, write_picture  # here, since it loads OpenGL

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
    content = open_scenario(scenario, _settings(preset, seed, params))
    agenda = agenda_with_plugin(read_plugin(Path(plugin)) if plugin else None)
    warm_up()
    return run_and_judge(begin_run(content, None, agenda, forgets=True), rules=rules_for(resources.find(scenario)))


def open(
    file: str | Path,
    *,
    preset: str | None = None,
    seed: int | None = None,
    params: Mapping[str, float] | None = None,
    plugin: str | Path | None = None,
    plane: Literal["xy", "xz"] | None = None,
    time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    tick_rate: float | None = None,
) -> RunTables:
    """Opens a scenario, a recording, a trace or a CSV file as tables that pandas and polars take directly.

    A scenario takes the same settings as in `check`. `plane`, `time_unit` and `tick_rate` say how to read a CSV file.
    """
    if not isinstance(file, str | PathLike):
        raise InputError(f"the file should be given by its path, not as {quoted(type(file).__name__)}")
    settings = _settings(preset, seed, params)
    options = _map_options(plane=plane, time_unit=time_unit, tick_rate=tick_rate)
    with naming_files():
        path = resources.find(file)
        content, choices = read_with_choices(path, options=options)
        with ExitStack() as on_error:
            if not isinstance(content, Scenario):
                on_error.callback(content.close)
            content, kind = configured(path, content, settings), kind_of(content)
            if kind in ("map", "navmesh"):
                raise error_at(path, None, f"this is only a {kind}, with no run")
            if plugin and kind != "scenario":
                raise error_at(path, None, f"a {kind} is played as it is, so it takes no plug-in")
            rules, agenda = rules_for(path), agenda_with_plugin(read_plugin(Path(plugin)) if plugin else None)
            if notice := "" if isinstance(content, Scenario) else content.notice:
                warnings.warn(f"{printable(str(path))}: {notice}", stacklevel=2)
            on_error.pop_all()
    notes = filter(None, [choices.summary if choices else "", notice])
    return RunTables(path, OpenedRun(content, agenda), rules, notes)


def _map_options(**given: object) -> MapOptions:
    options: dict[str, Any] = {}
    for key, value in given.items():
        try:
            if value is not None and (parse := OPTIONS[key].parse):
                options[key] = parse(str(value))
        except ValueError as error:
            raise InputError(f"{key} {error}") from None
    return MapOptions(**options)


def _settings(preset: str | None, seed: int | None, params: Mapping[str, float] | None) -> Settings:
    if preset not in (None, *PRESETS):
        raise InputError(f"there is no preset {quoted(preset)}. {suggestion(str(preset), PRESETS)}")
    if seed is not None and not (isinstance(seed, Real) and 0 <= seed <= limits.SEED and seed % 1 == 0):
        raise InputError(f"a seed is a whole number from 0 to {limits.SEED}, not {printable(repr(seed))}")
    values = {name: parse_value(name, str(value)) for name, value in (params or {}).items()}
    return Settings(preset, None if seed is None else int(seed), values)
