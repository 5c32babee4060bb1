"""Putting a group on the map, with no overlap, and taking units off it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from math import isqrt
from typing import NamedTuple

import numpy as np

from pathviz import limits
from pathviz.errors import quoted
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.scenario.commands import InTheWayError, RefusedError, Spawn
from pathviz.sim.mover import index_units
from pathviz.sim.reasons import Why
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase, World
from pathviz.sim.type_changes import apply_type
from pathviz.sim.units import FAR, log, random_below, set_phase
from pathviz.timeline.frames import EventKind, State
from pathviz.timeline.timeline import UnitInfo
from pathviz.world.fixed import TILE, to_fixed, within
from pathviz.world.geometry import Box
from pathviz.world.obstructions import circles_near
from pathviz.world.passability import can_move

_RANDOM_TRIES = 60  # random positions tried for each unit, before the group is packed in rows
_UNSET = (
    "target",
    "path",
    "requested_at",
    "avoiding",
    "bumped",
    "follows",
    "nudged_at",
    "blocked_by",
    "moved_at",
    "wanders_until",
    "breaks_free_until",
)
_MOST_SPOTS = 4_000_000


class _Placed(NamedTuple):
    """The units placed so far, in a hash table by grid square. Each bucket is a linked list."""

    places: Ints
    radius: int
    latest: Ints  # the head of each bucket's list
    earlier: Ints  # the next unit in the same list


def spawn(sim: Simulation, order: Spawn, origin: str) -> None:
    if sim.units_present + order.count > limits.UNITS:
        raise RefusedError(f"there would be more than {limits.UNITS:,} units")
    group, first = sim.group_number(order.group), len(sim.world.units)
    if first + order.count > limits.TRACE_UNITS:
        raise RefusedError(f"the run would have had more than {limits.TRACE_UNITS:,} units in all")
    if sim.world.groups[group].units:
        raise RefusedError(f"there is already a group {quoted(order.group)}")
    order = replace(order, type=sim.tuned_types.get(order.type.name, order.type))
    sim.reserve(first + order.count)
    places = _find_places(sim.world, order, sim.ground.walls_for(order.type.domain, str(order.team)))
    sim.add_units(order.count)
    sim.group_types[order.group] = order.type.name
    _fill(sim, order, group, first, places)
    sim.update_layers()
    kind, player, team = order.type, str(order.player), str(order.team)
    sim.timeline.roster += [
        UnitInfo(
            str(i), order.group, kind.name, player, team, kind.radius, kind.speed, kind.domain.name.lower(), origin
        )
        for i in range(first, first + order.count)
    ]


def remove(sim: Simulation, ids: Ints) -> None:
    """Takes units off the map. This tick's frame is the last to show them."""
    for unit in (sim.world.units[i] for i in ids.tolist()):
        set_phase(sim.world, unit, Phase.GONE)
        unit.moved_at = sim.tick
        log(sim.world, unit, EventKind.REMOVAL, Why.LEFT, NONE)


def _find_places(world: World, order: Spawn, walls: int) -> Ints:
    """Scatters the units if it can, and packs them in rows if that is the only way that they fit."""
    radius = to_fixed(order.type.radius)
    places = np.zeros((order.count, 2), np.int64)

    latest, earlier = np.empty((2, 2 * order.count + 1), np.int64)
    index_units(world)

    def place(spots: Ints, shuffle: bool = False) -> int:
        latest[:] = NONE
        return _occupy(world, spots, shuffle, _Placed(places, radius, latest, earlier), walls)

    if order.area is None:
        spots = np.rint(np.array(order.at).reshape(-1, 2) * TILE).astype(np.int64)
        if (placed := place(spots)) < order.count:
            x, y = next(spot for i, spot in enumerate(spots.tolist()) if i == placed or spot != places[i].tolist())
            where = f"group {quoted(order.group)} has a unit at [{x / TILE:g}, {y / TILE:g}]"
            if can_move(world.obstructions.blocked, walls, radius, x, y, 0, 0):
                raise InTheWayError(f"{where}, on top of another unit")
            if can_move(world.obstructions.blocked, walls, 1, x, y, 0, 0):
                raise RefusedError(f"{where}, too near blocked ground for its radius of {order.type.radius:g}")
            raise RefusedError(f"{where}, on a building or on ground that a {order.type.name} cannot enter")
        return places
    most, scattered = 0, _random_spots(world, order.area.box, order.count)
    for spots in itertools.chain([scattered], _packings(order.area.box, radius)):
        most = max(most, place(spots, shuffle=True))
        if most == order.count:
            return places
    reason = f"group {quoted(order.group)} has {order.count} units, but its area has room for about {most}"
    if most == 0:
        reason = f"group {quoted(order.group)} has no ground in its area on which a {order.type.name} can stand"
    left, top, right, bottom = order.area.box
    x, y = world.units["x"].clip(left, right) - world.units["x"], world.units["y"].clip(top, bottom) - world.units["y"]
    is_occupied = ((x**2 + y**2 < (world.units["radius"] + radius) ** 2) & (world.units["phase"] != Phase.GONE)).any()
    raise (InTheWayError if is_occupied else RefusedError)(reason)


