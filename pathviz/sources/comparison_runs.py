"""What a run is compared with: itself under another preset, itself on today's engine, or another file."""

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


def rerun_of(content: Content, rival: str) -> tuple[Scenario, Sequence[Intervention]]:
    """The same commands from the start. Under another preset, tuning along the way is left out."""
    if not isinstance(content, Scenario | Recording):
        raise InputError(f"{printable(content.name)}: a {kind_of(content)} cannot be run again. Compare it with a file")
    scenario, agenda = (content, []) if isinstance(content, Scenario) else (content.scenario, content.interventions[:])
    if rival == TODAY:
        return scenario, agenda
    usual = preset_values(scenario.preset)
    own = {name: value for name, value in scenario.params.items() if value != usual[name]}
    return replace(scenario, preset=rival, params=own), without_overrides(agenda, [SetParameters((*usual.items(),))])


def names_for(content: Content, rival: str, rivals_name: str = "") -> tuple[str, str]:
    """What tells the two apart."""
    if rival in PRESETS and isinstance(content, Scenario | Recording):
        return (content if isinstance(content, Scenario) else content.scenario).preset, rival
    return content.name, "today's engine" if rival == TODAY else rivals_name


def played_rival(content: Content, rival: str, until: float) -> tuple[Source, tuple[str, str]]:
    """`rival` is one of RERUNS, or a file."""
    if rival in RERUNS:
        scenario, agenda = rerun_of(content, rival)
        source = played(scenario, until, agenda, content.timeline.end if isinstance(content, Recording) else 0)
    else:
        source = played(open_file(rival), until)
    return source, names_for(content, rival, source.name)
