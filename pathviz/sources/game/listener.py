"""Listens for a user's game, on a thread of its own. Each header that arrives begins a run."""

import threading
from collections import deque
from contextlib import suppress
from itertools import count

from pathviz import limits
from pathviz.errors import InputError
from pathviz.formats.output import Output, unused_name
from pathviz.formats.text import ANY_ENCODING
from pathviz.formats.trace.assembly import is_header
from pathviz.formats.trace.lines import BLANK, parse_line, too_long
from pathviz.sources.game.links import GameLink, TraceLink
from pathviz.sources.game.source import GameSource
from pathviz.sources.jobs import message_for

_MOST_WAITING = 8  # runs that nobody has taken


class Listener:
    def __init__(self, link: TraceLink, record: Output | None = None) -> None:
        """Starts listening. The first run is recorded to `record`, and later ones beside it with numbers."""
        self.link, self._record, self._runs = link, record, 0
        self.arrivals: deque[GameSource] = deque()  # each has a frame; whoever takes one closes it
        self.refusals: deque[str] = deque(maxlen=_MOST_WAITING)  # errors about input that was not a trace
        self.is_connected = self.has_lost_its_game = False
        self._source: GameSource | None = None
        self._is_announced, self._stop = False, threading.Event()
        self._thread = threading.Thread(target=self._work, name="listener", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self.link.close()

    def _work(self) -> None:
        while not self._stop.is_set():
            if not self.link.connect():
                continue
            self.is_connected = True
            try:
                self._read_lines()
            except Exception as error:
                self.refusals.append(message_for(error))
                self._wait_for_the_end()
            self._end_run()
            self.link.disconnect()
            self.is_connected, self.has_lost_its_game = False, isinstance(self.link, GameLink) and self._runs > 0

    def _read_lines(self) -> None:
        numbers, unfinished = count(1), bytearray()
        while not self._stop.is_set() and (data := self.link.receive(self._source is None)) is not None:
            whole, newline, rest = data.rpartition(b"\n")
            for text in (unfinished + whole).split(b"\n") if newline else ():
                self._take(next(numbers), text.decode(ANY_ENCODING) + "\n")
            del unfinished[: len(unfinished) if newline else 0]
            unfinished += rest
            if len(unfinished) > limits.TEXT_FILE_BYTES:
                raise too_long(self.link.name, next(numbers))
            if self._source is not None:
                self._source.refresh(is_quiet=not data)
                self._announce(self._source)
        if unfinished and self._source is not None:
            self._take(next(numbers), unfinished.decode(ANY_ENCODING))

    def _wait_for_the_end(self) -> None:
        """Waits until a refused file is replaced. Otherwise it would be read again at once, and refused again."""
        while not isinstance(self.link, GameLink) and not self._stop.wait(0.05):
            with suppress(InputError):
                if self.link.receive(True) is None:
                    return

    def _take(self, number: int, text: str) -> None:
        if not (text := text.removeprefix("\ufeff")).strip(BLANK):
            return
        try:
            line = parse_line(self.link.name, number, text)
            if self._source is not None and not is_header(line):
                self._source.take(line)
                return
        except InputError as error:
            if self._source is None:
                raise
            self._source.skip_line(error)
            return
        self._end_run()
        self._source = GameSource(line, self.link if isinstance(self.link, GameLink) else None, self._next_file())
        self._runs, self._is_announced = self._runs + 1, False

    def _next_file(self) -> Output | None:
        if (first := self._record) is None or not self._runs:
            return first
        return unused_name(first)

    def _announce(self, source: GameSource) -> None:
        if not self._is_announced and len(source.timeline):
            while len(self.arrivals) >= _MOST_WAITING and not self._stop.wait(0.05):
                pass
            self._is_announced = True
            self.arrivals.append(source)

    def _end_run(self) -> None:
        if (source := self._source) is not None:
            self._source = None
            source.end()
            self._announce(source)
