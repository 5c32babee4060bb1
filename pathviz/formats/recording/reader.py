"""Opening a recording. Every checksum is checked at once, and frames are unpacked when they are looked at."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, convert

from pathviz import limits
from pathviz.errors import InputError, error_at, file_errors
from pathviz.formats.inputs import open_input
from pathviz.formats.recording import scenarios
from pathviz.formats.recording.archive import MALFORMED, VERSION, Archive, StoredChunk
from pathviz.formats.recording.bundles import require, unpack
from pathviz.formats.recording.container import (
    MAGIC,
    CutOffRecordingError,
    DamageError,
    File,
    ForeignError,
    Payload,
    read_batches,
)
from pathviz.formats.recording.documents import read_fields
from pathviz.formats.recording.journal import ChunkJournal, FrameTime, read_changes, read_ground, read_units
from pathviz.formats.recording.meshes import read_mesh
from pathviz.formats.recording.recording import Recording
from pathviz.formats.recording.tables import read_terrain, read_terrain_edit
from pathviz.formats.trace.trace import Trace
from pathviz.records import NONE
from pathviz.scenario.commands import Intervention
from pathviz.timeline.event_kinds import FIRST_OWN_KIND, kind_of_note
from pathviz.timeline.remarks import MOST_REMARKS, Remark
from pathviz.timeline.timeline import SOFT, Bookmark, Hashing, Timeline
from pathviz.world.buildings import gates_among

SUFFIX = ".mcap"


class _NewerFormatError(Exception):
    """The message is the number of the file's format."""


class _FormatVersion(Struct):
    pathviz_recording: Annotated[int, Meta(ge=1, le=10**9)]


class _RunHeader(Struct):
    """The header of a run of our engine, apart from its scenario."""

    engine: str
    revision: Annotated[int, Meta(ge=0, le=10**9)]
    layout: str
    parts: tuple[str, ...]


class _TraceHeader(Struct):
    engine: str
    tick_rate: Annotated[int, Meta(ge=0, le=10**13)] | Annotated[float, Meta(ge=1e-6, le=1e13)] | None
    about: str


class _StoredBookmark(Struct):
    time: FrameTime
    note: str
    unit: Annotated[int, Meta(ge=NONE, le=2**31)]


def looks_like_recording(path: Path) -> bool:
    with open_input(path) as file:
        return file.read(len(MAGIC)) == MAGIC or path.suffix.lower() == SUFFIX


def read_recording(path: Path, salvage: bool = False) -> Recording | Trace:
    """Opens a recording. A damaged one is refused, unless `salvage` asks for the part before the damage."""
    with file_errors(path):
        file = File(path, path.open("rb"))
    try:
        with file_errors(path):
            return read_file(file, salvage)
    except InputError:
        file.close()  # or on Windows it could not be replaced while the error is kept
        raise


def read_file(file: File, salvage: bool = False) -> Recording | Trace:
    path, recording, is_complete, damage = file.path, None, False, ""
    try:
        with file_errors(path):
            for batch in read_batches(file):
                recording = _add_batch(path, recording, batch)
        is_complete = True
    except CutOffRecordingError:
        pass
    except DamageError as error:
        damage = str(error)
    except ForeignError:
        raise error_at(path, None, "this MCAP file is not a pathviz recording, or its header is damaged") from None
    except _NewerFormatError as error:
        raise error_at(
            path, None, f"this is format {error}, from a newer pathviz; this one reads format {VERSION}"
        ) from None
    if recording is None or not recording.chunks:
        raise error_at(
            path, None, f"the recording is damaged: {damage}" if damage else "the recording ends before its first frame"
        )
    if damage and not salvage:
        intact = f"The window opens and saves the part that is intact, up to {recording.timeline.end:g} s."
        raise error_at(path, None, f"the recording is damaged: {damage}. {intact}")
    recording.is_complete, recording.damage = is_complete, damage
    return recording


