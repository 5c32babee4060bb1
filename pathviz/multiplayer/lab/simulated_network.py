"""A simulated network. Each link and direction has its own random numbers, so a change to one moves no other."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from random import Random

from pathviz.scenario.network.settings import LinkSettings

_OVERHEAD = 28  # bytes of IP and UDP
_LONGEST_QUEUE, _LONGEST_HOLD = 3.0, 0.1  # seconds


@dataclass
class _Hop:
    random: Random
    is_losing: bool = False
    busy_until: float = 0
    last_arrival: float = 0

    def carry(self, link: LinkSettings, size: int, now: float) -> float | None:
        """When it arrives, if it does."""
        if self.busy_until - now > _LONGEST_QUEUE:
            return None
        self.busy_until = max(self.busy_until, now) + (size + _OVERHEAD) * 8 / (link.bandwidth * 1000)
        if self._loses(link):
            return None
        chance = self.random.random
        self.last_arrival = max(self.busy_until + (link.delay + link.jitter * chance()) / 1000, self.last_arrival)
        return self.last_arrival + (_LONGEST_HOLD * chance() if chance() < link.reordering else 0)

    def _loses(self, link: LinkSettings) -> bool:
        """Two states, with the chances of changing set so that `loss` is the share lost whatever the `burst`."""
        chance = link.loss
        if link.burst > 1 and link.loss < 1:
            ending = min(1 / link.burst, 1 - link.loss)
            chance = 1 - ending if self.is_losing and link.loss else ending * link.loss / (1 - link.loss)
        self.is_losing = self.random.random() < chance
        return self.is_losing


@dataclass
class Way:
    """From one peer to another."""

    seed: str
    link: LinkSettings = field(default_factory=LinkSettings)

    def __post_init__(self) -> None:
        self._hops = [_Hop(Random(f"{self.seed} {hop}")) for hop in range(2)]
        self._on_the_way: list[tuple[float, int, bytes]] = []
        self._numbers = count()

    def send(self, data: bytes, now: float) -> float | None:
        """Returns when it will arrive whole, if it will."""
        link, chance, at = self.link, self._hops[0].random.random, now
        if link.cut:
            return None
        for hop in self._hops[: 1 + link.relayed]:
            if (onward := hop.carry(link, len(data), at)) is None:
                return None
            at = onward
        if is_damaged := chance() < link.corruption:
            data = (int.from_bytes(data) ^ 1 << int(chance() * 8 * len(data))).to_bytes(len(data))
        heapq.heappush(self._on_the_way, (at, next(self._numbers), data))
        if chance() < link.duplication:
            heapq.heappush(self._on_the_way, (at + _LONGEST_HOLD * chance(), next(self._numbers), data))
        return None if is_damaged else at

    def arrivals(self, until: float) -> Iterator[tuple[bytes, float]]:
        while self._on_the_way and self._on_the_way[0][0] <= until:
            at, _, data = heapq.heappop(self._on_the_way)
            yield data, at
