"""Compares the scores of two sets of runs, figure by figure.

A change counts if it is both real and large enough to matter. With enough runs, `significance.py` decides whether it
is real. With too few, only its size can, so the bar is much higher.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from pathviz.analysis.score.change import TOLERANCE, UNTESTED_TOLERANCE, gain
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.records import Floats, Mask
from pathviz.testing.scoring.pairing import RunPair, RunPairing, pair_runs
from pathviz.testing.scoring.runs import RunSet, ScoredRun
from pathviz.testing.scoring.significance import FALSE_ALARMS, Samples, can_test, p_values

_LEAST_ERROR = 0.01  # of a figure's size
# How far apart two seeds of a small crowd often are. These stand in for the spread where there are too few runs.
_USUAL_LUCK = {"arrived": 0.1, "stalled": 0.1, "extra_distance": 0.1, "flow": 0.1}
_USUAL_LUCK |= {"late_median": 3, "late_p95": 4, "late_worst": 8}
_USUAL_LUCK_PER_UNIT = {"hard_stops": 1.5, "reversals": 2.5, "late_total": 3}
# A crowd that moves well may be a denser one, so density fails a comparison only if the user asks.
WATCHED = [name for name in SCORE_FIGURES if name != "peak_density"]


class Judgement(StrEnum):
    """What became of a figure. The most important comes first."""

    MISSING = "missing"  # it can no longer be measured, or in fewer runs
    WORSE = "worse"
    BETTER = "better"
    NEW = "new"
    NO_QUEUE = "no_queue"  # there is no flow to measure, because nobody waits any more
    UNCLEAR = "unclear"  # it would matter, but it may be the luck of the seeds
    SAME = "same"


class Evidence(StrEnum):
    """How a scenario's changes are told from the luck of the seeds."""

    TESTED = "tested"
    EXACT = "exact"  # every run on a side gives the same figures, so there is no luck
    SIZE_ONLY = "size_only"


@dataclass(frozen=True, eq=False)
class FigureChange:
    figure: str
    before: Floats  # the values of the runs that have the figure
    after: Floats
    judgement: Judgement
    p_value: float | None


@dataclass(frozen=True)
class ScenarioChange:
    pair: RunPair
    evidence: Evidence
    figures: list[FigureChange]


@dataclass(frozen=True)
class ScoreComparison:
    before: RunSet
    after: RunSet
    pairing: RunPairing
    scenarios: list[ScenarioChange]
    tolerance: float | None  # if the user gave one
    watched: Collection[str]  # the figures whose regressions fail the comparison

    @property
    def regressions(self) -> list[tuple[ScenarioChange, FigureChange]]:
        changes = ((scenario, change) for scenario in self.scenarios for change in scenario.figures)
        bad = Judgement.WORSE, Judgement.MISSING
        return [(one, change) for one, change in changes if change.judgement in bad and change.figure in self.watched]

    @property
    def failures(self) -> list[str]:
        """A sentence for each run that could not be compared."""
        failures = [*self.before.failures, *self.after.failures, *self.pairing.missing]
        return failures if any(one.figures for one in self.scenarios) else [*failures, "No figure could be compared."]

    @property
    def passed(self) -> bool:
        return not self.regressions and not self.failures


def compare_scores(
    before: RunSet, after: RunSet, tolerance: float | None = None, watched: Collection[str] = WATCHED
) -> ScoreComparison:
    pairing = pair_runs(before, after)
    samples = [_samples_of(pair) for pair in pairing.pairs]
    evidence = [_evidence_in(one) for one in samples]
    tested = iter(p_values([one for one, kind in zip(samples, evidence, strict=True) if kind == Evidence.TESTED]))
    scenarios = [
        _scenario_change(pair, one, kind, next(tested) if kind == Evidence.TESTED else None, tolerance)
        for pair, one, kind in zip(pairing.pairs, samples, evidence, strict=True)
    ]
    return ScoreComparison(before, after, pairing, scenarios, tolerance, watched)


