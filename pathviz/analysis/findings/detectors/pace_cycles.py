"""The kernel that counts how often each unit halts and sets off again, for `stop_and_go.py`.

A halt may be shorter than a sample of the delay account, so this samples about ten times a second. A *cycle* is a halt
and the walk after it. A *spell* is a series of cycles with no long walk or long wait in between.

    speed  ------.     .--.     .--.     .-------------------
                 '-----'  '-----'  '-----'
                 | cycle  | cycle  |
"""

import math

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.state import UnitDelay, length
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Record, Table
from pathviz.timeline.frames import Event, EventKind, Mark, State, UnitRow

SAMPLE_SECONDS = 0.09
_HALTED, _GOING = 0.3, 0.45  # of the speed before a halt: it begins below the first, and ends above the second
_LEAST_GO = 0.25  # of its top speed; a unit that is slower has not set off again
_JITTERS = 3  # a change of speed must be this many times the jitter of the logged positions
_LEAST_LOSS = 0.18  # seconds, for a halt to count. An engine may move its units only five times a second
_STANDING_SHARE = 0.4  # of a cycle's loss that must be spent standing, and not walking slowly
_LONGEST_HALT, _LONGEST_CYCLE = 4.0, 8.0  # seconds
_STRAIGHT = 0.8  # the least cosine between the ways before and after a halt; otherwise the unit stopped to turn
_LEAST_WALK = 0.2  # radii between two halts
_JUMP = 1.4  # of its top speed; a faster step was made over a longer time than one sample
_SPARSE_SECONDS, _SPARSE_PACE = 0.22, 0.5  # frames this far apart may hide the halts of a unit that is this slow
_MOST_EVENTS = 2  # orders or searches in a cycle; with more, most of them caused no halt
_MEAN_SECONDS = 2.0  # over which its direction and its jitter are means
_NEAR_GOAL, _NEAR_RANGE = 4, 0.5  # radii from its goal, or beyond a chaser's range, where a unit may halt as it likes


class Cycles(Record):
    """One unit's halts. A table of these is indexed by unit id."""

    frame_x: float  # where it is in the present frame, which the delay meter has yet to see
    frame_y: float
    is_followed: int
    sampled_at: float
    x: float
    y: float
    velocity_x: float
    velocity_y: float
    mean_x: float  # its mean velocity
    mean_y: float
    jitter: float  # the mean change of its velocity to the side, between two samples
    new_orders: int  # since the latest sample
    is_halted: int
    peak: float  # its highest speed since it last set off
    other: int  # the unit that was last in its way

    # The present cycle.
    began: float  # NaN if there is none
    began_x: float
    began_y: float
    way_x: float  # a unit vector: the way that it went before the halt
    way_y: float
    standing: float  # seconds
    steps: int  # the samples in which it walked
    step_seconds: float  # the length of the last of them
    orders: int
    searches: int
    is_hindered: int
    is_own_walk: int  # it had an open order as it walked, so it was not just pushed

    # The present spell.
    since: float
    last_halt: float  # when its latest cycle ended
    halts: int
    ordered_halts: int  # those in whose cycles it was given an order,
    searched_halts: int  # or made a search,
    hindered_halts: int  # or had another unit in its way
    unseen_halts: int  # those that are only inferred, as the frames are too far apart
    seconds: float  # of all its cycles
    walked: float
    walking_seconds: float
    speed: float  # the highest at which it walked in them, up to its top speed
    target_walked: float
    why: int  # the reason that its engine last gave for a halt
    tested_halts: int  # as of the last look for a loose queue ahead of it
    lost_when_reported: float


@kernel
def note_events(table: Table[Cycles], events: Table[Event]) -> None:
    for i in range(len(events)):
        if 0 <= events[i].unit < len(table):
            table[events[i].unit].new_orders += events[i].kind == EventKind.ORDER
            table[events[i].unit].searches += events[i].kind == EventKind.SEARCH


