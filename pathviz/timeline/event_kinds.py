"""The name, colour and meaning of each kind of event, including the kinds that a game makes up.

There are more kinds than colours that everybody can tell apart. So related kinds share a hue, and wherever a colour is
shown, the name is beside it or in its tooltip.
"""

import re
from typing import NamedTuple

from pathviz import limits
from pathviz.draw.colors import GREEN, GREY, ORANGE, PINK, RED, SKY, WHITE, YELLOW
from pathviz.timeline.frames import EventKind
from pathviz.timeline.timeline import Timeline


class KindStyle(NamedTuple):
    name: str
    color: str
    meaning: str


_PALE_SKY, _PALE_GREEN, _VIOLET, _DARK_GREY = "#b3e0ff", "#7fdcbc", "#b48cf2", "#7d8590"
_STYLES = {  # in the order in which lists show them
    EventKind.SPAWN: KindStyle("spawn", _PALE_GREEN, "A unit appeared on the map"),
    EventKind.REMOVAL: KindStyle("removal", _PALE_GREEN, "A unit left the map"),
    EventKind.ORDER: KindStyle("order", YELLOW, "A unit was given an order"),
    EventKind.STATE: KindStyle("state", GREY, "A unit's state, or the reason for it, changed"),
    EventKind.REPATH: KindStyle("repath", _PALE_SKY, "A unit asked for a new path to the same goal"),
    EventKind.SEARCH: KindStyle("search", SKY, "A search for a path ended"),
    EventKind.WAYPOINT: KindStyle("waypoint", _DARK_GREY, "A unit passed a waypoint"),
    EventKind.BUMP: KindStyle("bump", _DARK_GREY, "A unit bumped into another"),
    EventKind.YIELD: KindStyle("yield", ORANGE, "A unit made way for another"),
    EventKind.PASSAGE: KindStyle("passage", ORANGE, "A unit that waited at a passage was let in"),
    EventKind.WATCHDOG: KindStyle("watchdog", RED, "A stalled unit took a detour, wandered or shoved its way free"),
    EventKind.RADIUS: KindStyle("radius", PINK, "A unit's radius changed"),
    EventKind.SPEED: KindStyle("speed", PINK, "A unit began to brake, or to run downhill"),
    EventKind.LANE: KindStyle("lane", GREEN, "A gatherer took its lane"),
    EventKind.DELIVERY: KindStyle("delivery", GREEN, "A gatherer delivered a load"),
    EventKind.COMMAND: KindStyle("command", YELLOW, "The ground, a parameter or a unit type changed"),
    EventKind.NOTE: KindStyle("note", WHITE, "Any other line of the log"),
}
KINDS = {style.name: kind for kind, style in _STYLES.items()}
MINOR_KINDS = (EventKind.BUMP, EventKind.WAYPOINT)  # so frequent that lists leave them out until they are asked for
FIRST_OWN_KIND = 32  # the number of the first of `Timeline.own_kinds`
_OWN_NAME = re.compile(r"\w[\w .:/-]{0,31}")
_RESERVED = ("state", "finding")  # a note cannot change a state, and only the detectors make findings


def kind_style(timeline: Timeline, kind: int) -> KindStyle:
    if kind < FIRST_OWN_KIND:
        return _STYLES[EventKind(kind)]
    return KindStyle(timeline.own_kinds[kind - FIRST_OWN_KIND], _VIOLET, "One of the game's own kinds of note")


def kinds_of(timeline: Timeline) -> dict[str, int]:
    """Returns the number of each kind by its name: the built-in kinds, and those that the game has used so far."""
    return {**KINDS, **{name: kind for kind, name in enumerate(timeline.own_kinds[:], FIRST_OWN_KIND)}}


def is_own_kind_name(name: str) -> bool:
    return name not in KINDS and name not in _RESERVED and _OWN_NAME.fullmatch(name) is not None


def kind_of_note(timeline: Timeline, name: str) -> int | None:
    """Returns the kind that a trace's note names, adding it to the game's own if it is new. None if there are too many.

    A name that no kind can have gives `EventKind.NOTE`.
    """
    if not is_own_kind_name(name):
        return EventKind.NOTE if name in _RESERVED else KINDS.get(name, EventKind.NOTE)
    if name not in timeline.own_kinds:
        if len(timeline.own_kinds) == limits.TRACE_EVENT_KINDS:
            return None
        timeline.own_kinds.append(name)
    return FIRST_OWN_KIND + timeline.own_kinds.index(name)
