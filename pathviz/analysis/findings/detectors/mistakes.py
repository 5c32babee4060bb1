"""The detector for the usual mistakes, where their symptoms are too short or too wide for the other detectors.

A unit may orbit a waypoint in a loop that passes for progress, or push at a new wall for less than its patience. So a
unit that lingers is diagnosed, and is reported if a mistake explains that.
"""

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.stages.diagnosis import Diagnosis, can_diagnose, diagnose, with_diagnosis
from pathviz.analysis.stages.losses import Stage
from pathviz.analysis.stages.mistakes.ground import PUSHED_OFF
from pathviz.analysis.stages.mistakes.waypoints import OVERSHOOT
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import Mask, Record, Table
from pathviz.timeline.frames import State

_LINGERING = 3.0  # seconds for which a unit stays in one place
_PLACE_RADII, _PLACE_SECONDS = 3, 0.75  # that place's reach: these radii, and this long at the unit's top speed
_CIRCLING = 2 * np.pi  # a unit that has turned this far also lingers, however wide its circle
_CREEPING = 0.05  # of its top speed, below which a unit has no heading
_AGAIN = 3.0  # seconds until a unit with a mistake is diagnosed again
_MOST_A_CHECK = 16  # units to diagnose; the others wait, so that a large jam stays quick


class _Lingering(Record):
    is_known: int
    x: float  # where it has been since the time `since`
    y: float
    since: float
    turned: float  # the angle through which its velocity has turned while it has had this waypoint
    heading: float
    waypoint: int
    due_at: float  # the time of its next diagnosis


def _note_turning(now: Situation, units: Table[_Lingering], starts_again: Mask) -> Mask:
    """Adds the latest turns, and returns True for the units that have turned round and round for one waypoint."""
    is_moving = now.paces > _CREEPING
    headings = np.where(is_moving, np.arctan2(now.velocities[:, 1], now.velocities[:, 0]), units["heading"])
    units["turned"] += np.abs((headings - units["heading"] + np.pi) % (2 * np.pi) - np.pi)
    units["turned"][starts_again | (units["waypoint"] != now.units["waypoint"])] = 0
    units["heading"], units["waypoint"] = headings, now.units["waypoint"]
    return np.asarray(units["turned"] > _CIRCLING)


def _is_trying(now: Situation, row: int, diagnosis: Diagnosis) -> bool:
    """True if the trace shows that a unit is not just pausing. Otherwise `Stalls` reports it when its patience ends."""
    if diagnosis.loss is None and diagnosis.stage is Stage.STEERING:  # it is held at a waypoint, which may be its goal
        return True
    return bool(now.is_going[row] and (diagnosis.loss is not None or now.units[row].state == State.MOVING))


class Mistakes(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_Lingering)

    def reset_after_gap(self) -> None:
        self._memory.table["is_known"] = False

    def check(self, given: DetectorInput) -> None:
        now = given.now
        if not can_diagnose(self._bodies.timeline, now.frame):
            return
        with self._memory.of(now.ids) as units:
            moved = np.hypot(now.places[:, 0] - units["x"], now.places[:, 1] - units["y"])
            is_fresh = (units["is_known"] == 0) | (moved > _PLACE_RADII * now.radii + _PLACE_SECONDS * now.speeds)
            has_no_aim = np.isnan(now.goals[:, 0]) | now.is_resting | ~now.has_route  # the last is `unreachable`
            is_circling = _note_turning(now, units, (units["is_known"] == 0) | has_no_aim | now.is_redirected)
            is_fresh = (is_fresh & ~is_circling) | has_no_aim
            units["x"][is_fresh], units["y"][is_fresh] = now.places[is_fresh].T
            units["since"][is_fresh], units["due_at"][is_fresh] = now.time, now.time + _LINGERING
            units["is_known"] = True
            if len(due := np.flatnonzero(units["due_at"] <= now.time)):
                due = due[~now.is_crowded[due]]  # a crowd lingers anyway, and the unit that it waits for is diagnosed
            for row in due[np.argsort(units["due_at"][due], kind="stable")][:_MOST_A_CHECK].tolist():
                since = float(units[row].since)
                has_mistake = self._report(now, row, since)
                units["turned"][row] *= has_mistake or 0.5
                units[row].due_at = now.time + (_AGAIN if has_mistake else max(_AGAIN, (now.time - since) / 2))

    def _report(self, now: Situation, row: int, since: float) -> bool:
        """Reports a unit if a mistake holds it up, and returns True if so."""
        timeline, diagnosis = self._bodies.timeline, diagnose(self._bodies, now.frame, row)
        if diagnosis.mistake is None or diagnosis.mistake.name == PUSHED_OFF:  # that is an in_wall
            return False
        name = timeline.label(int(now.ids[row]))
        if diagnosis.mistake.name == OVERSHOOT:
            finding = now.finding("oscillation", since, row, f"{name} goes to and fro on one spot", "on the spot")
        elif _is_trying(now, row, diagnosis):
            cause = "ground" if diagnosis.mistake.obstacle else "nothing"
            finding = now.finding("stuck", since, row, f"{name} gets no nearer its goal", cause)
        else:
            return False
        self._store.report(with_diagnosis(timeline, finding, diagnosis), now.time)
        return True
