"""The searches of a run and the paths that they gave."""

import math
from dataclasses import dataclass
from enum import StrEnum

from pathviz import limits
from pathviz.records import NONE, Floats, Ints
from pathviz.timeline.algorithms import DEFAULT_WEIGHT, LARGEST_WEIGHT, PERCENT, Algorithm
from pathviz.timeline.graph_log import GraphLog
from pathviz.timeline.nodes import NodeLog
from pathviz.world.ground import Domain, Ground, Point, Rect


class SearchOutcome(StrEnum):
    FOUND = "found"
    NEAREST = "nearest"  # the goal cannot be reached, so the path ends as near it as can be
    BARRED = "barred"  # standing units close every way
    GAVE_UP = "gave_up"  # it met a limit, so the path ends at the nearest node so far
    NO_START = "no_start"  # the unit can stand on no node near it


@dataclass(frozen=True)
class SearchOptions:
    early_exploration: bool = True
    sorted_open_list: bool = True
    other_starts: bool = True
    smooth: bool = True
    bitmap: bool = False  # all sizes of unit search on tile centres, and a unit blocks every tile that it touches
    limit: int = 0  # expansions; 0 for no limit
    patience: int = 0  # expansions in a row that get no nearer the goal; 0 for no limit
    algorithm: Algorithm = Algorithm.ASTAR
    weight: int = round(DEFAULT_WEIGHT * PERCENT)  # of weighted A*, in percent


@dataclass(frozen=True, eq=False)
class Query:
    """The complete input of a search by the reference engine, from which the search can be repeated exactly."""

    ground: Ground
    start: Point
    goal: Rect  # a point to stand on, or a building to stand beside
    radius: float
    domain: Domain = Domain.LAND
    team: str | None = None  # decides which gates are open to the unit
    avoid: tuple[tuple[float, float, float], ...] = ()  # x, y and radius of standing units
    options: SearchOptions = SearchOptions()

    @property
    def algorithm(self) -> Algorithm:
        """The algorithm that actually runs.

        A flow field is shared by all units with one goal, so it cannot avoid standing units for one of them. A* runs in
        that case.
        """
        chosen = self.options.algorithm
        return Algorithm.ASTAR if chosen is Algorithm.FLOW and self.avoid else chosen

    @property
    def is_within_limits(self) -> bool:
        """True if the query is safe to give to a kernel. Check this for any query read from a file."""
        goal = self.goal
        if self.algorithm.objection_to(self.ground.terrain) or not 1 <= self.options.weight / PERCENT <= LARGEST_WEIGHT:
            return False
        ends = (self.start, (goal.x, goal.y), (goal.x + goal.width, goal.y + goal.height))
        return min(goal.width, goal.height) >= 0 and all(
            self.ground.contains(x, y) and limits.SMALLEST_RADIUS <= radius <= limits.RADIUS
            for x, y, radius in (*((*end, self.radius) for end in ends), *self.avoid)
        )


@dataclass(frozen=True, eq=False)
class SearchRecord:
    time: float
    unit: int
    start: Point | None
    goal: Point | None
    others: tuple[int, ...] = ()  # units that took the same path
    outcome: str = ""
    expansions: int | None = None
    query: Query | None = None  # None for another engine's search
    nodes: NodeLog | None = None  # the node events of another engine's search, if it logged them
    graph: GraphLog | None = None  # the same, for a search that is not on a grid
    heights: tuple[float, float] = (math.nan, math.nan)  # of its start and its goal

    @property
    def can_be_stepped(self) -> bool:
        return (self.query or self.nodes or self.graph) is not None


@dataclass(frozen=True, eq=False)
class PathRecord:
    time: float
    waypoints: Floats
    raw: Floats  # the path before smoothing
    search: int = NONE  # the search that found it, as an index into Timeline.searches
    heights: Floats | None = None  # of the waypoints
    corridor: Ints | None = None  # the ids of the navmesh's polygons that it goes through
    is_partial: bool = False  # its engine knows that it does not reach the goal
