"""Heat maps: where units went, lost time, waited, bumped and searched, over a range of time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.account import Account
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.statistics.heat_squares import FloorSquares, GridSquares
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.records import NONE, Array, Floats, ranges
from pathviz.search.pather import Pather
from pathviz.search.player import SearchPlayer
from pathviz.timeline.frames import EventKind, Frame, State
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import velocities_between
from pathviz.world.ground import Rect

LOST = "lost"  # the kind that is made from the delay account
UNITS = {
    "traffic": "distance walked",
    LOST: "seconds lost",
    "waiting": "seconds waited",
    "bumps": "bumps",
    "searching": "expansions",
}
_STEP, _MOST_SAMPLES = 0.25, 2400  # seconds between two sampled frames, unless that would give too many
_SQUARE = 2  # radii along its side
_LEAST_LOST = 0.1  # seconds in a square. Less is not worth showing
_LOST_SQUARE = 4  # radii. Smaller squares would show each unit of a standing queue, and not the queue
_MOST_SQUARES = 512  # along each axis of a grid
_MOST_PIECES = 16  # into which a step is cut, so that it colours every square on its way
_MOST_SEARCHES = 400  # with more, an even sample of them is used
_TOUCHING = 1.05
_INSTANT = 1e-6  # seconds

HeatSamples = tuple[Floats, Array | float, bool]  # points, the amounts to add there, and whether they are inferred


@dataclass(frozen=True, eq=False)
class Heat:
    kind: str
    start: float
    end: float
    values: Array  # [y, x], with NaN where there is none; or on a mesh, one for each of `squares`
    rect: Rect
    high: float  # the top of the colour scale, which few values exceed
    unit: str  # of the values
    is_inferred: bool
    squares: Floats | None = None  # on a mesh's floors, indexed [square, corner, x, y or height]


class _HeatQuery(NamedTuple):
    timeline: Timeline
    start: float
    end: float
    side: float  # of a square
    account: Account | None


def heat_of(
    timeline: Timeline,
    kind: str,
    start: float,
    end: float,
    bounds: Rect,
    is_stale: Callable[[], bool] = lambda: False,
    account: Account | None = None,
) -> Heat:
    """Returns a heat map of one of the kinds in UNITS. The kind LOST needs the timeline's delay account."""
    totals, is_inferred = _empty_squares(timeline, timeline.at(end), kind, bounds), False
    for points, amounts, is_guess in _SAMPLERS[kind](_HeatQuery(timeline, start, end, totals.side, account)):
        if is_stale():
            break
        totals.add(points, amounts)
        is_inferred |= is_guess and len(points) > 0
    sums, rect, squares = totals.result()
    values = np.where(sums > (_LEAST_LOST if kind == LOST else 0), sums, np.nan).astype(np.float32)
    values.flags.writeable = False
    high = float(np.quantile(sums[sums > 0], 0.98)) if sums.any() else 0
    unit = UNITS[kind].replace("distance", timeline.space.unit)
    return Heat(kind, start, end, values, rect, high, unit, is_inferred, squares)


def _empty_squares(timeline: Timeline, frame: Frame, kind: str, bounds: Rect) -> GridSquares | FloorSquares:
    side = (_LOST_SQUARE if kind == LOST else _SQUARE) * typical_size(timeline).radius
    if frame.mesh is not None and len(frame.mesh.cells.cells):
        return FloorSquares(frame.mesh, side)
    least = max(bounds.width, bounds.height) / _MOST_SQUARES
    if frame.ground is None and kind != "searching":
        return GridSquares(bounds, max(side, least))
    # A power of two keeps the squares in line with the tiles, and a search on tiles has nothing finer than one.
    side = 2.0 ** max(math.floor(math.log2(side)), math.ceil(math.log2(least)))
    return GridSquares(bounds, max(side, 1) if kind == "searching" else side)


def _sampled_frames(query: _HeatQuery) -> Iterator[tuple[Situation, Frame]]:
    """Yields frames at even steps of time, each with the one before."""
    timeline, start, end = query.timeline, query.start, query.end
    bodies, distance_fields, before = Bodies(timeline), DistanceFields(), timeline.at(start)
    step = max(_STEP, (end - start) / _MOST_SAMPLES)
    for frame in timeline.between(start, end):
        if (seconds := frame.time - before.time) >= step - 1e-6 and not frame.follows_gap:
            yield Situation(frame, bodies, distance_fields, velocities_between(before, frame)), before
        before = frame if seconds >= step - 1e-6 or frame.follows_gap else before


