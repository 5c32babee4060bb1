"""The navmesh of a trace as it is read, a part at a time."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from pathviz import limits
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.places import Places
from pathviz.records import Floats, Ints
from pathviz.timeline.space import TILES, WORLD_UNITS
from pathviz.world.mesh.navmesh import RADII_TO_A_METRE, Navmesh, guess_metre
from pathviz.world.mesh.polygons import Polygons, link_ends, signed_areas

_PART_BYTES = 8  # of a version of the mesh, for each part that it shares with the version before
_LARGEST_VEHICLE = 8  # times the radius of a person
_STEEPEST = 4  # the slope of a whole mesh
_POLYGONS_RULE = '"polygons" should be lists of three points or more, all with or all without heights'


class TraceMesh:
    """The current navmesh. A frame shares the previous frame's unless it has really changed."""

    def __init__(self, header: TraceLine, places: Places) -> None:
        self._places, self._seam_gap = places, places.length(header, "seam_gap", 0)
        self._parts: dict[str, Polygons] = {}
        self._awaiting_repeat: set[str] = set()  # parts not yet given again after a reset
        self._polygon_count = 0
        self._area_costs: dict[int, float] = {}
        self._mesh: Navmesh | None = None
        self._has_changed = False
        self._metre = 0.0  # 0 until the mesh is first needed
        self._guessed_metre = 0.0
        self.agent_radius: float | None = None
        self.unit_radius = 0.0  # the first that a spawn states
        self.bytes = 0  # the memory of every version so far

    @property
    def is_given(self) -> bool:
        return self._has_changed or self._mesh is not None

    @property
    def metre(self) -> float:
        """The rough length of a metre, judged by the size of the units if that is known, and else by the polygons.

        Units that are only a few times a person's size are taken to be vehicles, on a level with the usual floors.
        """
        by_units, by_polygons = self._metre_by_units, self._guessed_metre
        is_vehicle = by_polygons < by_units <= _LARGEST_VEHICLE * by_polygons
        return self._metre or (by_units if by_units and not is_vehicle else by_polygons)

    @property
    def _metre_by_units(self) -> float:
        return RADII_TO_A_METRE * (self.agent_radius or self.unit_radius)

    def snapshot(self) -> Navmesh | None:
        while self._awaiting_repeat:
            self._replace(self._awaiting_repeat.pop(), None)
        if self._has_changed:
            self._metre, self._has_changed = self.metre, False
            # Edges of a narrowed mesh meet only where the engine has cut it into tiles, so a high step there is walked.
            climb = self._metre if self.agent_radius else None
            settings = self._metre or 1, self.agent_radius, self._area_costs, climb, self._seam_gap
            link_reach = max(self._metre, self._metre_by_units) or None
            self._mesh = Navmesh(tuple(self._parts.values()), *settings, link_reach)
            self.bytes += _PART_BYTES * len(self._parts)
        return self._mesh

    def clear(self) -> None:
        self._parts, self._polygon_count, self._mesh, self._has_changed = {}, 0, None, False

    def expect_repeats(self) -> None:
        """Starts a reset: a named part that is not given again before the next frame is gone."""
        self._awaiting_repeat = self._parts.keys() - {""}

    def take(self, line: TraceLine) -> None:
        """Takes in a "navmesh" event, which replaces the part that it names, or else the whole mesh."""
        name, part = line.name("part") if "part" in line else "", self._read_part(line)
        if not (name or len(part)):
            raise line.error(_POLYGONS_RULE)
        radius = self._places.length(line, "agent_radius") if "agent_radius" in line else self.agent_radius
        costs = self._area_costs | _area_costs_of(line)
        self._has_changed |= (radius, costs) != (self.agent_radius, self._area_costs) or not self.is_given
        self.agent_radius, self._area_costs = radius, costs
        for other in [] if name else [*self._parts.keys() - {name}]:
            self._replace(other, None)
        old = self._parts.get(name)
        self._awaiting_repeat.discard(name)
        if old is None or not all(map(np.array_equal, old.arrays, part.arrays)):
            self._replace(name, part if len(part) or len(part.links) else None)
        if self._polygon_count > limits.MESH_POLYGONS:
            raise line.error(f"the navmesh has over {limits.MESH_POLYGONS:,} polygons, which is the limit")

    def _replace(self, name: str, part: Polygons | None) -> None:
        if (old := self._parts.pop(name, None)) is not None:
            self._polygon_count, self._has_changed = self._polygon_count - len(old), True
        if part is not None:
            self._parts[name], self._polygon_count, self._has_changed = part, self._polygon_count + len(part), True
            self.bytes += sum(array.nbytes for array in part.arrays)

    def _read_part(self, line: TraceLine) -> Polygons:
        given, counts = _corners_of(line)
        if len(given) and not self._guessed_metre:
            self._check_plane(line, given, counts)
        if len(given):
            self._settle_space(given, counts)
        corners = np.nan_to_num(self._places.points(given)) if len(given) else np.zeros((0, 3))
        areas = _numbers_of(line, "areas", len(counts)) if "areas" in line else 0
        ids = _numbers_of(line, "ids", len(counts)) if "ids" in line else None
        part = Polygons.of(corners, counts, areas=areas, ids=ids, links=self._links_of(line))
        if max(np.abs(one).max(initial=0) for one in (corners, link_ends(part.links))) > limits.MESH_COORDINATE:
            raise line.error(f"the navmesh has a point beyond ±{limits.MESH_COORDINATE:g}, which is the limit")
        return part

    def _check_plane(self, line: TraceLine, given: Floats, counts: Ints) -> None:
        """Refuses a first mesh that stands on its side, which means that the header names the wrong plane."""
        first, second, up = map(np.nan_to_num, self._places.columns(given))
        flat, upright = (np.abs(signed_areas(np.column_stack([first, axis]), counts)).sum() for axis in (second, up))
        if upright > _STEEPEST * flat:
            space = self._places.space
            raise line.error(
                f'the polygons stand upright if {space.up} is the height. Give "plane": "x{space.up}" in the header'
            )

    def _settle_space(self, given: Floats, counts: Ints) -> None:
        """Puts the origin at the first navmesh's corner, unless the header gives one or a place has been read."""
        places, size = self._places, self._places.space.tile_size
        first, second, up = places.columns(given)
        if not self._guessed_metre:
            self._guessed_metre = guess_metre(Polygons.of(np.column_stack([first, second, first * 0]), counts)) / size
        space = places.space if places.space.unit != TILES else replace(places.space, unit=WORLD_UNITS)
        if not places.is_settled:
            if not places.has_origin:
                space = replace(space, origin=(_origin_for(first, size), _origin_for(second, size)))
            rows = min(max(math.ceil((second.max() - space.origin[1]) / size), 0), limits.MESH_COORDINATE)
            space = replace(space, rows=int(rows), floor=float(np.nan_to_num(up).min()))
        places.settle(space)

    def _links_of(self, line: TraceLine) -> list[tuple[float, ...]]:
        listed, links = line.items("links") if "links" in line else [], []
        if len(listed) > limits.MESH_LINKS:
            raise line.error(f"the navmesh has over {limits.MESH_LINKS:,} links, which is the limit")
        for given in listed:
            if not isinstance(given, dict):
                raise line.error('"links" should be a list of objects, each with "from" and "to"')
            link, places = TraceLine(line.path, line.number, {"e": "link"} | given), self._places
            ends = [(*places.point(link, key), places.height(link, key)) for key in ("from", "to")]
            is_two_way, area = "two_way" not in link or link.flag("two_way"), given.get("area")
            area = area if type(area) is int and abs(area) < 2**63 else 0
            links.append((*np.nan_to_num(ends).ravel().tolist(), is_two_way, area))
        return links


