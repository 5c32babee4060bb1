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


class Logger(NamedTuple):
    """The files of a logger or a kit, as paths under `loggers/`. Each is written under its own name, a folder whole."""

    files: tuple[str, ...]
    examples: tuple[str, ...] = ()
    subfolder: str = ""  # of the output folder, to hold all the files


LOGGERS = {
    "c": Logger(("pathviz.h",), ("pathviz_example.c",)),
    "csharp": Logger(("unity-package/Runtime/Pathviz.cs",), ("PathvizExample.cs",)),
    "gdscript": Logger(("godot-addon/addons/pathviz/pathviz.gd",), ("pathviz_example.gd",)),
    "python": Logger(("pathviz_logger.py",), ("pathviz_example.py",)),
    # The kits:
    "detour": Logger(
        (
            "pathviz.h",
            "detour/pathviz_detour.h",
            "detour/pathviz_detour_engine.cpp",
            "detour/engine_settings.h",
            "detour/engine_level.h",
            "detour/engine_orders.h",
        )
    ),
    "godot-addon": Logger(("godot-addon/addons",)),
    "unity-package": Logger(("unity-package",)),
    "0ad": Logger(
        ("0ad/pathviz/mod.json", "0ad/pathviz/simulation", "0ad/pathviz/launch.py", "pathviz_logger.py"),
        subfolder="pathviz",
    ),
}
_ALIASES = {"c": ("c++", "cpp"), "csharp": ("c#", "cs", "unity"), "gdscript": ("godot",), "python": ("py",)}
_UNCHANGED_LOGGER = FileKind("the logger of this release: it has been changed, or is from another", rb"\Z")


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kits, languages = "detour, godot-addon, unity-package or 0ad", "c (also for C++), csharp, gdscript or python"
    add("name", metavar="NAME", help=f"a kit that needs no code: {kits}; or a logger: {languages}")
    help = "where to write it; default: the current folder"
    add("-o", "--output", type=Path, default=Path(), metavar="FOLDER", help=help)
    add("--example", action="store_true", help="also write a tiny game that uses the logger")
    add("--force", action="store_true", help="replace a file that has been changed")
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    logger, folder = _logger(arguments.name), arguments.output
    if arguments.example and not logger.examples:
        raise InputError(f"The kit {quoted(arguments.name)} has no example: it watches the game that you have.")
    sources = _sources(logger.files + (logger.examples if arguments.example else ()))
    files = {folder / logger.subfolder / name: source.read_bytes() for name, source in sources.items()}
    for parent in sorted({folder, *(path.parent for path in files)}):
        _make_folder(parent)
    outdated = [path for path, content in files.items() if not _is_up_to_date(path, content)]
    for output in checked_outputs(arguments, [Target(path, _UNCHANGED_LOGGER) for path in outdated]):
        write_bytes(output, files[output])
    if arguments.json:
        print(json.dumps({"files": list(map(str, files)), "written": list(map(str, outdated))}))
    else:
        for path in files:
            print(printable(f"Wrote {path}." if path in outdated else f"{path} is up to date."))
    return Exit.SUCCESS


def _logger(word: str) -> Logger:
    for name, logger in LOGGERS.items():
        if word.lower() in (name, *_ALIASES.get(name, ())):
            return logger
    raise InputError(f"There is no logger for {quoted(word)}. {suggestion(word, LOGGERS)}")


def _sources(names: tuple[str, ...]) -> dict[Path, Path]:
    """Returns the shipped files, by their paths within the output folder."""
    sources: dict[Path, Path] = {}
    for shipped in (resources.shipped("loggers") / name for name in names):
        files = sorted(shipped.rglob("*")) if shipped.is_dir() else [shipped]
        wanted = (file for file in files if file.is_file() and "__pycache__" not in file.parts)
        sources |= {file.relative_to(shipped.parent): file for file in wanted}
    return sources


def _make_folder(folder: Path) -> None:
    with file_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise error_at(folder, None, "is not a folder")
        folder.mkdir(parents=True, exist_ok=True)


def _is_up_to_date(path: Path, content: bytes) -> bool:
    """True if the file has this content. Line endings are ignored, since git rewrites them on Windows."""
    with file_errors(path):
        return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content
