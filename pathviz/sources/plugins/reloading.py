"""The window's plug-in, which is read again when it is saved. A process has one window, and so one of these."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pathviz.sources.file_watcher import FileWatcher
from pathviz.sources.plugins.loading import Plugin, read_plugin


class PluginReloader:
    def __init__(self) -> None:
        self.plugin: Plugin | None = None  # the latest version that loaded; any thread may read it
        self._watcher = FileWatcher()

    @contextmanager
    def watching(self, path: Path | None) -> Iterator[None]:
        self._watcher = FileWatcher(filter(None, [path and path.absolute()]))
        self.plugin = None if path is None else read_plugin(path)
        try:
            yield
        finally:
            self.plugin, self._watcher = None, FileWatcher()

    def reload(self) -> Plugin | None:
        """Returns the plug-in, if it has been saved since the last call. If it is now refused, the old one stays."""
        if self.plugin is None or not self._watcher.has_changed():
            return None
        self.plugin = read_plugin(self.plugin.path)
        return self.plugin


WINDOW_PLUGIN = PluginReloader()
