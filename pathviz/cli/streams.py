"""Standard output and standard error that never interrupt a command.

A command's exit status and its files must not depend on who reads its output. So if a write fails, as in
`pathviz torture | head`, the rest of the text is dropped and the command goes on to its end.
"""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from pathviz.cli.progress import clear_progress
from pathviz.errors import InputError

_READER_HAS_GONE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


class _GuardedStream:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # there is none if it was closed before the program started
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        clear_progress()  # or the text would be mixed with what is left of that line
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        """Sends all later text nowhere, including what Python flushes as it exits."""
        self.failure = self.failure or error
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def guarded_streams() -> Iterator[None]:
    output, errors = _GuardedStream(sys.stdout), _GuardedStream(sys.stderr)
    with redirect_stdout(cast(TextIO, output)), redirect_stderr(cast(TextIO, errors)):
        try:
            yield
        finally:
            output.flush()
            errors.flush()


def print_document(text: str) -> None:
    """Prints text that is meant for a file, such as Markdown. A file or a pipe gets UTF-8, whatever the locale."""
    if not sys.stdout.isatty() and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(text)


def check_output_was_written() -> None:
    """Raises an InputError if standard output lost text that somebody wanted, as on a full disk."""
    sys.stdout.flush()
    failure = sys.stdout.failure if isinstance(sys.stdout, _GuardedStream) else None
    if failure is not None and failure.errno not in _READER_HAS_GONE:
        raise InputError(f"standard output: {(failure.strerror or str(failure)).lower()}")
