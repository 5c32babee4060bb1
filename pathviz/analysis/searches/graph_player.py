"""Playing a search on a graph one expansion at a time, from its node events."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from pathviz.records import NONE, Floats, Ints, Mask
from pathviz.timeline.graph_log import GraphLog
from pathviz.timeline.nodes import NodeAction


@dataclass(frozen=True, eq=False)
class GraphState:
    """Every node of a search at one moment, as columns. Costs are the engine's own, and NaN if they are not known."""

    is_open: Mask
    is_closed: Mask  # a node that is neither has not been reached, or has been dropped
    parents: Ints
    g: Floats
    f: Floats
    upcoming: int  # the node that is expanded next; NONE at the end
    tip: int  # the node that was expanded last; at the end, the one at the goal

    @cached_property
    def h(self) -> Floats:
        return self.f - self.g

    @cached_property
    def seen(self) -> Ints:
        return np.flatnonzero(self.is_open | self.is_closed)

    @cached_property
    def open_list(self) -> Ints:
        """The open nodes: the upcoming one, then the rest by f."""
        nodes = np.flatnonzero(self.is_open)
        return np.asarray(nodes[np.lexsort((self.g[nodes], self.f[nodes], nodes != self.upcoming))])

    @cached_property
    def best_path(self) -> Ints:
        return self.chain(self.tip)[::-1]

    def chain(self, node: int) -> Ints:
        """Returns a node, its parent, and so on back to the start. It is empty if the node has not been reached."""
        if node == NONE or not (self.is_open[node] or self.is_closed[node]):
            return np.zeros(0, np.int64)
        chain = {node: None}  # a faulty search's parents may form a loop
        while (node := int(self.parents[node])) != NONE and node not in chain:
            chain[node] = None
        return np.array([*chain])


class GraphPlayer:
    """A search on a graph that can be moved to any expansion. It starts at the end."""

    def __init__(self, log: GraphLog) -> None:
        self.log, self.is_untouched = log, True
        self.picked = NONE  # the node that the user is inspecting
        self._improvements = _improvements(log)
        self._dropped_at = np.minimum(_times_of_moves(log, self._improvements), _times_of_pruning(log))
        self._closings = np.flatnonzero(np.isin(log.events["act"], (NodeAction.EXPAND, NodeAction.CLOSE)))
        self.position = self.expansions = len(log.expansions)
        self.state = self.last_state = self._state()

    @property
    def is_at_end(self) -> bool:
        return self.position == self.expansions

    def seek(self, expansions: int) -> None:
        if (position := min(max(expansions, 0), self.expansions)) != self.position:
            self.position, self.is_untouched = position, False
            self.state = self._state()

    def play_on(self, expansions: int, is_breakpoint: Callable[[int], bool] | None = None) -> bool:
        """Advances by some expansions. Stops early and returns True if the next node is a breakpoint."""
        coming = self.log.expanded_nodes[self.position + 1 : self.position + expansions + 1]
        stop = next((i for i, node in enumerate(coming.tolist(), 1) if is_breakpoint(node)), 0) if is_breakpoint else 0
        self.seek(self.position + (stop or expansions))
        return stop > 0

    def _state(self) -> GraphState:
        log, events = self.log, self.log.events
        end = len(events) if self.is_at_end else int(log.expansions[self.position])
        upcoming = NONE if self.is_at_end else int(events[end].node)
        played = self._improvements[: np.searchsorted(self._improvements, end, side="right")]
        given_at, parents = _latest(log, played), _latest(log, played[events["parent"][played] != NONE])
        closed_at = _latest(log, self._closings[: np.searchsorted(self._closings, end)])
        is_seen = (given_at != NONE) & (self._dropped_at > end)
        is_open = is_seen & ((closed_at < given_at) | (np.arange(len(log.ids)) == upcoming))
        g, f, h = (np.where(given_at == NONE, np.nan, events[name][given_at]) for name in "gfh")
        done = log.expanded_nodes[: self.position]
        tip = log.end if self.is_at_end and log.end != NONE else int(done[-1]) if len(done) else upcoming
        parents = np.where(parents == NONE, NONE, events["parent"][parents])
        return GraphState(is_open, is_seen & ~is_open, parents, g, np.where(np.isnan(f), g + h, f), upcoming, tip)


def _latest(log: GraphLog, events: Ints) -> Ints:
    """Returns the last of these events for each node, or NONE."""
    latest = np.full(len(log.ids), NONE)
    np.maximum.at(latest, log.events["node"][events], events)
    return latest


def _improvements(log: GraphLog) -> Ints:
    """Returns the events that give a node its costs: its first, and each that reaches it with a lower g."""
    events = np.flatnonzero(log.events["node"] != NONE)
    nodes, is_reach = log.events["node"][events], log.events["act"][events] == NodeAction.REACH
    may_improve = is_reach | (log.events["act"][events] == NodeAction.EXPAND)
    g = np.where(may_improve, np.nan_to_num(log.events["g"][events], nan=np.inf), np.inf)
    by_cost = np.lexsort((events, g, -nodes))
    # In this order an event is an improvement if it is earlier than every cheaper one of its node.
    keys = (nodes.astype(np.int64) * len(log.events) + events)[by_cost]
    return np.sort(events[by_cost][keys == np.minimum.accumulate(keys)])


def _times_of_moves(log: GraphLog, improvements: Ints) -> Floats:
    """Returns the event at which each node leaves the open list because its id moves to another place, or infinity.

    Nodes that share an id are taken to be one node that moves, unless some such nodes are seen to be there together.
    """
    times, first = np.full(len(log.ids), np.inf), _latest(log, improvements)
    np.minimum.at(first, log.events["node"][improvements], improvements)
    last, expanded = _latest(log, np.flatnonzero(log.events["node"] != NONE)), _latest(log, log.expansions)
    older, newer = np.array([pair for nodes in log.namesakes for pair in pairwise(nodes)], np.int64).reshape(-1, 2).T
    g = log.events["g"]
    if not ((last[older] > first[newer]) | (g[first[newer]] >= g[first[older]])).any():
        times[older] = np.where(expanded[older] == NONE, first[newer], np.inf)
    return times


def _times_of_pruning(log: GraphLog) -> Floats:
    """Returns the event at which each node is closed without ever being expanded, or infinity."""
    closed_at = _latest(log, np.flatnonzero(log.events["act"] == NodeAction.CLOSE))
    is_pruned = (closed_at != NONE) & (_latest(log, log.expansions) == NONE) & (np.arange(len(log.ids)) != log.end)
    return np.where(is_pruned & (len(log.expansions) > 0), closed_at, np.inf)
