"""The layout of a crowd: the disc round its goal that all of it will fill, and the point from which that disc fills.

A crowd is the units whose move orders share a `rally`, and that order holds the layout.
"""

from pathviz.jit import inner
from pathviz.records import NONE, Ints
from pathviz.sim.behaviours.arrival import crowd_radius
from pathviz.sim.constants import DISC_SPREAD, FILL_POINT_RADII, LARGEST_DISC, ROOM_RAYS, SIGHT_RADIUS
from pathviz.sim.state import Order, Place, Unit, World
from pathviz.sim.units import is_on_path
from pathviz.world.fixed import ONE, TURN, direction, divide, heading, isqrt, length, scaled, times
from pathviz.world.passability import free_run

_ROUNDS = 6  # in which a disc grows to make up for walls
_WEIGHT_BITS = 20  # dropped from an area, so that a sum of areas times directions fits in 64 bits


@inner
def is_out_of_date(crowd: Order, area: int, unit: Unit) -> bool:
    """True if so many have joined or left the crowd that its radius differs from the layout's by half a body."""
    return abs(crowd_radius(area) - crowd_radius(crowd.laid_out_area)) > unit.full_radius


@inner
def lay_out(world: World, crowd: Order, area: int, unit: Unit, first: int, following: Ints) -> None:
    """Lays the crowd out round the end of this unit's path. Members that have places must choose again."""
    end = world.waypoints[unit.path_last]
    crowd.centre_x, crowd.centre_y, crowd.falls_short = end.x, end.y, unit.falls_short
    crowd.laid_out_area, crowd.radius = (
        area,
        _radius_with_room(world, crowd, unit, times(crowd_radius(area), DISC_SPREAD)),
    )
    x, y = _mean_approach(world, crowd, first, following)
    # Units that come from all sides fill the disc from its centre. Those from one side fill it from far beyond.
    agreement = length(x, y)
    beyond = (FILL_POINT_RADII - 1) * crowd.radius
    for _ in range(4):
        beyond = beyond * agreement // ONE
    dx, dy = scaled(x, y, crowd.radius + beyond)
    crowd.fill_x, crowd.fill_y = end.x + dx, end.y + dy
    while first != NONE:
        member = world.units[first]
        if member.place == Place.TAKEN:
            member.place, member.choices = Place.WANTED, 0
        first = following[first]


@inner
def room_from_centre(world: World, crowd: Order, unit: Unit, ux: int, uy: int, limit: int) -> int:
    return free_run(world.obstructions.blocked, unit.walls, SIGHT_RADIUS, crowd.centre_x, crowd.centre_y, ux, uy, limit)


@inner
def _radius_with_room(world: World, crowd: Order, unit: Unit, in_the_open: int) -> int:
    """Returns the radius within which the ground in sight of the centre is as large as the crowd's disc in the open."""
    radius = in_the_open
    for _ in range(_ROUNDS):
        squares = 0
        for ray in range(ROOM_RAYS):
            ux, uy = heading(ray * TURN // ROOM_RAYS)
            squares += room_from_centre(world, crowd, unit, ux, uy, radius) ** 2
        if squares >= ROOM_RAYS * in_the_open**2:
            break
        radius = min(radius * in_the_open // max(isqrt(squares // ROOM_RAYS), 1), LARGEST_DISC * in_the_open)
    return radius


@inner
def _mean_approach(world: World, crowd: Order, first: int, following: Ints) -> tuple[int, int]:
    """Returns the mean direction, by area, in which members with no place yet will reach the centre."""
    x, y, total = 0, 0, 0
    while first != NONE:
        member, first = world.units[first], following[first]
        if member.place == Place.NO and is_on_path(member):
            corner, is_last_leg = world.waypoints[member.path_last - 1], member.waypoint == member.path_last
            from_x, from_y = (member.x, member.y) if is_last_leg else (corner.x, corner.y)
            ux, uy = direction(crowd.centre_x - from_x, crowd.centre_y - from_y)
            weight = 1 + (member.full_radius**2 >> _WEIGHT_BITS)
            x, y, total = x + ux * weight, y + uy * weight, total + weight
    return divide(x, max(total, 1)), divide(y, max(total, 1))
