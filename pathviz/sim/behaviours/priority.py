"""Priority: the order in which units move, and which units make way for which."""

from enum import IntEnum

from pathviz.jit import inner, kernel
from pathviz.sim.behaviours.arrival import wants_to_stay
from pathviz.sim.behaviours.passage_claims import INSIDE, goes_first
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import FAR, has_wish, log
from pathviz.timeline.frames import EventKind

_TIER = 2**48  # above any distance


class Tier(IntEnum):
    BREAKING_FREE = 0
    CLEARING_A_PASSAGE = 1
    LEAVING_A_DEAD_END = 2
    ADMITTED = 3
    MOVING = 4
    GOING_BACK = 5
    WAITING = 6
    IDLE = 7


@kernel
def rank_units(world: World) -> None:
    """Ranks units by tier and then by the distance left, so that the back of a crowd never holds up its front."""
    for i in range(len(world.units)):
        unit = world.units[i]
        tier, distance = Tier.MOVING, max(unit.remaining - unit.head_start, 0)
        if not has_wish(unit):
            tier = Tier.WAITING if unit.phase == Phase.TRAVELLING else Tier.IDLE
        elif is_breaking_free(world, unit):
            tier = Tier.BREAKING_FREE
        elif unit.clear_at != FAR:
            tier, distance = Tier.CLEARING_A_PASSAGE, unit.remaining - unit.clear_at
        elif goes_first(unit):
            tier = Tier.LEAVING_A_DEAD_END if unit.entrance == INSIDE else Tier.ADMITTED
            distance = max(unit.remaining - unit.past_passage, 0)
        elif unit.has_arrived:
            tier = Tier.GOING_BACK
        unit.rank = tier * _TIER + distance


@inner
def packed_rank(unit: Unit) -> int:
    """Returns the rank packed into 41 bits. Distances over two million tiles count as equal."""
    return unit.rank // _TIER << 38 | min(unit.rank % _TIER, (1 << 38) - 1)


@inner
def is_breaking_free(world: World, unit: Unit) -> bool:
    return world.now[0].tick <= unit.breaks_free_until


@inner
def makes_way(world: World, other: Unit, unit: Unit) -> bool:
    """True if `other` would give way to `unit`, provided that it has not moved yet."""
    if other.id == unit.target:
        return False
    if other.phase == Phase.RESTING:
        return other.team == unit.team and (is_breaking_free(world, unit) or not wants_to_stay(world, other, unit))
    if other.phase == Phase.STALLED:
        return other.order != unit.order
    return other.phase == Phase.TRAVELLING


@inner
def note_giving_way(world: World, other: Unit, unit: Unit) -> None:
    """Records that `other` gave way. The event is logged only after three seconds without one."""
    now = world.now[0]
    if now.tick - other.pushed_at > 3 * now.second:
        log(world, other, EventKind.YIELD, Why.MAKES_WAY, unit.id)
    other.pushed_at = now.tick
