"""A sweep as the lines of its journal. What is read is checked: it raises ValueError with the cause."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from pathviz import limits, resources
from pathviz.errors import quoted
from pathviz.formats.maps import options
from pathviz.formats.parameter_file import plain_values
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.opening import Settings
from pathviz.sweeps.axes import MOST_AXES, MOST_VALUES, Axis
from pathviz.sweeps.design import MOST_RUNS, START, Design, RunKey, RunOutcome, Sweep, SweepScenario
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import Plain, Values, ours, theirs

KEY, VERSION = "pathviz_sweep", 1
Document = dict[str, Any]
Kind = TypeVar("Kind")
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_HUGE = 1e18


def header_of(design: Design, folder: Path) -> Document:
    settings = design.settings
    return {
        KEY: VERSION,
        "scenarios": [{**stage._asdict(), "path": _from(folder, stage.path)} for stage in design.stages],
        "axes": [asdict(axis) for axis in design.axes],
        **{"seeds": design.seeds, "check_seeds": design.check_seeds, "weights": design.weights, "start": design.start},
        "preset": settings.preset,
        "params": {**plain_values(settings.params), **design.own},
        "parameter_file": settings.parameter_file and _from(folder, settings.parameter_file),
        "map_options": settings.map_options.given(),
        **{"engine": design.engine, "plugin": design.plugin, "inputs": design.inputs},
    }


def line_of_point(point: int, values: Values) -> Document:
    return {"point": point, "values": values}


def line_of_run(key: RunKey, outcome: RunOutcome, folder: Path) -> Document:
    line = {"run": key, **outcome._asdict(), "folder": outcome.folder and _from(folder, outcome.folder)}
    return {name: value for name, value in line.items() if value not in (None, "")}


def _from(folder: Path, path: Path) -> str:
    """So that a project can be moved. One of ours goes by its bare name."""
    if path.parent in (resources.shipped("torture_tests"), resources.shipped("maps")):
        return f"pathviz:{path.parent.name}/{path.name}"
    with suppress(ValueError):  # it is on another drive
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    return path.absolute().as_posix()


def _path(document: Document, key: str, folder: Path) -> Path:
    if "\0" in (text := _get(document, key, str)):
        raise ValueError(f"{quoted(key)} is no path")
    if text.startswith("pathviz:"):
        return resources.shipped("maps").parent / text.removeprefix("pathviz:")
    return Path(os.path.normpath(folder / text))


def design_from(header: Document, folder: Path) -> Design:
    """`folder` is resolved."""
    if (version := _whole(header, KEY, 1, 10**6)) > VERSION:
        raise ValueError(f"this is version {version}, from a newer pathviz; this one reads version {VERSION}")
    if header.get("preset") not in (None, *PRESETS):
        raise ValueError(f"there is no preset {quoted(header['preset'])}")
    stages = tuple(
        SweepScenario(
            _get(one, "name", str), _path(one, "path", folder), _whole(one, "first_seed"), _get(one, "digest", str)
        )
        for one in _items(header, "scenarios", MOST_RUNS)
    )
    axes, params = tuple(map(_axis, _items(header, "axes", MOST_AXES))), _values(header, "params")
    file = _path(header, "parameter_file", folder) if header.get("parameter_file") else None
    inputs, weights, start = _get(header, "inputs", dict), _figures(header, "weights"), _values(header, "start")
    if not weights or min(weights.values()) <= 0:
        raise ValueError('"weights" should have a number above 0 for each of its figures')
    return Design(
        stages,
        axes,
        _whole(header, "seeds", 1, MOST_RUNS),
        weights,
        Settings(header.get("preset"), None, ours(params), file, map_options=_map_options(header)),
        {axis.name: start[axis.name] for axis in axes if axis.name in start},
        theirs(params),
        {name: _get(inputs, name, str) for name in inputs},
        _whole(header, "check_seeds", 0, MOST_RUNS),
        _get(header, "engine", str),
        _get(header, "plugin", str),
    )


def take_line(sweep: Sweep, line: Document, folder: Path) -> None:
    """A run that is given twice counts once."""
    axes = sweep.design.axes
    if "run" not in line:
        point, values = _whole(line, "point", 0, MOST_RUNS), _values(line, "values")
        if point != START and not all(axis.name in values and axis.takes(values[axis.name]) for axis in axes):
            raise ValueError(f"point {point} should have one of the values of each axis")
        values = {axis.name: values[axis.name] for axis in axes if point != START}
        if sweep.points.setdefault(point, values) != values:
            raise ValueError(f"point {point} had other values on an earlier line")
        return
    named = dict(zip(RunKey._fields, _get(line, "run", list), strict=False))
    key = RunKey(_whole(named, "point"), _whole(named, "stage", 0, len(sweep.design.stages) - 1), _whole(named, "seed"))
    if key.point not in sweep.points:
        raise ValueError(f"no earlier line gives point {key.point}")
    outcome = RunOutcome(
        _figures(line, "figures"),
        _get(line, "hash", str),
        _get(line, "failure", str) if "failure" in line else "",
        _number(line, "failed_at") if "failed_at" in line else None,
        _path(line, "folder", folder) if "folder" in line else None,
    )
    sweep.outcomes.setdefault(key, outcome)


def _axis(document: Document) -> Axis:
    values = tuple(_plain(value) for value in _items(document, "values", MOST_VALUES))
    flags = _get(document, "is_range", bool), _get(document, "is_whole", bool)
    return Axis(_get(document, "name", str), values, *flags, _get(document, "unit", str))


def _map_options(header: Document) -> options.MapOptions:
    given, read = _get(header, "map_options", dict), dict[str, Any]()
    for key, value in given.items():
        if (option := options.OPTIONS.get(key)) is None:
            raise ValueError(f"there is no map option {quoted(key)}")
        if option.parse is None or option.repeats:
            read[key] = tuple(map(str, _get(given, key, list))) if option.repeats else _get(given, key, bool)
        else:
            read[key] = option.parse(options.spelt(tuple(value) if isinstance(value, list) else value))
    return options.MapOptions(**read)


def _get(document: object, key: str, kind: type[Kind]) -> Kind:
    if not isinstance(value := document.get(key) if isinstance(document, dict) else None, kind):
        raise ValueError(f"{quoted(key)} should be {_KINDS[kind]}")
    return value


def _items(document: Document, key: str, most: int) -> list[Any]:
    if not 0 < len(items := _get(document, key, list)) <= most:
        raise ValueError(f"{quoted(key)} should be a list of 1 to {most:,}")
    return items


def _whole(document: Document, key: str, low: int = 0, high: int = limits.SEED) -> int:
    if type(value := document.get(key)) is not int or not low <= value <= high:
        raise ValueError(f"{quoted(key)} should be a whole number from {low:,} to {high:,}")
    return value


def _number(document: Document, key: str) -> float:
    if isinstance(value := document.get(key), bool) or not isinstance(value, int | float) or not abs(value) < _HUGE:
        raise ValueError(f"{quoted(key)} should be a number")
    return value


def _plain(value: object) -> Plain:
    if not isinstance(value, str | int | float) or (
        not isinstance(value, str) and not abs(value) <= sys.float_info.max
    ):
        raise ValueError(f"a parameter's value should be a number, text, true or false, not {quoted(value)}")
    return value


def _values(document: Document, key: str) -> Values:
    return {name: _plain(value) for name, value in _get(document, key, dict).items()}


def _figures(document: Document, key: str) -> Mapping[str, float]:
    given = _get(document, key, dict)
    return {name: _number(given, name) for name in given if name in FIGURES}
