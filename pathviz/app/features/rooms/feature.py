"""Hosting, joining and following a room."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from pathviz.app.features.branches.commands import can_command
from pathviz.app.features.branches.feature import show_desync
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.actions import UiAction, dialog_action, panel_action, tool_action
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.colors import NOTICE
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.opening import show_received_run
from pathviz.app.shell.parts import SELECT_TOOL, Banner, Dialog, Dock, Gesture, Panel, Tool
from pathviz.app.shell.request import OpenedFile
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import INK, WHITE, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError, printable
from pathviz.extras import require
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.desyncs import DesyncEvidence
from pathviz.multiplayer.rooms.log import LogKind
from pathviz.multiplayer.rooms.messages import MOST_RUNS_SELECTED, Presence
from pathviz.multiplayer.rooms.options import RoomOptions, room_name_for
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.source import RoomSource
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.opening import Settings
from pathviz.timeline.remarks import LONGEST_REMARK
from pathviz.world.ground import Point

if TYPE_CHECKING:
    from pathviz.multiplayer.rooms.quic.participant import Participant

ROOM = Panel("Room", Dock.UNDER_THE_MAP)
HOST_ROOM, JOIN_ROOM = Dialog("Host this run", size=(520, 0)), Dialog("Join a room", size=(520, 0))
END_ROOM = Dialog("End the room", size=(440, 0))
MARK_TOOL = Tool("tools.mark", "Click to put a marker there for everyone. What is typed in the chat box is its label.")
_COLORS = (YELLOW, "#ff8ad8", "#7ff0e0", WHITE, "#c9a0ff", "#b8f06a", "#ffb59a", "#9ab8ff")  # unlike the units'
_POINTER = np.array([(0, 0), (14, 12), (6, 13), (0, 19)])  # points
_BUSY_SECONDS = 1.5  # for which the window draws at full rate after any activity


@dataclass
class RoomState:
    options: RoomOptions | None = None  # for a room that is yet to be entered
    participant: "Participant | None" = None
    branch: Branch | None = None  # the room's latest run
    sources: WeakSet[RoomSource] = field(default_factory=WeakSet)  # every run of a room that is still open
    typed: str = ""  # a chat line, or a marker's label
    activity: object = None  # it changes whenever anyone does anything
    busy_until: float = 0  # on the monotonic clock
    lines_shown: int = 0  # of the room's log
    has_ended: bool = False  # and the user has been told how

    def source_of(self, branch: Branch | None) -> RoomSource | None:
        """Returns a branch's source, if that is a run of a room."""
        return next((source for source in self.sources if branch and source is branch.source), None)


def peer_color(peer: int) -> str:
    return _COLORS[(peer - 1) % len(_COLORS)]


def room_of(work: Workspace) -> Room | None:
    """Returns the room that the user is in, if any."""
    return (
        participant.room
        if (participant := work.state(RoomState).participant) is not None and participant.is_in
        else None
    )


def _is_outside(work: Workspace) -> bool:
    """True if the user is in no room, and on the way into none."""
    return (participant := work.state(RoomState).participant) is None or participant.is_over


def _shown_source(work: Workspace) -> RoomSource | None:
    return work.state(RoomState).source_of(work.branch)


def is_following(work: Workspace) -> bool:
    """True if the user sees the position that everyone shares."""
    return (source := _shown_source(work)) is not None and source.is_shared


def _scenario_to_share(work: Workspace) -> Scenario | None:
    """Returns the open scenario, with its edits and its tuning."""
    if (recording := work.source.recording) is None:
        return None
    scenario = recording.scenario if (draft := draft_of(work)) is None else draft.version.document
    return replace(Settings().after(*work.changes).applied_to(scenario), network=None)


def run_to_share(work: Workspace) -> Scenario | Recording | None:
    if (recording := work.source.recording) is None or recording.scenario.network or not work.timeline.end:
        return _scenario_to_share(work)
    work.source.flush()
    return recording


def enter_room(work: Workspace, options: RoomOptions) -> None:
    require("aioquic", "rooms", "A shared room")
    from pathviz.multiplayer.rooms.quic.participant import Participant

    sources, state = work.state(RoomState).sources, work.reset_state(RoomState)
    state.sources, state.participant = sources, Participant(options, work.kernels.ready)
    work.show_panel(ROOM)


