"""The code that runs on a cluster's worker, which has pathviz but none of the user's files."""

import pickle
import shutil
import tempfile
import threading
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import zstandard

from pathviz.errors import InputError
from pathviz.sources.compiling import warm_up
from pathviz.sources.plugins.loading import Plugin
from pathviz.testing.engines.program import JOB, OUTPUT, TRACE, Engine, EngineClosedError, Invocation, check_program
from pathviz.testing.executors.tasks import RunTask, run_on_external_engine, run_on_reference_engine
from pathviz.testing.result import Result


@dataclass(frozen=True)
class WorkerRequest:
    task: RunTask
    client_id: str
    plugin: Plugin | None
    engine: Invocation | None
    wants_files: bool  # also if the run passes


@dataclass(frozen=True)
class WorkerReply:
    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # the run's folder, compressed


_setup_lock, _plugin_lock = threading.Lock(), threading.Lock()
_engines: dict[str, Engine] = {}  # by client, so that an engine that stays up serves many requests
_finished_clients: set[str] = set()
_warm_up_once = cache(warm_up)


def pack(message: WorkerRequest | WorkerReply) -> bytes:
    """Returns the message as bytes.

    So the scheduler needs no pathviz, and a worker checks its version before it unpacks anything.
    """
    return zstandard.compress(pickle.dumps(message))


def serve(data: bytes) -> bytes | str:
    """Runs a packed request. Returns the packed reply, or an error message."""
    request: WorkerRequest = pickle.loads(zstandard.decompress(data))
    with _setup_lock:
        _warm_up_once()
    try:
        if request.engine is not None:
            return pack(_play(request, request.engine))
        with _plugin_lock if request.plugin else nullcontext():  # a worker's threads share the plug-in's globals
            return pack(WorkerReply(run_on_reference_engine(request.task, request.plugin)))
    except InputError as error:
        return str(error)
    except EngineClosedError:
        return "the run is no longer wanted"


def _play(request: WorkerRequest, invocation: Invocation) -> WorkerReply:
    with _setup_lock:
        if request.client_id in _finished_clients:
            raise EngineClosedError
        if request.client_id not in _engines:
            check_program(invocation.command)
            _engines[request.client_id] = Engine(**invocation._asdict(), keep=Path(tempfile.mkdtemp(prefix="pathviz-")))
        engine = _engines[request.client_id]
    result = run_on_external_engine(request.task, engine)
    if result.folder is None:  # a watched run keeps no files
        return WorkerReply(result)
    paths = [result.folder / name for name in (JOB, TRACE, OUTPUT) if request.wants_files or result.failures]
    files = {path.name: zstandard.compress(path.read_bytes()) for path in paths if path.is_file()}
    shutil.rmtree(result.folder, ignore_errors=True)
    return WorkerReply(result, files)


def close_engine(client_id: str) -> None:
    _finished_clients.add(client_id)
    if (engine := _engines.pop(client_id, None)) is not None:
        engine.close()
        shutil.rmtree(engine.root, ignore_errors=True)
