"""Converts a sweep to and from the lines of its journal. Reading a bad line raises ValueError with the cause."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError, convert, inspect, structs, to_builtins

from pathviz import limits, resources
from pathviz.errors import quoted
from pathviz.formats.maps import options
from pathviz.formats.parameter_file import plain_values
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.opening import Settings
from pathviz.sweeps.axes import MOST_AXES, MOST_VALUES, Axis
from pathviz.sweeps.design import MOST_RUNS, START, Design, RunKey, RunOutcome, Sweep, SweepScenario
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import Values, external_values, reference_values

KEY, VERSION = "pathviz_sweep", 1
Document = dict[str, Any]
_Schema = TypeVar("_Schema", bound=Struct)
_Index = Annotated[int, Meta(ge=0, le=limits.SEED)]
_RunCount = Annotated[int, Meta(ge=0, le=MOST_RUNS)]
_Number = Annotated[int, Meta(gt=-(10**18), lt=10**18)] | Annotated[float, Meta(gt=-1e18, lt=1e18)]
_TYPE_NAMES = {"StrType": "text", "ListType": "a list", "DictType": "an object", "BoolType": "true or false"}


class _JournalVersion(Struct):
    pathviz_sweep: Annotated[int, Meta(ge=1, le=10**6)]


class _JournalHeader(_JournalVersion, kw_only=True):
    scenarios: Annotated[list[Any], Meta(min_length=1, max_length=MOST_RUNS)]
    axes: Annotated[list[Any], Meta(min_length=1, max_length=MOST_AXES)]
    seeds: Annotated[int, Meta(ge=1, le=MOST_RUNS)]
    check_seeds: _RunCount
    weights: Document
    start: Document
    preset: Any = None
    params: Document
    parameter_file: Any = None
    map_options: Document
    engine: str
    plugin: str
    inputs: Document


class _ScenarioEntry(Struct):
    name: str
    path: str
    first_seed: _Index
    digest: str


class _AxisEntry(Struct):
    name: str
    values: Annotated[list[Any], Meta(min_length=1, max_length=MOST_VALUES)]
    is_range: bool
    is_whole: bool
    unit: str


class _PointLine(Struct):
    point: _RunCount
    values: Document


class _RunLine(Struct, omit_defaults=True):
    run: list[Any]  # point, scenario and seed
    figures: Document
    hash: str
    failure: str = ""
    failed_at: _Number | UnsetType = UNSET
    folder: str = ""
    skipped: str = ""
    scored: bool = False


def header_of(design: Design, folder: Path) -> Document:
    settings = design.settings
    header = _JournalHeader(
        VERSION,
        scenarios=[
            _ScenarioEntry(one.name, _stored_path(one.path, folder), one.first_seed, one.digest)
            for one in design.scenarios
        ],
        axes=list(design.axes),
        seeds=design.seeds,
        check_seeds=design.check_seeds,
        weights=dict(design.weights),
        start=dict(design.start),
        preset=settings.preset,
        params={**plain_values(settings.params), **design.own},
        parameter_file=settings.parameter_file and _stored_path(settings.parameter_file, folder),
        map_options=settings.map_options.given(),
        engine=design.engine,
        plugin=design.plugin,
        inputs=dict(design.inputs),
    )
    return _encode(header)


def line_of_point(point: int, values: Values) -> Document:
    return _encode(_PointLine(point, dict(values)))


def line_of_run(key: RunKey, outcome: RunOutcome, folder: Path) -> Document:
    failed_at = UNSET if outcome.failed_at is None else outcome.failed_at
    files = _stored_path(outcome.folder, folder) if outcome.folder else ""
    line = _RunLine(list(key), dict(outcome.figures), outcome.hash, outcome.failure, failed_at, files, outcome.skipped)
    line.scored = outcome.is_scored
    return _encode(line)


def design_from(document: Document, folder: Path) -> Design:
    """Returns the design in a journal's first line. `folder` is the journal's folder, resolved."""
    if (version := _decode(document, _JournalVersion).pathviz_sweep) > VERSION:
        raise ValueError(f"this is version {version}, from a newer pathviz; this one reads version {VERSION}")
    header = _decode(document, _JournalHeader)
    if header.preset not in (None, *PRESETS):
        raise ValueError(f"there is no preset {quoted(header.preset)}")
    entries = [_decode(entry, _ScenarioEntry) for entry in header.scenarios]
    axes = tuple(map(_read_axis, header.axes))
    _check_values([*header.params.values(), *header.start.values()])
    file = _read_path("parameter_file", header.parameter_file, folder) if header.parameter_file else None
    if not (weights := _read_figures(header.weights)) or min(weights.values()) <= 0:
        raise ValueError('"weights" should have a number above 0 for each of its figures')
    return Design(
        tuple(
            SweepScenario(one.name, _read_path("path", one.path, folder), one.first_seed, one.digest) for one in entries
        ),
        axes,
        header.seeds,
        weights,
        Settings(
            header.preset,
            None,
            reference_values(header.params),
            file,
            map_options=_read_map_options(header.map_options),
        ),
        {axis.name: header.start[axis.name] for axis in axes if axis.name in header.start},
        external_values(header.params),
        {name: _checked(name, text, str) for name, text in header.inputs.items()},
        header.check_seeds,
        header.engine,
        header.plugin,
    )


def read_point(sweep: Sweep, document: Document) -> None:
    """Adds the point in a line to the sweep."""
    line, axes = _decode(document, _PointLine), sweep.design.axes
    _check_values(line.values.values())
    if line.point != START and not all(
        axis.name in line.values and axis.takes(line.values[axis.name]) for axis in axes
    ):
        raise ValueError(f"point {line.point} should have one of the values of each axis")
    values = {axis.name: line.values[axis.name] for axis in axes if line.point != START}
    if sweep.points.setdefault(line.point, values) != values:
        raise ValueError(f"point {line.point} had other values on an earlier line")


def read_run(sweep: Sweep, document: Document, folder: Path) -> None:
    """Adds the run in a line to the sweep. A run that the journal has twice counts once, with the most figures."""
    line = _decode(document, _RunLine)
    types = {"point": _Index, "stage": Annotated[int, Meta(ge=0, le=len(sweep.design.scenarios) - 1)], "seed": _Index}
    numbers = dict(zip(types, line.run, strict=False))
    key = RunKey(*(_checked(name, numbers.get(name), kind) for name, kind in types.items()))
    if key.point not in sweep.points:
        raise ValueError(f"no earlier line gives point {key.point}")
    failed_at = None if line.failed_at is UNSET else line.failed_at
    files = _read_path("folder", line.folder, folder) if line.folder else None
    figures = _read_figures(line.figures)
    if key not in sweep.outcomes or line.scored > sweep.outcomes[key].is_scored:
        sweep.outcomes[key] = RunOutcome(figures, line.hash, line.failure, failed_at, files, line.skipped, line.scored)


def _encode(line: Struct) -> Document:
    document: Document = to_builtins(line, enc_hook=float)  # the hook is for numpy's floats
    return document


def _decode(document: object, schema: type[_Schema]) -> _Schema:
    given = document if isinstance(document, dict) else {}
    try:
        return convert(given, schema)
    except ValidationError as error:
        for field in structs.fields(schema):  # finds the bad field, to report it in a user's words
            if field.required or field.name in given:
                _checked(field.name, given.get(field.name), field.type)
        raise ValueError(str(error)) from None


def _checked(name: str, value: object, kind: Any) -> Any:
    """Returns the value if it is of this type, and otherwise raises an error that says what it should be."""
    try:
        return convert(value, kind)
    except ValidationError:
        info = inspect.type_info(kind)
    expected = _TYPE_NAMES.get(type(info).__name__, "a number")
    if isinstance(info, inspect.IntType):
        expected = f"a whole number from {info.ge:,} to {info.le:,}"
    elif isinstance(info, inspect.ListType) and isinstance(value, list):
        expected = f"a list of 1 to {info.max_length:,}"
    raise ValueError(f"{quoted(name)} should be {expected}")


def _stored_path(path: Path, folder: Path) -> str:
    """Returns the path relative to the journal, so that a project can be moved. A built-in file is stored by name."""
    if path.parent in (resources.shipped("torture_tests"), resources.shipped("maps")):
        return f"pathviz:{path.parent.name}/{path.name}"
    with suppress(ValueError):  # it is on another drive
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    return path.absolute().as_posix()


def _read_path(name: str, stored: object, folder: Path) -> Path:
    text: str = _checked(name, stored, str)
    if "\0" in text:
        raise ValueError(f"{quoted(name)} is no path")
    if text.startswith("pathviz:"):
        return resources.shipped("maps").parent / text.removeprefix("pathviz:")
    return Path(os.path.normpath(folder / text))


def _read_axis(document: object) -> Axis:
    entry = _decode(document, _AxisEntry)
    _check_values(entry.values)
    return Axis(entry.name, tuple(entry.values), entry.is_range, entry.is_whole, entry.unit)


def _read_map_options(given: Document) -> options.MapOptions:
    read: dict[str, Any] = {}
    for key, value in given.items():
        if (option := options.OPTIONS.get(key)) is None:
            raise ValueError(f"there is no map option {quoted(key)}")
        if option.parse is None or option.repeats:
            read[key] = tuple(map(str, _checked(key, value, list))) if option.repeats else _checked(key, value, bool)
        else:
            read[key] = option.parse(options.option_text(tuple(value) if isinstance(value, list) else value))
    return options.MapOptions(**read)


def _read_figures(given: Document) -> dict[str, float]:
    return {name: _checked(name, value, _Number) for name, value in given.items() if name in FIGURES}


def _check_values(values: Iterable[object]) -> None:
    for value in values:
        if not (isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= sys.float_info.max)):
            raise ValueError(f"a parameter's value should be a number, text, true or false, not {quoted(value)}")
