"""Gathering the lines of a trace into frames, and the frames into chunks, so that memory stays bounded."""

import math
from collections.abc import Callable

import numpy as np

from pathviz import limits
from pathviz.formats.recording.chunk_writer import MOST_ROWS, ChunkWriter, scratch_file
from pathviz.formats.trace.events import TraceState
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.trace import RunName, Trace
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect

VERSION = 1
HEADER = '{"pathviz_trace": 1}'
_LONE_EVENT, _LONE_FRAMES = 0.5, 3  # an event gets a frame of its own if the next is this many seconds and frames away
_FIRST_INTERVAL = 2  # seconds between frames, until that is known
_FRAME_WEIGHT, _LONGEST_BACKLOG = 500, 200_000  # memory, counted in unit rows
_LATE_START = 5  # seconds; a state that is given with no time is at 0, unless the first time is later than this
_SAME = 1e-9


def is_header(line: TraceLine) -> bool:
    return "pathviz_trace" in line and "e" not in line


def scratch_chunk_writer(trace: Trace) -> ChunkWriter:
    return ChunkWriter(trace, scratch_file(trace.name))


class Assembler:
    """Gathers a trace's lines into frames.

    An event between two frames joins the later one, so that the positions in every frame are of that frame's own time.
    """

    def __init__(self, header: TraceLine, make_writer: Callable[[Trace], ChunkWriter] = scratch_chunk_writer) -> None:
        if "pathviz_trace" not in header:
            raise header.error(f"a trace starts with a header: {HEADER}")
        if (version := header.real("pathviz_trace", low=1)) != VERSION:
            raise header.error(f"this is version {version:g}, from a newer pathviz; this one reads version {VERSION}")
        tick_rate = header.real("tick_rate", low=1e-6) if "tick_rate" in header else None
        self.timeline = Timeline(header.text("engine", "unknown"), tick_rate)
        self.trace = Trace.empty(header.path, self.timeline, header.text("about"))
        self.trace.run_name = RunName.in_header(header.data)
        self.state = TraceState(header, self.trace)
        self.chunk_writer = make_writer(self.trace)
        self._has_time = self._has_frame = self._has_new_events = self._in_gap = False
        self._framed_at, self._interval = math.nan, float(_FIRST_INTERVAL)
        self._positions = self._weight = 0
        self._facts: object = None  # the trace's facts when they were last written

    def take(self, line: TraceLine) -> None:
        if not isinstance(kind := line.data.get("e"), str):
            raise line.error('each line after the header needs "e", the name of its event')
        if (time := self._time_of(line)) is not None:
            self._advance_time(line, time)
        if kind == "gap":
            self._on_gap(line)
            return
        self._has_new_events = True
        self.state.take(line)
        self._has_frame |= kind == "frame"
        if self.state.backlog > _LONGEST_BACKLOG:
            self._publish()

    def catch_up(self) -> None:
        """Publishes what has been gathered. Call it when the game has sent nothing for a while."""
        is_current = not len(self.timeline) or self.state.time == self.timeline.end or not len(self.state.units)
        if self._has_frame or (self._has_new_events and is_current and self._has_time and not self._in_gap):
            self._publish()

    def finish(self, *notices: str) -> Trace:
        if self._has_new_events or not len(self.timeline):
            self._publish(is_last=True)
        self.trace.notices += notices
        self.flush()
        return self.trace

    def _time_of(self, line: TraceLine) -> float | None:
        if "tick" in line and self.timeline.tick_rate is not None:
            return line.real("tick") / self.timeline.tick_rate
        if "tick" in line and "t" not in line:
            raise line.error('"tick" needs a "tick_rate" in the header')
        return line.real("t") if "t" in line else None

    def _advance_time(self, line: TraceLine, time: float) -> None:
        now = self.state.time
        if (self._has_time or len(self.timeline)) and time < now - _SAME:
            raise line.error(f"time goes back, from {now:.12g} s to {time:.12g} s")
        is_later = time > now + _SAME and (self._has_time or time <= _LATE_START)
        if is_later and self._has_new_events and self._is_due(time - now):
            self._publish()
        if self._positions > limits.TRACE_POSITIONS:
            most = f"{limits.TRACE_POSITIONS:,} positions (units × frames)"
            raise line.error(f"the trace has over {most}, which is the limit")
        if time > now + _SAME or not self._has_time:
            self.state.time, self._has_time = time, True

    def _is_due(self, ahead: float) -> bool:
        """True if the current time needs a frame of its own, when the next line is `ahead` seconds later."""
        if self._has_frame:
            return True
        if not len(self.timeline):
            return bool(self.timeline.roster) or self.state.backlog > 0
        is_alone = ahead > max(_LONE_EVENT, _LONE_FRAMES * self._interval)
        return (not self._in_gap and is_alone) or (
            not len(self.state.units) and not (self._in_gap and self.timeline.roster)
        )

    def _on_gap(self, line: TraceLine) -> None:
        if self._has_frame or (self._has_new_events and not self.timeline.roster and self.state.backlog):
            self._publish()
        self.state.forget(line.flag("reset"))
        self._in_gap = True

    def _publish(self, is_last: bool = False) -> None:
        follows_gap = self._in_gap and (self._has_frame or not self.timeline.roster)
        frame, weight = self.state.frame(follows_gap, is_last)
        if self._has_frame and frame.time != self._framed_at:
            if not follows_gap and not math.isnan(self._framed_at):
                self._interval = frame.time - self._framed_at
            self._framed_at = frame.time
        self._extend_visited_area(frame)
        self.timeline.append(frame)
        self._positions, self._weight = self._positions + len(frame.units), self._weight + weight + _FRAME_WEIGHT
        self._in_gap, self._has_frame, self._has_new_events = self._in_gap and not follows_gap, False, False
        if self._weight >= MOST_ROWS / 2 or self.chunk_writer.is_overdue:
            self.flush()

    def flush(self) -> None:
        """Writes a chunk, unless a frame is being gathered.

        A chunk's paths must not refer to searches of a later one.
        """
        if not self._has_new_events:
            self._weight = 0
            self._write_facts()
            self.chunk_writer.flush()

    def _write_facts(self) -> None:
        if (facts := self.trace.facts) != self._facts:
            self._facts = facts
            self.chunk_writer.write_closing()

    def _extend_visited_area(self, frame: Frame) -> None:
        if len(frame.units):
            old, columns = self.trace.visited, (frame.units["x"], frame.units["y"])
            low, high = np.array([(column.min(), column.max()) for column in columns]).T
            if old is not None:
                low, high = np.minimum(low, old[:2]), np.maximum(high, np.add(old[:2], old[2:]))
            self.trace.visited = Rect(*low.tolist(), *(high - low).tolist())
