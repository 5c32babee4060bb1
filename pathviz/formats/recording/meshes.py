"""The payloads for navigation meshes.

A version of a mesh is stored as its changes from the version before: the numbers of the parts that went, and the parts
that came.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, convert

from pathviz import limits
from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.documents import to_document
from pathviz.records import Array, Floats, Ints
from pathviz.world.ground import Terrain
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import SEAM, Polygons, link_ends

_Length = Annotated[float, Meta(ge=0, le=1e20)]


class _MeshFacts(Struct):
    metre: Annotated[float, Meta(ge=1e-20, le=1e20)]
    agent_radius: _Length | None
    area_costs: list[tuple[int, Annotated[float, Meta(gt=0, le=1e20)]]]
    climb: _Length | None
    parts: list[tuple[int, int, int]]  # each new part's place among the mesh's parts, its polygons and its links
    seam_gap: _Length = 0
    link_reach: _Length | None = None


def pack_mesh(mesh: Navmesh, previous: Navmesh | None) -> bytes:
    """Packs a mesh. The parts that it shares with the `previous` one must be in the same order in both."""
    old = previous.parts if previous else ()
    had, has = {*old}, {*mesh.parts}
    new = {place: part for place, part in enumerate(mesh.parts) if part not in had}
    parts = [*new.values()] or [Polygons.of([], [])]
    arrays: dict[str, Array] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("corners", "counts", "joins", "areas", "ids")
    }
    rows = [np.column_stack([link_ends(part.links).reshape(-1, 6), part.links["is_two_way"]]) for part in parts]
    arrays |= {"links": np.concatenate(rows), "removed": np.flatnonzero([part not in has for part in old])}
    arrays["link_areas"] = np.concatenate([part.links["area"] for part in parts])
    sizes = [(place, len(part), len(part.links)) for place, part in new.items()]
    facts = _MeshFacts(mesh.metre, mesh.agent_radius, [*mesh.area_costs.items()], mesh.climb, sizes)
    facts.seam_gap, facts.link_reach = mesh.seam_gap, mesh.link_reach
    return pack(arrays, **to_document(facts))


def read_mesh(bundle: Bundle, earlier: Sequence[Navmesh]) -> Navmesh:
    arrays, facts = bundle.arrays, convert(bundle.facts, _MeshFacts)
    corners, links = arrays["corners"].astype(float).reshape(-1, 3), arrays["links"].astype(float).reshape(-1, 7)
    counts, joins, areas, ids, removed = (
        arrays[name].astype(np.int64, casting="safe").ravel() for name in ("counts", "joins", "areas", "ids", "removed")
    )
    _check_polygons(corners, counts)
    require(len(joins) == len(corners) and len(areas) == len(ids) == len(counts), "the size of a mesh's table")
    require(np.abs(links) <= limits.MESH_COORDINATE, "a link's end")
    link_areas = arrays.get("link_areas", np.zeros(len(links), np.int64)).astype(np.int64, casting="safe").ravel()
    require(len(link_areas) == len(links), "the size of a mesh's table")
    link_rows = [(*link, area) for link, area in zip(links.tolist(), link_areas.tolist(), strict=True)]
    totals = sum(polygons for _, polygons, _ in facts.parts), sum(own_links for *_, own_links in facts.parts)
    require(totals == (len(counts), len(links)), "the size of a mesh's part")
    parts = _parts_kept(earlier[-1].parts if earlier else (), removed)
    for place, polygon_count, link_count in facts.parts:
        require(0 <= place <= len(parts) and polygon_count >= 0 and link_count >= 0, "a mesh's part")
        own, corner_count = slice(polygon_count), counts[:polygon_count].sum()
        require((joins[:corner_count] >= SEAM) & (joins[:corner_count] < polygon_count), "a polygon's neighbour")
        given = corners[:corner_count], counts[own], joins[:corner_count], areas[own], ids[own]
        parts.insert(place, Polygons.of(*given, link_rows[:link_count]))
        corners, joins, link_rows = corners[corner_count:], joins[corner_count:], link_rows[link_count:]
        counts, areas, ids = counts[polygon_count:], areas[polygon_count:], ids[polygon_count:]
    require(sum(map(len, parts)) <= limits.MESH_POLYGONS, "the number of polygons")
    costs = dict(facts.area_costs)
    return Navmesh(tuple(parts), facts.metre, facts.agent_radius, costs, facts.climb, facts.seam_gap, facts.link_reach)


def _parts_kept(parts: Sequence[Polygons], removed: Ints) -> list[Polygons]:
    require((removed >= 0) & (removed < len(parts)), "a removed part")
    gone = set(removed.tolist())
    return [part for place, part in enumerate(parts) if place not in gone]


def _check_polygons(corners: Floats, counts: Ints) -> None:
    require((counts >= 3) & (counts <= len(corners)), "a polygon")
    require(counts.sum() == len(corners), "a polygon")
    require(np.abs(corners) <= limits.MESH_COORDINATE, "a polygon's corner")


@dataclass(frozen=True, eq=False)
class TerrainWithPolygons(Terrain):
    """A navmesh as formats 1 and 2 stored it: flat polygons, on tiles that have the heights of the top floor."""

    corners: Floats = field(kw_only=True)
    counts: Ints = field(kw_only=True)

    def __post_init__(self) -> None:
        _check_polygons(self.corners, self.counts)

    @cached_property
    def mesh(self) -> Navmesh:
        return Navmesh((Polygons.of(np.column_stack([self.corners, self.height_at(*self.corners.T)]), self.counts),))
