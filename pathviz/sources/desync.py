"""Tools for finding a desync that need the engine: replaying a recording, the sync test, and explaining a hash."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from pathviz.analysis.diff.difference import Difference
from pathviz.analysis.diff.divergence import Divergence, TimelineComparer, divergence_from
from pathviz.errors import InputError
from pathviz.formats.recording.bundles import unpack
from pathviz.formats.recording.keyframes import pack_keyframe, read_keyframe
from pathviz.formats.recording.recording import Recording
from pathviz.records import Array
from pathviz.scenario.parameters import PARAMETERS
from pathviz.sim.simulation import Simulation
from pathviz.sim.snapshot import restore, take_snapshot
from pathviz.sim.state import HOT
from pathviz.sim.step import step
from pathviz.sources.plugins.caller import PluginCaller
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run
from pathviz.timeline.frames import Frame

_CAUSES = ("params", "units", "orders", "stops", "groups")


def replay(recording: Recording, report: Callable[[float], None] = lambda time: None) -> Divergence | None:
    """Runs a recording's commands again, and returns the first difference. The recording is first in each pair."""
    run = Run(recording.scenario, agenda=recording.interventions, forgets=True, hashes=True)
    comparer = TimelineComparer(recording.timeline, run.timeline)
    while comparer.advance(run.sim.time) is None and run.sim.tick < recording.timeline.tick_at(recording.timeline.end):
        report(run.advance().time)
    return comparer.found


class SyncTest:
    """Checks that a keyframe holds all the state: it repeats each tick in a copy that was restored from one."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._copy: Simulation | None = None
        self.found: Divergence | None = None  # the run is the first of each pair

    def observe(self, frame: Frame) -> None:
        if self.found is not None:
            return
        sim, timeline = self._run.sim, self._run.timeline
        if self._copy is not None:
            step(self._copy)
            if (difference := state_difference(sim, self._copy)) is not None:
                self.found = divergence_from(timeline, timeline, frame.time, difference)
        ground = replace(sim.ground, terrain=replace(sim.ground.terrain))  # a copy has none of its derived grids
        keyframe = unpack(pack_keyframe(take_snapshot(sim), sim.scenario, 0))
        self._copy = restore(sim.scenario, read_keyframe(keyframe, sim.scenario, ground))
        self._copy.plugin_hooks = self._run.plugin_hooks and PluginCaller(self._run.plugin_hooks.plugin)


def explain_hash_difference(found: Divergence, a: Recording | None, b: Recording | None) -> Divergence:
    """Turns a difference of hashes into the unit and values that differ, if both runs can be rewound to that tick."""
    if found.difference.is_hashed and a is not None and b is not None:
        with suppress(InputError):
            if difference := state_difference(rewind(a, found.time).sim, rewind(b, found.time).sim):
                return divergence_from(a.timeline, b.timeline, found.time, difference)
    return found


def state_difference(a: Simulation, b: Simulation) -> Difference | None:
    return None if a.digest() == b.digest() else next(_state_differences(a, b))


def _state_differences(a: Simulation, b: Simulation) -> Iterator[Difference]:
    if a.world.params.tobytes() != b.world.params.tobytes():
        for name, value in a.values.items():
            if value != b.values[name]:
                kind = bool if PARAMETERS[name].unit == "switch" else float
                yield Difference(f"params.{name}", (kind(value), kind(b.values[name])))
    for name in sorted(a.tuned_types.keys() | b.tuned_types.keys()):
        ours, theirs = ({**sim.scenario.unit_types, **sim.tuned_types}.get(name) for sim in (a, b))
        for key, value in ours.figures.items() if ours and theirs else ():
            if theirs and value != theirs.figures[key]:
                yield Difference(f"unit_types.{name}.{key}", (value, theirs.figures[key]))
    for table in (*_CAUSES, *(name for name in HOT if name not in _CAUSES)):
        yield from _table_differences(table, getattr(a.world, table), getattr(b.world, table))
    for (part, mine), other in zip(a.versions().items(), b.versions().values(), strict=True):
        if mine != other:
            yield Difference(part, (mine.hex()[:16], other.hex()[:16]), is_hashed=True)


def _table_differences(table: str, ours: Array, theirs: Array) -> Iterator[Difference]:
    if len(ours) != len(theirs):
        yield Difference(f"{table}.count", (len(ours), len(theirs)))
        return
    for row in np.flatnonzero(ours != theirs).tolist():
        name = next(name for name in ours.dtype.names or () if ours[name][row] != theirs[name][row])
        values = int(ours[name][row]), int(theirs[name][row])
        if table == "units":
            yield Difference(f"units.{name}", values, (row, row))
        else:
            yield Difference(f"{table}[{row}].{name}" if len(ours) > 1 else f"{table}.{name}", values)
