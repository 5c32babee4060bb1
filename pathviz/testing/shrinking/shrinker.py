"""Shrinking a failing run: one cut after another is tried, and kept if the fault is still there."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.ground.distance_fields import Destination, DistanceFields
from pathviz.errors import InputError, printable
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules
from pathviz.scenario.commands import Build, Gather, Move, Patrol
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.sources.plugins.loading import Plugin
from pathviz.sources.plugins.versions import from_the_start, plugin_of, plugins_in
from pathviz.sources.starting import begin_run
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.reproduction import Fault, Reproduction, crowd_of, is_walled_in, members
from pathviz.testing.shrinking.scenario_parts import DraftUnit, ScenarioParts, sketch_of
from pathviz.testing.shrinking.work_budget import USUAL_BUDGET, WorkBudget
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Point, Rect

_LEEWAY = 15  # seconds by which a cut may delay the fault
_WATCHED = 60  # seconds of a finding, from its start, that a shrink looks at
_CLEARED = 10  # seconds for which a jam has not been seen
_LARGE = 128 * 128  # tiles, over which cropping comes first, since it makes each try quicker
_CROWD = 12  # units
_MARGINS = (2, 4)  # tiles round what is used
Report = Callable[[str, float], None]
Part = TypeVar("Part")


class StopShrinkingError(Exception):
    """The budget is spent, or the user will take what there is."""


class Shrunk(NamedTuple):
    scenario: Scenario
    is_finished: bool  # False if it was cut short, so that a smaller scenario may exist


def played_to_a_jam(scenario: Scenario, rules: Rules, plugin: Plugin | None) -> Recording:
    """To its end, or as far as is needed to shrink its first jam."""
    recorder = scratch_recorder(scenario)
    run = begin_run(scenario, recorder, from_the_start(plugin))
    detector = DetectorRunner(run.timeline, rules)
    for frame in run.frames():
        detector.observe(frame)
        if any(one.kind in JAMS and frame.time > one.time + _WATCHED for one in detector.findings):
            break
    recorder.flush()
    return recorder.recording


def shrink(
    recording: Recording,
    target: Finding | Expectation,
    rules: Rules,
    budget: float = USUAL_BUDGET,
    report: Report = lambda text, share: None,
    plugin: Plugin | None = None,
) -> Shrunk:
    """Returns the smallest scenario that it finds with the fault. The budget is in `work_budget`'s seconds.

    When the budget is spent, or `report` raises EnoughError, it gives the smallest so far.
    It runs with the plug-in that is given, or else with the last that the recording had.
    """
    if plugin is None and (had := plugins_in(recording.interventions[:])):
        plugin = plugin_of(had[-1])
    fault, end = fault_in(recording.timeline, recording.scenario, target, rules, EngineUnderTest(plugin))
    return shrink_sketch(sketch_of(recording, end), fault, end, budget, report, recording.timeline)


def fault_in(
    timeline: Timeline, scenario: Scenario, target: Finding | Expectation, rules: Rules, rig: EngineUnderTest
) -> tuple[Fault, float]:
    """With how long a run takes to show it."""
    if isinstance(target, Finding):
        frames = [timeline.at(time) for time in (target.time - 1, target.noticed)]
        is_penned = is_walled_in(timeline, frames, target.units[:2])
        end = min(target.end, target.time + _WATCHED)
        crowd, has_cleared = crowd_of(timeline, target, end), target.end < timeline.end - _CLEARED
        return Fault(target, None, rules, is_penned, rig, crowd=crowd, has_cleared=has_cleared), end
    is_penned = is_walled_in(timeline, [timeline.at(1), timeline.last], members(timeline, target.group))
    return Fault(None, target, rules, is_penned, rig), scenario.duration


def shrink_sketch(
    whole: ScenarioParts, fault: Fault, end: float, budget: float, report: Report, original: Timeline | None
) -> Shrunk:
    openings = _openings(whole, fault, end, original)
    first = next(
        filter(None, (fault.shown_by(sketch, seconds, WorkBudget(math.inf)) for sketch, seconds in openings)), None
    )
    if first is None:
        raise InputError(
            f"{printable(whole.base.name)}: the fault does not come back when its units are set down again"
        )
    shrinker, is_finished = _Shrinker(fault, first, WorkBudget(budget), report), False
    with suppress(StopShrinkingError):
        shrinker.run()
        is_finished = True
    return Shrunk(_finished(shrinker.best, fault, whole), is_finished)


def _openings(
    whole: ScenarioParts, fault: Fault, end: float, original: Timeline | None
) -> Iterator[tuple[ScenarioParts, float]]:
    """Sketches that may have the fault, with how long to run each.

    Units that are set down draw other random numbers, so a crowd's run soon goes its own way. The nearer to the fault
    that it starts, the less room it has to.
    """
    finding, lasts = fault.finding, end + _LEEWAY * bool(fault.finding)
    yield whole, lasts
    if finding is not None and original is not None:
        for time in dict.fromkeys((finding.time - 1, finding.noticed, end)):
            if time > 1:
                yield whole.from_original(original.at(time)), lasts - max(finding.time - 1, 0)
    for more in (1, 2):
        yield replace(whole, base=replace(whole.base, seed=whole.base.seed + more)), lasts


def _finished(best: Reproduction, fault: Fault, whole: ScenarioParts) -> Scenario:
    what = f"{best.finding.kind}: {best.finding.text}" if best.finding else f"It fails to {fault.expectation.kind}"
    what = f"It fails with a breach of the kind {fault.breach.kind}" if fault.breach else what
    about = f"{what[0].upper()}{what[1:]}. Shrunk from {whole.base.name}, which had {len(whole.actors)} units."
    expectations = () if fault.breach else (fault.expectation,)
    return replace(best.sketch.scenario, about=about, duration=math.ceil(best.seconds), expectations=expectations)


class _Shrinker:
    def __init__(self, fault: Fault, first: Reproduction, budget: WorkBudget, report: Report) -> None:
        self._fault, self.best, self._report = fault, first, report
        self._budget = budget

    @property
    def _sketch(self) -> ScenarioParts:
        return self.best.sketch

    def run(self) -> None:
        """An expectation has a place and a deadline of its own, so only a finding can be moved."""
        cuts = [self._fewer_units, self._fewer_commands]
        if self._fault.finding:
            quick = [self._nearest_units, self._later_start, self._nearer_goals, self._smaller_map]
            cuts = [*quick, self._outer_units, *cuts]
        ground, before = self._sketch.base.ground, None
        if self._fault.finding and ground.width * ground.height > _LARGE:
            self._smaller_map()
        while before is not self.best:
            before = self.best
            for cut in cuts:
                cut()
        self._rounder_places()

    def _try(self, sketch: ScenarioParts, start: float = 0) -> bool:
        if (share := self._budget.share_spent) >= 1:
            raise StopShrinkingError
        self._report(f"{len(self._sketch.actors)} units, {self.best.seconds:.0f} s", share)
        if sketch == self._sketch or not sketch.actors:
            return False
        seconds = self.best.seconds - start + (_LEEWAY if self._fault.finding else 0)
        showing = self._fault.shown_by(sketch, seconds, self._budget)
        self.best = showing or self.best
        return showing is not None

    def _drop_some(
        self, parts_of: Callable[[ScenarioParts], Sequence[Part]], keeping: Callable[[list[Part]], ScenarioParts]
    ) -> None:
        """Halves, then quarters, and so on down to one at a time."""
        size = max(len(parts_of(self._sketch)) // 2, 1)
        while size:
            start = 0
            while start < len(parts := list(parts_of(self._sketch))):
                start += 0 if self._try(keeping(parts[:start] + parts[start + size :])) else size
            size //= 2

    def _nearest_units(self) -> None:
        """Most faults need only those at their heart, so a few are tried first: of all, and of each group alike."""
        sketch, (actors, order), size = self._sketch, self._by_distance(), 1
        ranks = defaultdict[str, Iterator[int]](count)
        in_turns = sorted(order, key=lambda unit: next(ranks[actors[unit].spawn.group]))
        while size < len(actors) * 0.7 and size <= len(order):
            for chosen in dict.fromkeys(tuple(sorted(some[:size])) for some in (order, in_turns)):
                if self._try(replace(sketch, actors=tuple(actors[unit] for unit in chosen))):
                    return
            size = math.ceil(size * 1.4)

    def _by_distance(self) -> tuple[list[DraftUnit], list[int]]:
        """The actors by their ids, and those ids from the heart of the fault outwards."""
        finding = self.best.finding
        assert finding is not None
        frame = next((frame for frame in self.best.frames if frame.time >= finding.time), self.best.frames[-1])
        order = frame.units["id"][np.argsort(np.hypot(*(frame.positions - finding.at).T))].tolist()
        return [actor for group in self._sketch.groups for actor in group], [
            *dict.fromkeys([*finding.units[:2], *order])
        ]

    def _outer_units(self) -> None:
        """A fault that takes a crowd is peeled. Any cut changes its luck, so one that fails is tried less deep."""
        while (many := len(self._sketch.actors)) > _CROWD:
            sketch, (actors, order) = self._sketch, self._by_distance()
            kept = (sorted(order[:size]) for size in range(many * 6 // 10, many, 1 + many // 60))
            if not any(self._try(replace(sketch, actors=tuple(actors[unit] for unit in some))) for some in kept):
                return
            self._later_start()

    def _later_start(self) -> None:
        best = self.best
        for lead in (1, 3, 6, 12) if best.finding else ():
            frames = [frame for frame in best.frames if best.finding and 1 < frame.time <= best.finding.time - lead]
            if frames and self._try(best.sketch.from_frame(frames[-1]), frames[-1].time):
                return

    def _fewer_units(self) -> None:
        rule = self._fault.rule
        spared = rule.group if rule and rule.kind == "trips_at_least" else None  # fewer would deliver fewer

        def keeping(actors: list[DraftUnit]) -> ScenarioParts:
            return replace(self._sketch, actors=(*(a for a in self._sketch.actors if a.spawn.group == spared), *actors))

        self._drop_some(lambda sketch: [actor for actor in sketch.actors if actor.spawn.group != spared], keeping)

    def _fewer_commands(self) -> None:
        """A unit's only order stays, or a fault could shrink to a unit that was never sent anywhere."""
        self._drop_some(lambda sketch: sketch.works, lambda works: replace(self._sketch, works=tuple(works)))
        ground = self._sketch.base.ground
        self._drop_some(
            lambda sketch: list(sketch.base.ground.buildings), lambda names: self._with_buildings(ground, names)
        )
        for order in dict.fromkeys(order for actor in self._sketch.actors for order in actor.orders):
            actors = (
                replace(a, orders=tuple(o for o in a.orders if o != order) or a.orders) for a in self._sketch.actors
            )
            self._try(replace(self._sketch, actors=tuple(actors)))

    def _with_buildings(self, ground: Ground, names: list[str]) -> ScenarioParts:
        gates = {name: teams for name, teams in ground.gates.items() if name in names}
        kept = Ground(ground.terrain, {name: ground.buildings[name] for name in names}, gates)
        return replace(self._sketch, base=replace(self._sketch.base, ground=kept))

    def _nearer_goals(self) -> None:
        for beyond in (6, 12):
            if self._try(
                replace(self._sketch, actors=tuple(self._sent_nearer(a, beyond) for a in self._sketch.actors))
            ):
                return

    def _sent_nearer(self, actor: DraftUnit, beyond: int) -> DraftUnit:
        """To a tile on the way from the fault to its goal."""
        ground, kind, finding = self._sketch.base.ground, actor.spawn.type, self.best.finding
        if finding is None or len(actor.orders) != 1 or not isinstance(task := actor.orders[0][1], Move):
            return actor
        walls = ground.walls_for(kind.domain, str(actor.spawn.team))
        field, place = (
            DistanceFields().field(ground, Destination(*task.to, 0, kind.radius, walls)),
            np.array([finding.at]),
        )
        if not beyond + 2 < (distance := field.distances(place)[0]) < math.inf:
            return actor
        for _ in range(8 * beyond):
            place += field.headings(place) / 4 * (field.distances(place)[0] > distance - beyond)
        x, y = (np.floor(place[0]) + 0.5).tolist()
        return replace(actor, spawn=replace(actor.spawn, leave=None), orders=((actor.orders[0][0], Move((x, y))),))

    def _smaller_map(self) -> None:
        """To where units went and were sent, with room to spare so that the new edge pens nobody in."""
        ground = self._sketch.base.ground
        places = np.concatenate([list(self._places_named()), *(frame.positions for frame in self.best.frames)])
        for margin in _MARGINS:
            low = np.maximum(np.floor(places.min(axis=0)) - margin, 0).astype(int)
            high = np.minimum(np.ceil(places.max(axis=0)) + margin, (ground.width, ground.height)).astype(int)
            is_smaller = (high - low).prod() < ground.width * ground.height
            if not is_smaller or self._try(self._sketch.cropped(Rect(*low.tolist(), *(high - low).tolist()))):
                return

    def _places_named(self) -> Iterator[Point]:
        sketch = self._sketch
        tasks = [task for actor in sketch.actors for _, task in actor.orders]
        rects = [one.action.rect for one in sketch.works if isinstance(one.action, Build)]
        names = {name for task in tasks if isinstance(task, Gather) for name in (task.source, task.depot)}
        for x, y, width, height in rects + [
            rect for name, rect in sketch.base.ground.buildings.items() if name in names
        ]:
            yield from ((x, y), (x + width, y + height))
        yield from (actor.spawn.at[0] for actor in sketch.actors)
        for task in tasks:
            yield from task.points if isinstance(task, Patrol) else [task.to] if isinstance(task, Move) else []

    def _rounder_places(self) -> None:
        for digits in (1, 2, 3):
            places = (((round(x, digits), round(y, digits)),) for x, y in (a.spawn.at[0] for a in self._sketch.actors))
            actors = (
                replace(a, spawn=replace(a.spawn, at=at)) for a, at in zip(self._sketch.actors, places, strict=True)
            )
            if self._try(replace(self._sketch, actors=tuple(actors))):
                return
