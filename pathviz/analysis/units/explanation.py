"""Explains in one sentence what a unit is doing, and what holds it up."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.jams import wall_towards_goal
from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.units.reachability import Reachability, wrong_floor
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.analysis.units.wait_graph import Waits
from pathviz.records import NONE
from pathviz.timeline.event_text import reason
from pathviz.timeline.frames import State
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

_STANDING = {State.UNKNOWN: "Standing", State.MOVING: "Standing, though its state is moving"}


class Explanation(NamedTuple):
    sentence: str
    units: list[int]  # the units to blame: the one in its way, and the head of its queue
    obstacle: Obstacle | None
    is_inferred: bool


def explain(timeline: Timeline, waits: Waits, row: int) -> Explanation:
    now, chain = waits.situation, waits.chain(row)
    unit, names = now.units[row], [timeline.label(int(now.ids[one])) for one in chain]
    sentence, obstacle = _opening(timeline, waits, row), None
    if phrase := _goal_trouble(now, row):
        if now.paces[row] < SLOW_PACE and unit.state in _STANDING:
            sentence = _STANDING[State(unit.state)]
        return Explanation(f"{sentence}; it {phrase}.", [], None, bool(unit.state == State.UNKNOWN))
    if len(chain) > 1 and waits.is_inferred[row]:
        sentence += f", behind {names[1]}"
    if waits.is_in_cycle[chain[-1]]:
        count = int(waits.is_in_cycle[chain].sum())
        subject = "it is one of" if waits.is_in_cycle[row] else f"its queue ends at {names[-count]}, one of"
        sentence += f"; {subject} {count} that wait for each other"
        chain = chain[: max(len(chain) - count + 1, 2)]
    elif waits.is_waiting[row] or unit.state == State.FAILED:
        phrase, obstacle = _describe_queue_head(timeline, waits, chain[-1], is_another=len(chain) > 1)
        subject = ("it", names[-1], f"its queue of {len(chain)} ends at {names[-1]}, which")[min(len(chain), 3) - 1]
        if phrase:
            sentence += f"; {subject} {phrase}"
    others = dict.fromkeys([*now.ids[chain[1:2] + chain[1:][-1:]].tolist(), int(unit.blocked_by), int(unit.target)])
    is_inferred = unit.state == State.UNKNOWN or (waits.is_inferred[chain].any() and (len(chain) > 1 or bool(obstacle)))
    return Explanation(f"{sentence}.", [other for other in others if other != NONE], obstacle, bool(is_inferred))


def _goal_trouble(now: Situation, row: int) -> str:
    """Returns a phrase for a unit that cannot reach its goal or has stopped on the wrong floor, and otherwise ""."""
    if (reach := Reachability(now)).is_cut_off[row] or reach.has_partial_path[row]:
        return reach.why(row)[1]
    return wrong_floor(now, row) if now.paces[row] < SLOW_PACE else ""


def _opening(timeline: Timeline, waits: Waits, row: int) -> str:
    now, unit = waits.situation, waits.situation.units[row]
    if unit.state == State.UNKNOWN:
        has_goal = not math.isnan(now.goals[row, 0])
        if waits.is_waiting[row]:
            return "Held up"
        if now.paces[row] >= SLOW_PACE:
            return "Moving" if has_goal else "Moving, with no order"
        if not has_goal:
            return "Standing, with no order"
        return "At its goal" if now.time > timeline.start else "Setting off"
    lasted, why = f"{max(now.time - unit.since, 0):.1f} s", reason(timeline, unit.why, unit.blocked_by)
    opening = (
        f"Failed {lasted} ago" if unit.state == State.FAILED else f"{State(unit.state).name.capitalize()} for {lasted}"
    )
    if not why:
        return opening
    # The reference engine's reasons are phrases that can follow "it".
    return f"{opening}: it {why}" if timeline.engine == REFERENCE_ENGINE else f"{opening}: {why}"


def _describe_queue_head(timeline: Timeline, waits: Waits, row: int, is_another: bool) -> tuple[str, Obstacle | None]:
    """Returns a phrase for what the head of a queue is doing, and any wall that stops it."""
    now, unit = waits.situation, waits.situation.units[row]
    if phrase := _goal_trouble(now, row):
        return phrase, None
    if (waits.is_waiting[row] or unit.state == State.FAILED) and not math.isnan(now.goals[row, 0]):
        wall = wall_towards_goal(now, row)
        if np.isinf(now.distances(np.array([row]))[0]):
            return f"has no way to its goal{f', which is beyond {wall.name}' if wall else ''}", wall
        if wall is not None and wall.rect.distance_to(*now.places[row]) < 1.5 * now.radii[row]:
            return f"is up against {wall.name}", wall
    if not is_another:
        return "has nothing in its way" if unit.state == State.UNKNOWN else "", None
    if unit.state == State.UNKNOWN:
        return "is moving" if now.paces[row] >= SLOW_PACE else "stands still", None
    is_phrase = timeline.engine == REFERENCE_ENGINE and unit.why != NONE
    return timeline.text(unit.why) if is_phrase else f"is {State(unit.state).name.lower()}", None
