"""A* as a textbook has it: `heapq`, floats, and fresh arrays for each query. It is the oracle of the tests, and what
the benchmark measures our own against. So it is compiled too, and shares no code with pathviz."""

import heapq
import math

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def cheapest_path(
    costs: NDArray[np.float64], start: tuple[int, int], goal: tuple[int, int], least: float = 1.0
) -> tuple[float, list[tuple[int, int]]]:
    """Returns the path's cost, which is infinite if there is none, and its tiles from the goal back.

    A blocked tile has a cost of 0, and no open tile costs less than `least`.
    """
    height, width = costs.shape
    g, parents = np.full((height, width), np.inf), np.full((height, width), -1)
    is_closed = np.zeros((height, width), np.bool_)
    g[start[1], start[0]] = 0
    heap = [(0.0, 0.0, start[0], start[1])]
    while heap and costs[start[1], start[0]]:
        _, _, x, y = heapq.heappop(heap)
        if is_closed[y, x]:
            continue
        is_closed[y, x] = True
        if (x, y) == goal:
            path = [goal]
            while parents[y, x] >= 0:
                y, x = divmod(parents[y, x], width)
                path.append((x, y))
            return g[goal[1], goal[0]], path
        for to_y in range(max(y - 1, 0), min(y + 2, height)):
            for to_x in range(max(x - 1, 0), min(x + 2, width)):
                if is_closed[to_y, to_x] or not (costs[to_y, to_x] and costs[y, to_x] and costs[to_y, x]):
                    continue
                step = math.sqrt(2) if to_x != x and to_y != y else 1.0
                cost = g[y, x] + step * (costs[y, x] + costs[to_y, to_x]) / 2
                if cost < g[to_y, to_x]:
                    g[to_y, to_x], parents[to_y, to_x] = cost, y * width + x
                    across, down = abs(to_x - goal[0]), abs(to_y - goal[1])
                    h = least * (max(across, down) + (math.sqrt(2) - 1) * min(across, down))
                    heapq.heappush(heap, (cost + h, h, to_x, to_y))
    return math.inf, [start][:0]
