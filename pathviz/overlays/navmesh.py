"""A navmesh's links. The renderer draws its polygons, and their edges while this overlay is on."""

from functools import lru_cache

import numpy as np

from pathviz.draw.colors import INK, Color, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Floats, Ints, Mask, ranges
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import link_ends

_LINK = "#ffd166"
_PIECES = 12  # of an arc
_MOST_ARCS, _MOST_LINKS = 400, 5000  # in view; with more than the first, links are straight
_SHORTEST = 3  # pixels


def fill_cells(draw: Draw, mesh: Navmesh, cells: Ints, colors: Color, on_top: bool = False) -> None:
    """Fills some of a mesh's cells, with one colour or with one for each."""
    edges, rows = mesh.cells.edges, mesh.cells.cells[cells]
    counts, tints = rows["sides"] - 2, rgba(colors)
    seconds = ranges(rows["first"] + 1, counts)
    corners = edges[np.column_stack([rows["first"].repeat(counts), seconds, seconds + 1])]
    points = np.stack([corners[axis] for axis in "xyz"], axis=-1)
    draw.triangles(points, tints if len(tints) == 1 else tints.repeat(counts, axis=0), on_top=on_top)


@lru_cache(2)
def _links(mesh: Navmesh) -> tuple[Floats, Mask]:
    return link_ends(mesh.polygons.links), mesh.polygons.links["is_two_way"] != 0


def _arcs(ends: Floats, pieces: int, is_3d: bool) -> Floats:
    """Returns points along each link. It bows upwards in 3D, and sideways in 2D, where that would not show."""
    span, shares = ends[:, 1] - ends[:, 0], np.linspace(0, 1, pieces + 1)[:, None]
    bow = np.linalg.norm(span, axis=1)[:, None] * (0, 0, 0.3) if is_3d else span[:, [1, 0, 2]] * (0.18, -0.18, 0)
    arcs = ends[:, :1] + span[:, None] * shares + bow[:, None] * 4 * shares * (1 - shares)
    if not is_3d:  # so that the floor which it leaves does not cover it
        arcs[:, 1:-1, 2] = ends[..., 2].max(axis=1)[:, None]
    return np.asarray(arcs)


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.mesh is None:
        return
    ends, is_two_way = _links(scene.mesh)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    is_shown = (scene.visible.distance_to(*ends[:, 0, :2].T) <= lengths) & (ends[..., 2].min(axis=1) <= scene.cut)
    shown = np.flatnonzero(is_shown & (lengths * scene.pixels_per_tile >= _SHORTEST))[:_MOST_LINKS]
    ends, is_two_way, pixels = ends[shown], is_two_way[shown], lengths[shown] * scene.pixels_per_tile
    if len(shown) > _MOST_ARCS:
        draw.arrow(ends[:, 0], ends[:, 1], _LINK, width=1.2, head=5 * ~is_two_way)
        return
    arcs = _arcs(ends, _PIECES, scene.is_3d)
    draw.polyline(arcs, rgba(INK, 0.5), width=3.5)
    draw.polyline(arcs, _LINK, width=1.8)
    draw.circle(ends[~is_two_way, 0], 0, _LINK, fill=True, min_pixels=3)
    for tip, behind, chosen in ((-1, -2, slice(None)), (0, 1, is_two_way)):
        heads = np.clip(pixels[chosen] / 3, 5, 10)
        tips, backwards = arcs[chosen, tip], (arcs[chosen, behind] - arcs[chosen, tip]) * _PIECES
        draw.arrow(tips + backwards * (1.5 * heads / pixels[chosen])[:, None], tips, _LINK, width=0, head=heads)


NAVMESH = Overlay(
    "navmesh",
    "Polygons and links",
    "The edges of a navmesh's polygons, and its off-mesh links. A link has an arrowhead for each way that it goes.",
    (LegendEntry("line", _LINK, "link"),),
    _draw,
    is_default=True,
    needs="navmesh",
)
