"""Following the futures as they come and go, and the commands that their runs carry out.

An edit enters the history when its run has accepted it, whichever tool gave it and whether or not that forked the run.
"""

from collections.abc import Iterable
from dataclasses import replace

from pathviz.app.editor.backups import Backup, is_backup
from pathviz.app.editor.history import READING_CHANGES, Draft, History, Version, edits_in, is_tuning, label_for
from pathviz.app.editor.members import by_group
from pathviz.app.editor.original import Original
from pathviz.app.panel_titles import EDITOR
from pathviz.app.request import Branch
from pathviz.app.workspace import Workspace
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.rooms.source import RoomSource
from pathviz.scenario.commands import Command, Intervention, Spawn
from pathviz.sources.file_watcher import Watcher
from pathviz.sources.live import LiveSource


def draft_of(work: Workspace) -> Draft | None:
    """Of the future that is shown, if that is of our engine, on no network and in no room."""
    return work.options.editor.drafts.get(work.future)


def track(work: Workspace) -> None:
    editor = work.options.editor
    for future in work.futures.all:
        recording = future.source.recording
        is_own = recording is not None and not recording.scenario.network and not isinstance(future.source, RoomSource)
        if future not in editor.drafts and recording is not None and is_own:
            editor.drafts[future] = _first_draft(work, future, recording)
    for future, draft in editor.drafts.items():
        if isinstance(future.source, LiveSource):
            _notice_commands(draft, future.source)
    if (shown := draft_of(work)) is not None:
        shown.is_guarded |= editor.is_open
    editor.shown = work.future


def _first_draft(work: Workspace, future: Branch, recording: Recording) -> Draft:
    editor = work.options.editor
    before = editor.shown or future
    parent, given = editor.drafts.get(before), before.source.recording
    is_offshoot = future.reading is before.reading and (future.forked_at is not None or future is not work.future)
    if parent is not None and given is not None and is_offshoot:
        work.panel_to_show = EDITOR if editor.is_open and future is work.future else work.panel_to_show
        return _offshoot(parent, given)
    past = () if isinstance(future.source, LiveSource) else recording.interventions
    edits = (_as_edit(recording, one.tick, one.commands) for one in past)
    version = Version(recording.scenario, tuple(edit for edit in edits if edit.commands))
    draft = Draft(History(version), version.identity, Original.of(future))
    if is_backup(future.path):
        _take_over_backup(work, future, draft)
    elif parent is not None and future.path == before.path:
        _carry_history(work, parent, draft)
    return draft


def _offshoot(parent: Draft, given: Recording) -> Draft:
    """A branch, or the same commands under another preset. It has those that its parent had reached."""
    history, end = parent.staged, given.timeline.tick_at(given.timeline.end)
    reached = tuple(edit for edit in history.version.edits if edit.tick <= end)
    if reached != history.version.edits:
        history = replace(history, version=Version(history.version.scenario, reached))
    replays, undone = edits_in(given.interventions[:]), parent.readings_undone
    return Draft(history, parent.saved, parent.original, parent.is_guarded, replays, readings_undone=undone)


def _carry_history(work: Workspace, parent: Draft, draft: Draft) -> None:
    """The file was read again. If that took edits away, it is a step that can be undone."""
    has_edits = parent.is_edited or any(isinstance(step.state, Version) for step in parent.history.undo)
    if has_edits:
        is_other_text = parent.original.data != draft.original.data or parent.readings_undone
        label = READING_CHANGES if is_other_text else "reading the file again"
        draft.record(parent.history.after(label, draft.version))
    else:
        draft.record(History(draft.version, parent.history.undo))
    if parent.is_edited:
        work.tell(f"{work.path.name} was read again, without your edits. Ctrl+Z brings them back.")


def _take_over_backup(work: Workspace, future: Branch, draft: Draft) -> None:
    """It is ours to write from now on, so it is not watched."""
    editor = work.options.editor
    future.reading = replace(future.reading, watcher=Watcher())
    draft.saved = draft.saved if future.path == editor.blank else None
    draft.is_guarded, draft.backup = True, Backup(future.path)
    editor.is_open, work.panel_to_show = True, EDITOR
    editor.offers = [path for path in editor.offers if path != future.path]


def _notice_commands(draft: Draft, live: LiveSource) -> None:
    news = live.recording.interventions[draft.seen :]
    draft.seen += len(news)
    refused = {id(refusal.command) for refusal in live.refusals[:]} if news else set()
    for one in news:
        fresh = [command for command in one.commands if not _is_replay(draft, command)]
        # A group that did not fit has drawn random numbers that the file's run will not.
        draft.must_rerun |= draft.is_guarded and any(id(c) in refused and isinstance(c.action, Spawn) for c in fresh)
        edit = _as_edit(live.recording, one.tick, (command for command in fresh if id(command) not in refused))
        if edit.commands:
            label = label_for([command.action for command in edit.commands])
            draft.record(draft.history.after(label, draft.version.plus(edit)))


def _is_replay(draft: Draft, command: Command) -> bool:
    is_due = draft.replays[command] > 0
    draft.replays[command] -= is_due
    return is_due


def _as_edit(recording: Recording, tick: int, given: Iterable[Command]) -> Intervention:
    roster = recording.timeline.roster
    return Intervention(tick, tuple(part for one in given if not is_tuning(one) for part in by_group(roster, one)))
