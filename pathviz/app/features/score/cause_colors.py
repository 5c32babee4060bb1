"""The colour of each cause of lost time. Users with any of the three kinds of colour blindness can tell them apart."""

from pathviz.analysis.delay.causes import Cause
from pathviz.draw.colors import BLUE, GREEN, ORANGE, PINK, SKY, WHITE, YELLOW

IDEAL_COLOR = "#465060"  # of the time that was not lost
CAUSE_COLORS = {
    Cause.WAITING_FOR_PATH: YELLOW,
    Cause.LONGER_ROUTE: SKY,
    Cause.QUEUEING: ORANGE,
    Cause.FOLLOWING: PINK,
    Cause.GIVING_WAY: GREEN,
    Cause.DODGING: "#8f8cff",
    Cause.TURNING: BLUE,
    Cause.SLOW_GROUND: "#7a3cff",
    Cause.NO_ROUTE: "#d7191c",
    Cause.NO_VISIBLE_REASON: WHITE,
}
