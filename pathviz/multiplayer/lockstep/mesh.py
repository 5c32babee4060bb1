"""One peer's channels to all the others, with messages in place of bytes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pathviz.multiplayer.lockstep.channel import Channel, Outgoing
from pathviz.multiplayer.lockstep.messages import Fact, Message, decode, encode
from pathviz.multiplayer.lockstep.packets import Packet
from pathviz.multiplayer.lockstep.tally import Tally


class Arrival(NamedTuple):
    sender: int
    message: Message
    size: int
    by: Packet
    at: float


class Mesh:
    def __init__(self, nonces: Mapping[int, int], now: float) -> None:
        """There is a nonce for each other peer, which that peer has too."""
        self.channels = {peer: Channel(nonce, now) for peer, nonce in nonces.items()}
        self.bytes_sent = 0
        self._sent, self._received = {peer: Tally() for peer in nonces}, {peer: Tally() for peer in nonces}

    def send(self, peers: Iterable[int], message: Message, twice: bool = False) -> None:
        """Whoever has no channel is passed over, such as this peer itself."""
        data, turn = encode(message), message.turn if isinstance(message, Fact) else None
        for peer in sorted(self.channels.keys() & peers):
            self.channels[peer].send(self._sent[peer].seal(data), twice, turn)

    def send_unreliably(self, peer: int, message: Message) -> None:
        self.channels[peer].send_unreliably(encode(message))

    def receive(self, sender: int, data: bytes, at: float) -> list[Arrival]:
        if (channel := self.channels.get(sender)) is None:
            return []
        check = self._received[sender].check
        return [
            Arrival(sender, decode(check(message) if is_reliable else message), len(message), by, at)
            for message, is_reliable, by in channel.receive(data, at)
        ]

    def poll(self, now: float) -> list[tuple[int, Outgoing]]:
        out = [(peer, packet) for peer, channel in self.channels.items() for packet in channel.poll(now)]
        for _, packet in out:
            self.bytes_sent += len(packet.data)
        return out
