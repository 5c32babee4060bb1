"""Opens a Posthoc trace as a run with one frame and one search, so that every tool for searches works on it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, error_at, printable
from pathviz.formats.movingai import parse_map
from pathviz.formats.posthoc.reader import read_search
from pathviz.formats.posthoc.writer import grid_beside
from pathviz.formats.text import read_text
from pathviz.formats.trace.assembly import scratch_chunk_writer
from pathviz.formats.trace.trace import Trace
from pathviz.records import Array
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.nodes import NodeAction, NodeLog
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground, Rect

ENGINE = "Posthoc"
_MOST_MAPS, _LARGEST_MAP = 20, 4 * limits.MEGABYTE  # limits on the maps that are tried


def read_search_as_trace(path: Path, ground: Ground | None = None) -> Trace:
    """Reads a search. With no `ground`, it uses a map beside the file, if exactly one fits the search."""
    search, about = read_search(path), "One search. The Search panel steps and plays it."
    if (log := search.nodes) is None:
        assert search.graph is not None
        return _as_trace(path, search, search.graph.places[:, :2], None, about)
    node_events = log.events[log.events["act"] != NodeAction.OTHER]
    places = np.column_stack([node_events["x"], node_events["y"]])
    if ground is not None:
        check_start(path, log, ground)
    elif len(fitting := [(one, found) for one, found in _maps_beside(path) if _are_open(found, places).all()]) == 1:
        ground, about = fitting[0][1], f"{about} Its map is taken to be {printable(fitting[0][0].name)}."
    else:
        about += " To see its map, give --map FILE."
    return _as_trace(path, search, places, ground, about)


def _as_trace(path: Path, search: SearchRecord, places: Array, ground: Ground | None, about: str) -> Trace:
    trace = Trace.empty(path, timeline := Timeline(ENGINE), about)
    trace.visited = Rect(*places.min(axis=0).tolist(), *(np.ptp(places, axis=0) + 1).tolist())
    writer = scratch_chunk_writer(trace)
    timeline.searches.append(search)
    timeline.append(Frame(0, unknown_rows(0), ground, {} if ground is None else ground.buildings))
    writer.flush()
    return trace


def posthoc_search_in(content: object) -> NodeLog | None:
    """Returns the node events if the content was read from a Posthoc trace of a grid, and otherwise None."""
    timeline = content.timeline if isinstance(content, Trace) else None
    return timeline.searches[0].nodes if timeline and timeline.engine == ENGINE and len(timeline.searches) else None


def check_start(path: Path, log: NodeLog, ground: Ground) -> None:
    start = log.events[log.events["act"] != NodeAction.OTHER][0]
    if not _are_open(ground, np.array([[start.x, start.y]]))[0]:
        raise error_at(path, None, f"it starts at {start.x:g}, {start.y:g}, which is not an open tile of that map")


def _are_open(ground: Ground, places: Array) -> Array:
    tiles = places.clip(0, (ground.width - 1, ground.height - 1)).astype(int)
    return np.asarray(ground.open_to(Domain.LAND)[tiles[:, 1], tiles[:, 0]] & (np.abs(tiles - places) < 1).all(axis=1))


def _maps_beside(path: Path) -> Iterator[tuple[Path, Ground]]:
    """Yields the map that has the trace's own name or, if there is none, the other maps in its folder."""
    own = grid_beside(path)
    others = (one for one in path.parent.iterdir() if one.suffix.lower() in (".grid", ".map"))
    with suppress(OSError):
        for one in [own] if own.is_file() else islice(others, _MOST_MAPS):
            with suppress(InputError):
                if one.is_file() and (one == own or one.stat().st_size <= _LARGEST_MAP):
                    yield one, parse_map(one, read_text(one))
