"""Unsaved runs. Each is recorded to the user's state folder, so that it is still there if the window dies."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from time import localtime, strftime
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from pathviz.errors import InputError, counted, file_errors
from pathviz.formats.output import private_file
from pathviz.formats.recording.archive import Archive
from pathviz.formats.recording.chunk_writer import ChunkWriter, create_file, save_recording
from pathviz.formats.recording.container import File
from pathviz.formats.recording.reader import read_recording
from pathviz.formats.recording.recorder import Recorder, scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.formats.trace.assembly import scratch_chunk_writer
from pathviz.formats.trace.trace import Trace
from pathviz.scenario.scenario import Scenario

_MOST_OFFERED = 12


class UnsavedRun(NamedTuple):
    path: Path
    description: str


def folder() -> Path:
    return Path(platformdirs.user_state_dir("pathviz"), "unsaved")


def _new_place(name: str) -> Path:
    """Returns a new path for a run. Each has its own folder, so that its file can have a plain name."""
    folder().mkdir(parents=True, exist_ok=True)
    plain = re.sub(r"[^\w-]+", "_", name)[:50]
    return Path(tempfile.mkdtemp(dir=folder()), f"{plain or 'run'}.mcap")


def _lock_of(path: Path) -> FileLock:
    """Returns the lock on a run's folder. The system releases it if its holder dies."""
    return FileLock(path.with_name("lock"), timeout=0, thread_local=False)


@contextmanager
def _held_file(name: str, is_kept: Callable[[], bool]) -> Iterator[File]:
    """Opens a new file among the unsaved runs. No window offers it until the block ends."""
    path = _new_place(name)
    try:
        with _lock_of(path), closing(create_file(path)) as file:
            yield file
    finally:
        if not is_kept():
            discard(path)


@contextmanager
def unsaved_recorder(scenario: Scenario) -> Iterator[Recorder]:
    """Records a run of our engine. It is deleted when the block ends, because its scenario can be run again."""
    with ExitStack() as stack:
        try:
            recorder = Recorder(scenario, stack.enter_context(_held_file(scenario.name, lambda: False)))
        except OSError:
            recorder = scratch_recorder(scenario)
        yield recorder


@contextmanager
def unsaved_chunk_writer(trace: Trace, name: str, is_kept: Callable[[], bool]) -> Iterator[ChunkWriter]:
    """Records a game's run. It cannot be run again, so the file stays unless `is_kept` is false at the end."""
    with ExitStack() as stack:
        try:
            chunk_writer = ChunkWriter(trace, stack.enter_context(_held_file(name, is_kept)))
        except OSError:
            chunk_writer = scratch_chunk_writer(trace)
        yield chunk_writer
        with suppress(OSError):  # on a full disk, the part that fitted can still be read
            chunk_writer.finish()


def keep(recording: Archive) -> None:
    """Saves a copy of a run among the unsaved runs."""
    with file_errors(folder()):
        name = recording.scenario.name if isinstance(recording, Recording) else recording.name
        save_recording(recording, private_file(_new_place(name)))


def abandoned_runs() -> list[UnsavedRun]:
    """The runs that no window has open, the latest first. One in which nothing happened is discarded."""
    found = []
    for path in folder().glob("*/*.mcap"):
        with suppress(OSError), _lock_of(path):  # a lock's Timeout is an OSError
            found.append((path.stat().st_mtime, path))
    described = [UnsavedRun(path, _describe(path, time)) for time, path in sorted(found, reverse=True)[:_MOST_OFFERED]]
    for empty in (one for one in described if not one.description):
        discard(empty.path)
    return [one for one in described if one.description]


def _describe(path: Path, time: float) -> str:
    facts = [path.stem, strftime("%d %b %H:%M:%S", localtime(time))]
    try:
        recording = read_recording(path, salvage=True)
    except InputError:
        return ", ".join([*facts, "unreadable"])
    counts = {
        "command": len(recording.interventions) if isinstance(recording, Recording) else 0,
        "bookmark": len(recording.bookmarks),
    }
    seconds = recording.timeline.end - recording.timeline.start
    facts += [f"{seconds:g} s long", *(counted(n, what) for what, n in counts.items() if n)]
    has_run = recording.timeline.end > 0 and len(recording.timeline.roster) > 0
    if has_run or any(counts.values()) or isinstance(recording, Trace):  # a game may send only searches or pings
        return ", ".join(facts)
    return ""


def is_unsaved_run(path: Path) -> bool:
    return path.parent.parent == folder()


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)
        path.with_name("lock").unlink(missing_ok=True)
        path.parent.rmdir()
