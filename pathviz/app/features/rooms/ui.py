"""The Room panel: who is in the room, the latency matrix, the log and the chat."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.network.ui_matrix import compact_style, link_cell, ping_legend, text_cell
from pathviz.app.features.rooms.feature import (
    END_ROOM,
    HOST_ROOM,
    JOIN_ROOM,
    MARK_TOOL,
    ROOM,
    RoomState,
    is_following,
    peer_color,
    room_of,
    send_chat,
    send_to_room,
)
from pathviz.app.features.rooms.ui_dialogs import RoomDialogs
from pathviz.app.features.timeline.bookmarks import go_to_remark
from pathviz.app.shell.colors import BAD, DIM, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import action_button, dropdown, show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.log import LogKind, LogLine
from pathviz.multiplayer.rooms.options import REAL_LINK_SETTINGS
from pathviz.multiplayer.rooms.room import Room
from pathviz.scenario.network.settings import CONDITIONS, condition_values

_TONES = {LogKind.CHAT: None, LogKind.COMMAND: DIM, LogKind.REFUSAL: BAD, LogKind.NOTICE: NOTICE}
_REAL = "the real network"
_CONDITIONS = {_REAL: dict[str, float]()} | {
    name: condition_values(name) for name, values in CONDITIONS.items() if values.keys() <= REAL_LINK_SETTINGS.keys()
}
_NAMES, _CELL, _NARROWEST, _MOST_SHOWN = 118, 36, 250, 200


def _room_panel(work: Workspace) -> None:
    participant, room = work.state(RoomState).participant, room_of(work)
    if participant is None or participant.is_over:
        show_text("You are in no room. In one, several people pause, rewind and give orders in the same run.", DIM)
        action_button(work, "rooms.host", "Host this run...")
        imgui.same_line()
        action_button(work, "rooms.join", "Join a room...")
    elif room is None:
        show_text(f"{participant.status}...", NOTICE)
        imgui.same_line()
        action_button(work, "rooms.leave", "Give up")
    else:
        _controls(work, room)
        imgui.begin_child("members", ImVec2(max(_NAMES + _CELL * len(room.game.state.members) + 14, _NARROWEST), 0))
        _members(room)
        imgui.end_child()
        imgui.same_line()
    if participant is not None:
        imgui.begin_group()
        _log(work, participant.log.after(participant.log.count - _MOST_SHOWN), room)
        imgui.end_group()


def _controls(work: Workspace, room: Room) -> None:
    participant, standing = work.state(RoomState).participant, room.game.state
    assert participant is not None
    if room.is_host and not standing.has_started:
        imgui.begin_disabled(bool(why := room.why_not_start()))
        if toggle("Start", is_on=True):
            send_to_room(work, orders.Play())
        imgui.end_disabled()
        tooltip(f"Not while a cell is grey: {why}." if why else "Leave the lobby, and play")
        imgui.same_line()
    if participant.invitation is not None:
        if imgui.button("Copy the invitation"):
            imgui.set_clipboard_text(str(participant.invitation))
            is_local = participant.invitation.address.is_loopback
            work.notify("Copied. Whoever has it can come in" + (", from this machine only" if is_local else "") + ".")
        tooltip(f"To {participant.invitation.address}. It holds the secret, so send it privately.")
        imgui.same_line()
    action_button(work, "rooms.look_alone", "Look around alone" if is_following(work) else "Come back")
    imgui.same_line()
    imposed = {name: value for name, value in participant.network.items() if name != "timeouts"}
    current = next((name for name, values in _CONDITIONS.items() if values == imposed), "your conditions")
    if picked := dropdown(
        "imposed", current, _CONDITIONS, 136, "Simulate one of the lab's network conditions on your links"
    ):
        participant.set_conditions({**_CONDITIONS[picked], "timeouts": participant.network.get("timeouts", 1)})
    imgui.same_line()
    action_button(work, "rooms.leave", "Leave")


def _members(room: Room) -> None:
    standing = room.game.state
    with compact_style():
        show_text("ping, ms", DIM, wrap=False)
        for number, peer in enumerate(standing.members):
            imgui.same_line(_NAMES + _CELL * number)
            text_cell(f"to {peer}", str(peer), None, peer_color(peer))
        for peer, member in standing.members.items():
            alone_at = presence.alone_at if (presence := room.presences.get(peer)) else None
            has_role = {"you": peer == room.me, "host": peer == standing.host, "alone": alone_at is not None}
            roles = ", ".join(role for role, has_it in has_role.items() if has_it)
            roles = f" ({roles})" if roles else ""
            show_text(f"{peer} {member.name[: max(19 - len(roles), 5)]}{roles}", peer_color(peer), wrap=False)
            tooltip(member.name + ("" if alone_at is None else f", who is looking around alone, at {alone_at:g} s"))
            for number, to in enumerate(standing.members):
                if to != peer:
                    imgui.same_line(_NAMES + _CELL * number)
                    link_cell(room.cell(peer, to), member.name, standing.members[to].name)
        ping_legend()


def _log(work: Workspace, lines: list[LogLine], room: Room | None) -> None:
    imgui.begin_child("log", ImVec2(0, 0 if room is None else -imgui.get_frame_height_with_spacing()))
    is_at_bottom = imgui.get_scroll_y() >= imgui.get_scroll_max_y() - 2
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(6, 2))
    for line in lines:
        if line.time is not None:
            if imgui.small_button(f"{line.time:.1f} s###line {line.number}"):
                go_to_remark(work, line.time, line.at)
            tooltip("Go there")
            imgui.same_line()
        show_text(line.text, _TONES[line.tone])
    imgui.pop_style_var()
    if is_at_bottom:
        imgui.set_scroll_here_y(1)
    imgui.end_child()
    if room is not None:
        _chat(work)


def _chat(work: Workspace) -> None:
    imgui.set_next_item_width(-56)
    flags = imgui.InputTextFlags_.enter_returns_true.value
    is_entered, work.state(RoomState).typed = imgui.input_text_with_hint(
        "##chat", "Chat, or a marker's label", work.state(RoomState).typed, flags
    )
    if is_entered:
        send_chat(work)
    imgui.same_line()
    action_button(work, "tools.mark", "Mark", is_on=work.tool is MARK_TOOL)


def _end_room(work: Workspace) -> bool:
    show_text("This disconnects everyone, and a server removes its save. Each person keeps the run, and can save it.")
    if is_ended := imgui.button("End it"):
        send_to_room(work, orders.Close())
    imgui.same_line()
    return imgui.button("Cancel") or is_ended


def ui() -> FeatureUi:
    dialogs = RoomDialogs()
    return FeatureUi({ROOM: _room_panel}, {HOST_ROOM: dialogs.host, JOIN_ROOM: dialogs.join, END_ROOM: _end_room})
