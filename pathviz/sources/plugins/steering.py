"""The input of a plug-in's `steer`, and how its answer becomes the units' wanted steps."""

from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Floats, Ints
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase
from pathviz.sources.plugins.answers import BadAnswerError, frozen, points_of
from pathviz.world.fixed import TILE

_FAR = 1e150  # its square is still a float


class Crowd(NamedTuple):
    """The argument of a plug-in's `steer`. Its field names are public."""

    time: float
    dt: float
    ids: Ints
    positions: Floats
    velocities: Floats
    preferred: Floats
    radii: Floats
    speeds: Floats
    teams: Ints


def crowd_of(sim: Simulation) -> Crowd:
    units, rate = sim.world.units, float(sim.scenario.tick_rate)
    ids = np.flatnonzero(units["phase"] != Phase.GONE)
    teams = units["team"][ids]
    ids.flags.writeable = teams.flags.writeable = False

    def vectors(x: str, y: str) -> Floats:
        return np.column_stack([units[x][ids] / TILE, units[y][ids] / TILE])

    is_going = (units["phase"][ids] == Phase.TRAVELLING) & (units["path"][ids] != NONE)
    motion = vectors("x", "y"), vectors("vx", "vy") * rate, vectors("wish_x", "wish_y") * rate * is_going[:, None]
    positions, velocities, preferred = map(frozen, motion)
    radii, speeds = frozen(units["radius"][ids] / TILE), frozen(units["speed"][ids] * rate / TILE)
    return Crowd(float(sim.time), 1 / rate, ids, positions, velocities, preferred, radii, speeds, teams)


def steps_of(crowd: Crowd, answer: object) -> Ints:
    """Returns a plug-in's velocities as steps in fixed point, each limited to its unit's speed."""
    velocities = points_of(answer, "row").clip(-_FAR, _FAR)
    if len(velocities) != len(crowd.ids):
        raise BadAnswerError(f"{len(velocities)} velocities for {len(crowd.ids)} units")
    excess = np.maximum(np.hypot(*velocities.T) / np.maximum(crowd.speeds, 1 / _FAR), 1)
    return np.asarray(np.rint(velocities / excess[:, None] * crowd.dt * TILE), np.int64)


def set_wishes(sim: Simulation, crowd: Crowd, steps: Ints) -> None:
    """Sets the wanted steps of the units that are going somewhere. A unit that holds or waits its turn stays put."""
    is_going = crowd.preferred.any(axis=1)
    units, ids = sim.world.units, crowd.ids[is_going]
    units["wish_x"][ids], units["wish_y"][ids] = steps[is_going].T
