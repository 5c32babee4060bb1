"""Snapshots: the whole state of a run between two ticks. Derived data is left out, and rebuilt on restoring."""

from dataclasses import dataclass
from typing import Any

from pathviz.records import Array
from pathviz.scenario.commands import Command
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import UnitType
from pathviz.sim.ground_layers import slopes_of
from pathviz.sim.path_cache import PathCache
from pathviz.sim.simulation import Refusal, Simulation
from pathviz.sim.state import HOT
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground

SAVED = (*HOT, "waypoints")


@dataclass(frozen=True, eq=False)
class Snapshot:
    tables: dict[str, Array]
    ground: Ground
    values: dict[str, float]
    pending: list[Command]
    refusals: list[Refusal]
    group_numbers: dict[str, int]
    group_types: dict[str, str]
    tuned_types: dict[str, UnitType]
    path_cache: PathCache
    paths_digest: bytes


_COPIED = ("values", "pending", "refusals", "group_numbers", "group_types", "tuned_types", "path_cache")


def take_snapshot(sim: Simulation) -> Snapshot:
    tables = {name: getattr(sim.world, name).copy() for name in SAVED}
    copies: dict[str, Any] = {name: getattr(sim, name).copy() for name in _COPIED}
    return Snapshot(tables, sim.ground, paths_digest=sim.paths_digest, **copies)


def restore(scenario: Scenario, snapshot: Snapshot, timeline: Timeline | None = None) -> Simulation:
    """Returns a simulation that continues from the snapshot. It adds to `timeline`, if one is given."""
    sim = Simulation(scenario, timeline)
    tables: dict[str, Any] = {name: table.copy() for name, table in snapshot.tables.items()}
    sim.world, sim.ground, sim.paths_digest = sim.world._replace(**tables), snapshot.ground, snapshot.paths_digest
    sim.world = sim.world._replace(slopes=slopes_of(sim.ground.terrain))
    for name in _COPIED:
        setattr(sim, name, getattr(snapshot, name).copy())
    sim.reserve(len(sim.world.units))
    sim.update_layers()
    return sim
