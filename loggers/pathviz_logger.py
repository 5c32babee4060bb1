"""Shows a Python game's units in pathviz: as a file, live, or from a flight recorder. MIT licence.

    pv = Logger("my-game", tick_rate=20, file="run.jsonl", port=PORT, ring_seconds=120)
    pv.spawn(7, x, y, radius)
    pv.move(7, x, y)    # for each unit,
    pv.frame(tick)      # and then this, at the end of each tick

Keyword arguments are further keys of the event, as in pathviz's docs/traces.md. Any thread may call anything. With no
file, crash file, port or ring, every call returns at once.

A call whose name ends in _3d takes a point in all three of the game's axes. Put those axes in the header's columns:

    pv = Logger("my-game", file="run.jsonl", plane="xz", columns=["id", "x", "y", "z"])
"""

from __future__ import annotations

import ipaddress
import json
import math
import selectors
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from time import monotonic
from typing import Any, BinaryIO, Literal, NamedTuple, TypeVar

PORT = 7411

# The events of a unit that hold until the next of their kind.
_UNIT_EVENTS = ("settings", "order", "state", "path", "waypoint", "marks", "neighbours")
_SPANS = 4  # the ring keeps this many whole spans, and the one that is being filled
_BACKLOG = 4 << 20  # bytes that a viewer may fall behind
_CRASH_BYTES = 256 << 20  # the size at which the younger crash file replaces the older, whatever its age
_LONGEST_TICK = 32 << 20  # bytes that may wait for frame()
_MOST_ROWS = 1 << 18  # and rows
_LONGEST_COMMAND = 1 << 16
_GAP = b'{"e":"gap","reset":true}\n'

_DEEPEST = 16  # a value that is nested deeper probably contains itself
_LARGEST = 1e13  # number that pathviz takes for a place or a length

_Tunable = TypeVar("_Tunable", bool, int, float)


class _CommandFields(NamedTuple):
    kind: Literal["order", "restart"]
    unit: Any = None
    x: float = 0
    y: float = 0


class Command(_CommandFields):
    """What the viewer asks of the game. An order's x and y are on the ground's plane."""

    height: float | None = None  # only on a navmesh, where it says which floor is meant


