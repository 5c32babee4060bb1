"""Exporting from the window. Pictures are drawn on its thread, a few at a time, and another thread writes them."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from time import monotonic

from PIL import Image

from pathviz.formats.output import Output
from pathviz.formats.video import write_pictures
from pathviz.render.picture import RendererPool
from pathviz.render.shot import RATE, Shot

FORMATS = {"GIF": ".gif", "MP4": ".mp4", "PNG of this moment": ".png", "PNGs of a range": ".png", "Text log": ".txt"}
_SLICE = 0.04  # seconds of each of the window's frames
_MOST_WAITING = 8  # pictures


@dataclass
class ExportOptions:
    format: str = "GIF"
    start: float = 0
    end: float = math.inf
    size: tuple[int, int] = (0, 0)
    rate: int = RATE
    speed: float = 1
    has_legend: bool = True
    units: str = ""
    kinds_left_out: frozenset[str] = frozenset()


class CancelledError(Exception):
    pass


class Export:
    def __init__(self, outputs: Sequence[Output], shot: Shot, times: list[float], rate: float) -> None:
        self.outputs, self.count = outputs, len(times)
        self._shot, self._times, self._rate = shot, deque(times), rate
        self._drawn: SimpleQueue[Image.Image | None] = SimpleQueue()

    @property
    def done(self) -> int:
        return self.count - len(self._times)

    def draw_some(self, easel: RendererPool) -> None:
        deadline = monotonic() + _SLICE
        try:
            while self._times and self._drawn.qsize() < _MOST_WAITING and monotonic() < deadline:
                self._drawn.put(self._shot.picture(easel, self._times.popleft(), is_still=self.count == 1))
        except Exception:
            self.cancel()
            raise

    def cancel(self) -> None:
        self._times.clear()
        self._drawn.put(None)

    def write(self) -> bool:
        """For the other thread. Returns whether it was let finish."""
        try:
            write_pictures(self.outputs, self._pictures(), self._rate)
        except CancelledError:
            return False
        return True

    def _pictures(self) -> Iterator[Image.Image]:
        for _ in range(self.count):
            if (image := self._drawn.get()) is None:
                raise CancelledError
            yield image
