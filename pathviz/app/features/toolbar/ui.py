"""The toolbar: the controls between the menus and the map."""

import math

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz import limits
from pathviz.app.features.chokepoints.feature import LINE_TOOL
from pathviz.app.features.editor.state import TERRAIN_TOOL, UNITS_TOOL, EditorState, ToolOptions
from pathviz.app.features.parameters.feature import use_preset
from pathviz.app.features.search.feature import PROBE_TOOL
from pathviz.app.features.search.ui_algorithms import choose_for_probe
from pathviz.app.features.toolbar.ui_menus import menu_bar
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.layout import bar
from pathviz.app.shell.parts import SELECT_TOOL
from pathviz.app.shell.widgets import action_button, dropdown, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.playhead import SPEEDS
from pathviz.world.ground import Tile

_SPEEDS = {
    "max" if math.isinf(speed) else f"{speed:g}×" if speed >= 1 else f"1/{1 / speed:g}×": speed for speed in SPEEDS
}
_TOOLS = {
    SELECT_TOOL: (icons.ICON_FA_ARROW_POINTER, "Select"),
    UNITS_TOOL: (icons.ICON_FA_USERS, "Units"),
    PROBE_TOOL: (icons.ICON_FA_ROUTE, "Probe"),
    TERRAIN_TOOL: (icons.ICON_FA_TROWEL_BRICKS, "Terrain"),
    LINE_TOOL: (icons.ICON_FA_RULER, "Line"),
}
_GAP = 12  # points between groups of controls; with more, the Units tool does not fit a window 1280 wide


def _bars(work: Workspace) -> None:
    menu_bar(work)
    _toolbar(work)


def _toolbar(work: Workspace) -> None:
    with bar("Toolbar", imgui.Dir.up):
        _playback_buttons(work)
        imgui.same_line(0, _GAP)
        _preset(work)
        imgui.same_line(0, _GAP)
        is_3d, is_wide = work.viewer.camera.is_3d, imgui.get_window_width() >= 1260
        action_button(work, "camera.toggle_3d", f"{icons.ICON_FA_CUBE}  3D", is_on=is_3d)
        imgui.same_line(0, 3)
        action_button(work, "camera.fit", f"{icons.ICON_FA_EXPAND}  Fit")
        for tool, (icon, name) in _TOOLS.items():
            imgui.same_line(0, _GAP if tool is SELECT_TOOL else 3)
            action_button(work, tool.id, f"{icon}  {name}" if is_wide else icon, is_on=work.tool is tool)
        imgui.same_line(0, 3)
        pen = icons.ICON_FA_PEN
        action_button(work, "editor.toggle", f"{pen}  Edit" if is_wide else pen, is_on=work.state(EditorState).is_open)
        _tool_options(work)


def _playback_buttons(work: Workspace) -> None:
    playhead = work.playhead
    play = f"{icons.ICON_FA_PAUSE}  Pause" if playhead.is_playing else f"{icons.ICON_FA_PLAY}  Play"
    buttons = {
        "files.open": icons.ICON_FA_FOLDER_OPEN,
        "run.restart": icons.ICON_FA_ROTATE_LEFT,
        "timeline.step_back": icons.ICON_FA_BACKWARD_STEP,
    }
    for name, label in (buttons | {"timeline.play": play, "timeline.step": icons.ICON_FA_FORWARD_STEP}).items():
        action_button(work, name, label, width=74 if name == "timeline.play" else 30)
        imgui.same_line(0, _GAP if name == "files.open" else 3)
    current = next(name for name, speed in _SPEEDS.items() if speed == playhead.speed)
    help = f"Speed ({key_of(work, 'timeline.slower')} and {key_of(work, 'timeline.faster')})"
    if (picked := dropdown("speed", current, _SPEEDS, 76, help)) is not None:
        playhead.set_speed(_SPEEDS[picked])


def _preset(work: Workspace) -> None:
    imgui.align_text_to_frame_padding()
    show_text("Engine" if (tuning := work.tuning) is None else "Preset", DIM, wrap=False)
    imgui.same_line()
    if tuning is None:
        show_text(work.timeline.engine[:24], wrap=False)
    elif picked := dropdown("preset", tuning.preset, PRESETS, 96, "Sets every parameter, from the next tick"):
        use_preset(work, picked)


def _tool_options(work: Workspace) -> None:
    options = work.state(ToolOptions)
    if work.tool not in ((PROBE_TOOL,) if work.state(EditorState).is_open else (PROBE_TOOL, TERRAIN_TOOL, UNITS_TOOL)):
        return
    imgui.same_line(0, _GAP)
    if work.tool is TERRAIN_TOOL:
        if picked := dropdown(
            "tile", options.tile.name.lower(), (tile.name.lower() for tile in Tile), 96, "What to lay"
        ):
            options.tile = Tile[picked.upper()]
        return
    if work.tool is PROBE_TOOL and work.scene.frame.mesh is not None:  # a unit's radius plays no part there
        choose_for_probe(work, "probe algorithm", 0)
        return
    if picked := dropdown(
        "type", work.unit_type.name, work.unit_types, 108, "The type of unit, which gives the radius"
    ):
        work.unit_type_name = picked
    if work.tool is PROBE_TOOL:
        imgui.same_line(0, 3)
        choose_for_probe(work, "probe algorithm", min(max(imgui.get_content_region_avail().x, 70), 150))
    if work.tool is UNITS_TOOL:
        options.count = _number("count", options.count, limits.UNITS, 52, "How many to place")
        work.player = _number("player", work.player, limits.PLAYERS, 36, "Units of different players are enemies")


def _number(name: str, value: int, highest: int, width: float, help: str) -> int:
    imgui.same_line()
    show_text(name, DIM, wrap=False)
    imgui.same_line()
    imgui.set_next_item_width(width)
    value = imgui.input_int(f"##{name}", value, 0)[1]
    tooltip(help)
    return min(max(value, 1), highest)


def ui() -> FeatureUi:
    return FeatureUi(bars=_bars)
