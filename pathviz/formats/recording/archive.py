"""An archive: a timeline whose chunks stay in a file until they are looked at."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import zstandard
from cachetools import LRUCache

from pathviz import limits
from pathviz.draw.lasting import Lasting, LastingDrawings, own_batches
from pathviz.errors import error_at
from pathviz.formats.recording import tables
from pathviz.formats.recording.bundles import Bundle, unpack
from pathviz.formats.recording.container import File, Payload
from pathviz.formats.recording.documents import to_document
from pathviz.formats.recording.drawings import read_lasting
from pathviz.formats.recording.frames import SharedTables, read_frames
from pathviz.formats.recording.rows import PRESENCE, steady_units
from pathviz.formats.recording.searches import read_searches
from pathviz.records import Array
from pathviz.sim.snapshot import Snapshot
from pathviz.timeline.frames import EventLog, Frame, log_of
from pathviz.timeline.paths import PathRecord, SearchRecord
from pathviz.timeline.timeline import Bookmark, Timeline
from pathviz.world.ground import Ground, Rect, Terrain
from pathviz.world.mesh.navmesh import Navmesh

VERSION = 6
TOPICS = {
    **dict.fromkeys(("header", "journal", "bookmarks", "remarks", "trace"), "json"),
    **dict.fromkeys(
        ("terrain", "mesh", "frames", "events", "searches", "paths", "drawings", "keyframe"), "pathviz-bundle"
    ),
}
_BAD_VALUES = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
MALFORMED = (*_BAD_VALUES, msgspec.DecodeError, zstandard.ZstdError)  # what reading a damaged document may raise

Part = TypeVar("Part")
_OBJECT_BYTES = 1000  # the memory of a frame, a search or a path, apart from its arrays
_POINT_BYTES = 150  # the memory of a tuple of numbers
_NEWEST = 16  # batches of a frame; the older ones are shared with the frames before
_unpacked: LRUCache[Payload, tuple[Any, int]] = LRUCache(limits.UNPACKED_BYTES, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


@dataclass(eq=False)
class Archive:
    """A timeline and its stored chunks. Things are only added, so it can be read while it is being written."""

    path: Path
    timeline: Timeline
    header: dict[str, Any]
    grounds: list[Ground] = field(default_factory=list)
    terrains: list[Terrain] = field(default_factory=list)
    meshes: list[Navmesh] = field(default_factory=list)
    mapless_buildings: list[Mapping[str, Rect]] = field(default_factory=list)  # for frames that have no ground
    lasting_drawings: LastingDrawings = field(default_factory=LastingDrawings)
    chunks: list["StoredChunk"] = field(default_factory=list)
    bookmarks: tuple[Bookmark, ...] = ()
    saved_chunks: int = 0  # how many of its chunks the latest saved copy has
    is_complete: bool = True
    damage: str = ""  # the place and the cause, if the file has more that could not be trusted

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_whole(self) -> bool:
        """True if the timeline has all of the file, and the file was not cut off."""
        return self.is_complete and not self.damage

    @property
    def notice(self) -> str:
        """A message for the user if the file was damaged or cut off, and otherwise ""."""
        end = f"{self.timeline.end:g} s"
        if self.damage:
            return f"The recording is damaged: {self.damage}. Only what is intact is shown, up to {end}."
        return "" if self.is_complete else f"The recording was cut off, and is read as far as it goes: {end}."

    def close(self) -> None:
        """Closes its file, which deletes a temporary one, and frees what was unpacked. It cannot be read again."""
        for payload in (payload for chunk in self.chunks for payload in chunk.payloads):
            with _lock:
                _unpacked.pop(payload, None)
            if isinstance(payload.where, File):
                payload.where.close()

    def snapshot_in(self, keyframe: Bundle) -> Snapshot:
        raise ValueError("it is of another engine")

    def opening(self) -> list[Payload]:
        """Returns the messages of the file's first chunk."""
        return [as_json("header", self.header)]

    def closing(self) -> list[Payload]:
        """Returns the messages that may change at any time, such as bookmarks. The last one in a file counts."""
        return [as_json("bookmarks", self.bookmarks)]


