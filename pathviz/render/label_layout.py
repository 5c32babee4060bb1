"""Turns the labels of all overlays into text at fixed places on the screen, with plates and lines to their points."""

from dataclasses import replace

import numpy as np

from pathviz.draw.batches import COLOR, EXTRA, FIRST, INSTANCE_FLOATS, SECOND, Batch, LabelKind, Labelling, Shape, pack
from pathviz.draw.colors import INK, rgba
from pathviz.records import NONE, Array, Floats, Ints
from pathviz.render.camera import Camera
from pathviz.render.glyphs import LINE_HEIGHT, widths_of
from pathviz.render.label_placement import LAST_NEAR_SPOT, LabelPlacer, Requests

_PADDING = 3, 0.5  # points round the text on a plate
_CORNER, _LINE_WIDTH = 3, 1.2  # points
_LINE_END = 0.55  # of a label's gap: how near to the point its line goes, if the gap is as small as a unit
_DEEPEST_LINE = 5  # points within the gap
_EDGE, _EDGE_OF_TEXT = 2, 4  # points that are left free at the sides of the view: by any label, and by one too long
_CORNER_LINE = 21  # points from one label in the corner to the next
_BODY = 0.7  # of a unit's radius: half the side of the square that labels keep off
_NEW_ZOOM = 1.3  # after zooming by this factor, the places of before are no longer good ones


class LabelLayout:
    """Lays out the labels of one view. It remembers their places, so each view needs its own."""

    def __init__(self) -> None:
        self._placer, self._scale, self._is_3d = LabelPlacer(), 0.0, False

    def placed(self, camera: Camera, batches: list[Batch], ratio: float = 1) -> list[Batch]:
        """Returns the batches with their labels replaced by those that found room, which come last."""
        others = [batch for batch in batches if batch.labelling is None]
        top, bottom = camera.covered
        view = np.array([_EDGE, top + _EDGE, camera.width - _EDGE, camera.height - bottom - _EDGE])
        labels = [_in_view(camera, view, batch, ratio) for batch in batches if batch.labelling is not None]
        if not (labels := [one for one in labels if len(one[1].keys)]):
            return others
        for line, own in enumerate(own for batch, own in labels if _kind_of(batch).is_in_corner):
            own.points[:, 1] += line * _CORNER_LINE
        if camera.is_3d != self._is_3d or not 1 / _NEW_ZOOM < self._scale / camera.scale < _NEW_ZOOM:
            self._placer, self._scale, self._is_3d = LabelPlacer(), camera.scale, camera.is_3d
        wanted = Requests(*(np.concatenate(column) for column in zip(*(own for _, own in labels), strict=True)))
        rows, boxes = self._placer.place(wanted, view, _boxes_of_text(camera, others, ratio), _units(camera, others))
        lines, plates, texts, first = list[Batch](), list[Batch](), list[Batch](), 0
        for batch, own in labels:
            is_own = (rows >= first) & (rows < first + len(own.keys))
            if is_own.any():
                shown, own_boxes = _part(batch, rows[is_own] - first), boxes[is_own]
                lines += _lines(shown, own_boxes, wanted.points[rows[is_own]])
                plates += _plates(shown, own_boxes)
                texts.append(_text(shown, own_boxes))
            first += len(own.keys)
        return others + lines + plates + texts


def _kind_of(batch: Batch) -> LabelKind:
    assert batch.labelling is not None
    return batch.labelling.kind


def _part(batch: Batch, rows: Ints) -> Batch:
    assert batch.labelling is not None
    assert batch.texts is not None
    kind, keys, gaps = batch.labelling
    labelling = Labelling(kind, keys[rows], gaps[rows])
    return replace(batch, instances=batch.instances[rows], texts=batch.texts[rows], labelling=labelling)


def on_screen(camera: Camera, points: Array) -> Floats:
    """Returns the screen x, y and scale of the points of instances. One above the floor cut gives NaN."""
    places = camera.to_screen(points)
    if camera.mesh is not None:
        places[points[:, 2] > camera.mesh.cut_of_marks] = np.nan
    return places


def _in_view(camera: Camera, view: Floats, batch: Batch, ratio: float) -> tuple[Batch, Requests]:
    """Returns those labels of a batch whose points are in view, and what they ask for."""
    kind, points = _kind_of(batch), on_screen(camera, batch.instances[:, FIRST : FIRST + 3])[:, :2]
    if kind.is_in_corner:
        points[:] = view[2], view[1]
    is_shown = ((points >= 0) & (points <= (camera.width, camera.height))).all(axis=1)
    rows = np.flatnonzero(is_shown & (batch.instances[:, COLOR + 3] > 0) & (batch.texts != ""))
    batch, count = _part(batch, rows), len(rows)
    assert batch.labelling is not None
    assert batch.texts is not None
    sizes = np.full((count, 2), kind.size * LINE_HEIGHT)
    sizes[:, 0] = widths_of(batch.texts, kind.size, ratio) if count else 0
    sizes = np.ceil(sizes + 2 * np.array(_PADDING) * (kind.plate is not None))
    sizes[:, 0] = np.minimum(sizes[:, 0], view[2] - view[0] - 2 * _EDGE_OF_TEXT) if kind.is_essential else sizes[:, 0]
    _, keys, gaps = batch.labelling
    priorities, rings, is_essential = (np.full(count, fact) for fact in (kind.priority, kind.rings, kind.is_essential))
    centred_spots = np.where(kind.may_be_inside & (2 * gaps + 2 * _PADDING[0] >= sizes[:, 0]), LAST_NEAR_SPOT, NONE)
    centred_spots[(gaps == 0) & (kind.plate is None)] = 0
    return batch, Requests(keys, points[rows], gaps, sizes, priorities, rings, is_essential, centred_spots)


