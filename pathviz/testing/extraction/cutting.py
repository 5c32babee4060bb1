"""An excerpt of a run in the coordinates of the scenario that is made from it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pathviz.records import Floats
from pathviz.testing.extraction.unit_histories import UnitHistory
from pathviz.world.ground import Ground, Rect, Terrain
from pathviz.world.outlines.outline import BuildingOutline


class Cutting(NamedTuple):
    """The units and the ground of an excerpt. Times and teams are still those of the run."""

    histories: list[UnitHistory]
    grounds: Iterable[tuple[float, Ground]]  # the first, and then each change, with its time
    description: str  # of the area and the scale, to follow the times in a sentence
    unit_count: int  # with those that have no history
    notes: Counter[str]  # how many units differ from the run in each way
    remarks: Sequence[str] = ()  # on other differences


def upright_among(buildings: Mapping[str, Rect]) -> dict[str, Rect]:
    return {name: one for name, one in buildings.items() if not isinstance(one, BuildingOutline)}


def buildings_within(
    terrain: Terrain, corners: Mapping[str, tuple[Floats, Floats]], gates: Mapping[str, frozenset[str]]
) -> Ground:
    """Returns a ground with the parts of buildings that are on it. Each is given by two corners, in whole tiles."""
    buildings, size = {}, terrain.tiles.shape[::-1]
    for name, (low, high) in corners.items():
        low, high = low.clip(0, size), high.clip(0, size)
        if (high > low).all():
            buildings[name] = Rect(*map(int, (*low, *(high - low))))
    return Ground(terrain, buildings, {name: gates[name] for name in buildings if name in gates})
