"""Breakpoints: the conditions that pause playback."""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array, Table
from pathviz.timeline.all_events import events_between
from pathviz.timeline.event_kinds import kinds_of
from pathviz.timeline.event_text import describe_with_unit, phrase
from pathviz.timeline.findings import KINDS, SEARCH_KINDS, Finding
from pathviz.timeline.frames import Event, Frame, State
from pathviz.timeline.paths import SearchOutcome
from pathviz.timeline.place_text import height_text, point_text
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect
from pathviz.world.mesh.box_tree import overlapping
from pathviz.world.mesh.navmesh import Navmesh

ANY = "any"
CHOICES = {
    "a finding": (ANY, *KINDS, *SEARCH_KINDS),
    "entering a state": tuple(state.name.lower() for state in State if state != State.UNKNOWN),
    "entering an area": (),
    "a failed search": (),
    "an event": (),  # its choices depend on the run; see `choices_for`
}
_ANY_HEIGHT = (-math.inf, math.inf)
FINDING, STATE, AREA, FAILED_SEARCH, EVENT = CHOICES


def choices_for(timeline: Timeline, on: str) -> tuple[str, ...]:
    return tuple(kinds_of(timeline)) if on == EVENT else CHOICES[on]


class Hit(NamedTuple):
    time: float
    unit: int
    text: str
    search: int = NONE


@dataclass(eq=False)
class Breakpoint:
    on: str  # one of CHOICES
    choice: str = ""
    area: Rect | None = None
    units: frozenset[str] = frozenset()  # unit ids as the user sees them; empty for any unit
    is_on: bool = True
    heights: tuple[float, float] = _ANY_HEIGHT  # the lowest and highest at which a unit is in the area
    area_text: str = ""  # the area in the game's own coordinates
    words: str = ""  # that an event's text must have, in any case

    def __str__(self) -> str:
        what = self.choice or self.area_text or ("[{:g}, {:g}, {:g}, {:g}]".format(*self.area) if self.area else "")
        what += f' with "{self.words}"' if self.words else ""
        whom = f"#{min(self.units)}" if len(self.units) == 1 else f"{len(self.units)} units"
        text = f"{self.on.capitalize()}: {what}" if what else self.on.capitalize()
        return f"{text}, for {whom}" if self.units else text

    def is_same_as(self, other: "Breakpoint") -> bool:
        """True if the two pause on the same things, when they are on."""
        return astuple(replace(self, is_on=True)) == astuple(replace(other, is_on=True))

    def put_on_mesh(self, mesh: Navmesh, space: Space, corner_heights: Iterable[float]) -> None:
        """Names the area in the game's coordinates. Where floors overlap, it keeps to those of the area's corners."""
        assert self.area is not None
        x, y, width, depth = self.area
        self.area_text = f"{point_text(space, x, y)} to {point_text(space, x + width, y + depth)}"
        cells = overlapping(mesh.cells.tree, np.array([(x, y, x + width, y + depth)]))[:, 1]
        known = [height for height in corner_heights if not math.isnan(height)]
        if known and mesh.floors[cells].any():
            self.heights = min(known) - mesh.headroom, max(known) + mesh.headroom
            self.area_text += f", near {height_text(space, known[0])}"

    def in_findings(self, timeline: Timeline, findings: Iterable[Finding]) -> Hit | None:
        for finding in findings if self.on == FINDING else ():
            unit = self._first_watched(timeline, np.array(finding.units or [NONE]))
            if unit is not None and self.choice in (ANY, finding.kind):
                text = f"{finding.kind}, since {finding.time:g} s: {finding.text}"
                return Hit(finding.noticed, unit, text, finding.search)
        return None

    def in_frame(self, timeline: Timeline, before: Frame, frame: Frame) -> Hit | None:
        if self.on == EVENT:
            events = events_between(before, frame)
            events = events[events["kind"] == kinds_of(timeline).get(self.choice, NONE)]
            if self.words and len(events):
                events = events[self._have_words(timeline, events)]
            if (unit := self._first_watched(timeline, events["unit"])) is None:
                return None
            return Hit(frame.time, unit, describe_with_unit(timeline, events[events["unit"] == unit][0]))
        if self.on == FAILED_SEARCH:
            return self._failed_search(timeline, before.time, frame.time)
        if self.on == FINDING:
            return None
        unit = self._first_watched(timeline, np.setdiff1d(self._matching_units(frame), self._matching_units(before)))
        what = "entered the area" if self.area else f"is now {self.choice}"
        return None if unit is None else Hit(frame.time, unit, f"{timeline.label(unit)} {what}")

    def _have_words(self, timeline: Timeline, events: Table[Event]) -> Array:
        phrases = events["why"].astype(np.int64) * len(State) + events["state"]
        _, samples, which = np.unique(phrases, return_index=True, return_inverse=True)
        words = self.words.casefold()
        return np.array([words in phrase(timeline, events[row]).casefold() for row in samples.tolist()])[which]

    def _matching_units(self, frame: Frame) -> Array:
        if self.area is not None:
            is_elsewhere = (frame.units["z"] < self.heights[0]) | (frame.units["z"] > self.heights[1])
            return np.compress((self.area.distance_to(*frame.positions.T) == 0) & ~is_elsewhere, frame.units["id"])
        return np.compress(frame.units["state"] == State[self.choice.upper()], frame.units["id"])

    def _failed_search(self, timeline: Timeline, after: float, until: float) -> Hit | None:
        searches, first = timeline.searches, timeline.searches.count_until(after)
        for number, search in enumerate(searches.span(first, searches.count_until(until)), first):
            unit = self._first_watched(timeline, np.array([search.unit, *search.others]))
            if search.outcome not in ("", SearchOutcome.FOUND) and unit is not None:
                return Hit(until, unit, f"a search ended as {search.outcome}", number)
        return None

    def _first_watched(self, timeline: Timeline, ids: Array) -> int | None:
        matching = (u for u in ids.tolist() if not self.units or (u != NONE and timeline.roster[u].name in self.units))
        return next(matching, None)
