"""Writing a search as a Posthoc trace, and its map as Posthoc's grid."""

import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from pathviz.errors import file_errors
from pathviz.formats import file_kinds
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.output import Output, Target, write_bytes
from pathviz.records import NONE, Mask
from pathviz.timeline.graph_log import GraphLog
from pathviz.timeline.nodes import NodeAction, NodeLog
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.space import Space

SUFFIXES = (".json", ".yaml", ".yml")
_TYPES = {
    NodeAction.REACH: "generating",
    NodeAction.EXPAND: "expanding",
    NodeAction.CLOSE: "closing",
    NodeAction.END: "end",
}
_SQUARE = {"$": "rect", "x": "${{ $.x }}", "y": "${{ $.y }}", "width": 1, "height": 1, "fill": "${{ color[$.type] }}"}
_OPENING = {
    "version": "1.4.0",
    "views": {"main": [_SQUARE]},
    "pivot": {"x": "${{ $.x + 0.5 }}", "y": "${{ $.y + 0.5 }}", "scale": 1},
}
_GRID = FileKind("a grid", "type octile")
_GRID_KEY = "pathviz_grid"
GRAPH_KEY = "pathviz_graph"  # in the first event of a search that is not on a grid
_DOT_SHARE = 0.005  # of the width of a search on a graph
_DECIMALS = 9  # which undoes the rounding errors of converting a place there and back


def grid_beside(path: Path) -> Path:
    return path.with_name(f"{path.stem.removesuffix('.trace')}.grid")


def search_targets(path: Path) -> list[Target]:
    """Returns the files that a search is written to: the trace, and the grid beside it.

    The user did not name the grid, so an existing one is replaced only if it was written with this very trace and has
    not been changed since. The trace holds the grid's digest to tell that.
    """
    grid = grid_beside(path)
    with file_errors(grid):
        is_own_grid = path.is_file() and grid.is_file() and _trace_written_with(grid.read_bytes()).recognises(path)
    return [Target(path, file_kinds.POSTHOC_TRACE), Target(grid, _GRID if is_own_grid else None)]


def _trace_written_with(grid: bytes) -> FileKind:
    return FileKind("the trace of this grid", rf".*{_GRID_KEY}\W+{_digest(grid)}")


def _digest(grid: bytes) -> str:
    return hashlib.sha256(grid).hexdigest()[:16]


def write_search(path: Output, grid_path: Output, log: NodeLog, is_open: Mask | None) -> None:
    """Writes the trace, and the grid if `is_open` says which of the search's nodes can be entered."""
    opening = dict(_OPENING)
    if is_open is not None:
        rows = b"".join(row.tobytes() + b"\n" for row in np.where(is_open, b".", b"@"))
        grid = b"type octile\nheight %d\nwidth %d\nmap\n" % is_open.shape + rows
        write_bytes(grid_path, grid)
        opening[_GRID_KEY] = _digest(grid)
    _write(path, opening, _events(log))


def write_graph_search(path: Output, search: SearchRecord, log: GraphLog, space: Space) -> None:
    """Writes a search on a graph, seen from above, in its engine's own coordinates. `z` is a node's height."""
    radius = float(np.ptp(log.places[:, :2], axis=0).max()) * space.tile_size * _DOT_SHARE or 1
    dot = {"$": "circle", "x": "${{ $.x }}", "y": "${{ $.y }}", "radius": radius, "fill": _SQUARE["fill"]}
    pivot = {"x": dot["x"], "y": dot["y"], "scale": 1}
    _write(path, _OPENING | {"views": {"main": [dot]}, "pivot": pivot}, _graph_events(search, log, space))


def _write(path: Output, opening: dict[str, Any], listed: Iterator[dict[str, Any]]) -> None:
    events = [json.dumps(event) for event in listed]
    if path.suffix.lower() == ".json":
        text = json.dumps(opening)[:-1] + ', "events": [\n' + ",\n".join(events) + "\n]}\n"
    else:
        text = yaml.safe_dump(opening, sort_keys=False) + "events:\n" + "".join(f"  - {one}\n" for one in events)
    write_bytes(path, text.encode())


def _events(log: NodeLog) -> Iterator[dict[str, Any]]:
    rows, ids = log.events[log.events["act"] != NodeAction.OTHER].tolist(), dict[tuple[float, float], int]()

    def node(x: float, y: float) -> dict[str, Any]:
        return {"id": ids.setdefault((x, y), len(ids)), "x": _plain(x), "y": _plain(y)}

    yield {"type": "source", **node(*rows[0][1:3])}
    if log.goal is not None:  # Posthoc's goal is one node, so the node that was reached is written
        yield {"type": "destination", **node(*(rows[-1][1:3] if rows[-1][0] == NodeAction.END else log.goal[:2]))}
    for act, x, y, g, f, h, *parent in rows:
        yield {"type": _TYPES[act], **node(x, y), **_known(g=g, f=f, h=h), "pId": ids.get((parent[0], parent[1]))}


def _graph_events(search: SearchRecord, log: GraphLog, space: Space) -> Iterator[dict[str, Any]]:
    def place(x: float, y: float, height: float) -> dict[str, float]:
        first, second, up = (round(value, _DECIMALS) for value in (*space.to_world(x, y), space.up_of(height)))
        return _known(x=first, y=second, z=up)

    names = [name or str(node) for node, name in enumerate(log.ids)]
    nodes = [{"id": name, **place(*row)} for name, row in zip(names, log.places.tolist(), strict=True)]
    yield {"type": "source", **nodes[0], GRAPH_KEY: True}
    if search.goal is not None:
        yield {"type": "destination", **place(*search.goal, search.heights[1])}
    for act, node, parent, g, f, h in log.events[log.events["act"] != NodeAction.OTHER].tolist():
        parent_id = None if parent == NONE else names[parent]
        yield {"type": _TYPES[act], **nodes[node], **_known(g=g, f=f, h=h), "pId": parent_id}


def _known(**numbers: float) -> dict[str, float]:
    return {name: _plain(number) for name, number in numbers.items() if not math.isnan(number)}


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number
