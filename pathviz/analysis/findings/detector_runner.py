"""Runs the detectors a frame at a time, so that the same code serves a live run and a file."""

import numpy as np

from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.findings import detectors
from pathviz.analysis.findings.assumptions import Assumptions
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.repaths import Repaths
from pathviz.analysis.stages.diagnosis import Diagnoser
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array
from pathviz.sim.version import ENGINE
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import EventKind, Frame
from pathviz.timeline.jam_states import CHECK_INTERVAL
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import velocities_between

DETECTORS: tuple[type[Detector], ...] = (
    detectors.teleports.Teleports,  # first, because it records the steps
    detectors.in_walls.InWalls,
    detectors.widened_walls.WidenedWalls,  # after InWalls, which measures the depths
    detectors.off_mesh.OffMesh,
    detectors.overlaps.Overlaps,
    detectors.unreachable.Unreachable,  # before Stalls, which reads `Situation.is_cut_off`
    detectors.stalls.Stalls,
    detectors.journeys.Journeys,  # after Stalls, whose check sets `Situation.is_held_up`
    detectors.mistakes.Mistakes,
    detectors.failures.Failures,
    detectors.tailgating.Tailgating,
    detectors.stop_and_go.StopAndGo,
    detectors.costly_routes.CostlyRoutes,
    detectors.standstills.Standstills,  # after Journeys, which sets `Situation.is_newly_ordered`
    detectors.surrounding.Surrounding,
    detectors.stopping_short.StoppingShort,
    detectors.idle_gaps.IdleGaps,
)


class DetectorRunner:
    """Passes frames to the detectors and collects their findings.

    One thread calls `observe` with every frame in order. Any thread may read `findings`.
    """

    def __init__(
        self, timeline: Timeline, rules: Rules | None = None, kinds: tuple[type[Detector], ...] = DETECTORS
    ) -> None:
        rules = rules or Rules()
        self._timeline, self._bodies, self._distance_fields = timeline, Bodies(timeline), DistanceFields()
        self.assumptions, self.delays = Assumptions(self._bodies), DelayMeter(timeline, self._bodies)
        self.store, self.time = FindingStore(timeline, rules, self.assumptions.of), -np.inf
        self._detectors = [kind(self._bodies, self.store, rules) for kind in kinds]
        self._latest: Frame | None = None
        self.store.diagnose = self._diagnoser = Diagnoser(self._bodies)
        self._last_checked: Frame | None = None
        self._searches_seen, self.has_seen_goals = 0, False
        self._repaths = Repaths()
        self._ordered: list[Array] = []  # units that the reference engine gave an order since the last check

    @property
    def findings(self) -> list[Finding]:
        return self.store.findings

    @property
    def is_taken_as_hard(self) -> bool:
        """True if the run does not say how its units collide, and they have not been seen to overlap all the time."""
        return self._bodies.collision.is_open and self._bodies.collision.if_hard.holds

    def observe(self, frame: Frame) -> None:
        self.assumptions.observe(frame)
        self._diagnoser.frame = frame
        for detector in self._detectors:
            detector.observe(frame)
        self.delays.observe(frame)
        if frame.follows_gap:
            for detector in self._detectors:
                detector.reset_after_gap()
            self._last_checked, self._repaths = None, Repaths()
        if len(frame.events):
            self._note_events(frame)
        self._latest = frame
        if self._last_checked is None or frame.time >= self._last_checked.time + CHECK_INTERVAL - 1e-6:
            self._check(frame)
        self.time = frame.time

    def finish(self) -> list[Finding]:
        """Runs the last check, and returns all findings.

        A unit may usually wait longer for an enemy or a holding unit. In the last check it has only its usual patience.
        """
        for detector in self._detectors:
            detector.finish()
        if self._latest is not None:
            self._check(self._latest, is_last=True)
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
            self._ordered.append(ordered)

    def _check(self, frame: Frame, is_last: bool = False) -> None:
        before, ids = self._last_checked or frame, frame.units["id"]
        now = Situation(frame, self._bodies, self._distance_fields, velocities_between(before, frame), before)
        self.has_seen_goals |= not np.isnan(now.goals).all()
        # The order may have been to stop, so a unit that stops now has not given up.
        is_excused = np.isin(ids, np.concatenate(self._ordered)) if self._ordered else np.zeros(len(ids), bool)
        searches, ended = self._repaths.take(ids), self.delays.take_ended()
        given = DetectorInput(now, before, searches, is_excused, is_last, self.delays, ended)
        for detector in self._detectors:
            detector.before_check(given)
        for detector in self._detectors:
            detector.check(given)
        self.assumptions.update()
        self._last_checked, self._ordered = frame, []
