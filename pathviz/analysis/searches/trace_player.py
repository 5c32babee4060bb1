"""Playing another engine's search of a grid one expansion at a time, from its node events."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.analysis.searches.step_costs import costs_of
from pathviz.records import NONE, Array, Floats
from pathviz.search.pather import Pather, Route
from pathviz.search.player import SearchPlayer, SearchState
from pathviz.timeline.nodes import NodeAction, NodeLog
from pathviz.timeline.paths import SearchOutcome, SearchRecord
from pathviz.world.fixed import TILE
from pathviz.world.ground import Point

_FARTHEST = 8192  # tiles; a node beyond this is not shown


class TraceSearchPlayer:
    """Replays another engine's search, with the same interface as `SearchPlayer`.

    Costs are shown in straight steps, whatever the engine charges for one.
    """

    def __init__(self, log: NodeLog) -> None:
        self.log, self.is_untouched = log, True
        self.picked: Point | None = None
        is_shown = (log.events["act"] != NodeAction.OTHER) & (np.hypot(log.events["x"], log.events["y"]) < _FARTHEST)
        self._events = events = log.events[is_shown]
        self._step = costs_of(events[:2000]).straight
        places, self._nodes = np.unique(events["x"] + 1j * events["y"], return_inverse=True)
        self._places = np.column_stack([places.real, places.imag]) + 0.5
        parents = np.nan_to_num(events["parent_x"] + 1j * events["parent_y"], nan=_FARTHEST)
        found = np.searchsorted(places, parents).clip(0, max(len(places) - 1, 0))
        self._parents = np.where(places[found] == parents, found, NONE)
        self._expansions = np.flatnonzero(events["act"] == NodeAction.EXPAND)
        self.position = len(self._expansions)
        self.state = self._state()
        path = np.rint(np.zeros((0, 2)) if self.state is None else self.state.best_path * TILE).astype(np.int64)
        has_arrived = len(path) > 0 and log.goal is not None and log.goal.distance_to(*path[-1] / TILE - 0.5) < 0.01
        self.route = Route(SearchOutcome.FOUND if has_arrived else SearchOutcome.GAVE_UP, path, path, self.position)

    @property
    def is_at_end(self) -> bool:
        return self.position == len(self._expansions)

    @property
    def ancestry(self) -> Floats:
        """The picked node and its chain of parents back to the start. It is empty if the node is not yet reached."""
        if self.picked is None or self.state is None:
            return np.zeros((0, 2))
        apart = np.abs(self._places - self.picked).max(axis=1)
        is_seen = apart.min() <= 0.5 and self._latest[apart.argmin()] != NONE
        return self._chain(int(apart.argmin())) if is_seen else np.zeros((0, 2))

    def play_on(self, expansions: int, tiles: Collection[tuple[int, int]]) -> bool:
        """Advances by some expansions. Stops early and returns True if the next node is on one of these tiles."""
        coming = self._places[self._nodes[self._expansions[self.position + 1 : self.position + expansions + 1]]]
        stop = next((i for i, (x, y) in enumerate(coming.tolist() if tiles else (), 1) if (x // 1, y // 1) in tiles), 0)
        self.seek(self.position + (stop or expansions))
        return stop > 0

    def seek(self, expansions: int) -> None:
        if (position := min(max(expansions, 0), len(self._expansions))) != self.position:
            self.position, self.is_untouched = position, False
            self.state = self._state()

    @cached_property
    def _by_falling_cost(self) -> Array:
        """The events' indexes by falling g. The cheapest is applied last, so a node keeps its best parent."""
        return np.lexsort((self._parents != NONE, -np.nan_to_num(self._events["g"], nan=np.inf)))

    def _state(self) -> SearchState | None:
        events, nodes = self._events, self._nodes
        end = len(events) if self.is_at_end else int(self._expansions[self.position]) + 1
        if not end:
            return None
        played, self._latest = self._by_falling_cost[self._by_falling_cost < end], np.full(len(self._places), NONE)
        self._latest[nodes[played]] = played
        self._parent_of, linked = np.full(len(self._places), NONE), played[self._parents[played] != NONE]
        self._parent_of[nodes[linked]] = self._parents[linked]
        seen, done = np.flatnonzero(self._latest != NONE), nodes[self._expansions[: self.position]]
        latest, parents = events[self._latest[seen]], self._parent_of[seen]
        g, h = (np.nan_to_num(cost) / self._step for cost in (latest["g"], latest["f"] - latest["g"]))
        ends = nodes[events["act"] == NodeAction.END] if self.is_at_end else []
        tip = int([nodes[0], *done[-1:], *ends][-1])
        upcoming = NONE if self.is_at_end else int(np.searchsorted(seen, nodes[end - 1]))
        places = self._places[seen], self._places[np.where(parents == NONE, seen, parents)]
        return SearchState(self.position, 0, 1, *places, g, h, ~np.isin(seen, done), upcoming, self._chain(tip)[::-1])

    def _chain(self, node: int) -> Floats:
        chain = {node: None}
        while (node := int(self._parent_of[node])) != NONE and node not in chain:
            chain[node] = None
        return np.asarray(self._places[[*chain]])


GridPlayer = SearchPlayer | TraceSearchPlayer
Player = GridPlayer | GraphPlayer


def player_of(search: SearchRecord, pather: Pather) -> Player | None:
    """Returns a new player for a search of any engine, or None if the search cannot be stepped."""
    if search.query is not None:
        return SearchPlayer(search.query, pather)
    if search.graph is not None:
        return GraphPlayer(search.graph)
    return None if search.nodes is None else TraceSearchPlayer(search.nodes)
