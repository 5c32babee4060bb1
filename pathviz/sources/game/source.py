"""A run of a user's game, as it arrives."""

import math
import threading
from collections.abc import Sequence
from contextlib import ExitStack

from pathviz.errors import InputError
from pathviz.formats.output import Output
from pathviz.formats.recording.chunk_writer import ChunkWriter, writing_chunks_to
from pathviz.formats.trace.assembly import Assembler
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.trace import Trace
from pathviz.scenario.commands import Action, GiveOrder, Move, SetParameters
from pathviz.sources.controllable import CommandReply, CommandSender, Controllable
from pathviz.sources.game.links import GameLink
from pathviz.sources.source import Source, extent_of
from pathviz.sources.unsaved import unsaved_chunk_writer
from pathviz.timeline.event_text import plain_id
from pathviz.timeline.timeline import Bookmark, Timeline
from pathviz.world.ground import Point

_NOT_TAKEN = "A game takes only orders to move."


class GameControls:
    """Sends commands to a connected game, which takes only orders to move and changes of its own parameters."""

    def __init__(self, game: GameLink, timeline: Timeline) -> None:
        self._game, self._timeline = game, timeline

    def give(self, actions: Sequence[Action], sender: CommandSender) -> CommandReply:
        notices = [self._send(action, sender) for action in actions]
        return CommandReply(_NOT_TAKEN if _NOT_TAKEN in notices else notices[0])

    def tuning_for(self, sender: CommandSender) -> None:
        return None

    def restart(self) -> bool:
        self._game.send("restart")
        return True

    def _send(self, action: Action, sender: CommandSender) -> str:
        """Returns the notice for the user."""
        match action:
            case GiveOrder(tuple(units), Move(to)):
                goal = [*map(_rounded, self._timeline.space.to_world(*to))]
                for unit in units:
                    floor = self._floor_of_goal(unit, to, sender.height)
                    self._game.send("order", id=plain_id(self._timeline.roster[unit].name), goal=goal, **floor)
                return "The order was sent to the game."
            case SetParameters(values):
                for name, value in values:
                    self._game.send("set", name=name, value=value)
                return ""
        return _NOT_TAKEN

    def _floor_of_goal(self, unit: int, goal: Point, height: float) -> dict[str, float]:
        """Returns an order's "height" on a navmesh. If the user points at no floor, the unit's own floor is meant."""
        frame = self._timeline.last
        if frame.mesh is None or not len(frame.mesh.polygons):
            return {}
        if math.isnan(height):
            row = frame.unit(unit)
            height = frame.mesh.locate((*goal, math.nan if row is None else row.z))[0].z
        return {"height": _rounded(self._timeline.space.up_of(height))} if math.isfinite(height) else {}


def _rounded(coordinate: float) -> float:
    return float(f"{coordinate:.10g}")


class GameSource(Source):
    """A trace that the listener's thread adds to. A bad line is skipped, because the game cannot send it again."""

    trace: Trace

    def __init__(self, header: TraceLine, game: GameLink | None, file: Output | None) -> None:
        """Starts recording the run to `file`, or else among the unsaved runs."""
        self._file_stack, self.file = ExitStack(), file
        self._is_from_a_game, self._has_events = game is not None, False
        self._assembler, self._lock = Assembler(header, self._open_writer), threading.Lock()
        trace = self._assembler.trace
        super().__init__(trace.name, trace.about, trace.timeline, *extent_of(trace), trace=trace, file=file)
        self.game = game  # while it can be sent commands
        self.bad_lines, self._first_fault, self._has_ended = 0, "", False

    def _open_writer(self, trace: Trace) -> ChunkWriter:
        if self.file is None:
            name = trace.timeline.engine if self._is_from_a_game else trace.name
            return self._file_stack.enter_context(unsaved_chunk_writer(trace, name, lambda: self.is_unsaved))
        return self._file_stack.enter_context(writing_chunks_to(self.file, lambda file: ChunkWriter(trace, file)))

    @property
    def is_over(self) -> bool:
        return self._has_ended

    @property
    def controls(self) -> Controllable | None:
        return None if (game := self.game) is None else GameControls(game, self.timeline)

    @property
    def would_lose_bookmarks(self) -> bool:
        return self.file is not None and super().would_lose_bookmarks  # without a file, it is among the unsaved runs

    @property
    def is_unsaved(self) -> bool:
        """True if the run has frames or bookmarks that are in no file of the user's."""
        if self.file is not None or not self._has_events:
            return False
        return len(self.trace.chunks) > self.trace.saved_chunks or not {*self.bookmarks} <= {*self.saved_bookmarks}

    def take(self, line: TraceLine) -> None:
        with self._lock:
            if not self._has_ended:
                self._has_events = True
                self._assembler.take(line)

    def skip_line(self, error: InputError) -> None:
        self.bad_lines, self._first_fault = self.bad_lines + 1, self._first_fault or str(error)

    def refresh(self, is_quiet: bool) -> None:
        with self._lock:
            if is_quiet and not self._has_ended:
                self._assembler.catch_up()
                if self._assembler.chunk_writer.is_overdue:
                    self._assembler.flush()
        self.bounds, self.stage = extent_of(self.trace)
        failure = self._assembler.chunk_writer.failure
        unwritten = f"It cannot be written to disk ({failure.strerror}), so it is kept in memory." if failure else ""
        faults = [] if self._has_ended else self._faults()  # at the end they are in the trace's own notice
        self.notice = " ".join(filter(None, [self.trace.notice, *faults, unwritten]))

    def _faults(self) -> list[str]:
        if not self.bad_lines:
            return []
        return [f"Bad lines passed over: {self.bad_lines:,}. The first is {self._first_fault}"]

    def end(self, *notices: str) -> None:
        with self._lock:
            if not self._has_ended:
                self._assembler.finish(*self._faults(), *notices)
            self._has_ended, self.game = True, None
        self.refresh(is_quiet=False)

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        super().set_bookmarks(bookmarks)
        self._assembler.chunk_writer.write_closing()
        if self.file and self._assembler.chunk_writer.failure is None:
            self.saved_bookmarks = self.bookmarks

    def flush(self) -> None:
        with self._lock:
            self._assembler.catch_up()
            self._assembler.flush()

    def close(self) -> None:
        self.end()
        self._file_stack.close()
