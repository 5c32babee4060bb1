"""Audits a search on a navmesh's polygons, or on any other graph.

The graph's edges are known only from the log: each event that gives a node a parent shows one edge and its cost. So the
audit reports only what those edges prove. It never takes a step to cost its length, because ground has costs, and it
never compares the path with the shortest one on the mesh, because a search on polygons does not promise that.
"""

import heapq
import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from pathviz.analysis.searches.checks import TIE_BREAK
from pathviz.analysis.searches.faults import SearchFault
from pathviz.analysis.searches.graph_costs import GraphStep, Precision, least_costs
from pathviz.errors import printable
from pathviz.records import NONE
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.graph_log import GraphLog
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.space import Space
from pathviz.world.mesh.navmesh import Navmesh

_ON_A_POLYGON = 0.05  # metres


class GraphReplay:
    """Replays a log with an open list of its own. It learns the graph's edges, and notes each kind's first fault."""

    def __init__(self, log: GraphLog, space: Space, mesh: Navmesh | None = None) -> None:
        self.log, self._space, self._mesh = log, space, mesh
        events, count = log.events, len(log.ids)
        costs = np.column_stack([events[name] for name in "gfh"])
        self.errors: list[float] = Precision.of(costs.ravel()).errors(costs).max(axis=1).tolist()  # of each event
        self.g, self.h, self._f = ([math.nan] * count for _ in range(3))  # of each node, by its best route so far
        self.steps: list[GraphStep] = []
        self.faults: dict[str, tuple[int, str]] = {}  # the first event of each kind, and what is said of its node
        self.given_at = [NONE] * count  # the event that gave each node its costs
        self._is_closed, self._may_reopen = [False] * count, [False] * count
        self._open: list[tuple[float, int, int]] = []  # f, the event and its node
        self._last_expansion = dict(zip(log.expanded_nodes.tolist(), log.expansions.tolist(), strict=True))
        for number, (act, node, parent, g, f, h) in enumerate(events.tolist()):
            if act != NodeAction.OTHER:
                self._take(number, act, node, parent, g, self._checked_f(number, g, f, h))

    def fail(self, kind: str, event: int, text: str) -> None:
        if kind not in self.faults or event < self.faults[kind][0]:
            self.faults[kind] = event, text

    def name(self, node: int) -> str:
        return f"node {printable(self.log.label(node, self._space))}"

    def _checked_f(self, event: int, g: float, f: float, h: float) -> float:
        """Checks that f is g and h, and returns it. Weighted A* may log h before or after it is weighted."""
        weight = self.log.weight
        if math.isnan(f):
            return g if self.log.algorithm in (Algorithm.DIJKSTRA, Algorithm.FLOW) else g + h if weight == 1 else f
        if min(abs(f - g - h), abs(f - g - weight * h)) > (2 + weight) * self.errors[event]:
            self.fail("wrong_cost", event, f"has f {f:.6g}, but g {g:.6g} and h {h:.6g}")
        return f

    def _take(self, event: int, act: int, node: int, parent: int, g: float, f: float) -> None:
        has_changed = act == NodeAction.EXPAND and abs(g - self.g[node]) > 2 * self.errors[event]
        if act == NodeAction.REACH or self.given_at[node] == NONE or (math.isnan(self.g[node]) and not math.isnan(g)):
            self._reach(event, node, parent, g, f)
        elif has_changed and g < self.g[node] and self._is_new_route(node, parent):
            self._reach(event, node, parent, g, f)  # the better route had no event of its own
        elif has_changed:
            self.fail("wrong_cost", event, f"is expanded with g {g:.6g}, but was reached with {self.g[node]:.6g}")
        if act == NodeAction.EXPAND:
            self._expand(event, node, self._f[node] if math.isnan(f) else f)
        elif act == NodeAction.CLOSE and self._last_expansion.get(node, NONE) < event:
            self._is_closed[node] = True

    def _is_new_route(self, node: int, parent: int) -> bool:
        given_at = self.given_at[node]
        return parent != NONE and (parent != self.log.events[given_at].parent or self.given_at[parent] > given_at)

    def _reach(self, event: int, node: int, parent: int, g: float, f: float) -> None:
        tolerance, is_new = 2 * self.errors[event], self.given_at[node] == NONE
        is_repeat = abs(g - self.g[node]) <= tolerance  # an engine may report a node again, unchanged
        if parent not in (NONE, node) and not is_repeat and not math.isnan(cost := g - self.g[parent]):
            self.steps.append(GraphStep(event, parent, node, cost, tolerance))
            if cost < -tolerance:
                self.fail("wrong_cost", event, f"has g {g:.6g}, which is less than its parent's {self.g[parent]:.6g}")
        self._may_reopen[node] |= not g > self.g[node] + tolerance
        if is_new or g < self.g[node] or (math.isnan(self.g[node]) and not f > self._f[node]):
            self.g[node], self.h[node], self._f[node], self.given_at[node] = g, f - g, f, event
            self._is_closed[node] &= self._last_expansion.get(node, NONE) < event  # not every engine reopens a node
            if not math.isnan(f):
                heapq.heappush(self._open, (f, event, node))

    def _expand(self, event: int, node: int, f: float) -> None:
        if self._is_closed[node] and not self._may_reopen[node]:
            self.fail("reopened", event, "is expanded a second time, though no cheaper route to it was found")
        self._is_closed[node], self._may_reopen[node] = True, False
        cheaper = f - 4 * max(self.errors[event], self.errors[self.given_at[node]])
        while self._open and self._open[0][0] < cheaper and "not_cheapest" not in self.faults:
            least, given_at, other = heapq.heappop(self._open)
            if given_at == self.given_at[other] and self._is_surely_open(other, event):
                text = f"is expanded with f {f:.6g}, while {self.name(other)} is open with {least:.6g}"
                self.fail("not_cheapest", event, text)

    def _is_surely_open(self, node: int, event: int) -> bool:
        """True if a node is in the open list. One that is never expanded may instead have moved to a better place."""
        if self._is_closed[node]:
            return False
        return self._last_expansion.get(node, NONE) > event or node not in self._nodes_that_may_move

    @cached_property
    def _nodes_that_may_move(self) -> set[int]:
        """The nodes that share their id with another. With no ids, those that enter a polygon that another enters."""
        log, mesh = self.log, self._mesh
        if mesh is None or any(log.ids):
            return {node for nodes in log.namesakes for node in nodes}
        nodes, places = mesh.places_near(log.places, _ON_A_POLYGON * mesh.metre)
        is_on_floor = ~(np.abs(places["z"] - log.places[nodes, 2]) > mesh.headroom)
        polygons = mesh.cells.cells["polygon"][places["cell"][is_on_floor]]
        touched, entrants = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
        for node, polygon in zip(nodes[is_on_floor].tolist(), polygons.tolist(), strict=True):
            touched[node].add(polygon)
        for node, parent in log.events[log.events["node"] != NONE][["node", "parent"]].tolist():
            for polygon in touched[node] - touched[parent] or touched[node]:
                entrants[polygon].add(node)
        return {node for nodes in entrants.values() if len(nodes) > 1 for node in nodes}

    def costs_to_goal(self, with_errors: bool = False) -> dict[int, float]:
        """Returns the cost of the cheapest known route to the goal from each node that has one.

        The last node's own h is part of it, since an engine may stop at the goal's polygon, short of the goal.
        """
        if (end := self.log.end) == NONE:
            return {}
        edges = defaultdict[int, list[tuple[int, float]]](list)
        for step in self.steps:
            edges[step.node].append((step.parent, max(step.cost + (step.error if with_errors else 0), 0)))
        costs, waiting = dict[int, float](), [(self.h[end] / self.log.weight if self.h[end] > 0 else 0.0, end)]
        while waiting:
            so_far, node = heapq.heappop(waiting)
            if node not in costs:
                costs[node] = so_far
                for other, more in edges[node]:
                    heapq.heappush(waiting, (so_far + more, other))
        return costs


