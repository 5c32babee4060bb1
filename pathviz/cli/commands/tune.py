"""`pathviz tune`."""

import argparse
from importlib.metadata import version

from pathviz.cli.exit_status import Exit
from pathviz.cli.options import sweeps
from pathviz.cli.options.value_types import whole_number
from pathviz.extras import require
from pathviz.sweeps.confirmation import LEAST_SEEDS
from pathviz.sweeps.design import START
from pathviz.sweeps.running import SweepRunner
from pathviz.sweeps.scores import parse_weights


def describe(parser: argparse.ArgumentParser) -> None:
    sweeps.describe(parser, "tune", "any number in it")
    group = parser.add_argument_group("the search")
    for flag, low, high, default, help in (
        ("--trials", 1, 10_000, 60, "how many sets of values to try"),
        ("--check-seeds", LEAST_SEEDS, 1000, 10, "the number of held-out seeds on which the best values are checked"),
        ("--batch", 1, 1000, 4, "the number of trials that run at once; raise it for a large cluster"),
        ("--search-seed", 0, 2**32 - 1, 1, "the seed of Optuna's random choices"),
    ):
        text = f"{help}; default: {default}"
        group.add_argument(flag, type=whole_number(low, high), default=default, metavar="N", help=text)


def execute(arguments: argparse.Namespace) -> Exit:
    require("optuna", "tune", "pathviz tune")
    from pathviz.sweeps.search import OptunaSearch, run_search

    search = OptunaSearch(arguments.trials, arguments.batch, arguments.search_seed)

    def run(runner: SweepRunner, count: sweeps.RunCounter) -> None:
        def note_repeat() -> None:
            count.total -= len([*runner.sweep.keys_of(START, runner.sweep.design.tuning_rounds)])

        run_search(runner, search, note_repeat)

    figure = ",".join(f"{name}={weight:g}" for name, weight in sorted(parse_weights(arguments.figure).items()))
    inputs = {"--figure": figure, "--batch": search.batch, "--search-seed": search.seed, "Optuna": version("optuna")}
    texts = {name: str(value) for name, value in inputs.items()}
    return sweeps.execute(arguments, sweeps.PointChooser(run, lambda _: search.trials, arguments.check_seeds, texts))
