"""The mouse's tools for a search on a graph: the Probe tool on a navmesh, and picking a node."""

import math
from functools import lru_cache

import numpy as np

from pathviz.analysis.searches.exact_log import ExactLog, Point3, exact_search
from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.app.features.search.probing import SearchToolState, show_probed
from pathviz.app.shell.parts import Gesture
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import RED, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.graph_search import drawn_at, nodes_in_view, polygons_of
from pathviz.records import NONE, Ints
from pathviz.timeline.graph_log import GraphLog
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.space import Space
from pathviz.world.ground import Rect
from pathviz.world.mesh.navmesh import Navmesh

_ON_A_NODE = 12  # pixels
_STEPS_IN_VIEW = 3  # each way round a node that is zoomed to


def probe_mesh(work: Workspace, draw: Draw, gesture: Gesture, mesh: Navmesh) -> None:
    """The Probe tool. A click beside the mesh means the nearest point of it."""
    state = work.state(SearchToolState)
    draw.circle(gesture.point, 0, WHITE, min_pixels=4)
    if state.probe_start is not None:
        draw.circle(state.probe_start, 0, WHITE, fill=True, min_pixels=4)
        draw.line(state.probe_start, gesture.point, "#ffffff60")
    if gesture.is_released and state.probe_start is None:
        work.viewer.probe, state.probe_start = None, gesture.point
    elif gesture.is_released and state.probe_start is not None:
        start_exact_search(work, mesh, state.probe_start, gesture.point)


def start_exact_search(work: Workspace, mesh: Navmesh, start: Point3, goal: Point3) -> None:
    timeline, time, state = work.timeline, work.scene.frame.time, work.state(SearchToolState)
    if not len(mesh.polygons):
        work.notify("The navmesh has no polygons just now.")
        return

    def search() -> SearchRecord:
        work.kernels.wait_for_meshes()
        return exact_search(mesh, start, goal, time, timeline.space)

    def show(found: SearchRecord) -> None:
        if work.timeline is timeline and state.probe_start is None:
            show_probed(work, found)

    state.probe_start = None
    work.jobs.start("Searching the navmesh", search, show)


def node_under(work: Workspace, player: GraphPlayer, gesture: Gesture) -> int:
    """Returns the node that a click means: one that is drawn there, or one of the polygon there, or the nearest."""
    scene, log, camera = work.scene, player.log, work.viewer.camera
    cursor = camera.to_screen(gesture.place if math.isnan(gesture.height) else gesture.point)[0, :2]
    pixels = np.nan_to_num(np.hypot(*(camera.to_screen(drawn_at(scene, log.places))[:, :2] - cursor).T), nan=np.inf)
    is_on_floor = ~(log.places[:, 2] > scene.cut)
    if scene.mesh is not None:
        is_on_floor &= ~(np.abs(log.places[:, 2] - gesture.height) > scene.mesh.headroom)
    drawn = player.state.seen[is_on_floor[player.state.seen]]
    choices = drawn[pixels[drawn] <= _ON_A_NODE], _nodes_of_polygon(work, player, gesture), drawn
    return next((int(nodes[pixels[nodes].argmin()]) for nodes in choices if len(nodes)), NONE)


def _nodes_of_polygon(work: Workspace, player: GraphPlayer, gesture: Gesture) -> Ints:
    mesh = work.scene.mesh
    if mesh is None or math.isnan(gesture.height) or (polygons := polygons_of(player.log, mesh)) is None:
        return np.zeros(0, np.int64)
    return np.flatnonzero(polygons == mesh.cells.cells["polygon"][mesh.locate(gesture.point)[0].cell])


def look_at_node(work: Workspace, player: GraphPlayer, node: int) -> None:
    """Picks a node, and zooms to it and its parent."""
    log, player.picked = player.log, node
    x, y, height = log.places[node].tolist()
    others = log.fans[node] if isinstance(log, ExactLog) else log.places[player.last_state.chain(node)[:_STEPS_IN_VIEW]]
    reach = max(1.5 * float(np.abs(others[:, :2] - (x, y)).max(initial=0)), _STEPS_IN_VIEW * work.scene.metre)
    work.look_at(Rect(x - reach, y - reach, 2 * reach, 2 * reach), height)


def is_breakpoint(work: Workspace, player: GraphPlayer, node: int) -> bool:
    return player.log.label(node, work.timeline.space) in work.state(SearchToolState).break_nodes


@lru_cache(1)
def _nodes_labelled(log: GraphLog, labels: frozenset[str], space: Space) -> Ints:
    return np.flatnonzero([log.label(node, space) in labels for node in range(len(log.ids))])


def draw_breakpoints(work: Workspace, draw: Draw) -> None:
    state, player = work.state(SearchToolState), work.scene.player
    if not isinstance(player, GraphPlayer) or not state.break_nodes:
        return
    nodes = _nodes_labelled(player.log, frozenset(state.break_nodes), work.timeline.space)
    places = drawn_at(work.scene, player.log.places[nodes_in_view(work.scene, player.log, nodes)])
    draw.circle(places, 0, rgba(RED, 0.35), fill=True, min_pixels=12)
