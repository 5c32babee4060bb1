"""Draws buildings and gates with their names, as a part of the overlay of units."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pathviz.analysis.ground.mesh_surface import building_heights
from pathviz.draw.colors import INK, rgba
from pathviz.draw.primitives import Draw
from pathviz.errors import printable
from pathviz.overlays.scene import Scene
from pathviz.records import Array, Floats, Ints, Mask
from pathviz.world.buildings import Teams, gates_among
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.outlines.outline import BuildingOutline, sides_of
from pathviz.world.rect import Rect

BUILDING, GATE = "#b08d64", "#d9c9a3"
_RIM = rgba(INK, 0.7)


class _BuildingArrays(NamedTuple):
    """A frame's buildings. Unless it says otherwise, an array has a row for each."""

    names: Array
    rects: Floats
    middles: Floats  # x, y and the height of its floor
    is_gate: Mask
    is_outline: Mask
    triangles: Floats  # of all outlines
    triangle_owners: Ints
    sides: Floats  # of all outlines
    side_owners: Ints


_last: list[tuple[object, object, _BuildingArrays]] = []  # the buildings and the mesh drawn last, and their arrays


def draw_buildings(draw: Draw, scene: Scene) -> None:
    shown, metre = _arrays_for(scene), scene.metre
    rects, is_gate, floors = shown.rects, shown.is_gate, shown.middles[:, 2]
    sunk = 0.5 if scene.frame.mesh is None else 0  # so that none floats on a hill
    heights = np.minimum(0.7 * metre + 0.3 * rects[:, 2:].min(axis=1), 2.2 * metre)
    is_box, owners = ~(is_gate | shown.is_outline), shown.triangle_owners
    triangles, is_solid = _at_heights(shown.triangles, floors[owners]), ~is_gate[owners]
    draw.rectangle(rects[is_gate & ~shown.is_outline], GATE, fill=True, on_top=False)
    draw.triangles(triangles[~is_solid], GATE, on_top=False)
    if scene.is_3d:
        draw.box(rects[is_box], heights[is_box] + sunk, BUILDING, z=-sunk)
        bases = shown.middles[owners[is_solid]] - (0, 0, sunk)
        draw.prisms(shown.triangles[is_solid], bases, heights[owners[is_solid]] + sunk, BUILDING)
    else:
        draw.rectangle(rects[is_box], BUILDING, fill=True)
        draw.triangles(triangles[is_solid], BUILDING)
        draw.rectangle(rects[~shown.is_outline], _RIM, width=1)
        sides = _at_heights(shown.sides, floors[shown.side_owners])
        draw.line(sides[:, 0], sides[:, 1], _RIM, width=1)
    is_legible = (rects[:, 2] + metre) * scene.pixels_per_tile > 7 * np.strings.str_len(shown.names)
    labels = np.column_stack([shown.middles[:, :2], floors + heights * ~is_gate if scene.is_3d else floors])
    draw.text(labels[is_legible], shown.names[is_legible], size=12)


def _at_heights(shapes: Floats, heights: Floats) -> Floats:
    """Adds each shape's height to its corners."""
    return np.concatenate([shapes, heights[:, None, None].repeat(shapes.shape[1], axis=1)], axis=2)


def _arrays_for(scene: Scene) -> _BuildingArrays:
    frame = scene.frame
    for buildings, mesh, arrays in _last:
        if buildings is frame.buildings and mesh is scene.mesh:
            return arrays
    gates = gates_among(frame.buildings) if frame.ground is None else frame.ground.gates
    arrays = _arrays_of(frame.buildings, gates, scene.mesh)
    _last[:] = [(frame.buildings, scene.mesh, arrays)]
    return arrays


def _arrays_of(buildings: Mapping[str, Rect], gates: Mapping[str, Teams], mesh: Navmesh | None) -> _BuildingArrays:
    outlines = {row: one for row, one in enumerate(buildings.values()) if isinstance(one, BuildingOutline)}
    rows, centres = np.array([*outlines], np.int64), np.array([one.centre for one in buildings.values()])
    floors = np.zeros(len(centres)) if mesh is None else building_heights(mesh, [*buildings.values()])
    return _BuildingArrays(
        np.array([printable(name[:24]) for name in buildings], str),
        np.array([*buildings.values()], np.float64),
        np.column_stack([centres, floors]),
        np.array([name in gates for name in buildings], bool),
        np.isin(np.arange(len(centres)), rows),
        np.concatenate([np.zeros((0, 3, 2)), *(one.triangles for one in outlines.values())]),
        rows.repeat([len(one.triangles) for one in outlines.values()]),
        sides_of(outlines.values()),
        rows.repeat([len(one.corners) for one in outlines.values()]),
    )
