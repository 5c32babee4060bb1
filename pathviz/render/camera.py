"""The camera, which serves both views so that switching keeps the place and the zoom.

In 2D it looks straight down. In 3D it orbits its focus, at the distance that gives the focus the same scale. A *point*
is a unit of screen size: one pixel, or more on a high-density display.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pathviz.records import Array, Floats
from pathviz.world.ground import Point, Rect, Terrain

_HALF_FIELD = math.tan(math.radians(18))
_CLOSEST, _FURTHEST = 400.0, 0.05  # pixels a tile
_LOWEST, _HIGHEST = math.radians(22), math.radians(89)
_NEAR, _FAR = 0.1, 12.0  # as shares of the distance to the focus


@dataclass
class Camera:
    width: float = 1280  # of the view, in points
    height: float = 720
    focus: Point = (0, 0)
    scale: float = 16  # points a tile
    is_3d: bool = False
    yaw: float = math.radians(-18)
    pitch: float = math.radians(48)
    terrain: Terrain | None = None

    @property
    def distance(self) -> float:
        return self.height / 2 / self.scale / _HALF_FIELD

    @property
    def tiles_a_point(self) -> float:
        """The tiles that one point of the screen covers, at a position whose clip w is 1."""
        return 1 / self.scale / (self.distance if self.is_3d else 1)

    def _basis(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Returns the eye's position, and the directions right, up and forwards."""
        yaw, pitch = (self.yaw, self.pitch) if self.is_3d else (0.0, math.pi / 2)
        right, north = np.array([math.cos(yaw), math.sin(yaw), 0]), np.array([math.sin(yaw), -math.cos(yaw), 0])
        vertical = np.array([0.0, 0.0, 1.0])
        up = north * math.sin(pitch) + vertical * math.cos(pitch)
        forwards = north * math.cos(pitch) - vertical * math.sin(pitch)
        return np.array([*self.focus, self._pivot_height()]) - forwards * self.distance, right, up, forwards

    def _pivot_height(self) -> float:
        """Returns the height of the focus.

        It is the same everywhere, so the view does not bob as it pans over hills.
        """
        return self.terrain.mean_height if self.terrain is not None and self.is_3d else 0.0

    def _ground_height(self, points: Array) -> Array:
        if self.terrain is None or not self.is_3d:
            return np.zeros(len(points))
        return self.terrain.height_at(points[:, 0], points[:, 1])

    def matrix(self) -> Floats:
        """Returns the matrix from tiles to clip space."""
        eye, right, up, forwards = self._basis()
        x, y, depth = (np.append(axis, -axis @ eye) for axis in (right, up, forwards))
        across, down = 2 * self.scale / self.width, 2 * self.scale / self.height
        if not self.is_3d:
            return np.array([x * across, y * down, [0, 0, 0, 0], [0, 0, 0, 1]])
        near, far = _NEAR * self.distance, _FAR * self.distance
        z = (depth * (far + near) - np.array([0, 0, 0, 2 * far * near])) / (far - near)
        return np.array([x * across * self.distance, y * down * self.distance, z, depth])

    def to_screen(self, points: ArrayLike) -> Floats:
        """Returns the screen x, y and scale of positions on or above the ground. One behind the eye gives NaN."""
        given = np.atleast_2d(np.asarray(points, np.float64))
        z = self._ground_height(given) + (given[:, 2] if given.shape[1] > 2 else 0)
        clip = np.column_stack([given[:, :2], z, np.ones(len(given))]) @ self.matrix().T
        w = np.where(clip[:, 3] > 0, clip[:, 3], np.nan)
        x, y = (1 + clip[:, 0] / w) * self.width / 2, (1 - clip[:, 1] / w) * self.height / 2
        return np.column_stack([x, y, 1 / (w * self.tiles_a_point)])

    def to_world(self, x: float, y: float, level: float | None = None) -> Point:
        """Returns the position under a point of the screen: on the terrain, or on a plane at the height `level`."""
        eye, right, up, forwards = self._basis()
        ray = forwards * self.distance + (right * (x - self.width / 2) - up * (y - self.height / 2)) / self.scale
        if level is None and self.is_3d and self.terrain is not None and not self.terrain.is_flat:
            levels = np.linspace(min(self.terrain.top, eye[2]), 0, 1024)
            places = eye + np.outer((levels - eye[2]) / ray[2], ray)
            level = float(levels[np.argmax(self._ground_height(places) >= levels)])
        place = eye + ray * max(((level or 0) - eye[2]) / ray[2], 0)
        return float(place[0]), float(place[1])

    def visible(self) -> Rect:
        if not self.is_3d:
            width, height = self.width / self.scale, self.height / self.scale
            return Rect(self.focus[0] - width / 2, self.focus[1] - height / 2, width, height)
        levels = {0.0, self.terrain.top if self.terrain is not None and self.is_3d else 0.0}
        corners = np.array(
            [self.to_world(x, y, level) for x in (0, self.width) for y in (0, self.height) for level in levels]
        )
        low, high = corners.min(axis=0), corners.max(axis=0)
        return Rect(*low.tolist(), *(high - low).tolist())

    def frame(self, rect: Rect) -> None:
        """Shows all of a rectangle."""
        self.focus = rect.centre
        self.scale = _within_limits(0.94 * min(self.width / max(rect.width, 4), self.height / max(rect.height, 4)))
        corners = [(x, y) for x in (rect.x, rect.x + rect.width) for y in (rect.y, rect.y + rect.height)]
        for _ in range(4 if self.is_3d else 0):  # perspective makes the fit inexact, so it is refined
            spread = np.abs(self.to_screen(corners)[:, :2] / (self.width, self.height) * 2 - 1).max()
            self.scale = _within_limits(self.scale * float(np.nan_to_num(0.97 / max(spread, 0.5), nan=0.5)) ** 0.8)

    def zoom(self, factor: float, x: float, y: float) -> None:
        """Zooms by a factor, keeping the position under this point of the screen fixed."""
        place = self.to_world(x, y)
        level = float(self._ground_height(np.array([place]))[0])
        closest = _CLOSEST
        if self.is_3d and self.terrain is not None:  # keep the eye above the hills
            rise = self.terrain.top - self.terrain.mean_height + 1
            closest = min(closest, self.height / 2 / _HALF_FIELD * math.sin(self.pitch) / rise)
        self.scale = min(_within_limits(self.scale * factor), closest)
        self._shift(self.to_world(x, y, level), place)

    def pan(self, dx: float, dy: float) -> None:
        """Moves the map by this many points."""
        x, y, level = self.width / 2, self.height / 2, self._pivot_height()
        self._shift(self.to_world(x + dx, y + np.clip(dy, -y, y), level), self.to_world(x, y, level))

    def orbit(self, dx: float, dy: float) -> None:
        self.turn_to(self.yaw + dx * 0.006, self.pitch + dy * 0.005)

    def turn_to(self, yaw: float, pitch: float) -> None:
        self.yaw, self.pitch = yaw % math.tau, min(max(pitch, _LOWEST), _HIGHEST)

    def _shift(self, now_there: Point, wanted_there: Point) -> None:
        self.focus = (self.focus[0] + wanted_there[0] - now_there[0], self.focus[1] + wanted_there[1] - now_there[1])


def _within_limits(scale: float) -> float:
    return min(max(scale, _FURTHEST), _CLOSEST)
