"""A room as one participant sees it, from admission until leaving. All I/O goes through a `Transport`."""

from collections import deque
from time import monotonic

from msgspec.structs import replace

from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.messages import LARGEST_COMMAND
from pathviz.multiplayer.lockstep.session import SessionStatus
from pathviz.multiplayer.rooms import messages, orders
from pathviz.multiplayer.rooms.admission import Admission
from pathviz.multiplayer.rooms.epoch import TAGS, Epoch
from pathviz.multiplayer.rooms.game import MOST_ORDERS, SharedGame
from pathviz.multiplayer.rooms.log import LogKind
from pathviz.multiplayer.rooms.messages import Presence
from pathviz.multiplayer.rooms.orders import RoomOrder
from pathviz.multiplayer.rooms.transport import Incoming, Transport, Violation
from pathviz.scenario.network.settings import Switches
from pathviz.timeline.network import PeerChanged, Pinged

_IN_FLIGHT = MOST_ORDERS // 2
_PRESENCE_EVERY, _UNCHANGED_EVERY = 0.1, 1.0  # seconds
_MOST_EVENTS = 200  # network events that may wait for the run's next frame


class Room:
    """A participant's room. Other threads may add to `outbox`, and read attributes: those are only ever replaced."""

    def __init__(self, me: int, game: SharedGame, transport: Transport, switches: Switches) -> None:
        self.me, self.game, self.transport = me, game, transport
        self.outbox: deque[RoomOrder] = deque()
        self.presence, self.presences = Presence(), dict[int, Presence]()
        self.epoch, self._previous_epochs = Epoch(me, game, transport, switches), list[Epoch]()
        self._admission = Admission(me, game, transport)
        self._in_flight: dict[int, RoomOrder] = {}  # by serial number
        self._presence_sent, self._presence_sent_at = Presence(), 0.0
        self._dropped: set[int] = set()

    @property
    def is_host(self) -> bool:
        return self.game.state.host == self.me

    @property
    def is_active(self) -> bool:
        return self.epoch.is_playing

    @property
    def pending(self) -> list[RoomOrder]:
        """The participant's own orders that have not run yet."""
        waiting = [*self.outbox.copy()]
        return [*self._in_flight.values(), *waiting]

    def cell(self, peer: int, to: int) -> Pinged:
        """Returns one cell of the latency matrix."""
        relayed = (b in self.presences.get(a, Presence()).relayed for a, b in ((peer, to), (to, peer)))
        return Pinged(str(peer), str(to), self.epoch.session.latency.matrix.get(peer, {}).get(to), any(relayed))

    def why_not_start(self) -> str:
        if grey := self.epoch.session.latency.unanswered(self.game.state.members):
            return "{} has no answer from {}".format(*map(self.game.name_of, grey[0]))
        return ""

    def handle(self, incoming: Incoming) -> None:
        """Handles a datagram or a message. Raises ProtocolError if it breaks the protocol."""
        sender, peer = incoming.sender, self.epoch.peers.get(incoming.sender)
        match incoming.content:
            case Violation(reason):
                self._drop(peer, reason)
            case bytes(data):
                self._handle_datagram(sender, peer, data, incoming.at)
            case messages.JoinRequest() as request if self.is_active:
                self._admission.handle_request(sender, request)
            case messages.Ready():
                self.outbox.extend(self._admission.handle_ready(sender))
            case message if isinstance(message, messages.ToServer):
                raise ProtocolError("it sent a participant what is for a server")

    def _handle_datagram(self, sender: bytes, peer: int | None, data: bytes, at: float) -> None:
        """Passes a datagram to its epoch. A datagram of a later epoch is dropped, and lockstep asks for it again."""
        if not data:
            raise ProtocolError("it sent an empty packet")
        if data[0] != TAGS:
            for epoch in (self.epoch, *self._previous_epochs):
                if epoch.tag == data[0]:
                    epoch.receive(sender, data[1:], at)
        elif peer is not None:
            self.presences = self.presences | {peer: messages.decode(messages.PRESENCES, data[1:])}

    def frame(self) -> None:
        game, epoch = self.game, self.epoch
        self._submit_orders()
        for one in (*self._previous_epochs, epoch):
            one.frame()
        self._in_flight = {
            serial: one for serial, one in self._in_flight.items() if serial > game.last_run.get(self.me, 0)
        }
        violations, game.violations = [*game.violations, *epoch.violations(), *self._record_events()], []
        for peer, violation in violations:
            self._drop(peer, violation)
        if epoch.session.log.next:  # a turn has begun, so every peer has finished the previous epoch
            self._previous_epochs = []
        if epoch.session.status is SessionStatus.FINISHED and not game.is_closed:
            self._begin_next_epoch()
        if self.is_active:
            self._contact_members()
        if game.recorder.is_overdue:
            game.recorder.flush()

    def _submit_orders(self) -> None:
        while self.outbox and len(self._in_flight) < _IN_FLIGHT and not self.game.is_over:
            order = self.outbox[0]
            following = self.outbox[1] if len(self.outbox) > 1 else None
            is_stale = isinstance(order, orders.Seek) and isinstance(following, orders.Seek)
            if why := self._objection_to(order, command := messages.encode(order)):
                self.game.log.add(LogKind.REFUSAL, why)
            elif not is_stale:
                self._in_flight = self._in_flight | {self.epoch.session.order_queue.submit(command).serial: order}
            self.outbox.popleft()

    def _objection_to(self, order: RoomOrder, command: bytes) -> str:
        """Returns why an order cannot be sent, or "". It is decoded first, since a bad one gets its author dropped."""
        if len(command) > LARGEST_COMMAND:
            return "That is over 1 MB, which is too large for an order."
        if isinstance(order, orders.Play) and self.is_host and not self.game.state.has_started:
            return (why := self.why_not_start()) and f"The room cannot start while a cell is grey: {why}."
        try:
            orders.content_of(messages.decode(orders.ORDERS, command))
        except ProtocolError:
            return "That has a number that is out of range, so it was not sent."
        return ""

    def _record_events(self) -> list[tuple[int, str]]:
        """Adds lockstep's events to the run's next frame, and returns the protocol violations among them."""
        reporter, run = self.epoch.session.reporter, self.game.run
        events, reporter.events = reporter.events, []
        changes = [one for one in events if isinstance(one, PeerChanged)]
        kept = [one for one in events if isinstance(one, Pinged) or self.game.state.is_playing]
        kept = [self.cell(int(one.sender), int(one.to)) if isinstance(one, Pinged) else one for one in kept]
        run.network_events = [*run.network_events, *kept][-_MOST_EVENTS:]
        return [(int(one.peer), one.why) for one in changes if one.status == "broke the protocol"]

    def _drop(self, peer: int | None, violation: str) -> None:
        if peer is None or peer in self._dropped or peer not in self.epoch.fingerprints:
            return
        self._dropped.add(peer)
        self.game.log.add(LogKind.REFUSAL, f"{self.game.name_of(peer)} is dropped: {violation}.", peer)
        self.transport.drop(self.epoch.fingerprints[peer], violation)
        self.epoch.session.expel(peer, violation)

    def _begin_next_epoch(self) -> None:
        last = self.epoch
        self.outbox.extendleft(reversed(self._in_flight.values()))
        self.game.next_epoch()
        self.epoch, self._previous_epochs = Epoch(self.me, self.game, self.transport, last.switches), [last]
        self._in_flight = {}
        for peer in self._dropped:
            self.epoch.session.membership.remove_peer(peer)
        self._admission.welcome()

    def _contact_members(self) -> None:
        """Keeps the connections up and sends this participant's presence. The higher id of each pair dials."""
        contacts = {peer: one.contact for peer, one in self.game.state.members.items() if peer != self.me}
        earlier = [contact for peer, contact in contacts.items() if peer < self.me]
        self.transport.maintain_connections(earlier, [contact for peer, contact in contacts.items() if peer > self.me])
        relayed = frozenset(
            peer for peer, contact in contacts.items() if self.transport.is_relayed(contact.fingerprint)
        )
        presence, waited = replace(self.presence, relayed=relayed), monotonic() - self._presence_sent_at
        if waited > (_UNCHANGED_EVERY if presence == self._presence_sent else _PRESENCE_EVERY):
            self._presence_sent, self._presence_sent_at = presence, monotonic()
            others = {peer: one for peer, one in self.presences.items() if peer in contacts}
            self.presences = others | {self.me: presence}
            for contact in contacts.values():
                self.transport.send(contact.fingerprint, bytes([TAGS]) + messages.encode(presence))
