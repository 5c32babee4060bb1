"""Binding a timeline's loose frames into the chunks of an archive, and saving a copy of one."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from pathviz.errors import error_at, file_errors
from pathviz.formats.output import Output, finish_replacement, replacing, start_replacement, unused_name
from pathviz.formats.recording import documents, tables
from pathviz.formats.recording.archive import TOPICS, Archive, StoredChunk, as_json
from pathviz.formats.recording.container import BatchWriter, File, Payload
from pathviz.formats.recording.frames import pack_frames
from pathviz.formats.recording.searches import pack_searches
from pathviz.records import NONE
from pathviz.timeline.timeline import Bookmark, UnitInfo
from pathviz.world.ground import Ground

FLUSH_SECONDS = 1  # of the run or of the clock, whichever is up first
MOST_ROWS = 200_000  # in a chunk, so that it unpacks in a moment


class Binder:
    """It fills a timeline with chunks in place of frames. If writing fails, chunks stay in memory."""

    def __init__(self, archive: Archive, file: File) -> None:
        self.archive, self.file = archive, file
        self.failure: OSError | None = None
        self._writer, self._lock = BatchWriter(file, TOPICS), threading.Lock()
        self._mark_written()
        self._flushed_at = monotonic()
        self._write(0, archive.opening())

    @property
    def is_overdue(self) -> bool:
        return monotonic() - self._flushed_at >= FLUSH_SECONDS

    def flush(self, *more: Payload) -> None:
        """These go in the same chunk."""
        archive, timeline, self._flushed_at = self.archive, self.archive.timeline, monotonic()
        if not (frames := timeline.frames.loose):
            return
        entries: dict[str, Any] = {"frames": frames, "searches": timeline.searches.loose, "paths": timeline.paths.loose}
        packed = {
            "frames": pack_frames(frames, self.ground_number),
            "events": any(len(frame.events) for frame in frames) and tables.pack_log(frames),
            "searches": entries["searches"] and pack_searches(entries["searches"], self.ground_number),
            "paths": entries["paths"] and tables.pack_paths(entries["paths"]),
        }
        start, end, counts = frames[0].time, frames[-1].time, {topic: len(new) for topic, new in entries.items()}
        news = {name: listed for name, listed in self._news().items() if listed}
        journal = {"start": start, "end": end, "first": len(timeline) - len(frames), **counts, **news}
        payloads = [as_json("journal", journal)]
        payloads += [Payload.of("terrain", tables.pack_terrain(one)) for one in self._unwritten("terrains")]
        payloads += [Payload.of(topic, data) for topic, data in packed.items() if isinstance(data, bytes)]
        chunk = StoredChunk(archive, start, end, tuple(self._write(start, [*payloads, *more])))
        for topic in filter(chunk.has, entries):
            chunk.remember(topic, entries[topic])
        self._mark_written()
        archive.chunks.append(chunk)
        timeline.seal(chunk, **counts)

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        """From any thread."""
        self.archive.bookmarks = bookmarks
        self.write_closing()

    def write_closing(self) -> None:
        self._write(self.archive.timeline.end, self.archive.closing())

    def finish(self) -> None:
        self.flush()
        with self._lock:
            try:
                self.check()
                self._writer.finish()
            except OSError as error:
                self.failure = error
                raise

    def check(self) -> None:
        if self.failure is not None:
            raise self.failure

    def ground_number(self, ground: Ground | None) -> int:
        grounds, terrains = self.archive.grounds, self.archive.terrains
        if ground is None:
            return NONE
        if (known := next((i for i in reversed(range(len(grounds))) if grounds[i] is ground), None)) is not None:
            return known
        grounds.append(ground)
        if ground.terrain not in terrains:
            terrains.append(ground.terrain)
        return len(grounds) - 1

    def _write(self, time: float, payloads: Sequence[Payload]) -> Sequence[Payload]:
        with self._lock:
            try:
                return payloads if self.failure else self._writer.add(time, payloads)
            except OSError as error:
                self.failure = error
                return payloads

    def _lists(self) -> dict[str, Sequence[Any]]:
        whole, timeline = self.archive, self.archive.timeline
        return {"units": timeline.roster, "texts": timeline.texts, "grounds": whole.grounds, "terrains": whole.terrains}

    def _mark_written(self) -> None:
        self._written = {name: len(entries) for name, entries in self._lists().items()}

    def _unwritten(self, name: str) -> Sequence[Any]:
        return self._lists()[name][self._written[name] :]

    def _news(self) -> dict[str, Any]:
        alike, terrains = groupby(self._unwritten("units"), _facts_of), self.archive.terrains
        return {
            "units": [facts | {"names": [info.name for info in units]} for facts, units in alike],
            "texts": self._unwritten("texts"),
            "grounds": [documents.write_ground(one, terrains.index(one.terrain)) for one in self._unwritten("grounds")],
        }


def _facts_of(info: UnitInfo) -> dict[str, Any]:
    return {key: value for key, value in vars(info).items() if key != "name" and (key != "extras" or value)}


def create(path: Path) -> File:
    return File(path, path.open("w+b", buffering=0))


def scratch_file(name: str) -> File:
    """It is gone when nothing refers to it."""
    with file_errors(Path(tempfile.tempdir or "the temporary folder")):
        return File(Path(f"{name}.mcap"), tempfile.TemporaryFile(buffering=0))


def save_recording(archive: Archive, path: Output) -> None:
    """Copies its chunks as they are, so it works for one of any engine."""
    chunks = archive.chunks[:]
    with replacing(path) as partial:
        writer = BatchWriter(create(partial), TOPICS)
        try:
            writer.add(0, archive.opening())
            for chunk in chunks:
                writer.add(chunk.start, chunk.payloads)
            writer.add(archive.timeline.end, archive.closing())
            writer.finish()
        finally:
            writer.file.close()
    archive.saved_chunks = len(chunks)


Kind = TypeVar("Kind", bound=Binder)


@contextmanager
def binding_to(path: Output, begin: Callable[[File], Kind]) -> Iterator[Kind]:
    """The file can be opened at any moment. An old one of that name stays until the new one beside it is complete."""
    with file_errors(path):
        final = growing = path.resolve()
        if path.is_file() and path.stat().st_size:
            growing = unused_name(final.with_stem(f"{final.stem}.unfinished"))
            start_replacement(growing, path)
        file = create(growing)
    binder = begin(file)
    try:
        yield binder
        binder.finish()
        file.close()
        with file_errors(path):
            if growing != final:
                finish_replacement(growing, path)
    except OSError as error:
        if error is not binder.failure:
            raise
        kept = f". What fitted is in {growing.name}" if growing.is_file() and growing.stat().st_size else ""
        raise error_at(path, None, f"{(error.strerror or str(error)).lower()}{kept}") from None
    finally:
        file.close()
        if not binder.archive.chunks and growing.is_file():
            growing.unlink()