def _boxes_of_text(camera: Camera, batches: list[Batch], ratio: float) -> Floats:
    """Returns the boxes of the text that is at fixed places."""
    boxes = [np.zeros((0, 4))]
    for batch in batches:
        if batch.texts is not None:
            table, size = batch.instances, float(batch.instances[:, EXTRA].max())
            points = on_screen(camera, table[:, FIRST : FIRST + 3])[:, :2]
            points = np.where(table[:, FIRST + 3, None] > 0, table[:, FIRST : FIRST + 2], points)
            sizes = np.full((len(table), 2), size * LINE_HEIGHT)
            sizes[:, 0] = widths_of(batch.texts, size, ratio)
            corners = points + table[:, SECOND : SECOND + 2] - table[:, SECOND + 2 : SECOND + 4] * sizes
            boxes.append(np.hstack([corners, corners + sizes])[np.isfinite(corners[:, 0]) & (sizes[:, 0] > 0)])
    return np.concatenate(boxes)


def _units(camera: Camera, batches: list[Batch]) -> Floats:
    """Returns a box within each unit on the screen."""
    tables = [np.zeros((0, INSTANCE_FLOATS), np.float32)]
    tables += [one.instances for one in batches if one.are_units and _is_filled(one)]
    bodies = np.concatenate(tables)
    bodies[:, FIRST + 2] += bodies[:, SECOND + 2]  # the height of a cylinder, and 0 for a disc
    x, y, scales = camera.to_screen(bodies[:, FIRST : FIRST + 3]).T
    halves = _BODY * bodies[:, SECOND] * scales
    return np.array([x - halves, y - halves, x + halves, y + halves])[:, np.isfinite(x)].T


def _is_filled(batch: Batch) -> bool:
    return batch.shape is Shape.CYLINDER or (batch.shape is Shape.PATCH and not batch.instances[0, SECOND + 2])


def _bars(like: Batch, starts: Floats, ends: Floats, halves: Array, corner: float, colors: Array) -> Batch:
    sizes = {SECOND: np.reshape(halves, (-1, 1)), SECOND + 1: np.array([[corner]])}
    return Batch(Shape.PLATE, pack({FIRST: starts, FIRST + 2: ends, **sizes, COLOR: colors}), like.layer, True, 0)


def _lines(batch: Batch, boxes: Floats, points: Floats) -> list[Batch]:
    """Returns a line from each label on a plate towards its point, so that in a crowd it is plain whose it is."""
    assert batch.labelling is not None
    kind, _, gaps = batch.labelling
    if kind.plate is None or kind.is_in_corner:
        return []
    starts = np.clip(points, boxes[:, :2] + 1, boxes[:, 2:] - 1)
    shares = np.maximum(gaps * _LINE_END, gaps - _DEEPEST_LINE) / np.maximum(np.hypot(*(starts - points).T), 1)
    ends = points + (starts - points) * np.minimum(shares, 1)[:, None]
    colors = batch.instances[:, COLOR : COLOR + 4].copy()
    if kind.color == INK:
        colors[:, :3] = rgba(kind.plate)[:, :3]
    return [
        _bars(batch, starts, ends, np.array(_LINE_WIDTH / 2 + 0.8), 1, colors * (0, 0, 0, 0.5)),
        _bars(batch, starts, ends, np.array(_LINE_WIDTH / 2), 0, colors),
    ]


def _plates(batch: Batch, boxes: Floats) -> list[Batch]:
    if (plate := _kind_of(batch).plate) is None:
        return []
    left, top, right, bottom = boxes.T
    colors = rgba(plate).repeat(len(boxes), axis=0)
    colors[:, 3] *= batch.instances[:, COLOR + 3]
    starts, ends = (np.column_stack([side, (top + bottom) / 2]) for side in (left, right))
    return [_bars(batch, starts, ends, (bottom - top) / 2, _CORNER, colors)]


def _text(batch: Batch, boxes: Floats) -> Batch:
    instances, has_plate = batch.instances.copy(), _kind_of(batch).plate is not None
    instances[:, FIRST : FIRST + 2], instances[:, FIRST + 2 : FIRST + 4] = boxes[:, :2], (0, 1)
    instances[:, SECOND : SECOND + 4], instances[:, EXTRA + 2] = (*np.multiply(_PADDING, has_plate), 0, 0), has_plate
    return replace(batch, instances=instances, labelling=None)
