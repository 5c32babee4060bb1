"""A behaviour: no unit walks."""

from pathviz.jit import kernel
from pathviz.sim.state import World


@kernel
def drop_anchors(world: World) -> None:
    for i in range(len(world.units)):
        world.units[i].speed = 1
