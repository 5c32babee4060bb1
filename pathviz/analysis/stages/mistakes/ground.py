"""The mistakes in which a unit and its ground disagree: it is too wide, is pushed off, or has an old path."""

import math
from itertools import pairwise

import numpy as np

from pathviz.analysis.findings.assumptions import is_radius_assumed
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.stages.in_the_way import baked_radius, units_near, wall_ahead
from pathviz.analysis.stages.losses import Stage
from pathviz.analysis.stages.mistakes.mistake import Mistake, Suspect
from pathviz.analysis.stages.motion import Motion, directions, lengths
from pathviz.records import NONE, Floats
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.polylines import points_with_heights
from pathviz.timeline.settings import Role
from pathviz.timeline.velocities import Velocity
from pathviz.world.mesh.link_steps import are_on_links

TOO_WIDE, PUSHED_OFF, OLD_PATH = "too wide", "pushed off", "old path"
_WIDER = 1.05  # times the baked radius; less is rounding
_OFF = 0.1  # radii by which a unit is off its ground
_AT_WALL = 3  # radii along its path, within which a wall holds a unit up
_PUSH = 0.1  # of its top speed; a lower speed towards the edge is none
_SHARE = 0.2  # of a unit's speed towards the edge, which avoidance must have added
_INSIDE = 0.1  # the least cosine between the way over the edge and the way from a unit that pushes
_LINK_RADII = 2.5  # from a link's line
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


def is_led_into_wall(suspect: Suspect) -> bool:
    """True if the unit's own path goes through a wall just ahead of it."""
    return _wall_across(suspect.frame, _way_ahead(suspect, _AT_WALL * suspect.radius), suspect.walls) is not None


def old_path(suspect: Suspect) -> Mistake | None:
    """The unit walks into a wall that was not there when its path was made."""
    if suspect.path is None or (suspect.unit.state == State.WAITING and suspect.unit.why != NONE):
        return None  # an engine that says why it waits, as for a door, knows of the wall
    if (walker := _walker_at_wall(suspect)) is None or walker.unit.path != suspect.unit.path:
        return None
    if surface_of(then := suspect.timeline.at(suspect.path.time)) == surface_of(suspect.frame):
        return None
    reach = _AT_WALL * suspect.radius + float(lengths(suspect.point - walker.point))
    way, room = _way_ahead(walker, reach), _overhang(suspect) / 2
    wall = _wall_across(suspect.frame, way, suspect.walls, room)
    if wall is None or _wall_across(then, way, suspect.walls, room):
        return None
    through = wall.name if wall.is_building or suspect.frame.mesh is None else "ground that is gone"
    text = f"Its path, made at {suspect.path.time:.1f} s, is older than the ground, and leads through {through}."
    return Mistake(OLD_PATH, f"{text} Search again when the ground changes.", obstacle=wall)


def _walker_at_wall(suspect: Suspect) -> Suspect | None:
    """Returns the unit as it was just before it walked into a wall, or as it is now if it is held up."""
    if crossing := _crossing(suspect):
        before = crossing[0]
        return Suspect(suspect.bodies, before, int(before.rows_of(np.array([suspect.unit.id]))[0]))
    loss = suspect.loss
    if not suspect.shares.is_held_up[0] or (loss and (loss.units or loss.stage is Stage.NOT_APPLIED)):
        return None
    return suspect if _depth(suspect, suspect.frame) < suspect.radius / 2 else None


def _overhang(suspect: Suspect) -> float:
    """Returns how far the unit's centre must keep from the edge of its ground."""
    baked = baked_radius(suspect.bodies, suspect.frame)
    return 0 if math.isnan(baked) else max(suspect.radius - baked, 0)


