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
from pathviz.testing.extraction.unit_histories import Excerpt, Order, UnitHistory, frames_of, visits_in
from pathviz.timeline.findings import JAMS, KINDS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.fixed import to_fixed
from pathviz.world.ground import Domain, Ground, Point, Rect, Terrain, Tile
from pathviz.world.passability import can_move

_BEFORE, _LONGEST, _AROUND = 10, 40, 12  # seconds before a finding, and of it; tiles round it
_SPARE_SECONDS = 30
_NUDGES = sorted(((x / 10, y / 10) for x in range(-20, 21) for y in range(-20, 21)), key=lambda step: math.hypot(*step))
_WAY_OUT, _TOP_LEVEL = 1.5, 9


def around(timeline: Timeline, finding: Finding) -> Excerpt:
    """Enough to hold its units from a little before it began."""
    start, radius = max(finding.time - _BEFORE, timeline.start), timeline.roster[finding.units[0]].radius
    frame, reach = timeline.at(start), _AROUND * max(radius / 0.5, 1)
    rows = frame.rows_of(np.array(finding.units))
    corners = np.vstack(
        [frame.positions[rows[rows >= 0]], np.subtract(finding.at, reach - 2), np.add(finding.at, reach - 2)]
    )
    area = Rect(*(corners.min(axis=0) - 2).tolist(), *(np.ptp(corners, axis=0) + 4).tolist())
    return Excerpt(start, min(max(finding.end, finding.time + _BEFORE), finding.time + _LONGEST, timeline.end), area)


def extract(source: Source, excerpt: Excerpt, finding: Finding | None = None) -> tuple[Scenario, list[str]]:
    """The scenario, and notes on where it differs from the run."""
    timeline, excerpt = source.timeline, _in_whole_tiles(source.timeline, excerpt)
    if not (visits := visits_in(timeline, excerpt)):
        raise InputError("no unit is in that area at that time")
    stage = _Stage(source, excerpt)
    commands = sorted([*stage.cast(visits), *stage.works()], key=lambda command: command.time)
    kinds = JAMS if finding is None or finding.kind not in KINDS or finding.kind in JAMS else (finding.kind,)
    where = "[{:g}, {:g}, {:g}, {:g}]".format(*excerpt.area)
    about = f"From {source.name}, {excerpt.start:g} to {excerpt.end:g} s, in {where}."
    about += f" It had the finding {finding.kind}: {finding.text}." if finding else ""
    seconds = min(math.ceil(2 * (excerpt.end - excerpt.start)) + _SPARE_SECONDS, limits.DURATION)
    rules = tuple(Expectation("no_finding", "", "", finding=kind) for kind in kinds)
    scenario = Scenario(source.name, stage.ground, about, {**BUILT_IN, **stage.types}, (*commands,), rules, seconds)
    if source.recording is not None:
        tuning = source.recording.tuning_at(excerpt.start)
        params = {name: value for name, value in tuning.values.items() if value != preset_values(tuning.preset)[name]}
        scenario = replace(scenario, preset=tuning.preset, params=params, tick_rate=source.recording.scenario.tick_rate)
    stage.notes["have no goal in the run, and are sent to where they were last seen"] = sum(
        v.is_inferred for v in visits
    )
    return scenario, [f"{many:,} of {len(visits):,} units {what}." for what, many in stage.notes.items() if many]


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


