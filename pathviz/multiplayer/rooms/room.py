"""One participant in a room, from being let in until it leaves or loses the others. It has no I/O but its `Post`."""

from collections import deque
from time import monotonic

from msgspec.structs import replace

from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.messages import LARGEST_COMMAND
from pathviz.multiplayer.lockstep.session import Status
from pathviz.multiplayer.rooms import notes, orders
from pathviz.multiplayer.rooms.door import Door
from pathviz.multiplayer.rooms.game import MOST_ORDERS, SharedGame
from pathviz.multiplayer.rooms.log import Tone
from pathviz.multiplayer.rooms.notes import Presence
from pathviz.multiplayer.rooms.orders import RoomOrder
from pathviz.multiplayer.rooms.post import Letter, Offence, Post
from pathviz.multiplayer.rooms.sitting import TAGS, Sitting
from pathviz.scenario.network.settings import Switches
from pathviz.timeline.network import PeerChanged, Pinged

_IN_FLIGHT = MOST_ORDERS // 2
_PRESENCE_EVERY, _UNCHANGED_EVERY = 0.1, 1.0  # seconds
_MOST_EVENTS = 200  # of the network, that wait for the run's next frame


class Room:
    """Another thread may read its attributes, which are replaced and never changed, and add to `outbox`."""

    def __init__(self, me: int, game: SharedGame, post: Post, switches: Switches) -> None:
        self.me, self.game, self.post = me, game, post
        self.outbox: deque[RoomOrder] = deque()
        self.presence, self.presences = Presence(), dict[int, Presence]()
        self.sitting, self._last_sitting = Sitting(me, game, post, switches), list[Sitting]()
        self._door = Door(me, game, post)
        self._unrun: dict[int, RoomOrder] = {}  # by serial number
        self._presence_sent, self._presence_sent_at = Presence(), 0.0
        self._dropped: set[int] = set()

    @property
    def is_host(self) -> bool:
        return self.game.standing.host == self.me

    @property
    def is_going(self) -> bool:
        return self.sitting.is_playing

    @property
    def pending(self) -> list[RoomOrder]:
        """Its own orders that have yet to run."""
        waiting = [*self.outbox.copy()]
        return [*self._unrun.values(), *waiting]

    def cell(self, peer: int, to: int) -> Pinged:
        """Of the latency matrix."""
        relayed = (b in self.presences.get(a, Presence()).relayed for a, b in ((peer, to), (to, peer)))
        return Pinged(str(peer), str(to), self.sitting.session.latency.matrix.get(peer, {}).get(to), any(relayed))

    def why_not_start(self) -> str:
        if grey := self.sitting.session.latency.unanswered(self.game.standing.members):
            return "{} has no answer from {}".format(*map(self.game.name_of, grey[0]))
        return ""

    def take(self, letter: Letter) -> None:
        """It raises ProtocolError for one that is bad."""
        sender, peer = letter.sender, self.sitting.peers.get(letter.sender)
        match letter.content:
            case Offence(reason):
                self._drop(peer, reason)
            case bytes(data):
                self._take_datagram(sender, peer, data, letter.at)
            case notes.Knock() as knock if self.is_going:
                self._door.knock(sender, knock)
            case notes.Ready():
                self.outbox.extend(self._door.ready(sender))
            case note if isinstance(note, notes.ToServer):
                raise ProtocolError("it sent a participant what is for a server")

    def _take_datagram(self, sender: bytes, peer: int | None, data: bytes, at: float) -> None:
        """One of a sitting that has not begun here is asked for again when it has."""
        if not data:
            raise ProtocolError("it sent an empty packet")
        if data[0] != TAGS:
            for sitting in (self.sitting, *self._last_sitting):
                if sitting.tag == data[0]:
                    sitting.receive(sender, data[1:], at)
        elif peer is not None:
            self.presences = self.presences | {peer: notes.decode(notes.PRESENCES, data[1:])}

    def frame(self) -> None:
        game, sitting = self.game, self.sitting
        self._give_orders()
        for one in (*self._last_sitting, sitting):
            one.frame()
        self._unrun = {serial: one for serial, one in self._unrun.items() if serial > game.last_run.get(self.me, 0)}
        offences, game.offences = [*game.offences, *sitting.offences(), *self._take_events()], []
        for peer, offence in offences:
            self._drop(peer, offence)
        if sitting.session.log.next:  # so everyone has finished the last
            self._last_sitting = []
        if sitting.session.status is Status.FINISHED and not game.is_closed:
            self._begin_next_sitting()
        if self.is_going:
            self._keep_in_touch()
        if game.recorder.is_overdue:
            game.recorder.flush()

    def _give_orders(self) -> None:
        while self.outbox and len(self._unrun) < _IN_FLIGHT and not self.game.is_over:
            order = self.outbox[0]
            is_stale = (
                isinstance(order, orders.Seek) and len(self.outbox) > 1 and isinstance(self.outbox[1], orders.Seek)
            )
            if why := self._objection_to(order, command := notes.encode(order)):
                self.game.log.add(Tone.REFUSAL, why)
            elif not is_stale:
                self._unrun = self._unrun | {self.sitting.session.desk.give(command).serial: order}
            self.outbox.popleft()

    def _objection_to(self, order: RoomOrder, command: bytes) -> str:
        """It is read as the others will read it, since they drop the author of one that makes no sense."""
        if len(command) > LARGEST_COMMAND:
            return "That is over 1 MB, which is too large for an order."
        if isinstance(order, orders.Play) and self.is_host and not self.game.standing.has_started:
            return (why := self.why_not_start()) and f"The room cannot start while a cell is grey: {why}."
        try:
            orders.content_of(notes.decode(orders.ORDERS, command))
        except ProtocolError:
            return "That has a number that is out of range, so it was not sent."
        return ""

    def _take_events(self) -> list[tuple[int, str]]:
        """They go in the run's frames, as the lab's do. Returns the offences among them."""
        reporter, run = self.sitting.session.reporter, self.game.run
        events, reporter.events = reporter.events, []
        changes = [one for one in events if isinstance(one, PeerChanged)]
        kept = [one for one in events if isinstance(one, Pinged) or self.game.standing.is_playing]
        kept = [self.cell(int(one.sender), int(one.to)) if isinstance(one, Pinged) else one for one in kept]
        run.network_events = [*run.network_events, *kept][-_MOST_EVENTS:]
        return [(int(one.peer), one.why) for one in changes if one.status == "broke the protocol"]

    def _drop(self, peer: int | None, offence: str) -> None:
        if peer is None or peer in self._dropped or peer not in self.sitting.fingerprints:
            return
        self._dropped.add(peer)
        self.game.log.add(Tone.REFUSAL, f"{self.game.name_of(peer)} is dropped: {offence}.", peer)
        self.post.drop(self.sitting.fingerprints[peer], offence)
        self.sitting.session.expel(peer, offence)

    def _begin_next_sitting(self) -> None:
        last = self.sitting
        self.outbox.extendleft(reversed(self._unrun.values()))
        self.game.next_sitting()
        self.sitting, self._last_sitting = Sitting(self.me, self.game, self.post, last.switches), [last]
        self._unrun = {}
        for peer in self._dropped:
            self.sitting.session.membership.strike_out(peer)
        self._door.welcome()

    def _keep_in_touch(self) -> None:
        """The later of two participants dials the earlier."""
        contacts = {peer: one.contact for peer, one in self.game.standing.members.items() if peer != self.me}
        earlier = [contact for peer, contact in contacts.items() if peer < self.me]
        self.post.keep_in_touch(earlier, [contact for peer, contact in contacts.items() if peer > self.me])
        relayed = frozenset(peer for peer, contact in contacts.items() if self.post.is_relayed(contact.fingerprint))
        presence, waited = replace(self.presence, relayed=relayed), monotonic() - self._presence_sent_at
        if waited > (_UNCHANGED_EVERY if presence == self._presence_sent else _PRESENCE_EVERY):
            self._presence_sent, self._presence_sent_at = presence, monotonic()
            self.presences = {peer: one for peer, one in self.presences.items() if peer in contacts} | {
                self.me: presence
            }
            for contact in contacts.values():
                self.post.send(contact.fingerprint, bytes([TAGS]) + notes.encode(presence))
