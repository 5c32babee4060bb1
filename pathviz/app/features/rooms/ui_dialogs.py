"""The dialogs for hosting a room and for joining one."""

from dataclasses import replace
from functools import partial

from imgui_bundle import imgui

from pathviz.app.features.rooms.feature import enter_room, run_to_share
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.widgets import as_label, dropdown, field_label, show_text, tooltip, was_enter_pressed
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.extras import require
from pathviz.multiplayer.rooms.invitation import parse_address, parse_invitation, parse_turn
from pathviz.multiplayer.rooms.messages import RoomSummary
from pathviz.multiplayer.rooms.options import RoomOptions, default_name
from pathviz.scenario.network.settings import MOST_PEERS, Arrangement

_LABEL = 110  # points
_ARRANGEMENTS = {"peer to peer": Arrangement.PEER_TO_PEER, "forwarded by the host": Arrangement.FORWARDING}
_FIELDS = {  # its label, what it means if it is empty, and its help
    "name": ("Your name", "", "By which the others know you."),
    "invitation": ("Invitation", "pathviz://...", "From the room's host, or from a server."),
    "server": (
        "Server",
        "none, or a server's invitation",
        "With one, nobody opens a port, and the room is saved there.",
    ),
    "room": ("Room", "only on a server", "Empty, it is the scenario's name, or the first room that is open."),
    "listen": (
        "Listen on",
        "no address but loopback",
        "To take newcomers at this address of yours: HOST or HOST:PORT.",
    ),
    "advertise": ("Invite to", "the same address", "The address for the invitation, if a router forwards the port."),
    "turn": (
        "TURN server",
        "none, or USER:PASSWORD@HOST",
        "For pairs that cannot connect directly. Both must name one.",
    ),
}


class RoomDialogs:
    """The two dialogs. What is typed may be secret, so it is kept only in memory."""

    def __init__(self) -> None:
        self._typed = dict.fromkeys(_FIELDS, "") | {"name": default_name()}
        self._arrangement, self._error = next(iter(_ARRANGEMENTS)), ""
        self._rooms: list[RoomSummary] | None = None

    def host(self, work: Workspace) -> bool:
        show_text(f"The room begins with this run as it is at {work.scene.frame.time:g} s.", DIM)
        self._fields("name", "listen", "advertise", "turn", "server", "room")
        field_label("Commands go", _LABEL)
        self._arrangement = dropdown("commands", self._arrangement, _ARRANGEMENTS, -1, "") or self._arrangement
        return self._buttons(work, "Host")

    def join(self, work: Workspace) -> bool:
        self._fields("invitation", "name", "turn", "room", "listen")
        for room in self._rooms or ():
            label = as_label(f"{room.name}: {room.participants} of {MOST_PEERS} in it, saved at {room.seconds:g} s")
            if imgui.selectable(
                label, room.name == self._typed["room"], imgui.SelectableFlags_.no_auto_close_popups.value
            )[0]:
                self._typed["room"] = room.name
        if self._rooms == []:
            show_text("The server has no rooms.", DIM)
        return self._buttons(work, "Join")

    def _fields(self, *names: str) -> None:
        if imgui.is_window_appearing():
            self._error, self._rooms = "", None
            imgui.set_keyboard_focus_here()
        for name in names:
            label, hint, help = _FIELDS[name]
            field_label(label, _LABEL)
            self._typed[name] = imgui.input_text_with_hint(f"##{name}", hint, self._typed[name])[1]
            tooltip(help)

    def _buttons(self, work: Workspace, verb: str) -> bool:
        if self._error:
            show_text(self._error[:1].upper() + self._error[1:], BAD)
        try:
            if imgui.button(verb) or was_enter_pressed():
                enter_room(work, self._options_for_hosting(work) if verb == "Host" else self._options("invitation"))
                return True
            imgui.same_line()
            if verb == "Join" and imgui.button("List a server's rooms"):
                self._error, ask = "", partial(_list_rooms, self._options("invitation"))
                work.jobs.start(
                    "Asking the server", ask, partial(setattr, self, "_rooms"), self._show_error, lambda _: None
                )
        except InputError as error:
            self._show_error(error)
        imgui.same_line()
        return imgui.button("Cancel")

    def _show_error(self, error: InputError) -> None:
        self._error = str(error)

    def _options(self, invitation: str) -> RoomOptions:
        typed = {name: text.strip() for name, text in self._typed.items()}
        given = parse_invitation(typed[invitation]) if typed[invitation] or invitation == "invitation" else None
        listen, advertise = (parse_address(typed[name]) if typed[name] else None for name in ("listen", "advertise"))
        turn = parse_turn(typed["turn"]) if typed["turn"] else None
        return RoomOptions(
            typed["name"], None, given, room=typed["room"], listen=listen, advertise=advertise, turn=turn
        )

    def _options_for_hosting(self, work: Workspace) -> RoomOptions:
        options = replace(self._options("server"), arrangement=_ARRANGEMENTS[self._arrangement])
        work.playhead.pause()
        return replace(options, content=run_to_share(work), time=work.scene.frame.time)


def _list_rooms(options: RoomOptions) -> list[RoomSummary]:
    require("aioquic", "rooms", "A shared room")
    from pathviz.multiplayer.rooms.quic.connector import list_server_rooms

    return list_server_rooms(options)
