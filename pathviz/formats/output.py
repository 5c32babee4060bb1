"""Writing files without losing what they replace."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pathviz.errors import error_at, file_errors


def refuse_to_overwrite(source: Path, *outputs: Path | None) -> None:
    """An output may be neither the input nor another output."""
    taken = [os.path.realpath(source)]
    for output in filter(None, outputs):
        if (real := os.path.realpath(output)) in taken and real != os.devnull:
            cause = "the input" if real == taken[0] else "another output"
            raise error_at(output, None, f"writing this would overwrite {cause}")
        taken.append(real)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes this one's place only when it is complete."""
    with file_errors(path):
        if path.is_dir():
            raise error_at(path, None, "is a folder")
        if path.exists() and not path.is_file():  # a pipe or a device
            yield path
            return
        final = path.resolve()
        partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
        try:
            yield partial
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)
