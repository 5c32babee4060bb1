"""The menus, and the controls above the map."""

import math
from itertools import groupby

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz import limits
from pathviz.app.actions import ACTIONS
from pathviz.app.editor.tracking import draft_of
from pathviz.app.layout import bar
from pathviz.app.panels.search_choice import choose_for_probe
from pathviz.app.toolbox import Tool
from pathviz.app.tuning import use_preset
from pathviz.app.widgets import DIM, NOTICE, action_button, as_label, choose, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.playhead import SPEEDS
from pathviz.world.ground import Tile

_SPEEDS = {
    "max" if math.isinf(speed) else f"{speed:g}×" if speed >= 1 else f"1/{1 / speed:g}×": speed for speed in SPEEDS
}
_TOOL_ICONS = {
    Tool.SELECT: icons.ICON_FA_ARROW_POINTER,
    Tool.DROP: icons.ICON_FA_USERS,
    Tool.PROBE: icons.ICON_FA_ROUTE,
    Tool.WALL: icons.ICON_FA_TROWEL_BRICKS,
    Tool.LINE: icons.ICON_FA_RULER,
}
_GAP = 14


def menus(work: Workspace) -> None:
    if not imgui.begin_main_menu_bar():
        return
    for menu, actions in groupby(ACTIONS.values(), key=lambda action: action.menu):
        if imgui.begin_menu(menu):
            for action in actions:
                if imgui.menu_item(as_label(action.title(work)), action.key, False, action.is_possible(work))[0]:
                    action.perform(work)
            imgui.end_menu()
    imgui.same_line(0, _GAP)
    is_unsaved = (draft := draft_of(work)) is not None and draft.is_unsaved
    say(work.path.name + ", with unsaved edits" * is_unsaved, NOTICE if is_unsaved else DIM, wrap=False)
    imgui.end_main_menu_bar()


def toolbar(work: Workspace) -> None:
    with bar("Toolbar", imgui.Dir.up):
        _transport(work)
        imgui.same_line(0, _GAP)
        _preset(work)
        imgui.same_line(0, _GAP)
        is_3d, is_wide = work.viewer.camera.is_3d, imgui.get_window_width() >= 1260
        action_button(work, "view", f"{icons.ICON_FA_CUBE}  3D", is_on=is_3d)
        imgui.same_line(0, 3)
        action_button(work, "fit", f"{icons.ICON_FA_EXPAND}  Fit")
        for tool, icon in _TOOL_ICONS.items():
            imgui.same_line(0, _GAP if tool is Tool.SELECT else 3)
            action_button(
                work, tool.value.lower(), f"{icon}  {tool.value}" if is_wide else icon, is_on=work.tool is tool
            )
        imgui.same_line(0, 3)
        pen = icons.ICON_FA_PEN
        action_button(work, "editor", f"{pen}  Edit" if is_wide else pen, is_on=work.options.editor.is_open)
        _tool_options(work)


def _transport(work: Workspace) -> None:
    playhead = work.playhead
    play = f"{icons.ICON_FA_PAUSE}  Pause" if playhead.is_playing else f"{icons.ICON_FA_PLAY}  Play"
    buttons = {
        "open": icons.ICON_FA_FOLDER_OPEN,
        "restart": icons.ICON_FA_ROTATE_LEFT,
        "back": icons.ICON_FA_BACKWARD_STEP,
    }
    for name, label in (buttons | {"play": play, "step": icons.ICON_FA_FORWARD_STEP}).items():
        action_button(work, name, label, width=74 if name == "play" else 30)
        imgui.same_line(0, _GAP if name == "open" else 3)
    current = next(name for name, speed in _SPEEDS.items() if speed == playhead.speed)
    if (picked := choose("speed", current, _SPEEDS, 76, "Speed ([ and ])")) is not None:
        playhead.set_speed(_SPEEDS[picked])


def _preset(work: Workspace) -> None:
    imgui.align_text_to_frame_padding()
    say("Engine" if (tuning := work.tuning) is None else "Preset", DIM, wrap=False)
    imgui.same_line()
    if tuning is None:
        say(work.timeline.engine[:24], wrap=False)
    elif picked := choose("preset", tuning.preset, PRESETS, 96, "Sets every parameter, from the next tick"):
        use_preset(work, picked)


def _tool_options(work: Workspace) -> None:
    options = work.options
    if work.tool not in ((Tool.PROBE,) if options.editor.is_open else (Tool.PROBE, Tool.WALL, Tool.DROP)):
        return
    imgui.same_line(0, _GAP)
    if work.tool is Tool.WALL:
        if picked := choose("tile", options.tile.name.lower(), (tile.name.lower() for tile in Tile), 96, "What to lay"):
            options.tile = Tile[picked.upper()]
        return
    if picked := choose("type", work.unit_type.name, work.unit_types, 108, "The type of unit, which gives the radius"):
        options.unit_type = picked
    if work.tool is Tool.PROBE:
        imgui.same_line(0, 3)
        choose_for_probe(work, "probe algorithm", min(max(imgui.get_content_region_avail().x, 70), 150))
    if work.tool is Tool.DROP:
        for name, highest, help in (
            ("count", limits.UNITS, "How many to drop"),
            ("player", limits.PLAYERS, "Units of different players are enemies"),
        ):
            imgui.same_line()
            say(name, DIM, wrap=False)
            imgui.same_line()
            imgui.set_next_item_width(52 if name == "count" else 36)
            setattr(options, name, min(max(imgui.input_int(f"##{name}", getattr(options, name), 0)[1], 1), highest))
            tooltip(help)
