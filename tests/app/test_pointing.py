"""Links to units, the tooltip of a unit, and the camera that follows."""

import numpy as np
import pytest
from app.held_up import BLOCKER, WALKER, at_a_door, under_a_bridge
from tracing import event, jsonl

from pathviz.world.ground import Rect


def at_the_door(window, write, time=12):
    app = window(write("door.jsonl", at_a_door()), time=time).start()
    app.work.select(np.array([WALKER]))
    app.show_tab("Unit")
    app.until(lambda: "All 2 orders" in app.text)
    return app


def test_an_id_in_a_text_is_a_link_with_a_tooltip(window, write, links):
    app = at_the_door(window, write)
    place = links["#11"]  # in the sentence on lost time, which has a click of its own
    app.mouse("motion", place, 0, 0)
    app.frames()
    assert "#11\nStanding, with no order." in app.text
    app.drag_on_screen(place, place)
    assert app.work.viewer.selected.tolist() == [BLOCKER]


def test_a_link_is_drawn_on_its_id_wherever_the_text_wraps(window, write, links):
    app = at_the_door(window, write)
    app.work.notify("word " * 60 + "waits for #12 now")
    pixels = app.pixels()
    x, y = map(int, links["#12"])
    red, _, blue = np.moveaxis(pixels[y - 6 : y + 7, x - 6 : x + 16, :3], 2, 0)
    assert (blue > red + 60).sum() > 20
    assert not (red > blue + 110).any()  # the notice's own yellow is covered
    app.drag_on_screen((x, y), (x, y))
    assert app.work.viewer.selected.tolist() == [2]  # and the map under the notice did not get the click


def test_a_link_to_a_unit_that_has_left_goes_to_when_it_was_there(window, write, links):
    lines = [event("spawn", t=0, id=name, at=[name, 1]) for name in (1, 2)]
    lines += [event("frame", t=1, units=[[1, 1, 1], [2, 2, 1]]), event("remove", t=1, id=2)]
    lines += [event("frame", t=time, units=[[1, 1, 1]]) for time in (2, 3)]
    app = window(write("left.jsonl", jsonl(*lines)), time=3).start()
    app.until(lambda: app.work.analysis.events.is_up_to_date)
    app.work.notify("#2")
    app.frames()
    app.drag_on_screen(links["#2"], links["#2"])
    assert (app.work.playhead.time, app.work.has_selection) == (1, True)


def test_pointing_at_a_unit_says_what_holds_it_up(window, write):
    app = window(write("door.jsonl", at_a_door()), time=12).start()
    assert "behind #11" not in app.text
    app.mouse("motion", app.on_screen((7.5, 2.5)), 0, 0)
    assert "Held up, behind #11" in app.text


def off_centre(app):
    camera, scene = app.work.viewer.camera, app.work.scene
    place = camera.to_screen(scene.feet(scene.selected_rows))[0, :2]
    return np.abs(place / (camera.width, camera.height) - 0.5).max()


@pytest.mark.parametrize(("trace", "is_3d"), [(at_a_door, False), (under_a_bridge, True)])
def test_the_camera_follows_until_the_user_pans(window, write, trace, is_3d):
    app = window(write("run.jsonl", trace()), time=0).start()
    app.work.viewer.camera.is_3d = is_3d
    app.work.select(np.array([WALKER]))
    app.frames()
    app.work.look_at(Rect(*app.work.scene.positions[0]).widened(2 * app.work.scene.metre))
    app.frames()
    app.perform("camera.follow")
    assert "The camera follows #7" in app.text
    for time in (1.5, 2, 12, 0):
        app.work.playhead.seek(time)
        app.frames(1)
        assert off_centre(app) < 0.08
        assert WALKER in app.work.scene.in_view
    app.key("LEFT")
    focus = app.work.viewer.camera.focus
    app.work.playhead.seek(12)
    app.frames()
    assert app.work.viewer.camera.focus == focus
