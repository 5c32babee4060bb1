"""A navmesh as triangles, for drawing it and for finding what is under the cursor. Nothing here touches GL.

Cells that are near each other are kept together in *chunks*, each with a bounding box. So a close view draws only a few
chunks, and a ray is tested against only a few.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.overlays.overlay import LegendEntry
from pathviz.records import NONE, Array, Floats, Ints, ranges
from pathviz.render.mesh_colors import BOUNDARY, COLORINGS, EDGE, PALETTE, MeshColors
from pathviz.render.scenery import SUN
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import cross, first_corners, next_corners, owners
from pathviz.world.rect import Rect

Point3 = tuple[float, float, float]

# The columns of a vertex, as shaders/mesh.glsl reads them.
PLACE, EDGE_KINDS, COLORS, LIGHT, CELL_SIZE, VERTEX_FLOATS = slice(0, 3), slice(3, 6), slice(6, 9), 9, 10, 11
_NO_EDGE, _PORTAL, _BOUNDARY = 0, 1, 2
_CELLS_IN_A_CHUNK = 128
_THICKNESS = 0.25  # metres; in 3D a floor is drawn as a slab, so that its edge can be seen from the side
_STEEPER = 2  # slopes are lit as if they were this much steeper, since ramps are gentle
_SLIVER = 1e-9  # of a cell's area
_ABOVE_CUT = 0.01  # of the headroom
_MOST_STOREYS, _SMALLEST_STOREY = 16, 0.01  # of the largest storey's area


class Picked(NamedTuple):
    """The point of a mesh that a ray meets first."""

    point: Point3
    cell: int  # NONE while the mesh's cells are not built


class ChunkedRows(NamedTuple):
    rows: Array
    starts: Ints  # the first row of each chunk, and then the number of rows

    def in_chunks(self, chunks: Ints) -> Ints:
        """Returns the indexes of the rows in these chunks."""
        return ranges(self.starts[chunks], np.diff(self.starts)[chunks])


class _Faces(NamedTuple):
    """Convex outlines in the order of their chunks."""

    corners: Floats
    counts: Ints
    edge_kinds: Array
    cells: Ints


class MeshModel:
    """The triangles of one version of a mesh. Their x and y count from `origin`, so that float32 is enough.

    Without `has_cells` it is made of the polygons as given, which needs no kernels, and has no boundary or islands.
    """

    def __init__(self, mesh: Navmesh, has_cells: bool = True) -> None:
        self.mesh, self.has_cells = mesh, has_cells
        self.origin = np.append(mesh.extremes[0, :2], 0)
        self.low, self.high = mesh.extremes[:, 2].tolist()
        faces = _faces_of_cells(mesh) if has_cells else _faces_of_polygons(mesh)
        faces = faces._replace(corners=faces.corners - self.origin)
        corners, face = _fans(faces.counts)
        points = faces.corners[corners]
        normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]) / 2
        face_normals = np.column_stack([np.bincount(face, axis, len(faces.counts)) for axis in normals.T])
        sizes = np.abs(face_normals[:, 2])
        groups = _groups(mesh, faces.cells) if has_cells else {"area": mesh.polygons.areas}
        self.colors = {name: MeshColors(name, groups.get(name, 0 * faces.counts), sizes) for name in COLORINGS}
        colors = np.column_stack([one.indexes for one in self.colors.values()])

        vertices = np.empty((len(face), 3, VERTEX_FLOATS), np.float32)
        vertices[..., PLACE], vertices[..., COLORS] = points, colors[face, None]
        vertices[..., EDGE_KINDS] = _edge_kinds(faces, corners, face, np.abs(normals[:, 2]), sizes)[:, None]
        vertices[..., LIGHT], vertices[..., CELL_SIZE] = _light(face_normals)[face, None], np.sqrt(sizes)[face, None]
        self.triangles, self._cells = _chunked(vertices, face, len(sizes)), faces.cells[face]

        edges = np.flatnonzero(faces.edge_kinds == _BOUNDARY)
        ends, owner = faces.corners[np.column_stack([edges, next_corners(faces.counts)[edges]])], owners(faces.counts)
        self.boundary = _chunked(ends + self.origin, owner[edges], len(sizes))
        self.sides = _chunked(_sides(ends, colors[owner[edges]], mesh.metre), owner[edges].repeat(2), len(sizes))
        firsts = first_corners(faces.counts)[::_CELLS_IN_A_CHUNK]
        self._boxes = np.stack([pick.reduceat(faces.corners, firsts) for pick in (np.minimum, np.maximum)], axis=1)
        # For each chunk and colouring, a bit for each colour of the palette that the chunk has.
        self._chunk_colors = np.bitwise_or.reduceat(1 << colors, np.arange(0, len(colors), _CELLS_IN_A_CHUNK))
        self.storeys = _storeys(points[..., 2].mean(axis=1), np.abs(normals[:, 2]), mesh.headroom)

    def chunks_in(self, rect: Rect, cut: float) -> Ints:
        """Returns the chunks that reach into a rectangle, and below a height."""
        corner, lows, highs = np.subtract(rect[:2], self.origin[:2]), self._boxes[:, 0], self._boxes[:, 1]
        is_within = (lows[:, :2] <= corner + rect[2:]) & (highs[:, :2] >= corner)
        return np.flatnonzero(is_within.all(axis=1) & (lows[:, 2] <= cut))

    def heights_in(self, rect: Rect, cut: float) -> tuple[float, float]:
        """Returns the least and greatest height of the triangles that reach into a rectangle, up to the cut."""
        points = self.triangles.rows[self.triangles.in_chunks(self.chunks_in(rect, cut))][..., PLACE] + self.origin
        is_within = (points.min(axis=1)[:, :2] <= np.add(rect[:2], rect[2:])) & (points.max(axis=1)[:, :2] >= rect[:2])
        heights = points[is_within.all(axis=1), :, 2]
        low, high = (heights.min(), heights.max()) if len(heights) else (self.low, self.low)
        return float(min(low, cut)), float(min(high, cut))

    def colors_in(self, coloring: str, rect: Rect, cut: float) -> list[int]:
        """Returns the palette indexes of the triangles that reach into a rectangle, and below a height."""
        column, chunks, found = COLORINGS.index(coloring), self.chunks_in(rect, cut), []
        for index in range(len(PALETTE)):
            for some in self._nearest_first(chunks[self._chunk_colors[chunks, column] & 1 << index != 0], rect):
                triangles = self.triangles.rows[self.triangles.in_chunks(some)]
                if _reach(triangles[triangles[:, 0, COLORS][:, column] == index][..., PLACE] + self.origin, rect, cut):
                    found.append(index)
                    break
        return found

    def has_boundary_in(self, rect: Rect, cut: float) -> bool:
        groups = self._nearest_first(self.chunks_in(rect, cut), rect)
        return any(_reach(self.boundary.rows[self.boundary.in_chunks(some)], rect, cut) for some in groups)

    def _nearest_first(self, chunks: Ints, rect: Rect) -> list[Ints]:
        """Splits off the chunk nearest to a rectangle's centre. It nearly always answers for all of them."""
        offsets = self._boxes[chunks, :, :2].mean(axis=1) + self.origin[:2] - rect.centre
        return np.split(chunks[np.argsort(np.hypot(*offsets.T))], [1]) if len(chunks) else []

    def pick(self, start: Floats, direction: Floats, cut: float) -> Picked | None:
        """Returns where a ray first meets the mesh at or below the height `cut`, or None if it misses."""
        start = start - self.origin
        rows = self.triangles.in_chunks(self._chunks_on_ray(start, direction))
        offsets = self.triangles.rows[rows][..., PLACE] - start
        along = offsets[..., 2] / direction[2]
        beside = offsets[..., :2] - along[..., None] * direction[:2]  # each corner, seen along the ray
        weights = cross(np.roll(beside, -1, axis=1), np.roll(beside, -2, axis=1))
        totals = weights.sum(axis=1)
        hits = np.flatnonzero((weights * totals[:, None] >= 0).all(axis=1) & (totals != 0))
        distances = (weights[hits] * along[hits]).sum(axis=1) / totals[hits]
        distances[(distances < 0) | (start[2] + distances * direction[2] > cut)] = np.inf
        if not np.isfinite(distances).any():
            return None
        x, y, z = (start + distances.min() * direction + self.origin).tolist()
        return Picked((x, y, z), int(self._cells[rows[hits[distances.argmin()]]]))

    def _chunks_on_ray(self, start: Floats, direction: Floats) -> Ints:
        heights = self._boxes[:, :, 2] - start[2]
        passes = start[:2] + (heights / direction[2])[..., None] * direction[:2]  # at each box's bottom and top
        is_met = (passes.min(axis=1) <= self._boxes[:, 1, :2]) & (passes.max(axis=1) >= self._boxes[:, 0, :2])
        return np.flatnonzero(is_met.all(axis=1))


