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
    least_change: float = 0  # that a designer would care about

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


def _share(title: str, definition: str, more_is_better: bool = False, least_change: float = 0.02) -> Figure:
    return Figure(title, SHARE, more_is_better, definition, decimals=1, small=0.1, least_change=least_change)


def _seconds(title: str, definition: str) -> Figure:
    return Figure(title, SECONDS, False, definition, decimals=1, least_change=0.5)


def _count(title: str, definition: str) -> Figure:
    return Figure(title, "", False, definition, small=10, least_change=3)


SCORE_FIGURES = {
    "arrived": _share("arrived", "the share of orders that arrived", more_is_better=True, least_change=0.001),
    "late_median": _seconds("median lateness", "how much longer the median order took than the unit would need alone"),
    "late_p95": _seconds("95th percentile lateness", "the lateness that 1 order in 20 exceeds"),
    "late_worst": _seconds("worst lateness", "the lateness of the latest order"),
    "late_total": _seconds("total lateness", "the lateness of all orders, added up"),
    "settle": _seconds("time to settle", "from the first order until every unit has arrived and is at rest"),
    "stalled": _share("time stalled", "the share of the time on their way that units spent below 0.3 of their speed"),
    "extra_distance": _share("extra distance", "how much further units walked than the best routes needed"),
    "hard_stops": _count("hard stops", "how often a unit on its way went from speed to a stand in half a second"),
    "reversals": _count("reversals", "how often a unit turned back with no new order"),
    "peak_density": Figure("peak density", PER_AREA, False, "how many units share an area, at the worst", 3, small=0),
    "loads_a_minute": Figure(
        "loads a minute", "", True, "loads that units fetched and delivered", decimals=1, least_change=0.5
    ),
    "flow": _share(
        "chokepoint flow", "the flow while units queued, as a share of what the width allows", more_is_better=True
    ),
}
