"""Tuning in the window: controls that are held, parameter files, and the forecast that follows a slider."""

from dataclasses import replace
from pathlib import Path

from pathviz.app.commanding import command
from pathviz.app.editor.history import Step
from pathviz.app.editor.tracking import draft_of
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.output import Output
from pathviz.formats.parameter_file import write_parameter_file
from pathviz.scenario.commands import SetParameters
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.tuning import Tuning
from pathviz.sources.file_watcher import Watcher
from pathviz.sources.forecast import ForecastRequest
from pathviz.sources.opening import Settings


def hold(work: Workspace, draft: Tuning) -> None:
    """A control has moved. A run that is playing at its front takes that at once; any other, when it is let go."""
    tuner, tuning = work.tuner, work.tuning
    tuner.draft, tuner.before = draft, tuner.before or tuning
    if tuner.follows_slider:
        work.playhead.pause()
    elif tuning is not None and work.playhead.is_playing and work.playhead.is_at_front:
        command(work, *tuning.changes_to(draft))


def _release(work: Workspace) -> None:
    tuner = work.tuner
    draft, before, tuner.draft, tuner.before = tuner.draft, tuner.before, None, None
    if draft is not None:
        retune(work, draft, before)


def retune(work: Workspace, wanted: Tuning, before: Tuning | None = None) -> None:
    """As one step that can be undone."""
    if (tuning := work.tuning) is not None and wanted != (before or tuning):
        command(work, *tuning.changes_to(wanted))
        if (draft := draft_of(work)) is not None:
            draft.record(draft.history.noting(Step("tuning", before or tuning)))


def use_preset(work: Workspace, preset: str) -> None:
    if (tuning := work.tuning) is not None:
        if work.playhead.is_at_front:
            work.tell(f"{preset} acts from the next tick. Press R to run the scenario under it from the start.")
        retune(work, tuning.after(SetParameters(tuple(preset_values(preset).items()), preset)))


def reset_all(work: Workspace) -> None:
    """To the preset's values, and the scenario's types."""
    if (tuning := work.tuning) is not None and (scenario := work.future.scenario) is not None:
        retune(work, Tuning(tuning.preset, preset_values(tuning.preset), {**tuning.types, **scenario.unit_types}))


def load(work: Workspace, path: Path) -> None:
    _apply_file(work, Settings(seed=work.future.settings.seed, parameter_file=path))
    work.tuner.watcher = Watcher([path])
    work.tell(f"{path.name} is loaded, and will be again whenever it is saved.")


def _apply_file(work: Workspace, settings: Settings) -> None:
    future = work.future
    if future.scenario is not None and (tuning := work.tuning) is not None:
        wanted = Tuning.of(settings.applied_to(future.scenario))
        future.settings, future.baseline, work.reload_error = settings, wanted, ""
        retune(work, replace(wanted, types={**tuning.types, **wanted.types}))


def save(work: Workspace, path: Output) -> None:
    if (tuning := work.tuning) is not None and work.future.scenario is not None:
        write_parameter_file(path, tuning, work.future.scenario)
        work.tell(f"The parameters are saved in {path}. Use them with --params.")


def update(work: Workspace, is_holding: bool) -> None:
    if not is_holding:
        _release(work)
    if work.tuning is not None and work.tuner.watcher.has_changed():
        try:
            _apply_file(work, work.future.settings)
            work.tell("The parameter file changed, and was read again.")
        except InputError as error:
            work.reload_error = str(error)
    work.forecaster.ask(_question(work))
    work.viewer.forecast = work.forecaster.tracks if work.forecaster.question else None


def _question(work: Workspace) -> ForecastRequest | None:
    tuning, recording, playhead = work.tuning, work.source.recording, work.playhead
    is_still = not playhead.is_playing and work.fork_commands is None and work.loader.has_kernels
    if not (work.tuner.follows_slider and is_still and tuning and recording):
        return None
    changes = tuning.changes_to(work.tuner.draft or tuning)
    return ForecastRequest(work.source, playhead.time, len(recording.interventions), changes)
