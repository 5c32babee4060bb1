"""Carrying out commands, or refusing them with a reason."""

import numpy as np

from pathviz.errors import quoted
from pathviz.records import NONE, Ints, extended
from pathviz.scenario import commands
from pathviz.scenario.commands import Command, InTheWayError, RefusedError, Task, describe_action, describe_task
from pathviz.scenario.parameters import objection_to
from pathviz.sim.behaviours.clearing_sites import clear_site
from pathviz.sim.behaviours.orders import renew_order, take_order
from pathviz.sim.behaviours.same_goal import join_crowd, keeping_their_places
from pathviz.sim.simulation import Refusal, Simulation
from pathviz.sim.spawning import remove, spawn
from pathviz.sim.state import OrderKind, Phase
from pathviz.sim.terrain_edits import build, demolish, paint, set_height, standing_building
from pathviz.sim.type_changes import change_type
from pathviz.timeline.frames import EventKind
from pathviz.world.ground import Rect


def apply_commands(sim: Simulation) -> None:
    """Applies the commands that are due, in order. A command that must wait holds back those that depend on it."""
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
                clear_site(sim.world, command.action)
            else:
                sim.refusals.append(Refusal(sim.time, command, str(refusal)))
                sim.note(f"{command.origin}: refused: {refusal}")
    sim.pending[:0] = waiting


def _has_group(sim: Simulation, name: str) -> bool:
    return name in sim.group_numbers and sim.world.groups[sim.group_numbers[name]].units > 0


def _depends_on(command: Command, others: list[Command]) -> bool:
    """True if the command names a group or a building that one of the others has yet to make."""
    groups = {other.action.group for other in others if isinstance(other.action, commands.Spawn)}
    buildings = {other.action.name for other in others if isinstance(other.action, commands.Build)}
    match command.action:
        case commands.GiveOrder(units, commands.Gather(source, depot)):
            return units in groups or source in buildings or depot in buildings
        case commands.GiveOrder(units) | commands.Remove(units):
            return units in groups
        case commands.Demolish(name):
            return name in buildings
    return False


def _apply(sim: Simulation, command: Command) -> None:
    match command.action:
        case commands.Spawn() as group:
            spawn(sim, group, command.origin)
        case commands.GiveOrder(units, task, members):
            _give_order(sim, _members(sim, units, members), task)
        case commands.Remove(name, members):
            remove(sim, _members(sim, name, members))
        case commands.Build(name, rect, passable_by):
            build(sim, name, rect, passable_by)
        case commands.Demolish(name):
            demolish(sim, name)
        case commands.Paint(rect, tile):
            paint(sim, rect, tile)
        case commands.SetHeight(rect, level):
            set_height(sim, rect, level)
        case commands.SetParameters(values):
            if objection := objection_to(dict(values), sim.ground.terrain):
                raise RefusedError(objection)
            sim.set_values(sim.values | dict(values))
        case commands.SetUnitType(kind):
            change_type(sim, kind)
    if not isinstance(command.action, commands.Spawn | commands.GiveOrder):  # these two log an event for each unit
        sim.note(describe_action(command.action), EventKind.COMMAND)


def _members(sim: Simulation, units: str | tuple[int, ...], members: tuple[int, ...]) -> Ints:
    if isinstance(units, str):
        if not _has_group(sim, units):
            raise RefusedError(f"there is no group {quoted(units)}")
        group = sim.world.groups[sim.group_numbers[units]]
        if members and not 0 <= min(members) <= max(members) < group.units:
            raise RefusedError(f"the members of group {quoted(units)} are numbered from 0 to {group.units - 1}")
        ids = group.first_unit + (np.unique(np.array(members, np.int64)) if members else np.arange(group.units))
    else:
        ids = np.unique(np.array(units, np.int64))
        if len(ids) and not (ids[0] >= 0 and ids[-1] < len(sim.world.units)):
            raise RefusedError("there is no such unit")
    return np.asarray(ids[sim.world.units["phase"][ids] != Phase.GONE])


def _give_order(sim: Simulation, ids: Ints, task: Task) -> None:
    verb, places = _kind_and_stops(sim, task)
    target_group = sim.group_number(task.group) if isinstance(task, commands.Attack) else NONE
    number, first_stop = len(sim.world.orders), len(sim.world.stops)
    sim.world = sim.world._replace(orders=extended(sim.world.orders, 1), stops=extended(sim.world.stops, len(places)))
    orders, stops = sim.world.orders, sim.world.stops
    for i, place in enumerate(places):
        stops[first_stop + i] = tuple(place.box)
    order = orders[number]
    order.verb, order.first_stop, order.stops, order.target_group = verb, first_stop, len(places), target_group
    order.members_area, order.rally = (sim.world.units["radius"][ids] ** 2).sum(), number
    if verb == OrderKind.MOVE:
        join_crowd(sim.world, number, ids)
    why = sim.timeline.intern(f"was ordered to {describe_task(task)}")
    if len(staying := keeping_their_places(sim.world, number, ids)):
        renew_order(sim.world, staying, number, why)
    take_order(sim.world, np.setdiff1d(ids, staying, assume_unique=True), number, why)


def _kind_and_stops(sim: Simulation, task: Task) -> tuple[OrderKind, list[Rect]]:
    """Returns the kind of order that a task is, and the places that it leads to."""
    match task:
        case commands.Move((x, y)):
            return OrderKind.MOVE, [_place(sim, x, y)]
        case commands.Patrol(points):
            return OrderKind.PATROL, [_place(sim, x, y) for x, y in points]
        case commands.Gather(source, depot):
            return OrderKind.GATHER, [standing_building(sim, source), standing_building(sim, depot)]
        case commands.Attack():
            return OrderKind.ATTACK, []
        case commands.Hold():
            return OrderKind.HOLD, []
        case commands.Stop():
            return OrderKind.STOP, []


def _place(sim: Simulation, x: float, y: float) -> Rect:
    if not sim.ground.contains(x, y):
        raise RefusedError(f"[{x:g}, {y:g}] is off the map")
    return Rect(x, y)
