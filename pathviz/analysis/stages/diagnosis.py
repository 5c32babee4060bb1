"""Diagnoses one unit: the stage that lost its motion, and the mistake behind that."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.stages.losses import Loss, Stage
from pathviz.analysis.stages.mistakes import ground, restarts, waypoints
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.analysis.stages.motion import has_velocities
from pathviz.records import NONE
from pathviz.timeline.findings import DIAGNOSED_KINDS, JAMS, Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

# Where two would explain one symptom, the earlier is the cause of the later.
_TESTS = (
    ground.old_path,
    ground.pushed_off,
    waypoints.height_offset,
    waypoints.long_step,
    restarts.new_target,
    ground.too_wide,
    waypoints.wide_turn,
)
_STAGES = {
    **dict.fromkeys((waypoints.OVERSHOOT, waypoints.HEIGHT_OFFSET), Stage.STEERING),
    ground.PUSHED_OFF: Stage.AVOIDANCE,
}
_IN_WALL = (ground.OLD_PATH, ground.PUSHED_OFF)  # the mistakes that put a unit inside a wall
_STILL_TRUE = 2.0  # seconds for which the diagnosis of a finding is kept, as a jam is reported twice a second
_LONGEST_STOP = 5.0  # seconds before a unit's gave_up, that are searched for when it was still trying


class Diagnosis(NamedTuple):
    loss: Loss | None = None
    mistake: Mistake | None = None

    @property
    def stage(self) -> Stage:
        return _STAGES.get(self.mistake.name if self.mistake else "") or (
            self.loss.stage if self.loss else Stage.UNKNOWN
        )

    @property
    def is_inferred(self) -> bool:
        return any(part.is_inferred for part in self if part)


def can_diagnose(timeline: Timeline, frame: Frame) -> bool:
    """True if another engine's trace has more than positions and goals."""
    if timeline.engine == REFERENCE_ENGINE:
        return False
    if has_velocities(timeline, frame) or timeline.setting_names:
        return True
    return bool(len(timeline.paths) or len(timeline.searches) or (frame.units["settings"] != NONE).any())


def diagnose(bodies: Bodies, frame: Frame, row: int) -> Diagnosis:
    """Returns what holds up a unit in a frame. `bodies` must have been prepared for this frame or a later one."""
    if not can_diagnose(bodies.timeline, frame):
        return Diagnosis()
    suspect = Suspect(bodies, frame, row)
    mistake = next(filter(None, (test(suspect) for test in _TESTS)), None)
    if mistake and mistake.name in (waypoints.OVERSHOOT, waypoints.HEIGHT_OFFSET):
        return Diagnosis(None, mistake)  # the mistake says all that its steering does
    return Diagnosis(suspect.loss, mistake)


def diagnose_stop(bodies: Bodies, frame: Frame, unit: int, time: float) -> Diagnosis:
    """Returns what held up a unit just before it failed, or its order ended, at about this time."""
    timeline = bodies.timeline
    if can_diagnose(timeline, frame):
        end = timeline.frames.count_until(time)
        for _, earlier in timeline.frames.backwards(timeline.frames.count_until(time - _LONGEST_STOP), end):
            if (row := int(earlier.rows_of(np.array([unit]))[0])) == NONE:
                break
            then = earlier.units[row]
            if then.state not in (State.IDLE, State.FAILED) and not np.isnan(then.goal_x):
                return diagnose(bodies, earlier, row)
    return Diagnosis()


class Diagnoser:
    """Adds the stage and the mistake to each finding, for the unit that the finding blames first."""

    def __init__(self, bodies: Bodies) -> None:
        self.frame: Frame | None = None  # the latest that the detectors have been given
        self._bodies = bodies
        self._known: dict[tuple[int, str], Diagnosis] = {}  # by unit and kind of finding
        self._known_since = -np.inf

    def __call__(self, finding: Finding) -> Finding:
        frame = self.frame
        if frame is None or finding.kind not in DIAGNOSED_KINDS or finding.mistake or not finding.units:
            return finding
        if frame.time > self._known_since + _STILL_TRUE:
            self._known, self._known_since = {}, frame.time
        if (key := (finding.units[0], finding.kind)) not in self._known:
            self._known[key] = self._diagnose(frame, finding)
        return with_diagnosis(self._bodies.timeline, finding, self._known[key])

    def _diagnose(self, frame: Frame, finding: Finding) -> Diagnosis:
        if finding.kind == "gave_up":
            return diagnose_stop(self._bodies, frame, finding.units[0], finding.time)
        if (row := int(frame.rows_of(np.array(finding.units[:1]))[0])) == NONE:
            return Diagnosis()
        found = diagnose(self._bodies, frame, row)
        if finding.kind == "in_wall":
            return Diagnosis(None, found.mistake if found.mistake and found.mistake.name in _IN_WALL else None)
        if finding.kind == "unreachable" and not (found.mistake and found.mistake.name == restarts.NEW_TARGET):
            return Diagnosis()
        return found if found.mistake or finding.kind in (*JAMS, "oscillation") else Diagnosis()


def with_diagnosis(timeline: Timeline, finding: Finding, diagnosis: Diagnosis) -> Finding:
    """Returns a finding with its diagnosis in its text."""
    (loss, mistake), text, name = diagnosis, finding.text, timeline.label(finding.units[0])
    if not (loss or mistake):
        return replace(finding, stage=Stage.PARTIAL_PATH.value) if "partial path" in text else finding
    if finding.kind in JAMS and (finding.cause in ("nothing", "traffic", "ground") or mistake):
        text = f"{name} gets no nearer its goal"  # what was guessed from its position is now known better
    if loss:
        lead = {"gave_up": "; until then it", "deadlock": f"; {name}"}.get(finding.kind, "; it")
        text += f"{'; it' if mistake else lead} {loss.phrase}"
    if mistake:
        text = f"{text}. {mistake.text.removesuffix('.')}"
        finding = replace(finding, mistake=mistake.name, setting=mistake.setting)
    return replace(finding, text=text, stage=diagnosis.stage.value, is_inferred=diagnosis.is_inferred)
