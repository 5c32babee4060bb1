"""Checks a scenario's expectations against a run, a frame at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pathviz.analysis.expectations.lateness import Lateness, LatenessMeter, WalkEnd
from pathviz.analysis.expectations.pairs import ROUNDING, JudgedPairs
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.errors import counted, printable
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Mask
from pathviz.scenario.commands import Command, GiveOrder
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline

_REST_SECONDS = 2.0  # seconds; a unit that has stood for less may only be waiting, or working between two walks
_AT_REST = (State.IDLE, State.HOLDING, State.FAILED)
_MOST_NAMED = 3  # units in a verdict's text
_UNTESTED = "this cannot be tested, because"
_NO_ARRIVAL = {
    WalkEnd.CALLED_OFF: f"{_UNTESTED} an order is called off, or has no target, before it arrives",
    WalkEnd.NOT_LOGGED: f'{_UNTESTED} the trace has no "order" event for each leg of a patrol or of gathering',
}


@dataclass(frozen=True)
class Verdict:
    """Whether one expectation holds in one run."""

    rule: Expectation
    holds: bool
    figure: float | None
    found: str  # what happened, such as "the last did at 4.20 s"
    time: float = 0  # when it was broken, if it was
    units: tuple[int, ...] = ()  # the ids of those that failed it, the worst first. Every engine has the same ids
    is_tested: bool = True  # False if the run could not tell; `holds` is then False too

    @property
    def text(self) -> str:
        name = f"{printable(self.rule.name)}: " if self.rule.name else ""
        return f"{name}{_wanted(self.rule)}: {self.found}"

    def as_json(self) -> dict[str, Any]:
        rule = {"kind": self.rule.kind, "group": self.rule.group, "origin": self.rule.origin}
        outcome = {"holds": self.holds, "tested": self.is_tested, "figure": self.figure, "text": self.text}
        return rule | outcome | {"units": list(self.units)}


def _wanted(rule: Expectation) -> str:
    """Returns an expectation in words."""
    group, limit, since = printable(rule.group), f"{rule.limit:g}", f" from {rule.since:g} s" if rule.since else ""
    area = f"[{', '.join(f'{edge:g}' for edge in rule.rect)}]"
    phrases = {
        "reach": f"reach {area} by {limit} s",
        "settle": f"settle in {area} by {limit} s",
        "avoid": f"avoid {area}",
        "catch": f"catch {printable(rule.target)} by {limit} s",
        "late_at_most": f"be at most {limit} s late",
        "travel_at_most": f"travel at most {limit} tiles",
        "searches_at_most": f"search at most {limit} times each",
        "trips_at_least": f"deliver at least {limit} loads{since}",
    }
    if rule.kind in phrases:
        return f"{group} should {phrases[rule.kind]}"
    return f"there should be no {rule.finding}" + (f" of {group}" if group else "")


def _naming(found: str, units: Sequence[int]) -> str:
    """Returns the text followed by the first few units, as in "... (units #4, #2, #7 and 5 more)"."""
    if not units:
        return found
    names = ", ".join(f"#{unit}" for unit in units[:_MOST_NAMED])
    more = f" and {len(units) - _MOST_NAMED:,} more" if len(units) > _MOST_NAMED else ""
    return f"{found} ({'unit' if len(units) == 1 else 'units'} {names}{more})"


def _verdict(rule: Expectation, figure: float | None, found: str, time: float, failed: Sequence[int]) -> Verdict:
    """Returns a verdict that holds unless some units failed."""
    return Verdict(rule, not failed, figure, _naming(found, failed), time, tuple(failed))


class Judge:
    """Gives a verdict on each expectation of a scenario. It needs no earlier frames, so the run may forget them."""

    def __init__(self, scenario: Scenario, timeline: Timeline, rules: Rules | None = None) -> None:
        self._scenario, self._timeline, self._now = scenario, timeline, 0.0
        self.pairs, kinds = JudgedPairs(scenario, timeline), {rule.kind for rule in scenario.expectations}
        self._counts_searches = "searches_at_most" in kinds
        self._searches_seen, self._search_times = 0, defaultdict[int, list[float]](list)
        self._detectors = DetectorRunner(timeline, rules) if "no_finding" in kinds else None
        self._lateness = LatenessMeter(scenario, timeline, self.pairs.members) if "late_at_most" in kinds else None

    def observe(self, frame: Frame) -> None:
        self._now = frame.time
        self.pairs.observe(frame)
        if self._counts_searches:
            self._count_searches(frame.time)
        if self._detectors is not None:
            self._detectors.observe(frame)
        if self._lateness is not None:
            self._lateness.observe(frame)

    def _count_searches(self, time: float) -> None:
        searches = self._timeline.searches
        start, self._searches_seen = self._searches_seen, searches.count_until(time)
        for search in searches.span(start, self._searches_seen):
            self._search_times[search.unit].append(search.time)

    def verdicts(self) -> list[Verdict]:
        findings = self._detectors.finish() if self._detectors else []
        lateness, rules = self._lateness.result() if self._lateness else None, self._scenario.expectations
        return [self._judge(index, rule, findings, lateness) for index, rule in enumerate(rules)]

    def _judge(self, index: int, rule: Expectation, findings: list[Finding], lateness: Lateness | None) -> Verdict:
        for group in filter(None, (rule.group, rule.target)):
            if group not in self.pairs.members:
                return Verdict(rule, False, None, f"{printable(group)} never appeared", self._now)
        if rule.kind == "no_finding":
            return self._no_finding(rule, findings)
        if rule.kind == "late_at_most":
            assert lateness is not None
            return self._late(rule, lateness)
        methods = {
            "reach": self._reach_or_catch,
            "catch": self._reach_or_catch,
            "settle": self._settle,
            "avoid": self._avoid,
            "travel_at_most": self._travel,
            "searches_at_most": self._searches,
            "trips_at_least": self._trips,
        }
        return methods[rule.kind](rule, self.pairs.rule == index)

    def _worst_first(self, pairs: Mask, has_failed: Mask, badness: Array | None = None) -> list[int]:
        """Returns the units that failed. `has_failed` and `badness` have a value for each of the chosen pairs."""
        units = self.pairs.unit[pairs][has_failed]
        order = slice(None) if badness is None else np.argsort(-badness[has_failed], kind="stable")
        return list(units[order].tolist())

    def _no_finding(self, rule: Expectation, findings: list[Finding]) -> Verdict:
        members = set(self.pairs.members[rule.group] if rule.group else range(len(self._timeline.roster)))
        if found := [one for one in findings if one.kind == rule.finding and not members.isdisjoint(one.units)]:
            failed = dict.fromkeys(int(unit) for one in found for unit in one.units if unit in members)
            text = f"at {found[0].time:g} s, {printable(found[0].text)}"
            return _verdict(rule, len(found), text, found[0].noticed, list(failed))
        assert self._detectors is not None
        if excused := members & {unit for kind, unit in self._detectors.store.suppressed if kind == rule.finding}:
            return Verdict(rule, True, 0, f"the rules suppress it for {counted(len(excused), 'unit')}")
        return Verdict(rule, True, 0, "none was found")

    def _late(self, rule: Expectation, lateness: Lateness) -> Verdict:
        members = self.pairs.members[rule.group]
        walks = [walk for unit in members for walk in lateness.walks_of(unit)]
        walks.sort(key=lambda walk: (walk.end != WalkEnd.FAILED, -walk.late))
        if bad := [walk for walk in walks if walk.end == WalkEnd.FAILED or walk.late > rule.limit + ROUNDING]:
            failed, never = [*dict.fromkeys(walk.unit for walk in bad)], {w.unit for w in bad if w.end}
            fault = "did not arrive" if len(never) == len(failed) else "did not arrive in time"
            found = f"{_naming(f'{len(failed)} of {len(members)} {fault}', failed)}. {lateness.sentence(bad[0])}"
            time = min(lateness.time_beyond(walk, rule.limit) for walk in bad)
            return Verdict(rule, False, None if never else bad[0].late, found, time, tuple(failed))
        if not walks:
            return Verdict(rule, False, None, f"{_UNTESTED} none of them had to walk", self._now, (), False)
        if (worst := max(walk.end for walk in walks)) == WalkEnd.COMPLETE:
            return Verdict(rule, True, walks[0].late, f"the most was {walks[0].late:.2f} s", self._now)
        units = sorted({walk.unit for walk in walks if walk.end == worst})
        if worst == WalkEnd.UNDER_WAY:
            return self._untested(rule, f"{len(units)} of {len(members)} are still on their way", units)
        return Verdict(rule, False, None, _naming(_NO_ARRIVAL[worst], units), self._now, tuple(units), False)

    def _avoid(self, rule: Expectation, pairs: Mask) -> Verdict:
        times = self.pairs.met_at[pairs]
        failed = self._worst_first(pairs, np.isfinite(times), -times)
        found = f"{len(failed)} of {len(times)} entered it"
        return _verdict(rule, len(failed), found, min(float(times.min()), self._now), failed)

    def _travel(self, rule: Expectation, pairs: Mask) -> Verdict:
        walked, times = self.pairs.walked[pairs], self.pairs.too_far_at[pairs]
        furthest, failed = float(walked.max()), self._worst_first(pairs, np.isfinite(times), walked)
        return _verdict(rule, furthest, f"the furthest went {furthest:.2f}", min(float(times.min()), self._now), failed)

    def _searches(self, rule: Expectation, pairs: Mask) -> Verdict:
        times = [self._search_times[unit] for unit in self.pairs.unit[pairs].tolist()]
        counts, most = np.array([*map(len, times)]), max(times, key=len)
        failed = self._worst_first(pairs, counts > rule.limit, counts)
        return _verdict(rule, len(most), f"the most was {len(most)}", [*most[int(rule.limit) :], self._now][0], failed)

    def _trips(self, rule: Expectation, pairs: Mask) -> Verdict:
        """Judges `trips_at_least`. If the group falls short, the units that failed are those below an equal share."""
        trips = self.pairs.trips[pairs]
        total = int(trips.sum())
        failed = self._worst_first(pairs, trips * len(trips) < rule.limit, -trips) if total < rule.limit else []
        if failed and rule.since >= self._now >= self._scenario.duration:
            return self._untested(rule, "no load has been counted", failed)
        return _verdict(rule, total, f"they delivered {total}", self._now, failed)

    def _reach_or_catch(self, rule: Expectation, pairs: Mask) -> Verdict:
        times = self.pairs.met_at[pairs]
        is_missing, has_left = np.isinf(times), np.isnan(self.pairs.position[pairs, 0])
        is_hopeless = (is_missing & has_left).any() or (rule.kind == "catch" and self._are_gone(rule.target))
        if is_missing.any() and rule.limit > self._end + ROUNDING and not is_hopeless:
            state = f"{is_missing.sum()} of {len(times)} {'have not yet' if rule.target else 'are not there yet'}"
            return self._untested(rule, state, self._worst_first(pairs, is_missing))
        return self._by_time(rule, pairs, times, "never did")

    def _are_gone(self, group: str) -> bool:
        units = self.pairs.frame.units
        return not np.isin(units["id"][units["is_leaving"] == 0], self.pairs.members[group]).any()

    def _settle(self, rule: Expectation, pairs: Mask) -> Verdict:
        """Judges `settle`.

        If the deadline is at or past the run's end, the units must have been seen to come to rest.
        """
        is_inside, stopped_at, frame = self.pairs.is_inside[pairs], self.pairs.last_moved_at[pairs], self.pairs.frame
        is_in_time = rule.limit > self._end + ROUNDING and not np.isnan(self.pairs.position[pairs, 0]).any()
        if rule.limit >= self._now - ROUNDING and (is_inside.all() or is_in_time):
            states = frame.units["state"][frame.rows_of(self.pairs.unit[pairs])]
            says_at_rest = np.isin(states, _AT_REST) & (stopped_at < self._now)
            has_rested = (stopped_at <= self._now - _REST_SECONDS) | says_at_rest
            if unsettled := self._worst_first(pairs, ~(is_inside & has_rested)):
                state = f"{len(unsettled)} of {len(is_inside)} have not come to rest in it"
                return self._untested(rule, state, unsettled)
            if is_in_time and any(self._is_later_order(command, rule.group) for command in self._scenario.commands):
                return self._untested(rule, "the script still has an order for them", [])
        return self._by_time(rule, pairs, np.where(is_inside, stopped_at, np.inf), "ended outside it")

    def _is_later_order(self, command: Command, group: str) -> bool:
        action = command.action
        return command.time > self._end and isinstance(action, GiveOrder) and action.units == group

    @property
    def _end(self) -> float:
        """The latest deadline that this run tests."""
        return max(self._now, self._scenario.duration)

    def _untested(self, rule: Expectation, state: str, units: Sequence[int]) -> Verdict:
        found = f"{_UNTESTED} the run ends at {self._now:g} s, when {_naming(state, units)}"
        return Verdict(rule, False, None, f"{found}. Give the scenario a longer duration", self._now, (*units,), False)

    def _by_time(self, rule: Expectation, pairs: Mask, times: Floats, failure: str) -> Verdict:
        deadline, last = min(rule.limit, self._now), float(times.max())
        failed = self._worst_first(pairs, times > rule.limit + ROUNDING, times)
        if never := int(np.isinf(times).sum()):
            others = f", and {len(failed) - never} more missed the deadline" if len(failed) > never else ""
            return _verdict(rule, None, f"{never} of {len(times)} {failure}{others}", deadline, failed)
        return _verdict(rule, last, f"the last did at {last:.2f} s", deadline, failed)
