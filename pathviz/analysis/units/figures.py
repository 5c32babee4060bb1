"""The named numbers that a unit has at a moment, for the Units table, for colouring and for plots.

    figures = UnitFigures(timeline, account, history)
    figures.offered(frame)                        # what this run can give, by key
    figures.of_frame("speed", frame)              # a value for each row of `frame.units`
    figures.over_time(["speed"], unit, 0, 60)     # one unit's values in each frame of a span

Values are in the game's own units, and NaN where they are not known. Each figure is one function of a `UnitSample`,
which holds either many units at one moment or one unit at many moments.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.account import Account
from pathviz.analysis.units.history import Given, UnitHistories, given_in
from pathviz.analysis.units.lateness import LatenessIndex
from pathviz.analysis.units.samples import UnitSample, sample_of_frame, sample_over_time
from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.velocities import Velocity

LOGGED = "logged."  # starts the key of a trace's own column, so that it cannot be the key of one of ours
LATENESS_KEYS = frozenset({"late", "lost", "late_total"})  # the figures that need the delay account
_LARGEST = 1e30  # a logged value beyond this stands for "none", as FLT_MAX does
_COARSEST_SINCE = 0.1  # seconds; `UnitRow.since` is a float32, which is too coarse for a clock that counts from 1970
_VELOCITY_HELP = {
    Velocity.WANTED: "The speed that it wants along its path, before avoidance",
    Velocity.AVOIDED: "Its speed after avoidance",
    Velocity.ACTUAL: "The speed that its engine holds for it",
}


@dataclass(frozen=True)
class UnitFigure:
    key: str  # the same in every run, so it can be stored or typed
    title: str  # no two figures of a run have the same
    unit: str  # such as "m/s", or ""
    help: str
    measure: Callable[[UnitSample], Array] = field(compare=False, repr=False)
    decimals: int | None = None  # that are shown; None for six significant digits

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def number(self, value: float) -> str:
        """Returns a value as text without its unit, or "" if it is not known."""
        if math.isnan(value):
            return ""
        if self.decimals is None:
            return f"{value:z.0f}" if float(value).is_integer() and abs(value) < 1e15 else f"{value:.6g}"
        return f"{value:z.{self.decimals}f}"

    def text(self, value: float) -> str:
        """Returns a value as text with its unit, such as "3.50 m/s", or "" if it is not known."""
        space = " " if self.unit not in ("", "%", "°") else ""
        return "" if math.isnan(value) else f"{self.number(value)}{space}{self.unit}"


class FigureSeries(NamedTuple):
    """One unit's figures over time. Values are NaN while it is off the map, and once in each gap of the run."""

    times: Floats
    values: dict[str, Floats]  # by key


class UnitFigures:
    """The figures of one run's units. It is cheap to make, and any thread may use it.

    Lateness needs the run's delay account, and searches need its history (`history_of`).
    """

    def __init__(
        self, timeline: Timeline, account: Account | None = None, history: UnitHistories | None = None
    ) -> None:
        self.timeline, self.account, self.history = timeline, account, history

    def given(self, frame: Frame) -> Given:
        """Returns which facts the run gives. With no history, it judges by this frame alone."""
        given = Given.NOTHING if self.history is None else self.history.given
        return given | given_in(self.timeline, frame, ~given)

    def offered(self, frame: Frame) -> dict[str, UnitFigure]:
        """Returns the figures that the run can give, by key."""
        given = self.given(frame)
        if np.spacing(np.float32(max(abs(self.timeline.start), abs(self.timeline.end)))) > _COARSEST_SINCE:
            given &= ~Given.STATES
        space = self.timeline.space
        ours = [figure for needs, figure in self._built_in() if needs in given]
        ours += _steering(space, [one for one in Velocity if one.is_in(frame, space)])
        taken, logged = {name for figure in ours for name in (figure.key, figure.title)}, []
        for name in frame.values:
            title = name
            while title in taken:
                title += " (logged)"
            taken.add(title)
            logged.append(_logged(name, title))
        return {figure.key: figure for figure in (*ours, *logged)}

    def of_frame(self, key: str, frame: Frame) -> Floats:
        """Returns a figure for each row of `frame.units`."""
        return self.of_sample(key, sample_of_frame(self.timeline, frame))

    def over_time(
        self, keys: Iterable[str], unit: int, start: float, end: float, is_stale: Callable[[], bool] = lambda: False
    ) -> FigureSeries:
        """Returns a unit's figures in the frames from `start` to `end`. It unpacks them all, so call it in a job."""
        keys = list(keys)
        sample = sample_over_time(self.timeline, unit, start, end, is_stale, "height" in keys, "neighbours" in keys)
        values = {key: np.where(sample.is_on_map, self.of_sample(key, sample), np.nan) for key in keys}
        return FigureSeries(sample.times, values)

    def of_sample(self, key: str, sample: UnitSample) -> Floats:
        """Returns a figure for each row of a sample. A key that this run does not have gives NaN."""
        if key.startswith(LOGGED):
            figure: UnitFigure | None = _logged(key.removeprefix(LOGGED), "")
        else:
            known = (*(figure for _, figure in self._built_in()), *_steering(self.timeline.space, list(Velocity)))
            figure = next((figure for figure in known if figure.key == key), None)
        if figure is None:
            return np.full(len(sample.ids), np.nan)
        with np.errstate(all="ignore"):
            values = np.asarray(figure.measure(sample), np.float64)
            return np.where(np.abs(values) < _LARGEST, values, np.nan)

    def _built_in(self) -> list[tuple[Given, UnitFigure]]:
        """Returns each of our figures with what a run must give for it."""
        figures = _of_motion(self.timeline.space)
        if self.account is not None:
            figures += [(Given.NOTHING, figure) for figure in _of_lateness(self.account)]
        if (history := self.history) is not None:
            about = "How many path searches it has made so far. Taking a path that another unit found does not count"
            count = UnitFigure("searches", "searches", "", about, lambda s: history.searches.count(s.ids, s.times), 0)
            figures.append((Given.SEARCHES, count))
        return figures


