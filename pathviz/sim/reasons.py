"""The reasons for what a unit does. Kernels log a `Why`, and `PHRASES` has the text for each."""

from enum import IntEnum


class Why(IntEnum):
    NO_ORDER = 0
    TOLD_TO_HOLD = 1
    QUEUED_FOR_SEARCH = 2
    ON_PATH = 3
    BLOCKED = 4
    BARRED = 5
    NO_START = 6
    ARRIVED = 7
    ARRIVED_NEAREST = 8
    ARRIVED_IN_CROWD = 9
    GOING_BACK = 10
    GATHERING = 11
    FIGHTING = 12
    NO_ROOM_AT_TARGET = 13
    OUT_OF_REACH = 14
    BUILDING_GONE = 15
    TARGETS_GONE = 16
    LOST_PATH = 17
    STANDING_IN_THE_WAY = 18
    GROUND_CHANGED = 19
    WATCHDOG = 20
    DELIVERED = 21
    LEFT = 22
    GAVE_UP = 23
    SEARCH_GAVE_UP = 24
    SEARCHES_ON = 25
    DETOURS = 26
    BREAKS_FREE = 27
    SHRANK = 28
    REGREW = 29
    TOOK_LANE = 30
    AWAITS_PASSAGE = 31
    ADMITTED = 32
    UNLOADING = 33
    TURNING = 34
    BRAKES = 35
    RUNS_DOWNHILL = 36
    MAKES_WAY = 37
    RETRIES = 38
    SEARCHES_AGAIN = 39
    RESIZED = 40
    PASSED_WAYPOINT = 41
    BUMPED = 42
    GOES_ROUND = 43
    MATCHES_PACE = 44
    IN_RANGE = 45
    TOOK_PLACE = 46
    NEW_PLACE = 47
    MOVES_OVER = 48
    KEEPS_PLACE = 49
    CLEARS_SITE = 50
    MOVES_ON = 51
    BACKS_OUT = 52
    RESUMES = 53
    AVOIDS_CONGESTION = 54
    LETS_PASS = 55


PHRASES = {
    Why.NO_ORDER: "has no order",
    Why.TOLD_TO_HOLD: "was told to hold",
    Why.QUEUED_FOR_SEARCH: "is in the queue for a search",
    Why.ON_PATH: "follows its path",
    Why.BLOCKED: "is blocked",
    Why.BARRED: "has every way barred by standing units",
    Why.NO_START: "has no room to start a path",
    Why.ARRIVED: "has arrived",
    Why.ARRIVED_NEAREST: "is as near its goal as it can get",
    Why.ARRIVED_IN_CROWD: "stopped beside others at the goal",
    Why.GOING_BACK: "goes back after being displaced",
    Why.GATHERING: "is gathering",
    Why.FIGHTING: "faces its target",
    Why.IN_RANGE: "faces its target, which is within its range",
    Why.GOES_ROUND: "goes round others to a free place",
    Why.MATCHES_PACE: "slowed to the pace of its target",
    Why.NO_ROOM_AT_TARGET: "has no room beside its target",
    Why.OUT_OF_REACH: "cannot reach what it was sent to",
    Why.BUILDING_GONE: "lost its order with the building",
    Why.TARGETS_GONE: "has nobody left to attack",
    Why.LOST_PATH: "lost sight of its path",
    Why.STANDING_IN_THE_WAY: "searches round a standing unit",
    Why.GROUND_CHANGED: "searches again because the ground changed",
    Why.WATCHDOG: "made no progress, and tries a few random steps",
    Why.DELIVERED: "delivered a load",
    Why.LEFT: "left the map",
    Why.GAVE_UP: "gave up after being blocked",
    Why.SEARCH_GAVE_UP: "gave up when a search met its limit and got no nearer",
    Why.SEARCHES_ON: "searches on from where the last search gave up",
    Why.DETOURS: "made no progress, and searches round all who are not moving",
    Why.BREAKS_FREE: "is stuck for good, and shoves its way free",
    Why.SHRANK: "shrank on bumping a friendly villager",
    Why.REGREW: "grew back, having room",
    Why.TOOK_LANE: "took its lane",
    Why.AWAITS_PASSAGE: "awaits its turn at a passage that others are using",
    Why.ADMITTED: "was given right of way through a passage",
    Why.UNLOADING: "is unloading",
    Why.TURNING: "is turning",
    Why.BRAKES: "began to brake",
    Why.RUNS_DOWNHILL: "began to gather speed downhill",
    Why.MAKES_WAY: "made way",
    Why.RETRIES: "takes up its task again",
    Why.SEARCHES_AGAIN: "searches again, being blocked",
    Why.RESIZED: "took the new size of its type",
    Why.PASSED_WAYPOINT: "passed a waypoint",
    Why.BUMPED: "bumped into another",
    Why.TOOK_PLACE: "chose a place in the crowd at its goal",
    Why.NEW_PLACE: "chose another place, being cut off from its first",
    Why.MOVES_OVER: "moves over, because its crowd has changed in size",
    Why.KEEPS_PLACE: "keeps its place, being sent to the same goal again",
    Why.CLEARS_SITE: "walks off ground that is needed for a building or new units",
    Why.MOVES_ON: "gave its place to a latecomer, and walks on to the latecomer's",
    Why.BACKS_OUT: "backs out of a standstill, for a unit with an earlier order",
    Why.LETS_PASS: "has backed out, and waits for the others to pass",
    Why.RESUMES: "goes on with its order, after backing out",
    Why.AVOIDS_CONGESTION: "takes another way, which is sooner than the queue or traffic ahead",
}
