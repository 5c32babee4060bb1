"""The actions and tools that step through a search."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pathviz.analysis.searches.exact_log import ExactLog
from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.analysis.searches.trace_player import Player
from pathviz.app.features.search.graph_tools import draw_breakpoints, is_breakpoint, node_under, probe_mesh
from pathviz.app.features.search.probing import (
    SEARCH,
    SearchTab,
    SearchToolState,
    options_of,
    show_probe,
    show_search,
    update_second_search,
)
from pathviz.app.shell.actions import UiAction, panel_action, tool_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import ask_where_to_save
from pathviz.app.shell.parts import CTRL_CLICK, Gesture, Tool
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError
from pathviz.formats.movingai import read_queries
from pathviz.formats.output import Output
from pathviz.formats.posthoc.as_trace import ENGINE as POSTHOC_ENGINE
from pathviz.formats.posthoc.writer import SUFFIXES as POSTHOC
from pathviz.formats.posthoc.writer import search_targets
from pathviz.records import NONE
from pathviz.reports.search_export import export_search
from pathviz.timeline.paths import Query
from pathviz.timeline.searches import latest_search, neighbouring_search
from pathviz.world.ground import Rect

PROBE_TOOL = Tool("tools.probe", "Click a start, then a goal.")
_ALL = 2**40  # expansions


def _with_search(work: Workspace, act: Callable[[Workspace], None]) -> None:
    """Acts on the search that is shown. If none is, it first brings up the selected unit's, however old."""
    if work.scene.player is None:
        work.show_panel(SEARCH)
        work.state(SearchToolState).when_shown = partial(act, work)
    else:
        act(work)


def _late_update(work: Workspace) -> None:
    state = work.state(SearchToolState)
    act, state.when_shown = state.when_shown, None
    if act is not None:
        act()
    update_second_search(work)


def _step_action(id: str, label: str, expansions: int) -> UiAction:
    step = partial(_with_search, act=partial(_step_search, expansions=expansions))
    return UiAction(id, label, step, _has_search, repeats=abs(expansions) == 1)


def _step_search(work: Workspace, expansions: int) -> None:
    """Steps the search. It is first shown whole, so the first step forwards starts it from the beginning."""
    if (player := work.scene.player) is not None:
        work.playhead.pause()
        work.state(SearchToolState).is_playing = False
        work.show_panel(SEARCH)
        work.viewer.overlays.add("search")
        player.seek(1 if player.is_untouched and expansions == 1 else player.position + expansions)


def _play_search(work: Workspace) -> None:
    if (player := work.scene.player) is not None:
        was_playing = work.state(SearchToolState).is_playing
        _step_search(work, -player.position if player.is_at_end else 0)
        work.state(SearchToolState).is_playing = not was_playing


def _to_search(work: Workspace, direction: int) -> None:
    timeline, viewer = work.timeline, work.viewer
    is_shown = work.scene.search is not None and viewer.probe is None
    here = viewer.search_number if is_shown else timeline.searches.count_until(work.scene.frame.time) - (direction > 0)
    number = neighbouring_search(timeline, here, direction, viewer.unit)
    if number == NONE or timeline.searches[number].time > timeline.end:
        work.notify(f"There is no {'later' if direction > 0 else 'earlier'} search.")
    else:
        show_search(work, number)


def _advance_search(work: Workspace) -> None:
    state, player = work.state(SearchToolState), work.scene.player
    work.viewer.is_search_asked_for = SEARCH in work.open_panels
    if player is not None and state.is_playing:
        state.expansions_due += work.seconds * state.speed
        if _play_on(work, player, int(state.expansions_due)):
            state.is_playing = False
            node = "that node" if isinstance(player, GraphPlayer) else "the node on that tile"
            work.notify(f"Paused at a breakpoint: {node} is expanded next.")
        state.expansions_due %= 1
    state.is_playing = state.is_playing and player is not None and not player.is_at_end


def _play_on(work: Workspace, player: Player, expansions: int) -> bool:
    """Advances the search, and returns True if a breakpoint stopped it."""
    state = work.state(SearchToolState)
    if isinstance(player, GraphPlayer):
        return player.play_on(expansions, partial(is_breakpoint, work, player) if state.break_nodes else None)
    return player.play_on(expansions, state.break_tiles)


