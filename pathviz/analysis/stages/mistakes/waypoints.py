"""The mistakes that keep a unit from reaching a waypoint: a step or a turn that is too long, and a height offset."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.assumptions import is_speed_assumed
from pathviz.analysis.stages.in_the_way import units_near
from pathviz.analysis.stages.losses import LOST
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.analysis.stages.motion import Motion, directions, lengths, turns
from pathviz.records import Floats
from pathviz.timeline.polylines import points_with_heights
from pathviz.timeline.settings import Role
from pathviz.timeline.velocities import Velocity

OVERSHOOT, HEIGHT_OFFSET = "overshoot", "height offset"
_QUICK_ORBIT, _SLOW_ORBIT = 4.0, 30.0  # seconds that are searched for laps
_ORBIT_SAMPLES = 40
_ORBIT = 2.9 * math.pi  # the angle that a unit must go round a waypoint, or three passes over it
_ROUGHLY = 1.25  # times a step, since steps differ a little
_LONGEST_TICK = 1 / 15  # seconds, where the trace does not give its tick rate
_AIMED = 0.7  # the least mean cosine between the wanted velocity and the way to a waypoint
_TIGHT = 6  # radii from a waypoint; a wider lap may have another reason
_FREE = 0.7  # avoidance that keeps this share of the wanted velocity does not turn a unit aside


class _Aim(NamedTuple):
    """The point that a unit is trying to reach."""

    point: Floats  # x, y and height
    number: int  # its index in the path; 0 if there is no path
    is_goal: bool
    role: Role  # of the setting that says when it is reached
    range: float  # NaN if that is not known

    @property
    def name(self) -> str:
        return "its goal" if self.is_goal else "a waypoint"


def _aim_of(suspect: Suspect, near: Floats) -> _Aim | None:
    """Returns the waypoint that the trace names, or else the waypoint or the goal that is nearest to a place."""
    unit, path, settings = suspect.unit, suspect.path, suspect.settings
    goal = np.array([unit.goal_x, unit.goal_y, unit.goal_z], float)
    points = goal[None] if path is None else points_with_heights(path.waypoints, path.heights)
    if np.isnan(points[:, :2]).any() or not len(points):
        return None
    index = (
        min(int(unit.waypoint), len(points) - 1) if unit.waypoint > 0 else int(lengths(points[:, :2] - near).argmin())
    )
    is_goal = index == len(points) - 1 and not (path and path.is_partial)
    if is_goal and settings.length(Role.GOAL_RANGE) >= 0:
        return _Aim(points[index], index, True, Role.GOAL_RANGE, settings.length(Role.GOAL_RANGE))
    reach = settings.length(Role.WAYPOINT_RANGE)
    return _Aim(points[index], index, is_goal, Role.WAYPOINT_RANGE, reach)


def _speed(suspect: Suspect) -> float:
    """Returns the unit's speed as its trace gives it, or NaN if the trace has no velocity and no top speed."""
    logged = [float(suspect.shares.motion.speed(velocity)[0]) for velocity in reversed(Velocity)]
    top = math.nan if is_speed_assumed(suspect.timeline, suspect.unit) else float(suspect.shares.top_speeds[0])
    return next((speed for speed in logged if not math.isnan(speed)), top)


def _step(suspect: Suspect) -> float:
    """Returns how far the unit goes in one tick of its game. With no tick rate, a tick is taken to be a frame."""
    motion, speed, rate = suspect.shares.motion, _speed(suspect), suspect.timeline.tick_rate
    if math.isnan(speed):
        return float(lengths(np.diff(_track(motion), axis=0)).max(initial=0))
    return speed / rate if rate else speed * _frame_interval(motion)


def _frame_interval(motion: Motion) -> float:
    return (motion.frame.time - motion.all_frames[0].time) / max(len(motion.all_frames) - 1, 1)


def _track(motion: Motion) -> Floats:
    return np.asarray(motion.points[motion.is_trying[:, 0], 0, :2])


