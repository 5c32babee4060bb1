"""Whether a cut-down scenario still has the fault, and for the same reason."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from pathviz.analysis.expectations.judge import Judge
from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.findings.detector_runner import LOOK_EVERY, DetectorRunner
from pathviz.analysis.ground.distance_fields import Destination, DistanceFields
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.testing.breaches import FATAL, Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.scenario_parts import ScenarioParts
from pathviz.testing.shrinking.trial_runs import TrialRun, trial_run_of
from pathviz.testing.shrinking.work_budget import WorkBudget
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point

_SAME_PLACE = 6  # tiles
_LONG_ENOUGH = 30  # seconds; a jam that never cleared must last this long, or as long as it did


@dataclass(eq=False)
class Reproduction:
    """A run that has the fault."""

    sketch: ScenarioParts
    finding: Finding | None = None
    frames: list[Frame] = field(default_factory=list)  # one a second, and the last
    lasts: float = 0  # at the least

    @property
    def seconds(self) -> float:
        return max(self.frames[-1].time, self.lasts)


@dataclass(frozen=True)
class Fault:
    """A finding, an expectation that failed, or a breach."""

    finding: Finding | None
    rule: Expectation | None
    rules: Rules
    is_walled_in: bool
    rig: EngineUnderTest = field(default_factory=EngineUnderTest)
    breach: Breach | None = None
    crowd: tuple[Point, ...] = ()  # where the units of a jam stood
    has_cleared: bool = False  # by itself, so how long it lasted was chance

    @property
    def expectation(self) -> Expectation:
        """What a test for it expects."""
        return self.rule or Expectation("no_finding", "", "", finding=self.finding.kind if self.finding else "")

    def shown_by(self, sketch: ScenarioParts, seconds: float, budget: WorkBudget) -> Reproduction | None:
        """Runs the sketch for at most so many seconds, and charges the budget. Returns None if it lacks the fault."""
        scenario = replace(sketch.scenario, duration=seconds, expectations=(self.rule,) if self.rule else ())
        with trial_run_of(scenario, self.rig, self.rules) as run:
            budget.charge_for_start(scenario)
            if run is None:
                return None
            showing = self._watch(sketch, scenario, run) if self.breach is None else self._sit_out(sketch, seconds, run)
            budget.charge_for_run(scenario, run, self.rig)
            return showing

    def _sit_out(self, sketch: ScenarioParts, seconds: float, run: TrialRun) -> Reproduction | None:
        """The run keeps its length, since the trace of one that crashed may not say how far it got."""
        frames = [*deque(run.frames(), maxlen=1)]
        is_shown = any(self.breach and one.kind == self.breach.kind for one in run.breaches)
        return Reproduction(sketch, None, frames, seconds) if is_shown else None

    def _watch(self, sketch: ScenarioParts, scenario: Scenario, run: TrialRun) -> Reproduction | None:
        showing, watcher = (
            Reproduction(sketch),
            (Judge(scenario, run.timeline, self.rules) if self.rule else DetectorRunner(run.timeline, self.rules)),
        )
        for frame in run.frames():
            watcher.observe(frame)
            if not showing.frames or frame.time >= showing.seconds + 1 - 1e-6:
                showing.frames.append(frame)
                showing.finding = self._match(sketch, watcher.findings) if isinstance(watcher, DetectorRunner) else None
            if showing.finding:
                break
        showing.frames.append(run.timeline.last)
        if isinstance(watcher, Judge):
            units = members(run.timeline, self.expectation.group)
            [verdict] = watcher.verdicts()
            is_shown = bool(units) and verdict.is_tested and not verdict.holds
        else:
            showing.finding = showing.finding or self._match(sketch, watcher.finish())
            units, is_shown = showing.finding.units[:2] if showing.finding else (), showing.finding is not None
        is_sound = not any(one.kind in FATAL for one in run.breaches)
        is_same = is_shown and is_sound and is_walled_in(run.timeline, showing.frames, units) == self.is_walled_in
        return showing if is_same else None

    def _match(self, sketch: ScenarioParts, findings: list[Finding]) -> Finding | None:
        wanted = self.finding
        assert wanted is not None
        is_lasting = wanted.kind in JAMS and not self.has_cleared
        lasts = min(wanted.end - wanted.time - 2 * LOOK_EVERY, _LONG_ENOUGH) if is_lasting else 0
        # A crowd wedges behind a pair that meets head on, so that pair is the same fault.
        causes = {wanted.cause, "head on"} if wanted.kind == "deadlock" else {wanted.cause}
        places = np.subtract([wanted.at, *self.crowd], sketch.corner)
        for one in findings:
            is_there = np.hypot(*(places - one.at).T).min() <= _SAME_PLACE
            if one.kind == wanted.kind and one.cause in causes and is_there and one.end - one.time >= lasts:
                return one
        return None


def members(timeline: Timeline, group: str) -> tuple[int, ...]:
    return tuple(unit for unit, info in enumerate(timeline.roster) if info.group == group)


def crowd_of(timeline: Timeline, finding: Finding, time: float) -> tuple[Point, ...]:
    """The places of a jam's units that were still stuck then. Its heart moves about among them."""
    frames = timeline.at(time - 5), timeline.at(time)
    rows = np.array([frame.rows_of(np.array(finding.units if finding.kind in JAMS else (), int)) for frame in frames])
    before, after = (
        frame.positions[some] for frame, some in zip(frames, rows[:, (rows != NONE).all(axis=0)], strict=True)
    )
    return tuple((x, y) for x, y in after[np.hypot(*(after - before).T) < 1].tolist())


def is_walled_in(timeline: Timeline, frames: list[Frame], units: tuple[int, ...]) -> bool:
    """Whether any of them had no way to the last goal that it was seen to have."""
    navigator = DistanceFields()
    for unit in units:
        sightings = ((frame, frame.unit(unit)) for frame in reversed(frames))
        last = next(
            ((f, row) for f, row in sightings if row is not None and row.target == NONE and row.goal_x == row.goal_x),
            None,
        )
        if last is not None:
            (frame, row), info = last, timeline.roster[unit]
            to = Destination(
                row.goal_x, row.goal_y, float(np.nan_to_num(row.goal_range)), info.radius, walls_of(info, frame.ground)
            )
            if np.isinf(navigator.field(frame.ground, to).distances(np.array([[row.x, row.y]]))[0]):
                return True
    return False
