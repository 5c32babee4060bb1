"""One run to be done anywhere, and handing out many."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol, TypeVar

from pathviz.formats.rules import Rules
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.loading import Plugin
from pathviz.sources.plugins.versions import from_the_start
from pathviz.sources.starting import begin_run
from pathviz.testing.engines.grading import grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import Engine
from pathviz.testing.figures import FigureMeter
from pathviz.testing.parameter_values import Values
from pathviz.testing.result import Result, run_and_judge

Key = TypeVar("Key")
_GLANCE = 0.5  # seconds; on Windows, Ctrl-C cannot break into a wait


@dataclass(frozen=True)
class Task:
    """All its files have been read, so whoever runs it needs none."""

    scenario: Scenario
    rules: Rules
    own: Values = field(default_factory=dict)  # another engine's parameters
    is_measured: bool = False


class Executor(Protocol):
    def room(self) -> int:
        """How many errands should be out at once."""

    def submit(self, errand: Task) -> Future[Result]: ...

    def result_of(self, future: Future[Result], errand: Task) -> Result: ...


def results_of(crew: Executor, errands: Iterable[tuple[Key, Task]]) -> Iterator[tuple[Key, Result]]:
    """Each once, as they are done. An errand is made only when there is room for it."""
    coming, out = iter(errands), dict[Future[Result], tuple[Key, Task]]()
    while True:
        for key, errand in islice(coming, max(crew.room() - len(out), 0)):
            out[crew.submit(errand)] = key, errand
        if not out:
            return
        for future in wait(out, _GLANCE, FIRST_COMPLETED).done:
            key, errand = out.pop(future)
            yield key, crew.result_of(future, errand)


def on_our_engine(errand: Task, plugin: Plugin | None) -> Result:
    run = begin_run(errand.scenario, None, from_the_start(plugin), forgets=True)
    if not errand.is_measured:
        return run_and_judge(run, rules=errand.rules)
    meter = FigureMeter(errand.scenario, run.timeline)
    result = run_and_judge(run, meter.observe, errand.rules)
    return replace(result, figures=meter.figures(result.verdicts))


def on_their_engine(errand: Task, engine: Engine, judge: Callable[..., Result] = grade) -> Result:
    job = replace(job_of(errand.scenario), own=errand.own)
    delivery = engine.play(job)
    result = judge(job, delivery, errand.rules, errand.is_measured)
    if result.passed:
        engine.discard(delivery.folder)
    return result
