"""Tests which directions are free for a unit, for an engine that does not log the headings that it tried."""

import math

import numpy as np

from pathviz.analysis.units.situation import Situation
from pathviz.records import NONE
from pathviz.timeline.tried_headings import TriedHeadings

_DIRECTIONS = 16


def inferred_headings(now: Situation, row: int) -> TriedHeadings:
    """Returns what a step of half the unit's radius would hit, in each of 16 directions."""
    place, radius, body = now.places[row], now.radii[row], now.bodies.table[int(now.ids[row])]
    angles = np.arange(_DIRECTIONS) * math.tau / _DIRECTIONS
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    ends = place + directions * radius / 2
    among_tiles = float(now.bodies.radii_among_tiles(now.units[row : row + 1])[0])
    is_walled = now.surface.are_steps_blocked(now.points[row], ends - place, among_tiles, int(body.walls))
    others = np.setdiff1d(now.neighbours[(now.neighbours == row).any(axis=1)], [row])
    depths = radius + now.radii[others] - np.hypot(*(ends[:, None] - now.places[others]).T).T
    deepest = np.column_stack([np.zeros(_DIRECTIONS), depths]).argmax(axis=1)
    blockers = np.append(NONE, now.ids[others])[deepest]
    shares = 1.0 - (is_walled | (blockers != NONE))
    return TriedHeadings((place[0], place[1]), directions, shares, blockers, is_inferred=True)
