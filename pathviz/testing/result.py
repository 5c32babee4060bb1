"""Runs a scenario to its end and judges it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.score.score import Score
from pathviz.analysis.statistics.jitter import Jitter
from pathviz.formats.rules import Rules
from pathviz.sim.simulation import Refusal
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.run import Run
from pathviz.testing.breaches import Breach
from pathviz.testing.declaration import Declaration, skip_reason
from pathviz.testing.fault_watch import WatchedRun
from pathviz.testing.outcome import Outcome, OutcomeMeter
from pathviz.timeline.frames import Frame


@dataclass(frozen=True)
class Result:
    """The result of one run. `passed`, `failures`, `ticks` and `hash` are public."""

    preset: str
    seed: int
    ticks: int
    hash: str
    verdicts: list[Verdict]
    refusals: list[Refusal]
    reversals: float
    turnbacks: float
    sim_seconds: float
    breaches: list[Breach] = field(default_factory=list)
    folder: Path | None = None  # the files of an external engine's run
    trace: Path | None = None  # the trace in that folder, if it is readable
    figures: dict[str, float] = field(default_factory=dict)  # empty unless the run was measured
    score: Score | None = None  # if it was asked for
    outcome: Outcome = field(default_factory=Outcome)
    declaration: Declaration | None = None  # of an external engine, if its trace has a header
    lacks: tuple[str, ...] = ()  # the features for want of which the run was skipped
    watched: WatchedRun | None = None  # if the run was only watched for one fault; then it has no verdicts or hash

    @property
    def passed(self) -> bool:
        return not self.failures and not self.skipped

    @property
    def skipped(self) -> str:
        """The reason why the run was skipped, or "" if it was not. A skipped run neither passes nor fails."""
        return skip_reason(self.lacks)

    @property
    def failures(self) -> list[str]:
        """A message for each thing that went wrong, with its place in the scenario file."""
        broken = [f"{verdict.rule.origin}: {verdict.text}" for verdict in self.verdicts if not verdict.holds]
        return [*(breach.text for breach in self.breaches), *map(str, self.refusals), *broken]

    @property
    def failed_at(self) -> float | None:
        """The time of the first failure. A breach takes priority, because it probably caused the other failures."""
        if self.breaches:
            return self.breaches[0].time
        times = [refusal.time for refusal in self.refusals]
        return min(times + [verdict.time for verdict in self.verdicts if not verdict.holds], default=None)


def run_and_judge(run: Run, watch: Callable[[Frame], None] = lambda frame: None, rules: Rules | None = None) -> Result:
    judge, jitter = Judge(run.scenario, run.timeline, rules), Jitter()
    outcome_meter = OutcomeMeter(run.scenario, run.timeline, judge)
    with suppress(PluginError):
        for frame in run.frames():
            judge.observe(frame)
            outcome_meter.observe(frame.time)
            jitter.observe(frame)
            watch(frame)
    verdicts, breaches = judge.verdicts(), breaches_of(run)
    return Result(
        preset=run.scenario.preset,
        seed=run.scenario.seed,
        ticks=run.sim.tick,
        hash=run.hash,
        verdicts=verdicts,
        refusals=run.failed_commands,
        reversals=jitter.reversals,
        turnbacks=jitter.turnbacks,
        sim_seconds=run.stepping_seconds,
        breaches=breaches,
        outcome=outcome_meter.outcome(verdicts, breaches),
    )


def breaches_of(run: Run) -> list[Breach]:
    faults = {"exception": run.failure, "network": run.stop_reason and f"at {run.sim.time:g} s, {run.stop_reason}"}
    return [Breach(kind, run.sim.time, text) for kind, text in faults.items() if text]
