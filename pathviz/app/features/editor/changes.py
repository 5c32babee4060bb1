"""Changes, renames and removes the things that a scenario already has. Each call is one step that can be undone.

These edits change the scenario itself, wherever the playhead is, and the run is simulated again.
"""

from dataclasses import replace

import numpy as np

from pathviz.app.features.editor import edits, expectations, forms, revisions
from pathviz.app.features.editor.forms import Values
from pathviz.app.features.editor.gates import edited_at_start
from pathviz.app.features.editor.history import ScenarioVersion
from pathviz.app.features.editor.picking import contents_of, keep_picked, pick, picked
from pathviz.app.features.editor.state import EditorState, refuse
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing, ThingPlace
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import quoted
from pathviz.formats.scenario.costs import costs_of
from pathviz.records import Array
from pathviz.scenario.commands import Demolish, RefusedError
from pathviz.scenario.parameters import objection_to
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning, with_types
from pathviz.scenario.unit_types import BUILT_IN, UnitType

_NOUNS = {Section.BUILDINGS: "building", Section.GROUPS: "group", Section.TYPES: "unit type"}


def _version(work: Workspace) -> ScenarioVersion:
    draft = draft_of(work)
    assert draft is not None
    return draft.version


def tuned_types(work: Workspace) -> dict[str, UnitType]:
    """Returns the unit types as they would be saved."""
    draft = draft_of(work)
    assert draft is not None
    return dict(draft.with_edited_types(work.source.latest_tuning).types)


def title_of(contents: ScenarioThings, thing: Thing) -> str:
    """Returns what a thing is called in a sentence, such as the one after "Undo"."""
    if (building := contents.building(thing)) is not None:
        return building.name
    if thing.section is Section.EXPECT:
        return contents[thing].name or "an expectation"
    return "a script entry" if thing.section is Section.SCRIPT else str(thing.key)


def values_of(work: Workspace, thing: Thing) -> Values:
    return forms.values_of(contents_of(work), thing, tuned_types(work) if thing.section is Section.TYPES else {})


def change(work: Workspace, thing: Thing, values: Values, doing: str = "changing") -> None:
    """Gives a thing new values, or says why it cannot have them."""
    contents, version = contents_of(work), _version(work)
    label, was_picked = f"{doing} {title_of(contents, thing)}", picked(work) == thing
    try:
        if thing.section is Section.EXPECT:
            if (rule := forms.expectation_from(contents, thing, values)) != contents[thing]:
                expectations.set_expectations(work, label, thing.key, [rule])
        else:
            scenario, walls = forms.with_values(contents, version.cut_walls, thing, values, tuned_types(work))
            if thing.section is Section.TYPES or not _is_same(scenario, contents.scenario):
                edits.revise(work, label, scenario, walls)
    except RefusedError as refusal:
        refuse(work, str(refusal))
        return
    work.state(EditorState).refusal = ""
    if thing.section is Section.SCRIPT:  # another time puts it elsewhere in the list
        now = contents_of(work)
        thing = next((one for one in now.things[Section.SCRIPT] if now[one] not in contents.entries), thing)
    if was_picked:
        keep_picked(work, thing)


def _is_same(one: Scenario, other: Scenario) -> bool:
    return one.commands == other.commands and one.ground.digest == other.ground.digest


def put(work: Workspace, thing: Thing, place: ThingPlace, doing: str = "moving") -> None:
    """Moves or resizes a thing."""
    change(work, thing, forms.values_at(contents_of(work), thing, values_of(work, thing), place), doing)


def rename(work: Workspace, thing: Thing, wanted: str) -> None:
    """Renames a thing, and changes all that names it."""
    contents, version, new = contents_of(work), _version(work), " ".join(wanted.split())
    scenario, was_picked = contents.scenario, picked(work) == thing
    section, old = Section.BUILDINGS if contents.building(thing) else thing.section, title_of(contents, thing)
    if new == (contents[thing].name if section is Section.EXPECT else old):
        return
    if reason := _objection_to_name(work, section, old, new):
        refuse(work, reason)
    elif section is Section.EXPECT:
        change(work, thing, values_of(work, thing) | {"name": new}, "renaming")
    else:
        if section is Section.TYPES:
            scenario = revisions.type_renamed(scenario, replace(tuned_types(work)[old], name=new), old)
            work.unit_type_name = new if work.unit_type_name == old else work.unit_type_name
        elif section is Section.GROUPS:
            scenario, work.state(EditorState).renamed_group = revisions.renamed(scenario, old, new), new
        else:
            scenario = revisions.building_renamed(scenario, old, new)
        edits.take_step(work, f"renaming {old}", version.revised(scenario).after_renaming(section, old, new))
        if was_picked or section is Section.GROUPS:
            keep_picked(work, thing if thing.section is Section.SCRIPT else Thing(section, new))


