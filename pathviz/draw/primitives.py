"""The drawing API. The built-in overlays use it and nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import mapbox_earcut
import numpy as np
from numpy.typing import ArrayLike

from pathviz.draw.batches import COLOR, EXTRA, FIRST, SECOND, Batch, Shape, pack
from pathviz.draw.colors import VIRIDIS, WHITE, Color, rgba
from pathviz.records import Array
from pathviz.world.mesh.navmesh import Navmesh, with_heights

DEFAULT_LAYER = "debug"


class Style(TypedDict, total=False):
    layer: str  # a name by which the window shows and hides it
    ticks: int  # how many ticks it stays for; 1 unless given
    on_top: bool  # True: always seen. False: hidden by what is in front of it, which is the default for solids


class Draw:
    """Collects debug primitives.

    A point is `(x, y)` in tiles, lying on the ground, or `(x, y, z)`, that far above it. Any point, size or colour may
    be an array of them, and then the call draws many shapes in one batch. Line widths and text sizes are in pixels.

    On a navmesh, z is the point's own height, and a point without one lies on the lowest floor.
    """

    def __init__(self, mesh: Navmesh | None = None) -> None:
        self._mesh = mesh
        self._batches: list[Batch] = []
        self._tick = 0

    def line(
        self, start: ArrayLike, end: ArrayLike, color: Color = WHITE, *, width: ArrayLike = 1.5, **style: Unpack[Style]
    ) -> None:
        self.arrow(start, end, color, width=width, head=0, **style)

    def arrow(
        self,
        start: ArrayLike,
        end: ArrayLike,
        color: Color = WHITE,
        *,
        width: ArrayLike = 1.5,
        head: ArrayLike = 8,
        **style: Unpack[Style],
    ) -> None:
        sizes = {FIRST + 3: _numbers(width), SECOND + 3: _numbers(head)}
        self._add(Shape.SEGMENT, {FIRST: self._points(start), SECOND: self._points(end), **sizes}, color, style)

    def polyline(
        self,
        points: ArrayLike,
        color: Color = WHITE,
        *,
        width: ArrayLike = 1.5,
        closed: bool = False,
        **style: Unpack[Style],
    ) -> None:
        """Draws one line through the points, or one for each row of an array shaped (lines, points, 2)."""
        lines = self._outlines(points)
        starts, ends = (lines, np.roll(lines, -1, axis=1)) if closed else (lines[:, :-1], lines[:, 1:])
        colors, widths = (_for_each_segment(table, starts) for table in (rgba(color), _numbers(width)))
        self.line(starts.reshape(-1, 3), ends.reshape(-1, 3), colors, width=widths, **style)

    def circle(
        self,
        at: ArrayLike,
        radius: ArrayLike,
        color: Color = WHITE,
        *,
        fill: bool = False,
        width: ArrayLike = 1.5,
        min_pixels: ArrayLike = 0,
        **style: Unpack[Style],
    ) -> None:
        """Draws a circle. Its radius on the screen is at least `min_pixels`."""
        sizes = {
            SECOND: _numbers(radius).repeat(2, axis=1),
            SECOND + 2: _numbers(0 if fill else width),
            SECOND + 3: _numbers(1),
        }
        self._add(Shape.PATCH, {FIRST: self._points(at), EXTRA: _numbers(min_pixels), **sizes}, color, style)

    def rectangle(
        self,
        rect: ArrayLike,
        color: Color = WHITE,
        *,
        fill: bool = False,
        width: ArrayLike = 1.5,
        **style: Unpack[Style],
    ) -> None:
        """Draws a rectangle, given as `(x, y, width, height)`."""
        centres, halves = _centres_and_halves(rect)
        sizes = {SECOND: halves, SECOND + 2: _numbers(0 if fill else width)}
        self._add(Shape.PATCH, {FIRST: self._points(centres), **sizes}, color, style)

    def polygon(self, points: ArrayLike, color: Color = WHITE, **style: Unpack[Style]) -> None:
        """Draws a filled polygon, convex or not, or one for each row of an array shaped (polygons, points, 2)."""
        outlines = self._outlines(points)
        if outlines.shape[1] < 3 or not len(outlines):
            return
        ends = np.array([outlines.shape[1]], np.uint32)
        fans = [outline[mapbox_earcut.triangulate_float64(np.nan_to_num(outline[:, :2]), ends)] for outline in outlines]
        corners = np.concatenate(fans).reshape(-1, 3, 3)
        colors = np.broadcast_to(rgba(color), (len(fans), 4)).repeat([len(fan) // 3 for fan in fans], axis=0)
        self.triangles(corners, colors, **style)
        self.polyline(outlines, color, width=1, closed=True, **style)  # which smooths the triangles' edges

    def triangles(self, corners: ArrayLike, color: Color = WHITE, **style: Unpack[Style]) -> None:
        """Draws filled triangles, from an array shaped (triangles, 3, 2). Many are far quicker than with `polygon`."""
        points = self._outlines(corners)
        if points.shape[1] != 3:
            raise ValueError(f"a triangle has 3 corners, not {points.shape[1]}")
        self._add(Shape.TRIANGLE, {FIRST: points[:, 0], SECOND: points[:, 1], EXTRA: points[:, 2]}, color, style)

    def grid(
        self,
        values: ArrayLike,
        rect: ArrayLike | None = None,
        color: Color = VIRIDIS,
        *,
        low: float | None = None,
        high: float | None = None,
        alpha: float = 0.7,
        **style: Unpack[Style],
    ) -> None:
        """Draws values, indexed [y, x], as colours over `rect`, or one to a tile if it is None. NaN is left clear.

        `color` is a ramp from `low` to `high`, which default to the least and greatest value. A read-only float32
        array is not copied, and is sent to the GPU only once.
        """
        table = np.asarray(values)
        if table.ndim != 2:
            raise ValueError(f"a grid of values has two dimensions, not shape {table.shape}")
        if table.flags.writeable or table.dtype != np.float32:
            table = table.astype(np.float32)
        if low is None or high is None:
            finite = table[np.isfinite(table)]
            low = float(finite.min(initial=np.inf)) if low is None else low
            high = float(finite.max(initial=-np.inf)) if high is None else high
        if table.size:
            place = _table((0, 0, *table.shape[::-1]) if rect is None else rect, "a rectangle", 4)
            columns = {FIRST: place, SECOND: np.array([[low, high]])}
            self._add(Shape.GRID, columns, (1, 1, 1, alpha), style, values=table, ramp=rgba(color))

    def box(
        self, rect: ArrayLike, height: ArrayLike = 1, color: Color = WHITE, *, z: ArrayLike = 0, **style: Unpack[Style]
    ) -> None:
        """Draws a solid box on `rect`, with its base `z` above the ground."""
        centres, halves = _centres_and_halves(rect)
        bases = _numbers(z) + (self._points(centres)[:, 2:] if self._mesh and len(centres) else 0)
        columns = {FIRST: centres, FIRST + 2: bases, SECOND: halves, SECOND + 2: _numbers(height)}
        self._add(Shape.BOX, columns, color, style)

    def prisms(
        self, corners: ArrayLike, at: ArrayLike, height: ArrayLike = 1, color: Color = WHITE, **style: Unpack[Style]
    ) -> None:
        """Draws a solid on each triangle of an array shaped (triangles, 3, 2). Its base is as high as `at`."""
        bases = self._points(at)
        offsets = (np.asarray(corners, np.float64).reshape(-1, 3, 2) - bases[:, None, :2]).reshape(-1, 6)
        columns = {FIRST: bases, FIRST + 3: _numbers(height), SECOND: offsets[:, :4], EXTRA: offsets[:, 4:]}
        self._add(Shape.PRISM, columns, color, style)

    def cylinder(
        self, at: ArrayLike, radius: ArrayLike, height: ArrayLike = 1, color: Color = WHITE, **style: Unpack[Style]
    ) -> None:
        """Draws a solid cylinder, with the centre of its base at `at`."""
        sizes = {SECOND: _numbers(radius).repeat(2, axis=1), SECOND + 2: _numbers(height)}
        self._add(Shape.CYLINDER, {FIRST: self._points(at), **sizes}, color, style)

    def sphere(self, at: ArrayLike, radius: ArrayLike, color: Color = WHITE, **style: Unpack[Style]) -> None:
        self._add(Shape.SPHERE, {FIRST: self._points(at), SECOND: _numbers(radius).repeat(3, axis=1)}, color, style)

    def text(
        self,
        at: ArrayLike,
        text: str | Sequence[object] | Array,
        color: Color = WHITE,
        *,
        size: float = 13,
        anchor: tuple[float, float] = (0.5, 0.5),
        offset: ArrayLike = (0, 0),
        **style: Unpack[Style],
    ) -> None:
        """Draws one line of text at a position in the world.

        `anchor` is the point of the text that goes there, from (0, 0) for its top left to (1, 1). `offset` then moves
        the text, in pixels.
        """
        place = {FIRST: self._points(at), SECOND: _table(offset, "an offset", 2)}
        self._add_text(place, text, color, size, anchor, style)

    def screen_text(
        self,
        at: ArrayLike,
        text: str | Sequence[object] | Array,
        color: Color = WHITE,
        *,
        size: float = 14,
        anchor: tuple[float, float] = (0, 0),
        **style: Unpack[Style],
    ) -> None:
        """Draws one line of text at a position on the screen, in pixels from the view's top left."""
        self._add_text(
            {FIRST: _table(at, "a place on the screen", 2), FIRST + 3: _numbers(1)}, text, color, size, anchor, style
        )

    def _points(self, points: ArrayLike) -> Array:
        """Returns a table of points, in which those with no height are on the ground."""
        table, mesh = _table(points, "a point", 2, 3), self._mesh
        needs_heights = np.isnan(table[:, 2]).any() if table.shape[1] == 3 else mesh is not None
        if not (needs_heights and len(table)):
            return table
        table = with_heights(table)
        is_unknown = np.isnan(table[:, 2])
        if mesh is None or mesh.is_flat:
            table[is_unknown, 2] = 0 if mesh is None else mesh.extremes[0, 2]
        else:
            table[is_unknown, 2] = mesh.locate(table[is_unknown])["z"]
        return table

    def _outlines(self, points: ArrayLike) -> Array:
        """Returns the points as an array shaped (outlines, points, 3)."""
        given = np.asarray(points, np.float64)
        flat = self._points(given.reshape(-1, given.shape[-1]) if given.ndim == 3 else given)
        shape = given.shape[:2] if given.ndim == 3 else (1, len(flat))
        return np.pad(flat, ((0, 0), (0, 3 - flat.shape[1]))).reshape(*shape, 3)

    def _add_text(
        self, place: dict[int, Array], text: Any, color: Color, size: float, anchor: tuple[float, float], style: Style
    ) -> None:
        texts = np.atleast_1d(np.asarray(text)).astype(str)
        columns = {**place, SECOND + 2: _table(anchor, "an anchor", 2), EXTRA: np.full((len(texts), 1), size)}
        self._add(Shape.TEXT, columns, color, style, texts=texts)

    def _add(self, shape: Shape, columns: dict[int, Array], color: Color, style: Style, **payload: Any) -> None:
        if unknown := style.keys() - Style.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        instances = pack({**columns, COLOR: rgba(color)})
        on_top = style.get("on_top", shape not in (Shape.BOX, Shape.PRISM, Shape.CYLINDER, Shape.SPHERE))
        if len(instances):
            expires = self._tick + style.get("ticks", 1)
            self._batches.append(Batch(shape, instances, style.get("layer", DEFAULT_LAYER), on_top, expires, **payload))


