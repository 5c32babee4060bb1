"""The search feature's state, and the searches that the user asks for: a probe, and a second one beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from pathviz.analysis.searches.exact_log import Point3
from pathviz.analysis.searches.trace_player import GridPlayer
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.workspace import SideView, Workspace
from pathviz.formats.movingai import BenchmarkQuery
from pathviz.records import NONE
from pathviz.render.panes import SecondRun
from pathviz.scenario.parameters import PRESETS, params_table, preset_values
from pathviz.sim.path_requests import search_options
from pathviz.sources.compiling import COMPILED_LATER
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query, SearchOptions, SearchRecord
from pathviz.world.ground import Ground, Rect

SEARCH = Panel("Search", Dock.LOWER_RIGHT)
_RADIUS = 0.3  # of a .scen file's agents, who fit wherever a tile is open


class SearchTab(StrEnum):
    OPEN_LIST = "Open list"
    NODE = "Node"
    AUDIT = "Audit"
    VERSUS = "Versus"
    QUERIES = ".scen"


@dataclass
class SearchToolState:
    algorithm: Algorithm | None = None  # of the probe; None for the units' own
    probe_start: Point3 | None = None  # between the probe's two clicks
    speed: float = 30  # expansions a second
    is_playing: bool = False
    expansions_due: float = 0
    break_tiles: set[tuple[int, int]] = field(default_factory=set)
    break_nodes: set[str] = field(default_factory=set)  # the labels of nodes of a graph
    tab_to_show: SearchTab | None = None
    when_shown: Callable[[], None] | None = None  # a step that waits for its search to come up
    variant: str = ""  # the name of the second search, which is shown beside the first
    queries: Path | None = None  # a .scen file


def why_unavailable(work: Workspace, algorithm: Algorithm) -> str:
    """Returns why an algorithm cannot be used now, or an empty string if it can."""
    if (terrain := work.scene.frame.terrain) is not None and (objection := algorithm.objection_to(terrain)):
        return objection
    return "It is still being compiled" if algorithm in COMPILED_LATER and not work.kernels.are_searches_ready else ""


def options_of(work: Workspace) -> SearchOptions:
    """Returns the probe's search options: those of the units, with the probe's own algorithm if that can be used."""
    options = search_options(params_table(work.tuning.values, 1)[0]) if work.tuning else SearchOptions()
    chosen = work.state(SearchToolState).algorithm
    return options if chosen is None or why_unavailable(work, chosen) else replace(options, algorithm=chosen)


def variants_of(work: Workspace, options: SearchOptions) -> dict[str, SearchOptions]:
    """Returns options to compare with, by name: other algorithms, each preset's, and these with one change."""
    others = (one for one in Algorithm if one is not options.algorithm and not why_unavailable(work, one))
    variants = {f"by {one.title}": replace(options, algorithm=one) for one in others}
    variants |= {f"as in {name}": search_options(params_table(preset_values(name), 1)[0]) for name in PRESETS}
    if options.algorithm in (Algorithm.ASTAR, Algorithm.DIJKSTRA):
        variants |= _open_list_variants(options)
    variants["no smoothing" if options.smooth else "smoothing"] = replace(options, smooth=not options.smooth)
    return variants | (
        {"no limits": replace(options, limit=0, patience=0)} if options.limit or options.patience else {}
    )


def _open_list_variants(options: SearchOptions) -> dict[str, SearchOptions]:
    is_sorted, is_early = options.sorted_open_list, options.early_exploration
    return {
        "unsorted open list" if is_sorted else "sorted open list": replace(options, sorted_open_list=not is_sorted),
        "no early exploration" if is_early else "early exploration": replace(options, early_exploration=not is_early),
    }


def query_for(ground: Ground, given: BenchmarkQuery, options: SearchOptions) -> Query:
    (x, y), (to_x, to_y) = given.start, given.goal
    return Query(ground, (x + 0.5, y + 0.5), Rect(to_x + 0.5, to_y + 0.5), _RADIUS, options=options)


def show_probe(work: Workspace, query: Query) -> None:
    show_probed(work, SearchRecord(work.scene.frame.time, NONE, query.start, query.goal.centre, query=query))


def show_probed(work: Workspace, search: SearchRecord) -> None:
    work.viewer.probe = search
    work.state(SearchToolState).probe_start = None
    work.show_panel(SEARCH)
    work.viewer.overlays.add("search")


def query_like(work: Workspace, search: SearchRecord) -> Query | None:
    """Returns a search's query. For another engine's search, it makes one of ours between the same ends."""
    ground, start, goal = work.scene.frame.ground, search.start, search.goal
    if search.query is not None or ground is None or start is None or goal is None:
        return search.query
    query = Query(ground, start, Rect(*goal), _RADIUS)
    return query if query.is_within_limits else None


def update_second_search(work: Workspace) -> None:
    """Keeps the second search on screen, at the same expansion as the first."""
    search, player, name = work.scene.search, work.scene.player, work.state(SearchToolState).variant
    query = query_like(work, search) if search and player else None
    options = variants_of(work, query.options).get(name) if query and name else None
    if search is None or not isinstance(player, GridPlayer) or query is None or options is None:
        work.side_view = None
        return
    second = work.side_view.view if work.side_view else None
    if second is None or second.timeline is not work.timeline or second.follows != (player, name):
        second = SecondRun(work.timeline, work.timeline, is_side_by_side=True)
        second.follows = player, name
        second.viewer.probe = replace(search, query=replace(query, options=options), nodes=None)
        work.side_view = SideView(second, f"The same query, {name}")
    if isinstance(other := second.scene(work.viewer, work.scene.time).player, GridPlayer):
        other.seek(other.route.expansions if player.is_at_end else player.position)
        other.picked = player.picked


def show_search(work: Workspace, number: int) -> None:
    work.playhead.seek(work.timeline.searches[number].time)
    work.viewer.pin_search(work.timeline, number)
    work.viewer.overlays.add("search")
    work.state(SearchToolState).is_playing = False
    work.show_panel(SEARCH)
