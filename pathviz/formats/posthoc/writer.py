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
from pathviz.records import Mask
from pathviz.timeline.nodes import NodeAction, NodeLog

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
    opening, events = dict(_OPENING), [json.dumps(event) for event in _events(log)]
    if is_open is not None:
        rows = b"".join(row.tobytes() + b"\n" for row in np.where(is_open, b".", b"@"))
        grid = b"type octile\nheight %d\nwidth %d\nmap\n" % is_open.shape + rows
        write_bytes(grid_path, grid)
        opening[_GRID_KEY] = _digest(grid)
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
        costs = {name: _plain(cost) for name, cost in (("g", g), ("f", f), ("h", h)) if not math.isnan(cost)}
        yield {"type": _TYPES[act], **node(x, y), **costs, "pId": ids.get((parent[0], parent[1]))}


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number
