"""The interface that a game implements to be played in lockstep."""

from collections.abc import Sequence
from typing import Protocol

from pathviz.multiplayer.lockstep.messages import PeerOrder


class LockstepGame(Protocol):
    @property
    def tick_rate(self) -> float: ...
    @property
    def is_over(self) -> bool: ...
    def digest(self) -> bytes: ...

    def tick(self) -> float:
        """Runs one tick, unless the game is paused. Returns the seconds spent on path searches."""

    def begin_turn(self, orders: Sequence[PeerOrder]) -> None:
        """Runs a turn's orders. Two hosts may have sent the same script order, so only the next in sequence runs."""

    def script(self) -> Sequence[PeerOrder]:
        """Returns the script's orders that are due and have not run."""

    def objection_to(self, order: PeerOrder) -> str:
        """Returns why a server refuses the order, or "". Later orders are checked as if an accepted one had run."""
