"""The host's side of joining. The room waits only for the last step, so a newcomer's slow link delays nobody.

newcomer   JoinRequest                            Ready                              plays
host                   recording, RecordingSent         Admit ... the rest, Welcome
"""

from dataclasses import dataclass, field
from time import monotonic

from msgspec.structs import replace

from pathviz.errors import InputError
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.game import SharedGame
from pathviz.multiplayer.rooms.orders import Admit
from pathviz.multiplayer.rooms.transfer import RecordingSender
from pathviz.multiplayer.rooms.transport import Transport
from pathviz.scenario.network.settings import MOST_PEERS

_RETRY_AFTER = 1  # seconds, since each attempt costs the host a whole recording


@dataclass
class _Newcomer:
    member: messages.Member
    attempt: int
    since: float = field(default_factory=monotonic)
    sender: RecordingSender = field(default_factory=RecordingSender)
    is_ready: bool = False


class Admission:
    def __init__(self, me: int, game: SharedGame, transport: Transport) -> None:
        self._me, self._game, self._transport = me, game, transport
        self._newcomers: dict[bytes, _Newcomer] = {}

    def handle_request(self, sender: bytes, request: messages.JoinRequest) -> None:
        """Starts sending the recording to a newcomer. A returning member must wait until the room has dropped it."""
        state, transport = self._game.state, self._transport
        if request.member.contact.fingerprint != sender:
            raise ProtocolError("it asked to join in another's name")
        if state.host != self._me:
            transport.send(sender, messages.Redirect(state.members[state.host].contact))
            return
        members, known = {one.contact.fingerprint for one in state.members.values()}, self._newcomers.get(sender)
        if sender in members or (
            known and (known.attempt == request.attempt or monotonic() < known.since + _RETRY_AFTER)
        ):
            return
        self._newcomers = {
            peer: one for peer, one in self._newcomers.items() if transport.is_connected(peer) and peer != sender
        }
        if len(members | self._newcomers.keys()) >= MOST_PEERS:
            transport.send(sender, messages.Rejection(f"the room is full: it holds {MOST_PEERS}"))
            return
        contact = replace(request.member.contact, address=transport.address_of(sender))  # observed, not claimed
        self._newcomers[sender] = _Newcomer(replace(request.member, contact=contact), request.attempt)
        self._send(sender, messages.RecordingSent())

    def handle_ready(self, sender: bytes) -> list[Admit]:
        if (newcomer := self._newcomers.get(sender)) is None or newcomer.is_ready:
            return []
        newcomer.is_ready = True
        return [Admit(newcomer.member)]

    def welcome(self) -> None:
        """Sends the rest of the recording to each admitted newcomer. Call it when an epoch begins."""
        for member in self._game.state.members.values():
            if (peer := member.contact.fingerprint) in self._newcomers:
                self._send(peer, messages.Welcome(self._game.state))
                self._newcomers.pop(peer, None)

    def _send(self, peer: bytes, last: messages.RoomMessage) -> None:
        self._game.recorder.flush()
        try:
            for message in (*self._newcomers[peer].sender.pieces(self._game.recorder.file), last):
                self._transport.send(peer, message)
        except InputError as error:
            self._transport.send(peer, messages.Rejection(str(error)))
            del self._newcomers[peer]
