"""The interface between a room and the network. A participant's id here is its certificate's fingerprint."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

from pathviz.multiplayer.rooms.invitation import Address
from pathviz.multiplayer.rooms.messages import Contact, RoomMessage


class Violation(NamedTuple):
    """A notice that the sender broke the protocol and has been dropped."""

    reason: str


class Incoming(NamedTuple):
    sender: bytes
    content: bytes | RoomMessage | Violation  # bytes are a datagram
    at: float  # on the monotonic clock


class Transport(Protocol):
    def send(self, to: bytes, content: bytes | RoomMessage) -> None:
        """Sends a datagram unreliably, or a message reliably and in order. Does nothing if there is no connection."""

    def receive(self) -> Iterator[Incoming]: ...

    def maintain_connections(self, dialled: Collection[Contact], awaited: Collection[Contact]) -> None:
        """Connects to the `dialled` contacts, and lets the `awaited` ones connect. Call it in every frame."""

    def drop(self, peer: bytes, violation: str) -> None:
        """Disconnects a peer and bans it permanently."""

    def is_connected(self, peer: bytes) -> bool: ...
    def is_relayed(self, peer: bytes) -> bool: ...
    def address_of(self, peer: bytes) -> Address | None: ...
