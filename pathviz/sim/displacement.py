"""Moving units to the positions that a remote viewer believes they have, where they fit."""

import numpy as np

from pathviz.records import Floats
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase
from pathviz.world.fixed import TILE
from pathviz.world.passability import can_move

_ROUNDS = 3  # a unit may need another to move first


def displace(sim: Simulation, places: Floats) -> None:
    """Moves each unit to `places[id]`, unless that place is NaN, in a wall or on another unit."""
    units, ground = sim.world.units, sim.ground
    present = np.flatnonzero(units["phase"] != Phase.GONE)
    circles = np.column_stack([units[name][present] for name in ("x", "y", "radius")])
    wanted = {
        row: (round(x * TILE), round(y * TILE))
        for row, (x, y) in enumerate(places[present].tolist())
        if ground.contains(x, y)
    }
    for _ in range(_ROUNDS):
        for row, (x, y) in list(wanted.items()):
            unit = units[present[row]]
            gaps = (circles[:, 0] - x) ** 2 + (circles[:, 1] - y) ** 2 - (circles[:, 2] + unit.radius) ** 2
            gaps[row] = 0
            if gaps.min() >= 0:
                del wanted[row]
                if can_move(sim.world.obstructions.blocked, int(unit.walls), int(unit.radius), x, y, 0, 0):
                    circles[row, :2] = unit.x, unit.y = x, y
