"""Adds up amounts in squares: those of one grid, or those that lie on each floor of a mesh."""

import math

import numpy as np

from pathviz.analysis.same_floor import places_towards
from pathviz.records import Array, Floats
from pathviz.world.ground import Rect
from pathviz.world.mesh.navmesh import Navmesh, points_of, with_heights

_MOST_ON_FLOORS = 20_000  # squares, which are each drawn. With more, they are made twice as wide
_MOST_PENDING = 200_000  # points that are kept before they are added up
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class GridSquares:
    def __init__(self, bounds: Rect, side: float) -> None:
        self._corner, self.side = bounds[:2], side
        self._sums = np.zeros((math.ceil(bounds.height / side), math.ceil(bounds.width / side)))

    def add(self, points: Floats, amounts: Array | float) -> None:
        height, width = self._sums.shape
        squares = (np.nan_to_num(points[:, :2]) - self._corner) // self.side
        columns, rows = squares.clip(0, (width - 1, height - 1)).astype(np.int64).T
        np.add.at(self._sums, (rows, columns), amounts)

    def result(self) -> tuple[Floats, Rect, None]:
        height, width = self._sums.shape
        return self._sums, Rect(*self._corner, width * self.side, height * self.side), None


class FloorSquares:
    """Keeps only the squares that have something in them, so that a large mesh needs no coarser ones."""

    def __init__(self, mesh: Navmesh, side: float) -> None:
        self._mesh, self.side = mesh, side
        self._rows = [np.zeros((0, 4))]  # of x, y, height and amount
        self._pending = 0

    def add(self, points: Floats, amounts: Array | float) -> None:
        rows = np.column_stack([with_heights(points), np.broadcast_to(amounts, len(points))])
        self._rows.append(rows[np.isfinite(rows[:, 0] + rows[:, 1]) & (rows[:, 3] > 0)])
        self._pending += len(rows)
        if self._pending > _MOST_PENDING:
            self._rows, self._pending = [self._added_up()], 0

    def result(self) -> tuple[Floats, Rect, Floats]:
        """Returns the sums, the mesh's bounds, and the squares' corners, which stop at the edges of their floors."""
        mesh, rows = self._mesh, self._added_up()
        corners = mesh.extremes[0, :2] + (self._squares_of(rows)[:, None] + _CORNERS) * self.side
        places = places_towards(mesh, mesh.locate(rows[:, :3].repeat(len(_CORNERS), axis=0)), corners.reshape(-1, 2))
        return rows[:, 3], mesh.bounds, points_of(places).reshape(-1, len(_CORNERS), 3)

    def _squares_of(self, rows: Floats) -> Floats:
        return np.asarray((rows[:, :2] - self._mesh.extremes[0, :2]) // self.side)

    def _added_up(self) -> Floats:
        rows = np.concatenate(self._rows)
        rows[:, :3] = points_of(self._mesh.locate(rows[:, :3]))
        while len(rows := self._one_for_each_square(rows)) > _MOST_ON_FLOORS and self.side < max(self._mesh.bounds[2:]):
            self.side *= 2
        return rows

    def _one_for_each_square(self, rows: Floats) -> Floats:
        """Returns a row for each floor in each square, with the sum of its amounts and the point of median height."""
        squares = self._squares_of(rows)
        order = np.lexsort((rows[:, 2], *squares.T))
        rows, squares = rows[order], squares[order]
        is_first = np.diff(squares, axis=0, prepend=np.inf).any(axis=1)
        is_first |= np.diff(rows[:, 2], prepend=0) > self._mesh.headroom
        firsts, groups = np.flatnonzero(is_first), is_first.cumsum() - 1
        return np.column_stack([rows[firsts + np.bincount(groups) // 2, :3], np.bincount(groups, rows[:, 3])])