@kernel
def follow_cycles(table: Table[Cycles], units: Table[UnitDelay], rows: Table[UnitRow], time: float) -> None:
    """Takes a sample of the units of a frame. Those that the delay meter has not yet seen are left out."""
    for i in range(len(rows)):
        table[rows[i].id].frame_x, table[rows[i].id].frame_y = rows[i].x, rows[i].y
    for i in range(len(rows)):
        row = rows[i]
        if max(row.id, row.target) >= len(units):
            continue
        own, unit = table[row.id], units[row.id]
        is_on_its_way = _is_on_its_way(row, table, units, time - own.sampled_at)
        if not (is_on_its_way and own.is_followed):
            own.began, own.halts, own.is_halted, own.peak, own.other = math.nan, 0, False, 0.0, NONE
        elif time > own.sampled_at:
            if row.target != NONE and not math.isnan(own.began):
                own.target_walked += units[row.target].usual_speed * (time - own.sampled_at)
            _sample(own, unit, row, time)
        own.is_followed, own.sampled_at, own.x, own.y, own.new_orders = is_on_its_way, time, row.x, row.y, 0


@inner
def _is_on_its_way(row: UnitRow, table: Table[Cycles], units: Table[UnitDelay], seconds: float) -> bool:
    """True if a unit has a goal, is not near it, and is not busy. Some engines call a unit idle at each halt."""
    unit = units[row.id]
    if row.state in (State.WORKING.value, State.HOLDING.value, State.FAILED.value) or not unit.has_route:
        return False
    if row.target == NONE:
        return length(row.goal_x - row.x, row.goal_y - row.y) > unit.reach + _NEAR_GOAL * unit.radius
    target = units[row.target]
    edges = unit.radius + target.radius if unit.is_range_long else 0.0
    margin = (_NEAR_RANGE if unit.has_range else _NEAR_GOAL) * unit.radius + edges
    # The most by which it may have been nearer between two samples.
    margin += min(seconds, 1.0) * target.usual_speed * max(1 - target.usual_speed / unit.top_speed, 0.0)
    return length(table[row.target].frame_x - row.x, table[row.target].frame_y - row.y) > unit.reach + margin


@inner
def _sample(own: Cycles, unit: UnitDelay, row: UnitRow, time: float) -> None:
    seconds = time - own.sampled_at
    speed = _measure_speed(own, (row.x - own.x) / seconds, (row.y - own.y) / seconds, seconds)
    if unit.cause in (Cause.QUEUEING.value, Cause.FOLLOWING.value, Cause.GIVING_WAY.value, Cause.DODGING.value):
        own.is_hindered, own.other = True, own.other if unit.other == NONE else unit.other
    if own.is_halted and speed > max(_GOING * own.peak, _LEAST_GO * unit.top_speed, _JITTERS * own.jitter):
        if length(own.x - own.began_x, own.y - own.began_y) > _HALTED * own.peak * own.standing:
            own.standing = 0.0  # it only walked more slowly
        own.is_halted, own.peak = False, 0.0
    if not own.is_halted:
        if speed < _HALTED * own.peak and own.peak - speed > _JITTERS * own.jitter:
            _next_cycle(own, unit, False)
            own.is_halted = True
        elif _may_have_halted_unseen(own, unit, row, speed, seconds):
            _next_cycle(own, unit, True)
    own.orders += own.new_orders
    if own.is_halted:
        own.standing += seconds
        own.why = row.why if row.state == State.WAITING else own.why
    else:
        own.peak, own.steps, own.step_seconds = max(own.peak, speed), own.steps + 1, seconds
        own.is_own_walk |= unit.is_open and not row.marks & Mark.GIVING_WAY
    if own.standing > _LONGEST_HALT or time - own.began > _LONGEST_CYCLE:
        own.began, own.standing = math.nan, 0.0
    if math.isnan(own.began) or time - own.last_halt > 2 * _LONGEST_CYCLE:
        own.halts = 0