def height_offset(suspect: Suspect) -> Mistake | None:
    """The unit stays right above or below its waypoint, and its engine measures the distance with the height."""
    shares = suspect.shares
    if not shares.is_held_up[0] or not (aim := _aim_of(suspect, suspect.point[:2])):
        return None
    offsets, step = _track(shares.motion) - aim.point[:2], _step(suspect)
    if shares.is_blocked[0] and lengths(offsets[-1]) > step / 2:
        return None
    offset, height = np.nan_to_num(suspect.settings.length(Role.HEIGHT_OFFSET)), aim.point[2]
    if aim.role is Role.GOAL_RANGE and not np.isnan(suspect.unit.goal_z):
        offset, height = 0, suspect.unit.goal_z
    rise, flat = float(suspect.point[2] - (height - offset)), lengths(offsets)
    if flat.max() > np.nanmax([_ROUGHLY * step, aim.range, suspect.radius / 2]):
        return None
    where = f"It stays {suspect.length(abs(rise))} {'above' if rise > 0 else 'below'} {aim.name}"
    if not math.isnan(aim.range):
        is_out_of_range = abs(rise) >= aim.range or (flat.min() < aim.range <= math.hypot(flat.min(), rise))
        return _height_with_settings(suspect, aim, where, rise) if is_out_of_range and aim.range > 0 else None
    # A unit that has passed other waypoints at this height has an engine that ignores it.
    is_trying = shares.wishes_nothing[0] or turns(offsets).sum() > _ORBIT or suspect.unit.waypoint > 0
    if aim.number > 1 or aim.is_goal or not is_trying or not abs(rise) > max(step, suspect.radius):
        return None
    text = f"{where}, which never counts as reached. Allow for that height, or measure the distance on the ground."
    return Mistake(HEIGHT_OFFSET, text, suspect.setting(Role.HEIGHT_OFFSET), is_inferred=True)


def _height_with_settings(suspect: Suspect, aim: _Aim, where: str, rise: float) -> Mistake:
    text, settings = f"{where}, so it never comes within {suspect.stated(aim.role)} of it.", suspect.settings
    if aim.role is Role.GOAL_RANGE or math.isnan(offset := settings.length(Role.HEIGHT_OFFSET)):
        advice = f"Raise that to over {suspect.length(abs(rise))}, or give {aim.name} at the unit's own height."
        return Mistake(HEIGHT_OFFSET, f"{text} {advice}", settings.name(aim.role))
    advice = f"Change {suspect.stated(Role.HEIGHT_OFFSET)} to {suspect.length(round(offset - rise, 4) + 0.0)}."
    return Mistake(HEIGHT_OFFSET, f"{text} {advice}", settings.name(Role.HEIGHT_OFFSET))


def long_step(suspect: Suspect) -> Mistake | None:
    """The unit steps over its waypoint and back again, and never lands near enough to it."""
    shares, motion = suspect.shares, suspect.shares.motion
    if not motion.is_known[0] or not (aim := _aim_of(suspect, (track := _track(motion)).mean(axis=0))):
        return None
    offsets, step = track - aim.point[:2], _step(suspect)
    if lengths(offsets).max() > _ROUGHLY * step or step <= aim.range or lengths(offsets).min() < aim.range:
        return None
    if turns(offsets).sum() > _ORBIT:
        if not suspect.timeline.tick_rate or math.isnan(_speed(suspect)):
            hops = lengths(np.diff(track, axis=0))
            if np.ptp(hops := hops[hops > hops.max() / 10]) > hops.max() / 4:
                return None  # frames are rarer than ticks, and it swings rather than steps
            step = min(step, float(hops.max()))
    elif not _hides_between_frames(suspect, aim, offsets):
        return None
    elif not suspect.timeline.tick_rate:
        step = math.nan
    if step <= aim.range or (math.isnan(aim.range) and shares.is_cancelled[0]):
        return None
    return _overshoot(suspect, aim, step)


def _hides_between_frames(suspect: Suspect, aim: _Aim, offsets: Floats) -> bool:
    """True if a unit that seems to stand by its waypoint steps over it and back between each frame and the next."""
    shares, rate = suspect.shares, suspect.timeline.tick_rate
    if np.ptp(offsets, axis=0).max() > lengths(offsets).max() / 4 or (suspect.loss and suspect.loss.units):
        return False
    if not rate and suspect.loss and suspect.loss.obstacle:
        return False
    if rate and _frame_interval(shares.motion) * rate < 1.5:
        return False
    if np.isnan(shares.actual[0, 0]):
        return bool(rate) and not math.isnan(aim.range) and not shares.wishes_nothing[0] and not shares.is_cancelled[0]
    is_along = abs(directions(shares.actual[0]) @ directions(offsets[-1])) > _AIMED
    is_near = bool(rate) or lengths(offsets[-1]) < _LONGEST_TICK * lengths(shares.actual[0])
    return bool(is_along and is_near and lengths(shares.actual[0]) > LOST * shares.top_speeds[0])