def _random_spots(world: World, area: Box, count: int) -> Ints:
    spots = np.empty((_RANDOM_TRIES * count + 200, 2), np.int64)
    _random_points(world, area, spots)
    return spots


def _packings(area: Box, radius: int) -> Iterator[Ints]:
    """Yields dense layouts: staggered rows, which are best in the open, then tile centres, which suit corridors."""
    for across, down, stagger, start in (
        (2 * radius + 2, isqrt(3 * radius**2) + 4, radius + 1, 0),
        (TILE, TILE, 0, TILE // 2),
    ):
        left, top = (edge if start == 0 else edge + (start - edge) % TILE for edge in (area.left, area.top))
        xs, ys = np.arange(left, area.right + 1, across), np.arange(top, area.bottom + 1, down)
        x, y = np.meshgrid(xs, ys[: _MOST_SPOTS // max(len(xs), 1)])
        x[1::2] += stagger
        yield np.stack([x[x <= area.right], y[x <= area.right]], axis=1).astype(np.int64)


@kernel
def _random_points(world: World, area: Box, points: Ints) -> None:
    for i in range(len(points)):
        points[i, 0] = area.left + random_below(world, area.right - area.left + 1)
        points[i, 1] = area.top + random_below(world, area.bottom - area.top + 1)


@kernel
def _occupy(world: World, spots: Ints, shuffle: bool, new: _Placed, walls: int) -> int:
    """Fills `new.places` from the spots that have room, and returns how many it filled."""
    placed, obstructions = 0, world.obstructions
    for i in range(len(spots)):
        if placed == len(new.places):
            break
        pick = i + random_below(world, len(spots) - i) if shuffle else i
        x, y = spots[pick, 0], spots[pick, 1]
        spots[pick, 0], spots[pick, 1] = spots[i, 0], spots[i, 1]
        is_free = not _overlaps_placed(new, x, y) and circles_near(obstructions, x, y, new.radius) == 0
        if is_free and can_move(obstructions.blocked, walls, new.radius, x, y, 0, 0):
            bucket = _bucket_at(new, x, y)
            new.places[placed, 0], new.places[placed, 1] = x, y
            new.earlier[placed], new.latest[bucket] = new.latest[bucket], placed
            placed += 1
    return placed


@inner
def _bucket_at(new: _Placed, x: int, y: int) -> int:
    return (y // (2 * new.radius) * 7919 + x // (2 * new.radius)) % len(new.latest)


@inner
def _overlaps_placed(new: _Placed, x: int, y: int) -> bool:
    apart = 2 * new.radius
    for cell in range(9):
        other = new.latest[_bucket_at(new, x + (cell % 3 - 1) * apart, y + (cell // 3 - 1) * apart)]
        while other != NONE:
            if within(new.places[other, 0] - x, new.places[other, 1] - y, apart):
                return True
            other = new.earlier[other]
    return False


def _fill(sim: Simulation, order: Spawn, number: int, first: int, places: Ints) -> None:
    now, group, units = sim.world.now[0], sim.world.groups[number], sim.world.units[first:]
    group.first_unit, group.units, group.leaves = first, order.count, order.leave is not None
    if order.leave is not None:
        group.left, group.top, group.right, group.bottom = order.leave.box
    units["id"], units["x"], units["y"] = np.arange(first, first + order.count), places[:, 0], places[:, 1]
    units["group"], units["team"], units["domain"] = number, order.team, order.type.domain
    apply_type(sim, units, order.type)
    units["radius"] = units["full_radius"] = units["wanted_radius"]
    units["small_radius"] = units["wanted_small"]
    units["phase"], units["state"], units["why"] = Phase.RESTING, State.IDLE, Why.NO_ORDER
    units["reported_at"] = now.tick
    units["searched_at"], units["pushed_at"], units["clear_at"] = -now.second, -FAR, FAR
    for field in _UNSET:
        units[field] = NONE