def batches_of(draw: Draw) -> list[Batch]:
    return draw._batches


@contextmanager
def tagged(draw: Draw, **fields: Any) -> Iterator[None]:
    """Sets these fields of every batch that is drawn within the block."""
    first = len(draw._batches)
    yield
    draw._batches[first:] = [replace(batch, **fields) for batch in draw._batches[first:]]


def longest_life(draw: Draw) -> int:
    """Returns the most ticks that any primitive has left."""
    return max((batch.expires - draw._tick for batch in draw._batches), default=0)


def next_tick(draw: Draw, mesh: Navmesh | None = None) -> None:
    """Drops the primitives whose time is up. New ones will lie on `mesh`."""
    draw._tick, draw._mesh = draw._tick + 1, mesh
    draw._batches = [batch for batch in draw._batches if batch.expires > draw._tick]


def _table(values: ArrayLike, what: str, *widths: int) -> Array:
    table = np.asarray(values, np.float64)
    if table.size == 0:
        return table.reshape(0, widths[0])
    if table.ndim not in (1, 2) or table.shape[-1] not in widths:
        raise ValueError(f"{what} has {' or '.join(map(str, widths))} numbers; got an array of shape {table.shape}")
    return np.atleast_2d(table)


def _numbers(values: ArrayLike) -> Array:
    return np.asarray(values, np.float64).reshape(-1, 1)


def _centres_and_halves(rect: ArrayLike) -> tuple[Array, Array]:
    rects = _table(rect, "a rectangle", 4)
    return rects[:, :2] + rects[:, 2:] / 2, np.abs(rects[:, 2:]) / 2


def _for_each_segment(table: Array, segments: Array) -> Array:
    return table.repeat(segments.shape[1], axis=0) if len(table) == len(segments) > 1 else table
