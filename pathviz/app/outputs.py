"""Which files the window is reading, and so may not write over."""

from pathlib import Path

from pathviz.app.workspace import Workspace
from pathviz.sources.plugins.reloading import WINDOW


def files_in_use(work: Workspace) -> list[Path]:
    """Returns what the open runs are read from, or are being recorded to."""
    files = [WINDOW.plugin.path] if WINDOW.plugin else []
    for future in work.futures.all:
        recorded_to = getattr(future.source, "file", None)
        files += filter(None, (future.path, future.settings.parameter_file, *future.reading.files, recorded_to))
    return files
