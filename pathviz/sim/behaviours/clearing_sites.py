"""Clearing a site: idle units walk off the ground that a building, new terrain or a new group is waiting for."""

from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.scenario import commands
from pathviz.sim.constants import CLEARING_AT_ONCE, CLEARING_HEADINGS, CLEARING_REACH, CLEARING_TIME, SITE_GAP
from pathviz.sim.mover import index_units
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Phase, Unit, World
from pathviz.sim.units import FAR, is_standing, log, order_kind_of, room_to_walk, start_journey
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TILE, TURN, heading, length, scaled, times, to_fixed, within
from pathviz.world.geometry import Box, is_near
from pathviz.world.ground import BLOCKS, Domain, Rect
from pathviz.world.obstructions import circles_near

_BUILDER = 1  # a building has no owner, so it is taken to be the default team's


class _Site(NamedTuple):
    boxes: Ints  # a row of left, top, right and bottom for each part
    margin: int  # by which each box is wider all round
    domains: int  # of the units that are in its way
    team: int  # whose units make way


def clear_site(world: World, action: commands.Action) -> None:
    """Sends idle units off the ground that a waiting command needs."""
    now = world.now[0]
    is_due = now.tick % max(times(int(now.second), CLEARING_TIME), 1) == 0
    if world.params[0].clear_sites and is_due and (site := _site_of(action)) is not None:
        index_units(world)
        _send_off(world, site, np.empty((2, len(world.units)), np.int64))


def _site_of(action: commands.Action) -> _Site | None:
    both = int(Domain.LAND | Domain.WATER)
    match action:
        case commands.Build(_, rect):
            return _Site(_boxes([rect]), 0, both, _BUILDER)
        case commands.Paint(rect, tile):
            return _Site(_boxes([Rect(*map(int, rect))]), 0, int(BLOCKS[tile]), _BUILDER)
        case commands.Spawn():
            parts = [Rect(x, y) for x, y in action.at] if action.area is None else [action.area]
            return _Site(_boxes(parts), to_fixed(action.type.radius), both, action.team)
    return None


def _boxes(rects: list[Rect]) -> Ints:
    return np.array([rect.box for rect in rects], np.int64)


@kernel
def _send_off(world: World, site: _Site, lists: Ints) -> None:
    """Starts each idle unit on the site towards the nearest free ground. `lists` is working space."""
    leaving, near, count = lists[0], lists[1], 0
    for i in range(len(world.units)):
        if world.units[i].clears_site:
            leaving[count] = i
            count += 1
    tries = CLEARING_AT_ONCE - count
    for part in range(len(site.boxes)):
        box = _box(site, part)
        reach = length(box.right - box.left, box.bottom - box.top) // 2 + site.margin + TILE
        found = circles_near(world.obstructions, (box.left + box.right) // 2, (box.top + box.bottom) // 2, reach)
        for i in range(found):
            near[i] = world.obstructions.found[i]  # copied, because the queries below overwrite `found`
        for i in range(found):
            unit = world.units[near[i]]
            if (
                tries > 0
                and _would_leave(world, unit, site)
                and is_near(box, unit.x, unit.y, unit.full_radius + site.margin)
            ):
                tries -= 1
                x, y = _way_off(world, unit, site, leaving[:count])
                if x != NONE:
                    start_journey(world, unit, x, y)
                    unit.clears_site, leaving[count] = True, unit.id
                    count += 1
                    log(world, unit, EventKind.YIELD, Why.CLEARS_SITE, NONE)


@inner
def _box(site: _Site, part: int) -> Box:
    return Box(site.boxes[part, 0], site.boxes[part, 1], site.boxes[part, 2], site.boxes[part, 3])


@inner
def _would_leave(world: World, unit: Unit, site: _Site) -> bool:
    is_idle = unit.phase == Phase.RESTING and order_kind_of(world, unit) <= OrderKind.MOVE
    return is_idle and unit.domain & site.domains != 0 and unit.team == site.team


@inner
def _way_off(world: World, unit: Unit, site: _Site, leaving: Ints) -> tuple[int, int]:
    """Returns the nearest point off the site that the unit can walk straight to, or (NONE, NONE).

    A point on which nobody stands is best. Failing that, the unit will push its way to the nearest.
    """
    best, least = (NONE, NONE), FAR
    for way in range(CLEARING_HEADINGS):
        ux, uy = heading(way * TURN // CLEARING_HEADINGS)
        run, edge = 0, FAR
        while run < min(least, edge + CLEARING_REACH):
            run += unit.full_radius // 2 + 1
            dx, dy = scaled(ux, uy, run)
            x, y = unit.x + dx, unit.y + dy
            if _is_on_site(site, unit, x, y):
                continue
            if room_to_walk(world, unit, ux, uy, run) < run:
                break
            edge = min(edge, run)
            cost = run if _is_free(world, unit, x, y, leaving) else run + CLEARING_REACH
            if cost < least:
                best, least = (x, y), cost
    return best


@inner
def _is_on_site(site: _Site, unit: Unit, x: int, y: int) -> bool:
    for part in range(len(site.boxes)):
        if is_near(_box(site, part), x, y, unit.full_radius + site.margin + SITE_GAP):
            return True
    return False


@inner
def _is_free(world: World, unit: Unit, x: int, y: int, leaving: Ints) -> bool:
    """True if nobody stands at the point, or is walking to it from a site."""
    for i in range(circles_near(world.obstructions, x, y, unit.radius)):
        other = world.units[world.obstructions.found[i]]
        if is_standing(other) and other.id != unit.id:
            return False
    for i in leaving:
        other = world.units[i]
        if within(other.goal_x - x, other.goal_y - y, unit.radius + other.radius + SITE_GAP):
            return False
    return True
