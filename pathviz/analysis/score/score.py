"""The score of one run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.delay.account import Account
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.timeline.space import TILES


class ChokepointFlow(NamedTuple):
    """The traffic through one chokepoint, in both directions together."""

    line: CrossingLine  # its name and place, in tiles
    width: float  # in the game's own units
    crossings: int
    seconds: float  # for which it was in demand: units were crossing it, or waiting to
    flow: float  # crossings a second in that time
    capacity: float  # the most crossings a second that its width allows, for the units that used it
    share: float | None  # flow / capacity; None if nobody had to wait for it, so that the flow shows only the demand


@dataclass(frozen=True, eq=False)
class Score:
    figures: Mapping[str, float]  # in the order of SCORE_FIGURES. A figure that cannot be measured is left out
    account: Account
    flows: tuple[ChokepointFlow, ...] = ()  # for each chokepoint that was used, the most costly first
    notes: tuple[str, ...] = ()  # sentences on what was assumed, or could not be measured
    length_unit: str = TILES  # the name of the game's unit of length

    def text(self, name: str) -> str:
        """Returns a figure with its unit, such as "12.5 s"."""
        return SCORE_FIGURES[name].text(self.figures[name], self.length_unit)