class Logger:
    """`header` is the rest of the trace's first line, such as `tile_size=32`. `host` is a number, never a name."""

    def __init__(
        self,
        engine: str,
        tick_rate: float | None = None,
        *,
        file: str | Path | None = None,
        port: int | None = None,
        host: str = "127.0.0.1",
        ring_seconds: float = 0,
        ring_bytes: int = 64 << 20,
        crash_file: str | Path | None = None,
        crash_seconds: float = 120,
        **header: Any,
    ) -> None:
        self._lock = threading.RLock()
        rate = {"tick_rate": tick_rate} if tick_rate else {}
        self._header = _line({"pathviz_trace": 1, "engine": engine, **rate, **header})
        self._link = _Link(host, port, self._header) if port else None
        self._ring = _Ring(ring_seconds * (tick_rate or 1), ring_bytes) if ring_seconds > 0 else None
        self._file: BinaryIO | None = Path(file).open("wb") if file else None  # noqa: SIM115
        duration = crash_seconds * (tick_rate or 1)
        self._crash = _CrashFile(Path(crash_file), duration, self._header) if crash_file else None
        self._is_on = bool(self._link or self._ring or self._file or self._crash)
        self._scene = _Scene("tick" if tick_rate else "t")
        self._pending = bytearray()
        self._rows: list[tuple[Any, ...]] = []
        self._wishes: dict[str, float] = {}
        self.restart()

    def __enter__(self) -> Logger:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The ground

    def map(self, rows: Iterable[str], **keys: Any) -> None:
        """A letter a tile: `.` land, `#` rock, `T` trees, `~` water, `,` shallows."""
        if self._is_on:
            grid, line = list(rows), _line({"e": "map"} | keys)
            with self._lock:
                self._scene.grid, self._scene.map = grid, line
                self._scene.mesh.parts.clear()
                self._add(self._scene.map_line())

    def navmesh(self, polygons: Iterable[Iterable[Iterable[float]]] = (), **keys: Any) -> None:
        """Gives the whole navmesh, or with `part=name` replaces that part. A part with nothing in it is removed.

        Each of `links` is (start, end) or (start, end, is_two_way). `agent_radius` and `area_costs` are true of the
        whole mesh, and hold until they are given again.
        """
        if self._is_on:
            event = _shaped({"e": "navmesh", "polygons": polygons} | keys)
            with self._lock:
                if line := self._scene.mesh.take(event):
                    self._scene.grid, self._scene.map = [], b""
                    self._add(line)

    def tiles(self, x: int, y: int, rows: Sequence[str]) -> None:
        """Changes part of the map, unless it would reach over the edge."""
        with self._lock:
            grid = self._scene.grid
            if rows and 0 <= y <= len(grid) - len(rows) and 0 <= x <= len(grid[0]) - max(map(len, rows)):
                for j, row in enumerate(rows, y):
                    grid[j] = grid[j][:x] + row + grid[j][x + len(row) :]
                self._add(_line({"e": "tiles", "at": (x, y), "rows": rows}))

    def build(self, name: int | str, x: float, y: float, width: float, height: float, **keys: Any) -> None:
        self._hold(self._scene.buildings, str(name), {"e": "build", "id": name, "rect": (x, y, width, height)} | keys)

    def demolish(self, name: int | str) -> None:
        with self._lock:
            if self._scene.buildings.pop(str(name), None):
                self._add(_line({"e": "demolish", "id": name}))

    # Units. Whatever is said of one that has not been spawned is passed over.

    def spawn(self, unit: int | str, x: float, y: float, radius: float, **keys: Any) -> None:
        if self._is_on:
            line = _line({"e": "spawn", "id": unit, "at": (x, y), "radius": radius} | keys)
            with self._lock:
                self.remove(unit)
                self._scene.units[str(unit)] = _Unit(unit, line)
                self._add(line)

    def spawn_3d(self, unit: int | str, at: Any, radius: float, **keys: Any) -> None:
        """The key `height` is that of the unit's body."""
        self.spawn(unit, 0, 0, radius, at=at, **keys)

    def move(self, unit: int | str, *values: float) -> None:
        """Its x and y, or a value for each of the header's `columns` after the id."""
        if self._is_on:
            with self._lock:
                known = self._scene.units.get(str(unit))
                if known and known.row != values:
                    is_whole = len(values) >= len(known.row) and math.isfinite(sum(values))
                    known.row = values if is_whole else _merged(known.row, values)
                    self._rows.append((unit, *values))
                    if len(self._rows) > _MOST_ROWS:
                        self._publish()

    def move_3d(self, unit: int | str, at: Any) -> None:
        if self._is_on:
            self.move(unit, *(math.nan if value is None else value for value in _point(_plain(at, True))))

    def remove(self, unit: int | str) -> None:
        with self._lock:
            if self._scene.units.pop(str(unit), None):
                self._end_rows()
                self._add(_line({"e": "remove", "id": unit}))

    def order(self, unit: int | str, x: float, y: float, **keys: Any) -> None:
        self.unit(unit, "order", goal=(x, y), **keys)

    def order_3d(self, unit: int | str, goal: Any, **keys: Any) -> None:
        self.unit(unit, "order", goal=goal, **keys)

    def state(self, unit: int | str, state: str, **keys: Any) -> None:
        """One of moving, waiting, working, holding, idle and failed."""
        self.unit(unit, "state", state=state, **keys)

    def path(self, unit: int | str, waypoints: Iterable[Iterable[float]], **keys: Any) -> None:
        """Give `partial=True` if it is known not to reach the goal. A `corridor` is the ids of its polygons."""
        self.unit(unit, "path", waypoints=waypoints, **keys)

    def unit(self, unit: int | str, event: str, /, **keys: Any) -> None:
        """Any event of one unit, such as `waypoint`, `settings`, `neighbours`, or an `order` with a `target`."""
        with self._lock:
            if not (known := self._scene.units.get(str(unit))):
                return
            if event not in _UNIT_EVENTS:
                self.event(event, id=unit, **keys)
            elif self._hold(known.lines, event, {"e": event, "id": unit} | keys) and event == "path":
                known.lines.pop("waypoint", None)

    # The rest of the game

    def event(self, event: str, /, **keys: Any) -> None:
        """An event that is no part of the scene, such as `draw`, `search`, `node`, `note` or `timings`."""
        if self._is_on:
            self._add(_line({"e": event} | keys))

    def checksum(self, name: str, value: int | str) -> None:
        if self._is_on:
            line = _line({"e": "hash", "name": name, "value": value})
            with self._lock:
                self._scene.hashes.append(line)
                self._add(line)

    def value(self, name: str, value: float | str) -> None:
        self._hold(self._scene.values, name, {"e": "value", "name": name, "value": value})

    def parameter(self, name: str, value: _Tunable, low: float = 0, high: float = 1) -> _Tunable:
        """Shows a slider, or a switch for a bool, and returns the value to use. Call it after each poll()."""
        with self._lock:
            if (wish := self._wishes.pop(name, None)) is not None:
                value = type(value)(min(max(wish, low), high))
            event: dict[str, Any] = {"e": "parameter", "name": name, "value": value}
            if not isinstance(value, bool):
                event |= {"min": low, "max": high, "integer": isinstance(value, int)}
            self._hold(self._scene.parameters, name, event)
        return value

    # A lockstep game's network, in milliseconds. An optional value that is None or negative is left out.

    def turn(
        self, peer: int | str, turn: int, ms: float, delay_ms: float | None = None, bytes: int | None = None
    ) -> None:
        """A peer begins a turn. A command runs `delay_ms` after it is given; `bytes` is since its last turn."""
        if self._is_on:
            keys = _given(delay_ms=_amount(delay_ms), bytes=_amount(bytes))
            self.event("turn", peer=peer, turn=turn, ms=_amount(ms), **keys)

    def ping(self, from_: int | str, to: int | str, ms: float | None, relayed: bool = False) -> None:
        """`ms` is None or negative if no answer came."""
        if self._is_on:
            keys = _given(relayed=True if relayed else None)
            self.event("ping", **{"from": from_}, to=to, ms=_amount(ms), **keys)

    def stall(
        self, peer: int | str, turn: int, ms: float, culprit: int | str | None = None, cause: str | None = None
    ) -> None:
        """A peer's stall has ended. The culprit is the peer that it waited for."""
        if self._is_on:
            keys = _given(culprit=culprit if isinstance(culprit, str) else _amount(culprit), cause=cause or None)
            self.event("stall", peer=peer, turn=turn, ms=_amount(ms), **keys)

    # Time

    def frame(self, when: float) -> None:
        """Ends a tick, and gives its number to all that was said in it. With no tick_rate, `when` is in seconds."""
        if self._is_on:
            with self._lock:
                if math.isfinite(when) and (self._scene.now is None or when > self._scene.now):
                    self._scene.now = when
                self._end_rows(even_if_none=True)
                self._publish()

    def poll(self) -> list[Command]:
        """What the viewer asks of the game. Call it once each time round the loop, paused or not."""
        with self._lock:
            if not self._link:
                return []
            commands = [self._understand(line) for line in self._link.receive()]
            if self._link.is_paused or not (self._pending or self._rows):
                self._publish()
            return [command for command in commands if command]

    def may_tick(self) -> bool:
        """False while the viewer holds the game paused, but for once after each step."""
        with self._lock:
            if self._link and self._link.steps:
                self._link.steps -= 1
                return True
            return not (self._link and self._link.is_paused)

    def restart(self) -> None:
        """Begins a new run, with only the parameters kept. The files and the ring start again."""
        with self._lock:
            self._scene = _Scene(self._scene.clock, parameters=self._scene.parameters)
            self._pending, self._rows = bytearray(), []
            if self._file and self._file.seekable():
                with suppress(OSError):
                    self._file.truncate(self._file.seek(0))
            self._write(self._header + self._scene.text())
            if self._ring:
                self._ring.spans.clear()
                self._ring.begin_span(self._scene)
            if self._crash:
                self._crash.begin(self._scene)
            if self._link:
                self._link.owed = self._header
            self._publish()

    def dump(self, file: str | Path) -> bool:
        """Writes the ring as a trace, up to the last frame(). False if there is no ring, or it cannot be written."""
        with self._lock, suppress(OSError):
            if self._ring:
                with Path(file).open("wb") as stream:
                    stream.writelines([self._header, self._ring.spans[0][0], *(body for _, body in self._ring.spans)])
                return True
        return False

    def close(self) -> None:
        with self._lock:
            self._publish()
            self._close_file()
            if self._crash:
                self._crash.close()
            if self._link:
                self._link.receive()  # closing with input unread would discard what we sent last
                self._link.hang_up()
            self._is_on, self._link, self._crash = False, None, None

    def _hold(self, lines: dict[str, bytes], key: str, event: dict[str, Any]) -> bool:
        """Adds an event that stays part of the scene, if it is news."""
        if not self._is_on:
            return False
        line = _line(event)
        with self._lock:
            if is_news := lines.get(key) != line:
                lines[key] = line
                self._add(line)
        return is_news

    def _add(self, line: bytes) -> None:
        with self._lock:
            self._pending += line
            if len(self._pending) > _LONGEST_TICK:
                self._publish()

    def _end_rows(self, even_if_none: bool = False) -> None:
        if self._rows or even_if_none:
            self._pending += _line({"e": "frame", "units": self._rows})
            self._rows = []

    def _publish(self) -> None:
        self._end_rows()
        text, self._pending = self._scene.stamped(bytes(self._pending)), bytearray()
        self._write(text)
        if self._ring:
            self._ring.add(text, self._scene)
        if self._crash:
            self._crash.add(text, self._scene)
        if self._link:
            self._link.send(text, self._scene.text)
        self._scene.hashes.clear()

    def _write(self, text: bytes) -> None:
        if self._file and text:
            try:
                self._file.write(text)
                self._file.flush()
            except OSError:
                self._close_file()

    def _close_file(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._file = None

    def _understand(self, line: bytes) -> Command | None:
        with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
            said = json.loads(line)
            if said["do"] == "restart":
                return Command("restart")
            if said["do"] == "order":
                x, y = map(_finite, said["goal"])
                order = Command("order", self._scene.units[str(said["id"])].id, x, y)
                order.height = _finite(said["height"]) if "height" in said else None
                return order
            if said["do"] == "set" and said["name"] in self._scene.parameters:
                self._wishes[said["name"]] = _finite(said["value"])
            elif said["do"] in ("pause", "resume", "step") and self._link:
                self._link.is_paused = said["do"] != "resume"
                self._link.steps = self._link.steps + 1 if said["do"] == "step" else 0
        return None


@dataclass
class _Unit:
    id: int | str
    spawn: bytes
    row: tuple[float, ...] = ()
    lines: dict[str, bytes] = field(default_factory=dict)


@dataclass
class _Mesh:
    """The navmesh's parts. Each is written with the agent radius and the costs, since any part may be removed."""

    parts: dict[str, bytes] = field(default_factory=dict)  # the name "" is for a mesh that was given whole
    settings: dict[str, Any] = field(default_factory=dict)

    def take(self, event: dict[str, Any]) -> bytes:
        """Returns the event's line, or nothing if it is no news."""
        name, before = "" if event.get("part") is None else str(event["part"]), self.settings.copy()
        event = {key: value for key, value in event.items() if value is not None and value != []}
        if not name and "polygons" not in event:
            return b""
        if (radius := event.pop("agent_radius", -1)) >= 0:
            self.settings["agent_radius"] = radius
        if costs := event.pop("area_costs", None):
            self.settings["area_costs"] = before.get("area_costs", {}) | costs
        line = _encoded(event)
        is_change = self._replace(name, line if "polygons" in event or "links" in event else None)
        return self._with_settings(line) if is_change or self.settings != before else b""

    def text(self) -> bytes:
        return b"".join(map(self._with_settings, self.parts.values()))

    def _replace(self, name: str, line: bytes | None) -> bool:
        if self.parts.get(name) == line and (name or len(self.parts) == 1):
            return False
        if not name:
            self.parts.clear()
        self.parts.pop(name, None)  # pathviz puts a changed part last
        if line:
            self.parts[name] = line
        return True

    def _with_settings(self, line: bytes) -> bytes:
        return line[:-2] + b"," + _encoded(self.settings)[1:] if self.settings else line


@dataclass
class _Scene:
    """All that a trace must say first, if it is to start now."""

    clock: str
    now: float | None = None
    map: bytes = b""  # its rows are in `grid`, where they can be changed
    grid: list[str] = field(default_factory=list)
    mesh: _Mesh = field(default_factory=_Mesh)
    parameters: dict[str, bytes] = field(default_factory=dict)
    values: dict[str, bytes] = field(default_factory=dict)
    buildings: dict[str, bytes] = field(default_factory=dict)
    units: dict[str, _Unit] = field(default_factory=dict)
    hashes: list[bytes] = field(default_factory=list)

    def map_line(self) -> bytes:
        return _with_key(self.map, "rows", self.grid) if self.grid else self.map

    def stamped(self, lines: bytes) -> bytes:
        return _with_key(lines, self.clock, self.now) if lines and self.now is not None else lines

    def text(self) -> bytes:
        units = self.units.values()
        lines = [self.map_line(), self.mesh.text()]
        lines += [*self.parameters.values(), *self.values.values(), *self.buildings.values()]
        lines += [unit.spawn for unit in units]
        lines += [unit.lines.get(event, b"") for unit in units for event in _UNIT_EVENTS]
        lines += self.hashes
        if self.now is not None:
            lines.append(_line({"e": "frame", "units": [(unit.id, *unit.row) for unit in units if unit.row]}))
        return self.stamped(b"".join(lines))


class _Ring:
    """The latest spans of the run, each with the scene at its start."""

    def __init__(self, duration: float, size: int) -> None:
        self.spans: deque[tuple[bytes, bytearray]] = deque(maxlen=_SPANS + 1)
        self._span_time, self._span_size, self._ends_at = duration / _SPANS, size // (_SPANS + 1), 0.0

    def begin_span(self, scene: _Scene) -> None:
        self.spans.append((scene.text(), bytearray()))
        self._ends_at = (scene.now or 0) + self._span_time

    def add(self, text: bytes, scene: _Scene) -> None:
        _, body = self.spans[-1]
        body += text
        if (scene.now or 0) >= self._ends_at or len(body) > self._span_size:
            self.begin_span(scene)


class _CrashFile:
    """A trace on the disk that always has the last minutes, so that it outlasts a game that is killed.

    Each tick goes to two files. When the younger is old enough, it replaces the older, and a new one is started.
    """

    def __init__(self, path: Path, duration: float, header: bytes) -> None:
        self._older, self._younger = path, path.with_name(f"{path.stem}.next{path.suffix}")
        self._duration, self._header = duration, header
        self._began: float | None = None  # the time of the younger file's first tick
        if path.is_file():
            path.replace(path.with_name(f"{path.stem}.previous{path.suffix}"))
        self._files: list[BinaryIO] = [path.open("wb")]

    def begin(self, scene: _Scene) -> None:
        self._close_files()
        with suppress(OSError):
            self._start(self._older, scene)
            self._start(self._younger, scene)

    def add(self, text: bytes, scene: _Scene) -> None:
        self._began = scene.now if self._began is None else self._began
        try:
            for file in self._files:
                file.write(text)
                file.flush()
            is_old = self._began is not None and (scene.now or 0) - self._began >= self._duration
            if is_old or (self._files and self._files[-1].tell() > _CRASH_BYTES):
                self._replace_older(scene)
        except OSError:  # both files still open as far as they go, and the next replacement tries again
            self._close_files()

    def close(self) -> None:
        self._close_files()
        with suppress(OSError):
            self._younger.unlink()

    def _replace_older(self, scene: _Scene) -> None:
        is_whole, self._began = len(self._files) == 2, scene.now
        self._close_files()  # Windows renames no open file
        if is_whole:
            with suppress(PermissionError):  # nor over one that is being read; the older file then grows for longer
                self._younger.replace(self._older)
            self._files.append(self._older.open("ab"))
        else:
            self._start(self._older, scene)
        self._start(self._younger, scene)

    def _start(self, path: Path, scene: _Scene) -> None:
        self._began = scene.now
        self._files.append(file := path.open("wb"))
        file.write(self._header + scene.text())
        file.flush()

    def _close_files(self) -> None:
        while self._files:
            with suppress(OSError):
                self._files.pop().close()


class _Link:
    """The connection to a viewer, which is never waited for."""

    def __init__(self, host: str, port: int, header: bytes) -> None:
        self._family = socket.AF_INET6 if ipaddress.ip_address(host).version == 6 else socket.AF_INET
        self._address, self._header, self._retry_at, self._limit = (host, port), header, -math.inf, _BACKLOG
        self._socket: socket.socket | None = None
        self.hang_up()

    def hang_up(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket, self._is_up, self._outbox, self._inbox = None, False, bytearray(), b""
        self.is_paused, self.steps = False, 0
        self.owed = b""  # a header or a gap, which goes with the scene as soon as the outbox is empty

    def send(self, text: bytes, scene: Callable[[], bytes]) -> None:
        try:
            if not self._is_up:
                self._is_up, self.owed = self._dial(), self._header
            if self._is_up:
                self._offer(text, scene)
        except OSError:
            self.hang_up()

    def receive(self) -> list[bytes]:
        if not self._socket or not self._is_up:
            return []
        try:
            data = self._socket.recv(_LONGEST_COMMAND)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        *lines, self._inbox = (self._inbox[:_LONGEST_COMMAND] + data).split(b"\n")
        if not data:
            self.hang_up()
        return lines

    def _dial(self) -> bool:
        """Tries once a second, and says if it is through."""
        if not self._socket and monotonic() >= self._retry_at:
            self._retry_at, self._socket = monotonic() + 1, socket.socket(self._family)
            self._socket.setblocking(False)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with suppress(BlockingIOError):
                self._socket.connect(self._address)
        if not self._socket:
            return False
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_WRITE)
            is_settled = bool(selector.select(0))
        if self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise ConnectionRefusedError
        return is_settled

    def _offer(self, text: bytes, scene: Callable[[], bytes]) -> None:
        if text and not self.owed and len(self._outbox) > self._limit:
            self.owed = _GAP
        if not self.owed:
            self._outbox += text
        self._push()
        if self.owed and not self._outbox:
            self._outbox += self.owed + scene()
            self.owed, self._limit = b"", len(self._outbox) + _BACKLOG
            self._push()

    def _push(self) -> None:
        if self._socket and self._outbox:
            with suppress(BlockingIOError):
                del self._outbox[: self._socket.send(self._outbox, getattr(socket, "MSG_NOSIGNAL", 0))]


def _plain(value: Any, needs_numbers: bool = False) -> Any:
    """Returns any value in a form that JSON can hold. It is None if the value cannot be read."""
    try:
        return _simplified(value, needs_numbers, _DEEPEST)
    except Exception:  # the game's own property, iterator or __str__ raised it
        return None


def _simplified(value: Any, needs_numbers: bool, depth_left: int) -> Any:
    if not depth_left:
        raise RecursionError
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, Mapping):
        return {_key(key): _simplified(item, needs_numbers, depth_left - 1) for key, item in value.items()}
    if hasattr(value, "__iter__") or hasattr(value, "__getitem__"):
        return [_simplified(item, needs_numbers, depth_left - 1) for item in value]
    if hasattr(value, "__float__"):
        return _simplified(float(value), needs_numbers, depth_left - 1)
    return _simplified(_parts(value), True, depth_left - 1) if needs_numbers else str(value)


