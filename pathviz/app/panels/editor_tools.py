"""The editor's tools, and the settings of the one in hand."""

from collections.abc import Callable, Mapping

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz import limits
from pathviz.app.editor import edits
from pathviz.app.toolbox import HIGHEST, OF_AN_AREA, Tool
from pathviz.app.widgets import DIM, NOTICE, action_button, choose, say, toggle, tooltip
from pathviz.app.workspace import Workspace
from pathviz.formats.scenario.script import TILE_NAMES
from pathviz.timeline.findings import KINDS

GAP, _LABEL = 3, 62  # points
_WIDEST_BRUSH = 15
_TOOLS = {
    Tool.WALL: f"{icons.ICON_FA_PAINTBRUSH}  Terrain",
    Tool.HEIGHT: f"{icons.ICON_FA_MOUNTAIN}  Heights",
    Tool.BUILD: f"{icons.ICON_FA_HOUSE}  Building",
    Tool.DROP: f"{icons.ICON_FA_USERS}  Units",
    Tool.EXPECT: f"{icons.ICON_FA_FLAG_CHECKERED}  Expect",
    Tool.ERASE: f"{icons.ICON_FA_ERASER}  Erase",
}
_ORDERS = ("move", "patrol", "gather", "attack", "hold", "stop")
_EXPECTATIONS = {  # each with the name of its number, and its meaning
    "reach": ("By (s)", "Every unit has been in the rectangle by then"),
    "settle": ("By (s)", "Every unit stands still in the rectangle from then on"),
    "avoid": ("", "No unit is ever in the rectangle"),
    "travel_at_most": ("Tiles", "No unit walks further"),
    "searches_at_most": ("Searches", "No unit causes more grid searches"),
    "trips_at_least": ("Loads", "The group delivers that many"),
    "no_finding": ("", "The run has no finding of that kind"),
}


def share(columns: int) -> float:
    """The width of each, if they fill the panel."""
    return (imgui.get_content_region_avail().x - GAP * (columns - 1)) // columns


def button_grid(work: Workspace, labels: Mapping[str, str], columns: int) -> None:
    """By the names of their actions."""
    width = share(columns)
    for number, (name, label) in enumerate(labels.items()):
        if number % columns:
            imgui.same_line(0, GAP)
        action_button(work, name, label, work.tool.value.lower() == name, width)


def tool_box(work: Workspace) -> None:
    button_grid(work, {tool.value.lower(): label for tool, label in _TOOLS.items()}, 2)
    if work.tool in _SETTINGS:
        _SETTINGS[work.tool](work)
    count = len(work.scene.selected_rows)
    imgui.separator_text(f"Order the {count:,} selected" if count else "Select units to order them")
    button_grid(work, {name: name.capitalize() for name in _ORDERS}, 3)


def label(text: str) -> None:
    """For the control that follows, which takes the rest of the line."""
    imgui.align_text_to_frame_padding()
    say(text, DIM, wrap=False)
    imgui.same_line(_LABEL + imgui.get_style().window_padding.x)
    imgui.set_next_item_width(-1)


def _either(title: str, is_first: bool, choices: Mapping[str, str]) -> bool:
    label(title)
    width, (first, second) = share(2), choices
    for name in (first, second):
        is_first = name == first if toggle(name, (name == first) == is_first, width) else is_first
        tooltip(choices[name])
        imgui.same_line(0, GAP) if name == first else None
    return is_first


def _slider(title: str, value: int, low: int, high: int, help: str) -> int:
    label(title)
    value = imgui.slider_int(f"##{title}", value, low, high, "%d", imgui.SliderFlags_.always_clamp.value)[1]
    tooltip(help)
    return value


def _number(title: str, value: int, high: int, help: str) -> int:
    label(title)
    value = min(max(imgui.input_int(f"##{title}", value)[1], 1), high)
    tooltip(help)
    return value


def _text(title: str, value: str, hint: str, help: str) -> str:
    label(title)
    value = imgui.input_text_with_hint(f"##{title}", hint, value)[1][: edits.LONGEST_NAME]
    tooltip(help)
    return value


def _shape(work: Workspace) -> None:
    options = work.options
    options.is_brush = _either("Shape", options.is_brush, {"Brush": "Paint freehand", "Block": "Drag out a rectangle"})
    if options.is_brush:
        options.brush_size = _slider("Size", options.brush_size, 1, _WIDEST_BRUSH, "Tiles across the brush")


def _terrain(work: Workspace) -> None:
    label("Tile")
    if picked := choose("tile", work.options.tile.name.lower(), TILE_NAMES, -1, "What to lay. Shift lays land"):
        work.options.tile = TILE_NAMES[picked]
    _shape(work)


def _heights(work: Workspace) -> None:
    options = work.options
    modes = {"Raise": "Each stroke adds a level. With Shift it takes one away", "Set": "To one level. With Shift, to 0"}
    options.raises = _either("Stroke", options.raises, modes)
    if not options.raises:
        step = edits.document(work).ground.terrain.height_step
        options.level = _slider("Level", options.level, 0, HIGHEST, f"Each is {step:g} tiles high")
    _shape(work)


def _building(work: Workspace) -> None:
    options, kinds = work.options, {"Solid": "It blocks everyone", "Gate": "Some teams pass it"}
    options.is_gate = not _either("Kind", not options.is_gate, kinds)
    usual = "gate" if options.is_gate else "building"
    options.building_name = _text("Name", options.building_name, usual, "A number is added if the name is taken")
    if options.is_gate:
        options.gate_teams = _text("Teams", options.gate_teams, "1, 3", "Those that pass. A player is its own team")


def _units(work: Workspace) -> None:
    options = work.options
    label("Type")
    options.unit_type = choose("type", work.unit_type.name, work.unit_types, -1, "What to place") or options.unit_type
    help = "One stands where you click, and at the start joins the selected group if that is alike. More are scattered"
    options.count = _number("Count", options.count, limits.UNITS, help)
    options.player = _number("Player", options.player, limits.PLAYERS, "Units of different players are enemies")


def _expectation(work: Workspace) -> None:
    options, groups = work.options, edits.groups_meant(work)
    label("That")
    options.expectation = (
        choose("rule", options.expectation, _EXPECTATIONS, -1, "What must hold") or options.expectation
    )
    title, meaning = _EXPECTATIONS[kind := options.expectation]
    if title:
        label(title)
        options.limits[kind] = limit_of(imgui.input_double("##limit", options.limits[kind], 0, 0, "%g")[1])
        tooltip(meaning)
    if kind == "no_finding":
        label("Kind")
        options.finding = choose("finding", options.finding, KINDS, -1, meaning) or options.finding
        groups = [*edits.selection(work)] or ["all units"]
    label("Group")
    say(", ".join(groups)[:80] or "select one", None if groups else NOTICE)
    tooltip("Each group that has a selected unit")
    if kind not in OF_AN_AREA:
        if imgui.button("Add it", ImVec2(-1, 0)):
            edits.expect(work)
        tooltip(meaning)


def limit_of(typed: float) -> float:
    """NaN counts as 0."""
    return round(min(typed, limits.DURATION), 3) if typed > 0 else 0


_SETTINGS: dict[Tool, Callable[[Workspace], None]] = {
    Tool.WALL: _terrain,
    Tool.HEIGHT: _heights,
    Tool.BUILD: _building,
    Tool.DROP: _units,
    Tool.EXPECT: _expectation,
}
