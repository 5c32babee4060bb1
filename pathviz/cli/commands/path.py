"""`pathviz path`."""

import argparse
import json
import os
from pathlib import Path
from time import perf_counter

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_content
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.value_types import numbers, positive_number, whole_number
from pathviz.errors import InputError, error_at
from pathviz.formats.files import ground_of
from pathviz.formats.movingai import BenchmarkQuery, read_queries
from pathviz.search.grid import Grid, is_open_at, open_nodes
from pathviz.search.lengths import BatchSearcher, TileQuery
from pathviz.search.pather import Pather
from pathviz.sources.opening import Settings
from pathviz.timeline.algorithms import ALGORITHMS, DEFAULT_WEIGHT, LARGEST_WEIGHT, Algorithm
from pathviz.timeline.paths import Query
from pathviz.world.fixed import TILE
from pathviz.world.ground import Ground, Rect

_MOST_DIFFERENCES = 10


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("map", metavar="MAP", help="any file with a map in it")
    add("--scen", type=Path, metavar="F", help="run the queries in this Moving AI .scen file")
    add("--from", dest="start", type=numbers("X,Y"), metavar="X,Y", help="the start tile of a single query")
    add("--to", dest="goal", type=numbers("X,Y"), metavar="X,Y", help="the goal tile of a single query")
    add("--algorithm", choices=list(ALGORITHMS), default="astar", help="the search algorithm; default: astar")
    help = f"the heuristic's weight in weighted A*; default: {DEFAULT_WEIGHT}"
    add("--weight", type=positive_number(1, LARGEST_WEIGHT), metavar="W", help=help)
    help = 'the number of threads, or "all" for one per core; default: 1'
    add("--jobs", type=_jobs, default=1, metavar="N", help=help)
    add_map_options(parser)
    add_json(parser)


def _jobs(text: str) -> int:
    return (os.cpu_count() or 1) if text == "all" else whole_number(1, 256)(text)


def execute(arguments: argparse.Namespace) -> Exit:
    ends = (arguments.start, arguments.goal)
    if not (ends == (None, None) if arguments.scen else None not in ends):
        raise InputError("pathviz path takes either --scen, or both --from and --to")
    algorithm = ALGORITHMS[arguments.algorithm]
    if arguments.weight is not None and algorithm is not Algorithm.WEIGHTED:
        raise InputError("--weight is for --algorithm weighted")
    path = resources.find(arguments.map)
    ground = ground_of(path, open_content(arguments.map, Settings(map_options=map_options_from(arguments))))
    published = read_queries(arguments.scen, ground) if arguments.scen else []
    queries = [(*query.start, *query.goal) for query in published] if arguments.scen else [_tiles(path, ground, *ends)]
    if objection := algorithm.objection_to(ground.terrain):
        raise error_at(path, None, objection)
    measurer = BatchSearcher(ground, algorithm, arguments.weight or DEFAULT_WEIGHT)
    _load_kernels(measurer)
    started = perf_counter()
    answers = measurer.answers(queries, arguments.jobs)
    seconds, lengths = perf_counter() - started, [None if answer is None else answer.length for answer in answers]
    has_costs = ground.terrain.costs is not None
    promises_shortest = not has_costs and algorithm not in (Algorithm.WEIGHTED, Algorithm.THETA)
    result: dict[str, object] = {"lengths": lengths, "search_seconds": seconds}
    result["expansions"] = [0 if answer is None else answer.expansions for answer in answers]
    if has_costs:
        result["costs"] = [None if answer is None else answer.cost for answer in answers]
    if not arguments.scen and lengths[0] is None:
        result["nearest"] = _nearest_tile(ground, measurer.grid, queries[0])
    pairs = list(zip(published, lengths, strict=False))
    wrong = [number for number, (query, length) in enumerate(pairs) if _is_wrong(query, length, promises_shortest)]
    if arguments.scen:
        result["wrong"] = wrong
    if arguments.json:
        print(json.dumps(result))
    elif arguments.scen:
        _print_comparison(pairs, wrong, seconds, promises_shortest)
    elif (answer := answers[0]) is not None:
        cost = f" at a cost of {answer.cost:.5f}" if has_costs else ""
        effort = f"{seconds * 1000:.2f} ms and {answer.expansions:,} expansions"
        print(f"length {answer.length:.5f}{cost}, found in {effort}")
    elif isinstance(nearest := result["nearest"], tuple):
        print(f"no path; the nearest tile that can be reached is {nearest[0]},{nearest[1]}")
    else:
        print("no path; the start is blocked")
    return Exit.CHECK_FAILED if wrong else Exit.SUCCESS


def _is_wrong(query: BenchmarkQuery, length: float | None, promises_shortest: bool) -> bool:
    """True if the search misses a published path, or promises the shortest path and finds another length."""
    return query.has_length and (length is None or (promises_shortest and not query.agrees_with(length)))


def _tiles(path: Path, ground: Ground, start: tuple[float, float], goal: tuple[float, float]) -> TileQuery:
    for flag, (x, y) in (("--from", start), ("--to", goal)):
        if not (0 <= x < ground.width and 0 <= y < ground.height):
            raise error_at(path, None, f"{flag} {x:g},{y:g} is off the {ground.width}×{ground.height} map")
    return int(start[0]), int(start[1]), int(goal[0]), int(goal[1])


def _load_kernels(measurer: BatchSearcher) -> None:
    """Runs an empty search, so that the time to load the kernels is not counted as search time."""
    y, x = divmod(int(open_nodes(measurer.grid).argmax()), measurer.grid.width)
    measurer.answers([(x, y, x, y)])


def _nearest_tile(ground: Ground, grid: Grid, query: TileQuery) -> tuple[int, int] | None:
    x, y, goal_x, goal_y = query
    if not is_open_at(grid, y * grid.width + x):
        return None
    route = Pather().route(Query(ground, (x + 0.5, y + 0.5), Rect(goal_x + 0.5, goal_y + 0.5), radius=0.25))
    return int(route.raw[-1, 0] // TILE), int(route.raw[-1, 1] // TILE)


def _print_comparison(
    pairs: list[tuple[BenchmarkQuery, float | None]], wrong: list[int], seconds: float, promises_shortest: bool
) -> None:
    """Prints the wrong answers and the totals. A search that need not be shortest also gets its length ratios."""
    found = [(query, length) for query, length in pairs if length is not None]
    agreements = [query.agrees_with(length) for query, length in found if query.has_length]
    for query, length in (pairs[number] for number in wrong[:_MOST_DIFFERENCES]):
        answer = "no path" if length is None else f"length {length:.5f}"
        print(f"{query.start} to {query.goal}: {answer}, published as {query.length:g}")
    totals = [f"{sum(agreements)} have the published length", f"{agreements.count(False)} differ"]
    totals.append(f"{len(pairs) - len(found)} have no path")
    if len(agreements) < len(found):
        totals.append(f"{len(found) - len(agreements)} have no published length to compare with")
    print(f"{len(pairs)} queries in {seconds:.2f} s: {', '.join(totals)}")
    if not promises_shortest and (ratios := [length / query.length for query, length in found if query.length > 0]):
        mean = sum(ratios) / len(ratios)
        print(f"Lengths are {min(ratios):.3f} to {max(ratios):.3f} times the published ones, and {mean:.3f} on average")
