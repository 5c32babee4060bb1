"""Keeps the deadlines of expectations within the run, because a later one could not be tested."""

from collections.abc import Iterable
from dataclasses import replace

from pathviz.scenario.scenario import Expectation, Scenario

_TIME_TO_SPARE = {"reach": 0, "catch": 0, "settle": 1}  # seconds that must follow a deadline, to see that units stay


def in_time(rule: Expectation, duration: float) -> Expectation:
    """Returns the expectation, with its deadline brought forward if a run of this duration could not test it."""
    if rule.kind not in _TIME_TO_SPARE:
        return rule
    return replace(rule, limit=min(rule.limit, max(round(duration - _TIME_TO_SPARE[rule.kind], 3), 0)))


def shortest_duration(rules: Iterable[Expectation]) -> float:
    """Returns the least duration in which these expectations can be tested at all."""
    return max((_TIME_TO_SPARE.get(rule.kind, 0) for rule in rules), default=0)


def with_duration(scenario: Scenario, duration: float) -> Scenario:
    """Returns the scenario with a new duration. If that is shorter, late deadlines are brought forward."""
    duration = max(duration, shortest_duration(scenario.expectations))
    if duration >= scenario.duration:
        return replace(scenario, duration=duration)
    rules = tuple(in_time(rule, duration) for rule in scenario.expectations)
    return replace(scenario, duration=duration, expectations=rules)
