"""The parts of the Search panel for a search on a graph: its outcome, its open list and one node."""

import math

from imgui_bundle import imgui

from pathviz.analysis.searches.exact_log import ExactLog
from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.app.features.search.graph_tools import look_at_node, start_exact_search
from pathviz.app.features.search.probing import SearchToolState
from pathviz.app.features.search.ui_tabs import open_list_table
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.widgets import as_label, fact_table, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted
from pathviz.records import NONE
from pathviz.search.mesh.shortest import MOST_NODES
from pathviz.search.mesh.state import MeshSearchStatus
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.place_text import point_text


def graph_outcome(work: Workspace, player: GraphPlayer) -> None:
    log, state = player.log, player.last_state
    if isinstance(log, ExactLog):
        _exact_outcome(work, log)
        return
    if log.algorithm is not Algorithm.ASTAR:
        show_text(log.algorithm.title, DIM)
    if log.end == NONE:
        show_text("It did not reach its goal.", DIM)
    else:
        price = "" if math.isnan(state.g[log.end]) else f", which costs {state.g[log.end]:.2f}"
        show_text(f"Found a path of {counted(len(state.best_path), 'node')}{price}.", DIM)


def offer_exact_search(work: Workspace, search: SearchRecord) -> None:
    """Draws a button that probes between the ends of a logged search, if it ran on a navmesh."""
    if (mesh := work.scene.frame.mesh) is not None and search.start is not None and search.goal is not None:
        if imgui.small_button("Probe the same ends"):
            start_exact_search(work, mesh, (*search.start, search.heights[0]), (*search.goal, search.heights[1]))
        tooltip("Find the exact shortest path between this search's start and goal")


def _exact_outcome(work: Workspace, log: ExactLog) -> None:
    if log.status is MeshSearchStatus.TOO_LARGE:
        show_text(f"The search was given up at {MOST_NODES:,} nodes, which is the limit.", BAD)
    elif log.path is None:
        show_text("There is no path: no portals or links lead from the start to the goal.", BAD)
    else:
        links = f", and takes {counted(int(log.path.is_link.sum()), 'link')}" if log.path.is_link.any() else ""
        space, polygons = work.timeline.space, counted(len(log.path.polygons), "polygon")
        length = f"{log.path.length * space.tile_size:.2f} {space.unit}"
        show_text(f"The shortest path is {length} long. It crosses {polygons}{links}.", DIM)
        tooltip("It is measured from above, but a link has its full length. Area costs play no part.")


def graph_open_list(work: Workspace, player: GraphPlayer) -> None:
    log, state = player.log, player.state
    show_text(f"{len(state.open_list):,} open, {state.is_closed.sum():,} closed", DIM)
    picked = open_list_table(state, lambda node: log.label(node, work.timeline.space))
    if picked is not None:
        look_at_node(work, player, picked)


def graph_node_tab(work: Workspace, player: GraphPlayer) -> None:
    log, state, node, space = player.log, player.state, player.picked, work.timeline.space
    if node == NONE:
        show_text("Ctrl+click a node or its polygon, or click a row of the open list, to pick a node.", DIM)
        return
    label, breakpoints = log.label(node, space), work.state(SearchToolState).break_nodes
    subject = f"polygon {label.removeprefix('into ')}" if isinstance(log, ExactLog) else f"node {label}"
    if imgui.checkbox(f"Break on {as_label(subject)}###break", label in breakpoints)[0]:
        breakpoints ^= {label}
    tooltip("Playing the search (P) pauses before such a node is expanded")
    if not len(chain := state.chain(node)):
        show_text("It is not in the search at this step.", DIM)
        return
    if len(chain) > 1:
        imgui.same_line()
        if imgui.button("Go to its parent"):
            player.picked = int(chain[1])
    costs = {"g": state.g[node], "h": state.h[node], "f": state.f[node]}
    parent = f"{log.label(chain[1], space)}; {counted(len(chain) - 1, 'step')} from the start" if len(chain) > 1 else ""
    rows = [
        ("node", f"{label}, {'open' if state.is_open[node] else 'closed'}"),
        *_places_of(work, player, node),
        ("costs", ", ".join(f"{name} {cost:.2f}" for name, cost in costs.items() if not math.isnan(cost))),
        ("parent", parent or "none"),
    ]
    fact_table("node", rows)


def _places_of(work: Workspace, player: GraphPlayer, node: int) -> list[tuple[str, str]]:
    log = player.log
    places = {"at": log.places[node]}
    if isinstance(log, ExactLog):
        places = dict(zip(("root", "interval from", "to"), log.fans[node], strict=True))
    return [(name, point_text(work.timeline.space, *place.tolist())) for name, place in places.items()]
