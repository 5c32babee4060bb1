"""The values that can be plotted: the figures of units, the game's named values, and figures of the whole run."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from pathviz.analysis.units.figures import LOGGED, UnitFigure
from pathviz.app.features.units.figures import figures_in
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.trace.trace import PARAMETER
from pathviz.records import NONE
from pathviz.timeline.frames import EventKind, Frame, State
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

_POSITIONS = ("x", "y", "z", "height")
_LARGEST = 1e30  # a value beyond this stands for "none", as FLT_MAX does


class PlotScope(Enum):
    """What a value belongs to. Each is a heading in the list of values."""

    UNIT = "Of each unit with a track"
    RUN = "Of the whole run"
    GAME = "The game's own values"


@dataclass(frozen=True)
class Plottable:
    scope: PlotScope
    key: str
    title: str = field(compare=False)
    unit: str = field(default="", compare=False)  # of measure
    help: str = field(default="", compare=False)

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def is_from_zero(self) -> bool:
        """True for an amount, whose axis starts at 0 so that rounding errors do not look like large changes."""
        return self.scope is not PlotScope.GAME and self.key not in _POSITIONS and not self.key.startswith(LOGGED)


class RunStep(NamedTuple):
    """One frame of a run, with what led to it."""

    timeline: Timeline
    before: Frame
    frame: Frame

    def searches(self) -> list[SearchRecord]:
        searches = self.timeline.searches
        first = 0 if self.before is self.frame else searches.count_until(self.before.time)
        return list(searches.span(first, searches.count_until(self.frame.time)))

    def units_in(self, state: State) -> float:
        return int(np.count_nonzero(self.frame.units["state"] == state))

    def mean_speed(self) -> float:
        before, frame = self.before, self.frame
        rows = before.rows_of(frame.units["id"])
        if frame.time <= before.time or frame.follows_gap or not (is_known := rows != NONE).any():
            return math.nan
        steps = np.hypot(*(frame.units[axis][is_known] - before.units[axis][rows[is_known]] for axis in "xy"))
        return float(steps.mean() * self.timeline.space.tile_size / (frame.time - before.time))


class RunFigure(NamedTuple):
    help: str
    measure: Callable[[RunStep], float]
    is_given: Callable[[Timeline, Frame], bool] = lambda timeline, frame: True
    unit: str = ""  # "{length}" stands for the game's unit of length


def _has_states(timeline: Timeline, frame: Frame) -> bool:
    return bool(frame.units["state"].any())


def _has_searches(timeline: Timeline, frame: Frame) -> bool:
    return len(timeline.searches) > 0


def _in_state(state: State) -> RunFigure:
    return RunFigure(f"How many units are in the state {state.name.lower()}", lambda s: s.units_in(state), _has_states)


RUN_FIGURES = {
    **{f"{state.name.lower()} units": _in_state(state) for state in (State.WAITING, State.MOVING, State.IDLE)},
    "failed units": _in_state(State.FAILED),
    "units on the map": RunFigure("How many units there are", lambda step: len(step.frame.units)),
    "mean speed": RunFigure("Of all units, since the frame before", RunStep.mean_speed, unit="{length}/s"),
    "searches a frame": RunFigure("Path searches since the frame before", lambda s: len(s.searches()), _has_searches),
    "expansions a frame": RunFigure(
        "Nodes that the searches since the frame before expanded",
        lambda step: sum(search.expansions or 0 for search in step.searches()),
        lambda timeline, frame: _has_searches(timeline, frame) and timeline.searches[-1].expansions is not None,
    ),
    "bumps a frame": RunFigure(
        "Bump events since the frame before",
        lambda step: int(np.count_nonzero(step.frame.events["kind"] == EventKind.BUMP)),
        lambda timeline, frame: timeline.engine == REFERENCE_ENGINE,
    ),
    "time of a tick": RunFigure(
        "The timings of all its stages, added up",
        lambda step: sum(step.frame.timings.values()) if step.frame.timings else math.nan,
        lambda timeline, frame: bool(frame.timings),
        "ms",
    ),
}


def game_value(frame: Frame, name: str) -> float:
    """Returns one of the game's named values, or NaN if it is not a number in this frame."""
    value = next((one.value for one in reversed(frame.readings) if one.name == name and not one.is_hash), "")
    return math.nan if isinstance(value, str) or not abs(value) < _LARGEST else value


def plottable_figure(figure: UnitFigure) -> Plottable:
    return Plottable(PlotScope.UNIT, figure.key, figure.title, figure.unit, figure.help)


def plottable_game_value(name: str) -> Plottable:
    return Plottable(PlotScope.GAME, name, name, help="A value that the game logs")


def plottables(work: Workspace) -> list[Plottable]:
    """Returns all that the shown run can plot, judging by the playhead's frame and the last one."""
    timeline, frames = work.timeline, (work.scene.frame, work.timeline.last)
    values = [plottable_figure(figure) for frame in frames for figure in figures_in(work).offered(frame).values()]
    for title, figure in RUN_FIGURES.items():
        if any(figure.is_given(timeline, frame) for frame in frames):
            unit = figure.unit.format(length=timeline.space.unit)
            values.append(Plottable(PlotScope.RUN, title, title, unit, figure.help))
    numbers = (one for frame in frames for one in frame.readings if not one.is_hash and not isinstance(one.value, str))
    values += [plottable_game_value(one.name) for one in numbers if not one.name.startswith(PARAMETER)]
    return list(dict.fromkeys(values))
