"""The Overlays panel: a checkbox and a legend for each overlay."""

import math
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.statistics.heat import UNITS
from pathviz.app.features.overlays.feature import OVERLAYS_PANEL, OverlaysState
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import as_label, dropdown, field_label, packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.catalogue import OCCASIONAL, OVERLAYS, relevant_overlays
from pathviz.overlays.overlay import LegendEntry
from pathviz.overlays.search import algorithm_of
from pathviz.render.mesh_colors import COLORINGS
from pathviz.render.mesh_model import MeshLook
from pathviz.render.scenery import TILE_COLORS
from pathviz.timeline.place_text import height_text
from pathviz.timeline.timeline import Timeline

_TERRAIN = tuple(LegendEntry("fill", color, tile.name.lower()) for tile, color in TILE_COLORS.items())
_SECTIONS = {
    "": [
        *(
            "units",
            "state",
            "motion",
            "steering",
            "trails",
            "goals",
            "waypoints",
            "path",
            "raw-path",
            "corridor",
            "funnel",
            "search",
        ),
        *sorted(OCCASIONAL - {"steering"}),  # listed only while they have something to draw
        "obstructions",
    ],
    "Analysis": ["findings", "waits", "headings", "chokepoints", "heat", "heuristic"],
    "Ground": ["regions", "clearance", "grid"],
}
_SECTIONS["Behaviours"] = [
    name for name in OVERLAYS if not any(name in names for names in (*_SECTIONS.values(), ["drawings", "navmesh"]))
]
_NOT_FOR_MESH_FILES = {  # which have no units
    *(name for name, overlay in OVERLAYS.items() if overlay.needs != "navmesh"),
    *("corridor", "funnel"),
} - {"search", "findings", "chokepoints", "grid"}
_MARK, _LABEL_WIDTH = 9, 88  # points
_SLIDER_FLAGS = imgui.SliderFlags_.no_input.value | imgui.SliderFlags_.no_round_to_format.value
_MOST_LAYERS = 40
_LAYERS: WeakKeyDictionary[Timeline, dict[str, None]] = WeakKeyDictionary()


def _overlays_panel(work: Workspace) -> None:
    viewer = work.viewer
    idle = OCCASIONAL - relevant_overlays(work.scene.frame.terrain, algorithm_of(work.scene.player), work.timeline)
    if work.side_view and (versus := work.side_view.view.viewer.probe) and versus.query:
        idle -= relevant_overlays(None, versus.query.algorithm)
    if (look := viewer.camera.mesh) is None:
        idle |= {name for name, overlay in OVERLAYS.items() if overlay.needs == "navmesh"}
    else:
        idle |= set() if work.needs_engine else _NOT_FOR_MESH_FILES
        _navmesh_section(work, look)
    _engines_layers(work)
    for title, names in _SECTIONS.items():
        if title and not idle.issuperset(names):
            imgui.separator_text(title)
        for name in names:
            if name not in idle:
                _entry(work, name)
    if viewer.custom is not None and viewer.custom.layers:
        imgui.separator_text("Your layers")
        for layer, is_shown in viewer.custom.layers.items():
            viewer.custom.layers[layer] = imgui.checkbox(f"{as_label(layer)}##layer", is_shown)[1]
    if look is None:
        imgui.separator_text("Terrain")
        _legend(work, _TERRAIN)
    imgui.spacing()


def _navmesh_section(work: Workspace, look: MeshLook) -> None:
    field_label("Colour by", _LABEL_WIDTH)
    help = "A polygon's floor is the number of others under it. Higher polygons are lighter."
    work.viewer.coloring = dropdown("coloring", work.viewer.coloring, COLORINGS, -1, help) or work.viewer.coloring
    _legend(work, look.legend())
    if not look.model.mesh.is_flat:
        _cut_slider(work, look)
    _entry(work, "navmesh")
    imgui.separator()


def _cut_slider(work: Workspace, look: MeshLook) -> None:
    """Draws the floor cut as a share of the mesh's height, since imgui's floats are too coarse for a far one."""
    low, high = look.model.low, look.model.high + look.model.mesh.headroom
    text = height_text(work.timeline.space, look.cut) if math.isfinite(look.cut) else "nothing"
    field_label("Hide above", _LABEL_WIDTH)
    share = min(max((look.cut - low) / (high - low), 0), 1)
    has_moved, share = imgui.slider_float("##floor cut", share, 0, 1, text, _SLIDER_FLAGS)
    if has_moved:
        work.viewer.floor_cut.set_by_hand(math.inf if share >= 1 else low + share * (high - low))
    tooltip("Hides the upper floors, and all that is on them. Shift+Down and Shift+Up go a floor at a time.")


