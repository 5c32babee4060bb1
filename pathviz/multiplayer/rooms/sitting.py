"""A sitting: one `Session` of lockstep, on real packets.

A session's members can only get fewer. So to let somebody in, the host gives an order that ends the sitting, and the
next begins from the same state with one member more.
"""

from collections import deque
from time import monotonic

from pathviz.multiplayer.lockstep.session import Session, Status
from pathviz.multiplayer.rooms.game import SharedGame
from pathviz.multiplayer.rooms.post import Post
from pathviz.scenario.network.settings import Switches, tuned

TAGS = 255  # a datagram starts with its sitting's number, modulo this
_GRACE = 3  # times the timeouts, until everyone has been heard from
_RECENT, _MOST_REPEATS = 64, 20


class Sitting:
    def __init__(self, me: int, game: SharedGame, post: Post, switches: Switches) -> None:
        standing, self._began = game.standing, monotonic()
        self.tag, self._post, self.switches = standing.sitting % TAGS, post, switches
        self.fingerprints = {peer: one.contact.fingerprint for peer, one in standing.members.items() if peer != me}
        self.peers = {fingerprint: peer for peer, fingerprint in self.fingerprints.items()}
        nonces = dict.fromkeys(self.fingerprints, standing.sitting)  # QUIC keeps strangers out
        self.session = session = Session(me, nonces, standing.arrangement, game, lambda: monotonic() - self._began)
        self._recent = {peer: deque[bytes](maxlen=_RECENT) for peer in nonces}
        self._repeats, self._in_force = dict.fromkeys(nonces, 0), Switches()
        game.players = lambda: session.log.taking_part(session.log.next - 1)
        session.start()

    @property
    def is_playing(self) -> bool:
        return self.session.status is Status.PLAYING

    def receive(self, sender: bytes, data: bytes, at: float) -> None:
        """Each packet is stamped, and QUIC drops the network's own duplicates, so the same bytes seldom come twice."""
        if (peer := self.peers.get(sender)) is not None:
            self._repeats[peer] = (
                self._repeats[peer] + 1 if data in self._recent[peer] else max(self._repeats[peer] - 1, 0)
            )
            self._recent[peer].append(data)
            self.session.receive(peer, data, max(at - self._began, 0))

    def frame(self) -> None:
        session = self.session
        switches = (
            self.switches if session.log.next else tuned(self.switches, {"timeouts": _GRACE * self.switches.timeouts})
        )
        if switches != self._in_force:
            self._in_force = switches
            session.set_switches(switches)
        for peer, packet in session.frame():
            self._post.send(self.fingerprints[peer], bytes([self.tag]) + packet.data)

    def offences(self) -> list[tuple[int, str]]:
        """Nothing is damaged on the way through QUIC, so a packet that fails its check was sent so."""
        channels = self.session.mesh.channels
        damaged = [(peer, "it sent a malformed packet") for peer, channel in channels.items() if channel.rejected]
        return damaged + [(peer, "it repeats its packets") for peer, n in self._repeats.items() if n > _MOST_REPEATS]

    def is_flushed(self) -> bool:
        return all(
            self.session.mesh.channels[peer].is_flushed
            for peer in self.session.membership.members & {*self.fingerprints}
        )