def _objection_to_name(work: Workspace, section: Section, old: str, new: str) -> str:
    contents = contents_of(work)
    if len(new) > edits.LONGEST_NAME:
        return f"a name has at most {edits.LONGEST_NAME} letters"
    if section is Section.EXPECT:
        is_taken = new and any(rule.name == new for rule in contents.scenario.expectations)
        return f"there is already an expectation {quoted(new)}" if is_taken else ""
    if section is Section.TYPES and old in BUILT_IN:
        return f"{quoted(old)} is built in, and keeps its name. Make a copy of it"
    if not new or new == edits.RESERVED_NAME:
        return f"a {_NOUNS[section]} needs a name" + (f", and YAML gives {new} a meaning of its own" if new else "")
    taken = {
        Section.BUILDINGS: revisions.building_names(contents.scenario),
        Section.GROUPS: {*contents.groups},
        Section.TYPES: {*tuned_types(work)},
    }
    return f"there is already a {_NOUNS[section]} {quoted(new)}" if new in taken[section] else ""


def remove(work: Workspace, thing: Thing) -> None:
    """Removes a thing, with the orders and expectations that name it."""
    contents = contents_of(work)
    scenario, label = contents.scenario, f"removing {title_of(contents, thing)}"
    if thing.section is Section.EXPECT:
        expectations.change_expectation(work, thing.key)
    elif thing.section is Section.BUILDINGS:
        edits.revise(work, label, *edited_at_start(scenario, _version(work).cut_walls, Demolish(thing.key)))
    elif thing.section is not Section.TYPES:
        gone = {*map(id, contents[thing] if thing.section is Section.SCRIPT else [contents[thing]])}
        edits.revise(work, label, revisions.without(scenario, lambda command: id(command) in gone))
    elif users := [spawn.group for spawn in scenario.spawns if spawn.type.name == thing.key]:
        refuse(work, f"group {quoted(users[0])} is of that type")
    elif thing.key in BUILT_IN:
        refuse(work, f"{quoted(thing.key)} is built in")
    else:
        types = {name: kind for name, kind in scenario.unit_types.items() if name != thing.key}
        edits.revise(work, label, replace(scenario, unit_types=types))
    if contents_of(work) is not contents:
        work.select(np.zeros(0, np.int64))


def remove_selected(work: Workspace) -> None:
    """Removes the picked thing, or else the selected units."""
    if (thing := picked(work)) is not None:
        remove(work, thing)
    else:
        edits.remove(work, work.viewer.selected)


def add_type(work: Workspace, original: str) -> None:
    """Adds a unit type that is a copy of another. It becomes the type that the Units tool places."""
    types = tuned_types(work)
    name = edits.free_name(original, types)
    edits.revise(work, f"adding {name}", with_types(edits.document(work), {name: replace(types[original], name=name)}))
    work.unit_type_name = name
    pick(work, Thing(Section.TYPES, name))


def paint_costs(work: Workspace, touched: Array, cost: int) -> None:
    """Sets the cost of some tiles. A script cannot change costs, so they hold from the start."""
    scenario, recording = edits.document(work), work.source.recording
    ground, costs = scenario.ground, costs_of(scenario.ground)
    if recording is None or (costs[touched] == cost).all():
        return
    terrain = replace(ground.terrain, costs=np.where(touched, np.uint8(cost), costs))
    tunings = work.source.latest_tuning, *([Tuning.of(recording.scenario)] if work.playhead.time else ())
    if objection := next(filter(None, (objection_to(tuning.values, terrain) for tuning in tunings)), ""):
        refuse(work, objection)
        return
    edits.revise(work, "painting costs", replace(scenario, ground=replace(ground, terrain=terrain)))
    if terrain.costs is None:
        work.notify("All tiles now cost the same, so the map has no costs.")
