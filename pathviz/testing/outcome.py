"""The outcome of a run: whether its units got where they were sent, and when.

Deadlines play no part in it. They are usually set for one engine, and another may be slower without being wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.errors import counted
from pathviz.records import Floats, Mask
from pathviz.scenario.scenario import DEADLINE_EXPECTATIONS, Scenario
from pathviz.testing.breaches import FATAL_KINDS, Breach
from pathviz.timeline.timeline import Timeline

STATES = RESOLVED, UNFINISHED, JAMMED, BROKEN = "resolved", "unfinished", "jammed", "broken"  # from best to worst
_NEAR_RADII = 4  # a unit that stays this near to a spot is standing, and one this near to its area has not left it
_RECENT_SECONDS, _RECENT_SHARE = 10.0, 0.25  # the end of a run that shows if units still move: the shorter of these


@dataclass(frozen=True)
class Outcome:
    state: str = ""  # one of STATES, or "" if the scenario expects no arrival and no load
    text: str = "nothing to reach"
    seconds: float | None = None  # when the last unit arrived, if all did
    missing: int = 0  # how many never arrived

    @staticmethod
    def broken_by(breach: Breach) -> "Outcome":
        """Returns the outcome of a run that says nothing about its scenario, because of a fatal breach."""
        return Outcome(BROKEN, f"{BROKEN}: {breach.kind}")


class OutcomeMeter:
    """Follows a judge's pairs of an expectation and a unit. Call `observe` after the judge has seen each frame."""

    def __init__(self, scenario: Scenario, timeline: Timeline, judge: Judge) -> None:
        self._scenario, self._timeline, self._judge, self._now = scenario, timeline, judge, 0.0
        self._spots, self._nearness = np.zeros((0, 2)), np.zeros(0)
        self._stands_since, self._stays_since = np.zeros(0), np.zeros(0)  # on its spot; in or near its area

    def observe(self, time: float) -> None:
        pairs, self._now = self._judge.pairs, time
        if new := pairs.unit[len(self._nearness) :].tolist():
            radii = np.array([self._timeline.roster[unit].radius for unit in new])
            self._nearness = np.append(self._nearness, _NEAR_RADII * radii)
            self._spots = np.concatenate([self._spots, np.full((len(new), 2), np.inf)])
            self._stands_since = np.append(self._stands_since, np.zeros(len(new)))
            self._stays_since = np.append(self._stays_since, np.full(len(new), np.inf))
        has_moved = np.hypot(*(pairs.position - self._spots).T) > self._nearness
        self._spots[has_moved], self._stands_since[has_moved] = pairs.position[has_moved], time
        outside = np.maximum(pairs.low - pairs.position, pairs.position - pairs.high).max(axis=1)
        self._stays_since[(outside <= 0) & np.isinf(self._stays_since)] = time
        self._stays_since[outside > self._nearness] = np.inf

    def outcome(self, verdicts: Sequence[Verdict], breaches: Sequence[Breach]) -> Outcome:
        if fatal := [breach for breach in breaches if breach.kind in FATAL_KINDS]:
            return Outcome.broken_by(fatal[0])
        pairs = self._judge.pairs
        kinds = np.array([verdict.rule.kind for verdict in verdicts], str)[pairs.rule]
        times = np.where(kinds == "settle", self._stays_since, pairs.met_at)
        is_sent = np.isin(kinds, DEADLINE_EXPECTATIONS)
        is_missing, sent = is_sent & np.isinf(times), len(set(pairs.unit[is_sent].tolist()))
        missing = len(set(pairs.unit[is_missing].tolist()))
        if any(not self._is_under_way(pairs.rule == rule, times) for rule in set(pairs.rule[is_missing].tolist())):
            return Outcome(JAMMED, f"{JAMMED}: {missing} of {sent} never arrived", missing=missing)
        if stoppage := self._stoppage_of_loads(verdicts):
            return Outcome(JAMMED, f"{JAMMED}: {stoppage}", missing=missing)
        if missing:
            return Outcome(UNFINISHED, f"{UNFINISHED}: {missing} of {sent} still on their way", missing=missing)
        if absent := [one for one in verdicts if one.rule.kind in DEADLINE_EXPECTATIONS and not self._has_units(one)]:
            return Outcome(UNFINISHED, f"{UNFINISHED}: {counted(len(absent), 'group')} never appeared")
        if sent:
            seconds = round(float(times[is_sent].max()), 3)
            return Outcome(RESOLVED, f"{RESOLVED} in {round(seconds, 1):g} s", seconds)
        loads = [int(one.figure or 0) for one in verdicts if one.rule.kind == "trips_at_least"]
        return Outcome(RESOLVED, f"{RESOLVED}: {counted(max(loads), 'load')}") if loads else Outcome()

    def _has_units(self, verdict: Verdict) -> bool:
        return verdict.holds or any(info.group == verdict.rule.group for info in self._timeline.roster)

    @property
    def _recent_seconds(self) -> float:
        return min(_RECENT_SECONDS, _RECENT_SHARE * self._scenario.duration)

    def _are_standing(self, chosen: Mask, pause: float = 0) -> Mask:
        """True for each chosen unit that has stood through the end of the run, for longer than a walk would take."""
        speeds = np.array([self._timeline.roster[unit].speed for unit in self._judge.pairs.unit[chosen].tolist()])
        patience = np.maximum(self._recent_seconds, 2 * self._nearness[chosen] / speeds) + pause
        return np.asarray(self._now - self._stands_since[chosen] > patience)

    def _is_under_way(self, group: Mask, times: Floats) -> bool:
        """True if the run ended too soon for a group: its queue is still draining, or all the rest are walking."""
        is_missing = group & np.isinf(times)
        if np.isnan(self._judge.pairs.position[is_missing]).any():  # they are off the map
            return False
        is_draining = np.count_nonzero(times[group & ~is_missing] > self._now - self._recent_seconds) > 1
        return bool(is_draining or not self._are_standing(is_missing).any())

    def _stoppage_of_loads(self, verdicts: Sequence[Verdict]) -> str:
        """Describes gatherers who fell short because they stopped, and not because they were slow."""
        types = {spawn.group: spawn.type for spawn in self._scenario.spawns}
        for index, verdict in enumerate(verdicts):
            if verdict.rule.kind == "trips_at_least" and verdict.figure is not None and not verdict.holds:
                kind, since = types[verdict.rule.group], verdict.rule.since
                if not verdict.figure:
                    return f"no load was delivered{f' from {since:g} s' if since else ''}"
                standing = self._are_standing(self._judge.pairs.rule == index, max(kind.work_time, kind.unload_time))
                if standing.mean() > 0.5:
                    return f"{standing.sum()} of {len(standing)} stopped carrying loads"
        return ""
