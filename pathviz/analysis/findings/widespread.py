"""Tells what an engine does all the time, and so probably by design, from a fault in one place.

If a trace does not say how its units collide, or whether its map is widened, the detectors judge it in both ways. Each
report has the `Condition` under which it is a fault, and the store lists only those whose condition holds. Once
something proves to be widespread, the conditions change over, and one finding replaces all the reports of it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pathviz.errors import counted
from pathviz.timeline.findings import Finding
from pathviz.timeline.timeline import HARD, NO_COLLISION, REFERENCE_ENGINE, SOFT, Timeline

# To be widespread, something must happen to this many units, in this many places, and in this many different seconds.
_LEAST_UNITS, _LEAST_PLACES, _LEAST_SECONDS = 6, 5, 5
_LEAST_SHARE = 0.2  # and to this share of all units, unless it happens in very many places
_SEVERAL, _MANY_PLACES = 3, 12
_MOST_PLACES = 100  # that are counted
_PLACE_RADII = 14  # how far apart two places are, at the least


@dataclass(eq=False)
class Condition:
    """Something about an engine that is not known from the start, and that decides whether a report is a fault."""

    holds: bool


class Sightings:
    """The units, places and times at which one thing has happened."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.depths: dict[int, float] = {}  # the deepest for each unit, in the order that the units were first seen
        self._places = np.zeros((0, 2))
        self._seconds, self._latest_second = 0, -math.inf
        self._first_time = math.inf
        self._example: Finding | None = None
        self.is_news = False  # there has been one since `as_finding`

    def add(self, report: Finding, now: float, depths: Mapping[int, float]) -> None:
        """Notes a sighting. `depths` has its units that the rules do not suppress."""
        if not depths:
            return
        self.depths |= {unit: max(depth, self.depths.get(unit, 0)) for unit, depth in depths.items()}
        self._example, self._first_time, self.is_news = report, min(self._first_time, report.time), True
        if (second := math.floor(now)) > self._latest_second:
            self._seconds, self._latest_second = self._seconds + 1, second
        if len(self._places) < _MOST_PLACES:
            reach = _PLACE_RADII * self._timeline.roster[report.units[0]].radius
            if not (np.hypot(*(self._places - report.at).T) <= reach).any():
                self._places = np.vstack([self._places, report.at])

    @property
    def is_in_several_places(self) -> bool:
        return min(len(self.depths), len(self._places)) >= _SEVERAL

    @property
    def is_everywhere(self) -> bool:
        return self._is_repeated and len(self._places) >= _MANY_PLACES

    @property
    def is_widespread(self) -> bool:
        is_common = len(self._places) >= _LEAST_PLACES and len(self.depths) >= _LEAST_SHARE * len(self._timeline.roster)
        return self.is_everywhere or (self._is_repeated and is_common)

    @property
    def _is_repeated(self) -> bool:
        return len(self.depths) >= _LEAST_UNITS and self._seconds >= _LEAST_SECONDS

    @property
    def figures(self) -> str:
        places = f"{len(self._places)}{' or more' if len(self._places) == _MOST_PLACES else ''} places"
        return f"{len(self.depths):,} of {counted(len(self._timeline.roster), 'unit')}, in {places}"

    def as_finding(self, text: str) -> Finding:
        """Returns one report for all the sightings, at the place of the latest."""
        assert self._example is not None
        units, self.is_news = tuple(dict.fromkeys([*self._example.units, *self.depths])), False
        return replace(self._example, time=self._first_time, units=units, text=text, depth=0, is_widespread=True)


class CollisionGuess:
    """How a run's units collide: as its header says, or else as they are seen to."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._guess = timeline, HARD
        self.if_hard, self.if_soft, self.if_not_hard = Condition(True), Condition(False), Condition(False)
        self.overlaps, self.pushes, self.stacks = Sightings(timeline), Sightings(timeline), Sightings(timeline)

    @property
    def is_open(self) -> bool:
        """True if the run does not say how its units collide."""
        return not self._timeline.collision and self._timeline.engine != REFERENCE_ENGINE

    @property
    def value(self) -> str:
        return self._timeline.collision or self._guess

    def update(self) -> Finding | None:
        """Changes the guess if the sightings call for it. Returns the finding that says so, if there is any news."""
        overlaps, pushes, stacks = self.overlaps, self.pushes, self.stacks
        if not (overlaps.is_news or pushes.is_news or stacks.is_news):
            return None
        if self._guess == HARD and (overlaps.is_widespread or pushes.is_widespread):
            self._guess = SOFT
        if self._guess == SOFT and stacks.is_everywhere and not pushes.depths:
            self._guess = NO_COLLISION
        self.if_hard.holds, self.if_soft.holds = self._guess == HARD, self._guess == SOFT
        self.if_not_hard.holds, stacks.is_news = self._guess != HARD, False
        if self._guess == HARD:
            return None
        main = overlaps if overlaps.is_widespread else pushes
        overlaps.is_news = pushes.is_news = False
        return main.as_finding(self._text())

    def _text(self) -> str:
        overlaps, pushes, facts = self.overlaps, self.pushes, []
        if overlaps.depths:
            deepest = self._timeline.space.length(max(overlaps.depths.values()))
            facts.append(f"overlap all the time: {overlaps.figures}, by up to {deepest}")
        if pushes.depths:
            facts.append(f"are pushed faster than they can walk: {pushes.figures}")
        if self._guess == NO_COLLISION:
            facts.append(f"stay stacked: {self.stacks.figures}")
        advice = f'If that is by design, put "collision": "{self._guess}" in the header. {_AS_IF}'
        return f"Units {'. They '.join(facts)}. {advice}"


class WideningGuess:
    """The radius by which a run's map of tiles is already widened: as the map says, or else as its units show."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._guess = timeline, 0.0
        self.if_exact, self.if_widened = Condition(True), Condition(False)
        self.brushes = Sightings(timeline)

    @property
    def is_open(self) -> bool:
        """True if the map does not say that it is widened, and yet may be."""
        return not self._timeline.agent_radius and self._timeline.engine != REFERENCE_ENGINE

    @property
    def value(self) -> float:
        return self._timeline.agent_radius or self._guess

    def update(self) -> Finding | None:
        """Changes the guess if the sightings call for it. Returns the finding that says so, if there is any news."""
        brushes, timeline = self.brushes, self._timeline
        if not (brushes.is_news and (self._guess or brushes.is_widespread)):
            return None
        if not self._guess:  # the most that later sightings can show, so that the guess need never change
            self._guess = _most_of([timeline.roster[unit].radius for unit in brushes.depths])
            self.if_exact.holds, self.if_widened.holds = False, True
        depth = _most_of([*brushes.depths.values()])
        fact = (
            f"Units brush blocked tiles all the time: {brushes.figures}, most by up to {timeline.space.length(depth)}"
        )
        key = f'"agent_radius": {float(f"{depth * timeline.space.tile_size:.2g}"):g}'
        return brushes.as_finding(
            f"{fact}. If the walls are already widened by their radius, give the map {key}. {_AS_IF}"
        )


_AS_IF = "The rest is judged as if it were there"


def _most_of(values: list[float]) -> float:
    """Returns the value that three quarters of these are within, so that a few odd units do not decide it."""
    return float(np.quantile(values, 0.75, method="lower"))
