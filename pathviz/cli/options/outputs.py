"""The options for a command's output, and the checks on its output files before it starts work."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from pathviz.errors import InputError
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.inputs import files_read
from pathviz.formats.output import Output, Target, WouldReplaceError, check_outputs


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_force(parser: argparse.ArgumentParser) -> None:
    help = "overwrite a file of another kind, or one that you did not name; inputs are never overwritten"
    parser.add_argument("--force", action="store_true", help=help)


def checked_outputs(
    arguments: argparse.Namespace, targets: Iterable[Target], also_read: Iterable[Path] = ()
) -> list[Output]:
    """Returns the targets as checked outputs. Call it after reading the inputs; `also_read` lists any read later."""
    try:
        return check_outputs(targets, [*files_read(), *also_read], arguments.force)
    except WouldReplaceError as error:
        raise InputError(f"{error}. Give --force to replace it, or choose another name") from None


def checked_options(
    arguments: argparse.Namespace, also_read: Iterable[Path] = (), **kinds: FileKind
) -> list[Output | None]:
    """Checks the files that options name, as in `checked_options(arguments, junit=JUNIT, html=REPORT)`.

    Returns an output for each option, or None where the user did not give it.
    """
    given = {option: Target(path, kind) for option, kind in kinds.items() if (path := getattr(arguments, option))}
    outputs = dict(zip(given, checked_outputs(arguments, given.values(), also_read), strict=True))
    return [outputs.get(option) for option in kinds]
