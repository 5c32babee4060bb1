"""The mistake of giving a unit a new target on every frame, which restarts its path."""

from pathviz.analysis.stages.losses import Stage
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.timeline.frames import EventKind, log_of
from pathviz.timeline.settings import Role

NEW_TARGET = "new target"
_MOST_TICKS = 0.45  # the share of ticks with a restart; a game may set targets at half the rate of its physics
_FASTER_THAN_CLICKS = 8  # restarts a second
_LATER_STAGES = (Stage.UNKNOWN, Stage.AVOIDANCE, Stage.NOT_APPLIED, Stage.COLLISION)


def new_target(suspect: Suspect) -> Mistake | None:
    """The unit's path starts again on nearly every tick, and it gets nowhere, or its goal stays the same."""
    frames, timeline = suspect.shares.motion.all_frames, suspect.timeline
    if (seconds := frames[-1].time - frames[0].time) <= 0 or not suspect.shares.motion.is_known[0]:
        return None
    events = log_of(frames[1:]).events
    kinds = events["kind"][events["unit"] == suspect.unit.id]
    orders, searches = (int((kinds == kind).sum()) / seconds for kind in (EventKind.ORDER, EventKind.SEARCH))
    often = max(_MOST_TICKS * (timeline.tick_rate or (len(frames) - 1) / seconds), _FASTER_THAN_CLICKS)
    if max(orders, searches) < often or (suspect.loss and suspect.loss.stage in _LATER_STAGES and orders >= often):
        return None
    if not (_has_symptom(suspect, searches) if orders >= often else _is_asked_again(suspect, orders)):
        return None
    rate, setting = f"{searches if searches >= often else orders:.0f} times a second", suspect.setting(Role.TARGET)
    cause = "It gets a new target on every frame, which restarts its path"
    if orders < often:
        cause = "Its goal stays the same, but as if it got a new target on every frame, its path restarts"
    advice = f"Use {setting}" if setting else "Give it a target"
    return Mistake(NEW_TARGET, f"{cause} {rate}. {advice} only when the goal has moved.", setting, orders < often)


def _has_symptom(suspect: Suspect, searches: float) -> bool:
    """True if a unit that is ordered on every tick gets nowhere, and the orders really restart its path."""
    rows = [frame.unit(int(suspect.unit.id)) for frame in suspect.shares.motion.frames]
    paths = {int(row.path) for row in rows if row is not None}
    is_restarted = searches > 0 or len(paths) > 1 or suspect.path is None
    return is_restarted and bool(suspect.shares.is_held_up[0])


def _is_asked_again(suspect: Suspect, orders: float) -> bool:
    """True unless the engine has its own reason to search: it finds no path, or it searches many times an order."""
    has_failed = suspect.loss is not None and suspect.loss.phrase == "has no path"
    return not has_failed and (orders <= 1 or bool(suspect.setting(Role.TARGET)))
