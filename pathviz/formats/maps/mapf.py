"""A Moving AI `.scen` file as a scenario: a unit for each line, all setting off at once."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from pathviz import limits
from pathviz.errors import InputError, error_at, printable, quoted
from pathviz.formats.maps.choices import Choices, sentences
from pathviz.formats.maps.links import Links, beside, is_file
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.movingai import BenchmarkQuery, map_named_in, numbered_queries
from pathviz.scenario.commands import Command, GiveOrder, Move, Spawn
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.world.ground import Domain, Ground, Rect

USUAL_AGENTS = 100  # the benchmarks list far more than are meant to be run at once
_KEYS = ("agents",)
_TYPE = BUILT_IN["swordsman"]
_SLACK, _SPARE_SECONDS = 2, 30  # a factor and extra time for the longest walk, for queueing
_MAP_FOLDERS = (".", "..", "maps", "../maps", "../mapf-map", "../../mapf-map")  # in the benchmarks' archives

ReadMap = Callable[[Path, MapOptions], tuple[Ground, Choices | None]]


def read_mapf(path: Path, text: str, options: MapOptions, links: Links, read_map: ReadMap) -> tuple[Scenario, Choices]:
    """Reads the queries and their map. Every option except `agents` applies to the map."""
    line, name = map_named_in(path, text)
    map_path = links.follow(path, _find_map(path, name), "map", lambda cause: error_at(path, line, cause))
    try:
        ground, map_choices = read_map(map_path, replace(options, agents=None))
    except InputError as error:
        raise error_at(path, line, f"in its map: {error}") from None
    queries = numbered_queries(path, text, ground)
    agents, skipped = _agents(queries, ground, options.agents or USUAL_AGENTS)
    if not agents:
        raise error_at(path, line, "every query starts or ends on a blocked tile")
    if len(agents) < (options.agents or 0):
        raise error_at(path, None, f"{options.agents:,} agents were asked for, but it has only {len(agents):,}")
    summary = sentences(
        f"the first {len(agents):,} of {len(queries):,} agents, as swordsmen on {quoted(map_path.name)}",
        f"lines with a blocked or shared start or goal are passed over: {skipped:,}" if skipped else "",
    )
    map_choices = map_choices or Choices("", (), MapOptions())
    summary, taken = f"{summary} {map_choices.summary}".strip(), replace(map_choices.taken, agents=len(agents))
    choices = replace(map_choices, summary=summary, keys=(*_KEYS, *map_choices.keys), taken=taken)
    return _scenario(path, ground, agents, summary), choices


def _find_map(path: Path, name: str) -> str:
    names = [name, *(f"{folder}/{PureWindowsPath(name).name}" for folder in _MAP_FOLDERS)]
    if path.stem.lower().endswith(".map"):
        names.append(path.stem)
    return next((one for one in names if is_file(beside(path, one))), name)


def _agents(queries: dict[int, BenchmarkQuery], ground: Ground, most: int) -> tuple[dict[int, BenchmarkQuery], int]:
    """Returns the usable queries by line, and how many were skipped because a tile is blocked or shared.

    A file that is meant for one search at a time uses the same tiles many times.
    """
    is_open, skipped = ground.open_to(Domain.LAND).T, 0
    agents: dict[int, BenchmarkQuery] = {}
    starts, goals = set(), set()
    for line, query in queries.items():
        if len(agents) == most:
            break
        if query.start in starts or query.goal in goals or not (is_open[query.start] and is_open[query.goal]):
            skipped += 1
            continue
        agents[line] = query
        starts.add(query.start)
        goals.add(query.goal)
    return agents, skipped


def _scenario(path: Path, ground: Ground, agents: dict[int, BenchmarkQuery], about: str) -> Scenario:
    longest = max(max(math.dist(query.start, query.goal), query.length) for query in agents.values())
    duration = math.ceil(min(longest / _TYPE.speed * _SLACK + _SPARE_SECONDS, limits.DURATION))
    spawns, orders, expectations = [], [], []
    for number, (line, query) in enumerate(agents.items()):
        group, origin = f"agent {number}", f"{printable(str(path))}:{line}"
        start, goal = Rect(*query.start, 1, 1), Rect(*query.goal, 1, 1)
        spawns.append(Command(Spawn(group, _TYPE, 1, (start.centre,)), 0, origin))
        orders.append(Command(GiveOrder(group, Move(goal.centre)), 0, origin))
        expectations.append(Expectation("reach", group, origin, goal, duration))
    commands = (*spawns, *orders)
    return Scenario(path.stem, ground, about, commands=commands, expectations=tuple(expectations), duration=duration)
