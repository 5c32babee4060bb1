"""What a peer knows of the turns that are open. Each fact has one author, so to merge two logs is to add them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pathviz.multiplayer.lockstep.messages import End, Fact, Given, Order

AHEAD = 2  # commands run this many turns after the one in which they are given
MOST_ORDERS = 2000  # in one peer's share of a turn


@dataclass
class _Share:
    given: dict[int, Given] = field(default_factory=dict)
    end: End | None = None

    @property
    def is_complete(self) -> bool:
        return self.end is not None and len(self.given) == self.end.orders


class TurnLog:
    def __init__(self, peers: Iterable[int]) -> None:
        self.next = 0  # the first turn that has not begun
        self.last_turns: dict[int, int] = {}  # of those who have gone
        self._peers = sorted(peers)
        self._shares: dict[tuple[int, int], _Share] = {}

    def is_possible(self, fact: Fact) -> bool:
        """No peer can be far ahead, since it needs this one's share of each turn."""
        count = fact.index + 1 if isinstance(fact, Given) else fact.orders
        return fact.peer in self._peers and fact.turn <= self.next + 2 * AHEAD and count <= MOST_ORDERS

    def add(self, fact: Fact) -> bool:
        """Returns whether it is news."""
        if fact.turn < self.next or not self.is_possible(fact):
            return False
        share = self._shares.setdefault((fact.turn, fact.peer), _Share())
        if isinstance(fact, Given):
            return share.given.setdefault(fact.index, fact) is fact
        is_new, share.end = share.end is None, share.end or fact
        return is_new

    def facts(self) -> list[Fact]:
        return [fact for share in self._shares.values() for fact in (*share.given.values(), share.end) if fact]

    def awaited(self, turn: int) -> list[int]:
        """Those whose share of it is not all here."""
        return [peer for peer in self.taking_part(turn) if not self._has(turn, peer)]

    def begin(self) -> tuple[list[End], list[Order]]:
        """The next turn. What a slower peer could still lack is kept."""
        shares = [self._shares[self.next, peer] for peer in self.taking_part(self.next)]
        self.next += 1
        self._shares = {key: share for key, share in self._shares.items() if key[0] >= self.next - AHEAD - 1}
        orders = [share.given[index].order for share in shares for index in sorted(share.given)]
        return [share.end for share in shares if share.end], orders

    def close_shares_of(self, peer: int) -> None:
        """It takes part for as long as its shares are here whole, and so in every turn that anyone has begun."""
        turn = self.next
        while self._has(turn, peer):
            turn += 1
        self.last_turns.setdefault(peer, turn - 1)

    def will_run(self, order: Order) -> bool:
        return any(
            given.order == order and turn <= self.last_turns.get(peer, turn)
            for (turn, peer), share in self._shares.items()
            for given in share.given.values()
        )

    def taking_part(self, turn: int) -> list[int]:
        return [peer for peer in self._peers if turn <= self.last_turns.get(peer, turn)]

    def _has(self, turn: int, peer: int) -> bool:
        return (share := self._shares.get((turn, peer))) is not None and share.is_complete
