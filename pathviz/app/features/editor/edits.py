"""The edits that the user can make to a scenario.

With the editor open and the playhead at the start, an edit changes the start. Otherwise it is an ordinary command.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from pathviz import limits
from pathviz.app.features.branches.commands import can_command, give_commands
from pathviz.app.features.editor import revisions
from pathviz.app.features.editor.backups import is_backup
from pathviz.app.features.editor.forms import check_building
from pathviz.app.features.editor.gates import CutWalls, edited_at_start, opening_for
from pathviz.app.features.editor.history import READING_CHANGES, ScenarioVersion, label_for
from pathviz.app.features.editor.members import Members, members_of
from pathviz.app.features.editor.picking import selection, show_picked
from pathviz.app.features.editor.rerunning import tick_shown
from pathviz.app.features.editor.state import (
    EDITOR,
    EDITOR_ONLY_TOOLS,
    PROPERTIES,
    REFUSED,
    EditorState,
    ToolOptions,
    refuse,
)
from pathviz.app.features.editor.strokes import under_units
from pathviz.app.features.editor.things import Section, Thing
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.opening import restart_run
from pathviz.app.shell.parts import SELECT_TOOL
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.scenario.rectangles import rectangles
from pathviz.records import Array
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Command, Intervention, RefusedError
from pathviz.scenario.gates import WALLS
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.live import ORIGIN
from pathviz.world.ground import BLOCKS, Domain, Ground, Point, Rect, Tile

LONGEST_NAME = 60
RESERVED_NAME = "<<"  # YAML gives it a meaning


def can_edit(work: Workspace) -> bool:
    return can_command(work) and draft_of(work) is not None


def is_in_use(work: Workspace) -> bool:
    """True if commands must go through the edited scenario, which may be ahead of the run."""
    draft = draft_of(work)
    return can_edit(work) and draft is not None and (draft.is_protected or not draft.is_simulated)


def is_at_start(work: Workspace) -> bool:
    """True if an edit changes the start. It does so in the past of a run with no units too, rather than fork that."""
    if not can_edit(work):
        return False
    is_in_empty_past = not work.playhead.is_at_front and is_still(document(work))
    return is_in_empty_past or (work.state(EditorState).is_open and tick_shown(work) == 0)


def is_still(scenario: Scenario) -> bool:
    """True if nothing happens as the scenario plays: it has no units, and no timed changes."""
    return not any(command.time or isinstance(command.action, commands.Spawn) for command in scenario.commands)


def document(work: Workspace) -> Scenario:
    draft = draft_of(work)
    assert draft is not None
    return draft.version.document


def open_editor(work: Workspace) -> None:
    """Opens the editor. On a bare map it also goes to the start, because nothing has happened since."""
    editor = work.state(EditorState)
    if not editor.is_open and can_edit(work) and is_still(document(work)):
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
    if draft is not None and is_at_start(work):
        if tick_shown(work):
            work.playhead.seek(0)
        revise(work, label_for(actions), *edited_at_start(document(work), draft.version.cut_walls, *actions))
    elif draft is None or draft.is_simulated:
        give_commands(work, *actions)
    else:  # the run is about to be replaced, and would take them with it
        tick = tick_shown(work)
        given = (Command(action, tick / draft.version.scenario.tick_rate, ORIGIN) for action in actions)
        take_step(work, label_for(actions), draft.version.plus(Intervention(tick, tuple(given))))


def take_step(work: Workspace, label: str, version: ScenarioVersion) -> None:
    """Replaces the edited scenario, as one step that can be undone."""
    if (draft := draft_of(work)) is not None:
        draft.history, work.state(EditorState).refusal = draft.history.after(label, version), ""
        if work.notice.startswith(REFUSED):
            work.clear_notice()


def revise(work: Workspace, label: str, scenario: Scenario, cut_walls: CutWalls | None = None) -> None:
    """Makes a step whose result is this scenario, which has the edits so far in it."""
    if (draft := draft_of(work)) is not None:
        if len(scenario.expectations) < len(document(work).expectations):
            work.notify(f"Its expectations went with it. {key_of(work, 'editor.undo')} brings them all back.")
        version = draft.version.revised(scenario)
        take_step(work, label, version if cut_walls is None else replace(version, cut_walls=cut_walls))


def amend(work: Workspace, label: str, change: Callable[[Scenario], Scenario]) -> None:
    """Makes a step that leaves the commands alone, such as a new caption."""
    if (draft := draft_of(work)) is not None:
        take_step(work, label, draft.version.revised(change(draft.version.scenario), draft.version.edits))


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
    """Paints tiles, except those under units. Land removes the buildings on it, and a wall leaves gates open."""
    if (ground := _ground(work)) is None:
        return
    spared = touched & under_units(work.scene.frame, work.timeline.roster, int(BLOCKS[tile]))
    touched = touched & ~spared
    if tile in WALLS and not is_at_start(work):  # at the start, `edited_at_start` keeps the wall for when a gate leaves
        for x, y, width, height in (map(int, ground.buildings[name]) for name in ground.gates):
            touched[y : y + height, x : x + width] = False
    under = [
        name
        for name, (x, y, width, height) in ground.buildings.items()
        if tile is Tile.LAND and touched[int(y) : int(y + height), int(x) : int(x + width)].any()
    ]
    rects = rectangles(touched) if {*under} & {*ground.gates} or (ground.terrain.tiles[touched] != tile).any() else []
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


def free_name(wanted: str, taken: Collection[str]) -> str:
    stem = " ".join(wanted.split())[:LONGEST_NAME]
    return next(name for name in _names(stem) if name not in {*taken, RESERVED_NAME})


def build(work: Workspace, rect: Rect) -> None:
    """Places a building. A gate also clears the rock and the trees under it."""
    options, scenario, time = work.state(ToolOptions), document(work), work.scene.frame.time
    words = options.gate_teams.replace(",", " ").split() if options.is_gate else []
    if options.is_gate and not (words and all(_is_team(word) for word in words)):
        work.notify(f"A gate needs the teams that pass it: numbers up to {limits.PLAYERS}, such as 1, 3.")
        return
    wanted = options.building_name.strip() or ("gate" if options.is_gate else "building")
    name = free_name(wanted, revisions.building_names(scenario))
    building = commands.Build(name, rect, frozenset(str(int(word)) for word in words))
    try:
        check_building(scenario, building, time)
    except RefusedError as refusal:
        refuse(work, str(refusal))
        return
    if is_at_start(work):
        edit(work, building)
        show_picked(work, Thing(Section.BUILDINGS, name))
    elif (opening := opening_for(scenario, building, time)) and _has_units_on(work, rect):
        refuse(work, "a unit is in the way")  # the run would refuse only the gate, and leave a hole in the wall
        return
    else:
        edit(work, *opening, building)
    options.building_name = ""


def _has_units_on(work: Workspace, rect: Rect) -> bool:
    x, y, width, height = map(int, rect)
    covered = under_units(work.scene.frame, work.timeline.roster, Domain.LAND | Domain.WATER)
    return bool(covered[y : y + height, x : x + width].any())


def _is_team(word: str) -> bool:
    return word.isdecimal() and len(word) < 5 and int(word) <= limits.PLAYERS


def place(work: Workspace, where: Rect | Point) -> None:
    """Places a group over an area, or one unit at a point."""
    options, kind, scenario = work.state(ToolOptions), work.unit_type, document(work)
    name = free_name(kind.name, [work.state(EditorState).group_to_select, *(spawn.group for spawn in scenario.spawns)])
    spawn = commands.Spawn(name, kind, options.count, player=work.player, team=work.player)
    spawn = replace(spawn, area=where) if isinstance(where, Rect) else replace(spawn, count=1, at=(where,))
    if spawn.at and is_at_start(work) and (host := _group_to_join(work, spawn)) is not None:
        name = host.group
        revise(work, f"adding to {name}", revisions.placed(scenario, name, host.at + spawn.at))
    else:
        edit(work, spawn)
    work.state(EditorState).group_to_select = name
    work.show_panel(PROPERTIES)


def _group_to_join(work: Workspace, unit: commands.Spawn) -> commands.Spawn | None:
    """Returns the selected group, if it has fixed positions and the same type and player as the unit."""
    groups, kind = [*selection(work)], (unit.type.name, unit.player)
    alike = (one for one in document(work).spawns if one.at and (one.type.name, one.player) == kind)
    return next((one for one in alike if [one.group] == groups), None)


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


def bring_to_start(work: Workspace) -> None:
    work.playhead.seek(0)
    revise(work, "moving the edits to the start", revisions.brought_to_start(document(work)))


def drop_group(work: Workspace, area: Rect) -> None:
    """Places a group in the run while the editor is not in use."""
    editor, options = work.state(EditorState), work.state(ToolOptions)
    taken = {info.group for branch in work.branches.all for info in branch.source.timeline.roster[:]}
    name = next(name for n in count(1) if (name := f"dropped {n}") not in {*taken, editor.dropped_group})
    editor.dropped_group = name
    edit(work, commands.Spawn(name, work.unit_type, options.count, (), area, work.player, work.player))
