"""A task is one run that can be done on any machine. An executor does many tasks in parallel."""

import operator
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol, TypeVar

from pathviz.formats.rules import Rules
from pathviz.scenario.commands import Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.loading import Plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.starting import begin_run
from pathviz.testing.engines.grading import grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import Engine
from pathviz.testing.executors.watched_runs import watch_reference_engine, watch_trace
from pathviz.testing.fault_watch import FaultWatch
from pathviz.testing.figures import FigureMeter, Measuring
from pathviz.testing.parameter_values import Values
from pathviz.testing.result import Result, run_and_judge

Key = TypeVar("Key")
_POLL_SECONDS = 0.5  # on Windows, Ctrl-C cannot interrupt a wait


@dataclass(frozen=True)
class RunTask:
    """A run to do. It holds the contents of its files, so a worker needs none of them."""

    scenario: Scenario
    rules: Rules
    own: Values = field(default_factory=dict)  # parameters of an external engine
    measuring: Measuring = Measuring.NOTHING
    watch: FaultWatch | None = None  # the run is only watched for this fault, and is not judged
    agenda: tuple[Intervention, ...] = ()  # commands for a watched run of the reference engine


class Executor(Protocol):
    def capacity(self) -> int:
        """Returns how many tasks should be submitted at a time."""

    def submit(self, task: RunTask) -> Future[Result]: ...

    def result_of(self, future: Future[Result], task: RunTask) -> Result: ...


def results_of(executor: Executor, tasks: Iterable[tuple[Key, RunTask]]) -> Iterator[tuple[Key, Result]]:
    """Yields each task's key and result as it finishes. Tasks are taken from the iterable only as they are needed."""
    remaining, running = iter(tasks), dict[Future[Result], tuple[Key, RunTask]]()
    while True:
        for key, task in islice(remaining, max(executor.capacity() - len(running), 0)):
            running[executor.submit(task)] = key, task
        if not running:
            return
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            key, task = running.pop(future)
            yield key, executor.result_of(future, task)


def run_on_reference_engine(task: RunTask, plugin: Plugin | None) -> Result:
    if task.watch is not None:
        agenda = [*agenda_with_plugin(plugin), *task.agenda]
        return watch_reference_engine(task.scenario, agenda, task.rules, task.watch)
    run = begin_run(task.scenario, None, agenda_with_plugin(plugin), forgets=True)
    meter = FigureMeter(task.scenario, run.timeline, task.measuring)
    result = run_and_judge(run, meter.observe, task.rules)
    return replace(result, figures=meter.figures(result.verdicts), score=meter.score)


def run_on_external_engine(task: RunTask, engine: Engine, call: Callable[..., Result] = operator.call) -> Result:
    """Plays a task, and judges its trace. `call` is given the function that does so, and may run it elsewhere."""
    job = replace(job_of(task.scenario), own=task.own)
    engine_run = engine.play(job)
    if task.watch is None:
        result = call(grade, job, engine_run, task.rules, task.measuring)
    else:
        result = call(watch_trace, job, engine_run, task.rules, task.watch)
    if task.watch is not None or not result.failures:
        engine.discard(engine_run.folder)
    return result
