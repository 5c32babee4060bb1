"""Shrinks a failing run. Each cut removes or simplifies something, and is kept if the fault still happens."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.ground.surface import Destination
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.errors import InputError, counted, printable
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules
from pathviz.scenario.commands import Build, Gather, Move, Patrol
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.sources.plugins.loading import Plugin
from pathviz.sources.plugins.versions import agenda_with_plugin, plugin_of, plugins_in
from pathviz.sources.starting import begin_run
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import EngineClosedError
from pathviz.testing.shrinking.reproduction import Fault, Reproduction, is_walled_in, stuck_positions, units_in_group
from pathviz.testing.shrinking.scenario_parts import DraftUnit, ScenarioParts, parts_of_recording
from pathviz.testing.shrinking.trials import SAMPLE_RUNS, Trials
from pathviz.testing.shrinking.work_budget import DEFAULT_BUDGET, REPEATED_BUDGET, WorkBudget
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Point, Rect

_ALLOWED_DELAY = 15  # seconds by which a cut may delay the fault
_WATCHED_SECONDS = 60  # how much of a finding is looked at, from its start
_CLEARED_SECONDS = 10  # a jam that has not been seen for this long has cleared
_LARGE_MAP = 128 * 128  # tiles; a larger map is cropped first, which makes every later try quicker
_CONFIRMATIONS = 3  # further runs of the result, on an external engine that has seemed deterministic
_CROWD = 12  # units
_MARGINS = (2, 4)  # tiles left around the area in use
ProgressCallback = Callable[[str, float], None]
Part = TypeVar("Part")


class StopShrinkingError(Exception):
    """Ends shrinking early: the budget is spent, or the user accepts the result so far."""


class Shrunk(NamedTuple):
    scenario: Scenario
    is_finished: bool  # False if it was cut short, so that a smaller scenario may exist
    failures: int | None = None  # how many of SAMPLE_RUNS runs had the fault, if the engine is not deterministic


def record_until_jam(scenario: Scenario, rules: Rules, plugin: Plugin | None) -> Recording:
    """Records the scenario to its end, or only as far as shrinking its first jam needs."""
    recorder = scratch_recorder(scenario)
    run = begin_run(scenario, recorder, agenda_with_plugin(plugin))
    detector = DetectorRunner(run.timeline, rules)
    for frame in run.frames():
        detector.observe(frame)
        if any(one.kind in JAMS and frame.time > one.time + _WATCHED_SECONDS for one in detector.findings):
            break
    recorder.flush()
    return recorder.recording


def shrink(
    recording: Recording,
    target: Finding | Expectation,
    rules: Rules,
    budget: float | None = None,
    report: ProgressCallback = lambda text, share: None,
    plugin: Plugin | None = None,
) -> Shrunk:
    """Returns the smallest scenario that it finds with the fault.

    The budget is in the seconds of `work_budget`. When it is spent, or `report` raises StopShrinkingError, the smallest
    so far is returned. Without a `plugin`, the last one that the recording used is run.
    """
    if plugin is None and (had := plugins_in(recording.interventions[:])):
        plugin = plugin_of(had[-1])
    fault, end = fault_in(recording.timeline, recording.scenario, target, rules, EngineUnderTest(plugin))
    return shrink_parts(parts_of_recording(recording, end), fault, end, budget, report, recording.timeline)


def fault_in(
    timeline: Timeline, scenario: Scenario, target: Finding | Expectation, rules: Rules, under_test: EngineUnderTest
) -> tuple[Fault, float]:
    """Returns the target as a fault, and how many seconds a run needs to show it."""
    if isinstance(target, Finding):
        frames = [timeline.at(time) for time in (target.time - 1, target.noticed)]
        walled_in = is_walled_in(timeline, frames, target.units[:2])
        end = min(target.end, target.time + _WATCHED_SECONDS)
        stuck, has_cleared = stuck_positions(timeline, target, end), target.end < timeline.end - _CLEARED_SECONDS
        return Fault(target, None, rules, walled_in, under_test, jam_positions=stuck, has_cleared=has_cleared), end
    walled_in = is_walled_in(timeline, [timeline.at(1), timeline.last], units_in_group(timeline, target.group))
    return Fault(None, target, rules, walled_in, under_test), scenario.duration


def shrink_parts(
    whole: ScenarioParts,
    fault: Fault,
    end: float,
    budget: float | None,
    report: ProgressCallback,
    original: Timeline | None,
    is_deterministic: bool = True,
) -> Shrunk:
    trials = Trials(fault, is_deterministic)
    samples = (trials.sample(parts, seconds) for parts, seconds in _starting_candidates(whole, fault, end, original))
    if not (hits := next(filter(None, samples), None)):
        cause = "the fault does not come back when its units are set down again"
        raise InputError(f"{printable(whole.base.name)}: {cause}")
    work_budget = WorkBudget(budget or (DEFAULT_BUDGET if is_deterministic else REPEATED_BUDGET))
    shrinker, is_finished = _Shrinker(fault, trials, hits[0], work_budget, report), False
    with suppress(StopShrinkingError, EngineClosedError):
        shrinker.run()
        if trials.is_deterministic and fault.under_test.engine and not _always_fails(shrinker.best, trials):
            trials.is_deterministic, work_budget.seconds = False, budget or REPEATED_BUDGET
            trials.sample(shrinker.best.parts, _spare_duration(shrinker.best))
            shrinker.run()  # some of the cuts were refused by chance
        is_finished = True
    small = _final_scenario(shrinker.best, fault, whole)
    if trials.is_deterministic:
        return Shrunk(small, is_finished)
    small = replace(
        small, about=f"{small.about} The engine is not deterministic.", duration=_spare_duration(shrinker.best)
    )
    with suppress(EngineClosedError):
        failures = len(trials.sample(shrinker.best.parts, small.duration))
        about = f"{small.about} It had the fault in {failures} of {SAMPLE_RUNS} runs."
        return Shrunk(replace(small, about=about), is_finished, failures)
    return Shrunk(small, False)


def _always_fails(best: Reproduction, trials: Trials) -> bool:
    return all(trials.sample(best.parts, best.duration) for _ in range(_CONFIRMATIONS))


def _spare_duration(best: Reproduction) -> int:
    """Returns a duration that leaves time for a finding to come later than it did in this run."""
    return math.ceil(best.seconds + (_ALLOWED_DELAY if best.finding else 0))


def _starting_candidates(
    whole: ScenarioParts, fault: Fault, end: float, original: Timeline | None
) -> Iterator[tuple[ScenarioParts, float]]:
    """Yields versions of the scenario that may have the fault, each with how long to run it.

    Respawned units draw different random numbers, so a crowd soon behaves differently from the original. A start nearer
    to the fault leaves less time for that.
    """
    finding = fault.finding
    duration = end + _ALLOWED_DELAY if finding else end
    yield whole, duration
    if finding is not None and original is not None:
        for time in dict.fromkeys((finding.time - 1, finding.noticed, end)):
            if time > 1:
                yield whole.from_original(original.at(time)), duration - max(finding.time - 1, 0)
    for more in (1, 2):
        yield replace(whole, base=replace(whole.base, seed=whole.base.seed + more)), duration


def _final_scenario(best: Reproduction, fault: Fault, whole: ScenarioParts) -> Scenario:
    what = (
        f"{best.finding.kind}: {best.finding.text}"
        if best.finding
        else f"It fails the expectation {fault.expectation.kind}"
    )
    what = f"It fails with a breach of the kind {fault.breach.kind}" if fault.breach else what
    about = (
        f"{what[0].upper()}{what[1:]}. Shrunk from {whole.base.name}, which had {counted(len(whole.units), 'unit')}."
    )
    expectations = () if fault.breach else (fault.expectation,)
    return replace(best.parts.scenario, about=about, duration=math.ceil(best.seconds), expectations=expectations)


class _Shrinker:
    def __init__(
        self, fault: Fault, trials: Trials, first: Reproduction, budget: WorkBudget, report: ProgressCallback
    ) -> None:
        self._fault, self._trials, self.best = fault, trials, first
        self._budget, self._report = budget, report

    @property
    def _parts(self) -> ScenarioParts:
        return self.best.parts

    def run(self) -> None:
        """Applies the cuts until none helps. An expectation fixes a place and a deadline, so it allows fewer cuts."""
        cuts = [self._fewer_units, self._fewer_commands]
        if self._fault.finding:
            quick = [self._nearest_units, self._later_start, self._nearer_goals, self._smaller_map]
            cuts = [*quick, self._outer_units, *cuts]
        ground, before = self._parts.base.ground, None
        if self._fault.finding and ground.width * ground.height > _LARGE_MAP:
            self._smaller_map()
        while before is not self.best:
            before = self.best
            for cut in cuts:
                cut()
        self._round_positions()

    def _try(self, parts: ScenarioParts, start: float = 0) -> bool:
        if (share := self._budget.share_spent) >= 1:
            raise StopShrinkingError
        self._report(f"{counted(len(self._parts.units), 'unit')}, {self.best.seconds:.0f} s", share)
        if parts == self._parts or not parts.units:
            return False
        seconds = self.best.seconds - start + (_ALLOWED_DELAY if self._fault.finding else 0)
        reproduction = self._trials.reproduce(parts, seconds, self._budget)
        self.best = reproduction or self.best
        return reproduction is not None

    def _drop_some(
        self, items_of: Callable[[ScenarioParts], Sequence[Part]], keeping: Callable[[list[Part]], ScenarioParts]
    ) -> None:
        """Tries to drop each half of the items, then each quarter, and so on down to single items."""
        size = max(len(items_of(self._parts)) // 2, 1)
        while size:
            start = 0
            while start < len(items := list(items_of(self._parts))):
                if not self._try(keeping(items[:start] + items[start + size :])):
                    start += size
            size //= 2

    def _nearest_units(self) -> None:
        """Tries to keep only the few units nearest the fault: first overall, then equally from each group."""
        parts, (units, order), size = self._parts, self._by_distance(), 1
        ranks = defaultdict[str, Iterator[int]](count)
        in_turns = sorted(order, key=lambda unit: next(ranks[units[unit].spawn.group]))
        while size < len(units) * 0.7 and size <= len(order):
            for chosen in dict.fromkeys(tuple(sorted(some[:size])) for some in (order, in_turns)):
                if self._try(replace(parts, units=tuple(units[unit] for unit in chosen))):
                    return
            size = math.ceil(size * 1.4)

    def _by_distance(self) -> tuple[list[DraftUnit], list[int]]:
        """Returns the units in order of id, and their ids in order of distance from the fault."""
        finding = self.best.finding
        assert finding is not None
        frame = next((frame for frame in self.best.frames if frame.time >= finding.time), self.best.frames[-1])
        order = frame.units["id"][np.argsort(np.hypot(*(frame.positions - finding.at).T))].tolist()
        by_id = [unit for group in self._parts.groups for unit in group]
        return by_id, [*dict.fromkeys([*finding.units[:2], *order])]

    def _outer_units(self) -> None:
        """Removes the outer units of a crowd. Any cut changes the crowd's luck, so smaller cuts are tried too."""
        while (total := len(self._parts.units)) > _CROWD:
            parts, (units, order) = self._parts, self._by_distance()
            kept = (sorted(order[:size]) for size in range(total * 6 // 10, total, 1 + total // 60))
            if not any(self._try(replace(parts, units=tuple(units[unit] for unit in some))) for some in kept):
                return
            self._later_start()

    def _later_start(self) -> None:
        best = self.best
        for lead in (1, 3, 6, 12) if best.finding else ():
            frames = [frame for frame in best.frames if best.finding and 1 < frame.time <= best.finding.time - lead]
            if frames and self._try(best.parts.from_frame(frames[-1]), frames[-1].time):
                return

    def _fewer_units(self) -> None:
        """Drops units, except where that alone would fail: fewer make fewer trips, and are harder to catch."""
        rule = self._fault.rule
        kept_group = rule and (rule.group if rule.kind == "trips_at_least" else rule.target)

        def keeping(units: list[DraftUnit]) -> ScenarioParts:
            return replace(self._parts, units=(*(a for a in self._parts.units if a.spawn.group == kept_group), *units))

        self._drop_some(lambda parts: [unit for unit in parts.units if unit.spawn.group != kept_group], keeping)

    def _fewer_commands(self) -> None:
        """Drops ground commands, buildings and orders.

        A unit keeps its last order, or it could fail just by never being sent anywhere. For the same reason, the
        chasers of `catch` and their targets keep all their orders.
        """
        self._drop_some(lambda p: p.ground_commands, lambda kept: replace(self._parts, ground_commands=tuple(kept)))
        ground = self._parts.base.ground
        self._drop_some(lambda p: list(p.base.ground.buildings), lambda kept: self._with_buildings(ground, kept))
        rule = self._fault.rule
        in_chase = (rule.group, rule.target) if rule and rule.kind == "catch" else ()
        needed = {order for unit in self._parts.units if unit.spawn.group in in_chase for order in unit.orders}
        for order in dict.fromkeys(o for unit in self._parts.units for o in unit.orders if o not in needed):
            units = (replace(a, orders=tuple(o for o in a.orders if o != order) or a.orders) for a in self._parts.units)
            self._try(replace(self._parts, units=tuple(units)))

    def _with_buildings(self, ground: Ground, names: list[str]) -> ScenarioParts:
        gates = {name: teams for name, teams in ground.gates.items() if name in names}
        kept = Ground(ground.terrain, {name: ground.buildings[name] for name in names}, gates)
        return replace(self._parts, base=replace(self._parts.base, ground=kept))

    def _nearer_goals(self) -> None:
        for beyond in (6, 12):
            if self._try(replace(self._parts, units=tuple(self._sent_nearer(a, beyond) for a in self._parts.units))):
                return

    def _sent_nearer(self, unit: DraftUnit, beyond: int) -> DraftUnit:
        """Returns the unit with its goal moved to `beyond` tiles past the fault, along the path to the old goal."""
        ground, kind, finding = self._parts.base.ground, unit.spawn.type, self.best.finding
        if finding is None or len(unit.orders) != 1 or not isinstance(task := unit.orders[0][1], Move):
            return unit
        walls = ground.walls_for(kind.domain, str(unit.spawn.team))
        field = DistanceFields().field(TileSurface(ground), Destination(*task.to, 0, kind.radius, walls))
        place = np.array([finding.at])
        if not beyond + 2 < (distance := field.distances(place)[0]) < math.inf:
            return unit
        for _ in range(8 * beyond):
            if field.distances(place)[0] > distance - beyond:
                place += field.headings(place) / 4
        x, y = (np.floor(place[0]) + 0.5).tolist()
        return replace(unit, spawn=replace(unit.spawn, leave=None), orders=((unit.orders[0][0], Move((x, y))),))

    def _smaller_map(self) -> None:
        """Crops the map to where units went or were sent, with a margin so that the new edge traps nobody."""
        ground = self._parts.base.ground
        places = np.concatenate([list(self._points_in_use()), *(frame.positions for frame in self.best.frames)])
        for margin in _MARGINS:
            low = np.maximum(np.floor(places.min(axis=0)) - margin, 0).astype(int)
            high = np.minimum(np.ceil(places.max(axis=0)) + margin, (ground.width, ground.height)).astype(int)
            is_smaller = (high - low).prod() < ground.width * ground.height
            if not is_smaller or self._try(self._parts.cropped(Rect(*low.tolist(), *(high - low).tolist()))):
                return

    def _points_in_use(self) -> Iterator[Point]:
        parts = self._parts
        tasks = [task for unit in parts.units for _, task in unit.orders]
        rects = [one.action.rect for one in parts.ground_commands if isinstance(one.action, Build)]
        names = {name for task in tasks if isinstance(task, Gather) for name in (task.source, task.depot)}
        rects += [rect for name, rect in parts.base.ground.buildings.items() if name in names]
        for x, y, width, height in rects:
            yield from ((x, y), (x + width, y + height))
        yield from (unit.spawn.at[0] for unit in parts.units)
        for task in tasks:
            yield from task.points if isinstance(task, Patrol) else [task.to] if isinstance(task, Move) else []

    def _round_positions(self) -> None:
        for digits in (1, 2, 3):
            places = (((round(x, digits), round(y, digits)),) for x, y in (a.spawn.at[0] for a in self._parts.units))
            units = (replace(a, spawn=replace(a.spawn, at=at)) for a, at in zip(self._parts.units, places, strict=True))
            if self._try(replace(self._parts, units=tuple(units))):
                return
