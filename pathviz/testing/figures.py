"""The figures that compare runs with different parameters. They are measured the same way for every engine."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from pathviz.analysis.expectations.judge import Verdict
from pathviz.analysis.score.figures import SCORE_FIGURES, Figure
from pathviz.analysis.score.meter import ScoreMeter
from pathviz.analysis.score.score import Score
from pathviz.scenario.commands import Gather, GiveOrder
from pathviz.scenario.scenario import DEADLINE_EXPECTATIONS, Scenario
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline

_ARRIVAL_RADII = 4  # a unit this near its goal has arrived


BASIC_FIGURES = {  # these cost little, so every run of a sweep has them
    "clear": Figure("time to clear", "s"),
    "wait": Figure("worst wait", "s"),
    "loads": Figure("loads delivered", more_is_better=True),
    "effort": Figure("search effort", "nodes"),
    "searches": Figure("searches"),
}
FIGURES = BASIC_FIGURES | SCORE_FIGURES


class Measuring(IntEnum):
    """How much of a run is measured, beyond its expectations."""

    NOTHING = 0
    BASIC = 1
    SCORE = 2  # the basic figures too


def has_gatherers(scenario: Scenario) -> bool:
    actions = (command.action for command in scenario.commands)
    return any(isinstance(action, GiveOrder) and isinstance(action.task, Gather) for action in actions)


class FigureMeter:
    """Measures a run's figures. A unit is waiting while it is travelling but stays within its diameter of one spot."""

    def __init__(self, scenario: Scenario, timeline: Timeline, measuring: Measuring) -> None:
        self._scenario, self._timeline, self._measuring = scenario, timeline, measuring
        self._score_meter = ScoreMeter(timeline) if measuring == Measuring.SCORE else None
        self._places, self._wait_spots, self._wait_starts = np.zeros(0, complex), np.zeros(0, complex), np.zeros(0)
        self._last_move = self._worst_wait = 0.0
        self._searches = self._expansions = 0

    def observe(self, frame: Frame) -> None:
        if self._measuring == Measuring.NOTHING:
            return
        if self._score_meter is not None:
            self._score_meter.observe(frame)
        searches = self._timeline.searches
        first, self._searches = self._searches, searches.count_until(frame.time)
        self._expansions += sum(search.expansions or 0 for search in searches.span(first, self._searches))
        if len(frame.units):
            self._watch_units(frame)

    def _watch_units(self, frame: Frame) -> None:
        units = frame.units
        ids, places, states = units["id"], units["x"] + 1j * units["y"], units["state"]
        if (new := ids[-1] + 1 - len(self._places)) > 0:
            self._places, self._wait_spots, self._wait_starts = (
                np.pad(column, (0, new), constant_values=np.nan)
                for column in (self._places, self._wait_spots, self._wait_starts)
            )
        if (abs(places - self._places[ids]) > 0).any():
            self._last_move = frame.time
        reports_travel = (states == State.MOVING) | (states == State.WAITING)
        is_far = abs(units["goal_x"] + 1j * units["goal_y"] - places) > _ARRIVAL_RADII * units["radius"]
        seems_to_travel = (states == State.UNKNOWN) & (is_far | (units["target"] >= 0))
        stays = abs(places - self._wait_spots[ids]) <= 2 * units["radius"]
        # A unit with no logged state may have arrived at the back of a crowd, so its wait counts only if it moves on.
        waits = (frame.time - self._wait_starts[ids])[reports_travel | (seems_to_travel & ~stays)]
        self._worst_wait = float(np.fmax.reduce(waits, initial=self._worst_wait))
        restarts = ~(stays & (reports_travel | seems_to_travel))
        self._places[ids] = places
        self._wait_spots[ids[restarts]], self._wait_starts[ids[restarts]] = places[restarts], frame.time

    @cached_property
    def score(self) -> Score | None:
        """The score, if it was asked for. Read it after the last frame."""
        return None if self._score_meter is None else self._score_meter.result()

    def figures(self, verdicts: Sequence[Verdict]) -> dict[str, float]:
        """Returns the figures by name. `loads` is left out if the scenario counts none."""
        if self._measuring == Measuring.NOTHING:
            return {}
        arrivals = [verdict.figure for verdict in verdicts if verdict.rule.kind in DEADLINE_EXPECTATIONS]
        clear = max((self._scenario.duration if time is None else time for time in arrivals), default=self._last_move)
        loads: dict[str, float] = {}
        for verdict in verdicts:
            if verdict.rule.kind == "trips_at_least":
                loads[verdict.rule.group] = max(loads.get(verdict.rule.group, 0), verdict.figure or 0)
        figures = {"clear": round(clear, 4), "wait": round(self._worst_wait, 4)}
        figures |= {"loads": sum(loads.values())} if loads else {}
        figures |= {"effort": self._expansions, "searches": self._searches}
        if self.score is not None:
            if has_gatherers(self._scenario):
                figures["loads_a_minute"] = self._judged_loads_a_minute(verdicts)
            figures |= {name: round(value, 6) for name, value in self.score.figures.items()}
        return figures

    def _judged_loads_a_minute(self, verdicts: Sequence[Verdict]) -> float:
        """Returns the rate for a run whose score has none: nobody fetched a load, or its engine logs no orders."""
        trips = [verdict for verdict in verdicts if verdict.rule.kind == "trips_at_least"]
        rates = {
            verdict.rule.group: (verdict.figure or 0) * 60 / seconds
            for verdict in sorted(trips, key=lambda verdict: -verdict.rule.since)  # so each group's longest span wins
            if (seconds := self._scenario.duration - verdict.rule.since) > 0
        }
        return round(sum(rates.values()), 6)
