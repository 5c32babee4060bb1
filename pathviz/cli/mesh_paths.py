"""`pathviz path` on a navmesh: exact answers to queries, or a trace's own paths beside the shortest ones."""

import argparse
import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from pathviz.analysis.searches.path_comparison import PathComparison, PathVerdict, compare_all_paths
from pathviz.cli.exit_status import Exit
from pathviz.cli.printing.published_lengths import print_comparison, wrong_answers
from pathviz.cli.progress import ProgressBar
from pathviz.errors import counted, error_at, printable
from pathviz.formats.movingai import MeshBounds, read_mesh_queries
from pathviz.records import NONE, Floats, Ints, Table
from pathviz.search.mesh.shortest import MOST_NODES, MeshLengths, nearest_reachable, shortest_lengths, shortest_path
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.queries import MeshPlace

_HEIGHT_MARGIN = 3  # metres above or below the whole mesh; a point beyond that probably has its axes swapped
_ON_THE_MESH = 0.01  # metres; a typed point is rounded, so one this near to the mesh is on it
_MOST_LISTED = 20
_WORST_FIRST = (PathVerdict.LONGER, PathVerdict.OFF_MESH, PathVerdict.CHEAPER, PathVerdict.SHORTEST)


def answer_file(path: Path, mesh: Navmesh, space: Space, arguments: argparse.Namespace) -> Exit:
    """Answers the queries of `--scen`."""
    queries = read_mesh_queries(arguments.scen, _world_bounds(mesh, space))
    ends = [_frame_point(space, end) for query in queries for end in (query.start, query.goal)]
    places = mesh.locate(np.reshape(ends, (-1, 3)))
    lengths, result = _search(path, mesh, space, places, arguments.jobs)
    pairs = list(zip(queries, lengths, strict=True))
    wrong = wrong_answers(pairs)
    if arguments.json:
        print(json.dumps(result | {"wrong": wrong}))
    else:
        print_comparison(pairs, wrong, result["search_seconds"])
    return Exit.CHECK_FAILED if wrong else Exit.SUCCESS


def answer_one(path: Path, mesh: Navmesh, space: Space, arguments: argparse.Namespace) -> Exit:
    """Answers `--from` and `--to`."""
    for flag, given in (("--from", arguments.start), ("--to", arguments.goal)):
        if objection := _world_bounds(mesh, space).objection_to(_on_plane(space, given)):
            raise error_at(path, None, f"{flag} {objection}")
    points = np.array([_frame_point(space, given) for given in (arguments.start, arguments.goal)])
    (lowest, highest), margin = mesh.extremes[:, 2], _HEIGHT_MARGIN * mesh.metre
    for flag, height in zip(("--from", "--to"), points[:, 2].tolist(), strict=True):
        if height < lowest - margin or height > highest + margin:
            heights = (
                f"{space.up} is the height, and the mesh's is from {space.up_of(lowest):g} to {space.up_of(highest):g}"
            )
            raise error_at(path, None, f"{flag} has {space.up} {space.up_of(height):g}, but {heights}")
    places = mesh.locate(points)
    (length,), result = _search(path, mesh, space, places, 1)
    is_start_on, is_goal_on = places["outside"] <= _ON_THE_MESH * mesh.metre
    if length is not None and (found := shortest_path(mesh, places[0], places[1])) is not None:
        result["waypoints"] = [_world_point(space, point) for point in found.points]
        result["links"] = np.flatnonzero(found.is_link).tolist()
        result["corridor"] = mesh.polygons.ids[found.polygons].tolist()
        effort = f"{result['search_seconds'] * 1000:.2f} ms and {result['expansions'][0]:,} expansions"
        lines = [f"length {length:.5f}, found in {effort}"]
        for point, is_link_end in zip(result["waypoints"], [False, *found.is_link], strict=True):
            lines.append(f"  {_typed(point)}{', by a link' if is_link_end else ''}")
    elif is_start_on:
        result["nearest"] = _world_point(space, points_of(nearest_reachable(mesh, places[0], points[1]))[0])
        cause = "" if is_goal_on else "the goal is off the mesh, and "
        lines = [f"no path; {cause}the nearest point that can be reached is {_typed(result['nearest'])}"]
    else:
        result["nearest"] = None
        nearest = _typed(_world_point(space, points_of(places)[0]))
        lines = [f"no path; the start is off the mesh, whose nearest point is {nearest}"]
    print(json.dumps(result) if arguments.json else "\n".join(lines))
    return Exit.SUCCESS