def audit_graph(search: SearchRecord, space: Space, mesh: Navmesh | None) -> list[SearchFault]:
    """Returns the first fault of each kind. Faults that may only follow from a wrong cost are left out."""
    if (log := search.graph) is None:
        return []
    replay = GraphReplay(log, space, mesh)
    goal = np.array([*(search.goal or (math.nan, math.nan)), search.heights[1]])
    _check_steps(replay, least_costs(log, replay.steps, goal, space, mesh).tolist(), space)
    if "wrong_cost" not in replay.faults and log.end != NONE:
        _check_routes(replay)
    last, _ = replay.faults.get("wrong_cost", (math.inf, ""))
    faults = []
    for kind, (event, text) in replay.faults.items():
        if event < last or kind == "wrong_cost":
            node, expansions = int(log.events[event].node), int(np.searchsorted(log.expansions, event))
            x, y, height = log.places[node].tolist()
            faults.append(SearchFault(event, kind, f"{replay.name(node)} {text}", (x, y), expansions, height))
    return sorted(faults)


def _check_steps(replay: GraphReplay, least: list[float], space: Space) -> None:
    for step, bound in zip(replay.steps, least, strict=True):
        if 0 < bound > step.cost + step.error:
            length = space.length(math.dist(*replay.log.places[[step.parent, step.node], :2]))
            text = f"costs {step.cost:.6g} from {replay.name(step.parent)}, which is too little for a step of {length}"
            replay.fail("wrong_cost", step.event, text)
            return


def _check_routes(replay: GraphReplay) -> None:
    """Checks each h, and the path's cost, against the cheapest routes by the edges that the search has seen."""
    log, known, at_most = replay.log, replay.costs_to_goal(), replay.costs_to_goal(with_errors=True)
    weight = "" if log.weight == 1 else f", and the weight is only {log.weight:g}"
    for node, cost in at_most.items():
        event, h = replay.given_at[node], replay.h[node]
        if h > cost * log.weight * (1 + TIE_BREAK) + 4 * replay.errors[event]:
            replay.fail(
                "inadmissible", event, f"has h {h:.6g}, but a route to the goal costs {known[node]:.6g}{weight}"
            )
    start, last_leg = int(log.events["node"][log.events["node"] != NONE][0]), known[log.end]
    if start in at_most and log.algorithm is not Algorithm.THETA:
        event = int(np.flatnonzero(log.events["node"] == log.end)[-1])
        found = replay.g[log.end] - replay.g[start] + last_leg
        if found > at_most[start] * log.weight * (1 + TIE_BREAK) + 4 * replay.errors[replay.given_at[log.end]]:
            text = f"is reached by a path of {found:.6g}, but the search has seen one of {known[start]:.6g}{weight}"
            replay.fail("suboptimal", event, text)
