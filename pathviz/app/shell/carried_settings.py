"""The preset and the parameters that the user chose, which go on to the next scenario that is opened."""

from dataclasses import dataclass, field, replace

from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.scenario.parameters import objection_to
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.opening import Settings


@dataclass
class CarriedSettings:
    """A seed, the map options and a slider's changes belong to one file, and are not among these."""

    settings: Settings = field(default_factory=Settings)
    preset_before: str | None = None  # of the open run, if the user has picked another for it since


def carry(work: Workspace, settings: Settings) -> None:
    """Keeps the preset, the parameters and the parameter file of these settings for later scenarios."""
    kept = Settings(settings.preset, params=settings.params, parameter_file=settings.parameter_file)
    work.reset_state(CarriedSettings).settings = kept


def note_preset_picked(work: Workspace) -> None:
    """Call it before the user's pick of a preset takes effect. A pick that is later undone is not carried."""
    state = work.state(CarriedSettings)
    if state.preset_before is None and work.tuning is not None:
        state.preset_before = work.tuning.preset


def carried_settings(work: Workspace) -> Settings:
    """Returns what the next scenario gets. A picked preset sets every parameter, so it replaces the rest."""
    state = work.state(CarriedSettings)
    if state.preset_before is None or work.live is None:
        return state.settings
    tuning = work.tuning if work.branches.fork_commands else work.live.latest_tuning
    return state.settings if tuning is None or tuning.preset == state.preset_before else Settings(tuning.preset)


def with_settings(request: OpenRequest, scenario: Scenario, settings: Settings) -> OpenRequest:
    """Returns the request with carried settings, and a notice if they change the scenario or cannot be used on it."""
    try:
        tuning = Tuning.of(settings.applied_to(scenario))
        if objection := objection_to(tuning.values, scenario.ground.terrain):
            raise InputError(objection)
    except InputError as error:
        return replace(request, notice=f"This runs with its own parameters, since yours cannot be used: {error}")
    if tuning == Tuning.of(scenario):
        return replace(request, settings=settings)
    kept = (
        settings.preset and f"the preset {settings.preset}",
        settings.parameter_file.name if settings.parameter_file else "",
        ", ".join(settings.params),
    )
    notice = f"Kept from before: {', '.join(filter(None, kept))}. Run > Tuning can go back to this file's parameters."
    return replace(request, settings=settings, notice=notice)
