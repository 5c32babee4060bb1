"""What a room needs of its transport. Participants are known by their certificates' fingerprints."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

from pathviz.multiplayer.rooms.invitation import Address
from pathviz.multiplayer.rooms.notes import Contact, Note


class Offence(NamedTuple):
    """The sender has been dropped for it."""

    reason: str


class Letter(NamedTuple):
    sender: bytes
    content: bytes | Note | Offence  # bytes are a datagram
    at: float  # on the monotonic clock


class Post(Protocol):
    def send(self, to: bytes, content: bytes | Note) -> None:
        """Notes arrive in order for as long as a connection lasts. With none, nothing is sent."""

    def letters(self) -> Iterator[Letter]: ...

    def keep_in_touch(self, dialled: Collection[Contact], awaited: Collection[Contact]) -> None:
        """Call it often."""

    def drop(self, peer: bytes, offence: str) -> None:
        """For good."""

    def is_connected(self, peer: bytes) -> bool: ...
    def is_relayed(self, peer: bytes) -> bool: ...
    def address_of(self, peer: bytes) -> Address | None: ...
