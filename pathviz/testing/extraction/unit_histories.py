"""The history of each unit in a part of a run: where it entered, what its orders were, and where it left."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.ground.distance_fields import DistanceFields, surface_of
from pathviz.analysis.ground.surface import Destination
from pathviz.records import NONE
from pathviz.scenario.commands import Hold, Move, Stop
from pathviz.timeline.frames import Frame, State, UnitRow
from pathviz.timeline.settings import Role, settings_of
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.ground import Point, Rect

_SAMPLE_SECONDS = 0.25  # seconds
_NEW_GOAL_DISTANCE = 1.5  # tiles; a goal that moves further counts as a new order
_STEP, _INSET = 0.5, 0.5  # tiles
_SAME_EXIT_DISTANCE = 5  # tiles


class Excerpt(NamedTuple):
    """A time range and an area of a run."""

    start: float
    end: float
    area: Rect


Order = Move | Hold | Stop


@dataclass
class UnitHistory:
    info: UnitInfo
    time: float
    at: Point
    latest: Point
    fastest: float = 0
    orders: list[tuple[float, Order]] = field(default_factory=list)
    exit_point: Point | None = None  # where it left the area, or would have
    is_inferred: bool = False


def info_at(timeline: Timeline, row: UnitRow) -> UnitInfo:
    """Returns a unit's facts, with the radius and the speed of its settings at this moment in place of its spawn's."""
    info, settings = timeline.roster[row.id], settings_of(timeline, row.settings)
    has_radius = settings.length(Role.RADIUS) > 0 or info.is_radius_assumed  # the frames may have a radius too
    speed = float(row.speed) if settings.length(Role.SPEED) > 0 else info.speed
    return replace(info, radius=float(row.radius) if has_radius else info.radius, speed=speed)


def sampled_frames(timeline: Timeline, excerpt: Excerpt) -> Iterator[Frame]:
    """Yields a few of the excerpt's frames for each second."""
    yield (last := timeline.at(excerpt.start))
    for frame in timeline.between(excerpt.start, excerpt.end):
        if frame.time >= last.time + _SAMPLE_SECONDS - 1e-6:
            yield (last := frame)


def histories_in(timeline: Timeline, excerpt: Excerpt) -> list[UnitHistory]:
    """Returns the history of each unit's first stay in the area. Units that collide with nothing are left out."""
    histories, present, before = dict[int, UnitHistory](), set[int](), None
    for frame in sampled_frames(timeline, excerpt):
        rows = frame.units[excerpt.area.distance_to(*frame.positions.T) == 0]
        for unit in present - {*rows["id"].tolist()}:
            histories[unit].exit_point = histories[unit].latest
            present.remove(unit)
        for row in rows:
            unit, at = int(row.id), (float(row.x), float(row.y))
            if unit not in histories and walls_of(timeline.roster[unit], None):
                histories[unit] = UnitHistory(info_at(timeline, row), max(frame.time, excerpt.start), at, at)
                present.add(unit)
            if unit in present:
                _update_history(histories[unit], frame, row, math.inf if before is None else frame.time - before.time)
        before = frame
    _move_goals_into_area(timeline, excerpt, list(histories.values()))
    return list(histories.values())


def _update_history(history: UnitHistory, frame: Frame, row: UnitRow, seconds: float) -> None:
    at, last = (float(row.x), float(row.y)), history.orders[-1][1] if history.orders else Stop()
    history.fastest, history.latest = max(history.fastest, math.dist(at, history.latest) / seconds), at
    target = None if row.target == NONE else frame.unit(row.target)
    goal = (float(row.goal_x), float(row.goal_y)) if target is None else (float(target.x), float(target.y))
    order: Order = Hold() if row.state == State.HOLDING else Stop() if math.isnan(goal[0]) else Move(goal)
    if isinstance(last, Move) and isinstance(order, Move):
        is_new_order = math.dist(last.to, order.to) > _NEW_GOAL_DISTANCE
    else:  # a stop after a move is no order: the engine under test must arrive or give up by itself
        is_new_order = order != last and not (isinstance(last, Move) and order == Stop())
    if is_new_order:
        history.orders.append((max(frame.time, history.time), order))


def _move_goals_into_area(timeline: Timeline, excerpt: Excerpt, histories: list[UnitHistory]) -> None:
    """Replaces each goal outside the area by the point where the shortest path to it leaves. Close exits merge."""
    distance_fields, ground, area = DistanceFields(), timeline.at(excerpt.start).ground, excerpt.area
    inner = Rect(area.x + _INSET, area.y + _INSET, area.width - 2 * _INSET, area.height - 2 * _INSET)
    exits: list[Point] = []
    for history in histories:
        if not history.orders and math.dist(history.at, history.latest) > _NEW_GOAL_DISTANCE:
            history.orders, history.is_inferred = [(history.time, Move(history.latest))], True
        info, place = history.info, np.array([history.at])
        for number, (time, order) in enumerate(history.orders):
            if not isinstance(order, Move) or area.distance_to(*np.array(order.to)) == 0:
                place = np.array([order.to]) if isinstance(order, Move) else place
                continue
            destination = Destination(*order.to, 0, min(info.radius, 0.3), walls_of(info, ground))
            field = distance_fields.field(surface_of(timeline.at(excerpt.start)), destination)
            for _ in range(int(4 * area.width * area.height)):
                if area.distance_to(*(place := place + _STEP * field.headings(place))[0]) > 0:
                    break
            x, y = place[0].clip(inner[:2], np.add(inner[:2], inner[2:])).round(1).tolist()
            if all(math.dist(one, (x, y)) > _SAME_EXIT_DISTANCE for one in exits):
                exits.append((x, y))
            exit_point = min(exits, key=lambda one: math.dist(one, (x, y)))
            history.orders[number], place = (time, Move(exit_point)), np.array([exit_point])
            history.exit_point = exit_point if number == len(history.orders) - 1 else history.exit_point
