"""Grades an external engine's run: checks its trace, and judges the scenario's expectations."""

from collections.abc import Iterator

import xxhash

from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.statistics.jitter import Jitter
from pathviz.errors import InputError, printable
from pathviz.formats.rules import Rules
from pathviz.formats.trace.reader import read_trace
from pathviz.scenario.commands import GiveOrder, Move, Patrol
from pathviz.testing.breaches import Breach
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.program import OUTPUT, TRACE, EngineRun
from pathviz.testing.engines.trace_checker import TraceChecker
from pathviz.testing.figures import FigureMeter
from pathviz.testing.result import Result
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline


class CheckedTrace:
    """The trace of an external engine's run, checked frame by frame. An unreadable trace counts as an empty one."""

    def __init__(self, job: Job, engine_run: EngineRun, rules: Rules, drops_old_frames: bool = True) -> None:
        self._engine_run, self.trace, self._read_error = engine_run, engine_run.folder / TRACE, ""
        logged = Timeline("")
        try:
            if not self.trace.is_file():
                raise InputError('the engine wrote no trace to the path that its job gives as "trace"')
            logged = read_trace(self.trace).timeline
        except InputError as error:
            self._read_error = str(error)
            logged.append(Frame(0, unknown_rows(0)))
        self.checker = TraceChecker(job, logged, rules, drops_old_frames)
        self.timeline = self.checker.timeline

    @property
    def is_readable(self) -> bool:
        return not self._read_error

    def frames(self) -> Iterator[Frame]:
        return self.checker.frames()

    @property
    def breaches(self) -> list[Breach]:
        """The breaches found so far. A crash, a hang or an unreadable trace comes first."""
        engine_run, found = self._engine_run, self.checker.breaches.in_order()
        if not (text := engine_run.text or self._read_error):
            return found
        text = f"{text}. Its output is in {printable(str(engine_run.folder / OUTPUT))}"
        others = [one for one in found if one.kind != "cut_short"]
        return [Breach(engine_run.breach_kind or "bad_trace", self.timeline.end, text), *others]


def _verdict_without_search_events(job: Job, verdict: Verdict) -> Verdict:
    """Marks `searches_at_most` as untested if the engine must have searched, but its trace has no searches."""
    rule = verdict.rule
    if rule.kind != "searches_at_most" or not verdict.holds or not _has_goal_behind_wall(job, rule.group):
        return verdict
    cause = 'a wall stands between the group and its goal, and the trace has no "search" event. Log each search'
    wanted = f"{printable(rule.group)} should search at most {rule.limit:g} times each"
    text = f"{wanted}: this cannot be tested, because {cause}"
    return Verdict(rule, False, None, text, is_tested=False)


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


def grade(job: Job, engine_run: EngineRun, rules: Rules, is_measured: bool = False) -> Result:
    scenario, checked_trace = job.scenario, CheckedTrace(job, engine_run, rules)
    judge, jitter, position_hash = Judge(scenario, checked_trace.timeline, rules), Jitter(), xxhash.xxh3_64()
    meter = FigureMeter(scenario, checked_trace.timeline)
    for frame in checked_trace.frames():
        if is_measured:
            meter.observe(frame)
        judge.observe(frame)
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
        figures=meter.figures(verdicts) if is_measured else {},
    )
