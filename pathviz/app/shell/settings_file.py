"""A file of the user's settings, which a text editor and other windows may change at any time."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock, Timeout

from pathviz.errors import InputError, error_at, file_errors
from pathviz.formats.output import private_file, write_bytes
from pathviz.formats.text import read_text
from pathviz.sources.file_watcher import FileWatcher

Stored = TypeVar("Stored")
_LOCK_SECONDS = 1


class SettingsFile(Generic[Stored]):
    """A value that is kept in a file.

    Each change is made to what the file holds at that moment, so that one window never undoes another's. While the file
    has a mistake or cannot be written it is left alone, and changes last only as long as this window.
    """

    def __init__(
        self,
        empty: Stored,
        read: Callable[[Path, str], tuple[Stored, list[InputError]]],
        text_for: Callable[[str, Stored], str],
    ) -> None:
        self.value = self._stored = empty
        self.path: Path | None = None  # with none, nothing is read or written
        self.mistakes: list[str] = []
        self.write_error = ""
        self._read, self._text_for = read, text_for
        self._unsaved: list[Callable[[Stored], Stored]] = []
        self._watcher = FileWatcher()

    def open(self, path: Path) -> None:
        self.path = path
        self._update()

    def reload_if_changed(self) -> None:
        if self._watcher.has_changed() or (self.mistakes and not os.path.lexists(self.path or "")):
            self._update()

    def change(self, change: Callable[[Stored], Stored]) -> None:
        self._unsaved.append(change)
        self._update()

    def _update(self) -> None:
        if self.path is not None:
            self._watcher = FileWatcher([self.path])
            self._load(self.path)
        if self.path is not None and self._unsaved and not self.mistakes:
            try:
                self._save(self.path)
                self.write_error = ""
            except InputError as error:
                self.write_error = str(error)
        self.value = self._changed()

    def _changed(self) -> Stored:
        value = self._stored
        for change in self._unsaved:
            value = change(value)
        return value

    def _load(self, path: Path) -> str:
        """Reads the file, and returns its text. If it cannot be read at all, the last good value stays."""
        text = ""
        try:
            with file_errors(path), suppress(FileNotFoundError, NotADirectoryError):
                path.stat()
                text = read_text(path)
            self._stored, mistakes = self._read(path, text)
        except InputError as error:
            mistakes = [error]
        self.mistakes = [*map(str, mistakes)]
        return text

    def _save(self, path: Path) -> None:
        with file_errors(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with FileLock(path.with_name("lock"), timeout=_LOCK_SECONDS):
                    self._rewrite(path)
            except Timeout:
                raise error_at(path, None, "another window is writing it") from None

    def _rewrite(self, path: Path) -> None:
        old = self._load(path)  # again, now that no other window can write
        if self.mistakes:
            return
        if (wanted := self._changed()) != self._stored:
            if path.exists() and not path.stat().st_mode & 0o222:
                raise error_at(path, None, "this file is read-only")
            write_bytes(private_file(path), self._text_for(old, wanted).encode())
        self._stored, self._unsaved = wanted, []
