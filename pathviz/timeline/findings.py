"""Findings: the faults that are found in a timeline."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pathviz.records import NONE, Floats, Ints
from pathviz.timeline.jam_states import CHECK_INTERVAL, JamState, states_at
from pathviz.world.ground import Point

# The kinds for units that do get along, but lose time for no good reason.
BAD_MOVEMENT_KINDS = ("tailgating", "stop_and_go", "costly_route", "not_surrounding", "stopped_short", "idle_gap")
KINDS = (
    *("overlap", "in_wall", "teleport", "stuck", "deadlock", "oscillation", "repath_storm", "detour", "gave_up"),
    *("unreachable", *BAD_MOVEMENT_KINDS),
)
SEARCH_KINDS = ("not_cheapest", "inadmissible", "reopened", "corner_cut", "wrong_cost", "suboptimal")
MESH_KINDS = (  # the most harmful first
    *("t_junction", "near_miss", "shared_edge", "dangling_link", "narrow_gap", "self_crossing"),
    *("overlapping_polygons", "island", "concave", "degenerate"),
)
JAMS = ("stuck", "deadlock")
# The kinds that a mistake in setting up an agent can cause.
DIAGNOSED_KINDS = (*JAMS, "oscillation", "repath_storm", "detour", "gave_up", "unreachable", "in_wall")


@dataclass(frozen=True, eq=False)
class MeshSpot:
    """One place where a navmesh has a fault."""

    at: Point
    height: float
    text: str
    polygons: Ints  # indexes into the mesh's polygons
    ids: Ints  # the engine's own numbers for them
    lines: Floats  # the faulty edges, link or gap, indexed [line, start or end, axis]
    reach: float  # how far round `at` a picture of it should show


@dataclass(frozen=True)
class Finding:
    """A fault in a run, such as a deadlock or a unit inside a wall, or a fault of a navmesh."""

    kind: str
    time: float  # when it began
    at: Point
    units: tuple[int, ...]  # indexes into Timeline.roster; the units that cause the fault come first
    text: str
    cause: str = ""  # a short label such as "head on"; a shrunk scenario must give the same one
    is_inferred: bool = False  # pathviz had to guess something that the timeline does not state
    noticed: float = 0  # when a detector first reported it
    end: float = 0  # when it was last seen
    number: int = NONE  # its id, which stays the same when later reports are merged into it
    search: int = NONE  # for a fault in a search: the index into Timeline.searches
    event: int = NONE  # and the index of the faulty node event in that search
    depth: float = 0  # the deepest overlap with a unit or a wall, in tiles
    stage: str = ""  # the stage of the engine that lost the first unit's motion; see analysis/stages/
    mistake: str = ""  # the usual mistake that causes it, such as "overshoot"
    setting: str = ""  # the engine's own name for the setting to change
    height: float = math.nan  # of `at`, if the run has heights
    spots: tuple[MeshSpot, ...] = ()  # for faults of a navmesh: the worst of them, starting with the one at `at`
    count: int = 1  # how many such faults it stands for
    harm: float = 0  # the time that its units lost by it, summed over the units, in seconds
    assumed: tuple[str, ...] = ()  # a phrase for each radius or speed that it rests on, and that the run does not give
    is_widespread: bool = False  # it stands for something that happens all the time, and is probably by design
    blamed: tuple[int, ...] = ()  # the units at fault, if that is not only the first; read it as `culprits`
    described: float = 0  # the moment that its text describes
    given_up: tuple[int, ...] = ()  # those of a jam's units whose engine then said that they had failed
    states: Sequence[JamState] = field(default=(), compare=False, repr=False)  # of a jam; the list may still grow

    @property
    def culprits(self) -> tuple[int, ...]:
        """The units at fault, such as the two that meet head on in a deadlock. The other `units` suffer from them."""
        return self.blamed or self.units[:1]

    @property
    def clearest_time(self) -> float:
        """The best moment to look at it."""
        if self.kind == "gave_up":
            return self.time
        return self.described if self.kind in (*JAMS, "overlap") and not self.is_widespread else self.noticed

    @property
    def full_text(self) -> str:
        """Its text, with how many gave up and what was assumed."""
        text = self.text
        if self.given_up:
            who = f"{len(self.given_up):,} of its {len(self.units):,} units" if len(self.units) > 1 else "It"
            text = f"{text}. {who} gave up"
        return f"{text} (assumed: {' and '.join(self.assumed)})" if self.assumed else text

    def text_at(self, time: float) -> str:
        """Returns its full text for the time of a frame. If that describes another moment, it says so."""
        state, then = self._main_state_at(time), f"At {round(self.described, 1):g} s: {self.full_text}"
        if state is not None:
            return self.full_text if state.text == self.text else f"Now: {state.text}. {then}"
        return then if self._changes and abs(time - self.described) >= CHECK_INTERVAL else self.full_text

    @property
    def _changes(self) -> bool:
        """True if different units may be at fault in the course of it."""
        return self.kind in (*JAMS, "overlap") and len(self.units) > 2 and not self.is_widespread

    def culprits_at(self, time: float) -> tuple[int, ...]:
        """Returns the units at fault at the time of a frame. In a long jam they change."""
        return self.culprits if (state := self._main_state_at(time)) is None else state.culprits

    def _main_state_at(self, time: float) -> JamState | None:
        states = states_at(self.states, time)
        return max(states, key=lambda one: (one.text == self.text, one.is_deadlock, len(one.units)), default=None)

    def is_same_as(self, other: "Finding | None") -> bool:
        """True if the two are reports of one fault. A run's findings and a navmesh's are numbered apart."""
        return other is not None and (self.number, bool(self.spots)) == (other.number, bool(other.spots))


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Returns a run's findings with the most harmful first.

    Of those that cost no time, the longest is first, and the widespread ones are last.
    """
    return sorted(findings, key=lambda one: (-one.harm, one.is_widespread, -round(one.end - one.time, 3), one.time))


def harm_text(harm: float) -> str:
    if harm < 0.05:
        return "no time lost"
    return f"{harm:,.{0 if harm >= 10 else 1}f} unit-seconds lost"
