"""The searches of a run and the paths that they gave."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from pathviz.records import NONE, Array, Floats, ranges
from pathviz.world.ground import Domain, Ground, Point, Rect


class Outcome(StrEnum):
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
    bitmap: bool = False  # tile centres for every size of unit, and a whole tile for any unit that touches it
    limit: int = 0  # expansions; 0 for no limit
    patience: int = 0  # expansions in a row that get no nearer the goal; 0 for no limit


@dataclass(frozen=True, eq=False)
class Query:
    """All that shapes one of our searches, so that it can be repeated expansion for expansion."""

    ground: Ground
    start: Point
    goal: Rect  # a point to stand on, or a building to stand beside
    radius: float
    domain: Domain = Domain.LAND
    team: str | None = None  # which decides the gates that it passes
    avoid: tuple[tuple[float, float, float], ...] = ()  # x, y and radius of standing units
    options: SearchOptions = SearchOptions()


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


class Polylines:
    """Lines of points, stored end to end so that many can be gathered without a loop. It only grows."""

    def __init__(self) -> None:
        self._points = np.zeros((256, 2))
        self._starts = np.zeros(64, np.int64)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, line: int) -> Floats:
        return self._points[self._starts[line] : self._starts[line + 1]]

    def append(self, points: Array) -> None:
        start = int(self._starts[self._count])
        end = start + len(points)
        if end > len(self._points):
            self._points = np.resize(self._points, (2 * end, 2))
        if self._count + 2 > len(self._starts):
            self._starts = np.resize(self._starts, 2 * len(self._starts))
        self._points[start:end] = points
        self._starts[self._count + 1] = end
        self._count += 1

    def lengths(self, lines: Array) -> Array:
        return np.asarray(self._starts[lines + 1] - self._starts[lines])

    def point(self, lines: Array, index: Array) -> Floats:
        return np.asarray(self._points[self._starts[lines] + np.clip(index, 0, self.lengths(lines) - 1)])

    def points(self, lines: Array, first: Array | int = 0) -> Floats:
        """The points of all these lines, each from its point `first` on."""
        return self._points[ranges(self._starts[lines] + first, np.maximum(self.lengths(lines) - first, 0))]

    def segments(self, lines: Array, first: Array | int = 0) -> tuple[Floats, Floats]:
        """The starts and ends of the legs between those points."""
        starts = ranges(self._starts[lines] + first, np.maximum(self.lengths(lines) - first - 1, 0))
        return self._points[starts], self._points[starts + 1]


class Paths:
    """Each path has its waypoints, the raw path that they were smoothed from, and the search that found it."""

    def __init__(self) -> None:
        self.waypoints = Polylines()
        self.raw = Polylines()
        self.searches: list[int] = []

    def add(self, waypoints: Array, raw: Array, search: int = NONE) -> int:
        self.waypoints.append(waypoints)
        self.raw.append(raw)
        self.searches.append(search)
        return len(self.searches) - 1
