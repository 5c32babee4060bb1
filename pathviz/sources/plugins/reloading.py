"""The window's plug-in, which is read again when it is saved. A process has one window, and so one of these."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pathviz.sources.file_watcher import Watcher
from pathviz.sources.plugins.loading import Plugin, read_plugin


class Reloader:
    def __init__(self) -> None:
        self.plugin: Plugin | None = None  # the latest version that loaded; any thread may read it
        self._watcher = Watcher()

    @contextmanager
    def watching(self, path: Path | None) -> Iterator[None]:
        self._watcher = Watcher(filter(None, [path and path.absolute()]))
        self.plugin = None if path is None else read_plugin(path)
        try:
            yield
        finally:
            self.plugin, self._watcher = None, Watcher()

    def reload(self) -> Plugin | None:
        """The plug-in, if it has been saved. If it is now refused, the one before stays."""
        if self.plugin is None or not self._watcher.has_changed():
            return None
        self.plugin = read_plugin(self.plugin.path)
        return self.plugin


WINDOW = Reloader()
