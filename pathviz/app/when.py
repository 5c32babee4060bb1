"""When each action is possible."""

from pathviz.app import networking, sharing
from pathviz.app.commanding import can_command
from pathviz.app.editor import edits
from pathviz.app.editor.edits import can_edit
from pathviz.app.editor.revisions import timed_edits
from pathviz.app.toolbox import Tool
from pathviz.app.workspace import Workspace


def has_timed_edits(work: Workspace) -> bool:
    return can_edit(work) and bool(timed_edits(edits.document(work)))


def is_laying_patrol(work: Workspace) -> bool:
    return work.tool is Tool.PATROL and bool(work.options.editor.points)


def can_remove(work: Workspace) -> bool:
    return can_edit(work) and has_selection(work)


def has_findings(work: Workspace) -> bool:
    return bool(work.viewer.findings)


def is_comparing(work: Workspace) -> bool:
    return work.futures.other is not None


def is_recorded(work: Workspace) -> bool:
    return can_command(work) and work.live is None


def has_map_options(work: Workspace) -> bool:
    return work.future.reading.choices is not None


def has_units(work: Workspace) -> bool:
    return bool(work.timeline.roster)


def has_search(work: Workspace) -> bool:
    return work.scene.player is not None


def has_selection(work: Workspace) -> bool:
    return len(work.scene.selected_rows) > 0


def can_order(work: Workspace) -> bool:
    return can_command(work) and has_selection(work)


def can_move(work: Workspace) -> bool:
    return can_order(work) or (work.game is not None and has_selection(work))


def is_on_a_network(work: Workspace) -> bool:
    return networking.network_of(work) is not None


def is_in_a_room(work: Workspace) -> bool:
    return sharing.room_of(work) is not None


def is_host(work: Workspace) -> bool:
    return (room := sharing.room_of(work)) is not None and room.is_host


def can_host(work: Workspace) -> bool:
    return can_command(work) and sharing.is_free(work)


def can_pick(work: Workspace) -> bool:
    return is_host(work) and can_command(work)


def can_save_room(work: Workspace) -> bool:
    return is_host(work) and work.room.visit is not None and work.room.visit.served is not None


def can_save(work: Workspace) -> bool:
    return work.source.archive is not None


def is_3d(work: Workspace) -> bool:
    return work.viewer.camera.is_3d
