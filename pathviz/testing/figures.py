"""The figures that compare runs with different parameters. They are measured the same way for every engine."""

from collections.abc import Sequence

import numpy as np

from pathviz.analysis.expectations.judge import Verdict
from pathviz.analysis.score.figures import Figure
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline

_ARRIVAL_RADII = 4  # a unit this near its goal has arrived


FIGURES = {
    "clear": Figure("time to clear", "s"),
    "wait": Figure("worst wait", "s"),
    "loads": Figure("loads delivered", more_is_better=True),
    "effort": Figure("search effort", "nodes"),
    "searches": Figure("searches"),
}


class FigureMeter:
    """Measures a run's figures. A unit is waiting while it is travelling but stays within its diameter of one spot."""

    def __init__(self, scenario: Scenario, timeline: Timeline) -> None:
        self._scenario, self._timeline = scenario, timeline
        self._places, self._wait_spots, self._wait_starts = np.zeros(0, complex), np.zeros(0, complex), np.zeros(0)
        self._last_move = self._worst_wait = 0.0
        self._searches = self._expansions = 0

    def observe(self, frame: Frame) -> None:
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

    def figures(self, verdicts: Sequence[Verdict]) -> dict[str, float]:
        """Returns the figures by name. `loads` is left out if the scenario counts none."""
        arrivals = [verdict.figure for verdict in verdicts if verdict.rule.kind in ("reach", "settle")]
        clear = max((self._scenario.duration if time is None else time for time in arrivals), default=self._last_move)
        loads: dict[str, float] = {}
        for verdict in verdicts:
            if verdict.rule.kind == "trips_at_least":
                loads[verdict.rule.group] = max(loads.get(verdict.rule.group, 0), verdict.figure or 0)
        figures = {"clear": round(clear, 4), "wait": round(self._worst_wait, 4)}
        figures |= {"loads": sum(loads.values())} if loads else {}
        return figures | {"effort": self._expansions, "searches": self._searches}