def _add_batch(path: Path, recording: Recording | Trace | None, batch: list[Payload]) -> Recording | Trace:
    try:
        if recording is None:
            recording = _read_header(path, batch)
        elif any(payload.topic == "journal" for payload in batch):
            add_chunk(recording, batch)
        for payload in batch:
            if payload.topic == "bookmarks":
                recording.bookmarks = _read_bookmarks(payload.read())
            elif payload.topic == "remarks":
                recording.timeline.remarks += msgspec.json.decode(payload.read(), type=list[Remark])
                require(len(recording.timeline.remarks) <= MOST_REMARKS, "the number of remarks")
            elif payload.topic == "trace" and isinstance(recording, Trace):
                recording.take_facts(json.loads(payload.read()))
    except MALFORMED as error:
        place = batch[0].offset if batch else 0
        raise DamageError(f"the chunk at byte {place:,} makes no sense ({error})") from None
    return recording


def _payload_of(batch: Sequence[Payload], topic: str) -> bytes:
    [payload] = (payload for payload in batch if payload.topic == topic)
    return payload.read()


def _read_header(path: Path, batch: list[Payload]) -> Recording | Trace:
    header = json.loads(_payload_of(batch, "header"))
    if (version := convert(header, _FormatVersion).pathviz_recording) > VERSION:
        raise _NewerFormatError(version)
    if "scenario" not in header:
        trace = convert(header, _TraceHeader)
        return Trace(path, Timeline(trace.engine, trace.tick_rate), header, about=trace.about, is_converted=True)
    run = convert(header, _RunHeader)
    scenario = scenarios.read_scenario(header["scenario"], read_terrain(unpack(_payload_of(batch, "terrain"))))
    timeline = Timeline(run.engine, scenario.tick_rate, Hashing(run.layout, run.parts))
    timeline.collision = SOFT if scenario.has_soft_collision else ""
    return Recording(path, timeline, header, scenario=scenario)


def add_chunk(recording: Archive, batch: Sequence[Payload]) -> None:
    """Adds a chunk to the recording, with everything that the chunk's journal lists as new."""
    journal, timeline = convert(json.loads(_payload_of(batch, "journal")), ChunkJournal), recording.timeline
    chunk = StoredChunk(recording, journal.start, journal.end, tuple(batch))
    counts = {"frames": journal.frames, "searches": journal.searches, "paths": journal.paths}
    require(journal.start <= journal.end and (not len(timeline) or timeline.end <= journal.start), "a time")
    require(journal.first == len(timeline), "the number of its first frame")
    require(journal.frames and all(bool(count) == chunk.has(topic) for topic, count in counts.items()), "a count")
    _add_grounds(recording, journal, batch)
    if chunk.has("drawings"):
        recording.lasting_drawings.store(journal.start, convert(journal.drawings_end, float), chunk.lasting_drawings)
    for units in journal.units:
        timeline.roster += read_units(units)
    for text in journal.texts:
        timeline.intern(text)
    for number, name in enumerate(journal.kinds, FIRST_OWN_KIND + len(timeline.own_kinds)):
        require(kind_of_note(timeline, name) == number, "a kind of event")
    if isinstance(recording, Recording):
        recording.interventions += [read_fields(Intervention, document) for document in journal.interventions]
        recording.inputs += [scenarios.read_input(document, recording.scenario.network) for document in journal.inputs]
    recording.chunks.append(chunk)
    timeline.seal(chunk, **counts)


def _add_grounds(recording: Archive, journal: ChunkJournal, batch: Sequence[Payload]) -> None:
    terrains, grounds, mapless = recording.terrains, recording.grounds, recording.mapless_buildings
    for bundle in (unpack(payload.read()) for payload in batch if payload.topic == "terrain"):
        terrains.append(read_terrain_edit(bundle, terrains) if "previous" in bundle.facts else read_terrain(bundle))
    for document in journal.grounds:
        grounds.append(read_ground(document, terrains, grounds))
    for changes in journal.buildings:
        before = mapless[-1] if mapless else {}
        mapless.append(read_changes(changes, before, gates_among(before)))
    for bundle in (unpack(payload.read()) for payload in batch if payload.topic == "mesh"):
        recording.meshes.append(read_mesh(bundle, recording.meshes))


def _read_bookmarks(text: bytes) -> tuple[Bookmark, ...]:
    marks = convert(json.loads(text)[: limits.BOOKMARKS], list[_StoredBookmark])
    return tuple(sorted(Bookmark(mark.time, mark.note[: limits.NOTE_LETTERS], mark.unit) for mark in marks))
