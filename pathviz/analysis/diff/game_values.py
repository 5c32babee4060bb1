"""Comparing two traces' hashes and named state. They have times of their own, whatever the rate of the frames."""

import math
from collections import deque

from pathviz.analysis.diff.frames import Difference
from pathviz.timeline.frames import GameValue
from pathviz.timeline.timeline import Timeline

_SAME_MOMENT = 1e-6  # seconds
_GAP = ""  # the name of a mark from which nothing is known


class _Stream:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._frames_read, self.read_to = timeline, 0, -math.inf
        self._given: dict[str, GameValue] = {}  # the latest of each name that has been read
        self._waiting: deque[GameValue] = deque()
        self.state: dict[str, float | str] = {}

    def read_until(self, time: float) -> None:
        frames = self._timeline.frames
        for frame in frames.span(self._frames_read, len(frames)):
            if self.read_to > time:
                return
            if frame.follows_gap:
                self._waiting.append(GameValue(self.read_to + 2 * _SAME_MOMENT, _GAP, 0, True))
            for one in frame.readings:
                if one.time >= self.read_to and (one.is_hash or self._given.get(one.name) != one):
                    self._waiting.append(one)
                    self._given[one.name] = one
            self._frames_read, self.read_to = self._frames_read + 1, frame.time

    @property
    def next_time(self) -> float:
        return self._waiting[0].time if self._waiting else math.inf

    def take(self, time: float) -> dict[str, float | str]:
        """Brings the state up to that time, and returns its hashes."""
        hashes: dict[str, float | str] = {}
        while self.next_time <= time + _SAME_MOMENT:
            one = self._waiting.popleft()
            if one.name == _GAP and one.is_hash:
                self.state = {}
            else:
                (hashes if one.is_hash else self.state)[one.name] = one.value
        return hashes


class GameStateComparer:
    def __init__(self, a: Timeline, b: Timeline) -> None:
        self._streams = _Stream(a), _Stream(b)
        self.found: tuple[float, Difference] | None = None
        self.compared, self.first_shared = 0, math.inf  # moments, and the time of the first

    def advance(self, until: float) -> tuple[float, Difference] | None:
        a, b = self._streams
        for stream in () if self.found else self._streams:
            stream.read_until(until)
        while (
            self.found is None
            and (time := min(a.next_time, b.next_time)) <= min(until, a.read_to, b.read_to) + _SAME_MOMENT
        ):
            hashes = a.take(time), b.take(time)
            # A value says more than a hash, and the hash of a part more than that of the whole.
            pairs = [(name, value, b.state[name], False) for name, value in a.state.items() if name in b.state]
            shared = sorted((name for name in hashes[0] if name in hashes[1]), key=lambda name: name == "state")
            pairs += [(name, hashes[0][name], hashes[1][name], True) for name in shared]
            if pairs:
                self.compared, self.first_shared = self.compared + 1, min(self.first_shared, time)
            for name, ours, theirs, is_hashed in pairs:
                if self.found is None and ours != theirs:
                    self.found = time, Difference(name, (ours, theirs), is_hashed=is_hashed)
        return self.found
