"""Finds where a logged path goes wrong: its worst turn, and the portal that led it there."""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.searches.logged_route import cells_touching
from pathviz.records import NONE, Floats, Ints, Table
from pathviz.search.mesh.path import MeshPath
from pathviz.search.mesh.shortest import shortest_lengths
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.queries import MeshPlace

_TURNS_TRIED = 3  # the furthest from the shortest path; each takes two searches, and the window waits for them


class Parting(NamedTuple):
    """The place at which a logged path leaves the corridor of the shortest one. Polygons are the engine's ids."""

    portal: Floats  # the two ends of the portal that it takes; if it takes a link, the link's start twice
    polygon: int  # the last that they share
    logged: int  # the next of the logged path
    shortest: int | None  # the next of the shortest path; None if that ends in the shared polygon


def worst_turn(shortest: MeshPath, places: Table[MeshPlace]) -> Floats:
    """Returns the waypoint that is furthest out of the way: even the best path through it is the longest."""
    mesh, points = shortest.mesh, points_of(places)
    tried = np.argsort(-_distances_to(shortest, points), kind="stable")[:_TURNS_TRIED]
    before = shortest_lengths(mesh, places[np.zeros_like(tried)], places[tried]).lengths
    after = shortest_lengths(mesh, places[tried], places[np.full_like(tried, len(places) - 1)]).lengths
    return np.asarray(points[tried[(before + after).argmax()]])


def _distances_to(path: MeshPath, points: Floats) -> Floats:
    distances = np.full(len(points), np.inf)
    for start, leg in zip(path.points, np.diff(path.points, axis=0), strict=False):
        shares = ((points - start) @ leg / (leg @ leg or 1)).clip(0, 1)
        distances = np.minimum(distances, np.linalg.norm(points - start - shares[:, None] * leg, axis=1))
    return distances


def find_parting(shortest: MeshPath, corridor: Ints, turn: Floats) -> Parting | None:
    """Returns where a corridor of polygons leaves the shortest path's, on its way to a turn.

    It is None if the two corridors are the same there, so that the turn is only a failure to pull the path tight.
    """
    mesh, best = shortest.mesh, shortest.polygons
    is_at_turn = np.isin(corridor, mesh.cells.cells["polygon"][cells_touching(mesh, turn[None])[1]])
    steps, best_steps = (one[:-1] * len(mesh.polygons) + one[1:] for one in (corridor, best))
    wrong_steps = np.flatnonzero(~np.isin(steps, best_steps) & (is_at_turn[:-1] | is_at_turn[1:]))
    if not len(wrong_steps) or not len(shared := np.flatnonzero(np.isin(corridor[: wrong_steps[0] + 1], best))):
        return None
    last, following = corridor[shared[-1] : shared[-1] + 2].tolist()
    ids, onward = mesh.polygons.ids, best[np.flatnonzero(best == last)[-1] + 1 :]
    if (portal := _way_between(mesh, last, following)) is None:
        return None
    return Parting(portal, int(ids[last]), int(ids[following]), int(ids[onward[0]]) if len(onward) else None)


def _way_between(mesh: Navmesh, polygon: int, following: int) -> Floats | None:
    """Returns the ends of the portal from one polygon to another, or else the start of a link twice."""
    edges, polygons = mesh.cells.edges, mesh.cells.cells["polygon"]
    portals = np.flatnonzero((polygons == polygon)[edges["cell"]] & (edges["twin"] != NONE))
    portals = portals[polygons[edges["cell"][edges["twin"][portals]]] == following]
    if len(portals):
        return np.vstack(mesh.cells.segments(portals[:1]))
    links = mesh.link_steps()
    starts = points_of(links)[(polygons[links["cell"]] == (polygon, following)).all(axis=1), 0]
    return starts[[0, 0]] if len(starts) else None


def corridor_of(walk: MeshPath, logged_ids: Ints | None) -> Ints:
    """Returns the polygons that a path goes through: those that were logged, if they are this mesh's."""
    ids = walk.mesh.polygons.ids
    if logged_ids is None:
        return walk.polygons
    named = np.flatnonzero(np.isin(ids, logged_ids))
    numbers = dict(zip(ids[named].tolist(), named.tolist(), strict=True))
    if len(numbers) < len(named):  # parts of the mesh use the same ids
        return walk.polygons
    corridor = np.array([numbers[one] for one in logged_ids.tolist() if one in numbers], np.int64)  # links have ids too
    return corridor if np.isin(corridor, walk.polygons).any() else walk.polygons