@dataclass(frozen=True, eq=False, slots=True)
class StoredChunk:
    """A stretch of a run in a file. Each part is unpacked on first use, and kept in a shared cache."""

    archive: Archive
    start: float
    end: float
    payloads: tuple[Payload, ...]

    def has(self, topic: str) -> bool:
        return any(payload.topic == topic for payload in self.payloads)

    def frames(self) -> Sequence[Frame]:
        archive = self.archive
        grounds = archive.grounds, archive.meshes, archive.mapless_buildings
        shared = SharedTables(archive.timeline, *grounds, archive.lasting_drawings)
        return self._part("frames", lambda bundle: read_frames(bundle, self.log(), shared))

    def lasting_drawings(self) -> Sequence[Lasting]:
        return self._part("drawings", read_lasting)

    def log(self) -> EventLog:
        if not self.has("events"):
            return log_of([])
        return self._part("events", lambda bundle: tables.read_log(bundle, self.archive.timeline))

    def steady_units(self) -> Array | None:
        """Returns the ids of its units if every frame has the same ones and none is leaving. It unpacks no frame."""
        with self._reading():
            return steady_units(unpack(self._payload("frames").read(), only=PRESENCE).arrays)

    def searches(self) -> Sequence[SearchRecord]:
        archive = self.archive
        return self._part("searches", lambda bundle: read_searches(bundle, archive.grounds, archive.timeline))

    def paths(self) -> Sequence[PathRecord]:
        return self._part("paths", lambda bundle: tables.read_paths(bundle, self.archive.timeline))

    def keyframe(self) -> Snapshot:
        """Returns the state after the chunk's last frame. Only the engine that wrote it can use it."""
        return self._read("keyframe", self.archive.snapshot_in)

    def _read(self, topic: str, read: Callable[[Bundle], Part]) -> Part:
        with self._reading():
            return read(unpack(self._payload(topic).read()))

    def remember(self, topic: str, entries: Any) -> None:
        """Puts unpacked entries in the cache. They count as at most a third of it, so that three always fit."""
        size = min(_size_of(entries), limits.UNPACKED_BYTES // 3)
        with _lock:
            _unpacked[self._payload(topic)] = entries, size

    def _payload(self, topic: str) -> Payload:
        return [payload for payload in self.payloads if payload.topic == topic][-1]

    def _part(self, topic: str, read: Callable[[Bundle], Part]) -> Part:
        with _lock:
            entries: Part | None = _unpacked.get(self._payload(topic), (None, 0))[0]
        if entries is None:
            entries = self._read(topic, read)
            self.remember(topic, entries)
        return entries

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, *MALFORMED) as error:
            cause = f"the recording is damaged at {self.start:g} s, or was changed while open ({error})"
            raise error_at(self.archive.path, None, cause) from None


def _size_of(entries: Any) -> int:
    if isinstance(entries, EventLog):
        return _OBJECT_BYTES + entries.times.nbytes + entries.events.nbytes
    return sum(_OBJECT_BYTES + _array_bytes(entry) for entry in entries)


def _array_bytes(entry: Frame | PathRecord | SearchRecord | Lasting) -> int:
    if isinstance(entry, Lasting):
        grid = 0 if entry.batch.values is None else entry.batch.values.nbytes
        return entry.batch.instances.nbytes + entry.starts.nbytes + entry.ends.nbytes + grid
    if isinstance(entry, SearchRecord):
        points = len(entry.others) + len(entry.query.avoid if entry.query else ())
        points += len(entry.graph.ids) if entry.graph else 0
        return _POINT_BYTES * points + (log.events.nbytes if (log := entry.nodes or entry.graph) else 0)
    if isinstance(entry, PathRecord):
        arrays = entry.waypoints, entry.raw, entry.heights, entry.corridor
        return sum(array.nbytes for array in arrays if array is not None)
    drawn = sum(batch.instances.nbytes for batch in own_batches(entry.drawings)[-_NEWEST:])
    own = entry.units.nbytes + len(entry.units) * len(entry.values) * 8 + drawn
    own += _POINT_BYTES * (len(entry.readings) + len(entry.network))
    return own + entry.events.nbytes + _OBJECT_BYTES * 2  # its hashes and timings


def as_json(topic: str, document: Any) -> Payload:
    return Payload.of(topic, json.dumps(to_document(document), separators=(",", ":")).encode())


def header_for(timeline: Timeline) -> dict[str, Any]:
    release = "unknown"
    with suppress(PackageNotFoundError):
        release = version("pathviz")
    return {"pathviz_recording": VERSION, "engine": timeline.engine, "release": release}
