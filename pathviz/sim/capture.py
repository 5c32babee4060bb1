"""From the state of a simulation to a frame of its timeline."""

import math

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Table
from pathviz.sim.behaviours.attack import REACH
from pathviz.sim.behaviours.facing import FACINGS
from pathviz.sim.behaviours.rounds import AT_BUILDING
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase, Unit, Verb, World
from pathviz.sim.units import verb_of
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.world.fixed import TILE, length


def capture(sim: Simulation) -> Frame:
    """It has the units that left the map on this tick, at their last position."""
    rows = UnitRow.table(len(sim.world.units))
    count = _fill_rows(sim.world, rows)
    present = rows if count == len(rows) else rows[:count].copy()
    return Frame(sim.time, present, sim.ground, sim.ground.buildings, sim.take_events())


@kernel
def _fill_rows(world: World, rows: Table[UnitRow]) -> int:
    count = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase == Phase.GONE and unit.moved_at != world.now[0].tick:
            continue
        row = rows[count]
        row.id, row.x, row.y, row.z, row.radius = i, unit.x / TILE, unit.y / TILE, math.nan, unit.radius / TILE
        row.facing, row.is_leaving = unit.facing * math.tau / FACINGS, unit.phase == Phase.GONE
        row.state, row.why, row.blocked_by = unit.state, unit.why, unit.blocked_by
        _fill_goal(world, unit, row)
        row.path, row.waypoint, row.via_x, row.via_y = unit.path, NONE, math.nan, math.nan
        if unit.path != NONE:
            row.waypoint = unit.waypoint - unit.path_first
            if (unit.aim_x, unit.aim_y) != (world.waypoints[unit.waypoint].x, world.waypoints[unit.waypoint].y):
                row.via_x, row.via_y = unit.aim_x / TILE, unit.aim_y / TILE
        count += 1
    return count


@inner
def _fill_goal(world: World, unit: Unit, row: UnitRow) -> None:
    verb = verb_of(world, unit)
    row.goal_x, row.goal_y, row.goal_range, row.target = math.nan, math.nan, math.nan, unit.target
    if unit.target != NONE:
        row.goal_range = (unit.radius + world.units[unit.target].radius + REACH) / TILE
    elif Verb.MOVE <= verb <= Verb.GATHER:
        stop = world.stops[unit.stop]
        row.goal_x, row.goal_y = (stop.left + stop.right) / (2 * TILE), (stop.top + stop.bottom) / (2 * TILE)
        if verb == Verb.GATHER:
            row.goal_range = (
                length(stop.right - stop.left, stop.bottom - stop.top) // 2 + unit.radius + AT_BUILDING
            ) / TILE
