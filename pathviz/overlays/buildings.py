"""Draws buildings and gates with their names, as a part of the overlay of units."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pathviz.analysis.ground.mesh_surface import building_heights
from pathviz.draw import labels
from pathviz.draw.colors import INK, rgba
from pathviz.draw.primitives import Draw, tagged
from pathviz.errors import printable
from pathviz.overlays.scene import Scene
from pathviz.records import Array, Floats, Ints, Mask
from pathviz.world.buildings import Teams, gates_among
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.outlines.outline import BuildingOutline, sides_of
from pathviz.world.rect import Rect

BUILDING, GATE = "#b08d64", "#d9c9a3"
_RIM, _SEE_THROUGH = rgba(INK, 0.7), rgba(BUILDING, 0.6)
_GATE_FLOOR = rgba(GATE, 0.3)  # faint, since paths are light too, and lead through it


class _BuildingArrays(NamedTuple):
    """A frame's buildings. Unless it says otherwise, an array has a row for each."""

    names: Array
    keys: Ints  # of their labels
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
    heights = np.minimum(0.7 * metre + 0.3 * shown.rects[:, 2:].min(axis=1), 2.2 * metre) * ~shown.is_gate
    with tagged(draw, is_building=True):
        _draw_flat(draw, shown, shown.is_gate, _GATE_FLOOR, rgba(GATE))
        if scene.is_3d:
            _draw_solid(draw, shown, heights, 0.5 if scene.frame.mesh is None else 0)
        else:
            _draw_flat(draw, shown, ~shown.is_gate, rgba(BUILDING), _RIM)
    is_legible = (shown.rects[:, 2] + metre) * scene.pixels_per_tile > 7 * np.strings.str_len(shown.names)
    tops = shown.middles + np.outer(heights * scene.is_3d, (0, 0, 1))
    # A gate's name is beside it, and off the way through.
    gaps = shown.is_gate * shown.rects[:, 3] / 2 * scene.pixels_per_tile
    rows = np.flatnonzero(is_legible)
    labels.add(draw, labels.BUILDING, tops[rows], shown.names[rows], gap=gaps[rows], keys=shown.keys[rows])


def _draw_flat(draw: Draw, shown: _BuildingArrays, is_chosen: Mask, color: Array, rim: Array) -> None:
    rects, floors = shown.rects[is_chosen & ~shown.is_outline], shown.middles[:, 2]
    triangles = _at_heights(shown.triangles, floors[shown.triangle_owners])[is_chosen[shown.triangle_owners]]
    sides = _at_heights(shown.sides, floors[shown.side_owners])[is_chosen[shown.side_owners]]
    draw.rectangle(rects, color, fill=True, on_top=False)
    draw.triangles(triangles, color, on_top=False)
    draw.rectangle(rects, rim, width=1.5, on_top=False)
    draw.line(sides[:, 0], sides[:, 1], rim, width=1.5, on_top=False)


def _draw_solid(draw: Draw, shown: _BuildingArrays, heights: Floats, sunk: float) -> None:
    """Draws the buildings that are not gates. They reach `sunk` below the ground, so that none floats on a hill."""
    is_box, is_solid = ~(shown.is_gate | shown.is_outline), ~shown.is_gate[shown.triangle_owners]
    owners = shown.triangle_owners[is_solid]
    draw.box(shown.rects[is_box], heights[is_box] + sunk, _SEE_THROUGH, z=-sunk)
    draw.prisms(shown.triangles[is_solid], shown.middles[owners] - (0, 0, sunk), heights[owners] + sunk, _SEE_THROUGH)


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
        np.array([hash(name) for name in buildings], np.int64),
        np.array([*buildings.values()], np.float64),
        np.column_stack([centres, floors]),
        np.array([name in gates for name in buildings], bool),
        np.isin(np.arange(len(centres)), rows),
        np.concatenate([np.zeros((0, 3, 2)), *(one.triangles for one in outlines.values())]),
        rows.repeat([len(one.triangles) for one in outlines.values()]),
        sides_of(outlines.values()),
        rows.repeat([len(one.corners) for one in outlines.values()]),
    )
