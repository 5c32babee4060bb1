"""The playhead: where in a source's timeline the user is looking, and how that moves."""

import math
from functools import singledispatch

from pathviz.sources.game.source import GameSource
from pathviz.sources.source import Source

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, math.inf)
_FASTEST_REPLAY = 64
_NEARLY_THERE = 1  # seconds from the front of a game's run
_LONGEST_LAG = 0.25  # seconds by which a slow simulation may fall behind before the playhead waits for it


class Playhead:
    def __init__(self, source: Source, speed: float = 1, is_playing: bool = True) -> None:
        self.source, self.speed, self.is_playing = source, speed, is_playing
        self.is_backwards = False
        self.range: tuple[float, float] | None = None  # the span that the user has marked
        self.is_looping = False  # playing repeats the range
        self.other: Source | None = None  # a second branch, which is kept in step
        self.time = self._wanted = source.timeline.start
        self._live = source.live
        # Paused at the front, it shows each frame as it is made.
        self._is_at_front = self._live is not None and self.time >= source.timeline.end

    @property
    def is_at_front(self) -> bool:
        """True at the latest tick of a live run, where a command needs no fork."""
        return self._is_at_front

    @property
    def loop(self) -> tuple[float, float] | None:
        """The range, if playing repeats it. Setting a span marks it and loops it; None only ends the looping."""
        return self.range if self.is_looping else None

    @loop.setter
    def loop(self, span: tuple[float, float] | None) -> None:
        self.range, self.is_looping = span or self.range, span is not None

    def update(self, seconds: float) -> None:
        """Moves the playhead. Call it once a frame, with the seconds since the last frame."""
        if self.is_playing and self.is_backwards:
            self._go_back(seconds)
        elif self.is_playing:
            self._go_on(seconds)
        elif self._is_at_front:
            self.time = self.source.timeline.end
        self._advance_other(seconds)

    def _advance_other(self, seconds: float) -> None:
        if self.other is not None and (other := self.other.live) is not None:
            other.is_held = False
            other.simulate_to(self._ahead(seconds) if self.is_playing and not self.is_backwards else self.time)

    def _go_on(self, seconds: float) -> None:
        front = self.source.timeline.end
        ready = min(front, self.other.timeline.end) if self.other and self.other.live else front
        speed = self.speed if self._is_at_front else min(self.speed, _FASTEST_REPLAY)
        self._wanted = max(min(self._wanted + max(seconds, 1e-6) * speed, ready + _LONGEST_LAG * speed), self.time)
        self.time = max(self.time, min(self._wanted, ready))
        self._is_at_front = self._live is not None and (self._is_at_front or self.time >= front)
        if self._live is not None and self._is_at_front:
            self._live.simulate_to(self._ahead(seconds))
        has_ended = self.time >= front and (self._live is None or self._live.is_held)
        if self.loop and (self.time >= self.loop[1] or has_ended):
            self.seek(self.loop[0])
            self.is_playing = True
        elif has_ended:
            self.pause()

    def _ahead(self, seconds: float) -> float:
        """Returns the time that the window's next frame will show, so that it can be simulated in advance."""
        return min(self._wanted + min(seconds, 0.05) * min(self.speed, 16), self.loop[1] if self.loop else math.inf)

    def _go_back(self, seconds: float) -> None:
        timeline = self.source.timeline
        self.time = self._wanted = max(self.time - seconds * min(self.speed, _FASTEST_REPLAY), timeline.start)
        if self.loop and self.time <= self.loop[0]:
            self.time = min(self.loop[1], timeline.end)
        elif self.time <= timeline.start:
            self.pause()

    def play(self, backwards: bool = False) -> None:
        self.pause()
        timeline = self.source.timeline
        if self._live is None and self.time >= timeline.end and not backwards:
            self.time = timeline.start
        self._is_at_front = self._is_at_front and not backwards
        self._release()
        self.is_playing, self.is_backwards, self._wanted = True, backwards, self.time

    def pause(self) -> None:
        if self.is_playing:
            self.seek(math.inf if self._is_at_front else self.time)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.is_playing:
            self._wanted = self.time

    def step(self, frames: int) -> None:
        """Pauses, and moves one frame forwards or back."""
        self.pause()
        timeline = self.source.timeline
        if frames < 0:
            self.seek(timeline.before(self.time).time)
        elif self._live is not None and self._is_at_front:
            self._release()
            self._wanted = max(self._wanted, timeline.end) + 1 / self._live.scenario.tick_rate
            self._live.simulate_to(self._wanted)
        else:
            self.seek(timeline.at(self.time, +1).time)

    def seek(self, time: float) -> None:
        if self._live is not None:
            self._live.simulate_to(-math.inf)
        timeline = self.source.timeline
        self.is_playing = self.is_backwards = False
        self.time = self._wanted = timeline.at(time).time
        self._is_at_front = self._live is not None and self.time >= timeline.end

    def run_to(self, time: float) -> None:
        """Pauses at a time, simulating as far as that if need be."""
        self.seek(time)
        if self._live is not None and self._is_at_front:
            self._live.simulate_to(time)

    def moved_to(self, source: Source) -> "Playhead":
        """Returns a playhead that goes on from the same time in another source."""
        moved = playhead_for(source, self.speed)
        moved.run_to(self.source.timeline.at(self.time).time)
        moved.range, moved.is_looping = self.range, self.is_looping
        if self.is_playing:
            moved.play(self.is_backwards)
        self.seek(self.time)
        return moved

    def _release(self) -> None:
        if self._live is not None and self._is_at_front:
            self._live.is_held = False


class GamePlayhead(Playhead):
    """The playhead of a connected game. At the front it shows each frame as it comes; elsewhere it pauses the game."""

    def __init__(self, source: GameSource, speed: float = 1, is_playing: bool = True) -> None:
        super().__init__(source, speed, is_playing)
        self._source, self._is_following, self._awaits_step = source, is_playing, False

    def update(self, seconds: float) -> None:
        end, is_forwards = self.source.timeline.end, self.is_playing and not self.is_backwards and not self.loop
        if self._awaits_step and end > self.time:
            self.seek(end)
        if is_forwards and (self._is_following or (self.time >= end - _NEARLY_THERE and not self._source.is_over)):
            self.time = self._wanted = end
            self._is_following = self.is_playing = not self._source.is_over or end < self.source.timeline.end
        else:
            self._is_following = False
            super().update(seconds)
        if (game := self._source.game) is not None:
            game.set_paused(not self._is_following)

    def play(self, backwards: bool = False) -> None:
        time = self.time
        super().play(backwards)
        self._awaits_step = False
        if not self._source.is_over:
            self.time = self._wanted = time

    def step(self, frames: int) -> None:
        is_at_end = self.time >= self.source.timeline.end and not self.is_playing
        super().step(frames)
        if frames > 0 and is_at_end and (game := self._source.game) is not None:
            game.send("step")
            self._awaits_step = True

    def seek(self, time: float) -> None:
        super().seek(time)
        self._is_following = self._awaits_step = False


@singledispatch
def playhead_for(source: Source, speed: float = 1, is_playing: bool = True) -> Playhead:
    return Playhead(source, speed, is_playing)


playhead_for.register(GameSource, GamePlayhead)
