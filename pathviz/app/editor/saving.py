"""Saving a draft as a scenario, starting a new one, and seeing that none is lost."""

import numpy as np

from pathviz.app import comparing, opening
from pathviz.app.editor.backups import Backup, is_backup, left_behind
from pathviz.app.editor.history import Draft
from pathviz.app.editor.original import Original
from pathviz.app.editor.revisions import tuned
from pathviz.app.editor.staging import latest_tuning
from pathviz.app.editor.tracking import draft_of
from pathviz.app.request import Branch, OpenRequest, read
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.file_kinds import FileKind
from pathviz.formats.output import Output, Target, WouldReplaceError, check_outputs, write_bytes
from pathviz.formats.scenario.writer import scenario_text
from pathviz.resources import shipped
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.opening import Settings
from pathviz.world.ground import Ground, Terrain, Tile

SAVE_DIALOG, NEW_DIALOG, QUIT_DIALOG = "save scenario", "new map", "unsaved edits"
CHANGED_DIALOG = "changed on disk"
_ANY_FILE = FileKind("a file", b"")  # for the open file, whose bytes `save_as` compares with those that were read


def document_of(future: Branch, draft: Draft) -> Scenario:
    """A file has one tuning, so it is given the latest."""
    return tuned(draft.version.document, latest_tuning(future))


def save(work: Workspace) -> None:
    """Saves to the open file. It asks for a name if that is no scenario file of the user's own."""
    draft = draft_of(work)
    is_shipped = work.path.absolute().parent in (shipped("torture_tests"), shipped("maps"))
    if draft is None or not draft.original.is_scenario_file or is_shipped or is_backup(work.path):
        work.dialog = SAVE_DIALOG
        return
    try:
        [output] = check_outputs([Target(work.path, _ANY_FILE)], [])
    except WouldReplaceError:  # it is read-only
        work.dialog = SAVE_DIALOG
    else:
        save_as(work, output)


def save_as(work: Workspace, path: Output) -> None:
    """Saves the scenario, unless that would replace changes that were made on disk. Then it asks first."""
    if (draft := draft_of(work)) is None:
        return
    original = draft.original
    check_outputs([Target(path, None)], original.map_files, force=True)
    is_own_file = path.exists() and original.path.exists() and path.samefile(original.path)
    if is_own_file and original.is_scenario_file and (draft.readings_undone or original.has_changed()):
        work.dialog = CHANGED_DIALOG
    else:
        _write(work, draft, path)


def replace_changed_file(work: Workspace) -> None:
    """Saves over the open file, after the user has agreed to lose what was changed on disk."""
    if (draft := draft_of(work)) is not None:
        _write(work, draft, *check_outputs([Target(work.path, None)], draft.original.map_files, force=True))


def _write(work: Workspace, draft: Draft, path: Output) -> None:
    """Writes the file, which becomes the future's own."""
    future, editor = work.future, work.options.editor
    if (recording := future.source.recording) is None:
        return
    document = document_of(future, draft)
    data, notice = draft.original.bytes_for(document, path)
    write_bytes(path, data)
    settings = Settings(parameter_file=future.settings.parameter_file)
    future.reading = read(OpenRequest(path, settings, rules=future.reading.rules_file))
    future.path, future.settings, future.baseline = path, settings, Tuning.of(settings.applied_to(document))
    draft.saved, draft.original, draft.readings_undone = draft.version.identity, Original.of(future), 0
    work.own_folder = path.absolute().parent
    sentences = [f"The scenario is saved in {path.name}, in {work.own_folder}.", notice]
    if Tuning.of(document) != Tuning.of(recording.scenario):
        sentences.append("Your tuning is in force from its start.")
    work.tell(" ".join(filter(None, sentences)))
    work.wants_to_quit, editor.quits_when_saved = editor.quits_when_saved, False


def new_map(work: Workspace, width: int, height: int, tile: Tile) -> None:
    """It opens as a backup does, since a future needs a file."""
    backup = Backup.named("untitled")
    blank = Scenario("untitled", Ground(Terrain(np.full((height, width), tile, np.uint8))))
    backup.write(scenario_text(blank).encode())
    backup.release()
    work.options.editor.blank = backup.path
    opening.open_path(work, backup.path, time=0)


def keep_safe(work: Workspace) -> None:
    """Backs up what is unsaved, and offers what belonged to a future that has gone."""
    editor = work.options.editor
    for future, draft in [*editor.drafts.items()]:
        if draft.is_in_step or future not in work.futures.all:
            try:
                _back_up(future, draft)
            except InputError as error:
                work.tell(f"Your edits could not be backed up, so save them soon. {error}")
        if future not in work.futures.all and (backup := editor.drafts.pop(future).backup) is not None:
            if any(other.backup and other.backed_up is draft.backed_up for other in editor.drafts.values()):
                backup.discard()
            else:
                backup.release()
                editor.offers = left_behind()


def _back_up(future: Branch, draft: Draft) -> None:
    identity = draft.version.identity
    if not draft.is_unsaved and draft.backup is not None:
        draft.backup.discard()
        draft.backup = draft.backed_up = None
    elif draft.is_unsaved and draft.backed_up is not identity:
        draft.backed_up = identity  # it is tried once
        draft.backup = draft.backup or Backup.named(future.path.stem)
        draft.backup.write(draft.original.bytes_for(document_of(future, draft), draft.backup.path)[0])


def unsaved_futures(work: Workspace) -> list[Branch]:
    drafts = work.options.editor.drafts
    return [future for future in work.futures.all if future in drafts and drafts[future].is_unsaved]


def ask_before_quitting(work: Workspace) -> None:
    if work.wants_to_quit and (futures := unsaved_futures(work)):
        if work.future not in futures:
            comparing.show(work, futures[0])
        work.playhead.pause()
        work.wants_to_quit, work.dialog = False, QUIT_DIALOG


def discard_and_quit(work: Workspace) -> None:
    """If another future has unsaved edits, that is asked about next."""
    if (draft := draft_of(work)) is not None:
        draft.is_guarded = work.options.editor.is_open = False
    work.wants_to_quit = True


def let_go(work: Workspace) -> None:
    """As the window closes. What is unsaved is offered by the next."""
    keep_safe(work)
    work.options.editor.judge.stop()
    for backup in filter(None, (draft.backup for draft in work.options.editor.drafts.values())):
        backup.release()
