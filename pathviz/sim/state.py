"""The records of the simulation. Lengths are fixed point, times are ticks, and NONE stands for no index."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.records import Bytes, Ints, Record, Table
from pathviz.scenario.parameters import Params
from pathviz.sim.by_reference import by_reference
from pathviz.timeline.frames import Event
from pathviz.world.obstructions import Obstructions


class OrderKind(IntEnum):
    STOP = 0
    HOLD = 1
    MOVE = 2
    PATROL = 3
    GATHER = 4
    ATTACK = 5


class Phase(IntEnum):
    """The stage that a unit has reached in its order."""

    RESTING = 0  # no order, or arrived
    HOLDING = 1
    TRAVELLING = 2
    WORKING = 3  # at a source or a target
    STALLED = 4  # it cannot go on until something else changes
    GONE = 5


class Claim(IntEnum):
    """The state of a unit's request for the next passage on its path."""

    NO = 0
    NEARING = 1
    QUEUEING = 2  # behind others that were refused
    REFUSED = 3
    ADMITTED = 4


class Place(IntEnum):
    """Whether a unit's goal is a place of its own in a crowd."""

    NO = 0
    WANTED = 1  # the crowd was laid out again, so it must choose again
    TAKEN = 2


class Unit(Record):
    """A unit. Its id is its row, and rows are never reused. Recordings hash these field names."""

    id: int
    group: int
    team: int
    domain: int
    walls: int  # the bits of Ground.blocked that stop it
    radius: int  # its current radius against other units
    full_radius: int  # its radius against the ground, even while it is small
    small_radius: int
    wanted_radius: int  # the two radii of its type, which it takes as soon as it has room
    wanted_small: int
    speed: int  # a tick, with any gain from a slope
    level_speed: int
    turn_rate: int  # a tick; 0 if it turns at once
    work_ticks: int
    unload_ticks: int
    attack_range: int  # the gap to its target within which it fights; 0 if it must touch

    x: int
    y: int
    vx: int  # its last step
    vy: int
    last_vx: int  # its last step that was not zero
    last_vy: int
    still_ticks: int
    facing: int
    turn_x: int  # the step that it is turning to take
    turn_y: int
    descent: int  # how far it has come down without a pause
    jostled_at: int  # when it last bumped a friendly villager

    order: int
    phase: int
    stop: int  # the row of `stops` that it is going to
    target: int
    round_side: int  # 1 or -1 while it goes round others to a free place, with them on its right or left
    looks_at: int  # when it next looks for such a place
    keeps_pace: int  # it has slowed to the speed of its target
    goal_x: int
    goal_y: int
    has_arrived: int  # if so, its goal is now the place where it stopped
    place: int  # a Place
    choices: int  # how often it has chosen a place, or set out back to one, since it last settled
    chooses_at: int  # it chooses no place before this tick
    clears_site: int  # its journey is off a site that a command waits for
    work_ends: int
    retries_at: int  # when it retries a task whose path it gave up; 0 if it gave up none

    path: int  # how many paths were made before this one
    path_first: int  # its rows of `waypoints`
    path_last: int
    waypoint: int
    falls_short: int  # the path ends short of a goal that cannot be reached
    ends_early: int  # the path ends where its search gave up
    is_cached: int
    is_in_lane: int
    is_off_road: int  # it aims at a nearer point of its path, to get back to cheaper ground
    head_start: int  # it ranks as if it were this much further on, to get back to a road or past slower units
    is_braking: int
    aim_x: int  # the point that it walks at
    aim_y: int
    remaining: int  # the distance left along the path
    least_remaining: int
    progressed_at: int

    requested_at: int  # when it joined the queue for a search; NONE if it is not in it
    searched_at: int
    avoid_range: int  # its searches avoid standing units within this range; 0 if they avoid none
    avoiding: int  # the standing unit that made it search last
    is_barred: int  # standing units block every way to its goal
    shuns_crowd: int  # its searches avoid every unit that is not moving
    reviews_at: int  # when it next looks along its path for congestion
    reroutes: int  # how often it has gone round congestion on this journey

    own_layer: int  # the layer of Passages.labels for its width; NONE if that has no passages
    wide_layer: int  # the layer for the widest units on the map; NONE if that is its own
    layer: int  # the layer, of those two, that its claim is in
    claim: int
    passage_tile: int  # a tile of the passage that it claims
    entrance: int
    exit: int
    to_passage: int  # the distance along its path to the passage
    past_passage: int  # the length of its path after the passage
    asked_at: int
    turn_began: int  # when the first unit of its stream was admitted
    awaited: int  # one of the units that it waits for there
    clear_at: int  # it counts as leaving a passage until this much of its path remains
    backs_out_until: int  # 0 unless it is backing out. Its goal is then the place that it backs out to
    backs_out_for: int  # the unit along whose path it backs out
    resume_x: int  # the goal that it had before
    resume_y: int

    wish_x: int  # the step that it would take if nobody were in the way
    wish_y: int
    veer: int  # the angle between its wish and its aim
    rank: int  # lower goes first
    moved_at: int
    bumped: int  # the unit that last cut its step short
    free_after: int  # a bump up to this tick is not logged again
    follows: int  # the unit that it holds back for
    pushed_at: int
    nudged_at: int  # when it was last moved in a way that it does not go back from
    slow_ticks: int

    anchor_x: int  # it has stayed near this point since `stuck_since`
    anchor_y: int
    stuck_since: int
    alarms: int  # how often the watchdog has fired since then
    last_searches: int  # searches made since then, instead of giving up
    alarmed_at: int
    breaks_free_until: int
    wanders_until: int
    wander_angle: int

    state: int  # what it reports
    why: int
    blocked_by: int
    reported_at: int


