"""The Search panel: a search, expansion by expansion, beside its open list."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.analysis.searches.exact_log import ExactLog
from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.analysis.searches.trace_player import GridPlayer, Player
from pathviz.app.features.search.background import SearchJobs
from pathviz.app.features.search.probing import SEARCH, SearchTab, SearchToolState, query_like
from pathviz.app.features.search.ui_algorithms import choose_for_probe
from pathviz.app.features.search.ui_graph import graph_node_tab, graph_open_list, graph_outcome, offer_exact_search
from pathviz.app.features.search.ui_tabs import (
    audit_tab,
    cost_of,
    lengths_of,
    node_tab,
    open_list_table,
    pick_node,
    queries_tab,
    versus_tab,
)
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import action_button, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.overlays.search import algorithm_of
from pathviz.records import NONE
from pathviz.search.player import SearchState
from pathviz.sim.version import ENGINE
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import SearchOutcome, SearchRecord

_OUTCOMES = {
    SearchOutcome.FOUND: "Found",
    SearchOutcome.NEAREST: "The goal cannot be reached. To the nearest point",
    SearchOutcome.GAVE_UP: "It met its limit. To the nearest node so far",
    SearchOutcome.BARRED: "Standing units bar every way. To the nearest point",
}


class SearchPanel:
    def __init__(self) -> None:
        self._jobs = SearchJobs()

    def __call__(self, work: Workspace) -> None:
        state = work.state(SearchToolState)
        _heading(work)
        tabs = self._tabs_of(work, work.scene.search, work.scene.player) if work.scene.search else {}
        if tabs and work.scene.player is not None:
            _controls(work, work.scene.player)
        if state.queries is not None and work.kernels.are_ready and work.scene.frame.mesh is None:
            tabs[SearchTab.QUERIES] = partial(queries_tab, work, state.queries, self._jobs)
        if tabs and imgui.begin_tab_bar("search"):
            for title, draw in tabs.items():
                flags = 0
                if title is state.tab_to_show:
                    flags, state.tab_to_show = imgui.TabItemFlags_.set_selected.value, None
                if imgui.begin_tab_item(title.value, None, flags)[0]:
                    draw()
                    imgui.end_tab_item()
            imgui.end_tab_bar()

    def _tabs_of(
        self, work: Workspace, search: SearchRecord, player: Player | None
    ) -> dict[SearchTab, Callable[[], None]]:
        tabs = dict[SearchTab, Callable[[], None]]()
        if isinstance(player, GraphPlayer) and len(player.log.ids):
            tabs[SearchTab.OPEN_LIST] = partial(graph_open_list, work, player)
            tabs[SearchTab.NODE] = partial(graph_node_tab, work, player)
            if not isinstance(player.log, ExactLog):
                tabs[SearchTab.AUDIT] = partial(audit_tab, work, search, player, self._jobs)
        elif isinstance(player, GridPlayer) and player.state is not None:
            tabs[SearchTab.OPEN_LIST] = partial(_open_list, work, player, player.state)
            tabs[SearchTab.NODE] = partial(node_tab, work, player, player.state)
            tabs[SearchTab.AUDIT] = partial(audit_tab, work, search, player, self._jobs)
            if (query := query_like(work, search)) is not None:
                tabs[SearchTab.VERSUS] = partial(versus_tab, work, query, player)
        return tabs


def _heading(work: Workspace) -> None:
    search, player = work.scene.search, work.scene.player
    for name, icon in (("search.earlier", icons.ICON_FA_ANGLE_LEFT), ("search.later", icons.ICON_FA_ANGLE_RIGHT)):
        action_button(work, name, icon, width=22)
        imgui.same_line(0, 3 if name == "search.earlier" else 7)
    if search is None:
        show_text(_why_none(work), DIM)
        return
    show_text(_whose(work, search))
    if search is work.viewer.probe and search.query is not None:
        choose_for_probe(work, "algorithm of the search", -1)
    elif search.query is not None and search.query.algorithm is not search.query.options.algorithm:
        show_text("By A*: a flow field does not go round standing units.", DIM)
    elif (algorithm := algorithm_of(player)) is not None and algorithm is not Algorithm.ASTAR:
        show_text(algorithm.title, DIM)
    if player is None:
        lack = (
            "Loading the engine."
            if search.can_be_stepped
            else "The trace has no nodes for it, so it cannot be stepped."
        )
        show_text(lack, DIM)
    elif isinstance(player, GraphPlayer):
        graph_outcome(work, player)
    elif player.state is None:
        show_text("The start is blocked, or too tight for a unit of this size.", BAD)
    elif search.query is None:
        ending = (
            "Found a path of" if player.route.outcome == SearchOutcome.FOUND else "It stopped short of its goal, after"
        )
        show_text(f"{ending} {lengths_of(player)[0]:.1f} tiles. Costs are shown in straight steps.", DIM)
    else:
        raw, smoothed = lengths_of(player)
        price = "" if (cost := cost_of(player)) is None else f", which costs {cost:.1f}"
        show_text(f"{_OUTCOMES[player.route.outcome]}: {raw:.1f} tiles raw, {smoothed:.1f} smoothed{price}.", DIM)
        if search.expansions not in (None, player.route.expansions):
            show_text(f"It took {search.expansions:,} expansions when it was recorded. This is today's search.", BAD)
    if search is not work.viewer.probe:
        offer_exact_search(work, search)


def _why_none(work: Workspace) -> str:
    if isinstance(work.source.trace, MeshFile):
        return "Probe a path (3) to find the shortest way between two points, and step through its search."
    if work.timeline.engine != ENGINE and work.scene.frame.mesh is not None:
        return "The trace records no search here. Probe a path (3) to see the exact search of its navmesh."
    if work.timeline.engine != ENGINE:
        has_map = work.scene.frame.ground is not None
        return "The trace records no search here." + (
            " Probe a path (3) to see one of ours on its map." if has_map else ""
        )
    if len(work.viewer.selected):
        unit = work.timeline.label(int(work.viewer.selected[0]))
        return f"No search has served {unit}. A unit that can see its goal walks straight there."
    if not work.viewer.shows_latest_search:
        return "Select a unit to see its search, or probe a path (3)."
    if work.playhead.is_playing:
        return "Pause to see the latest search, select a unit to see its own, or probe a path (3)."
    return "Nothing has searched just now. Go to an earlier search, select a unit, or probe a path (3)."


def _whose(work: Workspace, search: SearchRecord) -> str:
    if search is work.viewer.probe and search.query is not None:
        return f"Probe, for a radius of {search.query.radius:g}"
    if search is work.viewer.probe:
        return "Probe: the exact search"
    unit = "A search" if search.unit == NONE else f"Search for {work.timeline.label(search.unit)}"
    others = f" and {len(search.others)} more" if search.others else ""
    return f"{unit}{others}, at {search.time:.2f} s"


def _controls(work: Workspace, player: Player) -> None:
    buttons = {
        "search.to_start": icons.ICON_FA_BACKWARD_FAST,
        "search.step_back": icons.ICON_FA_BACKWARD_STEP,
        "search.play": icons.ICON_FA_PAUSE if work.state(SearchToolState).is_playing else icons.ICON_FA_PLAY,
        "search.step": icons.ICON_FA_FORWARD_STEP,
        "search.to_end": icons.ICON_FA_FORWARD_FAST,
    }
    for name, icon in buttons.items():
        action_button(work, name, icon, width=27)
        imgui.same_line(0, 3)
    imgui.set_next_item_width(-1)
    flags = imgui.SliderFlags_.logarithmic.value | imgui.SliderFlags_.always_clamp.value
    work.state(SearchToolState).speed = imgui.slider_float(
        "##search speed", work.state(SearchToolState).speed, 1, 20_000, "speed: %.0f/s", flags
    )[1]
    tooltip("Expansions a second")
    imgui.set_next_item_width(-1)
    total = player.expansions if isinstance(player, GraphPlayer) else player.route.expansions
    changed, position = imgui.slider_int("##expansion", player.position, 0, total, f"expansion %d of {total}")
    tooltip("Drag to move through the search")
    if changed:
        work.playhead.pause()
        player.seek(position)


def _open_list(work: Workspace, player: GridPlayer, state: SearchState) -> None:
    show_text(
        f"{len(state.open_list):,} open, {state.expansions:,} closed"
        + (f", {state.early:,} explored early" if state.early else ""),
        DIM,
    )
    tooltip("A node explored early goes straight to the top row, without being put in the list and taken out again.")
    if (row := open_list_table(state, lambda row: "{:g}, {:g}".format(*state.at[row]))) is not None:
        pick_node(work, player, (state.at[row, 0], state.at[row, 1]))


def ui() -> FeatureUi:
    return FeatureUi({SEARCH: SearchPanel()})
