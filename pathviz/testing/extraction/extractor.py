"""Turning a time range and an area of any run into a scenario."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, count, pairwise

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.records import NONE, Bytes
from pathviz.scenario.commands import Build, Command, Demolish, GiveOrder, Move, Paint, Spawn
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.sources.source import Source
from pathviz.testing.extraction.cutting import Cutting
from pathviz.testing.extraction.mesh_cutting import cut_from_mesh
from pathviz.testing.extraction.placing import Placer
from pathviz.testing.extraction.seen_overlap import overlap_seen
from pathviz.testing.extraction.tile_cutting import cut_from_tiles
from pathviz.testing.extraction.tracks import is_on_mesh
from pathviz.testing.extraction.unit_histories import Excerpt, Order, UnitHistory, info_at
from pathviz.timeline.allowed_overlap import SOFT_COLLISION
from pathviz.timeline.findings import JAMS, KINDS, Finding
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.ground import Domain, Ground, Point, Rect, Tile

# The excerpt that is taken for a finding. Lengths are in tiles on a map, and in the unit's diameters on a navmesh.
_SECONDS_BEFORE, _MOST_SECONDS, _AROUND_FINDING, _AROUND_UNITS = 10, 40, 12, 2
_SPARE_SECONDS = 30
_MOST_IDS = 2000  # that a scenario's `about` lists
_EXIT_RADIUS = 1.5  # tiles, or diameters for a unit that is wider than a tile
_EVERYWHERE = Rect(0, 0).widened(limits.MESH_COORDINATE)


def whole_run(source: Source) -> Excerpt:
    timeline = source.timeline
    return Excerpt(-math.inf, math.inf, _EVERYWHERE if is_on_mesh(timeline, timeline.end) else source.bounds)


def excerpt_around(timeline: Timeline, finding: Finding) -> Excerpt:
    """Returns the time range and area that hold a finding's units, starting a little before the finding."""
    start, blamed = (
        max(finding.time - _SECONDS_BEFORE, timeline.start),
        timeline.at(finding.time).unit(finding.units[0]),
    )
    radius = (timeline.roster[finding.units[0]] if blamed is None else info_at(timeline, blamed)).radius
    end = min(max(finding.end, finding.time + _SECONDS_BEFORE), finding.time + _MOST_SECONDS, timeline.end)
    if is_on_mesh(timeline, start) and radius:
        margin, reach = _AROUND_UNITS * 2 * radius, _AROUND_FINDING * 2 * radius
    else:
        margin, reach = _AROUND_UNITS, _AROUND_FINDING * max(2 * radius, 1)
    frame = timeline.at(start)
    rows = frame.rows_of(np.array(finding.units))
    places = [
        frame.positions[rows[rows >= 0]],
        np.subtract(finding.at, reach - margin),
        np.add(finding.at, reach - margin),
    ]
    if finding.kind == "unreachable" and (row := timeline.at(finding.time).unit(finding.units[0])) is not None:
        places.append(np.array([row.goal_x, row.goal_y]))  # a goal outside the area would become an exit
    low, high = np.nanmin(np.vstack(places), axis=0), np.nanmax(np.vstack(places), axis=0)
    return Excerpt(start, end, Rect(*low.tolist(), *(high - low).tolist()).widened(margin))


def extract(
    source: Source, excerpt: Excerpt, finding: Finding | None = None, units: Collection[int] = ()
) -> tuple[Scenario, list[str]]:
    """Returns the scenario, and notes on how it differs from the run.

    Of a navmesh, it keeps the floor on which these `units` go, or else those of the finding, or else all.
    """
    timeline, excerpt = source.timeline, _within_run(source.timeline, excerpt)
    if finding is not None and finding.cause == "wrong floor" and not units:
        reason = f"{finding.text}, and a scenario has only one floor, so it could not have this fault"
        raise InputError(f"{reason}. To extract the floor anyway, choose units: with --unit, or in the window")
    if is_on_mesh(timeline, excerpt.start):
        cutting = cut_from_mesh(timeline, excerpt, {*(units or (finding.units if finding else ()))})
    else:
        cutting = cut_from_tiles(timeline, excerpt)
    cut_off = timeline.roster[finding.units[0]].name if finding and finding.kind == "unreachable" else None
    builder = _ScenarioBuilder(source, excerpt.start, cutting, cut_off)
    commands = sorted([*builder.unit_commands(), *builder.ground_commands], key=lambda command: command.time)
    kinds = JAMS if finding is None or finding.kind not in KINDS or finding.kind in JAMS else (finding.kind,)
    about = f"From {source.name}, {excerpt.start:g} to {excerpt.end:g} s, {cutting.description}."
    about += f" It had the finding {finding.kind}: {finding.text}." if finding else ""
    about += _who_is_who(builder.members)
    seconds = min(math.ceil(2 * (excerpt.end - excerpt.start)) + _SPARE_SECONDS, limits.DURATION)
    rules = tuple(Expectation("no_finding", "", "", finding=kind) for kind in kinds)
    rules += tuple(Expectation("reach", group, "", goal, seconds) for group, goal in builder.goals_to_reach.items())
    scenario = Scenario(source.name, builder.ground, about, {**BUILT_IN, **builder.types}, (*commands,), rules, seconds)
    remarks = [*cutting.remarks]
    if source.recording is not None:
        tuning = source.recording.tuning_at(excerpt.start)
        params = {name: value for name, value in tuning.values.items() if value != preset_values(tuning.preset)[name]}
        scenario = replace(scenario, preset=tuning.preset, params=params, tick_rate=source.recording.scenario.tick_rate)
    elif overlap := overlap_seen(timeline, excerpt):
        scenario = replace(scenario, params={SOFT_COLLISION: overlap})
        remarks.append(f"Friends overlap in the run, so {SOFT_COLLISION} is set to {overlap} percent.")
    inferred = sum(history.is_inferred for history in cutting.histories)
    cutting.notes["have no goal in the run, and are sent to where they were last seen"] = inferred
    notes = [f"{many:,} of {cutting.unit_count:,} units {what}." for what, many in cutting.notes.items() if many]
    return scenario, [*remarks, *notes]


