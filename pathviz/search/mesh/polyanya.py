"""Polyanya (Cui, Harabor and Grastien, 2017): the exact shortest path on a navmesh, seen from above.

It is A* whose nodes are not points. A node is a *root*, where a path last turned, and an *interval* of a portal that
the root sees all of. Its g is the length up to the root, and its h is the shortest line from the root through the
interval to the goal. `successors.py` shows an expansion. Nodes move only through portals and links, so floors that lie
above each other never mix.

Three things are added to the paper's search, which on a mesh of small squares would do far more work than there are
cells. It enters no dead end but the goal's, however many cells that has. It drops a node whose whole interval is known
to be nearer by another way (`pruning.py`). And it merges neighbouring nodes of one root, because each vertex in open
ground splits every interval that passes it.
"""

from pathviz.jit import inlined, kernel
from pathviz.records import NONE, Table
from pathviz.search.mesh.pruning import is_useless, set_limits
from pathviz.search.mesh.rays import LEFT, RIGHT, distance, least_distance, ray_of, set_ray
from pathviz.search.mesh.state import (
    ConeKind,
    ConeState,
    MeshQuery,
    MeshSearchMemory,
    MeshSearchStatus,
    OpenCone,
)
from pathviz.search.mesh.successors import add_node, add_root, add_successors, add_targets


@kernel
def answer_queries(search: MeshSearchMemory, budget: int) -> int:
    """Searches until every query is answered, `budget` nodes are expanded or the tables are full.

    Returns what is left of the budget. Another call goes on from where this one stopped.
    """
    counts = search.counts[0]
    while counts.query < len(search.queries):
        query, first_new = search.queries[counts.query], counts.nodes
        if query.status != MeshSearchStatus.SEARCHING:
            counts.query, counts.has_begun = counts.query + 1, False
            continue
        if not counts.has_begun:
            _begin(search, query)
            first_new = 0
        elif budget == 0 or max(counts.nodes, counts.roots) + counts.room > len(search.nodes):
            break
        else:
            budget -= _expand_best(search, query)
        for number in range(first_new, counts.nodes):
            _open(search, query, number)
    return budget


@inlined
def _begin(search: MeshSearchMemory, query: MeshQuery) -> None:
    counts, cell = search.counts[0], query.goal_cell
    counts.has_begun, counts.nodes, counts.roots, counts.listed, counts.latest = True, 0, 0, 0, NONE
    while search.cells[cell].way_out != NONE:
        search.goal_marks[cell] = counts.query + 1
        cell = search.edges[search.edges[search.cells[cell].way_out].twin].cell
    start = add_root(search, NONE, query.x, query.y, 0.0, NONE)
    add_node(search, ConeKind.INSIDE, start, search.cells[query.cell].first)


@inlined
def _expand_best(search: MeshSearchMemory, query: MeshQuery) -> int:
    """Takes the best node from the open list. Returns 1 if it is expanded, and 0 if it is no longer needed."""
    counts = search.counts[0]
    if counts.listed == 0:
        query.status = MeshSearchStatus.NO_PATH.value
        return 0
    counts.listed -= 1
    number = _pop(search.heap, counts.listed)
    node = search.nodes[number]
    if node.state != ConeState.OPEN:
        return 0
    if is_useless(search, node):
        node.state, node.closed_at = ConeState.PRUNED.value, query.expansions + 1
        return 0
    query.expansions += 1
    node.state, node.closed_at, counts.latest = ConeState.EXPANDED.value, query.expansions, number
    if node.form == ConeKind.GOAL:
        query.status, query.length = MeshSearchStatus.FOUND.value, search.roots[node.root].g
    else:
        add_successors(search, node)
        add_targets(search, node)
    return 1


@inlined
def _open(search: MeshSearchMemory, query: MeshQuery, number: int) -> None:
    """Gives a new node its f, and puts it in the open list."""
    root = search.roots[search.nodes[number].root]
    if search.nodes[number].form == ConeKind.THROUGH:
        number = _merged_with_neighbour(search, number, query.expansions)
        node = search.nodes[number]
        set_limits(search, node)
        if is_useless(search, node):
            node.state, node.closed_at = ConeState.PRUNED.value, query.expansions
            return
        start = search.edges[node.edge]
        h = least_distance(node, root, start, search.edges[start.following], query.goal_x, query.goal_y)
    else:
        h = distance(root.x, root.y, query.goal_x, query.goal_y)
    search.nodes[number].f = root.g + h
    _sift_up(search.heap, search.counts[0].listed, root.g + h, number)
    search.counts[0].listed += 1


@inlined
def _merged_with_neighbour(search: MeshSearchMemory, number: int, expansions: int) -> int:
    """Returns a node, or a wider one in its place if an open node has the same root and the next interval."""
    node = search.nodes[number]
    earlier, search.newest_nodes[node.edge] = search.newest_nodes[node.edge], number
    if earlier >= number:
        return number
    other = search.nodes[earlier]
    if other.edge != node.edge or other.root != node.root or other.state != ConeState.OPEN:
        return number
    if other.form == ConeKind.THROUGH and ray_of(other, LEFT) == ray_of(node, RIGHT):
        right, left = int(earlier), number
    elif other.form == ConeKind.THROUGH and ray_of(other, RIGHT) == ray_of(node, LEFT):
        right, left = number, int(earlier)
    else:
        return number
    node.state = other.state = ConeState.MERGED.value
    node.closed_at = other.closed_at = expansions
    search.newest_nodes[node.edge] = search.counts[0].nodes
    whole = add_node(search, ConeKind.THROUGH, node.root, node.edge)
    whole.parent, whole.left_part = right, left
    set_ray(whole, RIGHT, ray_of(search.nodes[right], RIGHT))
    set_ray(whole, LEFT, ray_of(search.nodes[left], LEFT))
    return search.counts[0].nodes - 1


@inlined
def _sift_up(heap: Table[OpenCone], place: int, f: float, node: int) -> None:
    """Fills a free place in the heap. Of nodes with the same f the newest comes first, as it has got furthest."""
    while place > 0 and f <= heap[(place - 1) >> 1].f:
        above = (place - 1) >> 1
        heap[place].f, heap[place].node = heap[above].f, heap[above].node
        place = above
    heap[place].f, heap[place].node = f, node


@inlined
def _pop(heap: Table[OpenCone], last: int) -> int:
    """Removes the best node. The hole sinks to the bottom, and the last entry fills it."""
    best, hole, child = heap[0].node, 0, 1
    while child < last:
        child += heap[child + 1].f < heap[child].f
        heap[hole].f, heap[hole].node = heap[child].f, heap[child].node
        hole, child = child, 2 * child + 1
    if hole < last:
        _sift_up(heap, hole, heap[last].f, heap[last].node)
    return best
