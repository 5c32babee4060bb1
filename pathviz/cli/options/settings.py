"""What the commands that simulate have in common."""

import argparse
import math
import sys
from pathlib import Path

from pathviz import limits, resources
from pathviz.cli.common import show_progress, whole_number
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.errors import InputError, error_at, printable, quoted
from pathviz.formats.files import Content
from pathviz.formats.rules import USUAL_NAME
from pathviz.scenario.parameters import DEFAULT_PRESET, PRESETS, parse_value
from pathviz.scenario.scenario import Scenario
from pathviz.sources.comparison_runs import RERUNS, TODAY
from pathviz.sources.compiling import compiling_notice, is_compiled, warm_up
from pathviz.sources.opening import Settings, kind_of, open_with_choices
from pathviz.sources.source import Source, played


def add_settings(parser: argparse.ArgumentParser, with_preset: bool = True) -> None:
    if with_preset:
        parser.add_argument("--preset", choices=PRESETS, help=f"default: the scenario's, or {DEFAULT_PRESET}")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="set a parameter; may be repeated"
    )
    parser.add_argument(
        "--params", type=Path, metavar="F.yaml", help="a parameter file; --preset and --set win over it"
    )
    parser.add_argument("--seed", type=whole_number(0, limits.SEED), metavar="N", help="default: the scenario's, or 1")
    add_map_options(parser)


def add_rules(parser: argparse.ArgumentParser) -> None:
    help = f"thresholds and suppressions for findings; default: {USUAL_NAME} beside the file"
    parser.add_argument("--rules", type=Path, metavar="F.yaml", help=help)


def add_comparison(parser: argparse.ArgumentParser) -> None:
    help = f"show a second future: a file, a preset, or {TODAY} for a recording's commands on today's engine"
    parser.add_argument("--compare", metavar="OTHER", help=help)
    parser.add_argument("--side-by-side", action="store_true", help="show it in a pane of its own, and not as ghosts")


def rival_from(arguments: argparse.Namespace) -> str:
    if arguments.side_by_side and not arguments.compare:
        raise InputError("--side-by-side needs --compare, to say what goes beside it")
    if (rival := str(arguments.compare or "")) not in ("", *RERUNS) and not resources.find(rival).is_file():
        raise error_at(Path(rival), None, f"no such file. --compare takes a file, or one of: {', '.join(RERUNS)}")
    return rival


def opened(name: str, settings: Settings | None = None, *, accept_guesses: bool = False) -> Content:
    """Opens a file, and prints how it was read. Only a command that judges nothing may pass `accept_guesses`."""
    content, choices = open_with_choices(name, settings or Settings(), accept_guesses=accept_guesses)
    if choices is not None:
        print(f"{printable(name)}: {choices.summary}", file=sys.stderr)
        if choices.guesses:
            print(f"{printable(name)}: That is a guess. {choices.explain_guesses()}", file=sys.stderr)
    if not isinstance(content, Scenario) and content.notice:
        print(f"{printable(name)}: {content.notice}", file=sys.stderr)
    return content


def played_whole(content: Content, until: float = math.inf) -> Source:
    if kind_of(content) == "scenario":
        load_kernels()
    return played(content, until)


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


def load_kernels() -> None:
    if not is_compiled():
        print(f"{compiling_notice()} It takes about a minute.", file=sys.stderr)
    warm_up(lambda share: show_progress(f"compiling: {share:.0%}"))
    show_progress("")
