"""Finding one unit's place in a crowd: the deepest point of the disc that it can walk straight to.

The unit casts rays all round. Each ends at a wall, at a place that is taken, or at the far rim of the disc. So the
place touches earlier ones, whatever their sizes, and nobody who chose earlier will stand in the way to it.

                   . - - .
          _ - - - - - -> o o
        a - - - - - - > o o o        x  the fill point
          ` - - - - - -> o o
                   ` - - '
"""

from pathviz.jit import inner
from pathviz.records import NONE, Ints, Record, Table
from pathviz.sim.constants import (
    AMONG_WALK_PENALTY,
    FEWEST_RAYS,
    PLACE_GAP,
    SECOND_WALK_PENALTY,
    SIGHT_RADIUS,
    WALK_PENALTY,
)
from pathviz.sim.state import Order, Place, Unit, World
from pathviz.sim.units import FAR, is_standing, room_to_walk, stays_in_way
from pathviz.world.fixed import ONE, TURN, ahead, angle_of, aside, clamp, heading, isqrt, length, scaled, times, within
from pathviz.world.obstructions import circles_near
from pathviz.world.passability import can_move

_OUTSIDE = FAR // 2  # added to the cost of a place outside the disc
_RAYS_A_RADIUS = 12  # about 4 pi, so that rays are half a radius apart at the far rim


class Ray(Record):
    """A direction from the unit that chooses, and the stretch along it in which the unit could stand."""

    ux: int
    uy: int
    start: int
    end: int
    ends_at_member: int


