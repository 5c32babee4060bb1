"""Plays a scenario on the reference engine, to find the fault that is to be cured."""

import math

from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.rules import Rules
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.loading import Plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.starting import begin_run
from pathviz.testing.shrinking.original_run import OriginalRun
from pathviz.timeline.findings import JAMS, Finding, ranked

# Seconds after a jam is noticed. Too short and a deadlock is still called stuck; too long and the answer comes later.
_JAM_SECONDS = 10


def play_and_analyze(
    scenario: Scenario, plugin: Plugin | None, rules: Rules, stops_at_jam: bool
) -> tuple[OriginalRun, list[Finding]]:
    """Returns the run, and its findings with the most harmful first."""
    recorder = scratch_recorder(scenario)
    run = begin_run(scenario, recorder, agenda_with_plugin(plugin))
    analyzer, end = Analyzer(run.timeline, rules), math.inf
    for frame in run.frames():
        analyzer.observe(frame)
        if stops_at_jam and run.sim.tick % run.sim.ticks_in(1) == 0:
            jams = (one for one in analyzer.result(is_over=False)[0] if one.kind in JAMS)
            end = min((one.noticed + _JAM_SECONDS for one in jams), default=math.inf)
        if frame.time >= end:
            break
    recorder.flush()
    return OriginalRun(scenario, run.timeline, recorder.recording), ranked(analyzer.result(run.is_over)[0])
