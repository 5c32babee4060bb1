"""Every action, declared once. The menus, the keys, the toolbar's tooltips and the help panel come from here."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from imgui_bundle import imgui

from pathviz.app import comparing, controls, filing, networking, sharing, sleuthing, travel, tuning, when
from pathviz.app.action import Action
from pathviz.app.commanding import can_command
from pathviz.app.editor import edits, saving
from pathviz.app.editor.edits import can_edit, order
from pathviz.app.editor.gestures import finish_patrol
from pathviz.app.panel_titles import ROOM, SWEEP
from pathviz.app.toolbox import Tool
from pathviz.app.workspace import Workspace
from pathviz.scenario import commands
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.comparison_runs import TODAY

_PAN, _TURN, _ZOOM = 60, 25, 1.3


def _setting(name: str, value: object) -> Callable[[Workspace], None]:
    return lambda work: setattr(work, name, value)


def _stepping(label: str, key: str, is_redo: bool) -> Action:
    coming = partial(edits.next_label, is_redo=is_redo)
    return Action("Edit", label, key, partial(edits.step, is_redo=is_redo), lambda w: bool(coming(w)), detail=coming)


ACTIONS = {
    "new": Action("File", "New map...", "Ctrl+N", _setting("dialog", saving.NEW_DIALOG)),
    "open": Action("File", "Open...", "Ctrl+O", _setting("dialog", "open")),
    "map options": Action("File", "Map options...", "Ctrl+M", _setting("dialog", "map options"), when.has_map_options),
    "save": Action("File", "Save the recording...", "Ctrl+S", _setting("dialog", "save"), when.can_save),
    "save scenario": Action("File", "Save the scenario", "Ctrl+Alt+S", saving.save, can_edit),
    "save as": Action("File", "Save as scenario...", "Ctrl+Shift+S", _setting("dialog", saving.SAVE_DIALOG), can_edit),
    "extract": Action("File", "Extract the view as a scenario...", "", controls.ask_where_to_extract, when.has_units),
    "export": Action("File", "Export a picture, film or log...", "Ctrl+E", filing.ask_what_to_export),
    "unsaved": Action("File", "Offer the unsaved runs and edits", "", controls.offer_unsaved),
    "quit": Action("File", "Quit", "Ctrl+Q", _setting("wants_to_quit", True)),
    "undo": _stepping("Undo", "Ctrl+Z", is_redo=False),
    "redo": _stepping("Redo", "Ctrl+Y", is_redo=True),
    "editor": Action("Edit", "Show or hide the editor", "F2", controls.switch_editor),
    "height": Action("Edit", "Paint heights", "6", controls.take_up(Tool.HEIGHT), can_edit),
    "build": Action("Edit", "Place a building or gate", "7", controls.take_up(Tool.BUILD), can_edit),
    "expect": Action("Edit", "Draw an expectation", "8", controls.take_up(Tool.EXPECT), can_edit),
    "erase": Action("Edit", "Erase things", "9", controls.take_up(Tool.ERASE), can_edit),
    "remove": Action("Edit", "Remove the selected units", "Delete", controls.remove_selection, when.can_remove),
    "to start": Action(
        "Edit", "Move timed edits to the start", "Shift+Home", edits.bring_to_start, when.has_timed_edits
    ),
    "move": Action("Orders", "Move", "Shift+M", controls.take_up(Tool.MOVE), when.can_move),
    "patrol": Action("Orders", "Patrol", "Shift+P", controls.take_up(Tool.PATROL), when.can_order),
    "end patrol": Action("Orders", "End the patrol's points", "Enter", finish_patrol, when.is_laying_patrol),
    "gather": Action("Orders", "Gather", "Shift+G", controls.take_up(Tool.GATHER), when.can_order),
    "attack": Action("Orders", "Attack", "Shift+A", controls.take_up(Tool.ATTACK), when.can_order),
    "hold": Action("Orders", "Hold", "H", lambda work: order(work, commands.Hold()), when.can_order),
    "stop": Action("Orders", "Stop", "S", lambda work: order(work, commands.Stop()), when.can_order),
    "play": Action("Run", "Play or pause", "Space", controls.play_or_pause),
    "backwards": Action("Run", "Play backwards", "Shift+Space", controls.play_backwards),
    "step": Action("Run", "Step a tick", ".", lambda work: work.playhead.step(+1), repeats=True),
    "back": Action("Run", "Step back a tick", ",", lambda work: work.playhead.step(-1), repeats=True),
    "faster": Action("Run", "Faster", "]", partial(controls.change_speed, notches=+1)),
    "slower": Action("Run", "Slower", "[", partial(controls.change_speed, notches=-1)),
    "restart": Action("Run", "Restart", "R", edits.restart),
    "start": Action("Time", "To the start", "Ctrl+Home", lambda work: work.playhead.seek(-math.inf)),
    "end": Action("Time", "To the latest tick", "Ctrl+End", lambda work: work.playhead.seek(math.inf)),
    "event before": Action(
        "Time", "The unit's previous event", "PgUp", partial(travel.to_event, direction=-1), repeats=True
    ),
    "event after": Action(
        "Time", "The unit's next event", "PgDn", partial(travel.to_event, direction=+1), repeats=True
    ),
    "bookmark": Action("Time", "Bookmark this tick...", "M", travel.add_bookmark),
    "mark before": Action("Time", "Previous bookmark", "Ctrl+PgUp", partial(travel.to_bookmark, direction=-1)),
    "mark after": Action("Time", "Next bookmark", "Ctrl+PgDn", partial(travel.to_bookmark, direction=+1)),
    "loop": Action("Time", "Loop, or end the loop", "L", travel.switch_loop),
    "loop in": Action("Time", "Loop from here", "I", travel.loop_from_here),
    "loop out": Action("Time", "Loop to here", "O", travel.loop_to_here),
    "follow": Action("Tuning", "Follow the slider", "T", controls.switch_following, can_command),
    "reset": Action("Tuning", "Reset all to the preset", "", tuning.reset_all, can_command),
    "load parameters": Action("Tuning", "Load parameters...", "", _setting("dialog", "load parameters"), can_command),
    "save parameters": Action("Tuning", "Save parameters...", "", _setting("dialog", "save parameters"), can_command),
    **{
        f"versus {preset}": Action(
            "Futures", f"Compare with {preset}", "", partial(comparing.compare, rival=preset), can_command
        )
        for preset in PRESETS
    },
    "today": Action(
        "Futures", "Compare with today's engine", "", partial(comparing.compare, rival=TODAY), when.is_recorded
    ),
    "versus file": Action("Futures", "Compare with a file...", "Ctrl+Shift+O", _setting("dialog", "compare")),
    "sides": Action("Futures", "Ghosts, or side by side", "C", controls.switch_sides, when.is_comparing),
    "swap": Action("Futures", "Swap the two", "X", controls.swap, when.is_comparing),
    "parting": Action(
        "Futures", "Go to where they part", "D", controls.to_parting, lambda work: bool(comparing.divergences(work))
    ),
    "next finding": Action(
        "Analyse", "Next finding", "F3", partial(sleuthing.to_finding, direction=+1), when.has_findings
    ),
    "previous finding": Action(
        "Analyse", "Previous finding", "Shift+F3", partial(sleuthing.to_finding, direction=-1), when.has_findings
    ),
    "waits": Action("Analyse", "Who waits on whom", "W", partial(controls.switch_overlay, name="waits")),
    "chokepoints": Action("Analyse", "Chokepoints", "K", partial(controls.switch_panel, title="Chokepoints")),
    "profiler": Action("Analyse", "Profiler", "Ctrl+P", partial(controls.switch_panel, title="Profiler")),
    "sweep": Action("Analyse", "Sweep", "", partial(controls.switch_panel, title=SWEEP)),
    "network": Action("Network", "The network lab", "F4", networking.switch),
    "save case": Action(
        "Network", "Save the case as a scenario...", "", _setting("dialog", "save case"), when.is_on_a_network
    ),
    "room": Action("Room", "Show or hide the room", "F5", partial(controls.switch_panel, title=ROOM)),
    "host": Action("Room", "Host this run...", "", _setting("dialog", "host"), when.can_host),
    "join": Action("Room", "Join a room...", "", _setting("dialog", "join"), sharing.is_free),
    "alone": Action("Room", "Look around alone, or come back", "A", sharing.switch_company, when.is_in_a_room),
    "mark": Action("Room", "Put a marker on the map", "0", _setting("tool", Tool.MARK), when.is_in_a_room),
    "bring": Action("Room", "Give the room the open scenario", "", sharing.bring_scenario, when.can_pick),
    "save room": Action("Room", "Save the room on its server", "", sharing.save, when.can_save_room),
    "end room": Action("Room", "End the room for everyone...", "", _setting("dialog", "end room"), when.is_host),
    "leave": Action("Room", "Leave the room", "", sharing.leave, lambda work: not sharing.is_free(work)),
    "select": Action("Tools", "Select units", "1", _setting("tool", Tool.SELECT)),
    "drop": Action("Tools", "Drop a group", "2", _setting("tool", Tool.DROP), can_command),
    "probe": Action(
        "Tools", "Probe a path", "3", _setting("tool", Tool.PROBE), lambda work: work.scene.frame.ground is not None
    ),
    "wall": Action("Tools", "Paint walls or terrain", "4", _setting("tool", Tool.WALL), can_command),
    "line": Action("Tools", "Measure across a line", "5", _setting("tool", Tool.LINE)),
    "all": Action("Tools", "Select all", "Ctrl+A", lambda work: work.select(work.scene.units["id"].astype(np.int64))),
    "cancel": Action("Tools", "Clear selection and probe", "Esc", controls.cancel),
    "play search": Action("Search", "Play or pause the search", "P", controls.play_search, when.has_search),
    "next": Action(
        "Search", "Next expansion", "N", partial(controls.step_search, expansions=+1), when.has_search, repeats=True
    ),
    "previous": Action(
        "Search", "Previous expansion", "B", partial(controls.step_search, expansions=-1), when.has_search, repeats=True
    ),
    "first": Action(
        "Search", "To the search's start", "Home", partial(controls.step_search, expansions=-(2**40)), when.has_search
    ),
    "last": Action(
        "Search", "To the search's end", "End", partial(controls.step_search, expansions=2**40), when.has_search
    ),
    "export search": Action(
        "Search", "Export for Posthoc...", "", _setting("dialog", "export search"), when.has_search
    ),
    "search before": Action("Search", "An earlier search", "Shift+B", partial(travel.to_search, direction=-1)),
    "search after": Action("Search", "A later search", "Shift+N", partial(travel.to_search, direction=+1)),
    "view": Action("View", "Switch 2D and 3D", "V", controls.switch_view),
    "fit": Action("View", "Show the whole map", "F", lambda work: work.look_at(work.source.bounds)),
    "find": Action("View", "Go to the selection", "G", controls.look_at_selection, when.has_selection),
    "zoom in": Action("View", "Zoom in", "=", partial(controls.zoom, factor=_ZOOM), repeats=True),
    "zoom out": Action("View", "Zoom out", "-", partial(controls.zoom, factor=1 / _ZOOM), repeats=True),
    "left": Action("View", "Pan left", "Left", lambda work: work.viewer.camera.pan(_PAN, 0), repeats=True),
    "right": Action("View", "Pan right", "Right", lambda work: work.viewer.camera.pan(-_PAN, 0), repeats=True),
    "up": Action("View", "Pan up", "Up", lambda work: work.viewer.camera.pan(0, _PAN), repeats=True),
    "down": Action("View", "Pan down", "Down", lambda work: work.viewer.camera.pan(0, -_PAN), repeats=True),
    "orbit left": Action(
        "View", "Orbit left", "Q", lambda work: work.viewer.camera.orbit(_TURN, 0), when.is_3d, repeats=True
    ),
    "orbit right": Action(
        "View", "Orbit right", "E", lambda work: work.viewer.camera.orbit(-_TURN, 0), when.is_3d, repeats=True
    ),
    **{
        title.lower(): Action("View", f"Show or hide {title}", "", partial(controls.switch_panel, title=title))
        for title in ("Search", "Futures", "Bookmarks", "Breakpoints")
    },
    "layout": Action("View", "Reset the panels", "Ctrl+L", _setting("wants_default_layout", True)),
    "keys": Action("Help", "Keys and mouse", "F1", _setting("dialog", "keys")),
}
_OTHER_REDO = replace(ACTIONS["redo"], key="Ctrl+Shift+Z")

MOUSE = (
    ("Click", "select a unit; Shift adds"),
    ("Drag", "select with a box"),
    ("Right-click", "move there, or attack an enemy"),
    ("Shift+right-click", "patrol to there and back"),
    ("Right-drag", "pan; in 3D, orbit"),
    ("Middle-drag", "pan; so does Shift+right-drag"),
    ("Ctrl+click", "pick a node of the search"),
    ("Wheel", "zoom to the cursor"),
    ("Drag the timeline", "scrub; with Shift, loop"),
)


def handle_keys(work: Workspace) -> None:
    if imgui.get_io().want_text_input or work.dialog or work.error or work.export or work.inquiry.shrinking:
        return
    anywhere, repeat = imgui.InputFlags_.route_global.value, imgui.InputFlags_.repeat.value
    for action in (*ACTIONS.values(), _OTHER_REDO):
        if action.key and imgui.shortcut(action.chord, anywhere | repeat * action.repeats) and action.is_possible(work):
            action.perform(work)
