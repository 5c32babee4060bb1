"""Writing a timeline's newest frames to a file as chunks, and saving a copy of an archive."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any, Generic, TypeVar

from pathviz.draw.lasting import merged
from pathviz.errors import error_at, file_errors
from pathviz.formats.output import Output, finish_replacement, replacing, start_replacement, unused_name
from pathviz.formats.recording import tables
from pathviz.formats.recording.archive import TOPICS, Archive, StoredChunk, as_json
from pathviz.formats.recording.container import BatchWriter, File, Payload
from pathviz.formats.recording.documents import Document
from pathviz.formats.recording.drawings import pack_lasting
from pathviz.formats.recording.frames import pack_frames
from pathviz.formats.recording.journal import BuildingChanges, ChunkJournal, write_changes, write_ground, write_units
from pathviz.formats.recording.meshes import pack_mesh
from pathviz.formats.recording.searches import pack_searches
from pathviz.records import NONE
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Bookmark
from pathviz.world.buildings import gates_among
from pathviz.world.ground import Ground
from pathviz.world.terrain_edits import EditedTerrain

FLUSH_SECONDS = 1  # a chunk is written after this much game time or real time, whichever comes first
MOST_ROWS = 200_000  # unit rows in one chunk, so that a chunk unpacks quickly


Entry = TypeVar("Entry")


class _ListIndex(Generic[Entry]):
    """Finds the index of an object in a list that only grows."""

    def __init__(self, entries: list[Entry]) -> None:
        self._entries, self._indexed = entries, 0
        self._by_identity: dict[int, int] = {}

    def find(self, entry: Entry) -> int | None:
        for number in range(self._indexed, len(self._entries)):
            self._by_identity[id(self._entries[number])] = number
        self._indexed = len(self._entries)
        return self._by_identity.get(id(entry))

    def find_or_add(self, entry: Entry) -> int:
        if (number := self.find(entry)) is not None:
            return number
        self._entries.append(entry)
        return len(self._entries) - 1


class ChunkWriter:
    """Replaces a timeline's newest frames with chunks in a file. If writing fails, the chunks stay in memory."""

    def __init__(self, archive: Archive, file: File) -> None:
        self.archive, self.file = archive, file
        self.failure: OSError | None = None
        self._writer, self._lock = BatchWriter(file, TOPICS), threading.Lock()
        self._grounds, self._terrains = _ListIndex(archive.grounds), _ListIndex(archive.terrains)
        self._meshes, self._mapless_buildings = _ListIndex(archive.meshes), _ListIndex(archive.mapless_buildings)
        self._mark_written()
        self._flushed_at = monotonic()
        self._write(0, archive.opening())

    @property
    def is_overdue(self) -> bool:
        return monotonic() - self._flushed_at >= FLUSH_SECONDS

    def flush(self, *more: Payload) -> None:
        """Writes the frames that are not yet stored as one chunk, together with any `more` messages."""
        archive, timeline, self._flushed_at = self.archive, self.archive.timeline, monotonic()
        if not (frames := timeline.frames.loose):
            return
        entries: dict[str, Any] = {"frames": frames, "searches": timeline.searches.loose, "paths": timeline.paths.loose}
        lasting = merged(archive.lasting_drawings.unstored)
        packed = {
            "frames": pack_frames(frames, self.ground_number, self._mesh_number, self._buildings_number),
            "events": any(len(frame.events) for frame in frames) and tables.pack_log(frames),
            "searches": entries["searches"] and pack_searches(entries["searches"], self.ground_number),
            "paths": entries["paths"] and tables.pack_paths(entries["paths"]),
            "drawings": lasting and pack_lasting(lasting),
        }
        start, end = frames[0].time, frames[-1].time
        counts: dict[str, Any] = {topic: len(new) for topic, new in entries.items()}
        journal = ChunkJournal(start, end, len(timeline) - len(frames), **counts, **self._new_entries())
        if lasting:
            journal.drawings_end = max(float(drawing.ends.max()) for drawing in lasting)
        payloads = [as_json("journal", journal)]
        payloads += [Payload.of("terrain", self._packed_terrain(one)) for one in self._unwritten_numbers("terrains")]
        payloads += [Payload.of("mesh", self._packed_mesh(one)) for one in self._unwritten_numbers("meshes")]
        payloads += [Payload.of(topic, data) for topic, data in packed.items() if isinstance(data, bytes)]
        chunk = StoredChunk(archive, start, end, tuple(self._write(start, [*payloads, *more])))
        for topic in filter(chunk.has, entries):
            chunk.remember(topic, entries[topic])
        self._mark_written()
        if journal.drawings_end is not None:
            archive.lasting_drawings.store(start, journal.drawings_end, chunk.lasting_drawings)
        archive.chunks.append(chunk)
        timeline.seal(chunk, **counts)

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        """Replaces the bookmarks. Any thread may call it."""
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
        if ground is None:
            return NONE
        self._terrains.find_or_add(ground.terrain)
        return self._grounds.find_or_add(ground)

    def _mesh_number(self, frame: Frame) -> int:
        return NONE if frame.mesh is None else self._meshes.find_or_add(frame.mesh)

    def _packed_mesh(self, number: int) -> bytes:
        meshes = self.archive.meshes
        return pack_mesh(meshes[number], meshes[number - 1] if number else None)

    def _buildings_number(self, frame: Frame) -> int:
        if frame.ground is not None or not frame.buildings:
            return NONE
        return self._mapless_buildings.find_or_add(frame.buildings)

    def _packed_terrain(self, number: int) -> bytes:
        terrain = self.archive.terrains[number]
        if isinstance(terrain, EditedTerrain):
            previous = self._terrains.find(terrain.previous)
            if previous is not None and previous < number:
                return tables.pack_terrain_edit(terrain, previous)
        return tables.pack_terrain(terrain)

    def _ground_document(self, number: int) -> Document:
        grounds = self.archive.grounds
        terrain = self._terrains.find_or_add(grounds[number].terrain)
        return write_ground(grounds[number], terrain, grounds[number - 1] if number else None)

    def _building_changes(self, number: int) -> BuildingChanges:
        sets = self.archive.mapless_buildings
        before, after = sets[number - 1] if number else {}, sets[number]
        return write_changes(before, after, gates_among(before), gates_among(after))

    def _write(self, time: float, payloads: Sequence[Payload]) -> Sequence[Payload]:
        with self._lock:
            try:
                return payloads if self.failure else self._writer.add(time, payloads)
            except OSError as error:
                self.failure = error
                return payloads

    def _lists(self) -> dict[str, Sequence[Any]]:
        """Returns the growing lists whose new entries go into each chunk."""
        archive, timeline = self.archive, self.archive.timeline
        grounds: dict[str, Sequence[Any]] = {"grounds": archive.grounds, "terrains": archive.terrains}
        grounds["meshes"] = archive.meshes
        grounds["buildings"] = archive.mapless_buildings
        return {"units": timeline.roster, "texts": timeline.texts, "kinds": timeline.own_kinds, **grounds}

    def _mark_written(self) -> None:
        self._written = {name: len(entries) for name, entries in self._lists().items()}

    def _unwritten(self, name: str) -> Sequence[Any]:
        return self._lists()[name][self._written[name] :]

    def _unwritten_numbers(self, name: str) -> range:
        return range(self._written[name], len(self._lists()[name]))

    def _new_entries(self) -> dict[str, Any]:
        """Returns the lists of the next journal, by their keys."""
        return {
            "units": write_units(self._unwritten("units")),
            "texts": self._unwritten("texts"),
            "kinds": self._unwritten("kinds"),
            "grounds": [*map(self._ground_document, self._unwritten_numbers("grounds"))],
            "buildings": [*map(self._building_changes, self._unwritten_numbers("buildings"))],
        }


