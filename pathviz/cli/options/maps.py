"""The options that say how a map from another tool, or a CSV trace, is read."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

from pathviz.formats.maps.options import OPTIONS, MapOptions, flag_of


def add_map_options(parser: argparse.ArgumentParser) -> None:
    hint = "`pathviz info FILE` says which apply to a file"
    group = parser.add_argument_group("maps from other tools, and CSV traces", hint)
    for key, option in OPTIONS.items():
        add = partial(group.add_argument, flag_of(key), dest=f"map_{key}")
        if option.parse is None:
            add(action=argparse.BooleanOptionalAction, help=option.help)
        elif option.repeats:
            add(action="append", metavar=option.shape, help=f"{option.help}; may be repeated")
        else:
            add(type=partial(_parsed, option.parse), metavar=option.shape, help=option.help)


def _parsed(parse: Callable[[str], Any], text: str) -> Any:
    try:
        return parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"it {error}") from None


def map_options_from(arguments: argparse.Namespace) -> MapOptions:
    given: dict[str, Any] = {key: getattr(arguments, f"map_{key}", None) for key in OPTIONS}
    given |= {key: tuple(value) for key, value in given.items() if isinstance(value, list)}
    return MapOptions(**given)
