"""What each unit did in a part of a run: where it came in, what it was told, and where it went out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.ground.distance_fields import Destination, DistanceFields
from pathviz.records import NONE
from pathviz.scenario.commands import Hold, Move, Stop
from pathviz.timeline.frames import Frame, State, UnitRow
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

_LOOK_EVERY = 0.25  # seconds
_NEW_GOAL = 1.5  # tiles by which a goal moves before it is a new order
_STRIDE, _INSET = 0.5, 0.5  # tiles
_SAME_WAY_OUT = 5


class Excerpt(NamedTuple):
    start: float
    end: float
    area: Rect


Order = Move | Hold | Stop


@dataclass
class UnitHistory:
    unit: int
    time: float
    at: Point
    latest: Point
    fastest: float = 0
    orders: list[tuple[float, Order]] = field(default_factory=list)
    way_out: Point | None = None  # where it left, or would have
    is_inferred: bool = False


def frames_of(timeline: Timeline, excerpt: Excerpt) -> Iterator[Frame]:
    """A few a second."""
    yield (last := timeline.at(excerpt.start))
    for frame in timeline.between(excerpt.start, excerpt.end):
        if frame.time >= last.time + _LOOK_EVERY - 1e-6:
            yield (last := frame)


def visits_in(timeline: Timeline, excerpt: Excerpt) -> list[UnitHistory]:
    """Only a unit's first, and none of one that collides with nothing."""
    visits, present, before = dict[int, UnitHistory](), set[int](), None
    for frame in frames_of(timeline, excerpt):
        rows = frame.units[excerpt.area.distance_to(*frame.positions.T) == 0]
        for unit in present - {*rows["id"].tolist()}:
            visits[unit].way_out = visits[unit].latest
            present.remove(unit)
        for row in rows:
            unit, at = int(row.id), (float(row.x), float(row.y))
            if unit not in visits and walls_of(timeline.roster[unit], None):
                visits[unit] = UnitHistory(unit, max(frame.time, excerpt.start), at, at)
                present.add(unit)
            if unit in present:
                _follow(visits[unit], frame, row, math.inf if before is None else frame.time - before.time)
        before = frame
    _route_out(timeline, excerpt, list(visits.values()))
    return list(visits.values())


def _follow(visit: UnitHistory, frame: Frame, row: UnitRow, seconds: float) -> None:
    at, last = (float(row.x), float(row.y)), visit.orders[-1][1] if visit.orders else Stop()
    visit.fastest, visit.latest = max(visit.fastest, math.dist(at, visit.latest) / seconds), at
    quarry = None if row.target == NONE else frame.unit(row.target)
    goal = (float(row.goal_x), float(row.goal_y)) if quarry is None else (float(quarry.x), float(quarry.y))
    order: Order = Hold() if row.state == State.HOLDING else Stop() if math.isnan(goal[0]) else Move(goal)
    if isinstance(last, Move) and isinstance(order, Move):
        is_news = math.dist(last.to, order.to) > _NEW_GOAL
    else:  # that it arrived, or gave up, is for the engine under test to repeat or not
        is_news = order != last and not (isinstance(last, Move) and order == Stop())
    visit.orders += [(max(frame.time, visit.time), order)] * is_news


def _route_out(timeline: Timeline, excerpt: Excerpt, visits: list[UnitHistory]) -> None:
    """A goal beyond the area becomes the place where the shortest way to it leaves. Those near each other are one."""
    navigator, ground, area = DistanceFields(), timeline.at(excerpt.start).ground, excerpt.area
    inner, exits = (
        Rect(area.x + _INSET, area.y + _INSET, area.width - 2 * _INSET, area.height - 2 * _INSET),
        list[Point](),
    )
    for visit in visits:
        if not visit.orders and math.dist(visit.at, visit.latest) > _NEW_GOAL:
            visit.orders, visit.is_inferred = [(visit.time, Move(visit.latest))], True
        info, place = timeline.roster[visit.unit], np.array([visit.at])
        for number, (time, order) in enumerate(visit.orders):
            if not isinstance(order, Move) or area.distance_to(*np.array(order.to)) == 0:
                place = np.array([order.to]) if isinstance(order, Move) else place
                continue
            field = navigator.field(ground, Destination(*order.to, 0, min(info.radius, 0.3), walls_of(info, ground)))
            for _ in range(int(4 * area.width * area.height)):
                if area.distance_to(*(place := place + _STRIDE * field.headings(place))[0]) > 0:
                    break
            x, y = place[0].clip(inner[:2], np.add(inner[:2], inner[2:])).round(1).tolist()
            exits += [(x, y)] * all(math.dist(one, (x, y)) > _SAME_WAY_OUT for one in exits)
            way_out = min(exits, key=lambda one: math.dist(one, (x, y)))
            visit.orders[number], place = (time, Move(way_out)), np.array([way_out])
            visit.way_out = way_out if number == len(visit.orders) - 1 else visit.way_out
