"""The limit on the work that shrinking may do.

Work is counted from the size of each run, and never read from the clock, so a busy machine takes longer and gives the
same result. Its unit is about a second of the machine in docs/performance.md: the prices below were fitted there, to
jams of 2 to 100 units.
"""

from dataclasses import dataclass

from pathviz.scenario.scenario import Scenario
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.trial_runs import TrialRun

DEFAULT_BUDGET = 45
REPEATED_BUDGET = 300  # the default for an engine that is not deterministic, since each try is then several runs
_PER_START, _PER_TILE = 0.04, 1e-7
_PER_TICK, _PER_UNIT_TICK = 3e-4, 1.5e-5
_PER_EXTERNAL_RUN = 0.3  # to start the user's program


@dataclass
class WorkBudget:
    seconds: float
    spent: float = 0

    @property
    def share_spent(self) -> float:
        return self.spent / self.seconds

    def charge_for_start(self, scenario: Scenario) -> None:
        self.spent += _PER_START + _PER_TILE * scenario.ground.width * scenario.ground.height

    def charge_for_run(self, scenario: Scenario, run: TrialRun, under_test: EngineUnderTest) -> None:
        """Adds a run's cost. The reference engine stops at the fault; an external one plays to its end or timeout."""
        played = run.timeline.end if under_test.engine is None else scenario.duration
        self.spent += played * scenario.tick_rate * (_PER_TICK + _PER_UNIT_TICK * len(run.timeline.roster))
        if under_test.engine is not None:
            has_hung = any(breach.kind == "hang" for breach in run.breaches)
            self.spent += under_test.engine.invocation.timeout if has_hung else _PER_EXTERNAL_RUN
