"""The result of a search for cures, and the judgement of one change from its runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from pathviz.analysis.score.change import TOLERANCE, gain
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.sweeps.cures.case import FaultyCase
from pathviz.sweeps.cures.trials import BROKEN
from pathviz.testing.fault_watch import WatchedRun
from pathviz.testing.parameter_values import Values
from pathviz.timeline.findings import JAMS

_SIGNIFICANCE = 0.05


class Objection(StrEnum):
    """Why a change is no cure."""

    NONE = ""
    STAYS = "stays"
    GIVES_UP = "gives_up"
    RENAMED = "renamed"
    SOME_SEEDS = "some_seeds"
    NO_GAIN = "no_gain"
    BREAKS = "breaks"


class WorseFigure(NamedTuple):
    name: str
    before: float
    after: float


@dataclass(frozen=True)
class TriedChange:
    change: Values
    objection: Objection
    fault: str = ""  # the kind of finding that it still has
    seed: int | None = None  # on which it has that
    saved: float = 0  # unit-seconds of lateness
    worse: tuple[WorseFigure, ...] = ()
    new_kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class CureAnswer:
    case: FaultyCase
    unchanged: Sequence[WatchedRun]  # by round
    tried: Sequence[TriedChange]
    runs: int

    @property
    def cures(self) -> list[TriedChange]:
        """The changes with which the fault came on no seed, by time saved. See `is_sure`."""
        cures = (one for one in self.tried if not one.objection)
        return sorted(cures, key=lambda one: (-round(one.saved), len(one.change)))

    @property
    def false_cures(self) -> list[TriedChange]:
        """The changes that look like cures on the run's own seed, if one asks only whether the finding is gone."""
        return [one for one in self.tried if one.objection not in (Objection.NONE, Objection.STAYS)]

    @property
    def faulty_seeds(self) -> int:
        return sum(bool(run.fault) for run in self.unchanged)

    @property
    def is_sure(self) -> bool:
        return rules_out_luck(self.unchanged)


def rules_out_luck(unchanged: Sequence[WatchedRun]) -> bool:
    """True if the fault comes so often with no change that a change with which it never comes is not just lucky.

    This is Fisher's exact test. It leaves out the run's own seed, which was chosen for having the fault.
    """
    seeds, faulty = len(unchanged) - 1, sum(bool(run.fault) for run in unchanged[1:])
    return faulty == seeds or math.comb(seeds, faulty) / math.comb(2 * seeds, faulty) <= _SIGNIFICANCE


def failed_change(case: FaultyCase, change: Values, fault: str, round: int) -> TriedChange:
    kind = case.finding.kind
    if fault == BROKEN:
        objection = Objection.BREAKS
    elif round:
        objection = Objection.SOME_SEEDS
    elif fault == kind or (fault in JAMS and kind in JAMS):
        objection = Objection.STAYS
    else:
        objection = Objection.GIVES_UP if fault == "gave_up" else Objection.RENAMED
    return TriedChange(change, objection, fault, case.seed_of(round))


def weighed_change(
    case: FaultyCase, change: Values, unchanged: Sequence[WatchedRun], changed: Sequence[WatchedRun]
) -> TriedChange:
    """Compares the runs of a change that had the fault on no seed with those that had no change."""
    scored = [(old, new) for old, new in zip(unchanged, changed, strict=True) if old.figures and new.figures]
    scored = [pair for pair in scored if pair[0].fault] or scored
    means = {
        name: WorseFigure(name, fmean(old for old, _ in pairs), fmean(new for _, new in pairs))
        for name in SCORE_FIGURES
        if (pairs := _pairs_of(name, scored))
    }
    worse = tuple(
        one
        for name, one in means.items()
        if gain(*one, TOLERANCE) < 0 and all(gain(name, *pair) < 0 for pair in _pairs_of(name, scored))
    )
    saved = late.before - late.after if (late := means.get("late_total")) else 0
    known = case.known_kinds.union(*(run.kinds for run in unchanged))
    new_kinds = tuple(sorted({kind for run in changed for kind in run.kinds} - known))
    is_useless = case.finding.kind in JAMS and late is not None and saved <= 0
    return TriedChange(change, Objection.NO_GAIN if is_useless else Objection.NONE, "", None, saved, worse, new_kinds)


def _pairs_of(name: str, scored: Sequence[tuple[WatchedRun, WatchedRun]]) -> list[tuple[float, float]]:
    return [(old.figures[name], new.figures[name]) for old, new in scored if name in old.figures.keys() & new.figures]
