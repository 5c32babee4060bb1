"""Tells whether a unit has room to pass the one ahead of it.

It has, if a straight lane beside the other is free of walls, units and costlier ground for as long as passing would
take, and it can step across into that lane:

        .-------------------------------->     the lane
        |
      unit   leader ->
"""

import numpy as np

from pathviz.analysis.findings.detectors.walking import rows_near
from pathviz.analysis.units.situation import Situation
from pathviz.records import Floats

_CLEARANCE = 1.1  # the distance at which units pass, divided by the sum of their radii
_LANES = 3  # tried to each side, so that it may go round a few that walk abreast
_COST_SAMPLES = 5


def has_room_to_pass(now: Situation, row: int, leader: int, velocities: Floats, top_speed: float, left: float) -> bool:
    """`velocities` has every row's mean velocity. The unit must be faster than the leader, and has `left` to go."""
    speed, both = float(np.hypot(*velocities[leader])), float(now.radii[row] + now.radii[leader])
    way = velocities[leader] / speed
    axes = np.array([way, (-way[1], way[0])])
    ahead, aside = (axes @ (now.places[leader] - now.places[row])).tolist()
    seconds = (max(ahead, 0) + both) / (top_speed - speed)
    if (distance := seconds * top_speed) > left:
        return False
    near = rows_near(now, row, 2 * distance + _LANES * both)
    near = near[near != leader]
    # Where the others are, relative to the unit as it passes: now, and when it is done.
    starts = (now.places[near] - now.places[row]) @ axes.T
    ends = starts + (velocities[near] @ axes.T - (top_speed, 0)) * seconds
    low, high, widths = np.minimum(starts, ends).T, np.maximum(starts, ends).T, now.radii[row] + now.radii[near]
    is_level = np.abs(starts[:, 0]) < 0.7 * widths
    for side in (1, -1):
        for number in range(1, _LANES + 1):
            lane = aside + side * number * _CLEARANCE * both
            if (is_level & (starts[:, 1] * side > 0) & (starts[:, 1] * side < lane * side + widths)).any():
                break
            if not (
                (low[0] < widths) & (high[0] > -widths) & (low[1] < lane + widths) & (high[1] > lane - widths)
            ).any():
                if _is_ground_free(now, row, axes[1] * lane, axes[1] * side, way * distance):
                    return True
                break
    return False


def _is_ground_free(now: Situation, row: int, across: Floats, outwards: Floats, along: Floats) -> bool:
    """True if a unit could step across, and then walk along. A wall may not touch its outer side."""
    mesh, start, walls = now.frame.mesh, now.points[row], int(now.bodies.table["walls"][now.ids[row]])
    if not walls:
        return True
    surface = now.surface.under(now.area_rules(row))
    narrowing = now.bodies.widening.value if mesh is None else mesh.agent_radius or 0
    lane = start + np.append(across, 0)
    edge, along = lane + np.append(outwards * max(now.radii[row] - narrowing, 0), 0), np.append(along, 0)
    lines = ((start, edge), (edge, edge + along), (lane, lane + along))
    if any(surface.obstacle_between(first, last, walls) for first, last in lines):
        return False
    if not surface.has_costs:
        return True
    costs = (surface.costs_at(np.linspace(first, first + along, _COST_SAMPLES)) for first in (edge, start))
    return bool(np.mean(next(costs)) <= np.mean(next(costs)))
