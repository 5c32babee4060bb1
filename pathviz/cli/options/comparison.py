"""The options that compare a run with another: --compare and --side-by-side."""

import argparse
from pathlib import Path

from pathviz import resources
from pathviz.errors import InputError, error_at
from pathviz.sources.comparison_runs import RERUNS, TODAY


def add_comparison(parser: argparse.ArgumentParser) -> None:
    help = f"compare with another run: a file, a preset, or {TODAY} to replay a recording on the current engine"
    parser.add_argument("--compare", metavar="OTHER", help=help)
    parser.add_argument("--side-by-side", action="store_true", help="show the other run in its own pane, not as ghosts")


def comparison_from(arguments: argparse.Namespace) -> str:
    if arguments.side_by_side and not arguments.compare:
        raise InputError("--side-by-side needs --compare, to say what goes beside it")
    if (other := str(arguments.compare or "")) not in ("", *RERUNS) and not resources.find(other).is_file():
        raise error_at(Path(other), None, f"no such file. --compare takes a file, or one of: {', '.join(RERUNS)}")
    return other
