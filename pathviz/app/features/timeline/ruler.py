"""The marks of the ruler. They count seconds or minutes from afar, and ticks or frames close in."""

import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from pathviz.app.features.timeline.view import TimeAxis
from pathviz.errors import counted
from pathviz.timeline.timeline import Timeline

_TICK_ROOM = 6  # points that a tick needs to have a mark of its own
_LETTER, _GAP = 6, 26  # points: about the width of a label's letter, and the least space between two labels
# Steps of a clock in seconds, each with the number of parts that it is divided into.
_CLOCK_STEPS = {15: 3, 30: 3, 60: 4, 120: 4, 300: 5, 600: 5, 900: 3, 1800: 3, 3600: 4, 7200: 4, 21600: 6, 43200: 4}


class RulerMark(NamedTuple):
    time: float
    label: str = ""


def ruler_marks(timeline: Timeline, axis: TimeAxis) -> list[RulerMark]:
    if (ticks := _ticks_in(timeline, axis)) is None:
        return _marks_of_time(axis)
    word, decimals = tick_word(timeline), _decimals(timeline)
    marks, last_x = [], -math.inf
    room = max(len(f"{word} {number}, {time:.{decimals}f} s") for number, time in ticks) * _LETTER + _GAP
    every = next(step for step, _ in _decimal_steps(1) if step * axis.width / len(ticks) >= room or step > len(ticks))
    for number, time in ticks:
        is_labelled = number % every == 0 and axis.x_of(time) - last_x >= room - _GAP  # frames may be uneven
        marks.append(RulerMark(time, f"{word} {number}, {time:.{decimals}f} s" if is_labelled else ""))
        last_x = axis.x_of(time) if is_labelled else last_x
    return marks if any(mark.label for mark in marks) else _marks_of_time(axis)


def _ticks_in(timeline: Timeline, axis: TimeAxis) -> list[tuple[int, float]] | None:
    """Returns the number and time of each tick or frame in view, or None if there are none or too many to mark."""
    most = axis.width / _TICK_ROOM
    if (axis.end - axis.start) / usual_step(timeline) > most:
        return None
    if rate := timeline.tick_rate:
        numbers = range(math.ceil(axis.start * rate - 1e-6), math.floor(axis.end * rate + 1e-6) + 1)
        return [(number, number / rate) for number in numbers] or None
    first, end = timeline.frames.count_until(axis.start - 1e-6), timeline.frames.count_until(axis.end)
    if not 0 < end - first <= most:
        return None
    return [(number, frame.time) for number, frame in enumerate(timeline.frames.span(first, end), first)]


def _marks_of_time(axis: TimeAxis) -> list[RulerMark]:
    def fits(step: float) -> bool:
        letters = max(len(_label(time, step)) for time in (axis.start, axis.end))
        return step / axis.seconds_a_point >= letters * _LETTER + _GAP

    step, parts = next((step, parts) for step, parts in _steps() if fits(step))
    small = step / parts
    numbers = range(math.ceil(axis.start / small - 1e-6), math.floor(axis.end / small + 1e-6) + 1)
    return [RulerMark(n * small, "" if n % parts else _label(n * small, step)) for n in numbers]


def _steps() -> Iterator[tuple[float, int]]:
    for step, parts in _decimal_steps(1e-6):
        if step > 11:
            break
        yield step, parts
    yield from _CLOCK_STEPS.items()
    yield from _decimal_steps(86400)


def _decimal_steps(least: float) -> Iterator[tuple[float, int]]:
    """Yields `least` times 1, 2, 5, 10, 20 and so on, each with the number of parts that it is divided into."""
    for power in count():
        for factor, parts in ((1, 5), (2, 4), (5, 5)):
            yield least * factor * 10**power, parts


def _label(time: float, step: float) -> str:
    if step < min(_CLOCK_STEPS) or time < 0:
        return f"{time:z.{max(-math.floor(math.log10(step) + 1e-6), 0)}f} s"
    minutes, seconds = divmod(round(time), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def usual_step(timeline: Timeline) -> float:
    """Returns the seconds of a tick, or else the mean time between two frames."""
    if timeline.tick_rate:
        return 1 / timeline.tick_rate
    return (timeline.end - timeline.start) / max(len(timeline) - 1, 1) or 1


def tick_word(timeline: Timeline) -> str:
    return "frame" if timeline.tick_rate is None else "tick"


def _decimals(timeline: Timeline) -> int:
    return max(math.ceil(-math.log10(usual_step(timeline)) - 1e-6), 2)


def time_text(timeline: Timeline, time: float) -> str:
    """Returns a time with enough decimals to tell one tick from the next, such as "4.25 s"."""
    return f"{time:z.{_decimals(timeline)}f} s"


def span_text(timeline: Timeline, start: float, end: float) -> str:
    if end <= start:
        return f"at {time_text(timeline, start)}"
    return f"{time_text(timeline, start).removesuffix(' s')} to {time_text(timeline, end)}"


def length_text(timeline: Timeline, start: float, end: float) -> str:
    """Returns the length of a span, such as "4.50 s, 90 ticks"."""
    ticks = timeline.tick_at(end) - timeline.tick_at(start)
    return f"{time_text(timeline, end - start)}, {counted(ticks, tick_word(timeline))}"
