"""Checks a scenario's expectations against a run, a frame at a time."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.analysis.expectations.rect_crossings import entry_shares, length_round
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.errors import counted, printable
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Array, Floats, Mask
from pathviz.scenario.commands import Command, Gather, GiveOrder
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline

AT_BUILDING = 0.25
_ROUNDING = 1e-6
_REST_SECONDS = 2.0  # seconds; a unit that has stood for less may only be waiting, or working between two walks
_AT_REST = (State.IDLE, State.HOLDING, State.FAILED)
_SPEED_MARGIN, _DOWNHILL = 1.01, 4.0  # times its speed, at which another engine's unit may have gone round a rectangle
_NOWHERE = np.full((1, 2), np.nan)  # the row that NONE indexes


@dataclass(frozen=True)
class Verdict:
    rule: Expectation
    holds: bool
    figure: float | None
    text: str
    time: float = 0  # when it was broken, if it was
    is_tested: bool = True  # False if the run ended too soon to tell; `holds` is then False too


class JudgedPairs(NamedTuple):
    """What a judge knows about each pair of an expectation and one of its units."""

    rule: Array  # the index of the expectation
    unit: Array
    position: Floats  # NaN while the unit is off the map
    low: Floats  # the corners of the expectation's rectangle
    high: Floats
    entered_at: Floats  # infinite until the unit has been in that


class Judge:
    """Gives a verdict on each expectation of a scenario.

    It keeps a few numbers for each *pair* of an expectation and one of its units, in parallel arrays. So no frame is
    kept, and a frame takes one pass however many expectations there are.
    """

    def __init__(self, scenario: Scenario, timeline: Timeline, rules: Rules | None = None) -> None:
        self._scenario, self._timeline = scenario, timeline
        self._expectations = scenario.expectations
        self._known_units, self._now = 0, 0.0
        limits = [rule.limit if rule.kind == "travel_at_most" else np.inf for rule in self._expectations]
        self._travel_limits = np.array(limits)
        self._exceeded_at = np.full(len(self._expectations), np.inf)  # when a unit first exceeded each limit
        self._rule, self._unit = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._low, self._high, self._position = (np.zeros((0, 2)) for _ in range(3))
        self._entered_at, self._last_moved_at, self._walked, self._trips = (np.zeros(0) for _ in range(4))
        self._is_inside, self._is_loaded = np.zeros(0, bool), np.zeros(0, bool)
        self._last_frame: Frame | None = None
        self._counts_searches = any(rule.kind == "searches_at_most" for rule in self._expectations)
        self._searches_seen, self._search_times = 0, defaultdict[int, list[float]](list)
        needs_detector = any(rule.kind == "no_finding" for rule in self._expectations)
        self._detectors = DetectorRunner(timeline, rules) if needs_detector else None
        self._gathering = [
            (command.time, command.action.units, command.action.task)
            for command in scenario.commands
            if isinstance(command.action, GiveOrder) and isinstance(command.action.task, Gather)
        ]

    @property
    def pairs(self) -> JudgedPairs:
        return JudgedPairs(self._rule, self._unit, self._position, self._low, self._high, self._entered_at)

    def observe(self, frame: Frame) -> None:
        if len(self._timeline.roster) > self._known_units:
            self._add_pairs()
        before, self._now, self._last_frame = self._now, frame.time, frame
        self._count_searches(frame.time)
        if self._detectors is not None:
            self._detectors.observe(frame)
        if not len(self._unit):
            return
        rows = frame.rows_of(self._unit)
        position = np.concatenate([frame.positions, _NOWHERE])[rows]
        step = np.fmax(np.hypot(*(position - self._position).T), 0)  # 0 for NaN
        self._is_inside = np.asarray(((position >= self._low) & (position <= self._high)).all(axis=1))
        self._note_entries(before, position, step)
        self._last_moved_at[(step > 0) | (np.isnan(self._position[:, 0]) & (rows != NONE))] = frame.time
        self._walked += step
        is_too_far = self._walked > self._travel_limits[self._rule] + _ROUNDING
        np.minimum.at(self._exceeded_at, self._rule[is_too_far], frame.time)
        self._position = position
        for index, rule in enumerate(self._expectations if self._gathering else ()):
            if rule.kind == "trips_at_least":
                self._count_trips(frame, rule, np.flatnonzero((self._rule == index) & (rows != NONE)), rows)

    def _note_entries(self, before: float, positions: Floats, steps: Floats) -> None:
        """Notes when each unit first entered its rule's rectangle, which may be between the last frame and this one."""
        lowest, highest = np.minimum(self._position, positions), np.maximum(self._position, positions)
        is_near = ((highest >= self._low) & (lowest <= self._high)).all(axis=1) & (steps > 0)
        pairs = np.flatnonzero(is_near & np.isinf(self._entered_at))
        if len(pairs):
            tick, seconds = 1 / self._scenario.tick_rate, self._now - before
            shares = entry_shares(self._position[pairs], positions[pairs], self._low[pairs], self._high[pairs])
            if seconds > tick + _ROUNDING:
                for row in np.flatnonzero(np.isfinite(shares) & ~self._is_inside[pairs]).tolist():
                    if self._may_have_gone_round(pairs[row], positions[pairs[row]], seconds):
                        shares[row] = np.inf
            pairs, shares = pairs[np.isfinite(shares)], shares[np.isfinite(shares)]
            # It is counted at the end of the tick in which it happened, as if every tick had a frame.
            self._entered_at[pairs] = self._now - np.floor((1 - shares) * seconds / tick + _ROUNDING) * tick
        self._entered_at[self._is_inside & np.isinf(self._entered_at)] = self._now

    def _may_have_gone_round(self, pair: int, end: Floats, seconds: float) -> bool:
        """True if a unit had the time to go round a rectangle that it was to avoid. Its engine skipped some frames."""
        if self._expectations[self._rule[pair]].kind != "avoid":
            return False
        ground, speed = self._scenario.ground, self._timeline.roster[self._unit[pair]].speed
        map_size = ground.width, ground.height
        length = length_round(self._position[pair], end, self._low[pair], self._high[pair], map_size)
        return bool(length <= seconds * speed * _SPEED_MARGIN * (1 if ground.terrain.is_flat else _DOWNHILL))

    def _count_searches(self, time: float) -> None:
        if not self._counts_searches:
            return
        searches = self._timeline.searches
        start, self._searches_seen = self._searches_seen, searches.count_until(time)
        for search in searches.span(start, self._searches_seen):
            self._search_times[search.unit].append(search.time)

    def _add_pairs(self) -> None:
        members: dict[str, list[int]] = {}
        for unit, info in enumerate(self._timeline.roster[self._known_units :], self._known_units):
            members.setdefault(info.group, []).append(unit)
        self._known_units = len(self._timeline.roster)
        pairs = np.array(
            [(i, unit) for i, rule in enumerate(self._expectations) for unit in members.get(rule.group, ())], np.int64
        )
        if not len(pairs):
            return
        rects = np.array([rule.rect for rule in self._expectations])[pairs[:, 0]]

        def appended(column: Array, values: Array | float) -> Array:
            return np.concatenate(
                [column, np.broadcast_to(values, (len(pairs), *column.shape[1:])).astype(column.dtype)]
            )

        self._rule, self._unit = appended(self._rule, pairs[:, 0]), appended(self._unit, pairs[:, 1])
        self._low = appended(self._low, rects[:, :2] - _ROUNDING)
        self._high = appended(self._high, rects[:, :2] + rects[:, 2:] + _ROUNDING)
        self._position, self._entered_at = appended(self._position, np.nan), appended(self._entered_at, np.inf)
        self._last_moved_at = appended(self._last_moved_at, 0)
        self._walked, self._trips = appended(self._walked, 0), appended(self._trips, 0)
        self._is_inside, self._is_loaded = appended(self._is_inside, False), appended(self._is_loaded, False)

    def _count_trips(self, frame: Frame, rule: Expectation, pairs: Array, rows: Array) -> None:
        routes = [task for time, group, task in self._gathering if group == rule.group and time <= frame.time]
        if not routes or not {routes[-1].source, routes[-1].depot} <= frame.buildings.keys():
            return
        (x, y), reach = self._position[pairs].T, frame.units["radius"][rows[pairs]] + AT_BUILDING
        at_source, at_depot = (
            frame.buildings[name].distance_to(x, y) <= reach for name in (routes[-1].source, routes[-1].depot)
        )
        self._trips[pairs] += self._is_loaded[pairs] & at_depot & ~at_source & (frame.time >= rule.since)
        self._is_loaded[pairs] = at_source | (self._is_loaded[pairs] & ~at_depot)

    def verdicts(self) -> list[Verdict]:
        findings = self._detectors.finish() if self._detectors else []
        return [
            self._no_finding(rule, findings) if rule.kind == "no_finding" else self._verdict(index, rule)
            for index, rule in enumerate(self._expectations)
        ]

    def _no_finding(self, rule: Expectation, findings: list[Finding]) -> Verdict:
        members = {unit for unit, info in enumerate(self._timeline.roster) if rule.group in ("", info.group)}
        if rule.group and not members:
            return Verdict(rule, False, None, f"{printable(rule.group)} never appeared", self._now)
        wanted = f"there should be no {rule.finding}" + (f" of {printable(rule.group)}" if rule.group else "")
        if found := [one for one in findings if one.kind == rule.finding and not members.isdisjoint(one.units)]:
            text = f"{wanted}: at {found[0].time:g} s, {printable(found[0].text)}"
            return Verdict(rule, False, len(found), text, found[0].noticed)
        assert self._detectors is not None
        excused = members & {unit for kind, unit in self._detectors.store.suppressed if kind == rule.finding}
        if excused:
            return Verdict(rule, True, 0, f"{wanted}: the rules suppress it for {counted(len(excused), 'unit')}")
        return Verdict(rule, True, 0, f"{wanted}: none was found")

    def _verdict(self, index: int, rule: Expectation) -> Verdict:
        pairs, group, limit = self._rule == index, printable(rule.group), rule.limit
        area = f"[{', '.join(f'{edge:g}' for edge in rule.rect)}]"
        if not pairs.any():
            return Verdict(rule, False, None, f"{group} never appeared", self._now)
        if rule.kind == "reach":
            return self._reach(rule, pairs, f"{group} should reach {area} by {limit:g} s")
        if rule.kind == "settle":
            return self._settle(rule, pairs, f"{group} should settle in {area} by {limit:g} s")
        if rule.kind == "avoid":
            intruders = int(np.isfinite(self._entered_at[pairs]).sum())
            text = f"{group} should avoid {area}: {intruders} of {pairs.sum()} entered it"
            return Verdict(rule, intruders == 0, intruders, text, min(float(self._entered_at[pairs].min()), self._now))
        if rule.kind == "travel_at_most":
            furthest = float(self._walked[pairs].max())
            text = f"{group} should travel at most {limit:g} tiles: the furthest went {furthest:.2f}"
            return Verdict(
                rule, furthest <= limit + _ROUNDING, furthest, text, min(float(self._exceeded_at[index]), self._now)
            )
        if rule.kind == "searches_at_most":
            times = max((self._search_times[unit] for unit in self._unit[pairs].tolist()), key=len)
            text = f"{group} should search at most {limit:g} times each: the most was {len(times)}"
            return Verdict(rule, len(times) <= limit, len(times), text, [*times[int(limit) :], self._now][0])
        trips, since = int(self._trips[pairs].sum()), f" from {rule.since:g} s" if rule.since else ""
        wanted = f"{group} should deliver at least {limit:g} loads{since}"
        if trips < limit and rule.since >= self._now >= self._scenario.duration:
            return self._untested(rule, wanted, "no load has been counted")
        return Verdict(rule, trips >= limit, trips, f"{wanted}: they delivered {trips}", self._now)

    def _reach(self, rule: Expectation, pairs: Mask, wanted: str) -> Verdict:
        times = self._entered_at[pairs]
        is_missing = np.isinf(times)
        has_left = np.isnan(self._position[pairs, 0])
        if is_missing.any() and rule.limit > self._end + _ROUNDING and not (is_missing & has_left).any():
            return self._untested(rule, wanted, f"{is_missing.sum()} of {len(times)} are not there yet")
        return self._by_time(rule, times, wanted, "never did")

    def _settle(self, rule: Expectation, pairs: Mask, wanted: str) -> Verdict:
        """Judges `settle`.

        If the deadline is at or past the run's end, the units must have been seen to come to rest.
        """
        is_inside, stopped_at = self._is_inside[pairs], self._last_moved_at[pairs]
        is_in_time = rule.limit > self._end + _ROUNDING and not np.isnan(self._position[pairs, 0]).any()
        if rule.limit >= self._now - _ROUNDING and (is_inside.all() or is_in_time):
            assert self._last_frame is not None
            states = self._last_frame.units["state"][self._last_frame.rows_of(self._unit[pairs])]
            says_at_rest = np.isin(states, _AT_REST) & (stopped_at < self._now)
            has_rested = (stopped_at <= self._now - _REST_SECONDS) | says_at_rest
            if unsettled := np.count_nonzero(~(is_inside & has_rested)):
                return self._untested(rule, wanted, f"{unsettled} of {len(is_inside)} have not come to rest in it")
            if is_in_time and any(self._is_later_order(command, rule.group) for command in self._scenario.commands):
                return self._untested(rule, wanted, "the script still has an order for them")
        return self._by_time(rule, np.where(is_inside, stopped_at, np.inf), wanted, "ended outside it")

    def _is_later_order(self, command: Command, group: str) -> bool:
        action = command.action
        return command.time > self._end and isinstance(action, GiveOrder) and action.units == group

    @property
    def _end(self) -> float:
        """The latest deadline that this run tests."""
        return max(self._now, self._scenario.duration)

    def _untested(self, rule: Expectation, wanted: str, state: str) -> Verdict:
        text = f"{wanted}: this cannot be tested, because the run ends at {self._now:g} s, when {state}"
        return Verdict(rule, False, None, f"{text}. Give the scenario a longer duration", self._now, is_tested=False)

    def _by_time(self, rule: Expectation, times: Floats, wanted: str, failure: str) -> Verdict:
        deadline, last = min(rule.limit, self._now), float(times.max())
        if never := int(np.isinf(times).sum()):
            return Verdict(rule, False, None, f"{wanted}: {never} of {len(times)} {failure}", deadline)
        return Verdict(rule, last <= rule.limit + _ROUNDING, last, f"{wanted}: the last did at {last:.2f} s", deadline)