class MeshLook(NamedTuple):
    """A mesh, and how it is shown."""

    model: MeshModel
    coloring: str = COLORINGS[0]
    has_edges: bool = True
    cut: float = math.inf  # everything above this height is hidden

    @property
    def cut_of_marks(self) -> float:
        """The height above which marks are hidden. Those on a unit that is cut off are right at the cut."""
        return self.cut + _ABOVE_CUT * self.model.mesh.headroom

    def legend(self, view: Rect) -> list[LegendEntry]:
        """Returns the entries for the part of the mesh that is in a rectangle and under the cut."""
        return _legend_in(self, view)


@lru_cache(4)
def _legend_in(look: MeshLook, view: Rect) -> list[LegendEntry]:
    model = look.model
    if not (shown := {PALETTE[index] for index in model.colors_in(look.coloring, view, look.cut)}):
        return []
    entries = [one for one in model.colors[look.coloring].legend(model.mesh.area_costs) if shown & {*one.swatches}]
    if model.has_boundary_in(view, look.cut):
        entries.append(LegendEntry("line", BOUNDARY, "boundary"))
    return [*entries, LegendEntry("line", EDGE, "polygon edge")] if look.has_edges else entries


@lru_cache(4)
def model_of(mesh: Navmesh) -> MeshModel:
    return MeshModel(mesh)


