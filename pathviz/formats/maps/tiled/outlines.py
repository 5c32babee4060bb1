"""The outlines of Tiled's objects, and the matrices that put them in place."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.errors import quoted
from pathviz.formats.maps.tiled.nodes import FAR, TiledNode
from pathviz.records import Floats

_LONGEST_POINTS = 500_000  # letters
_TURNS = np.linspace(0, math.pi / 2, 9)
_SIGNS = ((1, 1), (-1, 1), (-1, -1), (1, -1))  # the direction of each corner
_ARCS = [np.column_stack([np.cos(_TURNS + n * math.pi / 2), np.sin(_TURNS + n * math.pi / 2)]) for n in range(4)]
ACROSS, DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29  # a gid's flips

Matrix = Floats  # 3×3, acting on the column (x, y, 1)
Size = tuple[float, float]


class Outline(NamedTuple):
    points: Floats
    is_closed: bool = True

    def under(self, matrix: Matrix) -> "Outline":
        return Outline(self.points @ matrix[:2, :2].T + matrix[:2, 2], self.is_closed)


def linear(xx: float, xy: float, yx: float, yy: float) -> Matrix:
    return np.array([[xx, xy, 0], [yx, yy, 0], [0, 0, 1]], np.float64)


def translation(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def scaling(x: float, y: float) -> Matrix:
    return linear(x, 0, 0, y)


def isometric(width: float, height: float) -> Matrix:
    """Returns the matrix from object coordinates to the screen. Both object axes count a cell as its height."""
    return linear(width / height / 2, -width / height / 2, 0.5, 0.5)


def oblique(cell: Size, skew: Size) -> Matrix:
    """Returns the matrix to the screen, where a row is `skew[0]` pixels right of the last, and a column `skew[1]`
    below.
    """
    return linear(1, skew[0] / cell[1], skew[1] / cell[0], 1)


def flipping(gid: int, size: Size) -> tuple[Matrix, Size]:
    """Returns the matrix of a gid's flips within the tile's picture, and the picture's size after them.

    The diagonal flip comes first.
    """
    matrix, (width, height) = (linear(0, 1, 1, 0), size[::-1]) if gid & DIAGONAL else (scaling(1, 1), size)
    if gid & ACROSS:
        matrix = translation(width, 0) @ scaling(-1, 1) @ matrix
    if gid & DOWN:
        matrix = translation(0, height) @ scaling(1, -1) @ matrix
    return matrix, (width, height)


def placing(node: TiledNode, to_screen: Matrix) -> Matrix:
    """Returns the matrix that rotates an object about its own point, and moves it to its place on the screen."""
    x, y, _ = to_screen @ (node.number("x"), node.number("y"), 1)
    angle = math.radians(node.number("rotation"))
    return translation(x, y) @ linear(math.cos(angle), -math.sin(angle), math.sin(angle), math.cos(angle))


def rectangle(width: float, height: float) -> Outline:
    return Outline(np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float64))


def outline_of(node: TiledNode, to_screen: Matrix) -> Outline | None:
    """Returns an object's outline on the screen. A point and a text have none."""
    outline = _own_outline(node)
    return outline and outline.under(placing(node, to_screen) @ to_screen)


def _own_outline(node: TiledNode) -> Outline | None:
    for key in ("polygon", "polyline"):
        if node.has(key):
            points = _points(node, key)
            return Outline(points, key == "polygon") if len(points) > 1 else None
    width, height = node.number("width"), node.number("height")
    if node.flag("point") or node.has("text") or not (width or height):
        return None
    if not node.flag("ellipse") and not node.flag("capsule"):
        return rectangle(width, height)
    half = np.array([width, height]) / 2
    radii = half if node.flag("ellipse") else half.min()
    corners = [half + (half - radii) * signs + arc * radii for signs, arc in zip(_SIGNS, _ARCS, strict=True)]
    return Outline(np.concatenate(corners))


def _points(node: TiledNode, key: str) -> Floats:
    if not isinstance(text := node.fields[key], str):
        return np.array([(point.number("x", None), point.number("y", None)) for point in node.children(key)])
    if len(text) > _LONGEST_POINTS:
        raise node.error(f"the points of a {key} are over the limit of {_LONGEST_POINTS:,} letters")
    try:
        points = np.array(text.replace(",", " ").split(), np.float64).reshape(-1, 2)
        if len(points) == text.count(",") and (np.abs(points) <= FAR).all():
            return points
    except ValueError:
        pass
    raise node.error(f'the points of a {key} should be like "0,0 8,4", not {quoted(text)}')
