"""Makes a finding of a trace happen again in a scenario, which can then be shrunk.

A trace cannot be run again. So the ground, units and orders round the finding are extracted, and played on an engine.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.reports.findings import find_faults
from pathviz.scenario.parameters import DEFAULT_PRESET, PRESETS
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source
from pathviz.testing.breaches import FATAL_KINDS
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.extraction.extractor import excerpt_around, extract
from pathviz.testing.shrinking.original_run import (
    FailingRun,
    OriginalRun,
    ShrinkTarget,
    failed_expectations,
    failing_run,
)
from pathviz.testing.shrinking.shrinker import ProgressCallback
from pathviz.timeline.findings import JAMS, Finding

_LONG_LEAD = 40  # seconds that are added before the usual excerpt, if that does not have the fault


def failing_run_from_trace(
    source: Source,
    finding: Finding,
    under_test: EngineUnderTest,
    rules: Rules,
    settings: Settings,
    report: ProgressCallback,
    verb: str = "Shrink",
) -> FailingRun:
    """Returns a run of an extracted scenario that has a finding like this one. Raises InputError if none has.

    On the reference engine it tries each preset, unless the settings name one. `verb` is for the error's advice.
    """
    is_preset_open = under_test.engine is None and settings.preset is None and settings.parameter_file is None
    presets = dict.fromkeys((DEFAULT_PRESET, *reversed(PRESETS))) if is_preset_open else [None]
    choose, name = partial(_same_fault, finding=finding, rules=rules), f"a part of {source.name}"
    for extracted in _scenarios_around(source, finding):
        for preset in presets:
            report("Playing the part of the trace that has the fault", 0)
            scenario = settings.applied_to(replace(extracted, name=name, preset=preset or extracted.preset))
            if found := failing_run(scenario, under_test, rules, choose, report):
                return found
    lack = f"the {finding.kind} at {finding.time:g} s does not happen again"
    if under_test.engine is None:
        raise InputError(f"{lack} on the reference engine. {verb} it with your own engine, as in --engine")
    raise InputError(
        f"{lack} when your engine plays that part of the trace. To get that part, use pathviz extract --finding"
    )


def _scenarios_around(source: Source, finding: Finding) -> Iterator[Scenario]:
    """Yields the usual excerpt, and then a longer and wider one, since a crowd may take time to build up."""
    timeline = source.timeline
    usual = excerpt_around(timeline, finding)
    yield extract(source, usual, finding)[0]
    start, area = max(usual.start - _LONG_LEAD, timeline.start), usual.area
    with suppress(InputError):  # it may be too large, or take in another floor
        wider = usual._replace(start=start, area=area.widened(max(area.width, area.height) / 2))
        yield extract(source, wider, finding)[0]


def _same_fault(run: OriginalRun, finding: Finding, rules: Rules) -> ShrinkTarget | None:
    """Returns the fault of a run that is most like the trace's finding. Raises InputError if the engine broke down."""
    for breach in run.breaches:
        if breach.kind in (*FATAL_KINDS, "exception"):
            raise InputError(f"the engine could not play the part of the trace that has the fault: {breach.text}")
    assert run.timeline is not None
    kinds, has_no_way = JAMS if finding.kind in JAMS else (finding.kind,), finding.cause == "no way"
    alike = [
        one
        for one in find_faults(run.timeline, rules)[0]
        if one.kind in kinds and (one.cause == "no way") == has_no_way
    ]
    if alike:
        return min(alike, key=lambda one: (one.kind != finding.kind, one.cause != finding.cause))
    if finding.kind == "unreachable":  # which an engine on tiles may not report, but the unit still fails to arrive
        failed = failed_expectations(run.scenario, run.timeline, rules)
        return next((rule for rule in failed if rule.kind == "reach"), None)
    return next((breach for breach in run.breaches if breach.kind == finding.kind), None)
