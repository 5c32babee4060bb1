"""Does a run that is only watched for one fault. Its expectations are not judged, as it may stop early."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pathviz.formats.rules import Rules
from pathviz.scenario.commands import Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.run import Run
from pathviz.testing.breaches import Breach
from pathviz.testing.declaration import Declaration
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.program import EngineRun
from pathviz.testing.fault_watch import QUICK_INTERVAL, FaultWatch, WatchedRun, watch_run
from pathviz.testing.result import Result, breaches_of
from pathviz.timeline.frames import Frame


def watch_reference_engine(
    scenario: Scenario, agenda: Sequence[Intervention], rules: Rules, watch: FaultWatch
) -> Result:
    run = Run(scenario, agenda=agenda, forgets=True)
    watched = watch_run(watch, run.timeline, _frames_of(run, watch), rules)
    return _result(scenario, watched, breaches_of(run))


def watch_trace(job: Job, engine_run: EngineRun, rules: Rules, watch: FaultWatch) -> Result:
    trace = CheckedTrace(job, engine_run, rules)
    watched = watch_run(watch, trace.timeline, trace.frames(), (trace.declaration or Declaration()).applied_to(rules))
    skip = [Breach("bad_trace", 0, trace.skipped)] if trace.skipped else []
    return _result(job.scenario, watched, skip + trace.breaches)


def _frames_of(run: Run, watch: FaultWatch) -> Iterator[Frame]:
    """Yields the frames that a watch needs, with the second one of a tick at which the agenda has commands."""
    frames, seen, sim = run.timeline.frames, 0, run.sim
    first_tick, interval = sim.ticks_in(watch.start), sim.ticks_in(QUICK_INTERVAL) if watch.is_quick else 1
    with suppress(PluginError):
        while True:
            yield from frames.span(seen, len(frames))
            if run.is_over and (not run.agenda or sim.time >= run.scenario.duration):
                return
            seen = len(frames)
            for _ in range(max(first_tick - sim.tick, interval) - 1):
                run.skip_tick()
            run.advance()


def _result(scenario: Scenario, watched: WatchedRun, breaches: list[Breach]) -> Result:
    return Result(scenario.preset, scenario.seed, 0, "", [], [], 0, 0, 0, breaches, watched=watched)
