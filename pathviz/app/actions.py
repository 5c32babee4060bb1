"""Every action, declared once. The menus, the keys, the toolbar's tooltips and the help panel come from here."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from imgui_bundle import imgui

from pathviz.app import comparing, filing, networking, sharing, sleuthing, travel, tuning
from pathviz.app.commanding import can_command
from pathviz.app.editor import edits, saving
from pathviz.app.editor.backups import left_behind
from pathviz.app.editor.edits import can_edit, order
from pathviz.app.editor.gestures import finish_patrol
from pathviz.app.editor.revisions import timed_edits
from pathviz.app.room_state import ROOM
from pathviz.app.sweeping import TITLE as SWEEP
from pathviz.app.toolbox import EDITORS_OWN, Tool
from pathviz.app.workspace import Workspace
from pathviz.errors import printable
from pathviz.playback import unsaved
from pathviz.playback.playhead import SPEEDS
from pathviz.playback.rivals import TODAY
from pathviz.sim import commands
from pathviz.sim.parameters import PRESETS
from pathviz.world.ground import Rect

_KEY_NAMES = {
    ".": "period",
    ",": "comma",
    "[": "left_bracket",
    "]": "right_bracket",
    "=": "equal",
    "-": "minus",
    "Esc": "escape",
    "PgUp": "page_up",
    "PgDn": "page_down",
}
_KEY_NAMES |= {arrow: f"{arrow.lower()}_arrow" for arrow in ("Left", "Right", "Up", "Down")}
_PAN, _TURN, _ZOOM = 60, 25, 1.3


@dataclass(frozen=True)
class Action:
    menu: str
    label: str
    key: str
    perform: Callable[[Workspace], object]
    is_possible: Callable[[Workspace], bool] = lambda work: True
    repeats: bool = False
    detail: Callable[[Workspace], str] = lambda work: ""  # what it would act on

    def title(self, work: Workspace) -> str:
        return f"{self.label} {printable(self.detail(work)[:60])}".rstrip()

    @cached_property
    def chord(self) -> int:
        *modifiers, name = self.key.split("+")
        key = getattr(imgui.Key, _KEY_NAMES.get(name) or ("_" + name if name.isdigit() else name.lower()))
        return int(key.value + sum(getattr(imgui.Key, f"mod_{modifier.lower()}").value for modifier in modifiers))

    @property
    def tooltip(self) -> str:
        return f"{self.label} ({self.key})" if self.key else self.label


def _setting(name: str, value: object) -> Callable[[Workspace], None]:
    return lambda work: setattr(work, name, value)


def _play_or_pause(work: Workspace) -> None:
    work.playhead.pause() if work.playhead.is_playing else work.playhead.play()


def _play_backwards(work: Workspace) -> None:
    work.playhead.pause() if work.playhead.is_backwards else work.playhead.play(backwards=True)


def _offer_unsaved(work: Workspace) -> None:
    work.leftovers, work.options.editor.offers = unsaved.leftovers(), left_behind()
    work.tell("There are none." * (not work.leftovers and not work.options.editor.offers))


def _switch_editor(work: Workspace) -> None:
    edits.close_editor(work) if work.options.editor.is_open else edits.open_editor(work)


def _take_up(tool: Tool) -> Callable[[Workspace], None]:
    def take_up(work: Workspace) -> None:
        if tool in EDITORS_OWN:
            edits.open_editor(work)
        work.tool = tool

    return take_up


def _stepping(label: str, key: str, is_redo: bool) -> Action:
    coming = partial(edits.next_label, is_redo=is_redo)
    return Action("Edit", label, key, partial(edits.step, is_redo=is_redo), lambda w: bool(coming(w)), detail=coming)


def _has_timed_edits(work: Workspace) -> bool:
    return can_edit(work) and bool(timed_edits(edits.document(work)))


def _is_laying_patrol(work: Workspace) -> bool:
    return work.tool is Tool.PATROL and bool(work.options.editor.points)


def _can_remove(work: Workspace) -> bool:
    return can_edit(work) and _has_selection(work)


def _remove_selection(work: Workspace) -> None:
    edits.remove(work, work.viewer.selected)


def _switch_following(work: Workspace) -> None:
    work.tuner.follows_slider, work.panel_to_show = not work.tuner.follows_slider, "Parameters"
    if work.tuner.follows_slider:
        work.playhead.pause()


def _switch_sides(work: Workspace) -> None:
    work.futures.is_side_by_side = not work.futures.is_side_by_side


def _swap(work: Workspace) -> None:
    comparing.show(work, work.futures.other or work.future)


def _to_parting(work: Workspace) -> None:
    comparing.go_to(work, [*comparing.divergences(work).values()][-1])


def _has_findings(work: Workspace) -> bool:
    return bool(work.viewer.findings)


def _switch_overlay(work: Workspace, name: str) -> None:
    work.viewer.overlays ^= {name}


def _switch_plots(work: Workspace, title: str) -> None:
    work.plots.remove(title) if title in work.plots else work.open_plots(title)


def _is_comparing(work: Workspace) -> bool:
    return work.futures.other is not None


def _is_recorded(work: Workspace) -> bool:
    return can_command(work) and work.live is None


def _change_speed(work: Workspace, notches: int) -> None:
    work.playhead.set_speed(SPEEDS[min(max(SPEEDS.index(work.playhead.speed) + notches, 0), len(SPEEDS) - 1)])


def _switch_view(work: Workspace) -> None:
    work.viewer.camera.is_3d = not work.viewer.camera.is_3d


def _zoom(work: Workspace, factor: float) -> None:
    camera = work.viewer.camera
    camera.zoom(factor, camera.width / 2, camera.height / 2)


def _look_at_selection(work: Workspace) -> None:
    places = work.scene.positions[work.scene.selected_rows]
    low, high = places.min(axis=0) - 5, places.max(axis=0) + 5
    work.look_at(Rect(*low.tolist(), *(high - low).tolist()))


def _cancel(work: Workspace) -> None:
    work.select(np.zeros(0, np.int64))
    work.tool, work.inquiry.rival_search = Tool.SELECT, ""


def _step_search(work: Workspace, expansions: int) -> None:
    """A search is first shown whole, and the first step forwards starts it from the beginning."""
    if (player := work.scene.player) is not None:
        work.playhead.pause()
        work.is_search_playing, work.panel_to_show = False, "Search"
        work.viewer.overlays.add("search")
        player.seek(1 if player.is_untouched and expansions == 1 else player.position + expansions)


def _play_search(work: Workspace) -> None:
    if (player := work.scene.player) is not None:
        was_playing = work.is_search_playing
        _step_search(work, -player.position if player.is_at_end else 0)
        work.is_search_playing = not was_playing


def _has_map_options(work: Workspace) -> bool:
    return work.future.reading.choices is not None


def _has_units(work: Workspace) -> bool:
    return bool(work.timeline.roster)


def _ask_where_to_extract(work: Workspace) -> None:
    work.inquiry.finding_to_extract, work.dialog = None, "extract"


def _has_search(work: Workspace) -> bool:
    return work.scene.player is not None


def _has_selection(work: Workspace) -> bool:
    return len(work.scene.selected_rows) > 0


def _can_order(work: Workspace) -> bool:
    return can_command(work) and _has_selection(work)


def _can_move(work: Workspace) -> bool:
    return _can_order(work) or (work.game is not None and _has_selection(work))


def _is_on_a_network(work: Workspace) -> bool:
    return networking.network_of(work) is not None


def _is_in_a_room(work: Workspace) -> bool:
    return sharing.room_of(work) is not None


def _is_host(work: Workspace) -> bool:
    return (room := sharing.room_of(work)) is not None and room.is_host


def _can_host(work: Workspace) -> bool:
    return can_command(work) and sharing.is_free(work)


def _can_pick(work: Workspace) -> bool:
    return _is_host(work) and can_command(work)


def _can_save_room(work: Workspace) -> bool:
    return _is_host(work) and work.room.visit is not None and work.room.visit.served is not None


def _can_save(work: Workspace) -> bool:
    return work.source.archive is not None


def _is_3d(work: Workspace) -> bool:
    return work.viewer.camera.is_3d


ACTIONS = {
    "new": Action("File", "New map...", "Ctrl+N", _setting("dialog", saving.NEW_DIALOG)),
    "open": Action("File", "Open...", "Ctrl+O", _setting("dialog", "open")),
    "map options": Action("File", "Map options...", "Ctrl+M", _setting("dialog", "map options"), _has_map_options),
    "save": Action("File", "Save the recording...", "Ctrl+S", _setting("dialog", "save"), _can_save),
    "save scenario": Action("File", "Save the scenario", "Ctrl+Alt+S", saving.save, can_edit),
    "save as": Action("File", "Save as scenario...", "Ctrl+Shift+S", _setting("dialog", saving.SAVE_DIALOG), can_edit),
    "extract": Action("File", "Extract the view as a scenario...", "", _ask_where_to_extract, _has_units),
    "export": Action("File", "Export a picture, film or log...", "Ctrl+E", filing.ask_what_to_export),
    "unsaved": Action("File", "Offer the unsaved runs and edits", "", _offer_unsaved),
    "quit": Action("File", "Quit", "Ctrl+Q", _setting("wants_to_quit", True)),
    "undo": _stepping("Undo", "Ctrl+Z", is_redo=False),
    "redo": _stepping("Redo", "Ctrl+Y", is_redo=True),
    "editor": Action("Edit", "Show or hide the editor", "F2", _switch_editor),
    "height": Action("Edit", "Paint heights", "6", _take_up(Tool.HEIGHT), can_edit),
    "build": Action("Edit", "Place a building or gate", "7", _take_up(Tool.BUILD), can_edit),
    "expect": Action("Edit", "Draw an expectation", "8", _take_up(Tool.EXPECT), can_edit),
    "erase": Action("Edit", "Erase things", "9", _take_up(Tool.ERASE), can_edit),
    "remove": Action("Edit", "Remove the selected units", "Delete", _remove_selection, _can_remove),
    "to start": Action("Edit", "Move timed edits to the start", "Shift+Home", edits.bring_to_start, _has_timed_edits),
    "move": Action("Orders", "Move", "Shift+M", _take_up(Tool.MOVE), _can_move),
    "patrol": Action("Orders", "Patrol", "Shift+P", _take_up(Tool.PATROL), _can_order),
    "end patrol": Action("Orders", "End the patrol's points", "Enter", finish_patrol, _is_laying_patrol),
    "gather": Action("Orders", "Gather", "Shift+G", _take_up(Tool.GATHER), _can_order),
    "attack": Action("Orders", "Attack", "Shift+A", _take_up(Tool.ATTACK), _can_order),
    "hold": Action("Orders", "Hold", "H", lambda work: order(work, commands.Hold()), _can_order),
    "stop": Action("Orders", "Stop", "S", lambda work: order(work, commands.Stop()), _can_order),
    "play": Action("Run", "Play or pause", "Space", _play_or_pause),
    "backwards": Action("Run", "Play backwards", "Shift+Space", _play_backwards),
    "step": Action("Run", "Step a tick", ".", lambda work: work.playhead.step(+1), repeats=True),
    "back": Action("Run", "Step back a tick", ",", lambda work: work.playhead.step(-1), repeats=True),
    "faster": Action("Run", "Faster", "]", partial(_change_speed, notches=+1)),
    "slower": Action("Run", "Slower", "[", partial(_change_speed, notches=-1)),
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
    "follow": Action("Tuning", "Follow the slider", "T", _switch_following, can_command),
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
        "Futures", "Compare with today's engine", "", partial(comparing.compare, rival=TODAY), _is_recorded
    ),
    "versus file": Action("Futures", "Compare with a file...", "Ctrl+Shift+O", _setting("dialog", "compare")),
    "sides": Action("Futures", "Ghosts, or side by side", "C", _switch_sides, _is_comparing),
    "swap": Action("Futures", "Swap the two", "X", _swap, _is_comparing),
    "parting": Action(
        "Futures", "Go to where they part", "D", _to_parting, lambda work: bool(comparing.divergences(work))
    ),
    "next finding": Action("Analyse", "Next finding", "F3", partial(sleuthing.to_finding, direction=+1), _has_findings),
    "previous finding": Action(
        "Analyse", "Previous finding", "Shift+F3", partial(sleuthing.to_finding, direction=-1), _has_findings
    ),
    "waits": Action("Analyse", "Who waits on whom", "W", partial(_switch_overlay, name="waits")),
    "chokepoints": Action("Analyse", "Chokepoints", "K", partial(_switch_plots, title="Chokepoints")),
    "profiler": Action("Analyse", "Profiler", "Ctrl+P", partial(_switch_plots, title="Profiler")),
    "sweep": Action("Analyse", "Sweep", "", partial(_switch_plots, title=SWEEP)),
    "network": Action("Network", "The network lab", "F4", networking.switch),
    "save case": Action(
        "Network", "Save the case as a scenario...", "", _setting("dialog", "save case"), _is_on_a_network
    ),
    "room": Action("Room", "Show or hide the room", "F5", partial(_switch_plots, title=ROOM)),
    "host": Action("Room", "Host this run...", "", _setting("dialog", "host"), _can_host),
    "join": Action("Room", "Join a room...", "", _setting("dialog", "join"), sharing.is_free),
    "alone": Action("Room", "Look around alone, or come back", "A", sharing.switch_company, _is_in_a_room),
    "mark": Action("Room", "Put a marker on the map", "0", _setting("tool", Tool.MARK), _is_in_a_room),
    "bring": Action("Room", "Give the room the open scenario", "", sharing.bring_scenario, _can_pick),
    "save room": Action("Room", "Save the room on its server", "", sharing.save, _can_save_room),
    "end room": Action("Room", "End the room for everyone...", "", _setting("dialog", "end room"), _is_host),
    "leave": Action("Room", "Leave the room", "", sharing.leave, lambda work: not sharing.is_free(work)),
    "select": Action("Tools", "Select units", "1", _setting("tool", Tool.SELECT)),
    "drop": Action("Tools", "Drop a group", "2", _setting("tool", Tool.DROP), can_command),
    "probe": Action(
        "Tools", "Probe a path", "3", _setting("tool", Tool.PROBE), lambda work: work.scene.frame.ground is not None
    ),
    "wall": Action("Tools", "Paint walls or terrain", "4", _setting("tool", Tool.WALL), can_command),
    "line": Action("Tools", "Measure across a line", "5", _setting("tool", Tool.LINE)),
    "all": Action("Tools", "Select all", "Ctrl+A", lambda work: work.select(work.scene.units["id"].astype(np.int64))),
    "cancel": Action("Tools", "Clear selection and probe", "Esc", _cancel),
    "play search": Action("Search", "Play or pause the search", "P", _play_search, _has_search),
    "next": Action("Search", "Next expansion", "N", partial(_step_search, expansions=+1), _has_search, repeats=True),
    "previous": Action(
        "Search", "Previous expansion", "B", partial(_step_search, expansions=-1), _has_search, repeats=True
    ),
    "first": Action("Search", "To the search's start", "Home", partial(_step_search, expansions=-(2**40)), _has_search),
    "last": Action("Search", "To the search's end", "End", partial(_step_search, expansions=2**40), _has_search),
    "export search": Action("Search", "Export for Posthoc...", "", _setting("dialog", "export search"), _has_search),
    "search before": Action("Search", "An earlier search", "Shift+B", partial(travel.to_search, direction=-1)),
    "search after": Action("Search", "A later search", "Shift+N", partial(travel.to_search, direction=+1)),
    "view": Action("View", "Switch 2D and 3D", "V", _switch_view),
    "fit": Action("View", "Show the whole map", "F", lambda work: work.look_at(work.source.bounds)),
    "find": Action("View", "Go to the selection", "G", _look_at_selection, _has_selection),
    "zoom in": Action("View", "Zoom in", "=", partial(_zoom, factor=_ZOOM), repeats=True),
    "zoom out": Action("View", "Zoom out", "-", partial(_zoom, factor=1 / _ZOOM), repeats=True),
    "left": Action("View", "Pan left", "Left", lambda work: work.viewer.camera.pan(_PAN, 0), repeats=True),
    "right": Action("View", "Pan right", "Right", lambda work: work.viewer.camera.pan(-_PAN, 0), repeats=True),
    "up": Action("View", "Pan up", "Up", lambda work: work.viewer.camera.pan(0, _PAN), repeats=True),
    "down": Action("View", "Pan down", "Down", lambda work: work.viewer.camera.pan(0, -_PAN), repeats=True),
    "orbit left": Action(
        "View", "Orbit left", "Q", lambda work: work.viewer.camera.orbit(_TURN, 0), _is_3d, repeats=True
    ),
    "orbit right": Action(
        "View", "Orbit right", "E", lambda work: work.viewer.camera.orbit(-_TURN, 0), _is_3d, repeats=True
    ),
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