@inner
def ray_count(crowd: Order, unit: Unit) -> int:
    farthest = length(crowd.centre_x - unit.x, crowd.centre_y - unit.y) + crowd.radius
    return clamp(_RAYS_A_RADIUS * farthest // unit.full_radius, FEWEST_RAYS, TURN)


@inner
def find_place(
    world: World, crowd: Order, unit: Unit, first: int, following: Ints, rays: Table[Ray]
) -> tuple[int, int]:
    """Returns the unit's best place, or (NONE, NONE). `first` and `following` list the crowd's members."""
    for i in range(len(rays)):
        ray = rays[i]
        (ray.ux, ray.uy), ray.start, ray.end, ray.ends_at_member = heading(i * TURN // len(rays)), 0, FAR, False
    while first != NONE:
        member, first = world.units[first], following[first]
        if member.id != unit.id and _keeps_place_from(member, unit):
            _cut_rays(rays, unit, member, member.goal_x, member.goal_y, True)
    reach = max(length(crowd.centre_x - unit.x, crowd.centre_y - unit.y), crowd.radius)
    for i in range(circles_near(world.obstructions, crowd.centre_x, crowd.centre_y, reach)):
        other = world.units[world.obstructions.found[i]]
        if stays_in_way(other, unit):
            _cut_rays(rays, unit, other, other.x, other.y, False)
    return _best_place(world, crowd, unit, rays)


@inner
def _best_place(world: World, crowd: Order, unit: Unit, rays: Table[Ray]) -> tuple[int, int]:
    """Returns the cheapest place. Walls are slow to test, so the ray that is best without them goes first."""
    is_among_crowd, first, least = _is_among_crowd(world, crowd, unit), 0, FAR
    for i in range(len(rays)):
        _, cost = _best_along(crowd, unit, rays[i], is_among_crowd)
        if cost < least:
            first, least = i, cost
    best, least = (NONE, NONE), FAR
    for i in range(len(rays)):
        ray = rays[(first + i) % len(rays)]
        run, cost = _best_along(crowd, unit, ray, is_among_crowd)
        if cost >= least:
            continue
        room = room_to_walk(world, unit, ray.ux, ray.uy, run + PLACE_GAP)
        if room < run + PLACE_GAP:
            ray.end, ray.ends_at_member = room - PLACE_GAP, False
            run, cost = _best_along(crowd, unit, ray, is_among_crowd)
        dx, dy = scaled(ray.ux, ray.uy, run)
        if cost < least and _may_stand(world, crowd, unit, unit.x + dx, unit.y + dy, cost < _OUTSIDE):
            best, least = (unit.x + dx, unit.y + dy), cost
    return best


@inner
def _is_among_crowd(world: World, crowd: Order, unit: Unit) -> bool:
    """True if the unit is in the disc, or set out so near it that others may be all round and not just behind."""
    now = world.now[0]
    has_just_set_out = now.tick - unit.searched_at < now.second
    return has_just_set_out or within(crowd.centre_x - unit.x, crowd.centre_y - unit.y, crowd.radius - unit.full_radius)


@inner
def _keeps_place_from(member: Unit, unit: Unit) -> bool:
    """True if the member's place is closed to the unit. A unit that was cut off avoids only those that have arrived."""
    if member.has_arrived:
        return member.place != Place.WANTED
    return member.place == Place.TAKEN and unit.place != Place.TAKEN


@inner
def _cut_rays(rays: Table[Ray], unit: Unit, other: Unit, at_x: int, at_y: int, is_member: bool) -> None:
    """Ends the rays that meet another unit's place. If the unit stands on it, they start beyond it instead."""
    x, y, reach = at_x - unit.x, at_y - unit.y, unit.full_radius + other.full_radius + PLACE_GAP
    is_on_it, middle = within(x, y, reach), angle_of(x, y) * len(rays) // TURN
    for side in (-1, 1):
        for turn in range(max(side, 0), len(rays) // 2 + 1):
            ray = rays[(middle + side * turn) % len(rays)]
            along, miss = ahead(x, y, ray.ux, ray.uy), aside(x, y, ray.ux, ray.uy)
            if is_on_it and not is_standing(other):
                ray.start = max(ray.start, along + isqrt(max(reach * reach - miss * miss, 0)))
            elif along <= 0 or abs(miss) >= reach:
                break
            elif along - reach < ray.end:
                end = max(along - isqrt(reach * reach - miss * miss), 0)
                if end < ray.end:
                    ray.end, ray.ends_at_member = end, is_member


@inner
def _best_along(crowd: Order, unit: Unit, ray: Ray, is_among_crowd: bool) -> tuple[int, int]:
    """Returns how far along the ray its best place is, and the cost of that place, which is FAR if it has none."""
    x, y, radius = crowd.centre_x - unit.x, crowd.centre_y - unit.y, max(crowd.radius - unit.full_radius, 0)
    along, miss = ahead(x, y, ray.ux, ray.uy), aside(x, y, ray.ux, ray.uy)
    penalty = (
        SECOND_WALK_PENALTY if unit.place == Place.TAKEN else AMONG_WALK_PENALTY if is_among_crowd else WALK_PENALTY
    )
    if abs(miss) < radius:
        half = isqrt(radius * radius - miss * miss)
        start, end = max(ray.start, along - half), min(ray.end, along + half)
        if start <= end:
            run, short = (
                _nearest(crowd, unit, ray, start, end) if is_among_crowd else _deepest(crowd, unit, ray, start, end)
            )
            return run, short + times(run, penalty)
    if ray.ends_at_member and ray.start <= ray.end:
        return ray.end, _OUTSIDE + length(along - ray.end, miss) + times(ray.end, penalty)
    return 0, FAR


@inner
def _nearest(crowd: Order, unit: Unit, ray: Ray, start: int, end: int) -> tuple[int, int]:
    """Returns the run, of those allowed, that ends nearest the fill point, and how far from it."""
    x, y = crowd.fill_x - unit.x, crowd.fill_y - unit.y
    run = clamp(ahead(x, y, ray.ux, ray.uy), start, end)
    dx, dy = scaled(ray.ux, ray.uy, run)
    return run, length(x - dx, y - dy)


@inner
def _deepest(crowd: Order, unit: Unit, ray: Ray, start: int, end: int) -> tuple[int, int]:
    """Returns the run, of those allowed, that ends most nearly abreast of the fill point, and by how much it misses."""
    x, y = crowd.fill_x - unit.x, crowd.fill_y - unit.y
    depth = length(x, y)
    cosine = ahead(x, y, ray.ux, ray.uy) * ONE // max(depth, 1)
    run = clamp(depth * ONE // cosine, start, end) if cosine > 0 else start
    return run, abs(depth - run * cosine // ONE)


@inner
def _may_stand(world: World, crowd: Order, unit: Unit, x: int, y: int, is_in_disc: bool) -> bool:
    """True if no stranger stands on the place, and no wall parts a place in the disc from the centre."""
    for i in range(circles_near(world.obstructions, x, y, unit.full_radius)):
        other = world.units[world.obstructions.found[i]]
        if is_standing(other) and world.orders[other.order].rally != world.orders[unit.order].rally:
            return False
    dx, dy = crowd.centre_x - x, crowd.centre_y - y
    return not is_in_disc or can_move(world.obstructions.blocked, unit.walls, SIGHT_RADIUS, x, y, dx, dy)
