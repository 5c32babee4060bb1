"""How many ticks a turn has. Every peer works it out from the same ends of turns, so they agree."""

import math
from collections.abc import Sequence

from pathviz.multiplayer.lockstep.messages import End

_SHORTEST, _LONGEST = 0.1, 5.0  # seconds
_PINGS, _FRAMES = 1.25, 3  # a share has one turn in which to travel, and waits for a frame at each of three peers
_SETTLE_AFTER = 2.0  # seconds for which a shorter turn must do, before a tenth is taken off


class Pacing:
    def __init__(self, tick_rate: float) -> None:
        self.ticks, self._tick_rate, self._spare_for = 0, tick_rate, 0.0

    @property
    def seconds(self) -> float:
        return self.ticks / self._tick_rate

    def follow(self, ends: Sequence[End]) -> None:
        needed = (_PINGS * max(end.ping for end in ends) + _FRAMES * max(end.frame for end in ends)) / 1000
        wanted = math.ceil(round(min(max(needed, _SHORTEST), _LONGEST) * self._tick_rate, 6))
        self._spare_for = self._spare_for + self.seconds if wanted < self.ticks else 0
        if self._spare_for >= _SETTLE_AFTER:
            self.ticks, self._spare_for = self.ticks - max(self.ticks // 10, 1), 0
        self.ticks = max(self.ticks, wanted)
