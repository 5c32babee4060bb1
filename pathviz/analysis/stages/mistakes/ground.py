"""The mistakes in which a unit and its ground disagree: it is too wide, is pushed off, or has an old path."""

import math
from itertools import pairwise

import numpy as np

from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.stages.in_the_way import baked_radius, units_near, wall_ahead
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.analysis.stages.motion import Motion, directions, lengths
from pathviz.records import NONE, Floats
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.polylines import points_with_heights
from pathviz.timeline.settings import Role
from pathviz.timeline.velocities import Velocity

TOO_WIDE, PUSHED_OFF, OLD_PATH = "too wide", "pushed off", "old path"
_WIDER = 1.05  # times the baked radius; less is rounding
_OFF = 0.1  # radii by which a unit is off its ground
_AT_WALL = 3  # radii along its path, within which a wall holds a unit up
_PUSH = 0.1  # of its top speed, which avoidance adds to a unit's velocity towards the edge
_INSIDE = 0.1  # the least cosine between the way over the edge and the way from a unit that pushes
_PUSH_SECONDS = 0.25  # before a unit goes over the edge, in which its velocities are compared
_LONGEST_OFF = 64.0  # seconds that are searched for the moment at which a unit left its ground


def _way_ahead(suspect: Suspect, reach: float) -> Floats:
    """Returns points from the unit along its path, for this distance. It is only the unit's point if it has no path."""
    if suspect.path is None or len(points := points_with_heights(suspect.path.waypoints, suspect.path.heights)) < 2:
        return suspect.point[None]
    index = min(int(suspect.unit.waypoint), len(points) - 1)
    if index <= 0:  # the trace may not log waypoints, so take the end of the nearest leg
        legs, offsets = np.diff(points[:, :2], axis=0), suspect.point[:2] - points[:-1, :2]
        along = ((offsets * legs).sum(axis=1) / np.maximum(lengths(legs) ** 2, 1e-18)).clip(0, 1)
        index = int(lengths(offsets - along[:, None] * legs).argmin()) + 1
    way = np.vstack([suspect.point, points[index:]])
    walked = np.append(0, np.cumsum(lengths(np.diff(way, axis=0))))
    marks = np.append(walked[walked < reach], min(reach, walked[-1]))
    return np.column_stack([np.interp(marks, walked, axis) for axis in way.T])


def _wall_across(frame: Frame, way: Floats, walls: int, radius: float = 0) -> Obstacle | None:
    surface = surface_of(frame)
    return next(filter(None, (surface.obstacle_between(*leg, walls, radius) for leg in pairwise(way))), None)


def _is_stopped_by_ground(suspect: Suspect) -> bool:
    """True if the unit is held up, and nothing in the trace says that other units or its own steering are why."""
    if (loss := suspect.loss) is None:
        return bool(suspect.shares.is_held_up[0] and np.isnan(suspect.shares.wanted[0, 0]))
    return loss.obstacle is not None


def old_path(suspect: Suspect) -> Mistake | None:
    """The unit walks into a wall that was not there when its path was made."""
    if suspect.path is None or surface_of(then := suspect.timeline.at(suspect.path.time)) == surface_of(suspect.frame):
        return None
    is_inside = _depth(suspect, suspect.frame) > 0 and _depth(suspect, suspect.frame, then) <= 0
    if not (is_inside or suspect.shares.is_held_up[0]) or (not is_inside and suspect.loss and suspect.loss.units):
        return None
    way = _way_ahead(suspect, _AT_WALL * suspect.radius)
    wall = _wall_across(suspect.frame, way, suspect.walls, _overhang(suspect) / 2)
    if not is_inside and (wall is None or _wall_across(then, way, suspect.walls, _overhang(suspect) / 2)):
        return None
    through = "ground that is gone" if wall is None or (suspect.frame.mesh and not wall.is_building) else wall.name
    text = f"Its path, made at {suspect.path.time:.1f} s, is older than the ground, and leads through {through}."
    return Mistake(OLD_PATH, f"{text} Search again when the ground changes.", obstacle=wall)


def _overhang(suspect: Suspect) -> float:
    """Returns how far the unit's centre must keep from the edge of its ground."""
    baked = baked_radius(suspect.bodies, suspect.frame)
    return 0 if math.isnan(baked) else max(suspect.radius - baked, 0)


def too_wide(suspect: Suspect) -> Mistake | None:
    """The unit is caught on a wall, because its path leaves room only for a narrower one."""
    baked, length = baked_radius(suspect.bodies, suspect.frame), suspect.length
    if suspect.radius <= _WIDER * baked or math.isnan(baked) or not _is_stopped_by_ground(suspect):
        return None
    way = _way_ahead(suspect, _AT_WALL * suspect.radius)
    if len(way) > 1 and _wall_across(suspect.frame, way, suspect.walls) and suspect.frame.mesh is None:
        return None  # no unit would fit
    wall = suspect.loss.obstacle if suspect.loss else None
    if wall is None and len(way) > 1 and not len(units_near(suspect.bodies, suspect.frame, suspect.row)):
        wall = wall_ahead(suspect.bodies, suspect.frame, suspect.row, way[-1] - way[0])
    if wall is None:
        return None
    radius = f"Its radius of {length(suspect.radius)}"
    if baked == 0 and suspect.frame.mesh is None:
        if not _wall_across(suspect.frame, way, suspect.walls, suspect.radius * (1 - _OFF)):
            return None
        text = f"{radius} is more than the room that its path leaves at {wall.name}."
        return Mistake(TOO_WIDE, f"{text} Search with that much clearance.", is_inferred=True, obstacle=wall)
    ground, setting = "map" if suspect.frame.mesh is None else "navmesh", suspect.setting(Role.AGENT_RADIUS)
    text = (
        f"{radius} is more than the {length(baked)} that the {ground} was baked for, so it does not fit along its path."
    )
    advice = f"Bake with {setting or 'a radius'} of at least {length(suspect.radius)}, or make the unit narrower."
    return Mistake(TOO_WIDE, f"{text} {advice}", setting, obstacle=wall)


