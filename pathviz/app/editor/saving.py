"""Saving a draft as a scenario, starting a new one, and seeing that none is lost."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from pathviz.app import comparing, opening
from pathviz.app.editor.backups import Backup, is_backup, left_behind
from pathviz.app.editor.history import Draft
from pathviz.app.editor.revisions import tuned
from pathviz.app.editor.staging import latest_tuning
from pathviz.app.editor.tracking import draft_of
from pathviz.app.request import Future, Request, read
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.files import read_file, read_ground
from pathviz.formats.output import write_bytes
from pathviz.formats.scenario import parse_scenario
from pathviz.formats.scenario_writer import NamedMap, scenario_text
from pathviz.playback.opening import Settings
from pathviz.sim.scenario import Scenario
from pathviz.sim.tuning import Tuning
from pathviz.world.ground import Ground, Terrain, Tile

SAVE_DIALOG, NEW_DIALOG, QUIT_DIALOG = "save scenario", "new map", "unsaved edits"


def document_of(future: Future, draft: Draft) -> Scenario:
    """A file has one tuning, so it is given the latest."""
    return tuned(draft.version.document, latest_tuning(future))


def save(work: Workspace) -> None:
    """A file that was not written here may have comments to lose, so it is never replaced unasked."""
    if work.options.editor.saved_to == work.path:
        save_as(work, work.path)
    else:
        work.dialog = SAVE_DIALOG


def save_as(work: Workspace, path: Path) -> None:
    """The file becomes the future's own."""
    future, draft, editor = work.future, draft_of(work), work.options.editor
    if draft is None or (recording := future.source.recording) is None:
        return
    document = document_of(future, draft)
    named = _map_file(future, document.ground, path)
    text = scenario_text(document, named, keeps_spare_types=True)
    parse_scenario(path, text, lambda _: (named or document).ground)  # nothing is replaced by a file that won't open
    write_bytes(path, text.encode())
    settings = Settings(parameter_file=future.settings.parameter_file)
    future.reading = read(Request(path, settings, rules=future.reading.rules_file))
    future.path, future.settings, future.baseline = path, settings, Tuning.of(settings.applied_to(document))
    draft.saved, editor.saved_to, work.own_folder = draft.version.identity, path, path.absolute().parent
    was_tuned = Tuning.of(document) != Tuning.of(recording.scenario)
    caveat = " Your tuning is in force from its start." * was_tuned
    work.tell(f"The scenario is saved in {path.name}, in {path.absolute().parent}.{caveat}")
    work.wants_to_quit, editor.quits_when_saved = editor.quits_when_saved, False


def _map_file(future: Future, ground: Ground, path: Path) -> NamedMap | None:
    """A map that has a file of its own nearby is named, as long as it has not been changed."""
    files: list[Path] = []
    with suppress(InputError, ValueError):
        content = read_file(future.path, touched=files) if isinstance(future.reading.content, Scenario) else None
        is_map = isinstance(content, Scenario) and content.is_only_a_map and not is_backup(future.path)
        file = files[0] if is_map else next(iter(files[1:]), None)
        if file is None or path.resolve() in (one.resolve() for one in files[files.index(file) :]):
            return None
        name, theirs = Path(os.path.relpath(file.resolve(), path.resolve().parent)), read_ground(file)
        if name.parts.count("..") <= 1 and _is_part_of(theirs, ground):
            return NamedMap(name.as_posix(), theirs)
    return None


def _is_part_of(part: Ground, whole: Ground) -> bool:
    terrains = {(ground.terrain.digest, ground.terrain.height_step) for ground in (part, whole)}
    return len(terrains) == 1 and all(
        (rect, part.gates.get(name)) == (whole.buildings.get(name), whole.gates.get(name))
        for name, rect in part.buildings.items()
    )


def new_map(work: Workspace, width: int, height: int, tile: Tile) -> None:
    """It opens as a backup does, since a future needs a file."""
    backup = Backup.named("untitled")
    backup.write(Scenario("untitled", Ground(Terrain(np.full((height, width), tile, np.uint8)))))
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


def _back_up(future: Future, draft: Draft) -> None:
    identity = draft.version.identity
    if not draft.is_unsaved and draft.backup is not None:
        draft.backup.discard()
        draft.backup = draft.backed_up = None
    elif draft.is_unsaved and draft.backed_up is not identity:
        draft.backed_up = identity  # it is tried once
        draft.backup = draft.backup or Backup.named(future.path.stem)
        draft.backup.write(document_of(future, draft))


def unsaved_futures(work: Workspace) -> list[Future]:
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
