"""Orders to the same goal: they make one crowd, and a unit that already has its place in it stays there."""

import numpy as np

from pathviz.records import Ints
from pathviz.sim.behaviours.arrival import crowd_radius
from pathviz.sim.constants import MOSTLY_THERE, SAME_GOAL
from pathviz.sim.state import OrderKind, Phase, Place, World
from pathviz.world.fixed import times


def join_crowd(world: World, number: int, ids: Ints) -> None:
    """Sets the rally of a new move order. The larger the order's crowd, the further off an earlier goal may be."""
    orders, stops = world.orders, world.stops
    goal, areas = stops[orders[number].first_stop], world.units["full_radius"][ids] ** 2
    others = int(areas.sum() - areas.max(initial=0))
    reach = min(int(world.params[0].same_goal_range), times(crowd_radius(others), SAME_GOAL))
    moves = np.flatnonzero(orders["verb"] == OrderKind.MOVE)
    theirs = stops[orders["first_stop"][moves]]
    gaps = (theirs["left"] - goal.left) ** 2 + (theirs["top"] - goal.top) ** 2
    is_first = orders["rally"][moves] == moves  # so that a row of goals, each a little further on, is not one goal
    near = orders["rally"][moves[(gaps == 0) | is_first & (gaps <= reach**2)]]
    own = near[np.isin(near, orders["rally"][world.units["order"][ids]])]
    orders[number].rally = own[0] if len(own) else near[0]


def keeping_their_places(world: World, number: int, ids: Ints) -> Ints:
    """Returns the units that already have places in the order's crowd, unless much of that crowd has since left."""
    units, orders, rally = world.units, world.orders, world.orders[number].rally
    if not world.params[0].same_goal_range or rally == number:
        return ids[:0]
    is_member = (orders["rally"][units["order"]] == rally) & (units["phase"] != Phase.GONE)
    if (units["full_radius"][is_member] ** 2).sum() < times(int(orders[rally].laid_out_area), MOSTLY_THERE):
        return ids[:0]
    return np.asarray(ids[is_member[ids] & (units["place"][ids] != Place.NO)])
