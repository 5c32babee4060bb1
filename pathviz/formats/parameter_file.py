"""Parameters and unit types in YAML: as parts of a scenario, and as a parameter file of their own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from pathviz.errors import InputError, error_at, quoted, suggestion
from pathviz.formats.output import Output, replacing
from pathviz.formats.text import read_text
from pathviz.formats.yaml.values import Value, parse_yaml
from pathviz.scenario.parameters import PARAMETERS, PRESETS, Parameter, objection_to, parse_value, preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning, with_types
from pathviz.scenario.unit_types import BUILT_IN, TYPE_PROPERTIES, UnitType
from pathviz.world.ground import Domain, Terrain

VERSION = 1
_KEYS = ("format", "about", "preset", "params", "unit_types")


def read_values(given: Mapping[str, Value], terrain: Terrain) -> dict[str, float]:
    values = {}
    for name, value in given.items():
        text = value.text(f"parameter {quoted(name)}")
        try:
            values[name] = parse_value(name, text)
        except InputError as error:
            raise value.error(str(error)) from None
        if objection := objection_to(values, terrain):
            raise value.error(objection)
    return values


def read_types(top: Mapping[str, Value], known: Mapping[str, UnitType]) -> dict[str, UnitType]:
    """Returns the known unit types, with a document's changes and additions."""
    given = top["unit_types"].entries("unit_types") if "unit_types" in top else {}
    return {**known, **{name: read_type(name, value, known) for name, value in given.items()}}


def read_type(name: str, value: Value, known: Mapping[str, UnitType]) -> UnitType:
    what = f"unit type {quoted(name)}"
    given = value.fields(what, (*TYPE_PROPERTIES, "domain"))
    if name not in known and (missing := [key for key in ("radius", "speed") if key not in given]):
        raise value.error(f"{what} needs {quoted(missing[0])}, since it is a new one. {suggestion(name, known)}")
    kind = known.get(name, UnitType(name, 0, 0))
    for key, figure in TYPE_PROPERTIES.items():
        if key in given:
            is_none = figure.is_optional and given[key].content in ("0", "0.0")
            highest = kind.radius if key == "small_radius" else figure.high
            kind = kind.tuned({key: 0 if is_none else given[key].number(f"the {key} of {what}", figure.low, highest)})
    if "domain" in given:
        kind = replace(kind, domain=Domain[given["domain"].choice(f"the domain of {what}", ("land", "water")).upper()])
    return kind


def looks_like_parameters(document: Value) -> bool:
    keys = document.content.keys() if isinstance(document.content, dict) else set()
    return bool(keys - {"format", "about"}) and keys <= {*_KEYS, *PARAMETERS}


def read_parameter_file(path: Path, scenario: Scenario) -> Scenario:
    """Returns the scenario with the file's preset, values and unit types applied."""
    document = parse_yaml(path, read_text(path))
    document.check_format(VERSION)
    if "map" in document.entries("a parameter file"):
        raise error_at(path, None, "this is a scenario, and not a parameter file")
    top = document.fields("the parameter file", (*_KEYS, *PARAMETERS))
    nested = top["params"].entries("params") if "params" in top else {}
    if twice := [name for name in nested if name in top and name in PARAMETERS]:
        raise nested[twice[0]].error(f"{quoted(twice[0])} is also given on line {top[twice[0]].key_line}")
    values = read_values(
        {name: value for name, value in top.items() if name in PARAMETERS} | nested, scenario.ground.terrain
    )
    preset = top["preset"].choice("the preset", PRESETS) if "preset" in top else scenario.preset
    retyped = with_types(scenario, read_types(top, scenario.unit_types))
    return replace(retyped, preset=preset, params={**scenario.params, **values})


def write_parameter_file(path: Output, tuning: Tuning, scenario: Scenario) -> None:
    """Writes what differs from the preset and the built-in types, and what must override the scenario."""
    usual = preset_values(tuning.preset)
    values = plain_values({k: v for k, v in tuning.values.items() if v != usual[k] or k in scenario.params})
    # A scenario's own type is left out unless it was tuned, or it would replace another scenario's of that name.
    tuned = {
        name: kind for name, kind in tuning.types.items() if name in BUILT_IN or kind != scenario.unit_types.get(name)
    }
    types = {name: type_changes(kind, scenario.unit_types.get(name)) for name, kind in tuned.items()}
    document = {"format": VERSION, "preset": tuning.preset, "params": values}
    document["unit_types"] = {name: changes for name, changes in types.items() if changes}
    with replacing(path) as partial:
        partial.write_text(yaml.safe_dump(document, sort_keys=False, allow_unicode=True), "utf-8")


def plain_values(values: Mapping[str, float]) -> dict[str, float | str]:
    """Returns parameter values as a file spells them: a word for a choice, and a bool for a switch."""

    def plain(one: Parameter, value: float) -> float | str:
        return one.shown(value) if one.choices else bool(value) if one.unit == "switch" else _plain(value)

    return {name: plain(PARAMETERS[name], value) for name, value in values.items()}


def type_changes(kind: UnitType, in_scenario: UnitType | None) -> dict[str, Any]:
    """Returns the properties in which a type differs from the built-in one, or from the scenario's."""
    bases = [BUILT_IN.get(kind.name, UnitType("", 0, 0)), *filter(None, [in_scenario])]
    figures = {key: _plain(value) for key, value in kind.figures.items() if any(b.figures[key] != value for b in bases)}
    return figures | ({"domain": kind.domain.name.lower()} if any(b.domain != kind.domain for b in bases) else {})


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number