def table_of(runs: Sequence[ScoredRun]) -> Floats:
    """Returns the figures, indexed [run, figure], with NaN where a run lacks one."""
    return np.array([[run.figures.get(name, np.nan) for name in SCORE_FIGURES] for run in runs], float)


def _presence(runs: Sequence[ScoredRun]) -> Mask:
    return np.array(
        [[name in run.figures or (name == "flow" and run.has_no_queue) for name in SCORE_FIGURES] for run in runs]
    )


def _samples_of(pair: RunPair) -> Samples:
    """Returns a column for each figure, and then for each a column that is 0 where a run lacks it and else 1."""
    before, after = (np.hstack([table_of(runs), _presence(runs)]) for runs in (pair.before, pair.after))
    smalls = [figure.small for figure in SCORE_FIGURES.values()] + [1.0] * len(SCORE_FIGURES)
    sizes = np.maximum(np.nan_to_num(np.abs(np.vstack([before, after]))).mean(axis=0), smalls)
    return Samples(before, after, _LEAST_ERROR * np.where(sizes > 0, sizes, 1), pair.has_same_seeds)


def _evidence_in(samples: Samples) -> Evidence:
    sides = samples.before, samples.after
    if all(len(side) > 1 and np.allclose(side, side[0], atol=0, equal_nan=True) for side in sides):
        return Evidence.EXACT
    return Evidence.TESTED if can_test(len(samples.before), len(samples.after)) else Evidence.SIZE_ONLY


def _scenario_change(
    pair: RunPair, samples: Samples, evidence: Evidence, p: Floats | None, tolerance: float | None
) -> ScenarioChange:
    changes, units = [], pair.before[0].setup.units
    for column, name in enumerate(SCORE_FIGURES):
        before, after = (side[~np.isnan(side[:, column]), column] for side in (samples.before, samples.after))
        if not len(before) and not len(after):
            continue
        p_value = None if p is None or np.isnan(p[column]) else float(p[column])
        if p_value is not None:
            is_real = p_value <= FALSE_ALARMS
        else:
            is_real = evidence == Evidence.EXACT or _is_too_large_for_luck(name, before, after, units, tolerance)
        judgement = _judge_values(name, before, after, is_real, tolerance)
        presence = column + len(SCORE_FIGURES)
        had, has = samples.before[:, presence].mean(), samples.after[:, presence].mean()
        if has < had:
            if (had, has) == (1, 0) or (p is not None and p[presence] <= FALSE_ALARMS):
                judgement = Judgement.MISSING
            elif judgement != Judgement.WORSE:
                judgement = Judgement.UNCLEAR
        elif not len(after):
            judgement = Judgement.NO_QUEUE
        changes.append(FigureChange(name, before, after, judgement, p_value))
    return ScenarioChange(pair, evidence, changes)


def _is_too_large_for_luck(name: str, before: Floats, after: Floats, units: int, tolerance: float | None) -> bool:
    """True if even the nearest runs of the two sides are far apart. A tolerance that the user gives says how far."""
    if not len(before) or not len(after):
        return False
    nearest = (before.max(), after.min()) if after.mean() > before.mean() else (after.max(), before.min())
    gap, runs = nearest[1] - nearest[0], min(len(before), len(after))
    if tolerance is not None:
        return bool(gap > 0 and gain(name, *nearest, tolerance))
    luck = _USUAL_LUCK.get(name, _USUAL_LUCK_PER_UNIT.get(name, 0) * units) if units > 1 else 0  # one is no crowd
    return bool(gap > luck / runs and gain(name, *nearest, UNTESTED_TOLERANCE / runs))


def _judge_values(name: str, before: Floats, after: Floats, is_real: bool, tolerance: float | None) -> Judgement:
    if not len(before) or not len(after):
        return Judgement.NEW if len(after) else Judgement.UNCLEAR
    if not (direction := gain(name, before.mean(), after.mean(), TOLERANCE if tolerance is None else tolerance)):
        return Judgement.SAME
    if not is_real:
        return Judgement.UNCLEAR
    return Judgement.BETTER if direction > 0 else Judgement.WORSE
