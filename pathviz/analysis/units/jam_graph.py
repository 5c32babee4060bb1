"""Picks one blocker for each unit of a jam, so that following them leads to the units at fault."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Ints, Mask
from pathviz.timeline.jam_states import JamState


class WaitLines(NamedTuple):
    edges: Ints  # pairs of a unit and the one that it waits for; no unit is first in two
    is_inferred: Mask
    is_fixed: Mask  # the finding's text rests on this edge


@lru_cache(256)
def lines_of_waiting(state: JamState) -> WaitLines:
    """Returns for each unit the edge by which it is nearest to the first culprit, or else its surest edge."""
    back = len(state.edges)  # the number of an edge from the last culprit to the first, for a deadlock that lacks one
    all_edges = np.vstack([state.edges, (state.culprits[-1], state.culprits[0])])
    ids, edges = np.unique(all_edges, return_inverse=True)
    edges = edges.reshape(-1, 2)
    (last, first), seen = edges[back], edges[:back]
    chosen = _edges_towards(first, seen, len(ids))
    if state.is_deadlock and chosen[last] == NONE:  # each is in a cycle of its own
        chosen = np.where(np.arange(len(ids)) == last, back, chosen)
    fixed = np.flatnonzero((seen == (first, last)).all(axis=1))[:1].tolist()
    while state.is_deadlock and fixed and (unit := edges[fixed[-1], 1]) != first:
        fixed.append(int(chosen[unit]))
    chosen[edges[fixed, 0]] = fixed
    others = np.flatnonzero((chosen[seen[:, 0]] == NONE) & (seen[:, 0] != first))[::-1]
    chosen[seen[others, 0]] = others
    chosen = chosen[chosen != NONE]
    return WaitLines(all_edges[chosen], np.append(state.is_inferred, True)[chosen], np.isin(chosen, fixed))


def _edges_towards(goal: int, edges: Ints, count: int) -> Ints:
    """Returns for each node the earliest edge that starts a shortest way to the goal, or NONE."""
    chosen, is_reached = np.full(count, NONE), np.arange(count) == goal
    while len(nearest := np.flatnonzero(is_reached[edges[:, 1]] & ~is_reached[edges[:, 0]])[::-1]):
        chosen[edges[nearest, 0]], is_reached[edges[nearest, 0]] = nearest, True
    return chosen
