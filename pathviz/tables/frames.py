"""The tables that are read straight from a timeline: units by frame, and events."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple, cast

import numpy as np

from pathviz.errors import InputError, quoted, suggestion
from pathviz.records import Array, Floats, Table, joined
from pathviz.tables.columns import Columns, GameTerms, GrowingTable, texts
from pathviz.tables.selection import Selection, check_size
from pathviz.timeline.event_kinds import kinds_of
from pathviz.timeline.frames import Frame, State, UnitRow, log_of, unknown_rows
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import places_in

ADVICE = "Limit it with start and end, units or columns"
_BATCH_ROWS, _FRAME_ROWS = 100_000, 20  # rows that are converted at once, and how many the rest of a frame counts as
_SAMPLES, _SAMPLE_ERROR = 16, 1.2  # frames from which a table's size is judged, and by how much that may be too high
_MOMENT = 1e-3  # seconds before the start from which events are read, since the log leaves out its start
_STATES = texts("" if state == State.UNKNOWN else state.name.lower() for state in State)


class _Rows(NamedTuple):
    """The wanted rows of one frame or several, still in tiles."""

    times: Floats
    units: Table[UnitRow]
    speeds: Floats
    values: Floats  # a trace's own columns, indexed [row, column]


class FrameTable:
    """Makes the table that has a row for each unit in each frame."""

    def __init__(self, timeline: Timeline, names: Iterable[str] | None) -> None:
        self._timeline, self._own_names = timeline, list(timeline.first.values)
        self.names = list(self._makers(GameTerms(timeline)))
        if names is not None:
            if not isinstance(names, Iterable):
                raise InputError(f"columns should be a list of names, not {quoted(names)}")
            known, self.names = self.names, [*dict.fromkeys([names] if isinstance(names, str) else names)]
            for name in (name for name in self.names if name not in known):
                raise InputError(f"there is no column {quoted(name)}. {suggestion(str(name), known)}")

    def _makers(self, terms: GameTerms) -> dict[str, Callable[[_Rows], Array]]:
        """Returns the function that makes each column. A trace's own column keeps its name, unless that is `time`."""
        space = self._timeline.space
        top_speeds = np.array([np.nan if info.speed is None else info.speed for info in self._timeline.roster])

        def place(prefix: str) -> dict[str, Callable[[_Rows], Array]]:
            by_axis: dict[str, Callable[[_Rows], Array]] = {
                "x": lambda rows: terms.on_ground(0, rows.units[f"{prefix}x"]),
                space.plane[1]: lambda rows: terms.on_ground(1, rows.units[f"{prefix}y"]),
                space.up: lambda rows: terms.heights(rows.units[f"{prefix}z"]),
            }
            return {prefix + axis: by_axis[axis] for axis in "xyz"}

        def top_speed(rows: _Rows) -> Array:
            given = rows.units["speed"]
            return np.where(np.isnan(given), terms.lengths(top_speeds[rows.units["id"]]), terms.lengths(given))

        def fact(name: str) -> Callable[[_Rows], Array]:
            return lambda rows: terms.facts_of[name][rows.units["id"]]

        def own(column: int) -> Callable[[_Rows], Array]:
            return lambda rows: rows.values[:, column]

        ours: dict[str, Callable[[_Rows], Array]] = {
            "time": lambda rows: rows.times,
            "id": lambda rows: terms.id_of[rows.units["id"]],
            **place(""),
            "speed": lambda rows: rows.speeds * space.tile_size,
            "top_speed": top_speed,
            "facing": lambda rows: terms.angles(rows.units["facing"]),
            "radius": lambda rows: terms.lengths(rows.units["radius"]),
            "state": lambda rows: _STATES[rows.units["state"]],
            "why": lambda rows: terms.text_of[rows.units["why"]],
            "blocked_by": lambda rows: terms.id_of[rows.units["blocked_by"]],
            **place("goal_"),
            "target": lambda rows: terms.id_of[rows.units["target"]],
            **{name: fact(name) for name in ("group", "type", "player")},
        }
        given = texts(self._own_names).tolist()
        theirs = [_unused(name, "trace_", given) if name == "time" else name for name in given]
        ours = {_unused(name, "pathviz_", theirs): make for name, make in ours.items()}
        return ours | {name: own(column) for column, name in enumerate(theirs)}

    def read(self, selection: Selection) -> Columns:
        part, makers = self._timeline.part(selection.start, selection.end), self._makers(GameTerms(self._timeline))
        nothing = self._rows_of(Frame(0, unknown_rows(0)), None, selection)
        table = GrowingTable(ADVICE)
        table.add({name: makers[name](nothing) for name in self.names})
        if part is not None:
            self._check_likely_size(part, selection)
            for rows in self._batches(part, selection):
                table.add({name: makers[name](rows) for name in self.names})
        return table.finish()

    def _check_likely_size(self, part: Timeline, selection: Selection) -> None:
        """Refuses a table that is clearly too large, by looking at a few frames."""
        first, count = part.frames.oldest, len(part.frames) - part.frames.oldest
        units = int(selection.has_units(np.arange(len(part.roster))).sum())
        try:
            check_size(count * units, len(self.names), ADVICE)
        except InputError:
            frames = (part.frames[first + int((sample + 0.5) * count / _SAMPLES)] for sample in range(_SAMPLES))
            rows = count * np.mean([np.count_nonzero(selection.has_units(frame.units["id"])) for frame in frames])
            check_size(float(rows) / _SAMPLE_ERROR, len(self.names), ADVICE)

    def _batches(self, part: Timeline, selection: Selection) -> Iterator[_Rows]:
        before = self._timeline.before(part.start) if part.start > self._timeline.start else None
        batch, weight = list[_Rows](), 0
        for _, alike in groupby(part, lambda frame: frame.time):
            frames = list(alike)
            before = None if any(frame.follows_gap for frame in frames) else before
            same_time = [self._rows_of(frame, before, selection) for frame in frames]
            batch.append(same_time[0] if len(frames) == 1 else _latest_of_each_unit(_as_one(same_time)))
            before, weight = frames[-1], weight + len(batch[-1].times) + _FRAME_ROWS
            if weight >= _BATCH_ROWS:
                yield _as_one(batch)
                batch, weight = [], 0
        if batch:
            yield _as_one(batch)

    def _rows_of(self, frame: Frame, before: Frame | None, selection: Selection) -> _Rows:
        chosen = np.flatnonzero(selection.has_units(frame.units["id"]))
        blocks = frame.units.view(f"V{frame.units.itemsize}")  # numpy copies these far faster than records
        units = cast("Table[UnitRow]", blocks[chosen].view(UnitRow.dtype))
        if frame.terrain is not None and not frame.terrain.is_flat:
            unknown = np.isnan(units["z"])
            units["z"][unknown] = frame.terrain.height_at(units["x"][unknown], units["y"][unknown])
        speeds, values = np.full(len(units), np.nan), np.full((len(units), len(self._own_names)), np.nan)
        if before is not None:
            x, y = places_in(before, units["id"]).T
            speeds = np.hypot(units["x"] - x, units["y"] - y) / (frame.time - before.time)
        for column, name in enumerate(self._own_names):
            if name in frame.values:
                values[:, column] = frame.values[name][chosen]
        return _Rows(np.full(len(units), float(frame.time)), units, speeds, values)


