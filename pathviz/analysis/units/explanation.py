"""Explains in one sentence what a unit is doing, and what holds it up."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.jams import wall_towards_goal
from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.stages.diagnosis import Diagnosis, diagnose, diagnose_stop
from pathviz.analysis.stages.losses import Stage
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
    diagnosis: Diagnosis = Diagnosis()  # the stage that lost its motion and the mistake, which the sentence names
    jam: str = ""  # a sentence on the jam that it is in, in the words of that finding


@lru_cache(2)  # the Unit panel asks on every frame that it draws
def explain(timeline: Timeline, waits: Waits, row: int) -> Explanation:
    explanation, jam = _explain_unit(timeline, waits, row), waits.jam_of(row)
    return explanation if jam is None else explanation._replace(jam=jam.sentence)


def _explain_unit(timeline: Timeline, waits: Waits, row: int) -> Explanation:
    now, unit = waits.situation, waits.situation.units[row]
    if unit.state == State.FAILED:
        found = diagnose_stop(now.bodies, now.frame, int(unit.id), float(unit.since))
    else:
        found = diagnose(now.bodies, now.frame, row)
    if _goal_trouble(now, row) and not found.mistake:
        return _explain_wait(timeline, waits, row)._replace(diagnosis=found)
    if not (found.mistake or (found.loss and (now.is_going[row] or unit.state == State.FAILED))):
        return _explain_wait(timeline, waits, row)
    return _explain_diagnosis(timeline, waits, row, found)


def _explain_diagnosis(timeline: Timeline, waits: Waits, row: int, found: Diagnosis) -> Explanation:
    """Returns the explanation of a unit whose trace tells where its motion was lost, or which mistake it has."""
    now, (loss, mistake) = waits.situation, found
    unit, chain = now.units[row], waits.chain(row)
    is_stuck = (loss is not None or found.stage is Stage.STEERING) and unit.state in _STANDING
    sentence, others = "Held up" if is_stuck else _opening(timeline, waits, row), [*(loss.units if loss else ())]
    if loss:
        sentence += f"{'. Just before that:' if unit.state == State.FAILED else ';'} it {loss.phrase}"
    if loss and loss.engine_says not in sentence:
        sentence += f"; its engine says: {loss.engine_says}"
    if others and len(chain) > 1:
        queue, _, chain = _describe_queue(timeline, waits, row)
        sentence, others = sentence + queue, [*others, int(now.ids[chain[-1]])]
    sentence = f"{sentence}. {mistake.text}" if mistake else f"{sentence}."
    units = [other for other in dict.fromkeys([*others, int(unit.blocked_by), int(unit.target)]) if other != NONE]
    obstacle = (mistake and mistake.obstacle) or (loss and loss.obstacle) or None
    return Explanation(sentence, units, obstacle, found.is_inferred, found)


def _explain_wait(timeline: Timeline, waits: Waits, row: int) -> Explanation:
    """Returns the explanation that a unit's state, its goal and the wait graph give."""
    now, chain = waits.situation, waits.chain(row)
    unit, names = now.units[row], [timeline.label(int(now.ids[one])) for one in chain]
    sentence = _opening(timeline, waits, row)
    if phrase := _goal_trouble(now, row):
        if now.paces[row] < SLOW_PACE and unit.state in _STANDING:
            sentence = _STANDING[State(unit.state)]
        return Explanation(f"{sentence}; it {phrase}.", [], None, bool(unit.state == State.UNKNOWN))
    is_named = unit.state == State.WAITING and unit.blocked_by != NONE
    if len(chain) > 1 and not (is_named and unit.blocked_by == now.ids[chain[1]]):
        sentence += f", and {names[1]} is in its way too" if is_named else f", behind {names[1]}"
    queue, obstacle, chain = _describe_queue(timeline, waits, row)
    sentence += queue
    others = dict.fromkeys([*now.ids[chain[1:2] + chain[1:][-1:]].tolist(), int(unit.blocked_by), int(unit.target)])
    is_inferred = unit.state == State.UNKNOWN or (waits.is_inferred[chain].any() and (len(chain) > 1 or bool(obstacle)))
    return Explanation(f"{sentence}.", [other for other in others if other != NONE], obstacle, bool(is_inferred))


def _describe_queue(timeline: Timeline, waits: Waits, row: int) -> tuple[str, Obstacle | None, list[int]]:
    """Returns a clause on where a unit's queue ends, any wall that stops it there, and the queue's rows up to there."""
    now, chain = waits.situation, waits.chain(row)
    names = [timeline.label(int(now.ids[one])) for one in chain]
    jam = waits.jam_of(row)
    if jam and jam.state.is_deadlock and len(chain) > 1 and jam.state.culprits[0] not in now.ids[chain]:
        return "", None, chain[:2]  # a large deadlock has many small cycles, and the finding has chosen one
    if waits.is_in_cycle[chain[-1]]:
        count = int(waits.is_in_cycle[chain].sum())
        subject = ("it is one of", f"{names[-count]} is one of", f"its queue ends at {names[-count]}, one of")[
            min(len(chain) - count, 2)
        ]
        return f"; {subject} {count} that wait for each other", None, chain[: max(len(chain) - count + 1, 2)]
    if not (waits.is_waiting[row] or now.units[row].state == State.FAILED):
        return "", None, chain
    phrase, obstacle = _describe_queue_head(timeline, waits, chain[-1], is_another=len(chain) > 1)
    subject = ("it", names[-1], f"its queue of {len(chain)} ends at {names[-1]}, which")[min(len(chain), 3) - 1]
    return f"; {subject} {phrase}" if phrase else "", obstacle, chain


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
    if unit.state == State.MOVING and waits.is_waiting[row]:
        return f"Held up, though its state is moving{f' ({why})' if why else ''}"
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
    if is_another and now.is_going[row] and (loss := diagnose(now.bodies, now.frame, row).loss):
        return loss.phrase, loss.obstacle
    if (waits.is_waiting[row] or unit.state == State.FAILED) and not math.isnan(now.goals[row, 0]):
        wall = wall_towards_goal(now, row)
        if np.isinf(now.distances(np.array([row]))[0]):
            return f"has no way to its goal{f', which is beyond {wall.name}' if wall else ''}", wall
        if wall is not None and wall.rect.distance_to(*now.places[row]) < 1.5 * now.radii[row]:
            return f"is up against {wall.name}", wall
    if not is_another:
        return "has nothing in its way" if unit.state in _STANDING else "", None
    if unit.state == State.UNKNOWN or (unit.state == State.MOVING and waits.is_waiting[row]):
        return "is moving" if now.paces[row] >= SLOW_PACE else "stands still", None
    is_phrase = timeline.engine == REFERENCE_ENGINE and unit.why != NONE
    return timeline.text(unit.why) if is_phrase else f"is {State(unit.state).name.lower()}", None
