"""A run's logged events together with its spawns and removals.

Sources do not log a spawn as an event, and only the reference engine logs a removal. Both are read from which units
the frames have. So they are the same for every source, whatever wrote it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pathviz.records import NONE, Table, joined
from pathviz.timeline.chunked_list import SAME_TIME, Chunk
from pathviz.timeline.frames import Event, EventKind, EventLog, Frame, UnitRow, log_of, unknown_rows
from pathviz.timeline.timeline import Timeline

NO_FRAME = Frame(-np.inf, unknown_rows(0))  # stands before a run's first frame


def events_between(before: Frame, frame: Frame) -> Table[Event]:
    """Returns a frame's spawns, then its logged events, then any removals that were not logged."""
    units, earlier = frame.units, before.units
    if np.array_equal(units["id"], earlier["id"]) and not units["is_leaving"].any():
        return frame.events
    had_left = earlier["id"][earlier["is_leaving"] != 0]  # a second frame of the same tick shows them again
    logged = frame.events["unit"][frame.events["kind"] == EventKind.REMOVAL]
    gone = joined(UnitRow, [units[units["is_leaving"] != 0], earlier[frame.rows_of(earlier["id"]) == NONE]])
    spawns = _events_of(units[before.rows_of(units["id"]) == NONE], EventKind.SPAWN)
    removals = _events_of(gone[~np.isin(gone["id"], np.concatenate([had_left, logged]))], EventKind.REMOVAL)
    return joined(Event, [spawns, frame.events, removals])


def _events_of(units: Table[UnitRow], kind: EventKind) -> Table[Event]:
    events = Event.table(len(units))
    events["unit"], events["state"], events["x"], events["y"] = units["id"], units["state"], units["x"], units["y"]
    events["kind"], events["why"], events["other"] = kind, NONE, NONE
    return events


class EventReader:
    """Reads the events of consecutive chunks and frames, with their spawns and removals."""

    def __init__(self, before: Frame = NO_FRAME) -> None:
        self._before = before  # a frame with the same units as the last one that was read
        self._skipped: Chunk | None = None  # the last chunk that was read, if its frames were not unpacked

    def read_chunk(self, chunk: Chunk) -> EventLog:
        """Returns a chunk's events. It unpacks the chunk's frames only if a unit comes or goes."""
        units = chunk.steady_units()
        if units is None or not np.array_equal(units, self._before.units["id"]):
            return self.read_frames(chunk.frames())
        self._skipped = chunk
        return chunk.log()

    def read_frames(self, frames: Sequence[Frame]) -> EventLog:
        if frames and self._skipped is not None:
            self._before, self._skipped = self._skipped.frames()[-1], None
        whole = []
        for frame in frames:
            events = events_between(self._before, frame)
            whole.append(frame if events is frame.events else replace(frame, events=events))
            self._before = frame
        return log_of(whole)


def all_event_logs(timeline: Timeline, start: float, end: float) -> Iterator[EventLog]:
    """Yields the events with start < time <= end, a chunk at a time."""
    start, end, (chunks, loose) = start + SAME_TIME, end + SAME_TIME, timeline.frames.parts()
    first = bisect_left(chunks, start, key=lambda chunk: chunk.end)
    skipped, last = (bisect_right(loose, time, key=lambda frame: frame.time) for time in (start, end))
    if skipped or (timeline.frames.oldest and not chunks):  # where earlier frames are forgotten, none is a spawn
        reader = EventReader(loose[max(skipped - 1, 0)])
    else:
        reader = EventReader(chunks[first - 1].frames()[-1] if first else NO_FRAME)
    for chunk in chunks[first : bisect_right(chunks, end, key=lambda chunk: chunk.start)]:
        yield _within(reader.read_chunk(chunk), start, end)
    yield reader.read_frames(loose[skipped:last])


def _within(log: EventLog, start: float, end: float) -> EventLog:
    wanted = slice(*np.searchsorted(log.times, (start, end), "right"))
    return EventLog(log.times[wanted], log.events[wanted])
