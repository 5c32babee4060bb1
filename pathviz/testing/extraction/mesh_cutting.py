"""Cuts an excerpt out of a run on a navmesh, for an engine that has one floor of tiles and no links.

The floor is the one on which the *chosen* units go. It is an error if that cannot hold all that they did in the area.
Any other unit is kept for as long as it is on that floor, and is taken off the map where it leaves it.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.ground.mesh_surface import heights_stopped
from pathviz.errors import InputError
from pathviz.records import Array, Floats, Ints, Mask
from pathviz.scenario.commands import Hold, Move, Stop
from pathviz.search.grid import NO_REGION, regions_of
from pathviz.search.mesh.shortest import shortest_path
from pathviz.search.pather import Pather
from pathviz.testing.extraction.cutting import Cutting, buildings_within, upright_among
from pathviz.testing.extraction.floor_plan import lay_out, nearest_points, points_along, tiles_at
from pathviz.testing.extraction.outline_tiles import with_outlines
from pathviz.testing.extraction.scales import Contents, fitting_scale
from pathviz.testing.extraction.tracks import GroundVersion, Leg, Track, tracks_in, versions_in
from pathviz.testing.extraction.unit_histories import Excerpt, UnitHistory
from pathviz.timeline.space import TILES
from pathviz.timeline.timeline import Timeline
from pathviz.world.fixed import TILE
from pathviz.world.ground import DEAREST, USUAL_COST, Domain, Ground, Point, Rect, Tile
from pathviz.world.mesh.navmesh import RADII_TO_A_METRE, nowhere, points_of

_LEAST_INFERRED_RADII = 3  # a unit with no goal that goes further than this is given one
_SHALLOWS = np.uint8(Tile.SHALLOWS)  # which boats and land units can both cross
# Two units cannot pass in a gap of exactly four radii, but the engine gives turns only in a narrower one. So a radius
# that a whole number of tiles would fit that exactly is made larger by this many tiles.
_HAIR = 0.002
_BODY = np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]) / 2  # in radii
_ROOM_RADII = 4  # how far from a needed place another floor may be laid out
_GAME_TILES = "of the game's tiles"
_ROUNDING = 1.5  # tiles by which the nearest open node may be further from the mesh than it would be on true ground


class _Way(NamedTuple):
    """A unit's goals for one order, on the scaled mesh: first where it was seen, and then on towards its goal."""

    leg: Leg
    points: Floats
    times: Floats
    seen: int  # how many of the points are its samples
    goal: Point | None
    is_cut_off: bool = False  # the last point is the goal, which has no way to it
    takes_link: bool = False


def cut_from_mesh(timeline: Timeline, excerpt: Excerpt, chosen: Collection[int]) -> Cutting:
    """Returns the excerpt on tiles. With no unit chosen, all of them are."""
    tracks = tracks_in(timeline, excerpt)
    if not (needed := [track for track in tracks if not chosen or track.unit in chosen]):
        raise InputError(f"{'none of those units' if chosen else 'no unit'} is in that area at that time")
    return _MeshCutter(timeline, excerpt, tracks, {track.unit for track in needed}).cutting()


