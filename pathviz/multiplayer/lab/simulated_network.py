"""Simulated network links. Each direction has its own random numbers, so changing one link affects no other."""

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

    def carry(self, settings: LinkSettings, size: int, now: float) -> float | None:
        """Returns the time at which a packet arrives, or None if it is lost."""
        if self.busy_until - now > _LONGEST_QUEUE:
            return None
        self.busy_until = max(self.busy_until, now) + (size + _OVERHEAD) * 8 / (settings.bandwidth * 1000)
        if self._loses(settings):
            return None
        chance = self.random.random
        self.last_arrival = max(
            self.busy_until + (settings.delay + settings.jitter * chance()) / 1000, self.last_arrival
        )
        return self.last_arrival + (_LONGEST_HOLD * chance() if chance() < settings.reordering else 0)

    def _loses(self, settings: LinkSettings) -> bool:
        """True if the next packet is lost. A two-state model makes bursts, and still loses the fraction `loss`."""
        chance = settings.loss
        if settings.burst > 1 and settings.loss < 1:
            ending = min(1 / settings.burst, 1 - settings.loss)
            chance = 1 - ending if self.is_losing and settings.loss else ending * settings.loss / (1 - settings.loss)
        self.is_losing = self.random.random() < chance
        return self.is_losing


@dataclass
class SimulatedLink:
    """The link from one peer to another, in one direction."""

    seed: str
    settings: LinkSettings = field(default_factory=LinkSettings)

    def __post_init__(self) -> None:
        self._hops = [_Hop(Random(f"{self.seed} {hop}")) for hop in range(2)]
        self._in_transit: list[tuple[float, int, bytes]] = []
        self._numbers = count()

    def send(self, data: bytes, now: float) -> float | None:
        """Sends a packet. Returns the time at which it will arrive, or None if it is lost or damaged."""
        settings, chance, at = self.settings, self._hops[0].random.random, now
        if settings.cut:
            return None
        for hop in self._hops[: 1 + settings.relayed]:
            if (onward := hop.carry(settings, len(data), at)) is None:
                return None
            at = onward
        if is_damaged := chance() < settings.corruption:
            data = (int.from_bytes(data) ^ 1 << int(chance() * 8 * len(data))).to_bytes(len(data))
        heapq.heappush(self._in_transit, (at, next(self._numbers), data))
        if chance() < settings.duplication:
            heapq.heappush(self._in_transit, (at + _LONGEST_HOLD * chance(), next(self._numbers), data))
        return None if is_damaged else at

    def arrivals(self, until: float) -> Iterator[tuple[bytes, float]]:
        while self._in_transit and self._in_transit[0][0] <= until:
            at, _, data = heapq.heappop(self._in_transit)
            yield data, at
