"""All the events of one unit. They are read a little each frame, so that a long run never stalls the window."""

from bisect import bisect_right
from functools import lru_cache

from pathviz.timeline.frames import Event
from pathviz.timeline.timeline import Timeline

_SECONDS_A_FRAME = 20


class Story:
    def __init__(self, timeline: Timeline, unit: int) -> None:
        self.times: list[float] = []
        self.events: list[Event] = []
        self._timeline, self._unit, self._frames = timeline, unit, 0
        self.read_to = timeline.start - 1

    def read_on(self) -> None:
        """Reads some more events. The last tick is read again, because a command may have added to it."""
        timeline = self._timeline
        if (frames := len(timeline)) == self._frames:
            return
        start, end = self.read_to - 1e-6, min(timeline.at(self.read_to, +1).time + _SECONDS_A_FRAME, timeline.end)
        kept = self.count_until(start)
        del self.times[kept:], self.events[kept:]
        for time, event in timeline.story(self._unit, start, end):
            self.times.append(time)
            self.events.append(event.copy())  # type: ignore[attr-defined]
        self.read_to, self._frames = end, frames if end >= timeline.end else 0

    def count_until(self, time: float) -> int:
        return bisect_right(self.times, time + 1e-9)


@lru_cache(2)
def story_of(timeline: Timeline, unit: int) -> Story:
    return Story(timeline, unit)
