"""A navigation mesh: where a unit's centre may be. It is immutable, so frames can share it.

Its coordinates are those of a frame: x and y on the ground's plane, and a height. No result depends on their unit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from pathviz.records import NONE, Floats, Ints, Mask, Table
from pathviz.world.graphs import components, spread
from pathviz.world.mesh.box_tree import boxes_round, overlapping
from pathviz.world.mesh.cells import Cells, build_cells
from pathviz.world.mesh.polygons import Polygons, link_ends, next_corners
from pathviz.world.mesh.queries import LineEnd, MeshPlace, locate_points, project_points, walk_lines
from pathviz.world.mesh.stitching import Tolerances
from pathviz.world.rect import Rect

RADII_TO_A_METRE = 2.5  # for a unit of a person's size
_EXACT, _SEAM, _STEP, _HEADROOM, _LINK_REACH = 1e-5, 0.005, 0.5, 1.2, 1.0  # metres
_PIXELS, _CENTIMETRES = 30, 100  # to a metre
_MESHES_KEPT = 8  # with their cells; a run may have too many versions of its mesh to keep them for all


@dataclass(frozen=True, eq=False)
class Navmesh:
    parts: tuple[Polygons, ...]
    metre: float = 1  # about how long a metre is in the mesh's coordinates; tolerances are fractions of it
    agent_radius: float | None = None  # the radius by which the mesh is narrowed, if that is known
    area_costs: Mapping[int, float] = field(default_factory=dict)  # an area that is not listed costs 1
    climb: float | None = None  # the highest step between two edges of a seam, if that is known
    seam_gap: float = 0  # the widest gap between two edges of a seam, if the engine joins edges that do not touch
    link_reach: float | None = None  # how far from the mesh a link's end may be, if that is known

    @cached_property
    def tolerances(self) -> Tolerances:
        seam = max(_SEAM * self.metre, self.seam_gap)
        return Tolerances(_EXACT * self.metre, seam, self.climb or _STEP * self.metre)

    @property
    def headroom(self) -> float:
        """A height that is less than that between two floors. Points nearer than this are on the same floor."""
        return _HEADROOM * self.metre

    @property
    def least_cost(self) -> float:
        return min([1, *self.area_costs.values()])

    @cached_property
    def extremes(self) -> Floats:
        """The lowest x, y and height of the mesh, and the highest."""
        bounds = np.array([part.bounds for part in self.parts if len(part)] or np.zeros((1, 2, 3)))
        return np.array([bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)])

    @property
    def bounds(self) -> Rect:
        low, high = self.extremes[:, :2]
        return Rect(*low.tolist(), *(high - low).tolist())

    @cached_property
    def is_flat(self) -> bool:
        return bool(self.extremes[0, 2] == self.extremes[1, 2])

    @property
    def polygons(self) -> Polygons:
        """The polygons and links of all the parts."""
        return _tables_of(self).polygons

    @property
    def cells(self) -> Cells:
        return _tables_of(self).cells

    @property
    def link_places(self) -> Table[MeshPlace]:
        """The links' places, indexed [link, start or end]. An end with no mesh near it has the cell NONE."""
        return _tables_of(self).link_places

    @property
    def islands(self) -> Ints:
        """A number for each cell, from 0. Cells share it if portals and links join them, in either direction."""
        return _tables_of(self).islands

    @property
    def floors(self) -> Ints:
        """The floor of each cell: how many others lie under its centre."""
        return _tables_of(self).floors

    def locate(self, points: Any, earlier: Table[MeshPlace] | None = None) -> Table[MeshPlace]:
        """Returns the nearest place on the mesh to each point. With no height, or NaN, that is on the lowest floor.

        `earlier` has where the points were on this mesh a moment ago. That is quicker, and keeps them on their floors.
        """
        points = with_heights(points)
        places = nowhere(len(points)) if earlier is None else earlier.copy()
        locate_points(self.cells, points, places, self.headroom)
        return places

    def places_near(self, points: Any, reach: float = 0) -> tuple[Ints, Table[MeshPlace]]:
        """Returns the nearest place in every cell, on any floor, that is within `reach` of a point seen from above.

        The first array has the index of each place's point.
        """
        points, cells = with_heights(points), self.cells
        pairs = overlapping(cells.tree, boxes_round(points, points, reach))
        places = MeshPlace.table(len(pairs))
        places["cell"] = pairs[:, 1]
        project_points(cells, points[pairs[:, 0]], places)
        is_near = places["outside"] <= reach
        return pairs[is_near, 0], places[is_near]

    def walk(self, starts: Table[MeshPlace], targets: Floats) -> Table[LineEnd]:
        """Walks from each place straight towards the matching x and y, until it arrives or meets a wall."""
        ends = LineEnd.table(len(starts))
        walk_lines(self.cells, starts, np.array(targets, np.float64, order="C"), ends)
        return ends

    def cells_that_reach(self, goals: Ints) -> Mask:
        """True for the cells from which a unit can get to any of these cells, by portals and links."""
        return np.asarray(self.pieces_that_reach(goals)[self.cells.cells["piece"]])

    def pieces_that_reach(self, goals: Ints) -> Mask:
        """True, by `MeshCell.piece`, for the pieces from which a unit can get to any of these cells."""
        pieces = self.cells.cells["piece"]
        is_goal = np.bincount(pieces[goals], minlength=pieces.max(initial=0) + 1) > 0
        return spread(is_goal, pieces[self.link_steps()["cell"]])

    def link_steps(self) -> Table[MeshPlace]:
        """Returns each way in which a link can be taken, indexed [way, from or to]."""
        places, is_two_way = self.link_places, self.polygons.links["is_two_way"] != 0
        is_usable = (places["cell"] != NONE).all(axis=1)
        ways: Any = np.concatenate([places[is_usable], np.flip(places[is_usable & is_two_way], axis=1)])
        return ways.view(MeshPlace.dtype)  # type: ignore[no-any-return]


