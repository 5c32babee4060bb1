r"""Expands a node of the exact search: pushes its interval through a convex cell, on to the cell's other portals.

    +---------+-----------+------+
    | shadow   \   seen   | sha- |     What the root r sees through the interval a-b keeps r as its root.
    |           \         | dow  |     The shadow on the right gets b as its root, because b is a corner of a wall.
    +------------a========b######+     The shadow on the left gets nothing: a path has no reason to turn at a,
                  \       |            and another node of r covers it.
                   r------'

Here successors are only added to the table of nodes. `polyanya.py` gives them their f and puts them in the open list.
"""

from pathviz.jit import inlined
from pathviz.records import NONE
from pathviz.search.mesh.layout import SearchEdge
from pathviz.search.mesh.pruning import is_beaten
from pathviz.search.mesh.rays import (
    LEFT,
    RIGHT,
    crossing,
    distance,
    left_of,
    ray_of,
    ray_through,
    set_ray,
    side_outside,
)
from pathviz.search.mesh.state import Cone, ConeKind, ConeState, MeshSearchMemory


@inlined
def add_successors(search: MeshSearchMemory, node: Cone) -> None:
    if node.form == ConeKind.THROUGH:
        _add_seen(search, node)
        for side in (RIGHT, LEFT):
            _add_shadow(search, node, side)
    else:
        _add_whole_cell(search, node)


@inlined
def _add_seen(search: MeshSearchMemory, node: Cone) -> None:
    """Adds the portals, or parts of them, that lie between a node's rays. The cell's edges run from right to left."""
    tolerance, root = search.counts[0].tolerance, search.roots[node.root]
    right, left = ray_of(node, RIGHT), ray_of(node, LEFT)
    edge = search.edges[node.edge].following
    while edge != node.edge:
        start = search.edges[edge]
        end = search.edges[start.following]
        if left_of(left, start.x, start.y) >= -tolerance:
            break
        if left_of(right, end.x, end.y) > tolerance and _is_worth_entering(search, start):
            child = add_node(search, ConeKind.THROUGH, node.root, start.twin)
            set_ray(child, RIGHT, ray_through(root, start) if left_of(right, start.x, start.y) > tolerance else right)
            set_ray(child, LEFT, ray_through(root, end) if left_of(left, end.x, end.y) < -tolerance else left)
        edge = start.following


@inlined
def _add_shadow(search: MeshSearchMemory, node: Cone, side: int) -> None:
    """Adds the portals that are hidden on one side of a node, if its ray touches a corner that a path can turn at."""
    tolerance, ray, pivot = search.counts[0].tolerance, ray_of(node, side), NONE
    edge = _next_edge(search, node.edge, side)
    while edge != node.edge:
        portal = search.edges[edge]
        near, far = _ends_from(search, portal, side)
        is_on_ray = side * left_of(ray, near.x, near.y) <= tolerance
        is_last = side * left_of(ray, far.x, far.y) < -tolerance
        if (is_on_ray and is_last) or not (is_on_ray or pivot != NONE):
            return
        if is_on_ray and near.is_corner:
            pivot = _turn(search, node.root, near, side)
        if pivot != NONE and _is_worth_entering(search, portal):
            if is_last:
                child = add_node(search, ConeKind.THROUGH, pivot, portal.twin)
                set_ray(child, side, ray_through(search.roots[pivot], near))
                set_ray(child, -side, ray)
            else:
                _add_whole_portal(search, pivot, portal)
        if is_last:
            return
        edge = _next_edge(search, edge, side)


@inlined
def _next_edge(search: MeshSearchMemory, edge: int, side: int) -> int:
    """Returns the next edge of a walk round a cell that starts on one side of its entrance."""
    return search.edges[edge].following if side == RIGHT else search.edges[edge].preceding


@inlined
def _ends_from(search: MeshSearchMemory, edge: SearchEdge, side: int) -> tuple[SearchEdge, SearchEdge]:
    end = search.edges[edge.following]
    return (edge, end) if side == RIGHT else (end, edge)


@inlined
def _add_whole_cell(search: MeshSearchMemory, node: Cone) -> None:
    """Adds every portal of the cell that a node's root is in, except the one by which it came."""
    edge = node.edge
    while True:
        portal = search.edges[edge]
        if (edge != node.edge or node.form == ConeKind.INSIDE) and _is_worth_entering(search, portal):
            _add_whole_portal(search, node.root, portal)
        edge = portal.following
        if edge == node.edge:
            return


