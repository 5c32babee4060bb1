"""Turning a time range and an area of any run into a scenario."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.scenario.commands import Build, Command, Demolish, GiveOrder, Move, Paint, Spawn
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.sources.source import Source
from pathviz.testing.extraction.unit_histories import Excerpt, Order, UnitHistory, histories_in, sampled_frames
from pathviz.timeline.findings import JAMS, KINDS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.fixed import to_fixed
from pathviz.world.ground import Domain, Ground, Point, Rect, Terrain, Tile
from pathviz.world.passability import can_move

_SECONDS_BEFORE, _MOST_SECONDS, _TILES_AROUND = 10, 40, 12  # the excerpt that is taken for a finding
_SPARE_SECONDS = 30
_NUDGES = sorted(((x / 10, y / 10) for x in range(-20, 21) for y in range(-20, 21)), key=lambda step: math.hypot(*step))
_EXIT_RADIUS = 1.5  # tiles
_TOP_LEVEL = 9  # the greatest height that a scenario's map can hold


def excerpt_around(timeline: Timeline, finding: Finding) -> Excerpt:
    """Returns the time range and area that hold a finding's units, starting a little before the finding."""
    start, radius = max(finding.time - _SECONDS_BEFORE, timeline.start), timeline.roster[finding.units[0]].radius
    frame, reach = timeline.at(start), _TILES_AROUND * max(radius / 0.5, 1)
    rows = frame.rows_of(np.array(finding.units))
    places = frame.positions[rows[rows >= 0]]
    corners = np.vstack([places, np.subtract(finding.at, reach - 2), np.add(finding.at, reach - 2)])
    area = Rect(*(corners.min(axis=0) - 2).tolist(), *(np.ptp(corners, axis=0) + 4).tolist())
    end = min(max(finding.end, finding.time + _SECONDS_BEFORE), finding.time + _MOST_SECONDS, timeline.end)
    return Excerpt(start, end, area)


def extract(source: Source, excerpt: Excerpt, finding: Finding | None = None) -> tuple[Scenario, list[str]]:
    """Returns the scenario, and notes on how it differs from the run."""
    timeline, excerpt = source.timeline, _in_whole_tiles(source.timeline, excerpt)
    if not (histories := histories_in(timeline, excerpt)):
        raise InputError("no unit is in that area at that time")
    builder = _ScenarioBuilder(source, excerpt)
    commands = sorted([*builder.unit_commands(histories), *builder.ground_commands()], key=lambda command: command.time)
    kinds = JAMS if finding is None or finding.kind not in KINDS or finding.kind in JAMS else (finding.kind,)
    where = "[{:g}, {:g}, {:g}, {:g}]".format(*excerpt.area)
    about = f"From {source.name}, {excerpt.start:g} to {excerpt.end:g} s, in {where}."
    about += f" It had the finding {finding.kind}: {finding.text}." if finding else ""
    seconds = min(math.ceil(2 * (excerpt.end - excerpt.start)) + _SPARE_SECONDS, limits.DURATION)
    rules = tuple(Expectation("no_finding", "", "", finding=kind) for kind in kinds)
    scenario = Scenario(source.name, builder.ground, about, {**BUILT_IN, **builder.types}, (*commands,), rules, seconds)
    if source.recording is not None:
        tuning = source.recording.tuning_at(excerpt.start)
        params = {name: value for name, value in tuning.values.items() if value != preset_values(tuning.preset)[name]}
        scenario = replace(scenario, preset=tuning.preset, params=params, tick_rate=source.recording.scenario.tick_rate)
    inferred = sum(history.is_inferred for history in histories)
    builder.notes["have no goal in the run, and are sent to where they were last seen"] = inferred
    return scenario, [f"{many:,} of {len(histories):,} units {what}." for what, many in builder.notes.items() if many]


def _in_whole_tiles(timeline: Timeline, excerpt: Excerpt) -> Excerpt:
    (start, end, area), ground = excerpt, timeline.at(excerpt.start).ground
    low, high = np.floor(area[:2]), np.ceil(np.add(area[:2], area[2:]))
    if ground is not None:
        low, high = (corner.clip(0, (ground.width, ground.height)) for corner in (low, high))
    if not 1 <= (high - low).min() <= (high - low).max() <= limits.MAP_SIDE:
        raise InputError(f"the area should be on the map, and from 1 to {limits.MAP_SIDE} tiles each way")
    if not start <= end or start > timeline.end or end < timeline.start:
        raise InputError(f"the time should run forwards, and the run is from {timeline.start:g} to {timeline.end:g} s")
    return Excerpt(max(start, timeline.start), min(end, timeline.end), Rect(*map(int, (*low, *(high - low)))))


