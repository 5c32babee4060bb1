"""Opening the files that pathviz reads, and keeping a list of them so that no output replaces one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BufferedReader
from pathlib import Path

from pathviz.errors import file_errors

_opened: ContextVar[dict[Path, None] | None] = ContextVar("opened", default=None)


@contextmanager
def open_input(path: Path) -> Iterator[BufferedReader]:
    """Opens a file for reading. Every reader uses this, so that `files_read` is complete."""
    with file_errors(path), path.open("rb") as file:
        note_inputs([path])
        yield file


def note_inputs(paths: Iterable[Path]) -> None:
    """Adds files to `files_read` that something else opens, such as the user's engine."""
    if (opened := _opened.get()) is not None:
        opened.update(dict.fromkeys(paths))


@contextmanager
def tracking_inputs() -> Iterator[None]:
    """Starts a block in which `files_read` lists the files that this thread has opened."""
    token = _opened.set({})
    try:
        yield
    finally:
        _opened.reset(token)


def files_read() -> list[Path]:
    return list(_opened.get() or ())
