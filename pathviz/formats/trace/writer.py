"""Writing a timeline as a trace, frame by frame."""

import gzip
import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO, Any

import numpy as np

from pathviz.formats.output import Output, replacing
from pathviz.formats.rows import DIGITS, TILES, format_rows
from pathviz.formats.trace.assembly import VERSION
from pathviz.formats.trace.events import MARKS
from pathviz.formats.trace.network import fields_of
from pathviz.records import NONE, Array, Table
from pathviz.timeline.algorithms import PERCENT
from pathviz.timeline.allowed_overlap import SOFT_COLLISION, allowed_overlap
from pathviz.timeline.event_kinds import kind_style
from pathviz.timeline.frames import EventKind, Frame, State, UnitRow, unknown_rows
from pathviz.timeline.paths import Query
from pathviz.timeline.timeline import SOFT, Timeline

COLUMNS = ("id", "x", "y", "radius", "facing")
_PLACES = 5  # decimals: all that fixed point has


@contextmanager
def trace_writer(path: Output, timeline: Timeline, **header: Any) -> Iterator["TraceWriter"]:
    """Gives a writer for a trace file, which is gzipped if its name ends in .gz."""
    with replacing(path) as partial, partial.open("wb") as file:
        stream: Any = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix.lower() == ".gz" else file
        with io.TextIOWrapper(stream, "utf-8", newline="\n") as text:
            yield TraceWriter(text, timeline, header)


