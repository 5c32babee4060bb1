"""Makes the run agree with the draft, after a change that no command could bring about.

The run is simulated again up to the playhead and takes the old one's place. So an edit that is undone was never made,
and the run is always one that replays from its own scenario and commands.
"""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import zip_longest

from pathviz.app.features.editor.history import Draft, EditHistory, edits_in, is_tuning
from pathviz.app.features.editor.members import ids_of, members_of
from pathviz.app.features.editor.revisions import tuned
from pathviz.app.features.editor.state import EditorState, refuse
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.progress import report
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Command, Intervention, SetUnitType
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.live import ORIGIN, LiveSource
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run


def tick_shown(work: Workspace) -> int:
    return work.timeline.tick_at(work.timeline.at(work.playhead.time).time)


def is_rerunning(work: Workspace) -> bool:
    job = work.state(EditorState).rerun_job
    return job is not None and not job.is_cancelled() and job in work.jobs.awaited


def rerun(work: Workspace, draft: Draft) -> None:
    old, recording, playhead = work.branch, work.source.recording, work.playhead
    assert recording is not None
    was_playing = work.state(EditorState).plays_after_rerun or (playhead.is_playing and not playhead.is_backwards)
    work.state(EditorState).plays_after_rerun = False
    if playhead.is_playing:
        playhead.seek(playhead.time)
    tick, version, tuning = tick_shown(work), draft.version, old.source.latest_tuning
    if any(edit.tick > tick for edit in version.edits) or (tick == 0 and version.edits):
        version = replace(
            version, scenario=version.document, edits=()
        )  # in the script, a fork cannot leave them behind
    history = draft.history = replace(draft.history, version=version)
    scenario = tuned(version.scenario, draft.with_edited_types(Tuning.of(recording.scenario) if tick else tuning))
    retuning = _tuning_in(recording, draft.edited_types) if tick else ()
    agenda = sorted([*retuning, *version.edits], key=lambda one: one.tick)

    def simulate() -> LiveSource:
        work.kernels.wait()
        old.source.flush()
        return LiveSource(scenario, lambda recorder: _run_to(tick, recording, agenda, recorder))

    def deliver(live: LiveSource) -> None:
        if old not in work.branches.all:
            live.close()
            return
        live.submit(*tuning.changes_to(old.source.latest_tuning))
        _swap(work, old, live, history, agenda)
        if was_playing:
            work.playhead.play()

    def fail(error: InputError) -> None:
        draft.history, draft.must_rerun, work.state(EditorState).group_to_select = draft.simulated, False, ""
        work.state(EditorState).renamed_group = ""
        origins = (f"{command.origin}: " for command in scenario.commands)
        reason = str(error).removeprefix(next(filter(str(error).startswith, origins), f"{ORIGIN}: "))
        if "\n" in reason:
            work.show_error(error)
        else:
            refuse(work, reason)

    label = f"Simulating again, up to {playhead.time:g} s" if tick else ""
    work.state(EditorState).rerun_job = work.jobs.start(label, simulate, deliver, fail, discard=LiveSource.close)


def _tuning_in(recording: Recording, edited_types: Collection[str]) -> list[Intervention]:
    """Returns the tuning that was done during a run, apart from that of the types which have been edited since."""

    def is_kept(command: Command) -> bool:
        action = command.action
        return action.type.name not in edited_types if isinstance(action, SetUnitType) else is_tuning(command)

    parts = (replace(one, commands=tuple(filter(is_kept, one.commands))) for one in recording.interventions[:])
    return [one for one in parts if one.commands]


def _run_to(tick: int, old: Recording, agenda: Sequence[Intervention], recorder: Recorder) -> Run:
    """Returns a run that has reached a tick. The part that it shares with the old run is copied, not simulated."""
    scenario = recorder.recording.scenario
    tick -= 0 < tick == round(scenario.duration * scenario.tick_rate)  # a run is judged only if it is seen to end
    shared = min(_first_difference(old, scenario, agenda, otherwise=tick + 1) - 1, tick)
    if shared > 0:
        run = rewind(old, shared / scenario.tick_rate, recorder)
        run.agenda = deque(one for one in agenda if one.tick > run.sim.tick)
    else:
        run = Run(scenario, recorder, agenda=agenda)
    first = run.sim.tick
    while run.sim.tick < tick:
        report("simulating", (run.sim.tick - first) / (tick - first))
        run.advance()
    return run


def _first_difference(old: Recording, scenario: Scenario, agenda: Sequence[Intervention], otherwise: int) -> int:
    before = old.scenario
    is_alike = (before.ground, before.commands, before.seed) == (scenario.ground, scenario.commands, scenario.seed)
    if not (is_alike and old.is_of_this_engine):
        return 0
    pairs = zip_longest(old.interventions[:], agenda)
    return next((min(one.tick for one in pair if one) for pair in pairs if pair[0] != pair[1]), otherwise)


def _swap(work: Workspace, old: Branch, live: LiveSource, history: EditHistory, agenda: Sequence[Intervention]) -> None:
    branches, editor, source = work.branches, work.state(EditorState), old.source
    live.name, live.saved_bookmarks = source.name, source.saved_bookmarks
    live.set_bookmarks(source.bookmarks)
    source.saved_bookmarks = source.bookmarks  # they live on, so the old run need not be kept for them
    new = replace(old, source=live, title=old.title if old.forked_at is None else "edited")
    draft = editor.drafts[new] = editor.drafts.pop(old)
    draft.simulated = draft.history if draft.version is history.version else history
    draft.replays, draft.seen, draft.must_rerun = edits_in(agenda), 0, False
    branches.all[branches.all.index(old)] = new
    branches.retired.append(old)
    if old is branches.shown:
        selected = members_of(source.timeline.roster, work.viewer.selected.tolist())
        picked, selected = editor.picked, {editor.renamed_group: ()} if editor.renamed_group else selected
        branches.show(new, branches.other)
        work.select(ids_of(live.timeline.roster, selected))
        editor.picked, editor.renamed_group = picked, ""
    elif old is branches.other:
        branches.compare_with(new)
    if source.file is not None:
        key = key_of(work, "files.save_recording")
        work.notify(f"{source.file.name} has the run up to this edit. {key} saves the run as it is now.")
