"""`pathviz sweep`."""

import argparse

from pathviz.cli.exit_status import Exit
from pathviz.cli.options import sweeps
from pathviz.sweeps.axes import GRID_VALUES
from pathviz.sweeps.running import run_grid


def describe(parser: argparse.ArgumentParser) -> None:
    sweeps.describe(parser, "sweep", f"{GRID_VALUES} even steps")


def execute(arguments: argparse.Namespace) -> Exit:
    chooser = sweeps.PointChooser(lambda runner, _: run_grid(runner), lambda design: design.grid_size)
    return sweeps.execute(arguments, chooser)
