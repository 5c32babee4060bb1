"""Tells a real change from the luck of the seeds, for many figures at once.

If nothing has changed, it makes no difference which runs are called "before" and which "after". So the runs of every
scenario are relabelled at random, many times, and each time the largest t statistic of any figure is noted. A figure's
p-value is the share of relabellings in which that largest statistic reaches the figure's own. This is Westfall and
Young's step-down permutation test. It assumes nothing about how a figure is distributed, and it bounds the chance of
even one false alarm, however many figures and scenarios there are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.records import Floats, Mask

FALSE_ALARMS = 0.05  # the accepted chance that a comparison of equal engines shows any change at all
_BATCHES, _BATCH = 10, 400  # relabellings are made in batches, to bound the memory
_ROUNDING = 1e-8
_LEAST_LABELLINGS = 50  # with fewer, even a change in every run has a p-value near FALSE_ALARMS
_LEAST_PAIRS = 8  # fewer pairs have too few labellings, so their runs are shuffled freely


class Samples(NamedTuple):
    """The figures of one scenario. The tables are indexed [run, figure], and have NaN where a run lacks the figure."""

    before: Floats
    after: Floats
    least_error: Floats  # positive, for each figure; it keeps the statistic finite when all the seeds agree
    is_paired: bool  # the same row of both tables has the same seed


def can_test(runs_before: int, runs_after: int) -> bool:
    """True if there are enough runs for the test to show a change. Four on each side are."""
    return min(runs_before, runs_after) > 1 and math.comb(runs_before + runs_after, runs_after) >= _LEAST_LABELLINGS


def p_values(scenarios: Sequence[Samples]) -> list[Floats]:
    """Returns a p-value for each figure of each scenario, which already allows for the number of figures.

    It is NaN for a figure that too few runs have.
    """
    if not scenarios:
        return []
    observed = _all_statistics(scenarios, [_true_labelling(one)[None] for one in scenarios])[0]
    is_tested = np.hstack([_has_enough_runs(one) for one in scenarios])
    rising = np.flatnonzero(is_tested)[np.argsort(observed[is_tested])]
    random, reached = np.random.default_rng(0), np.ones(len(rising))  # the same runs always get the same verdict
    for _ in range(_BATCHES):
        statistics = _all_statistics(scenarios, [_relabellings(one, random) for one in scenarios])
        largest_so_far = np.maximum.accumulate(statistics[:, rising], axis=1)
        reached += np.sum(largest_so_far >= observed[rising] * (1 - _ROUNDING), axis=0)
    adjusted = np.full(len(observed), np.nan)
    adjusted[rising[::-1]] = np.maximum.accumulate(reached[::-1]) / (1 + _BATCHES * _BATCH)
    return np.split(adjusted, np.cumsum([len(one.least_error) for one in scenarios])[:-1])


def _has_enough_runs(samples: Samples) -> Mask:
    counts = (np.sum(~np.isnan(side), axis=0).tolist() for side in (samples.before, samples.after))
    return np.array([*map(can_test, *counts)])


def _uses_pairs(samples: Samples) -> bool:
    return samples.is_paired and len(samples.before) >= _LEAST_PAIRS


def _true_labelling(samples: Samples) -> Mask:
    return np.arange(len(samples.before) + len(samples.after)) >= len(samples.before)


def _relabellings(samples: Samples, random: np.random.Generator) -> Mask:
    """Returns which runs are called "after", indexed [labelling, run]."""
    if _uses_pairs(samples):
        is_swapped = random.random((_BATCH, len(samples.before))) < 0.5
        return np.hstack([is_swapped, ~is_swapped])
    return random.permuted(np.tile(_true_labelling(samples), (_BATCH, 1)), axis=1)


def _all_statistics(scenarios: Sequence[Samples], labellings: Sequence[Mask]) -> Floats:
    """Returns the statistics side by side. It breaks ties, or scenarios that change alike would hide each other."""
    tables = enumerate(map(_statistics, scenarios, labellings))
    return np.hstack([table * (1 + 10 * _ROUNDING * number) for number, table in tables])


def _statistics(samples: Samples, is_after: Mask) -> Floats:
    """Returns the size of the t statistic, indexed [labelling, figure]."""
    values = np.vstack([samples.before, samples.after])
    before, after = (_mean_and_its_variance(side.astype(float), values) for side in (~is_after, is_after))
    variance = before[1] + after[1]
    if _uses_pairs(samples):
        signs, changes = np.where(is_after[:, : len(samples.before)], -1.0, 1.0), samples.after - samples.before
        variance = np.where(np.isnan(changes).any(axis=0), variance, _mean_and_its_variance(signs, changes)[1])
    return np.nan_to_num(np.abs(after[0] - before[0]) / np.sqrt(variance + samples.least_error**2))


def _mean_and_its_variance(weights: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Averages each column, leaving out NaN. A row's weight is 1, -1 to negate it, or 0 to leave it out."""
    known, used = np.nan_to_num(values), np.abs(weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        counts = used @ ~np.isnan(values)
        means = weights @ known / counts
        return means, np.maximum(used @ known**2 / counts - means**2, 0) / (counts - 1)
