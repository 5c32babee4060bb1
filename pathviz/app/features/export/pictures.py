"""An export of pictures. They are drawn on the window's thread, a few each frame, and a job writes them."""

from collections import deque
from collections.abc import Iterator, Sequence
from queue import SimpleQueue
from time import monotonic

from PIL import Image

from pathviz.formats.output import Output
from pathviz.formats.video import write_pictures
from pathviz.render.picture import RendererPool
from pathviz.render.shot import Shot
from pathviz.sources.jobs import JobCancelledError

_SECONDS_A_FRAME = 0.04
_MOST_WAITING = 8  # pictures


class PictureExport:
    def __init__(self, outputs: Sequence[Output], shot: Shot, times: list[float], rate: float) -> None:
        self.outputs, self.count = outputs, len(times)
        self.shot, self._times, self._rate = shot, deque(times), rate
        self._drawn: SimpleQueue[Image.Image | None] = SimpleQueue()

    @property
    def done(self) -> int:
        return self.count - len(self._times)

    def draw_some(self, renderers: RendererPool) -> None:
        deadline = monotonic() + _SECONDS_A_FRAME
        try:
            while self._times and self._drawn.qsize() < _MOST_WAITING and monotonic() < deadline:
                self._drawn.put(self.shot.picture(renderers, self._times.popleft(), is_still=self.count == 1))
        except Exception:
            self.cancel()
            raise

    def cancel(self) -> None:
        self._times.clear()
        self._drawn.put(None)

    def write(self) -> bool:
        """Writes the files as the pictures arrive. It runs in a job, and returns False if the export was stopped."""
        try:
            write_pictures(self.outputs, self._pictures(), self._rate)
        except JobCancelledError:
            return False
        return True

    def _pictures(self) -> Iterator[Image.Image]:
        for _ in range(self.count):
            if (image := self._drawn.get()) is None:
                raise JobCancelledError
            yield image
