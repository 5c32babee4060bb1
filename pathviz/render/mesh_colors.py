"""The colours of a navmesh's polygons: by area, island or floor."""

from collections.abc import Mapping

import numpy as np

from pathviz.overlays.overlay import LegendEntry
from pathviz.records import Floats, Ints

COLORINGS = ("area", "island", "floor")
# These are darker than units and paths, and differ for users with any common kind of colour blindness.
PALETTE = ("#505c64", "#96782b", "#35589f", "#7d3f28", "#6ba391", "#a088cc")
BOUNDARY, EDGE = "#d5e3f0", "#2c3337"


class MeshColors:
    """Gives each face of a mesh a colour for its group. The first colour is the largest group's, or the lowest floor's.

    Where there are more groups than colours, the other colours repeat.
    """

    def __init__(self, coloring: str, groups: Ints, sizes: Floats) -> None:
        numbers, which = np.unique(groups, return_inverse=True)
        totals = np.bincount(which, sizes, len(numbers))
        order = np.arange(len(numbers)) if coloring == "floor" else np.argsort(-totals, kind="stable")
        ranks = np.argsort(order)
        self._coloring, self._numbers = coloring, numbers[order]
        self.indexes = np.where(ranks == 0, 0, 1 + (ranks - 1) % (len(PALETTE) - 1))[which]  # into PALETTE

    def legend(self, area_costs: Mapping[int, float]) -> list[LegendEntry]:
        count = len(self._numbers)
        if self._coloring == "island" and count > 2:
            others = LegendEntry("fill", PALETTE[1:count], f"{count - 1:,} other islands")
            return [LegendEntry("fill", PALETTE[0], "largest island"), others]
        entries = []
        for color, number in zip(PALETTE, self._numbers[: len(PALETTE)].tolist(), strict=False):
            cost = f", cost {area_costs[number]:g}" if self._coloring == "area" and number in area_costs else ""
            entries.append(LegendEntry("fill", color, f"{self._coloring} {number}{cost}"))
        if count > len(PALETTE):
            entries.append(LegendEntry("fill", PALETTE[1:], f"repeated for {count - len(PALETTE):,} more"))
        return entries