class _ScenarioBuilder:
    """Converts an excerpt to a scenario's terms: origin at 0, 0, start at 0 s, whole tiles and numbered teams."""

    def __init__(self, source: Source, excerpt: Excerpt) -> None:
        self._timeline, self._excerpt, self.notes = source.timeline, excerpt, Counter[str]()
        self._known_types = dict(source.recording.tuning_at(excerpt.start).types) if source.recording else {}
        self._side_numbers: dict[str, int] = {}
        self.types: dict[str, UnitType] = {}
        self.ground = self._ground_of(self._timeline.at(excerpt.start))

    def unit_commands(self, histories: list[UnitHistory]) -> Iterator[Command]:
        """Yields the spawns and orders. Units that appear together and get the same orders form one group."""
        groups = defaultdict[tuple[object, ...], list[Point]](list)
        placed = defaultdict[object, list[tuple[Point, float]]](list)
        spawns: dict[tuple[object, ...], tuple[UnitHistory, Spawn]] = {}
        for history in histories:
            info = self._timeline.roster[history.unit]
            kind = self._type_of(info, histories)
            player, team = self._side_number(info.player), self._side_number(info.team)
            leave = self._leave_rect(history, spawns.values())
            if (at := self._free_spot_near(history, kind, team, placed)) is not None:
                orders = self._orders(history)
                key: tuple[object, ...] = (info.group, kind.name, player, team, history.time, *orders, leave)
                spawn = Spawn(info.group or kind.name, kind, 0, (), None, player, team, leave)
                spawns.setdefault(key, (history, spawn))
                groups[key].append(at)
        uses = Counter[str]()
        for key, (history, spawn) in spawns.items():
            uses[spawn.group] += 1
            name, time = spawn.group, self._local_time(history.time)
            if uses[name] > 1:
                name += f" ({uses[name]})"
            yield Command(replace(spawn, group=name, count=len(groups[key]), at=(*groups[key],)), time, "", time > 0)
            yield from (Command(GiveOrder(name, task), at) for at, task in self._orders(history))

    def ground_commands(self) -> Iterator[Command]:
        old, previous = self.ground, self._timeline.at(self._excerpt.start)
        for frame in sampled_frames(self._timeline, self._excerpt):
            if frame.ground is previous.ground and frame.buildings is previous.buildings:
                continue
            new, time = self._ground_of(frame), self._local_time(frame.time)
            for y, x in np.argwhere(old.terrain.tiles != new.terrain.tiles).tolist():
                yield Command(Paint(Rect(x, y, 1, 1), Tile(new.terrain.tiles[y, x])), time, "", True)
            for name, _ in sorted(old.buildings.items() - new.buildings.items()):
                yield Command(Demolish(name), time)
            for name, rect in sorted(new.buildings.items() - old.buildings.items()):
                yield Command(Build(name, rect, new.gates.get(name, frozenset())), time, "", True)
            old, previous = new, frame

    def _local_time(self, time: float) -> float:
        return round(max(time - self._excerpt.start, 0), 2)

    def _local_point(self, point: Point) -> Point:
        return round(point[0] - self._excerpt.area.x, 3), round(point[1] - self._excerpt.area.y, 3)

    def _side_number(self, name: str) -> int:
        if name not in self._side_numbers:
            own = int(name) if name.isdecimal() and len(name) < 4 and 0 < int(name) <= limits.PLAYERS else None
            taken = self._side_numbers.values()
            free = (n for n in (own, *range(1, limits.PLAYERS)) if n is not None and n not in taken)
            self._side_numbers[name] = next(free, limits.PLAYERS)
        return self._side_numbers[name]

    def _orders(self, history: UnitHistory) -> list[tuple[float, Order]]:
        return [
            (self._local_time(t), Move(self._local_point(o.to)) if isinstance(o, Move) else o)
            for t, o in history.orders
        ]

    def _leave_rect(self, history: UnitHistory, others: Iterable[tuple[UnitHistory, Spawn]]) -> Rect | None:
        if history.exit_point is None:
            return None
        x, y = self._local_point(history.exit_point)
        rects = (spawn.leave for _, spawn in others if spawn.leave)
        shared = (rect for rect in rects if rect.distance_to(*np.array([x, y])) < _EXIT_RADIUS)
        low = np.maximum(np.round([x - _EXIT_RADIUS, y - _EXIT_RADIUS]), 0)
        high = np.minimum(np.round([x + _EXIT_RADIUS, y + _EXIT_RADIUS]), self._excerpt.area[2:])
        return next(shared, Rect(*low.tolist(), *(high - low).tolist()))

    def _type_of(self, info: UnitInfo, histories: list[UnitHistory]) -> UnitType:
        if info.type in self._known_types:
            return self.types.setdefault(info.type, self._known_types[info.type])
        alike = (one.fastest for one in histories if self._timeline.roster[one.unit].type == info.type)
        speed = info.speed or max(alike) or BUILT_IN["swordsman"].speed
        speed = min(max(round(speed, 2), limits.SLOWEST), limits.SPEED)
        radius = min(max(round(info.radius, 3), limits.SMALLEST_RADIUS), limits.RADIUS)
        kind = UnitType(info.type or "unit", radius, speed, Domain.WATER if info.domain == "water" else Domain.LAND)
        names = (kind.name if n == 1 else f"{kind.name} {n}" for n in count(1))
        named = (replace(kind, name=name) for name in names if name not in BUILT_IN)
        return next(one for one in named if self.types.setdefault(one.name, one) == one)

    def _free_spot_near(
        self, history: UnitHistory, kind: UnitType, team: int, placed: defaultdict[object, list[tuple[Point, float]]]
    ) -> Point | None:
        """Returns the nearest point where the unit fits, or None.

        The reference engine allows no overlap, so a unit that another engine let into a wall or a neighbour must be
        moved.
        """
        (x, y), walls = self._local_point(history.at), self.ground.walls_for(kind.domain, str(team))
        cell = (x // 16, y // 16)
        near = [one for dx, dy in np.ndindex(3, 3) for one in placed[history.time, cell[0] + dx - 1, cell[1] + dy - 1]]
        for dx, dy in _NUDGES:
            at = round(x + dx, 3), round(y + dy, 3)
            is_apart = all(math.dist(at, other) > kind.radius + radius + 1e-4 for other, radius in near)
            fixed = to_fixed(kind.radius), to_fixed(at[0]), to_fixed(at[1])
            if is_apart and self.ground.contains(*at) and can_move(self.ground.blocked, walls, *fixed, 0, 0):
                placed[history.time, *cell].append((at, kind.radius))
                self.notes["are moved a little, to have room"] += (dx, dy) != (0, 0)
                return at
        self.notes["are left out, since there is no room for them"] += 1
        return None

    def _ground_of(self, frame: Frame) -> Ground:
        left, top, width, height = map(int, self._excerpt.area)
        terrain, window = Terrain(np.zeros((height, width), np.uint8)), np.s_[top : top + height, left : left + width]
        if (whole := frame.terrain) is not None and whole.tiles[window].shape == (height, width):
            costs = None if whole.costs is None else whole.costs[window].copy()
            terrain = Terrain(whole.tiles[window].copy(), costs=costs)
            if whole.levels is not None and whole.levels.any():
                levels = whole.levels[window] - whole.levels[window].min()
                coarser = max(int(levels.max()) / _TOP_LEVEL, 1)
                step = min(max(round(whole.height_step * coarser, 3), 0.01), 4)
                terrain = Terrain(terrain.tiles, np.rint(levels / coarser).astype(np.uint8), step, terrain.costs)
        buildings, gates = {}, {}
        for name, rect in frame.buildings.items():
            low = np.floor(np.subtract(rect[:2], (left, top)) + 1e-6).clip(0, (width, height))
            high = np.ceil(np.add(rect[:2], rect[2:]) - (left, top) - 1e-6).clip(0, (width, height))
            if (high > low).all():
                buildings[name] = Rect(*map(int, (*low, *(high - low))))
                if frame.ground is not None and name in frame.ground.gates:
                    gates[name] = frozenset(str(self._side_number(team)) for team in sorted(frame.ground.gates[name]))
        return Ground(terrain, buildings, gates)
