"""The editor's tool buttons, and the settings of the tool in use."""

from collections.abc import Callable, Mapping

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz import limits
from pathviz.app.features.editor import changes, edits, expectations
from pathviz.app.features.editor.picking import selection
from pathviz.app.features.editor.state import (
    BUILDING_TOOL,
    COSTS_TOOL,
    ERASE_TOOL,
    EXPECT_TOOL,
    HEIGHTS_TOOL,
    HIGHEST_LEVEL,
    TERRAIN_TOOL,
    UNITS_TOOL,
    ToolOptions,
)
from pathviz.app.features.editor.ui_fields import GAP
from pathviz.app.shell.colors import NOTICE
from pathviz.app.shell.parts import SELECT_TOOL, Tool
from pathviz.app.shell.widgets import action_button, dropdown, field_label, show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.scenario.script import TILE_NAMES
from pathviz.scenario.scenario import AREA_EXPECTATIONS
from pathviz.timeline.findings import KINDS
from pathviz.world.ground import CHEAPEST, DEAREST, USUAL_COST

_LABEL, _SMALL = 62, 26  # points
_WIDEST_BRUSH = 15
_TOOLS = {
    SELECT_TOOL: f"{icons.ICON_FA_ARROW_POINTER} Select",
    TERRAIN_TOOL: f"{icons.ICON_FA_PAINTBRUSH} Terrain",
    HEIGHTS_TOOL: f"{icons.ICON_FA_MOUNTAIN} Heights",
    COSTS_TOOL: f"{icons.ICON_FA_ROAD} Costs",
    BUILDING_TOOL: f"{icons.ICON_FA_HOUSE} Building",
    UNITS_TOOL: f"{icons.ICON_FA_USERS} Units",
    EXPECT_TOOL: f"{icons.ICON_FA_FLAG_CHECKERED} Expect",
    ERASE_TOOL: f"{icons.ICON_FA_ERASER} Erase",
}
_ORDERS = ("move", "patrol", "gather", "attack", "hold", "stop")
EXPECTATION_HELP = {  # each with the name of its number, and its meaning
    "reach": ("By (s)", "Every unit has been in the rectangle by then"),
    "settle": ("By (s)", "Every unit stands still in the rectangle from then on"),
    "avoid": ("", "No unit is ever in the rectangle"),
    "catch": ("By (s)", "Every unit has caught a unit of the target group by then"),
    "late_at_most": ("Late (s)", "Every order arrives, at most this much later than it could alone"),
    "travel_at_most": ("Tiles", "No unit walks further"),
    "searches_at_most": ("Searches", "No unit causes more grid searches"),
    "trips_at_least": ("Loads", "The group delivers that many"),
    "no_finding": ("", "The run has no finding of that kind"),
}


def _column_width(columns: int) -> float:
    """Returns the width of a button, if this many fill the panel."""
    return (imgui.get_content_region_avail().x - GAP * (columns - 1)) // columns


def button_grid(work: Workspace, labels: Mapping[str, str], columns: int) -> None:
    """Draws a grid of buttons. `labels` maps action ids to their labels."""
    width = _column_width(columns)
    for number, (name, label) in enumerate(labels.items()):
        if number % columns:
            imgui.same_line(0, GAP)
        action_button(work, name, label, work.tool.id == name, width)


def tool_box(work: Workspace) -> None:
    imgui.push_style_var(imgui.StyleVar_.frame_padding.value, ImVec2(1, imgui.get_style().frame_padding.y))
    button_grid(work, {tool.id: label for tool, label in _TOOLS.items()}, 3)
    imgui.pop_style_var()
    if work.tool in _SETTINGS:
        _SETTINGS[work.tool](work)
    count = len(work.scene.selected_rows)
    imgui.separator_text(f"Order the {count:,} selected" if count else "Select units to order them")
    button_grid(work, {f"orders.{name}": name.capitalize() for name in _ORDERS}, 3)


def tool_label(text: str) -> None:
    field_label(text, _LABEL + imgui.get_style().window_padding.x)


def _either(title: str, is_first: bool, choices: Mapping[str, str]) -> bool:
    tool_label(title)
    width, (first, second) = _column_width(2), choices
    for name in (first, second):
        is_first = name == first if toggle(name, (name == first) == is_first, width) else is_first
        tooltip(choices[name])
        if name == first:
            imgui.same_line(0, GAP)
    return is_first


def _slider(title: str, value: int, low: int, high: int, help: str) -> int:
    tool_label(title)
    value = imgui.slider_int(f"##{title}", value, low, high, "%d", imgui.SliderFlags_.always_clamp.value)[1]
    tooltip(help)
    return value


def _number(title: str, value: int, high: int, help: str) -> int:
    tool_label(title)
    value = min(max(imgui.input_int(f"##{title}", value)[1], 1), high)
    tooltip(help)
    return value


