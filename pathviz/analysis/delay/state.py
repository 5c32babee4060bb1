"""What the delay meter remembers between frames, in the form that its kernels read. Lengths are in tiles."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.account import OrderRow, Stretch
from pathviz.analysis.delay.causes import CAUSES
from pathviz.analysis.findings.kernels import Body
from pathviz.jit import inner
from pathviz.records import NONE, Floats, Ints, Record, Table
from pathviz.timeline.frames import UnitRow


class Meaning(IntEnum):
    """What an engine's reason for a state is understood to say."""

    NOTHING = 0
    AWAITS_PATH = 1
    IS_CANCELLED = 2


class UnitDelay(Record):
    """One unit and its latest order. A table of these is indexed by unit id.

    A *sample* is the time since the unit was last measured, which is usually a quarter of a second. A *pace* is a speed
    as a share of the top speed.
    """

    # The unit, in the latest frame.
    x: float
    y: float
    z: float
    floor: float  # the height of the navmesh under it; NaN on tiles
    radius: float
    top_speed: float
    is_speed_assumed: int  # the run gives none, so it is the fastest that the unit has walked
    state: int
    why: int
    path: int
    seen_in: int  # the number of that frame
    seen_at: float
    stepped_at: float  # when its position last changed
    step_seconds: float  # the time between that change and the one before; a game may log more often than it moves
    moved_at: float  # when it last got further from its anchor than noise could take it
    anchor_x: float  # where it was then
    anchor_y: float
    still_for: float  # seconds of the present sample in which it did not move
    has_new_path: int  # it got a path or made a search in the present sample
    is_reordered: int  # it was given an order in this frame

    # Its latest sample.
    sampled_at: float
    sample_x: float
    sample_y: float
    sample_z: float
    sample_facing: float
    velocity_x: float
    velocity_y: float
    pace: float
    usual_speed: float  # the mean of about the last second
    fastest: float  # the highest speed that it has kept up
    fast_for: float  # seconds for which it has now been faster than that,
    slowest_since: float  # and its lowest speed in that time
    is_on_link: int  # its last sample went along an off-mesh link; known only if its speed is assumed
    is_changing_speed: int
    progress_pace: float  # the pace at which it got nearer to its goal; negative if it got further away
    advanced_at: float  # when it last stood or left a spot,
    spot_x: float  # and where it was then
    spot_y: float
    turns: int  # how many samples in a row have changed its direction
    was_off_course: int
    cause: int  # of most of the time lost in the sample; NONE if it lost almost none
    other: int  # the unit to blame for that, or NONE
    slow_cause: int  # of the part that it lost by being slow
    hindered_at: float  # when it last saw that unit in its way

    # Its order. After the order ends, these keep their last values.
    order: int  # an index into the orders
    is_new: int  # it has had no order yet, or no goal since its last
    is_open: int
    is_ending: int  # the order ends in this frame, as its row's `ending` says
    is_starting: int  # another begins in this frame
    has_set_off: int  # its state has been moving or waiting since the order
    has_had_path: int  # it has got a path or made a search since the order
    is_behind_crowd: int  # it ends up against a unit that `has_joined_goal`
    has_joined_goal: int  # it arrived, or ended behind the crowd at its goal
    stopped_beyond: float  # how far out of reach of its goal it ended
    target: int
    goal_x: float  # for a chaser, where its target is
    goal_y: float
    goal_z: float
    reach: float  # it has arrived when it is this near to the goal
    has_range: int  # the order gave that distance
    is_range_long: int  # too long to tell whether it is between the centres of two units or their edges
    speed_credit: float  # seconds gained by going faster than its top speed, which cancel later losses
    route_credit: float  # the same, for getting nearer to its goal by more than it walked
    is_open_chase: int  # it has a target, and the way to it was straight at the start
    catch_seconds: float  # how soon it could then have caught the target; NaN until that time has passed

    # The best route from where it is.
    needs_route: int
    has_route: int
    is_route_outdated: int  # the goal has moved or the ground has changed, so a new length is not the unit's doing
    corner: int  # the next one, as an index into `Meter.corners`
    corners_end: int
    from_x: float  # the corner before the next, or where the route was found from
    from_y: float
    end_x: float
    end_y: float
    end_z: float
    end_reach: float  # how far before its end the route is within reach of the goal
    left: float  # its length
    heading_x: float  # a unit vector towards the next corner
    heading_y: float
    strayed: float  # the distance that the unit has walked without progress, since the route was found
    goal_drift: float  # how far the goal has moved since then


class Corner(Record):
    x: float
    y: float
    rest: float  # the length of the route from here to its last corner


class Tally(Record):
    """Counts, and facts about the present frame."""

    frame: int
    time: float
    is_sampled: int  # all units are measured in this frame, and not only those whose orders end
    has_any_stepped: int
    orders: int
    stretches: int
    cell: float  # the side of a cell of the spatial hash
    trusts_states: int  # the engine ends every order itself, even in a crowd
    smallest_radius: float


class Meter(NamedTuple):
    tally: Table[Tally]
    bodies: Table[Body]
    units: Table[UnitDelay]
    lost: Floats  # the seconds that each unit's latest order has lost, indexed [unit, cause]
    latest: Ints  # the latest stretch of that order, indexed [unit, cause]; NONE if there is none
    votes: Floats  # by how many seconds that stretch's `other` leads any rival, indexed [unit, cause]
    orders: Table[OrderRow]  # these two have spare rows at the end
    stretches: Table[Stretch]
    corners: Table[Corner]
    heads: Ints  # the spatial hash: the first unit of each slot,
    links: Ints  # and each unit's next
    meanings: Ints  # a `Meaning` for each of the timeline's texts


def empty_meter() -> Meter:
    numbers, seconds = np.zeros(0, np.int64), np.zeros((0, CAUSES))
    per_unit = Body.table(0), UnitDelay.table(0), seconds, np.full((0, CAUSES), NONE, np.int64), seconds
    tables = OrderRow.table(0), Stretch.table(0), Corner.table(0)
    return Meter(Tally.table(), *per_unit, *tables, numbers, numbers, numbers)


@inner
def meaning_of(meter: Meter, row: UnitRow) -> int:
    return Meaning.NOTHING.value if row.why == NONE else int(meter.meanings[row.why])


@inner
def length(x: float, y: float) -> float:
    """Does what `math.hypot` does, several times faster."""
    return math.sqrt(x * x + y * y)
