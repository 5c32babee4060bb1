"""Two ways to work on a source off the window's thread."""

import threading
import traceback
from collections.abc import Callable, Hashable
from functools import partial
from time import monotonic
from typing import Generic, Protocol, TypeVar

from pathviz.errors import InputError
from pathviz.sources.live import LiveSource
from pathviz.sources.source import Source
from pathviz.timeline.frames import Frame

Result = TypeVar("Result")
Found_co = TypeVar("Found_co", covariant=True)
_REFRESH = 0.25  # seconds between results, at the least


def message_for(error: Exception) -> str:
    """Call it while handling the error."""
    is_users = isinstance(error, InputError)
    return (
        str(error) if is_users else f"Work in the background stopped on a fault in pathviz:\n{traceback.format_exc()}"
    )


class Observer(Protocol[Found_co]):
    def observe(self, frame: Frame) -> None: ...
    def result(self, is_over: bool) -> Found_co: ...


class Follower(Generic[Result]):
    """Shows an observer every frame of a source, as fast as it can and then as they come."""

    def __init__(self, source: Source, begin: Callable[[], Observer[Result]], kernels: threading.Event) -> None:
        self.result: Result | None = None
        self.time, self.error = source.timeline.start - 1, ""  # how far the result goes
        self._source, self._stop = source, threading.Event()
        self._thread = threading.Thread(target=self._work, args=(begin, kernels), name="follower", daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        return self._thread.is_alive() and self.time < self._source.timeline.end

    def stop(self) -> None:
        """It reads no more frames, but may take a moment to end."""
        self._stop.set()

    def _work(self, begin: Callable[[], Observer[Result]], kernels: threading.Event) -> None:
        try:
            while not (kernels.wait(0.1) or self._stop.is_set()):
                pass
            if not self._stop.is_set():
                self._follow(begin())
        except Exception as error:
            self.error = "" if self._stop.is_set() else message_for(error)

    def _follow(self, observer: Observer[Result]) -> None:
        source, frames, seen, cost, was_over = self._source, self._source.timeline.frames, 0, 0.0, False
        while not self._stop.is_set():
            deadline, time, before = monotonic() + max(_REFRESH, 5 * cost), self.time, seen
            for frame in frames.span(seen, len(frames)):
                observer.observe(frame)
                seen, time = seen + 1, frame.time
                if self._stop.is_set() or monotonic() > deadline:
                    break
            is_over = (source.is_held if isinstance(source, LiveSource) else source.is_over) and seen == len(frames)
            if seen > before or is_over > was_over:
                started = monotonic()
                self.result, self.time = observer.result(is_over), time
                cost = monotonic() - started
            was_over = is_over
            self._stop.wait(max(deadline - monotonic(), 0))


class Latest(Generic[Result]):
    """Answers the latest question that it is asked, and drops any before it."""

    def __init__(self) -> None:
        self.error = ""
        self.answered: tuple[Hashable, Result] | None = None  # the last question that was
        self._asked: Hashable = None
        self._next: tuple[Hashable, Callable[[Callable[[], bool]], Result]] | None = None
        self._lock, self.is_busy = threading.Lock(), False

    def ask(self, question: Hashable, answer: Callable[[Callable[[], bool]], Result]) -> Result | None:
        """None until it is known. `answer` is given a function that says if it is no longer wanted."""
        if question != self._asked:
            with self._lock:
                self._asked, self._next = question, (question, answer)
                if not self.is_busy:
                    self.is_busy = True
                    threading.Thread(target=self._work, name="question", daemon=True).start()
        answered = self.answered
        return answered[1] if answered is not None and answered[0] == question else None

    def stop(self) -> None:
        with self._lock:
            self._asked = self._next = None

    def _work(self) -> None:
        while (task := self._take()) is not None:
            question, answer = task
            try:
                result = answer(partial(self._is_stale, question))
                self.answered = self.answered if self._is_stale(question) else (question, result)
            except Exception as error:
                self.error = "" if self._is_stale(question) else message_for(error)

    def _is_stale(self, question: Hashable) -> bool:
        return question != self._asked

    def _take(self) -> tuple[Hashable, Callable[[Callable[[], bool]], Result]] | None:
        with self._lock:
            task, self._next = self._next, None
            self.is_busy = task is not None
            return task
