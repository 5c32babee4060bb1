"""The buildings that stand at one moment, kept so that building one more does not copy the rest.

Every version of the buildings is a position in one shared list of changes:

    changes    build a   build b   demolish a   build c
    versions   {a}       {a, b}    {b}          {b, c}

So a run with thousands of builds takes memory in proportion to them, and two versions are compared by reading only the
changes between them.
"""

import math
import threading
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from itertools import product
from typing import Any, NamedTuple

from pathviz.world.rect import Rect

Teams = frozenset[str]
_CELL = 4  # tiles to a side of a cell of the index
_MOST_CELLS = 256  # a building that covers more is listed apart, and is a candidate for every area
_SPARE_CHANGES = 64
_lock = threading.Lock()  # two threads may build on the same version


class _BuildingChange(NamedTuple):
    name: str
    rect: Rect | None  # None for a demolition
    teams: Teams  # those that may pass, if it is a gate


class _ChangeLog:
    """A list of changes that only grows, with indexes into it."""

    def __init__(self) -> None:
        self.changes: list[_BuildingChange] = []
        self.by_name: defaultdict[str, list[int]] = defaultdict(list)
        self.by_cell: defaultdict[tuple[int, int], list[tuple[str, Rect]]] = defaultdict(list)  # standing or not
        self.large: list[tuple[str, Rect]] = []
        self.are_whole_tiles = True  # every building that there has been
        self._indexed: set[tuple[str, Rect]] = set()
        self.last_listed: tuple[int, dict[str, Rect]] = (0, {})  # the window lists one version in every frame

    def add(self, change: _BuildingChange) -> None:
        number = len(self.changes)
        self.changes.append(change)
        self.by_name[change.name].append(number)
        if change.rect is None or (change.name, change.rect) in self._indexed:
            return
        self._indexed.add((change.name, change.rect))
        self.are_whole_tiles &= change.rect.is_whole_tiles
        if (cells := _cells_under(change.rect)) is None:
            self.large.append((change.name, change.rect))
        for cell in cells or ():
            self.by_cell[cell].append((change.name, change.rect))


def _cells_under(rect: Rect) -> list[tuple[int, int]] | None:
    """Returns the cells of an index that a rectangle touches, or None if there are too many to list."""
    if not math.isfinite(sum(rect)):
        return None
    left, right = int(rect.x // _CELL), int((rect.x + rect.width) // _CELL)
    top, bottom = int(rect.y // _CELL), int((rect.y + rect.height) // _CELL)
    if (right - left + 1) * (bottom - top + 1) > _MOST_CELLS:
        return None
    return list(product(range(left, right + 1), range(top, bottom + 1)))


class Buildings(Mapping[str, Rect]):
    """An immutable mapping from the names of buildings to their rectangles, in the order in which they were built.

    In a trace, a rectangle may be a `BuildingOutline`.
    """

    __slots__ = ("_count", "_gate_counts", "_history", "_size")

    def __init__(self, history: _ChangeLog, count: int, size: int, gate_counts: Counter[Teams]) -> None:
        self._history, self._count = history, count  # this version is the first `count` changes
        self._size, self._gate_counts = size, gate_counts

    @staticmethod
    def of(rects: Mapping[str, Rect], gates: Mapping[str, Teams]) -> "Buildings":
        if isinstance(rects, Buildings):
            are_its_gates = gates.buildings is rects if isinstance(gates, Gates) else not (gates or rects.gates)
            if are_its_gates:
                return rects
        return _in_new_history(rects, gates)

    def __getitem__(self, name: str) -> Rect:
        if (rect := self._latest(name).rect) is None:
            raise KeyError(name)
        return rect

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed())

    def items(self) -> ItemsView[str, Rect]:
        return self._listed().items()

    def values(self) -> ValuesView[Rect]:
        return self._listed().values()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._listed(),)

    @property
    def gates(self) -> "Gates":
        return Gates(self)

    def changed(self, name: str, rect: Rect | None, teams: Teams = frozenset()) -> "Buildings":
        """Returns the version in which this building stands at `rect`. With None, it is demolished."""
        change, old = _BuildingChange(name, rect, teams), self._latest(name)
        if change == old:
            return self
        size, gate_counts = self._size + (rect is not None) - (old.rect is not None), self._gate_counts
        if teams != old.teams:
            gate_counts = gate_counts + Counter(filter(None, [teams])) - Counter([old.teams])
        with _lock:
            # A history that is mostly demolished buildings is left behind, so that listing them stays quick.
            is_last = self._count == len(self._history.changes) and self._count < 2 * self._size + _SPARE_CHANGES
            history = self._history if is_last else _in_new_history(self, self.gates)._history
            history.add(change)
            return Buildings(history, len(history.changes), size, gate_counts)

    def _latest(self, name: str) -> _BuildingChange:
        numbers = self._history.by_name.get(name, ())
        earlier = bisect_left(numbers, self._count)
        return self._history.changes[numbers[earlier - 1]] if earlier else _BuildingChange(name, None, frozenset())

    def _listed(self) -> dict[str, Rect]:
        count, rects = self._history.last_listed
        if count != self._count:
            count, rects = (count, dict(rects)) if count < self._count else (0, {})
            for name, rect, _ in self._history.changes[count : self._count]:
                rects.pop(name, None)
                if rect is not None:
                    rects[name] = rect
            self._history.last_listed = self._count, rects
        return rects


