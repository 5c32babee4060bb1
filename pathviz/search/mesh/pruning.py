r"""Finds the nodes of the exact search that no shortest path goes through.

A------a======b----B     One can walk along a portal. So if the way to its end A, and on from A to b, is shorter
        \    /           than the way to b from the root r, the same holds for every point of the interval a-b.
          r
"""

from pathviz.jit import inlined
from pathviz.records import NONE
from pathviz.search.mesh.layout import SearchEdge
from pathviz.search.mesh.rays import LEFT, RIGHT, ray_of, reach, share_at
from pathviz.search.mesh.state import Cone, ConeKind, MeshSearchMemory

_ROUNDINGS = 100  # tolerances; each turn of a path may put its length out by one


@inlined
def set_limits(search: MeshSearchMemory, node: Cone) -> None:
    """Works out a new node's limits, and notes the ways that it gives to its portal's ends."""
    root, start = search.roots[node.root], search.edges[node.edge]
    end, left, right = search.edges[start.following], ray_of(node, LEFT), ray_of(node, RIGHT)
    left_share, right_share = share_at(left, start, end), share_at(right, start, end)
    to_left = root.g + reach(left, root, start, end, left_share)
    to_right = root.g + reach(right, root, start, end, right_share)
    _note_way(search, start, to_left + left_share * start.length)
    _note_way(search, end, to_right + (1 - right_share) * start.length)
    node.left_limit = to_right - right_share * start.length
    node.right_limit = to_left - (1 - left_share) * start.length


@inlined
def _note_way(search: MeshSearchMemory, corner: SearchEdge, g: float) -> None:
    way, query = search.ways[corner.vertex], search.counts[0].query + 1
    way.g, way.query = min(g, way.g) if way.query == query else g, query


@inlined
def is_beaten(search: MeshSearchMemory, corner: SearchEdge, g: float) -> bool:
    """True if a way to a vertex is known that is shorter than `g` by more than rounding."""
    way, counts = search.ways[corner.vertex], search.counts[0]
    return way.query == counts.query + 1 and way.g < g - _ROUNDINGS * counts.tolerance


@inlined
def is_useless(search: MeshSearchMemory, node: Cone) -> bool:
    slot, start = search.roots[node.root].slot, search.edges[node.edge]
    if slot != NONE and search.best_roots[slot] != node.root:
        return True
    return node.form == ConeKind.THROUGH and (
        is_beaten(search, start, node.left_limit) or is_beaten(search, search.edges[start.following], node.right_limit)
    )
