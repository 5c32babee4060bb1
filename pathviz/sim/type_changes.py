"""Giving units the properties of their type, when they appear and when the type is changed.

A new speed acts at once. A new size waits until the unit has room for it, so that nothing ever overlaps.
"""

from pathviz.jit import kernel
from pathviz.records import NONE, Table
from pathviz.scenario.unit_types import UnitType
from pathviz.sim.behaviours.shrinking import has_room_to_grow, resize
from pathviz.sim.reasons import Why
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import is_on_path, start_journey
from pathviz.world.fixed import DEGREE, to_fixed
from pathviz.world.passability import can_move


def apply_type(sim: Simulation, units: Table[Unit], kind: UnitType) -> None:
    rate = sim.scenario.tick_rate
    units["wanted_radius"], units["wanted_small"] = to_fixed(kind.radius), to_fixed(kind.small_radius or kind.radius)
    units["speed"] = units["level_speed"] = max(int(to_fixed(kind.speed) / rate), 1)
    units["turn_rate"] = max(round(kind.turn_rate * DEGREE / rate), 1) if kind.turn_rate else 0
    units["attack_range"] = to_fixed(kind.attack_range or 0)
    units["work_ticks"], units["unload_ticks"] = sim.ticks_in(kind.work_time), sim.ticks_in(kind.unload_time)


def change_type(sim: Simulation, kind: UnitType) -> None:
    sim.tuned_types = sim.tuned_types | {kind.name: kind}
    for name, type_name in sim.group_types.items():
        if type_name == kind.name:
            group = sim.world.groups[sim.group_numbers[name]]
            apply_type(sim, sim.world.units[group.first_unit : group.first_unit + group.units], kind)


def resize_to_type(sim: Simulation) -> None:
    if sim.tuned_types and _resize_where_there_is_room(sim.world):
        sim.update_layers()


@kernel
def _resize_where_there_is_room(world: World) -> int:
    count = 0
    for i in range(len(world.units)):
        unit, wanted = world.units[i], world.units[i].wanted_radius
        if unit.phase == Phase.GONE or (wanted, unit.wanted_small) == (unit.full_radius, unit.small_radius):
            continue
        fits_ground = can_move(world.obstructions.blocked, unit.walls, wanted, unit.x, unit.y, 0, 0)
        if wanted <= unit.radius or (fits_ground and has_room_to_grow(world, unit, wanted)):
            if is_on_path(unit) and wanted != unit.full_radius:
                start_journey(world, unit, unit.goal_x, unit.goal_y)
            unit.full_radius, unit.small_radius = wanted, unit.wanted_small
            resize(world, unit, wanted, Why.RESIZED, NONE)
            count += 1
    return count
