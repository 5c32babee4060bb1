"""A run whose frames are gone through once, the same on any rig."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.lab.breaches import Breach
from pathviz.lab.engines.grading import Hearing
from pathviz.lab.engines.job import job_of
from pathviz.lab.rig import Rig
from pathviz.lab.trial import breaches_of
from pathviz.playback.netlab.run import begin_run
from pathviz.playback.plugins.loading import PluginError
from pathviz.playback.plugins.versions import from_the_start
from pathviz.playback.run import Run
from pathviz.sim.scenario import Scenario
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline


class Rehearsal(Protocol):
    timeline: Timeline

    def frames(self) -> Iterator[Frame]: ...
    @property
    def breaches(self) -> list[Breach]: ...


class _OurRehearsal:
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
def rehearsal_of(scenario: Scenario, rig: Rig, rules: Rules) -> Iterator[Rehearsal | None]:
    """None if its units do not fit."""
    try:
        start = job_of(scenario) if rig.engine else begin_run(scenario, None, from_the_start(rig.plugin), True)
    except InputError:
        yield None
        return
    if isinstance(start, Run):
        yield _OurRehearsal(start)
        return
    assert rig.engine is not None
    delivery = rig.engine.play(start)
    try:
        yield Hearing(start, delivery, rules)
    finally:
        rig.engine.discard(delivery.folder)
