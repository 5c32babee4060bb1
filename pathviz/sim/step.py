"""A tick, stage by stage."""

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
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import World
from pathviz.sim.type_changes import resize_to_type

# A stage is not charged for waiting on the window's thread. Windows counts a thread's time too coarsely.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time

MOVEMENT: tuple[Callable[[World], None], ...] = (
    behaviours.following.follow_paths,
    behaviours.pace.set_paces,
    behaviours.standing.notice_standing_units,
    behaviours.right_of_way.grant_passages,
    behaviours.shrinking.resize_villagers,
    behaviours.steering.steer_units,
    behaviours.stalls.wait_or_wander,
    behaviours.priority.rank_units,
    behaviours.merging.merge_in_turn,
    behaviours.step_aside.step_aside,
    move_units,
    behaviours.facing.turn_units,
    behaviours.stalls.watch_for_stalls,
    behaviours.orders.leave_map,
)


def step(sim: Simulation) -> None:
    sim.world.now["tick"][0] += 1
    stages = _Stages(sim)
    stages.on_world(index_units)
    stages.on_simulation(resize_to_type)
    stages.on_world(pursue_orders)
    stages.on_simulation(serve_path_requests)
    for stage in MOVEMENT:
        if stage is steer_units and sim.stand_in is not None and sim.stand_in.steers:
            stages.on_simulation(sim.stand_in.steer)
        else:
            stages.on_world(stage)
    stages.on_simulation(apply_commands)  # last, so that a command's time is that of the first frame to show it


class _Stages:
    """Runs and times those of one tick. Each begins as the last ends, since reading the clock is a system call."""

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
