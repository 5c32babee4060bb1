"""Opening files and loading kernels off the UI thread, so that the window never freezes."""

import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from pathviz.errors import InputError, printable
from pathviz.formats.trace_reader import Trace
from pathviz.playback.opening import Settings, open_file
from pathviz.playback.sources import LiveSource, Source, trace_source
from pathviz.playback.warmup import is_compiled, warm_up
from pathviz.sim.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Request:
    path: Path
    settings: Settings
    time: float | None = None  # at which to pause
    is_restart: bool = False


@dataclass(frozen=True)
class Opened:
    request: Request
    source: Source
    notice: str = ""


class Loader:
    """Of several files asked for in a row, only the last is delivered."""

    def __init__(self) -> None:
        self.results: SimpleQueue[Opened | str] = SimpleQueue()  # a text is an error
        self.opening: Request | None = None
        self.is_first_start, self.progress = not is_compiled(), 0.0
        self._has_kernels, self._stop = threading.Event(), threading.Event()
        self._warming = threading.Thread(target=self._warm_up, name="kernels", daemon=True)

    @property
    def has_kernels(self) -> bool:
        return self._has_kernels.is_set()

    def start(self) -> None:
        self._warming.start()

    def open(self, request: Request, content: Scenario | None = None) -> None:
        """`content` is the file, if it has been read already."""
        self.opening = request
        threading.Thread(target=self._open, args=(request, content), name="loader", daemon=True).start()

    def close(self) -> None:
        self._stop.set()
        if self._warming.is_alive():
            self._warming.join(timeout=3)

    def _warm_up(self) -> None:
        try:
            warm_up(lambda share: setattr(self, "progress", share), self._stop)
        finally:
            self._has_kernels.set()

    def _open(self, request: Request, content: Scenario | Trace | None) -> None:
        result: Opened | str
        try:
            content = content or open_file(request.path, request.settings)
            if isinstance(content, Trace):
                result = Opened(request, trace_source(content), content.notice)
            else:
                self._has_kernels.wait()
                result = Opened(request, LiveSource(content))
        except InputError as error:
            result = str(error)
        except Exception:
            result = f"pathviz failed on {printable(str(request.path))}:\n{traceback.format_exc()}"
        if self.opening is request:
            self.results.put(result)
            self.opening = None
        elif isinstance(result, Opened):
            result.source.close()
