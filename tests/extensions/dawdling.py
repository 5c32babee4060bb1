"""A detector: units that have somewhere to go, and crawl."""

import numpy as np

from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.timeline.findings import Finding


class Dawdling(Detector):
    def check(self, given: DetectorInput) -> None:
        now = given.now
        for row in np.flatnonzero(now.is_going & (now.paces < 0.1)) if given.seconds else ():
            x, y = now.places[row].tolist()
            self._store.report(Finding("dawdling", now.time, (x, y), (int(now.ids[row]),), "it crawls"), now.time)
