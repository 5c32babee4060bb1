"""Who goes first, and who makes way for whom."""

from pathviz.jit import inner, kernel
from pathviz.sim.behaviours.arrival import wants_to_stay
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import stands_against

_CLASS = 2**48  # above any distance


@kernel
def rank_units(world: World) -> None:
    """Movers go by how little of their path is left, so the front of a crowd is never held up by its back."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.wish_x != 0 or unit.wish_y != 0:
            unit.rank = unit.remaining + (_CLASS if unit.has_arrived else 0)
        else:
            unit.rank = (2 if unit.phase == Phase.TRAVELLING else 3) * _CLASS


@inner
def makes_way(world: World, other: Unit, unit: Unit) -> bool:
    """Whether the other would ever give way to this unit."""
    if other.phase == Phase.RESTING:
        return other.team == unit.team and other.id != unit.target and not wants_to_stay(world, other, unit)
    if other.phase == Phase.STALLED:
        return other.order != unit.order
    return other.phase == Phase.TRAVELLING and other.id != unit.target and not stands_against(other, unit)
