"""Starts the right kind of run for a scenario."""

from collections.abc import Sequence

from pathviz.formats.recording.recorder import Recorder
from pathviz.scenario.commands import Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.sources.run import Run


def begin_run(
    scenario: Scenario, recorder: Recorder | None = None, opening: Sequence[Intervention] = (), forgets: bool = False
) -> Run:
    """Starts a scenario, on its simulated network if it has one. `opening` may give it a plug-in."""
    if scenario.network is None:
        return Run(scenario, recorder, agenda=opening, forgets=forgets)
    from pathviz.multiplayer.lab.run import NetworkRun  # here, so that a plain run loads no networking

    return NetworkRun(scenario, recorder, opening=opening, forgets=forgets)
