"""Letting people in. The room waits only for the last step, so a long recording on a slow link holds nobody up.

newcomer   Knock                  Ready                     plays
host             recording, Offer       Admit ... the rest, Welcome
"""

from dataclasses import dataclass, field
from time import monotonic

from msgspec.structs import replace

from pathviz.errors import InputError
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.copies import Sender
from pathviz.multiplayer.rooms.game import SharedGame
from pathviz.multiplayer.rooms.orders import Admit
from pathviz.multiplayer.rooms.post import Post
from pathviz.scenario.network.settings import MOST_PEERS

_SOONEST_AGAIN = 1  # seconds, since each attempt costs the host a whole recording


@dataclass
class _Caller:
    member: notes.Member
    attempt: int
    since: float = field(default_factory=monotonic)
    sender: Sender = field(default_factory=Sender)
    is_ready: bool = False


class Door:
    def __init__(self, me: int, game: SharedGame, post: Post) -> None:
        self._me, self._game, self._post = me, game, post
        self._callers: dict[bytes, _Caller] = {}

    def knock(self, sender: bytes, knock: notes.Knock) -> None:
        """One who is still a member is let in again when the others have found that it has gone."""
        standing, post = self._game.standing, self._post
        if knock.member.contact.fingerprint != sender:
            raise ProtocolError("it knocked in another's name")
        if standing.host != self._me:
            post.send(sender, notes.Redirect(standing.members[standing.host].contact))
            return
        members, known = {one.contact.fingerprint for one in standing.members.values()}, self._callers.get(sender)
        if sender in members or (
            known and (known.attempt == knock.attempt or monotonic() < known.since + _SOONEST_AGAIN)
        ):
            return
        self._callers = {peer: one for peer, one in self._callers.items() if post.is_connected(peer) and peer != sender}
        if len(members | self._callers.keys()) >= MOST_PEERS:
            post.send(sender, notes.Refusal(f"the room is full: it holds {MOST_PEERS}"))
            return
        contact = replace(knock.member.contact, address=post.address_of(sender))  # not one of its own choosing
        self._callers[sender] = _Caller(replace(knock.member, contact=contact), knock.attempt)
        self._send(sender, notes.Offer())

    def ready(self, sender: bytes) -> list[Admit]:
        if (caller := self._callers.get(sender)) is None or caller.is_ready:
            return []
        caller.is_ready = True
        return [Admit(caller.member)]

    def welcome(self) -> None:
        """Call it as a sitting begins."""
        for member in self._game.standing.members.values():
            if (peer := member.contact.fingerprint) in self._callers:
                self._send(peer, notes.Welcome(self._game.standing))
                self._callers.pop(peer, None)

    def _send(self, peer: bytes, last: notes.Note) -> None:
        self._game.recorder.flush()
        try:
            for note in (*self._callers[peer].sender.pieces(self._game.recorder.file), last):
                self._post.send(peer, note)
        except InputError as error:
            self._post.send(peer, notes.Refusal(str(error)))
            del self._callers[peer]