class Gates(Mapping[str, Teams]):
    """The buildings that some teams may pass, with those teams."""

    __slots__ = ("buildings",)

    def __init__(self, buildings: Buildings) -> None:
        self.buildings = buildings

    def __getitem__(self, name: str) -> Teams:
        if not (teams := self.buildings._latest(name).teams):
            raise KeyError(name)
        return teams

    def __len__(self) -> int:
        return self.buildings._gate_counts.total()

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.buildings if name in self) if len(self) else iter(())

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _in_new_history(rects: Mapping[str, Rect], gates: Mapping[str, Teams]) -> Buildings:
    history = _ChangeLog()
    for name, rect in rects.items():
        history.add(_BuildingChange(name, rect, gates.get(name, frozenset())))
    gate_counts = Counter(change.teams for change in history.changes if change.teams)
    return Buildings(history, len(rects), len(rects), gate_counts)


def gates_among(buildings: Mapping[str, Rect]) -> Mapping[str, Teams]:
    """Returns the gates of a frame's buildings, where there is no `Ground` to ask."""
    return buildings.gates if isinstance(buildings, Buildings) else {}


def off_tile_buildings(buildings: Mapping[str, Rect]) -> dict[str, Rect]:
    """Returns the buildings that do not cover whole tiles, so that `Ground.blocked` has them too large."""
    if isinstance(buildings, Buildings) and buildings._history.are_whole_tiles:
        return {}
    return {name: rect for name, rect in buildings.items() if not rect.is_whole_tiles}


def kinds_of_gate(gates: Mapping[str, Teams]) -> set[Teams]:
    """Returns the different lists of teams that gates let pass."""
    return set(gates.buildings._gate_counts if isinstance(gates, Gates) else gates.values())


def buildings_touching(buildings: Mapping[str, Rect], area: Rect) -> dict[str, Rect]:
    """Returns the buildings that overlap an area or share an edge with it."""
    if not isinstance(buildings, Buildings) or (cells := _cells_under(area)) is None:
        return {name: rect for name, rect in buildings.items() if rect.touches(area)}
    history = buildings._history
    near = [one for cell in cells for one in history.by_cell.get(cell, ())] + history.large
    return {name: rect for name, rect in near if rect.touches(area) and buildings.get(name) == rect}


def are_versions(one: Mapping[str, Rect], other: Mapping[str, Rect]) -> bool:
    """True if the two can be compared without reading all of their buildings."""
    if isinstance(one, Buildings) and isinstance(other, Buildings):
        return one._history is other._history
    return one is other


def changed_buildings(
    before: Mapping[str, Rect],
    after: Mapping[str, Rect],
    gates_before: Mapping[str, Teams],
    gates_after: Mapping[str, Teams],
) -> list[str]:
    """Returns the names of the buildings that were built, demolished, moved or opened to other teams."""
    if isinstance(before, Buildings) and isinstance(after, Buildings) and are_versions(before, after):
        first, last = sorted((before._count, after._count))
        names = [change.name for change in after._history.changes[first:last]]
    else:
        names = [] if before is after and gates_before == gates_after else [*after, *before]
    return [
        name
        for name in dict.fromkeys(names)
        if before.get(name) != after.get(name) or gates_before.get(name) != gates_after.get(name)
    ]