class _MeshCutter:
    def __init__(self, timeline: Timeline, excerpt: Excerpt, tracks: list[Track], chosen: set[int]) -> None:
        self._timeline, self._tracks, self._chosen, self._notes = timeline, tracks, chosen, Counter[str]()
        self._domain = Domain(walls_of(timeline.roster[min(chosen)], None))
        self._has_boats = any(walls_of(timeline.roster[track.unit], None) == Domain.WATER for track in tracks)
        self._versions = versions_in(timeline, excerpt, self._domain)
        contents, widening = _contents_of(timeline, excerpt.area, tracks, self._versions)
        self._scale, self._shape = fitting_scale(contents, timeline.space)
        self._area, self._widening = contents.area, self._scale.length(widening)
        self._inside = self._scale.rect(contents.area).widened(0.01)
        scaled = cache(self._scale.mesh)
        self._meshes = [scaled(version.mesh) for version in self._versions]
        self._ways = {track.unit: list(self._ways_of(track)) for track in tracks}
        visited = self._visited([way for unit in sorted(chosen) for way in self._ways[unit]])
        plans = {mesh: lay_out(mesh, self._shape, self._widening, visited) for mesh in self._meshes}
        self._plans = [plans[mesh] for mesh in self._meshes]
        self._pather, self._regions = Pather(), dict[tuple[object, float], tuple[Array, float, float]]()

    def cutting(self) -> Cutting:
        histories = [history for track in self._tracks if (history := self._history_of(track))]
        self._notes["are left out, since they are not on the floor that is laid out"] = len(self._tracks) - len(
            histories
        )
        grounds = [(version.time, self._ground_of(number)) for number, version in enumerate(self._versions)]
        remarks = [*self._remarks()]
        return Cutting(histories, grounds, self._description(), len(self._tracks), self._notes, remarks)

    def _version_at(self, times: Floats) -> Ints:
        return np.searchsorted([version.time for version in self._versions], times, side="right") - 1

    def _ways_of(self, track: Track) -> Iterator[_Way]:
        for leg in track.legs:
            samples = np.array(leg.samples)
            times, points = samples[:, 0], self._scale.points(samples[:, 1:])
            versions, places = self._version_at(times), nowhere(len(times))
            for version in np.unique(versions):
                places[versions == version] = self._meshes[version].locate(points[versions == version])
            way = _Way(leg, points_of(places), times, len(times), None)
            yield way if leg.goal is None else self._on_to_goal(way, self._scale.points(leg.goal))

    def _on_to_goal(self, way: _Way, goal: Floats) -> _Way:
        first_mesh, mesh = (self._meshes[version] for version in self._version_at(way.times[[0, -1]]))
        last, (x, y) = way.points[-1], goal[:2].tolist()
        start, end = mesh.locate([last, (x, y, last[2] if math.isnan(goal[2]) else goal[2])])
        if (onward := shortest_path(mesh, start, end)) is not None:
            points = points_along(onward.points[:-1], onward.points[1:], 1)
        elif math.dist(last, (x, y, end.z)) <= self._scale.length(way.leg.reach):
            return way._replace(goal=_point(last))  # it has arrived, and a scenario's order has no range
        else:
            points = np.array([[x, y, end.z]])
        whole = None
        if len(first_mesh.polygons.links):
            whole = shortest_path(first_mesh, *first_mesh.locate([way.points[0], (x, y, end.z)]))
        times = np.append(way.times, np.full(len(points), way.times[-1]))
        takes_link = whole is not None and bool(whole.is_link.any())
        return _Way(way.leg, np.vstack([way.points, points]), times, way.seen, (x, y), onward is None, takes_link)

    def _visited(self, ways: list[_Way]) -> Floats:
        """Returns the points that the floor must have, and those further on until they come over or under these."""
        needed = np.vstack([way.points[: self._count_inside(way)][self._is_needed(way)] for way in ways])
        nearest, visited = nearest_points(needed, self._shape), []
        for way in ways:
            onward = way.points[way.seen : self._count_inside(way)]
            offsets = onward - needed[nearest[tiles_at(onward, self._shape)]]
            apart, rise = np.hypot(*offsets[:, :2].T), np.abs(offsets[:, 2])
            is_in_the_way = (apart < _ROOM_RADII * self._widening) & (rise > self._meshes[0].headroom + apart)
            visited.append(onward[: _count_leading(~is_in_the_way)])
        return np.vstack([*visited, needed])

    def _is_needed(self, way: _Way) -> Mask:
        """True for those of a way's points in the area that are samples, or a goal that cannot be reached."""
        return np.asarray((np.arange(self._count_inside(way)) < way.seen) | way.is_cut_off)

    def _count_inside(self, way: _Way) -> int:
        """Returns how many of a way's points come before it leaves the area."""
        return _count_leading((self._inside.distance_to(*way.points[:, :2].T) == 0) | (np.arange(len(way.times)) == 0))

    def _is_on_floor(self, way: _Way) -> Mask:
        """True for the points at which no other floor is laid out under a unit's body."""
        plan = self._plans[self._version_at(way.times[-1:])[0]]
        body = way.points[:, :2] + self._widening * _BODY[:, None]
        heights = plan.heights[tiles_at(body.reshape(-1, 2), self._shape)].reshape(len(_BODY), -1)
        return np.asarray(~(np.abs(heights - way.points[:, 2]) > self._meshes[0].headroom).any(axis=0))

    def _history_of(self, track: Track) -> UnitHistory | None:
        info = track.info
        if walls_of(info, None) != self._domain and self._timeline.at(self._versions[0].time).mesh is None:
            if track.unit in self._chosen:
                raise InputError(f"a narrowed map can be laid out for land units or for boats, but not both. {_CHOOSE}")
            return None
        ways = self._ways[track.unit] if track.unit in self._chosen else [*self._from_arrival(self._ways[track.unit])]
        if not ways:
            return None
        radius = self._radius_for(ways, self._scale.length(info.radius))
        info = replace(
            info, radius=radius + _HAIR * (4 * radius).is_integer(), speed=info.speed and self._scale.length(info.speed)
        )
        at = _point(ways[0].points[0])
        history = UnitHistory(info, float(ways[0].times[0]), at, at, self._scale.length(track.speed))
        is_cut_short = False
        for way in ways:
            kept = self._count_kept(way, radius)
            if track.unit in self._chosen and self._is_needed(way)[kept:].any():
                raise self._refusal(track.unit, way, kept)
            is_cut_short |= kept < self._count_inside(way)
            _add_order(history, way, max(kept, 1))
            if kept < way.seen:
                break
        self._notes["are sent only to where their way leaves the floor, or takes a link"] += is_cut_short
        if history.exit_point is None and track.has_left:
            history.exit_point = history.latest
        if not history.orders and math.dist(history.at, history.latest) > _LEAST_INFERRED_RADII * radius:
            history.orders, history.is_inferred = [(history.time, Move(history.latest))], True
        return history

    def _from_arrival(self, ways: list[_Way]) -> Iterator[_Way]:
        """Yields the ways from the first sample that is on the floor."""
        for number, way in enumerate(ways):
            if (late := _count_leading(~self._is_on_floor(way)[: way.seen])) < way.seen:
                yield way._replace(points=way.points[late:], times=way.times[late:], seen=way.seen - late)
                yield from ways[number + 1 :]
                return

    def _radius_for(self, ways: list[_Way], radius: float) -> float:
        """Returns a unit's own radius, unless only that for which the mesh was made lets it go where the mesh does."""
        least = self._widening
        if radius > least and any(self._count_kept(way, radius) < self._count_kept(way, least) for way in ways):
            self._notes["are made narrower, since the game lets them through gaps that they do not fit"] += 1
            return least
        return radius

    def _count_kept(self, way: _Way, radius: float) -> int:
        """Returns how many of a way's points a unit of the scenario can follow."""
        is_kept, walked = self._is_on_floor(way), len(way.points) - way.is_cut_off
        versions, is_joined = self._version_at(way.times[:walked]), np.zeros(walked - 1, bool)
        for version in np.unique(versions):
            steps = np.flatnonzero((versions[:-1] == version) | (versions[1:] == version))
            regions = self._regions_at(way.points[steps[0] : steps[-1] + 2], version, radius) if len(steps) else steps
            is_joined[steps] |= regions[:-1] == regions[1:]
        is_kept[1:walked] &= is_joined
        return min(_count_leading(is_kept), self._count_inside(way))

    def _regions_at(self, points: Floats, version: int, radius: float) -> Ints:
        """Returns the region of the open node nearest to each point. With none near, it is that of the point before."""
        terrain = self._plans[version].terrain
        if (terrain, radius) not in self._regions:
            grid = self._pather.grid(Ground(terrain), Domain.LAND, radius)
            self._regions[terrain, radius] = regions_of(grid), grid.origin / TILE, grid.spacing / TILE
        regions, origin, spacing = self._regions[terrain, radius]
        reach = math.ceil((max(radius - self._widening, 0) + _ROUNDING) / spacing)
        offsets = np.argwhere(np.ones((2 * reach + 1, 2 * reach + 1))) - reach
        offsets = offsets[np.argsort(np.hypot(*offsets.T), stable=True)]
        nodes = np.rint((points[:, None, :2] - origin) / spacing) + offsets
        near = regions[tiles_at(nodes.reshape(-1, 2), regions.shape)].reshape(len(points), -1)
        found = near[np.arange(len(points)), (near != NO_REGION).argmax(axis=1)]
        known = np.where(found != NO_REGION, np.arange(len(found)), (found != NO_REGION).argmax())
        return np.asarray(found[np.maximum.accumulate(known)])

    def _refusal(self, unit: int, way: _Way, kept: int) -> InputError:
        label, place = self._timeline.label(unit), self._name_of(self._scale.undone(way.points[kept]))
        goal = way.points[-1]
        if way.is_cut_off and math.dist(goal[:2], way.points[kept, :2]) < _ROOM_RADII * self._widening:
            reason = f"{label} has no way to its goal on another floor at {place}, and a scenario has only one floor"
            return InputError(f"{reason}. Try other units, with --unit")
        if way.takes_link:
            reason = f"{label} needs an off-mesh link near {place}, and a scenario has no links"
        elif not self._is_on_floor(way)[kept]:
            reason = f"{label} needs a floor at {place} that overlaps another in use, and a scenario has only one"
        else:
            reason = f"{label} gets to {place} by a way that one floor of tiles cannot keep"
        return InputError(f"{reason}. {_CHOOSE if len(self._chosen) > 1 else _LEAVE_OUT}")

    def _ground_of(self, number: int) -> Ground:
        version, terrain = self._versions[number], self._plans[number].terrain
        if self._has_boats:
            terrain = replace(terrain, tiles=np.where(terrain.tiles == Tile.LAND, _SHALLOWS, terrain.tiles))
        corners, buildings = {}, self._on_the_floor(number)
        for name, rect in upright_among(buildings).items():
            low, high = np.rint(self._scale.points([rect[:2], np.add(rect[:2], rect[2:])]))
            corners[name] = low, np.maximum(high, low + 1)
        ground = buildings_within(terrain, corners, version.gates)
        return with_outlines(ground, buildings, version.gates, self._scale, self._widening)

    def _on_the_floor(self, number: int) -> dict[str, Rect]:
        """Returns a version's buildings, except those that stand on a floor that is not laid out."""
        (_, mesh, buildings, _), heights = self._versions[number], self._plans[number].heights

        def is_on_floor(building: Rect) -> bool:
            floor = heights[tiles_at(self._scale.points([building.centre]), self._shape)][0]
            low, high = (np.array(heights_stopped(mesh, building)) - self._scale.corner[2]) / self._scale.tile
            return not (floor < low or floor > high)

        return {name: one for name, one in buildings.items() if mesh.is_flat or is_on_floor(one)}

    def _name_of(self, point: Point) -> str:
        space = self._timeline.space
        return ", ".join(
            f"{axis} {round(at, 2) + 0:g}" for axis, at in zip(space.plane, space.to_world(*point), strict=True)
        )

    def _description(self) -> str:
        x, y, width, height = self._area
        return f"from {self._name_of((x, y))} to {self._name_of((x + width, y + height))}. {self._scale_text()}"

    def _scale_text(self) -> str:
        space = self._timeline.space
        return f"A tile is {self._scale.tile * space.tile_size:.6g} {space.unit.replace(TILES, _GAME_TILES)}"

    def _remarks(self) -> Iterator[str]:
        yield f"{self._scale_text()}."
        if any(way.takes_link for ways in self._ways.values() for way in ways):
            yield "Off-mesh links are left out."
        if any(mesh.cells.cells["cost"].max(initial=0) > DEAREST / USUAL_COST for mesh in self._meshes):
            yield f"Areas that cost over {DEAREST / USUAL_COST:g} are made that cheap, which is the most for a tile."


