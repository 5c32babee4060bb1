"""Deciding how a table of positions is read: by the user's options, by what the file says, or by its numbers."""

from pathlib import Path
from typing import NamedTuple

from pathviz.errors import error_at, quoted
from pathviz.formats.maps.choices import Choices, Guess, GuessAnswer, sentences
from pathviz.formats.maps.options import OPTIONS, TABLE_KEYS, TIME_UNITS, MapOptions
from pathviz.formats.trace.table.clock import DOTNET, RATES, is_date, likely_units, nearest_unit, pace_of
from pathviz.formats.trace.table.layout import TableLayout
from pathviz.formats.trace.table.plane import ground_plane
from pathviz.formats.trace.table.titles import PER_METRE
from pathviz.records import Floats

_SHOWN_RATE = 20.0  # ticks a second, to show a table whose rate is unknown
_HEAD_HEIGHTS = (0.8, 2.3)  # metres; in the record of a crowd, z is often the height of a head
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_UNIT_NAMES |= {"min": "minutes", "h": "hours", DOTNET: ".NET ticks"}
_WHICH_PLANE = Guess(
    "this table has x, y and z, and pathviz cannot tell from the positions which of them is the height",
    (
        GuessAnswer("plane", "xz", "if y is up, as in Unity and Godot"),
        GuessAnswer("plane", "xy", "if z is up, as in Unreal"),
    ),
)
_WHICH_RATE = Guess(
    "this table counts ticks or frames, and does not say how many there are in a second",
    (GuessAnswer("tick_rate", "60", "or whatever the rate is"),),
)


class TableClock(NamedTuple):
    per_second: float
    counts_ticks: bool
    unit: str = ""  # empty if it counts ticks
    start: float = 0  # is taken off every time, so that a log of dates starts at 0 s
    guess: Guess | None = None


class TableReading(NamedTuple):
    plane: str
    clock: TableClock
    tile_size: float | None  # if the table names its unit of length
    choices: Choices


def stated_options(path: Path, layout: TableLayout, options: MapOptions) -> MapOptions:
    """Returns the user's options, and under them those of the header line above the table."""
    options.check(path, "a CSV trace", TABLE_KEYS)
    stated = {}
    for key in TABLE_KEYS:
        if (parse := OPTIONS[key].parse) and layout.header.get(key) is not None:
            try:
                stated[key] = parse(str(layout.header[key]))
            except ValueError as error:
                raise error_at(path, None, f"in the header line, {quoted(key)} {error}") from None
    if "time" in layout.names or options.time_unit:  # the header's rate does not make times into ticks
        stated.pop("tick_rate", None)
    return options.over(MapOptions(**stated))


def clock_column(path: Path, layout: TableLayout, options: MapOptions) -> str:
    for name in ("tick", "time") if options.tick_rate else ("time", "tick"):
        if name in layout.names:
            return name
    raise error_at(path, None, 'this table has no column "time", or "tick" or "frame"')


def decide(
    path: Path, layout: TableLayout, options: MapOptions, start: float, places: Floats, tracks: list[Floats]
) -> TableReading:
    """Returns how to read a table.

    `options` come from `stated_options`, `start` is the earliest time, and the rest come from a `RowSample`.
    """
    clock, plane = _clock(path, layout, options, start, tracks), options.plane or _plane(layout, places, tracks)
    guesses = tuple(guess for guess in (None if plane else _WHICH_PLANE, clock.guess) if guess)
    plane = plane or "xy"
    if plane[1] not in layout.names:
        raise error_at(path, None, f"the plane is {plane}, but this table has no column {quoted(plane[1])}")
    length = layout.unit_of("x")
    tile_size = None if "tile_size" in layout.header else PER_METRE.get(length)
    parts = [f"a table of positions, with x and {plane[1]} as the ground"]
    if clock.counts_ticks:
        parts.append(f"it has {clock.per_second:g} ticks a second")
    else:
        parts.append(f"times are in {_UNIT_NAMES[clock.unit]}{', counted from the first' if clock.start else ''}")
    if tile_size is not None:
        parts.append(f"lengths are in {length}, and a tile is a metre")
    taken = MapOptions(
        plane=plane,
        time_unit=clock.unit if clock.unit in TIME_UNITS else None,
        tick_rate=clock.per_second if clock.counts_ticks else None,
    )
    keys = tuple(key for key in TABLE_KEYS if key != "plane" or {"y", "z"} <= {*layout.names})
    return TableReading(plane, clock, tile_size, Choices(sentences(*parts), keys, taken, guesses=guesses, path=path))


def _plane(layout: TableLayout, places: Floats, tracks: list[Floats]) -> str | None:
    names = layout.names
    if not {"y", "z"} <= {*names}:
        return "xy" if "y" in names else "xz"
    is_pedestrian_data = names[:2] == ["id", "tick"] and layout.frame_rate is not None  # their formats have z up
    z_in_metres = places[:, 2] / PER_METRE.get(layout.unit_of("x"), 1)
    if is_pedestrian_data and ((z_in_metres > _HEAD_HEIGHTS[0]) & (z_in_metres < _HEAD_HEIGHTS[1])).all():
        return "xy"
    found = ground_plane(places, [track[:, 1:] for track in tracks])
    if found:
        return found
    if ("goal_y" in names) != ("goal_z" in names):
        return "xy" if "goal_y" in names else "xz"
    return "xy" if found == "" or is_pedestrian_data else None


def _clock(path: Path, layout: TableLayout, options: MapOptions, start: float, tracks: list[Floats]) -> TableClock:
    if options.tick_rate:
        return TableClock(options.tick_rate, True)
    column = clock_column(path, layout, options)
    unit = options.time_unit or ("s" if layout.has_clock_times else layout.unit_of(column))
    if unit in RATES:
        return _clock_in(unit, start)
    if is_date(start, DOTNET):
        return _clock_in(DOTNET, start)
    rate = layout.header.get("tick_rate", layout.frame_rate)
    ticks = TableClock(rate, True) if isinstance(rate, int | float) and rate > 0 else None
    if column == "tick" or unit == "tick":
        return ticks or TableClock(_SHOWN_RATE, True, guess=_WHICH_RATE)
    pace = pace_of(tracks)
    units = likely_units(start, pace)
    if len(units) == 1 and (not unit or is_date(start, units[0])):
        return _clock_in(units[0], start)
    if ticks and (unit or not units):  # they make no sense as times, and the file gives a rate
        return ticks
    shown = nearest_unit(pace)
    others = [other for other in (units if len(units) > 1 else TIME_UNITS) if other != shown]
    described = f"are in {quoted(unit)}" if unit else f"go up in steps of {pace.step:g}"
    guess = Guess(
        f"this table's times {described}, and pathviz cannot tell how long that is",
        (
            *(GuessAnswer("time_unit", one, f"if they are {_UNIT_NAMES[one]}") for one in (shown, *others)),
            GuessAnswer("tick_rate", "60", "or whatever the rate is, if they are ticks"),
        ),
    )
    return _clock_in(shown, start)._replace(guess=guess)


def _clock_in(unit: str, start: float) -> TableClock:
    return TableClock(RATES[unit], False, unit, start if is_date(start, unit) else 0)
