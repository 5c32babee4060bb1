"""Marks the edges and polygons of a navmesh's faults."""

from functools import lru_cache

import numpy as np

from pathviz.draw import labels
from pathviz.draw.colors import INK, WHITE, Color, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.navmesh import fill_cells
from pathviz.records import Floats, Ints, ranges
from pathviz.timeline.findings import Finding, MeshSpot
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import centres, next_corners

_MOST_LINES, _MOST_CELLS, _MOST_LABELS = 2000, 10_000, 12  # of one finding


def draw_marks(draw: Draw, finding: Finding, mesh: Navmesh, color: Color) -> None:
    """Draws the faulty edges of all the places of a finding, and a small ring at each but the first."""
    lines, places = _marks_of(finding, mesh)
    draw.line(lines[:, 0], lines[:, 1], color, width=3)
    draw.circle(places[1:], 0, color, width=1.5, min_pixels=7)


def draw_chosen_spot(draw: Draw, spot: MeshSpot, mesh: Navmesh, color: str) -> None:
    """Fills the polygons of one fault, and gives their numbers if they are few."""
    fill_cells(draw, mesh, _cells_of(spot, mesh), rgba(color, 0.25), on_top=True)
    outlines = _outlines(mesh, spot.polygons)
    draw.line(outlines[:, 0], outlines[:, 1], rgba(WHITE, 0.8), width=1.2)
    draw.line(spot.lines[:_MOST_LINES, 0], spot.lines[:_MOST_LINES, 1], color, width=3)
    draw.circle((*spot.at, spot.height), 0, rgba(INK, 0.7), width=3, min_pixels=7)
    draw.circle((*spot.at, spot.height), 0, WHITE, width=1.5, min_pixels=6)
    if 0 < len(spot.polygons) <= _MOST_LABELS:
        middles = centres(_outlines(mesh, spot.polygons, None)[:, 0], mesh.polygons.counts[spot.polygons])
        labels.add(draw, labels.NOTE, middles, [f"polygon {name}" for name in spot.ids], gap=4)


@lru_cache(64)
def _marks_of(finding: Finding, mesh: Navmesh) -> tuple[Floats, Floats]:
    lines = np.concatenate([spot.lines[:_MOST_LINES] for spot in finding.spots])[:_MOST_LINES]
    if not len(lines):
        lines = _outlines(mesh, np.concatenate([spot.polygons[:_MOST_LINES] for spot in finding.spots]))
    return lines, np.array([(*spot.at, spot.height) for spot in finding.spots])


@lru_cache(1)
def _cells_of(spot: MeshSpot, mesh: Navmesh) -> Ints:
    return np.flatnonzero(np.isin(mesh.cells.cells["polygon"], spot.polygons))[:_MOST_CELLS]


def _outlines(mesh: Navmesh, polygons: Ints, most: int | None = _MOST_LINES) -> Floats:
    """Returns the edges of some polygons, indexed [edge, start or end, axis]."""
    counts = mesh.polygons.counts[polygons[:most]]
    corners = mesh.polygons.corners[ranges(mesh.polygons.firsts[polygons[:most]], counts)]
    return np.stack([corners, corners[next_corners(counts)]], axis=1)[:most]
