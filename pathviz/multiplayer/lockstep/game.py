"""What lockstep needs of a game."""

from collections.abc import Sequence
from typing import Protocol

from pathviz.multiplayer.lockstep.messages import Order


class Game(Protocol):
    @property
    def tick_rate(self) -> float: ...
    @property
    def is_over(self) -> bool: ...
    def digest(self) -> bytes: ...

    def tick(self) -> float:
        """It may be paused, and do nothing. Returns the seconds that went on searching for paths."""

    def begin_turn(self, orders: Sequence[Order]) -> None:
        """Two hosts may have sent the same order of the script, so it runs only the one that is next."""

    def script(self) -> Sequence[Order]:
        """The orders that are due and have not been run."""

    def objection_to(self, order: Order) -> str:
        """Asked of a server. If it has none, later orders are judged as if this one had run."""
