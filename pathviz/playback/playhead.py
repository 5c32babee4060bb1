"""The playhead: where in a source's timeline the user is looking, and how fast that moves."""

import math

from pathviz.playback.sources import LiveSource, Source

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, math.inf)
_FASTEST_REPLAY = 64
_LONGEST_LAG = 0.25  # seconds by which a slow simulation may fall behind before the playhead waits for it


class Playhead:
    def __init__(self, source: Source, speed: float = 1, is_playing: bool = True) -> None:
        self.source, self.speed, self.is_playing = source, speed, is_playing
        self.time = self._wanted = source.timeline.first.time
        self._live = source if isinstance(source, LiveSource) else None
        self._is_at_front = self._live is not None  # paused there, it shows each frame as it is made

    @property
    def is_in_the_past(self) -> bool:
        return self._live is not None and not self._is_at_front

    def update(self, seconds: float) -> None:
        """Call it once for each picture, with the time since the last."""
        timeline = self.source.timeline
        front = timeline.last.time
        if self.is_playing:
            speed = min(self.speed, _FASTEST_REPLAY) if not self._is_at_front else self.speed
            self._wanted = min(self._wanted + max(seconds, 1e-6) * speed, front + _LONGEST_LAG * speed)
            self._is_at_front = self._live is not None and (self._is_at_front or self._wanted >= front)
            if self._live is not None and self._is_at_front:  # one picture ahead, so that its frame is ready in time
                self._live.simulate_to(self._wanted + min(seconds, 0.05) * min(speed, 16))
            self.time = min(self._wanted, front)
            if self._wanted >= front and (self._live is None or self._live.is_held):
                self.pause()
        elif self._is_at_front:
            self.time = front
        self.time = max(self.time, timeline.first.time)

    def play(self) -> None:
        timeline = self.source.timeline
        if self._live is None and self.time >= timeline.last.time:
            self.time = timeline.first.time
        self._release()
        self.is_playing, self._wanted = True, self.time

    def pause(self) -> None:
        if not self.is_playing:
            return
        timeline = self.source.timeline
        if self._live is not None:
            self._live.simulate_to(-math.inf)
        self.is_playing = False
        self.time = self._wanted = (timeline.last if self._is_at_front else timeline.at(self.time)).time

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.is_playing:
            self._wanted = self.time

    def step(self, frames: int) -> None:
        """One frame forwards or back."""
        self.pause()
        timeline = self.source.timeline
        if frames < 0:
            self.seek(timeline.before(self.time).time)
        elif self._live is not None and self._is_at_front:
            self._release()
            self._wanted = max(self._wanted, timeline.last.time) + 1 / self._live.scenario.tick_rate
            self._live.simulate_to(self._wanted)
        else:
            self.seek(timeline.at(self.time, +1).time)

    def seek(self, time: float) -> None:
        self.pause()
        timeline = self.source.timeline
        self.time = self._wanted = timeline.at(time).time
        self._is_at_front = self._live is not None and self.time >= timeline.last.time

    def run_to(self, time: float) -> None:
        """Pauses at a time, simulating as far as that if need be."""
        self.seek(time)
        if self._live is not None and self._is_at_front:
            self._live.simulate_to(time)

    def go_to_front(self) -> None:
        if self.is_in_the_past:
            self.time = self._wanted = self.source.timeline.last.time
            self._is_at_front = True

    def _release(self) -> None:
        if self._live is not None and self._is_at_front:
            self._live.is_held = False