def _key(key: Any) -> str:
    return str(int(key) if isinstance(key, int) and type(key) is not bool else key)  # an IntEnum by its number


def _parts(value: Any) -> list[Any] | None:
    """Returns the numbers of a game's own rectangle, vector or colour, or else all the attributes of the object."""
    for names in (("x", "y", "width", "height"), "xyz", "xy", "xz", "rgba", "rgb"):
        if all(hasattr(value, name) for name in names):
            return [getattr(value, name) for name in names]
    return [
        getattr(value, name) for name in getattr(value, "__dict__", None) or getattr(value, "__slots__", ())
    ] or None


# Each of the next functions gives a plain value the shape that pathviz needs, with None for each number that it lacks.


def _number(plain: Any) -> Any:
    return plain if isinstance(plain, (int, float)) and type(plain) is not bool and abs(plain) <= _LARGEST else None


def _numbers(plain: Any, *lengths: int) -> list[Any]:
    return [*map(_number, plain)] if isinstance(plain, list) and len(plain) in lengths else [None] * lengths[0]


def _point(plain: Any) -> list[Any]:
    return _numbers(plain, 2, 3)


def _rect(plain: Any) -> list[Any]:
    return _numbers(plain, 4)


def _points(plain: Any) -> list[Any]:
    return [*map(_point, plain if isinstance(plain, list) else [None])]


