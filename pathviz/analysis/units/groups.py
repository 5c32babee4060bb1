"""Questions about units that stand together: who is joined to whom, and what room there is for one more."""

import numpy as np

from pathviz.analysis.ground.local_grid import StandingRoom
from pathviz.analysis.units.situation import Situation
from pathviz.records import NONE, Array, Mask
from pathviz.world.graphs import components


def are_joined(now: Situation, rows: Array, ends: Array, may_join: Mask) -> Mask:
    """True for the rows from which a chain of near units leads to any of `ends`. Its units all have `may_join`."""
    may_join = may_join.copy()
    may_join[ends] = True
    labels = components(len(now.ids), now.near_pairs[may_join[now.near_pairs].all(axis=1)])
    return np.isin(labels[rows], labels[ends])


def are_goals_covered(now: Situation, rows: Array) -> Mask:
    """True for the units whose goals are in a building or a wall, so that they can only get beside them."""
    walls, is_covered = now.bodies.table["walls"][now.ids[rows]], now.goals_outside[rows] > now.radii[rows]
    for bits in np.unique(walls).tolist():
        is_covered[walls == bits] |= now.surface.are_blocked(now.goals[rows[walls == bits]], bits)
    return np.asarray(is_covered)


def standing_room(now: Situation, row: int, is_in_the_way: Mask) -> StandingRoom:
    """Returns the room for one unit among the walls, and among those of some units that it collides with."""
    bodies = now.bodies.table[now.ids]
    others = np.flatnonzero(is_in_the_way & (bodies["layer"] == bodies[row].layer) & (bodies["layer"] != NONE))
    on_tiles = float(now.bodies.radii_among_tiles(now.units[row : row + 1])[0])
    circles = np.column_stack([now.points[others], now.radii[others]])
    return StandingRoom(now.surface, float(now.radii[row]), on_tiles, int(bodies[row].walls), circles)
