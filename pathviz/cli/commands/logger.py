"""`pathviz logger`."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from pathviz import resources
from pathviz.cli.common import Exit, add_json
from pathviz.cli.options.outputs import checked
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
_ALIASES = {
    "c++": "c",
    "cpp": "c",
    "c#": "csharp",
    "cs": "csharp",
    "unity": "csharp",
    "godot": "gdscript",
    "py": "python",
}
_UNCHANGED_LOGGER = FileKind("the logger of this release: it has been changed, or is from another", rb"\Z")


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("language", metavar="LANGUAGE", help="c (also for C++), csharp, gdscript or python")
    parser.add_argument("-o", "--output", type=Path, default=Path(), metavar="FOLDER", help="by default, this one")
    parser.add_argument("--example", action="store_true", help="also write a tiny game that uses it")
    parser.add_argument("--force", action="store_true", help="replace a file that has been changed")
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    language, folder = _language(arguments.language), arguments.output
    names = language if arguments.example else [language.logger]
    files = {folder / name: (resources.shipped("loggers") / name).read_bytes() for name in names}
    _make(folder)
    due = [path for path, content in files.items() if not _is_up_to_date(path, content)]
    for output in checked(arguments, [Target(path, _UNCHANGED_LOGGER) for path in due]):
        write_bytes(output, files[output])
    if arguments.json:
        print(json.dumps({"files": list(map(str, files)), "written": list(map(str, due))}))
    else:
        for path in files:
            print(printable(f"Wrote {path}." if path in due else f"{path} is up to date."))
    return Exit.SUCCESS


def _language(word: str) -> Language:
    if (name := _ALIASES.get(word.lower(), word.lower())) not in LANGUAGES:
        raise InputError(f"There is no logger for {quoted(word)}. {suggestion(word, LANGUAGES)}")
    return LANGUAGES[name]


def _make(folder: Path) -> None:
    with file_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise error_at(folder, None, "is not a folder")
        folder.mkdir(parents=True, exist_ok=True)


def _is_up_to_date(path: Path, content: bytes) -> bool:
    """Line ends are no change, since git rewrites them on Windows."""
    with file_errors(path):
        return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content
