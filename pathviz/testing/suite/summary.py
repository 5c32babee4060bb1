"""A suite's results as plain data, which `--json` prints, a baseline stores and the reports show."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Annotated, Any

from msgspec import Meta, Struct, field, to_builtins

from pathviz.testing.declaration import Declaration
from pathviz.testing.outcome import RESOLVED, STATES
from pathviz.testing.result import Result
from pathviz.testing.suite.runner import Case

VERSION = 1
_NAMES = {
    "travel_at_most": "travel",
    "searches_at_most": "searches",
    "trips_at_least": "trips",
    "avoid": "strays",
    "late_at_most": "late",
}
_MOST_GROUPS = 5  # with more groups, only the worst group's figure is kept
_MOST_SEEDS = 10**9


class FigureSpread(Struct):
    """The spread of a figure over all seeds. None means that the measured event never happened."""

    best: float | None
    median: float | None
    worst: float | None


class FailedSeed(Struct, omit_defaults=True):
    seed: int
    time: float | None
    reasons: list[str]
    command: str
    folder: str = ""  # the files of an external engine's run
    outcome: str = ""  # as a phrase, such as "jammed: 12 of 40 never arrived"
    expectations: list[dict[str, Any]] = field(default_factory=list)  # those that do not hold, with their units


class CaseScore(Struct):
    """The part of a case's summary that is compared with a baseline."""

    name: str
    preset: str
    seeds: Annotated[int, Meta(ge=1, le=_MOST_SEEDS)]
    seeds_passed: Annotated[int, Meta(ge=0, le=_MOST_SEEDS)]
    figures: dict[str, FigureSpread]

    @property
    def seeds_text(self) -> str:
        return f"{self.seeds_passed} of {self.seeds} seeds passed"


class CaseOutcome(Struct):
    """The outcome of a case over all its seeds."""

    state: str  # that of the worst seed
    text: str
    seeds_resolved: int
    seconds: float | None  # the median time of the seeds that resolved
    breaches: list[str]  # the kinds that any seed has


class SkippedCase(Struct):
    name: str
    preset: str
    lacks: list[str]
    reason: str


class CaseSummary(CaseScore):
    outcome: CaseOutcome
    reversals: float
    turnbacks: float
    failures: list[FailedSeed]


class Regression(Struct):
    name: str
    preset: str
    text: str


class SummaryVersion(Struct):
    pathviz_torture: int


class SuiteSummary(SummaryVersion, kw_only=True, omit_defaults=True):
    engine: str = ""
    plugin: str = ""
    collision: list[str] = field(default_factory=list)  # each way in which an external engine said that it collides
    narrowed: bool = False
    passed: bool
    scenarios: list[CaseSummary]
    skipped: list[SkippedCase]
    regressions: list[Regression] | None  # None without a baseline

    @property
    def declarations(self) -> list[Declaration]:
        return [Declaration(None, collision, self.narrowed) for collision in self.collision]

    def as_json(self, indent: int | None = None) -> str:
        return json.dumps(to_builtins(self, enc_hook=float), indent=indent)  # the hook is for numpy's floats


def more_is_better(figure: str) -> bool:
    return figure.rpartition(".")[2].startswith("trips")


def summarise(cases: Sequence[Case]) -> SuiteSummary:
    engine, plugin = cases[0].under_test.engine, cases[0].under_test.plugin
    played = [case for case in cases if not case.is_skipped]
    declarations = {result.declaration for case in cases for result in case.results if result.declaration}
    return SuiteSummary(
        VERSION,
        engine=engine.command if engine else "",
        plugin=str(plugin.path) if plugin else "",
        collision=sorted({one.collision for one in declarations}),
        narrowed=any(one.is_narrowed for one in declarations),
        passed=bool(played) and not any(case.failed for case in played),
        scenarios=[_summarise_case(case) for case in played],
        skipped=[
            SkippedCase(case.name, case.preset, list(case.results[0].lacks), case.results[0].skipped)
            for case in cases
            if case.is_skipped
        ],
        regressions=None,
    )


def _summarise_case(case: Case) -> CaseSummary:
    runs = [_figures(result) for result in case.results if result.verdicts] or [{}]
    return CaseSummary(
        case.name,
        case.preset,
        seeds=len(case.results),
        seeds_passed=len(case.results) - len(case.failed),
        figures={name: _spread(name, [run[name] for run in runs]) for name in runs[0]},
        outcome=_outcome_of(case.results),
        reversals=max(result.reversals for result in case.results),
        turnbacks=max(result.turnbacks for result in case.results),
        failures=[_failed_seed(case, run) for run in case.failed],
    )


def _failed_seed(case: Case, run: Result) -> FailedSeed:
    command, folder = case.command_for(run), str(run.folder or "")
    broken = [verdict.as_json() for verdict in run.verdicts if not verdict.holds]
    return FailedSeed(run.seed, run.failed_at, run.failures, command, folder, run.outcome.text, broken)


def _outcome_of(results: Sequence[Result]) -> CaseOutcome:
    outcomes = [result.outcome for result in results]
    worst = max(outcomes, key=lambda one: (("", *STATES).index(one.state), one.missing))
    states, times = [one.state for one in outcomes], [one.seconds for one in outcomes if one.seconds is not None]
    seconds, text = round(median(times), 3) if times else None, worst.text
    if worst.state == RESOLVED and seconds is not None:
        text = f"{RESOLVED} in {round(seconds, 1):g} s"
    elif (alike := states.count(worst.state)) < len(states):
        text += f" ({alike} of {len(states)} seeds)"
    kinds = sorted({breach.kind for result in results for breach in result.breaches})
    return CaseOutcome(worst.state, text, states.count(RESOLVED), seconds, kinds)


def _figures(result: Result) -> dict[str, float]:
    """Returns a run's figures by name, infinite where something never happened.

    Of two with one name, the worse counts.
    """
    checked = result.verdicts
    is_crowded = len({verdict.rule.group for verdict in checked}) > _MOST_GROUPS
    found = defaultdict(list)
    for verdict in checked:
        rule = verdict.rule
        whose = "all" if is_crowded or not rule.group else rule.group
        since = f"_from_{int(rule.since)}" if rule.since else ""
        name = f"{whose}.{rule.finding or _NAMES.get(rule.kind, rule.kind)}{since}"
        found[name].append((0 if more_is_better(name) else math.inf) if verdict.figure is None else verdict.figure)
    return {name: (min if more_is_better(name) else max)(values) for name, values in found.items()}


def _spread(name: str, values: list[float]) -> FigureSpread:
    ordered = sorted(values, reverse=more_is_better(name))
    spread = ordered[0], median(ordered), ordered[-1]
    return FigureSpread(*(round(value, 3) if math.isfinite(value) else None for value in spread))
