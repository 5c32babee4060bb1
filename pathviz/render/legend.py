"""The legend of a picture, found from the batches that were drawn in it.

An overlay lists every entry that it could need. An entry is kept only if one of that overlay's shapes in view has the
entry's colour and kind of mark. So no overlay has to say what it drew.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from pathviz.draw.batches import COLOR, EXTRA, FIRST, SECOND, Batch, LegendEntry, Shape
from pathviz.draw.colors import rgba
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.records import Array, Mask
from pathviz.render.camera import Camera
from pathviz.render.label_layout import on_screen
from pathviz.render.label_placement import crosses
from pathviz.render.scenery import TILE_COLORS
from pathviz.world.ground import Rect, Terrain

Legend = dict[LegendEntry, str]  # each entry, with the name of the overlay that drew it, or ""

_SAME_COLOR = 0.004  # in each channel
_FIRST_TRY = 64  # instances. One of these is nearly always in view, which saves testing thousands
_AREAS = (Shape.TRIANGLE, Shape.BOX, Shape.PRISM, Shape.CYLINDER, Shape.SPHERE)


def legend_of(views: Iterable[tuple[Camera, Sequence[Batch]]]) -> Legend:
    """Returns the entries for what these cameras see of their batches and navmeshes. The units' come first."""
    legend: Legend = {}
    for camera, batches in views:
        for batch in batches:
            own = OVERLAYS[batch.overlay].legend if batch.overlay in OVERLAYS else ()
            if batch.legend is None:
                found = [one for one in own if one not in legend and _shows(camera, batch, one, own)]
            else:
                is_new = any(one not in legend for one in batch.legend)
                found = [*batch.legend] if is_new and _is_in_view(camera, batch, batch.instances) else []
            legend |= dict.fromkeys(found, batch.overlay)
        if camera.mesh is not None:
            legend |= dict.fromkeys(camera.mesh.legend(camera.visible()), "navmesh")
    return in_order(legend)


def in_order(legend: Legend) -> Legend:
    """Sorts a legend: the units, the other overlays from the top one down, and the navmesh."""
    names = ["units", "state", "", *(name for name in reversed(OVERLAYS) if name != "navmesh"), "navmesh"]

    def rank(entry: LegendEntry) -> tuple[int, int]:
        own = OVERLAYS[name].legend if (name := legend[entry]) in OVERLAYS else ()
        return names.index(name) if name in names else len(names), own.index(entry) if entry in own else -1

    return {entry: legend[entry] for entry in sorted(legend, key=rank)}


class SteadyLegend:
    """Keeps an entry for some updates after it was last seen, so that the legend of a moving picture does not blink."""

    def __init__(self, updates: int) -> None:
        self._updates = updates
        self._seen: dict[LegendEntry, tuple[str, int]] = {}  # its overlay, and the updates for which it stays

    def update(self, legend: Legend, is_moving: bool) -> Legend:
        """Returns the legend to show. A ramp is not kept, since its numbers may change with every picture."""
        self._seen = {
            entry: (name, left - 1)
            for entry, (name, left) in self._seen.items()
            if is_moving and (entry in legend or (left > 0 and entry.mark != "ramp"))
        }
        self._seen |= {entry: (name, self._updates) for entry, name in legend.items()}
        return in_order({entry: name for entry, (name, _) in self._seen.items()})


def terrain_legend(camera: Camera) -> list[LegendEntry]:
    """Returns an entry for each kind of tile in view."""
    if camera.terrain is None:
        return []
    return _tiles_in(camera.terrain, _cells_in(camera.visible(), (0, 0, 1, 1)))


@lru_cache(2)
def _tiles_in(terrain: Terrain, cells: tuple[int, int, int, int]) -> list[LegendEntry]:
    left, top, right, bottom = cells
    tiles = terrain.tiles[top:bottom, left:right]
    return [
        LegendEntry("fill", color, tile.name.lower()) for tile, color in TILE_COLORS.items() if (tiles == tile).any()
    ]


def _cells_in(view: Rect, first_cell: Sequence[float]) -> tuple[int, int, int, int]:
    """Returns the left, top, right and bottom of the part of a grid that is in view."""
    low = np.subtract(view[:2], first_cell[:2]) / first_cell[2:]
    corners = np.sort([low, low + np.divide(view[2:], first_cell[2:])], axis=0)
    left, top, right, bottom = np.clip([*np.floor(corners[0]), *np.ceil(corners[1])], 0, 2**31).astype(int).tolist()
    return left, top, right, bottom


