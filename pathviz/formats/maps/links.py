"""The files that a file names: tilesets, templates, pictures and maps."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pathviz import limits
from pathviz.errors import InputError, printable, quoted

MOST_FILES = 2000
MOST_BYTES = 128 * limits.MEGABYTE  # the total size of the linked files


class Links:
    """Checks the files that a file names, and keeps their number and size within the limits."""

    def __init__(self, files: list[Path]) -> None:
        self.files, self._bytes = files, 0

    def follow(
        self, source: Path, name: str, what: str, make_error: Callable[[str], InputError], is_counted: bool = True
    ) -> Path:
        """Returns the path of a named file. It must be a regular file, because opening a pipe would wait for ever."""
        path, subject = beside(source, name), f"the {what} {quoted(name, 200)}"
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise make_error(f"{subject} is missing: there is no {printable(str(path)[:400])}") from None
        except OSError as error:
            raise make_error(f"{subject} cannot be read: {str(error.strerror).lower()}") from None
        if not stat.S_ISREG(status.st_mode):
            raise make_error(f"{subject} is not a regular file")
        if is_counted:
            self._bytes += status.st_size
        if self._bytes > MOST_BYTES:
            raise make_error(f"{subject} takes the named files over the limit of {MOST_BYTES // limits.MEGABYTE} MB")
        if len(self.files) > MOST_FILES:
            raise make_error(f"{subject} takes the named files over the limit of {MOST_FILES:,}")
        self.files.append(path)
        return path


def beside(source: Path, name: str) -> Path:
    """Returns the path of a file that `source` names. A name from Windows may have backslashes or the wrong case."""
    path = source.parent / name.strip().replace("\\", "/")
    with suppress(OSError, ValueError):
        if not path.exists():
            alike = [other for other in path.parent.iterdir() if other.name.lower() == path.name.lower()]
            return alike[0] if len(alike) == 1 else path
    return path


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path's raises)