def _probe(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if (mesh := work.scene.frame.mesh) is not None:
        probe_mesh(work, draw, gesture, mesh)
    else:
        _probe_tiles(work, draw, gesture)


def _probe_tiles(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    state, place, kind, ground = work.state(SearchToolState), gesture.place, work.unit_type, work.scene.frame.ground
    draw.circle(place, kind.radius, WHITE, min_pixels=3)
    if state.probe_start is not None:
        draw.circle(state.probe_start[:2], kind.radius, WHITE, fill=True, min_pixels=4)
        draw.line(state.probe_start[:2], place, "#ffffff60")
    if not gesture.is_released or ground is None:
        return
    if state.probe_start is None:
        work.viewer.probe, state.probe_start = None, gesture.point
        return
    unit = kind.radius, kind.domain, str(work.player)
    show_probe(work, Query(ground, state.probe_start[:2], Rect(*place), *unit, options=options_of(work)))
    state.tab_to_show = None if state.queries is None else SearchTab.OPEN_LIST  # or the .scen tab would hide it


def _pick_node(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if not gesture.is_released or (player := work.scene.player) is None:
        return
    if isinstance(player, GraphPlayer):
        player.picked = node_under(work, player, gesture)
    else:
        player.picked = gesture.place
    work.state(SearchToolState).tab_to_show = SearchTab.NODE
    work.show_panel(SEARCH)


def _ask_where_to_export(work: Workspace) -> None:
    title = "Export the search for Posthoc"
    ask_where_to_save(work, title, "-search.trace.yaml", search_targets, _export, "Export", POSTHOC)


def _export(work: Workspace, path: Output, grid_path: Output) -> None:
    if (search := work.scene.search) is not None:
        work.jobs.start("Exporting", partial(export_search, path, grid_path, work.timeline, search), work.notify)


def _browse_queries(work: Workspace, path: Path) -> bool:
    """Lists the queries of a .scen file, if they are for the open map. Any other .scen file is opened as a run."""
    ground = work.scene.frame.ground
    if path.suffix.lower() != ".scen" or ground is None or work.path.suffix.lower() == ".scen":
        return False
    try:
        read_queries(path, ground)
    except InputError:
        return False
    state = work.state(SearchToolState)
    state.queries, state.tab_to_show = path, SearchTab.QUERIES
    work.show_panel(SEARCH)
    return True


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    # When there is something in particular to look at, some other unit's search would only be in the way.
    work.viewer.shows_latest_search = request.time is None and not work.source.overlays
    if is_new_file:
        state, beside = work.state(SearchToolState), request.path.with_name(f"{request.path.name}.scen")
        state.queries = request.queries or (beside if beside.is_file() else None)
        state.tab_to_show = SearchTab.QUERIES if request.queries else None
        state.break_tiles, state.break_nodes, state.variant = set(), set(), ""
    if request.queries or work.timeline.engine == POSTHOC_ENGINE:
        work.show_panel(SEARCH)


def _on_select(work: Workspace) -> None:
    state = work.state(SearchToolState)
    state.probe_start, state.is_playing = None, False


def _has_search(work: Workspace) -> bool:
    """True if a search that can be stepped is shown, or the selected unit has an older one."""
    if work.scene.search is not None or work.viewer.unit == NONE:
        return work.scene.player is not None
    number = latest_search(work.timeline, work.scene.frame, work.viewer.unit)
    return number != NONE and work.viewer.has_kernels and work.timeline.searches[number].can_be_stepped


def _has_ground(work: Workspace) -> bool:
    return work.scene.frame.ground is not None or work.scene.frame.mesh is not None


def _can_export(work: Workspace) -> bool:
    """False for the exact search of a navmesh, whose nodes are intervals. An export has only points."""
    return work.scene.player is not None and not (work.scene.search and isinstance(work.scene.search.graph, ExactLog))


FEATURE = Feature(
    actions=(
        tool_action(PROBE_TOOL, "Probe a path", _has_ground),
        UiAction("search.play", "Play or pause the search", partial(_with_search, act=_play_search), _has_search),
        _step_action("search.step", "Next expansion", +1),
        _step_action("search.step_back", "Previous expansion", -1),
        _step_action("search.to_start", "To the search's start", -_ALL),
        _step_action("search.to_end", "To the search's end", _ALL),
        UiAction("search.export", "Export for Posthoc...", _ask_where_to_export, _can_export),
        UiAction("search.earlier", "An earlier search", partial(_to_search, direction=-1)),
        UiAction("search.later", "A later search", partial(_to_search, direction=+1)),
        panel_action("search.panel", SEARCH),
    ),
    tools={PROBE_TOOL: _probe, CTRL_CLICK: _pick_node},
    update=_advance_search,
    late_update=_late_update,
    draw_on_map=draw_breakpoints,
    is_busy=lambda work: work.state(SearchToolState).is_playing,
    open_file=_browse_queries,
    on_open=_on_open,
    on_select=_on_select,
)
