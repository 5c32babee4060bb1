"""Says which stage of an engine lost a unit's motion.

    search ─► path ─► steering ─► wanted ─► avoidance ─► avoided ─► the game ─► actual ─► collision ─► its position

The first stage that is given a velocity and does not pass it on has lost it. Where a trace lacks the velocity between
two stages, the units and walls round the unit may still tell them apart. If they do not, no stage is named.
"""

import re
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, smallest_radius
from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.stages.in_the_way import units_avoided, units_touched, wall_ahead
from pathviz.analysis.stages.motion import Motion, directions, has_velocities, lengths, turns
from pathviz.records import NONE, Array, Floats, Ints, Mask
from pathviz.timeline.event_text import reason
from pathviz.timeline.frames import Frame, Mark, State, UnitRow
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.settings import Role, settings_of
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.timeline.velocities import Velocity

LOST = 0.3  # a stage that passes on a smaller share of a velocity has lost it
_NOTHING, _NOTHING_RADII = 0.05, 0.3  # a speed is none below both this share of the top speed and these radii a second
_SPEEDING_UP = 0.03  # of the speed that it asks for, which a unit gains in half a second as it sets off
_PATH_END = 4  # radii from the last waypoint, within which a path has run out
_MOST_BLAMED = 3
_UNSEEN = "something that is not in the trace"
# Words in the reason that an engine gives for a unit's state.
_COLLIDES = re.compile(r"collid|collision", re.IGNORECASE)
_BLOCKED = re.compile(r"obstructed|blocked", re.IGNORECASE)
_NO_PATH = re.compile(r"no (path|route)", re.IGNORECASE)
_PENDING = re.compile(r"pending|queue|searching|waiting for (a |its |the )?path", re.IGNORECASE)


class Stage(StrEnum):
    UNKNOWN = ""  # the motion is lost, but the trace does not show where
    NO_PATH = "no path"
    PARTIAL_PATH = "partial path"
    STEERING = "steering"
    AVOIDANCE = "avoidance"
    NOT_APPLIED = "not applied"
    COLLISION = "collision"


AFTER_STEERING = (Stage.UNKNOWN, Stage.AVOIDANCE, Stage.NOT_APPLIED, Stage.COLLISION)


class Loss(NamedTuple):
    """Where a unit's motion was lost."""

    stage: Stage
    phrase: str  # follows the unit's name or "it", such as "has no path"
    units: tuple[int, ...] = ()  # the ids of those to blame, the likeliest first
    obstacle: Obstacle | None = None
    is_inferred: bool = False
    engine_says: str = ""  # the reason for the unit's state, where that may say more than the phrase can


