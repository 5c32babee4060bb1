"""From what an engine delivered to a result."""

from collections.abc import Iterator

import xxhash

from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.ground.obstacles import obstacle_between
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
    """A delivery, read. With no trace that can be, nobody ever appears."""

    def __init__(self, job: Job, delivery: EngineRun, rules: Rules, forgets: bool = True) -> None:
        self._delivery, self.trace, self._fault = delivery, delivery.folder / TRACE, ""
        theirs = Timeline("")
        try:
            if not self.trace.is_file():
                raise InputError('the engine wrote no trace to the path that its job gives as "trace"')
            theirs = read_trace(self.trace).timeline
        except InputError as error:
            self._fault = str(error)
            theirs.append(Frame(0, unknown_rows(0)))
        self.referee = TraceChecker(job, theirs, rules, forgets)
        self.timeline = self.referee.timeline

    @property
    def is_readable(self) -> bool:
        return not self._fault

    def frames(self) -> Iterator[Frame]:
        return self.referee.frames()

    @property
    def breaches(self) -> list[Breach]:
        """Those so far. One that ended the run comes first."""
        delivery, found = self._delivery, self.referee.breaches.in_order()
        if not (text := delivery.text or self._fault):
            return found
        text = f"{text}. Its output is in {printable(str(delivery.folder / OUTPUT))}"
        others = [one for one in found if one.kind != "cut_short"]
        return [Breach(delivery.mishap or "bad_trace", self.timeline.end, text), *others]


def _without_search_events(job: Job, verdict: Verdict) -> Verdict:
    """A trace with no searches does not pass `searches_at_most` if its engine must have searched, and did not say."""
    rule = verdict.rule
    if rule.kind != "searches_at_most" or not verdict.holds or not _has_a_hidden_goal(job, rule.group):
        return verdict
    cause = 'a wall stands between the group and its goal, and the trace has no "search" event. Log each search'
    wanted = f"{printable(rule.group)} should search at most {rule.limit:g} times each"
    text = f"{wanted}: this cannot be tested, because {cause}"
    return Verdict(rule, False, None, text, is_tested=False)


def _has_a_hidden_goal(job: Job, group: str) -> bool:
    """True if one of the group is sent to a place that it cannot walk straight to from where it appears."""
    ground = job.scenario.ground
    frame = Frame(0, unknown_rows(0), ground, ground.buildings)
    for order in (command.action for command in job.script):
        if isinstance(order, GiveOrder) and order.units == group and isinstance(order.task, Move | Patrol):
            goals = [order.task.to] if isinstance(order.task, Move) else order.task.points
            for unit in (job.units[number] for number in job.ids_in(group, order.members)):
                walls = ground.walls_for(unit.spawn.type.domain, str(unit.spawn.team))
                if any(obstacle_between(frame, unit.at, goal, walls) for goal in goals):
                    return True
    return False


def grade(job: Job, delivery: EngineRun, rules: Rules, is_measured: bool = False) -> Result:
    scenario, hearing = job.scenario, CheckedTrace(job, delivery, rules)
    judge, jitter, places = Judge(scenario, hearing.timeline, rules), Jitter(), xxhash.xxh3_64()
    meter = FigureMeter(scenario, hearing.timeline)
    for frame in hearing.frames():
        if is_measured:
            meter.observe(frame)
        judge.observe(frame)
        jitter.observe(frame)
        places.update(frame.positions.tobytes())
    verdicts = judge.verdicts()
    if not len(hearing.timeline.searches):
        verdicts = [_without_search_events(job, verdict) for verdict in verdicts]
    return Result(
        preset=scenario.preset,
        seed=scenario.seed,
        ticks=hearing.timeline.tick_at(hearing.timeline.end),
        hash=places.hexdigest(),
        verdicts=verdicts,
        refusals=[],
        reversals=jitter.reversals,
        turnbacks=jitter.turnbacks,
        sim_seconds=delivery.seconds,
        breaches=hearing.breaches,
        folder=delivery.folder,
        trace=hearing.trace if hearing.is_readable else None,
        figures=meter.figures(verdicts) if is_measured else {},
    )
