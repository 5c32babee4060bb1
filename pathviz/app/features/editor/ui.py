"""The Editor panel: where edits go, the tools, and a list of what the scenario holds."""

from collections.abc import Callable
from dataclasses import replace

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz import limits
from pathviz.app.features.editor import edits, expectations
from pathviz.app.features.editor.history import label_for
from pathviz.app.features.editor.marks import words_for_rule
from pathviz.app.features.editor.outcomes import refusal_of, summary, verdict_color, verdict_on
from pathviz.app.features.editor.picking import contents_of, pick, selected_thing
from pathviz.app.features.editor.state import (
    CHANGED_ON_DISK,
    EDITOR,
    EXPECT_TOOL,
    NEW_MAP,
    PROPERTIES,
    UNSAVED_EDITS,
    EditorState,
)
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing, bounds_of
from pathviz.app.features.editor.ui_dialogs import NewMapDialog, changed_on_disk_dialog, unsaved_edits_dialog
from pathviz.app.features.editor.ui_fields import GAP, TextFields
from pathviz.app.features.editor.ui_properties import PropertiesPanel
from pathviz.app.features.editor.ui_tools import button_grid, limit_of, tool_box, tool_label
from pathviz.app.features.scenarios.ui import SCENARIOS
from pathviz.app.shell.colors import ACCENT, BAD, DIM, GOOD, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.parts import SELECT_TOOL, Dialog, Panel
from pathviz.app.shell.widgets import action_button, color_vector, show_text, tooltip, visible_rows
from pathviz.app.shell.workspace import Workspace
from pathviz.scenario.commands import GiveOrder, describe_action, describe_task
from pathviz.scenario.scenario import Scenario

_FILE_BUTTONS = {
    "editor.new_map": icons.ICON_FA_FILE,
    "editor.save": f"{icons.ICON_FA_FLOPPY_DISK} Save",
    "editor.undo": icons.ICON_FA_ROTATE_LEFT,
    "editor.redo": icons.ICON_FA_ROTATE_RIGHT,
}
_SECTIONS = {
    Section.EXPECT: ("Expectations", "What must hold for the run to pass"),
    Section.GROUPS: ("Groups", "The units"),
    Section.SCRIPT: ("Script", "Orders, and edits that were made as it ran"),
    Section.BUILDINGS: ("Buildings", "The buildings and gates that stand at the start"),
    Section.TYPES: ("Unit types", "Select one to change it, or to add a copy of it"),
}
_MARK = 20  # points for the mark before an expectation
_MOST_REASONS = 6
_SELECTED_ROW = f"{ACCENT}90"


class EditorPanel:
    def __init__(self) -> None:
        self._fields = TextFields()

    def __call__(self, work: Workspace) -> None:
        if not edits.can_edit(work):
            is_compiling = bool(work.jobs.awaited)
            show_text(
                "The engine is still compiling." if is_compiling else "A trace is played as it is, and takes no edits.",
                DIM,
            )
            action_button(work, "editor.new_map", "New map...")
            return
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(7, GAP))
        _file_buttons(work)
        _destination(work)
        tool_box(work)
        imgui.spacing()
        line, color, reasons = summary(work, edits.document(work))
        show_text(line, color, wrap=False)  # always one line, so that the rows below stay where they are
        tooltip(*reasons[:_MOST_REASONS])
        imgui.begin_child("contents")
        for section in _SECTIONS:
            _list(work, contents_of(work), section)
        self._settings(work, edits.document(work))
        imgui.end_child()
        imgui.pop_style_var()

    def _settings(self, work: Workspace, scenario: Scenario) -> None:
        if not _section("Scenario", None, "Its caption, duration and seed"):
            return
        tool_label("About")
        if (about := self._fields.text("about", scenario.about, "A sentence, shown over the map")) is not None:
            edits.amend(work, "the caption", lambda old: replace(old, about=" ".join(about.split())))
        tool_label("Duration")
        if (duration := self._fields.number("duration", scenario.duration, "In seconds")) is not None:
            try:
                expectations.set_duration(work, limit_of(float(duration)))
            except ValueError:
                work.notify(f"That should be a number. It stays {scenario.duration:g}.")
        tool_label("Seed")
        if (
            seed := self._fields.text("seed", str(scenario.seed), "It scatters the groups, and breaks ties")
        ) is not None:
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
    tooltip(
        "What you add is saved at the time of the playhead. At 0 s it is part of the map and the groups.",
        "What you move or change keeps its own time.",
    )
    button_grid(work, {"timeline.to_start": "Go to 0 s", "editor.edits_to_start": "Edits to 0 s"}, 2)
    imgui.separator()


