"""Diagnoses one unit: the stage that lost its motion, and the mistake behind that."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.stages.losses import AFTER_STEERING, Loss, Stage
from pathviz.analysis.stages.mistakes import ground, restarts, waypoints
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.analysis.stages.motion import has_velocities
from pathviz.records import NONE
from pathviz.timeline.findings import DIAGNOSED_KINDS, JAMS, Finding
from pathviz.timeline.frames import EventKind, Frame, State
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

# Where two would explain one symptom, the earlier is the cause of the later.
_TESTS = (
    ground.old_path,
    ground.pushed_off,
    waypoints.height_offset,
    waypoints.long_step,
    ground.too_wide,
    restarts.new_target,
    waypoints.wide_turn,
)
_STAGES = {
    **dict.fromkeys((waypoints.OVERSHOOT, waypoints.HEIGHT_OFFSET), Stage.STEERING),
    ground.PUSHED_OFF: Stage.AVOIDANCE,
}
# Findings of these kinds say enough of the stage, and only these mistakes explain them.
_ONLY_MISTAKES = {
    "in_wall": (ground.OLD_PATH, ground.PUSHED_OFF),
    "unreachable": (ground.OLD_PATH, restarts.NEW_TARGET),
}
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
    """True if another engine's trace has more than positions and the odd order."""
    if timeline.engine == REFERENCE_ENGINE:
        return False
    if has_velocities(timeline, frame) or timeline.setting_names:
        return True
    if len(timeline.paths) or len(timeline.searches) or EventKind.ORDER in frame.events["kind"].tobytes():
        return True
    return bool((frame.units["settings"] != NONE).any())


def diagnose(bodies: Bodies, frame: Frame, row: int, is_in_storm: bool = False) -> Diagnosis:
    """Returns what holds up a unit in a frame. `bodies` must have been prepared for this frame or a later one."""
    if not can_diagnose(bodies.timeline, frame):
        return Diagnosis()
    suspect = Suspect(bodies, frame, row, is_in_storm)
    mistake = next(filter(None, (test(suspect) for test in _TESTS)), None)
    if mistake and mistake.name in (waypoints.OVERSHOOT, waypoints.HEIGHT_OFFSET):
        return Diagnosis(None, mistake)  # the mistake says all that its steering does
    if mistake and mistake.name == restarts.NEW_TARGET and suspect.loss and suspect.loss.stage in AFTER_STEERING:
        return Diagnosis(None, mistake)  # restarts do not cause such a loss
    loss = suspect.loss
    if loss and loss.obstacle and not mistake and suspect.unit.waypoint > 0 and ground.is_led_into_wall(suspect):
        loss = loss._replace(phrase=f"{loss.phrase}, and its path leads through that")
    return Diagnosis(loss, mistake)


def diagnose_stop(bodies: Bodies, frame: Frame, unit: int, time: float) -> Diagnosis:
    """Returns what held up a unit just before it failed, or its order ended, at about this time."""
    frames, goal = bodies.timeline.frames, None
    if not can_diagnose(bodies.timeline, frame):
        return Diagnosis()
    for _, earlier in frames.backwards(frames.count_until(time - _LONGEST_STOP), frames.count_until(time)):
        if (row := int(earlier.rows_of(np.array([unit]))[0])) == NONE:
            break
        if np.isnan((then := earlier.units[row]).goal_x):
            continue
        if (goal := goal or (then.goal_x, then.goal_y)) != (then.goal_x, then.goal_y):
            break
        if then.state not in (State.IDLE, State.FAILED):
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
        found = diagnose(self._bodies, frame, row, is_in_storm=finding.kind == "repath_storm")
        if finding.kind in _ONLY_MISTAKES:
            has_no_path = finding.kind == "unreachable" and found.stage is Stage.NO_PATH
            is_its_cause = found.mistake is not None and found.mistake.name in _ONLY_MISTAKES[finding.kind]
            return Diagnosis(found.loss if has_no_path else None, found.mistake if is_its_cause else None)
        is_explained = found.mistake or finding.kind in (*JAMS, "oscillation") or found.stage is Stage.NO_PATH
        return found if is_explained else Diagnosis()


def with_diagnosis(timeline: Timeline, finding: Finding, diagnosis: Diagnosis) -> Finding:
    """Returns a finding with its diagnosis in its text."""
    (loss, mistake), text, name = diagnosis, finding.text, timeline.label(finding.units[0])
    if not (loss or mistake):
        return finding
    if finding.kind in JAMS and (mistake or (loss and _replaces_guess(finding, loss))):
        text = f"{name} gets no nearer its goal"
        finding = replace(finding, blamed=(finding.units[0], *(loss.units[:1] if loss else ())))
    if loss and finding.kind == "gave_up":
        text += f". Just before that: it {loss.phrase}"
    elif loss:
        names_no_other = text.startswith(f"{name} ") and " #" not in text
        text += f"; {'it' if names_no_other else name} {loss.phrase}"
    if loss and loss.engine_says and loss.engine_says not in text:
        text += f"; its engine says: {loss.engine_says}"
    if mistake:
        text = f"{text}. {mistake.text.removesuffix('.')}"
        finding = replace(finding, mistake=mistake.name, setting=mistake.setting)
    return replace(finding, text=text, stage=diagnosis.stage.value or finding.stage, is_inferred=diagnosis.is_inferred)


def _replaces_guess(jam: Finding, loss: Loss) -> bool:
    """True if the loss says better what the jam's text guessed from positions."""
    return jam.cause in ("nothing", "traffic", "ground") or (jam.cause == "standing unit" and not loss.units)
