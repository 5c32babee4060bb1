"""What a cluster's worker does. It has pathviz, and none of the user's files."""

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
from pathviz.testing.engines.program import JOB, OUTPUT, TRACE, ClosedError, Engine, Invocation, check_program
from pathviz.testing.executors.tasks import Task, on_our_engine, on_their_engine
from pathviz.testing.result import Result


@dataclass(frozen=True)
class WorkerRequest:
    errand: Task
    sender: str
    plugin: Plugin | None
    engine: Invocation | None
    wants_files: bool  # of a run that passes, too


@dataclass(frozen=True)
class WorkerReply:
    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # of its folder, compressed


_setting_up, _plugged_in = threading.Lock(), threading.Lock()
_engines: dict[str, Engine] = {}  # by sender, so that one that stays up serves many parcels
_dismissed: set[str] = set()
_warm_up_once = cache(warm_up)


def packed(thing: WorkerRequest | WorkerReply) -> bytes:
    """So Dask sees only bytes: its scheduler needs no pathviz, and a worker's version is checked before it unpacks."""
    return zstandard.compress(pickle.dumps(thing))


def serve(data: bytes) -> bytes | str:
    """A reply, or what is wrong."""
    parcel: WorkerRequest = pickle.loads(zstandard.decompress(data))
    with _setting_up:
        _warm_up_once()
    try:
        if parcel.engine is not None:
            return packed(_play(parcel, parcel.engine))
        with _plugged_in if parcel.plugin else nullcontext():  # a worker's threads would share its globals
            return packed(WorkerReply(on_our_engine(parcel.errand, parcel.plugin)))
    except InputError as error:
        return str(error)
    except ClosedError:
        return "the run is no longer wanted"


def _play(parcel: WorkerRequest, invocation: Invocation) -> WorkerReply:
    with _setting_up:
        if parcel.sender in _dismissed:
            raise ClosedError
        if parcel.sender not in _engines:
            check_program(invocation.command)
            _engines[parcel.sender] = Engine(**invocation._asdict(), keep=Path(tempfile.mkdtemp(prefix="pathviz-")))
        engine = _engines[parcel.sender]
    result = on_their_engine(parcel.errand, engine)
    assert result.folder is not None
    paths = [result.folder / name for name in (JOB, TRACE, OUTPUT) if parcel.wants_files or not result.passed]
    files = {path.name: zstandard.compress(path.read_bytes()) for path in paths if path.is_file()}
    shutil.rmtree(result.folder, ignore_errors=True)
    return WorkerReply(result, files)


def dismiss(sender: str) -> None:
    _dismissed.add(sender)
    if (engine := _engines.pop(sender, None)) is not None:
        engine.close()
        shutil.rmtree(engine.root, ignore_errors=True)
