"""The debug primitives of a trace as it is read. Those of one frame that are alike are drawn in one call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from pathviz import limits
from pathviz.draw.batches import Batch, Shape
from pathviz.draw.colors import VIRIDIS, WHITE, rgba
from pathviz.draw.lasting import SAME_TIME, LastingDrawings, with_lasting
from pathviz.draw.primitives import DEFAULT_LAYER, Draw, batches_of
from pathviz.errors import quoted
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.places import Places
from pathviz.records import Floats
from pathviz.world.ground import Terrain
from pathviz.world.mesh.navmesh import Navmesh

SHAPES = {  # each shape's required keys and optional keys
    "line": (("start", "end"), ("width",)),
    "arrow": (("start", "end"), ("width", "head")),
    "polyline": (("points",), ("width", "closed")),
    "polygon": (("points",), ()),
    "circle": (("at", "radius"), ("fill", "width")),
    "rectangle": (("rect",), ("fill", "width")),
    "grid": (("values", "rect"), ("low", "high", "alpha")),
    "box": (("rect", "height"), ()),
    "sphere": (("at", "radius"), ()),
    "cylinder": (("at", "radius", "height"), ()),
    "text": (("at", "text"), ("size",)),
    "screen_text": (("at", "text"), ("size",)),
}
_DRAWN_SINGLY = ("polyline", "polygon", "grid")  # their arguments differ in size
_PIXELS = {"width": (0, 100), "head": (0, 100), "size": (4, 100)}
_MOST_LETTERS, _MOST_COLORS = 300, 1000


class _DrawCallKey(NamedTuple):
    shape: str
    until: float
    options: tuple[tuple[str, Any], ...]


class TraceDrawings:
    def __init__(self, places: Places, lasting: LastingDrawings) -> None:
        self._places, self._lasting = places, lasting
        self._new: defaultdict[_DrawCallKey, list[tuple[Any, ...]]] = defaultdict(list)
        self._colors: dict[str, Any] = {}
        self._count = 0

    def add(self, line: TraceLine, time: float) -> None:
        shape = line.choice("shape", SHAPES)
        needed, optional = SHAPES[shape]
        options = [(key, _option(line, key)) for key in (*optional, "on_top") if key in line]
        until = time + line.real("seconds", 0, low=0)
        arguments = (*(self._argument(line, shape, key) for key in needed), self._color(line, shape))
        if self._count == limits.TRACE_DRAWINGS:
            raise line.error(f"one frame has over {limits.TRACE_DRAWINGS:,} primitives, which is the limit")
        self._new[_DrawCallKey(shape, until, (*options, ("layer", line.text("layer", DEFAULT_LAYER))))].append(
            arguments
        )
        self._count += 1

    def _argument(self, line: TraceLine, shape: str, key: str) -> Any:
        places = self._places
        match key:
            case "text":
                return line.text(key)[:_MOST_LETTERS]
            case "values":
                return line.grid(key)[:: -1 if places.space.flip else 1]
            case "rect" if shape == "grid" and key not in line:
                rows, columns = len(line.items("values")), len(line.items("values")[0])
                return 0, places.space.rows - rows if places.space.flip else 0, columns, rows
            case "rect":
                return places.rect(line, key)
            case "radius" | "height":
                return places.length(line, key, 1 if key == "height" else None)
            case "points":
                return places.points(line.table_of(key, line.items(key), 2, 3))
        return line.point(key) if shape == "screen_text" else (*places.point(line, key), places.height(line, key))

    def _color(self, line: TraceLine, shape: str) -> Any:
        given = line.data["color"] if "color" in line else VIRIDIS if shape == "grid" else WHITE
        if (name := f"{shape == 'grid'} {given}") not in self._colors:
            self._colors = self._colors if len(self._colors) < _MOST_COLORS else {}
            try:
                table = np.nan_to_num(rgba(given))
                self._colors[name] = table if shape == "grid" else table.reshape(4)
            except (ValueError, TypeError, LookupError, OverflowError):
                kinds = 'a CSS name, "#rrggbb", "#rrggbbaa", or 3 or 4 numbers from 0 to 1'
                raise line.error(f"the color {quoted(given)} should be {kinds}") from None
        return self._colors[name]

    def snapshot(
        self, time: float, terrain: Terrain | None, mesh: Navmesh | None = None
    ) -> tuple[Sequence[Batch], int]:
        """Returns the batches that show in this frame, and the memory of the new ones, counted in unit rows."""
        own, weight = [], 0
        for kind, calls in self._new.items():
            for batch in _batches_of(kind, calls, terrain, mesh):
                weight += 1 + len(batch.instances) + (0 if batch.values is None else batch.values.size // 16)
                if kind.until > time + SAME_TIME:
                    self._lasting.add(batch, time, kind.until)
                else:
                    own.append(batch)
        self._new, self._count = defaultdict(list), 0
        return with_lasting(self._lasting, time, tuple(own)), weight


def _option(line: TraceLine, key: str) -> float:
    if key in ("fill", "closed", "on_top"):
        return line.flag(key)
    low, high = _PIXELS.get(key, (0, 1) if key == "alpha" else (-np.inf, np.inf))
    return min(max(line.real(key), low), high)


def _batches_of(
    kind: _DrawCallKey, calls: list[tuple[Any, ...]], terrain: Terrain | None, mesh: Navmesh | None
) -> list[Batch]:
    draw, keys = Draw(mesh), (*SHAPES[kind.shape][0], "color")
    for given in calls if kind.shape in _DRAWN_SINGLY else [tuple(map(np.array, zip(*calls, strict=True)))]:
        is_place = (key in ("start", "end", "at", "points") and kind.shape != "screen_text" for key in keys)
        arguments = [_above_ground(one, terrain) if lift else one for one, lift in zip(given, is_place, strict=True)]
        getattr(draw, kind.shape)(*arguments, **dict(kind.options))
    if kind.shape not in ("polyline", "polygon"):
        return batches_of(draw)
    by_shape = groupby(sorted(batches_of(draw), key=lambda one: one.shape is Shape.SEGMENT), lambda one: one.shape)
    alike = [list(batches) for _, batches in by_shape]
    return [replace(batches[0], instances=np.concatenate([one.instances for one in batches])) for batches in alike]


def _above_ground(points: Floats, terrain: Terrain | None) -> Floats:
    """Converts heights from a trace's, which are above the floor, to a primitive's, which are above the ground."""
    x, y, up = points.T
    return np.column_stack([x, y, up - (0 if terrain is None else terrain.height_at(x, y))])
