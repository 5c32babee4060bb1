"""Checks whether a search's best point is still better on held-out seeds, which were not used to choose it."""

from typing import NamedTuple

import numpy as np

from pathviz.records import Floats
from pathviz.sweeps.design import START
from pathviz.sweeps.scores import PointScore, Scores

LEAST_SEEDS = 5  # with fewer, even a gain on every seed has a p-value above 5%
_SIGNIFICANCE = 0.05
_MOST_BITS = 14  # with more seeds than this, the permutations are sampled


class Confirmation(NamedTuple):
    start: PointScore
    best: PointScore
    pairs: list[tuple[float, float]]  # the start's score and the winner's, on each seed
    is_confirmed: bool
    text: str


def p_value_of(gains: Floats) -> float:
    """Returns the probability of so large a mean gain by chance alone, from a paired permutation test."""
    if len(gains) <= _MOST_BITS:
        flips = np.arange(2 ** len(gains))[:, None] >> np.arange(len(gains)) & 1
    else:
        flips = np.random.default_rng(0).integers(0, 2, (2**_MOST_BITS, len(gains)), np.int8)
        flips[0] = 0
    return float(np.mean(flips @ gains <= 1e-9))


def confirm_best(scores: Scores) -> Confirmation | None:
    """Returns the check of the best point, or None if there is nothing to check or its runs are not done."""
    if not scores.design.is_search or scores.best is None or scores.best.point == START:
        return None
    rounds, points = scores.design.checking_rounds, (START, scores.best.point)
    start, best = (scores.row(point, rounds) for point in points)
    if start is None or best is None:
        return None
    each = ([scores.score(scores.sweep.runs_of(point, range(turn, turn + 1))) for point in points] for turn in rounds)
    pairs = [(before, after) for before, after in each if before is not None and after is not None]
    return Confirmation(start, best, pairs, *_verdict(scores, start, best, pairs))


def _verdict(scores: Scores, start: PointScore, best: PointScore, pairs: list[tuple[float, float]]) -> tuple[bool, str]:
    seeds = f"on {scores.design.check_seeds} held-out seeds"
    if best.failed:
        broken = f"{best.failed} of {best.runs} runs with these values break an expectation"
        return False, f"Not confirmed: {seeds}, {broken}. With the starting values, {start.failed} do."
    if _ignores_seeds(scores, start.point) and _ignores_seeds(scores, best.point):
        return False, "Not confirmed: every seed gives the same figures, so the held-out seeds check nothing."
    gains = np.array([before - after for before, after in pairs], float)
    p_value = p_value_of(gains)
    change = f"the score goes from {start.score:.1f} to {best.score:.1f}" if pairs else "the start has no score"
    wins = f", and is better on {np.count_nonzero(gains > 0)} of them (p = {p_value:.2g})"
    evidence = change + wins if pairs else change
    repair = f"The starting values break an expectation in {start.failed} of {start.runs} runs, and these in none"
    if p_value <= _SIGNIFICANCE:
        return True, f"Confirmed: {seeds}, {evidence}." + (f" {repair}." if start.failed else "")
    if start.failed and scores.start is not None and scores.start.failed:
        return True, f"Confirmed as a repair only: {seeds}, {evidence}, which shows no gain. {repair}."
    return False, f"Not confirmed: {seeds}, {evidence}. The gain may be luck of the seeds that were tuned on."


def _ignores_seeds(scores: Scores, point: int) -> bool:
    runs = scores.sweep.runs_of(point, range(scores.design.checking_rounds.stop))
    distinct = {(key.scenario, *outcome.figures.values()) for key, outcome in runs.items()}
    return len(distinct) == len({key.scenario for key in runs})
