"""A* on a small graph, written as the lines of a trace. Each option makes it go wrong in one way."""

import gzip
import json
import math
import random
from pathlib import Path

from tracing import event

DETOUR = Path(__file__).parent / "analysis" / "graph_searches" / "detour.jsonl.gz"
SIDE = 7
_random = random.Random(4)
PLACES = {
    SIDE * row + column: [round(3 * column + 2 * _random.random(), 3), round(3 * row + 2 * _random.random(), 3)]
    for row in range(SIDE)
    for column in range(SIDE)
}
_WALL = {10, 17, 24, 31, 30, 29}
GOAL = SIDE * SIDE - 2


def neighbours(node):
    steps = [node - SIDE, node + SIDE, *(one for one in (node - 1, node + 1) if one // SIDE == node // SIDE)]
    return [other for other in steps if other in PLACES and other not in _WALL]


def distance(one, other):
    return math.dist(PLACES[one], PLACES[other])


def searched(cost=distance, h=lambda node: distance(node, GOAL), fault="", edges=neighbours, **keys):
    """Every route to a node is logged, whether it is better or not."""
    lines = [event("search", **{"from": PLACES[0], "to": PLACES[GOAL]}, **keys)]
    best, waiting, closed = {0: 0.0}, {0}, []

    def log(act, node, g, parent=None):
        lines.append(event("node", act=act, node=node, at=PLACES[node], parent=parent, g=g, f=g + h(node), h=h(node)))

    log("reach", 0, 0.0)
    while GOAL not in closed:
        ranked = sorted(waiting, key=lambda one: best[one] + h(one))
        node = ranked[-1 if fault == "takes the worst" and len(closed) == 5 else 0]
        waiting.remove(node)
        closed.append(node)
        log("expand", node, best[node])
        for other in edges(node) if node != GOAL else ():
            log("reach", other, g := best[node] + cost(node, other), node)
            is_better = g < best.get(other, math.inf) and not (fault == "never reopens" and other in closed)
            if is_better or (fault == "keeps the worse route" and other in waiting):
                best[other] = g
                waiting.add(other)
        if fault == "expands twice" and len(closed) == 5:
            log("expand", node, best[node])
    return [*lines, event("node", act="end", node=GOAL)]


def without_ids(lines):
    """Names each node and its parent by position alone."""
    changed, reached, expanded = [], {}, {}
    for line in map(dict, lines):
        if line.get("e") == "search":
            reached, expanded = {}, {}
        if "node" in line:
            node, parent = line.pop("node"), line.get("parent")
            line |= {"at": line.get("at") or reached[node], "parent": expanded.get(parent, reached.get(parent))}
            (expanded if line["act"] == "expand" else reached)[node] = line["at"]
        changed.append(line)
    return changed


def detour_lines():
    """Four searches by Detour's findPath, from `detour_searches 4 tiled mud link`. The first line is the header."""
    return [json.loads(line) for line in gzip.decompress(DETOUR.read_bytes()).splitlines()]
