"""The frames of a chunk, as a payload."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import convert, to_builtins

from pathviz.draw.lasting import LastingDrawings, own_batches, with_lasting
from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.drawings import decode_drawings, encode_drawings
from pathviz.formats.recording.rows import decode_rows, encode_rows
from pathviz.formats.recording.tables import GroundNumber, cut, require_indices
from pathviz.records import NONE, Array
from pathviz.timeline.frames import EventLog, Frame, GameValue, State
from pathviz.timeline.network import NetworkEvent
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Rect


class Shared(NamedTuple):
    """What the frames of all chunks refer to."""

    timeline: Timeline
    grounds: Sequence[Ground]
    mapless_buildings: Sequence[Mapping[str, Rect]]
    lasting_drawings: LastingDrawings


def pack_frames(
    frames: Sequence[Frame], ground_number: GroundNumber, buildings_number: Callable[[Frame], int]
) -> bytes:
    arrays: dict[str, Array] = {
        "frame.time": np.array([frame.time for frame in frames], np.float64),
        "frame.ground": np.array([ground_number(frame.ground) for frame in frames], np.int32),
        "frame.events": np.array([len(frame.events) for frame in frames], np.int32),
    }
    if max(mapless := [*map(buildings_number, frames)]) != NONE:
        arrays["frame.buildings"] = np.array(mapless, np.int32)
    if frames[0].hashes is not None:
        arrays["frame.hashes"] = np.array([frame.hashes for frame in frames], np.uint64).T
    stages = list(dict.fromkeys(stage for frame in frames for stage in frame.timings))
    spent = np.array([[frame.timings.get(stage, 0) for frame in frames] for stage in stages]).reshape(-1, len(frames))
    arrays["frame.microseconds"] = np.rint(spent * 1000).clip(0, 2**32 - 1).astype(np.uint32)
    arrays |= {f"value.{name}": np.concatenate([frame.values[name] for frame in frames]) for name in frames[0].values}
    drawn, drawings = encode_drawings([own_batches(frame.drawings) for frame in frames])
    facts = {
        "gaps": [number for number, frame in enumerate(frames) if frame.follows_gap],
        "readings": [frame.readings for frame in frames] if any(frame.readings for frame in frames) else [],
        "network": to_builtins({str(i): frame.network for i, frame in enumerate(frames) if frame.network}),
        "drawings": drawings,
    }
    given = {name: fact for name, fact in facts.items() if fact}
    return pack(arrays | drawn | encode_rows([frame.units for frame in frames]), stages=stages, **given)


def read_frames(bundle: Bundle, log: EventLog, shared: Shared) -> list[Frame]:
    (arrays, facts), timeline, grounds = bundle, shared.timeline, shared.grounds
    times, rows = arrays["frame.time"].tolist(), decode_rows(arrays, len(arrays["frame.time"]))
    _check_rows(arrays, rows, timeline)
    require_indices(arrays["frame.ground"], len(grounds), "a ground")
    hashes = np.ascontiguousarray(arrays["frame.hashes"].T) if timeline.hashing else [None] * len(times)
    events, sizes = cut(log.events, arrays["frame.events"]), np.array([len(units) for units in rows])
    values = {name[6:]: cut(array, sizes) for name, array in arrays.items() if name.startswith("value.")}
    stages, spent = [*map(str, facts["stages"])], (arrays["frame.microseconds"].T / 1000).tolist()
    drawings = decode_drawings(arrays, facts["drawings"]) if "drawings" in facts else [()] * len(times)
    readings, gaps = facts.get("readings", [()] * len(times)), set(facts.get("gaps", ()))
    network = convert(facts.get("network", {}), dict[str, tuple[NetworkEvent, ...]])
    frames, mapless = [], _mapless_buildings(bundle, shared.mapless_buildings)
    for i, number_of_ground in enumerate(arrays["frame.ground"].tolist()):
        ground = None if number_of_ground == NONE else grounds[number_of_ground]
        frames.append(
            Frame(
                *(times[i], rows[i], ground, mapless[i] if ground is None else ground.buildings, events[i]),
                values={name: columns[i] for name, columns in values.items()},
                follows_gap=i in gaps,
                hashes=hashes[i],
                timings=dict(zip(stages, spent[i], strict=True)) if any(spent[i]) else {},
                drawings=with_lasting(shared.lasting_drawings, times[i], drawings[i]),
                readings=tuple(_reading(*given) for given in readings[i]),
                network=network.get(str(i), ()),
            )
        )
    return frames


def _mapless_buildings(bundle: Bundle, known: Sequence[Mapping[str, Rect]]) -> list[Mapping[str, Rect]]:
    """Returns the buildings that each frame has if it has no ground."""
    standing: Mapping[str, Rect] = {}
    if (numbers := bundle.arrays.get("frame.buildings")) is not None:
        require_indices(numbers, len(known), "a set of buildings")
        return [standing if number == NONE else known[number] for number in numbers.tolist()]
    buildings = []
    for frame in range(len(bundle.arrays["frame.time"])):  # format 1 lists them whole, at each frame that changes them
        if (listed := bundle.facts.get("buildings", {}).get(str(frame))) is not None:
            standing = {name: Rect(*map(float, rect)) for name, rect in listed.items()}
        buildings.append(standing)
    return buildings


def _check_rows(arrays: Mapping[str, Array], rows: Sequence[Array], timeline: Timeline) -> None:
    require_indices(arrays["id"], len(timeline.roster), "a unit", 0)
    require(not timeline.hashing or len(arrays["frame.hashes"]) == len(timeline.hashing.parts), "the number of hashes")
    counts = {"blocked_by": len(timeline.roster), "target": len(timeline.roster), "state": len(State)}
    for name, count in (counts | {"why": len(timeline.texts), "path": len(timeline.paths)}).items():
        differing = rows if f"{name}.flips" in arrays or "present" in arrays else rows[:1]
        lowest = 0 if name == "state" else NONE
        require_indices(np.concatenate([units[name] for units in differing]), count, name, lowest)


def _reading(time: float, name: str, value: Any, is_hash: bool) -> GameValue:
    return GameValue(float(time), str(name), value if isinstance(value, int | float) else str(value), bool(is_hash))
