"""A tick of the engine, as a list of stages.

The comment above each stage says `what it reads -> what it writes`, mostly in fields of `state.Unit`. Every stage may
also read the parameters and a unit's phase, and log events. The data flows like this:

    order -> goal -> path -> aim (the point to walk at) -> wish (the wanted step) -> velocity (the step taken)
"""

import sys
import time
from collections.abc import Callable

from pathviz.jit import KernelCaller
from pathviz.sim import behaviours
from pathviz.sim.behaviours.orders import pursue_orders
from pathviz.sim.behaviours.steering import steer_units
from pathviz.sim.execution import apply_commands
from pathviz.sim.mover import index_units, move_units
from pathviz.sim.path_requests import serve_path_requests
from pathviz.sim.rerouting import route_round_congestion
from pathviz.sim.simulation import Simulation
from pathviz.sim.softness import ease_apart
from pathviz.sim.state import World
from pathviz.sim.type_changes import resize_to_type

# Thread time leaves out waiting for the window's thread. On Windows it is too coarse to use.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time

MOVEMENT: tuple[Callable[[World], None], ...] = (
    # path, position -> waypoint, aim, head_start, remaining, progressed_at; a request if the path is out of sight
    behaviours.following.follow_paths,
    # aim, working neighbours -> round_side; goal and aim of gatherers that go round them
    behaviours.surrounding.go_round_workers,
    # aim, slopes -> speed, now.fastest; wish, as a step straight at the aim
    behaviours.pace.set_paces,
    # aim, standing neighbours -> avoiding, avoid_range; a path request
    behaviours.standing.notice_standing_units,
    # path, passages -> claim and its fields, passage locks; no wish for a unit that must wait
    behaviours.right_of_way.grant_passages,
    # wish, neighbours -> radius
    behaviours.shrinking.resize_villagers,
    # wish, claim, the ground, the aims and velocities of neighbours -> veer, head_start; wish, turned by the veer
    behaviours.steering.steer_units,
    # is_barred, wanders_until -> wish, replaced by none or by a random step
    behaviours.stalls.wait_or_wander,
    # wish, claim, remaining, head_start -> rank
    behaviours.priority.rank_units,
    # the ranks and claims of neighbours -> follows; wish, shortened
    behaviours.merging.merge_in_turn,
    # the aims of moving units -> wish and pushed_at of the idle and waiting units in their way
    behaviours.step_aside.step_aside,
    # neighbours -> now.overlap_limit; wish and nudged_at of resting units that overlap
    ease_apart,
    # wish, rank, neighbours, walls -> position, velocity, bumped, pushed_at. No other stage moves a unit
    move_units,
    # velocity, target -> facing
    behaviours.facing.turn_units,
    # wish, velocity, progressed_at -> slow_ticks, the watchdog's fields, state, why; a path request, or giving up
    behaviours.stalls.watch_for_stalls,
    # progressed_at, the orders of neighbours -> goal, for a unit that starts or stops backing out; a path request
    behaviours.backing_out.back_out_of_standstills,
    # the paths of all units -> reviews_at, now.congested
    behaviours.congestion.notice_congestion,
    # position, groups -> phase
    behaviours.orders.leave_map,
)


def step(sim: Simulation) -> None:
    """Advances the simulation by one tick."""
    sim.world.now["tick"][0] += 1
    stages = _Stages(sim)
    # position, radius -> the spatial grid, in which later stages find neighbours
    stages.on_world(index_units)
    # wanted_radius, neighbours, walls -> radius, passages
    stages.on_simulation(resize_to_type)
    # orders, position, remaining -> phase, goal, target; a path request for each new journey
    stages.on_world(pursue_orders)
    # orders, path, the places of others -> the layout of crowds, place, goal; a path request for each new place
    stages.on_world(behaviours.crowd_places.choose_places)
    # the places of neighbours -> goal, path
    stages.on_world(behaviours.place_swaps.swap_places)
    # requested_at, goal, the ground -> path, waypoints, aim, the path cache
    stages.on_simulation(serve_path_requests)
    for stage in MOVEMENT:
        if stage is steer_units and sim.plugin_hooks is not None and sim.plugin_hooks.steers:
            stages.on_simulation(sim.plugin_hooks.steer)
        else:
            stages.on_world(stage)
    # now.congested, the ground -> path, waypoints, aim
    stages.on_simulation(route_round_congestion)
    # pending commands -> units, orders, parameters, the ground
    stages.on_simulation(apply_commands)  # last, so that a command's time is that of the first frame to show it


class _Stages:
    """Runs and times one tick's stages. One reading of the clock, a system call, ends a stage and begins the next."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._caller = sim, KernelCaller(sim.world)
        self._began = _clock()

    def on_world(self, stage: Callable[[World], None]) -> None:
        if self._caller.argument is not self._sim.world:
            self._caller = KernelCaller(self._sim.world)
        self._caller.call(stage)
        self._end(stage.__name__)

    def on_simulation(self, stage: Callable[[Simulation], None]) -> None:
        stage(self._sim)
        self._end(stage.__name__)

    def _end(self, name: str) -> None:
        now = _clock()
        self._sim.timings[name], self._began = (now - self._began) * 1000, now
