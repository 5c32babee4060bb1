"""Unsaved runs. Each is recorded to the user's state folder, so that it is still there if the window dies."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import localtime, strftime
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from pathviz.errors import InputError, file_errors
from pathviz.formats.recording.archive import Archive
from pathviz.formats.recording.binder import create, save_recording
from pathviz.formats.recording.reader import read_recording
from pathviz.formats.recording.recorder import Recorder, scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.sim.scenario import Scenario

_MOST_OFFERED = 12


class Leftover(NamedTuple):
    path: Path
    description: str


def folder() -> Path:
    return Path(platformdirs.user_state_dir("pathviz"), "unsaved")


def _new_place(name: str) -> Path:
    """Each run has a folder to itself, so that its file can have the plain name."""
    folder().mkdir(parents=True, exist_ok=True)
    plain = re.sub(r"[^\w-]+", "_", name)[:50]
    return Path(tempfile.mkdtemp(dir=folder()), f"{plain or 'run'}.mcap")


def _lock_of(path: Path) -> FileLock:
    """The system lets go of it when its holder dies."""
    return FileLock(path.with_name("lock"), timeout=0, thread_local=False)


@contextmanager
def unsaved_recorder(scenario: Scenario) -> Iterator[Recorder]:
    with ExitStack() as stack:
        try:
            path = _new_place(scenario.name)
            stack.callback(discard, path)
            stack.enter_context(_lock_of(path))
            file = create(path)
            stack.callback(file.close)
            recorder = Recorder(scenario, file)
        except OSError:
            recorder = scratch_recorder(scenario)
        yield recorder


def keep(recording: Archive) -> None:
    """A copy is offered with the leftovers."""
    with file_errors(folder()):
        save_recording(
            recording, _new_place(recording.scenario.name if isinstance(recording, Recording) else recording.name)
        )


def leftovers() -> list[Leftover]:
    """The runs that no window has open, the latest first. One in which nothing happened is discarded."""
    found = []
    for path in folder().glob("*/*.mcap"):
        with suppress(OSError), _lock_of(path):  # a lock's timeout is one of those
            found.append((path.stat().st_mtime, path))
    described = [Leftover(path, _describe(path, time)) for time, path in sorted(found, reverse=True)[:_MOST_OFFERED]]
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
    facts += [f"{recording.timeline.end:g} s long", *(f"{n} {what}{'s' * (n > 1)}" for what, n in counts.items() if n)]
    return (
        ", ".join(facts) if (recording.timeline.end and len(recording.timeline.roster)) or any(counts.values()) else ""
    )


def is_leftover(path: Path) -> bool:
    return path.parent.parent == folder()


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)
        path.with_name("lock").unlink(missing_ok=True)
        path.parent.rmdir()
