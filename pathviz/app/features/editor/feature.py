"""The editor's actions, and what it does in each frame."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from pathviz.app.features.branches.commands import can_command
from pathviz.app.features.editor import changes, edits, saving
from pathviz.app.features.editor.gestures import TOOL_HANDLERS, finish_patrol
from pathviz.app.features.editor.history import Draft
from pathviz.app.features.editor.marks import draw_marks
from pathviz.app.features.editor.members import ids_of
from pathviz.app.features.editor.picking import contents_of, forget_pick, picked
from pathviz.app.features.editor.rerunning import is_rerunning, rerun
from pathviz.app.features.editor.revisions import timed_edits, tuned
from pathviz.app.features.editor.state import (
    ATTACK_TOOL,
    BUILDING_TOOL,
    COSTS_TOOL,
    EDITOR_ONLY_TOOLS,
    ERASE_TOOL,
    EXPECT_TOOL,
    GATHER_TOOL,
    HEIGHTS_TOOL,
    MOVE_TOOL,
    NEW_MAP,
    PATROL_TOOL,
    TERRAIN_TOOL,
    UNITS_TOOL,
    EditorState,
)
from pathviz.app.features.editor.tracking import draft_of, track
from pathviz.app.shell.actions import UiAction, dialog_action, tool_action
from pathviz.app.shell.colors import NOTICE
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.opening import open_run
from pathviz.app.shell.parts import SELECT_TOOL, Banner, Tool
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError, counted
from pathviz.formats.rules import Rules
from pathviz.overlays.costs import COSTS
from pathviz.scenario import commands
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources import unsaved
from pathviz.sources.jobs import BackgroundJob, JobCancelledError
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.run import Run
from pathviz.testing.result import Result, run_and_judge
from pathviz.timeline.frames import Frame


def _late_update(work: Workspace) -> None:
    editor = work.state(EditorState)
    track(work)
    saving.back_up_drafts(work)
    draft = draft_of(work)
    if draft is None:
        work.tool = SELECT_TOOL if work.tool in EDITOR_ONLY_TOOLS else work.tool
    elif draft.is_simulated:
        _select_placed(work)
    elif not (is_rerunning(work) or work.jobs.label):
        rerun(work, draft)
    _judge(work, draft)
    if not work.is_control_held:
        editor.stroke = None
    if work.tool is not PATROL_TOOL and editor.stroke is None:
        editor.points = []
    if work.tool is not GATHER_TOOL:
        editor.gather_source = ""
    if work.dialog is None:
        editor.quits_when_saved = False


def _select_dropped(work: Workspace) -> None:
    editor = work.state(EditorState)
    if (group := editor.dropped_group) and (roster := work.timeline.roster[:]) and roster[-1].group == group:
        work.select(np.flatnonzero([info.group == group for info in roster]))
        editor.dropped_group, work.tool = "", SELECT_TOOL


def _select_placed(work: Workspace) -> None:
    editor = work.state(EditorState)
    if editor.group_to_select and len(ids := ids_of(work.timeline.roster, {editor.group_to_select: ()})):
        work.select(ids)
        editor.group_to_select = ""


def _judge(work: Workspace, draft: Draft | None) -> None:
    """Runs the edited scenario to its end in the background, exactly as its file would run."""
    editor = work.state(EditorState)
    is_wanted = editor.is_open and draft is not None and draft.is_simulated and work.kernels.are_ready
    if draft is None or not is_wanted or not _can_fail(draft.version.document):
        editor.judge.cancel()
        editor.outcome = None
        return
    tuning, version = work.source.latest_tuning, draft.version
    question = version.identity, WINDOW_PLUGIN.plugin, tuning.preset, *tuning.values.values(), *tuning.types.values()
    editor.outcome = editor.judge.ask(
        work.jobs, question, partial(_outcome, editor, version.document, tuning, work.source.rules)
    )


def _can_fail(scenario: Scenario) -> bool:
    return bool(scenario.expectations) or any(command.time > 0 for command in scenario.commands)


def _outcome(editor: EditorState, scenario: Scenario, tuning: Tuning, rules: Rules, job: BackgroundJob) -> Result | str:
    def watch(frame: Frame) -> None:
        editor.judged_to = frame.time
        if job.is_cancelled():
            raise JobCancelledError

    try:
        return run_and_judge(
            Run(tuned(scenario, tuning), agenda=agenda_with_plugin(WINDOW_PLUGIN.plugin), forgets=True), watch, rules
        )
    except InputError as error:
        return str(error)


def _banners(work: Workspace) -> Iterator[Banner]:
    yield from _walled_gate(work)
    yield from _offer(work)


def _walled_gate(work: Workspace) -> Iterator[Banner]:
    if (draft := draft_of(work)) is not None and (warnings := draft.version.gate_warnings):
        name, warning = next(iter(warnings.items()))
        others = f" The same goes for {counted(len(warnings) - 1, 'other gate')}." if len(warnings) > 1 else ""
        yield Banner(
            f"The {warning}.{others}", NOTICE, {"Clear the ground under it": partial(_clear_under, work, name)}
        )


def _clear_under(work: Workspace, gate: str) -> None:
    edits.open_editor(work)
    contents = contents_of(work)
    for thing in reversed(contents.buildings[0]):  # from the end, so that the entries before keep their numbers
        if (building := contents.building(thing)) is not None and building.name == gate:
            changes.change(work, thing, changes.values_of(work, thing), "clearing the ground under")


def _offer(work: Workspace) -> Iterator[Banner]:
    if not (offers := work.state(EditorState).offers):
        return
    text = f"Edits to {offers[0].stem} were left unsaved."
    buttons: dict[str, Callable[[], object]] = {
        "Restore them": lambda: open_run(work, offers.pop(0), time=0),
        "Discard them": lambda: unsaved.discard(offers.pop(0)),
    }
    if len(offers) > 1:
        text += f" There are {len(offers)} such."
        buttons["Others"] = lambda: offers.append(offers.pop(0))
    yield Banner(text, NOTICE, buttons | {"Later": offers.clear})


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    work.state(EditorState).dropped_group = ""
    if request.time is None and _is_empty(work):
        work.playhead.seek(0)


def _is_empty(work: Workspace) -> bool:
    """True for a live run that has nothing to play yet."""
    return work.live is not None and work.source.is_editable and edits.is_still(work.live.scenario)


def _hint(work: Workspace) -> str:
    if work.tool is not SELECT_TOOL:
        return ""
    if work.state(EditorState).is_open and edits.can_edit(work):
        return "Click a thing to select it. Drag it to move it, or drag a handle to resize it. Right-click to order."
    if _is_empty(work) and not work.timeline.roster and not work.playhead.is_playing:
        units, play = key_of(work, "tools.units"), key_of(work, "timeline.play")
        return f"Paused, with no units. {units} places some, and {play} plays. Right-drag to pan, wheel to zoom."
    return ""


def _toggle_editor(work: Workspace) -> None:
    if work.state(EditorState).is_open:
        edits.close_editor(work)
    else:
        edits.open_editor(work)


def _editor_tool_action(tool: Tool, label: str) -> UiAction:
    """Returns the action that picks a tool whose settings are in the editor's panel, and so opens that."""

    def pick(work: Workspace) -> None:
        edits.open_editor(work)
        work.tool = tool
        if tool is COSTS_TOOL:
            work.viewer.overlays.add(COSTS.name)

    return UiAction(tool.id, label, pick, edits.can_edit, is_on=lambda work: work.tool is tool)


