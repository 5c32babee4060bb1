"""Carrying out commands, or refusing them with a reason."""

import numpy as np

from pathviz.errors import quoted
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints, extended
from pathviz.sim import commands
from pathviz.sim.behaviours.orders import take_order
from pathviz.sim.behaviours.rounds import head_for_stop
from pathviz.sim.commands import Command, InTheWayError, RefusedError, Task
from pathviz.sim.parameters import params_table
from pathviz.sim.reasons import Why
from pathviz.sim.simulation import Refusal, Simulation
from pathviz.sim.spawning import spawn
from pathviz.sim.state import Phase, Unit, Verb, World
from pathviz.sim.units import can_walk_to, is_under_way, log, set_out, verb_of
from pathviz.timeline.frames import Kind
from pathviz.world.ground import Rect
from pathviz.world.passability import can_move


def apply_commands(sim: Simulation) -> None:
    """Those that are due, in order. One that must wait stays pending, and holds back any that depend on it."""
    waiting: list[Command] = []
    while sim.pending and sim.tick_of(sim.pending[0]) <= sim.tick:
        command = sim.pending.pop(0)
        if _depends_on(command, waiting):
            waiting.append(command)
            continue
        try:
            _apply(sim, command)
        except RefusedError as refusal:
            if command.when_clear and isinstance(refusal, InTheWayError):
                waiting.append(command)
            else:
                sim.refusals.append(Refusal(sim.time, command, str(refusal)))
                sim.note(f"{command.origin}: refused: {refusal}")
    sim.pending[:0] = waiting


def _has_group(sim: Simulation, name: str) -> bool:
    return name in sim.group_numbers and sim.world.groups[sim.group_numbers[name]].units > 0


def _depends_on(command: Command, others: list[Command]) -> bool:
    """Whether it names a group or a building that one of the others is yet to make."""
    groups = {other.action.group for other in others if isinstance(other.action, commands.Spawn)}
    buildings = {other.action.name for other in others if isinstance(other.action, commands.Build)}
    match command.action:
        case commands.GiveOrder(units, commands.Gather(source, depot)):
            return units in groups or source in buildings or depot in buildings
        case commands.GiveOrder(units):
            return units in groups
        case commands.Demolish(name):
            return name in buildings
    return False


def _apply(sim: Simulation, command: Command) -> None:
    match command.action:
        case commands.Spawn() as group:
            spawn(sim, group, command.origin)
        case commands.GiveOrder(units, task):
            _give_order(sim, _members(sim, units), task)
        case commands.Build(name, rect, passable_by):
            _build(sim, name, rect, passable_by)
        case commands.Demolish(name):
            _demolish(sim, name)
        case commands.SetParameters(values):
            sim.values = sim.values | dict(values)
            sim.world.params[:] = params_table(sim.values, sim.scenario.tick_rate)


def _members(sim: Simulation, units: str | tuple[int, ...]) -> Ints:
    if isinstance(units, str):
        if not _has_group(sim, units):
            raise RefusedError(f"there is no group {quoted(units)}")
        group = sim.world.groups[sim.group_numbers[units]]
        ids = np.arange(group.first_unit, group.first_unit + group.units)
    else:
        ids = np.unique(np.array(units, np.int64))
        if len(ids) and not (ids[0] >= 0 and ids[-1] < len(sim.world.units)):
            raise RefusedError("there is no such unit")
    return np.asarray(ids[sim.world.units["phase"][ids] != Phase.GONE])


def _give_order(sim: Simulation, ids: Ints, task: Task) -> None:
    verb, places, text = _describe(sim, task)
    target_group = sim.group_number(task.group) if isinstance(task, commands.Attack) else NONE
    number, first_stop = len(sim.world.orders), len(sim.world.stops)
    sim.world = sim.world._replace(orders=extended(sim.world.orders, 1), stops=extended(sim.world.stops, len(places)))
    orders, stops = sim.world.orders, sim.world.stops
    for i, place in enumerate(places):
        stops[first_stop + i] = tuple(place.box)
    order = orders[number]
    order.verb, order.first_stop, order.stops, order.target_group = verb, first_stop, len(places), target_group
    order.members_area, order.rally = (sim.world.units["radius"][ids] ** 2).sum(), number
    if verb == Verb.MOVE:
        moves = np.flatnonzero(orders["verb"] == Verb.MOVE)
        order.rally = moves[stops[orders["first_stop"][moves]] == stops[first_stop]][0]
    take_order(sim.world, ids, number, sim.timeline.intern(text))


