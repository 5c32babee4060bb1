"""The Search panel's other tabs: a node, the audit, a second search, and a .scen file's queries."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from imgui_bundle import ImVec2, imgui

from pathviz.analysis.searches.graph_player import GraphPlayer, GraphState
from pathviz.analysis.searches.trace_player import GridPlayer, Player
from pathviz.app.features.search.background import SearchJobs
from pathviz.app.features.search.graph_tools import look_at_node
from pathviz.app.features.search.probing import (
    SearchTab,
    SearchToolState,
    options_of,
    query_for,
    show_probe,
    variants_of,
)
from pathviz.app.shell.colors import BAD, DIM, GOOD
from pathviz.app.shell.widgets import as_label, dropdown, fact_table, show_text, tooltip, visible_rows
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.search import algorithm_of
from pathviz.search.costs import line_cost
from pathviz.search.player import SearchPlayer, SearchState
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query, SearchRecord
from pathviz.world.fixed import TILE
from pathviz.world.ground import Point, Rect

_NOTHING = "nothing"


def lengths_of(player: GridPlayer) -> tuple[float, float]:
    """Returns the lengths of the raw path and of the smoothed path, in tiles."""
    raw, smoothed = (
        np.hypot(*np.diff(one, axis=0).T).sum() / TILE for one in (player.route.raw, player.route.waypoints)
    )
    return raw, smoothed


@lru_cache(4)
def cost_of(player: GridPlayer) -> float | None:
    """Returns the cost of the smoothed path, or None if the map's tiles have no costs."""
    if not isinstance(player, SearchPlayer) or (costs := player.query.ground.terrain.costs) is None:
        return None
    legs = pairwise(player.route.waypoints.tolist())
    return sum(line_cost(costs, x, y, to_x - x, to_y - y) for (x, y), (to_x, to_y) in legs) / TILE


def pick_node(work: Workspace, player: GridPlayer, place: Point) -> None:
    player.picked, reach = place, 4 * (player.state.spacing if player.state else 1)
    work.look_at(Rect(place[0] - reach, place[1] - reach, 2 * reach, 2 * reach))


def open_list_table(state: SearchState | GraphState, label: Callable[[int], str]) -> int | None:
    """Draws the open list. Returns the node that was just clicked, if any."""
    rows, clicked = state.open_list, None
    flags = imgui.TableFlags_.scroll_y.value | imgui.TableFlags_.row_bg.value
    if not imgui.begin_table("open list", 4, flags, ImVec2(0, max(imgui.get_content_region_avail().y, 80))):
        return None
    imgui.table_setup_scroll_freeze(0, 1)
    for title, share in (("open node", 1.7), ("g", 1), ("h", 1), ("f", 1)):
        imgui.table_setup_column(title, imgui.TableColumnFlags_.width_stretch.value, share)
    imgui.table_headers_row()
    for number in visible_rows(len(rows)):
        row = int(rows[number])
        imgui.table_next_column()
        imgui.push_id(row)
        if imgui.selectable(as_label(label(row)), row == state.upcoming, imgui.SelectableFlags_.span_all_columns.value)[
            0
        ]:
            clicked = row
        imgui.pop_id()
        tooltip("Click to zoom to it, and see its parents")
        for column in (state.g, state.h, state.f):
            imgui.table_next_column()
            imgui.text_unformatted("" if math.isnan(column[row]) else f"{column[row]:.2f}")
    imgui.end_table()
    return clicked


def node_tab(work: Workspace, player: GridPlayer, state: SearchState) -> None:
    if player.picked is None:
        show_text("Ctrl+click the map, or click a row of the open list, to pick a node.", DIM)
        return
    chain, tile = player.ancestry, (math.floor(player.picked[0]), math.floor(player.picked[1]))
    if imgui.checkbox(f"Break on tile {tile[0]}, {tile[1]}###break", tile in work.state(SearchToolState).break_tiles)[
        0
    ]:
        work.state(SearchToolState).break_tiles ^= {tile}
    tooltip("Playing the search (P) pauses before a node on this tile is expanded")
    if not len(chain):
        show_text("The search has not reached it.", DIM)
        return
    if len(chain) > 1:
        imgui.same_line()
        if imgui.button("Go to its parent"):
            player.picked = (chain[1, 0], chain[1, 1])
    row = np.hypot(*(state.at - chain[0]).T).argmin()
    costs = ", ".join(
        f"{name} {column[row]:.2f}" for name, column in zip("ghf", (state.g, state.h, state.f), strict=True)
    )
    place = f"{chain[0, 0]:g}, {chain[0, 1]:g}, {'open' if state.is_open[row] else 'closed'}"
    root = "goal" if algorithm_of(player) is Algorithm.FLOW else "start"
    parent = f"{chain[1, 0]:g}, {chain[1, 1]:g}; {len(chain) - 1} links from the {root}" if len(chain) > 1 else "none"
    fact_table("node", [("node", place), ("costs", costs), ("parent", parent)])


