"""Judging a scenario's expectations from the frames of a run, as they come."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from pathviz.analysis.detection import Detection
from pathviz.errors import printable
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Array, Floats
from pathviz.sim.commands import Gather, GiveOrder
from pathviz.sim.scenario import Expectation, Scenario
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

AT_BUILDING = 0.25
_ROUNDING = 1e-6
_NOWHERE = np.full((1, 2), np.nan)  # the row that NONE indexes


@dataclass(frozen=True)
class Verdict:
    rule: Expectation
    holds: bool
    figure: float | None
    text: str
    time: float = 0  # when it was broken, if it was


class Judge:
    """Keeps a few numbers for each pair of a rule and one of its units, so a frame costs the same for any number of
    rules, and no frame need be kept."""

    def __init__(self, scenario: Scenario, timeline: Timeline, rules: Rules | None = None) -> None:
        self._scenario, self._timeline = scenario, timeline
        self._rules = scenario.expectations
        self._known_units, self._now = 0, 0.0
        self._walks = np.array([rule.limit if rule.kind == "travel_at_most" else np.inf for rule in self._rules])
        self._avoids = np.array([rule.kind == "avoid" for rule in self._rules], bool)
        self._overshot = np.full(len(self._rules), np.inf)  # when someone first walked further than that
        self._rule, self._unit = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._low, self._high, self._position = (np.zeros((0, 2)) for _ in range(3))
        self._entered, self._restless, self._walked, self._trips = (np.zeros(0) for _ in range(4))
        self._is_inside, self._is_loaded = np.zeros(0, bool), np.zeros(0, bool)
        self._counts_searches = any(rule.kind == "searches_at_most" for rule in self._rules)
        self._searches_seen, self._searched = 0, defaultdict[int, list[float]](list)
        needs_detector = any(rule.kind == "no_finding" for rule in self._rules)
        self._detector = Detection(timeline, rules) if needs_detector else None
        self._gathering = [
            (command.time, command.action.units, command.action.task)
            for command in scenario.commands
            if isinstance(command.action, GiveOrder) and isinstance(command.action.task, Gather)
        ]

    def observe(self, frame: Frame) -> None:
        if len(self._timeline.roster) > self._known_units:
            self._add_pairs()
        self._now = frame.time
        self._count_searches(frame.time)
        if self._detector is not None:
            self._detector.observe(frame)
        if not len(self._unit):
            return
        rows = frame.rows_of(self._unit)
        position = np.concatenate([frame.positions, _NOWHERE])[rows]
        step = np.fmax(np.hypot(*(position - self._position).T), 0)  # 0 for NaN
        self._is_inside = np.asarray(((position >= self._low) & (position <= self._high)).all(axis=1))
        self._entered[self._is_inside & np.isinf(self._entered)] = frame.time
        self._restless[(step > 0) | (np.isnan(self._position[:, 0]) & (rows != NONE))] = frame.time
        self._walked += step
        np.minimum.at(self._overshot, self._rule[self._walked > self._walks[self._rule] + _ROUNDING], frame.time)
        self._position = position
        for index, rule in enumerate(self._rules if self._gathering else ()):
            if rule.kind == "trips_at_least":
                self._count_trips(frame, rule, np.flatnonzero((self._rule == index) & (rows != NONE)), rows)

    def glimpse(self, time: float, ids: Array, places: Floats, leeways: Floats) -> None:
        """Between two frames these units were within their leeways of these places. It tells only against `avoid`."""
        pairs = np.flatnonzero(self._avoids[self._rule] & np.isin(self._unit, ids)) if self._avoids.any() else ()
        if len(pairs):
            rows = np.searchsorted(ids, self._unit[pairs])
            depths = np.minimum(places[rows] - self._low[pairs], self._high[pairs] - places[rows]).min(axis=1)
            np.minimum.at(self._entered, pairs[depths >= leeways[rows]], time)

    def _count_searches(self, time: float) -> None:
        if not self._counts_searches:
            return
        searches = self._timeline.searches
        start, self._searches_seen = self._searches_seen, searches.count_until(time)
        for search in searches.span(start, self._searches_seen):
            self._searched[search.unit].append(search.time)

    def _add_pairs(self) -> None:
        members: dict[str, list[int]] = {}
        for unit, info in enumerate(self._timeline.roster[self._known_units :], self._known_units):
            members.setdefault(info.group, []).append(unit)
        self._known_units = len(self._timeline.roster)
        pairs = np.array(
            [(i, unit) for i, rule in enumerate(self._rules) for unit in members.get(rule.group, ())], np.int64
        )
        if not len(pairs):
            return
        rects = np.array([rule.rect for rule in self._rules])[pairs[:, 0]]

        def longer(column: Array, values: Array | float) -> Array:
            return np.concatenate(
                [column, np.broadcast_to(values, (len(pairs), *column.shape[1:])).astype(column.dtype)]
            )

        self._rule, self._unit = longer(self._rule, pairs[:, 0]), longer(self._unit, pairs[:, 1])
        self._low = longer(self._low, rects[:, :2] - _ROUNDING)
        self._high = longer(self._high, rects[:, :2] + rects[:, 2:] + _ROUNDING)
        self._position, self._entered = longer(self._position, np.nan), longer(self._entered, np.inf)
        self._restless, self._walked, self._trips = (
            longer(self._restless, 0),
            longer(self._walked, 0),
            longer(self._trips, 0),
        )
        self._is_inside, self._is_loaded = longer(self._is_inside, False), longer(self._is_loaded, False)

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
        findings = self._detector.finish() if self._detector else []
        return [
            self._no_finding(rule, findings) if rule.kind == "no_finding" else self._verdict(index, rule)
            for index, rule in enumerate(self._rules)
        ]

    def _no_finding(self, rule: Expectation, findings: list[Finding]) -> Verdict:
        roster, whom = self._timeline.roster, f" of {printable(rule.group)}" * bool(rule.group)
        found = [one for one in findings if one.kind == rule.finding]
        found = [one for one in found if not rule.group or any(roster[unit].group == rule.group for unit in one.units)]
        outcome = f"at {found[0].time:g} s, {printable(found[0].text)}" if found else "none was found"
        text = f"there should be no {rule.finding}{whom}: {outcome}"
        return Verdict(rule, not found, len(found), text, found[0].noticed if found else 0)

    def _verdict(self, index: int, rule: Expectation) -> Verdict:
        mine, group, limit = self._rule == index, printable(rule.group), rule.limit
        area = f"[{', '.join(f'{edge:g}' for edge in rule.rect)}]"
        if not mine.any():
            return Verdict(rule, False, None, f"{group} never appeared", self._now)
        if rule.kind == "reach":
            return self._by_time(rule, self._entered[mine], f"{group} should reach {area}", "never did")
        if rule.kind == "settle":
            settled = np.where(self._is_inside[mine], self._restless[mine], np.inf)
            return self._by_time(rule, settled, f"{group} should settle in {area}", "ended outside it")
        if rule.kind == "avoid":
            strays = int(np.isfinite(self._entered[mine]).sum())
            text = f"{group} should avoid {area}: {strays} of {mine.sum()} entered it"
            return Verdict(rule, strays == 0, strays, text, min(float(self._entered[mine].min()), self._now))
        if rule.kind == "travel_at_most":
            furthest = float(self._walked[mine].max())
            text = f"{group} should travel at most {limit:g} tiles: the furthest went {furthest:.2f}"
            return Verdict(
                rule, furthest <= limit + _ROUNDING, furthest, text, min(float(self._overshot[index]), self._now)
            )
        if rule.kind == "searches_at_most":
            times = max((self._searched[unit] for unit in self._unit[mine].tolist()), key=len)
            text = f"{group} should search at most {limit:g} times each: the most was {len(times)}"
            return Verdict(rule, len(times) <= limit, len(times), text, [*times[int(limit) :], self._now][0])
        trips, since = int(self._trips[mine].sum()), f" from {rule.since:g} s" * bool(rule.since)
        text = f"{group} should deliver at least {limit:g} loads{since}: they delivered {trips}"
        return Verdict(rule, trips >= limit, trips, text, self._now)

    def _by_time(self, rule: Expectation, times: Floats, wanted: str, failure: str) -> Verdict:
        wanted, deadline, last = f"{wanted} by {rule.limit:g} s", min(rule.limit, self._now), float(times.max())
        if never := int(np.isinf(times).sum()):
            return Verdict(rule, False, None, f"{wanted}: {never} of {len(times)} {failure}", deadline)
        return Verdict(rule, last <= rule.limit + _ROUNDING, last, f"{wanted}: the last did at {last:.2f} s", deadline)
