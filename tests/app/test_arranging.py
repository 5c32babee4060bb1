"""Selecting, dragging and typing in the editor, by mouse and keys."""

import pytest
from app.test_changing import TOWN
from app.test_editor import drag, settle

from pathviz.app.features.editor import edits
from pathviz.app.features.editor.revisions import spawn_of
from pathviz.app.features.editor.state import EditorState
from pathviz.app.features.editor.tracking import draft_of
from pathviz.scenario import commands
from pathviz.world.ground import Rect


@pytest.fixture
def app(window, write):
    app = window(write("town.yaml", TOWN), time=0).start()
    app.key("F2")
    return app


def type_into(app, field, text):
    app.click(field)
    app.enter(text)
    settle(app)


def labels(app):
    return [step.label for step in draft_of(app.work).history.undo]


def test_things_are_moved_and_resized_by_dragging_and_each_drag_is_a_step(app):
    drag(app, (4.5, 0.5), (8.4, 3.6))
    drag(app, (9, 4), (10.1, 4.9))  # its corner, now that it is selected
    drag(app, (10.5, 2.5), (7.5, 1.5))  # the goal
    drag(app, (3.5, 1.5), (4.5, 2.5))  # one cart
    assert app.work.viewer.selected.tolist() == [1]
    drag(app, (10.5, 1), (9.5, 2))  # the expectation's edge
    x, y = app.work.scene.positions[2]
    drag(app, (x, y), (x + 1, y + 1))  # one of the crowd
    scenario = edits.document(app.work)
    assert (scenario.ground.buildings["camp"], scenario.expectations[0].rect) == (Rect(8, 3, 2, 2), Rect(8, 1, 3, 1))
    assert (spawn_of(scenario, "carts").at, spawn_of(scenario, "crowd").area) == (
        ((2.5, 0.5), (4.5, 2.5)),
        (2, 3, 2, 2),
    )
    assert scenario.commands[2].action.task == commands.Move((7.5, 1.5))
    drag(app, (1.3, 1.8), (5.5, 5.8))  # from empty ground, a drag still selects units
    assert app.work.viewer.selected.tolist() == [1, 2, 3, 4]
    app.click((0.5, 0.5))
    app.key("DELETE")
    settle(app)
    assert labels(app) == [
        *("moving camp", "resizing camp", "moving a script entry", "moving carts", "moving an expectation"),
        *("moving crowd", "removing mine"),
    ]


@pytest.mark.slow
def test_a_name_is_used_once_and_only_for_the_thing_that_it_was_typed_for(app):
    app.key("_7")
    app.click("Name")
    app.enter("tower")
    drag(app, (8.5, 3.5))
    drag(app, (9.5, 3.5))
    app.key("_1")
    app.click((0.5, 0.5))
    type_into(app, "thing name", "camp")
    assert 'Refused: there is already a building "camp".' in app.text
    app.click("thing name")
    app.frames(2)
    app.send("on_text", "pit")
    app.click((4.5, 0.5))  # with no Enter
    settle(app)
    type_into(app, "rect width", 2)
    buildings = edits.document(app.work).ground.buildings
    assert ([*buildings], buildings["camp"].width) == (["pit", "camp", "tower", "building"], 2)
    assert "1 s  carts: gather from pit to camp" in app.text


@pytest.mark.slow
def test_a_script_entry_gets_another_time_verb_and_units(app):
    app.click(app.work.scene.positions[3])
    app.click("script 0")
    app.click("Use the selected units")
    app.click("verb")
    app.click("patrol")
    type_into(app, "thing time", 3.5)
    type_into(app, "patrol 0 x", 40)
    assert "Refused: a patrol point, [40, 2.5], is off the 12×6 map." in app.text
    app.click("add point 0")
    last = edits.document(app.work).commands[-1]
    patrol = commands.Patrol(((10.5, 2.5), (6.25, 2.75), (2, 3)))
    assert (last.time, last.action) == (3.5, commands.GiveOrder("crowd", patrol, (1,)))


@pytest.mark.slow
def test_rows_stay_put_as_verdicts_arrive_and_nothing_passes_without_expectations(app):
    def rows():
        return [app.places[name] for name in ("expect 0", "groups 1", "script 3", "buildings 0")]

    app.until(lambda: "Run to its end, it passes." in app.text)
    before = rows()
    app.click("script 3")
    type_into(app, "thing time", 0.5)  # so that the order to gather is refused
    app.click("expect 0")
    app.click("avoid x")
    app.enter(1)
    while "Run to its end, it fails." not in app.text:
        assert rows() == before
        app.until(lambda: True)
    assert rows() == before
    app.key("Z", control=True)
    app.key("Z", control=True)
    app.key("DELETE")
    app.until(lambda: app.work.state(EditorState).outcome)
    assert ("No expectations: nothing is tested." in app.text, "it passes" in app.text) == (True, False)