def _shows(camera: Camera, batch: Batch, entry: LegendEntry, entries: Sequence[LegendEntry]) -> bool:
    if batch.ramp is not None:
        has_colors = _has_color(rgba(entry.swatches), batch.ramp).all() and entry.mark in ("fill", "ramp")
        return bool(has_colors) and _is_in_view(camera, batch, batch.instances)
    if not (is_kind := _has_mark(batch, entry)).any():
        return False
    colors, swatches = batch.instances[:, COLOR : COLOR + 4], _colors_of(entry)
    is_match = is_kind & (_is_on_ramp(colors, swatches) if entry.mark == "ramp" else _has_color(colors, swatches))
    for twin in entries:  # two entries may differ only in how faint they are
        if twin.mark == entry.mark and _has_color(other := _colors_of(twin)[:1], swatches[:1]).all():
            is_match &= np.abs(colors[:, 3] - swatches[0, 3]) <= np.abs(colors[:, 3] - other[0, 3])
    return bool(is_match.any()) and _is_in_view(camera, batch, batch.instances[is_match])


@lru_cache(256)
def _colors_of(entry: LegendEntry) -> Array:
    return rgba(entry.swatches)


def _has_mark(batch: Batch, entry: LegendEntry) -> Mask:
    """Returns for each instance, or for all at once, whether it is the entry's kind of mark."""
    if batch.shape is Shape.PATCH and entry.mark in ("ring", "dot", "fill", "ramp"):
        return np.asarray((batch.instances[:, SECOND + 2] > 0) == (entry.mark == "ring"))
    lines = (Shape.SEGMENT,)
    shapes = {"line": lines, "dashes": lines, "label": (Shape.TEXT,), "ramp": (*lines, *_AREAS), "ring": ()}
    return np.array([batch.shape in shapes.get(entry.mark, _AREAS)])


def _has_color(colors: Array, swatches: Array) -> Mask:
    """True for each colour that is one of the swatches, however faint it is."""
    found = np.zeros(len(colors), bool)
    for red, green, blue, _ in swatches.tolist():
        errors = np.abs(colors[:, 0] - red) + np.abs(colors[:, 1] - green) + np.abs(colors[:, 2] - blue)
        found |= errors < 3 * _SAME_COLOR
    return found


def _is_on_ramp(colors: Array, stops: Array) -> Mask:
    found = np.zeros(len(colors), bool)
    for start, step in zip(stops[:, :3], np.diff(stops[:, :3], axis=0), strict=False):
        offsets = colors[:, :3] - start
        errors = offsets - np.clip(offsets @ step / max(step @ step, 1e-9), 0, 1)[:, None] * step
        found |= np.einsum("ij,ij->i", errors, errors) < 3 * _SAME_COLOR**2
    return found


def _is_in_view(camera: Camera, batch: Batch, instances: Array) -> bool:
    """True if any of these instances of a batch can be seen."""
    if batch.values is not None:
        return any(_has_value_in_view(camera, batch.values, row[FIRST : FIRST + 4]) for row in instances)
    if batch.shape in (Shape.TEXT, Shape.PLATE):  # a label is drawn only if it is in view
        return True
    for part in (instances[:_FIRST_TRY], instances[_FIRST_TRY:]):
        if len(part := part[part[:, COLOR + 3] > 0]) and _reach_the_view(camera, batch.shape, part).any():
            return True
    return False


def _has_value_in_view(camera: Camera, values: Array, rect: Array) -> bool:
    if not rect[2:].all():
        return False
    left, top, right, bottom = _cells_in(camera.visible(), (*rect[:2], *(rect[2:] / values.shape[::-1])))
    rows = values[top:bottom, left:right]
    return any(not np.isnan(rows[first : first + _FIRST_TRY]).all() for first in range(0, len(rows), _FIRST_TRY))


def _reach_the_view(camera: Camera, shape: Shape, instances: Array) -> Mask:
    """True for each instance whose box on the screen meets the view. A line must itself cross the view."""
    size = np.array([camera.width, camera.height])
    offsets = {Shape.SEGMENT: (FIRST, SECOND), Shape.TRIANGLE: (FIRST, SECOND, EXTRA)}.get(shape, (FIRST,))
    corners = np.stack([on_screen(camera, instances[:, first : first + 3]) for first in offsets])
    places, reach = corners[..., :2], np.zeros((len(instances), 2))
    if shape is Shape.SEGMENT:  # an end that is cut off or behind the eye is taken to be at the other
        starts, ends = np.where(np.isnan(places), places[::-1], places)
        return crosses(starts, ends, np.array([0, 0, *size]))
    if shape is not Shape.TRIANGLE:
        reach = np.abs(instances[:, SECOND : SECOND + 2]) * corners[0, :, 2:]
        reach = np.maximum(reach, instances[:, EXTRA, None] * (shape is Shape.PATCH))
    return np.asarray(((np.fmax.reduce(places) + reach >= 0) & (np.fmin.reduce(places) - reach <= size)).all(axis=1))