class Order(Record):
    verb: int  # an OrderKind
    first_stop: int
    stops: int
    target_group: int
    members_area: int  # the sum of radius² over the units that were given the order
    rally: int  # the first order with the same goal: all of them arrive as one crowd
    arrived_area: int  # the sum of radius² over that crowd
    laid_out_area: int  # the same sum when the crowd was laid out, with those still to come
    laid_out_until: int  # from this tick the layout lapses if nobody has a place in it
    centre_x: int  # the disc that the crowd will fill; its radius is 0 if the crowd is not laid out
    centre_y: int
    radius: int
    fill_x: int  # the disc fills from this point
    fill_y: int
    falls_short: int  # the centre is short of a goal that cannot be reached


class OrderStop(Record):
    """A place that an order leads to: a point, or a building."""

    left: int
    top: int
    right: int
    bottom: int


class Group(Record):
    first_unit: int
    units: int
    leaves: int
    left: int  # the rectangle in which its units leave the map
    top: int
    right: int
    bottom: int


class Waypoint(Record):
    x: int
    y: int
    remaining: int  # from here to the end of the path


class Globals(Record):
    tick: int
    second: int  # in ticks
    random: int
    fastest: int  # the speed of the fastest unit
    overlap_limit: int  # in percent: `soft_collision`, or more while overlaps from a higher value are left
    paths_made: int
    waypoints_used: int
    way_opened_at: int  # when a standing unit last stopped standing
    congested: int  # the unit that is to search round congestion in this tick, or NONE


class PendingMove(Record):
    """A unit's move while it waits on the mover's stack for other units to make room."""

    unit: int
    want_x: int  # its wish, changed to get clear if it is pushed
    want_y: int
    out_x: int  # the direction in which it is pushed, and how far it must go that way; 0 if it is not
    out_y: int
    needed: int
    step_x: int  # the step that it plans, if those that yield do make room
    step_y: int


class Neighbour(Record):
    """A unit near the one that is about to move."""

    unit: int
    x: int  # relative to the moving unit
    y: int
    reach: int  # how near their centres may come
    vx: int
    vy: int
    yields: int  # it can be pushed out of the way
    has_tangents: int  # the two directions below are computed when first needed
    right_x: int
    right_y: int
    left_x: int
    left_y: int


class TriedHeading(Record):
    """A heading that the watched unit tried."""

    ux: int
    uy: int
    wanted: int
    run: int  # how far it could go
    stopped_by: int  # a unit; or NONE, for the ground or nothing


class PassageLock(Record):
    """The users of one passage. It is rebuilt from the units' claims on each tick."""

    tick: int
    users: int
    entrance: int  # the entrance that all users share; NONE if they differ
    exit: int
    small_users: int  # how many users can pass each other in it
    wide_users: int  # how many users are too wide to pass each other in it
    wide_entrance: int
    wide_exit: int
    first_user: int
    turn_began: int
    rival: int  # the unit that has waited longest, of those that cannot join the users


class Passages(NamedTuple):
    labels: NDArray[np.int32]  # [layer, y, x]: the row of `locks` for the passage at a tile, or 0
    locks: Table[PassageLock]


class Slopes(NamedTuple):
    levels: Bytes
    level_height: int


class Scratch(NamedTuple):
    """Working space for a tick. Nothing in it outlasts the tick, so it is not state."""

    move_stack: Table[PendingMove]
    neighbours: Table[Neighbour]
    events: Table[Event]
    event_count: Ints
    tries: Table[TriedHeading]
    watch: Ints  # the unit whose tried headings are kept, or NONE; then the number kept


@by_reference
class World(NamedTuple):
    """All the arrays that kernels work on."""

    # Hot: hashed whole, every tick.
    now: Table[Globals]
    params: Table[Params]
    units: Table[Unit]
    orders: Table[Order]
    stops: Table[OrderStop]
    groups: Table[Group]
    # Versioned: hashed as it is written.
    waypoints: Table[Waypoint]
    # Derived: never hashed.
    obstructions: Obstructions
    passages: Passages
    slopes: Slopes
    tile_costs: Bytes  # empty if all cost the same
    scratch: Scratch


_NOT_HOT = ("waypoints", "obstructions", "passages", "slopes", "tile_costs", "scratch")
HOT = tuple(name for name in World._fields if name not in _NOT_HOT)