def too_wide(suspect: Suspect) -> Mistake | None:
    """The unit is caught on a wall, because its path leaves room only for a narrower one."""
    baked, length = baked_radius(suspect.bodies, suspect.frame), suspect.length
    if suspect.radius <= _WIDER * baked or not _is_stopped_by_ground(suspect):
        return None
    if is_radius_assumed(suspect.timeline, suspect.unit):
        return None
    way = _way_ahead(suspect, _AT_WALL * suspect.radius)
    if len(way) > 1 and suspect.frame.mesh is None and _leads_through_wall(suspect, way):
        return None
    wall = suspect.loss.obstacle if suspect.loss else None
    if wall is None and len(way) > 1 and not len(units_near(suspect.bodies, suspect.frame, suspect.row)):
        wall = wall_ahead(suspect.bodies, suspect.frame, suspect.row, way[-1] - way[0])
    if wall is None:
        return None
    radius = f"Its radius of {length(suspect.radius)}"
    if math.isnan(baked):
        if wall.is_building or wall.rect.distance_to(*suspect.point[:2]) < suspect.radius / 4 or not suspect.loss:
            return None  # on a mesh that is baked for it, a unit's centre gets right to the edge
        text = f"{radius} catches on a wall before its centre is at the navmesh's edge."
        return Mistake(
            TOO_WIDE, f"{text} Bake the navmesh for a unit as wide as that.", is_inferred=True, obstacle=wall
        )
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


def _leads_through_wall(suspect: Suspect, way: Floats) -> bool:
    """True if no unit could go this way, however narrow. A way that only touches a corner is clear on one side."""
    x, y = directions(way[-1] - way[0]) * suspect.radius / 2
    return all(_wall_across(suspect.frame, way + side * np.array([-y, x, 0]), suspect.walls) for side in (-1, 0, 1))


def pushed_off(suspect: Suspect) -> Mistake | None:
    """The unit is off its ground, and it was avoidance and not its path that took it over the edge."""
    if (crossing := _crossing(suspect)) is None:
        return None
    left = crossing[1]
    rows = left.rows_of(np.array([suspect.unit.id]))
    motion, outwards = Motion(suspect.timeline, left, rows, _PUSH_SECONDS), directions(_way_out(suspect, left))
    wanted, avoided = (motion.logged(velocity)[:, 0] @ outwards for velocity in (Velocity.WANTED, Velocity.AVOIDED))
    least = _PUSH * suspect.shares.top_speeds[0]
    if is_inferred := bool(np.isnan(avoided - wanted).all()):
        own = wanted[-1] if not np.isnan(wanted[-1]) else _speed_out_along_path(suspect, left, int(rows[0]), outwards)
        is_pushed = own < least and suspect.settings.number(Role.AVOIDANCE) != 0
        is_pushed = is_pushed and _has_unit_inside(suspect, left, int(rows[0]), outwards)
    else:
        is_pushed = np.nanmean(avoided - np.maximum(wanted, 0)) > _SHARE * max(np.nanmean(avoided), least)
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


def _crossing(suspect: Suspect) -> tuple[Frame, Frame] | None:
    """Returns the two frames between which a unit moved off its ground, if it is off it now.

    It is None if the unit appeared there, or if the ground was taken from under it.
    """
    if _depth(suspect, suspect.frame) <= 0:
        return None
    frames = suspect.timeline.frames
    off, stride = frames.count_until(suspect.frame.time) - 1, 1
    while _depth(suspect, frames[on := max(off - stride, frames.oldest)]) > 0:
        if on == frames.oldest or frames[on].time < suspect.frame.time - _LONGEST_OFF:
            return None
        off, stride = on, 2 * stride
    while off - on > 1:
        middle = (on + off) // 2
        on, off = (on, middle) if _depth(suspect, frames[middle]) > 0 else (middle, off)
    before, after = frames[on], frames[off]
    if before.unit(int(suspect.unit.id)) is None or after.follows_gap or _depth(suspect, before, after) > 0:
        return None
    return None if _is_on_link(suspect) else (before, after)


def _is_on_link(suspect: Suspect) -> bool:
    """True if the unit is on the line of an off-mesh link, where it is meant to be off the mesh."""
    if suspect.frame.mesh is None:
        return False
    point, allowance = suspect.point[None], np.array([_LINK_RADII * suspect.radius])
    return bool(are_on_links(suspect.frame.mesh, point, point, allowance, True)[0])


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