def _decimals(space: Space) -> int:
    return 0 if space.unit in ("cm", "mm") else 2


def _of_motion(space: Space) -> list[tuple[Given, UnitFigure]]:
    size, digits, length, speed = space.tile_size, _decimals(space), space.unit, f"{space.unit}/s"

    def figure(
        key: str, title: str, unit: str, help: str, measure: Callable[[UnitSample], Array], decimals: int = digits
    ) -> UnitFigure:
        return UnitFigure(key, title, unit, help, measure, decimals)

    def to_goal(sample: UnitSample) -> Array:
        return np.asarray(np.hypot(sample["goal_x"] - sample["x"], sample["goal_y"] - sample["y"]) * size)

    def in_state(sample: UnitSample) -> Array:
        return np.asarray(np.maximum(sample.times - sample["since"], 0))

    def coordinate(axis: int) -> UnitFigure:
        name, about = space.plane[axis], "Its position, on the game's own axis"
        return figure(name, name, length, about, lambda s: s.coordinates(axis))

    def height(sample: UnitSample) -> Array:
        return space.floor + sample.heights() * size

    moved, share = "How fast it moved since the frame before, on the level", "Its speed as a share of its top speed"
    return [
        (Given.NOTHING, figure("speed", "speed", speed, moved, lambda s: s.speeds() * size)),
        (
            Given.TOP_SPEEDS,
            figure("pace", "share of top speed", "%", share, lambda s: 100 * s.speeds() / s.top_speeds(), 0),
        ),
        (
            Given.TOP_SPEEDS,
            figure("top_speed", "top speed", speed, "The fastest that it may go now", lambda s: s.top_speeds() * size),
        ),
        (
            Given.STATES,
            figure("in_state", "time in state", "s", "Since its state, or the reason for it, changed", in_state, 1),
        ),
        (Given.GOALS, figure("to_goal", "distance to goal", length, "In a straight line, on the level", to_goal)),
        (Given.RADII, figure("radius", "radius", length, "The radius of its body", lambda s: s["radius"] * size)),
        (Given.NOTHING, coordinate(0)),
        (Given.NOTHING, coordinate(1)),
        (
            Given.HEIGHTS,
            figure("height", "height", length, f"Where it is on the {space.up} axis, which is up", height),
        ),
        (
            Given.NEIGHBOURS,
            figure(
                "neighbours", "neighbours", "", "How many units its avoidance looks at", lambda s: s.neighbours(), 0
            ),
        ),
    ]


def _of_lateness(account: Account) -> list[UnitFigure]:
    return [
        UnitFigure(
            "late",
            "lateness",
            "s",
            "How late its current order is, or else its last one, as the Unit panel says. "
            "That is for the whole order, as far as the run goes, even if the playhead is in the middle of it",
            lambda s: LatenessIndex.of(account).of_whole_orders(s.ids, s.times),
            1,
        ),
        UnitFigure(
            "lost",
            "time lost so far",
            "s",
            "The part of its lateness that it had lost by this moment",
            lambda s: LatenessIndex.of(account).so_far(s.ids, s.times),
            1,
        ),
        UnitFigure(
            "late_total",
            "total lateness",
            "s",
            "The lateness of all its orders in the whole run, added up",
            lambda s: LatenessIndex.of(account).of_all_orders(s.ids),
            1,
        ),
    ]


def _steering(space: Space, logged: list[Velocity]) -> list[UnitFigure]:
    def way(sample: UnitSample, velocity: Velocity) -> Array:
        first, second = map(sample.logged, velocity.columns(space))
        return np.asarray(first + 1j * second)

    def speed(one: Velocity) -> UnitFigure:
        unit, digits = f"{space.unit}/s", _decimals(space)
        return UnitFigure(one.value, f"{one} speed", unit, _VELOCITY_HELP[one], lambda s: abs(way(s, one)), digits)

    def turn(sample: UnitSample) -> Array:
        change = way(sample, Velocity.AVOIDED) * way(sample, Velocity.WANTED).conjugate()
        return np.where(change == 0, 0, abs(np.angle(change, deg=True)))

    figures = [*map(speed, logged)]
    if Velocity.WANTED in logged and Velocity.AVOIDED in logged:
        figures.append(UnitFigure("turn", "turn by avoidance", "°", "How far avoidance turned it", turn, 0))
    return figures


def _logged(name: str, title: str) -> UnitFigure:
    return UnitFigure(LOGGED + name, title, "", "A column that the game logs", lambda sample: sample.logged(name))
