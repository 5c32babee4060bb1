"""Merging in turn: near the mouth of a passage, units fall into single file before they touch.

Each holds back until its neighbours of better rank are nearly a body's length further on. Without that the crowd wedges
itself into an arch, which the unit in front has to shove apart.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.passage_claims import has_right_of_way
from pathviz.sim.state import Claim, Unit, World
from pathviz.sim.units import has_wish
from pathviz.world.fixed import TILE, direction, length, scaled
from pathviz.world.obstructions import circles_near

_FUNNEL = 6 * TILE  # from the mouth
_NOTICE = TILE // 10


@kernel
def merge_in_turn(world: World) -> None:
    for i in range(len(world.units)):
        unit = world.units[i]
        unit.follows = NONE
        is_going_in = unit.claim in (Claim.NEARING, Claim.ADMITTED) and 0 < unit.to_passage < _FUNNEL
        if is_going_in and unit.layer == unit.own_layer and has_wish(unit) and world.params[0].merge_in_turn:
            _hold_back(world, unit)


@inner
def _hold_back(world: World, unit: Unit) -> None:
    wanted = pace = length(unit.wish_x, unit.wish_y)
    gap = _NOTICE + unit.speed
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + gap)):
        other = world.units[world.obstructions.found[i]]
        if (
            has_right_of_way(other)
            and other.entrance == unit.entrance
            and (other.rank, other.id) < (unit.rank, unit.id)
        ):
            lead = (unit.remaining - unit.past_passage) - (other.remaining - other.past_passage)
            allowed = max(lead - (unit.radius + other.radius) * 3 // 4 + length(other.vx, other.vy), 0)
            if allowed < pace:
                pace, unit.follows = allowed, other.id
    if pace < wanted:
        ux, uy = direction(unit.wish_x, unit.wish_y)
        unit.wish_x, unit.wish_y = scaled(ux, uy, pace)