def _engines_layers(work: Workspace) -> None:
    """Lists the layers that the engine draws. A layer stays listed once seen, so that the list does not jump."""
    known, hidden = _LAYERS.setdefault(work.timeline, {}), work.viewer.hidden_layers
    known |= {batch.layer: None for batch in work.scene.frame.drawings if len(known) < _MOST_LAYERS}
    if known:
        _entry(work, "drawings")
        imgui.indent(12)
        for layer in known if "drawings" in work.viewer.overlays else ():
            if imgui.checkbox(f"{as_label(layer[:28])}##drawn {as_label(layer)}", layer not in hidden)[0]:
                hidden ^= {layer}
        imgui.unindent(12)
        imgui.separator()


def _entry(work: Workspace, name: str) -> None:
    viewer, overlay = work.viewer, OVERLAYS[name]
    if not overlay.suits(work.scene.frame):
        imgui.begin_disabled()
        imgui.checkbox(overlay.title, False)
        imgui.end_disabled()
        tooltip("This needs a map of tiles, and the ground here is a navmesh.")
        return
    if imgui.checkbox(overlay.title, name in viewer.overlays)[0]:
        viewer.overlays ^= {name}
    tooltip(overlay.help)
    if name not in viewer.overlays:
        return
    if name != "heat":
        _legend(work, overlay.legend)
        return
    imgui.same_line()
    state = work.state(OverlaysState)
    state.heat = dropdown("heat", state.heat, UNITS, -1, "What it shows") or state.heat
    if (heat := viewer.heat) is not None:
        _legend(work, (replace(overlay.legend[0], meaning=f"0 to {heat.high:.3g} {heat.unit}"),))
        show_text(f"From {heat.start:.0f} to {heat.end:.0f} s{', inferred' if heat.is_inferred else ''}", DIM)


def _legend(work: Workspace, keys: Sequence[LegendEntry]) -> None:
    """Draws a legend, wrapping its entries like words."""
    imgui.push_font(None, 13)
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(4, 2))
    imgui.indent(6)
    room = 0.0
    for key in keys:
        colors = key.swatches
        width = _MARK * len(colors) + 12 + imgui.calc_text_size(key.meaning).x
        if width <= room:
            imgui.same_line(0, 8)
        room = imgui.get_content_region_avail().x - width
        _marks(key.mark, colors, work.viewer.ground_color)
        imgui.same_line()
        show_text(key.meaning, DIM, wrap=False)
    imgui.unindent(6)
    imgui.pop_style_var()
    imgui.pop_font()
    imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + 3)


def _marks(mark: str, colors: tuple[str, ...], ground_color: str) -> None:
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos() + ImVec2(0, 2)
    if mark != "ramp":  # on a patch of ground, so that dark marks show
        canvas.add_rect_filled(
            corner - ImVec2(1, 1), corner + ImVec2(_MARK * len(colors) + 1, _MARK + 1), packed_color(ground_color), 2
        )
    for i, color in enumerate(map(packed_color, colors)):
        low = corner + ImVec2(i * _MARK, 0)
        centre, high = low + ImVec2(_MARK / 2, _MARK / 2), low + ImVec2(_MARK, _MARK)
        if mark == "dot":
            canvas.add_circle_filled(centre, _MARK / 2 - 0.5, color)
        elif mark == "ring":
            canvas.add_circle(centre, _MARK / 2 - 1, color, 0, 1.5)
        elif mark == "line":
            canvas.add_line(ImVec2(low.x, high.y - 1), ImVec2(high.x - 1, low.y), color, 2)
        elif mark == "dashes":
            for x in (low.x, low.x + 5):
                canvas.add_rect_filled(ImVec2(x, centre.y - 1), ImVec2(x + 3, centre.y + 1), color)
        else:
            canvas.add_rect_filled(low, high, color)
    imgui.dummy(ImVec2(_MARK * len(colors), _MARK))


def ui() -> FeatureUi:
    return FeatureUi({OVERLAYS_PANEL: _overlays_panel})
