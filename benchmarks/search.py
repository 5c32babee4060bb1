"""Our searches against w9-pathfinding's A* and a textbook one, on the same queries in the same run.

    python dev.py bench search FOLDER [--queries N] [--maps NAME ...]

FOLDER holds Moving AI maps, each with its `.map.scen` beside it. Times are the CPU's, on one thread, and the best of
rounds in which the contestants take turns. Loading a map is timed for none. It exits with 1 if a length is wrong or a
target is missed.
"""

import argparse
import importlib
import math
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from w9_pathfinding import envs, pf

from pathviz import jit
from pathviz.formats.files import read_ground
from pathviz.formats.movingai import BenchmarkQuery, read_queries
from pathviz.search import astar, memory, weighted
from pathviz.search.bits import non_negative
from pathviz.search.grid import Grid
from pathviz.search.grids import tile_grid
from pathviz.search.jump_board import jump_table_of, repack
from pathviz.search.lengths import BatchSearcher, TileQuery
from pathviz.search.memory import UNLIMITED, SearchMemory, SearchRules
from pathviz.timeline.algorithms import Algorithm
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Ground, Terrain, Tile

sys.path.append(str(Path(__file__).parents[1] / "tests"))
cheapest_path = importlib.import_module("textbook").cheapest_path

ASTAR_TARGET, TEXTBOOK_TARGET = 4, 3
JPS_TARGETS = {"Aftershock": 50, "brc202d": 50, "maze512-8-0": 50, "random512-10-0": 4}
ROUNDS = 5


class Case(NamedTuple):
    name: str
    ground: Ground
    queries: list[TileQuery]
    published: list[BenchmarkQuery]


