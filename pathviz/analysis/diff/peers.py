"""Finds which of three or more peers disagrees with the majority."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pathviz.analysis.diff.divergence import SAME_MOMENT, Divergence
from pathviz.timeline.timeline import Timeline


class Split(NamedTuple):
    time: float
    camps: list[list[int]]  # groups of peers that still agree, largest first

    @property
    def odd(self) -> list[int]:
        """The peers outside the largest group. It is empty if two groups tie for largest."""
        has_majority = len(self.camps[0]) > len(self.camps[1])
        return sorted(peer for group in self.camps[1:] for peer in group) if has_majority else []


def split_of(timelines: Sequence[Timeline], firsts: Mapping[tuple[int, int], Divergence | None]) -> Split | None:
    """Groups the peers at the first divergence that three or more of them recorded.

    `firsts` has the first divergence of each pair of peers, with the lower index first.
    """
    times = {pair: one.time for pair, one in firsts.items() if one is not None and not one.is_only_in_duration}
    for time in sorted(times.values()):
        camps: list[list[int]] = []
        present = [i for i, one in enumerate(timelines) if one.start - SAME_MOMENT <= time <= one.end + SAME_MOMENT]
        for peer in present:
            agreeing = (group for group in camps if all(times.get((other, peer), time + 1) > time for other in group))
            if (group := next(agreeing, None)) is None:
                camps.append(group := [])
            group.append(peer)
        if len(present) > 2 and len(camps) > 1:
            return Split(time, sorted(camps, key=len, reverse=True))
    return None