def _search(
    path: Path, mesh: Navmesh, space: Space, ends: Table[MeshPlace], jobs: int
) -> tuple[list[float | None], dict[str, Any]]:
    """Returns the lengths and the JSON. `ends` has each query's start and then its goal."""
    ends = ends.copy()
    ends["cell"][ends["outside"] > _ON_THE_MESH * mesh.metre] = NONE
    starts, goals = ends[::2], ends[1::2]
    shortest_lengths(mesh, starts[:0], goals[:0])  # so that loading the kernel is not counted as search time
    started = perf_counter()
    answers = shortest_lengths(mesh, starts, goals) if jobs == 1 else _on_threads(mesh, starts, goals, jobs)
    seconds = perf_counter() - started
    if answers.is_too_large.any():
        raise error_at(path, None, f"query {answers.is_too_large.argmax()} needs more than {MOST_NODES:,} nodes")
    lengths = [length * space.tile_size if length < math.inf else None for length in answers.lengths.tolist()]
    return lengths, {"lengths": lengths, "search_seconds": seconds, "expansions": answers.expansions.tolist()}


def _on_threads(mesh: Navmesh, starts: Table[MeshPlace], goals: Table[MeshPlace], jobs: int) -> MeshLengths:
    """Deals the queries out in turn, because a file lists the long ones last."""

    def answer(share: Ints) -> MeshLengths:
        return shortest_lengths(mesh, starts[share], goals[share])

    shares = [np.arange(job, len(starts), jobs) for job in range(jobs)]
    with ThreadPoolExecutor(jobs) as pool:
        parts = list(pool.map(answer, shares))
    order = np.concatenate(shares).argsort()
    return MeshLengths(*(np.concatenate(column)[order] for column in zip(*parts, strict=True)))


def list_logged_paths(timeline: Timeline, as_json: bool) -> Exit:
    """Prints a trace's paths beside the shortest ones, worst first."""
    comparisons = []
    with ProgressBar() as progress:
        for comparison in compare_all_paths(timeline):
            comparisons.append(_described(timeline, comparison))
            progress.show(f"{counted(len(comparisons), 'path')} compared", len(comparisons) / len(timeline.paths))
    comparisons.sort(key=lambda one: (_WORST_FIRST.index(one["verdict"]), -abs(one["excess"]), one["time"]))
    if as_json:
        print(json.dumps({"lengths": [one["shortest"] for one in comparisons], "paths": comparisons}))
        return Exit.SUCCESS
    others = [one for one in comparisons if one["verdict"] is not PathVerdict.SHORTEST]
    for one in others[:_MOST_LISTED]:
        print(printable(f"#{one['unit']} at {one['time']:.2f} s: {one['text']}"))
    if len(others) > _MOST_LISTED:
        print(f"and {len(others) - _MOST_LISTED:,} more; --json lists them all")
    print(_totals([one["verdict"] for one in comparisons]))
    return Exit.SUCCESS


def _totals(verdicts: list[PathVerdict]) -> str:
    if not verdicts:
        return "No unit has a path on the mesh. Log `path` events, or give --from and --to."
    words = {
        PathVerdict.SHORTEST: "the shortest",
        PathVerdict.LONGER: "longer",
        PathVerdict.CHEAPER: "longer but cheaper",
        PathVerdict.OFF_MESH: "off the mesh",
    }
    counts = [f"{verdicts.count(verdict):,} {word}" for verdict, word in words.items() if verdict in verdicts]
    return f"{counted(len(verdicts), 'path')}: {', '.join(counts)}"


def _described(timeline: Timeline, comparison: PathComparison) -> dict[str, Any]:
    space, shortest, parting = timeline.space, comparison.shortest, comparison.parting
    portal = None if parting is None else [_world_point(space, point) for point in parting.portal]
    return {
        "unit": timeline.roster[comparison.unit].name,
        "time": comparison.time,
        "verdict": comparison.verdict,
        "length": comparison.route.length * space.tile_size,
        "shortest": None if shortest is None else shortest.length * space.tile_size,
        "excess": 0 if comparison.verdict is PathVerdict.SHORTEST else comparison.excess * space.tile_size,
        "partial": comparison.is_partial,
        "cut_short": comparison.route.is_cut_short,
        "parting": None if parting is None else parting._asdict() | {"portal": portal},
        "text": comparison.sentence(space),
    }


def _on_plane(space: Space, given: tuple[float, ...]) -> tuple[float, float]:
    return given[0], given[2 if len(given) == 3 and space.plane == "xz" else 1]


def _frame_point(space: Space, given: tuple[float, ...]) -> tuple[float, float, float]:
    """Converts the plane's two coordinates, or x, y and z, from the file's own space."""
    first, second = _on_plane(space, given)
    up = given["xyz".index(space.up)] if len(given) == 3 else math.nan
    return space.across(first), space.down(second), space.height(up)


def _world_point(space: Space, point: Floats) -> list[float]:
    first, second = space.to_world(*point[:2].tolist())
    up = space.up_of(float(point[2]))
    return [first, second, up] if space.plane == "xy" else [first, up, second]


def _world_bounds(mesh: Navmesh, space: Space) -> MeshBounds:
    low, high = np.sort([space.to_world(x, y) for x, y, _ in mesh.extremes.tolist()], axis=0).tolist()
    return MeshBounds(tuple(low), tuple(high), _ON_THE_MESH * mesh.metre * space.tile_size, space.plane)


def _typed(point: list[float]) -> str:
    return ",".join(f"{value + 0:.7g}" for value in point)
