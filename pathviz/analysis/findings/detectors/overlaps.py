"""The detector for overlap. It tests every frame.

Where the trace says that collision is soft, units overlap by design. Only a deep overlap that lasts is then a fault.
Where the run states how far friends may overlap, anything deeper is a fault, as is any overlap of enemies.
Where the trace does not say, it is judged in both ways: see `widespread.py`.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.throttle import ReportThrottle
from pathviz.analysis.findings.widespread import Condition, Sightings
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Ints
from pathviz.timeline.allowed_overlap import Friendships, allowed_overlap
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import HARD, NO_COLLISION, SOFT
from pathviz.world.graphs import components

_ROUNDING = 1e-4  # of the sum of two radii


class Overlaps(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._throttle, self._stack_throttle = ReportThrottle(), ReportThrottle()
        self._stacked_pairs, self._stacked_since = np.zeros(0, np.int64), np.zeros(0)  # sorted by pair
        self._friendships = Friendships(bodies.timeline)

    def observe(self, frame: Frame) -> None:
        collision = self._bodies.collision
        if collision.value == NO_COLLISION and not collision.is_open:
            return
        if (allowed := allowed_overlap(self._bodies.timeline, frame)) is not None:
            self._find_overlaps_beyond(frame, allowed)
            return
        may_be_stacked = collision.value != HARD or self._find_overlaps(frame) or len(self._stacked_pairs) > 0
        if may_be_stacked and (collision.is_open or collision.value == SOFT):
            self._find_stacks(frame)

    def check(self, given: DetectorInput) -> None:
        collision = self._bodies.collision
        if collision.is_open and collision.value != HARD:  # only for the figures, so not in every frame
            self._find_overlaps(given.now.frame)
        if finding := collision.update():
            self._store.report(finding, given.now.time, lost_since={}, condition=collision.if_not_hard)

    def _pairs(self, frame: Frame, share: float) -> Ints:
        """Returns the pairs of rows that are deeper in each other than this share of the sum of their radii."""
        pairs = self._bodies.pairs(self._bodies.prepare(frame), 1 - share - 1e-6)
        if len(pairs) and frame.mesh is not None and not frame.mesh.is_flat:  # a spawn may have given no height
            return np.asarray(pairs[~np.isnan(frame.units["z"][pairs]).any(axis=1)])
        return pairs

    def _find_overlaps(self, frame: Frame) -> bool:
        """Reports the overlaps that hard collision would not allow. Returns True if there are any."""
        collision, pairs = self._bodies.collision, self._pairs(frame, self._rules["overlap"])
        for report in self._reports(frame, pairs, np.full(len(pairs), frame.time), self._throttle):
            self._store_report(report, frame.time, collision.overlaps, collision.if_hard, collision.value == HARD)
        return len(pairs) > 0

    def _find_overlaps_beyond(self, frame: Frame, allowed: float) -> None:
        """Reports friends that overlap by more than this share, and enemies that overlap at all."""
        pairs = self._pairs(frame, self._rules["overlap"])
        if allowed and len(pairs):
            distances = np.hypot(*(frame.positions[pairs[:, 0]] - frame.positions[pairs[:, 1]]).T)
            is_allowed = distances >= (1 - allowed - _ROUNDING) * frame.units["radius"][pairs].sum(axis=1)
            pairs = pairs[~(is_allowed & self._friendships.are_friends(frame.units["id"][pairs]))]
        for report in self._reports(frame, pairs, np.full(len(pairs), frame.time), self._throttle):
            self._store.report(report, frame.time, lost_since=self._bodies.lost_since(report.units, frame.time))

    def _find_stacks(self, frame: Frame) -> None:
        collision, pairs = self._bodies.collision, self._pairs(frame, self._rules["stacked"])
        if not (len(pairs) or len(self._stacked_pairs)):
            return
        since = self._note_stacked(frame, pairs)
        is_lasting = frame.time - since >= self._rules["stacked_seconds"]
        for report in self._reports(frame, pairs[is_lasting], since[is_lasting], self._stack_throttle):
            report = replace(report, text=f"{report.text}, and are not pushed apart")
            self._store_report(report, frame.time, collision.stacks, collision.if_soft, collision.value != NO_COLLISION)

    def _store_report(
        self, report: Finding, time: float, seen: Sightings, condition: Condition, may_hold: bool
    ) -> None:
        is_open = self._bodies.collision.is_open
        if is_open:
            seen.add(report, time, dict.fromkeys(self._store.unsuppressed_units(report), report.depth))
        if may_hold:
            lost_since = self._bodies.lost_since(report.units, time)
            self._store.report(report, time, lost_since=lost_since, condition=condition if is_open else None)

    def _note_stacked(self, frame: Frame, pairs: Ints) -> Floats:
        """Returns the time since which each of these pairs of rows has been stacked."""
        keys, since = frame.units["id"][pairs].astype(np.int64) @ (2**31, 1), np.full(len(pairs), frame.time)
        if not frame.follows_gap:
            _, now, before = np.intersect1d(keys, self._stacked_pairs, return_indices=True)
            since[now] = self._stacked_since[before]
        self._stacked_pairs, self._stacked_since = keys, since
        return since

    def _reports(self, frame: Frame, pairs: Ints, since: Floats, throttle: ReportThrottle) -> Iterator[Finding]:
        """Yields a report for each group of overlapping units that is due for one."""
        if not len(pairs):
            return
        units, places, worst = frame.units, frame.positions, np.zeros(len(frame.units))
        depths = units["radius"][pairs].sum(axis=1) - np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T)
        np.maximum.at(worst, pairs.ravel(), depths.repeat(2))
        if not (due := throttle.rows_to_report(frame, worst)):
            return
        labels, timeline = components(len(units), pairs), self._bodies.timeline
        for label in np.unique(labels[due]).tolist():
            deepest = np.where(labels[pairs[:, 0]] == label, depths, -np.inf).argmax()
            (one, other), depth = units["id"][pairs[deepest]].tolist(), depths[deepest]
            text = f"{timeline.label(one)} and {timeline.label(other)} overlap by {timeline.space.length(depth)}"
            ids = tuple(dict.fromkeys([one, other, *units["id"][labels == label].tolist()]))
            (x, y), height = places[pairs[deepest]].mean(axis=0).tolist(), float(units["z"][pairs[deepest]].min())
            yield Finding(
                "overlap", float(since[deepest]), (x, y), ids, text, depth=depth, height=height, blamed=ids[:2]
            )
            throttle.mark_reported(frame, np.flatnonzero(labels == label), worst)
