"""What a unit would meet in each direction, for an engine that does not say what it tried."""

import math

import numpy as np

from pathviz.analysis.ground.obstacles import are_blocked
from pathviz.analysis.units.situation import Situation
from pathviz.records import NONE
from pathviz.timeline.tried_headings import TriedHeadings

_WAYS = 16


def inferred_tries(now: Situation, row: int) -> TriedHeadings:
    """A step of half its radius, every sixteenth of a turn."""
    place, radius, body = now.places[row], now.radii[row], now.bodies.table[int(now.ids[row])]
    angles = np.arange(_WAYS) * math.tau / _WAYS
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    ends = place + ways * radius / 2
    rims = ends[:, None] + ways * radius * 0.98
    is_walled = are_blocked(now.frame, rims.reshape(-1, 2), int(body.walls)).reshape(_WAYS, _WAYS).any(axis=1)
    others = np.setdiff1d(now.neighbours[(now.neighbours == row).any(axis=1)], [row])
    depths = radius + now.radii[others] - np.hypot(*(ends[:, None] - now.places[others]).T).T
    deepest = np.column_stack([np.zeros(_WAYS), depths]).argmax(axis=1)
    blockers = np.append(NONE, now.ids[others])[deepest]
    return TriedHeadings((place[0], place[1]), ways, 1.0 - (is_walled | (blockers != NONE)), blockers, is_inferred=True)
