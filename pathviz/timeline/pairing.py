"""Matches the units of two timelines, so that they can be compared."""

from collections import Counter

import numpy as np

from pathviz.records import NONE, Array
from pathviz.timeline.timeline import Timeline


class Pairing:
    """Translates between the roster indexes of two timelines, "ours" and "theirs". Units match if their engines gave
    them the same id.

    If an id is reused, its second use matches the second use, and so on. Not thread-safe.
    """

    def __init__(self, ours: Timeline, theirs: Timeline) -> None:
        self._rosters, self._sizes = (ours.roster, theirs.roster), (0, 0)
        self._to_theirs = self._to_ours = np.array([NONE])
        self._matched: dict[int, int] = {}

    def theirs(self, ids: Array | int) -> Array:
        """Returns their index for each of our units. An unmatched unit gives NONE, and so does NONE itself."""
        self._refresh()
        return np.asarray(self._to_theirs[ids])

    def ours(self, ids: Array | int) -> Array:
        self._refresh()
        return np.asarray(self._to_ours[ids])

    def match(self, ours: Array, theirs: Array) -> None:
        """Matches by id the units that are on the map at the same time, even if one timeline missed an earlier use."""
        present = {self._rosters[1][unit].name: unit for unit in theirs.tolist()}
        self._matched |= {
            unit: present[name] for unit in ours.tolist() if (name := self._rosters[0][unit].name) in present
        }
        self._sizes = (0, 0)

    def _refresh(self) -> None:
        if self._sizes != (sizes := (len(self._rosters[0]), len(self._rosters[1]))):
            self._sizes = sizes
            ours, theirs = (
                _indexes_by_name_and_use([info.name for info in roster[:size]])
                for roster, size in zip(self._rosters, sizes, strict=True)
            )
            self._to_theirs = np.array([*(theirs.get(key, NONE) for key in ours), NONE])
            self._to_ours = np.array([*(ours.get(key, NONE) for key in theirs), NONE])
            for unit, their_unit in self._matched.items():
                self._to_theirs[unit], self._to_ours[their_unit] = their_unit, unit


def _indexes_by_name_and_use(names: list[str]) -> dict[tuple[str, int], int]:
    uses, numbers = Counter[str](), {}
    for number, name in enumerate(names):
        uses[name] += 1
        numbers[name, uses[name]] = number
    return numbers
