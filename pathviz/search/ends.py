"""The start and the goal of a search: from points on the map to nodes, and back."""

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.search.grid import Grid, is_open_at, node_at, position_of, region_at
from pathviz.search.memory import UNLIMITED
from pathviz.search.smoothing import Agent, in_sight, passes_avoided
from pathviz.world.fixed import TILE, direction, length, scaled, within
from pathviz.world.geometry import TANGENT_MARGIN, Box, is_near, nearest_in, run_to_circle
from pathviz.world.passability import can_move, free_run, tile_box

_START_RANGE = 2  # nodes each way. Higher: units start beyond a neighbour. Lower: a wedged unit finds no start


@kernel
def start_node(grid: Grid, traveller: Agent, x: int, y: int, tries_neighbours: bool) -> int:
    """Returns the nearest open node in sight, or else one that the traveller could slide to, or else NONE."""
    own_column, own_row = node_at(grid, x, y)
    best, best_rank, span = NONE, (3, 0), _START_RANGE if tries_neighbours else 0
    for row in range(max(own_row - span, 0), min(own_row + span + 1, grid.height)):
        for column in range(max(own_column - span, 0), min(own_column + span + 1, grid.width)):
            node, (node_x, node_y) = row * grid.width + column, position_of(grid, column, row)
            dx, dy = node_x - x, node_y - y
            if not is_open_at(grid, node) or (0, dx * dx + dy * dy) >= best_rank:
                continue
            rank = (_hindrance(traveller, x, y, node_x, node_y), dx * dx + dy * dy)
            if rank < best_rank and can_move(
                traveller.blocked, traveller.walls, traveller.radius * 3 // 4, x, y, dx, dy
            ):
                best, best_rank = node, rank
    return best


@inner
def _hindrance(traveller: Agent, x: int, y: int, node_x: int, node_y: int) -> int:
    """Ranks a start node: 0 if it is in sight, 1 if the traveller can squeeze to it, and otherwise 2.

    A shrunken unit may be too near the avoided units to see any node, but must not start among them.
    """
    if in_sight(traveller, x, y, node_x, node_y):
        return 0
    slim = Agent(traveller.blocked, traveller.walls, traveller.radius // 2, traveller.avoid)
    is_clear = passes_avoided(traveller, node_x, node_y, 0, 0) and passes_avoided(slim, x, y, node_x - x, node_y - y)
    return 1 if is_clear else 2


@kernel
def reachable_goal(grid: Grid, start: int, goal: Box, radius: int) -> Box:
    """Returns the columns and rows that end the search, using regions and no search.

    Those are the goal's nodes, or if the start cannot reach them, the nearest node in the start's region.
    """
    margin = 0 if goal.left == goal.right else max(radius + grid.spacing // 2, grid.spacing // 2 + grid.origin - 1)
    left, top = node_at(grid, goal.left - margin, goal.top - margin)
    right, bottom = node_at(grid, goal.right + margin, goal.bottom + margin)
    start_column, start_row = start % grid.width, start // grid.width
    best, best_rank = Box(start_column, start_row, start_column, start_row), (UNLIMITED, 0)
    for ring in range(max(grid.width, grid.height)):
        if ring > 0 and ((ring - 1) * grid.spacing) ** 2 > best_rank[0]:
            break
        for row in range(max(top - ring, 0), min(bottom + ring + 1, grid.height)):
            whole_row = ring == 0 or row in (top - ring, bottom + ring)
            for column in range(left - ring, right + ring + 1, 1 if whole_row else right - left + 2 * ring):
                if not 0 <= column < grid.width or region_at(grid, row * grid.width + column) != region_at(grid, start):
                    continue
                if ring == 0:
                    return Box(left, top, right, bottom)
                x, y = position_of(grid, column, row)
                near_x, near_y = nearest_in(goal, x, y)
                rank = ((near_x - x) ** 2 + (near_y - y) ** 2, (column - start_column) ** 2 + (row - start_row) ** 2)
                if rank < best_rank:
                    best, best_rank = Box(column, row, column, row), rank
    return best


@kernel
def covered_nodes(grid: Grid, traveller: Agent, nodes: Ints) -> int:
    """Fills `nodes` with those that the avoided circles close, and counts them.

    A circle closes each tile it touches.
    """
    count = 0
    for i in range(len(traveller.avoid)):
        x, y, reach = traveller.avoid[i, 0], traveller.avoid[i, 1], traveller.avoid[i, 2] + traveller.radius
        left, top = node_at(grid, x - reach, y - reach)
        right, bottom = node_at(grid, x + reach, y + reach)
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                node_x, node_y = position_of(grid, column, row)
                is_touched = grid.spacing == TILE and is_near(tile_box(column, row), x, y, traveller.avoid[i, 2])
                if is_touched or within(node_x - x, node_y - y, reach + TANGENT_MARGIN):
                    nodes[count] = row * grid.width + column
                    count += 1
    return count


@kernel
def approach(traveller: Agent, x: int, y: int, goal: Box) -> tuple[int, int]:
    """Returns the point that the traveller reaches by going straight at the goal from (x, y)."""
    goal_x, goal_y = nearest_in(goal, x, y)
    if in_sight(traveller, x, y, goal_x, goal_y):
        return goal_x, goal_y
    ux, uy = direction(goal_x - x, goal_y - y)
    radius, avoid = traveller.radius + TANGENT_MARGIN, traveller.avoid
    run = free_run(traveller.blocked, traveller.walls, radius, x, y, ux, uy, length(goal_x - x, goal_y - y))
    for i in range(len(avoid)):
        run = run_to_circle(avoid[i, 0] - x, avoid[i, 1] - y, avoid[i, 2] + radius, ux, uy, run)
    dx, dy = scaled(ux, uy, run)
    return x + dx, y + dy
