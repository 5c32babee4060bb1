"""Keeps a draft for each branch, and adds to it the commands that the branch's run carries out.

An edit enters the history when its run has accepted it, whichever tool gave it and whether or not that forked the run.
"""

from collections.abc import Iterable
from dataclasses import replace

from pathviz.app.features.editor.backups import Backup, is_backup
from pathviz.app.features.editor.history import (
    READING_CHANGES,
    Draft,
    EditHistory,
    ScenarioVersion,
    edits_in,
    is_tuning,
    label_for,
)
from pathviz.app.features.editor.members import by_group
from pathviz.app.features.editor.original import OriginalFile
from pathviz.app.features.editor.state import EDITOR, EditorState
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Command, Intervention, Spawn
from pathviz.sources.file_watcher import FileWatcher
from pathviz.sources.live import LiveSource


def draft_of(work: Workspace) -> Draft | None:
    """Returns the shown branch's draft, or None if that branch cannot be edited."""
    return work.state(EditorState).drafts.get(work.branch)


def track(work: Workspace) -> None:
    editor = work.state(EditorState)
    for branch in work.branches.all:
        recording = branch.source.recording
        if branch not in editor.drafts and recording is not None and branch.source.is_editable:
            editor.drafts[branch] = _first_draft(work, branch, recording)
    for branch, draft in editor.drafts.items():
        if branch.source.live is not None:
            _notice_commands(draft, branch.source.live)
    if (shown := draft_of(work)) is not None:
        shown.is_protected |= editor.is_open
    editor.shown = work.branch


def _first_draft(work: Workspace, branch: Branch, recording: Recording) -> Draft:
    editor = work.state(EditorState)
    before = editor.shown or branch
    parent, given = editor.drafts.get(before), before.source.recording
    is_child = branch.opened is before.opened and (branch.forked_at is not None or branch is not work.branch)
    if parent is not None and given is not None and is_child:
        if editor.is_open and branch is work.branch:
            work.show_panel(EDITOR)
        return _child_draft(parent, given)
    past = () if branch.source.live else recording.interventions
    edits = (_as_edit(recording, one.tick, one.commands) for one in past)
    version = ScenarioVersion(recording.scenario, tuple(edit for edit in edits if edit.commands))
    draft = Draft(EditHistory(version), version.identity, OriginalFile.of(branch))
    if is_backup(branch.path):
        _take_over_backup(work, branch, draft)
    elif parent is not None and branch.path == before.path:
        _carry_history(work, parent, draft)
    return draft


def _child_draft(parent: Draft, given: Recording) -> Draft:
    """Returns the draft for a fork, or for a rerun under another preset.

    It has the edits that its parent had reached.
    """
    history, end = parent.simulated, given.timeline.tick_at(given.timeline.end)
    reached = tuple(edit for edit in history.version.edits if edit.tick <= end)
    if reached != history.version.edits:
        history = replace(history, version=history.version.revised(history.version.scenario, reached))
    replays, undone = edits_in(given.interventions[:]), parent.readings_undone
    return Draft(history, parent.saved, parent.original, parent.is_protected, replays, readings_undone=undone)


def _carry_history(work: Workspace, parent: Draft, draft: Draft) -> None:
    """Keeps the history when the file is read again. If that took edits away, it is a step that can be undone."""
    has_edits = parent.is_edited or any(isinstance(step.state, ScenarioVersion) for step in parent.history.undo)
    if has_edits:
        is_other_text = parent.original.data != draft.original.data or parent.readings_undone
        label = READING_CHANGES if is_other_text else "reading the file again"
        draft.record(parent.history.after(label, draft.version))
    else:
        draft.record(EditHistory(draft.version, parent.history.undo))
    if parent.is_edited:
        work.notify(
            f"{work.path.name} was read again, without your edits. {key_of(work, 'editor.undo')} brings them back."
        )


def _take_over_backup(work: Workspace, branch: Branch, draft: Draft) -> None:
    """Adopts a backup that was opened. This window writes it from now on, so it is not watched for changes."""
    editor = work.state(EditorState)
    branch.opened = replace(branch.opened, watcher=FileWatcher())
    draft.saved = draft.saved if branch.path == editor.blank else None
    draft.is_protected, draft.backup = True, Backup(branch.path)
    editor.is_open = True
    work.show_panel(EDITOR)
    editor.offers = [path for path in editor.offers if path != branch.path]


def _notice_commands(draft: Draft, live: LiveSource) -> None:
    unseen = live.recording.interventions[draft.seen :]
    draft.seen += len(unseen)
    refused = {id(refusal.command) for refusal in live.refusals[:]} if unseen else set()
    for one in unseen:
        fresh = [command for command in one.commands if not _is_replay(draft, command)]
        # A group that did not fit has drawn random numbers that the file's run will not.
        draft.must_rerun |= draft.is_protected and any(id(c) in refused and isinstance(c.action, Spawn) for c in fresh)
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