def _history_action(id: str, label: str, is_redo: bool) -> UiAction:
    step, detail = partial(edits.undo_or_redo, is_redo=is_redo), partial(edits.next_label, is_redo=is_redo)
    return UiAction(id, label, step, lambda work: bool(detail(work)), detail=detail)


def _has_timed_edits(work: Workspace) -> bool:
    return edits.can_edit(work) and bool(timed_edits(edits.document(work)))


def _is_placing_patrol(work: Workspace) -> bool:
    return work.tool is PATROL_TOOL and bool(work.state(EditorState).points)


def _can_order(work: Workspace) -> bool:
    return can_command(work) and work.has_selection


FEATURE = Feature(
    actions=(
        dialog_action("editor.new_map", "New map...", NEW_MAP),
        UiAction("editor.save", "Save the scenario", saving.save, edits.can_edit),
        UiAction("editor.save_as", "Save as scenario...", saving.ask_for_name, edits.can_edit),
        _history_action("editor.undo", "Undo", is_redo=False),
        _history_action("editor.redo", "Redo", is_redo=True),
        UiAction("editor.toggle", "Editor", _toggle_editor, is_on=lambda work: work.state(EditorState).is_open),
        UiAction(
            "editor.remove",
            "Remove what is selected",
            changes.remove_selected,
            lambda work: edits.can_edit(work) and (work.has_selection or picked(work) is not None),
        ),
        UiAction("editor.edits_to_start", "Move timed edits to the start", edits.bring_to_start, _has_timed_edits),
        UiAction("run.restart", "Restart", edits.restart),
        tool_action(UNITS_TOOL, "Place units", can_command),
        tool_action(TERRAIN_TOOL, "Paint terrain", can_command),
        _editor_tool_action(HEIGHTS_TOOL, "Paint heights"),
        _editor_tool_action(COSTS_TOOL, "Paint costs"),
        _editor_tool_action(BUILDING_TOOL, "Place a building or gate"),
        _editor_tool_action(EXPECT_TOOL, "Draw an expectation"),
        _editor_tool_action(ERASE_TOOL, "Erase things"),
        tool_action(MOVE_TOOL, "Move", lambda work: work.source.controls is not None and work.has_selection),
        tool_action(PATROL_TOOL, "Patrol", _can_order),
        UiAction("orders.end_patrol", "End the patrol's points", finish_patrol, _is_placing_patrol),
        tool_action(GATHER_TOOL, "Gather", _can_order),
        tool_action(ATTACK_TOOL, "Attack", _can_order),
        UiAction("orders.hold", "Hold", lambda work: edits.order(work, commands.Hold()), _can_order),
        UiAction("orders.stop", "Stop", lambda work: edits.order(work, commands.Stop()), _can_order),
    ),
    tools=TOOL_HANDLERS,
    update=_select_dropped,
    late_update=_late_update,
    draw_on_map=draw_marks,
    banners=_banners,
    hint=_hint,
    on_open=_on_open,
    on_select=forget_pick,
    on_quit=saving.ask_before_quitting,
    on_close=saving.release_backups,
)