_LEAVE_OUT = "Try a time or an area that leaves that out"
_CHOOSE = f"{_LEAVE_OUT}, or choose only the units of one floor: with --unit, or by selecting them in the window"


def _contents_of(
    timeline: Timeline, area: Rect, tracks: list[Track], versions: list[GroundVersion]
) -> tuple[Contents, float]:
    """Returns what the scale must fit, and the radius by which the mesh is to be widened."""
    meshes, infos = {version.mesh for version in versions}, [track.info for track in tracks]
    extremes = np.array([mesh.extremes for mesh in meshes])
    low = np.maximum(extremes[:, 0, :2].min(axis=0), area[:2])
    high = np.minimum(extremes[:, 1, :2].max(axis=0), np.add(area[:2], area[2:]))
    if (high <= low).any() or not len(versions[0].mesh.cells.cells):
        raise InputError("the area should be on the map")
    radii, mesh = [info.radius for info in infos], versions[0].mesh
    widening = mesh.agent_radius or max(radii) or mesh.metre / RADII_TO_A_METRE
    fastest = max(info.speed or track.speed for info, track in zip(infos, tracks, strict=True))
    x, y, z = mesh.extremes[0].tolist()
    facts = max(widening, min(radii)), max(radii), fastest, len(meshes)
    return Contents(Rect(*low.tolist(), *(high - low).tolist()), (x, y, z), *facts), widening


def _add_order(history: UnitHistory, way: _Way, kept: int) -> None:
    """Adds a way's order. If only its first points are kept, the unit is sent to the last of them, and leaves there."""
    history.latest, time = _point(way.points[min(kept, way.seen) - 1]), max(way.leg.time, history.time)
    history.exit_point = _point(way.points[kept - 1]) if kept < len(way.points) else None
    if way.goal is not None:
        history.orders.append((time, Move(history.exit_point or way.goal)))
    elif way.leg.is_holding or history.orders:
        history.orders.append((time, Hold() if way.leg.is_holding else Stop()))


def _count_leading(flags: Mask) -> int:
    """Returns how many flags come before the first that is False."""
    return len(flags) if flags.all() else int(flags.argmin())


def _point(point: Floats) -> Point:
    return round(float(point[0]), 3), round(float(point[1]), 3)
