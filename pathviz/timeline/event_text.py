"""Turns events into text, one at a time or as a log."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from pathviz.errors import InputError, printable, quoted
from pathviz.records import NONE
from pathviz.timeline.frames import Event, EventKind, State
from pathviz.timeline.timeline import Timeline

KINDS = {kind.name.lower(): kind for kind in EventKind}


def reason(timeline: Timeline, why: int, other: int) -> str:
    text = timeline.text(why)
    if other == NONE:
        return text
    label = timeline.label(other)
    return f"{text} by {label}" if text.endswith("blocked") else f"{text} ({label})".strip()


def describe(timeline: Timeline, event: Event) -> str:
    text = reason(timeline, event.why, event.other)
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
    kinds = [KINDS[name] for name in wanted.kinds or KINDS]
    for times, events in timeline.event_logs(wanted.start - 1e-6, wanted.end):
        is_wanted_unit = np.isin(events["unit"], units) | (not wanted.units)
        for row in np.flatnonzero(is_wanted_unit & np.isin(events["kind"], kinds)).tolist():
            yield float(times[row]), events[row]


def log_lines(timeline: Timeline, wanted: LogFilter) -> Iterator[str]:
    for time, event in log_entries(timeline, wanted):
        unit, kind = "-" if event.unit == NONE else timeline.label(event.unit), EventKind(event.kind).name.lower()
        yield printable(f"{time:8.2f} s  tick {timeline.tick_at(time):<6} {unit:6} {kind:9}{describe(timeline, event)}")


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