def _section(title: str, count: int | None, help: str, is_open: bool = False) -> bool:
    text = title if count is None else f"{title} ({count})"
    is_open = imgui.collapsing_header(
        f"{text}###{title} section", imgui.TreeNodeFlags_.default_open.value if is_open else 0
    )
    tooltip(help)
    return is_open


def _list(work: Workspace, contents: ScenarioThings, section: Section) -> None:
    (title, help), things = _SECTIONS[section], contents.things[section]
    if not _section(title, len(things), help, is_open=section is not Section.TYPES):
        return
    chosen = selected_thing(work)
    for number in visible_rows(len(things)):
        thing, left = things[number], imgui.get_cursor_pos_x() + GAP
        words, color, details = _words_for(contents, thing), None, refusal_of(work, contents, thing)
        if section is Section.EXPECT:
            color = verdict_color(verdict := verdict_on(work, contents[thing]))
            details = "It is being judged" if verdict is None else verdict.text
        imgui.push_style_color(imgui.Col_.header.value, color_vector(_SELECTED_ROW))
        is_pressed = imgui.selectable(f"##{section} {number}", thing == chosen)[0]
        imgui.pop_style_color()
        tooltip(words, details or "Click to select it")
        if section is Section.EXPECT:
            imgui.same_line(left)
            mark = (
                icons.ICON_FA_HOURGLASS
                if verdict is None
                else icons.ICON_FA_CHECK
                if verdict.holds
                else icons.ICON_FA_BAN
            )
            show_text(mark, color, wrap=False)
        imgui.same_line(left + _MARK * (section is Section.EXPECT))
        show_text(words, color or (BAD if details else None), wrap=False)
        if is_pressed:
            _pick_from_list(work, contents, thing)


def _pick_from_list(work: Workspace, contents: ScenarioThings, thing: Thing) -> None:
    """Selects a thing, brings it into view, and takes up the Select tool so that it can be dragged."""
    pick(work, thing)
    footprint = contents.footprint(thing)
    if thing.section is Section.TYPES:
        work.unit_type_name = thing.key
    elif not (thing.section is Section.GROUPS and work.tool is EXPECT_TOOL):
        work.tool = SELECT_TOOL
    place = footprint.rect or (footprint.points and bounds_of(footprint.points))
    if place and not place.touches(view := work.scene.visible):
        work.look_at(place.widened(min(view.width, view.height) / 3))


def _words_for(contents: ScenarioThings, thing: Thing) -> str:
    value = contents[thing]
    match thing.section:
        case Section.EXPECT:
            return words_for_rule(value)
        case Section.GROUPS:
            return f"{thing.key}: {value.action.count:,} × {value.action.type.name}" + (
                f", at {value.time:g} s" if value.time else ""
            )
        case Section.BUILDINGS:
            teams = ", ".join(sorted(value.passable_by, key=int))
            return f"{value.name}: open to team {teams}" if teams else str(value.name)
        case Section.TYPES:
            return str(thing.key)
    match action := value[-1].action:
        case GiveOrder(group, task, members):
            words = f"{f'{len(members)} of ' if members else ''}{group}: {describe_task(task)}"
        case _:
            words = describe_action(action) if len(value) == 1 or contents.building(thing) else label_for([action])
    return f"{value[0].time:g} s  {words}"


def _hidden_panels(work: Workspace) -> list[Panel]:
    """Returns the editor's panels or the Scenarios panel. They take turns, because there is room for few tabs."""
    return [SCENARIOS] if work.state(EditorState).is_open else [EDITOR, PROPERTIES]


def ui() -> FeatureUi:
    dialogs: dict[Dialog, Callable[[Workspace], bool]] = {
        NEW_MAP: NewMapDialog(),
        UNSAVED_EDITS: unsaved_edits_dialog,
        CHANGED_ON_DISK: changed_on_disk_dialog,
    }
    return FeatureUi({EDITOR: EditorPanel(), PROPERTIES: PropertiesPanel()}, dialogs, hidden_panels=_hidden_panels)
