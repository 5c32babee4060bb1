"""Merging in turn: near the mouth of a passage, units fall into single file before they touch.

Each unit slows until its neighbours of better rank are nearly a body's length ahead. Without that, the crowd wedges
itself into an arch, which the unit in front has to shove apart.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.passage_claims import has_right_of_way
from pathviz.sim.constants import MERGE_GAP, MERGE_LEAD, MERGE_RANGE
from pathviz.sim.state import Claim, Unit, World
from pathviz.sim.units import has_wish
from pathviz.world.fixed import direction, length, scaled, times
from pathviz.world.obstructions import circles_near


@kernel
def merge_in_turn(world: World) -> None:
    for i in range(len(world.units)):
        unit = world.units[i]
        unit.follows = NONE
        is_going_in = unit.claim in (Claim.NEARING, Claim.ADMITTED) and 0 < unit.to_passage < MERGE_RANGE
        if is_going_in and unit.layer == unit.own_layer and has_wish(unit) and world.params[0].merge_in_turn:
            _hold_back(world, unit)


@inner
def _hold_back(world: World, unit: Unit) -> None:
    wanted = pace = length(unit.wish_x, unit.wish_y)
    gap = MERGE_GAP + unit.speed
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + gap)):
        other = world.units[world.obstructions.found[i]]
        is_ahead = (other.rank, other.id) < (unit.rank, unit.id)
        if is_ahead and has_right_of_way(other) and other.entrance == unit.entrance:
            lead = (unit.remaining - unit.past_passage) - (other.remaining - other.past_passage)
            allowed = max(lead - times(unit.radius + other.radius, MERGE_LEAD) + length(other.vx, other.vy), 0)
            if allowed < pace:
                pace, unit.follows = allowed, other.id
    if pace < wanted:
        ux, uy = direction(unit.wish_x, unit.wish_y)
        unit.wish_x, unit.wish_y = scaled(ux, uy, pace)
