"""What a detector is given, and when."""

from dataclasses import dataclass

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array, Mask
from pathviz.timeline.frames import Frame


@dataclass(frozen=True)
class DetectorInput:
    """Its arrays have a row for each of the frame's."""

    now: Situation
    before: Frame  # of the last look
    searches: Array  # how many each unit has made since then that no order asked for
    is_excused: Mask  # if its order ends now, that is no fault
    is_last: bool

    @property
    def seconds(self) -> float:
        return self.now.time - self.before.time


class Detector:
    """It reports to the register, which joins the reports of one trouble. It overrides what it needs."""

    def __init__(self, bodies: Bodies, register: FindingStore, rules: Rules) -> None:
        self._bodies, self._register, self._rules = bodies, register, rules

    def observe(self, frame: Frame) -> None:
        """Each frame."""

    def begin(self, look: DetectorInput) -> None:
        """Before any detector looks."""

    def look(self, look: DetectorInput) -> None:
        """Twice a second of the run."""

    def forget(self) -> None:
        """Frames are missing."""

    def finish(self) -> None:
        """Before the last look."""