def case_of(path: Path, count: int) -> Case:
    ground = read_ground(path)
    is_open, queries = ground.open_to(Domain.LAND), read_queries(path.with_suffix(".map.scen"), ground)
    queries = [query for query in queries if is_open[query.start[::-1]] and is_open[query.goal[::-1]]]
    queries = queries[:: max(len(queries) // count, 1)]
    return Case(path.stem, ground, [(*query.start, *query.goal) for query in queries], queries)


def race(
    runners: Mapping[str, Callable[[], Any]], rounds: int = ROUNDS, clock: Callable[[], float] = process_time
) -> dict[str, float]:
    """The least milliseconds that each took."""
    best = dict.fromkeys(runners, math.inf)
    for _ in range(rounds):
        for name, run in runners.items():
            started = clock()
            run()
            best[name] = min(best[name], (clock() - started) * 1000)
    return best


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def against_peers(case: Case) -> bool:
    is_open, queries = case.ground.open_to(Domain.LAND), case.queries
    rule = {
        "diagonal_movement": envs.DiagonalMovement.only_when_no_obstacle,
        "diagonal_movement_cost_multiplier": math.sqrt(2),
    }
    finder, costs = pf.AStar(envs.Grid(np.where(is_open, 1, -1), **rule)), is_open.astype(np.float64)
    runners: dict[str, Callable[[], Any]] = {
        "w9": lambda: [finder.find_path(query[:2], query[2:]) for query in queries],
        "textbook": lambda: [cheapest_path(costs, query[:2], query[2:])[0] for query in queries],
        **{
            one.word: partial(BatchSearcher(case.ground, one).answers, queries)
            for one in (Algorithm.ASTAR, Algorithm.JPS)
        },
    }
    found = [[np.hypot(*np.diff(nodes, axis=0).T).sum() for nodes in runners["w9"]()], runners["textbook"]()]
    found += [[answer.length for answer in runners[name]()] for name in ("astar", "jps")]
    agree = all(query.agrees_with(one) for lengths in found for query, one in zip(case.published, lengths, strict=True))
    ms = {name: total / len(queries) for name, total in race(runners).items()}
    ratios = ms["w9"] / ms["astar"], ms["textbook"] / ms["astar"], ms["w9"] / ms["jps"]
    targets = (ASTAR_TARGET, TEXTBOOK_TARGET, JPS_TARGETS[case.name]) if case.name in JPS_TARGETS else (0, 0, 0)
    misses = [ratio < target for ratio, target in zip(ratios, targets, strict=True)]
    verdicts = (f"{ratio:.1f}×{' MISSED' * miss}" for ratio, miss in zip(ratios, misses, strict=True))
    row(case.name + " LENGTHS DIFFER" * (not agree), len(queries), *(f"{one:.3g}" for one in ms.values()), *verdicts)
    return agree and not any(misses)


# What each optimisation gives is measured by building the kernel again with a plain function in its place.


def _bucket_by_bucket(search: SearchMemory, ceiling: int) -> int:
    f = search.progress[0].floor
    while f < ceiling and search.buckets[non_negative(f & search.progress[0].ring_mask)] < 0:
        f += 1
    return f


def _signed(index: int) -> int:
    return int(index)


def rebuilt(kernel: Any, **replacements: Callable[..., Any]) -> Any:
    def copy_of(function: Any) -> FunctionType:
        names = dict(function.__globals__)
        for name in function.__code__.co_names:
            if any(names.get(name) is known for known in jit.functions):
                names[name] = jit.inlined(copy_of(replacements.get(name, names[name])))
        return FunctionType(function.__code__, names)

    return numba.njit(copy_of(kernel.py_func), _nrt=False, error_model="numpy")


def search_all(
    grid: Grid, queries: Sequence[TileQuery], advance: Any, rules: SearchRules, is_fresh: bool = False
) -> None:
    search, nobody = memory.make_memory(len(grid.moves)), np.zeros(0, np.int64)
    for x, y, goal_x, goal_y in queries:
        if is_fresh:
            search = search._replace(best=np.zeros_like(search.best), nodes=memory.Node.table(len(grid.moves)))
        memory.begin(search, grid, y * grid.width + x, Box(goal_x, goal_y, goal_x, goal_y), nobody, rules)
        advance(search, grid, UNLIMITED)


def corridor() -> Case:
    """One tile wide, to and fro, and walked from its middle. It has no published length."""
    tiles = np.full((255, 256), Tile.ROCK, np.uint8)
    tiles[::2] = tiles[1::4, -1] = tiles[3::4, 0] = Tile.LAND
    return Case("a corridor", Ground(Terrain(tiles)), [(128, 128, 0, 0)] * 10, [])


def optimisations(cases: Sequence[Case]) -> None:
    cases = [*cases, corridor()]
    variants: dict[str, tuple[Any, ...]] = {
        "": (astar.advance, SearchRules()),
        "the ring of buckets: a binary heap, and so no early exploration": (weighted.advance, SearchRules()),
        "a bit for each bucket: look at every one": (rebuilt(astar.advance, _least_f=_bucket_by_bucket), SearchRules()),
        "indices known not to be negative": (rebuilt(astar.advance, non_negative=_signed), SearchRules()),
        "early exploration": (astar.advance, SearchRules(early_exploration=0)),
        "using memory again: fresh arrays for each query": (astar.advance, SearchRules(), True),
    }
    table("How many times as long A* takes with one thing left out", "without", *(case.name for case in cases))
    times = []
    for case in cases:
        grid = tile_grid(case.ground, Domain.LAND)
        times.append(
            race({name: partial(search_all, grid, case.queries, *how) for name, how in variants.items()}, 3 * ROUNDS)
        )
    for name in filter(None, variants):
        row(name, *(f"{ms[name] / ms['']:.2f}" for ms in times))


def every_search(cases: Sequence[Case]) -> None:
    table("Milliseconds, expansions, and length over the published", "search", *(case.name for case in cases))
    for algorithm in Algorithm:
        cells = []
        for case in cases:
            run = partial(BatchSearcher(case.ground, algorithm).answers, case.queries)
            length, _, expansions = np.mean([*filter(None, run())], axis=0)
            ms, shortest = race({"": run}, 2)[""] / len(case.queries), np.mean([one.length for one in case.published])
            cells.append(f"{ms:.3g}, {expansions:,.0f}, {length / shortest:.3f}")
        row(algorithm.title, *cells)


def packing_and_threads(cases: Sequence[Case]) -> None:
    cores = os.cpu_count() or 1
    columns = "packing for jumps, ms", "a 4×4 edit, ms", f"A* on {cores} threads, by the clock"
    table("Before and beside the searches", "map", *columns)
    for case in cases:
        grid, answers = tile_grid(case.ground, Domain.LAND), BatchSearcher(case.ground).answers
        edit = partial(repack, jump_table_of(grid), grid, Box(20, 20, 25, 25))
        packing = race({"whole": partial(jump_table_of, grid), "edit": edit})
        ms = race({str(jobs): partial(answers, case.queries, jobs) for jobs in (1, cores)}, clock=perf_counter)
        row(case.name, f"{packing['whole']:.1f}", f"{packing['edit']:.3f}", f"{ms['1'] / ms[str(cores)]:.1f}×")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--queries", type=int, default=60, help="about how many a map, spread evenly through its file")
    parser.add_argument("--maps", nargs="+", metavar="NAME", help="only these")
    arguments = parser.parse_args()
    paths = [path for path in sorted(arguments.folder.rglob("*.map")) if path.with_suffix(".map.scen").exists()]
    cases = [case_of(path, arguments.queries) for path in paths if path.stem in (arguments.maps or [path.stem])]
    if not cases:
        parser.error(f"{arguments.folder} has no such .map with a .map.scen beside it")
    columns = "w9 A*", "textbook A*", "our A*", "our JPS", "A* over w9", "A* over textbook", "JPS over w9"
    table("Milliseconds a query", "map", "queries", *columns)
    results = [against_peers(case) for case in cases]
    chosen = sorted((case for case in cases if case.name in JPS_TARGETS), key=lambda case: case.name) or cases
    for measure in (optimisations, every_search, packing_and_threads):
        measure(chosen)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