def _polygons(plain: Any) -> list[Any]:
    return [*map(_points, plain if isinstance(plain, list) else [None])]


def _id(plain: Any) -> Any:
    return plain if isinstance(plain, (int, str)) and type(plain) is not bool else None


def _ids(plain: Any) -> list[Any]:
    return [item for item in plain if _id(item) is not None] if isinstance(plain, list) else []


def _id_or_point(plain: Any) -> Any:
    return _point(plain) if isinstance(plain, list) else _id(plain)


def _integers(plain: Any) -> list[int] | None:
    is_whole = isinstance(plain, list) and all(isinstance(item, int) for item in plain)
    return [*map(int, plain)] if is_whole else None


def _links(plain: Any) -> list[Any] | None:
    return [*map(_link, plain)] if isinstance(plain, list) else None


def _link(plain: Any) -> dict[str, Any]:
    listed = zip(("from", "to", "two_way"), plain if isinstance(plain, list) else ())  # noqa: B905
    link = plain if isinstance(plain, dict) else dict(listed)
    ends = {"from": _point(link.get("from")), "to": _point(link.get("to"))}
    area = {"area": link["area"]} if isinstance(link.get("area"), int) and link["area"] else {}
    return ends | area | {"two_way": bool(link.get("two_way", True))}


def _costs(plain: Any) -> dict[str, Any]:
    """Costs are given by the area's number, or as a list that starts with area 0."""
    costs = plain.items() if isinstance(plain, dict) else enumerate(plain if isinstance(plain, list) else ())
    return {str(area): cost for area, cost in costs if (_number(cost) or 0) > 0}


