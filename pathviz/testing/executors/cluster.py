"""An executor on a Dask cluster. If a worker dies, Dask gives its runs to another."""

import json
import logging
import pickle
import sys
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import distributed
import zstandard
from distributed.comm.addressing import get_address_host_port

from pathviz.errors import InputError, file_errors, printable, quoted
from pathviz.testing.build_id import build_id
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import JOB, TRACE, Engine
from pathviz.testing.executors.tasks import RunTask
from pathviz.testing.executors.worker import WorkerReply, WorkerRequest, close_engine, pack
from pathviz.testing.result import Result

CONNECTING_SECONDS = 10
_COUNTING_SECONDS = 5  # between two counts of the workers
_TASKS_PER_THREAD = 4


class ClusterExecutor:
    def __init__(self, under_test: EngineUnderTest, address: str) -> None:
        self._under_test, self._address, self._client_id = under_test, address, uuid.uuid4().hex
        self._threads, self._counted_at = 1, -float("inf")
        for name in [name for name in logging.root.manager.loggerDict if name.startswith("distributed")]:
            logging.getLogger(name).setLevel(logging.CRITICAL)  # errors are also raised, so they need no log
        try:
            get_address_host_port(address)  # checked first: a client with a bad address takes 20 s to close
            connect: Any = distributed.Client
            self._client = connect(address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"--scheduler: no Dask scheduler answers at {quoted(address)}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def __enter__(self) -> "ClusterExecutor":
        try:
            answers = self._client.run(_worker_entry_point(), build_id(), None, on_error="ignore")
            if refusals := sorted(filter(None, answers.values())):
                raise InputError("\n".join(map(printable, refusals)))
        except BaseException:
            self._client.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, RuntimeError, CancelledError):
            if self._client.status == "running":
                self._executor.shutdown(wait=False)
                if self._under_test.engine is not None:
                    self._client.run(close_engine, self._client_id, on_error="ignore")
        with suppress(OSError):
            self._client.close()

    def capacity(self) -> int:
        if self._client.status != "running":
            raise self._connection_lost()
        if monotonic() - self._counted_at > _COUNTING_SECONDS:
            try:
                threads = sum(self._client.nthreads().values())
            except (OSError, CancelledError):
                raise self._connection_lost() from None
            if self._threads and not threads:
                print(f"The scheduler at {printable(self._address)} has no workers. Waiting for one.", file=sys.stderr)
            self._threads, self._counted_at = threads, monotonic()
        return _TASKS_PER_THREAD * max(self._threads, 1)

    def submit(self, task: RunTask) -> Future[Any]:
        engine = self._under_test.engine
        invocation, wants_files = engine.invocation if engine else None, bool(engine and engine.keep)
        request = WorkerRequest(task, self._client_id, self._under_test.plugin, invocation, wants_files)
        future: Future[Any] = self._executor.submit(_worker_entry_point(), build_id(), pack(request))
        return future

    def result_of(self, future: Future[Any], task: RunTask) -> Result:
        try:
            answer = future.result()
        except distributed.KilledWorker:
            run = f"{printable(task.scenario.name)}, seed {task.scenario.seed}"
            raise InputError(f"--scheduler: every worker that was given {run} died while it had it") from None
        except (CancelledError, OSError):
            raise self._connection_lost() from None
        if isinstance(answer, str):
            raise InputError("\n".join(map(printable, answer.split("\n"))))
        reply: WorkerReply = pickle.loads(zstandard.decompress(answer))
        engine = self._under_test.engine
        return reply.result if engine is None else _with_local_files(reply, task, engine)

    def _connection_lost(self) -> InputError:
        return InputError(f"--scheduler: the connection to {quoted(self._address)} was lost")


def _worker_entry_point() -> Callable[[str, bytes | None], bytes | str]:
    """Returns the function that workers run.

    Dask sends the code of a nested function, not its name, so it runs even where pathviz is missing or another version.
    """

    def pathviz_run(wanted: str, request: bytes | None, dask_worker: Any = None) -> bytes | str:
        from distributed import get_worker

        worker = dask_worker or get_worker()
        who = f'--scheduler: worker "{worker.name}"'
        if worker.name != worker.address:
            who += f" at {worker.address}"
        try:
            from pathviz.testing.build_id import build_id
            from pathviz.testing.executors.worker import serve
        except ImportError as error:
            return f"{who} needs {wanted}, and cannot import it: {error}"
        if build_id() != wanted:
            return f"{who} has {build_id()}, and this is {wanted}. Their results could differ"
        answer = b"" if request is None else serve(request)
        return f"{who}: {answer}" if isinstance(answer, str) else answer

    return pathviz_run


def _with_local_files(reply: WorkerReply, task: RunTask, engine: Engine) -> Result:
    """Writes the reply's files on this machine. Returns its result, with the paths changed to the local ones."""
    result = reply.result
    if not reply.files:
        return replace(result, folder=None, trace=None)
    folder = engine.new_folder(task.scenario)
    files = {name: zstandard.decompress(data) for name, data in reply.files.items()}
    if JOB in files:
        files[JOB] = json.dumps(json.loads(files[JOB]) | {"trace": str(folder / TRACE)}).encode() + b"\n"
    with file_errors(folder):
        for name, data in files.items():
            (folder / name).write_bytes(data)
    breaches = [replace(one, text=one.text.replace(str(result.folder), str(folder))) for one in result.breaches]
    return replace(result, breaches=breaches, folder=folder, trace=result.trace and folder / TRACE)
