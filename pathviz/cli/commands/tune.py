"""`pathviz tune`."""

import argparse
from importlib.metadata import version

from pathviz.cli.common import Exit, whole_number
from pathviz.cli.options import sweeps
from pathviz.extras import require
from pathviz.sweeps.confirmation import LEAST_SEEDS
from pathviz.sweeps.running import Runner
from pathviz.sweeps.scores import parse_weights


def describe(parser: argparse.ArgumentParser) -> None:
    sweeps.describe(parser, "tune", "any number in it")
    group = parser.add_argument_group("the search")
    for flag, low, high, usual, help in (
        ("--trials", 1, 10_000, 60, "how many sets of values to try"),
        ("--check-seeds", LEAST_SEEDS, 1000, 10, "seeds that are held out, to check the best on"),
        ("--batch", 1, 1000, 4, "trials that run at once; raise it for a large cluster"),
        ("--search-seed", 0, 2**32 - 1, 1, "for Optuna's choices"),
    ):
        group.add_argument(
            flag, type=whole_number(low, high), default=usual, metavar="N", help=f"{help}; default: {usual}"
        )


def execute(arguments: argparse.Namespace) -> Exit:
    require("optuna", "tune", "pathviz tune")
    from pathviz.sweeps.search import OptunaSearch, run_search

    search = OptunaSearch(arguments.trials, arguments.batch, arguments.search_seed)

    def run(runner: Runner, count: sweeps.Count) -> None:
        def note_repeat() -> None:
            count.total -= runner.sweep.design.runs_a_point

        run_search(runner, search, note_repeat)

    figure = ",".join(f"{name}={weight:g}" for name, weight in sorted(parse_weights(arguments.figure).items()))
    inputs = {"--figure": figure, "--batch": search.batch, "--search-seed": search.seed, "Optuna": version("optuna")}
    texts = {name: str(value) for name, value in inputs.items()}
    return sweeps.execute(arguments, sweeps.PointChooser(run, lambda _: search.trials, arguments.check_seeds, texts))
