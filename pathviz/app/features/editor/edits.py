"""The edits that the user can make to a scenario.

With the editor open and the playhead at the start, an edit changes the start. Otherwise it is an ordinary command.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from pathviz import limits
from pathviz.app.features.branches.commands import can_command, give_commands
from pathviz.app.features.editor import deadlines, revisions
from pathviz.app.features.editor.backups import is_backup
from pathviz.app.features.editor.history import READING_CHANGES, ScenarioVersion, label_for
from pathviz.app.features.editor.members import Members, members_of
from pathviz.app.features.editor.rerunning import tick_shown
from pathviz.app.features.editor.state import EDITOR, EDITOR_ONLY_TOOLS, EditorState, ToolOptions
from pathviz.app.features.editor.strokes import rectangles, under_units
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.opening import restart_run
from pathviz.app.shell.parts import SELECT_TOOL
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import quoted
from pathviz.records import Array
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Command, Intervention
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.live import ORIGIN
from pathviz.world.ground import BLOCKS, Ground, Point, Rect, Tile

LONGEST_NAME = 60


def can_edit(work: Workspace) -> bool:
    return can_command(work) and draft_of(work) is not None


def is_in_use(work: Workspace) -> bool:
    """True if commands must go through the edited scenario, which may be ahead of the run."""
    draft = draft_of(work)
    return can_edit(work) and draft is not None and (draft.is_protected or not draft.is_simulated)


def is_at_start(work: Workspace) -> bool:
    return work.state(EditorState).is_open and can_edit(work) and tick_shown(work) == 0


def document(work: Workspace) -> Scenario:
    draft = draft_of(work)
    assert draft is not None
    return draft.version.document


def open_editor(work: Workspace) -> None:
    """Opens the editor. On a bare map it also goes to the start, because nothing has happened since."""
    editor = work.state(EditorState)
    if not editor.is_open and can_edit(work) and not document(work).commands:
        work.playhead.seek(0)
    editor.is_open = True
    work.show_panel(EDITOR)


def close_editor(work: Workspace) -> None:
    work.state(EditorState).is_open, work.tool = False, SELECT_TOOL if work.tool in EDITOR_ONLY_TOOLS else work.tool


def restart(work: Workspace) -> None:
    """Restarts the run: with the edits if the editor is in use, and otherwise from the file."""
    draft, playhead = draft_of(work), work.playhead
    if draft is None or not (work.state(EditorState).is_open or draft.is_unsaved or is_backup(work.path)):
        restart_run(work)
        return
    plays_on = playhead.is_playing or (work.live is not None and work.live.is_held and playhead.is_at_front)
    playhead.seek(0)
    draft.must_rerun, work.state(EditorState).plays_after_rerun = True, plays_on


def edit(work: Workspace, *actions: Action) -> None:
    draft = draft_of(work)
    if not actions:
        return
    if is_at_start(work):
        revise(work, label_for(actions), revisions.at_start(document(work), *actions))
    elif draft is None or draft.is_simulated:
        give_commands(work, *actions)
    else:  # the run is about to be replaced, and would take them with it
        tick = tick_shown(work)
        given = (Command(action, tick / draft.version.scenario.tick_rate, ORIGIN) for action in actions)
        draft.history = draft.history.after(label_for(actions), draft.version.plus(Intervention(tick, tuple(given))))


def revise(work: Workspace, label: str, scenario: Scenario) -> None:
    """Replaces the edited scenario, as one step that can be undone."""
    if (draft := draft_of(work)) is not None:
        lost = len(document(work).expectations) - len(scenario.expectations)
        if lost > 0:
            work.notify("Its expectations went with it. Ctrl+Z brings them all back.")
        draft.history = draft.history.after(label, ScenarioVersion(scenario))


def amend(work: Workspace, label: str, change: Callable[[Scenario], Scenario]) -> None:
    """Makes a change that leaves the commands alone, such as a new caption, as one step that can be undone."""
    if (draft := draft_of(work)) is not None:
        draft.history = draft.history.after(label, ScenarioVersion(change(draft.version.scenario), draft.version.edits))


def undo_or_redo(work: Workspace, is_redo: bool) -> None:
    """Undoes or redoes. Tuning is taken back at the playhead, and an edit as if it had never been made."""
    draft, tuning = draft_of(work), work.tuning
    if draft is None or tuning is None or (taken := draft.history.next_step(is_redo)) is None:
        return
    history = draft.history.stepped(is_redo, tuning)
    if isinstance(taken.state, Tuning):
        give_commands(work, *(changes := tuning.changes_to(taken.state)))
        draft.record(history)
        words = "; ".join(map(commands.describe_action, changes))
        work.notify(f"Back to {words}" if changes else "At this tick the tuning has those values already.")
    else:
        draft.history = history
        if taken.label == READING_CHANGES:
            draft.readings_undone += -1 if is_redo else 1
        work.notify(f"{'Redid' if is_redo else 'Undid'} {taken.label}.")


def next_label(work: Workspace, is_redo: bool) -> str:
    draft = draft_of(work)
    taken = None if draft is None else draft.history.next_step(is_redo)
    return "" if taken is None else taken.label


def _ground(work: Workspace) -> Ground | None:
    """Returns the ground that is shown, or the edited one if the run has not caught up with it yet."""
    draft = draft_of(work)
    return document(work).ground if is_at_start(work) and draft and not draft.is_simulated else work.scene.frame.ground


def paint(work: Workspace, touched: Array, tile: Tile) -> None:
    """Paints tiles, except those under units. Painting land also removes the buildings on it."""
    if (ground := _ground(work)) is None:
        return
    spared = touched & under_units(work.scene.frame, work.timeline.roster, int(BLOCKS[tile]))
    touched = touched & ~spared
    under = [
        name
        for name, (x, y, width, height) in ground.buildings.items()
        if tile is Tile.LAND and touched[int(y) : int(y + height), int(x) : int(x + width)].any()
    ]
    rects = rectangles(touched) if (ground.terrain.tiles[touched] != tile).any() else []
    edit(work, *map(commands.Demolish, under), *(commands.Paint(rect, tile) for rect in rects))
    if spared.any():
        work.notify("The tiles under units were left as they are.")


def paint_heights(work: Workspace, touched: Array, change: Callable[[Array], Array]) -> None:
    if (ground := _ground(work)) is None:
        return
    terrain = ground.terrain
    old = np.zeros(terrain.tiles.shape, np.int16) if terrain.levels is None else terrain.levels.astype(np.int16)
    new = change(old)
    touched = touched & (new != old)
    parts = ((level, rectangles(touched & (new == level))) for level in np.unique(new[touched]).tolist())
    edit(work, *(commands.SetHeight(rect, level) for level, rects in parts for rect in rects))


def _names(stem: str) -> Iterator[str]:
    return (f"{stem} {number}" if number > 1 else stem for number in count(1))


def _free_name(wanted: str, taken: Collection[str]) -> str:
    stem = " ".join(wanted.split())[:LONGEST_NAME]
    return next(name for name in _names(stem) if name not in {*taken, "<<"})  # YAML gives that one a meaning


def build(work: Workspace, rect: Rect) -> None:
    options, standing = work.state(ToolOptions), (_ground(work) or work.scene.frame).buildings
    words = options.gate_teams.replace(",", " ").split() if options.is_gate else []
    if options.is_gate and not (words and all(_is_team(word) for word in words)):
        work.notify(f"A gate needs the teams that pass it: numbers up to {limits.PLAYERS}, such as 1, 3.")
    elif under := [name for name, other in standing.items() if revisions.rects_overlap(rect, other)]:
        work.notify(f"Refused: {quoted(under[0])} stands there.")
    else:
        wanted = options.building_name.strip() or ("gate" if options.is_gate else "building")
        name = _free_name(wanted, revisions.building_names(document(work)))
        edit(work, commands.Build(name, rect, frozenset(str(int(word)) for word in words)))


def _is_team(word: str) -> bool:
    return word.isdecimal() and len(word) < 5 and int(word) <= limits.PLAYERS


def place(work: Workspace, where: Rect | Point) -> None:
    """Places a group over an area, or one unit at a point."""
    options, kind, scenario = work.state(ToolOptions), work.unit_type, document(work)
    name = _free_name(kind.name, [work.state(EditorState).group_to_select, *(spawn.group for spawn in scenario.spawns)])
    spawn = commands.Spawn(name, kind, options.count, player=work.player, team=work.player)
    spawn = replace(spawn, area=where) if isinstance(where, Rect) else replace(spawn, count=1, at=(where,))
    if spawn.at and is_at_start(work) and (host := _group_to_join(work, spawn)) is not None:
        name = host.group
        revise(work, f"adding to {name}", revisions.placed(scenario, name, host.at + spawn.at))
    else:
        edit(work, spawn)
    work.state(EditorState).group_to_select = name


def _group_to_join(work: Workspace, unit: commands.Spawn) -> commands.Spawn | None:
    """Returns the selected group, if it has fixed positions and the same type and player as the unit."""
    groups, kind = [*selection(work)], (unit.type.name, unit.player)
    alike = (one for one in document(work).spawns if one.at and (one.type.name, one.player) == kind)
    return next((one for one in alike if [one.group] == groups), None)


def selection(work: Workspace) -> Members:
    return members_of(work.timeline.roster, work.viewer.selected.tolist())


def order(work: Workspace, task: commands.Task, height: float = math.nan) -> None:
    """Orders the selected units. The editor orders each group separately, as a script does, so both runs agree."""
    if is_in_use(work) and selection(work):
        edit(work, *(commands.GiveOrder(group, task, members) for group, members in _known(work, selection(work))))
    elif len(work.viewer.selected):
        give_commands(work, commands.GiveOrder(tuple(work.viewer.selected.tolist()), task), height=height)
    else:
        work.notify("Select some units first: click one, or drag a box.")


def _known(work: Workspace, members: Members) -> list[tuple[str, tuple[int, ...]]]:
    """Returns the members whose groups are in the edited scenario. The run may still show one that was removed."""
    groups = {spawn.group for spawn in document(work).spawns}
    return [(group, some) for group, some in members.items() if group in groups]


def remove(work: Workspace, ids: Array) -> None:
    frame, roster, draft = work.scene.frame, work.timeline.roster, draft_of(work)
    if draft is None or not draft.is_simulated:  # the units that are shown may not be the document's
        work.notify("The last edit is still being simulated. Try again in a moment.")
        return
    removals = [commands.Remove(group, members) for group, members in members_of(roster, ids.tolist()).items()]
    if removals and is_at_start(work):
        scenario, groups = document(work), np.array([roster[unit].group for unit in frame.units["id"].tolist()], object)
        for one in removals:
            places = [(x, y) for x, y in frame.positions[groups == one.group].tolist()]
            scenario = revisions.without_members(scenario, one.group, one.members, places)
        revise(work, label_for(removals), scenario)
    else:
        edit(work, *removals)
    work.select(np.zeros(0, np.int64))


def remove_entries(work: Workspace, label: str, entries: Collection[Command]) -> None:
    revise(work, label, revisions.without(document(work), entries.__contains__))


def rename(work: Workspace, old: str, wanted: str) -> None:
    scenario = document(work)
    new = _free_name(wanted.strip() or old, [spawn.group for spawn in scenario.spawns if spawn.group != old])
    if new != old:
        revise(work, f"renaming {old}", revisions.renamed(scenario, old, new))
        work.state(EditorState).group_to_select = new


def bring_to_start(work: Workspace) -> None:
    work.playhead.seek(0)
    revise(work, "moving the edits to the start", revisions.brought_to_start(document(work)))


def groups_to_expect_of(work: Workspace) -> list[str]:
    """Returns the groups that a new expectation is about: the selected ones, or else the only one."""
    groups = [spawn.group for spawn in document(work).spawns]
    return [group for group in selection(work) if group in groups] or (groups if len(groups) == 1 else [])


def group_to_catch(work: Workspace) -> str:
    """Returns the target of a new `catch`: the chosen group, or else one that the chasers attack, or any other."""
    scenario, chasers = document(work), groups_to_expect_of(work)
    groups = [spawn.group for spawn in scenario.spawns]
    orders = [one.action for one in scenario.commands if isinstance(one.action, commands.GiveOrder)]
    attacked = [one.task.group for one in orders if one.units in chasers and isinstance(one.task, commands.Attack)]
    candidates = work.state(ToolOptions).target, *attacked, *(one for one in groups if one not in chasers), *groups
    return next((group for group in candidates if group in groups), "")


def expect(work: Workspace, rect: Rect | None = None) -> None:
    options, groups = work.state(ToolOptions), groups_to_expect_of(work)
    kind = options.expectation
    if kind == "no_finding":
        rules = [Expectation(kind, group, ORIGIN, finding=options.finding) for group in selection(work) or [""]]
    else:
        limit, target = options.limits.get(kind, 0), group_to_catch(work) if kind == "catch" else ""
        rules = [Expectation(kind, group, ORIGIN, rect or Rect(0, 0), limit, target=target) for group in groups]
    if rules:
        _set_expectations(work, "the expectation", len(document(work).expectations), rules)
    else:
        work.notify("Select a unit of the group that it is about, or click the group in the Editor panel.")


def change_expectation(work: Workspace, number: int, *rules: Expectation) -> None:
    """Replaces an expectation with `rules`. With no rules, it removes the expectation."""
    _set_expectations(work, f"{'changing' if rules else 'removing'} an expectation", number, rules)


def _set_expectations(work: Workspace, label: str, number: int, wanted: Sequence[Expectation]) -> None:
    """Puts expectations in the place of the one with this number, or at the end if there is no such one."""
    old = document(work).expectations
    duration = max(document(work).duration, deadlines.shortest_duration(wanted))
    rules = [deadlines.in_time(rule, duration) for rule in wanted]
    if rules != list(wanted):
        work.notify(f"The deadline is {rules[0].limit:g} s, because the run ends at {duration:g} s.")
    new = (*old[:number], *rules, *old[number + 1 :])
    if duration > document(work).duration:
        revise(work, label, replace(document(work), duration=duration, expectations=new))
    else:
        amend(work, label, lambda scenario: replace(scenario, expectations=new))


def set_duration(work: Workspace, seconds: float) -> None:
    old = document(work)
    revise(work, "the duration", new := deadlines.with_duration(old, seconds))
    if new.expectations != old.expectations:
        work.notify(f"Later deadlines were brought forward, because the run now ends at {new.duration:g} s.")


def drop_group(work: Workspace, area: Rect) -> None:
    """Places a group in the run while the editor is not in use."""
    editor, options = work.state(EditorState), work.state(ToolOptions)
    taken = {info.group for branch in work.branches.all for info in branch.source.timeline.roster[:]}
    name = next(name for n in count(1) if (name := f"dropped {n}") not in {*taken, editor.dropped_group})
    editor.dropped_group = name
    give_commands(work, commands.Spawn(name, work.unit_type, options.count, (), area, work.player, work.player))
