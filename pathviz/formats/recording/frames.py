"""The frames of a chunk, as a payload."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct, convert

from pathviz.draw.lasting import LastingDrawings, own_batches, with_lasting
from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.documents import to_document
from pathviz.formats.recording.drawings import BatchFacts, decode_drawings, encode_drawings
from pathviz.formats.recording.meshes import TerrainWithPolygons
from pathviz.formats.recording.rows import decode_rows, encode_rows
from pathviz.formats.recording.tables import GroundNumber, require_indices, split_by_counts
from pathviz.records import NONE, Array
from pathviz.timeline.frames import NO_NEIGHBOURS, EventLog, Frame, GameValue, State
from pathviz.timeline.network import NetworkEvent
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Rect
from pathviz.world.mesh.navmesh import Navmesh


class SharedTables(NamedTuple):
    """The tables that the frames of every chunk refer to by number."""

    timeline: Timeline
    grounds: Sequence[Ground]
    meshes: Sequence[Navmesh]
    mapless_buildings: Sequence[Mapping[str, Rect]]
    lasting_drawings: LastingDrawings


class _FrameFacts(Struct, omit_defaults=True):
    """The parts of the frames that are not arrays. A dict's keys are the frames' numbers in the chunk."""

    stages: list[str]
    gaps: list[int] = []
    readings: list[list[tuple[float, str, bool | int | float | str, bool]]] = []  # each frame's `GameValue`s
    network: dict[str, tuple[NetworkEvent, ...]] = {}
    drawings: list[BatchFacts] = []
    buildings: dict[str, dict[str, Rect]] = {}  # only in format 1, which lists them whole whenever they change


def pack_frames(
    frames: Sequence[Frame],
    ground_number: GroundNumber,
    mesh_number: Callable[[Frame], int],
    buildings_number: Callable[[Frame], int],
) -> bytes:
    arrays: dict[str, Array] = {
        "frame.time": np.array([frame.time for frame in frames], np.float64),
        "frame.ground": np.array([ground_number(frame.ground) for frame in frames], np.int32),
        "frame.events": np.array([len(frame.events) for frame in frames], np.int32),
    }
    for name, number_of in {"frame.mesh": mesh_number, "frame.buildings": buildings_number}.items():
        if max(numbers := [*map(number_of, frames)]) != NONE:
            arrays[name] = np.array(numbers, np.int32)
    if any(len(frame.neighbours) for frame in frames):
        arrays["frame.neighbours"] = np.array([len(frame.neighbours) for frame in frames], np.int32)
        arrays["neighbours"] = np.concatenate([frame.neighbours for frame in frames]).T
    if frames[0].hashes is not None:
        arrays["frame.hashes"] = np.array([frame.hashes for frame in frames], np.uint64).T
    stages = list(dict.fromkeys(stage for frame in frames for stage in frame.timings))
    spent = np.array([[frame.timings.get(stage, 0) for frame in frames] for stage in stages]).reshape(-1, len(frames))
    arrays["frame.microseconds"] = np.rint(spent * 1000).clip(0, 2**32 - 1).astype(np.uint32)
    arrays |= {f"value.{name}": np.concatenate([frame.values[name] for frame in frames]) for name in frames[0].values}
    drawn, drawings = encode_drawings([own_batches(frame.drawings) for frame in frames])
    facts = _FrameFacts(
        stages,
        gaps=[number for number, frame in enumerate(frames) if frame.follows_gap],
        readings=[[*frame.readings] for frame in frames] if any(frame.readings for frame in frames) else [],
        network={str(number): frame.network for number, frame in enumerate(frames) if frame.network},
        drawings=drawings,
    )
    return pack(arrays | drawn | encode_rows([frame.units for frame in frames]), **to_document(facts))


def read_frames(bundle: Bundle, log: EventLog, shared: SharedTables) -> list[Frame]:
    arrays, facts = bundle.arrays, convert(bundle.facts, _FrameFacts)
    timeline, grounds = shared.timeline, shared.grounds
    times, rows = arrays["frame.time"].tolist(), decode_rows(arrays, len(arrays["frame.time"]))
    _check_rows(arrays, rows, timeline)
    require_indices(arrays["frame.ground"], len(grounds), "a ground")
    require_indices(meshes := arrays.get("frame.mesh", np.full(len(times), NONE)), len(shared.meshes), "a mesh")
    hashes = np.ascontiguousarray(arrays["frame.hashes"].T) if timeline.hashing else [None] * len(times)
    events, sizes = split_by_counts(log.events, arrays["frame.events"]), np.array([len(units) for units in rows])
    values = {name[6:]: split_by_counts(array, sizes) for name, array in arrays.items() if name.startswith("value.")}
    spent = (arrays["frame.microseconds"].T / 1000).tolist()
    drawings = decode_drawings(arrays, facts.drawings) if facts.drawings else [()] * len(times)
    game_values, gaps = facts.readings or [[]] * len(times), set(facts.gaps)
    neighbours = _neighbours(arrays, len(timeline.roster))
    frames, mapless = [], _mapless_buildings(arrays, facts, shared.mapless_buildings)
    for i, number_of_ground in enumerate(arrays["frame.ground"].tolist()):
        ground = None if number_of_ground == NONE else grounds[number_of_ground]
        buildings = mapless[i] if ground is None else ground.buildings
        mesh = None if meshes[i] == NONE else shared.meshes[meshes[i]]
        if ground is not None and isinstance(ground.terrain, TerrainWithPolygons):
            mesh, ground = ground.terrain.mesh, None
        frames.append(
            Frame(
                *(times[i], rows[i], ground, buildings, events[i]),
                values={name: columns[i] for name, columns in values.items()},
                follows_gap=i in gaps,
                hashes=hashes[i],
                timings=dict(zip(facts.stages, spent[i], strict=True)) if any(spent[i]) else {},
                drawings=with_lasting(shared.lasting_drawings, times[i], drawings[i]),
                readings=tuple(GameValue(*stored) for stored in game_values[i]),
                network=facts.network.get(str(i), ()),
                mesh=mesh,
                neighbours=neighbours[i],
            )
        )
    return frames


def _neighbours(arrays: Mapping[str, Array], units: int) -> Sequence[Array]:
    if "neighbours" not in arrays:
        return [NO_NEIGHBOURS] * len(arrays["frame.time"])
    require(arrays["neighbours"].shape[:-1] == (2,) and arrays["neighbours"].dtype.kind == "i", "the neighbours")
    require_indices(arrays["neighbours"], units, "a neighbour", 0)
    return split_by_counts(np.ascontiguousarray(arrays["neighbours"].T), arrays["frame.neighbours"])


def _mapless_buildings(
    arrays: Mapping[str, Array], facts: _FrameFacts, known: Sequence[Mapping[str, Rect]]
) -> list[Mapping[str, Rect]]:
    """Returns the buildings that each frame has if it has no ground."""
    standing: Mapping[str, Rect] = {}
    if (numbers := arrays.get("frame.buildings")) is not None:
        require_indices(numbers, len(known), "a set of buildings")
        return [standing if number == NONE else known[number] for number in numbers.tolist()]
    buildings = []
    for frame in range(len(arrays["frame.time"])):
        standing = facts.buildings.get(str(frame), standing)
        buildings.append(standing)
    return buildings


def _check_rows(arrays: Mapping[str, Array], rows: Sequence[Array], timeline: Timeline) -> None:
    require_indices(arrays["id"], len(timeline.roster), "a unit", 0)
    require(not timeline.hashing or len(arrays["frame.hashes"]) == len(timeline.hashing.parts), "the number of hashes")
    counts = {"blocked_by": len(timeline.roster), "target": len(timeline.roster), "state": len(State)}
    counts |= {"why": len(timeline.texts), "settings": len(timeline.texts), "path": len(timeline.paths)}
    for name, count in counts.items():
        differing = rows if f"{name}.flips" in arrays or "present" in arrays else rows[:1]
        lowest = 0 if name == "state" else NONE
        require_indices(np.concatenate([units[name] for units in differing]), count, name, lowest)
