"""The one way in which pathviz writes a file, so that nothing is lost by accident.

`check_outputs` decides, before any work starts, whether the files may be written. `replacing` then writes each beside
its final place, and moves it there only when it is complete. Every writer takes an `Output`, which only this module
makes, so the type checker finds a write that skips the check.
"""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple, NewType

from pathviz.errors import InputError, error_at, file_errors
from pathviz.formats.file_kinds import FileKind

Output = NewType("Output", Path)  # a path that may be written
_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Target(NamedTuple):
    """A file that is about to be written."""

    path: Path
    replaces: FileKind | None  # the kind of file that may be there already; None if the user did not name this path


class WouldReplaceError(InputError):
    """An existing file may be replaced only if the user says so: with --force, or in the window's dialog."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(str(error_at(path, None, cause)))
        self.path, self.cause = path, cause


def check_outputs(targets: Iterable[Target], inputs: Iterable[Path], force: bool = False) -> list[Output]:
    """Returns the targets' paths if all of them may be written, and raises an InputError if one may not.

    An input is never replaced. A file of another kind, a read-only file, or one that the user did not name is replaced
    only with `force`.
    """
    taken = {_identity(path): "pathviz is reading this file, so it cannot also write it" for path in inputs}
    targets = list(targets)
    files = [target for target in targets if not _is_stream(target.path)]
    for path, _ in files:
        if (identity := _identity(path)) in taken:
            raise error_at(path, None, f"{taken[identity]}. Choose another name")
        taken[identity] = "two outputs would be written to this one file"
        _check_place(path)
    for target in files:
        if not force and (cause := _reason_to_keep(target)):
            raise WouldReplaceError(target.path, cause)
    return [Output(target.path) for target in targets]


def unused_name(path: Path) -> Output:
    """Returns this path if no file is there, and otherwise the first free one of NAME-2, NAME-3 and so on."""
    names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    free = next(name for name in names if not os.path.lexists(name))
    _check_place(free)
    return Output(free)


def private_file(path: Path) -> Output:
    """Returns a path in a folder that holds only pathviz's own files, such as its state folder or a temporary one."""
    return Output(path)


@contextmanager
def replacing(output: Output) -> Iterator[Path]:
    """Gives a path to write to, which takes the output's place only if the block ends without an error."""
    with file_errors(output):
        if _is_stream(output):
            yield output
            return
        final = output.resolve()
        partial = final.with_name(f".{final.name[:100]}.{os.getpid()}.partial")
        try:
            start_replacement(partial, output)
            yield partial
            finish_replacement(partial, output)
        finally:
            partial.unlink(missing_ok=True)


def start_replacement(partial: Path, output: Output) -> None:
    """Creates the empty file. If it is to replace one, which may be private, nobody else can read it meanwhile."""
    partial.touch(0o600 if output.exists() else 0o666)


def finish_replacement(partial: Path, output: Output) -> None:
    """Moves a complete file into the output's place, with the permissions of the file that it replaces."""
    final = output.resolve()  # a symbolic link stays one
    if final.exists():
        with partial.open("r+b") as file:
            os.fsync(file.fileno())  # otherwise a power cut could lose both the old content and the new
        with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no chown
            os.chown(partial, final.stat().st_uid, final.stat().st_gid)
        shutil.copymode(final, partial)
    partial.replace(final)


def write_bytes(output: Output, data: bytes) -> None:
    with replacing(output) as partial:
        partial.write_bytes(data)


def _is_stream(path: Path) -> bool:
    """True for a pipe or a device such as /dev/null, which is written in place and has no content to lose."""
    with file_errors(path):
        return path.exists() and not path.is_file() and not path.is_dir()


def _identity(path: Path) -> tuple[int, int] | str:
    """Returns a value that is equal for all names of one file, such as links or names in another case."""
    with suppress(OSError, ValueError):
        status = path.stat()
        if status.st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def _check_place(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise error_at(path, None, "is a folder")
    if not folder.is_dir():
        raise error_at(path, None, "its folder does not exist")
    if not os.access(folder, os.W_OK):
        raise error_at(path, None, "its folder cannot be written to")


def _reason_to_keep(target: Target) -> str:
    """Returns why the existing file should not be replaced, or "" if it may be."""
    path, kind = target
    if not path.exists() or not path.stat().st_size:
        return ""
    if kind is None:
        return "this file exists, and you did not name it as the output"
    if not kind.recognises(path):
        return f"this file exists, and is not {kind.name}"
    return "" if path.stat().st_mode & _ANY_WRITE_BIT else "this file is read-only"