class _Stage:
    """The excerpt as a scenario needs it: from 0, 0 and from 0 s, in whole tiles, with numbered teams."""

    def __init__(self, source: Source, excerpt: Excerpt) -> None:
        self._timeline, self._excerpt, self.notes = source.timeline, excerpt, Counter[str]()
        self._known = dict(source.recording.tuning_at(excerpt.start).types) if source.recording else {}
        self._sides: dict[str, int] = {}
        self.types: dict[str, UnitType] = {}
        self.ground = self._ground_of(self._timeline.at(excerpt.start))

    def cast(self, visits: list[UnitHistory]) -> Iterator[Command]:
        """Units that come at one time, and are told the same, are a group."""
        groups, placed = (
            defaultdict[tuple[object, ...], list[Point]](list),
            defaultdict[object, list[tuple[Point, float]]](list),
        )
        spawns: dict[tuple[object, ...], tuple[UnitHistory, Spawn]] = {}
        for visit in visits:
            info = self._timeline.roster[visit.unit]
            kind, player, team = self._type_of(info, visits), self._side(info.player), self._side(info.team)
            leave = self._way_out(visit, spawns.values())
            if (at := self._room_near(visit, kind, team, placed)) is not None:
                key: tuple[object, ...] = (info.group, kind.name, player, team, visit.time, *self._orders(visit), leave)
                spawns.setdefault(key, (visit, Spawn(info.group or kind.name, kind, 0, (), None, player, team, leave)))
                groups[key].append(at)
        uses = Counter[str]()
        for key, (visit, spawn) in spawns.items():
            uses[spawn.group] += 1
            name, time = spawn.group + f" ({uses[spawn.group]})" * (uses[spawn.group] > 1), self._time(visit.time)
            yield Command(replace(spawn, group=name, count=len(groups[key]), at=(*groups[key],)), time, "", time > 0)
            yield from (Command(GiveOrder(name, task), at) for at, task in self._orders(visit))

    def works(self) -> Iterator[Command]:
        old, shown = self.ground, self._timeline.at(self._excerpt.start)
        for frame in frames_of(self._timeline, self._excerpt):
            if frame.ground is shown.ground and frame.buildings is shown.buildings:
                continue
            new, time = self._ground_of(frame), self._time(frame.time)
            for y, x in np.argwhere(old.terrain.tiles != new.terrain.tiles).tolist():
                yield Command(Paint(Rect(x, y, 1, 1), Tile(new.terrain.tiles[y, x])), time, "", True)
            yield from (
                Command(Demolish(name), time) for name, _ in sorted(old.buildings.items() - new.buildings.items())
            )
            for name, rect in sorted(new.buildings.items() - old.buildings.items()):
                yield Command(Build(name, rect, new.gates.get(name, frozenset())), time, "", True)
            old, shown = new, frame

    def _time(self, time: float) -> float:
        return round(max(time - self._excerpt.start, 0), 2)

    def _place(self, point: Point) -> Point:
        return round(point[0] - self._excerpt.area.x, 3), round(point[1] - self._excerpt.area.y, 3)

    def _side(self, name: str) -> int:
        if name not in self._sides:
            own = int(name) if name.isdecimal() and len(name) < 4 and 0 < int(name) <= limits.PLAYERS else None
            free = (n for n in (own, *range(1, limits.PLAYERS)) if n is not None and n not in self._sides.values())
            self._sides[name] = next(free, limits.PLAYERS)
        return self._sides[name]

    def _orders(self, visit: UnitHistory) -> list[tuple[float, Order]]:
        return [(self._time(t), Move(self._place(o.to)) if isinstance(o, Move) else o) for t, o in visit.orders]

    def _way_out(self, visit: UnitHistory, others: Iterable[tuple[UnitHistory, Spawn]]) -> Rect | None:
        if visit.way_out is None:
            return None
        x, y = self._place(visit.way_out)
        shared = (one.leave for _, one in others if one.leave and one.leave.distance_to(*np.array([x, y])) < _WAY_OUT)
        low = np.maximum(np.round([x - _WAY_OUT, y - _WAY_OUT]), 0)
        high = np.minimum(np.round([x + _WAY_OUT, y + _WAY_OUT]), self._excerpt.area[2:])
        return next(shared, Rect(*low.tolist(), *(high - low).tolist()))

    def _type_of(self, info: UnitInfo, visits: list[UnitHistory]) -> UnitType:
        if info.type in self._known:
            return self.types.setdefault(info.type, self._known[info.type])
        alike = (one.fastest for one in visits if self._timeline.roster[one.unit].type == info.type)
        speed = info.speed or max(alike) or BUILT_IN["swordsman"].speed
        speed = min(max(round(speed, 2), limits.SLOWEST), limits.SPEED)
        radius = min(max(round(info.radius, 3), limits.SMALLEST_RADIUS), limits.RADIUS)
        kind = UnitType(info.type or "unit", radius, speed, Domain.WATER if info.domain == "water" else Domain.LAND)
        names = (kind.name + f" {n}" * (n > 1) for n in count(1))
        named = (replace(kind, name=name) for name in names if name not in BUILT_IN)
        return next(one for one in named if self.types.setdefault(one.name, one) == one)

    def _room_near(
        self, visit: UnitHistory, kind: UnitType, team: int, placed: defaultdict[object, list[tuple[Point, float]]]
    ) -> Point | None:
        """Our engine allows no overlap, so a unit that another engine let into a wall or a neighbour is moved."""
        (x, y), walls = self._place(visit.at), self.ground.walls_for(kind.domain, str(team))
        cell = (x // 16, y // 16)
        near = [one for dx, dy in np.ndindex(3, 3) for one in placed[visit.time, cell[0] + dx - 1, cell[1] + dy - 1]]
        for dx, dy in _NUDGES:
            at = round(x + dx, 3), round(y + dy, 3)
            is_apart = all(math.dist(at, other) > kind.radius + radius + 1e-4 for other, radius in near)
            fixed = to_fixed(kind.radius), to_fixed(at[0]), to_fixed(at[1])
            if is_apart and self.ground.contains(*at) and can_move(self.ground.blocked, walls, *fixed, 0, 0):
                placed[visit.time, *cell].append((at, kind.radius))
                self.notes["are moved a little, to have room"] += (dx, dy) != (0, 0)
                return at
        self.notes["are left out, since there is no room for them"] += 1
        return None

    def _ground_of(self, frame: Frame) -> Ground:
        left, top, width, height = map(int, self._excerpt.area)
        terrain, window = Terrain(np.zeros((height, width), np.uint8)), np.s_[top : top + height, left : left + width]
        if (whole := frame.terrain) is not None and whole.tiles[window].shape == (height, width):
            terrain = Terrain(
                whole.tiles[window].copy(), costs=None if whole.costs is None else whole.costs[window].copy()
            )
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
                    gates[name] = frozenset(str(self._side(team)) for team in sorted(frame.ground.gates[name]))
        return Ground(terrain, buildings, gates)
