"""Decides whether a scenario has the fault. An engine that is not deterministic gets several runs."""

import math

from pathviz.testing.shrinking.reproduction import Fault, Reproduction
from pathviz.testing.shrinking.scenario_parts import ScenarioParts
from pathviz.testing.shrinking.work_budget import WorkBudget

SAMPLE_RUNS = 10  # from which the rate of a fault is estimated
_HITS = 2  # a cut must show the fault this often, so that one lucky run does not lead to a case that seldom fails
_EXPECTED_HITS = 4  # a cut gets enough runs for this many, so 9 in 10 of those that keep the fault's rate are kept
_MOST_RUNS = 20


class Trials:
    """Runs scenarios that may have the fault."""

    def __init__(self, fault: Fault, is_deterministic: bool) -> None:
        self._fault, self.is_deterministic = fault, is_deterministic
        self._runs = _MOST_RUNS

    def sample(self, parts: ScenarioParts, seconds: float) -> list[Reproduction]:
        """Returns those of `SAMPLE_RUNS` runs that have the fault, or of one run of a deterministic engine.

        Their number sets how many runs each later cut gets. They are not charged to the budget.
        """
        runs, free = 1 if self.is_deterministic else SAMPLE_RUNS, WorkBudget(math.inf)
        hits = [*filter(None, (self._fault.reproduce(parts, seconds, free) for _ in range(runs)))]
        self._runs = min(math.ceil(_EXPECTED_HITS * runs / max(len(hits), 1)), _MOST_RUNS)
        return hits

    def reproduce(self, parts: ScenarioParts, seconds: float, budget: WorkBudget) -> Reproduction | None:
        """Returns a run that has the fault, if enough runs have it. Of several, it is the one that needs longest."""
        if self.is_deterministic:
            return self._fault.reproduce(parts, seconds, budget)
        hits: list[Reproduction] = []
        for runs_left in range(self._runs, 0, -1):
            if len(hits) + runs_left < _HITS or budget.share_spent >= 1:
                break
            hits += filter(None, [self._fault.reproduce(parts, seconds, budget)])
            if len(hits) == _HITS:
                return max(hits, key=lambda one: one.seconds)
        return None
