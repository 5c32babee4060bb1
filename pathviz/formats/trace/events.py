"""Applies each event of a trace to the game state that the reader keeps. docs/traces.md lists the events."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pathviz import limits
from pathviz.errors import printable
from pathviz.formats.old_notes import give_old_notes_their_kinds
from pathviz.formats.trace.drawings import TraceDrawings
from pathviz.formats.trace.floors import FloorTracker
from pathviz.formats.trace.game_values import TraceGameValues
from pathviz.formats.trace.ground import TraceGround
from pathviz.formats.trace.lines import FARTHEST, NullError, TraceLine
from pathviz.formats.trace.neighbours import TraceNeighbours
from pathviz.formats.trace.network import read_event
from pathviz.formats.trace.places import Places
from pathviz.formats.trace.searches import TraceSearches, query_of
from pathviz.formats.trace.trace import Trace
from pathviz.formats.trace.units import TraceUnits
from pathviz.records import NONE
from pathviz.sim.version import ENGINE
from pathviz.timeline.event_kinds import kind_of_note
from pathviz.timeline.frames import Event, EventKind, Frame, Mark, State, UnitRow
from pathviz.timeline.network import NETWORK_EVENTS, NetworkEvent
from pathviz.timeline.settings import Role, settings_of
from pathviz.timeline.timeline import COLLISIONS, UnitInfo

STATES = {state.name.lower(): state for state in State if state != State.UNKNOWN}
MARKS = {mark.name.lower(): mark for mark in Mark}
DEFAULT_RADIUS = 0.3
_SPAWN_KEYS = ("e", "t", "tick", "id", "at", "radius", "speed", "player", "team", "group", "type", "domain", "origin")
_MOST_LETTERS, _TEXT_BYTES = 2000, 150  # the longest text, and the memory of one besides its characters
_MOST_SETTING_LETTERS = 20_000
_LOST_MESH = 'Some "navmesh" events have a null or NaN in a point, and were left out, so findings may be wrong.'
_TOO_MANY_KINDS = f"Its notes have over {limits.TRACE_EVENT_KINDS} kinds of their own. The others show as plain notes."
_DROPPED_TEXT = "(a text that was not kept)"


class TraceState:
    """The latest known state of a traced game, and the events since the last frame."""

    def __init__(self, header: TraceLine, trace: Trace) -> None:
        self._trace, self._timeline, self._places = trace, trace.timeline, Places(header, trace.timeline)
        self.units, self.ground = TraceUnits(header, self._places), TraceGround(header, trace.timeline, self._places)
        trace.timeline.collision = header.choice("collision", COLLISIONS) if "collision" in header else ""
        trace.timeline.setting_names = _setting_names(header)
        self._neighbours = TraceNeighbours()
        self._searches = TraceSearches(trace.timeline, self._places)
        self._drawings = TraceDrawings(self._places, trace.lasting_drawings)
        self._floors = FloorTracker()
        self._game_values = TraceGameValues(trace)
        self._events: list[tuple[int, int, int, int, int, float, float]] = []
        self._timings: dict[str, float] = {}
        self._network: list[NetworkEvent] = []
        self.time, self._text_bytes = 0.0, 0
        self._units_shown = 0  # how many units of the roster there were at the last frame
        self._writes_its_own_notes = trace.timeline.engine == ENGINE
        self.handlers: dict[str, Callable[[TraceLine], None]] = {
            **{name: getattr(self.ground, f"on_{name}") for name in ("map", "tiles", "navmesh", "build", "demolish")},
            **{name.removeprefix("_on_"): getattr(self, name) for name in dir(self) if name.startswith("_on_")},
            "hash": lambda line: self._game_values.on_hash(line, self.time),
            "value": lambda line: self._game_values.on_value(line, self.time),
            "parameter": lambda line: self._game_values.on_parameter(line, self.time),
            "draw": lambda line: self._drawings.add(line, self.time),
            "node": lambda line: self._searches.add_node(line, self.time),
            **dict.fromkeys(NETWORK_EVENTS, self._take_network),
            "frame": self.units.update,
        }

    @property
    def backlog(self) -> int:
        return len(self._events) + len(self._game_values) + len(self._network)

    def take(self, line: TraceLine) -> None:
        try:
            self.handlers.get(line.data["e"], self._keep_unknown)(line)
        except NullError:
            if line.data["e"] in ("frame", "map", "state"):
                raise
            self._keep_unknown(line)
            if line.data["e"] == "navmesh" and not any(one.startswith(_LOST_MESH) for one in self._trace.notices):
                self.notify(f"{_LOST_MESH} The first is on line {line.number}.")

    def forget(self, everything: bool) -> None:
        """Forgets the named values after a gap in the trace. After a reset, it forgets units, buildings and parts."""
        self._game_values.forget()
        if everything:
            self.units.expect_respawns()
            self._neighbours.forget()
            self.ground.clear_buildings()
            self.ground.mesh.expect_repeats()

    def frame(self, follows_gap: bool, is_last: bool) -> tuple[Frame, int]:
        """Returns the frame for the current time, and its memory counted in unit rows."""
        (rows, values), (ground, buildings) = self.units.snapshot(), self.ground.snapshot()
        if (mesh := self.ground.mesh.snapshot()) is not None and not self.units.has_heights:
            self._floors.fill_in_heights(mesh, rows)
        events = Event.table(len(self._events))
        if self._events:
            events[:] = self._events
            give_old_notes_their_kinds(self._timeline, events)
        nodes, readings = self._searches.publish(self.time, is_last, ground, mesh), self._game_values.snapshot()
        drawings, drawn = self._drawings.snapshot(self.time, ground.terrain if ground else None, mesh)
        if self._searches.has_orphan_nodes:
            self.notify('Some nodes came after their search\'s frame, and were left out. Give it "sliced": true.')
        contents = rows, ground, buildings, events, values, follows_gap
        network, neighbours = tuple(self._network), self._neighbours.snapshot()
        frame = Frame(self.time, *contents, None, self._timings, drawings, readings, network, mesh, neighbours)
        self._events, self._timings, self._network, self._units_shown = [], {}, [], len(self._timeline.roster)
        extras = len(events) + nodes + drawn + len(readings) + len(network) + len(neighbours) // 8
        return frame, len(rows) * (1 + len(values) // 8) + extras

    def notify(self, notice: str) -> None:
        if notice not in self._trace.notices:
            self._trace.notices += (notice,)

    def _text(self, text: str, most_letters: int = _MOST_LETTERS) -> int:
        timeline, known = self._timeline, len(self._timeline.texts)
        if self._text_bytes > limits.TRACE_TEXT_BYTES and not timeline.has_text(text[:most_letters]):
            self.notify(f"Its different texts come to over {limits.TRACE_TEXT_BYTES >> 20} MB, so some were not kept.")
            text = _DROPPED_TEXT
        number = timeline.intern(text[:most_letters]) if text else NONE
        self._text_bytes += (len(timeline.texts[number]) + _TEXT_BYTES) if number == known else 0
        return number

    def _log(self, row: UnitRow | None, kind: int, text: str, other: int = NONE) -> None:
        if row is None:
            self._events.append((NONE, kind, State.UNKNOWN, self._text(text), other, math.nan, math.nan))
        else:
            self._events.append((row.id, kind, row.state, self._text(text), other, row.x, row.y))

    def _unit_of(self, line: TraceLine) -> UnitRow | None:
        number = self.units.number(line.data.get("id"))
        return None if number == NONE else self.units.rows[number]

    def _keep_unknown(self, line: TraceLine) -> None:
        rest = {key: value for key, value in line.data.items() if key not in ("e", "t", "tick")}
        self._log(self._unit_of(line), EventKind.NOTE, f"{line.data['e']} {json.dumps(rest, ensure_ascii=False)}")

    def _take_network(self, line: TraceLine) -> None:
        if not isinstance(event := read_event(line), str):
            self._network.append(event)
            return
        self._keep_unknown(line)
        notice = f'Some "{line.data["e"]}" events lack a key or have a wrong value, and are only in the log.'
        if line.data.keys() & {"peer", "from"} and not any(one.startswith(notice) for one in self._trace.notices):
            self.notify(f"{notice} The first is on line {line.number}: {event}.")

    def _on_note(self, line: TraceLine) -> None:
        if "text" not in line:
            self._keep_unknown(line)
            return
        name = line.data.get("on")
        if (kind := kind_of_note(self._timeline, name) if isinstance(name, str) else EventKind.NOTE) is None:
            self.notify(_TOO_MANY_KINDS)
            kind = EventKind.NOTE
        self._log(self._unit_of(line), kind, line.text("text"), self.units.number(line.data.get("other")))

    def _on_timings(self, line: TraceLine) -> None:
        if not isinstance(stages := line.data.get("ms"), dict):
            self._keep_unknown(line)
            return
        for stage in list(stages)[: limits.TRACE_COLUMNS]:
            self._timings[stage] = self._timings.get(stage, 0) + line.part("ms").real(stage, 0, low=0)

    def _on_marks(self, line: TraceLine) -> None:
        self.units.row(line).marks = sum({MARKS.get(str(name), 0) for name in line.items("marks")})

    def _on_remove(self, line: TraceLine) -> None:
        self._neighbours.set(int(self.units.row(line).id), [])
        self.units.remove(line)

    def _on_neighbours(self, line: TraceLine) -> None:
        if (row := self._unit_of(line)) is None or not isinstance(ids := line.data.get("ids"), list):
            self._keep_unknown(line)
        else:
            self._neighbours.set(int(row.id), [*map(self.units.number, ids)])

    def _on_settings(self, line: TraceLine) -> None:
        if (row := self._unit_of(line)) is None:
            self._keep_unknown(line)
            return
        values = {name: value for name, value in line.data.items() if name not in ("e", "t", "tick", "id")}
        if not all(map(_is_setting, values.values())):
            self._keep_unknown(line)
        text = json.dumps({name: value for name, value in values.items() if _is_setting(value)}, ensure_ascii=False)
        row.settings = self._text(text, _MOST_SETTING_LETTERS)
        settings, facts = settings_of(self._timeline, row.settings), dict[str, Any]()
        if (speed := settings.length(Role.SPEED)) > 0:
            row.speed = facts["speed"] = min(speed, FARTHEST)
        if (radius := settings.length(Role.RADIUS)) > 0:
            row.radius = facts["radius"] = min(radius, FARTHEST)
            facts["is_radius_assumed"] = False
        if row.id >= self._units_shown:  # settings that come with a spawn are part of it
            self._timeline.roster[row.id] = replace(self._timeline.roster[row.id], **facts)

    def _on_spawn(self, line: TraceLine) -> None:
        places, player = self._places, line.text("player", "1")
        radius, speed = self._radius_of(line), places.length(line, "speed", math.nan)
        try:
            place = *places.point(line, "at"), places.height(line, "at")
        except NullError:
            place = math.nan, math.nan, math.nan
        row, is_new = self.units.add(line)
        (row.x, row.y), row.radius = place[:2], radius
        row.z = place[2] if self.units.has_heights or self.ground.mesh.is_given else math.nan
        if is_new:
            names = line.name("id"), line.text("group"), line.text("type"), player, line.text("team", player)
            properties = radius, None if math.isnan(speed) else speed, line.text("domain", "land"), line.text("origin")
            extras = {key: value for key, value in line.data.items() if key not in _SPAWN_KEYS}
            is_radius_assumed = (
                math.isnan(places.length(line, "radius", math.nan)) and "radius" not in self.units.columns
            )
            self._timeline.roster.append(UnitInfo(*names, *properties, extras, is_radius_assumed))
        if math.isnan(row.x):
            self._keep_unknown(line)

    def _radius_of(self, spawn: TraceLine) -> float:
        mesh = self.ground.mesh
        usual = mesh.agent_radius or DEFAULT_RADIUS * mesh.metre if mesh.is_given else DEFAULT_RADIUS
        radius = self._places.length(spawn, "radius", usual)
        if "radius" in spawn:
            mesh.unit_radius = mesh.unit_radius or radius
        return radius

    def _on_order(self, line: TraceLine) -> None:
        row = self.units.row(line)
        row.goal_x, row.goal_y = self._places.point(line, "goal") if "goal" in line else (math.nan, math.nan)
        row.goal_z = self._places.height(line, "goal") if "goal" in line else math.nan
        row.target = self.units.number(line.data.get("target"))
        row.goal_range = self._places.length(line, "range", math.nan)
        if not self._writes_its_own_notes:
            goal = ", ".join(f"{part:g}" for part in line.data["goal"]) if "goal" in line else ""
            text = f"was ordered to {goal}" if "goal" in line else "had its order ended"
            self._log(row, EventKind.ORDER, text if row.target == NONE else "was given a target", row.target)

    def _on_state(self, line: TraceLine) -> None:
        row, state, why = self.units.row(line), STATES[line.choice("state", STATES)], self._text(line.text("why"))
        has_changed = (row.state, row.why) != (state, why)
        row.state, row.why, row.blocked_by = state, why, self.units.number(line.data.get("blocked_by"))
        if has_changed:
            row.since = self.time
            self._log(row, EventKind.STATE, line.text("why"), row.blocked_by)

    def _on_search(self, line: TraceLine) -> None:
        row, query = self._unit_of(line), None
        numbers = map(self.units.number, line.items("units") if "units" in line else ())
        if self._writes_its_own_notes and isinstance(line.data.get("query"), dict):
            query = query_of(line, ground) if (ground := self.ground.snapshot()[0]) else None
        others = tuple(number for number in numbers if number != NONE)
        self._searches.add(line, self.time, NONE if row is None else int(row.id), others, query)
        if not self._writes_its_own_notes:
            self._log(row, EventKind.SEARCH, "searched for a path")

    def _on_path(self, line: TraceLine) -> None:
        row = self.units.row(line)
        row.path, row.via_x, row.via_y = self._searches.path(line, self.time), math.nan, math.nan
        row.waypoint = NONE if row.path == NONE else 0

    def _on_waypoint(self, line: TraceLine) -> None:
        row = self.units.row(line)
        before, row.waypoint = row.waypoint, int(min(line.real("index", low=0), 2**30))
        if row.waypoint > max(before, 1) and not self._writes_its_own_notes:
            self._log(row, EventKind.WAYPOINT, "passed a waypoint")
        row.via_x, row.via_y = self._places.point(line, "via") if "via" in line else (math.nan, math.nan)


def _setting_names(header: TraceLine) -> dict[str, str]:
    """Returns the engine's name for each role of a setting. An unknown role is ignored, like any unknown key."""
    names = given if isinstance(given := header.data.get("setting_names"), dict) else {}
    return {role.value: printable(str(names[role]))[:_MOST_LETTERS] for role in Role if names.get(role)}


def _is_setting(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= FARTHEST * 1e30)
