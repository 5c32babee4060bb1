"""Heat maps: where units went, waited, bumped and searched, over a range of time."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.records import Array, Floats
from pathviz.search.pather import Pather
from pathviz.search.player import SearchPlayer
from pathviz.timeline.frames import EventKind, State
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import velocities_between
from pathviz.world.ground import Rect

UNITS = {"traffic": "tiles walked", "waiting": "seconds waited", "bumps": "bumps", "searching": "expansions"}
_STEP, _MOST_SAMPLES = 0.25, 2400  # seconds between two sampled frames, unless that would give too many
_MOST_CELLS = 512  # along each axis
_MOST_SEARCHES = 400  # with more, an even sample of them is used
_TOUCHING = 1.05

HeatSamples = tuple[Floats, Array | float, bool]  # positions, the amounts to add there, and whether they are inferred


class Heat(NamedTuple):
    kind: str
    start: float
    end: float
    values: Array  # [y, x]; NaN where there is none
    rect: Rect
    high: float  # the top of the colour scale, which few cells exceed
    is_inferred: bool


def heat_of(
    timeline: Timeline, kind: str, start: float, end: float, bounds: Rect, is_stale: Callable[[], bool] = lambda: False
) -> Heat:
    cell = 2.0 ** math.ceil(math.log2(max(max(bounds.width, bounds.height) / _MOST_CELLS, 0.5)))
    cell = max(cell, 1) if kind == "searching" else cell
    shape = math.ceil(bounds.height / cell), math.ceil(bounds.width / cell)
    totals, is_inferred = np.zeros(shape), False
    for places, amounts, is_guess in _SAMPLERS[kind](timeline, start, end):
        if is_stale():
            break
        columns, rows = ((places - bounds[:2]) // cell).astype(np.int64).clip(0, (shape[1] - 1, shape[0] - 1)).T
        np.add.at(totals, (rows, columns), amounts)
        is_inferred |= is_guess and len(places) > 0
    values = np.where(totals > 0, totals, np.nan).astype(np.float32)
    values.flags.writeable = False
    high = float(np.quantile(totals[totals > 0], 0.98)) if totals.any() else 0
    return Heat(kind, start, end, values, Rect(*bounds[:2], shape[1] * cell, shape[0] * cell), high, is_inferred)


def _sampled_frames(timeline: Timeline, start: float, end: float) -> Iterator[tuple[Situation, float]]:
    """Yields frames at even steps of time, each with the seconds since the one before."""
    bodies, distance_fields, before = Bodies(timeline), DistanceFields(), timeline.at(start)
    step = max(_STEP, (end - start) / _MOST_SAMPLES)
    for frame in timeline.between(start, end):
        if (seconds := frame.time - before.time) >= step - 1e-6 and not frame.follows_gap:
            yield Situation(frame, bodies, distance_fields, velocities_between(before, frame)), seconds
        before = frame if seconds >= step - 1e-6 or frame.follows_gap else before


def _traffic(timeline: Timeline, start: float, end: float) -> Iterator[HeatSamples]:
    for now, seconds in _sampled_frames(timeline, start, end):
        for back in (0.25, 0.75):
            yield now.places - now.velocities * seconds * back, np.hypot(*now.velocities.T) * seconds / 2, False


def _waiting(timeline: Timeline, start: float, end: float) -> Iterator[HeatSamples]:
    for now, seconds in _sampled_frames(timeline, start, end):
        yield now.places[now.units["state"] == State.WAITING], seconds, False
        if len(rows := np.flatnonzero((now.units["state"] == State.UNKNOWN) & now.is_going & (now.paces < SLOW_PACE))):
            yield now.places[rows[~now.have_nearly_arrived(rows)]], seconds, True


def _bumps(timeline: Timeline, start: float, end: float) -> Iterator[HeatSamples]:
    """Yields the logged bumps. If the engine logs none, two units that come into contact count as a bump."""
    are_logged = timeline.engine == "pathviz"
    for _, events in timeline.event_logs(start, end):
        bumps = events[events["kind"] == EventKind.BUMP]
        are_logged |= len(bumps) > 0
        yield np.nan_to_num(np.column_stack([bumps["x"], bumps["y"]])), 1, False
    touching = np.zeros(0, np.int64)
    for now, _ in () if are_logged else _sampled_frames(timeline, start, end):
        pairs = now.bodies.pairs(now.units, _TOUCHING)
        before, touching = touching, now.ids[pairs].astype(np.int64) @ (2**31, 1)
        yield now.places[pairs[~np.isin(touching, before)]].mean(axis=1), 1, True


def _searching(timeline: Timeline, start: float, end: float) -> Iterator[HeatSamples]:
    """Yields the expanded nodes. A search whose nodes are not known counts at its start."""
    searches, pather = timeline.searches, Pather()
    numbers = range(searches.count_until(start - 1e-6), searches.count_until(end))
    stride = len(numbers) // _MOST_SEARCHES + 1
    for search in (searches[number] for number in numbers[::stride]):
        if search.nodes is not None:
            expanded = search.nodes.events[search.nodes.events["act"] == NodeAction.EXPAND]
            yield np.column_stack([expanded["x"], expanded["y"]]) + 0.5, stride, stride > 1
        elif search.query is None and search.start is not None:
            yield np.array([search.start]), (search.expansions or 1) * stride, True
        elif search.query is not None and (state := SearchPlayer(search.query, pather).state) is not None:
            yield state.at[~state.is_open], stride, stride > 1


_SAMPLERS = {"traffic": _traffic, "waiting": _waiting, "bumps": _bumps, "searching": _searching}