def _traffic(query: _HeatQuery) -> Iterator[HeatSamples]:
    for now, before in _sampled_frames(query):
        earlier = before.rows_of(now.ids)
        starts, ends = before.points[earlier[earlier != NONE]], now.frame.points[earlier != NONE]
        lengths = np.nan_to_num(np.hypot(*(ends - starts)[:, :2].T))
        counts = np.ceil(2 * lengths / query.side).clip(0, _MOST_PIECES).astype(np.int64)
        steps = np.arange(len(counts)).repeat(counts)
        shares = (ranges(np.zeros_like(counts), counts) + 0.5) / counts[steps]
        amounts = lengths[steps] / counts[steps] * query.timeline.space.tile_size
        yield starts[steps] + (ends - starts)[steps] * shares[:, None], amounts, False


def _lost(query: _HeatQuery) -> Iterator[HeatSamples]:
    """Yields the time that each stretch lost, spread evenly over the places at which its unit was meanwhile."""
    assert query.account is not None
    stretches = query.account.stretches
    stretches = stretches[(stretches["end"] >= query.start) & (stretches["start"] < query.end)]
    stretches = stretches[np.argsort(stretches["start"])]
    steps = min(math.ceil((query.end - query.start) / _STEP), _MOST_SAMPLES)
    times = np.linspace(query.start, query.end, steps + 1)
    begun = np.searchsorted(stretches["start"], times[1:])
    current: Array = stretches[:0]
    for (since, until), (first, last) in zip(pairwise(times), pairwise([0, *begun]), strict=True):
        if not len(current := np.concatenate([current[current["end"] >= since], stretches[first:last]])):
            continue
        lengths = np.maximum(current["end"] - current["start"], _INSTANT)
        before, after = (((time - current["start"]) / lengths).clip(0, 1) for time in (since, until))
        frame = query.timeline.at((since + until) / 2)
        points, rows = np.column_stack([current[axis] for axis in "xyz"]).astype(float), frame.rows_of(current["unit"])
        points[rows != NONE] = frame.points[rows[rows != NONE]]
        yield points, current["seconds"] * (after - before), False


def _waiting(query: _HeatQuery) -> Iterator[HeatSamples]:
    for now, before in _sampled_frames(query):
        points, seconds = now.frame.points, now.time - before.time
        yield points[now.units["state"] == State.WAITING], seconds, False
        if len(rows := np.flatnonzero((now.units["state"] == State.UNKNOWN) & now.is_going & (now.paces < SLOW_PACE))):
            yield points[rows[~now.have_nearly_arrived(rows)]], seconds, True


def _bumps(query: _HeatQuery) -> Iterator[HeatSamples]:
    """Yields the logged bumps. If the engine logs none, two units that come into contact count as a bump."""
    timeline = query.timeline
    are_logged = timeline.engine == "pathviz"
    for times, events in timeline.event_logs(query.start, query.end):
        is_bump = events["kind"] == EventKind.BUMP
        are_logged |= is_bump.any()
        bumps = events[is_bump]
        yield np.column_stack([bumps["x"], bumps["y"], _heights_of(timeline, bumps["unit"], times[is_bump])]), 1, False
    touching = np.zeros(0, np.int64)
    for now, _ in () if are_logged else _sampled_frames(query):
        pairs = now.bodies.pairs(now.units, _TOUCHING)
        before, touching = touching, now.ids[pairs].astype(np.int64) @ (2**31, 1)
        yield now.frame.points[pairs[~np.isin(touching, before)]].mean(axis=1), 1, True


def _heights_of(timeline: Timeline, units: Array, times: Floats) -> Floats:
    """Returns the height of each unit at the matching time if there is a mesh, and else NaN."""
    heights = np.full(len(units), np.nan)
    for time in np.unique(times).tolist() if timeline.last.mesh is not None else ():
        frame, is_then = timeline.at(time), times == time
        heights[is_then] = np.append(frame.units["z"], np.nan)[frame.rows_of(units[is_then])]
    return heights


def _searching(query: _HeatQuery) -> Iterator[HeatSamples]:
    """Yields the expanded nodes. A search whose nodes are not known counts at its start."""
    searches, pather = query.timeline.searches, Pather()
    numbers = range(searches.count_until(query.start - 1e-6), searches.count_until(query.end))
    stride = len(numbers) // _MOST_SEARCHES + 1
    for search in (searches[number] for number in numbers[::stride]):
        if search.graph is not None:
            yield search.graph.expanded_places, stride, stride > 1
        elif search.nodes is not None:
            expanded = search.nodes.events[search.nodes.events["act"] == NodeAction.EXPAND]
            yield np.column_stack([expanded["x"], expanded["y"]]) + 0.5, stride, stride > 1
        elif search.query is None and search.start is not None:
            height = _heights_of(query.timeline, np.array([search.unit]), np.array([search.time]))
            yield np.array([[*search.start, *height]]), (search.expansions or 1) * stride, True
        elif search.query is not None and (state := SearchPlayer(search.query, pather).state) is not None:
            yield state.at[~state.is_open], stride, stride > 1


_SAMPLERS = {"traffic": _traffic, LOST: _lost, "waiting": _waiting, "bumps": _bumps, "searching": _searching}
