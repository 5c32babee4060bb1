"""The Overlays panel: a checkbox for each overlay that applies, and under them the legend."""

import math
from functools import partial
from weakref import WeakKeyDictionary

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.statistics.heat import UNITS
from pathviz.app.features.overlays.applying import applying_overlays
from pathviz.app.features.overlays.feature import OVERLAYS_PANEL, OverlaysState
from pathviz.app.features.overlays.ui_color_by import color_by_control
from pathviz.app.features.overlays.ui_legend import LegendBox
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.overlay_choices import switch_overlay
from pathviz.app.shell.widgets import as_label, dropdown, field_label, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.render.mesh_colors import COLORINGS
from pathviz.render.mesh_model import MeshLook
from pathviz.timeline.place_text import height_text
from pathviz.timeline.timeline import Timeline

_SECTIONS = {
    "Units": ["units", "ids", "state", "motion", "steering", "trails", "obstructions"],
    "Paths": ["goals", "waypoints", "path", "raw-path", "corridor", "funnel", "shortest-path"],
    "Analysis": ["findings", "waits", "waiting", "headings", "chokepoints", "heat", "markers"],
    "Ground": ["costs", "regions", "clearance", "grid"],
}
_OF_SEARCHES = ["search", "heuristic", *(one.name for one in OF_ALGORITHM.values())]
_PLACED = {"drawings", "navmesh", *_OF_SEARCHES, *(name for names in _SECTIONS.values() for name in names)}
_SECTIONS["Behaviours"] = [name for name in OVERLAYS if name not in _PLACED]
_SECTIONS["Search"] = _OF_SEARCHES  # last, since its list changes with the search that is shown
_LABEL_WIDTH = 88  # points
_SLIDER_FLAGS = imgui.SliderFlags_.no_input.value | imgui.SliderFlags_.no_round_to_format.value
_MOST_LAYERS = 40
_LAYERS: WeakKeyDictionary[Timeline, dict[str, None]] = WeakKeyDictionary()


def _overlays_panel(legend: LegendBox, work: Workspace) -> None:
    if imgui.begin_child("switches", ImVec2(0, -legend.height(work))):
        _switches(work)
    imgui.end_child()
    legend.draw(work)


def _switches(work: Workspace) -> None:
    viewer, applying = work.viewer, applying_overlays(work)
    if (look := viewer.camera.mesh) is not None:
        _navmesh_section(work, look)
    if "drawings" in applying:
        _engines_layers(work)
    if viewer.custom is not None and viewer.custom.layers:
        imgui.separator_text("Your layers")
        for layer, is_shown in viewer.custom.layers.items():
            viewer.custom.layers[layer] = imgui.checkbox(f"{as_label(layer)}##layer", is_shown)[1]
            tooltip("A layer of your own drawing function.")
    for title, names in _SECTIONS.items():
        if not applying.isdisjoint(names):
            imgui.separator_text(title)
        for name in names:
            if name in applying:
                _entry(work, name)


def _navmesh_section(work: Workspace, look: MeshLook) -> None:
    imgui.separator_text("Navmesh")
    field_label("Colour by", _LABEL_WIDTH)
    help = "A polygon's floor is the number of others under it. Higher polygons are lighter."
    work.viewer.coloring = dropdown("coloring", work.viewer.coloring, COLORINGS, -1, help) or work.viewer.coloring
    if not look.model.mesh.is_flat:
        _cut_slider(work, look)
    _entry(work, "navmesh")


def _cut_slider(work: Workspace, look: MeshLook) -> None:
    """Draws the floor cut as a share of the mesh's height, since imgui's floats are too coarse for a far one."""
    low, high = look.model.low, look.model.high + look.model.mesh.headroom
    text = height_text(work.timeline.space, look.cut) if math.isfinite(look.cut) else "nothing"
    field_label("Hide above", _LABEL_WIDTH)
    share = min(max((look.cut - low) / (high - low), 0), 1)
    has_moved, share = imgui.slider_float("##floor cut", share, 0, 1, text, _SLIDER_FLAGS)
    if has_moved:
        work.viewer.floor_cut.set_by_hand(math.inf if share >= 1 else low + share * (high - low))
    keys = " and ".join(key_of(work, action) for action in ("floors.down", "floors.up"))
    tooltip(f"Hides the upper floors, and all that is on them. {keys} go a floor at a time.")


def _engines_layers(work: Workspace) -> None:
    """Lists the layers that the engine draws. A layer stays listed once seen, so that the list does not jump."""
    known, hidden = _LAYERS.setdefault(work.timeline, {}), work.viewer.hidden_layers
    known |= {batch.layer: None for batch in work.scene.frame.drawings if len(known) < _MOST_LAYERS}
    _entry(work, "drawings")
    imgui.indent(12)
    for layer in known if "drawings" in work.viewer.overlays else ():
        if imgui.checkbox(f"{as_label(layer[:28])}##drawn {as_label(layer)}", layer not in hidden)[0]:
            hidden ^= {layer}
        tooltip("A layer of what the engine draws.")
    imgui.unindent(12)


def _entry(work: Workspace, name: str) -> None:
    overlay = OVERLAYS[name]
    has_changed, is_on = imgui.checkbox(overlay.title, name in work.viewer.overlays)
    if has_changed:
        switch_overlay(work, name, is_on)
    tooltip(overlay.help)
    if name == "units" and is_on and work.timeline.roster:
        color_by_control(work)
    if name == "heat" and is_on:
        imgui.same_line()
        state = work.state(OverlaysState)
        state.heat = dropdown("heat", state.heat, UNITS, -1, "What it shows") or state.heat


def ui() -> FeatureUi:
    legend = LegendBox()
    return FeatureUi({OVERLAYS_PANEL: partial(_overlays_panel, legend)}, render=legend.look)
