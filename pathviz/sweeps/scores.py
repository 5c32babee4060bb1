"""Scores the points of a sweep: one number for each, from all its runs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from pathviz.errors import InputError, quoted, suggestion
from pathviz.sweeps.design import START, RunKey, RunOutcome, Sweep
from pathviz.testing.figures import BASIC_FIGURES, FIGURES
from pathviz.testing.parameter_values import Values, infer_value, is_number

SCORE = "score"
Runs = Mapping[RunKey, RunOutcome]


def parse_weights(text: str) -> dict[str, float]:
    weights = {}
    for part in text.split(","):
        name, equals, weight = (word.strip() for word in part.partition("="))
        if name not in FIGURES:
            raise InputError(f"--figure: there is no figure {quoted(name)}. {suggestion(name, FIGURES)}")
        if name in weights:
            raise InputError(f"--figure: {name} is given twice")
        number = infer_value(weight) if equals else 1
        if not is_number(number) or not 0 < float(number) <= 1e6:
            raise InputError(f"--figure: the weight of {name} is above 0 and at most 1000000, not {quoted(weight)}")
        weights[name] = float(number)
    return weights


def means_of(outcomes: Iterable[RunOutcome]) -> dict[str, float]:
    """Returns the mean of each figure, over the runs that have it."""
    found = defaultdict(list)
    for outcome in outcomes:
        for name, value in outcome.figures.items():
            found[name].append(value)
    return {name: fmean(found[name]) for name in FIGURES if name in found}


class PointScore(NamedTuple):
    """The results of one point over a range of seeds."""

    point: int
    values: Values
    runs: int
    failed: int
    figures: Mapping[str, float]  # means, and the score if some run has the figures that it needs

    @property
    def score(self) -> float:
        return self.figures.get(SCORE, math.inf)


class Scores:
    """The scores of a sweep's points.

    Each figure is divided by its scenario's figure at the start. So long scenarios do not outweigh short ones, and
    seconds can be mixed with nodes.
    """

    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.design = sweep, sweep.design
        self._references = [self._reference_figures(scenario) for scenario in range(len(sweep.design.scenarios))]

    def _reference_figures(self, scenario: int) -> dict[str, float]:
        """Returns the mean of each of a scenario's figures at the start, or else at the first point that has it."""
        first, outcomes, means = self.design.scenarios[scenario].first_seed, self.sweep.outcomes, dict[str, float]()
        for point in sorted(self.sweep.points):
            keys = [RunKey(point, scenario, first + turn) for turn in self.design.tuning_rounds]
            means = means_of(outcomes[key] for key in keys if key in outcomes) | means
            if means.keys() >= self.design.weights.keys():
                break
        return means

    def score(self, runs: Runs) -> float | None:
        changes = defaultdict(list)
        for key, outcome in runs.items():
            for name in self.design.weights:
                if outcome.figures and (reference := self._references[key.scenario].get(name)) is not None:
                    # A run may lack one figure, such as the flow where nobody queued. That is no gain and no loss.
                    change = (outcome.figures.get(name, reference) - reference) / (
                        max(reference, FIGURES[name].small) or 1
                    )
                    changes[name].append(-change if FIGURES[name].more_is_better else change)
        if not changes:
            return None
        mixed = fmean([fmean(one) for one in changes.values()], [self.design.weights[name] for name in changes])
        return round(100 * (1 + mixed), 6)

    def row(self, point: int, rounds: range) -> PointScore | None:
        """Returns the point's results, or None until all its runs are done."""
        if not (runs := self.sweep.runs_of(point, rounds)):
            return None
        figures = ({} if (score := self.score(runs)) is None else {SCORE: score}) | means_of(runs.values())
        failed = sum(bool(outcome.failure) for outcome in runs.values())
        return PointScore(point, self.sweep.values_of(point), len(runs), failed, figures)

    @cached_property
    def rows(self) -> list[PointScore]:
        rows = (self.row(point, self.design.tuning_rounds) for point in sorted(self.sweep.points))
        return [row for row in rows if row is not None]

    @cached_property
    def tried(self) -> list[PointScore]:
        return [row for row in self.rows if row.point != START]

    @property
    def start(self) -> PointScore | None:
        return self.rows[0] if self.rows and self.rows[0].point == START else None

    @cached_property
    def ranking(self) -> list[PointScore]:
        """The points, best first. In a tie the earlier wins, so only a better point can beat the start."""
        return sorted(self.rows, key=lambda row: (row.failed, row.score))

    @property
    def best(self) -> PointScore | None:
        """The best point that breaks no expectation, if there is one."""
        return self.ranking[0] if self.ranking and not self.ranking[0].failed else None

    @cached_property
    def measures(self) -> list[str]:
        """The score, and each figure that some point has."""
        return [name for name in (SCORE, *FIGURES) if any(name in row.figures for row in self.rows)]

    @property
    def main_measures(self) -> list[str]:
        """The measures for a narrow table. Of the scorecard's figures, it has only those that are to be improved."""
        return [name for name in self.measures if name in (SCORE, *self.design.weights, *BASIC_FIGURES)]


def label_of(measure: str) -> str:
    return measure if measure == SCORE else FIGURES[measure].label


def rounded(number: float | None) -> str:
    if number is None or not math.isfinite(number):
        return "none"
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.1f}" if abs(number) >= 10 else f"{number:.2f}"
