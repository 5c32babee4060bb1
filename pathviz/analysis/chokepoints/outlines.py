"""The walls of tiles or of a mesh, as closed outlines. Everything after this step is the same for both.

A position on the outlines is one number. Wall i has the range from 2i to 2i + 1 for the directions out of its first
corner, and the range from 2i + 1 to 2i + 2 for its length.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.analysis.ground.tile_runs import runs_of
from pathviz.errors import InputError
from pathviz.records import Floats, Ints, Mask
from pathviz.world.graphs import components
from pathviz.world.ground import Domain, Ground, Rect
from pathviz.world.mesh.carving import Footprint, carved
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import cross
from pathviz.world.outlines.corners import grown
from pathviz.world.outlines.outline import pieces_of

MOST_WALLS = 2_000_000  # straight pieces; the search needs about 1 kB for each
_STRAIGHT = 1e-6  # radians
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # each is a quarter turn from the one before, towards the open side


@dataclass(frozen=True, eq=False)
class WallOutlines:
    """Straight walls, each with the open ground on the side where a mesh's edge has its cell."""

    starts: Floats  # x, y and height
    ends: Floats
    following: Ints  # the wall that starts at each wall's end
    turns: Floats  # the angle by which the outline bends at each start; positive if the corner juts into the open
    mesh: Navmesh | None = None  # only if it has heights, so that a wall near another may be on a different floor

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def jutting(self) -> Ints:
        """The walls whose first corners jut into the open."""
        return np.flatnonzero(self.turns > _STRAIGHT)

    @cached_property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(*(self.ends - self.starts)[:, :2].T))

    @cached_property
    def normals(self) -> Floats:
        """The angle of the direction from each wall into the open."""
        x, y, _ = (self.ends - self.starts).T
        return np.asarray(np.arctan2(x, -y))

    @cached_property
    def bisectors(self) -> Floats:
        """The angle of the direction from each wall's first corner into the middle of the open."""
        return self.normals + self.turns / 2

    @cached_property
    def outline_of(self) -> Ints:
        """The number of the outline that each wall is in, from 0."""
        labels = components(len(self), np.column_stack([np.arange(len(self)), self.following]))
        return np.unique(labels, return_inverse=True)[1]

    @cached_property
    def boxes(self) -> Floats:
        """The left, top, right and bottom of each outline."""
        order = np.argsort(self.outline_of)
        firsts = np.flatnonzero(np.diff(self.outline_of[order], prepend=-1))
        return np.hstack([extreme.reduceat(self.starts[order, :2], firsts) for extreme in (np.minimum, np.maximum)])

    def points_at(self, positions: Floats) -> Floats:
        walls, shares = _walls_and_shares(positions)
        return np.asarray(self.starts[walls] + (self.ends[walls] - self.starts[walls]) * shares[:, None])

    def corner_positions(self, walls: Ints, angles: Floats) -> Floats:
        """Returns the positions of these directions out of the walls' first corners."""
        return np.asarray(2 * walls + 0.5 - _wrapped(angles - self.bisectors[walls]) / (2 * np.pi))

    def angles_at(self, positions: Floats) -> Floats:
        """Returns the direction into the open that each position stands for."""
        walls, part = np.divmod(positions, 2)
        walls = walls.astype(np.int64)
        at_corner = self.facing_open(walls, self.bisectors[walls] + (0.5 - part) * 2 * np.pi)
        return np.where(part < 1, at_corner, self.normals[walls])

    def facing_open(self, walls: Ints, angles: Floats) -> Floats:
        """Returns the nearest directions out of these corners that lead away from both of each corner's walls."""
        half = self.turns[walls].clip(0, np.pi) / 2
        return np.asarray(self.bisectors[walls] + _wrapped(angles - self.bisectors[walls]).clip(-half, half))

    def pocket_lengths(self, positions: Floats) -> Floats:
        """Returns the length of wall round the pocket that a line between each pair of positions would close off.

        It is infinite if there is no pocket, as at the foot of a ramp, where the wall goes round solid ground.
        """
        walls, shares = _walls_and_shares(positions)
        outlines, origin = self.outline_of[walls], self.starts[0]
        starts, ends = self.starts - origin, self.ends - origin
        each = np.column_stack([self.lengths, cross(starts, ends)])  # length, and twice the area
        whole = np.column_stack([np.bincount(self.outline_of, column) for column in each.T])[outlines[:, 0]]
        left = self._sums_to_the_end(each)[walls] - shares[..., None] * each[walls]
        onward = left[:, 0] - left[:, 1]
        onward += whole * (onward[:, :1] < 0)
        onward[:, 1] += cross(*(self.points_at(positions[:, end]) - origin for end in (1, 0)))
        lengths = [np.where(way[:, 1] > 0, way[:, 0], np.inf) for way in (onward, whole - onward)]
        return np.where(outlines[:, 0] == outlines[:, 1], np.minimum(*lengths), np.inf)

    def _sums_to_the_end(self, values: Floats) -> Floats:
        """Returns the sums of the walls' rows of values, from each wall up to a fixed wall of its outline."""
        is_end = np.zeros(len(self), bool)
        is_end[np.unique(self.outline_of, return_index=True)[1]] = True
        sums, ahead = values * ~is_end[:, None], np.where(is_end, np.arange(len(self)), self.following)
        while len(rows := np.flatnonzero(~is_end[ahead])):  # each round doubles the number of walls that are summed
            sums[rows], ahead[rows] = sums[rows] + sums[ahead[rows]], ahead[ahead[rows]]
        return sums


