"""Sets a unit's logged path on a navmesh beside the shortest one: how much longer it is, and where the two part."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pathviz.analysis.searches.logged_route import LoggedRoute, cost_of, lay_on_mesh, walk_of
from pathviz.analysis.searches.parting import Parting, corridor_of, find_parting, worst_turn
from pathviz.errors import quoted
from pathviz.records import NONE, Floats
from pathviz.search.mesh.path import MeshPath
from pathviz.search.mesh.shortest import shortest_path
from pathviz.timeline.frames import Frame
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.outlines.corners import first_crossing
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.rect import Rect

_SAME_METRES, _SAME_SHARE = 0.02, 0.001  # lengths that differ by less than both together differ only by rounding
MOST_WAYPOINTS = 2000  # of a path that is compared


class PathVerdict(StrEnum):
    SHORTEST = "shortest"
    LONGER = "longer"
    CHEAPER = "cheaper"  # it is longer, but costs less than the shortest one
    OFF_MESH = "off_mesh"  # it leaves the mesh, and is no longer than the shortest way on it


@dataclass(frozen=True, eq=False)
class PathComparison:
    mesh: Navmesh
    buildings: Mapping[str, Rect]
    unit: int
    time: float
    is_partial: bool
    route: LoggedRoute
    shortest: MeshPath | None  # between the same two ends

    @property
    def excess(self) -> float:
        """The logged path's extra length. If it was cut short, the true figure may be higher."""
        return 0 if self.shortest is None else self.route.length - self.shortest.length

    @property
    def excess_share(self) -> float:
        """The excess as a share of the shortest length, or of a metre if that is more."""
        return 0 if self.shortest is None else self.excess / max(self.shortest.length, self.mesh.metre)

    @cached_property
    def verdict(self) -> PathVerdict:
        rounding = _SAME_METRES * self.mesh.metre + _SAME_SHARE * self.route.length
        if self.shortest is None or self.excess <= rounding:
            return PathVerdict.OFF_MESH if self.route.leaves_mesh or self.shortest is None else PathVerdict.SHORTEST
        if self.mesh.area_costs and self._walk is not None and cost_of(self._walk) <= cost_of(self.shortest):
            return PathVerdict.CHEAPER
        return PathVerdict.LONGER

    @cached_property
    def worst_turn(self) -> Floats | None:
        """The waypoint of a longer path that is furthest out of the way."""
        if self.shortest is None or self.verdict not in (PathVerdict.LONGER, PathVerdict.CHEAPER):
            return None
        return worst_turn(self.shortest, self.route.places)

    @cached_property
    def parting(self) -> Parting | None:
        """The place where a longer path leaves the shortest, or None if both go through the same polygons."""
        if self.shortest is None or self.worst_turn is None or self._walk is None:
            return None
        return find_parting(self.shortest, corridor_of(self._walk, self.route.corridor), self.worst_turn)

    @cached_property
    def _walk(self) -> MeshPath | None:
        return walk_of(self.mesh, self.route)

    def sentence(self, space: Space) -> str:
        subject = "Its partial path" if self.is_partial else "Its path"
        if self.shortest is None:
            return f"{subject} leaves the mesh, on which no way joins its ends."
        length = space.length(self.shortest.length)
        if self.verdict is PathVerdict.OFF_MESH:
            return f"{subject} leaves the mesh; the shortest way on the mesh is {length}."
        if self.verdict is PathVerdict.SHORTEST and self.route.is_cut_short:
            return f"The corners that were logged are on the shortest path, of {length}."
        if self.verdict is PathVerdict.SHORTEST:
            return f"{subject} is the shortest{' to where it ends' if self.is_partial else ''}: {length}."
        return f"{subject} is {self.amount(space)} than the shortest ({length}){self._cause(space, self.shortest)}."

    def amount(self, space: Space) -> str:
        """Returns words such as "3.20 m (14%) longer"."""
        share = f"{self.excess_share:.{0 if self.excess_share >= 0.1 else 1}%}"
        return f"{'at least ' if self.route.is_cut_short else ''}{space.length(self.excess)} ({share}) longer"

    def _cause(self, space: Space, shortest: MeshPath) -> str:
        if self._walk is None or self.worst_turn is None:
            return ", and leaves the mesh"
        if self.verdict is PathVerdict.CHEAPER:
            return f", but is cheaper: its cost is {1 - cost_of(self._walk) / max(cost_of(shortest), 1e-300):.0%} less"
        if crossed := [name for name, rect in self.buildings.items() if _crosses(shortest.points, rect)]:
            return f", which goes through the building {quoted(crossed[0])} that the mesh does not show"
        if (parting := self.parting) is None:
            return f"; it turns at {space.name_of(*self.worst_turn[:2])} with no need"
        place = space.name_of(*parting.portal.mean(axis=0)[:2])
        where = f"; they part at {place}, where it goes from polygon {parting.polygon} to {parting.logged}"
        areas = self.mesh.polygons.areas
        avoided = np.setdiff1d(areas[shortest.polygons], areas[self._walk.polygons])
        if len(avoided) and not self.mesh.area_costs:
            return f"{where}, perhaps to avoid area {avoided[0]}, whose cost was not logged"
        return where if parting.shortest is None else f"{where} and not to {parting.shortest}"