class Shares:
    """How much of their velocities some units kept in the last moments. Each array has a value for each of them."""

    def __init__(self, bodies: Bodies, motion: Motion) -> None:
        self.bodies, self.motion = bodies, motion
        self.wanted, self.avoided, self.actual = (motion.mean(velocity) for velocity in Velocity)
        # The velocity that was handed to the game to move the unit by, as nearly as the trace has it.
        self.asked = _first_known(self.avoided, self.wanted, self.actual)
        self.wished = _first_known(self.wanted, self.avoided, self.actual)
        self.wished_speeds = _first_known(*(motion.speed(velocity) for velocity in Velocity))
        units = motion.frame.units[motion.rows]
        self.top_speeds = np.fmax(bodies.top_speeds(units), self.wished_speeds)
        radii = np.maximum(units["radius"], smallest_radius(motion.frame))
        self._least_speeds = np.minimum(_NOTHING * self.top_speeds, _NOTHING_RADII * radii)

    @cached_property
    def is_held_up(self) -> Mask:
        """True for the units that get nowhere. One that walks slowly because it wants to is not held up."""
        enough = np.maximum(LOST * np.fmin(self.wished_speeds, self.top_speeds), self._least_speeds)
        headway = (self.motion.moved * directions(self.wished)).sum(axis=1)
        return np.asarray(
            self.motion.is_known & (np.where(self.is_steady, headway, lengths(self.motion.moved)) < enough)
        )

    @cached_property
    def wishes_nothing(self) -> Mask:
        return np.asarray(self.wished_speeds < self._least_speeds)

    @cached_property
    def is_steady(self) -> Mask:
        """True for the units that keep wishing to go one way."""
        return np.asarray(~self.wishes_nothing & (lengths(self.wished) >= LOST * self.wished_speeds))

    @cached_property
    def is_blocked(self) -> Mask:
        """True for the units whose motion is lost after steering."""
        is_still = lengths(self.motion.moved) < LOST * self.wished_speeds  # else it is going round, or is being carried
        return np.asarray(self.is_held_up & self.is_steady & (self.is_cancelled | is_still))

    @cached_property
    def is_cancelled(self) -> Mask:
        """True for the units whose avoidance leaves little of the wanted velocity."""
        return self.motion.kept(Velocity.AVOIDED, Velocity.WANTED) < LOST

    @cached_property
    def may_be_cancelled(self) -> Mask:
        """True for the units whose avoidance is not logged, and may have stopped them."""
        is_open = np.isnan(self.avoided[:, 0]) & ~(lengths(self.actual) >= LOST * lengths(self.wished))
        timeline, settings = self.motion.timeline, self.motion.frame.units["settings"][self.motion.rows]
        is_open[is_open] = [
            settings_of(timeline, one).number(Role.AVOIDANCE) != 0 for one in settings[is_open].tolist()
        ]
        return np.asarray(is_open)

    @cached_property
    def blamed(self) -> Ints:
        """Pairs of the row of a blocked unit and the row of a unit in its way, the likeliest first."""
        frame, rows, edges = self.motion.frame, self.motion.rows, [np.zeros((0, 2), np.int64)]
        avoids = self.is_cancelled | self.may_be_cancelled
        if (some := self.is_blocked & avoids).any():
            edges.append(units_avoided(self.bodies, frame, rows[some], self.wished[some]))
        if (some := self.is_blocked & ~avoids).any():
            edges.append(units_touched(self.bodies, frame, rows[some], self.asked[some]))
        return np.concatenate(edges)


def _first_known(first: Floats, second: Floats, third: Floats) -> Floats:
    return np.where(np.isnan(first), np.where(np.isnan(second), third, second), first)


def with_blamed(bodies: Bodies, frame: Frame, rows: Array, near: Ints, distant: Ints) -> Ints:
    """Returns who these rows wait for: the units that their velocities blame, and then the guesses that may be true.

    `near` and `distant` are pairs of rows, guessed from positions. A unit whose avoidance lets it go as it wishes does
    not wait at a distance, and if it pushes on, it waits only for what it touches.
    """
    if not (len(rows) and has_velocities(bodies.timeline, frame)):
        return np.concatenate([near, distant])
    shares = Shares(bodies, Motion(bodies.timeline, frame, rows))
    is_let_go = shares.is_held_up & ~shares.wishes_nothing & ~shares.is_cancelled & ~shares.may_be_cancelled
    near = near[~np.isin(near[:, 0], rows[is_let_go & shares.is_blocked])]
    return np.concatenate([shares.blamed, near, distant[~np.isin(distant[:, 0], rows[is_let_go])]])


def path_of(timeline: Timeline, frame: Frame, row: int) -> PathRecord | None:
    number = int(frame.units[row].path)
    return timeline.paths[number] if timeline.paths.oldest <= number < len(timeline.paths) else None


def awaits_path(timeline: Timeline, unit: UnitRow) -> bool:
    """True if a unit's engine says that its search has not ended, by a mark or in the reason for its state."""
    is_pending = unit.state == State.WAITING and unit.path == NONE and _PENDING.search(timeline.text(unit.why))
    return bool(unit.marks & Mark.QUEUED or is_pending)


