"""Allows for a game that moves its units at another rate than it logs them.

A logged position is then older than its frame, by up to one update of the game, and a later step makes up for that:

    moved less often than logged    0 0 3 0 0 3 0 0 3     the unit is exactly still between updates
    one slow frame                  1 1 0 0 3 1 1 1 1
    moved a little more often       1 1 1 2 1 1 1 2 1     now and then a frame holds one update more

Such a step may use only time that the unit has just lost, so no unit gains on its top speed.
"""

import math

from pathviz.jit import inner
from pathviz.records import Record

LONGEST_UPDATE = 0.5  # seconds between two moves of a unit that is walking
_SAME_WAY = 0.9  # the cosine of the angle between two steps
_REPEATS_WITHIN = 3.0  # seconds; a unit that catches up twice in this time shows how the game works
_ROUNDING = 1e-6  # seconds


class UpdateLag(Record):
    """How far one unit's logged position may be behind its frame. A table of these is indexed by unit id."""

    step_x: float  # the last step in which it moved
    step_y: float
    still_for: float  # the seconds since that step
    lost: float  # seconds that it has lost against its top speed while moving, up to the time of one step
    caught_up: float  # the seconds that it last made up for
    caught_up_at: float
    usual: float  # the seconds that it has been seen to make up for repeatedly


@inner
def was_walking(lag: UpdateLag) -> bool:
    return lag.still_for <= LONGEST_UPDATE + _ROUNDING and (lag.step_x != 0 or lag.step_y != 0)


@inner
def made_up_time(lag: UpdateLag, dx: float, dy: float, speed: float, time: float, seconds: float) -> float:
    """Notes a unit's step, and returns the seconds of earlier frames that the step makes up for."""
    step = math.hypot(dx, dy)
    if step == 0:
        lag.still_for += seconds
        return 0.0
    needed, spare = step / speed if speed > 0 else math.inf, 0.0
    is_same_way = dx * lag.step_x + dy * lag.step_y > _SAME_WAY * step * math.hypot(lag.step_x, lag.step_y)
    if was_walking(lag):
        spare = lag.still_for + (lag.lost if is_same_way else 0.0)
    made_up = min(max(needed - seconds, 0.0), spare)
    if is_same_way and needed - seconds > seconds / 4 and made_up > (needed - seconds) * 0.75:
        if time - lag.caught_up_at <= _REPEATS_WITHIN:
            lag.usual = max(lag.usual, min(made_up, lag.caught_up))
        lag.caught_up, lag.caught_up_at = made_up, time
    lag.lost = min(max(spare + seconds - needed, 0.0), needed, LONGEST_UPDATE / 2)
    lag.step_x, lag.step_y, lag.still_for = dx, dy, 0.0
    return made_up
