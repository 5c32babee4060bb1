"""An executor that uses processes on this machine."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context, parent_process
from typing import Any

from pathviz import kernel_cache
from pathviz.errors import error_at
from pathviz.sources.compiling import warm_up
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.tasks import RunTask, run_on_external_engine, run_on_reference_engine
from pathviz.testing.result import Result


class LocalExecutor:
    def __init__(self, under_test: EngineUnderTest, jobs: int | None, runs: int) -> None:
        self._under_test, self._workers = under_test, min(jobs or os.cpu_count() or 1, runs)
        self._pool, self._engine_threads = process_pool(self._workers), ThreadPoolExecutor(self._workers)

    def __enter__(self) -> "LocalExecutor":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        for executor in (self._engine_threads, self._pool):
            executor.shutdown(wait=False, cancel_futures=True)
        if isinstance(error, BrokenProcessPool) and (plugin := self._under_test.plugin) is not None:
            cause = "a process died while it ran this plug-in. numba checks no index unless NUMBA_BOUNDSCHECK=1 is set"
            raise error_at(plugin.path, None, cause) from None

    def capacity(self) -> int:
        return self._workers + 1

    def submit(self, task: RunTask) -> Future[Result]:
        """Starts a task. An external engine is always started from this process, so that this process can end it."""
        if self._under_test.engine is None:
            return self._pool.submit(run_on_reference_engine, task, self._under_test.plugin)

        def call_in_pool(function: Callable[..., Result], *arguments: Any) -> Result:
            return self._pool.submit(function, *arguments).result()

        return self._engine_threads.submit(run_on_external_engine, task, self._under_test.engine, call_in_pool)

    def result_of(self, future: Future[Result], task: RunTask) -> Result:
        return future.result()


def process_pool(workers: int) -> Executor:
    """Returns processes that load the kernels and end with this one. A single worker is only a thread."""
    if workers == 1:
        return ThreadPoolExecutor(1)
    os.environ[kernel_cache.VARIABLE] = str(kernel_cache.folder().parent)  # so that a temporary cache is shared too
    return ProcessPoolExecutor(workers, get_context("spawn"), initializer=_start_worker)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    sys.stdout = sys.stderr  # a plug-in may print
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warm_up()


def _end_with_parent() -> None:
    """Exits when the parent process does. If the parent is killed, a worker would otherwise wait for ever."""
    if (parent := parent_process()) is not None:
        parent.join()
        os._exit(1)
