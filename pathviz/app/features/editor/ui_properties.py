"""The Properties panel: the values of the selected thing, under the keys that they have in the file."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.features.editor import changes, edits
from pathviz.app.features.editor.forms import Values, with_verb
from pathviz.app.features.editor.outcomes import refusal_of, verdict_color, verdict_on
from pathviz.app.features.editor.picking import contents_of, selected_thing, selection
from pathviz.app.features.editor.revisions import building_names
from pathviz.app.features.editor.state import EditorState
from pathviz.app.features.editor.things import Section, Thing
from pathviz.app.features.editor.ui_fields import GAP, TextFields
from pathviz.app.features.editor.ui_tools import EXPECTATION_HELP
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.widgets import dropdown, field_label, show_text, tooltip, visible_rows
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.scenario.script import TILE_NAMES
from pathviz.scenario.commands import VERBS
from pathviz.scenario.scenario import AREA_EXPECTATIONS, DEADLINE_EXPECTATIONS
from pathviz.scenario.unit_types import TYPE_PROPERTIES
from pathviz.timeline.findings import KINDS

_LABEL, _SMALL = 88, 24  # points
_RECT = ("x", "y", "width", "height")
_ORDERS = [name for name, kind in VERBS.items() if kind.verb.applies_to == "group"]
_ALL_UNITS = "(all units)"


class PropertiesPanel:
    def __init__(self) -> None:
        self._fields = TextFields()

    def __call__(self, work: Workspace) -> None:
        if not edits.can_edit(work) or (thing := selected_thing(work)) is None:
            show_text("Select a building, group, order or expectation, on the map or in the Editor panel.", DIM)
            return
        imgui.push_id(repr(thing))  # so that what is half typed for one thing is never given to the next
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(7, GAP))
        _Form(work, thing, self._fields).draw()
        imgui.pop_style_var()
        imgui.pop_id()


class _Form:
    """The controls of one thing, for one frame. What they change is applied after all of them have been drawn."""

    def __init__(self, work: Workspace, thing: Thing, fields: TextFields) -> None:
        self._work, self._thing, self._fields, self._contents = work, thing, fields, contents_of(work)
        self._values = changes.values_of(work, thing)
        self._changed: Values | None = None
        self._new_name: str | None = None

    def draw(self) -> None:
        work, thing = self._work, self._thing
        title, rows = {
            Section.BUILDINGS: ("Gate" if self._values.get("passable_by") else "Building", self._building),
            Section.GROUPS: ("Group", self._group),
            Section.SCRIPT: ("Script entry", self._entry),
            Section.EXPECT: ("Expectation", self._expectation),
            Section.TYPES: ("Unit type", self._unit_type),
        }[thing.section]
        is_removed = self._heading(title)
        rows()
        for problem in filter(None, (work.state(EditorState).refusal, refusal_of(work, self._contents, thing))):
            show_text(problem, BAD)
        if thing.section is Section.GROUPS and "at" in self._values:
            self._points("at", "Unit", can_add=False)
        if self._changed is not None:
            changes.change(work, thing, self._changed)
        elif self._new_name is not None:
            changes.rename(work, thing, self._new_name)
        elif is_removed:
            changes.remove(work, thing)

    def _heading(self, title: str) -> bool:
        """Draws the first row. Returns True if its button was pressed, to remove the thing."""
        label = f"{icons.ICON_FA_TRASH} Remove"
        right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        imgui.align_text_to_frame_padding()
        show_text(title, wrap=False)
        imgui.same_line(right - imgui.calc_text_size(label).x - 2 * imgui.get_style().frame_padding.x)
        is_pressed = imgui.button(f"{label}###remove thing")
        tooltip("Remove it, with any orders and expectations that name it")
        return is_pressed

    def _building(self) -> None:
        self._name(changes.title_of(self._contents, self._thing))
        self._rect("rect", "Tiles")
        self._list("passable_by", "Passable by", "The teams that pass, such as 1, 3. That makes it a gate", "nobody")

    def _group(self) -> None:
        self._name(self._thing.key)
        self._choice("type", "Type", changes.tuned_types(self._work), "The type of its units")
        if "area" in self._values:
            self._number("count", "Count", "How many units are scattered over the area")
            self._rect("area", "Area")
        self._number("player", "Player", "Who owns the units", "1")
        self._number("team", "Team", "Units of different teams are enemies", str(self._values.get("player", 1)))
        self._number("time", "Time (s)", "When the group appears", "0")
        self._rect("leave", "Leave at")

    def _entry(self) -> None:
        values, groups = self._values, self._contents.groups
        verb = next(name for name in VERBS if name in values)
        self._number("time", "Time (s)", "When it happens. An order waits for its group to appear", "0")
        if verb in _ORDERS:
            self._choice("group", "Group", groups, "Who gets the order")
            self._list("members", "Members", "Only these units of the group, counted from 0, such as 0, 2", "all")
            if (members := selection(self._work).get(values["group"])) is not None:
                imgui.set_cursor_pos_x(_LABEL)
                if imgui.button("Use the selected units", ImVec2(-1, 0)):
                    self._set("members", list(members))
                tooltip("Give the order to those of the group that are selected now")
            field_label("Order", _LABEL)
            if (picked := dropdown("verb", verb, _ORDERS, -1, VERBS[verb].verb.help)) and picked != verb:
                self._changed = with_verb(self._contents, self._thing, values, picked)
        self._argument(verb)
        if VERBS[verb].verb.can_wait:
            imgui.set_cursor_pos_x(_LABEL)
            is_changed, waits = imgui.checkbox("Wait for units to clear", "when_clear" in values)
            tooltip("Otherwise it is refused if a unit is in the way, which fails the run")
            if is_changed:
                self._set("when_clear", waits)

    def _argument(self, verb: str) -> None:
        values, help = self._values, VERBS[verb].verb.help
        if verb == "move":
            field_label("Goal", _LABEL)
            self._set(verb, self._fields.numbers("goal", values[verb], _RECT[:2]))
        elif verb == "patrol":
            self._points(verb, "Point", can_add=True)
        elif verb == "attack":
            self._choice(verb, "Target", self._contents.groups, help)
        elif verb == "gather":
            names, (source, depot) = sorted(building_names(self._contents.scenario)), values[verb]
            field_label("Source", _LABEL)
            self._set(verb, (picked := dropdown("source", source, names, -1, "Where they work")) and [picked, depot])
            field_label("Depot", _LABEL)
            self._set(verb, (picked := dropdown("depot", depot, names, -1, "Where they unload")) and [source, picked])
        elif verb == "build":
            self._building()
        elif verb == "demolish":
            self._choice(verb, "Demolish", sorted(building_names(self._contents.scenario)), help)
        elif verb == "paint":
            self._choice(verb, "Paint", TILE_NAMES, help)
        elif verb == "height":
            self._number(verb, "Height", help)
        if "tiles" in values and len(self._contents[self._thing]) == 1:
            self._rect("tiles", "Tiles")

    def _expectation(self) -> None:
        work, rule = self._work, self._contents[self._thing]
        (title, meaning), groups = EXPECTATION_HELP[rule.kind], self._contents.groups
        self._name(rule.name, "none")
        field_label("Group", _LABEL)
        choices = [_ALL_UNITS, *groups] if rule.kind == "no_finding" else groups
        if picked := dropdown("about group", rule.group or _ALL_UNITS, choices, -1, "Who it is about"):
            self._set("group", picked if picked in groups else "")
        if rule.kind in AREA_EXPECTATIONS:
            self._rect(rule.kind, rule.kind.capitalize())
        elif rule.kind == "catch":
            self._choice(rule.kind, "Catch", groups, meaning)
        elif rule.kind == "no_finding":
            self._choice(rule.kind, "No finding", KINDS, meaning)
        else:
            self._number(rule.kind, title, meaning)
        if rule.kind in DEADLINE_EXPECTATIONS:
            self._number("by", "By (s)", meaning)
        if rule.kind == "trips_at_least":
            self._number("from", "From (s)", "Only loads from this time on count", "0")
        if (verdict := verdict_on(work, rule)) is not None:
            show_text(verdict.text, verdict_color(verdict))
            if verdict.units:
                if imgui.button("Select the units that fail it"):
                    work.select(np.array(sorted(one for one in verdict.units if one < len(work.timeline.roster)), int))
                tooltip("They have red rings on the map")

    def _unit_type(self) -> None:
        self._name(self._thing.key)
        for key, figure in TYPE_PROPERTIES.items():
            self._number(key, key.replace("_", " ").capitalize(), f"In {figure.unit}. {figure.help}")
        self._choice("domain", "Domain", ("land", "water"), "What it moves on. Shallows are open to both")
        imgui.set_cursor_pos_x(_LABEL)
        if imgui.button("Add a copy", ImVec2(-1, 0)):
            changes.add_type(self._work, self._thing.key)
        tooltip("Add a unit type that starts with these values")

    def _set(self, key: str, value: Any) -> None:
        """Notes a key's new value, unless that is None."""
        if value is not None and value != self._values.get(key):
            self._changed = self._values | {key: value}

    def _name(self, name: str, hint: str = "") -> None:
        field_label("Name", _LABEL)
        self._new_name = self._fields.text("thing name", name, "A new name is carried to all that names it", hint)

    def _number(self, key: str, title: str, help: str, hint: str = "") -> None:
        field_label(title, _LABEL)
        self._set(key, self._fields.number(f"thing {key}", self._values.get(key), help, hint))

    def _list(self, key: str, title: str, help: str, hint: str) -> None:
        field_label(title, _LABEL)
        typed = self._fields.text(f"thing {key}", ", ".join(map(str, self._values.get(key, ()))), help, hint)
        self._set(key, None if typed is None else typed.replace(",", " ").split())

    def _choice(self, key: str, title: str, choices: Iterable[str], help: str) -> None:
        field_label(title, _LABEL)
        self._set(key, dropdown(f"thing {key}", self._values[key], choices, -1, help))

    def _rect(self, key: str, title: str) -> None:
        field_label(title, _LABEL)
        if key == "leave":
            tooltip("A unit that enters this rectangle is taken off the map. Empty a field to have none")
        parts = self._fields.numbers(key, self._values.get(key, ()), _RECT)
        self._set(key, "" if parts and key == "leave" and "" in parts else parts)

    def _points(self, key: str, title: str, can_add: bool) -> None:
        points = self._values[key]
        for number in visible_rows(len(points)):
            field_label(f"{title} {number + can_add}", _LABEL)  # members count from 0, as in a script
            before, point, after = points[:number], points[number], points[number + 1 :]
            spare = 2 * (_SMALL + GAP) * can_add
            if (typed := self._fields.numbers(f"{key} {number}", point, _RECT[:2], spare)) is not None:
                self._set(key, [*before, typed, *after])
            if can_add and _icon(f"{icons.ICON_FA_PLUS}###add point {number}", "Add a point, halfway to the next"):
                middle = np.mean([point, (after or points)[0]], axis=0).round(2).tolist()
                self._set(key, [*before, point, middle, *after])
            if can_add and _icon(f"{icons.ICON_FA_MINUS}###remove point {number}", "Remove this point"):
                self._set(key, [*before, *after])


def _icon(label: str, help: str) -> bool:
    imgui.same_line(0, GAP)
    is_pressed = imgui.button(label, ImVec2(_SMALL, 0))
    tooltip(help)
    return is_pressed
