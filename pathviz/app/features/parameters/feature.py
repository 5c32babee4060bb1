"""Turns sliders and parameter files into commands, and forecasts what a slider would change."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pathviz.app.features.branches.commands import can_command, give_commands
from pathviz.app.features.editor.history import UndoStep
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.carried_settings import carry, note_preset_picked
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import YAML, FileDialog, ask_where_to_save
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats import file_kinds
from pathviz.formats.output import Output
from pathviz.formats.parameter_file import write_parameter_file
from pathviz.scenario.commands import SetParameters
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.tuning import Tuning
from pathviz.sources.file_watcher import FileWatcher
from pathviz.sources.forecast import SECONDS, Forecaster, ForecastRequest
from pathviz.sources.opening import Settings

PARAMETERS_PANEL = Panel("Parameters", Dock.LOWER_RIGHT, is_on_demand=False, dock_if_short=Dock.UPPER_RIGHT)


@dataclass
class TuningState:
    draft: Tuning | None = None  # what a control that is being held shows
    before: Tuning | None = None  # the tuning before that control was first moved
    follows_slider: bool = False
    watcher: FileWatcher = field(default_factory=FileWatcher)  # of the parameter file
    forecaster: Forecaster = field(default_factory=Forecaster)


def hold_control(work: Workspace, draft: Tuning) -> None:
    """Notes that a control has moved. A run that is playing at its front changes at once; any other, on release."""
    state, tuning = work.state(TuningState), work.tuning
    state.draft, state.before = draft, state.before or tuning
    if state.follows_slider:
        work.playhead.pause()
    elif tuning is not None and work.playhead.is_playing and work.playhead.is_at_front:
        give_commands(work, *tuning.changes_to(draft))


def _release(work: Workspace) -> None:
    state = work.state(TuningState)
    draft, before, state.draft, state.before = state.draft, state.before, None, None
    if draft is not None:
        retune(work, draft, before)


def retune(work: Workspace, wanted: Tuning, before: Tuning | None = None) -> None:
    """Changes the tuning, as one step that can be undone."""
    if (tuning := work.tuning) is not None and wanted != (before or tuning):
        give_commands(work, *tuning.changes_to(wanted))
        if (draft := draft_of(work)) is not None:
            draft.record(draft.history.noting(UndoStep("tuning", before or tuning)))


def use_preset(work: Workspace, preset: str) -> None:
    if (tuning := work.tuning) is not None:
        if work.playhead.is_at_front:
            restart = key_of(work, "run.restart")
            work.notify(f"{preset} acts from the next tick. {restart} runs the scenario under it from the start.")
        note_preset_picked(work)
        retune(work, tuning.after(SetParameters(tuple(preset_values(preset).items()), preset)))


def _reset_all(work: Workspace) -> None:
    """Resets the parameters to the preset, and the unit types to the scenario's."""
    if (tuning := work.tuning) is not None and (scenario := work.branch.scenario) is not None:
        retune(work, Tuning(tuning.preset, preset_values(tuning.preset), {**tuning.types, **scenario.unit_types}))


def _load(work: Workspace, path: Path) -> None:
    _apply_file(work, Settings(seed=work.branch.settings.seed, parameter_file=path))
    carry(work, work.branch.settings)
    work.state(TuningState).watcher = FileWatcher([path])
    work.notify(f"{path.name} is loaded, and will be again whenever it is saved.")


def _use_files_own(work: Workspace) -> None:
    """Drops the user's preset and parameters, for this scenario and for those that are opened later."""
    own = replace(work.branch.settings, preset=None, params={}, parameter_file=None, unit_types={})
    _apply_file(work, own)
    carry(work, own)
    work.state(TuningState).watcher = FileWatcher()


def _apply_file(work: Workspace, settings: Settings) -> None:
    branch = work.branch
    if branch.scenario is not None and (tuning := work.tuning) is not None:
        wanted = Tuning.of(settings.applied_to(branch.scenario))
        branch.settings, branch.baseline, work.reload_error = settings, wanted, ""
        retune(work, replace(wanted, types={**tuning.types, **wanted.types}))


def _save(work: Workspace, path: Output) -> None:
    if (tuning := work.tuning) is not None and work.branch.scenario is not None:
        write_parameter_file(path, tuning, work.branch.scenario)
        work.notify(f"The parameters are saved in {path}. Use them with --params.")


def _update(work: Workspace) -> None:
    if not work.is_control_held:
        _release(work)
    if work.tuning is not None and work.state(TuningState).watcher.has_changed():
        try:
            _apply_file(work, work.branch.settings)
            work.notify("The parameter file changed, and was read again.")
        except InputError as error:
            work.reload_error = str(error)
    _update_forecast(work)


def _update_forecast(work: Workspace) -> None:
    state = work.state(TuningState)

    def fail(error: InputError) -> None:
        state.follows_slider = False
        work.show_error(error)

    is_closing_a_branch = work.branches.retired and not work.jobs.awaited  # the forecast may be reading it
    if is_closing_a_branch or (request := _forecast_request(work)) is None:
        state.forecaster.stop()
    else:
        state.forecaster.ask(work.jobs, request, fail)
    work.viewer.forecast = state.forecaster.tracks


def _forecast_request(work: Workspace) -> ForecastRequest | None:
    tuning, recording, playhead = work.tuning, work.source.recording, work.playhead
    is_still = not playhead.is_playing and work.branches.fork_commands is None and work.kernels.are_ready
    if not (work.state(TuningState).follows_slider and is_still and tuning and recording):
        return None
    changes = tuning.changes_to(work.state(TuningState).draft or tuning)
    return ForecastRequest(work.source, playhead.time, len(recording.interventions), changes)


def _toggle_following(work: Workspace) -> None:
    state = work.state(TuningState)
    state.follows_slider = not state.follows_slider
    work.show_panel(PARAMETERS_PANEL)
    if state.follows_slider:
        work.playhead.pause()


def _ask_what_to_load(work: Workspace) -> None:
    work.open_dialog(FileDialog("Load parameters", "Load", YAML, partial(_load, work)))


def _ask_where_to_save(work: Workspace) -> None:
    ask_where_to_save(work, "Save parameters", "-params.yaml", file_kinds.PARAMETERS, _save)


def _hint(work: Workspace) -> str:
    forecaster = work.state(TuningState).forecaster
    if forecaster.question is None:
        return ""
    progress = f" So far: {forecaster.seconds:.0f} s." if forecaster.is_busy else ""
    return f"Lines show the next {SECONDS} s, and dots where units end up. Drag a slider to change them.{progress}"


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    state = work.state(TuningState)
    state.draft = state.before = None
    state.watcher = FileWatcher(filter(None, [request.settings.parameter_file]))


FEATURE = Feature(
    actions=(
        UiAction(
            "parameters.follow_slider",
            "Follow the slider",
            _toggle_following,
            can_command,
            is_on=lambda work: work.state(TuningState).follows_slider,
        ),
        UiAction("parameters.reset", "Reset all to the preset", _reset_all, can_command),
        UiAction("parameters.use_own", "Use the file's own parameters", _use_files_own, can_command),
        UiAction("parameters.load", "Load parameters...", _ask_what_to_load, can_command),
        UiAction("parameters.save", "Save parameters...", _ask_where_to_save, can_command),
    ),
    update=_update,
    hint=_hint,
    is_busy=lambda work: work.state(TuningState).forecaster.is_busy,
    on_open=_on_open,
    on_close=lambda work: work.state(TuningState).forecaster.stop(),
)
