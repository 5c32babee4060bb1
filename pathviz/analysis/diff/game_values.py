"""Compares the hashes and named values of two traces. These have their own times, independent of the frames."""

import math
from collections import deque

from pathviz.analysis.diff.difference import Difference
from pathviz.timeline.frames import GameValue
from pathviz.timeline.timeline import Timeline

_SAME_MOMENT = 1e-6  # seconds
_GAP = ""  # the name of a marker for a gap in the trace, after which no value is known


class _GameValueReader:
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
            for logged in frame.readings:
                if logged.time >= self.read_to and (logged.is_hash or self._given.get(logged.name) != logged):
                    self._waiting.append(logged)
                    self._given[logged.name] = logged
            self._frames_read, self.read_to = self._frames_read + 1, frame.time

    @property
    def next_time(self) -> float:
        return self._waiting[0].time if self._waiting else math.inf

    def take(self, time: float) -> dict[str, float | str]:
        """Applies the values up to that time to `state`, and returns the hashes logged at that time."""
        hashes: dict[str, float | str] = {}
        while self.next_time <= time + _SAME_MOMENT:
            logged = self._waiting.popleft()
            if logged.name == _GAP and logged.is_hash:
                self.state = {}
            else:
                (hashes if logged.is_hash else self.state)[logged.name] = logged.value
        return hashes


class GameStateComparer:
    def __init__(self, a: Timeline, b: Timeline) -> None:
        self._readers = _GameValueReader(a), _GameValueReader(b)
        self.found: tuple[float, Difference] | None = None
        self.compared, self.first_shared = 0, math.inf  # moments, and the time of the first

    def advance(self, until: float) -> tuple[float, Difference] | None:
        a, b = self._readers
        for reader in () if self.found else self._readers:
            reader.read_until(until)
        while (
            self.found is None
            and (time := min(a.next_time, b.next_time)) <= min(until, a.read_to, b.read_to) + _SAME_MOMENT
        ):
            hashes = a.take(time), b.take(time)
            # Report the most specific difference: a value, then the hash of a part, then the hash of the whole state.
            pairs = [(name, value, b.state[name], False) for name, value in a.state.items() if name in b.state]
            shared = sorted((name for name in hashes[0] if name in hashes[1]), key=lambda name: name == "state")
            pairs += [(name, hashes[0][name], hashes[1][name], True) for name in shared]
            if pairs:
                self.compared, self.first_shared = self.compared + 1, min(self.first_shared, time)
            for name, ours, theirs, is_hashed in pairs:
                if self.found is None and ours != theirs:
                    self.found = time, Difference(name, (ours, theirs), is_hashed=is_hashed)
        return self.found
