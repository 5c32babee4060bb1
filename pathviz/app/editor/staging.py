"""Making the run agree with the draft, when that has changed in a way that no command could bring about.

The run is simulated again up to the playhead and takes the old one's place. So an edit that is undone was never made,
and the run is always one that replays from its own scenario and commands.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from pathviz.app.editor.history import Draft, History, Version, edits_in, is_tuning
from pathviz.app.editor.members import ids_of, members_of
from pathviz.app.editor.revisions import tuned
from pathviz.app.request import Branch
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.progress import report
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.live import ORIGIN, LiveSource
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run


def latest_tuning(future: Branch) -> Tuning:
    source = future.source
    assert source.recording is not None
    return source.tuning if isinstance(source, LiveSource) else source.recording.tuning_at(source.timeline.end)


def tick_shown(work: Workspace) -> int:
    return work.timeline.tick_at(work.timeline.at(work.playhead.time).time)


def is_staging(work: Workspace) -> bool:
    job = work.options.editor.staging
    return job is not None and job.is_wanted and job in work.loader.jobs


def stage(work: Workspace, draft: Draft) -> None:
    old, recording, playhead = work.future, work.source.recording, work.playhead
    assert recording is not None
    was_playing = work.options.editor.plays_when_staged or (playhead.is_playing and not playhead.is_backwards)
    work.options.editor.plays_when_staged = False
    if playhead.is_playing:
        playhead.seek(playhead.time)
    tick, version, tuning = tick_shown(work), draft.version, latest_tuning(old)
    if any(edit.tick > tick for edit in version.edits) or (tick == 0 and version.edits):
        version = Version(version.document, (), version.identity)  # in the script, a fork cannot leave them behind
    history = draft.history = replace(draft.history, version=version)
    scenario = tuned(version.scenario, Tuning.of(recording.scenario) if tick else tuning)
    agenda = sorted([*(_tuning_in(recording) if tick else ()), *version.edits], key=lambda one: one.tick)

    def simulate() -> LiveSource:
        work.loader.wait_for_kernels()
        old.source.flush()
        return LiveSource(scenario, lambda recorder: _run_to(tick, recording, agenda, recorder))

    def deliver(live: LiveSource) -> None:
        if old not in work.futures.all:
            live.close()
            return
        live.submit(*tuning.changes_to(latest_tuning(old)))
        _swap(work, old, live, history, agenda)
        if was_playing:
            work.playhead.play()

    def fail(error: InputError) -> None:
        draft.history, draft.must_rerun, work.options.editor.group_to_select = draft.staged, False, ""
        reason = str(error).removeprefix(f"{ORIGIN}: ")
        work.complain(error) if "\n" in reason else work.tell(f"Refused: {reason}")

    label = f"Simulating again, up to {playhead.time:g} s" * bool(tick)
    work.loader.do(label, simulate, deliver, fail, abandon=LiveSource.close)
    work.options.editor.staging = work.loader.jobs[-1]


def _tuning_in(recording: Recording) -> list[Intervention]:
    parts = (replace(one, commands=tuple(filter(is_tuning, one.commands))) for one in recording.interventions[:])
    return [one for one in parts if one.commands]


def _run_to(tick: int, old: Recording, agenda: Sequence[Intervention], recorder: Recorder) -> Run:
    """What the old run has in common with it is copied."""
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


def _swap(work: Workspace, old: Branch, live: LiveSource, history: History, agenda: Sequence[Intervention]) -> None:
    futures, editor, source = work.futures, work.options.editor, old.source
    live.name, live.saved_bookmarks = source.name, source.saved_bookmarks
    live.set_bookmarks(source.bookmarks)
    source.saved_bookmarks = source.bookmarks  # they live on, so the old run need not be kept for them
    new = replace(old, source=live, title=old.title if old.forked_at is None else "edited")
    draft = editor.drafts[new] = editor.drafts.pop(old)
    draft.staged = draft.history if draft.version is history.version else history
    draft.replays, draft.seen, draft.must_rerun = edits_in(agenda), 0, False
    futures.all[futures.all.index(old)] = new
    futures.retired.append(old)
    if old is futures.shown:
        selected = members_of(source.timeline.roster, work.viewer.selected.tolist())
        futures.show(new, futures.other)
        work.select(ids_of(live.timeline.roster, selected))
    elif old is futures.other:
        futures.compare_with(new)
    if isinstance(source, LiveSource) and source.file is not None:
        work.tell(f"{source.file.name} has the run up to this edit. Ctrl+S saves the run as it is now.")