def _grid(plain: Any) -> list[Any]:
    has_rows = isinstance(plain, list) and plain and isinstance(plain[0], list) and plain[0]
    return [_numbers(row, len(plain[0])) for row in plain] if has_rows else [[None]]


def _color(plain: Any) -> Any:
    """A colour is a name, 3 or 4 numbers, or for a grid a list of colours. Channels from 0 to 255 are scaled."""
    if isinstance(plain, str) or (isinstance(plain, list) and plain and isinstance(plain[0], (str, list))):
        return plain
    if None in (channels := _numbers(plain, 3, 4)):
        return None
    is_bytes = max(channels) > 1 and all(isinstance(channel, int) for channel in channels)
    return [channel / 255 for channel in channels] if is_bytes else channels


def _numbers_by_name(plain: Any) -> dict[str, Any] | None:
    return {name: _number(value) for name, value in plain.items()} if isinstance(plain, dict) else None


_SHAPES: dict[str, dict[str, Callable[[Any], Any]]] = {  # of the keys that need numbers, by event
    "header": {"origin": _point},
    "map": {"agent_radius": _number},
    "navmesh": {
        **{"polygons": _polygons, "links": _links, "areas": _integers, "ids": _integers},
        **{"agent_radius": _number, "area_costs": _costs},
    },
    "build": {"rect": _rect, "angle": _number, "polygon": _points},
    "neighbours": {"ids": _ids},
    "spawn": {"at": _point, "radius": _number, "speed": _number},
    "order": {"goal": _point, "range": _number},
    "path": {"waypoints": _points, "raw": _points, "corridor": _integers},
    "waypoint": {"index": _number, "via": _point},
    "search": {"from": _point, "to": _point, "expansions": _number, "weight": _number},
    "node": {"at": _point, "node": _id, "parent": _id_or_point, "g": _number, "f": _number, "h": _number},
    "timings": {"ms": _numbers_by_name},
    "draw": {
        **dict.fromkeys(("at", "start", "end"), _point),
        **dict.fromkeys(("radius", "height", "width", "head", "size", "seconds", "low", "high", "alpha"), _number),
        **{"points": _points, "rect": _rect, "values": _grid, "color": _color},
    },
}


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


def _line(event: dict[str, Any]) -> bytes:
    return _encoded(_shaped(event))


def _shaped(event: dict[str, Any]) -> dict[str, Any]:
    for key, shape in _SHAPES.get(event.get("e", "header"), {}).items():
        if event.get(key) is not None:
            event[key] = shape(_plain(event[key], needs_numbers=True))
    return event


def _encoded(event: dict[str, Any]) -> bytes:
    try:
        return _encode(event).encode() + b"\n"
    except (ValueError, TypeError, RecursionError):
        return _encode({key: _plain(value) for key, value in event.items()}).encode() + b"\n"


def _with_key(lines: bytes, key: str, value: Any) -> bytes:
    """Puts one more key in the first line."""
    return _line({key: value})[:-2] + b"," + lines[1:]


def _merged(old: Sequence[float], new: Sequence[float]) -> tuple[float, ...]:
    """As pathviz reads a row: what is missing or null has not changed."""
    return tuple(now if math.isfinite(now) else then for then, now in zip_longest(old, new, fillvalue=math.nan))


def _amount(value: float | None) -> float | None:
    return value if value is not None and 0 <= value < math.inf else None


def _given(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return value