def audit_tab(work: Workspace, search: SearchRecord, player: Player, background: SearchJobs) -> None:
    if (faults := background.faults(work.jobs, work.timeline, search)) is None:
        show_text("Checking each event.", DIM)
    elif not faults and isinstance(player, GraphPlayer):
        text = (
            "Nothing is wrong: each node expanded was the cheapest, the costs agree, and no route that the search saw"
        )
        show_text(f"{text} is better than it promises.", GOOD)
        tooltip("Edges that the search never looked at are not in the log, and cannot be checked.")
    elif not faults:
        promise = (algorithm_of(player) or Algorithm.ASTAR).promise
        show_text(f"Nothing is wrong: each node expanded was the cheapest, the costs add up, and {promise}.", GOOD)
    for fault in faults or ():
        if imgui.small_button(f"Event {fault.event}: {fault.kind}###fault {fault.kind}"):
            work.playhead.pause()
            player.seek(fault.expansions)
            if isinstance(player, GraphPlayer):
                look_at_node(work, player, int(player.log.events[fault.event].node))
            else:
                pick_node(work, player, fault.at)
        tooltip("Step the search to just before it")
        show_text(fault.text, BAD)


def versus_tab(work: Workspace, query: Query, player: GridPlayer) -> None:
    state, choices = work.state(SearchToolState), [_NOTHING, *variants_of(work, query.options)]
    imgui.align_text_to_frame_padding()
    show_text("Beside it", DIM, wrap=False)
    imgui.same_line()
    current = state.variant if state.variant in choices else _NOTHING
    state.variant = (
        dropdown("rival search", current, choices, -1, "The same query, by another search or with other settings")
        or current
    )
    other = work.side_view and work.side_view.view.scene(work.viewer, work.scene.time).player
    if not isinstance(other, SearchPlayer) or not imgui.begin_table("versus", 3, imgui.TableFlags_.row_bg.value):
        return
    titles = [(algorithm_of(one) or Algorithm.ASTAR).title for one in (player, other)]
    titles = ["this", "the other"] if titles[0] == titles[1] else titles
    columns = [
        (title, str(one.route.outcome), f"{one.route.expansions:,}", *(f"{length:.2f}" for length in lengths_of(one)))
        for title, one in zip(titles, (player, other), strict=True)
    ]
    rows = [*zip(("", "outcome", "expansions", "raw", "smoothed"), *columns, strict=True)]
    if None not in (costs := (cost_of(player), cost_of(other))):
        rows.append(("its cost", *(f"{cost:.2f}" for cost in costs)))
    for row in rows:
        for number, text in enumerate(row):
            imgui.table_next_column()
            show_text(text, None if number else DIM)
    imgui.end_table()


def queries_tab(work: Workspace, path: Path, background: SearchJobs) -> None:
    ground, options = work.scene.frame.ground, options_of(work)
    efforts = "This run has no map." if ground is None else background.efforts(work.jobs, path, ground, options)
    if efforts is None:
        imgui.progress_bar(background.progress, ImVec2(-1, 0), "Running every query")
    elif isinstance(efforts, str):
        show_text(efforts, BAD)
    flags = imgui.TableFlags_.scroll_y.value | imgui.TableFlags_.row_bg.value
    if ground is None or not isinstance(efforts, list) or not imgui.begin_table("queries", 3, flags):
        return
    imgui.table_setup_scroll_freeze(0, 1)
    for title in ("query", "expansions", "published length"):
        imgui.table_setup_column(title)
    imgui.table_headers_row()
    for row in visible_rows(len(efforts)):
        expansions, number, given = efforts[row]
        imgui.table_next_column()
        if imgui.selectable(f"{number}###query {number}", False, imgui.SelectableFlags_.span_all_columns.value)[0]:
            show_probe(work, query_for(ground, given, options))
            work.state(SearchToolState).tab_to_show = SearchTab.QUERIES
        tooltip("From {}, {} to {}, {}. Click to see its search.".format(*given.start, *given.goal))
        for text in (f"{expansions:,}", f"{given.length:.2f}"):
            imgui.table_next_column()
            show_text(text, wrap=False)
    imgui.end_table()