@inlined
def _add_whole_portal(search: MeshSearchMemory, number: int, start: SearchEdge) -> None:
    """Adds a portal of a cell that a root is in. The root may be on the portal, or in line with it."""
    tolerance, root, end = search.counts[0].tolerance, search.roots[number], search.edges[start.following]
    to_start, to_end = distance(root.x, root.y, start.x, start.y), distance(root.x, root.y, end.x, end.y)
    start_x, start_y, end_x, end_y = start.x - root.x, start.y - root.y, end.x - root.x, end.y - root.y
    if start_x * end_y - start_y * end_x > tolerance * max(to_start, to_end):
        child = add_node(search, ConeKind.THROUGH, number, start.twin)
        set_ray(child, RIGHT, ray_through(root, start))
        set_ray(child, LEFT, ray_through(root, end))
        return
    if start_x * end_x + start_y * end_y > 0 and min(to_start, to_end) > tolerance:
        side = RIGHT if to_start < to_end else LEFT  # a path goes along the line, and turns at the portal's nearer end
        near = _ends_from(search, start, side)[0]
        number = _turn(search, number, near, side) if near.is_corner else NONE
    if number != NONE and not _has_been_in(search, number, search.edges[start.twin].cell):
        add_node(search, ConeKind.ON_PORTAL, number, start.twin)


@inlined
def _has_been_in(search: MeshSearchMemory, root: int, cell: int) -> bool:
    """True if the nodes of a root have gone all the way round it, as they do at a vertex that no wall touches."""
    number = search.counts[0].latest
    while number != NONE and search.nodes[number].root == root:
        if search.edges[search.nodes[number].edge].cell == cell:
            return True
        number = search.nodes[number].parent
    return False


@inlined
def _is_worth_entering(search: MeshSearchMemory, edge: SearchEdge) -> bool:
    """False for a wall, and for the way into a dead end that does not hold the goal."""
    if edge.dead_end != NONE:
        return bool(search.goal_marks[edge.dead_end] == search.counts[0].query + 1)
    return edge.twin != NONE


@inlined
def _turn(search: MeshSearchMemory, parent: int, corner: SearchEdge, side: int) -> int:
    """Returns a new root at a corner, or NONE if a way that is no longer has already turned there to that side."""
    before = search.roots[parent]
    g = before.g + distance(before.x, before.y, corner.x, corner.y)
    slot = 2 * corner.vertex + (side == LEFT)
    if is_beaten(search, corner, g) or not _is_best(search, slot, g):
        return NONE
    return add_root(search, parent, corner.x, corner.y, g, slot)


@inlined
def _is_best(search: MeshSearchMemory, slot: int, g: float) -> bool:
    """True if `g` beats the root that holds a slot. A tie loses, or each would double the work on a regular mesh."""
    counts, number = search.counts[0], search.best_roots[slot]
    is_held = number < counts.roots and search.roots[number].slot == slot
    return not is_held or g < search.roots[number].g - counts.tolerance


@inlined
def add_targets(search: MeshSearchMemory, node: Cone) -> None:
    """Adds the far end of each link that starts in a node's cell, and the goal if it is there."""
    counts, number = search.counts[0], search.edges[node.edge].cell
    query, cell = search.queries[counts.query], search.cells[number]
    for way in range(cell.first_link, cell.first_link + cell.links):
        link, slot, roots_before = search.links[way], 2 * len(search.ways) + way, counts.roots
        start = _walk_to(search, node, link.x, link.y)
        g = search.roots[start].g + link.length
        if _is_best(search, slot, g):
            end = add_root(search, start, link.to_x, link.to_y, g, slot)
            search.roots[end].is_link_end = True
            add_node(search, ConeKind.INSIDE, end, search.cells[link.to_cell].first)
        else:
            counts.roots = roots_before
    if number == query.goal_cell:
        add_node(search, ConeKind.GOAL, _walk_to(search, node, query.goal_x, query.goal_y), node.edge)


@inlined
def _walk_to(search: MeshSearchMemory, node: Cone, x: float, y: float) -> int:
    """Returns a new root at a point of a node's cell. The way to a point in shadow bends at the interval's end."""
    number, start = node.root, search.edges[node.edge]
    side = side_outside(node, x, y, search.counts[0].tolerance) if node.form == ConeKind.THROUGH else 0
    if side != 0:
        bend_x, bend_y = crossing(ray_of(node, side), start, search.edges[start.following])
        number = _go_straight(search, number, bend_x, bend_y)
    return _go_straight(search, number, x, y)


@inlined
def _go_straight(search: MeshSearchMemory, parent: int, x: float, y: float) -> int:
    before = search.roots[parent]
    return add_root(search, parent, x, y, before.g + distance(before.x, before.y, x, y), NONE)


@inlined
def add_root(search: MeshSearchMemory, parent: int, x: float, y: float, g: float, slot: int) -> int:
    number = search.counts[0].roots
    search.counts[0].roots += 1
    root = search.roots[number]
    root.x, root.y, root.g, root.parent, root.slot, root.is_link_end = x, y, g, parent, slot, False
    if slot != NONE:
        search.best_roots[slot] = number
    return number


@inlined
def add_node(search: MeshSearchMemory, form: ConeKind, root: int, edge: int) -> Cone:
    """Appends a successor of the node that is being expanded."""
    counts = search.counts[0]
    node = search.nodes[counts.nodes]
    counts.nodes += 1
    node.form, node.state, node.root, node.edge = form.value, ConeState.OPEN.value, root, edge
    node.parent, node.left_part = counts.latest, NONE
    return node
