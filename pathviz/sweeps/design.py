"""What a sweep or a search is asked to do, and what has come of it so far."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pathviz.sources.opening import Settings
from pathviz.sweeps.axes import Axis
from pathviz.testing.parameter_values import Values, ours

MOST_RUNS = 100_000
START = 0  # the point at which nothing is varied, with which the others are compared


class SweepScenario(NamedTuple):
    name: str
    path: Path
    first_seed: int
    digest: str  # of every file that it is read from


@dataclass(frozen=True)
class Design:
    stages: tuple[SweepScenario, ...]
    axes: tuple[Axis, ...]
    seeds: int
    weights: Mapping[str, float]  # by figure
    settings: Settings
    start: Values  # of the axes at START, where that is known and the same in every scenario
    own: Values  # what --set gives another engine
    inputs: Mapping[str, str]  # all that shapes the results, by the name that a user knows it by
    check_seeds: int = 0  # only a search has any
    engine: str = ""
    plugin: str = ""  # its file's name

    @property
    def is_search(self) -> bool:
        return self.check_seeds > 0

    @property
    def runs_a_point(self) -> int:
        return len(self.stages) * self.seeds

    @property
    def grid_size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    @property
    def tuning_rounds(self) -> range:
        """In round n, each scenario is run on its first seed plus n."""
        return range(self.seeds)

    @property
    def checking_rounds(self) -> range:
        return range(self.seeds, self.seeds + self.check_seeds)

    def settings_for(self, values: Values, seed: int | None) -> Settings:
        return replace(self.settings, seed=seed, params={**self.settings.params, **ours(values)})


class RunKey(NamedTuple):
    point: int
    stage: int
    seed: int


class RunOutcome(NamedTuple):
    figures: Mapping[str, float]  # none, if the run broke down
    hash: str
    failure: str = ""  # the first
    failed_at: float | None = None
    folder: Path | None = None  # of another engine's run, if it was kept


@dataclass
class Sweep:
    design: Design
    points: dict[int, Values] = field(default_factory=dict)
    outcomes: dict[RunKey, RunOutcome] = field(default_factory=dict)

    def keys_of(self, point: int, rounds: range) -> Iterator[RunKey]:
        for number, stage in enumerate(self.design.stages):
            yield from (RunKey(point, number, stage.first_seed + turn) for turn in rounds)

    def runs_of(self, point: int, rounds: range) -> dict[RunKey, RunOutcome]:
        """None of them, until all are done."""
        keys = []
        for key in self.keys_of(point, rounds):
            if key not in self.outcomes:
                return {}
            keys.append(key)
        return {key: self.outcomes[key] for key in keys}

    def values_of(self, point: int) -> Values:
        return self.design.start if point == START else self.points[point]
