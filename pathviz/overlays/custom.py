"""A user's own drawing function, called once for each frame so that lifetimes count ticks."""

from collections.abc import Callable

from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of, next_tick
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

DrawFunction = Callable[[Draw, Frame], None]
LONGEST_CATCH_UP = 1200  # frames; after a longer jump, older primitives are missing


class CustomOverlay:
    def __init__(self, function: DrawFunction) -> None:
        self._function, self._draw = function, Draw()
        self._timeline: Timeline | None = None
        self._time = float("-inf")
        self.layers: dict[str, bool] = {}  # whether each is shown

    def batches(self, timeline: Timeline, time: float) -> list[Batch]:
        if timeline is not self._timeline or time < self._time:
            self._timeline, self._time, self._draw = timeline, float("-inf"), Draw()
        for frame in timeline.between(self._time, time)[-LONGEST_CATCH_UP:]:
            self._time = frame.time
            next_tick(self._draw)
            self._function(self._draw, frame)
        return [batch for batch in batches_of(self._draw) if self.layers.setdefault(batch.layer, True)]
