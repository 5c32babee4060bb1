"""The runs that a run can be compared with: itself under another preset, itself on today's engine, or a file."""

from collections.abc import Sequence
from dataclasses import replace

from pathviz.errors import InputError, printable
from pathviz.formats.files import Content
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Intervention, SetParameters
from pathviz.scenario.parameters import PRESETS, preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import kind_of, open_file
from pathviz.sources.rewinding import without_overrides
from pathviz.sources.source import Source, played

TODAY = "today"
RERUNS = (*PRESETS, TODAY)


def rerun_of(content: Content, versus: str) -> tuple[Scenario, Sequence[Intervention]]:
    """Returns the scenario and commands that repeat a run. Under another preset, its tuning commands are left out."""
    if not isinstance(content, Scenario | Recording):
        raise InputError(f"{printable(content.name)}: a {kind_of(content)} cannot be run again. Compare it with a file")
    scenario, agenda = (content, []) if isinstance(content, Scenario) else (content.scenario, content.interventions[:])
    if versus == TODAY:
        return scenario, agenda
    usual = preset_values(scenario.preset)
    own = {name: value for name, value in scenario.params.items() if value != usual[name]}
    return replace(scenario, preset=versus, params=own), without_overrides(agenda, [SetParameters((*usual.items(),))])


def names_for(content: Content, versus: str, file_name: str = "") -> tuple[str, str]:
    """Returns names that tell the two runs apart."""
    if versus in PRESETS and isinstance(content, Scenario | Recording):
        return (content if isinstance(content, Scenario) else content.scenario).preset, versus
    return content.name, "today's engine" if versus == TODAY else file_name


def run_to_compare_with(content: Content, versus: str, until: float) -> tuple[Source, tuple[str, str]]:
    """Returns the run to compare with, and the names of both. `versus` is one of RERUNS, or a file."""
    if versus in RERUNS:
        scenario, agenda = rerun_of(content, versus)
        source = played(scenario, until, agenda, content.timeline.end if isinstance(content, Recording) else 0)
    else:
        source = played(open_file(versus), until)
    return source, names_for(content, versus, source.name)
