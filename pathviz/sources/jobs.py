"""Background jobs: the one way in which slow work is kept off the window's thread.

A job is a function that runs on its own thread. Its result, or its error, is handed over by `JobRunner.collect`, which
the window calls once a frame. So callbacks need no locks.
"""

import threading
import traceback
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Generic, Protocol, TypeVar

from pathviz.errors import InputError, naming_files
from pathviz.formats.progress import listening
from pathviz.sources.source import Source
from pathviz.timeline.frames import Frame

Value = TypeVar("Value")
Value_co = TypeVar("Value_co", covariant=True)
ErrorHandler = Callable[[InputError], None]
_REFRESH_SECONDS = 0.25  # the least time between two results of a FrameFollower
_CLOSING_SECONDS = 3  # how long closing waits for cancelled jobs


class JobCancelledError(Exception):
    """Ends a job whose result is no longer wanted."""


def message_for(error: Exception, label: str = "") -> str:
    """Returns what to tell the user about the error that is being handled. A bug of ours gets a traceback."""
    if isinstance(error, InputError):
        return str(error)
    return f"{label or 'Work in the background'} failed on a fault in pathviz:\n{traceback.format_exc()}"


@dataclass(eq=False)
class BackgroundJob:
    label: str
    deliver: Callable[[Any], None]
    fail: ErrorHandler
    discard: Callable[[Any], None] | None = None  # is given the result if the job was cancelled
    share: float | None = None  # the part of its work that is done, if it reports that
    result: Any = None
    error: InputError | None = None
    _cancelled: threading.Event = field(default_factory=threading.Event)
    _ended: threading.Event = field(default_factory=threading.Event)

    @property
    def is_running(self) -> bool:
        return not self._ended.is_set()

    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        """Asks the job to end. It does so when it next checks, sleeps or reports progress."""
        self._cancelled.set()

    def join(self, timeout: float | None = None) -> None:
        self._ended.wait(timeout)

    def sleep(self, seconds: float) -> None:
        """Pauses the job's own thread. Raises JobCancelledError as soon as the job is cancelled."""
        if self._cancelled.wait(seconds):
            raise JobCancelledError

    def report(self, share: float) -> None:
        """Notes the job's progress. Raises JobCancelledError if the job is cancelled."""
        self.share = share
        self.sleep(0)

    def run(self, work: Callable[["BackgroundJob"], object]) -> None:
        try:
            with listening(lambda _, share: self.report(share)), naming_files():
                self.result = work(self)
        except Exception as error:
            self.error = error if isinstance(error, InputError) else InputError(message_for(error, self.label))
        finally:
            self._ended.set()


class JobRunner:
    def __init__(self, on_error: ErrorHandler) -> None:
        self.awaited: list[BackgroundJob] = []  # those that the user is waiting for
        self._unseen: list[BackgroundJob] = []
        self._on_error = on_error

    @property
    def label(self) -> str:
        """The label and progress of the latest job that the user is waiting for."""
        job = next((job for job in reversed(self.awaited) if not job.is_cancelled()), None)
        if job is None or not job.label:
            return ""
        return f"{job.label}: {job.share:.0%}" if job.share else job.label

    def start(
        self,
        label: str,
        work: Callable[[], Value],
        deliver: Callable[[Value], None],
        fail: ErrorHandler | None = None,
        discard: Callable[[Value], None] | None = None,
    ) -> BackgroundJob:
        """Starts a job that the user waits for. Only a job with `discard` is ended by `cancel_discardable`."""
        return _launch(BackgroundJob(label, deliver, fail or self._on_error, discard), lambda _: work(), self.awaited)

    def start_unseen(self, work: Callable[[BackgroundJob], object], fail: ErrorHandler | None = None) -> BackgroundJob:
        """Starts a job that the window does not show. It publishes its own results, and may run until cancelled."""
        return _launch(BackgroundJob("", lambda _: None, fail or self._on_error), work, self._unseen)

    def cancel_discardable(self) -> None:
        for job in self.awaited:
            if job.discard is not None:
                job.cancel()

    def collect(self) -> None:
        """Hands over the results and errors of the jobs that have ended."""
        for jobs in (self.awaited, self._unseen):
            for job in [job for job in jobs if not job.is_running]:
                jobs.remove(job)
                if job.error is not None:
                    if not job.is_cancelled():
                        job.fail(job.error)
                elif not job.is_cancelled():
                    job.deliver(job.result)
                elif job.discard is not None:
                    job.discard(job.result)

    def close(self) -> None:
        """Cancels what can be cancelled, and waits for the rest, such as a file that is being saved."""
        self.cancel_discardable()
        for job in self._unseen:
            job.cancel()
        deadline = monotonic() + _CLOSING_SECONDS
        for job in (*self.awaited, *self._unseen):
            job.join(max(deadline - monotonic(), 0) if job.is_cancelled() else None)
        self.collect()


def _launch(job: BackgroundJob, work: Callable[[BackgroundJob], object], jobs: list[BackgroundJob]) -> BackgroundJob:
    jobs.append(job)
    threading.Thread(target=job.run, args=(work,), name="job", daemon=True).start()
    return job


class FrameObserver(Protocol[Value_co]):
    def observe(self, frame: Frame) -> None: ...
    def result(self, is_over: bool) -> Value_co: ...


class FrameFollower(Generic[Value]):
    """A job that shows an observer every frame of a source: first those that exist, then each as it comes."""

    def __init__(self, jobs: JobRunner, source: Source, make_observer: Callable[[], FrameObserver[Value]]) -> None:
        self.result: Value | None = None
        self.time = source.timeline.start - 1  # how far the result goes
        self._source = source
        self.job = jobs.start_unseen(lambda job: self._follow(job, make_observer()))

    def _follow(self, job: BackgroundJob, observer: FrameObserver[Value]) -> None:
        source, frames, seen, cost, was_over = self._source, self._source.timeline.frames, 0, 0.0, False
        while not job.is_cancelled():
            deadline, time, before = monotonic() + max(_REFRESH_SECONDS, 5 * cost), self.time, seen
            for frame in frames.span(seen, len(frames)):
                observer.observe(frame)
                seen, time = seen + 1, frame.time
                if job.is_cancelled() or monotonic() > deadline:
                    break
            is_over = source.is_over and seen == len(frames)
            if seen > before or (is_over and not was_over):
                started = monotonic()
                self.result, self.time = observer.result(is_over), time
                cost = monotonic() - started
            was_over = is_over
            job.sleep(max(deadline - monotonic(), 0))


class LatestAnswer(Generic[Value]):
    """Works out the answer to a question that keeps changing, with one job at a time. Ask it once a frame."""

    def __init__(self) -> None:
        self.answered: tuple[Hashable, Value] | None = None  # the last question that was answered, and its answer
        self._asked: Hashable = None
        self._job: BackgroundJob | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None and self._job.is_running

    def ask(
        self,
        jobs: JobRunner,
        question: Hashable,
        answer: Callable[[BackgroundJob], Value],
        fail: ErrorHandler | None = None,
    ) -> Value | None:
        """Returns the answer, or None until it is known. A new question cancels the job of the one before."""

        def work(job: BackgroundJob) -> None:
            value = answer(job)
            if not job.is_cancelled():
                self.answered = question, value

        if question != self._asked:
            self.cancel()
            if not self.is_busy:
                self._asked, self._job = question, jobs.start_unseen(work, fail)
        answered = self.answered
        return answered[1] if answered is not None and answered[0] == question else None

    def cancel(self) -> None:
        self._asked = None
        if self._job is not None:
            self._job.cancel()
