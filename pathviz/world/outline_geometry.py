"""Points and steps against the outlines of buildings, for kernels.

The corners of many outlines are rows of one array. One outline is the rows from `first` up to `end`.
"""

import math

from pathviz.jit import inner
from pathviz.records import Floats


@inner
def way_out(corners: Floats, first: int, end: int, x: float, y: float) -> tuple[float, float, float]:
    """Returns a point's distance from an outline, negative inside, and the unit vector along which that grows."""
    least, out_x, out_y, is_inside, before = math.inf, 0.0, 0.0, False, end - 1
    for corner in range(first, end):
        side_x, side_y = corners[corner, 0] - corners[before, 0], corners[corner, 1] - corners[before, 1]
        across, down = x - corners[before, 0], y - corners[before, 1]
        if (corners[before, 1] > y) != (corners[corner, 1] > y):
            is_inside ^= (side_x * down > side_y * across) == (side_y > 0)
        share = min(max((across * side_x + down * side_y) / max(side_x * side_x + side_y * side_y, 1e-300), 0.0), 1.0)
        away_x, away_y = across - share * side_x, down - share * side_y
        squared = away_x * away_x + away_y * away_y
        if squared < least:
            least, out_x, out_y = squared, away_x, away_y
        before = corner
    distance = -math.sqrt(least) if is_inside else math.sqrt(least)
    return (distance, out_x / distance, out_y / distance) if distance else (0.0, 0.6, 0.8)


@inner
def crosses_outline(corners: Floats, first: int, end: int, x: float, y: float, dx: float, dy: float) -> bool:
    """True if the step from x, y crosses a side of an outline."""
    before = end - 1
    for corner in range(first, end):
        start_x, start_y = corners[before, 0] - x, corners[before, 1] - y
        if crosses_side(dx, dy, start_x, start_y, corners[corner, 0] - x, corners[corner, 1] - y):
            return True
        before = corner
    return False


@inner
def crosses_side(dx: float, dy: float, start_x: float, start_y: float, end_x: float, end_y: float) -> bool:
    """True if the step from the origin crosses a side. No step slips between two sides that share a corner."""
    if (dx * start_y > dy * start_x) == (dx * end_y > dy * end_x):
        return False
    side_x, side_y = end_x - start_x, end_y - start_y
    return (side_x * start_y > side_y * start_x) != (side_x * (start_y - dy) > side_y * (start_x - dx))
