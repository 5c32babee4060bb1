"""Saves a draft as a scenario, starts a new one, and backs up edits so that none is lost."""

from functools import partial
from pathlib import Path

import numpy as np

from pathviz.app.features.branches.feature import show_branch
from pathviz.app.features.editor.backups import Backup, abandoned_backups, is_backup
from pathviz.app.features.editor.history import Draft
from pathviz.app.features.editor.original import OriginalFile
from pathviz.app.features.editor.revisions import tuned
from pathviz.app.features.editor.state import CHANGED_ON_DISK, UNSAVED_EDITS, EditorState
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.files import YAML, FileDialog, one_file
from pathviz.app.shell.opening import open_tuned
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats import file_kinds
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.output import Output, Target, WouldReplaceError, check_outputs, write_bytes
from pathviz.formats.scenario.round_trip import Renames
from pathviz.formats.scenario.writer import scenario_text
from pathviz.resources import shipped
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.opening import Settings
from pathviz.world.ground import Ground, Terrain, Tile

_ANY_FILE = FileKind("a file", b"")  # for the open file, whose bytes `save_as` compares with those that were read


def document_of(branch: Branch, draft: Draft) -> Scenario:
    """Returns the scenario to save. A file holds only one tuning, so it gets the latest."""
    return tuned(draft.version.document, draft.with_edited_types(branch.source.latest_tuning))


def save(work: Workspace) -> None:
    """Saves to the open file. It asks for a name if that is no scenario file of the user's own."""
    draft = draft_of(work)
    is_shipped = work.path.absolute().parent in (shipped("torture_tests"), shipped("maps"))
    if draft is None or not draft.original.is_scenario_file or is_shipped or is_backup(work.path):
        ask_for_name(work)
        return
    try:
        [output] = check_outputs([Target(work.path, _ANY_FILE)], [])
    except WouldReplaceError:  # it is read-only
        ask_for_name(work)
    else:
        save_as(work, output)


def ask_for_name(work: Workspace) -> None:
    name, targets = f"{work.path.stem}.yaml", one_file(file_kinds.SCENARIO_OR_MAP)
    work.open_dialog(FileDialog("Save as scenario", "Save", YAML, partial(save_as, work), name, targets, True))


def save_as(work: Workspace, path: Output) -> None:
    """Saves the scenario, unless that would replace changes that were made on disk. Then it asks first."""
    if (draft := draft_of(work)) is None:
        return
    original = draft.original
    check_outputs([Target(path, None)], original.map_files, force=True)
    is_own_file = path.exists() and original.path.exists() and path.samefile(original.path)
    if is_own_file and original.is_scenario_file and (draft.readings_undone or original.has_changed()):
        work.open_dialog(CHANGED_ON_DISK)
    else:
        _write(work, draft, path)


def replace_changed_file(work: Workspace) -> None:
    """Saves over the open file, after the user has agreed to lose what was changed on disk."""
    if (draft := draft_of(work)) is not None:
        _write(work, draft, *check_outputs([Target(work.path, None)], draft.original.map_files, force=True))


def _write(work: Workspace, draft: Draft, path: Output) -> None:
    """Writes the file, which becomes the branch's own."""
    branch, editor = work.branch, work.state(EditorState)
    if (recording := branch.source.recording) is None:
        return
    document = document_of(branch, draft)
    data, notice = draft.original.bytes_for(document, path, draft.version.renames)
    write_bytes(path, data)
    settings = Settings(parameter_file=branch.settings.parameter_file)
    branch.opened = read_request(OpenRequest(path, settings, rules=branch.opened.rules_file))
    branch.path, branch.settings, branch.baseline = path, settings, Tuning.of(settings.applied_to(document))
    draft.saved, draft.original, draft.readings_undone = draft.version.identity, draft.original.saved_as(branch), 0
    work.own_folder = path.absolute().parent
    sentences = [f"The scenario is saved in {path.name}, in {work.own_folder}.", notice]
    if Tuning.of(document) != Tuning.of(recording.scenario):
        sentences.append("Your tuning is in force from its start.")
    work.notify(" ".join(filter(None, sentences)))
    work.wants_to_quit, editor.quits_when_saved = editor.quits_when_saved, False


def new_map(work: Workspace, width: int, height: int, tile: Tile) -> None:
    """Opens a blank map. It is written as a backup first, because a branch needs a file."""
    backup = Backup.named("untitled")
    blank = Scenario("untitled", Ground(Terrain(np.full((height, width), tile, np.uint8))))
    backup.write(scenario_text(blank).encode())
    backup.release()
    work.state(EditorState).blank = backup.path
    open_tuned(work, backup.path, time=0)


def back_up_drafts(work: Workspace, can_wait: bool = True) -> None:
    """Backs up unsaved edits, and offers those of any branch that has been closed."""
    editor = work.state(EditorState)
    for branch, draft in [*editor.drafts.items()]:
        is_closing = not can_wait or branch not in work.branches.all
        if draft.is_simulated or is_closing:
            try:
                _back_up(work, branch, draft, can_wait=not is_closing)
            except InputError as error:
                work.notify(f"Your edits could not be backed up, so save them soon. {error}")
        if branch not in work.branches.all and (backup := editor.drafts.pop(branch).backup) is not None:
            if any(other.backup and other.backed_up is draft.backed_up for other in editor.drafts.values()):
                backup.discard()
            else:
                backup.release()
                editor.offers = abandoned_backups()


def _back_up(work: Workspace, branch: Branch, draft: Draft, can_wait: bool) -> None:
    """Keeps a draft's backup up to date. The text of a long file takes a while, so a job makes it if that can wait."""
    version = draft.version
    if not draft.is_unsaved and draft.backup is not None:
        draft.backup.discard()
        draft.backup = draft.backed_up = None
    elif draft.is_unsaved and draft.backed_up is not version.identity:
        earlier, draft.backed_up = draft.backed_up, version.identity  # after a failure it is not tried again
        backup = draft.backup = draft.backup or Backup.named(branch.path.stem)
        make = partial(_text_or_error, draft.original, document_of(branch, draft), backup.path, version.renames)
        text = draft.backup_text.ask(work.jobs, (version.identity, backup), lambda _: make()) if can_wait else make()
        if text is None:
            draft.backed_up = earlier
        elif isinstance(text, InputError):
            raise text
        else:
            backup.write(text)


def _text_or_error(original: OriginalFile, scenario: Scenario, path: Path, renames: Renames) -> bytes | InputError:
    try:
        return original.bytes_for(scenario, path, renames)[0]
    except InputError as error:
        return error


def _unsaved_branches(work: Workspace) -> list[Branch]:
    drafts = work.state(EditorState).drafts
    return [branch for branch in work.branches.all if branch in drafts and drafts[branch].is_unsaved]


def ask_before_quitting(work: Workspace) -> None:
    if branches := _unsaved_branches(work):
        if work.branch not in branches:
            show_branch(work, branches[0])
        work.playhead.pause()
        work.wants_to_quit = False
        work.open_dialog(UNSAVED_EDITS)


def discard_and_quit(work: Workspace) -> None:
    """Drops the shown branch's edits, and quits. If another branch has unsaved edits, the user is asked again."""
    if (draft := draft_of(work)) is not None:
        draft.is_protected = work.state(EditorState).is_open = False
    work.wants_to_quit = True


def release_backups(work: Workspace) -> None:
    """Unlocks the backups as the window closes, so that the next window offers them."""
    back_up_drafts(work, can_wait=False)
    work.state(EditorState).judge.cancel()
    for backup in filter(None, (draft.backup for draft in work.state(EditorState).drafts.values())):
        backup.release()
