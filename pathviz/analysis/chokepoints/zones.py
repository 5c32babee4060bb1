"""Assigns each position to the line that is the shortest walk away, if any is near enough."""

import math
from typing import Protocol

import numpy as np

from pathviz.analysis.chokepoints.crossings import LineSet
from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.jit import kernel
from pathviz.records import NONE, Array, Floats, Ints, Mask, Record, Table, joined, ranges
from pathviz.world.ground import Domain, Ground
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh

_REACH = 67  # radii beyond a passage's ends
_MOST_POINTS = 257  # of a line, from which walks on a mesh are measured
_SHORTER = 0.01  # radii by which a walk must beat another to replace it


class Zones(Protocol):
    def of(self, points: Floats) -> tuple[Ints, Floats]:
        """Returns the line of each point or NONE, and the height of the floor there, which is NaN without a mesh."""


def zones_of(lines: LineSet, ground: Ground | Navmesh | None, radius: float) -> Zones:
    reaches = _REACH * radius + lines.lengths / 2
    if isinstance(ground, Navmesh):
        return _MeshZones(lines, reaches, ground, radius)
    return _CircleZone(lines, reaches[0]) if ground is None else _TileZones(lines, reaches, ground)


class _CircleZone:
    """The zone of a single line, where walls are not to be considered."""

    def __init__(self, lines: LineSet, reach: float) -> None:
        self._line, self._reach = lines.lines[0], reach

    def of(self, points: Floats) -> tuple[Ints, Floats]:
        is_near = np.hypot(*(points[:, :2] - self._line.centre).T) <= self._reach + self._line.width / 2
        return np.where(is_near, 0, NONE), np.full(len(points), np.nan)


class _TileZones:
    def __init__(self, lines: LineSet, reaches: Floats, ground: Ground) -> None:
        owners, nearest = _no_owners(ground)
        for domain in Domain:
            if numbers := [number for number in lines.present.tolist() if lines.lines[number].domain == domain]:
                own, distances = _tiles_near(lines, numbers, reaches, ground, domain)
                owners, nearest = np.where(distances < nearest, own, owners), np.minimum(distances, nearest)
        self._owners = owners

    def of(self, points: Floats) -> tuple[Ints, Floats]:
        height, width = self._owners.shape
        tiles = np.nan_to_num(points[:, :2] + 1).clip(1, (width - 2, height - 2)).astype(np.int64)
        return self._owners[tiles[:, 1], tiles[:, 0]].astype(np.int64), np.full(len(points), np.nan)


def _no_owners(ground: Ground) -> tuple[Array, Array]:
    """Returns the owners and distances of a map's tiles, with a border of one tile, before any line has a zone."""
    shape = ground.height + 2, ground.width + 2
    return np.full(shape, NONE, np.int32), np.full(shape, np.inf, np.float32)


def _tiles_near(
    lines: LineSet, numbers: list[int], reaches: Floats, ground: Ground, domain: Domain
) -> tuple[Array, Array]:
    (owners, distances), is_open = _no_owners(ground), np.pad(exact_ground(ground).open_at_centres(domain), 1)
    for number in numbers:
        line = lines.lines[number]
        inside = np.linspace(line.start, line.end, 2 * math.ceil(line.width) + 3)[1:-1]
        x, y = (inside + 1).clip(1, (ground.width, ground.height)).astype(np.int64).T
        owners[y, x], distances[y, x] = number, 0
    queue, sources = np.empty(owners.size + 1, np.int32), np.flatnonzero(owners != NONE)
    queue[: len(sources)] = sources
    arrays = is_open.ravel(), owners.ravel(), distances.ravel(), owners.ravel() != NONE
    _flood_zones(*arrays, queue, len(sources), owners.shape[1], reaches)
    return owners, distances


@kernel
def _flood_zones(
    is_open: Mask, owners: Array, distances: Array, is_queued: Mask, queue: Array, end: int, width: int, reaches: Floats
) -> None:
    """Spreads each queued tile's owner. A blocked tile gets the owner of a neighbour, but does not pass it on."""
    start = 0
    while start != end:
        tile, start = queue[start], (start + 1) % len(queue)
        is_queued[tile] = False
        for step in range(9):
            across, down = step % 3 - 1, step // 3 - 1
            other, distance = tile + down * width + across, distances[tile] + math.sqrt(across**2 + down**2)
            is_through_wall = not (is_open[tile + across] or is_open[tile + down * width])
            if is_through_wall or distance > min(distances[other] - _SHORTER, reaches[owners[tile]]):
                continue
            owners[other], distances[other] = owners[tile], distance
            if is_open[other] and not is_queued[other]:
                queue[end], is_queued[other], end = other, True, (end + 1) % len(queue)


