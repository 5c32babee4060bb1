"""How much work shrinking may do.

Work is counted from the size of each run, and never read from the clock, so a busy machine takes longer and gives the
same result. Its unit is a second of the machine in docs/performance.md, on which the prices below were measured.
"""

from dataclasses import dataclass

from pathviz.scenario.scenario import Scenario
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.trial_runs import TrialRun

USUAL_BUDGET = 45
_A_START, _A_TILE = 5e-3, 1e-7
_A_TICK, _A_UNIT_IN_A_TICK = 3e-4, 4e-6
_AN_ENGINE_START = 0.3  # of the user's own program


@dataclass
class WorkBudget:
    seconds: float
    spent: float = 0

    @property
    def share_spent(self) -> float:
        return self.spent / self.seconds

    def charge_for_start(self, scenario: Scenario) -> None:
        self.spent += _A_START + _A_TILE * scenario.ground.width * scenario.ground.height

    def charge_for_run(self, scenario: Scenario, run: TrialRun, rig: EngineUnderTest) -> None:
        """Our engine is stopped as soon as the fault shows. The user's plays to the end, or until its timeout."""
        played = run.timeline.end if rig.engine is None else scenario.duration
        self.spent += played * scenario.tick_rate * (_A_TICK + _A_UNIT_IN_A_TICK * len(run.timeline.roster))
        if rig.engine is not None:
            has_hung = any(breach.kind == "hang" for breach in run.breaches)
            self.spent += rig.engine.invocation.timeout if has_hung else _AN_ENGINE_START
