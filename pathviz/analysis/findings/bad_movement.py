"""Stores the findings of bad movement: of units that do get along, but lose time for no good reason.

A unit in a jam is also slow, and also stops and starts. So bad movement is listed only where no other fault of the unit
explains it, even if that fault is found later. The reverse never happens: bad movement changes no other finding.

A *spell* is one unit's loss from one moment on. A finding is made of spells, so that one unit can be taken out again.
"""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pathviz import limits
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS, JAMS, Finding

_MERGE_SECONDS = 30  # reports that are further apart are separate findings
_MERGE_RADII, _FLOOR_RADII = 14, 4  # how far apart two reports of one place may be: on the level, and in height
_MARGIN_SECONDS = 10  # before and after a fault, in which it still explains bad movement
_MUCH_WORSE = 1.5  # times the loss of the spell that a finding tells of, for it to tell of another instead
_EXPLAINS = {  # the kinds of bad movement that each kind of fault explains
    **dict.fromkeys((*JAMS, "unreachable"), BAD_MOVEMENT_KINDS),
    "oscillation": ("tailgating", "stop_and_go", "costly_route"),  # a unit that shuffles in a queue still queues
    "detour": ("costly_route",),
    "gave_up": ("stopped_short", "not_surrounding"),
}


class _Spell(NamedTuple):
    seconds: float
    report: Finding  # the latest that told of it, with the place and the moment of the first


@dataclass(eq=False)
class _Entry:
    finding: Finding
    key: Hashable
    latest: Finding  # its latest report
    spells: dict[int, dict[float, _Spell]] = field(default_factory=dict)  # by unit, and then by their starts
    worst: tuple[int, float] | None = None  # the unit and start of the spell whose report gives the text and the place

    def add(self, unit: int, spell: _Spell) -> None:
        report, old = spell.report, self.finding
        units = old.units if unit in self.spells else (*old.units, unit)
        own = self.spells.setdefault(unit, {})
        seconds, first = own.get(report.time) or (0, report)
        harm, shown = old.harm + spell.seconds - seconds, old
        report = replace(report, at=first.at, height=first.height, noticed=first.noticed)
        own[report.time] = _Spell(spell.seconds, report)
        is_worst = self.worst in (None, (unit, report.time)) or spell.seconds > _MUCH_WORSE * self._worst_seconds
        if unit == report.units[0] and is_worst:
            self.worst, shown = (unit, report.time), report
            units = units if units[0] == unit else tuple(dict.fromkeys((unit, *units)))
        time, end = min(old.time, report.time), max(old.end, report.end)
        self.finding = replace(shown, units=units, harm=harm, time=time, end=end, number=old.number)

    @property
    def _worst_seconds(self) -> float:
        return 0 if self.worst is None else self.spells[self.worst[0]][self.worst[1]].seconds

    def without(self, gone: set[tuple[int, float]]) -> "_Entry | None":
        """Returns a copy without some spells, and without the reports whose texts are about them."""
        spells = [(unit, spell) for unit, own in self.spells.items() for spell in own.values()]
        kept = [
            (unit, spell)
            for unit, spell in spells
            if gone.isdisjoint((one, spell.report.time) for one in (unit, spell.report.units[0]))
        ]
        if not kept:
            return None
        entry = _Entry(replace(kept[0][1].report, units=(), number=self.finding.number), self.key, self.latest)
        for unit, spell in kept:
            entry.add(unit, spell)
        return entry


class BadMovementStore:
    """The part of a `FindingStore` that holds bad movement. One thread reports while others read `findings`."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers, self.is_full = numbers, False
        self._entries: dict[int, _Entry] = {}
        self._recent: list[int] = []  # the numbers of those that may still change
        self._faults: dict[int, dict[str, tuple[float, float]]] = {}  # when each unit's last fault of each kind lasted

    @property
    def findings(self) -> list[Finding]:
        return [entry.finding for entry in list(self._entries.values())]

    def report(self, new: Finding, lost: Mapping[int, float], key: Hashable, radius: float) -> None:
        """Adds a report, whose `end` is the present. `radius` is that of its first unit."""
        units = [unit for unit in new.units if not self._is_explained(unit, new)]
        if units[:1] != [new.units[0]]:  # its text is about that unit
            return
        self._recent = [
            one for one in self._recent if self._entries[one].finding.end >= new.end - limits.FINDING_MEMORY
        ]
        recent = [self._entries[one] for one in self._recent if self._entries[one].finding.kind == new.kind]
        entry = next((one for one in recent if any(new.time in one.spells.get(unit, ()) for unit in units)), None)
        entry = entry or next((one for one in recent if _is_same_fault(one, new, key, radius)), None)
        if entry is None and len(self._entries) >= limits.FINDINGS:
            self.is_full = True
            return
        entry = entry or _Entry(replace(new, units=(), number=next(self._numbers)), key, new)
        entry.latest = new
        for unit in units:
            entry.add(unit, _Spell(lost.get(unit, 0), new))
        if entry.finding.number not in self._entries:
            self._recent.append(entry.finding.number)
            self._entries[entry.finding.number] = entry

    def note_fault(self, fault: Finding, now: float) -> None:
        """Notes a report of any other kind, and takes out the bad movement that it explains."""
        if fault.kind not in _EXPLAINS:
            return
        for unit in fault.units:
            faults = self._faults.setdefault(unit, {})
            start, end = faults.get(fault.kind, (fault.time, now))
            faults[fault.kind] = (min(start, fault.time) if end >= fault.time - _MARGIN_SECONDS else fault.time), now
        for number in [*self._recent]:
            spells = self._entries[number].spells
            gone = {
                (unit, start)
                for unit in spells.keys() & fault.units
                for start, spell in spells[unit].items()
                if self._is_explained(unit, spell.report)
            }
            if gone and (rest := self._entries[number].without(gone)):
                self._entries[number] = rest
            elif gone:
                self._recent.remove(number)
                del self._entries[number]

    def _is_explained(self, unit: int, report: Finding) -> bool:
        """True if the unit had a fault that explains a report, for at least half of the report's time."""
        for kind, (start, end) in self._faults.get(unit, {}).items():
            margin = 0 if kind == "oscillation" else _MARGIN_SECONDS  # a unit may fidget once it has arrived
            shared = min(end + margin, report.end) - max(start - margin, report.time)
            if report.kind in _EXPLAINS[kind] and shared >= (report.end - report.time) / 2:
                return True
        return False


def _is_same_fault(entry: _Entry, new: Finding, key: Hashable, radius: float) -> bool:
    if entry.finding.end < new.time - _MERGE_SECONDS:
        return False
    is_near = any(
        math.dist(old.at, new.at) <= _MERGE_RADII * radius and not abs(old.height - new.height) > _FLOOR_RADII * radius
        for old in (entry.finding, entry.latest)
    )
    return is_near or (key is not None and key == entry.key) or not entry.spells.keys().isdisjoint(new.units)