def _origin_for(coordinates: Floats, tile_size: float) -> float:
    """Returns 0, or the mesh's own corner if that is negative or so far off that floats would lose precision."""
    corner = math.floor(coordinates.min() / tile_size)
    return 0 if 0 <= corner <= limits.MAP_SIDE else corner * tile_size


def _corners_of(line: TraceLine) -> tuple[Floats, Ints]:
    outlines = line.items("polygons") if "polygons" in line or "part" not in line else []
    if len(outlines) > limits.MESH_POLYGONS:
        raise line.error(f"the navmesh has over {limits.MESH_POLYGONS:,} polygons, which is the limit")
    if not all(isinstance(outline, list) and len(outline) >= 3 for outline in outlines):
        raise line.error(_POLYGONS_RULE)
    points = list(chain.from_iterable(outlines))
    if len({len(point) for point in points if isinstance(point, list)}) > 1:
        raise line.error(_POLYGONS_RULE)
    return line.table_of("polygons", points, 2, 3), np.array([*map(len, outlines)], np.int64)


def _numbers_of(line: TraceLine, key: str, count: int) -> Ints:
    if len(numbers := line.whole_numbers(key)) != count:
        raise line.error(f'"{key}" has {len(numbers):,} numbers for {count:,} polygons')
    return numbers


def _area_costs_of(line: TraceLine) -> dict[int, float]:
    if "area_costs" not in line:
        return {}
    costs = line.part("area_costs")
    with suppress(ValueError):
        return {int(area): costs.real(area, low=1e-6) for area in line.data["area_costs"]}
    raise line.expected("area_costs", 'a cost for each area\'s number, such as {"1": 10}')
