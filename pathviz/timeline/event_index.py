"""An index of all of a run's events, which answers by unit and span without reading the run again.

    block 0        block 1        the open block
    [............] [............] [.....

Events are numbered in order of time, and an event's number never changes. A full block never changes either, so what a
reader has worked out about one stays true. One thread reads on while others ask, with no lock: the blocks are replaced
in one assignment.
"""

import math
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import cast

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.records import Array, Floats, Table, joined
from pathviz.timeline.all_events import EventReader
from pathviz.timeline.chunked_list import SAME_TIME
from pathviz.timeline.frames import Event, EventLog
from pathviz.timeline.timeline import Timeline

BLOCK_EVENTS = 2**15
_COLUMNS = np.dtype(
    [
        ("times", np.float64, BLOCK_EVENTS),
        ("events", np.uint8, BLOCK_EVENTS * Event.dtype.itemsize),
        ("by_unit", np.uint16, BLOCK_EVENTS),
        ("sorted_units", np.int32, BLOCK_EVENTS),
    ]
)
_BLOCKS_A_FILE = 64  # more would waste disk, and fewer would use up file descriptors
_PUBLISH_SECONDS = 0.1
_CACHED_EVENTS = 500_000  # of the units that were last asked for


@dataclass(frozen=True, eq=False)
class EventBlock:
    """Up to `BLOCK_EVENTS` consecutive events."""

    times: Floats
    events: Table[Event]
    by_unit: Array  # its rows, sorted by unit and then by time
    sorted_units: Array  # the unit of each of those rows

    def rows_of(self, unit: int) -> Array:
        first, end = self.sorted_units.searchsorted(np.array([unit, unit + 1], np.int32)).tolist()
        return self.by_unit[first:end]


class EventIndex:
    """The events of one timeline, with its spawns and removals, as far as `read_on` has come."""

    def __init__(self, timeline: Timeline, memory_bytes: int = limits.EVENT_INDEX_BYTES) -> None:
        self.timeline = timeline
        self.blocks: tuple[EventBlock, ...] = ()  # all but the last are full
        self.read_to = -math.inf  # the time of the last frame whose events it has
        self._frames_read = 0
        self._reader, self._overflow = EventReader(), _BlockFiles()
        self._blocks_in_memory = memory_bytes // _COLUMNS.itemsize
        self._recent: LRUCache[int, tuple[int, EventLog]] = LRUCache(_CACHED_EVENTS, _size_in_cache)

    def __len__(self) -> int:
        return _count(self.blocks)

    @property
    def version(self) -> int:
        """A number that changes whenever it has read more frames."""
        return self._frames_read

    @property
    def is_up_to_date(self) -> bool:
        return self._frames_read == len(self.timeline)

    def read_on(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Reads the frames that the timeline has gained. It counts frames, because a new one may repeat a time."""
        frames, end = self.timeline.frames, len(self.timeline)
        while self._frames_read < end and not should_stop():
            logs: list[EventLog] = []
            read, time, deadline = self._frames_read, self.read_to, monotonic() + _PUBLISH_SECONDS
            while read < end and not (logs and monotonic() > deadline):
                if found := frames.chunk_from(read):
                    chunk, count = found
                    logs.append(self._reader.read_chunk(chunk))
                    read, time = read + count, chunk.end
                else:
                    rest = frames.rest_of_page(read)
                    logs.append(self._reader.read_frames(rest))
                    read, time = read + len(rest), rest[-1].time
            self._add(logs)
            self.read_to, self._frames_read = time, read

    def of_unit(self, unit: int, start: float = -math.inf, end: float = math.inf) -> EventLog:
        """Returns a unit's events with start <= time <= end. NONE selects those of no unit. Ask from one thread."""
        times, events = self._all_of(unit)
        wanted = slice(times.searchsorted(start - SAME_TIME), times.searchsorted(end + SAME_TIME, "right"))
        return EventLog(times[wanted], events[wanted])

    def _all_of(self, unit: int) -> EventLog:
        blocks = self.blocks
        known, log = self._recent.get(unit, (0, _joined_logs([])))
        if known < (count := _count(blocks)):
            logs = [log]
            for number in range(known // BLOCK_EVENTS, len(blocks)):
                block, rows = blocks[number], blocks[number].rows_of(unit)
                rows = rows[rows.searchsorted(max(known - number * BLOCK_EVENTS, 0)) :]
                if len(rows):
                    logs.append(EventLog(block.times[rows], block.events[rows]))
            log = _joined_logs(logs) if len(logs) > 1 else log
            self._recent[unit] = count, log
        return log

    def _add(self, logs: list[EventLog]) -> None:
        if not any(len(log.times) for log in logs):
            return
        blocks = [*self.blocks]
        if len(self) % BLOCK_EVENTS:
            open_block = blocks.pop()
            logs = [EventLog(open_block.times, open_block.events), *logs]
        times, events = _joined_logs(logs)
        for first in range(0, len(times), BLOCK_EVENTS):
            block = _block_of(times[first : first + BLOCK_EVENTS], events[first : first + BLOCK_EVENTS])
            if len(block.times) == BLOCK_EVENTS and len(blocks) >= self._blocks_in_memory:
                with suppress(OSError):  # with the disk full, it stays in memory, as a recording's chunks do
                    block = self._overflow.store(block)
            blocks.append(block)
        self.blocks = tuple(blocks)


def _count(blocks: tuple[EventBlock, ...]) -> int:
    return (len(blocks) - 1) * BLOCK_EVENTS + len(blocks[-1].times) if blocks else 0


def _size_in_cache(entry: tuple[int, EventLog]) -> int:
    """Returns the events of a cached unit, plus 30 for its overhead. Even the largest counts as small enough to fit."""
    return min(len(entry[1].times) + 30, _CACHED_EVENTS // 4)


def _joined_logs(logs: list[EventLog]) -> EventLog:
    times = np.concatenate([np.zeros(0), *(log.times for log in logs)])
    return EventLog(times, joined(Event, [log.events for log in logs]))


def _block_of(times: Floats, events: Table[Event]) -> EventBlock:
    by_unit = np.argsort(events["unit"], kind="stable").astype(np.uint16)
    return EventBlock(times.copy(), joined(Event, [events]), by_unit, events["unit"][by_unit])


class _BlockFiles:
    """Temporary files of full blocks. They are mapped, so the system keeps in memory only what it has room for."""

    def __init__(self) -> None:
        self._mapping, self._stored = np.zeros(0, _COLUMNS), 0

    def store(self, block: EventBlock) -> EventBlock:
        """Writes a block, and returns one with the same events that reads them from the file."""
        if self._stored == len(self._mapping):
            self._start_file()
        columns = self._mapping[self._stored]
        columns["times"], columns["events"] = block.times, block.events.view(np.uint8)
        columns["by_unit"], columns["sorted_units"] = block.by_unit, block.sorted_units
        self._stored += 1
        events = cast("Table[Event]", columns["events"].view(Event.dtype))
        return EventBlock(columns["times"], events, columns["by_unit"], columns["sorted_units"])

    def _start_file(self) -> None:
        with tempfile.TemporaryFile() as file:
            for _ in range(_BLOCKS_A_FILE):  # writing the zeros claims the space, so a full disk is an OSError here
                file.write(bytes(_COLUMNS.itemsize))
            file.flush()
            self._mapping, self._stored = np.asarray(np.memmap(file, _COLUMNS, "r+")), 0
