"""`pathviz path`."""

import argparse
import json
import os
import re
from pathlib import Path
from time import perf_counter

from pathviz import resources
from pathviz.cli import mesh_paths
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_content
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.value_types import numbers, positive_number, whole_number
from pathviz.cli.printing.published_lengths import print_comparison, wrong_answers
from pathviz.errors import InputError, error_at
from pathviz.formats.files import ground_of
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.formats.movingai import read_queries
from pathviz.formats.trace.trace import Trace
from pathviz.search.grid import Grid, is_open_at, open_nodes
from pathviz.search.lengths import BatchSearcher, TileQuery
from pathviz.search.pather import Pather
from pathviz.sources.opening import Settings
from pathviz.timeline.algorithms import ALGORITHMS, DEFAULT_WEIGHT, LARGEST_WEIGHT, Algorithm
from pathviz.timeline.paths import Query
from pathviz.world.fixed import TILE
from pathviz.world.ground import Ground, Rect
from pathviz.world.mesh.navmesh import Navmesh

_NEGATIVE = re.compile(r"-\.?\d")
_USAGE = "pathviz path takes either --scen, or both --from and --to"


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser._negative_number_matcher = _NEGATIVE  # argparse would take "-3,4" for an option
    add("map", metavar="MAP", help="any file with a map or a navmesh in it")
    add("--scen", type=Path, metavar="F", help="run the queries in this Moving AI .scen file")
    help = "the start of a single query: a tile, or a point of a navmesh, which may be X,Y,Z"
    add("--from", dest="start", type=_point, metavar="X,Y", help=help)
    add("--to", dest="goal", type=_point, metavar="X,Y", help="the goal of a single query")
    add("--algorithm", choices=list(ALGORITHMS), help="the search algorithm on tiles; default: astar")
    help = f"the heuristic's weight in weighted A*; default: {DEFAULT_WEIGHT}"
    add("--weight", type=positive_number(1, LARGEST_WEIGHT), metavar="W", help=help)
    help = 'the number of threads, or "all" for one per core; default: 1'
    add("--jobs", type=_jobs, default=1, metavar="N", help=help)
    add_map_options(parser)
    add_json(parser)


def _point(text: str) -> tuple[float, ...]:
    return numbers("X,Y,Z" if text.count(",") >= 2 else "X,Y")(text)


def _jobs(text: str) -> int:
    return (os.cpu_count() or 1) if text == "all" else whole_number(1, 256)(text)


def execute(arguments: argparse.Namespace) -> Exit:
    ends = (arguments.start, arguments.goal)
    if ends != (None, None) and (arguments.scen or None in ends):
        raise InputError(_USAGE)
    if arguments.weight is not None and ALGORITHMS.get(arguments.algorithm) is not Algorithm.WEIGHTED:
        raise InputError("--weight is for --algorithm weighted")
    path = resources.find(arguments.map)
    content = open_content(arguments.map, Settings(map_options=map_options_from(arguments)))
    if isinstance(content, Trace) and (mesh := content.first_mesh) is not None:
        return _on_mesh(path, content, mesh, arguments)
    if not (arguments.scen or arguments.start):
        raise InputError(_USAGE)
    return _on_tiles(path, ground_of(path, content), arguments)


def _on_mesh(path: Path, trace: Trace, mesh: Navmesh, arguments: argparse.Namespace) -> Exit:
    if arguments.algorithm:
        raise error_at(path, None, "--algorithm is for tiles; a navmesh always gets the exact search")
    if arguments.scen:
        return mesh_paths.answer_file(path, mesh, trace.timeline.space, arguments)
    if arguments.start:
        return mesh_paths.answer_one(path, mesh, trace.timeline.space, arguments)
    if isinstance(trace, MeshFile):
        raise InputError(_USAGE)
    return mesh_paths.list_logged_paths(trace.timeline, arguments.json)


def _on_tiles(path: Path, ground: Ground, arguments: argparse.Namespace) -> Exit:
    algorithm, ends = ALGORITHMS[arguments.algorithm or "astar"], (arguments.start, arguments.goal)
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
    wrong = wrong_answers(pairs, promises_shortest)
    if arguments.scen:
        result["wrong"] = wrong
    if arguments.json:
        print(json.dumps(result))
    elif arguments.scen:
        print_comparison(pairs, wrong, seconds, promises_shortest)
    elif (answer := answers[0]) is not None:
        cost = f" at a cost of {answer.cost:.5f}" if has_costs else ""
        effort = f"{seconds * 1000:.2f} ms and {answer.expansions:,} expansions"
        print(f"length {answer.length:.5f}{cost}, found in {effort}")
    elif isinstance(nearest := result["nearest"], tuple):
        print(f"no path; the nearest tile that can be reached is {nearest[0]},{nearest[1]}")
    else:
        print("no path; the start is blocked")
    return Exit.CHECK_FAILED if wrong else Exit.SUCCESS


def _tiles(path: Path, ground: Ground, start: tuple[float, ...], goal: tuple[float, ...]) -> TileQuery:
    for flag, (x, y, *height) in (("--from", start), ("--to", goal)):
        if height:
            raise error_at(path, None, f"this is a map of tiles, so {flag} takes X,Y and no third number")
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
