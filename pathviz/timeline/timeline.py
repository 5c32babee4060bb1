"""The timeline of a run: its frames, and the tables that the frames refer to.

A frame holds numbers only. A unit's `id` is an index into `Timeline.roster`, the list of every unit that the run has
had so far. A `why` is an index into `Timeline.texts`, and a `path` into `Timeline.paths`. NONE (-1) means no index.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array
from pathviz.timeline.chunked_list import SAME_TIME, Chunk, ChunkedList
from pathviz.timeline.frames import Event, EventLog, Frame, log_of
from pathviz.timeline.polylines import Polylines, points_with_heights
from pathviz.timeline.remarks import Remark
from pathviz.timeline.space import Space

REFERENCE_ENGINE = "pathviz"
COLLISIONS = HARD, SOFT, NO_COLLISION = "hard", "soft", "none"


@dataclass(frozen=True)
class UnitInfo:
    """The facts about a unit that never change: an entry of `Timeline.roster`."""

    name: str  # its id in its own engine
    group: str = ""
    type: str = ""
    player: str = "1"
    team: str = "1"
    radius: float = 0  # when it appeared
    speed: float | None = None
    domain: str = "land"
    origin: str = ""  # what made it
    extras: Mapping[str, object] = field(default_factory=dict)  # any other keys of its spawn event in a trace
    is_radius_assumed: bool = False  # its spawn gave no radius, and the trace has no column for it


@dataclass(frozen=True, order=True)
class Bookmark:
    time: float
    note: str = ""
    unit: int = NONE  # the unit that was selected


class Hashing(NamedTuple):
    """Describes what a frame's hashes cover. Two timelines' hashes are comparable only if their `Hashing` is equal."""

    layout: str
    parts: tuple[str, ...]


class Timeline:
    """The frames, searches and paths of one run, in order of time.

    One thread appends while others read. Readers need no lock, because nothing changes once it is added, and a frame is
    added after everything that it refers to. Commands given between two ticks add a second frame with the same time.
    """

    def __init__(self, engine: str, tick_rate: float | None = None, hashing: Hashing | None = None) -> None:
        self.engine, self.tick_rate, self.hashing = engine, tick_rate, hashing
        self.space = Space()
        self.collision = ""  # one of COLLISIONS, if the engine says how its units collide
        self.agent_radius = 0.0  # the radius by which the engine has already narrowed its map of tiles
        self.setting_names: Mapping[str, str] = {}  # the engine's own name for each `Role` of a setting
        self.roster: list[UnitInfo] = []
        self.texts: list[str] = []
        self.own_kinds: list[str] = []  # the names of the game's own kinds of event; see event_kinds.py
        self.remarks: list[Remark] = []
        self.frames = ChunkedList(lambda chunk: chunk.frames())
        self.searches = ChunkedList(lambda chunk: chunk.searches())
        self.paths = paths = ChunkedList(lambda chunk: chunk.paths())
        self.waypoints = Polylines(lambda path: points_with_heights(paths[path].waypoints, paths[path].heights))
        self.raw_paths = Polylines(lambda path: points_with_heights(paths[path].raw))
        self.start = self.end = 0.0  # the times of the first frame and the last
        self._text_numbers: dict[str, int] = {}
        self._group_numbers = np.zeros(0, np.int64)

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
        """Returns the last frame at or before this time, moved by `offset` frames but never past either end."""
        frames = self.frames
        return frames[min(max(frames.count_until(time) - 1 + offset, frames.oldest), len(frames) - 1)]

    def before(self, time: float) -> Frame:
        """Returns the last frame earlier than this time, or the first frame if there is none."""
        return self.at(time - 3 * max(SAME_TIME, math.ulp(time)))

    def between(self, start: float, end: float) -> Iterator[Frame]:
        """Yields the frames with start < time <= end."""
        return self.frames.span(self.frames.count_until(start), self.frames.count_until(end))

    def part(self, start: float, end: float) -> "Timeline | None":
        """Returns the frames and searches with start <= time <= end as a timeline, or None if it has no frame."""
        part, just_before = copy(self), start - 3 * max(SAME_TIME, math.ulp(max(start, self.start)))
        part.frames = self.frames.part(self.frames.count_until(just_before), self.frames.count_until(end))
        part.searches = self.searches.part(self.searches.count_until(just_before), self.searches.count_until(end))
        if part.frames.oldest >= len(part.frames):
            return None
        part.start, part.end = part.first.time, part.last.time
        return part

    def tick_at(self, time: float) -> int:
        """Returns the tick at this time, or the frame's index if the tick rate is not known."""
        return max(self.frames.count_until(time) - 1, 0) if self.tick_rate is None else round(time * self.tick_rate)

    def append(self, frame: Frame) -> None:
        self.start = self.start if len(self) else frame.time
        self.frames.append(frame)
        self.end = frame.time

    def seal(self, chunk: Chunk, frames: int, searches: int, paths: int) -> None:
        """Adds a chunk with that many frames, searches and paths. It replaces all the entries that are in memory."""
        self.start = self.start if len(self) else chunk.start
        self.paths.seal(chunk, paths)
        self.searches.seal(chunk, searches)
        self.frames.seal(chunk, frames)
        self.end = chunk.end

    def forget(self, frames: int) -> None:
        """Drops all searches and paths and all but the last few frames, to save memory in a run that is not shown."""
        self.frames.forget(frames)
        self.searches.forget(0)
        self.paths.forget(0)

    def intern(self, text: str) -> int:
        """Returns the index of a text in `texts`, adding the text if it is new."""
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

    def group_numbers(self, ids: Array) -> Array:
        """Returns a small number for each unit, which units of the same player and group share."""
        if len(self._group_numbers) != len(self.roster):
            numbers: dict[tuple[str, str], int] = {}
            self._group_numbers = np.array(
                [numbers.setdefault((u.player, u.group), len(numbers)) for u in self.roster[:]], int
            )
        return self._group_numbers[ids]

    def event_logs(self, start: float, end: float, backwards: bool = False) -> Iterator[EventLog]:
        """Yields the events with start < time <= end, a chunk at a time, without unpacking any frames."""
        start, end, (chunks, loose) = start + SAME_TIME, end + SAME_TIME, self.frames.parts()
        first = bisect_left(chunks, start, key=lambda chunk: chunk.end)
        parts = [chunk.log for chunk in chunks[first : bisect_right(chunks, end, key=lambda chunk: chunk.start)]]
        parts.append(lambda: log_of([frame for frame in loose if start < frame.time <= end]))
        for read in reversed(parts) if backwards else parts:
            times, events = read()
            wanted = slice(*np.searchsorted(times, (start, end), "right"))
            yield EventLog(times[wanted], events[wanted])

    def story(self, unit: int, start: float, end: float, backwards: bool = False) -> Iterator[tuple[float, Event]]:
        """Yields the events of one unit in a span of time. NONE selects the events that have no unit."""
        for times, events in self.event_logs(start, end, backwards):
            for row in np.flatnonzero(events["unit"] == unit).tolist()[:: -1 if backwards else 1]:
                yield float(times[row]), events[row]
