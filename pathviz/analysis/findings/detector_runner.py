"""Finding faults in a timeline, a frame at a time, so that the same code serves a live run and a file."""

import numpy as np

from pathviz.analysis.findings import detectors
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.repaths import Repaths
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array
from pathviz.sim.version import ENGINE
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import EventKind, Frame
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import places_in

LOOK_EVERY = 0.5  # seconds, for the detectors that need not see every frame
DETECTORS: tuple[type[Detector], ...] = (
    detectors.collisions.Collisions,
    detectors.stalls.Stalls,
    detectors.journeys.Journeys,
)


class DetectorRunner:
    """Show it every frame, in order. One thread does that, while any reads `findings`."""

    def __init__(self, timeline: Timeline, rules: Rules | None = None) -> None:
        rules = rules or Rules()
        self.register, self.time = FindingStore(timeline, rules), -np.inf
        self._timeline, self._bodies, self._navigator = timeline, Bodies(timeline), DistanceFields()
        self._detectors = [kind(self._bodies, self.register, rules) for kind in DETECTORS]
        self._latest: Frame | None = None
        self._looked_at: Frame | None = None
        self._searches_seen, self.has_seen_goals = 0, False
        self._repaths = Repaths()
        self._told: list[Array] = []  # units that were given an order of ours, which may be one to stop

    @property
    def findings(self) -> list[Finding]:
        return self.register.findings

    def observe(self, frame: Frame) -> None:
        for detector in self._detectors:
            detector.observe(frame)
        if frame.follows_gap:
            for detector in self._detectors:
                detector.forget()
            self._looked_at, self._repaths = None, Repaths()
        if len(frame.events):
            self._note_events(frame)
        self._latest = frame
        if self._looked_at is None or frame.time >= self._looked_at.time + LOOK_EVERY - 1e-6:
            self._look(frame)
        self.time = frame.time

    def finish(self) -> list[Finding]:
        """A wait that the run's end cuts short gets no more benefit of the doubt."""
        for detector in self._detectors:
            detector.finish()
        if self._latest is not None:
            self._look(self._latest, is_last=True)
        return self.findings

    def _note_events(self, frame: Frame) -> None:
        kinds, searches = frame.events["kind"].tobytes(), self._timeline.searches
        if EventKind.SEARCH not in kinds and EventKind.ORDER not in kinds:
            return
        first = self._searches_seen
        if EventKind.SEARCH in kinds:
            self._searches_seen = searches.count_until(frame.time)
        searchers = np.array([search.unit for search in searches.span(first, self._searches_seen)], np.int64)
        ordered = frame.events["unit"][frame.events["kind"] == EventKind.ORDER]
        self._repaths.note(frame.time, ordered, searchers)
        if self._timeline.engine == ENGINE:
            self._told.append(ordered)

    def _look(self, frame: Frame, is_last: bool = False) -> None:
        before, ids = self._looked_at or frame, frame.units["id"]
        seconds = frame.time - before.time
        velocities = np.nan_to_num(frame.positions - places_in(before, ids)) / (seconds or 1)
        now = Situation(frame, self._bodies, self._navigator, velocities)
        self.has_seen_goals |= not np.isnan(now.goals).all()
        is_excused = np.isin(ids, np.concatenate(self._told)) if self._told else np.zeros(len(ids), bool)
        look = DetectorInput(now, before, self._repaths.take(ids), is_excused, is_last)
        for detector in self._detectors:
            detector.begin(look)
        for detector in self._detectors:
            detector.look(look)
        self._looked_at, self._told = frame, []
