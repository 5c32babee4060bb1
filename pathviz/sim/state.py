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
    """Where a unit is in its order."""

    RESTING = 0  # no order, or arrived
    HOLDING = 1
    TRAVELLING = 2
    WORKING = 3  # at a source or a target
    STALLED = 4  # it cannot go on until something else changes
    GONE = 5


class Claim(IntEnum):
    """On the next passage of a unit's path."""

    NO = 0
    NEARING = 1
    QUEUEING = 2  # behind others that were refused
    REFUSED = 3
    ADMITTED = 4


class Unit(Record):
    """A unit's id is its row. Rows are not used again."""

    id: int
    group: int
    team: int
    domain: int
    walls: int  # the bits of Ground.blocked that stop it
    radius: int  # against other units, now
    full_radius: int  # against the ground, always
    small_radius: int
    wanted_radius: int  # its type's two, which it takes as soon as it has room
    wanted_small: int
    speed: int  # a tick, now
    level_speed: int
    turn_rate: int  # a tick; 0 if it turns at once
    work_ticks: int
    unload_ticks: int

    x: int
    y: int
    vx: int  # its last step
    vy: int
    last_vx: int  # its last step that went anywhere
    last_vy: int
    still_ticks: int
    facing: int
    turn_x: int  # the step that it is turning to take
    turn_y: int
    descent: int  # how far it has come down without a pause
    jostled_at: int  # when it last bumped a friendly villager

    order: int
    phase: int
    stop: int  # the stop of its order that it is making for
    target: int
    goal_x: int
    goal_y: int
    has_arrived: int  # and so its goal is now the spot where it stopped
    work_ends: int
    retries_at: int  # when it takes up again a task whose path it gave up; 0 if it did not

    path: int  # how many paths were made before this one
    path_first: int  # its rows of `waypoints`
    path_last: int
    waypoint: int
    falls_short: int  # the path ends short of a goal that cannot be reached
    ends_early: int  # the path ends where its search gave up
    is_cached: int
    is_in_lane: int
    is_braking: int
    aim_x: int  # the point that it walks at
    aim_y: int
    remaining: int  # the distance left along the path
    least_remaining: int
    progressed_at: int

    requested_at: int  # when it joined the queue for a search; NONE if it is not in it
    searched_at: int
    avoid_range: int  # standing units within this are obstacles to its searches; 0 if they are not
    avoiding: int  # the standing unit that made it search last
    is_barred: int
    shuns_crowd: int  # all who are not moving count as standing

    own_layer: int  # of Passages.labels; NONE if nowhere is narrow for it
    wide_layer: int  # that of the widest units, which it cannot pass there either; NONE if it is one of them
    layer: int  # whichever of those its claim is in
    claim: int
    passage_tile: int  # a tile of the passage that it claims
    entrance: int
    exit: int
    to_passage: int  # how far along its path that begins
    past_passage: int  # what will remain of its path where that ends
    asked_at: int
    turn_began: int  # when the flow that it has joined was let in
    awaited: int  # one of the units that it waits for there
    clear_at: int  # it has just left a passage, until this much of its path remains

    wish_x: int  # the step that it would take if nobody were in the way
    wish_y: int
    veer: int  # the angle between that and its aim
    rank: int  # lower goes first
    moved_at: int
    bumped: int  # the unit that last cut its step short
    free_after: int  # a bump up to this tick belongs to the same spell of them
    follows: int  # the unit that it holds back for
    pushed_at: int
    nudged_at: int  # by one of its own crowd, to make room
    slow_ticks: int

    anchor_x: int  # it has been about here since `stuck_since`
    anchor_y: int
    stuck_since: int
    alarms: int  # of the watchdog, since then
    last_searches: int  # made since then, instead of giving up
    alarmed_at: int
    breaks_free_until: int
    wanders_until: int
    wander_angle: int

    state: int  # what it reports
    why: int
    blocked_by: int
    reported_at: int


class Order(Record):
    verb: int
    first_stop: int
    stops: int
    target_group: int
    members_area: int  # the sum of radius² over those who were given it
    rally: int  # the first order with the same goal: all of them arrive as one crowd
    arrived_area: int  # the sum of radius² over that crowd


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
    paths_made: int
    waypoints_used: int
    way_opened_at: int  # when a standing unit last stopped standing


class PendingMove(Record):
    """A unit's move while it waits, on the mover's stack, for others to make room."""

    unit: int
    want_x: int
    want_y: int
    out_x: int  # the direction in which it is pushed, and how far it must go that way; 0 if it is not
    out_y: int
    needed: int
    step_x: int
    step_y: int


class Neighbour(Record):
    """Another unit as one about to move sees it."""

    unit: int
    x: int  # relative to the one who looks
    y: int
    reach: int  # the sum of their radii
    vx: int
    vy: int
    yields: int  # it can be pushed out of the way
    has_tangents: int  # they are worked out when first needed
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
    """Who is using a passage. It is worked out from the units afresh on each tick."""

    tick: int
    users: int
    entrance: int  # that they all share; NONE if they do not
    exit: int
    heavy: int  # the users for whom it is narrow in itself; the rest can pass each other
    heavy_entrance: int
    heavy_exit: int
    first_user: int
    turn_began: int
    rival: int  # the one that has waited longest, of those who cannot join them


class Passages(NamedTuple):
    labels: NDArray[np.int32]  # [layer, y, x]: the row of `locks` for the passage at a tile, or 0
    locks: Table[PassageLock]


class Slopes(NamedTuple):
    levels: Bytes
    level_height: int


class Scratch(NamedTuple):
    """Working space for a tick. Nothing in it outlasts the tick, so it is not state."""

    turns: Table[PendingMove]
    neighbours: Table[Neighbour]
    events: Table[Event]
    event_count: Ints
    tries: Table[TriedHeading]
    watch: Ints  # the unit whose tries are kept, or NONE; and how many it has made


@by_reference
class World(NamedTuple):
    """All that kernels see."""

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
