"""Tells why another engine's unit stopped short of its goal, where that is not simply giving up."""

import math

import numpy as np

from pathviz.analysis.findings.jams import wall_towards_goal
from pathviz.analysis.units.situation import ARRIVAL_RADII, Situation
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import State


def may_be_cancelled(now: Situation, row: int) -> bool:
    """True if a unit's order was taken away, and its engine calls it idle and not failed."""
    return bool(now.units[row].state == State.IDLE and math.isnan(now.goals[row, 0]))


def is_said_to_be_cancelled(now: Situation, row: int) -> bool:
    """True if a unit's order was taken away, and the reason for its state says that it was cancelled."""
    unit = now.units[row]
    has_no_order = math.isnan(now.goals[row, 0]) and unit.state != State.FAILED
    return bool(has_no_order and "cancel" in now.bodies.timeline.text(unit.why).lower())


def stop_at_unreachable_goal(now: Situation, past: Situation, row: int, since: float) -> Finding | None:
    """Returns a finding if a unit that has stopped on tiles has no route to the goal that it has in `past`.

    There is none if the order was taken away while the unit could still get nearer.
    """
    wall, timeline = wall_towards_goal(past, row), now.bodies.timeline
    if wall is None:
        return None
    reach = ARRIVAL_RADII * now.radii[row] + now.surface.scale
    is_at_wall = wall.rect.distance_to(*now.places[row]) <= reach
    has_order = not math.isnan(now.goals[row, 0])
    if now.units[row].state == State.FAILED or not (is_at_wall or has_order):  # `Failures` reports the former
        return None
    if np.isfinite(past.distances(np.array([row]))[0]):
        return None
    where = f"{timeline.space.length(math.dist(now.places[row], past.goals[row]), 1)} away, beyond {wall.name}"
    text = f"{timeline.label(int(now.ids[row]))} has stopped, and cannot reach its goal, which is {where}"
    return now.finding("unreachable", since, row, f"{text}: no route leads there", "no route")
