"""How far friends may overlap. A run says so with the named value `soft_collision`, in percent of their two radii."""

import numpy as np

from pathviz.records import Array, Mask
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

SOFT_COLLISION = "soft_collision"


def allowed_overlap(timeline: Timeline, frame: Frame) -> float | None:
    """Returns the share of the sum of their radii by which friends may overlap, or None if the run states none."""
    for one in reversed(frame.readings):
        if one.name == SOFT_COLLISION and not one.is_hash and not isinstance(one.value, str):
            return min(max(one.value, 0), 100) / 100
    return 0 if timeline.engine == REFERENCE_ENGINE else None


class Friendships:
    """Tells which units of a run are on one team."""

    def __init__(self, timeline: Timeline) -> None:
        self._roster, self._numbers, self._teams = timeline.roster, dict[str, int](), np.zeros(0, np.int64)

    def are_friends(self, pairs: Array) -> Mask:
        """True for each pair of ids whose units are on one team."""
        if new := self._roster[len(self._teams) :]:
            self._teams = np.append(self._teams, [self._numbers.setdefault(u.team, len(self._numbers)) for u in new])
        return np.asarray(self._teams[pairs[:, 0]] == self._teams[pairs[:, 1]])
