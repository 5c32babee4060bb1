"""Draws the shapes of tracks. They are kept in imgui's own types until the view or the track changes."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui

from pathviz.app.features.timeline.shapes import LINE, TimelineTrack, TrackShapes
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.widgets import packed_color
from pathviz.errors import printable

SMALL_FONT = 12
_LONGEST_LABEL = 300  # letters
_DOT = 2  # points of radius


class _Prepared(NamedTuple):
    boxes: list[tuple[ImVec2, ImVec2, int]]
    lines: list[tuple[list[Any], int, bool]]
    labels: list[tuple[ImVec2, int, str, ImVec4]]


def _prepared(shapes: TrackShapes, x: float, y: float) -> _Prepared:
    boxes = [
        (ImVec2(x + left, y + top), ImVec2(x + right, y + bottom), packed_color(color))
        for left, top, right, bottom, color in shapes.boxes
    ]
    lines = [
        ([ImVec2(*point) for point in np.add(points, (x, y)).tolist()], packed_color(color), has_dots)
        for points, color, has_dots in shapes.lines
    ]
    labels = [
        (
            ImVec2(round(x + left), round(y + top)),
            packed_color(color),
            printable(text[:_LONGEST_LABEL]),
            ImVec4(x + left, y + top, x + right, y + top + LINE + 2),
        )
        for left, top, right, text, color in shapes.labels
    ]
    return _Prepared(boxes, lines, labels)


class TrackPainter:
    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, _Prepared]] = {}
        self._drawn: dict[Hashable, tuple[object, _Prepared]] = {}

    def start_frame(self) -> None:
        """Forgets the tracks that the last frame did not draw."""
        self._kept, self._drawn = self._drawn, {}

    def draw(self, track: TimelineTrack, axis: TimeAxis, corner: ImVec2) -> None:
        key, kept = (axis, corner.x, corner.y, track.height, track.content), self._kept.get(track.name)
        prepared = kept[1] if kept and kept[0] == key else _prepared(track.shapes(axis), corner.x, corner.y)
        self._drawn[track.name] = key, prepared
        canvas = imgui.get_window_draw_list()
        canvas.push_clip_rect(corner - ImVec2(1, 0), corner + ImVec2(axis.width + 1, track.height), True)
        fill = canvas.add_rect_filled
        for box in prepared.boxes:
            fill(*box)
        for points, color, has_dots in prepared.lines:
            canvas.add_polyline(points, color, thickness=1, flags=0)
            for point in points if has_dots else ():
                canvas.add_circle_filled(point, _DOT, color)
        canvas.pop_clip_rect()
        font = imgui.get_font()
        for place, color, text, limits in prepared.labels:
            canvas.add_text(font, SMALL_FONT, place, color, text, 0, limits)


def small_text(place: ImVec2, text: str, color: str) -> None:
    place = ImVec2(round(place.x), round(place.y))
    imgui.get_window_draw_list().add_text(imgui.get_font(), SMALL_FONT, place, packed_color(color), text)


def small_text_width(text: str) -> float:
    imgui.push_font(None, SMALL_FONT)
    width = imgui.calc_text_size(text).x
    imgui.pop_font()
    return width
