"""Turning the state of a simulation into a frame of its timeline."""

import math

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Table
from pathviz.sim.behaviours.facing import shown_facing
from pathviz.sim.behaviours.passage_claims import has_right_of_way
from pathviz.sim.behaviours.places import fighting_gap
from pathviz.sim.behaviours.right_of_way import awaits_passage
from pathviz.sim.constants import AT_BUILDING
from pathviz.sim.hashing import part_hashes
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import OrderKind, Phase, Unit, World
from pathviz.sim.units import order_kind_of
from pathviz.timeline.allowed_overlap import SOFT_COLLISION
from pathviz.timeline.frames import Frame, GameValue, Mark, UnitRow
from pathviz.world.fixed import TILE, length


def capture(sim: Simulation, with_hashes: bool = False) -> Frame:
    """Returns this tick's frame. Units that left the map on this tick are in it, at their last position."""
    rows = UnitRow.table(len(sim.world.units))
    count = _fill_rows(sim.world, rows, float(sim.scenario.tick_rate))
    present = rows if count == len(rows) else rows[:count].copy()
    hashes = part_hashes(sim) if with_hashes else None
    timings, sim.timings = sim.timings, {}
    drawings = () if sim.plugin_hooks is None else sim.plugin_hooks.drawings
    contents = present, sim.ground, sim.ground.buildings, sim.take_events()
    return Frame(sim.time, *contents, hashes=hashes, timings=timings, drawings=drawings, readings=_readings(sim))


def _readings(sim: Simulation) -> tuple[GameValue, ...]:
    """Returns the overlap that friends may have, if any, so that those who judge the frame allow it."""
    percent = int(max(sim.world.now[0].overlap_limit, sim.world.params[0].soft_collision))
    return (GameValue(sim.time, SOFT_COLLISION, percent, False),) if percent else ()


@kernel
def _fill_rows(world: World, rows: Table[UnitRow], tick_rate: float) -> int:
    count = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase == Phase.GONE and unit.moved_at != world.now[0].tick:
            continue
        row = rows[count]
        row.id, row.x, row.y, row.z, row.radius = i, unit.x / TILE, unit.y / TILE, math.nan, unit.radius / TILE
        row.facing = shown_facing(world, unit) * math.tau / world.params[0].facings
        row.is_leaving, row.settings = unit.phase == Phase.GONE, NONE
        row.state, row.why, row.blocked_by = unit.state, unit.why, unit.blocked_by
        row.marks, row.since = _marks(world, unit), unit.reported_at / tick_rate
        row.speed = unit.speed * tick_rate / TILE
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
    verb = order_kind_of(world, unit)
    row.goal_x, row.goal_y, row.goal_range, row.target = math.nan, math.nan, math.nan, unit.target
    row.goal_z = math.nan
    if unit.target != NONE:
        row.goal_range = (unit.radius + world.units[unit.target].radius + fighting_gap(unit)) / TILE
    elif OrderKind.MOVE <= verb <= OrderKind.GATHER:
        stop = world.stops[unit.stop]
        row.goal_x, row.goal_y = (stop.left + stop.right) / (2 * TILE), (stop.top + stop.bottom) / (2 * TILE)
        if verb == OrderKind.GATHER:
            half_diagonal = length(stop.right - stop.left, stop.bottom - stop.top) // 2
            row.goal_range = (half_diagonal + unit.radius + AT_BUILDING) / TILE


@inner
def _marks(world: World, unit: Unit) -> int:
    tick, is_going = world.now[0].tick, unit.path != NONE
    is_outbound = unit.stop == world.orders[unit.order].first_stop
    return (
        Mark.QUEUED * (unit.requested_at != NONE)
        + Mark.CACHED * (is_going and unit.is_cached != 0)
        + (Mark.OUTBOUND if is_outbound else Mark.HOMEBOUND) * unit.is_in_lane
        + Mark.SMALL * (unit.radius < unit.full_radius)
        + Mark.DETOURING * (is_going and unit.shuns_crowd != 0)
        + Mark.WANDERING * (tick <= unit.wanders_until)
        + Mark.BREAKING_FREE * (tick <= unit.breaks_free_until)
        + Mark.ADMITTED * has_right_of_way(unit)
        + Mark.REFUSED * awaits_passage(unit)
        + Mark.GIVING_WAY * (tick - unit.pushed_at < world.now[0].second // 2)
        + Mark.BRAKING * (is_going and unit.is_braking != 0)
        + Mark.DOWNHILL * (unit.speed > unit.level_speed)
    )
