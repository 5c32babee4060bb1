"""The causes of lost time."""

from enum import IntEnum


class Cause(IntEnum):
    WAITING_FOR_PATH = 0
    LONGER_ROUTE = 1
    QUEUEING = 2
    FOLLOWING = 3
    GIVING_WAY = 4
    DODGING = 5
    TURNING = 6
    SLOW_GROUND = 7
    NO_ROUTE = 8
    NO_VISIBLE_REASON = 9

    @property
    def key(self) -> str:
        """Its name in JSON and in tables."""
        return self.name.lower()

    @property
    def phrase(self) -> str:
        """The words that follow a time, as in "4 s on a longer route"."""
        return _PHRASES[self]


CAUSES = len(Cause)
_PHRASES = {
    Cause.WAITING_FOR_PATH: "waiting for a path",
    Cause.LONGER_ROUTE: "on a longer route",
    Cause.QUEUEING: "queueing",
    Cause.FOLLOWING: "following a slower unit",
    Cause.GIVING_WAY: "giving way or being pushed",
    Cause.DODGING: "dodging",
    Cause.TURNING: "turning and speeding up",
    Cause.SLOW_GROUND: "on slow ground",
    Cause.NO_ROUTE: "with no route to its goal",
    Cause.NO_VISIBLE_REASON: "standing or slow for no visible reason",
}
