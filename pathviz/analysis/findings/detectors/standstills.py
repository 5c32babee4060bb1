"""Notes since when each unit has stood still, for the detectors that look at units which have come to rest.

A unit in a crowd is shoved about, and a trace may have noise. So a unit counts as standing until it gets nearer to its
goal than it has been, or moves well away from where it stood.
"""

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.ground.surface import separations
from pathviz.formats.rules import Rules
from pathviz.records import Record

_NEARER, _AWAY = 1, 5  # radii: a gain on its goal, and a move in any direction


class _Standstill(Record):
    is_known: int
    x: float
    y: float
    z: float
    since: float
    nearest: float  # its least straight-line distance to its goal; NaN if it has no goal


class Standstills(Detector):
    """Fills in `Situation.standing_since`. It reports nothing."""

    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_Standstill)

    def reset_after_gap(self) -> None:
        self._memory.table["is_known"] = False

    def before_check(self, given: DetectorInput) -> None:
        now, left = given.now, given.now.straight_distances
        with self._memory.of(now.ids) as units:
            moved = separations(now.points, np.column_stack([units[axis] for axis in "xyz"])) / now.radii
            has_gained = (left < units["nearest"] - _NEARER * now.radii) & (moved > _NEARER)
            has_moved = (units["is_known"] == 0) | has_gained | (moved > _AWAY)
            has_moved |= np.isnan(left) & (moved > 2 * _NEARER)
            units["x"][has_moved], units["y"][has_moved], units["z"][has_moved] = now.points[has_moved].T
            units["since"][has_moved], units["is_known"] = now.time, True
            units["nearest"] = np.where(has_moved | now.is_newly_ordered, left, units["nearest"])
            now.standing_since = units["since"]
