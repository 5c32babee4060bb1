"""The base class of the detectors, and their input."""

from dataclasses import dataclass

from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array, Mask
from pathviz.timeline.frames import Frame


@dataclass(frozen=True)
class DetectorInput:
    """The input of one periodic check. Each array has a value for each unit row of the frame."""

    now: Situation
    before: Frame  # the frame of the previous check
    searches: Array  # each unit's repaths since then: the searches that no order asked for
    is_excused: Mask  # the unit was just given an order, so stopping is not giving up
    is_last: bool  # the run ends here
    delays: DelayMeter
    ended: Array  # the orders that have ended since the previous check, as indexes into `delays.orders`

    @property
    def seconds(self) -> float:
        return self.now.time - self.before.time


class Detector:
    """Finds one family of faults, and reports them to the store. A subclass overrides the methods that it needs."""

    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        self._bodies, self._store, self._rules = bodies, store, rules

    def observe(self, frame: Frame) -> None:
        """Called for every frame."""

    def before_check(self, given: DetectorInput) -> None:
        """Called before any detector's `check`, to add to the `Situation` what the others need."""

    def check(self, given: DetectorInput) -> None:
        """Called every half second of the run."""

    def reset_after_gap(self) -> None:
        """Called when frames are missing, so that nothing is concluded across the gap."""

    def finish(self) -> None:
        """Called once when the run ends, before the last `check`."""
