"""The design of a sweep or a search, and its results so far."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pathviz.sources.opening import Settings
from pathviz.sweeps.axes import Axis
from pathviz.testing.figures import BASIC_FIGURES, Measuring
from pathviz.testing.parameter_values import Values, reference_values

MOST_RUNS = 100_000
START = 0  # the point at which nothing is varied, with which the others are compared


class SweepScenario(NamedTuple):
    name: str
    path: Path
    first_seed: int
    digest: str  # a hash of every file that the scenario is read from


@dataclass(frozen=True)
class Design:
    """The question that a sweep asks: its scenarios, axes, seeds and settings."""

    scenarios: tuple[SweepScenario, ...]
    axes: tuple[Axis, ...]
    seeds: int
    weights: Mapping[str, float]  # by figure
    settings: Settings
    start: Values  # each axis's value at START, if that is known and the same in every scenario
    own: Values  # the parameters that --set gives to an external engine
    inputs: Mapping[str, str]  # everything that affects the results, by the name that messages give it
    check_seeds: int = 0  # the number of held-out seeds; 0 unless this is a search
    engine: str = ""
    plugin: str = ""  # its file's name

    @property
    def is_search(self) -> bool:
        return self.check_seeds > 0

    @property
    def measuring(self) -> Measuring:
        """The score's figures take time to measure, so runs have them only if one of them is to be improved."""
        return Measuring.BASIC if self.weights.keys() <= BASIC_FIGURES.keys() else Measuring.SCORE

    @property
    def runs_per_point(self) -> int:
        return len(self.scenarios) * self.seeds

    @property
    def grid_size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    @property
    def tuning_rounds(self) -> range:
        """The rounds on which points are scored. In round n, each scenario runs with its first seed plus n."""
        return range(self.seeds)

    @property
    def checking_rounds(self) -> range:
        return range(self.seeds, self.seeds + self.check_seeds)

    def settings_for(self, values: Values, seed: int | None) -> Settings:
        return replace(self.settings, seed=seed, params={**self.settings.params, **reference_values(values)})


class RunKey(NamedTuple):
    point: int
    scenario: int  # an index into the design's scenarios
    seed: int


class RunOutcome(NamedTuple):
    figures: Mapping[str, float]  # empty after a fatal breach
    hash: str
    failure: str = ""  # the first failure
    failed_at: float | None = None
    folder: Path | None = None  # the files of an external engine's run, if they were kept
    skipped: str = ""  # why the engine did not play it
    is_scored: bool = False  # the score's figures were measured


@dataclass
class Sweep:
    design: Design
    points: dict[int, Values] = field(default_factory=dict)
    outcomes: dict[RunKey, RunOutcome] = field(default_factory=dict)

    def skip_reason(self, scenario: int) -> str:
        """Returns why a scenario is left out, or "" if it is not.

        Its first run decides. Any other run that the engine skips is a failure, so no point can gain by skipping.
        """
        first = self.outcomes.get(RunKey(START, scenario, self.design.scenarios[scenario].first_seed))
        return first.skipped if first else ""

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each scenario that is left out, by its name."""
        reasons = ((one.name, self.skip_reason(number)) for number, one in enumerate(self.design.scenarios))
        return {name: reason for name, reason in reasons if reason}

    def has_run(self, key: RunKey) -> bool:
        """True if a run is done. One that lacks the figures that are now wanted must be done again."""
        outcome = self.outcomes.get(key)
        if outcome is None or self.design.measuring != Measuring.SCORE:
            return outcome is not None
        return outcome.is_scored or bool(outcome.skipped)

    @property
    def runs_done(self) -> int:
        return sum(map(self.has_run, self.outcomes)) if self.design.measuring == Measuring.SCORE else len(self.outcomes)

    def keys_of(self, point: int, rounds: range) -> Iterator[RunKey]:
        for number, scenario in enumerate(self.design.scenarios):
            if not self.skip_reason(number):
                yield from (RunKey(point, number, scenario.first_seed + turn) for turn in rounds)

    def runs_of(self, point: int, rounds: range) -> dict[RunKey, RunOutcome]:
        """Returns a point's runs in these rounds, or nothing until all of them are done."""
        keys = []
        for key in self.keys_of(point, rounds):
            if not self.has_run(key):
                return {}
            keys.append(key)
        return {key: self.outcomes[key] for key in keys}

    def values_of(self, point: int) -> Values:
        return self.design.start if point == START else self.points[point]
