"""What is kept of a scored run, and the sets of runs that are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
import xxhash
from msgspec import Meta, Struct

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.score.meter import NO_GOALS, NO_RADII
from pathviz.analysis.score.score import Score
from pathviz.formats.parameter_file import plain_values
from pathviz.scenario.parameters import PRESETS, preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.testing.breaches import FATAL_KINDS, Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.timeline.space import TILES
from pathviz.world.ground import Ground
from pathviz.world.mesh.navmesh import Navmesh

_Number = Annotated[float, Meta(ge=-1e30, le=1e30)]


class RunLabel(Struct, frozen=True):
    """Says which runs belong together: those that differ only in the seed."""

    scenario: str
    seed: int | None = None
    settings: str = ""  # the preset, and the parameters that differ from it
    engine: str = ""


class RunSetup(Struct, frozen=True):
    """What a run asked of its engine. Runs that differ in this are not alike."""

    map: str  # a hash, or "" if the run has no map
    units: int  # that were given an order
    walk: _Number  # the mean length of the best route of each unit's first order, in tiles
    seconds: _Number
    is_busy_at_end: bool  # some order was still under way
    length_unit: str = TILES
    unlogged: tuple[str, ...] = ()  # which of "goals", "speeds" and "radii" the score had to assume


class ScoredRun(Struct, frozen=True):
    label: RunLabel
    setup: RunSetup
    figures: dict[str, _Number]
    lost: dict[str, _Number] = {}  # seconds, by the key of the cause
    has_no_queue: bool = False  # units passed chokepoints without waiting, so it has no flow, and is no worse for that


@dataclass
class RunSet:
    """The runs of one file or folder."""

    name: str
    is_folder: bool = False
    runs: list[ScoredRun] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # a sentence for each run that could not be scored
    notes: list[str] = field(default_factory=list)

    def by_scenario(self) -> dict[tuple[str, str], list[ScoredRun]]:
        """Returns the runs of each scenario and settings, in the order of their seeds."""
        groups: dict[tuple[str, str], list[ScoredRun]] = {}
        for run in sorted(self.runs, key=lambda run: (run.label.scenario, run.label.settings, run.label.seed or 0)):
            groups.setdefault((run.label.scenario, run.label.settings), []).append(run)
        return groups


def fatal_text(breaches: Sequence[Breach]) -> str:
    """Says why a run cannot be scored, such as that its engine crashed. Empty if it can be."""
    return next((breach.text for breach in breaches if breach.kind in FATAL_KINDS), "")


def scored_run(label: RunLabel, score: Score, ground: Ground | Navmesh | None, seconds: float) -> ScoredRun:
    orders = score.account.orders
    walks = orders["best"][np.unique(orders["unit"], return_index=True)[1]]
    possible = walks[np.isfinite(walks)]
    walk = round(float(possible.mean()), 3) if len(possible) else 0.0
    is_busy = bool((orders["ending"] == Ending.UNDER_WAY).any())
    has_no_radii = any(note.startswith(NO_RADII) for note in score.notes)
    assumed = {"goals": NO_GOALS in score.notes, "speeds": orders["is_speed_assumed"].any(), "radii": has_no_radii}
    unlogged = tuple(name for name, is_assumed in assumed.items() if is_assumed)
    setup = RunSetup(_hash_of(ground), len(walks), walk, round(seconds, 3), is_busy, score.length_unit, unlogged)
    sums = score.account.lost.sum(axis=0).tolist()
    lost = {cause.key: round(sums[cause], 3) for cause in Cause if round(sums[cause], 3)}
    figures = {name: float(value) for name, value in score.figures.items()}
    return ScoredRun(label, setup, figures, lost, bool(score.flows) and "flow" not in figures)


def _hash_of(ground: Ground | Navmesh | None) -> str:
    if ground is None:
        return ""
    if isinstance(ground, Navmesh):  # by its outline, so that a level which is baked again is still the same level
        return xxhash.xxh3_64_hexdigest((np.round(ground.extremes[:, :2] / ground.metre) + 0.0).tobytes())
    return xxhash.xxh3_64_hexdigest(ground.terrain.tiles.tobytes() + b"%d" % ground.width)


def label_of(scenario: Scenario, under_test: EngineUnderTest) -> RunLabel:
    values = {**plain_values(Tuning.of(scenario).values), **(under_test.engine.own if under_test.engine else {})}
    return RunLabel(scenario.name, scenario.seed, settings_text(scenario.preset, values), under_test.name)


def settings_text(preset: str, values: Mapping[str, Any]) -> str:
    """Returns a preset with the values that differ from it, such as "de, wait_limit=10"."""
    usual = preset_values(preset) if preset in PRESETS else {}
    plain = plain_values(usual)
    changed = {name: value for name, value in values.items() if value not in (usual.get(name), plain.get(name))}
    texts = (f"{name}={value:g}" if type(value) is float else f"{name}={value}" for name, value in changed.items())
    return ", ".join(filter(None, [preset, *sorted(texts)]))
