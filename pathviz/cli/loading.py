"""Opens a command's input file and loads the engine, with notices on standard error."""

import math
import sys
from pathlib import Path

from pathviz.cli.progress import show_progress
from pathviz.errors import error_at, printable
from pathviz.formats.files import Content
from pathviz.scenario.gates import walled_gates
from pathviz.scenario.scenario import Scenario
from pathviz.sources.compiling import compiling_notice, is_compiled, warm_up
from pathviz.sources.opening import Settings, kind_of, open_with_choices
from pathviz.sources.source import Source, played


def open_content(name: str, settings: Settings | None = None, *, accept_guesses: bool = False) -> Content:
    """Opens a file, and prints how it was read. Only a command that judges nothing may pass `accept_guesses`."""
    content, choices = open_with_choices(name, settings or Settings(), accept_guesses=accept_guesses)
    if choices is not None:
        print(f"{printable(name)}: {choices.summary}", file=sys.stderr)
        if choices.guesses:
            print(f"{printable(name)}: That is a guess. {choices.explain_guesses()}", file=sys.stderr)
    if isinstance(content, Scenario):
        warn_of_walled_gates(name, content)
    elif content.notice:
        print(f"{printable(name)}: {content.notice}", file=sys.stderr)
    return content


def warn_of_walled_gates(name: str, scenario: Scenario) -> None:
    for warning in walled_gates(scenario).values():
        print(f"{printable(name)}: {warning}", file=sys.stderr)


def open_run_content(name: str, settings: Settings | None = None) -> Content:
    """Opens a file for a command that needs units, and so refuses a mesh file."""
    if kind_of(content := open_content(name, settings)) == "navmesh":
        raise error_at(Path(name), None, "this is only a navmesh, with no run")
    return content


def play_content(content: Content, until: float = math.inf) -> Source:
    if kind_of(content) == "scenario":
        load_kernels()
    return played(content, until)


def load_kernels() -> None:
    if not is_compiled():
        print(f"{compiling_notice()} It takes about a minute.", file=sys.stderr)
    warm_up(lambda share: show_progress(f"compiling: {share:.0%}"))
    show_progress("")
