"""The chokepoints of a run whose ground may change. One that is where an earlier one was keeps its number."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine, find_chokepoints, lines_across_links
from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.analysis.statistics.unit_size import UnitSize, units_radius
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground, Rect
from pathviz.world.mesh.navmesh import Navmesh

_LEAST_WORK, _WORK_OF_A_TILE, _WORK_OF_A_SHAPE = 5_000, 0.25, 250
_SAME_PLACE = 0.1  # radii


class ChokepointHistory:
    def __init__(self, timeline: Timeline, size: UnitSize) -> None:
        self._timeline, self.size = timeline, size
        self.lines: list[CrossingLine] = []  # every chokepoint and link that there has been
        self.work = 0.0  # of all its searches, counted in edges of a mesh
        self._numbers: dict[Hashable, int] = {}  # the index of each line, by its place

    def search(self, ground: Ground | Navmesh, time: float) -> list[int]:
        """Finds the chokepoints of the ground of some moment, and returns their indexes into `lines`."""
        present = sorted({self._number_of(line, time) for line in self._lines_of(ground)})
        for number, is_present in enumerate(np.isin(np.arange(len(self.lines)), present).tolist()):
            since, until = self.lines[number].times
            if is_present != (until == math.inf):
                self.lines[number] = replace(self.lines[number], times=(since, math.inf if is_present else time))
        self.work += _LEAST_WORK + _work_of(ground)
        return present

    def _lines_of(self, ground: Ground | Navmesh) -> list[CrossingLine]:
        timeline, (radius, basis) = self._timeline, self.size
        if isinstance(ground, Ground):
            has_boats = any(info.domain == "water" for info in timeline.roster[:])
            return find_chokepoints(ground, radius, timeline.agent_radius, has_boats)
        if (inset := ground.agent_radius) is None:
            inset = units_radius(timeline) or (radius if basis == "stated" else 0)
        return find_chokepoints(ground, radius, inset) + (lines_across_links(ground, radius) if timeline.roster else [])

    def _number_of(self, line: CrossingLine, time: float) -> int:
        steps = np.rint(np.array([*line.start, *line.end, *line.heights]) / (_SAME_PLACE * self.size.radius))
        number = self._numbers.setdefault((line.domain, *steps.tolist()), len(self.lines))
        if number == len(self.lines):
            since = time if time > self._timeline.start else -math.inf
            self.lines.append(replace(line, name=f"C{number + 1}", times=(since, math.inf)))
        return number


def _work_of(ground: Ground | Navmesh) -> float:
    if isinstance(ground, Navmesh):
        return len(ground.cells.edges)
    shapes = exact_ground(ground).stopping(Domain.LAND, Rect(0, 0, ground.width, ground.height))  # each is carved out
    return ground.terrain.tiles.size * _WORK_OF_A_TILE + len(shapes) * _WORK_OF_A_SHAPE
