"""A trace on a level with two floors, in any unit of length and at any place, for tests of how it is shown."""

import numpy as np
from meshes import BRIDGE
from tracing import event, jsonl

UNITS = ON_BRIDGE, UNDER_BRIDGE, OVER_ANOTHER, UNDER_ANOTHER, WALKER = (
    (4, 10, 3),
    (8, 10, 0),
    (12, 10, 3),
    (12, 10, 0),
    (10, 3, 0),
)
WALKERS_PATH = [(-10, 4, 3), (-10, 8, 3), (14, 11, 3)]  # only its corners, so the first leg passes over the ramp's foot
LINK = (15, 9, 3), (18, 5, 0)


def bridge_trace(*more, scale=1, shift=(0, 0, 0), path_axes=3, path_keys=None, **header):
    """The walker is unit 4. It goes 1 west each second, and the others stand still."""

    def placed(points):
        return (np.multiply(points, scale) + shift).tolist()

    links = [{"from": placed(LINK[0]), "to": placed(LINK[1]), "two_way": False}]
    facts = {"agent_radius": 0.4 * scale, "areas": [0, 0, 0, 5], "ids": [70, 71, 72, 73], "links": links}
    lines = [event("navmesh", t=0, polygons=placed(BRIDGE), **facts)]
    lines += [event("spawn", id=i, at=placed(at), radius=0.4 * scale, height=2 * scale) for i, at in enumerate(UNITS)]
    lines.append(event("order", id=4, goal=placed(WALKERS_PATH[-1])))
    waypoints = [point[:path_axes] for point in placed(WALKERS_PATH)]
    lines += [event("path", id=4, waypoints=waypoints, **path_keys or {}), *more]
    for second in range(4):
        points = placed([*UNITS[:-1], np.subtract(WALKER, (second, 0, 0))])
        lines.append(event("frame", t=second, units=[[i, *point] for i, point in enumerate(points)]))
    return jsonl(*lines, columns=["id", "x", "y", "z"], **header)