class ZoneEntry(Record):
    """A point of a cell that a walk from a line reaches: either on the line, or where the walk enters the cell."""

    cell: int
    line: int
    x: float
    y: float
    distance: float


class _MeshZones:
    def __init__(self, lines: LineSet, reaches: Floats, mesh: Navmesh, radius: float) -> None:
        self._mesh, self._reaches, cells = mesh, reaches, mesh.cells
        entries = _entries_on_lines(lines, mesh, radius)
        entries = joined(ZoneEntry, [entries, _entries_at_portals(cells, entries, reaches, _SHORTER * radius)])
        self._entries = entries[np.argsort(entries["cell"], kind="stable")]
        self._firsts = np.searchsorted(self._entries["cell"], np.arange(len(cells.cells) + 1))

    def of(self, points: Floats) -> tuple[Ints, Floats]:
        places, lines = self._mesh.locate(points), np.full(len(points), NONE)
        cells = places["cell"]
        counts = np.where(cells == NONE, 0, self._firsts[cells + 1] - self._firsts[cells])
        rows, entries = np.arange(len(points)).repeat(counts), self._entries[ranges(self._firsts[cells], counts)]
        distances = entries["distance"] + np.hypot(points[rows, 0] - entries["x"], points[rows, 1] - entries["y"])
        best = _least_of_each(rows, distances)
        best = best[distances[best] <= self._reaches[entries["line"][best]]]
        lines[rows[best]] = entries["line"][best]
        return lines, places["z"]


def _entries_on_lines(lines: LineSet, mesh: Navmesh, radius: float) -> Table[ZoneEntry]:
    present = [lines.lines[number] for number in lines.present.tolist()]
    each = [np.array(one.link) if one.link else one.points(_point_count(one.width, radius)) for one in present]
    points, entries = np.concatenate(each), ZoneEntry.table(sum(map(len, each)))
    places = mesh.locate(points)
    entries["cell"], entries["x"], entries["y"] = places["cell"], places["x"], places["y"]
    entries["line"] = lines.present.repeat([len(one) for one in each])
    is_on_floor = (places["outside"] <= radius) & ~(np.abs(places["z"] - points[:, 2]) > mesh.headroom)
    return entries[is_on_floor]  # type: ignore[no-any-return]


def _point_count(width: float, radius: float) -> int:
    return min(2 * int(width / radius / 4) + 3, _MOST_POINTS)  # an odd number, so that one is at the middle


def _entries_at_portals(cells: Cells, newest: Table[ZoneEntry], reaches: Floats, shorter: float) -> Table[ZoneEntry]:
    """Walks on from cell to cell, each time to a portal's nearest point. Returns the best entry at each portal."""
    edges, best = cells.edges, ZoneEntry.table(len(cells.edges))
    best["distance"] = np.inf
    while len(newest):
        sides = cells.cells["sides"][newest["cell"]]
        leaving = ranges(cells.cells["first"][newest["cell"]], sides)
        is_portal = edges["twin"][leaving] != NONE
        portals, onward = edges["twin"][leaving[is_portal]], newest[np.arange(len(newest)).repeat(sides)[is_portal]]
        _move_to_edges(cells, onward, portals)
        rows = _least_of_each(portals, onward["distance"])
        longest = np.minimum(best["distance"][portals[rows]] - shorter, reaches[onward["line"][rows]])
        rows = rows[onward["distance"][rows] < longest]
        newest = best[portals[rows]] = onward[rows]
    return best[np.isfinite(best["distance"])]


def _move_to_edges(cells: Cells, entries: Table[ZoneEntry], edges: Ints) -> None:
    starts, ends = (points[:, :2] for points in cells.segments(edges))
    places, sides = np.column_stack([entries["x"], entries["y"]]), ends - starts
    shares = np.nan_to_num(((places - starts) * sides).sum(axis=1) / (sides * sides).sum(axis=1))
    nearest = starts + sides * shares.clip(0, 1)[:, None]
    entries["cell"], (entries["x"], entries["y"]) = cells.edges["cell"][edges], nearest.T
    entries["distance"] += np.hypot(*(nearest - places).T)


def _least_of_each(keys: Ints, values: Floats) -> Ints:
    """Returns the index of the least value for each key."""
    order = np.lexsort((values, keys))
    return np.asarray(order[np.diff(keys[order], prepend=NONE) != 0])
