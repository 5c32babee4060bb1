"""Small traces in which a unit is held up for a known time."""

import numpy as np
from meshes import BRIDGE
from tracing import event, jsonl

WALKER, BLOCKER, BYSTANDER = 0, 1, 2  # in the timeline. The game calls them 7, 11 and 12
ROOMS = ["........#.......", "........#.......", "................", "........#.......", "........#......."]


def _frames(seconds, *routes):
    """A route is a list of (time, x, y) or (time, x, y, z), between which its unit walks evenly."""
    for time in np.arange(0, seconds + 0.01, 0.125).tolist():
        places = [[np.interp(time, route[:, 0], axis) for axis in route.T[1:]] for route in map(np.array, routes)]
        yield time, [[name, *place] for name, place in zip((7, 11, 12), places, strict=False)]


def at_a_door(wait=10):
    """#7 is sent east at 1 s, and stands behind #11 in the door from 7 s. At 30 s it is sent back, and is on time."""
    walker = [(1, 1.5, 2.5), (7, 7.5, 2.5), (7 + wait, 7.5, 2.5), (14 + wait, 14.5, 2.5), (30, 14.5, 2.5)]
    walker.append((34, 10.5, 2.5))
    blocker = [(7 + wait, 8.3, 2.5), (8.5 + wait, 9.8, 2.5), (10.5 + wait, 11.2, 3.9)]
    lines = [event("map", rows=ROOMS)]
    lines += [event("spawn", id=name, at=[1.5, 0.5], radius=0.4, speed=1) for name in (7, 11, 12)]
    orders = {1: [14.5, 2.5], 30: [10.5, 2.5]}
    for time, units in _frames(36, walker, blocker, [(0, 1.5, 0.5)]):
        if time in orders:
            lines.append(event("order", t=time, id=7, goal=orders[time]))
        lines.append(event("frame", t=time, units=units))
    return jsonl(*lines)


def under_a_bridge():
    """In centimetres. #7 stands behind #11 from 3 s to 9 s, on the ground under a bridge that is 300 high."""
    walker = [(0, 800, 400, 0), (3, 800, 1000, 0), (9, 800, 1000, 0), (12, 800, 1600, 0)]
    blocker = [(9, 800, 1080, 0), (11, 1000, 1426, 0)]
    lines = [event("navmesh", t=0, polygons=(np.array(BRIDGE) * 100).tolist(), agent_radius=40)]
    lines += [event("spawn", id=name, at=[800, 400, 0], radius=40, speed=200) for name in (7, 11)]
    lines.append(event("order", id=7, goal=[800, 1600, 0]))
    lines += [event("frame", t=time, units=units) for time, units in _frames(14, walker, blocker)]
    return jsonl(*lines, columns=["id", "x", "y", "z"], length_unit="cm")
