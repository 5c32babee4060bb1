"""Shortest routes for a disc by brute force, with shapely and scipy, to check best routes against."""

import math
from itertools import combinations

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from pathviz.world.ground import BLOCKS, USUAL_COST
from pathviz.world.outlines.outline import corners_of


def walls_of(ground, bits=1):
    """Returns the blocked tiles with a frame round the map, and the buildings."""
    rows, columns = np.nonzero(np.pad(BLOCKS[ground.terrain.tiles] & bits, 1, constant_values=1))
    buildings = [one for name, one in ground.buildings.items() if ground.bits_of(name) & bits]
    return shapely.union_all(shapely.box(columns - 1, rows - 1, columns, rows)), outlines_of(buildings)


def outlines_of(buildings):
    return shapely.union_all([shapely.Polygon(corners_of(one)) for one in buildings])


class DiscRoutes:
    """A visibility graph of the places where a disc's centre cannot be. Each part is walls and their margin."""

    def __init__(self, *parts):
        grown = shapely.union_all([walls.buffer(margin, quad_segs=4) for walls, margin in parts])
        self.shut, hull = grown.buffer(-1e-6, join_style="mitre"), []
        self.grown = grown
        shapely.prepare(self.shut)
        for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(grown))):
            points = np.array(ring.coords)[:-1]
            before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
            hull.append(np.hstack([points, before, after])[_cross(before, after) > 1e-12])
        self.corners, before, after = np.split(np.concatenate(hull), 3, axis=1)
        ways = self.corners[None] - self.corners[:, None]
        touches = _cross(ways, before[:, None]) * _cross(ways, after[:, None]) <= 1e-9
        one, other = np.nonzero(np.triu(touches & touches.T, 1))
        lengths = np.zeros(touches.shape)
        lengths[one, other] = np.nan_to_num(self._sight(self.corners[one], self.corners[other]), posinf=0)
        self.between = dijkstra(lengths, directed=False)

    def _sight(self, starts, ends):
        starts, ends = np.broadcast_arrays(starts, ends)
        is_blocked = shapely.intersects(self.shut, shapely.linestrings(np.stack([starts, ends], axis=1)))
        return np.where(is_blocked, np.inf, np.linalg.norm(ends - starts, axis=1))

    def free_points(self, random, size, count):
        points = random.uniform(0, size, (20 * count, 2))
        return points[shapely.distance(self.grown, shapely.points(points)) > 0.02][:count]

    def length(self, start, ends):
        """Returns the length from a start to the nearest of some ends."""
        ends = np.reshape(ends, (-1, 2))
        to_corners = (self._sight(start[None], self.corners)[:, None] + self.between).min(axis=0)
        is_reached = np.isfinite(to_corners)
        corners, to_corners = np.vstack([start, self.corners[is_reached]]), np.append(0, to_corners[is_reached])
        return min(((to_corners + self._sight(corners, end[None])).min() for end in ends), default=np.inf)


def _cross(one, other):
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def cheapest_cost(ground, starts, goal, parts=6):
    """Returns a point's cheapest cost from each start, on a graph of many points round the edge of every open tile."""
    steps = np.arange(parts) / parts
    rim = np.concatenate([np.column_stack(side) for side in _sides_of_tile(steps)])
    numbers, edges = {}, {}
    for y, x in np.argwhere(ground.open_to(1)).tolist():
        own = [point for point in (goal, *starts) if (int(point[0]), int(point[1])) == (x, y)]
        points = [tuple(point) for point in np.vstack([rim + np.array([x, y]), *own]).round(9).tolist()]
        nodes = {numbers.setdefault(one, len(numbers)): one for one in points if not _is_pinched(ground, *one)}
        for pair in combinations(sorted(nodes), 2):
            cost = math.dist(nodes[pair[0]], nodes[pair[1]]) * ground.terrain.costs[y, x] / USUAL_COST
            edges[pair] = min(cost, edges.get(pair, math.inf))
    graph = coo_array(([*edges.values()], np.transpose([*edges])), (len(numbers), len(numbers)))
    return dijkstra(graph, directed=False, indices=numbers[tuple(goal)])[[numbers[tuple(one)] for one in starts]]


def _sides_of_tile(steps):
    return (steps, 0 * steps), (1 + 0 * steps, steps), (1 - steps, 1 + 0 * steps), (0 * steps, 1 - steps)


def _is_pinched(ground, x, y):
    """True for a corner at which two blocked tiles touch diagonally."""
    if x % 1 or y % 1 or not (0 < x < ground.width and 0 < y < ground.height):
        return False
    return ground.open_to(1)[int(y) - 1 : int(y) + 1, int(x) - 1 : int(x) + 1].ravel().tolist() in (
        [1, 0, 0, 1],
        [0, 1, 1, 0],
    )
