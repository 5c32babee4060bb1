"""Opening a recording. Every checksum is checked at once, and frames are unpacked when they are looked at."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from pathviz import limits
from pathviz.errors import error_at, file_errors
from pathviz.formats.inputs import open_input
from pathviz.formats.recording import documents, scenarios
from pathviz.formats.recording.archive import MALFORMED, VERSION, Archive, StoredChunk
from pathviz.formats.recording.building_changes import read_changes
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
from pathviz.formats.recording.documents import number, whole
from pathviz.formats.recording.recording import Recording
from pathviz.formats.recording.tables import read_terrain, read_terrain_edit
from pathviz.formats.trace.trace import Trace
from pathviz.records import NONE
from pathviz.scenario.commands import Intervention
from pathviz.timeline.remarks import MOST_REMARKS, Remark
from pathviz.timeline.timeline import Bookmark, Hashing, Timeline, UnitInfo
from pathviz.world.ground import Ground

SUFFIX = ".mcap"
_LATEST = 1e20  # seconds


class _NewerError(Exception):
    pass


def looks_like_recording(path: Path) -> bool:
    with open_input(path) as file:
        return file.read(len(MAGIC)) == MAGIC or path.suffix.lower() == SUFFIX


def read_recording(path: Path, salvage: bool = False) -> Recording | Trace:
    """A damaged one is refused, unless `salvage` asks for the part before the damage."""
    with file_errors(path):
        return read_file(File(path, path.open("rb")), salvage)


def read_file(file: File, salvage: bool = False) -> Recording | Trace:
    path, recording, is_complete, damage = file.path, None, False, ""
    try:
        with file_errors(path):
            for batch in read_batches(file):
                recording = _take(path, recording, batch)
        is_complete = True
    except CutOffRecordingError:
        pass
    except DamageError as error:
        damage = str(error)
    except ForeignError:
        raise error_at(path, None, "this MCAP file is not a pathviz recording, or its header is damaged") from None
    except _NewerError as error:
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


def _take(path: Path, recording: Recording | Trace | None, batch: list[Payload]) -> Recording | Trace:
    try:
        if recording is None:
            recording = _begin(path, batch)
        elif any(payload.topic == "journal" for payload in batch):
            add_chunk(recording, batch)
        for payload in batch:
            if payload.topic == "bookmarks":
                recording.bookmarks = _read_bookmarks(json.loads(payload.read()))
            elif payload.topic == "remarks":
                recording.timeline.remarks += msgspec.json.decode(payload.read(), type=list[Remark])
                require(len(recording.timeline.remarks) <= MOST_REMARKS, "the number of remarks")
            elif payload.topic == "trace" and isinstance(recording, Trace):
                recording.take_facts(json.loads(payload.read()))
    except MALFORMED as error:
        place = batch[0].offset if batch else 0
        raise DamageError(f"the chunk at byte {place:,} makes no sense ({error})") from None
    return recording


def _only(batch: Sequence[Payload], topic: str) -> bytes:
    [payload] = (payload for payload in batch if payload.topic == topic)
    return payload.read()


def _begin(path: Path, batch: list[Payload]) -> Recording | Trace:
    header = json.loads(_only(batch, "header"))
    if (version := whole(header["pathviz_recording"], 1, 10**9)) > VERSION:
        raise _NewerError(version)
    if "scenario" not in header:
        rate = header["tick_rate"] and number(header["tick_rate"], 1e-6, 1e13)
        return Trace(path, Timeline(str(header["engine"]), rate), header, about=str(header["about"]), is_converted=True)
    terrain = read_terrain(unpack(_only(batch, "terrain")))
    scenario = scenarios.read_scenario(header["scenario"], terrain)
    whole(header["revision"], 0, 10**9)
    hashing = Hashing(str(header["layout"]), tuple(map(str, header["parts"])))
    timeline = Timeline(str(header["engine"]), scenario.tick_rate, hashing)
    return Recording(path, timeline, header, scenario=scenario)


def add_chunk(recording: Archive, batch: Sequence[Payload]) -> None:
    """Takes in all that its journal says is new."""
    journal, timeline = json.loads(_only(batch, "journal")), recording.timeline
    start = number(journal["start"], timeline.end if len(timeline) else -_LATEST, _LATEST)
    chunk = StoredChunk(recording, start, number(journal["end"], start, _LATEST), tuple(batch))
    counts = [whole(journal.get(topic, 0), topic == "frames", 10**7) for topic in ("frames", "searches", "paths")]
    require(journal["first"] == len(timeline), "the number of its first frame")
    require([bool(count) for count in counts] == [*map(chunk.has, ("frames", "searches", "paths"))], "a count")
    _add_grounds(recording, journal, batch)
    if chunk.has("drawings"):
        recording.lasting_drawings.store(start, float(journal["drawings_end"]), chunk.lasting_drawings)
    timeline.roster += [_read_unit(name, given) for given in journal.get("units", ()) for name in given["names"]]
    for text in journal.get("texts", ()):
        timeline.intern(str(text))
    if isinstance(recording, Recording):
        recording.interventions += [
            Intervention(whole(given["tick"], 0, 10**15), tuple(map(documents.read_command, given["commands"])))
            for given in journal.get("interventions", ())
        ]
        network = recording.scenario.network
        recording.inputs += [scenarios.read_input(given, network) for given in journal.get("inputs", ())]
    recording.chunks.append(chunk)
    timeline.seal(chunk, *counts)


def _add_grounds(recording: Archive, journal: dict[str, Any], batch: Sequence[Payload]) -> None:
    terrains, grounds, mapless = recording.terrains, recording.grounds, recording.mapless_buildings
    for bundle in (unpack(payload.read()) for payload in batch if payload.topic == "terrain"):
        terrains.append(read_terrain_edit(bundle, terrains) if "previous" in bundle.facts else read_terrain(bundle))
    for given in journal.get("grounds", ()):
        if "buildings" in given:
            grounds.append(documents.read_ground(given, terrains))
        else:
            buildings = read_changes(given, grounds[-1].buildings, grounds[-1].gates)
            grounds.append(Ground(terrains[whole(given["terrain"], 0, len(terrains) - 1)], buildings, buildings.gates))
    for given in journal.get("buildings", ()):
        mapless.append(read_changes(given, mapless[-1] if mapless else {}, {}))


def _read_unit(name: Any, given: dict[str, Any]) -> UnitInfo:
    group, kind, player, team, domain, origin = (
        str(given[key]) for key in ("group", "type", "player", "team", "domain", "origin")
    )
    figures = float(given["radius"]), None if given["speed"] is None else float(given["speed"])
    return UnitInfo(str(name), group, kind, player, team, *figures, domain, origin, dict(given.get("extras", {})))


def _read_bookmarks(given: list[Any]) -> tuple[Bookmark, ...]:
    marks = (
        Bookmark(
            number(mark["time"], -_LATEST, _LATEST),
            str(mark["note"])[: limits.NOTE_LETTERS],
            whole(mark["unit"], NONE, 2**31),
        )
        for mark in given[: limits.BOOKMARKS]
    )
    return tuple(sorted(marks))
