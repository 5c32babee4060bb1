"""The timeline of a run: its frames, and the tables that they index."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array
from pathviz.timeline.chunked_list import SAME_TIME, Chunk, ChunkedList
from pathviz.timeline.frames import Event, EventLog, Frame, log_of
from pathviz.timeline.polylines import Polylines
from pathviz.timeline.remarks import Remark
from pathviz.timeline.space import Space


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


@dataclass(frozen=True, order=True)
class Bookmark:
    time: float
    note: str = ""
    unit: int = NONE  # that was selected


class Hashing(NamedTuple):
    """What a frame's hashes are of. Those of two timelines can be compared only if this is the same."""

    layout: str
    parts: tuple[str, ...]


class Timeline:
    """One thread adds to it while others read. What has been added never changes, and a frame comes after all that
    it refers to, so readers need no lock. Commands given between two ticks add a second frame of the same time."""

    def __init__(self, engine: str, tick_rate: float | None = None, hashing: Hashing | None = None) -> None:
        self.engine, self.tick_rate, self.hashing = engine, tick_rate, hashing
        self.space = Space()
        self.roster: list[UnitInfo] = []
        self.texts: list[str] = []
        self.remarks: list[Remark] = []
        self.frames = ChunkedList(lambda chunk: chunk.frames())
        self.searches = ChunkedList(lambda chunk: chunk.searches())
        self.paths = paths = ChunkedList(lambda chunk: chunk.paths())
        self.waypoints = Polylines(lambda path: paths[path].waypoints)
        self.raw_paths = Polylines(lambda path: paths[path].raw)
        self.start = self.end = 0.0  # the times of the first frame and the last
        self._text_numbers: dict[str, int] = {}
        self._parties = np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.frames)

    @property
    def first(self) -> Frame:
        return self.frames[self.frames.oldest]

    @property
    def last(self) -> Frame:
        return self.frames[-1]

    def at(self, time: float, offset: int = 0) -> Frame:
        """The last frame no later than this time, or one that many frames from it. It stops at either end."""
        frames = self.frames
        return frames[min(max(frames.count_until(time) - 1 + offset, frames.oldest), len(frames) - 1)]

    def before(self, time: float) -> Frame:
        """The last frame earlier than this time, or the first."""
        return self.at(time - 3 * max(SAME_TIME, math.ulp(time)))

    def between(self, start: float, end: float) -> Iterator[Frame]:
        """The frames after the start and no later than the end."""
        return self.frames.span(self.frames.count_until(start), self.frames.count_until(end))

    def tick_at(self, time: float) -> int:
        """With no tick rate, the number of the frame."""
        return max(self.frames.count_until(time) - 1, 0) if self.tick_rate is None else round(time * self.tick_rate)

    def append(self, frame: Frame) -> None:
        self.start = self.start if len(self) else frame.time
        self.frames.append(frame)
        self.end = frame.time

    def seal(self, chunk: Chunk, frames: int, searches: int, paths: int) -> None:
        """The chunk takes the place of all that is loose, or follows the last if nothing is."""
        self.start = self.start if len(self) else chunk.start
        self.paths.seal(chunk, paths)
        self.searches.seal(chunk, searches)
        self.frames.seal(chunk, frames)
        self.end = chunk.end

    def forget(self, frames: int) -> None:
        """Keeps that many frames and no searches or paths, for a run that nobody will look back on."""
        self.frames.forget(frames)
        self.searches.forget(0)
        self.paths.forget(0)

    def intern(self, text: str) -> int:
        """The index of a text in `texts`."""
        if text not in self._text_numbers:
            self._text_numbers[text] = len(self.texts)
            self.texts.append(text)
        return self._text_numbers[text]

    def has_text(self, text: str) -> bool:
        return text in self._text_numbers

    def text(self, index: int) -> str:
        return "" if index == NONE else self.texts[index]

    def label(self, unit: int) -> str:
        return f"#{self.roster[unit].name}"

    def parties(self, ids: Array) -> Array:
        """A small number for each unit that is the same for units of one player and group."""
        if len(self._parties) != len(self.roster):
            numbers: dict[tuple[str, str], int] = {}
            self._parties = np.array(
                [numbers.setdefault((u.player, u.group), len(numbers)) for u in self.roster[:]], int
            )
        return self._parties[ids]

    def logs(self, start: float, end: float, backwards: bool = False) -> Iterator[EventLog]:
        """The events after the start and no later than the end, a stretch at a time. It unpacks no frames."""
        start, end, (chunks, loose) = start + SAME_TIME, end + SAME_TIME, self.frames.parts()
        first = bisect_left(chunks, start, key=lambda chunk: chunk.end)
        parts = [chunk.log for chunk in chunks[first : bisect_right(chunks, end, key=lambda chunk: chunk.start)]]
        parts.append(lambda: log_of([frame for frame in loose if start < frame.time <= end]))
        for read in reversed(parts) if backwards else parts:
            times, events = read()
            wanted = slice(*np.searchsorted(times, (start, end), "right"))
            yield EventLog(times[wanted], events[wanted])

    def story(self, unit: int, start: float, end: float, backwards: bool = False) -> Iterator[tuple[float, Event]]:
        """The events of one unit in a span of time; with NONE, those of no unit."""
        for times, events in self.logs(start, end, backwards):
            for row in np.flatnonzero(events["unit"] == unit).tolist()[:: -1 if backwards else 1]:
                yield float(times[row]), events[row]
