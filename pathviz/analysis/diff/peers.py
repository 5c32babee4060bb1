"""Which of several peers is the odd one out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pathviz.analysis.diff.divergence import SAME_MOMENT, Divergence
from pathviz.timeline.timeline import Timeline


class Split(NamedTuple):
    time: float
    camps: list[list[int]]  # those of one camp still agree; the largest is first

    @property
    def odd(self) -> list[int]:
        """None are, unless one camp is larger than any other."""
        has_majority = len(self.camps[0]) > len(self.camps[1])
        return sorted(peer for camp in self.camps[1:] for peer in camp) if has_majority else []


def split_of(timelines: Sequence[Timeline], firsts: Mapping[tuple[int, int], Divergence | None]) -> Split | None:
    """At the first divergence that three or more were there to see. `firsts` has each pair, the lower first."""
    times = {pair: one.time for pair, one in firsts.items() if one is not None and not one.is_of_extent}
    for time in sorted(times.values()):
        camps: list[list[int]] = []
        witnesses = [i for i, one in enumerate(timelines) if one.start - SAME_MOMENT <= time <= one.end + SAME_MOMENT]
        for peer in witnesses:
            agreeing = (camp for camp in camps if all(times.get((mate, peer), time + 1) > time for mate in camp))
            if (camp := next(agreeing, None)) is None:
                camps.append(camp := [])
            camp.append(peer)
        if len(witnesses) > 2 and len(camps) > 1:
            return Split(time, sorted(camps, key=len, reverse=True))
    return None
