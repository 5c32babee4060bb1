"""Loading kernels, and doing slow jobs off the UI thread, so that the window never freezes."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future as Promise
from concurrent.futures import wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pathviz.errors import InputError, naming_files
from pathviz.formats.progress import listening
from pathviz.sources.compiling import is_compiled, warm_up, warm_up_searches

Outcome = TypeVar("Outcome")


@dataclass(eq=False)
class Job:
    label: str
    deliver: Callable[[Any], None]
    fail: Callable[[InputError], None]
    abandon: Callable[[Any], None] | None
    is_wanted: bool = True
    share: float | None = None  # of its work that is done, if it says
    promise: Promise[Any] = field(default_factory=Promise)


class Loader:
    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.is_first_start, self.progress = not is_compiled(), 0.0
        self.kernels, self._stop = threading.Event(), threading.Event()
        self._searches = threading.Event()
        self._warming = threading.Thread(target=self._warm_up, name="kernels", daemon=True)

    @property
    def has_kernels(self) -> bool:
        return self.kernels.is_set()

    @property
    def has_searches(self) -> bool:
        """The kernels of the other searches come after the engine's, so that a first start does not wait for them."""
        return self._searches.is_set()

    @property
    def is_closed(self) -> bool:
        return self._stop.is_set()

    @property
    def label(self) -> str:
        """Of the latest job that is waited for."""
        job = next((job for job in reversed(self.jobs) if job.is_wanted), None)
        return "" if job is None else job.label + (f": {job.share:.0%}" if job.share and job.label else "")

    def start(self) -> None:
        self._warming.start()

    def wait_for_kernels(self) -> None:
        """For a job to call."""
        self._wait_for(self.kernels)

    def wait_for_searches(self) -> None:
        self._wait_for(self._searches)

    def _wait_for(self, event: threading.Event) -> None:
        while not event.wait(0.1) or self._stop.is_set():
            if self._stop.is_set():
                raise InputError("the window was closed")

    def do(
        self,
        label: str,
        work: Callable[[], Outcome],
        deliver: Callable[[Outcome], None],
        fail: Callable[[InputError], None],
        abandon: Callable[[Outcome], None] | None = None,
    ) -> None:
        """Only `work` runs on the job's thread. One that has `abandon` is dropped by `give_up`."""
        job = Job(label, deliver, fail, abandon)

        def hear(_: str, share: float) -> None:
            job.share = share
            if not job.is_wanted:
                raise InputError("it is no longer wanted")

        def run() -> None:
            try:
                with listening(hear), naming_files():
                    job.promise.set_result(work())
            except InputError as error:
                job.promise.set_exception(error)
            except Exception:
                job.promise.set_exception(
                    InputError(f"{label} failed on a fault in pathviz:\n{traceback.format_exc()}")
                )

        self.jobs.append(job)
        threading.Thread(target=run, name="job", daemon=True).start()

    def give_up(self) -> None:
        for job in self.jobs:
            job.is_wanted = job.abandon is None

    def collect(self) -> None:
        for job in [job for job in self.jobs if job.promise.done()]:
            self.jobs.remove(job)
            if isinstance(error := job.promise.exception(), InputError):
                if job.is_wanted:
                    job.fail(error)
            elif job.is_wanted:
                job.deliver(job.promise.result())
            elif job.abandon is not None:
                job.abandon(job.promise.result())

    def close(self) -> None:
        """A file that is being saved is finished first."""
        self._stop.set()
        self.give_up()
        for job in self.jobs:
            wait([job.promise], None if job.is_wanted else 3)
        self.collect()
        if self._warming.is_alive():
            self._warming.join(timeout=3)

    def _warm_up(self) -> None:
        try:
            warm_up(lambda share: setattr(self, "progress", share), self._stop)
            self.kernels.set()
            warm_up_searches(self._stop)
        finally:
            self.kernels.set()
            self._searches.set()