@inner
def _measure_speed(own: Cycles, x: float, y: float, seconds: float) -> float:
    """Takes in a sample's velocity, and returns its speed less the jitter."""
    weight, size = min(seconds / _MEAN_SECONDS, 0.5), length(own.mean_x, own.mean_y)
    if size > 0:
        aside = abs((x - own.velocity_x) * own.mean_y - (y - own.velocity_y) * own.mean_x) / size
        own.jitter += (aside - own.jitter) * weight
    own.mean_x, own.mean_y = own.mean_x + (x - own.mean_x) * weight, own.mean_y + (y - own.mean_y) * weight
    own.velocity_x, own.velocity_y = x, y
    return max(length(x, y) - own.jitter / 2, 0.0)


@inner
def _may_have_halted_unseen(own: Cycles, unit: UnitDelay, row: UnitRow, speed: float, seconds: float) -> bool:
    """True if a unit was given an order between two frames that are far apart, and covered little ground."""
    is_unexplained = unit.cause != Cause.SLOW_GROUND and row.target == NONE and not unit.is_speed_assumed
    is_slow = 0 < speed < _SPARSE_PACE * unit.top_speed
    return bool(own.new_orders) and seconds > _SPARSE_SECONDS and is_slow and is_unexplained


@inner
def _next_cycle(own: Cycles, unit: UnitDelay, is_unseen: bool) -> None:
    """Ends the present cycle at the previous sample, adds it to the spell, and begins another."""
    x, y = (own.mean_x, own.mean_y) if math.isnan(own.began) else (own.x - own.began_x, own.y - own.began_y)
    walked = max(length(x, y), 1e-12)
    if walked < _LEAST_WALK * unit.radius and not math.isnan(own.began):
        return  # it is the same halt
    if own.is_own_walk and not math.isnan(own.began) and x * own.way_x + y * own.way_y > _STRAIGHT * walked:
        _add_cycle(own, unit, walked, is_unseen)
    own.is_own_walk = False
    own.began, own.began_x, own.began_y, own.way_x, own.way_y = own.sampled_at, own.x, own.y, x / walked, y / walked
    own.standing, own.steps, own.orders, own.searches, own.is_hindered = 0.0, 0, 0, 0, False


@inner
def _add_cycle(own: Cycles, unit: UnitDelay, walked: float, is_unseen: bool) -> None:
    seconds = own.sampled_at - own.began
    speed = own.peak if unit.is_speed_assumed else unit.top_speed if is_unseen else min(own.peak, unit.top_speed)
    lost = seconds - walked / speed
    # An engine that moves its units less often than it logs them gives single long steps, with no movement in between.
    is_jump = own.peak > _JUMP * unit.top_speed or (unit.is_speed_assumed and own.step_seconds < _SPARSE_SECONDS)
    has_order, has_search = 0 < own.orders <= _MOST_EVENTS, 0 < own.searches <= _MOST_EVENTS
    is_engine_tick = own.steps == 1 and is_jump and not has_order
    is_halt = lost >= _LEAST_LOSS and (is_unseen or own.standing >= _STANDING_SHARE * lost) and not is_engine_tick
    if own.steps <= 2 and not unit.is_speed_assumed:  # so short a walk may have filled no sample
        speed = unit.top_speed
    if not own.halts:
        if not is_halt:
            return
        own.since, own.seconds, own.walked, own.speed, own.lost_when_reported = own.began, 0.0, 0.0, 0.0, 0.0
        own.ordered_halts, own.searched_halts, own.hindered_halts, own.unseen_halts = 0, 0, 0, 0
        own.target_walked, own.walking_seconds, own.why, own.tested_halts = 0.0, 0.0, NONE, 0
    own.seconds, own.walked, own.speed = own.seconds + seconds, own.walked + walked, max(own.speed, speed)
    own.walking_seconds += seconds - own.standing
    if is_halt:
        own.halts, own.last_halt = own.halts + 1, own.sampled_at
        own.ordered_halts, own.searched_halts = own.ordered_halts + has_order, own.searched_halts + has_search
        own.hindered_halts, own.unseen_halts = own.hindered_halts + own.is_hindered, own.unseen_halts + is_unseen
