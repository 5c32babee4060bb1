"""A drop-down list of the search algorithms, in which one that cannot be used here says why."""

from dataclasses import replace

from imgui_bundle import imgui

from pathviz.app.features.search.probing import SearchToolState, options_of, show_probe, why_unavailable
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.timeline.algorithms import Algorithm


def choose_algorithm(work: Workspace, name: str, current: Algorithm, width: float, help: str = "") -> Algorithm | None:
    """Draws the list. Returns the algorithm that was just picked, if any."""
    picked = None
    imgui.set_next_item_width(width)
    if not imgui.begin_combo(f"##{name}", current.title):
        if help:
            tooltip(help)
        return None
    for algorithm in Algorithm:
        reason = why_unavailable(work, algorithm)
        imgui.begin_disabled(bool(reason))
        if imgui.selectable(algorithm.title, algorithm is current)[0]:
            picked = algorithm
        imgui.end_disabled()
        tooltip(reason or f"It promises that {algorithm.promise}")
    imgui.end_combo()
    return picked


def choose_for_probe(work: Workspace, name: str, width: float) -> None:
    """Draws the list for the probe. A probe that is shown is run again with the picked algorithm."""
    if work.scene.frame.mesh is not None:
        imgui.align_text_to_frame_padding()
        show_text("Exact search", DIM, wrap=False)
        tooltip("On a navmesh the probe finds the shortest path, by Polyanya. The other algorithms need tiles.")
        return
    query = work.viewer.probe.query if work.viewer.probe else None
    current = (query.options if query else options_of(work)).algorithm
    if (picked := choose_algorithm(work, name, current, width, "The search that the probe uses")) is not None:
        work.state(SearchToolState).algorithm = picked
        if query is not None and not picked.objection_to(query.ground.terrain):
            options = replace(query.options, algorithm=picked, weight=options_of(work).weight)
            show_probe(work, replace(query, options=options))
