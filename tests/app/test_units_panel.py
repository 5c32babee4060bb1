"""The Units panel and the dialog that goes to an id, in the real window."""

import numpy as np
from imgui_bundle import imgui
from tracing import event, jsonl

from pathviz.app.features.units.table import UnitsTable

T = 86400


def race():
    """Each of 40 units walks faster than the one before for two seconds, and then slower. "gone" leaves at 1 s."""
    yield event("spawn", t=T, id="gone", at=[0, 50])
    for unit in range(40):
        yield event("spawn", id=f"u{unit}", at=[0, unit], type=("archer", "knight")[unit % 2])
    for second in range(5):
        if second == 1:
            yield event("remove", t=T + 1, id="gone")
        if second == 3:
            yield event("spawn", t=T + 3, id="newcomer", at=[90, 50])
        steps = [(unit, unit * min(second, 2) + (40 - unit) * max(second - 2, 0)) for unit in range(40)]
        yield event("frame", t=T + second, units=[[f"u{unit}", x / 10, unit] for unit, x in steps])


def opened(window, write):
    app = window(write("race.jsonl", jsonl(*race())), time=T + 2).start()
    app.perform("units.panel")
    return app, settled(app)


def settled(app):
    table, work = app.work.state(UnitsTable), app.work
    app.frames(1)
    app.until(lambda: table.is_current and table.listing.columns.frame is work.scene.frame, rest=0.002)
    return table


def names(app, units):
    return [app.work.timeline.roster[unit].name for unit in units]


def test_rows_are_filtered_sorted_selected_pinned_and_copied(window, write, monkeypatch):
    from pyglet.window import key

    app, table = opened(window, write)
    work, copied = app.work, []
    monkeypatch.setattr(imgui, "set_clipboard_text", copied.append)
    app.click("units filter")
    app.enter("knight sped>3")
    app.until(lambda: 'Did you mean "speed"?' in app.text)
    app.click("units filter")
    app.key("A", control=True)
    app.enter("knight speed>3")
    app.click("sort by speed")
    assert names(app, settled(app).rows) == ["u39", "u37", "u35", "u33", "u31"]
    assert "5 of 42 units" in app.text

    app.click("unit 40")
    app.until(lambda: table.listing.columns.all["late"].text(40) and " s late" in app.text, rest=0.002)
    assert f"\n{table.listing.columns.all['late'].text(40)} s late" in app.text  # as the Unit panel says
    app.click("unit 36", modifiers=key.MOD_SHIFT)
    app.click("unit 38", modifiers=key.MOD_ACCEL)
    assert names(app, work.viewer.selected) == ["u35", "u39"]
    app.key("C", control=True)
    app.until(lambda: copied)
    assert [line.split("\t")[0] for line in copied[0].splitlines()] == ["id", "#u39", "#u35"]
    app.key("DOWN")
    assert names(app, work.viewer.selected) == ["u35"]
    place = app.places["pin row 34"]
    app.click("pin row 34")
    app.frames(4)
    assert app.places["pin row 34"] == place  # the timeline unfolds only when the mouse has left
    assert (names(app, work.pinned), names(app, work.viewer.selected)) == (["u33"], ["u35"])
    app.key("A", control=True)
    assert sorted(work.viewer.selected) == sorted(table.rows)

    app.mouse("motion", app.places["Columns"], 0, 0)
    app.frames(4)
    assert app.places["pin row 34"] != place
    app.click("Columns")
    app.click("show type")
    app.until(lambda: "sort by type" not in app.places)


def test_rows_stay_under_the_mouse_and_a_unit_that_is_selected_elsewhere_is_scrolled_to(window, write):
    app, table = opened(window, write)
    app.click("sort by speed")
    settled(app)
    app.mouse("motion", app.places["unit 40"], 0, 0)
    assert names(app, [table.hovered]) == ["u39"]
    app.work.playhead.seek(T + 4)
    assert names(app, settled(app).rows[:2]) == ["u39", "u38"]
    assert "0.10" in app.texts  # its speed now
    app.mouse("motion", app.places["units filter"], 0, 0)
    assert names(app, table.rows[:2]) == ["u0", "u1"]

    assert "#u30" not in app.texts
    app.work.select(np.array([0]))
    app.frames(4)
    assert {"#gone", "left", "42 units, 1 off the map, 1 selected"} <= set(app.texts)
    io = imgui.get_io()
    io.mouse_double_click_time, io.mouse_single_click_delay = 1000, 1001  # however slow the machine is
    app.click("unit 0")
    app.click("unit 0")
    app.until(lambda: app.work.playhead.time == T + 1)


def test_going_to_an_id_goes_to_the_nearest_time_at_which_it_is_on_the_map(window, write):
    app = window(write("race.jsonl", jsonl(*race())), time=T + 2).start()
    work = app.work

    def go_to(text, *keys):
        app.key("G", control=True)
        app.frames(2)
        app.send("on_text", text)
        for name in keys:
            app.until(lambda: "#u0" not in app.texts and "match 0" in app.places, rest=0.002)
            app.key(name)
        app.key("ENTER")
        app.until(lambda: work.dialog is None and "Looking" not in work.notice, rest=0.002)
        return *names(app, work.viewer.selected), work.playhead.time - T

    assert go_to("#u3") == ("u3", 2)
    assert go_to("u3", "DOWN", "DOWN", "TAB") == ("u31", 2)
    assert go_to("NEW") == ("newcomer", 3)
    assert work.scene.visible.distance_to(90, 50) == 0
    assert go_to("gone") == ("gone", 1)
    app.key("G", control=True)
    app.enter("#nobody")
    app.until(lambda: 'No unit\'s id has "nobody" in it.' in app.text)
    assert work.dialog is not None
    app.key("ESCAPE")
    assert (work.dialog, names(app, work.viewer.selected)) == (None, ["gone"])
