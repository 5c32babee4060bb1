"""A run whose frames are read once, with one interface for the reference engine and external engines."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.run import Run
from pathviz.sources.starting import begin_run
from pathviz.testing.breaches import Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import job_of
from pathviz.testing.result import breaches_of
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline


class TrialRun(Protocol):
    timeline: Timeline

    def frames(self) -> Iterator[Frame]: ...
    @property
    def breaches(self) -> list[Breach]: ...


class _ReferenceTrialRun:
    def __init__(self, run: Run) -> None:
        self._run, self.timeline = run, run.timeline

    def frames(self) -> Iterator[Frame]:
        with suppress(PluginError):
            for frame in self._run.frames():
                yield frame
                if self._run.sim.refusals:
                    return

    @property
    def breaches(self) -> list[Breach]:
        return [Breach("refusal", one.time, str(one)) for one in self._run.sim.refusals] + breaches_of(self._run)


@contextmanager
def trial_run_of(scenario: Scenario, under_test: EngineUnderTest, rules: Rules) -> Iterator[TrialRun | None]:
    """Starts a run of the scenario. Yields None if its units do not fit on the map."""
    try:
        plugins = agenda_with_plugin(under_test.plugin)
        start = job_of(scenario) if under_test.engine else begin_run(scenario, None, plugins, True)
    except InputError:
        yield None
        return
    if isinstance(start, Run):
        yield _ReferenceTrialRun(start)
        return
    assert under_test.engine is not None
    engine_run = under_test.engine.play(start)
    try:
        yield CheckedTrace(start, engine_run, rules)
    finally:
        under_test.engine.discard(engine_run.folder)