def _leave(work: Workspace) -> None:
    if (participant := work.state(RoomState).participant) is not None:
        participant.leave(waits=False)


def _save(work: Workspace) -> None:
    if (participant := work.state(RoomState).participant) is not None:
        participant.save()


def send_to_room(work: Workspace, order: orders.RoomOrder) -> None:
    if (room := room_of(work)) is not None:
        room.outbox.append(order)


def send_chat(work: Workspace, at: Point | None = None) -> None:
    """Sends what is typed, as a chat line or as the label of a marker."""
    state = work.state(RoomState)
    text, state.typed = state.typed.strip()[:LONGEST_REMARK], ""
    if text or at is not None:
        send_to_room(work, orders.Say(text, at))


def _give_scenario(work: Workspace) -> None:
    if (scenario := _scenario_to_share(work)) is not None:
        send_to_room(work, orders.Load.of(scenario))


def _is_looking_alone(work: Workspace) -> bool:
    return _is_in_a_room(work) and not is_following(work)


def _toggle_looking_alone(work: Workspace) -> None:
    """Switches between the shared playhead and the user's own."""
    if (source := _shown_source(work)) is not None and source.is_shared:
        source.is_alone = True
        work.playhead.pause()
    elif (room := room_of(work)) is not None:
        _show_latest_run(work, room)


def _receive(work: Workspace) -> None:
    if (options := work.state(RoomState).options) is not None:
        enter_room(work, options)
    state = work.state(RoomState)
    if (participant := state.participant) is None:
        return
    for line in participant.log.after(state.lines_shown):
        state.lines_shown = line.number
        if line.tone is not LogKind.COMMAND or (participant.room is not None and line.author != participant.room.me):
            work.notify(line.text)
    if (room := room_of(work)) is not None:
        shown = state.source_of(state.branch)
        if shown is None or shown.run is not room.game.run:
            is_away = shown is not None and (shown.is_alone or work.branch is not state.branch)
            if not is_away or (room.is_host and room.game.forked_at is None):
                _show_latest_run(work, room)
        room.presence = _presence(work)
        if (activity := (participant.log.count, room.presences)) != state.activity:
            state.activity, state.busy_until = activity, monotonic() + _BUSY_SECONDS
    elif participant.is_over and not state.has_ended:
        state.has_ended = True
        work.error = (
            f"The room stopped on a fault in pathviz:\n{participant.crash}" if participant.crash else participant.error
        )
        if participant.evidence is not None:
            _show_desync(work, participant.evidence)


def _show_latest_run(work: Workspace, room: Room) -> None:
    """Shows the room's current run. After a fork, the run before it is kept to compare with."""
    state = work.state(RoomState)
    run, before = room.game.run, state.branch
    assert state.participant is not None
    if before in work.branches.all and (source := state.source_of(before)) and source.run is run:
        work.branches.show(before, None)
        source.is_alone, work.playhead.loop = False, None
        return
    source, forked_at = RoomSource(state.participant, room, run), room.game.forked_at
    assert source.recording is not None
    state.sources.add(source)
    source.name = room_name_for(run.scenario.name)
    title = f"the room's {source.name}" + ("" if forked_at is None else f", forked at {forked_at:g} s")
    is_same_map = before is not None and before is work.branch and before.source.bounds == source.bounds
    state.branch = Branch(
        source, Path(source.name), Settings(), OpenedFile(source.recording), Tuning.of(run.scenario), title
    )
    selected = work.viewer.selected
    if before is not None and forked_at is not None:
        source.set_bookmarks(tuple(mark for mark in before.source.bookmarks if mark.time <= forked_at))
    show_received_run(work, state.branch, "room", is_new_file=not is_same_map)
    if is_same_map and forked_at is not None:
        work.select(selected[selected < len(source.timeline.roster)])


def _presence(work: Workspace) -> Presence:
    if _shown_source(work) is None:
        return Presence(alone_at=max(round(work.playhead.time, 1), 0.0))
    ids = np.unique(work.viewer.selected)
    runs = [
        (int(run[0]), int(run[-1]))
        for run in np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)[:MOST_RUNS_SELECTED]
        if len(run)
    ]
    return Presence(work.cursor, tuple(runs), None if is_following(work) else round(work.playhead.time, 1))


