"""The keymap: each action's place in the menus, and its default key. An empty string means no key.

A menu is a list of groups, with a line between each two. A group gives actions their keys, and submenus their groups.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from pathviz.scenario.parameters import PRESETS

Menu: TypeAlias = Sequence[Mapping[str, "str | Menu"]]
PALETTE_ACTION = "palette.open"  # its key works in a text field too
RECENT = "Open recent"  # the submenu that also lists the recent files

_FILE: Menu = [
    {"editor.new_map": "Ctrl+N", "files.open": "Ctrl+O", RECENT: [{"files.forget_recent": ""}]},
    {"files.map_options": "Ctrl+M", "files.offer_unsaved": ""},
    {"files.save_recording": "Ctrl+S", "editor.save": "Ctrl+Alt+S", "editor.save_as": "Ctrl+Shift+S"},
    {"report.save": "Ctrl+R", "report.copy_markdown": "Ctrl+Shift+C", "export.start": "Ctrl+E", "findings.extract": ""},
    {"files.quit": "Ctrl+Q"},
]
_EDIT: Menu = [
    {"editor.undo": "Ctrl+Z", "editor.redo": "Ctrl+Y"},
    {"selection.all": "Ctrl+A", "selection.clear": "Esc", "editor.remove": "Delete"},
    {
        "Tools": [
            {"tools.select": "1", "tools.units": "2", "tools.probe": "3", "tools.terrain": "4", "tools.line": "5"},
            {
                "tools.heights": "6",
                "tools.costs": "Shift+6",
                "tools.building": "7",
                "tools.expect": "8",
                "tools.erase": "9",
            },
        ],
        "Orders": [
            {"orders.move": "Shift+M", "orders.gather": "Shift+G", "orders.attack": "Shift+A"},
            {"orders.patrol": "Shift+P", "orders.end_patrol": "Enter"},
            {"orders.hold": "H", "orders.stop": "S"},
        ],
    },
    {"editor.toggle": "F2", "editor.edits_to_start": "Shift+Home"},
]
_RUN: Menu = [
    {"timeline.play": "Space", "timeline.play_backwards": "Shift+Space", "run.restart": "R"},
    {"timeline.step": ".", "timeline.step_back": ",", "timeline.faster": "]", "timeline.slower": "["},
    {
        "Go to": [
            {"timeline.to_start": "Ctrl+Home", "timeline.to_end": "Ctrl+End"},
            {"timeline.previous_event": "PgUp", "timeline.next_event": "PgDn"},
        ],
        "Range": [
            {"timeline.loop_from_here": "I", "timeline.loop_to_here": "O", "timeline.clear_range": "Shift+L"},
            {"timeline.loop": "L"},
        ],
        "Bookmarks": [
            {"bookmarks.add": "M", "bookmarks.previous": "Ctrl+PgUp", "bookmarks.next": "Ctrl+PgDn"},
            {"bookmarks.panel": ""},
        ],
        "breakpoints.panel": "",
    },
    {
        "Tuning": [
            {"parameters.follow_slider": "T", "parameters.reset": "", "parameters.use_own": ""},
            {"parameters.load": "", "parameters.save": ""},
        ],
        "Futures": [
            {
                **{f"branches.compare_{preset}": "" for preset in PRESETS},
                "branches.compare_today": "",
                "branches.compare_file": "Ctrl+Shift+O",
            },
            {"branches.side_by_side": "C", "branches.swap": "X", "branches.to_divergence": "D"},
            {"branches.panel": ""},
        ],
    },
]
_ANALYSE: Menu = [
    {"findings.next": "F3", "findings.previous": "Shift+F3", "findings.waits": "W"},
    {"cures.search": "Ctrl+F3", "cures.panel": ""},
    {"units.go_to": "Ctrl+G", "units.panel": "U", "events.panel": "Shift+E"},
    {"score.panel": "Y", "chokepoints.panel": "K", "profiler.panel": "Ctrl+P", "sweeps.panel": ""},
    {
        "Search": [
            {"search.play": "P", "search.step": "N", "search.step_back": "B"},
            {"search.to_start": "Home", "search.to_end": "End"},
            {"search.earlier": "Shift+B", "search.later": "Shift+N"},
            {"search.export": "", "search.panel": ""},
        ]
    },
]
_VIEW: Menu = [
    {"camera.toggle_3d": "V", "overlays.ids": "Shift+I"},
    {
        "camera.fit": "F",
        "camera.to_selection": "G",
        "camera.follow": "Shift+C",
        "Camera": [
            {"camera.zoom_in": "=", "camera.zoom_out": "-"},
            {"camera.pan_left": "Left", "camera.pan_right": "Right", "camera.pan_up": "Up", "camera.pan_down": "Down"},
            {"camera.orbit_left": "Q", "camera.orbit_right": "E"},
        ],
        "Floors": [{"floors.down": "Shift+Down", "floors.up": "Shift+Up", "floors.show_all": "Shift+F"}],
    },
    {
        "Timeline": [
            {"timeline.tracks": "Shift+T", "timeline.plot": "Shift+V"},
            {"timeline.pin": "Shift+U", "timeline.unpin_all": ""},
            {
                "timeline.zoom_in": "Ctrl+=",
                "timeline.zoom_out": "Ctrl+-",
                "timeline.zoom_range": "Z",
                "timeline.zoom_all": "Shift+Z",
            },
        ],
    },
    {"overlays.reset": "", "layout.reset": "Ctrl+L"},
]
_NETWORK: Menu = [
    {"network.lab": "F4", "network.save_case": ""},
    {"rooms.panel": "F5", "rooms.host": "", "rooms.join": ""},
    {"rooms.look_alone": "A", "tools.mark": "0", "rooms.give_scenario": "", "rooms.save": ""},
    {"rooms.leave": "", "rooms.end": ""},
]
_HELP: Menu = [{PALETTE_ACTION: "Ctrl+Shift+P", "help.keys": "F1"}]
MENUS = {
    "File": _FILE,
    "Edit": _EDIT,
    "Run": _RUN,
    "Analyse": _ANALYSE,
    "View": _VIEW,
    "Network": _NETWORK,
    "Help": _HELP,
}


class MenuEntry(NamedTuple):
    menus: tuple[str, ...]  # to open, from the menu bar down
    key: str  # by default


def _entries(menu: Menu, path: tuple[str, ...]) -> Iterator[tuple[str, MenuEntry]]:
    for group in menu:
        for name, value in group.items():
            if isinstance(value, str):
                yield name, MenuEntry(path, value)
            else:
                yield from _entries(value, (*path, name))


ENTRIES = dict(_entries([MENUS], ()))  # by action id, in the order of the menus
UNLISTED = MenuEntry(("View",), "")  # for an action that is in no menu above
SECOND_KEYS = {"editor.redo": "Ctrl+Shift+Z"}  # they work too, but are shown nowhere

MOUSE = (
    ("Click", "select a unit; Shift adds"),
    ("Drag", "select with a box"),
    ("Right-click", "move there, or attack an enemy"),
    ("Shift+right-click", "patrol to there and back"),
    ("Right-drag", "pan; in 3D, orbit"),
    ("Middle-drag", "pan; so does Shift+right-drag"),
    ("Ctrl+click", "pick a node of the search"),
    ("Wheel", "zoom to the cursor"),
    ("Drag the ruler", "scrub; with Shift, mark a range"),
    ("Drag a track", "mark a range"),
    ("Wheel on the timeline", "zoom it; Shift or a right-drag pans"),
)
