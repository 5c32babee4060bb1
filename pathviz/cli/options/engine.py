"""The options that put a user's own code under test: `--plugin` and `--engine`."""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from difflib import get_close_matches
from pathlib import Path

from pathviz.cli.options.value_types import positive_number, whole_number
from pathviz.errors import InputError, quoted
from pathviz.formats.inputs import note_inputs
from pathviz.scenario.parameters import PARAMETERS
from pathviz.sources.plugins.loading import read_plugin
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import DEFAULT_TIMEOUT, Engine, check_program, split_command
from pathviz.testing.parameter_values import read_value


def add_plugin(parser: argparse.ArgumentParser) -> None:
    help = "your own search or steering, run inside the reference engine"
    parser.add_argument("--plugin", type=Path, metavar="F.py", help=help)


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add_plugin(parser)
    add = parser.add_argument
    help = "test this program in place of the reference engine; it is run without a shell"
    add("--engine", metavar="COMMAND", help=help)
    add("--stay-up", action="store_true", help="reuse each process of the engine for many runs")
    help = f"the time limit for each run of the engine, in wall-clock seconds; default: {DEFAULT_TIMEOUT}"
    add("--timeout", type=positive_number(0.1, 86_400), metavar="S", help=help)
    help = "keep the files of all the engine's runs here; default: keep only failed runs"
    add("--keep", type=Path, metavar="FOLDER", help=help)
    parser.set_defaults(after_parsing=_take_own_parameters)


def add_executor_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--jobs", type=whole_number(1, 256), metavar="N", help="the number of processes; default: one per core")
    add("--scheduler", type=_address, metavar="ADDRESS", help="run on this Dask cluster, which you must trust")


def _address(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("expected an address such as tcp://HOST:8786")
    return text.strip()


def _take_own_parameters(arguments: argparse.Namespace) -> None:
    """Moves the --set values that the reference engine lacks to `arguments.own`, if --engine is given."""
    arguments.own = {}
    for assignment in [*arguments.set] if arguments.engine is not None else ():
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if equals and name not in PARAMETERS:
            try:
                arguments.own[name] = read_value(name, text)
            except InputError as error:
                raise InputError(f"--set: {error}") from None
            arguments.set.remove(assignment)
            note_if_misspelt(name)


def note_if_misspelt(name: str) -> None:
    for similar in get_close_matches(name, PARAMETERS, n=1, cutoff=0.85):
        note = f"{quoted(name)} goes to the engine as a parameter of its own. Ours is {quoted(similar)}."
        print(note, file=sys.stderr)


@contextmanager
def engine_under_test(arguments: argparse.Namespace) -> Iterator[EngineUnderTest]:
    """Yields the engine that the options select. A plug-in's prints go to standard error, to keep reports clean."""
    if arguments.engine is None:
        if given := [name for name in ("stay_up", "timeout", "keep") if getattr(arguments, name)]:
            raise InputError(f"--{given[0].replace('_', '-')} needs --engine")
        with redirect_stdout(sys.stderr):
            yield EngineUnderTest(plugin=arguments.plugin and read_plugin(arguments.plugin))
    elif arguments.plugin:
        raise InputError("a plug-in runs inside our engine, so --plugin does not go with --engine")
    else:
        if not getattr(arguments, "scheduler", None):
            check_program(arguments.engine)
        note_inputs(Path(word) for word in split_command(arguments.engine) if os.path.isfile(word))  # noqa: PTH113 (Path.is_file can raise)
        options = arguments.timeout or DEFAULT_TIMEOUT, arguments.stay_up, arguments.keep, arguments.own
        with _signals_as_interrupts(), Engine(arguments.engine, *options) as engine:
            yield EngineUnderTest(engine=engine)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP act like Ctrl-C. An engine has its own session, and would outlive a sudden exit."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
