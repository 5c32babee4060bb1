"""One run to be done anywhere, and handing out many."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol, TypeVar

from pathviz.formats.rules import Rules
from pathviz.lab.engines.grading import grade
from pathviz.lab.engines.job import job_of
from pathviz.lab.engines.program import Engine
from pathviz.lab.figures import Meter
from pathviz.lab.trial import Result, try_out
from pathviz.lab.values import Values
from pathviz.playback.netlab.run import begin_run
from pathviz.playback.plugins.loading import Plugin
from pathviz.playback.plugins.versions import from_the_start
from pathviz.sim.scenario import Scenario

Key = TypeVar("Key")
_GLANCE = 0.5  # seconds; on Windows, Ctrl-C cannot break into a wait


@dataclass(frozen=True)
class Errand:
    """All its files have been read, so whoever runs it needs none."""

    scenario: Scenario
    rules: Rules
    own: Values = field(default_factory=dict)  # another engine's parameters
    is_measured: bool = False


class Crew(Protocol):
    def room(self) -> int:
        """How many errands should be out at once."""

    def submit(self, errand: Errand) -> Future[Result]: ...

    def result_of(self, future: Future[Result], errand: Errand) -> Result: ...


def results_of(crew: Crew, errands: Iterable[tuple[Key, Errand]]) -> Iterator[tuple[Key, Result]]:
    """Each once, as they are done. An errand is made only when there is room for it."""
    coming, out = iter(errands), dict[Future[Result], tuple[Key, Errand]]()
    while True:
        for key, errand in islice(coming, max(crew.room() - len(out), 0)):
            out[crew.submit(errand)] = key, errand
        if not out:
            return
        for future in wait(out, _GLANCE, FIRST_COMPLETED).done:
            key, errand = out.pop(future)
            yield key, crew.result_of(future, errand)


def on_our_engine(errand: Errand, plugin: Plugin | None) -> Result:
    run = begin_run(errand.scenario, None, from_the_start(plugin), forgets=True)
    if not errand.is_measured:
        return try_out(run, rules=errand.rules)
    meter = Meter(errand.scenario, run.timeline)
    result = try_out(run, meter.observe, errand.rules)
    return replace(result, figures=meter.figures(result.verdicts))


def on_their_engine(errand: Errand, engine: Engine, judge: Callable[..., Result] = grade) -> Result:
    job = replace(job_of(errand.scenario), own=errand.own)
    delivery = engine.play(job)
    result = judge(job, delivery, errand.rules, errand.is_measured)
    if result.passed:
        engine.discard(delivery.folder)
    return result