def _who_is_who(members: dict[str, list[str]]) -> str:
    """Returns a sentence with the run's id of each unit of the scenario, in the order of each group's places."""
    ends = accumulate(map(len, members.values()))
    listed = [
        f"{group} is {', '.join(names)}"
        for (group, names), end in zip(members.items(), ends, strict=True)
        if end <= _MOST_IDS
    ]
    return f" By the run's ids, {'; '.join(listed)}." if listed else ""


def _within_run(timeline: Timeline, excerpt: Excerpt) -> Excerpt:
    start, end, area = excerpt
    if not start <= end or start > timeline.end or end < timeline.start:
        raise InputError(f"the time should run forwards, and the run is from {timeline.start:g} to {timeline.end:g} s")
    start, end = max(start, timeline.start), min(end, timeline.end)
    if not is_on_mesh(timeline, start) and is_on_mesh(timeline, end):  # a game may log units before its mesh is baked
        start = next(frame.time for frame in timeline.between(start, end) if is_on_mesh(timeline, frame.time))
    return Excerpt(start, end, area)


class _ScenarioBuilder:
    """Converts a cutting to a scenario's terms: a start at 0 s, numbered teams, groups, and units that do not touch."""

    def __init__(self, source: Source, start: float, cutting: Cutting, cut_off: str | None) -> None:
        """`cut_off` names a unit that could not reach its goal. It gets a group of its own, which must reach it."""
        self._cut_off, self.goals_to_reach = cut_off, dict[str, Rect]()
        self._start, self._histories, self._notes = start, cutting.histories, cutting.notes
        self._known_types = dict(source.recording.tuning_at(start).types) if source.recording else {}
        self._side_numbers: dict[str, int] = {}
        self._fastest = defaultdict[str, float](float)  # by type
        for history in cutting.histories:
            self._fastest[history.info.type] = max(self._fastest[history.info.type], history.fastest)
        self.members: dict[str, list[str]] = {}  # the run's names for each group's units, unless its name says
        self.types: dict[str, UnitType] = {}
        self.ground_commands: list[Command] = []
        self._grounds: dict[float, Ground] = {}  # at each time when units appear
        self.ground = self._follow(cutting.grounds)

    def unit_commands(self) -> Iterator[Command]:
        """Yields the spawns and orders. Units that appear together and get the same orders form one group."""
        groups = defaultdict[tuple[object, ...], list[Point]](list)
        members = defaultdict[tuple[object, ...], list[str]](list)
        placers = {time: Placer(ground) for time, ground in self._grounds.items()}
        spawns: dict[tuple[object, ...], tuple[UnitHistory, Spawn]] = {}
        exits: list[Rect] = []
        for history in self._histories:
            info, kind = history.info, self._type_of(history.info)
            player, team = self._side_number(info.player), self._side_number(info.team)
            walls = self._grounds[history.time].walls_for(kind.domain, str(team))
            if (at := placers[history.time].place(history.at, kind.radius, walls)) is None:
                self._notes["are left out, since there is no room for them"] += 1
                continue
            self._notes["are moved a little, to have room"] += at != history.at
            leave = history.exit_point and self._leave_rect(history.exit_point, kind.radius, exits)
            key: tuple[object, ...] = (info.group, kind.name, player, team, history.time, *history.orders, leave)
            key += (info.name == self._cut_off,)
            spawns.setdefault(key, (history, Spawn(info.group or kind.name, kind, 0, (), None, player, team, leave)))
            groups[key].append(at)
            members[key].append(info.name)
        uses, parts = Counter[str](), Counter(spawn.group for _, spawn in spawns.values())
        for key, (history, spawn) in spawns.items():
            name, time = spawn.group, self._local_time(history.time)
            if is_named_by_id := parts[name] > 1 and len(members[key]) == 1:
                name += f" (id {history.info.name})"  # which stays true when the scenario is shrunk
            uses[name] += 1
            if uses[name] > 1:
                name += f" ({uses[name]})"
            if not is_named_by_id:
                self.members[name] = members[key]
            yield Command(replace(spawn, group=name, count=len(groups[key]), at=(*groups[key],)), time, "", time > 0)
            yield from (Command(GiveOrder(name, task), at) for at, task in self._orders(history))
            goals = [order.to for _, order in history.orders if isinstance(order, Move)]
            if history.info.name == self._cut_off and goals:
                self.goals_to_reach[name] = spawn.leave or self._on_map(goals[-1], max(spawn.type.radius, 1))

    def _follow(self, grounds: Iterable[tuple[float, Ground]]) -> Ground:
        """Returns the first ground, and makes the commands that turn it into each later one."""
        versions = ((time, self._with_numbered_gates(ground)) for time, ground in grounds)
        first = old = next(versions)[1]
        arrivals = sorted({history.time for history in self._histories}, reverse=True)
        for time, new in versions:
            while arrivals and arrivals[-1] <= time:  # units appear before the changes of the same moment
                self._grounds[arrivals.pop()] = old
            self.ground_commands += _changes(old, new, self._local_time(time))
            old = new
        self._grounds |= dict.fromkeys(arrivals, old)
        return first

    def _with_numbered_gates(self, ground: Ground) -> Ground:
        gates = {
            name: frozenset(str(self._side_number(team)) for team in sorted(teams))
            for name, teams in ground.gates.items()
        }
        return Ground(ground.terrain, ground.buildings, gates)

    def _local_time(self, time: float) -> float:
        return round(max(time - self._start, 0), 2)

    def _side_number(self, name: str) -> int:
        if name not in self._side_numbers:
            own = int(name) if name.isdecimal() and len(name) < 4 and 0 < int(name) <= limits.PLAYERS else None
            taken = self._side_numbers.values()
            free = (n for n in (own, *range(1, limits.PLAYERS)) if n is not None and n not in taken)
            self._side_numbers[name] = next(free, limits.PLAYERS)
        return self._side_numbers[name]

    def _orders(self, history: UnitHistory) -> list[tuple[float, Order]]:
        return [(self._local_time(time), order) for time, order in history.orders]

    def _leave_rect(self, exit_point: Point, radius: float, exits: list[Rect]) -> Rect:
        """Returns one of the `exits` that has the point well inside, or adds one."""
        reach = _EXIT_RADIUS * max(2 * radius, 1)
        for rect in exits:
            if math.dist(rect.centre, exit_point) < reach / 2:
                return rect
        exits.append(self._on_map(exit_point, reach))
        return exits[-1]

    def _on_map(self, centre: Point, reach: float) -> Rect:
        """Returns the whole tiles of the map that are about this near to a point."""
        low = np.maximum(np.round(np.subtract(centre, reach)), 0)
        high = np.minimum(np.round(np.add(centre, reach)), (self.ground.width, self.ground.height))
        return Rect(*low.tolist(), *(high - low).tolist())

    def _type_of(self, info: UnitInfo) -> UnitType:
        if info.type in self._known_types:
            return self.types.setdefault(info.type, self._known_types[info.type])
        speed = info.speed or self._fastest[info.type] or BUILT_IN["swordsman"].speed
        speed = min(max(round(speed, 2), limits.SLOWEST), limits.SPEED)
        radius = min(max(round(info.radius, 3), limits.SMALLEST_RADIUS), limits.RADIUS)
        kind = UnitType(info.type or "unit", radius, speed, Domain.WATER if info.domain == "water" else Domain.LAND)
        names = (kind.name if n == 1 else f"{kind.name} {n}" for n in count(1))
        named = (replace(kind, name=name) for name in names if name not in BUILT_IN)
        return next(one for one in named if self.types.setdefault(one.name, one) == one)


def _changes(old: Ground, new: Ground, time: float) -> Iterator[Command]:
    for rect, tile in _repainted(old.terrain.tiles, new.terrain.tiles):
        yield Command(Paint(rect, tile), time, "", True)
    for name, _ in sorted(old.buildings.items() - new.buildings.items()):
        yield Command(Demolish(name), time)
    for name, rect in sorted(new.buildings.items() - old.buildings.items()):
        yield Command(Build(name, rect, new.gates.get(name, frozenset())), time, "", True)


def _repainted(old: Bytes, new: Bytes) -> Iterator[tuple[Rect, Tile]]:
    """Yields each run of tiles in a row that have become the same tile."""
    paint = np.where(old != new, new.astype(np.int8), np.int8(NONE))
    for y in np.flatnonzero((old != new).any(axis=1)).tolist():
        for left, right in pairwise(np.flatnonzero(np.diff(paint[y], prepend=NONE, append=NONE)).tolist()):
            if paint[y, left] != NONE:
                yield Rect(left, y, right - left, 1), Tile(paint[y, left])
