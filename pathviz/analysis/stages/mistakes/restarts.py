"""The mistake of giving a unit a new target on every frame, which restarts its path."""

import numpy as np

from pathviz.analysis.stages.in_the_way import units_near
from pathviz.analysis.stages.losses import AFTER_STEERING, Stage, awaits_path
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.analysis.stages.motion import lengths
from pathviz.records import NONE
from pathviz.timeline.frames import EventKind, log_of
from pathviz.timeline.settings import Role

NEW_TARGET = "new target"
_MOST_TICKS = 0.45  # the share of ticks with a restart; a game may set targets at half the rate of its physics
_FASTER_THAN_CLICKS = 8  # restarts a second
_CLICKS = 1  # orders a second
_ARRIVED = 4  # radii beyond its order's range


def new_target(suspect: Suspect) -> Mistake | None:
    """The unit's path starts again on nearly every tick, and it gets nowhere, or its goal stays the same."""
    frames, timeline = suspect.shares.motion.all_frames, suspect.timeline
    if (seconds := frames[-1].time - frames[0].time) <= 0 or not suspect.shares.motion.is_known[0]:
        return None
    events = log_of(frames[1:]).events
    kinds = events["kind"][events["unit"] == suspect.unit.id]
    orders, searches = (int((kinds == kind).sum()) / seconds for kind in (EventKind.ORDER, EventKind.SEARCH))
    often = max(_MOST_TICKS * (timeline.tick_rate or (len(frames) - 1) / seconds), _FASTER_THAN_CLICKS)
    if max(orders, searches) < often or _is_stopped_otherwise(suspect, max(orders, searches) * seconds / len(frames)):
        return None
    if _finds_no_path(suspect, orders >= often) or (orders >= often and not _restarts_hold_it_up(suspect, searches)):
        return None
    if _CLICKS < orders < often and not suspect.setting(Role.TARGET):
        return None  # its engine may search many times for each order
    rate, setting = f"{searches if searches >= often else orders:.0f} times a second", suspect.setting(Role.TARGET)
    target = "a new target" if orders >= often else "its target again"
    text = f"It is given {target} on every frame, which restarts its path {rate}."
    advice = f"Give it one{f' with {setting}' if setting else ''} only when the goal has moved some way."
    return Mistake(NEW_TARGET, f"{text} {advice}", setting, is_inferred=min(orders, searches) < often)


def _is_stopped_otherwise(suspect: Suspect, restarts_a_frame: float) -> bool:
    """True if something else holds the unit up. Many games set a target on every frame, and work."""
    if suspect.is_in_storm or not suspect.shares.is_held_up[0]:
        return False
    if suspect.loss is None:
        return len(units_near(suspect.bodies, suspect.frame, suspect.row)) > 0
    if suspect.loss.stage is Stage.COLLISION and suspect.loss.is_inferred and restarts_a_frame > 1.5:
        return False  # it may step forth and back between two frames, and only seem to push at something
    return suspect.loss.stage in AFTER_STEERING


def _restarts_hold_it_up(suspect: Suspect, searches: float) -> bool:
    """True if a unit that is ordered on every tick gets nowhere, and it does not keep one path all the while."""
    is_restarted = searches > 0 or np.ptp(suspect.shares.motion.units["path"]) > 0 or suspect.path is None
    left = lengths(suspect.point[:2] - (suspect.unit.goal_x, suspect.unit.goal_y))
    is_away = not left <= _ARRIVED * suspect.radius + np.nan_to_num(suspect.unit.goal_range)
    return bool(is_restarted and is_away and suspect.shares.is_held_up[0])


def _finds_no_path(suspect: Suspect, is_ordered: bool) -> bool:
    """True if the unit's searches end with no path. Godot then searches again each time that it is asked the way."""
    loss = suspect.loss
    if loss is None or loss.stage is not Stage.NO_PATH or awaits_path(suspect.timeline, suspect.unit):
        return False
    return not is_ordered or suspect.unit.why != NONE
