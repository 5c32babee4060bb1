"""`pathviz logger`."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.options.outputs import add_json, checked_outputs
from pathviz.errors import InputError, error_at, file_errors, printable, quoted, suggestion
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.output import Target, write_bytes


class Language(NamedTuple):
    logger: str
    example: str


LANGUAGES = {
    "c": Language("pathviz.h", "pathviz_example.c"),
    "csharp": Language("Pathviz.cs", "PathvizExample.cs"),
    "gdscript": Language("pathviz.gd", "pathviz_example.gd"),
    "python": Language("pathviz_logger.py", "pathviz_example.py"),
}
_ALIASES = {"c": ("c++", "cpp"), "csharp": ("c#", "cs", "unity"), "gdscript": ("godot",), "python": ("py",)}
_UNCHANGED_LOGGER = FileKind("the logger of this release: it has been changed, or is from another", rb"\Z")


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("language", metavar="LANGUAGE", help="c (also for C++), csharp, gdscript or python")
    help = "where to write it; default: the current folder"
    add("-o", "--output", type=Path, default=Path(), metavar="FOLDER", help=help)
    add("--example", action="store_true", help="also write a tiny game that uses the logger")
    add("--force", action="store_true", help="replace a file that has been changed")
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    language, folder = _language(arguments.language), arguments.output
    names = language if arguments.example else [language.logger]
    files = {folder / name: (resources.shipped("loggers") / name).read_bytes() for name in names}
    _make_folder(folder)
    outdated = [path for path, content in files.items() if not _is_up_to_date(path, content)]
    for output in checked_outputs(arguments, [Target(path, _UNCHANGED_LOGGER) for path in outdated]):
        write_bytes(output, files[output])
    if arguments.json:
        print(json.dumps({"files": list(map(str, files)), "written": list(map(str, outdated))}))
    else:
        for path in files:
            print(printable(f"Wrote {path}." if path in outdated else f"{path} is up to date."))
    return Exit.SUCCESS


def _language(word: str) -> Language:
    for name, language in LANGUAGES.items():
        if word.lower() in (name, *_ALIASES[name]):
            return language
    raise InputError(f"There is no logger for {quoted(word)}. {suggestion(word, LANGUAGES)}")


def _make_folder(folder: Path) -> None:
    with file_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise error_at(folder, None, "is not a folder")
        folder.mkdir(parents=True, exist_ok=True)


def _is_up_to_date(path: Path, content: bytes) -> bool:
    """True if the file has this content. Line endings are ignored, since git rewrites them on Windows."""
    with file_errors(path):
        return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content
