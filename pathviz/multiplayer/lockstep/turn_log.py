"""The inputs that a peer has for the open turns. Each entry has one author, so two logs merge without conflict."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pathviz.multiplayer.lockstep.messages import PeerOrder, TurnEnd, TurnEntry, TurnOrder

TURNS_AHEAD = 2  # commands run this many turns after the one in which they are given
MOST_ORDERS = 2000  # in one peer's input for a turn


@dataclass
class _PeerInput:
    orders: dict[int, TurnOrder] = field(default_factory=dict)
    end: TurnEnd | None = None

    @property
    def is_complete(self) -> bool:
        return self.end is not None and len(self.orders) == self.end.orders


class TurnLog:
    def __init__(self, peers: Iterable[int]) -> None:
        self.next = 0  # the first turn that has not begun
        self.last_turns: dict[int, int] = {}  # the last turn of each peer that has gone
        self._peers = sorted(peers)
        self._inputs: dict[tuple[int, int], _PeerInput] = {}

    def is_possible(self, entry: TurnEntry) -> bool:
        """True if a correct peer could send the entry. No peer can be far ahead, since it needs this peer's input."""
        count = entry.index + 1 if isinstance(entry, TurnOrder) else entry.orders
        return entry.peer in self._peers and entry.turn <= self.next + 2 * TURNS_AHEAD and count <= MOST_ORDERS

    def add(self, entry: TurnEntry) -> bool:
        """Adds an entry, and returns True if it is new."""
        if entry.turn < self.next or not self.is_possible(entry):
            return False
        peer_input = self._inputs.setdefault((entry.turn, entry.peer), _PeerInput())
        if isinstance(entry, TurnOrder):
            return peer_input.orders.setdefault(entry.index, entry) is entry
        is_new, peer_input.end = peer_input.end is None, peer_input.end or entry
        return is_new

    def entries(self) -> list[TurnEntry]:
        return [
            entry
            for peer_input in self._inputs.values()
            for entry in (*peer_input.orders.values(), peer_input.end)
            if entry
        ]

    def awaited(self, turn: int) -> list[int]:
        """Returns the peers whose input for the turn is incomplete."""
        return [peer for peer in self.peers_in_turn(turn) if not self._has(turn, peer)]

    def begin(self) -> tuple[list[TurnEnd], list[PeerOrder]]:
        """Begins the next turn, and returns its ends and orders. Inputs that a slower peer may still lack are kept."""
        inputs = [self._inputs[self.next, peer] for peer in self.peers_in_turn(self.next)]
        self.next += 1
        self._inputs = {key: one for key, one in self._inputs.items() if key[0] >= self.next - TURNS_AHEAD - 1}
        orders = [peer_input.orders[index].order for peer_input in inputs for index in sorted(peer_input.orders)]
        return [peer_input.end for peer_input in inputs if peer_input.end], orders

    def fix_last_turn_of(self, peer: int) -> None:
        """Sets a lost peer's last turn to its last complete input, which covers every turn that any peer has begun."""
        turn = self.next
        while self._has(turn, peer):
            turn += 1
        self.last_turns.setdefault(peer, turn - 1)

    def will_run(self, order: PeerOrder) -> bool:
        return any(
            given.order == order and turn <= self.last_turns.get(peer, turn)
            for (turn, peer), peer_input in self._inputs.items()
            for given in peer_input.orders.values()
        )

    def peers_in_turn(self, turn: int) -> list[int]:
        return [peer for peer in self._peers if turn <= self.last_turns.get(peer, turn)]

    def _has(self, turn: int, peer: int) -> bool:
        return (peer_input := self._inputs.get((turn, peer))) is not None and peer_input.is_complete
