"""The detector for overlap. It tests every frame.

Where the trace says that collision is soft, units overlap by design. Only a deep overlap that lasts is then a fault.
"""

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.throttle import ReportThrottle
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Ints
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import NO_COLLISION, SOFT
from pathviz.world.graphs import components


class Overlaps(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._throttle = ReportThrottle()
        self._stacked_pairs, self._stacked_since = np.zeros(0, np.int64), np.zeros(0)  # sorted by pair

    def observe(self, frame: Frame) -> None:
        collision = self._bodies.timeline.collision
        if collision == NO_COLLISION:
            return
        share = self._rules["stacked" if collision == SOFT else "overlap"]
        pairs = self._bodies.pairs(self._bodies.prepare(frame), 1 - share - 1e-6)
        if len(pairs) and frame.mesh is not None and not frame.mesh.is_flat:  # a spawn may have given no height
            pairs = pairs[~np.isnan(frame.units["z"][pairs]).any(axis=1)]
        since = np.full(len(pairs), frame.time)
        if collision == SOFT and (len(pairs) or len(self._stacked_pairs)):
            since = self._note_stacked(frame, pairs)
            is_lasting = frame.time - since >= self._rules["stacked_seconds"]
            pairs, since = pairs[is_lasting], since[is_lasting]
        if len(pairs):
            self._report(frame, pairs, since)

    def _note_stacked(self, frame: Frame, pairs: Ints) -> Floats:
        """Returns the time since which each of these pairs of rows has been stacked."""
        keys, since = frame.units["id"][pairs].astype(np.int64) @ (2**31, 1), np.full(len(pairs), frame.time)
        if not frame.follows_gap:
            _, now, before = np.intersect1d(keys, self._stacked_pairs, return_indices=True)
            since[now] = self._stacked_since[before]
        self._stacked_pairs, self._stacked_since = keys, since
        return since

    def _report(self, frame: Frame, pairs: Ints, since: Floats) -> None:
        units, places, worst = frame.units, frame.positions, np.zeros(len(frame.units))
        depths = units["radius"][pairs].sum(axis=1) - np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T)
        np.maximum.at(worst, pairs.ravel(), depths.repeat(2))
        if not (due := self._throttle.rows_to_report(frame, worst)):
            return
        labels, timeline = components(len(units), pairs), self._bodies.timeline
        for label in np.unique(labels[due]).tolist():
            deepest = np.where(labels[pairs[:, 0]] == label, depths, -np.inf).argmax()
            (one, other), depth = units["id"][pairs[deepest]].tolist(), depths[deepest]
            text = f"{timeline.label(one)} and {timeline.label(other)} overlap by {timeline.space.length(depth)}"
            if timeline.collision == SOFT:
                text += ", and are not pushed apart"
            ids = tuple(dict.fromkeys([one, other, *units["id"][labels == label].tolist()]))
            (x, y), height = places[pairs[deepest]].mean(axis=0).tolist(), float(units["z"][pairs[deepest]].min())
            finding = Finding("overlap", float(since[deepest]), (x, y), ids, text, depth=depth, height=height)
            self._store.report(finding, frame.time, lost_since=self._bodies.lost_since(ids, frame.time))
            self._throttle.mark_reported(frame, np.flatnonzero(labels == label), worst)
