"""Replaying a search one expansion at a time, with the same kernel and the same query as when it ran."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz.records import NONE, Array, Floats
from pathviz.search.grid import node_at, position_of, positions_of
from pathviz.search.memory import STRAIGHT, UNLIMITED, NodeMark, is_seen, path_to, seen_among
from pathviz.search.pather import Pather, RunningSearch
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query
from pathviz.world.fixed import TILE, to_fixed
from pathviz.world.ground import Point, Rect


@dataclass(frozen=True, eq=False)
class SearchState:
    """Every node that a search has seen, as columns. Costs and places are in tiles."""

    expansions: int
    early: int  # how many nodes skipped the open list
    spacing: float
    at: Floats
    parent: Floats
    g: Floats
    h: Floats
    is_open: Array
    upcoming: int  # the row of the node that is expanded next; NONE at the end
    best_path: Floats  # to the node last expanded

    @cached_property
    def f(self) -> Floats:
        return self.g + self.h

    @cached_property
    def open_list(self) -> Array:
        """The rows of the open nodes: the upcoming one, then the rest by f."""
        rows = np.flatnonzero(self.is_open)
        return rows[np.lexsort((self.h[rows], self.f[rows].round(6), rows != self.upcoming))]

    @cached_property
    def bounds(self) -> Rect:
        low, high = self.at.min(axis=0) - self.spacing / 2, self.at.max(axis=0) + self.spacing / 2
        return Rect(*low.tolist(), *(high - low).tolist())

    @cached_property
    def closed_g(self) -> Array:
        """A picture of `bounds` with the g of each closed node, and NaN elsewhere."""
        return self._picture(~self.is_open, self.g)

    @cached_property
    def open_f(self) -> Array:
        return self._picture(self.is_open, self.f)

    def _picture(self, chosen: Array, values: Floats) -> Array:
        picture = np.full(
            (round(self.bounds.height / self.spacing), round(self.bounds.width / self.spacing)), np.nan, np.float32
        )
        columns, rows = ((self.at[chosen] - self.bounds[:2]) / self.spacing).astype(int).T
        picture[rows, columns] = values[chosen]
        picture.flags.writeable = False
        return picture


class SearchPlayer:
    """A search that can be moved to any expansion. It starts at the end; going back reruns it from the start."""

    def __init__(self, query: Query, pather: Pather) -> None:
        self.query, self._pather = query, pather
        self._attempt = pather.begin(query)
        self._attempt.advance(UNLIMITED)
        self.route = self._attempt.finish()
        self.state = _state_of(self._attempt)
        self.is_untouched = True
        self.picked: Point | None = None  # the place of the node that the user is inspecting

    @property
    def position(self) -> int:
        return self._attempt.expansions

    @property
    def is_at_end(self) -> bool:
        return self.position == self.route.expansions

    @property
    def ancestry(self) -> Floats:
        """The picked node, its parent, and so on to the start; nothing if the search has not reached it."""
        node = self.node_at(self.picked) if self.picked else NONE
        if node == NONE or not self._has_seen(node):
            return np.zeros((0, 2))
        return positions_of(self._attempt.grid, path_to(self._attempt.memory, node)[::-1]) / TILE

    def node_at(self, place: Point) -> int:
        column, row = node_at(self._attempt.grid, to_fixed(place[0]), to_fixed(place[1]))
        return row * self._attempt.grid.width + column

    def _has_seen(self, node: int) -> bool:
        memory = self._attempt.memory
        return self.state is not None and is_seen(memory, node) and memory.nodes[node].mark != NodeMark.AVOIDED

    def play_on(self, expansions: int, tiles: Collection[tuple[int, int]]) -> bool:
        """Advances the search. Returns True if it stopped early, because the next node is on one of these tiles."""
        attempt, has_stopped = self._attempt, False
        count = min(expansions, self.route.expansions - self.position)
        for _ in range(count if tiles else min(count, 1)):
            attempt.advance(1 if tiles else count)
            upcoming = int(attempt.memory.progress[0].upcoming)
            x, y = position_of(attempt.grid, upcoming % attempt.grid.width, upcoming // attempt.grid.width)
            if has_stopped := upcoming != NONE and (x // TILE, y // TILE) in tiles:
                break
        if count > 0:
            self.is_untouched, self.state = False, _state_of(attempt)
        return has_stopped

    def seek(self, expansions: int) -> None:
        expansions = min(max(expansions, 0), self.route.expansions)
        if expansions == self.position:
            return
        self.is_untouched = False
        if expansions < self.position:
            self._attempt = self._pather.begin(self.query)
        self._attempt.advance(expansions - self.position)
        self.state = _state_of(self._attempt)


def _state_of(attempt: RunningSearch) -> SearchState | None:
    if not attempt.has_start:
        return None
    grid, memory, progress = attempt.grid, attempt.memory, attempt.memory.progress[0]
    reach = (_most_rows_away(attempt) + 2) * grid.width
    seen = seen_among(memory, max(progress.start - reach, 0), min(progress.start + reach, len(grid.moves)))
    seen = seen[memory.nodes["mark"][seen] != NodeMark.AVOIDED]
    parents, spacing = memory.nodes["parent"][seen], grid.spacing / TILE
    rows, columns = np.divmod(seen, grid.width)
    latest = progress.start if progress.latest == NONE else progress.latest
    return SearchState(
        expansions=int(progress.expansions),
        early=int(progress.early),
        spacing=spacing,
        at=positions_of(grid, seen) / TILE,
        parent=positions_of(grid, np.where(parents == NONE, seen, parents)) / TILE,
        g=(memory.best[seen] - progress.zero) * (spacing / attempt.unit),
        h=attempt.heuristic(columns, rows).astype(np.float64) * (spacing / attempt.unit),
        is_open=memory.nodes["mark"][seen] == NodeMark.OPEN,
        upcoming=NONE if progress.upcoming == NONE else int(np.searchsorted(seen, progress.upcoming)),
        best_path=positions_of(grid, path_to(memory, latest)) / TILE,
    )


def _most_rows_away(attempt: RunningSearch) -> int:
    """Returns a bound on the rows from the start to any expanded node, to avoid scanning a whole large map."""
    progress, algorithm = attempt.memory.progress[0], attempt.query.algorithm
    if algorithm in (Algorithm.ASTAR, Algorithm.DIJKSTRA):
        return int(min(progress.expansions, progress.floor // STRAIGHT))
    return attempt.grid.height if algorithm in (Algorithm.JPS, Algorithm.FLOW) else int(progress.expansions)
