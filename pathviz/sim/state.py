"""The records of the simulation. Lengths are fixed point, times are ticks, and NONE stands for no index."""

from enum import IntEnum
from typing import NamedTuple

from pathviz.records import Ints, Record, Table
from pathviz.sim.parameters import Params
from pathviz.timeline.frames import Event
from pathviz.world.obstructions import Obstructions


class Verb(IntEnum):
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


class Unit(Record):
    """A unit's id is its row. Rows are not used again."""

    id: int
    group: int
    team: int
    domain: int
    radius: int
    speed: int  # a tick

    x: int
    y: int
    vx: int  # its last step
    vy: int
    facing: int

    order: int
    phase: int
    stop: int  # the stop of its order that it is making for
    target: int
    goal_x: int
    goal_y: int
    has_arrived: int  # and so its goal is now the spot where it stopped
    work_ends: int

    path: int  # how many paths were made before this one
    path_first: int  # its rows of `waypoints`
    path_last: int
    waypoint: int
    falls_short: int  # the path ends short of the goal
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

    wish_x: int  # the step that it would take if nobody were in the way
    wish_y: int
    veer: int  # the angle between that and its aim
    rank: int  # lower goes first
    moved_at: int
    bumped: int  # the unit that last cut its step short
    slow_ticks: int
    wanders_until: int
    wander_angle: int

    state: int  # what it reports
    why: int
    blocked_by: int


class Order(Record):
    verb: int
    first_stop: int
    stops: int
    target_group: int
    members_area: int  # the sum of radius² over those who were given it
    rally: int  # the first order with the same goal: all of them arrive as one crowd
    arrived_area: int  # the sum of radius² over that crowd


class Stop(Record):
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


class Turn(Record):
    """A unit's move while it waits, on the mover's stack, for others to make room."""

    unit: int
    want_x: int
    want_y: int
    step_x: int
    step_y: int


class Neighbour(Record):
    """Another unit as one about to move sees it."""

    unit: int
    x: int  # relative to the one who looks
    y: int
    reach: int  # the sum of their radii


class Scratch(NamedTuple):
    """Working space for a tick. Nothing in it outlasts the tick, so it is not state."""

    turns: Table[Turn]
    neighbours: Table[Neighbour]
    events: Table[Event]
    event_count: Ints


class World(NamedTuple):
    """All that kernels see."""

    # Hot: hashed whole, every tick.
    now: Table[Globals]
    params: Table[Params]
    units: Table[Unit]
    orders: Table[Order]
    stops: Table[Stop]
    groups: Table[Group]
    # Versioned: hashed as it is written.
    waypoints: Table[Waypoint]
    # Derived: never hashed.
    obstructions: Obstructions
    scratch: Scratch


_NOT_HOT = ("waypoints", "obstructions", "scratch")
HOT = tuple(name for name in World._fields if name not in _NOT_HOT)
