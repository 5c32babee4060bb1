"""Our A* against w9-pathfinding's, on the same queries in the same run, one thread each.

    python benchmarks/search.py FOLDER [--queries N]

FOLDER holds Moving AI maps, each with its `.map.scen` beside it. Both searches build the whole path. Loading a map is
timed for neither. It exits with 1 if a length is not the published one, or if we are not twice as fast on some map.
"""

import argparse
import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from w9_pathfinding import envs, pf

from pathviz.formats.files import read_ground
from pathviz.formats.movingai import BenchmarkQuery, read_queries
from pathviz.search.grid import tile_grid
from pathviz.search.lengths import shortest_lengths
from pathviz.world.ground import Domain

TARGET = 2
ROUNDS = 3


def seconds(work: Callable[[], Any]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def peer_paths(finder: Any, queries: list[BenchmarkQuery]) -> list[Any]:
    return [finder.find_path(query.start, query.goal) for query in queries]


def compare(path: Path, count: int) -> bool:
    ground = read_ground(path)
    is_open = ground.open_to(Domain.LAND)
    queries = read_queries(path.with_suffix(".map.scen"), ground)
    queries = [query for query in queries if is_open[query.start[::-1]] and is_open[query.goal[::-1]]]
    queries = queries[:: max(len(queries) // count, 1)]
    ours = partial(shortest_lengths, tile_grid(ground, Domain.LAND), [(*query.start, *query.goal) for query in queries])
    rule = {
        "diagonal_movement": envs.DiagonalMovement.only_when_no_obstacle,
        "diagonal_movement_cost_multiplier": math.sqrt(2),
    }
    theirs = partial(peer_paths, pf.AStar(envs.Grid(np.where(is_open, 1, -1), **rule)), queries)

    lengths = zip(queries, ours(), (np.hypot(*np.diff(nodes, axis=0).T).sum() for nodes in theirs()), strict=True)
    agree = all(own is not None and query.agrees_with(own) and query.agrees_with(peer) for query, own, peer in lengths)
    own, peer = np.min([(seconds(ours), seconds(theirs)) for _ in range(ROUNDS)], axis=0) * 1000 / len(queries)
    warning = "" if agree else " LENGTHS DIFFER"
    print(f"| {path.stem} | {len(queries)} | {own:.2f} | {peer:.2f} | {peer / own:.1f}× |{warning}", flush=True)
    return agree and bool(peer / own >= TARGET)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--queries", type=int, default=150, help="about how many a map, spread evenly through its file")
    arguments = parser.parse_args()
    maps = [path for path in sorted(arguments.folder.rglob("*.map")) if path.with_suffix(".map.scen").exists()]
    if not maps:
        parser.error(f"{arguments.folder} has no .map with a .map.scen beside it")
    print("| map | queries | pathviz, ms | w9-pathfinding, ms | ratio |\n| --- | --- | --- | --- | --- |")
    results = [compare(path, arguments.queries) for path in maps]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