def pushed_off(suspect: Suspect) -> Mistake | None:
    """The unit is off its ground, and it was avoidance and not its path that took it over the edge."""
    if _depth(suspect, suspect.frame) <= 0 or (left := _frame_that_left(suspect)) is None:
        return None
    rows = left.rows_of(np.array([suspect.unit.id]))
    before = suspect.timeline.before(left.time)
    if _depth(suspect, before, left) > 0:  # the ground was taken from under it
        return None
    motion, outwards = Motion(suspect.timeline, left, rows, _PUSH_SECONDS), directions(_way_out(suspect, left))
    wanted, avoided = (motion.logged(velocity)[:, 0] @ outwards for velocity in (Velocity.WANTED, Velocity.AVOIDED))
    least = _PUSH * suspect.shares.top_speeds[0]
    if is_inferred := bool(np.isnan(avoided - wanted).all()):
        own = wanted[-1] if not np.isnan(wanted[-1]) else _speed_out_along_path(suspect, left, int(rows[0]), outwards)
        is_pushed = own < least and suspect.settings.number(Role.AVOIDANCE) != 0
        is_pushed = is_pushed and _has_unit_inside(suspect, left, int(rows[0]), outwards)
    else:
        is_pushed = np.nanmean(avoided - np.maximum(wanted, 0)) > 0.2 * max(np.nanmean(avoided), least)
    if not is_pushed:
        return None
    where = "into a wall" if left.mesh is None else "over the navmesh's edge"
    text = f"{'Avoidance or another unit' if is_inferred else 'Avoidance'} pushed it {where} at {left.time:.1f} s."
    advice = "Give avoidance the walls as obstacles, or put the unit back on walkable ground after each move."
    return Mistake(PUSHED_OFF, f"{text} {advice}", suspect.setting(Role.AVOIDANCE), is_inferred)


def _way_out(suspect: Suspect, frame: Frame, ground: Frame | None = None) -> Floats:
    """Returns how far a unit is beyond where it may be, as a vector. `ground` is the frame whose ground to test."""
    ground = ground or frame
    if (unit := frame.unit(int(suspect.unit.id))) is None or not suspect.walls:
        return np.zeros(2)
    place = np.array([unit.x, unit.y])
    if ground.mesh is not None:
        nearest = ground.mesh.locate([unit.x, unit.y, unit.z])[0]
        return np.zeros(2) if nearest.cell == NONE else np.asarray(place - (nearest.x, nearest.y))
    room = max(suspect.radius - baked_radius(suspect.bodies, ground), 0)
    if (wall := surface_of(ground).obstacle_near((unit.x, unit.y), room, suspect.walls)) is None:
        return np.zeros(2)
    rect = wall.rect
    towards = place.clip((rect.x, rect.y), (rect.x + rect.width, rect.y + rect.height)) - place
    depth = room - lengths(towards) if towards.any() else suspect.radius
    return np.asarray(directions(towards if towards.any() else rect.centre - place) * depth)


def _depth(suspect: Suspect, frame: Frame, ground: Frame | None = None) -> float:
    """Returns how much further off its ground a unit is than counts for nothing."""
    return float(lengths(_way_out(suspect, frame, ground))) - _OFF * suspect.radius


def _frame_that_left(suspect: Suspect) -> Frame | None:
    """Returns the frame in which a unit that is off its ground left it, or None if it is not known to have been on."""
    frames = suspect.timeline.frames
    off, stride = frames.count_until(suspect.frame.time) - 1, 1
    while _depth(suspect, frames[on := max(off - stride, frames.oldest)]) > 0:
        if on == frames.oldest or frames[on].time < suspect.frame.time - _LONGEST_OFF:
            return None
        off, stride = on, 2 * stride
    while off - on > 1:
        middle = (on + off) // 2
        on, off = (on, middle) if _depth(suspect, frames[middle]) > 0 else (middle, off)
    return None if frames[on].unit(int(suspect.unit.id)) is None or frames[off].follows_gap else frames[off]


def _speed_out_along_path(suspect: Suspect, frame: Frame, row: int, outwards: Floats) -> float:
    """Returns how fast its path would take a unit over the edge. It is NaN if the unit has a goal and no path."""
    then = Suspect(suspect.bodies, frame, row)
    if len(way := _way_ahead(then, then.radius)) < 2:
        return 0 if np.isnan(then.unit.goal_x) and then.unit.state != State.UNKNOWN else math.nan
    return float(directions(way[-1] - way[0]) @ outwards * suspect.shares.top_speeds[0])


def _has_unit_inside(suspect: Suspect, frame: Frame, row: int, outwards: Floats) -> bool:
    """True if another unit is close by, on the side away from the edge."""
    places = frame.positions
    return bool((directions(places[row] - places[units_near(suspect.bodies, frame, row)]) @ outwards > _INSIDE).any())
