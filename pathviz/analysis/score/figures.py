"""The figures of a score. Each is declared here once, for the command line, the window, sweeps and the manual."""

from typing import NamedTuple

import numpy as np

from pathviz.timeline.space import TILES, WORLD_UNITS

SHARE, SECONDS, PER_AREA = "share", "s", "per area"
_AREA_NAMES = {TILES: "tile", WORLD_UNITS: "square unit"}


class Figure(NamedTuple):
    """A kind of number that is measured in one run."""

    title: str
    unit: str = ""  # a SHARE is stored as 0.25 and printed as 25%. PER_AREA is in the game's own unit of length
    more_is_better: bool = False
    definition: str = ""
    decimals: int = 0  # that are printed. For PER_AREA, these are significant digits
    small: float = 1  # below this, a change is measured as a share of this, so that a tiny one does not look huge

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, value: float, length_unit: str = TILES, signed: bool = False) -> str:
        """Returns a value with its unit, such as "12.5 s". `signed` is for a change, such as "+12.5 s"."""
        sign = "+" if signed else ""
        if self.unit == PER_AREA:
            number = np.format_float_positional(value, self.decimals, fractional=False, trim="-", sign=signed)
            return f"{number} per {_AREA_NAMES.get(length_unit, f'{length_unit}²')}"
        if self.unit == SHARE:
            return f"{value:{sign}z.{self.decimals}%}"
        return f"{value:{sign}z,.{self.decimals}f} {self.unit}".rstrip()


SCORE_FIGURES = {
    "arrived": Figure(
        "arrived", SHARE, True, "the share of orders that arrived, leaving out those that were cut short", 1, 0.1
    ),
    "late_median": Figure(
        "median lateness", SECONDS, False, "how much longer the median order took than it would have alone", 1
    ),
    "late_p95": Figure("95th percentile lateness", SECONDS, False, "the lateness that 1 order in 20 exceeds", 1),
    "settle": Figure("time to settle", SECONDS, False, "from the first order until every unit is at rest", 1),
    "stalled": Figure("time stalled", SHARE, False, "the share of the time under orders spent nearly still", 1, 0.1),
    "extra_distance": Figure(
        "extra distance", SHARE, False, "how much further units walked than the best routes needed", 1, 0.1
    ),
    "hard_stops": Figure("hard stops", "", False, "how often a unit on its way went from speed to a stand", 0, 10),
    "reversals": Figure("reversals", "", False, "how often a unit turned back with no new order", 0, 10),
    "peak_density": Figure("peak density", PER_AREA, False, "units for each area, where they were closest", 3, 0),
    "loads_a_minute": Figure("loads a minute", "", True, "round trips that units completed in a minute", 1),
    "flow": Figure(
        "chokepoint flow", SHARE, True, "the flow while units waited, as a share of what the width allows", 0, 0.1
    ),
}
