"""The scale at which a part of a run becomes a scenario, and the choice of one for a navmesh."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.records import Floats
from pathviz.timeline.space import Space
from pathviz.world.ground import Point, Rect
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons, link_ends

# A gap is true to within a tile, so more tiles to a unit's radius are better. Too large an area may go down to the
# second of these, and units that are too fast or too wide to the third.
_TILES_TO_A_RADIUS = (2, 1, 0.5)
_MOST_TILES = 2048**2
_MOST_TILES_IN_ALL_VERSIONS = 4 * _MOST_TILES
_DECIMALS = 3  # of a tile; the rest is rounded off, so that the game's unit of length leaves no trace in the result


class Scale(NamedTuple):
    """Converts a frame's coordinates to a scenario's."""

    corner: tuple[float, float, float]  # where the scenario has 0, 0 and the height 0
    tile: float = 1  # the length of one of the scenario's tiles

    def length(self, length: float) -> float:
        return round(length / self.tile, _DECIMALS)

    def points(self, points: Any) -> Floats:
        """Converts points with two axes or three."""
        points = np.asarray(points, np.float64)
        # The second rounding takes a half the same way, whichever side of it the first one found.
        return np.asarray(
            ((points - self.corner[: points.shape[-1]]) / self.tile).round(2 * _DECIMALS).round(_DECIMALS)
        )

    def point(self, point: Point) -> Point:
        x, y = self.points(point).tolist()
        return x, y

    def rect(self, rect: Rect) -> Rect:
        return Rect(*self.point((rect.x, rect.y)), self.length(rect.width), self.length(rect.height))

    def mesh(self, mesh: Navmesh) -> Navmesh:
        return replace(
            mesh,
            parts=(*map(self._part, mesh.parts),),
            metre=self.length(mesh.metre),
            agent_radius=mesh.agent_radius and self.length(mesh.agent_radius),
            climb=mesh.climb and self.length(mesh.climb),
            seam_gap=self.length(mesh.seam_gap),
            link_reach=mesh.link_reach and self.length(mesh.link_reach),
        )

    def undone(self, point: Floats) -> Point:
        """Returns the frame's x and y for a point of the scenario."""
        return self.corner[0] + float(point[0]) * self.tile, self.corner[1] + float(point[1]) * self.tile

    def _part(self, part: Polygons) -> Polygons:
        links = np.column_stack([self.points(link_ends(part.links)).reshape(-1, 6), part.links["is_two_way"]])
        return Polygons.of(self.points(part.corners), part.counts, part.joins, part.areas, part.ids, links.tolist())


class Contents(NamedTuple):
    """The sizes that a scale must fit, in the frame's coordinates."""

    area: Rect  # where the units' centres may be
    anchor: tuple[float, float, float]  # a corner of the mesh; with a tile's corner there, a baked mesh fits the tiles
    radius: float  # the usual one
    widest: float
    fastest: float
    versions: int  # of the mesh


def most_tiles(versions: int) -> int:
    """Returns the most tiles for a map that is laid out this many times."""
    return min(_MOST_TILES, _MOST_TILES_IN_ALL_VERSIONS // versions)


def fitting_scale(contents: Contents, space: Space) -> tuple[Scale, tuple[int, int]]:
    """Returns the finest scale that fits the limits, and the rows and columns of the map."""
    tiles = [contents.radius / count for count in _TILES_TO_A_RADIUS]
    least = max(contents.widest / limits.RADIUS, contents.fastest / limits.SPEED) * (1 - 1e-6)
    if tiles[-1] < least:
        units = f"{space.length(contents.widest)} in radius, and go at up to {space.length(contents.fastest)} a second"
        raise InputError(
            f"the units are up to {units}. That is too much for tiles that can show gaps for a radius of "
            f"{space.length(contents.radius)}. Try a time or an area without the largest or the fastest"
        )
    most = most_tiles(contents.versions)
    for tile in [tile for tile in tiles[:-1] if tile >= least] or tiles[-1:]:
        scale, (rows, columns) = _map_at(contents, tile)
        if max(rows, columns) <= limits.MAP_SIDE and rows * columns <= most:
            return scale, (rows, columns)
    size = " by ".join(space.length(side, 0) for side in contents.area[2:])
    changes = f" with {contents.versions - 1:,} changes to the ground" if most < _MOST_TILES else ""
    side = space.length(0.95 * most**0.5 * tile, 0)
    advice = f"Try a finding, {'a shorter time, ' if changes else ''}or an area of up to {side} each way"
    raise InputError(f"the area is {size}, which is too large for units of this size{changes}. {advice}")


def _map_at(contents: Contents, tile: float) -> tuple[Scale, tuple[int, int]]:
    scale, area = Scale(contents.anchor, tile), contents.area
    margin = np.ceil(scale.length(max(contents.radius, contents.widest))) + 1
    low = np.floor(scale.points(area[:2])) - margin
    columns, rows = np.ceil(scale.points(np.add(area[:2], area[2:]))) + margin - low
    return scale._replace(corner=(*scale.undone(low), contents.anchor[2])), (int(rows), int(columns))
