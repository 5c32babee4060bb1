"""A feed: one run of a user's game, as it arrives."""

import threading
from contextlib import ExitStack

from pathviz.errors import InputError
from pathviz.formats.output import Output
from pathviz.formats.recording.chunk_writer import ChunkWriter, writing_chunks_to
from pathviz.formats.trace.assembly import Assembler
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.trace import Trace
from pathviz.sources.game.links import GameLink
from pathviz.sources.source import Source, extent_of
from pathviz.sources.unsaved import unsaved_binder
from pathviz.timeline.timeline import Bookmark


class GameSource(Source):
    """The listener's thread adds to it. A bad line is passed over, since it cannot be mended and sent again."""

    trace: Trace

    def __init__(self, header: TraceLine, game: GameLink | None, file: Output | None) -> None:
        """The run is recorded to `file`, or else among the unsaved runs."""
        self._file_stack, self.file = ExitStack(), file
        self._is_from_a_game, self._has_events = game is not None, False
        self._assembler, self._lock = Assembler(header, self._bind), threading.Lock()
        trace = self._assembler.trace
        super().__init__(trace.name, trace.about, trace.timeline, *extent_of(trace), trace=trace)
        self.game = game  # while it can be sent commands
        self.bad_lines, self._first_fault, self._has_ended = 0, "", False

    def _bind(self, trace: Trace) -> ChunkWriter:
        if self.file is None:
            name = trace.timeline.engine if self._is_from_a_game else trace.name
            return self._file_stack.enter_context(unsaved_binder(trace, name, lambda: self.is_unsaved))
        return self._file_stack.enter_context(writing_chunks_to(self.file, lambda file: ChunkWriter(trace, file)))

    @property
    def is_over(self) -> bool:
        return self._has_ended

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

    def pass_over(self, error: InputError) -> None:
        self.bad_lines, self._first_fault = self.bad_lines + 1, self._first_fault or str(error)

    def refresh(self, is_quiet: bool) -> None:
        with self._lock:
            if is_quiet and not self._has_ended:
                self._assembler.catch_up()
                if self._assembler.binder.is_overdue:
                    self._assembler.flush()
        self.bounds, self.stage = extent_of(self.trace)
        failure = self._assembler.binder.failure
        unwritten = f"It cannot be written to disk ({failure.strerror}), so it is kept in memory." if failure else ""
        self.notice = " ".join(filter(None, [self.trace.notice, *self._faults() * (not self._has_ended), unwritten]))

    def _faults(self) -> list[str]:
        return [f"Bad lines passed over: {self.bad_lines:,}. The first is {self._first_fault}"] * bool(self.bad_lines)

    def end(self, *notices: str) -> None:
        with self._lock:
            if not self._has_ended:
                self._assembler.finish(*self._faults(), *notices)
            self._has_ended, self.game = True, None
        self.refresh(is_quiet=False)

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        super().set_bookmarks(bookmarks)
        self._assembler.binder.write_closing()
        if self.file and self._assembler.binder.failure is None:
            self.saved_bookmarks = self.bookmarks

    def flush(self) -> None:
        with self._lock:
            self._assembler.catch_up()
            self._assembler.flush()

    def close(self) -> None:
        self.end()
        self._file_stack.close()
