"""The auditor, on a plain A* written here, into which faults are put."""

import heapq
import json
import math
import random

import pytest
from playing import ground_of

from pathviz.analysis.searches.audit import audit_query
from pathviz.search.pather import Pather
from pathviz.timeline.paths import Query, SearchOptions
from pathviz.world.ground import Rect

pytestmark = pytest.mark.usefixtures("kernels")
START, GOAL = (1, 1), (22, 14)


def rows_of(seed):
    chance = random.Random(seed)
    rows = [["#" if chance.random() < 0.18 or (x == 12 and y > 2) else "." for x in range(24)] for y in range(16)]
    for x, y in ((x, y) for x in range(24) for y in range(16) if y in (0, 1) or x == 22):
        rows[y][x] = "."
    return ["".join(row) for row in rows]


def search(rows, tie=lambda g: 0, straight=1.0, diagonal=2**0.5, digits=17, weight=1, fault="", ways=8, swamp=1):
    """Returns its events, and the number of the one that the fault spoilt."""
    events, spoilt = (
        [{"type": "source", "x": START[0], "y": START[1]}, {"type": "destination", "x": GOAL[0], "y": GOAL[1]}],
        [],
    )

    def is_open(x, y):
        return 0 <= x < 24 and 0 <= y < 16 and rows[y][x] == "."

    def h(node):
        short, long = sorted(abs(a - b) for a, b in zip(node, GOAL, strict=True))
        return weight * (straight * (long + short) if ways == 4 else straight * (long - short) + diagonal * short)

    def tell(kind, node):
        numbers = {key: float(f"{value:.{digits}g}") for key, value in (("g", g[node]), ("f", g[node] + h(node)))}
        events.append(
            {
                "type": kind,
                "id": str(node),
                "pId": parents[node] and str(parents[node]),
                "x": node[0],
                "y": node[1],
                **numbers,
            }
        )

    def strikes(name):
        if is_due := fault == name and len(closed) >= 20 and not spoilt:
            spoilt.append(len(events))
        return is_due

    g, parents, closed, heap = {START: 0}, {START: None}, [], [(0, 0, START)]
    tell("generate", START)
    while heap:
        heap = [entry for entry in heap if entry[2] not in closed]
        heapq.heapify(heap)
        node = max(heap)[2] if strikes("not_cheapest") else closed[3] if strikes("reopened") else heapq.heappop(heap)[2]
        tell("expand", node)
        closed.append(node)
        if node == GOAL:
            return events, next(iter(spoilt), None)
        for dx, dy in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)][:ways]:
            other = node[0] + dx, node[1] + dy
            cost = g[node] + (diagonal if dx and dy else straight) * (swamp if 4 < other[0] < 9 else 1)
            if not is_open(*other) or other in closed or cost >= g.get(other, math.inf) - 1e-9 * straight:
                continue
            if (is_open(node[0], other[1]) and is_open(other[0], node[1])) or strikes("corner_cut"):
                g[other], parents[other] = cost + 0.05 * straight * strikes("wrong_cost"), node
                tell("generate", other)
                heapq.heappush(heap, (round((g[other] + h(other)) / straight, 9), tie(g[other]), other))
    raise AssertionError


@pytest.fixture
def audited(pathviz, write):
    def audited(seed, with_map=True, **options):
        events, spoilt = search(rows := rows_of(seed), **options)
        flags = ("--map", write("m.txt", "\n".join(rows))) * with_map
        status, result = pathviz(
            "analyze", write("s.json", json.dumps({"version": "1.4.0", "events": events})), *flags, "--json"
        )
        assert status == bool(result["findings"])
        return [(one["kind"], one["event"]) for one in result["findings"]], spoilt

    return audited


@pytest.mark.parametrize(
    "options",
    [
        {"tie": lambda g: g},
        {"tie": lambda g: -g},
        {"tie": lambda g: hash(g) % 7},
        {"straight": 10, "diagonal": 14},
        {"diagonal": 1.5},
        {"straight": 1e-5, "diagonal": 2**0.5 * 1e-5, "digits": 6},
        {"digits": 4},
        {"ways": 4},
        {"weight": 0},
        {"swamp": 3},
    ],
)
def test_a_correct_search_passes_whatever_its_ties_costs_and_rounding(audited, options):
    assert [audited(seed, seed % 2, **options)[0] for seed in range(6)] == [[]] * 6


@pytest.mark.parametrize("fault", ["not_cheapest", "reopened", "corner_cut", "wrong_cost"])
def test_a_planted_fault_is_pointed_at(audited, fault):
    for seed in range(4):
        found, spoilt = audited(seed, fault=fault, digits=6)
        assert found[0] == (fault, spoilt)


@pytest.mark.parametrize("with_map", [True, False])
def test_a_greedy_search_is_inadmissible_and_its_path_too_long(audited, with_map):
    results = [dict(audited(seed, with_map, weight=3)[0]) for seed in range(6)]
    assert [found["inadmissible"] for found in results] == [2] * 6
    assert any("suboptimal" in found for found in results)


def test_age1s_open_list_is_caught_and_our_own_passes():
    def kinds(seed, radius, **options):
        query = Query(
            ground_of("\n".join(rows_of(seed))),
            (1, 1),
            Rect(22.5, 14.5),
            radius,
            avoid=((5, 1.5, 0.3),) * (seed % 2),
            options=SearchOptions(**options),
        )
        return {fault.kind for fault in audit_query(Pather(), query)}

    assert not any(
        kinds(seed, radius, early_exploration=early)
        for seed in range(6)
        for radius in (0.3, 0.7)
        for early in (True, False)
    )
    assert all("not_cheapest" in kinds(seed, 0.3, sorted_open_list=False) for seed in range(6))


def test_a_runs_searches_are_audited(pathviz):
    found = pathviz("analyze", "flawed-open-list", "--preset", "age1", "--json")[1]["findings"]
    assert [(one["kind"], one["search"]) for one in found] == [("not_cheapest", 0), ("suboptimal", 0)]
    assert pathviz("analyze", "flawed-open-list")[0] == 0


def test_real_posthoc_traces(pathviz, data):
    folder = data / "posthoc"
    for flags in ((), ("--map", folder / "small-maze.grid")):
        found = {
            path.name: pathviz("analyze", path, *flags, "--json")[1]["findings"] for path in folder.glob("*.trace.*")
        }
        faults = {
            name: [(one["kind"], one["event"]) for one in findings] for name, findings in found.items() if findings
        }
        assert (len(found), faults) == (4, {"faulty-astar.trace.json": [("wrong_cost", 135)]})