def _describe(sim: Simulation, task: Task) -> tuple[Verb, list[Rect], str]:
    """A task's verb, its stops, and the words for it."""
    match task:
        case commands.Move((x, y)):
            return Verb.MOVE, [_place(sim, x, y)], f"was ordered to move to {x:g}, {y:g}"
        case commands.Patrol(points):
            return Verb.PATROL, [_place(sim, x, y) for x, y in points], f"was ordered to patrol {len(points)} points"
        case commands.Gather(source, depot):
            return (
                Verb.GATHER,
                [_building(sim, source), _building(sim, depot)],
                f"was ordered to gather from {source} to {depot}",
            )
        case commands.Attack(group):
            return Verb.ATTACK, [], f"was ordered to attack {group}"
        case commands.Hold():
            return Verb.HOLD, [], "was ordered to hold"
        case commands.Stop():
            return Verb.STOP, [], "was ordered to stop"


def _place(sim: Simulation, x: float, y: float) -> Rect:
    if not sim.ground.contains(x, y):
        raise RefusedError(f"[{x:g}, {y:g}] is off the map")
    return Rect(x, y)


def _building(sim: Simulation, name: str) -> Rect:
    if name not in sim.ground.buildings:
        raise RefusedError(f"no building {quoted(name)} is standing")
    return sim.ground.buildings[name]


def _build(sim: Simulation, name: str, rect: Rect, passable_by: frozenset[str]) -> None:
    if name in sim.ground.buildings:
        raise RefusedError(f"{quoted(name)} is already standing")
    units, box = sim.world.units, rect.box
    dx, dy = units["x"].clip(box.left, box.right) - units["x"], units["y"].clip(box.top, box.bottom) - units["y"]
    under = np.flatnonzero((dx**2 + dy**2 < units["full_radius"] ** 2) & (units["phase"] != Phase.GONE))
    if len(under):
        raise InTheWayError(f"{quoted(name)} would stand on top of unit #{under[0]}")
    sim.set_ground(sim.ground.with_building(name, rect, passable_by))
    _reconsider_paths(sim.world, False)


def _demolish(sim: Simulation, name: str) -> None:
    box, world = _building(sim, name).box, sim.world
    sim.set_ground(sim.ground.without_building(name))
    is_gone = np.append(world.stops == np.array(tuple(box), world.stops.dtype), [False, False])
    first = world.orders["first_stop"]
    ended = (world.orders["verb"] == Verb.GATHER) & (is_gone[first] | is_gone[first + 1])
    gatherers = np.flatnonzero(ended[world.units["order"]] & (world.units["phase"] != Phase.GONE))
    take_order(sim.world, gatherers, 0, int(Why.BUILDING_GONE))
    _reconsider_paths(sim.world, True)


@kernel
def _reconsider_paths(world: World, has_opened: bool) -> None:
    """A new building spoils only the paths through it. A new opening may shorten any, or reach a goal that none did."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if (is_under_way(unit) and not unit.has_arrived and (has_opened or not _is_path_clear(world, unit))) or (
            has_opened and unit.phase == Phase.STALLED
        ):
            set_out(world, unit, unit.goal_x, unit.goal_y)
        elif has_opened and unit.falls_short and unit.phase == Phase.RESTING and verb_of(world, unit) == Verb.MOVE:
            unit.has_arrived = False
            head_for_stop(world, unit, unit.stop)
        else:
            continue
        log(world, unit, Kind.NOTE, Why.GROUND_CHANGED, NONE)


@inner
def _is_path_clear(world: World, unit: Unit) -> bool:
    for i in range(unit.waypoint, unit.path_last):
        start, end = world.waypoints[i], world.waypoints[i + 1]
        if not can_move(
            world.obstructions.blocked, unit.walls, unit.full_radius, start.x, start.y, end.x - start.x, end.y - start.y
        ):
            return False
    return can_walk_to(world, unit, world.waypoints[unit.waypoint].x, world.waypoints[unit.waypoint].y)
