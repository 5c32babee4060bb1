"""Stores the findings, and merges the many reports of one fault into one finding."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from pathviz import limits
from pathviz.analysis.findings.bad_movement import BadMovementStore
from pathviz.analysis.findings.given_up import with_given_up
from pathviz.analysis.findings.widespread import Condition
from pathviz.analysis.stages.merging import is_one_fault, says_more
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.jam_states import JamState
from pathviz.timeline.timeline import Timeline

# Reports further apart than this, in seconds, are separate faults. Jams get longer, as they may loosen and lock again.
_MERGE_SECONDS, _JAM_MERGE_SECONDS = 5, 30
_MERGE_RADII = 14  # radii within which two reports are of the same place
_WHOLE_RUN_RADII = 28  # the same, for the key WHOLE_RUN
_FLOOR_RADII = 4  # radii of height beyond which two reports are on different floors
WHOLE_RUN = object()  # the key of reports that are one finding if they are of one place, however far apart in time
# Jam states are kept up to this size, counted in edges, which is about 50 MB. After that only those are kept that a
# finding's own text describes.
_MOST_STATE_SIZE, _STATE_SIZE = 4_000_000, 70
_SYMPTOMS = ("oscillation", "detour")  # a unit in a jam gets no separate finding of these kinds


class _Reason(NamedTuple):
    text: str
    units: tuple[int, ...]
    since: float
    until: float


@dataclass(eq=False)
class _StoredFinding:
    finding: Finding
    units: set[int]
    latest_at: tuple[float, float]  # the position of the latest report
    key: Hashable
    condition: Condition | None  # it is listed only while this holds
    lag_needed: float = 0  # the most that any of its reports needs
    counted_until: dict[int, float] = field(default_factory=dict)  # the harm has each unit's loss up to this time
    states: list[JamState] = field(default_factory=list)

    def add_losses(self, lost_since: Mapping[int, float], now: float) -> None:
        """Adds the time that units have lost up to now, leaving out what is already counted."""
        lost, counted_until = 0.0, self.counted_until
        for unit, since in lost_since.items():
            if unit in self.units and (seconds := now - max(since, counted_until.get(unit, since))) > 0:
                lost, counted_until[unit] = lost + seconds, now
        if lost:
            self.finding = replace(self.finding, harm=self.finding.harm + lost)


class FindingStore:
    """The findings of one run. One thread reports while others read `findings`."""

    def __init__(self, timeline: Timeline, rules: Rules, assumed_in: Callable[[Finding], tuple[str, ...]]) -> None:
        self._timeline, self._rules, self._assumed_in = timeline, rules, assumed_in
        self._entries: dict[int, _StoredFinding] = {}
        self._recent: list[_StoredFinding] = []  # the entries that a new report may still be merged into
        self._numbers = count()
        self.suppressed: set[tuple[str, int]] = set()  # kinds and units
        self._deadlocked: dict[int, float] = {}  # when each unit was last in a deadlock that is suppressed
        self.update_lag = 0.0  # the seconds by which the game's positions may be behind their frames
        self._reasons: dict[int, _Reason] = {}  # by unit
        self.failures: dict[int, list[float]] = {}  # the times at which each unit's engine said that it had failed
        self._state_size = 0
        self._is_full, self._bad_movement = False, BadMovementStore(self._numbers)
        self.diagnose: Callable[[Finding], Finding] = lambda finding: finding  # adds the stage and the mistake

    @property
    def findings(self) -> list[Finding]:
        """The findings in order of time."""
        entries = [entry for entry in list(self._entries.values()) if entry.condition is None or entry.condition.holds]
        findings = [entry.finding for entry in entries if entry.lag_needed > self.update_lag]
        findings = with_given_up(findings, self.failures) + self._bad_movement.findings
        return sorted(findings, key=lambda one: (one.time, one.number))

    @property
    def is_full(self) -> bool:
        """True if a finding was left out, because there are too many."""
        return self._is_full or self._bad_movement.is_full

    def report(
        self,
        new: Finding,
        now: float,
        key: Hashable = None,
        lost_since: Mapping[int, float] | None = None,
        condition: Condition | None = None,
        lag_needed: float = math.inf,
    ) -> None:
        """Adds a report, as a new finding or merged into an earlier one.

        Reports of one kind are merged if they are close in time, and are near each other, share a unit or have the same
        `key`.

        `lost_since` has the time from which each unit has been losing time, up to now. No second is counted twice, so a
        detector may repeat its report. By default that is the finding's `time`, unless the report has its own `harm`.

        A report with a `condition` is listed only while that holds, and is merged only with others of that condition.
        A finding is no longer listed once `update_lag` is as long as the `lag_needed` of each of its reports.
        """
        self._bad_movement.note_fault(new, now)  # even if it is suppressed, or its symptoms would replace it
        if lost_since is None:
            lost_since = {} if new.harm or new.search != NONE else dict.fromkeys(new.units, new.time)
        if not (units := self.unsuppressed_units(new)) and new.kind == "deadlock":
            self._suppress_stuck(new, now)
        if new.units:
            is_suppressed = not units
        else:
            is_suppressed = any(
                not rule.types and rule.covers(new.kind, new.at, self._timeline.space)
                for rule in self._rules.suppressions
            )
        new = replace(new, units=units, noticed=now, end=now, described=now)
        if is_suppressed or (new.kind == "stuck" and self._is_in_suppressed_deadlock(new)):
            return
        if not (new.is_widespread or key is WHOLE_RUN):  # those are not of the latest frame, which a diagnosis reads
            new = self.diagnose(new)
        self._recent = [entry for entry in self._recent if entry.key is WHOLE_RUN or _is_recent(entry.finding, now)]
        if new.kind in _SYMPTOMS and any(self._explains(entry, new) for entry in self._recent):
            return
        same = [
            entry for entry in self._recent if entry.condition is condition and self._is_same_fault(entry, new, key)
        ]
        if not same and len(self._entries) >= limits.FINDINGS:
            self._is_full = True
            return
        if not same:
            first = replace(new, number=next(self._numbers), harm=0, assumed=self._assumed_in(new))
            same = [_StoredFinding(first, set(units), new.at, key, condition)]
            self._recent += same
            self._entries[same[0].finding.number] = same[0]
        for other in [new, *(entry.finding for entry in same[1:])]:
            _merge(same[0], other)
        for entry in same[1:]:
            same[0].counted_until |= entry.counted_until
        self._keep_states(same, new)
        same[0].latest_at, same[0].lag_needed = new.at, max(lag_needed, *(entry.lag_needed for entry in same))
        same[0].add_losses(lost_since, now)
        self._add_reason_to(same[0], now)
        symptoms = [entry for entry in self._recent if entry.finding.kind in _SYMPTOMS]
        self._drop(same[1:] + [entry for entry in symptoms if self._explains(same[0], entry.finding)])

    def _keep_states(self, same: list[_StoredFinding], new: Finding) -> None:
        """Gives the first of the entries the jam states of them all, and that of a new report."""
        entry = same[0]
        if len(same) > 1:
            entry.states = sorted((state for one in same for state in one.states), key=lambda state: state.time)
        for state in new.states:
            self._state_size += _STATE_SIZE + len(state.edges)
            if self._state_size <= _MOST_STATE_SIZE or entry.finding.described == state.time:
                is_deadlock = state.is_deadlock and new.blamed == state.culprits  # a diagnosis may blame another
                entry.states.append(replace(state, text=new.text, culprits=new.culprits, is_deadlock=is_deadlock))
        if entry.finding.states is not entry.states:
            entry.finding = replace(entry.finding, states=entry.states)

    def report_bad_movement(self, new: Finding, now: float, lost: Mapping[int, float], key: Hashable = None) -> None:
        """Adds a report of one of the `BAD_MOVEMENT_KINDS`. `lost` has the seconds that each unit lost since it began.

        A later report with the same `time` replaces its text and its losses. Reports are merged as in `report`, and a
        finding has the text and the place of the report whose first unit lost most.
        """
        if units := self.unsuppressed_units(new):
            new = replace(new, units=units, noticed=now, end=now, harm=0, assumed=self._assumed_in(new))
            self._bad_movement.report(new, lost, key, self._timeline.roster[units[0]].radius)

    def add_reason(self, fault: Finding, reason: str, now: float) -> None:
        """Folds a report of bad movement into any stuck or gave_up that it causes, whether that is found now or later.

        That finding keeps its kind, so that an expectation which names the kind still fails. It gains the report's
        units, and `reason` in its text. Call this before `report_bad_movement`, which then lists nothing.
        """
        self._reasons |= dict.fromkeys(fault.units, _Reason(reason, fault.units, fault.time, now))
        for entry in self._recent:
            self._add_reason_to(entry, now)

    def _add_reason_to(self, entry: _StoredFinding, now: float) -> None:
        old = entry.finding
        if old.kind not in ("stuck", "gave_up") or not (shared := self._reasons.keys() & entry.units):
            return
        reason = max((self._reasons[unit] for unit in shared), key=lambda one: one.until)
        is_same_halt = reason.since - _MERGE_SECONDS <= old.time <= reason.until
        if is_same_halt and not old.mistake and 2 * len(shared) >= len(entry.units):
            units = tuple(dict.fromkeys(old.units + self.unsuppressed_units(replace(old, units=reason.units))))
            text = old.text if reason.text in old.text else f"{old.text}; {reason.text}"
            entry.units, entry.finding = {*units}, replace(old, text=text, units=units, end=max(old.end, reason.until))
            self._bad_movement.note_fault(entry.finding, now)

    def names(self, unit: int, kinds: tuple[str, ...], since: float) -> bool:
        """True if a finding of one of these kinds names this unit, and was still seen at or after a time."""
        return any(unit in one.units and one.finding.kind in kinds and one.finding.end >= since for one in self._recent)

    def prolong(self, kind: str, units: set[int], now: float, lost_since: Mapping[int, float]) -> None:
        """Notes that the findings of one kind which name any of these units are still seen."""
        for entry in self._recent:
            if (
                entry.finding.kind == kind
                and not entry.units.isdisjoint(units)
                and entry.finding.end >= now - _MERGE_SECONDS
            ):
                entry.finding = replace(entry.finding, end=now)
                entry.add_losses(lost_since, now)

    def _drop(self, entries: list[_StoredFinding]) -> None:
        for entry in entries:
            self._recent.remove(entry)
            del self._entries[entry.finding.number]

    def _suppress_stuck(self, deadlock: Finding, now: float) -> None:
        """Suppresses "stuck" for the units of a suppressed deadlock, whether it is reported earlier or later."""
        self._deadlocked |= dict.fromkeys(deadlock.units, now)
        stuck = [entry for entry in self._recent if entry.finding.kind == "stuck"]
        self._drop([entry for entry in stuck if self._is_in_suppressed_deadlock(entry.finding)])

    def _is_in_suppressed_deadlock(self, stuck: Finding) -> bool:
        return any(abs(self._deadlocked.get(unit, math.inf) - stuck.end) <= _JAM_MERGE_SECONDS for unit in stuck.units)

    def _is_same_fault(self, entry: _StoredFinding, new: Finding, key: Hashable) -> bool:
        old = entry.finding
        if new.search != NONE:
            return old.kind == new.kind
        if old.is_widespread or new.is_widespread:
            return old.is_widespread and new.is_widespread
        if (is_same := is_one_fault(old, new)) is not None:
            return is_same
        if WHOLE_RUN in (key, entry.key):
            reach = _WHOLE_RUN_RADII * self._timeline.roster[new.units[0]].radius
            is_same_visit = old.end >= new.time - _MERGE_SECONDS and not entry.units.isdisjoint(new.units)
            return key is entry.key and (is_same_visit or math.dist(old.at, new.at) <= reach)
        longest_gap = _JAM_MERGE_SECONDS if new.kind in (*JAMS, "gave_up", "unreachable") else _MERGE_SECONDS
        if (old.kind != new.kind and not (old.kind in JAMS and new.kind in JAMS)) or old.end < new.time - longest_gap:
            return False
        radius = self._timeline.roster[new.units[0]].radius
        radii_apart = min(math.dist(entry.latest_at, new.at), math.dist(old.at, new.at)) / radius
        is_later_jam = new.kind in JAMS and new.time >= old.end and new.culprits[-1] not in old.culprits
        if is_later_jam and radii_apart > _MERGE_RADII:
            return False  # the same units got free, and met another jam further on
        is_near = radii_apart <= _MERGE_RADII * (2 if new.kind in JAMS else 1)
        is_near &= not abs(old.height - new.height) > _FLOOR_RADII * radius
        return is_near or (key is not None and key == entry.key) or not entry.units.isdisjoint(new.units)

    @staticmethod
    def _explains(entry: _StoredFinding, symptom: Finding) -> bool:
        """True if the entry is a jam that explains this oscillation or detour."""
        if symptom.mistake:
            return False
        jam = entry.finding
        is_same_time = jam.time - _JAM_MERGE_SECONDS <= symptom.end and symptom.time <= jam.end + _JAM_MERGE_SECONDS
        return jam.kind in JAMS and is_same_time and len(jam.units) > 1 and not entry.units.isdisjoint(symptom.units)

    def unsuppressed_units(self, new: Finding) -> tuple[int, ...]:
        units, roster = new.units, self._timeline.roster
        for rule in self._rules.suppressions:
            if rule.covers(new.kind, new.at, self._timeline.space):
                units = tuple(unit for unit in units if rule.types and roster[unit].type not in rule.types)
        units = () if new.kind == "overlap" and len(units) < 2 else units
        self.suppressed |= {(new.kind, unit) for unit in {*new.units} - {*units}}
        return units


def _is_recent(finding: Finding, now: float) -> bool:
    is_for_whole_run = finding.search != NONE or bool(finding.mistake) or finding.is_widespread
    return is_for_whole_run or finding.end >= now - limits.FINDING_MEMORY


def _merge(entry: _StoredFinding, other: Finding) -> None:
    """Merges a finding into an entry. Its kind and cause stay, unless it turns out to be a deadlock or a mistake."""
    old = entry.finding
    is_better = says_more(other, old) or ((old.kind, other.kind) == JAMS and not old.mistake)
    primary, secondary = (other, old) if is_better else (old, other)
    have_units_changed = primary is other or not entry.units.issuperset(other.units)
    is_deeper = secondary.depth > primary.depth and secondary.mistake == primary.mistake
    described = secondary if is_deeper or old.is_widespread else primary
    entry.units.update(other.units)
    entry.finding = replace(
        primary,
        text=described.text,
        blamed=described.culprits,
        described=described.described,
        stage=primary.stage or (secondary.stage if primary.mistake else ""),
        depth=max(old.depth, other.depth),
        units=tuple(dict.fromkeys(primary.units + secondary.units)) if have_units_changed else old.units,
        time=min(old.time, other.time),
        noticed=min(old.noticed, other.noticed),
        end=max(old.end, other.end),
        number=old.number,
        harm=old.harm + other.harm,
        assumed=() if primary.mistake else old.assumed,  # a mistake rests on what was logged
    )
