"""Collects the polygons and links of a scene's navigation nodes, in the world's coordinates."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, quoted
from pathviz.formats.meshes.checks import check_points, check_size, refuse_first
from pathviz.formats.meshes.godot.documents import MESH_TYPES, GodotObject, GodotProperty
from pathviz.formats.meshes.godot.project import GodotProject
from pathviz.formats.meshes.godot.scene import PlacedNode
from pathviz.formats.meshes.mesh_file import Y_UP
from pathviz.records import Floats, Ints
from pathviz.world.mesh.polygons import owners

_REGION_TYPES = {"NavigationRegion2D", "NavigationRegion3D", "NavigationPolygonInstance", "NavigationMeshInstance"}
_LINK_TYPES = {"NavigationLink2D": 2, "NavigationLink3D": 3}
_MESH_NAMES = ("navigation_mesh", "navigation_polygon", "navmesh", "navpoly")
_DEFAULT_RADII = {2: 10.0, 3: 0.5}  # with which Godot 4 bakes
_LOWEST_COST, _HIGHEST_COST = 1e-3, 1e9


class BakedMesh(NamedTuple):
    """A NavigationMesh or a NavigationPolygon, in its own coordinates."""

    corners: Floats  # with 2 or 3 axes
    counts: Ints
    agent_radius: float | None
    source: GodotProperty  # its vertices


class GodotRegion(NamedTuple):
    corners: Floats  # x, y and height
    counts: Ints
    agent_radius: float | None
    cost: float
    has_margin: bool
    layers: float


@dataclass
class GodotNavigation:
    """The regions and links of a scene. Each is listed under its number of axes, since Godot keeps 2D apart from 3D."""

    project: GodotProject
    regions: dict[int, list[GodotRegion]] = field(default_factory=lambda: {2: [], 3: []})
    links: dict[int, list[list[float]]] = field(default_factory=lambda: {2: [], 3: []})
    disabled: int = 0  # regions and links
    unbaked: int = 0  # regions
    _meshes: dict[int, BakedMesh | None] = field(default_factory=dict)  # by the identity of the resource
    _polygons: int = 0
    _corners: int = 0

    def add_node(self, placed: PlacedNode) -> None:
        node = placed.node
        if node.type not in _REGION_TYPES and node.type not in _LINK_TYPES:
            return
        if not node.flag("enabled", True):
            self.disabled += 1
        elif node.type in _LINK_TYPES:
            self._add_link(placed, _LINK_TYPES[node.type])
        elif (value := node.find(*_MESH_NAMES)) and (resource := self.project.resource(value)):
            if resource.type not in MESH_TYPES:
                raise value.error(f"should be a navigation mesh or polygon, not a {quoted(resource.type)}")
            self.add_region(placed, resource)
        else:
            self.unbaked += 1

    def add_region(self, placed: PlacedNode, resource: GodotObject) -> None:
        if id(resource) not in self._meshes:
            self._meshes[id(resource)] = _baked(resource)
        if (mesh := self._meshes[id(resource)]) is None:
            self.unbaked += 1
            return
        self._polygons, self._corners = self._polygons + len(mesh.counts), self._corners + len(mesh.corners)
        source, node = mesh.source, placed.node
        check_size(lambda cause: source.document.error(0, cause), polygons=self._polygons, corners=self._corners)
        cost = min(max(node.number("travel_cost", 1, low=0), _LOWEST_COST), _HIGHEST_COST)
        has_margin, layers = node.flag("use_edge_connections", True), node.number("navigation_layers", 1)
        corners = _in_world(placed, mesh.corners, source)
        region = GodotRegion(corners, mesh.counts, mesh.agent_radius, cost, has_margin, layers)
        self.regions[mesh.corners.shape[1]].append(region)

    def _add_link(self, placed: PlacedNode, axes: int) -> None:
        given = [placed.node.find(f"{end}_position", f"{end}_location") for end in ("start", "end")]
        if source := given[0] or given[1]:  # a link with neither has no length
            ends = _in_world(placed, np.array([one.numbers(axes) if one else np.zeros(axes) for one in given]), source)
            self.links[axes].append([*ends.ravel().tolist(), placed.node.flag("bidirectional", True)])
            check_size(lambda cause: source.document.error(source.offset, cause), links=len(self.links[axes]))


def _in_world(placed: PlacedNode, points: Floats, source: GodotProperty) -> Floats:
    """Returns a node's points as x, y and height."""
    points = placed.to_world(points)
    check_points(points, lambda _, cause: source.error(f"is out of range once its node is in place: {cause}"))
    return points[:, Y_UP] if points.shape[1] == 3 else np.column_stack([points, np.zeros(len(points))])


def _baked(resource: GodotObject) -> BakedMesh | None:
    """Returns a resource's polygons, or None if it has none."""
    source, polygons = resource.find("vertices"), resource.find("polygons")
    if polygons is None or not (lists := polygons.lists()):
        return None
    if source is None:
        raise polygons.error("has polygons, but the resource has no vertices")
    vertices = source.points(MESH_TYPES[resource.type])
    check_points(vertices, lambda vertex, cause: source.error(f"is wrong at vertex {vertex:,}: {cause}"))
    counts, indices = np.array([*map(len, lists)]), np.concatenate(lists)
    _check_polygons(polygons, counts, indices, len(vertices))
    return BakedMesh(vertices[indices.astype(np.int64)], counts, _agent_radius(resource, source, vertices), source)


def _check_polygons(source: GodotProperty, counts: Ints, indices: Floats, vertex_count: int) -> None:
    def error_of(polygon: int, cause: str) -> InputError:
        return source.error(f"is wrong: polygon {polygon:,} {cause}")

    refuse_first(counts < 3, error_of, "has {} corners", counts)
    with np.errstate(invalid="ignore"):
        is_missing = ~((indices >= 0) & (indices < vertex_count) & (indices == np.floor(indices)))
    cause = f"has vertex {{}}, and there are {vertex_count:,}"
    refuse_first(is_missing, lambda corner, cause: error_of(owners(counts)[corner], cause), cause, indices)


def _agent_radius(resource: GodotObject, source: GodotProperty, vertices: Floats) -> float | None:
    """Returns the radius by which a mesh was narrowed. A file leaves out the default, and older ones have none."""
    if stated := resource.find("agent_radius", "agent/radius"):
        return min(float(f"{stated.number(low=0):.7g}"), limits.MESH_COORDINATE)
    if source.document.is_godot_3:
        return None
    if (axes := vertices.shape[1]) == 2:
        outlines = found.lists() if (found := resource.find("outlines")) else []
        if not outlines or (len(first := outlines[0][:2]) == 2 and (vertices == first).all(axis=1).any()):
            return None  # it reaches its outline, so it is not narrowed
    return _DEFAULT_RADII[axes]
