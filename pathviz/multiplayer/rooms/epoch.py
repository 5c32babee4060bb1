"""An epoch: one lockstep `Session` of a room, over real packets.

A session can lose members but never gain one. So to admit a newcomer, the host gives an order that ends the epoch, and
the next epoch begins from the same state with one more member.
"""

from collections import deque
from time import monotonic

from pathviz.multiplayer.lockstep.session import Session, SessionStatus
from pathviz.multiplayer.rooms.game import SharedGame
from pathviz.multiplayer.rooms.transport import Transport
from pathviz.scenario.network.settings import Switches, tuned

TAGS = 255  # a datagram starts with its epoch's number, modulo this
_GRACE = 3  # multiplies the timeouts until the first turn begins
_RECENT, _MOST_REPEATS = 64, 20


class Epoch:
    def __init__(self, me: int, game: SharedGame, transport: Transport, switches: Switches) -> None:
        state, self._began = game.state, monotonic()
        self.tag, self._transport, self.switches = state.epoch % TAGS, transport, switches
        self.fingerprints = {peer: one.contact.fingerprint for peer, one in state.members.items() if peer != me}
        self.peers = {fingerprint: peer for peer, fingerprint in self.fingerprints.items()}
        nonces = dict.fromkeys(self.fingerprints, state.epoch)  # QUIC keeps strangers out
        self.session = session = Session(me, nonces, state.arrangement, game, lambda: monotonic() - self._began)
        self._recent = {peer: deque[bytes](maxlen=_RECENT) for peer in nonces}
        self._repeats, self._in_force = dict.fromkeys(nonces, 0), Switches()
        game.players = lambda: session.log.peers_in_turn(session.log.next - 1)
        session.start()

    @property
    def is_playing(self) -> bool:
        return self.session.status is SessionStatus.PLAYING

    def receive(self, sender: bytes, data: bytes, at: float) -> None:
        """Queues a packet and counts exact repeats. Honest ones are rare: packets are stamped and QUIC drops copies."""
        if (peer := self.peers.get(sender)) is not None:
            change = 1 if data in self._recent[peer] else -1
            self._repeats[peer] = max(self._repeats[peer] + change, 0)
            self._recent[peer].append(data)
            self.session.receive(peer, data, max(at - self._began, 0))

    def frame(self) -> None:
        session, switches = self.session, self.switches
        if not session.log.next:
            switches = tuned(switches, {"timeouts": _GRACE * switches.timeouts})
        if switches != self._in_force:
            self._in_force = switches
            session.set_switches(switches)
        for peer, packet in session.frame():
            self._transport.send(self.fingerprints[peer], bytes([self.tag]) + packet.data)

    def violations(self) -> list[tuple[int, str]]:
        """Returns the peers that send bad or repeated packets. QUIC damages nothing, so the sender is at fault."""
        channels = self.session.mesh.channels
        damaged = [(peer, "it sent a malformed packet") for peer, channel in channels.items() if channel.rejected]
        return damaged + [(peer, "it repeats its packets") for peer, n in self._repeats.items() if n > _MOST_REPEATS]

    def is_flushed(self) -> bool:
        others = self.session.membership.members & {*self.fingerprints}
        return all(self.session.mesh.channels[peer].is_flushed for peer in others)
