"""Checks whether a reduced scenario still has the fault, and for the same reason."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from pathviz.analysis.expectations.judge import Judge
from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.ground.distance_fields import DistanceFields, surface_of
from pathviz.analysis.ground.surface import Destination
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.testing.breaches import FATAL_KINDS, Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.scenario_parts import ScenarioParts
from pathviz.testing.shrinking.trial_runs import TrialRun, trial_run_of
from pathviz.testing.shrinking.work_budget import WorkBudget
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.jam_states import CHECK_INTERVAL
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point

_SAME_PLACE = 6  # tiles
_LASTING_JAM_SECONDS = 30  # a jam that never cleared must last this long, or as long as the original did


@dataclass(eq=False)
class Reproduction:
    """A run that has the fault."""

    parts: ScenarioParts
    finding: Finding | None = None
    frames: list[Frame] = field(default_factory=list)  # one per second, and the last
    least_seconds: float = 0
    duration: float = 0  # for which it was allowed to run

    @property
    def seconds(self) -> float:
        return max(self.frames[-1].time, self.least_seconds)


@dataclass(frozen=True)
class Fault:
    """The fault to keep while shrinking: a finding, a failed expectation or a breach."""

    finding: Finding | None
    rule: Expectation | None
    rules: Rules
    is_walled_in: bool  # its units had no path to their goals
    under_test: EngineUnderTest = field(default_factory=EngineUnderTest)
    breach: Breach | None = None
    jam_positions: tuple[Point, ...] = ()  # where the units of a jam stood
    has_cleared: bool = False  # the jam ended by itself, so its duration was chance

    @property
    def expectation(self) -> Expectation:
        """The expectation that a test for this fault should have."""
        return self.rule or Expectation("no_finding", "", "", finding=self.finding.kind if self.finding else "")

    def reproduce(self, parts: ScenarioParts, seconds: float, budget: WorkBudget) -> Reproduction | None:
        """Runs the scenario for at most `seconds`, and charges the budget. Returns None if it lacks the fault."""
        scenario = replace(parts.scenario, duration=seconds, expectations=(self.rule,) if self.rule else ())
        with trial_run_of(scenario, self.under_test, self.rules) as run:
            budget.charge_for_start(scenario)
            if run is None:
                return None
            if self.breach is None:
                reproduction = self._look_for_fault(parts, scenario, run)
            else:
                reproduction = self._look_for_breach(parts, seconds, run)
            budget.charge_for_run(scenario, run, self.under_test)
            return reproduction and replace(reproduction, duration=seconds)

    def _look_for_breach(self, parts: ScenarioParts, seconds: float, run: TrialRun) -> Reproduction | None:
        """Plays the whole run. Its duration is kept, since the trace of a crashed run may not show how far it got."""
        frames = [*deque(run.frames(), maxlen=1)]
        has_fault = any(self.breach and one.kind == self.breach.kind for one in run.breaches)
        return Reproduction(parts, None, frames, seconds) if has_fault else None

    def _look_for_fault(self, parts: ScenarioParts, scenario: Scenario, run: TrialRun) -> Reproduction | None:
        reproduction = Reproduction(parts)
        watcher = Judge(scenario, run.timeline, self.rules) if self.rule else DetectorRunner(run.timeline, self.rules)
        for frame in run.frames():
            watcher.observe(frame)
            if not reproduction.frames or frame.time >= reproduction.seconds + 1 - 1e-6:
                reproduction.frames.append(frame)
                if isinstance(watcher, DetectorRunner):
                    reproduction.finding = self._matching_finding(parts, watcher.findings)
            if reproduction.finding:
                break
        reproduction.frames.append(run.timeline.last)
        if isinstance(watcher, Judge):
            units = units_in_group(run.timeline, self.expectation.group)
            [verdict] = watcher.verdicts()
            has_fault = verdict.is_tested and bool(verdict.units)  # it has none if a group was cut away
        else:
            reproduction.finding = reproduction.finding or self._matching_finding(parts, watcher.finish())
            units = reproduction.finding.units[:2] if reproduction.finding else ()
            has_fault = reproduction.finding is not None
        is_valid_run = not any(one.kind in FATAL_KINDS for one in run.breaches)
        if not (has_fault and is_valid_run):
            return None
        return reproduction if is_walled_in(run.timeline, reproduction.frames, units) == self.is_walled_in else None

    def _matching_finding(self, parts: ScenarioParts, findings: list[Finding]) -> Finding | None:
        wanted = self.finding
        assert wanted is not None
        is_lasting = wanted.kind in JAMS and not self.has_cleared
        least_seconds = min(wanted.end - wanted.time - 2 * CHECK_INTERVAL, _LASTING_JAM_SECONDS) if is_lasting else 0
        # A deadlocked crowd starts with a pair that meets head on, so that pair counts as the same fault.
        causes = {wanted.cause, "head on"} if wanted.kind == "deadlock" else {wanted.cause}
        places = np.subtract([wanted.at, *self.jam_positions], parts.origin)
        for one in findings:
            is_there = np.hypot(*(places - one.at).T).min() <= _SAME_PLACE
            if one.kind == wanted.kind and one.cause in causes and is_there and one.end - one.time >= least_seconds:
                return one
        return None


def units_in_group(timeline: Timeline, group: str) -> tuple[int, ...]:
    return tuple(unit for unit, info in enumerate(timeline.roster) if info.group == group)


def stuck_positions(timeline: Timeline, finding: Finding, time: float) -> tuple[Point, ...]:
    """Returns the positions of a jam's units that are still stuck at `time`. The jam's centre moves among them."""
    frames = timeline.at(time - 5), timeline.at(time)
    rows = np.array([frame.rows_of(np.array(finding.units if finding.kind in JAMS else (), int)) for frame in frames])
    in_both = rows[:, (rows != NONE).all(axis=0)]
    before, after = (frame.positions[some] for frame, some in zip(frames, in_both, strict=True))
    return tuple((x, y) for x, y in after[np.hypot(*(after - before).T) < 1].tolist())


def is_walled_in(timeline: Timeline, frames: list[Frame], units: tuple[int, ...]) -> bool:
    """True if any of the units has no path to the last goal that the frames give it."""
    distance_fields = DistanceFields()
    for unit in units:
        rows = ((frame, frame.unit(unit)) for frame in reversed(frames))
        with_goal = ((f, row) for f, row in rows if row is not None and row.target == NONE and not np.isnan(row.goal_x))
        last = next(with_goal, None)
        if last is not None:
            (frame, row), info = last, timeline.roster[unit]
            goal_range = float(np.nan_to_num(row.goal_range))
            to = Destination(row.goal_x, row.goal_y, goal_range, info.radius, walls_of(info, frame.ground))
            if np.isinf(distance_fields.field(surface_of(frame), to).distances(np.array([[row.x, row.y]]))[0]):
                return True
    return False