class _MeshTables:
    """The tables that are derived from a mesh, each when it is first needed."""

    def __init__(self, mesh: Navmesh) -> None:
        self._mesh, self.polygons = mesh, Polygons.together(mesh.parts)

    @cached_property
    def cells(self) -> Cells:
        areas, which = np.unique(self.polygons.areas, return_inverse=True)
        costs = np.array([self._mesh.area_costs.get(area, 1.0) for area in areas.tolist()], np.float64)
        return build_cells(self.polygons, costs[which], self._mesh.tolerances)

    @cached_property
    def link_places(self) -> Table[MeshPlace]:
        mesh, ends = self._mesh, link_ends(self.polygons.links).reshape(-1, 3)
        places = mesh.locate(ends)
        reach = _LINK_REACH * mesh.metre if mesh.link_reach is None else mesh.link_reach
        is_far = (places["outside"] > reach) | (np.abs(places["z"] - ends[:, 2]) > mesh.headroom)
        places["cell"][is_far] = NONE
        return places.reshape(-1, 2)  # type: ignore[return-value]

    @cached_property
    def islands(self) -> Ints:
        pieces = self.cells.cells["piece"]
        labels = components(pieces.max(initial=0) + 1, pieces[self._mesh.link_steps()["cell"]])
        return np.asarray(np.unique(labels, return_inverse=True)[1][pieces])

    @cached_property
    def floors(self) -> Ints:
        middles = self.cells.centres
        cells, places = self._mesh.places_near(middles)
        order = np.lexsort((places["z"], cells))
        cells, heights = cells[order], places["z"][order]
        is_new_floor = (np.diff(cells, prepend=NONE) == 0) & (np.diff(heights, prepend=0) > self._mesh.tolerances.step)
        is_reached = heights <= middles[cells, 2] + self._mesh.headroom
        return np.bincount(cells[is_new_floor & is_reached], minlength=len(middles))


_tables_of = lru_cache(_MESHES_KEPT)(_MeshTables)


def with_heights(points: Any) -> Floats:
    """Returns points as rows of x, y and height. Points that have no height get NaN."""
    given = np.atleast_2d(np.asarray(points, np.float64))
    full = np.full((len(given), 3), np.nan)
    full[:, : given.shape[1]] = given
    return full


def nowhere(count: int) -> Table[MeshPlace]:
    places = MeshPlace.table(count)
    places["cell"] = NONE
    return places


def points_of(places: Table[MeshPlace]) -> Floats:
    return np.stack([places[axis] for axis in "xyz"], axis=-1)


def guess_metre(polygons: Polygons) -> float:
    """Returns the likely length of a metre in a mesh that states no size of unit: it is in metres, pixels or cm."""
    sides = polygons.corners[next_corners(polygons.counts)] - polygons.corners
    if not len(lengths := np.hypot(sides[:, 0], sides[:, 1])):
        return 1
    short_edge, width = np.quantile(lengths, 0.1), np.ptp(polygons.corners[:, :2], axis=0).max()
    if short_edge < 12 or width <= 500:
        return 1
    return _CENTIMETRES if short_edge >= 30 and width >= 2000 else _PIXELS
