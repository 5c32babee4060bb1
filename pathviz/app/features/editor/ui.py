"""The Editor panel: where edits go, the tools, and what the scenario holds."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz import limits
from pathviz.app.features.editor import edits
from pathviz.app.features.editor.history import label_for
from pathviz.app.features.editor.marks import verdict_color, verdict_on, words_for_rule
from pathviz.app.features.editor.members import ids_of
from pathviz.app.features.editor.state import CHANGED_ON_DISK, EDITOR, NEW_MAP, UNSAVED_EDITS, EditorState, ToolOptions
from pathviz.app.features.editor.ui_dialogs import NewMapDialog, changed_on_disk_dialog, unsaved_edits_dialog
from pathviz.app.features.editor.ui_tools import GAP, button_grid, limit_of, tool_box, tool_label
from pathviz.app.features.scenarios.ui import SCENARIOS
from pathviz.app.shell.colors import BAD, DIM, GOOD, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.parts import Dialog, Panel
from pathviz.app.shell.widgets import action_button, show_text, text_color, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.scenario.commands import Command, Paint, SetHeight, Spawn, describe_action
from pathviz.scenario.scenario import Scenario
from pathviz.testing.result import Result

_FILE_BUTTONS = {
    "editor.new_map": icons.ICON_FA_FILE,
    "editor.save": f"{icons.ICON_FA_FLOPPY_DISK} Save",
    "editor.undo": icons.ICON_FA_ROTATE_LEFT,
    "editor.redo": icons.ICON_FA_ROTATE_RIGHT,
}
_SMALL = 24  # points across a button that is only an icon
_MOST_LISTED = 200


class EditorPanel:
    def __init__(self) -> None:
        self._typed = ""

    def __call__(self, work: Workspace) -> None:
        if not edits.can_edit(work):
            show_text(
                "The engine is still compiling."
                if work.jobs.awaited
                else "A trace is played as it is, and takes no edits.",
                DIM,
            )
            action_button(work, "editor.new_map", "New map...")
            return
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(7, GAP))
        _file_buttons(work)
        _destination(work)
        tool_box(work)
        imgui.spacing()
        imgui.begin_child("contents")
        self._expectations(work, edits.document(work))
        self._groups(work, edits.document(work))
        _script(work, edits.document(work))
        self._settings(work, edits.document(work))
        imgui.end_child()
        imgui.pop_style_var()

    def _field(self, name: str, value: str, help: str, hint: str = "") -> str | None:
        """Draws a text field. Returns what was typed, once the user leaves the field."""
        is_changed, text = imgui.input_text_with_hint(f"##{name}", hint, value)
        self._typed = text if is_changed else self._typed
        is_done = imgui.is_item_deactivated_after_edit() and self._typed != value
        tooltip(help)
        return self._typed if is_done else None

    def _figure(self, work: Workspace, name: str, value: float, help: str) -> float | None:
        typed = self._field(name, f"{value:g}", help)
        try:
            return None if typed is None else limit_of(float(typed))
        except ValueError:
            work.notify(f"That should be a number. It stays {value:g}.")
            return None

    def _expectations(self, work: Workspace, scenario: Scenario) -> None:
        _outcome(work, scenario)
        if not _section("Expectations", len(scenario.expectations), "What must hold for the run to pass", is_open=True):
            return
        for number, rule in enumerate(scenario.expectations[:_MOST_LISTED]):
            verdict = verdict_on(work, rule)
            if _remove_button(f"rule {number}", "Remove this expectation"):
                edits.change_expectation(work, number)
                return
            if rule.kind in work.state(ToolOptions).limits:
                imgui.set_next_item_width(44)
                if (limit := self._figure(work, f"limit {number}", rule.limit, "Its time or number")) is not None:
                    edits.change_expectation(work, number, replace(rule, limit=limit))
                    return
                imgui.same_line(0, GAP + 2)
            mark = "" if verdict is None else f"{icons.ICON_FA_CHECK if verdict.holds else icons.ICON_FA_BAN} "
            found = "" if verdict is None else verdict.found.partition(". ")[0]  # the tooltip has the rest
            outcome = found and f". {found[0].upper()}{found[1:]}"
            imgui.push_text_wrap_pos(0)
            with text_color(verdict_color(verdict)):
                imgui.text_unformatted(mark + words_for_rule(rule) + outcome)
            imgui.pop_text_wrap_pos()
            if verdict is None or not verdict.units:
                tooltip("It is being judged" if verdict is None else verdict.text)
                continue
            if imgui.is_item_clicked():
                work.select(np.array(sorted(unit for unit in verdict.units if unit < len(work.timeline.roster)), int))
            tooltip(f"{verdict.text}. Click to select the units that fail it")

    def _groups(self, work: Workspace, scenario: Scenario) -> None:
        arrivals = [(one, one.action) for one in scenario.commands if isinstance(one.action, Spawn)]
        if not _section("Groups", len(arrivals), "Select, rename or remove them", is_open=True):
            return
        selected = edits.selection(work)
        for number, (command, spawn) in enumerate(arrivals[:_MOST_LISTED]):
            if _remove_button(f"group {number}", "Remove the group, with its orders and expectations"):
                edits.remove_entries(work, f"removing {spawn.group}", [command])
                return
            if toggle(f"{spawn.count}###select group {number}", spawn.group in selected, 44):
                work.select(ids_of(work.timeline.roster, {spawn.group: ()}))
            tooltip(f"Select it: {spawn.type.name}, player {spawn.player}, from {command.time:g} s")
            imgui.same_line(0, GAP)
            imgui.set_next_item_width(-1)
            if (name := self._field(f"name {number}", spawn.group, "Its name. Type another to rename it")) is not None:
                edits.rename(work, spawn.group, name)
                return

    def _settings(self, work: Workspace, scenario: Scenario) -> None:
        if not _section("Scenario", None, "Its caption, duration and seed"):
            return
        tool_label("About")
        if (about := self._field("about", scenario.about, "A sentence, shown over the map")) is not None:
            edits.amend(work, "the caption", lambda old: replace(old, about=" ".join(about.split())))
        tool_label("Duration")
        if (duration := self._figure(work, "duration", scenario.duration, "In seconds")) is not None:
            edits.set_duration(work, duration)
        tool_label("Seed")
        if (seed := self._field("seed", str(scenario.seed), "It scatters the groups, and breaks ties")) is not None:
            if seed.strip().isdecimal() and len(seed) < 30 and int(seed) <= limits.SEED:
                edits.revise(work, "the seed", replace(scenario, seed=int(seed)))
            else:
                work.notify(f"A seed is a whole number from 0 to {limits.SEED:,}.")


def _file_buttons(work: Workspace) -> None:
    for name, icon in _FILE_BUTTONS.items():
        action_button(work, name, icon, width=0 if name == "editor.save" else 32)
        imgui.same_line(0, GAP)
    if imgui.button(f"{icons.ICON_FA_XMARK}###close editor", ImVec2(-1, 0)):
        edits.close_editor(work)
    tooltip(f"Hide the editor ({key_of(work, 'editor.toggle')}). The edits stay")


def _destination(work: Workspace) -> None:
    if edits.is_at_start(work):
        show_text("Edits change the start.", GOOD)
    else:
        show_text(f"Edits go in the script, at {work.scene.frame.time:.2f} s.", NOTICE, wrap=False)
    tooltip("An edit is saved at the time of the playhead. At 0 s it is part of the map and the groups")
    button_grid(work, {"timeline.to_start": "Go to 0 s", "editor.edits_to_start": "Edits to 0 s"}, 2)
    imgui.separator()


def _outcome(work: Workspace, scenario: Scenario) -> None:
    outcome = work.state(EditorState).outcome
    if isinstance(outcome, Result):
        show_text(f"Run to its end, it {'passes' if outcome.passed else 'fails'}.", GOOD if outcome.passed else BAD)
        for breach in outcome.breaches[:1]:
            show_text(breach.text.partition("\n")[0], BAD)
        for refusal in outcome.refusals[:3]:
            show_text(f"Refused at {refusal.time:g} s: {refusal.reason}", BAD)
    elif outcome is not None:
        show_text(f"It cannot be run: {outcome}", BAD)
    elif scenario.expectations:
        show_text(f"Judging it: {work.state(EditorState).judged_to:.0f} of {scenario.duration:g} s", DIM)


def _section(title: str, count: int | None, help: str, is_open: bool = False) -> bool:
    text = title if count is None else f"{title} ({count})"
    is_open = imgui.collapsing_header(
        f"{text}###{title} section", imgui.TreeNodeFlags_.default_open.value if is_open else 0
    )
    tooltip(help)
    return is_open


def _remove_button(name: str, help: str) -> bool:
    is_pressed = imgui.button(f"{icons.ICON_FA_TRASH}###remove {name}", ImVec2(_SMALL, 0))
    tooltip(help)
    if not is_pressed:
        imgui.same_line(0, GAP)
    return is_pressed


def _stroke(command: Command) -> object:
    """Returns a key that is equal for all the rectangles of one brush stroke."""
    is_painting = isinstance(command.action, Paint | SetHeight)
    return (command.time, label_for([command.action])) if is_painting else id(command)


def _script(work: Workspace, scenario: Scenario) -> None:
    script = (command for command in scenario.commands if not isinstance(command.action, Spawn))
    entries = [list(alike) for _, alike in groupby(script, _stroke)]
    if not _section("Script", len(entries), "Orders, and edits that were made as it ran", is_open=True):
        return
    for number, entry in enumerate(entries[:_MOST_LISTED]):
        if _remove_button(f"entry {number}", "Remove this entry"):
            edits.remove_entries(work, "removing a script entry", entry)
            return
        action = entry[0].action
        imgui.align_text_to_frame_padding()
        show_text(f"{entry[0].time:g} s: {describe_action(action) if len(entry) == 1 else label_for([action])}")


def _hidden_panels(work: Workspace) -> list[Panel]:
    """Returns the Editor or the Scenarios panel. They take turns, because their side has room for only three tabs."""
    return [SCENARIOS if work.state(EditorState).is_open else EDITOR]


def ui() -> FeatureUi:
    dialogs: dict[Dialog, Callable[[Workspace], bool]] = {
        NEW_MAP: NewMapDialog(),
        UNSAVED_EDITS: unsaved_edits_dialog,
        CHANGED_ON_DISK: changed_on_disk_dialog,
    }
    return FeatureUi({EDITOR: EditorPanel()}, dialogs, hidden_panels=_hidden_panels)
