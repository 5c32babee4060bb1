"""Turns events into text, one at a time or as a log."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from pathviz.errors import InputError, printable, quoted, suggestion
from pathviz.records import NONE
from pathviz.timeline.all_events import all_event_logs
from pathviz.timeline.event_kinds import kind_style, kinds_of
from pathviz.timeline.frames import Event, EventKind, State
from pathviz.timeline.timeline import Timeline, UnitInfo

REMOVAL_TEXT = "left the map"


def reason(timeline: Timeline, why: int, other: int) -> str:
    text = timeline.text(why)
    if other == NONE:
        return text
    label = timeline.label(other)
    return f"{text} by {label}" if text.endswith("blocked") else f"{text} ({label})".strip()


def spawn_text(unit: UnitInfo) -> str:
    facts = [unit.type, unit.group and f"group {unit.group}", f"player {unit.player}"]
    return f"appeared: {', '.join(filter(None, facts))}"


def describe(timeline: Timeline, event: Event) -> str:
    text = reason(timeline, event.why, event.other)
    if not text and event.unit != NONE and event.kind in (EventKind.SPAWN, EventKind.REMOVAL):
        return spawn_text(timeline.roster[event.unit]) if event.kind == EventKind.SPAWN else REMOVAL_TEXT
    return _with_state(event, text)


def phrase(timeline: Timeline, event: Event) -> str:
    """Returns what an event says apart from its units. Events that differ only in their units have one phrase."""
    return _with_state(event, timeline.text(event.why))


def _with_state(event: Event, text: str) -> str:
    if event.kind != EventKind.STATE:
        return text
    state = State(event.state).name.lower()
    return f"{state}: {text}" if text else state


def describe_with_unit(timeline: Timeline, event: Event) -> str:
    """Returns the event's description, preceded by its unit's label if it has a unit."""
    text = describe(timeline, event)
    return text if event.unit == NONE else f"{timeline.label(event.unit)} {text}"


@dataclass(frozen=True)
class LogFilter:
    """Selects the events of a log. An empty `units` or `kinds` selects all of them."""

    units: Collection[str] = ()  # their ids
    kinds: Collection[str] = ()
    start: float = -math.inf
    end: float = math.inf
    with_commands: bool = False  # keep commands and other events that have no unit, even when `units` is given


def log_entries(timeline: Timeline, wanted: LogFilter) -> Iterator[tuple[float, Event]]:
    units = [number for number, info in enumerate(timeline.roster[:]) if info.name in wanted.units]
    if wanted.with_commands:
        units.append(NONE)
    kinds = [kind for name, kind in kinds_of(timeline).items() if name in wanted.kinds or not wanted.kinds]
    for times, events in all_event_logs(timeline, wanted.start - 1e-6, wanted.end):
        is_wanted_unit = np.isin(events["unit"], units) | (not wanted.units)
        for row in np.flatnonzero(is_wanted_unit & np.isin(events["kind"], kinds)).tolist():
            yield float(times[row]), events[row]


def log_lines(timeline: Timeline, wanted: LogFilter) -> Iterator[str]:
    for time, event in log_entries(timeline, wanted):
        yield log_line(timeline, time, event.unit, kind_style(timeline, event.kind).name, describe(timeline, event))


def log_line(timeline: Timeline, time: float, unit: int, kind: str, text: str) -> str:
    label = "-" if unit == NONE else timeline.label(unit)
    return printable(f"{time:8.2f} s  tick {timeline.tick_at(time):<6} {label:6} {kind:8} {text}")


def check_kind_names(timeline: Timeline, typed: Collection[str]) -> None:
    """Raises InputError for a name that is neither a built-in kind of event nor one of the game's own."""
    known = kinds_of(timeline)
    if unknown := [name for name in typed if name not in known]:
        raise InputError(f"there is no kind of event {quoted(unknown[0])}. {suggestion(unknown[0], known)}")


def unit_names(timeline: Timeline, typed: Collection[str]) -> set[str]:
    """Returns the unit ids that a user typed, without any leading #. Raises InputError for an unknown id."""
    known = {info.name for info in timeline.roster[:]}
    names = {name if name in known else name.removeprefix("#") for name in typed}
    if unknown := sorted(names - known):
        raise InputError(f"there is no unit {quoted(unknown[0])} in this run")
    return names


def plain_id(name: str) -> int | str:
    """Returns a unit's id for JSON: an int if the id is a whole number, otherwise the text."""
    return int(name) if re.fullmatch("0|-?[1-9][0-9]{0,19}", name) else name
