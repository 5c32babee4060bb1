"""A crew of processes on this machine."""

import os
import signal
import sys
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context, parent_process

from pathviz.errors import error_at
from pathviz.jit import CACHE_VARIABLE, cache_folder
from pathviz.lab.crews.errands import Errand, on_our_engine, on_their_engine
from pathviz.lab.engines.grading import grade
from pathviz.lab.rig import Rig
from pathviz.lab.trial import Result
from pathviz.playback.warmup import warm_up


class LocalCrew:
    def __init__(self, rig: Rig, jobs: int | None, runs: int) -> None:
        self._rig, self._workers = rig, min(jobs or os.cpu_count() or 1, runs)
        self._pool, self._attendants = _pool(self._workers), ThreadPoolExecutor(self._workers)

    def __enter__(self) -> "LocalCrew":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        for executor in (self._attendants, self._pool):
            executor.shutdown(wait=False, cancel_futures=True)
        if isinstance(error, BrokenProcessPool) and (plugin := self._rig.plugin) is not None:
            cause = "a process died while it ran this plug-in. numba checks no index unless NUMBA_BOUNDSCHECK=1 is set"
            raise error_at(plugin.path, None, cause) from None

    def room(self) -> int:
        return self._workers + 1

    def submit(self, errand: Errand) -> Future[Result]:
        """An engine's processes are all started from this one, so that they can all be ended from it."""
        if self._rig.engine is None:
            return self._pool.submit(on_our_engine, errand, self._rig.plugin)
        return self._attendants.submit(
            on_their_engine, errand, self._rig.engine, lambda *case: self._pool.submit(grade, *case).result()
        )

    def result_of(self, future: Future[Result], errand: Errand) -> Result:
        return future.result()


def _pool(workers: int) -> Executor:
    if workers == 1:
        return ThreadPoolExecutor(1)
    os.environ[CACHE_VARIABLE] = str(cache_folder().parent)  # so that a temporary cache is shared too
    return ProcessPoolExecutor(workers, get_context("spawn"), initializer=_start_worker)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    sys.stdout = sys.stderr  # a plug-in may print
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warm_up()


def _end_with_parent() -> None:
    """If that is killed, a worker would wait for its next errand for ever."""
    if (parent := parent_process()) is not None:
        parent.join()
        os._exit(1)
