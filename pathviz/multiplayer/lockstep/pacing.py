"""The number of ticks in a turn. Every peer computes it from the same messages, so all peers agree."""

import math
from collections.abc import Sequence

from pathviz.multiplayer.lockstep.messages import TurnEnd

_SHORTEST, _LONGEST = 0.1, 5.0  # seconds
_PINGS, _FRAMES = 1.25, 3  # an input must arrive within a turn, and waits for a frame at up to three peers
_SHORTEN_AFTER = 2.0  # seconds for which turns must be longer than needed, before they shrink by a tenth


class Pacing:
    def __init__(self, tick_rate: float) -> None:
        self.ticks, self._tick_rate, self._too_long_for = 0, tick_rate, 0.0

    @property
    def seconds(self) -> float:
        return self.ticks / self._tick_rate

    def update(self, ends: Sequence[TurnEnd]) -> None:
        needed = (_PINGS * max(end.ping for end in ends) + _FRAMES * max(end.frame for end in ends)) / 1000
        wanted = math.ceil(round(min(max(needed, _SHORTEST), _LONGEST) * self._tick_rate, 6))
        self._too_long_for = self._too_long_for + self.seconds if wanted < self.ticks else 0
        if self._too_long_for >= _SHORTEN_AFTER:
            self.ticks, self._too_long_for = self.ticks - max(self.ticks // 10, 1), 0
        self.ticks = max(self.ticks, wanted)