def _text(title: str, value: str, hint: str, help: str) -> str:
    tool_label(title)
    value = imgui.input_text_with_hint(f"##{title}", hint, value)[1][: edits.LONGEST_NAME]
    tooltip(help)
    return value


def _shape(work: Workspace) -> None:
    options = work.state(ToolOptions)
    options.is_brush = _either("Shape", options.is_brush, {"Brush": "Paint freehand", "Block": "Drag out a rectangle"})
    if options.is_brush:
        options.brush_size = _slider("Size", options.brush_size, 1, _WIDEST_BRUSH, "Tiles across the brush")


def _terrain(work: Workspace) -> None:
    tool_label("Tile")
    if picked := dropdown(
        "tile", work.state(ToolOptions).tile.name.lower(), TILE_NAMES, -1, "What to lay. Shift lays land"
    ):
        work.state(ToolOptions).tile = TILE_NAMES[picked]
    _shape(work)


def _heights(work: Workspace) -> None:
    options = work.state(ToolOptions)
    modes = {"Raise": "Each stroke adds a level. With Shift it takes one away", "Set": "To one level. With Shift, to 0"}
    options.raises = _either("Stroke", options.raises, modes)
    if not options.raises:
        step = edits.document(work).ground.terrain.height_step
        options.level = _slider("Level", options.level, 0, HIGHEST_LEVEL, f"Each is {step:g} tiles high")
    _shape(work)


def _costs(work: Workspace) -> None:
    options = work.state(ToolOptions)
    help = (
        f"What a search pays for a tile: {CHEAPEST} is a road, {USUAL_COST} is usual, and more is mud. From the start"
    )
    options.cost = _slider("Cost", options.cost, CHEAPEST, DEAREST, help)
    _shape(work)


def _building(work: Workspace) -> None:
    options, kinds = work.state(ToolOptions), {"Solid": "It blocks everyone", "Gate": "Some teams pass it"}
    options.is_gate = not _either("Kind", not options.is_gate, kinds)
    usual = "gate" if options.is_gate else "building"
    options.building_name = _text(
        "Name", options.building_name, usual, "Of the next one. A number is added if it is taken"
    )
    if options.is_gate:
        options.gate_teams = _text("Teams", options.gate_teams, "1, 3", "Those that pass. A player is its own team")


def _units(work: Workspace) -> None:
    options = work.state(ToolOptions)
    tool_label("Type")
    if picked := dropdown("type", work.unit_type.name, work.unit_types, -_SMALL - GAP, "What to place"):
        work.unit_type_name = picked
    imgui.same_line(0, GAP)
    if imgui.button(f"{icons.ICON_FA_PLUS}###add type", ImVec2(-1, 0)):
        changes.add_type(work, work.unit_type.name)
    tooltip("Add a unit type, as a copy of this one")
    help = "One stands where you click, and at the start joins the selected group if that is alike. More are scattered"
    options.count = _number("Count", options.count, limits.UNITS, help)
    work.player = _number("Player", work.player, limits.PLAYERS, "Units of different players are enemies")


def _expectation(work: Workspace) -> None:
    options, groups = work.state(ToolOptions), expectations.groups_to_expect_of(work)
    tool_label("That")
    options.expectation = (
        dropdown("rule", options.expectation, EXPECTATION_HELP, -1, "What must hold") or options.expectation
    )
    title, meaning = EXPECTATION_HELP[kind := options.expectation]
    if title:
        tool_label(title)
        options.limits[kind] = limit_of(imgui.input_double("##limit", options.limits[kind], 0, 0, "%g")[1])
        tooltip(meaning)
    if kind == "catch":
        tool_label("Target")
        names = [spawn.group for spawn in edits.document(work).spawns]
        options.target = (
            dropdown("target", expectations.group_to_catch(work), names, -1, "The group to catch") or options.target
        )
    if kind == "no_finding":
        tool_label("Kind")
        options.finding = dropdown("finding", options.finding, KINDS, -1, meaning) or options.finding
        groups = [*selection(work)] or ["all units"]
    tool_label("Group")
    show_text(", ".join(groups)[:80] or "select one", None if groups else NOTICE)
    tooltip("Each group that has a selected unit")
    if kind not in AREA_EXPECTATIONS:
        if imgui.button("Add it", ImVec2(-1, 0)):
            expectations.expect(work)
        tooltip(meaning)


def limit_of(typed: float) -> float:
    """Returns a typed number, clamped to a valid limit. NaN counts as 0."""
    return round(min(typed, limits.DURATION), 3) if typed > 0 else 0


_SETTINGS: dict[Tool, Callable[[Workspace], None]] = {
    TERRAIN_TOOL: _terrain,
    HEIGHTS_TOOL: _heights,
    COSTS_TOOL: _costs,
    BUILDING_TOOL: _building,
    UNITS_TOOL: _units,
    EXPECT_TOOL: _expectation,
}
