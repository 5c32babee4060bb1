"""Looking into a search: auditing it, running it again under other settings, and a .scen file's queries."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pathviz.analysis.findings.search_auditor import walls_for
from pathviz.analysis.searches.audit import SearchFault, audit_search
from pathviz.app.loader import Loader
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.movingai import BenchmarkQuery, read_queries
from pathviz.records import NONE
from pathviz.render.panes import SecondFuture
from pathviz.scenario.parameters import PRESETS, params_table, preset_values
from pathviz.search.pather import Pather
from pathviz.sim.path_requests import search_options
from pathviz.sources.background import Latest
from pathviz.sources.compiling import COMPILED_LATER
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query, SearchOptions, SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Rect

_RADIUS = 0.3  # of a .scen file's agents, who fit wherever a tile is open


class Effort(NamedTuple):
    expansions: int
    number: int  # in its file, from 1
    query: BenchmarkQuery


def obstacle_to(work: Workspace, algorithm: Algorithm) -> str:
    """Why it cannot be used now; nothing if it can."""
    if (terrain := work.scene.frame.terrain) is not None and (objection := algorithm.objection_to(terrain)):
        return objection
    return "It is still being compiled" * (algorithm in COMPILED_LATER and not work.loader.has_searches)


def options_of(work: Workspace) -> SearchOptions:
    """Those that a unit would search with now, but for the probe's own choice of algorithm if that can be used."""
    options = search_options(params_table(work.tuning.values, 1)[0]) if work.tuning else SearchOptions()
    chosen = work.options.algorithm
    return options if chosen is None or obstacle_to(work, chosen) else replace(options, algorithm=chosen)


def variants_of(work: Workspace, options: SearchOptions) -> dict[str, SearchOptions]:
    """The other algorithms, each preset's settings, and these with one thing changed."""
    others = (one for one in Algorithm if one is not options.algorithm and not obstacle_to(work, one))
    variants = {f"by {one.title}": replace(options, algorithm=one) for one in others}
    variants |= {f"as in {name}": search_options(params_table(preset_values(name), 1)[0]) for name in PRESETS}
    if options.algorithm in (Algorithm.ASTAR, Algorithm.DIJKSTRA):
        variants |= _open_list_variants(options)
    variants["no " * options.smooth + "smoothing"] = replace(options, smooth=not options.smooth)
    return variants | (
        {"no limits": replace(options, limit=0, patience=0)} if options.limit or options.patience else {}
    )


def _open_list_variants(options: SearchOptions) -> dict[str, SearchOptions]:
    is_sorted, is_early = options.sorted_open_list, options.early_exploration
    return {
        "un" * is_sorted + "sorted open list": replace(options, sorted_open_list=not is_sorted),
        "no " * is_early + "early exploration": replace(options, early_exploration=not is_early),
    }


def query_for(ground: Ground, given: BenchmarkQuery, options: SearchOptions) -> Query:
    (x, y), (to_x, to_y) = given.start, given.goal
    return Query(ground, (x + 0.5, y + 0.5), Rect(to_x + 0.5, to_y + 0.5), _RADIUS, options=options)


def probe(work: Workspace, query: Query) -> None:
    work.viewer.probe = SearchRecord(work.scene.frame.time, NONE, query.start, query.goal.centre, query=query)
    work.probe_start, work.panel_to_show = None, "Search"
    work.viewer.overlays.add("search")


def query_like(work: Workspace, search: SearchRecord) -> Query | None:
    """Its own; or for another engine's, one of ours between the same ends."""
    ground, start, goal = work.scene.frame.ground, search.start, search.goal
    if search.query is not None or ground is None or start is None or goal is None:
        return search.query
    query = Query(ground, start, Rect(*goal), _RADIUS)
    return query if query.is_within_limits else None


def show_rival(work: Workspace) -> None:
    """Call it for each picture. The second search is kept at the first's expansion."""
    search, player, name = work.scene.search, work.scene.player, work.inquiry.rival_search
    query = query_like(work, search) if search and player else None
    options = variants_of(work, query.options).get(name) if query and name else None
    if search is None or player is None or query is None or options is None:
        work.second_search = None
        return
    second = work.second_search
    if second is None or second.timeline is not work.timeline or second.follows != (player, name):
        second = work.second_search = SecondFuture(work.timeline, work.timeline, is_side_by_side=True)
        second.follows, second.viewer.probe = (
            (player, name),
            replace(search, query=replace(query, options=options), nodes=None),
        )
    if (other := second.scene(work.viewer, work.scene.time).player) is not None:
        other.seek(other.route.expansions if player.is_at_end else player.position)
        other.picked = player.picked


class SearchWork:
    """The slow parts, in the background."""

    def __init__(self) -> None:
        self._audits, self._efforts = Latest[list[SearchFault]](), Latest[list[Effort] | str]()
        self.progress = 0.0

    def faults(self, timeline: Timeline, search: SearchRecord) -> list[SearchFault] | None:
        ground = timeline.at(search.time).ground
        return self._audits.ask(
            search, lambda _: audit_search(Pather(), search, ground, walls_for(timeline, search, ground))
        )

    def efforts(self, path: Path, ground: Ground, options: SearchOptions, loader: Loader) -> list[Effort] | str | None:
        """The hardest first; or what is wrong with the file."""

        def measure(is_stale: Callable[[], bool]) -> list[Effort] | str:
            try:
                queries, efforts = read_queries(path, ground), list[Effort]()
            except InputError as error:
                return str(error)

            def work(first: int) -> None:
                pather = Pather()
                for index in range(first, len(queries), jobs):
                    if is_stale() or loader.is_closed:  # the process cannot end before this thread
                        break
                    route = pather.route(query_for(ground, queries[index], options))
                    efforts.append(Effort(route.expansions, index + 1, queries[index]))
                    self.progress = len(efforts) / len(queries)

            with ThreadPoolExecutor(jobs := os.cpu_count() or 1) as pool:
                list(pool.map(work, range(jobs)))
            return sorted(efforts, key=lambda effort: (-effort.expansions, effort.number))

        return self._efforts.ask((path, ground, options), measure)

    def take_error(self) -> str:
        error, self._audits.error, self._efforts.error = self._audits.error or self._efforts.error, "", ""
        return error
