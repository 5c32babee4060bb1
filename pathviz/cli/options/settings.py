"""The options that change how a scenario is run: --preset, --set, --params and --seed."""

import argparse
from pathlib import Path

from pathviz import limits
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.cli.options.value_types import whole_number
from pathviz.errors import InputError, quoted
from pathviz.scenario.parameters import DEFAULT_PRESET, PRESETS, parse_value
from pathviz.sources.opening import Settings


def add_settings(parser: argparse.ArgumentParser, with_preset: bool = True) -> None:
    if with_preset:
        help = f"the set of parameter values to use; default: the scenario's, or {DEFAULT_PRESET}"
        parser.add_argument("--preset", choices=PRESETS, help=help)
    add = parser.add_argument
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="set a parameter; may be repeated")
    add("--params", type=Path, metavar="F.yaml", help="a parameter file; --preset and --set override it")
    add("--seed", type=whole_number(0, limits.SEED), metavar="N", help="the random seed; default: the scenario's, or 1")
    add_map_options(parser)


def settings_from(arguments: argparse.Namespace) -> Settings:
    params = {}
    for assignment in arguments.set:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {quoted(assignment)}")
        try:
            params[name.strip()] = parse_value(name.strip(), value)
        except InputError as error:
            raise InputError(f"--set: {error}") from None
    preset = getattr(arguments, "preset", None)
    return Settings(preset, arguments.seed, params, arguments.params, map_options=map_options_from(arguments))
