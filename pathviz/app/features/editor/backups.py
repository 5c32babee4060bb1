"""Unsaved edits are kept in a scenario file among the unsaved runs, so that they outlive the window."""

import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from pathviz.errors import file_errors
from pathviz.formats.output import private_file, write_bytes
from pathviz.sources import unsaved

_LONGEST_NAME = 50


class Backup:
    """A backup file, locked so that no other window offers it while this one uses it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_name("lock"), timeout=0, thread_local=False)
        with file_errors(path):
            self._lock.acquire()

    @staticmethod
    def named(name: str) -> "Backup":
        with file_errors(folder := unsaved.folder()):
            folder.mkdir(parents=True, exist_ok=True)
            return Backup(Path(tempfile.mkdtemp(dir=folder), f"{name[:_LONGEST_NAME]}.yaml"))

    def write(self, data: bytes) -> None:
        write_bytes(private_file(self.path), data)

    def release(self) -> None:
        self._lock.release()

    def discard(self) -> None:
        self.release()
        unsaved.discard(self.path)


def is_backup(path: Path) -> bool:
    return path.suffix == ".yaml" and unsaved.is_unsaved_run(path)


def abandoned_backups() -> list[Path]:
    """Returns the backups that no window is using, the latest first."""
    times = {}
    for path in unsaved.folder().glob("*/*.yaml"):
        with suppress(OSError), FileLock(path.with_name("lock"), timeout=0):
            times[path] = path.stat().st_mtime
    return sorted(times, key=times.__getitem__, reverse=True)
