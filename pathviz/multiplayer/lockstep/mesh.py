"""The channels from one peer to all the others. They carry typed messages, not bytes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pathviz.multiplayer.lockstep.channel import Channel, OutgoingPacket
from pathviz.multiplayer.lockstep.checksum import RunningChecksum
from pathviz.multiplayer.lockstep.messages import Message, TurnEntry, decode, encode
from pathviz.multiplayer.lockstep.packets import Packet


class Arrival(NamedTuple):
    sender: int
    message: Message
    size: int
    packet: Packet
    at: float


class PeerMesh:
    def __init__(self, nonces: Mapping[int, int], now: float) -> None:
        """`nonces` has one number for each other peer. Both ends of a channel must use the same number."""
        self.channels = {peer: Channel(nonce, now) for peer, nonce in nonces.items()}
        self.bytes_sent = 0
        self._sent = {peer: RunningChecksum() for peer in nonces}
        self._received = {peer: RunningChecksum() for peer in nonces}

    def send(self, peers: Iterable[int], message: Message, twice: bool = False) -> None:
        """Sends a message reliably. A peer that has no channel, such as this peer itself, is skipped."""
        data, turn = encode(message), message.turn if isinstance(message, TurnEntry) else None
        for peer in sorted(self.channels.keys() & peers):
            self.channels[peer].send(self._sent[peer].seal(data), twice, turn)

    def send_unreliably(self, peer: int, message: Message) -> None:
        self.channels[peer].send_unreliably(encode(message))

    def receive(self, sender: int, data: bytes, at: float) -> list[Arrival]:
        if (channel := self.channels.get(sender)) is None:
            return []
        check = self._received[sender].check
        return [
            Arrival(sender, decode(check(message) if is_reliable else message), len(message), packet, at)
            for message, is_reliable, packet in channel.receive(data, at)
        ]

    def poll(self, now: float) -> list[tuple[int, OutgoingPacket]]:
        out = [(peer, packet) for peer, channel in self.channels.items() for packet in channel.poll(now)]
        for _, packet in out:
            self.bytes_sent += len(packet.data)
        return out