def _reach(shapes: Floats, rect: Rect, cut: float) -> bool:
    """True if the box round any shape, indexed [shape, corner, axis], reaches into a rectangle and below a height."""
    is_within = (shapes.min(axis=1) <= (*np.add(rect[:2], rect[2:]), cut)).all(axis=1)
    return bool((is_within & (shapes.max(axis=1)[:, :2] >= rect[:2]).all(axis=1)).any())


def _faces_of_cells(mesh: Navmesh) -> _Faces:
    edges, cells, tree = mesh.cells
    order = tree["entry"][tree["entry"] != NONE]  # the tree's leaves have neighbours together
    own = ranges(cells["first"][order], cells["sides"][order])
    twins, polygons = edges["twin"][own], cells["polygon"][edges["cell"]]
    kinds = np.select([twins == NONE, polygons[twins] != polygons[own]], [_BOUNDARY, _PORTAL], _NO_EDGE)
    return _Faces(mesh.cells.corners[own], cells["sides"][order], kinds, order)


def _faces_of_polygons(mesh: Navmesh) -> _Faces:
    corners, counts = mesh.polygons.corners, mesh.polygons.counts
    return _Faces(corners, counts, np.full(len(corners), _PORTAL), np.full(len(counts), NONE))


def _groups(mesh: Navmesh, cells: Ints) -> dict[str, Ints]:
    areas = mesh.polygons.areas[mesh.cells.cells["polygon"][cells]]
    return {"area": areas, "island": mesh.islands[cells], "floor": mesh.floors[cells]}


def _fans(counts: Ints) -> tuple[Ints, Ints]:
    """Returns the corners of triangles that fan out from each face's first corner, and each triangle's face."""
    firsts, face = first_corners(counts), owners(counts - 2)
    seconds = ranges(firsts + 1, counts - 2)
    return np.column_stack([firsts[face], seconds, seconds + 1]), face


def _edge_kinds(faces: _Faces, corners: Ints, face: Ints, areas: Floats, face_areas: Floats) -> Array:
    """Returns the kind of the edge opposite each corner. A spoke is an edge if only slivers lie beyond it."""
    is_solid = areas > _SLIVER * face_areas[face]
    before, firsts = is_solid.cumsum() - is_solid, first_corners(faces.counts - 2)
    rank, solid_count = before - before[firsts][face], np.bincount(face, is_solid, len(firsts))[face]
    first_kind, last_kind = (faces.edge_kinds[corners[:, 0] + step] for step in (0, faces.counts[face] - 1))
    rim_kind = faces.edge_kinds[corners[:, 1]]
    return np.column_stack([rim_kind, last_kind * (rank == solid_count - 1), first_kind * (rank == 0)])


def _light(normals: Array) -> Floats:
    """Returns the brightness of faces, which is 1 for a level one."""
    tilted = normals * (_STEEPER, _STEEPER, 1) * np.where(normals[:, 2:] < 0, -1, 1)
    facing = tilted @ SUN / np.maximum(np.linalg.norm(tilted, axis=1), 1e-300)
    return np.asarray(np.clip(0.3 + 0.7 * facing / SUN[2], 0.78, 1.22))


def _sides(ends: Floats, colors: Array, metre: float) -> Array:
    """Returns the vertices of two triangles that hang from each boundary edge."""
    vertices = np.zeros((len(ends), 6, VERTEX_FLOATS), np.float32)
    vertices[..., PLACE], vertices[..., COLORS] = ends[:, [0, 1, 1, 0, 1, 0]], colors[:, None]
    vertices[:, [2, 4, 5], 2] -= _THICKNESS * metre
    along = ends[:, 1] - ends[:, 0]
    sunward = cross(SUN, along) / np.maximum(np.hypot(along[:, 0], along[:, 1]), 1e-300)
    vertices[..., LIGHT] = (0.5 + 0.2 * sunward)[:, None]
    return vertices.reshape(-1, 3, VERTEX_FLOATS)


def _chunked(rows: Array, faces: Ints, face_count: int) -> ChunkedRows:
    """Divides rows into chunks. `faces` has the face of each row, in rising order."""
    return ChunkedRows(rows, np.searchsorted(faces, np.arange(0, face_count + _CELLS_IN_A_CHUNK, _CELLS_IN_A_CHUNK)))


def _storeys(heights: Floats, areas: Floats, headroom: float) -> list[float]:
    """Returns the heights at which most of the mesh lies, from the lowest. They are at least `headroom` apart."""
    bands, which = np.unique(np.round(heights / (headroom / 4)), return_inverse=True)
    totals, bottoms = np.bincount(which, areas).astype(float), np.full(len(bands), np.inf)
    np.minimum.at(bottoms, which, heights)
    found, least = list[float](), _SMALLEST_STOREY * totals.max(initial=0)
    while len(found) < _MOST_STOREYS and totals.max(initial=0) > least:
        found.append(float(bottoms[totals.argmax()]))
        totals[np.abs(bottoms - found[-1]) < headroom] = 0
    return sorted(found)
