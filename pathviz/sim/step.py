"""A tick, stage by stage."""

import numpy as np

from pathviz.sim.behaviours.facing import turn_units
from pathviz.sim.behaviours.following import follow_paths
from pathviz.sim.behaviours.orders import leave_map, pursue_orders
from pathviz.sim.behaviours.priority import rank_units
from pathviz.sim.behaviours.stalls import wait_or_wander, watch_for_stalls
from pathviz.sim.behaviours.standing import notice_standing_units
from pathviz.sim.behaviours.steering import steer_units
from pathviz.sim.behaviours.step_aside import step_aside
from pathviz.sim.execution import apply_commands
from pathviz.sim.mover import index_units, move_in_turn
from pathviz.sim.requests import serve_path_requests
from pathviz.sim.simulation import Simulation


def start(sim: Simulation) -> None:
    """Tick 0: the units appear and get their first orders. Nobody moves."""
    apply_commands(sim)


def step(sim: Simulation) -> None:
    apply_commands(sim)  # those given since the last tick
    sim.world.now[0].tick += 1
    index_units(sim.world)
    pursue_orders(sim.world)
    serve_path_requests(sim)

    world = sim.world
    follow_paths(world)
    notice_standing_units(world)
    steer_units(world)
    wait_or_wander(world)
    rank_units(world)
    step_aside(world)
    move_in_turn(world, np.argsort(world.units["rank"], kind="stable"))

    turn_units(world)
    watch_for_stalls(world)
    leave_map(world)
    apply_commands(sim)  # those timed for this tick, so that its frame shows them