def loss_of(shares: Shares) -> Loss | None:
    """Returns where the motion of one unit was lost. It is None if the unit moves, or if the trace does not tell."""
    if shares.motion.timeline.engine == REFERENCE_ENGINE or not shares.is_held_up[0]:  # ours gives its own reasons
        return None
    loss = _loss_in_path(shares) or _loss_after_path(shares)
    if loss is None or loss.units or loss.obstacle or loss.stage in (Stage.AVOIDANCE, Stage.PARTIAL_PATH):
        return loss
    unit = shares.motion.frame.units[int(shares.motion.rows[0])]
    why = reason(shares.motion.timeline, unit.why, unit.blocked_by)
    if loss.stage in AFTER_STEERING and _COLLIDES.search(why):
        return Loss(Stage.COLLISION, f"{_wish(shares)}, but collides with {_UNSEEN}", engine_says=why)
    return loss._replace(engine_says=why) if loss.is_inferred or unit.state != State.MOVING else loss


def _loss_after_path(shares: Shares) -> Loss | None:
    if shares.is_blocked[0]:
        return _loss_in_avoidance(shares) if shares.is_cancelled[0] else _later_loss(shares)
    if np.isnan(shares.wanted[0, 0]):
        return None
    if shares.wishes_nothing[0]:
        return _loss_in_steering(shares.motion)
    if not shares.is_steady[0] and turns(shares.motion.velocities(Velocity.WANTED)[:, 0]).sum() > 1.5 * np.pi:
        return Loss(Stage.STEERING, "is steered one way and then another")
    return None


def _loss_in_steering(motion: Motion) -> Loss:
    """Returns the loss of a unit that wants no velocity, with any reason that its settings or its neighbours give."""
    phrase, unit = "gets no velocity from its steering", motion.frame.units[int(motion.rows[0])]
    if (settings := settings_of(motion.timeline, int(unit.settings))).number(Role.SPEED) == 0:
        return Loss(Stage.STEERING, f"{phrase}, because {settings.name(Role.SPEED)} is 0")
    if len(neighbours := motion.frame.neighbours_of(int(unit.id))):
        nearest = motion.timeline.label(int(neighbours[0]))
        return Loss(Stage.STEERING, f"{phrase}, which may be keeping it apart from {nearest}", is_inferred=True)
    return Loss(Stage.STEERING, phrase)


def _loss_in_path(shares: Shares) -> Loss | None:
    timeline, frame, row = shares.motion.timeline, shares.motion.frame, int(shares.motion.rows[0])
    unit = frame.units[row]
    if shares.is_steady[0] and lengths(shares.wanted)[0] >= LOST * shares.top_speeds[0]:
        return None
    if awaits_path(timeline, unit):
        return Loss(Stage.NO_PATH, "is still waiting for a path")
    if unit.blocked_by != NONE or _BLOCKED.search(timeline.text(unit.why)):
        return None  # some engines drop the path of a unit that is blocked
    wants_nothing = bool(shares.wishes_nothing[0]) and not np.isnan(shares.wanted[0, 0])
    if unit.path == NONE and (shares.motion.units["path"][shares.motion.is_trying] == NONE).mean() < 0.5:
        return None  # it is only between two paths
    if unit.path == NONE and (timeline.paths.count_until(frame.time) or _NO_PATH.search(timeline.text(unit.why))):
        return Loss(Stage.NO_PATH, "has no path")
    if unit.path == NONE and wants_nothing:
        return Loss(Stage.NO_PATH, "wants no velocity, and the trace shows no path for it", is_inferred=True)
    if (path := path_of(timeline, frame, row)) is None or not len(path.waypoints):
        return None
    end, reach = path.waypoints[-1], _PATH_END * unit.radius
    if lengths(end - (unit.x, unit.y)) > reach:
        return None
    if path.is_partial:
        return Loss(Stage.PARTIAL_PATH, "is at the end of a partial path")
    if lengths(end - (unit.goal_x, unit.goal_y)) > reach + np.nan_to_num(unit.goal_range):
        return Loss(Stage.PARTIAL_PATH, "is at the end of a path that stops short of its goal")
    return None


