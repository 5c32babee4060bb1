"""A run with a fault, in the form in which it can be played again with a change and on other seeds."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.reports.findings import find_faults
from pathviz.scenario.commands import Command, GiveOrder, Intervention, SetParameters
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.plugins.versions import without_plugins
from pathviz.sources.rewinding import without_overrides
from pathviz.testing.executors.tasks import RunTask
from pathviz.testing.fault_watch import FaultWatch
from pathviz.testing.parameter_values import Values, external_values, reference_values
from pathviz.testing.shrinking.original_run import FailingRun, OriginalRun
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS, JAMS, Finding
from pathviz.timeline.frames import EventKind
from pathviz.timeline.timeline import Timeline

# Seconds before the finding. Too short and the units are already committed; too long and more is analysed.
_LEAST_LEAD, _MOST_LEAD = 10, 60
# Seconds after the finding was noticed. Too short and later effects are missed; too long and the answer is slow.
_SCORED_SECONDS, _WATCHED_SECONDS = 40, 180
# Seconds. Too short and seeds do not differ; too long and units no longer meet as they did.
_MOST_ORDER_DELAY = 0.5
_STOPPAGES = frozenset({*JAMS, "gave_up", "oscillation", "repath_storm", "unreachable"})
_SLOWNESS = frozenset({*BAD_MOVEMENT_KINDS, "detour"})
_ORIGIN = "cure"


@dataclass(frozen=True)
class FaultyCase:
    scenario: Scenario
    agenda: tuple[Intervention, ...]  # the commands that the user gave during the run
    rules: Rules
    finding: Finding
    known_kinds: frozenset[str]  # of all the run's findings
    values: Mapping[str, float]  # of the reference engine's parameters, when the finding began
    watch: FaultWatch  # its start is the time that the search goes back to
    scored_until: float

    def seed_of(self, round: int) -> int:
        return (self.scenario.seed + round) % (limits.SEED + 1)

    def task(self, change: Values, round: int = 0) -> RunTask:
        """Returns the run with a change.

        On the run's own seed the change comes at the time that the search goes back to. Other seeds share no past with
        that run, so they have the change from the start, as `--set` would give it.
        """
        values, agenda = reference_values(change), self.agenda
        action, scenario = SetParameters(tuple(values.items())), replace(self.scenario, seed=self.seed_of(round))
        if round:
            scenario = _with_delayed_orders(scenario)
        if round or not self.watch.start:
            scenario = replace(scenario, params={**scenario.params, **values})
            agenda = tuple(without_overrides(agenda, [action]))
        elif values:
            tick = math.floor(self.watch.start * scenario.tick_rate)
            later = without_overrides((one for one in agenda if one.tick > tick), [action])
            given = Intervention(tick, (Command(action, origin=_ORIGIN),))
            agenda = (*(one for one in agenda if one.tick <= tick), given, *later)
        return RunTask(scenario, self.rules, external_values(change), agenda=agenda)


def case_of(run: OriginalRun, finding: Finding, findings: Sequence[Finding], rules: Rules) -> FaultyCase:
    """Returns the case for one of a run's findings. A run with no recording is of another engine."""
    assert run.timeline is not None
    scenario, timeline = replace(run.scenario, network=None), run.timeline
    agenda = tuple(without_plugins(run.recording.interventions[:])) if run.recording else ()
    earlier = [one for one in agenda if one.tick <= timeline.tick_at(finding.time)]
    tuning = Tuning.of(scenario).after(*(command.action for one in earlier for command in one.commands))
    # The runs may outlast the scenario, so that a fault is not cured by coming just after its end.
    scored_until = math.ceil(finding.noticed + _SCORED_SECONDS)
    end = max(scored_until, min(max(scenario.duration, timeline.end), finding.noticed + _WATCHED_SECONDS))
    times = [*(one.time for one in scenario.commands), *(one.tick / scenario.tick_rate for one in agenda)]
    start = _time_before(timeline, finding) if run.recording else 0
    kinds, last_command = _kinds_that_count(finding, findings), max((time for time in times if time <= end), default=0)
    watch = FaultWatch(kinds, frozenset(finding.units), finding.at, start, end, last_command)
    known_kinds = frozenset(one.kind for one in findings)
    return FaultyCase(scenario, agenda, rules, finding, known_kinds, tuning.values, watch, scored_until)


def case_of_failing_run(failing: FailingRun, rules: Rules) -> FaultyCase:
    run, target = failing
    if not isinstance(target, Finding) or run.timeline is None:
        raise InputError("when that part of the trace is played again it goes wrong, but not with the same finding")
    return case_of(run, target, find_faults(run.timeline, rules)[0], rules)


def _time_before(timeline: Timeline, finding: Finding) -> float:
    """Returns a whole second before the units at fault got their orders. By then no route was chosen."""
    earliest = finding.time - _MOST_LEAD
    ordered_at = dict.fromkeys(finding.culprits, earliest)
    for frame in timeline.between(earliest, finding.time):
        ordered = frame.events["unit"][frame.events["kind"] == EventKind.ORDER]
        ordered_at |= dict.fromkeys(np.intersect1d(ordered, finding.culprits).tolist(), frame.time)
    return max(math.floor(min(finding.time - _LEAST_LEAD, *(time - 1 for time in ordered_at.values()))), 0)


def _kinds_that_count(finding: Finding, findings: Sequence[Finding]) -> frozenset[str]:
    """Returns the kinds of finding that are the same fault under another name, or a worse one in its place.

    A kind that these units have anyway is another fault, unless it comes with a jam, which probably caused it.
    """
    family = _STOPPAGES | _SLOWNESS if finding.kind in _SLOWNESS else _STOPPAGES
    if finding.kind in JAMS:
        return family
    anyway = {one.kind for one in findings if not {*one.units}.isdisjoint(finding.units)}
    return family - anyway - (frozenset(JAMS) if anyway & {*JAMS} else frozenset()) | {finding.kind}


def _with_delayed_orders(scenario: Scenario) -> Scenario:
    """Gives each group its orders a little late, if the seed scatters no group. Seeds would otherwise play alike."""
    if any(spawn.area is not None for spawn in scenario.spawns):
        return scenario

    def delayed(command: Command) -> Command:
        if not isinstance(command.action, GiveOrder):
            return command
        share = random.Random(f"{scenario.seed} {command.action.units}").random()
        return replace(command, time=command.time + share * _MOST_ORDER_DELAY)

    return replace(scenario, commands=tuple(map(delayed, scenario.commands)))
