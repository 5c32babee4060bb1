"""The kinds of data that a source has. An overlay is offered only if the source has what it draws."""

from collections.abc import Callable
from enum import Flag, auto

import numpy as np

from pathviz.records import NONE
from pathviz.timeline.frames import Frame, Mark, State
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.timeline.velocities import Velocity


class Logged(Flag):
    NOTHING = 0
    UNITS = auto()
    STATES = auto()
    GOALS = auto()
    TARGETS = auto()
    PATHS = auto()
    RAW_PATHS = auto()
    SEARCHES = auto()  # its own, or a ground that can be probed
    MAP = auto()  # tiles or a navmesh
    COSTS = auto()
    STEERING = auto()
    DRAWINGS = auto()
    MARKERS = auto()
    REMOTE_PLACES = auto()
    REMOTE_PRIORITIES = auto()
    # These come from the marks of units, which the reference engine sets and a trace may log.
    REQUESTS = auto()
    LANES = auto()
    SMALL_RADII = auto()
    WATCHDOG = auto()
    PACE = auto()


_MARKS = {
    Logged.REQUESTS: Mark.QUEUED | Mark.CACHED,
    Logged.LANES: Mark.OUTBOUND | Mark.HOMEBOUND,
    Logged.SMALL_RADII: Mark.SMALL,
    Logged.WATCHDOG: Mark.DETOURING | Mark.WANDERING | Mark.BREAKING_FREE,
    Logged.PACE: Mark.BRAKING | Mark.DOWNHILL,
}
# A run of the reference engine may have these at any moment, since the user can place units and give orders.
_OF_THE_ENGINE = Logged(sum(one.value for one in _MARKS)) | (
    Logged.UNITS | Logged.STATES | Logged.GOALS | Logged.TARGETS | Logged.PATHS | Logged.RAW_PATHS
)


def has_steering(frame: Frame, space: Space) -> bool:
    return any(velocity.is_in(frame, space) for velocity in Velocity) or len(frame.neighbours) > 0


def logged_in(timeline: Timeline, frame: Frame, known: Logged = Logged.NOTHING) -> Logged:
    """Returns `known`, with what this frame and the timeline's own tables show that the source has."""
    known |= _OF_THE_ENGINE if timeline.engine == REFERENCE_ENGINE else Logged.NOTHING
    units, has_map = frame.units, frame.ground is not None or frame.mesh is not None
    tests: dict[Logged, Callable[[], object]] = {
        Logged.UNITS: lambda: timeline.roster,
        Logged.STATES: lambda: (units["state"] != State.UNKNOWN).any(),
        Logged.GOALS: lambda: not np.isnan(units["goal_x"]).all(),
        Logged.TARGETS: lambda: ((units["target"] != NONE) & (units["goal_range"] > 0)).any(),
        Logged.PATHS: lambda: len(timeline.paths),
        Logged.RAW_PATHS: lambda: _has_raw_path(timeline, frame),
        Logged.SEARCHES: lambda: has_map or len(timeline.searches),
        Logged.MAP: lambda: has_map,
        Logged.COSTS: lambda: frame.terrain is not None and frame.terrain.costs is not None,
        Logged.STEERING: lambda: has_steering(frame, timeline.space),
        Logged.DRAWINGS: lambda: frame.drawings,
        Logged.MARKERS: lambda: any(remark.at is not None for remark in timeline.remarks),
        Logged.REMOTE_PLACES: lambda: {"seen_x", "seen_y"} <= frame.values.keys(),
        Logged.REMOTE_PRIORITIES: lambda: {"priority", "staleness"} & frame.values.keys(),
    }
    marks = int(np.bitwise_or.reduce(units["marks"]))
    found = [kind for kind, test in tests.items() if kind not in known and test()]
    for kind in found + [kind for kind, its_marks in _MARKS.items() if marks & its_marks]:
        known |= kind
    return known


def _has_raw_path(timeline: Timeline, frame: Frame) -> bool:
    """True if the frame's newest path was logged as it was before smoothing, too."""
    newest = int(frame.units["path"].max(initial=NONE))
    return newest != NONE and len(timeline.paths[newest].raw) > 0