def _as_one(parts: Sequence[_Rows]) -> _Rows:
    times, units, speeds, values = zip(*parts, strict=True)
    return _Rows(np.concatenate(times), joined(UnitRow, units), np.concatenate(speeds), np.concatenate(values))


def _latest_of_each_unit(rows: _Rows) -> _Rows:
    """Returns each unit's last row. Commands that are given between two ticks add a frame with the same time."""
    latest = len(rows.times) - 1 - np.unique(rows.units["id"][::-1], return_index=True)[1]
    return _Rows(rows.times[latest], rows.units[latest], rows.speeds[latest], rows.values[latest])


def _unused(name: str, prefix: str, taken: Sequence[str]) -> str:
    while name in taken:
        name = prefix + name
    return name


def event_table(timeline: Timeline, selection: Selection) -> Columns:
    terms, table = GameTerms(timeline), GrowingTable("Limit it with start and end, or units")
    names = {kind: name for name, kind in kinds_of(timeline).items()}
    kind_names = texts(names.get(kind, "") for kind in range(max(names) + 1))
    for times, events in chain([log_of([])], timeline.event_logs(selection.start - _MOMENT, selection.end)):
        is_wanted = selection.overlaps(times, times) & selection.has_units(events["unit"])
        times, events = times[is_wanted], events[is_wanted]
        columns = {
            "time": times.astype(float),
            "id": terms.id_of[events["unit"]],
            "kind": kind_names[events["kind"]],
            "state": _STATES[events["state"]],
            "text": terms.text_of[events["why"]],
            "other": terms.id_of[events["other"]],
            "x": terms.on_ground(0, events["x"]),
            timeline.space.plane[1]: terms.on_ground(1, events["y"]),
        }
        table.add(columns)
    return table.finish()
