"""Notices when files are saved."""

from collections.abc import Iterable
from pathlib import Path
from time import monotonic

_POLL_SECONDS = 0.25


class FileWatcher:
    """Watches files by polling, which works on every kind of disk and however an editor saves."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths, self._polled_at = list(paths), monotonic()
        self._known = self._latest = self._stamps()

    def has_changed(self) -> bool:
        """True once for each change, when all the files exist and have not changed since the poll before."""
        if monotonic() - self._polled_at < _POLL_SECONDS:
            return False
        before, self._latest, self._polled_at = self._latest, self._stamps(), monotonic()
        if self._latest in (None, self._known) or self._latest != before:
            return False
        self._known = self._latest
        return True

    def _stamps(self) -> list[tuple[int, int, int]] | None:
        try:
            return [(status.st_mtime_ns, status.st_size, status.st_ino) for status in map(Path.stat, self.paths)]
        except OSError:
            return None
