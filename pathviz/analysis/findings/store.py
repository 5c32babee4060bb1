"""Keeping findings. Reports of one trouble, from many units and many ticks, become one."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import count

from pathviz import limits
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.timeline import Timeline

_PAUSE, _LONG_PAUSE = 5, 30  # seconds between two reports of one trouble; a jam may shift, and set again
_NEAR = 14  # radii
_SYMPTOMS = ("oscillation", "detour")  # in a jam, they are part of it


@dataclass(eq=False)
class _Entry:
    finding: Finding
    units: set[int]
    latest: tuple[float, float]
    key: Hashable


class FindingStore:
    """One thread reports while others read `findings`."""

    def __init__(self, timeline: Timeline, rules: Rules) -> None:
        self._timeline, self._rules = timeline, rules
        self._entries: dict[int, _Entry] = {}
        self._open: list[_Entry] = []
        self._numbers = count()
        self.suppressed: set[tuple[str, int]] = set()  # kinds and units
        self._deadlocked: dict[int, float] = {}  # when each unit was last in a deadlock that is suppressed
        self.is_full = False

    @property
    def findings(self) -> list[Finding]:
        return sorted((entry.finding for entry in list(self._entries.values())), key=lambda one: (one.time, one.number))

    def report(self, new: Finding, now: float, key: Hashable = None) -> None:
        """Reports with the same key are of one trouble wherever they are, if they are at one time."""
        if not (units := self._unsuppressed(new)) and new.kind == "deadlock":
            self._hush(new, now)
        is_spared = (
            not units
            if new.units
            else any(not r.types and r.covers(new.kind, new.at) for r in self._rules.suppressions)
        )
        new = replace(new, units=units, noticed=now, end=now)
        if is_spared or (new.kind == "stuck" and self._is_hushed(new)):
            return
        self._open = [entry for entry in self._open if _is_remembered(entry.finding, now)]
        if new.kind in _SYMPTOMS and any(self._covers(entry, new) for entry in self._open):
            return
        same = [entry for entry in self._open if self._is_the_same(entry, new, key)]
        if not same and len(self._entries) >= limits.FINDINGS:
            self.is_full = True
            return
        if not same:
            same = [_Entry(replace(new, number=next(self._numbers)), set(units), new.at, key)]
            self._open += same
            self._entries[same[0].finding.number] = same[0]
        for other in [new, *(entry.finding for entry in same[1:])]:
            _absorb(same[0], other)
        same[0].latest = new.at
        symptoms = [one for one in self._open if one.finding.kind in _SYMPTOMS and self._covers(same[0], one.finding)]
        self._drop(same[1:] + symptoms)

    def _drop(self, entries: list[_Entry]) -> None:
        for entry in entries:
            self._open.remove(entry)
            del self._entries[entry.finding.number]

    def _hush(self, deadlock: Finding, now: float) -> None:
        """Its units may be seen to be stuck before, or after, they are seen to be part of it."""
        self._deadlocked |= dict.fromkeys(deadlock.units, now)
        self._drop([one for one in self._open if one.finding.kind == "stuck" and self._is_hushed(one.finding)])

    def _is_hushed(self, stuck: Finding) -> bool:
        return any(abs(self._deadlocked.get(unit, math.inf) - stuck.end) <= _LONG_PAUSE for unit in stuck.units)

    def _is_the_same(self, entry: _Entry, new: Finding, key: Hashable) -> bool:
        old = entry.finding
        if new.search != NONE:
            return old.kind == new.kind
        pause = _LONG_PAUSE if new.kind in (*JAMS, "gave_up") else _PAUSE
        if (old.kind != new.kind and not (old.kind in JAMS and new.kind in JAMS)) or old.end < new.time - pause:
            return False
        reach = _NEAR * (2 if new.kind in JAMS else 1) * self._timeline.roster[new.units[0]].radius
        is_near = min(math.dist(entry.latest, new.at), math.dist(old.at, new.at)) <= reach
        return is_near or (key is not None and key == entry.key) or not entry.units.isdisjoint(new.units)

    @staticmethod
    def _covers(entry: _Entry, symptom: Finding) -> bool:
        jam = entry.finding
        is_then = jam.time - _LONG_PAUSE <= symptom.end and symptom.time <= jam.end + _LONG_PAUSE
        return jam.kind in JAMS and is_then and len(jam.units) > 1 and not entry.units.isdisjoint(symptom.units)

    def _unsuppressed(self, new: Finding) -> tuple[int, ...]:
        units, roster = new.units, self._timeline.roster
        for rule in self._rules.suppressions:
            if rule.covers(new.kind, new.at):
                units = tuple(unit for unit in units if rule.types and roster[unit].type not in rule.types)
        units = () if new.kind == "overlap" and len(units) < 2 else units
        self.suppressed |= {(new.kind, unit) for unit in {*new.units} - {*units}}
        return units


def _is_remembered(finding: Finding, now: float) -> bool:
    return finding.search != NONE or finding.end >= now - limits.FINDING_MEMORY


def _absorb(entry: _Entry, other: Finding) -> None:
    """The first account stands, unless the other shows that a jam is a deadlock."""
    own = entry.finding
    lead, rest = (other, own) if (own.kind, other.kind) == JAMS else (own, other)
    is_news = lead is other or not entry.units.issuperset(other.units)
    entry.units.update(other.units)
    entry.finding = replace(
        lead,
        text=rest.text if rest.depth > lead.depth else lead.text,
        depth=max(own.depth, other.depth),
        units=tuple(dict.fromkeys(lead.units + rest.units)) if is_news else own.units,
        time=min(own.time, other.time),
        noticed=min(own.noticed, other.noticed),
        end=max(own.end, other.end),
        number=own.number,
    )
