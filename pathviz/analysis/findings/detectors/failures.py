"""The detector for an engine's own word that a unit has failed. That is a gave_up, however near the goal was."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.timeline.event_text import reason
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.frames import EventKind, Frame, State, UnitRow

_DELAY = 2.5  # seconds in which other detectors may explain the failure better
_EXPLANATIONS = (*JAMS, "gave_up", "unreachable")


class Failures(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._waiting: deque[Finding] = deque()

    def observe(self, frame: Frame) -> None:
        if State.FAILED not in frame.events["state"].tobytes():
            return
        timeline, events = self._bodies.timeline, frame.events
        for event in events[(events["kind"] == EventKind.STATE) & (events["state"] == State.FAILED)]:
            if (row := frame.unit(unit := int(event.unit))) is not None:
                why = "" if event.why == NONE else f": {reason(timeline, event.why, event.other)}"
                text, at = f"{timeline.label(unit)} failed, as its engine says{why}", (float(row.x), float(row.y))
                finding = Finding("gave_up", frame.time, at, (unit,), text, "failed", height=float(row.z))
                self._waiting.append(replace(finding, harm=self._walk_left(frame, row)))

    def _walk_left(self, frame: Frame, row: UnitRow) -> float:
        """Returns the seconds that a unit still had to walk, at the least. It is 0 if the unit has no goal."""
        left = math.dist((row.x, row.y), (row.goal_x, row.goal_y)) - np.nan_to_num(row.goal_range)
        return float(np.fmax(left, 0) / self._bodies.top_speeds(frame.units[frame.units["id"] == row.id])[0])

    def check(self, given: DetectorInput) -> None:
        due = math.inf if given.is_last else given.now.time - _DELAY
        while self._waiting and self._waiting[0].time <= due:
            failure = self._waiting.popleft()
            self._store.failures.setdefault(failure.units[0], []).append(failure.time)
            if not self._store.names(failure.units[0], _EXPLANATIONS, failure.time - _DELAY):
                self._store.report(failure, given.now.time, lost_since={})