def _overshoot(suspect: Suspect, aim: _Aim, step: float) -> Mistake:
    its_step = "Its step" if math.isnan(step) else f"Its step of {suspect.length(step)}"
    what = "its goal" if aim.is_goal else "each waypoint"
    if math.isnan(aim.range):
        text = f"{its_step} is longer than the distance at which {aim.name} counts as reached, so it overshoots {what}."
        advice = "Make that distance at least a step, or shorten the last step."
        return Mistake(OVERSHOOT, f"{text} {advice}", suspect.setting(aim.role), is_inferred=True)
    text = f"{its_step} is longer than {suspect.stated(aim.role)}, so it overshoots {what}."
    least = "its speed times the length of a tick" if math.isnan(step) else suspect.length(step)
    return Mistake(OVERSHOOT, f"{text} Raise that to at least {least}.", suspect.setting(aim.role), math.isnan(step))


def wide_turn(suspect: Suspect) -> Mistake | None:
    """The unit circles its waypoint, or swings over it, because it cannot turn or brake in time."""
    shares, rows = suspect.shares, np.array([suspect.row])
    if not shares.motion.is_known[0] or shares.is_cancelled[0] or not _has_kept_its_aim(suspect, shares.motion):
        return None
    if lengths(np.ptp(_track(shares.motion), axis=0)) < suspect.radius / 10:
        return None
    is_free = shares.motion.kept(Velocity.AVOIDED, Velocity.WANTED)[0] > _FREE
    if not is_free and len(units_near(suspect.bodies, suspect.frame, suspect.row)):
        return None
    motion = Motion(suspect.timeline, suspect.frame, rows, _QUICK_ORBIT, _ORBIT_SAMPLES)
    if mistake := _orbit_in(suspect, motion):
        return mistake
    # So many frames are slow to read, so only a unit that is turning, or is being pulled back, is worth it.
    is_turning = turns(np.diff(_track(motion), axis=0)).sum() > math.pi / 2
    is_pulled_back = turns(motion.velocities(Velocity.WANTED)[:, 0]).sum() > math.pi / 2
    if not ((is_turning or is_pulled_back) and _has_kept_its_aim(suspect, motion)):
        return None
    return _orbit_in(suspect, Motion(suspect.timeline, suspect.frame, rows, _SLOW_ORBIT, _ORBIT_SAMPLES))


def _orbit_in(suspect: Suspect, motion: Motion) -> Mistake | None:
    if len(track := _track(motion)) < 2 or not (aim := _aim_of(suspect, track[len(track) // 2 :].mean(axis=0))):
        return None
    offsets = aim.point[:2] - track
    laps = int(np.searchsorted(np.cumsum(turns(offsets)[::-1]), _ORBIT)) + 2  # the samples of the last laps
    if laps > len(track) or not _has_kept_its_aim(suspect, motion, laps):
        return None
    distances, wanted = lengths(offsets[-laps:]), motion.velocities(Velocity.WANTED)[-laps:, 0]
    if distances.min() < aim.range or (math.isnan(aim.range) and distances[laps // 2 :].max() < suspect.radius):
        return None
    if (directions(wanted) * directions(offsets[-laps:])).sum(axis=1).mean() < _AIMED:
        return None
    is_free = motion.kept(Velocity.AVOIDED, Velocity.WANTED)[0] > _FREE
    if not is_free and len(units_near(suspect.bodies, suspect.frame, suspect.row)):
        return None
    if np.isnan(wanted).all() and suspect.unit.waypoint <= 0 and distances.max() > _TIGHT * suspect.radius:
        return None  # nothing says that it is making for this point
    return _orbit(suspect, aim, float(distances.max()))


def _has_kept_its_aim(suspect: Suspect, motion: Motion, samples: int = 0) -> bool:
    """True if the unit had the same goal and waypoint in the last samples, or with 0 in all of them."""
    now, then = suspect.unit, motion.units[-samples:]
    has_other_goal = np.hypot(then["goal_x"] - now.goal_x, then["goal_y"] - now.goal_y) > suspect.radius
    return not (has_other_goal | ((then["path"] == now.path) & (then["waypoint"] != now.waypoint))).any()


def _orbit(suspect: Suspect, aim: _Aim, furthest: float) -> Mistake:
    text = f"It cannot turn or brake in time, so it orbits {aim.name}, up to {suspect.length(furthest)} away."
    settings, ways = suspect.settings, []
    if (acceleration := settings.number(Role.ACCELERATION)) > 0:
        ways.append(f"{settings.name(Role.ACCELERATION)} ({acceleration:.4g} {suspect.timeline.space.unit}/s²)")
    if not math.isnan(aim.range):
        ways.append(suspect.stated(aim.role))
    if not ways:
        advice = f"Slow it down as it comes near, or raise the distance at which {aim.name} counts as reached."
        return Mistake(OVERSHOOT, f"{text} {advice}", is_inferred=True)
    setting = settings.name(Role.ACCELERATION if acceleration > 0 else aim.role)
    return Mistake(OVERSHOOT, f"{text} Raise {' or '.join(ways)}, or slow it down as it comes near.", setting)
