"""Describes a jam: whether it is a deadlock, which units cause it, and why."""

import math

import numpy as np

from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.units.reachability import wrong_floor
from pathviz.analysis.units.situation import Situation
from pathviz.records import Array, Floats, Ints, Mask
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import State
from pathviz.timeline.jam_states import JamState

_HEAD_ON = -0.3  # two headings are head on if the cosine between them is less
_STATE_PHRASES = {State.HOLDING: "holds", State.WORKING: "works there", State.FAILED: "has given up"}


def describe_jam(
    now: Situation,
    rows: Array,
    edges: Ints,
    is_inferred: Mask,
    is_in_cycle: Mask,
    began: Floats,
    is_standstill: bool,
    was_blamed: Mask,
) -> Finding:
    """Returns the finding for one jam, whose units are `rows`.

    `edges` are pairs of rows: a unit of the jam, and a unit that it waits for. `is_standstill` is False if other units
    get through while these never get a turn. `was_blamed` is true for the units that were lately at fault.
    """
    is_guess = bool(is_inferred[np.unique(edges[:, 0], return_index=True)[1]].any())
    if is_deadlock := bool(is_in_cycle[rows].any()):
        blamed, cause, text = _explain_cycle(now, edges, is_inferred, is_in_cycle, was_blamed)
    else:
        blamed, cause, text = _explain_root(now, rows, edges, began, is_standstill, was_blamed)
        is_guess |= now.units[blamed[0]].state == State.UNKNOWN
    stuck = [row for row in (blamed if is_deadlock else blamed[:1]) if row in rows]
    (x, y), height = now.places[stuck].mean(axis=0).tolist(), float(now.units[stuck[0]].z)
    units, culprits = tuple(dict.fromkeys(now.ids[[*stuck, *rows]].tolist())), tuple(now.ids[blamed].tolist())
    state = JamState(now.time, text, culprits, now.ids[rows], now.ids[edges], is_inferred, is_deadlock)
    facts = float(began[stuck].min()), (x, y), units, text, cause, bool(is_guess)
    return Finding("deadlock" if is_deadlock else "stuck", *facts, height=height, blamed=culprits, states=[state])


def _label(now: Situation, row: int) -> str:
    return now.bodies.timeline.label(int(now.ids[row]))


def _explain_cycle(
    now: Situation, edges: Ints, is_inferred: Mask, is_in_cycle: Mask, was_blamed: Mask
) -> tuple[list[int], str, str]:
    """Returns the rows, cause and text of a deadlock.

    It blames a pair that is head on, if there is one. Of those it prefers the pair that it blamed before, then one that
    the engine itself names, and then the nearest. The unit that the engine names need not be out of patience yet.
    """
    is_inner = is_in_cycle[edges[:, 0]] & is_in_cycle[edges[:, 1]]
    is_pair = is_inner | (is_in_cycle[edges[:, 0]] & now.is_going[edges[:, 1]] & ~is_inferred)
    edges, is_inferred, is_inner = edges[is_pair], is_inferred[is_pair], is_inner[is_pair]
    cosines = (now.headings(edges[:, 0]) * now.headings(edges[:, 1])).sum(axis=1)
    gaps = np.hypot(*(now.places[edges[:, 0]] - now.places[edges[:, 1]]).T) / now.radii[edges].sum(axis=1)
    is_head_on = bool(cosines[is_inner].min() < _HEAD_ON)
    is_unfit = cosines >= _HEAD_ON if is_head_on else ~is_inner
    pair = edges[np.lexsort((gaps + cosines, is_inferred, ~was_blamed[edges].all(axis=1), is_unfit))[0]].tolist()
    both = " and ".join(_label(now, row) for row in sorted(pair))
    if is_head_on:
        return pair, "head on", f"{both} meet head on, and neither can get past"
    return pair, "wedged", f"{both} are wedged against each other"


def _explain_root(
    now: Situation, rows: Array, edges: Ints, began: Floats, is_standstill: bool, was_blamed: Mask
) -> tuple[list[int], str, str]:
    """Returns the rows, cause and text of a jam with no cycle.

    It blames the unit that waits for no other unit of the jam, and was blamed before or else has been stuck
    longest. A second row is that of the unit which holds it up.
    """
    roots = np.setdiff1d(rows, edges[np.isin(edges[:, 1], rows), 0])
    root = int(min(roots if len(roots) else rows, key=lambda row: (not was_blamed[row], began[row])))
    name, others = _label(now, root), edges[edges[:, 0] == root, 1]
    if not is_standstill:
        return [root], "starved", f"{name} never gets its turn, while others get through"
    wall = wall_towards_goal(now, root)
    if np.isinf(now.distances(np.array([root]))[0]):
        return [root], "no way", f"{name} has no way to its goal{f', which is beyond {wall.name}' if wall else ''}"
    if phrase := wrong_floor(now, root):
        return [root], "wrong floor", f"{name} {phrase}"
    if now.is_moving_in_range[root] and now.distances(np.array([root]))[0] <= now.long_ways_round[root]:
        where = f"{now.bodies.timeline.space.length(math.dist(now.places[root], now.goals[root]), 1)} from its goal"
        where += ", within its range" if now.straight_distances[root] <= 0 else ""
        where += f", behind {_label(now, others[0])}" if len(others) else ""
        return [root, *others[:1]], "not arrived", f"{name} stands {where}, but its engine still says that it is moving"
    if len(standing := others[~now.is_going[others]]):
        phrase = _STATE_PHRASES.get(State(now.units[int(standing[0])].state), "stands idle")
        return [root, standing[0]], "standing unit", f"{name} is held up by {_label(now, standing[0])}, which {phrase}"
    if wall is not None and wall.rect.distance_to(*now.places[root]) < 2 * now.radii[root]:
        return [root], "ground", f"{name} is stuck against {wall.name}, although there is a way round"
    if len(others):
        return [root, others[0]], "traffic", f"{name} is held up by {_label(now, others[0])}"
    return [root], "nothing", f"{name} gets no nearer its goal, although nothing is in its way"


def wall_towards_goal(now: Situation, row: int) -> Obstacle | None:
    """Returns the first obstacle that a unit's body would hit on a straight line to its goal."""
    walls = int(now.bodies.table["walls"][now.ids[row]])
    radius = float(now.bodies.radii_among_tiles(now.units[row : row + 1])[0])
    return now.surface.obstacle_between(now.points[row], now.goal_points[row], walls, radius)