class TraceWriter:
    """Writes frames as trace lines. The timeline must have ticks, and its units' ids must be their numbers."""

    def __init__(self, file: IO[str], timeline: Timeline, header: dict[str, Any]) -> None:
        self._file, self._timeline = file, timeline
        self._before = Frame(0, unknown_rows(0))
        self._searches_written = 0
        self._paths_written: set[int] = set()
        self._tick: int | None = None
        start = {
            "pathviz_trace": VERSION,
            "engine": timeline.engine,
            "tick_rate": timeline.tick_rate,
            "columns": [*COLUMNS, *timeline.last.values],
        }
        self._overlap: float | None = None if timeline.collision == SOFT else 0  # as last written
        self._line(start | _without_none(collision=timeline.collision or None) | header)

    def write(self, frame: Frame) -> None:
        self._tick = round(frame.time * (self._timeline.tick_rate or 1))
        units, before = frame.units, self._rows_before(frame)
        self._write_searches(frame)  # before this tick's building, because they ran before it
        self._write_ground(frame)
        for row in units[before["id"] == NONE]:
            self._write_spawn(row)
        columns = (units[name].astype(np.float64).round(_PLACES).tolist() for name in COLUMNS[1:])
        values = (np.where(np.isnan(column), None, column).tolist() for column in frame.values.values())  # type: ignore[call-overload]
        self._event("frame", units=list(zip(units["id"].tolist(), *columns, *values, strict=True)))
        for reading in frame.readings:
            if reading.name != SOFT_COLLISION:
                self._event("value", name=reading.name, value=reading.value)
        if (overlap := allowed_overlap(self._timeline, frame)) is not None and overlap != self._overlap:
            self._event("value", name=SOFT_COLLISION, value=round(100 * overlap))
            self._overlap = overlap
        for event in frame.network:
            self._line({"e": "", "tick": self._tick} | fields_of(event))
        for row in units[_changed(units, before, "goal_x", "goal_y", "target", "goal_range")]:
            goal = {"goal": _point(row.goal_x, row.goal_y)} if row.target == NONE else {"target": int(row.target)}
            self._event("order", id=int(row.id), **goal, **_without_none(range=_number(row.goal_range)))
        self._write_paths(units, before)
        for row in units[_changed(units, before, "marks")]:
            self._event("marks", id=int(row.id), marks=[name for name, mark in MARKS.items() if row.marks & mark])
        self._write_notes(frame)
        for row in units[_changed(units, before, "state", "why", "blocked_by")]:
            state, why = State(row.state).name.lower(), self._timeline.text(row.why)
            self._event(
                "state", id=int(row.id), state=state, why=why, **_without_none(blocked_by=_index(row.blocked_by))
            )
        for unit in units["id"][units["is_leaving"] != 0].tolist():
            self._event("remove", id=unit)
        self._before = frame

    def _rows_before(self, frame: Frame) -> Table[UnitRow]:
        rows, before = self._before.rows_of(frame.units["id"]), unknown_rows(len(frame.units))
        before[rows != NONE] = self._before.units[rows[rows != NONE]]
        return before

    def _write_ground(self, frame: Frame) -> None:
        if frame.ground is not None and (
            self._before.ground is None or frame.ground.terrain is not self._before.ground.terrain
        ):
            terrain = frame.ground.terrain
            layers: dict[str, Any] = {"rows": format_rows(terrain.tiles, TILES)}
            if terrain.levels is not None:
                layers |= {"heights": format_rows(terrain.levels, DIGITS), "height_step": terrain.height_step}
            if terrain.costs is not None:
                layers["costs"] = format_rows(terrain.costs, DIGITS)
            self._event("map", **layers)
        if frame.buildings is not self._before.buildings:
            for name, rect in self._before.buildings.items():
                if frame.buildings.get(name) != rect:
                    self._event("demolish", id=name)
            for name, rect in frame.buildings.items():
                if self._before.buildings.get(name) != rect:
                    teams = sorted(map(int, frame.ground.gates.get(name, ()))) if frame.ground else []
                    self._event("build", id=name, rect=rect, **_without_none(passable_by=teams or None))

    def _write_spawn(self, row: UnitRow) -> None:
        info = self._timeline.roster[row.id]
        self._event(
            "spawn",
            id=int(row.id),
            at=_point(row.x, row.y),
            radius=info.radius,
            speed=info.speed,
            player=int(info.player),
            team=int(info.team),
            group=info.group,
            type=info.type,
            domain=info.domain,
            origin=info.origin,
        )

    def _write_searches(self, frame: Frame) -> None:
        searches = self._timeline.searches
        while (
            self._searches_written < len(searches) and (search := searches[self._searches_written]).time <= frame.time
        ):
            ends = {
                key: [math.floor(value) for value in point]
                for key, point in (("from", search.start), ("to", search.goal))
                if point
            }
            details = _without_none(
                units=search.others or None, expansions=search.expansions, query=_query(search.query)
            )
            self._event(
                "search", search_id=self._searches_written, id=search.unit, **ends, outcome=search.outcome, **details
            )
            self._searches_written += 1

    def _write_paths(self, units: Table[UnitRow], before: Table[UnitRow]) -> None:
        paths = self._timeline.paths
        for row in units[_changed(units, before, "path")]:
            path, details = int(row.path), {}
            if path != NONE and path not in self._paths_written:
                self._paths_written.add(path)
                points = {"waypoints": paths[path].waypoints.tolist(), "raw": paths[path].raw.tolist()}
                details = points | _without_none(search_id=_index(paths[path].search))
            self._event("path", id=int(row.id), path_id=_index(path), **details)
        for row in units[_changed(units, before, "path", "waypoint", "via_x", "via_y") & (units["path"] != NONE)]:
            self._event(
                "waypoint", id=int(row.id), index=int(row.waypoint), **_without_none(via=_point(row.via_x, row.via_y))
            )

    def _write_notes(self, frame: Frame) -> None:
        for event in frame.events[frame.events["kind"] != EventKind.STATE]:
            on = None if event.kind == EventKind.NOTE else kind_style(self._timeline, event.kind).name
            self._event(
                "note",
                **_without_none(
                    id=_index(event.unit), on=on, text=self._timeline.text(event.why), other=_index(event.other)
                ),
            )

    def _event(self, kind: str, **fields: Any) -> None:
        self._line({"e": kind, "tick": self._tick, **fields})

    def _line(self, data: dict[str, Any]) -> None:
        self._file.write(json.dumps(data, separators=(",", ":"), allow_nan=False) + "\n")


def _changed(now: Table[UnitRow], before: Table[UnitRow], *columns: str) -> Array:
    changed = np.zeros(len(now), bool)
    for name in columns:
        new, old = now[name], before[name]
        changed |= (new != old) & ((new == new) | (old == old))  # NaN is the same as NaN
    return changed


def _without_none(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _index(value: int) -> int | None:
    return None if value == NONE else int(value)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), _PLACES)


def _point(x: float, y: float) -> list[float | None] | None:
    return None if math.isnan(x) else [_number(x), _number(y)]


def _query(query: Query | None) -> dict[str, Any] | None:
    if query is None:
        return None
    options = {"team": query.team, "avoid": query.avoid, **asdict(query.options)}
    options |= {"algorithm": query.options.algorithm.word, "weight": query.options.weight / PERCENT}
    return {
        "start": query.start,
        "goal": query.goal,
        "radius": query.radius,
        "domain": query.domain.name.lower(),
        **options,
    }
