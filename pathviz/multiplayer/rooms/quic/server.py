"""`pathviz serve`. It passes each room's packets on and keeps its save, and simulates nothing."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pathviz.errors import InputError, quoted, suggestion
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.copies import Copy, Sender
from pathviz.multiplayer.rooms.invitation import SECRET_BYTES, Address, Invitation
from pathviz.multiplayer.rooms.plan import advertised
from pathviz.multiplayer.rooms.post import Letter, Offence
from pathviz.multiplayer.rooms.quic.identity import SEED_BYTES, Identity
from pathviz.multiplayer.rooms.quic.link import Office
from pathviz.multiplayer.rooms.quic.switchboard import Switchboard
from pathviz.multiplayer.rooms.saves import Saves
from pathviz.multiplayer.rooms.served import TAG
from pathviz.scenario.network.settings import MOST_PEERS

_MOST_SAVES_WAITING = 20


@dataclass
class _Seat:
    follows: bytes | None = None  # the host that it names, once it is in the game
    copy: Copy = field(default_factory=Copy)
    saves_waiting: int = 0
    shunned: set[bytes] = field(default_factory=set)


@dataclass
class _Room:
    name: str
    seconds: float | None = None  # in its save, if it has one
    seats: dict[bytes, _Seat] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    is_ended: bool = False

    @property
    def host(self) -> bytes | None:
        """As most of its participants have it."""
        playing = [peer for peer, seat in self.seats.items() if seat.follows]
        votes = Counter(seat.follows for seat in self.seats.values())
        return max(playing, key=lambda peer: votes[peer], default=None)


class Server:
    def __init__(self, saves: Saves, save_every: float, tell: Callable[[str], None]) -> None:
        self._saves, self._save_every, self._tell, keys = saves, save_every, tell, saves.keys()
        self._office = Office(Identity(keys[:SEED_BYTES]), keys[-SECRET_BYTES:], is_server=True)
        self._board = Switchboard(self._office, is_listening=True)
        self._rooms, self._room_of = dict[str, _Room](), dict[bytes, _Room]()
        self._tasks: set[asyncio.Task[None]] = set()
        for name in saves.rooms()[: notes.MOST_ROOMS]:
            try:
                self._rooms[name] = _Room(name, saves.seconds_in(name))
                tell(f"room {name} is kept, at {self._rooms[name].seconds:g} s")
            except InputError as error:
                tell(f"passed over: {error}")

    async def open(self, address: Address, advertise: Address | None) -> Invitation:
        await self._board.open(address, None)
        return Invitation(
            advertised(self._board.address, advertise), self._office.identity.fingerprint, self._office.secret
        )

    async def serve(self) -> None:
        """Until it is cancelled."""
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.1):
                        await self._office.has_mail.wait()
                self._office.has_mail.clear()
                for letter in self._board.letters():
                    self._take(letter)
                for peer in [peer for peer in self._room_of if not self._board.is_connected(peer)]:
                    self._unseat(peer)
        finally:
            self._board.close()

    def _take(self, letter: Letter) -> None:
        sender, room = letter.sender, self._room_of.get(letter.sender)
        try:
            match letter.content:
                case Offence(reason):
                    self._tell(f"a participant was dropped: {reason}")
                case notes.Survey():
                    listed = [notes.Listed(r.name, len(r.seats), r.seconds or 0) for r in self._rooms.values()]
                    self._board.send(sender, notes.Listing(listed))
                case notes.Enter(name, is_new):
                    self._unseat(sender)
                    self._seat(sender, self._new_room(name) if is_new else self._find(name))
                case content if room is not None:
                    self._take_from_seat(room, sender, content)
        except ProtocolError as error:
            self._board.drop(sender, str(error))
        except InputError as error:
            self._board.send(sender, notes.Refusal(str(error)[:1000]))

    def _take_from_seat(self, room: _Room, sender: bytes, content: bytes | notes.Note) -> None:
        match content:
            case bytes(data):
                for peer, seat in room.seats.items():
                    if peer[:TAG] == data[:TAG] and sender not in seat.shunned:
                        self._board.send(peer, sender[:TAG] + data[TAG:])
            case notes.Parcel(other, note):
                if other in room.seats and sender not in room.seats[other].shunned:
                    self._board.send(other, notes.Parcel(sender, note))
            case notes.Shun(other):
                room.seats[sender].shunned |= {other} & room.seats.keys()
            case notes.Follow(host):
                room.seats[sender].follows = host
            case notes.Piece():
                room.seats[sender].copy.take(content)
            case notes.Save() | notes.Remove() if room.host != sender:
                self._board.send(sender, notes.Saved("only the room's host can do that"))
            case notes.Save():
                self._later(room, sender, partial(self._save, room, room.seats[sender].copy))
            case notes.Remove():
                self._rooms.pop(room.name, None)
                self._later(room, sender, partial(self._remove, room))
            case _:
                raise ProtocolError("it sent a server what is not for one")

    def _new_room(self, name: str) -> _Room:
        if not name or name in self._rooms or self._saves.path_of(name).exists():
            raise InputError(f"the server has a room {quoted(name)} already. Join it, or choose another name")
        if len(self._rooms) >= notes.MOST_ROOMS:
            raise InputError(f"the server has {notes.MOST_ROOMS} rooms, which is the limit")
        return _Room(name)

    def _find(self, name: str) -> _Room:
        """With no name, one that has people in it comes before one that is only saved."""
        rooms = sorted(self._rooms.values(), key=lambda room: not room.seats)
        fitting = [room for room in rooms if (room.name == name if name else len(room.seats) < MOST_PEERS)]
        if not fitting:
            raise InputError(
                f"the server has no room {quoted(name)}. {suggestion(name, self._rooms)}"
                if name
                else "the server has no room that is open"
            )
        return fitting[0]

    def _seat(self, peer: bytes, room: _Room) -> None:
        if len(room.seats) >= MOST_PEERS or any(other[:TAG] == peer[:TAG] for other in room.seats):
            raise InputError(f"the room is full: it holds {MOST_PEERS}")
        if (host := room.host) is None and room.seconds is not None:
            for piece in Sender().pieces(self._saves.open(room.name)):
                self._board.send(peer, piece)
        room.seats[peer], self._room_of[peer], self._rooms[room.name] = _Seat(None if host else peer), room, room
        self._board.send(peer, notes.Entered(room.name, host, self._save_every))
        self._tell(f"room {room.name} has {len(room.seats)} in it")

    def _unseat(self, peer: bytes) -> None:
        if (room := self._room_of.pop(peer, None)) is not None:
            del room.seats[peer]
            if self._rooms.get(room.name) is room:
                self._tell(f"room {room.name} has {len(room.seats)} in it")
                if not room.seats and room.seconds is None and not room.lock.locked():
                    del self._rooms[room.name]

    def _later(self, room: _Room, asker: bytes, work: Callable[[], None]) -> None:
        """Off the thread that passes packets, and one at a time in each room."""
        seat = room.seats[asker]
        if seat.saves_waiting >= _MOST_SAVES_WAITING:
            raise ProtocolError("it asks for saves faster than they can be written")

        async def do() -> None:
            failure = ""
            async with room.lock:
                try:
                    await asyncio.to_thread(work)
                except InputError as error:
                    self._tell(f"room {room.name}: {error}")
                    failure = str(error).rpartition(": ")[2]  # without the server's paths
            seat.saves_waiting -= 1
            self._board.send(asker, notes.Saved(failure[:1000]))

        seat.saves_waiting += 1
        self._tasks.add(task := asyncio.create_task(do()))
        task.add_done_callback(self._tasks.discard)

    def _save(self, room: _Room, copy: Copy) -> None:
        if not room.is_ended:
            self._saves.write(room.name, recording := copy.read())
            room.seconds = min(max(recording.timeline.end, 0), 1e12)

    def _remove(self, room: _Room) -> None:
        room.is_ended = True
        self._saves.remove(room.name)
        self._tell(f"room {room.name} is ended")
