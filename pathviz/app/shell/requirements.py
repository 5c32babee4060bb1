"""What each action needs, in words, for when it cannot be used."""

from collections.abc import Callable
from typing import NamedTuple

from pathviz.app.shell.workspace import Workspace


class _Requirement(NamedTuple):
    actions: tuple[str, ...]  # their ids, or the starts of their ids
    text: str  # follows "needs"
    is_met: Callable[[Workspace], bool] = lambda work: False  # by default, it is what is left once the others are met


_MAP_TOOLS = tuple(f"tools.{name}" for name in ("units", "terrain", "heights", "costs", "building", "expect", "erase"))
_ORDERS = ("orders.patrol", "orders.gather", "orders.attack", "orders.hold", "orders.stop")
_EDITS = ("editor.save", "editor.remove", "editor.edits_to_start")
_PRESET_RUNS = ("parameters.", "branches.compare_", "rooms.host")

_REQUIREMENTS = (  # of those that an action lacks, the first is shown
    _Requirement(
        (*_MAP_TOOLS, *_ORDERS),
        "our engine, which runs on tiles. The ground here is a navmesh",
        lambda work: work.scene.frame.mesh is None,
    ),
    _Requirement(
        (*_MAP_TOOLS, *_ORDERS, *_EDITS, *_PRESET_RUNS),
        "a scenario or a recording that our engine runs",
        lambda work: work.source.recording is not None,
    ),
    _Requirement(("orders.move",), "a run that takes commands", lambda work: work.source.controls is not None),
    _Requirement(
        (*_ORDERS, "orders.move", "camera.to_selection", "camera.follow", "timeline.pin"),
        "a selected unit",
        lambda work: work.has_selection,
    ),
    _Requirement(("editor.remove",), "a selected unit, or something that is selected in the editor"),
    _Requirement(("editor.edits_to_start",), "an edit that was made after the start"),
    _Requirement((*_MAP_TOOLS, *_EDITS), "a scenario that can be edited"),
    _Requirement(("editor.undo",), "an edit, an order or some tuning to take back"),
    _Requirement(("editor.redo",), "something that was undone"),
    _Requirement(("orders.end_patrol",), "a patrol whose points are being placed"),
    _Requirement(("files.map_options",), "a map from another tool, or a CSV trace"),
    _Requirement(("files.save_recording",), "a run that has started"),
    _Requirement(("files.forget_recent",), "a file in the list"),
    _Requirement(("report.",), "units, a search or a navmesh to report on"),
    _Requirement(("findings.extract",), "a run with units"),
    _Requirement(("findings.next", "findings.previous"), "a finding, and there is none so far"),
    _Requirement(("cures.search",), "a finding that names a unit, and there is none so far"),
    _Requirement(("branches.compare_today",), "a recording, and this run is live"),
    _Requirement(("branches.",), "two futures to compare", lambda work: work.branches.other is not None),
    _Requirement(("branches.to_divergence",), "two futures that differ"),
    _Requirement(("tools.probe",), "a map or a navmesh, and this trace logs none"),
    _Requirement(("search.",), "a search: probe a path, or select a unit", lambda work: work.scene.player is not None),
    _Requirement(("search.export",), "a search whose nodes are points, and this one's are intervals"),
    _Requirement(("camera.orbit",), "the 3D view"),
    _Requirement(("floors.",), "a navmesh", lambda work: work.scene.frame.mesh is not None),
    _Requirement(("floors.down",), "a floor that is over another"),
    _Requirement(("floors.",), "a hidden floor"),
    _Requirement(("timeline.zoom_range", "timeline.clear_range"), "a range: drag on a track of the timeline"),
    _Requirement(("timeline.zoom_all",), "a timeline that is zoomed in"),
    _Requirement(("timeline.unpin_all",), "a pinned unit"),
    _Requirement(("network.save_case",), "a run in the network lab"),
    _Requirement(("rooms.host", "rooms.join"), "you to leave your room first"),
    _Requirement(("rooms.give_scenario",), "a room that you host, and an open scenario"),
    _Requirement(("rooms.save",), "a room that you host on a server"),
    _Requirement(("rooms.end",), "a room that you host"),
    _Requirement(("rooms.", "tools.mark"), "a room: host one, or join one"),
)


def unmet_requirement(work: Workspace, action_id: str) -> str:
    """Returns what an action lacks, as the end of a sentence that starts with its name. It must be impossible now."""
    unmet = (one.text for one in _REQUIREMENTS if action_id.startswith(one.actions) and not one.is_met(work))
    return next((f"needs {text}." for text in unmet), "cannot be used now.")