def create_file(path: Path) -> File:
    return File(path, path.open("w+b", buffering=0))


def scratch_file(name: str) -> File:
    """Returns a temporary file, which is deleted when nothing refers to it."""
    with file_errors(Path(tempfile.tempdir or "the temporary folder")):
        return File(Path(f"{name}.mcap"), tempfile.TemporaryFile(buffering=0))


def save_recording(archive: Archive, path: Output) -> None:
    """Saves a copy of an archive. The chunks are copied as they are, so it works for a run of any engine."""
    chunks = archive.chunks[:]
    with replacing(path) as partial:
        writer = BatchWriter(create_file(partial), TOPICS)
        try:
            writer.add(0, archive.opening())
            for chunk in chunks:
                writer.add(chunk.start, chunk.payloads)
            writer.add(archive.timeline.end, archive.closing())
            writer.finish()
        finally:
            writer.file.close()
    archive.saved_chunks = len(chunks)


Writer = TypeVar("Writer", bound=ChunkWriter)


@contextmanager
def writing_chunks_to(path: Output, make_writer: Callable[[File], Writer]) -> Iterator[Writer]:
    """Gives a writer whose file can be opened at any moment.

    An existing file of that name stays until the new one beside it is complete.
    """
    with file_errors(path):
        final = growing = path.resolve()
        if path.is_file() and path.stat().st_size:
            growing = unused_name(final.with_stem(f"{final.stem}.unfinished"))
            start_replacement(growing, path)
        file = create_file(growing)
    writer = make_writer(file)
    try:
        yield writer
        writer.finish()
        file.close()
        with file_errors(path):
            if growing != final:
                finish_replacement(growing, path)
    except OSError as error:
        if error is not writer.failure:
            raise
        kept = f". What fitted is in {growing.name}" if growing.is_file() and growing.stat().st_size else ""
        raise error_at(path, None, f"{(error.strerror or str(error)).lower()}{kept}") from None
    finally:
        file.close()
        if not writer.archive.chunks and growing.is_file():
            growing.unlink()
