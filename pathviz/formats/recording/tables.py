"""The payloads for terrains, events and paths, and functions that the other payloads share."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pathviz import limits
from pathviz.formats.old_notes import give_old_notes_their_kinds
from pathviz.formats.recording.bundles import Bundle, as_fixed, as_tiles, pack, require
from pathviz.formats.recording.documents import number
from pathviz.formats.recording.meshes import TerrainWithPolygons
from pathviz.records import NONE, Array
from pathviz.timeline.event_kinds import kinds_of
from pathviz.timeline.frames import Event, EventLog, Frame, State, log_of
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import CHEAPEST, DEAREST, Ground, Terrain, Tile
from pathviz.world.terrain_edits import LAYERS, EditedTerrain, LayerEdit

GroundNumber = Callable[[Ground | None], int]
_EVENT_COLUMNS = Event.dtype.names or ()
_PATH_EXTRAS = {"heights": np.float64, "corridor": np.int64}  # the arrays that a path may lack


def join_point_lists(name: str, parts: Sequence[Any], width: int) -> dict[str, Array]:
    """Returns several lists of points as one array, with an array of their lengths."""
    points = np.concatenate([np.asarray(part, np.float64).reshape(-1, width) for part in parts])
    return {name: as_fixed(points).T, f"{name}.counts": np.array([len(part) for part in parts], np.int32)}


def split_by_counts(values: Any, counts: Array) -> list[Any]:
    """Splits a sequence into parts of these lengths."""
    require((counts >= 0).all() and counts.sum() == len(values), "a count")
    return [values[start:end] for start, end in pairwise([0, *counts.cumsum().tolist()])]


def split_point_lists(bundle: Bundle, name: str, width: int) -> list[Array]:
    """Returns the lists of points that `join_point_lists` joined."""
    return split_by_counts(as_tiles(bundle.arrays[name]).reshape(width, -1).T, bundle.arrays[f"{name}.counts"])


def require_indices(indices: Array, count: int, what: str, lowest: int = NONE) -> None:
    require(lowest <= indices.min(initial=lowest) and indices.max(initial=lowest - 1) < count, what)


def pack_terrain(terrain: Terrain) -> bytes:
    levels = {} if terrain.levels is None else {"levels": terrain.levels}
    costs = {} if terrain.costs is None else {"costs": terrain.costs}
    return pack({"tiles": terrain.tiles, **levels, **costs}, height_step=terrain.height_step)


def read_terrain(bundle: Bundle) -> Terrain:
    tiles, levels = bundle.arrays["tiles"], bundle.arrays.get("levels")
    require(tiles.ndim == 2 and 0 < min(tiles.shape) <= max(tiles.shape) <= limits.MAP_SIDE, "the map's size")
    require(tiles.dtype == np.uint8 and tiles.max() < len(Tile), "a tile")
    require(levels is None or (levels.shape == tiles.shape and levels.dtype == np.uint8), "a height")
    if (costs := bundle.arrays.get("costs")) is not None:
        require(costs.shape == tiles.shape and CHEAPEST <= costs.min() <= costs.max() <= DEAREST, "a tile's cost")
    step = number(bundle.facts["height_step"], 0, 1e13)
    if "corners" not in bundle.arrays:
        return Terrain(tiles, levels, step, costs)
    corners, counts = bundle.arrays["corners"].reshape(-1, 2), bundle.arrays["counts"].astype(np.int64)
    return TerrainWithPolygons(tiles, levels, step, corners=corners, counts=counts)


def pack_terrain_edit(terrain: EditedTerrain, previous: int) -> bytes:
    """Packs only the edited tiles. `previous` is the number of the terrain before the edit."""
    places = {f"{name}.places": edit.places for name, edit in terrain.edits.items()}
    return pack(places | {name: edit.values for name, edit in terrain.edits.items()}, previous=previous)


def read_terrain_edit(bundle: Bundle, terrains: Sequence[Terrain]) -> Terrain:
    previous, arrays = terrains[number(bundle.facts["previous"], 0, len(terrains) - 1)], bundle.arrays
    height, width = previous.shape if isinstance(previous, EditedTerrain) else previous.tiles.shape
    edits = {name: LayerEdit(arrays[f"{name}.places"], arrays[name]) for name in LAYERS if name in arrays}
    ranges = {"tiles": (0, len(Tile) - 1), "levels": (0, 255), "costs": (CHEAPEST, DEAREST)}
    for name, (places, values) in edits.items():
        require(places.dtype == np.int32 and places.ndim == 1 and places.shape == values.shape, "an edit's size")
        require_indices(places, width * height, "an edited tile", 0)
        lowest, highest = ranges[name]
        require(values.dtype == np.uint8 and lowest <= values.min() <= values.max() <= highest, "an edited value")
    return EditedTerrain(previous, edits)


def pack_log(frames: Sequence[Frame]) -> bytes:
    times, events = log_of(frames)
    return pack({"time": times, **{name: events[name] for name in _EVENT_COLUMNS}})


def read_log(bundle: Bundle, timeline: Timeline) -> EventLog:
    events = Event.table(len(bundle.arrays["time"]))
    for name in _EVENT_COLUMNS:
        events[name] = bundle.arrays[name]
    units = len(timeline.roster)
    for name, count in {"unit": units, "other": units, "why": len(timeline.texts)}.items():
        require_indices(events[name], count, f"an event's {name}")
    require_indices(events["state"], len(State), "an event's state", 0)
    require(np.isin(events["kind"], [*kinds_of(timeline).values()]), "an event's kind")
    give_old_notes_their_kinds(timeline, events)
    return EventLog(bundle.arrays["time"], events)


def pack_paths(paths: Sequence[PathRecord]) -> bytes:
    own = {"time": np.array([path.time for path in paths], float), "search": np.array([path.search for path in paths])}
    lines = (join_point_lists(name, [getattr(path, name) for path in paths], 2) for name in ("waypoints", "raw"))
    for name, kind in _PATH_EXTRAS.items():
        if any(getattr(path, name) is not None for path in paths):
            lists = [np.zeros(0, kind) if (given := getattr(path, name)) is None else given for path in paths]
            own |= {name: np.concatenate(lists), f"{name}.counts": np.array([*map(len, lists)], np.int32)}
    if any(path.is_partial for path in paths):
        own["partial"] = np.array([path.is_partial for path in paths], np.uint8)
    return pack(own | next(lines) | next(lines))


def read_paths(bundle: Bundle, timeline: Timeline) -> list[PathRecord]:
    times, searches = bundle.arrays["time"], bundle.arrays["search"]
    require_indices(searches, len(timeline.searches), "a path's search")
    require(bundle.arrays["waypoints.counts"] > 0, "a path's length")
    lines = (split_point_lists(bundle, name, 2) for name in ("waypoints", "raw"))
    extras = [_optional_lists(bundle, name, len(times)) for name in _PATH_EXTRAS]
    require(~np.isinf(bundle.arrays.get("heights", 0)), "a path's height")
    are_partial = (bundle.arrays.get("partial", np.zeros(len(times))) != 0).tolist()
    columns = times.tolist(), *lines, searches.tolist(), *extras, are_partial
    paths = [PathRecord(*fields) for fields in zip(*columns, strict=True)]
    require(all(path.heights is None or len(path.heights) == len(path.waypoints) for path in paths), "a path's height")
    return paths


def _optional_lists(bundle: Bundle, name: str, count: int) -> list[Array | None]:
    if name not in bundle.arrays:
        return [None] * count
    lists = split_by_counts(bundle.arrays[name].astype(_PATH_EXTRAS[name]).ravel(), bundle.arrays[f"{name}.counts"])
    return [values if len(values) else None for values in lists]
