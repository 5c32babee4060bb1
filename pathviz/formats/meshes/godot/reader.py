"""Makes one mesh of all the navigation regions and links of a Godot scene, or of a resource alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pathviz.errors import InputError, counted, error_at, quoted
from pathviz.formats.maps.choices import named
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.meshes.format import MeshFormat
from pathviz.formats.meshes.godot import binary, text
from pathviz.formats.meshes.godot.documents import MESH_TYPES, GodotDocument, GodotObject
from pathviz.formats.meshes.godot.joining import join_as_godot
from pathviz.formats.meshes.godot.project import GodotProject, read_document
from pathviz.formats.meshes.godot.regions import GodotNavigation
from pathviz.formats.meshes.godot.scene import PlacedNode, SceneTree
from pathviz.formats.meshes.mesh_file import MeshFile, as_mesh_file
from pathviz.formats.text import ANY_ENCODING
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons

_PIXELS_TO_A_METRE = 25  # for the agents of radius 10 that Godot assumes
_LOG_IT = (
    "If the game makes it at run time, or from a TileMap or a GridMap, write it into a trace with `pathviz logger`"
)


def _recognises(start: bytes) -> bool:
    is_binary = start.startswith(binary.MAGIC) and 0 in start[4:8]
    return is_binary or text.START.match(start.decode(ANY_ENCODING).replace("\r", "\n")) is not None


def _read(path: Path, options: MapOptions, links: Links) -> MeshFile:
    options.check(path, "a Godot file")
    document, navigation = read_document(path), GodotNavigation(GodotProject(path, links))
    unread = _collect(document, navigation)
    axes = 3 if navigation.regions[3] else 2
    notices = _notices(navigation, unread, axes)
    if not (regions := navigation.regions[axes]):
        raise _no_navmesh(document, notices)
    version = "Godot 3" if document.is_godot_3 else "Godot 4"
    what = document.main.type if document.main else f"scene with {counted(len(regions), 'navigation region')}"
    plane, unit = ("xz", "m") if axes == 3 else ("xy", "px")
    return as_mesh_file(path, _mesh_of(navigation, axes), "Godot", plane, f"A {version} {what}.", notices, unit)


def _collect(document: GodotDocument, navigation: GodotNavigation) -> list[str]:
    """Adds a file's regions and links, and returns the names of the instanced scenes that could not be read."""
    if (resource := document.main) is None:
        tree = SceneTree(document, navigation.project)
        for placed in tree.nodes():
            navigation.add_node(placed)
        return [*tree.unread]
    if resource.type == "PackedScene":
        raise error_at(document.path, None, "this is a binary Godot scene, which is not read. Save it as .tscn")
    if resource.type not in MESH_TYPES:
        cause = f"this Godot resource is not a navmesh: its type is {quoted(resource.type)}"
        raise error_at(document.path, None, f"{cause}, and pathviz reads {' and '.join(MESH_TYPES)}")
    navigation.add_region(PlacedNode(GodotObject("", {})), resource)
    return []


def _no_navmesh(document: GodotDocument, notices: list[str]) -> InputError:
    if document.main:
        return error_at(document.path, None, f"this Godot {document.main.type} has no polygons. Bake it, and save it")
    return error_at(document.path, None, " ".join(["this Godot scene has no navmesh.", *notices, _LOG_IT]))


def _notices(navigation: GodotNavigation, unread: list[str], axes: int) -> list[str]:
    notices = []
    if navigation.unbaked:
        notices.append(f"It has {counted(navigation.unbaked, 'navigation region')} with nothing baked.")
    if navigation.disabled:
        notices.append(f"Left out: {counted(navigation.disabled, 'disabled navigation node')}.")
    if axes == 3 and navigation.regions[2]:
        notices.append(f"Left out: {counted(len(navigation.regions[2]), '2D region')}, as the scene has 3D ones.")
    if unread:
        notices.append(f"These instanced scenes are missing or binary, and were not read: {named(unread)}.")
    if len({region.layers for region in navigation.regions[axes]}) > 1:
        notices.append("Its regions are on different navigation layers, and all of them are shown together.")
    return notices


def _mesh_of(navigation: GodotNavigation, axes: int) -> Navmesh:
    """Returns the regions as one mesh. Each travel cost is an area, and a cost of 1 is area 0."""
    regions, rules = navigation.regions[axes], navigation.project.rules(axes)
    corners, counts = np.concatenate([one.corners for one in regions]), np.concatenate([one.counts for one in regions])
    owners = np.repeat(np.arange(len(regions)), [len(one.counts) for one in regions])
    joins, gap, step = join_as_godot(
        corners, counts, owners, np.array([one.has_margin for one in regions])[owners], rules
    )
    areas = {cost: area for area, cost in enumerate(dict.fromkeys([1.0, *(one.cost for one in regions)]))}
    polygon_areas = np.array([areas[one.cost] for one in regions])[owners]
    mesh = Navmesh(
        (Polygons.of(corners, counts, joins, polygon_areas, links=navigation.links[axes]),),
        metre=1 if axes == 3 else _PIXELS_TO_A_METRE,
        agent_radius=min((one.agent_radius for one in regions if one.agent_radius is not None), default=None),
        area_costs={area: cost for cost, area in areas.items() if area},
        seam_gap=gap,
        link_reach=rules.link_radius,
    )
    return replace(mesh, climb=step) if step > mesh.tolerances.step else mesh


FORMAT = MeshFormat((".tscn", ".tres", ".res", ".escn"), _recognises, _read)
