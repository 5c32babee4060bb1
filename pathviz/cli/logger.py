"""`pathviz logger`."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from pathviz import resources
from pathviz.cli.common import Exit, add_json
from pathviz.errors import InputError, error_at, file_errors, printable, quoted, suggestion
from pathviz.formats.output import write_bytes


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
    due = [path for path, content in files.items() if _is_due(path, content, arguments.force)]
    for path in due:
        write_bytes(path, files[path])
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


def _is_due(path: Path, content: bytes, force: bool) -> bool:
    """Line ends are no change, since git rewrites them on Windows."""
    with file_errors(path):
        if not path.exists():
            return True
        if not path.is_file():
            raise error_at(path, None, "is not a file")
        if path.read_bytes().replace(b"\r\n", b"\n") == content:
            return False
    if not force:
        raise error_at(path, None, "has been changed, or is from another release. Give --force to replace it")
    return True
