"""Grades an external engine's run: checks its trace, and judges the scenario's expectations."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import xxhash

from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.statistics.jitter import Jitter
from pathviz.errors import InputError, printable
from pathviz.formats.rules import Rules
from pathviz.formats.trace.assembly import is_header
from pathviz.formats.trace.lines import parse_line, text_lines
from pathviz.formats.trace.reader import read_trace
from pathviz.scenario.commands import GiveOrder, Move, Patrol
from pathviz.testing.breaches import Breach
from pathviz.testing.declaration import Declaration, skip_reason
from pathviz.testing.engines.features import FEATURE_NAMES
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.program import OUTPUT, TRACE, EngineRun
from pathviz.testing.engines.trace_checker import TraceChecker
from pathviz.testing.figures import FigureMeter, Measuring
from pathviz.testing.outcome import Outcome, OutcomeMeter
from pathviz.testing.result import Result
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import COLLISIONS, HARD, Timeline


class CheckedTrace:
    """The trace of an external engine's run, checked frame by frame. An unreadable trace counts as an empty one.

    If the trace's header shows that the engine lacks what the job needs, the rest is not read, and the run is skipped.
    """

    def __init__(self, job: Job, engine_run: EngineRun, rules: Rules, drops_old_frames: bool = True) -> None:
        self._engine_run, self.trace, self._read_error = engine_run, engine_run.folder / TRACE, ""
        self.declaration, logged = declaration_in(self.trace), Timeline("")
        declared = self.declaration or Declaration()
        self.lacks = declared.lacks(job.needs, len(job.units))
        try:
            if not self.trace.is_file():
                raise InputError('the engine wrote no trace to the path that its job gives as "trace"')
            logged = logged if self.lacks else read_trace(self.trace).timeline
        except InputError as error:
            self._read_error = str(error)
        if not len(logged):
            logged.append(Frame(0, unknown_rows(0)))
        if logged.agent_radius or ((mesh := logged.first.mesh) is not None and mesh.agent_radius):
            self.declaration = declared = replace(declared, is_narrowed=True)
        self.checker = TraceChecker(job, logged, declared, rules, drops_old_frames)
        self.timeline = self.checker.timeline

    @property
    def skipped(self) -> str:
        """The reason why the run is skipped, or "" if it is not. A skipped run has no frames and no breaches."""
        return skip_reason(self.lacks)

    @property
    def is_readable(self) -> bool:
        return not self._read_error

    def frames(self) -> Iterator[Frame]:
        return iter(()) if self.lacks else self.checker.frames()

    @property
    def breaches(self) -> list[Breach]:
        """The breaches found so far. A crash, a hang or an unreadable trace comes first."""
        engine_run, found = self._engine_run, self.checker.breaches.in_order()
        if self.lacks or not (text := engine_run.text or self._read_error):
            return found
        text = f"{text}. Its output is in {printable(str(engine_run.folder / OUTPUT))}"
        others = [one for one in found if one.kind != "cut_short"]
        return [Breach(engine_run.breach_kind or "bad_trace", self.timeline.end, text), *others]


def declaration_in(trace: Path) -> Declaration | None:
    """Returns what a trace's header declares, or None if it has no header that can be read.

    A `supports` that is not a list with a feature in it is ignored, since an older trace may use the key for its own.
    """
    with suppress(InputError, OSError, StopIteration):
        if trace.is_file() and is_header(header := parse_line(trace, *next(text_lines(trace)))):
            listed = header.data.get("supports")
            supports = frozenset(name for name in FEATURE_NAMES if isinstance(listed, list) and name in listed)
            collision = header.choice("collision", COLLISIONS) if "collision" in header else HARD
            return Declaration(supports or None, collision)
    return None


def _verdict_without_search_events(job: Job, verdict: Verdict) -> Verdict:
    """Marks `searches_at_most` as untested if the engine must have searched, but its trace has no searches."""
    rule = verdict.rule
    if rule.kind != "searches_at_most" or not verdict.holds or not _has_goal_behind_wall(job, rule.group):
        return verdict
    cause = 'a wall stands between the group and its goal, and the trace has no "search" event. Log each search'
    return Verdict(rule, False, None, f"this cannot be tested, because {cause}", is_tested=False)


def _has_goal_behind_wall(job: Job, group: str) -> bool:
    """True if a unit of the group is sent to a goal that it cannot reach in a straight line from its spawn point."""
    ground = job.scenario.ground
    frame = Frame(0, unknown_rows(0), ground, ground.buildings)
    for order in (command.action for command in job.script):
        if isinstance(order, GiveOrder) and order.units == group and isinstance(order.task, Move | Patrol):
            goals = [order.task.to] if isinstance(order.task, Move) else order.task.points
            for unit in (job.units[number] for number in job.ids_in(group, order.members)):
                walls = ground.walls_for(unit.spawn.type.domain, str(unit.spawn.team))
                if any(surface_of(frame).obstacle_between(unit.at, goal, walls) for goal in goals):
                    return True
    return False


def grade(job: Job, engine_run: EngineRun, rules: Rules, measuring: Measuring = Measuring.NOTHING) -> Result:
    scenario, checked_trace = job.scenario, CheckedTrace(job, engine_run, rules)
    if checked_trace.lacks:
        return _skipped(job, engine_run, checked_trace)
    rules = (checked_trace.declaration or Declaration()).applied_to(rules)
    judge, jitter, position_hash = Judge(scenario, checked_trace.timeline, rules), Jitter(), xxhash.xxh3_64()
    meter = FigureMeter(scenario, checked_trace.timeline, measuring)
    outcome_meter = OutcomeMeter(scenario, checked_trace.timeline, judge)
    for frame in checked_trace.frames():
        meter.observe(frame)
        judge.observe(frame)
        outcome_meter.observe(frame.time)
        jitter.observe(frame)
        position_hash.update(frame.positions.tobytes())
    verdicts = judge.verdicts()
    if not len(checked_trace.timeline.searches):
        verdicts = [_verdict_without_search_events(job, verdict) for verdict in verdicts]
    return Result(
        preset=scenario.preset,
        seed=scenario.seed,
        ticks=checked_trace.timeline.tick_at(checked_trace.timeline.end),
        hash=position_hash.hexdigest(),
        verdicts=verdicts,
        refusals=[],
        reversals=jitter.reversals,
        turnbacks=jitter.turnbacks,
        sim_seconds=engine_run.seconds,
        breaches=checked_trace.breaches,
        folder=engine_run.folder,
        trace=checked_trace.trace if checked_trace.is_readable else None,
        figures=meter.figures(verdicts),
        score=meter.score,
        outcome=outcome_meter.outcome(verdicts, checked_trace.breaches),
        declaration=checked_trace.declaration,
    )


def _skipped(job: Job, engine_run: EngineRun, checked_trace: CheckedTrace) -> Result:
    return Result(
        preset=job.scenario.preset,
        seed=job.scenario.seed,
        ticks=0,
        hash="",
        verdicts=[],
        refusals=[],
        reversals=0,
        turnbacks=0,
        sim_seconds=engine_run.seconds,
        folder=engine_run.folder,
        outcome=Outcome(text=f"skipped: {checked_trace.skipped}"),
        declaration=checked_trace.declaration,
        lacks=checked_trace.lacks,
    )