def _draw_others(work: Workspace, draw: Draw) -> None:
    """Draws the other participants' cursors, and rings around the units that they have selected."""
    if (room := room_of(work)) is None or _shown_source(work) is None or work.scene.timeline is not work.timeline:
        return
    scene, ids, others = work.scene, work.scene.units["id"], room.game.state.members.keys() - {room.me}
    for order, (peer, presence) in enumerate(item for item in room.presences.items() if item[0] in others):
        color, is_chosen = peer_color(peer), np.zeros(len(ids), bool)
        for first, last in presence.selection:
            is_chosen |= (ids >= first) & (ids <= last)
        radii = scene.units["radius"][is_chosen] + (5 + 2 * order) / scene.pixels_per_tile
        draw.circle(scene.positions[is_chosen], radii, color, width=1.5)
        if presence.cursor is not None:
            pointer = presence.cursor + _POINTER / scene.pixels_per_tile
            draw.polygon(pointer, color, on_top=True)
            draw.polyline(pointer, INK, width=1, closed=True, on_top=True)
            draw.text(presence.cursor, room.game.name_of(peer), color, anchor=(0, 0), offset=(10, 14))


def _show_desync(work: Workspace, evidence: DesyncEvidence) -> None:
    kept, desync = f"The recordings are in {printable(str(evidence.files[0].parent))}.", evidence.desync
    if desync is None or (branch := work.state(RoomState).branch) is None:
        raise InputError(f"The room is out of sync, and the other side's recording did not come. {kept}")
    show_desync(work, branch, zip(evidence.names, desync.recordings, strict=True), desync.first)
    work.source.notice += f" {kept}"


def _mark(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if gesture.is_released:
        send_chat(work, gesture.place)
        work.tool = SELECT_TOOL


def _banners(work: Workspace) -> Iterator[Banner]:
    if (room := room_of(work)) is None:
        return
    if not is_following(work):
        buttons = {"Back to the room": partial(_toggle_looking_alone, work)}
        if _can_give_scenario(work) and _shown_source(work) is None:
            buttons["Give the room this scenario"] = partial(_give_scenario, work)
        yield Banner("You are looking around alone. A command forks the run for you only.", NOTICE, buttons)
    elif not room.game.state.has_started and room.is_host:
        yield Banner("This is the lobby. Press Start when all are in. To pick another scenario, open it.")
    elif not room.game.state.has_started:
        yield Banner(f"This is the lobby. {room.game.name_of(room.game.state.host)} starts the room.")


def _close(work: Workspace) -> None:
    if (participant := work.state(RoomState).participant) is not None:
        participant.leave()


def _is_in_a_room(work: Workspace) -> bool:
    return room_of(work) is not None


def _is_host(work: Workspace) -> bool:
    return (room := room_of(work)) is not None and room.is_host


def _can_give_scenario(work: Workspace) -> bool:
    return _is_host(work) and can_command(work)


def _can_save(work: Workspace) -> bool:
    return (
        _is_host(work)
        and (participant := work.state(RoomState).participant) is not None
        and participant.server is not None
    )


FEATURE = Feature(
    actions=(
        panel_action("rooms.panel", ROOM),
        dialog_action(
            "rooms.host", "Host this run...", HOST_ROOM, lambda work: can_command(work) and _is_outside(work)
        ),
        dialog_action("rooms.join", "Join a room...", JOIN_ROOM, _is_outside),
        UiAction(
            "rooms.look_alone", "Look around alone", _toggle_looking_alone, _is_in_a_room, is_on=_is_looking_alone
        ),
        tool_action(MARK_TOOL, "Put a marker on the map", _is_in_a_room),
        UiAction("rooms.give_scenario", "Give the room the open scenario", _give_scenario, _can_give_scenario),
        UiAction("rooms.save", "Save the room on its server", _save, _can_save),
        dialog_action("rooms.end", "End the room for everyone...", END_ROOM, _is_host),
        UiAction("rooms.leave", "Leave the room", _leave, lambda work: not _is_outside(work)),
    ),
    tools={MARK_TOOL: _mark},
    receive=_receive,
    draw_on_map=_draw_others,
    banners=_banners,
    is_busy=lambda work: monotonic() < work.state(RoomState).busy_until,
    on_close=_close,
)