_made: WeakKeyDictionary[PathRecord, dict[int, PathComparison | None]] = WeakKeyDictionary()


def compare_path(timeline: Timeline, unit: int, path: int) -> PathComparison | None:
    """Compares a unit's path, on the mesh of the time when it was logged. It is quick to ask again.

    Returns None if `path` is NONE or is on no mesh, or has too many waypoints.
    """
    if path == NONE:
        return None
    known = _made.setdefault(record := timeline.paths[path], {})
    if unit not in known:
        frames = [timeline.at(record.time, offset) for offset in (0, 1)]
        with_path = [frame for frame in frames if (row := frame.unit(unit)) is not None and row.path == path]
        known[unit] = _compare((with_path or frames)[0], record, unit, bool(with_path))
    return known[unit]


def compare_all_paths(timeline: Timeline) -> Iterator[PathComparison]:
    """Yields a comparison for each path that a frame shows on a mesh. A shared path is compared for its first unit."""
    is_seen = np.zeros(len(timeline.paths) + 1, bool)
    is_seen[NONE] = True
    for frame in timeline:
        for row in frame.units[~is_seen[frame.units["path"]]]:
            if not is_seen[row.path] and (comparison := _compare(frame, timeline.paths[row.path], int(row.id), True)):
                yield comparison
            is_seen[row.path] = True


def _compare(frame: Frame, path: PathRecord, unit: int, has_path: bool) -> PathComparison | None:
    mesh = frame.mesh
    if mesh is None or not len(mesh.cells.cells) or not 1 <= len(path.waypoints) <= MOST_WAYPOINTS:
        return None
    if not np.isfinite(path.waypoints).all():
        return None
    route = lay_on_mesh(mesh, path, frame.unit(unit) if has_path else None)
    if len(route.places) < 2:
        return None
    shortest = shortest_path(mesh, route.places[0], route.places[-1])
    if shortest is None and not route.leaves_mesh:  # the search was too large
        return None
    return PathComparison(mesh, frame.buildings, unit, path.time, path.is_partial, route, shortest)


def _crosses(points: Floats, rect: Rect) -> bool:
    """True if a line through some points goes through the inside of a building."""
    starts, legs = points[:-1, :2], np.diff(points[:, :2], axis=0)
    if isinstance(rect, BuildingOutline):
        inside = [piece + 1e-6 * (piece.mean(axis=0) - piece) for piece in rect.pieces]  # a line may run along a side
        return any(first_crossing(piece, *leg) <= 1 for piece in inside for leg in zip(starts, legs, strict=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (np.array([rect[:2], np.add(rect[:2], rect[2:])])[:, None] - starts) / legs
    return bool((shares.min(axis=0).max(axis=1).clip(min=0) < shares.max(axis=0).min(axis=1).clip(max=1)).any())