def _loss_in_avoidance(shares: Shares) -> Loss:
    units, wall, names = _culprits(shares, shares.wanted[0], is_avoided=True)
    phrase = f"{_wish(shares)}, but avoidance cancels that{f' because of {names}' if names else ''}"
    is_guess = bool(units) and not len(shares.motion.frame.neighbours_of(int(shares.motion.ids[0])))
    return Loss(Stage.AVOIDANCE, phrase, units, wall, is_guess)


def _later_loss(shares: Shares) -> Loss | None:
    """Returns the loss of a unit that does not move, although its avoidance is not known to have stopped it."""
    wish, may_avoid = _wish(shares), bool(shares.may_be_cancelled[0])
    units, wall, names = _culprits(shares, shares.asked[0], may_avoid)
    if units and may_avoid and _only_avoids(shares):
        return Loss(Stage.AVOIDANCE, f"{wish}, but avoidance cancels that because of {names}", units, wall, True)
    if names and may_avoid:
        return Loss(Stage.UNKNOWN, f"{wish}, but avoidance or collision stops it at {names}", units, wall, True)
    # Engines differ in whether a collision clears the actual velocity, so what the unit touches decides.
    if names:
        return Loss(Stage.COLLISION, f"{wish}, but collides with {names}", units, wall)
    if _is_speeding_up(shares):
        return None
    if lengths(shares.actual)[0] >= LOST * lengths(shares.asked)[0]:
        phrase = f"{wish} and has that velocity, but it collides with {_UNSEEN}, or the game never moves it"
        return Loss(Stage.COLLISION, phrase, is_inferred=True)
    if np.isnan(shares.actual[0, 0]) or may_avoid:
        phrase = f"{wish}, but the game never applies that, unless {_UNSEEN} stops it"
        return Loss(Stage.NOT_APPLIED, phrase, is_inferred=True)
    phrase = f"{wish} and nothing is in its way, but the game never applies that velocity"
    settings = settings_of(shares.motion.timeline, int(shares.motion.frame.units[shares.motion.rows[0]].settings))
    if settings.number(Role.ACCELERATION) == 0:
        phrase += f", because {settings.name(Role.ACCELERATION)} is 0"
    return Loss(Stage.NOT_APPLIED, phrase)


def _only_avoids(shares: Shares) -> bool:
    """True if a unit's avoidance has neighbours to look at, and it has stopped short of them all."""
    motion = shares.motion
    is_touching = len(units_touched(shares.bodies, motion.frame, motion.rows, shares.asked)) > 0
    return not is_touching and len(motion.frame.neighbours_of(int(motion.ids[0]))) > 0


def _culprits(shares: Shares, velocity: Floats, is_avoided: bool) -> tuple[tuple[int, ...], Obstacle | None, str]:
    """Returns the units and the wall that are in a unit's way, and their names as a list in words."""
    motion = shares.motion
    units = tuple(motion.frame.units["id"][shares.blamed[:_MOST_BLAMED, 1]].tolist())
    row = int(motion.rows[0])
    # Units are nearly always near some wall in a passage, so it shares the blame only if it is straight ahead.
    wall = wall_ahead(shares.bodies, motion.frame, row, velocity, is_avoided and not units, is_only_ahead=bool(units))
    names = [*map(motion.timeline.label, units), *([wall.name] if wall else [])]
    return units, wall, " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _wish(shares: Shares) -> str:
    return f"wants to go at {shares.motion.timeline.space.length(shares.wished_speeds[0], 0)}/s"


def _is_speeding_up(shares: Shares) -> bool:
    """True for a unit that has just set off or turned round, and needs time to accelerate."""
    motion, is_trying = shares.motion, shares.motion.is_trying[:, 0]
    along, times = motion.points[is_trying, 0, :2] @ directions(shares.asked[0]), motion.times[is_trying]
    if len(times) < 3:
        return False
    acceleration = 2 * np.polyfit(times - times[-1], along, 2)[0]
    return bool(acceleration / 2 > _SPEEDING_UP * lengths(shares.asked[0]))
