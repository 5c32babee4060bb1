"""The timeline of a run: its frames, and the tables that they index."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from pathviz.records import NONE, Array
from pathviz.timeline.frames import Event, Frame
from pathviz.timeline.paths import Paths, SearchRecord

_SAME_TIME = 1e-9
_FRAME_OVERHEAD = 1024  # bytes, roughly


@dataclass(frozen=True)
class UnitInfo:
    """What stays the same through a unit's life."""

    name: str  # its id in its own engine
    group: str = ""
    type: str = ""
    player: str = "1"
    team: str = "1"
    radius: float = 0  # when it appeared
    speed: float | None = None
    domain: str = "land"
    origin: str = ""  # what made it
    extras: Mapping[str, object] = field(default_factory=dict)  # whatever else its trace says of it


class Timeline:
    """One thread adds to it while others read. What has been added never changes, and a frame comes after all that
    it refers to, so readers need no lock."""

    def __init__(self, engine: str, tick_rate: float | None = None, memory: int | None = None) -> None:
        self.engine = engine
        self.tick_rate = tick_rate
        self.roster: list[UnitInfo] = []
        self.texts: list[str] = []
        self.paths = Paths()
        self.searches: list[SearchRecord] = []
        self._frames: list[Frame] = []
        self._text_numbers: dict[str, int] = {}
        self._parties = np.zeros(0, np.int64)
        self._memory, self._used = memory, 0

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[Frame]:
        return iter(self._frames)

    @property
    def first(self) -> Frame:
        return self._frames[0]

    @property
    def last(self) -> Frame:
        return self._frames[-1]

    def at(self, time: float, offset: int = 0) -> Frame:
        """The last frame no later than this time, or one that many frames from it. It stops at either end."""
        frames = self._frames
        index = bisect_right(frames, time + _SAME_TIME, key=lambda frame: frame.time) - 1
        return frames[min(max(index + offset, 0), len(frames) - 1)]

    def before(self, time: float) -> Frame:
        """The last frame earlier than this time, or the first."""
        return self.at(time - 3 * _SAME_TIME)

    def between(self, start: float, end: float) -> list[Frame]:
        """The frames after the start and no later than the end."""
        frames = self._frames
        first, last = (bisect_right(frames, time + _SAME_TIME, key=lambda frame: frame.time) for time in (start, end))
        return frames[first:last]

    def append(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._used += _size(frame)
        if self._memory is not None and self._used > self._memory and len(self._frames) > 2:
            dropped = max(len(self._frames) // 8, 1)
            self._used -= sum(map(_size, self._frames[:dropped]))
            self._frames = self._frames[dropped:]

    def intern(self, text: str) -> int:
        """The index of a text in `texts`."""
        if text not in self._text_numbers:
            self._text_numbers[text] = len(self.texts)
            self.texts.append(text)
        return self._text_numbers[text]

    def text(self, index: int) -> str:
        return "" if index == NONE else self.texts[index]

    def label(self, unit: int) -> str:
        return f"#{self.roster[unit].name}"

    def parties(self, ids: Array) -> Array:
        """A small number for each unit that is the same for units of one player and group."""
        if len(self._parties) != len(roster := self.roster[:]):
            numbers: dict[tuple[str, str], int] = {}
            self._parties = np.array([numbers.setdefault((u.player, u.group), len(numbers)) for u in roster], int)
        return self._parties[ids]

    def story(self, unit: int, start: float, end: float) -> list[tuple[float, Event]]:
        """The events of one unit in a span of time; with NONE, those of no unit."""
        frames = [frame for frame in self.between(start, end) if len(frame.events)]
        return [(frame.time, event) for frame in frames for event in frame.events[frame.events["unit"] == unit]]


def _size(frame: Frame) -> int:
    return _FRAME_OVERHEAD + frame.units.nbytes + frame.events.nbytes
