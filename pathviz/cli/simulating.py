"""What the commands that simulate have in common."""

import argparse
import sys

from pathviz import limits
from pathviz.cli.common import show_progress, whole_number
from pathviz.errors import InputError, quoted
from pathviz.playback.opening import Settings
from pathviz.playback.warmup import is_compiled, warm_up
from pathviz.sim.parameters import DEFAULT_PRESET, PRESETS, parse_value


def add_settings(parser: argparse.ArgumentParser, with_preset: bool = True) -> None:
    if with_preset:
        parser.add_argument("--preset", choices=PRESETS, help=f"default: the scenario's, or {DEFAULT_PRESET}")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="set a parameter; may be repeated"
    )
    parser.add_argument("--seed", type=whole_number(0, limits.SEED), metavar="N", help="default: the scenario's, or 1")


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
    return Settings(getattr(arguments, "preset", None), arguments.seed, params)


def load_kernels() -> None:
    if not is_compiled():
        print("Compiling the kernels. This happens once, and takes under a minute.", file=sys.stderr)
    warm_up(lambda share: show_progress(f"compiling: {share:.0%}"))
    show_progress("")