def _walls_and_shares(positions: Floats) -> tuple[Ints, Floats]:
    walls, part = np.divmod(positions, 2)
    return walls.astype(np.int64), np.maximum(part - 1, 0)


def _wrapped(angles: Floats) -> Floats:
    return (angles + np.pi) % (2 * np.pi) - np.pi


def outlines_of_ground(ground: Ground, domain: Domain, inset: float) -> WallOutlines:
    """Returns the outlines of a map's open ground. Buildings are grown by the `inset` that its tiles already have."""
    exact = exact_ground(ground)
    is_open = exact.blocked & domain == 0
    buildings = exact.stopping(domain, Rect(0, 0, ground.width, ground.height)).values()
    if not (buildings and is_open.any()):
        return outlines_of_tiles(is_open)
    footprints = [Footprint(grown(piece, inset), 0) for one in buildings for piece in pieces_of(one)]
    return outlines_of_mesh(carved(Navmesh((runs_of(is_open),), 1), footprints))


def outlines_of_tiles(is_open: Mask) -> WallOutlines:
    """Returns the outlines of the open tiles. The map's edge is a wall, and so is a touch between two corners."""
    runs = [_runs(np.pad(is_open, 1), way) for way in _WAYS]
    if sum(map(len, runs)) > MOST_WALLS:
        raise InputError(f"the map has over {MOST_WALLS:,} straight walls, which is the limit for finding chokepoints")
    ways, ends = np.arange(len(_WAYS)).repeat([len(one) for one in runs]), np.concatenate(runs)
    keys = ends @ (len(_WAYS), len(_WAYS) * (is_open.shape[1] + 1))
    order = np.argsort(keys[:, 0] + ways)
    known = (keys[:, 0] + ways)[order]
    inwards, outwards = (keys[:, 1] + (ways + turn) % len(_WAYS) for turn in (1, -1))
    turns_inwards = np.isin(inwards, known)
    following, turns = order[np.searchsorted(known, np.where(turns_inwards, inwards, outwards))], np.zeros(len(ways))
    turns[following] = np.where(turns_inwards, -np.pi / 2, np.pi / 2)
    points = np.pad(ends.astype(float), ((0, 0), (0, 0), (0, 1)))
    return WallOutlines(points[:, 0], points[:, 1], following, turns)


def _runs(is_open: Mask, way: tuple[int, int]) -> Ints:
    """Returns the walls that run one way in a map with a border, indexed [wall, start or end, x or y]."""
    rows = is_open.T if way[1] else is_open
    is_wall = rows[1:] & ~rows[:-1] if way[0] - way[1] > 0 else rows[:-1] & ~rows[1:]
    ends = np.argwhere(is_wall[:, 1:] != is_wall[:, :-1]).reshape(-1, 2, 2)
    return ends[:, :: sum(way), :: 1 if way[1] else -1]


def outlines_of_mesh(mesh: Navmesh) -> WallOutlines:
    cells = mesh.cells
    walls, vertices, following = cells.walls, cells.edges["vertex"], cells.edges["following"]
    sides = cells.corners[following] - cells.corners
    bends = np.arctan2(np.abs(cross(sides, sides[following])), (sides * sides[following])[:, :2].sum(axis=1))
    open_angles = np.bincount(vertices[following], np.pi - bends)
    wall_from = np.zeros(len(open_angles), np.int64)
    wall_from[vertices[walls]] = np.arange(len(walls))
    turns = np.asarray(open_angles[vertices[walls]] - np.pi, np.float64)
    starts, ends = cells.segments(walls)
    return WallOutlines(starts, ends, wall_from[vertices[following[walls]]], turns, None if mesh.is_flat else mesh)
