"""Picks one blocker for each unit of a jam, so that following them leads to the units at fault."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.records import Ints, Mask
from pathviz.timeline.jam_states import JamState


class WaitLines(NamedTuple):
    edges: Ints  # pairs of a unit and the one that it waits for; no unit is first in two
    is_inferred: Mask
    is_fixed: Mask  # the finding's text rests on this edge


@lru_cache(256)
def lines_of_waiting(state: JamState) -> WaitLines:
    """Returns for each unit the edge by which it is nearest to the first culprit, or else its surest edge."""
    if not len(state.edges):
        return WaitLines(state.edges, state.is_inferred, state.is_inferred)
    ids, edges = np.unique([*state.edges.ravel(), *state.culprits], return_inverse=True)
    culprits, edges = edges[state.edges.size :], edges[: state.edges.size].reshape(-1, 2)
    chosen, is_reached = np.full(len(ids), -1), np.arange(len(ids)) == culprits[0]
    while len(nearest := np.flatnonzero(is_reached[edges[:, 1]] & ~is_reached[edges[:, 0]])[::-1]):
        chosen[edges[nearest, 0]], is_reached[edges[nearest, 0]] = nearest, True
    fixed = np.flatnonzero((edges == culprits[[0, -1]]).all(axis=1))[:1].tolist()
    chosen[edges[fixed, 0]] = fixed
    while state.is_deadlock and fixed and (edge := int(chosen[edges[fixed[-1], 1]])) not in (-1, fixed[0]):
        fixed.append(edge)
    others = np.flatnonzero((chosen[edges[:, 0]] == -1) & (edges[:, 0] != culprits[0]))[::-1]
    chosen[edges[others, 0]] = others
    chosen = chosen[chosen != -1]
    return WaitLines(state.edges[chosen], state.is_inferred[chosen], np.isin(chosen, fixed))
