"""The thing that is selected in the editor. Selecting units on the map selects their group too."""

import numpy as np

from pathviz.app.features.editor.members import Members, ids_of, members_of
from pathviz.app.features.editor.state import PROPERTIES, EditorState
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.workspace import Workspace


def contents_of(work: Workspace) -> ScenarioThings:
    draft = draft_of(work)
    assert draft is not None
    return draft.version.contents


def selection(work: Workspace) -> Members:
    """Returns the selected units as members of groups. It is worked out only when they change."""
    editor, roster, ids = work.state(EditorState), work.timeline.roster, work.viewer.selected
    if editor.selection is None or editor.selection[0] is not roster or editor.selection[1] is not ids:
        editor.selection = roster, ids, members_of(roster, ids.tolist())
    return editor.selection[2]


def picked(work: Workspace) -> Thing | None:
    """Returns the thing that was picked as a whole. It follows that thing through edits, undo and redo."""
    editor, draft = work.state(EditorState), draft_of(work)
    if editor.picked is None or draft is None or not editor.is_open:
        return None
    (thing, before), now = editor.picked, draft.version.contents
    if now is not before:
        same = now.same_as(thing, before)
        editor.picked = same and (same, now)
    return editor.picked[0] if editor.picked else None


def selected_thing(work: Workspace) -> Thing | None:
    """Returns the picked thing, or else the group of the selected units, if they are all of one."""
    groups = (Thing(Section.GROUPS, group) for group in selection(work) if len(selection(work)) == 1)
    return picked(work) or next((group for group in groups if group in contents_of(work)), None)


def pick(work: Workspace, thing: Thing) -> None:
    """Selects a thing in place of the selected units. They stay for a script entry, which may be given to them."""
    if thing.section is not Section.SCRIPT:
        is_group = thing.section is Section.GROUPS
        work.select(ids_of(work.timeline.roster, {thing.key: ()}) if is_group else np.zeros(0, np.int64))
    show_picked(work, thing)


def show_picked(work: Workspace, thing: Thing) -> None:
    keep_picked(work, thing)
    work.show_panel(PROPERTIES)


def keep_picked(work: Workspace, thing: Thing) -> None:
    """Makes a thing the picked one, and leaves the selected units alone."""
    editor, contents = work.state(EditorState), contents_of(work)
    editor.picked, editor.refusal = (thing, contents) if thing in contents else None, ""


def forget_pick(work: Workspace) -> None:
    editor = work.state(EditorState)
    editor.picked, editor.refusal = None, ""
