"""The camera, which serves both views so that switching keeps the place and the zoom.

In 2D it looks straight down. In 3D it orbits its focus, at the distance that gives the focus the same scale. A *point*
is a unit of screen size: one pixel, or more on a high-density display.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from pathviz.records import Array, Floats
from pathviz.render.mesh_model import MeshLook, Picked
from pathviz.world.ground import Point, Rect, Terrain

_HALF_FIELD = math.tan(math.radians(18))
_CLOSEST, _FURTHEST = 400.0, 0.05  # pixels a tile, or a metre of a navmesh
_SMALLEST_FRAME = 4  # tiles, or metres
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
    mesh: MeshLook | None = None
    level: float = 0  # the height of the focus over a navmesh
    covered: tuple[float, float] = (0, 0)  # the points at the top and at the bottom that banners or a legend hide

    @property
    def metre(self) -> float:
        """The length by which the zoom is judged: about a metre on a navmesh, and otherwise a tile."""
        return 1 if self.mesh is None else self.mesh.model.mesh.metre

    @property
    def origin(self) -> Floats:
        """The point from which `matrix` counts."""
        return np.zeros(3) if self.mesh is None else self.mesh.model.origin

    def _heights(self) -> tuple[float, float]:
        """Returns the least and the greatest height of the ground that is shown."""
        if self.mesh is not None:
            return self.mesh.model.low, max(min(self.mesh.model.high, self.mesh.cut), self.mesh.model.low)
        return 0.0, 0.0 if self.terrain is None else self.terrain.top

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
        if self.mesh is not None:
            return self.level
        return self.terrain.mean_height if self.terrain is not None and self.is_3d else 0.0

    def _ground_height(self, points: Array) -> Array:
        if self.terrain is None or not self.is_3d:
            return np.zeros(len(points))
        return self.terrain.height_at(points[:, 0], points[:, 1])

    def matrix(self) -> Floats:
        """Returns the matrix to clip space from tiles, which count from `origin`."""
        eye, right, up, forwards = self._basis()
        x, y, depth = (np.append(axis, -axis @ (eye - self.origin)) for axis in (right, up, forwards))
        across, down = 2 * self.scale / self.width, 2 * self.scale / self.height
        if not self.is_3d:  # depth is used only to tell the floors of a navmesh apart
            z = np.array([0, 0, -1, sum(self._heights()) / 2]) / self._half_depth() if self.mesh else np.zeros(4)
            return np.array([x * across, y * down, z, [0, 0, 0, 1]])
        near, far = self._near_and_far()
        z = (depth * (far + near) - np.array([0, 0, 0, 2 * far * near])) / (far - near)
        return np.array([x * across * self.distance, y * down * self.distance, z, depth])

    def _half_depth(self) -> float:
        low, high = self._heights()
        return (high - low) / 2 + 4 * self.metre

    def _near_and_far(self) -> tuple[float, float]:
        below = 0 if self.mesh is None else max(self.level - self.mesh.model.low, 0)
        return _NEAR * self.distance, _FAR * (self.distance + below / math.sin(self.pitch))

    def depth_of(self, headrooms: float) -> float:
        """Returns the change in clip z, where clip w is 1, that comes with this much height over a navmesh."""
        height = 0 if self.mesh is None else headrooms * self.mesh.model.mesh.headroom
        if not self.is_3d:
            return height / self._half_depth()
        near, far = self._near_and_far()
        return 2 * far * near / (far - near) * height / math.sin(self.pitch)

    def to_screen(self, points: ArrayLike) -> Floats:
        """Returns the screen x, y and scale of positions on or above the ground. One behind the eye gives NaN."""
        given = np.atleast_2d(np.asarray(points, np.float64))
        z = self._ground_height(given) + (given[:, 2] if given.shape[1] > 2 else self.level if self.mesh else 0)
        clip = np.column_stack([given[:, :2] - self.origin[:2], z, np.ones(len(given))]) @ self.matrix().T
        w = np.where(clip[:, 3] > 0, clip[:, 3], np.nan)
        x, y = (1 + clip[:, 0] / w) * self.width / 2, (1 - clip[:, 1] / w) * self.height / 2
        return np.column_stack([x, y, 1 / (w * self.tiles_a_point)])

    def _ray(self, x: float, y: float) -> tuple[Floats, Floats]:
        """Returns the start and the direction of the line of sight through a point of the screen."""
        eye, right, up, forwards = self._basis()
        aside = (right * (x - self.width / 2) - up * (y - self.height / 2)) / self.scale
        if self.is_3d:
            return eye, forwards * self.distance + aside
        return np.append((eye + aside)[:2], self._heights()[1] + self.metre), np.array([0.0, 0.0, -1.0])

    def pick(self, x: float, y: float) -> Picked | None:
        """Returns the place on a navmesh's visible floor under a point of the screen, or None if there is none."""
        return None if self.mesh is None else self.mesh.model.pick(*self._ray(x, y), self.mesh.cut)

    def to_world(self, x: float, y: float, level: float | None = None) -> Point:
        """Returns the position under a point of the screen: on the ground, or on a plane at the height `level`."""
        eye, ray = self._ray(x, y)
        level = self._height_under(x, y) if level is None and self.is_3d else level or 0
        place = eye + ray * max((level - eye[2]) / ray[2], 0)
        return float(place[0]), float(place[1])

    def _height_under(self, x: float, y: float) -> float:
        if self.mesh is not None:
            return self.level if (picked := self.pick(x, y)) is None else picked.point[2]
        if self.terrain is None or self.terrain.is_flat:
            return 0
        eye, ray = self._ray(x, y)
        levels = np.linspace(min(self.terrain.top, eye[2]), 0, 1024)
        places = eye + np.outer((levels - eye[2]) / ray[2], ray)
        return float(levels[np.argmax(self._ground_height(places) >= levels)])

    def visible(self) -> Rect:
        if not self.is_3d:
            width, height = self.width / self.scale, self.height / self.scale
            return Rect(self.focus[0] - width / 2, self.focus[1] - height / 2, width, height)
        levels = set(self._heights())
        corners = np.array(
            [self.to_world(x, y, level) for x in (0, self.width) for y in (0, self.height) for level in levels]
        )
        low, high = corners.min(axis=0), corners.max(axis=0)
        return Rect(*low.tolist(), *(high - low).tolist())

    def frame(self, rect: Rect, height: float = math.nan) -> None:
        """Shows all of a rectangle. Over a navmesh it is at `height`, or else takes in all the floors there."""
        levels, least = (0.0, 0.0), _SMALLEST_FRAME * self.metre
        if self.mesh is not None:
            levels = self.mesh.model.heights_in(rect, self.mesh.cut) if math.isnan(height) else (height, height)
        self.focus, self.level = rect.centre, sum(levels) / 2
        self._zoom_to(0.94 * min(self.width / max(rect.width, least), self.height / max(rect.height, least)))
        sides = (rect.x, rect.x + rect.width), (rect.y, rect.y + rect.height)
        corners = list(product(*sides, levels))
        for _ in range((8 if self.mesh else 4) if self.is_3d else 0):  # perspective makes the fit inexact
            if self.mesh is not None and math.isnan(height):
                self._centre_on(corners)
            spread = np.abs(self.to_screen(corners)[:, :2] / (self.width, self.height) * 2 - 1).max()
            self._zoom_to(
                self.scale * float(np.nan_to_num((0.9 if self.mesh else 0.97) / max(spread, 0.5), nan=0.5)) ** 0.8
            )

    def _centre_on(self, points: ArrayLike) -> None:
        """Pans until the points' box on the screen is in its middle, since perspective makes the near side larger."""
        places = self.to_screen(points)[:, :2]
        if np.isfinite(places).all():
            self.pan(*((self.width, self.height) - places.min(axis=0) - places.max(axis=0)) / 2)

    def _zoom_to(self, scale: float) -> None:
        furthest = _FURTHEST / self.metre
        if self.mesh is not None:  # a mesh has no largest size, and all of it must fit
            furthest = min(furthest, min(self.width, self.height) / 4 / (max(self.mesh.model.mesh.bounds[2:]) or 1))
        self.scale = min(max(scale, furthest), _CLOSEST / self.metre)

    def zoom(self, factor: float, x: float, y: float) -> None:
        """Zooms by a factor, keeping the position under this point of the screen fixed."""
        level, before = self._height_under(x, y), self.scale
        place = self.to_world(x, y, level)
        self._zoom_to(self.scale * factor)
        if self.mesh is not None:  # the focus nears that floor, so that the eye never passes through it
            self.level = float(np.clip(level + (self.level - level) * before / self.scale, *self._heights()))
        elif self.is_3d and self.terrain is not None:  # keep the eye above the hills
            rise = self.terrain.top - self.terrain.mean_height + 1
            self.scale = min(self.scale, self.height / 2 / _HALF_FIELD * math.sin(self.pitch) / rise)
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
