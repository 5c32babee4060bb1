"""Finds the chokepoints of tiles or of a mesh: the gaps that are narrow for units of some size, and hard to avoid.

The steps are in `outlines.py`, `gaps.py`, `judging.py` and `passages.py`.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pathviz.analysis.chokepoints.gaps import find_gaps
from pathviz.analysis.chokepoints.judging import LARGEST_ROOM, WIDEST, choose_gaps
from pathviz.analysis.chokepoints.outlines import WallOutlines, outlines_of_ground, outlines_of_mesh
from pathviz.analysis.chokepoints.passages import passages_at
from pathviz.records import NONE, Floats
from pathviz.world.ground import Domain, Ground, Point
from pathviz.world.mesh.navmesh import Navmesh, points_of

_DECIMALS = 6  # of a direction, or of a radius, that are kept, so that errors of rounding decide nothing
_LINK_WIDTH = 4  # radii
PROFILE_POINTS = 33  # the most heights that a line has


@dataclass(frozen=True)
class CrossingLine:
    """A line at which traffic is measured. Forwards is east, or south if the line is nearer to horizontal."""

    name: str
    start: Point
    end: Point
    length: float | None = None  # of the passage; None for a line that was drawn
    domain: Domain = Domain.LAND
    heights: tuple[float, ...] = ()  # of a mesh's floor, at even steps from the start to the end
    link: tuple[tuple[float, ...], ...] = ()  # the two ends of the off-mesh link whose middle it lies across, if any
    times: tuple[float, float] = (-math.inf, math.inf)  # when the chokepoint first appeared, and when it went for good

    @property
    def centre(self) -> Point:
        return (self.start[0] + self.end[0]) / 2, (self.start[1] + self.end[1]) / 2

    @property
    def height(self) -> float:
        """The height of its centre, which is NaN on tiles."""
        return float(self.points(3)[1, 2])

    @property
    def width(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def forwards(self) -> Floats:
        normal = np.array([self.end[1] - self.start[1], self.start[0] - self.end[0]]) / self.width
        return np.asarray(normal * np.sign(normal[np.abs(normal).round(_DECIMALS).argmax()]))

    @property
    def directions(self) -> tuple[str, str]:
        return ("east", "west") if np.abs(self.forwards).round(_DECIMALS).argmax() == 0 else ("south", "north")

    def points(self, count: int) -> Floats:
        """Returns the x, y and height of points at even steps from its start to its end."""
        heights = self.heights or (math.nan,)
        along = np.interp(np.linspace(0, len(heights) - 1, count), range(len(heights)), heights)
        return np.column_stack([np.linspace(self.start, self.end, count), along])

    def fits(self, radius: float, domain: str) -> bool:
        return 2 * radius < self.width and domain == self.domain.name.lower()


def find_chokepoints(
    ground: Ground | Navmesh, radius: float = 0.3, inset: float = 0, with_water: bool = False
) -> list[CrossingLine]:
    """Returns the chokepoints for units of this radius, numbered from the top left. Gates count as open.

    `inset` is the radius by which the ground has been narrowed. The lines reach the true walls.
    """
    if isinstance(ground, Navmesh):
        return _numbered(_lines_in(outlines_of_mesh(ground), radius, inset))
    domains = (Domain.LAND, Domain.WATER) if with_water else (Domain.LAND,)
    lines = (
        replace(line, domain=domain, heights=())
        for domain in domains
        for line in _lines_in(outlines_of_ground(ground, domain, inset), radius, inset)
    )
    return _numbered(lines)


def _lines_in(outlines: WallOutlines, radius: float, inset: float) -> Iterator[CrossingLine]:
    if not len(outlines.jutting):
        return
    gaps = find_gaps(outlines, radius, WIDEST * radius - 2 * inset, LARGEST_ROOM * radius)
    decimals = _DECIMALS - math.ceil(math.log10(radius))
    for ends, length in passages_at(outlines, gaps, choose_gaps(outlines, gaps, radius, inset), inset):
        (x, y, z), (to_x, to_y, to_z) = sorted(ends.round(decimals).tolist())
        yield CrossingLine("", (x, y), (to_x, to_y), round(length, decimals), heights=(z, to_z))


def _numbered(lines: Iterable[CrossingLine]) -> list[CrossingLine]:
    ordered = sorted(lines, key=lambda line: (*line.start[::-1], *line.heights))
    return [replace(line, name=f"C{number}") for number, line in enumerate(ordered, 1)]


def lines_across_links(mesh: Navmesh, radius: float) -> list[CrossingLine]:
    """Returns a line across the middle of each link, except those that lead straight up or down."""
    places, lines = mesh.link_places, []
    for start, end in points_of(places[(places["cell"] != NONE).all(axis=1)]):
        if (length := math.dist(start[:2], end[:2])) >= radius:
            x, y, z = ((start + end) / 2).tolist()
            dx, dy, _ = ((end - start) / length * _LINK_WIDTH * radius / 2).tolist()
            link = tuple(start.tolist()), tuple(end.tolist())
            lines.append(CrossingLine("", (x + dy, y - dx), (x - dy, y + dx), length, heights=(z,), link=link))
    return lines


def drawn_line(name: str, start: Point, end: Point, mesh: Navmesh | None, height: float = math.nan) -> CrossingLine:
    """Returns a user's line. On a mesh, it follows the floor that is nearest to `height` at its middle.

    With no height, that is the lowest floor. Where the floor ends, the line goes on at the same height.
    """
    if mesh is None or not len(mesh.cells.cells):
        return CrossingLine(name, start, end)
    points, middle = np.pad(np.linspace(start, end, PROFILE_POINTS), ((0, 0), (0, 1))), PROFILE_POINTS // 2
    centre = mesh.locate([*points[middle, :2], height])
    for half in (points[middle:], points[middle::-1]):
        place = centre
        for point in half:
            further = mesh.locate([*point[:2], math.nan], place)
            rise, run = abs(further[0].z - place[0].z), math.dist(start, end) / PROFILE_POINTS
            place = further if rise <= mesh.tolerances.step + run else place
            point[2] = place[0].z
    heights = points[:, 2] if np.ptp(points[:, 2]) > mesh.tolerances.seam else points[:1, 2]
    return CrossingLine(name, start, end, heights=tuple(heights.tolist()))
