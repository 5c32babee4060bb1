"""The menus, Esc, the command palette, changing a key and the saved layout, in the real window."""

import re
import shutil

import numpy as np
import pytest
from imgui_bundle import imgui
from recorded import STORED

from pathviz import resources
from pathviz.app.features.palette.entries import entries_of
from pathviz.app.features.palette.matching import matches
from pathviz.app.launch import new_workspace
from pathviz.app.shell.keymap import ENTRIES
from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.parts import PanelList
from pathviz.app.shell.preferences import size_to_open
from pathviz.app.shell.request import OpenRequest, read_request

TRACE = STORED / "trace-1.jsonl"


def workspace_on(file):
    work = new_workspace(request := OpenRequest(resources.find(file)), read_request(request))
    work.update(0)
    return work


def is_in_front(title):
    return not imgui.internal.find_window_by_name(title).hidden


def from_palette(app, query):
    app.key("P", control=True, shift=True)
    app.enter(query)


def test_the_palette_forgives_order_short_forms_and_mistakes():
    work = workspace_on(TRACE)
    wanted = {
        "restart": "run.restart",
        "recording save": "files.save_recording",
        "nxt fnd": "findings.next",
        "profielr": "profiler.panel",
        "show trails": "overlay trails",
        "screenshot": "export.start",
        "ctrl + o": "files.open",
        "open": "files.open",
        "shortcuts": "help.keys",
        "pb": "timeline.play_backwards",
        "SELECTALL": "selection.all",
    }
    assert {query: matches(query, entries_of(work))[0].id for query in wanted} == wanted
    assert [matches(query, entries_of(work)) for query in ("xyzzy", "%%", "z" * 5000)] == [[], [], []]
    assert matches("", entries_of(work), ["camera.fit"])[0].id == "camera.fit"
    work.close()


@pytest.mark.parametrize("name", ["trace-1.jsonl", "trace-1-navmesh.jsonl", "recording-1.mcap"])
def test_the_palette_has_every_action_and_says_what_each_impossible_one_needs(name):
    work = workspace_on(STORED / name)
    entries = {entry.id: entry for entry in entries_of(work)}
    assert work.actions.keys() - entries.keys() == {"palette.open"}
    assert [id for id, entry in entries.items() if entry.why_not and " needs " not in entry.why_not] == []
    lack = "a navmesh" if "navmesh" in name else "our engine runs" if "trace" in name else "a selected unit"
    assert entries["orders.hold"].why_not.endswith(f"{lack}.")
    assert ("overlay navmesh" in entries, "overlay clearance" in entries) == ("navmesh" in name, "navmesh" not in name)
    work.close()


def test_esc_closes_only_the_innermost_thing_and_no_key_acts_under_a_menu(window):
    app = window(TRACE, time=0)
    app.work.select(np.array([0]))

    def after_escape():
        app.key("ESCAPE")
        is_popup_open = imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)
        return is_popup_open, imgui.get_io().want_text_input, len(app.work.viewer.selected)

    for controls in (["menu:View", "menu:Camera"], ["speed"]):
        for control in controls:
            app.click(control)
        app.key("V")
        assert (app.work.viewer.camera.is_3d, after_escape()) == (False, (False, False, 1))
    app.key("O", control=True)
    app.frames()
    app.send("on_text", "half a name")
    assert [after_escape(), after_escape()] == [(True, False, 1), (False, False, 1)]
    app.key("O", control=True)
    app.frames()
    assert after_escape() == (False, False, 1)  # nothing was typed
    app.key("P", control=True, shift=True)
    app.send("on_text", "fit")
    assert [after_escape(), after_escape()] == [(False, False, 1), (False, False, 0)]


@pytest.mark.slow
def test_esc_in_a_panels_field_keeps_the_selection_and_the_palette_opens_from_it(window):
    app = window("head-on", time=0).start()
    app.key("A", control=True)
    app.show_tab("Parameters")
    app.click("search")
    app.key("ESCAPE")
    assert (imgui.get_io().want_text_input, len(app.work.viewer.selected)) == (False, 2)
    app.click("search")
    from_palette(app, "preset age1")
    assert app.work.tuning.preset == "age1"


@pytest.mark.slow
def test_all_that_is_typed_within_one_slow_frame_reaches_the_palette(window):
    from pyglet.window import key

    app, both = window(TRACE, time=0), key.MOD_ACCEL | key.MOD_SHIFT
    events = [("on_key_press", key.P, both), ("on_key_release", key.P, both)]
    for letter in "trails\r":
        symbol = key.ENTER if letter == "\r" else ord(letter)
        events += [("on_key_press", symbol, 0), ("on_text", letter), ("on_key_release", symbol, 0)]
    app.send("on_key_release", key.P, 0)
    for event in events:
        app.window.native.dispatch_event(*event)
    app.frames(20)
    assert ("trails" in app.work.viewer.overlays, app.work.dialog) == (True, None)


@pytest.mark.slow
def test_every_menu_fits_the_window_and_a_switch_has_a_tick(window, monkeypatch):
    app, ticks, item = window(TRACE, time=0), {}, imgui.menu_item
    monkeypatch.setattr(imgui, "menu_item", lambda *given: (ticks.update({given[0]: given[2]}), item(*given))[1])
    app.perform("score.panel")
    app.perform("camera.toggle_3d")
    for path in dict.fromkeys(entry.menus for entry in ENTRIES.values()):
        for name in path:
            app.click(f"menu:{name}")
        app.frames()
        menus = [one.window for one in imgui.get_current_context().open_popup_stack]
        assert [menu.pos.y + menu.size.y < 720 and not menu.scrollbar_y for menu in menus] == [True] * len(path)
        app.key("ESCAPE")
    ticked = {label.partition("menu:")[2] for label, is_on in ticks.items() if is_on}
    assert ({"score.panel", "camera.toggle_3d", "tools.select"} - ticked, "profiler.panel" in ticked) == (set(), False)


@pytest.mark.slow
def test_the_palette_is_worked_by_the_keyboard_alone(window, tmp_path):
    gone, config = shutil.copy(TRACE, tmp_path / "gone.jsonl"), tmp_path / "config"
    window(gone, config=config).close()
    gone.unlink()
    window(STORED / "trace-1-navmesh.jsonl", config=config).close()
    app = window(TRACE, time=0, config=config).start()
    from_palette(app, "trails")
    from_palette(app, "findings panel")
    assert ("trails" in app.work.viewer.overlays, app.work.dialog) == (True, None)
    assert is_in_front("Findings")
    for query, reason in (("orbit left", '"Orbit left" needs the 3D view.'), ("gone.jsonl", "gone.jsonl is missing.")):
        from_palette(app, query)
        assert reason in app.text
        app.key("ESCAPE")
    app.key("P", control=True, shift=True)
    app.key("DOWN")  # past the one that was run last
    app.key("ENTER")
    assert "trails" not in app.work.viewer.overlays
    from_palette(app, "trace navmesh jsonl")
    app.until(lambda: app.work.path.name == "trace-1-navmesh.jsonl")
    for name in ("File", "Open recent", "recent 1"):
        app.click(f"menu:{name}")
    app.until(lambda: app.work.path == TRACE)


@pytest.mark.slow
def test_every_panel_opens_from_the_palette(window):
    app = window(TRACE, time=0).start()
    entries, panels = {entry.id: entry for entry in entries_of(app.work)}, app.work.state(PanelList)
    for panel in (one for one in panels.all if one not in panels.unavailable):
        ids = [id for id, action in app.work.actions.items() if action.panel is panel] or [f"panel {panel.title}"]
        app.work.open_panels.clear()
        entries[ids[0]].run()
        app.frames(4)
        assert is_in_front(panel.title), panel.title


@pytest.mark.slow
def test_a_key_is_changed_in_the_list_and_a_clash_is_settled(window, tmp_path):
    app = window(TRACE, time=0, config=tmp_path / "config")

    def choose(action):
        app.scroll_to(f"key:{action}")
        app.click(f"key:{action}")

    def keys():
        return [bound_key(app.work, id) for id in ("camera.toggle_3d", "camera.fit")]

    app.key("F1")
    choose("camera.toggle_3d")
    app.key("ESCAPE")
    assert (keys(), app.work.dialog.title) == (["V", "F"], "Keys and mouse")
    choose("camera.toggle_3d")
    app.key("F")
    assert (keys(), 'F is the key of "Show the whole map".' in app.text) == (["V", "F"], True)
    app.click("Swap the keys")
    assert keys() == ["F", "V"]
    choose("camera.toggle_3d")
    app.click("reset key")
    app.click("Take it")
    assert keys() == ["V", ""]
    choose("camera.toggle_3d")
    app.key("SLASH", control=True)
    app.key("ESCAPE")
    app.close()

    app = window(TRACE, time=0, config=tmp_path / "config")
    app.key("V")
    app.key("SLASH", control=True)
    assert (app.work.viewer.camera.is_3d, keys()) == (True, ["Ctrl+/", ""])
    assert app.work.actions["camera.toggle_3d"].tooltip(app.work).endswith("(Ctrl+/)")
    app.key("F1")
    app.click("Reset all")
    app.click("Reset them")
    assert keys() == ["V", "F"]


@pytest.mark.slow
def test_the_map_and_the_panel_under_it_share_the_height_that_is_left(window):
    app = window(TRACE, time=0)

    def shares():
        app.frames(4)
        return app.work.map_size[1] / imgui.get_main_viewport().work_size.y

    app.perform("units.panel")
    usual = shares()
    x, y = app.places["timeline height"]
    app.drag_on_screen((x, y), (x, y - 150))
    assert (imgui.get_main_viewport().work_size.y < 500, shares()) == (True, pytest.approx(usual, abs=0.02))
    app.perform("units.panel")
    app.drag_on_screen(app.places["timeline height"], (x, y))
    app.perform("units.panel")
    assert (0.5 < usual < 0.6, shares()) == (True, pytest.approx(usual, abs=0.02))


@pytest.mark.slow
def test_the_size_and_the_layout_last_and_a_new_panel_joins_its_neighbours(window, tmp_path):
    def node_of(title):
        return imgui.internal.find_window_by_name(title).dock_id

    app = window(TRACE, time=0, config=(config := tmp_path / "config"))
    imgui.internal.dock_builder_dock_window("Scenarios", node_of("Unit"))
    app.window.native.set_size(1000, 600)
    app.frames(3)
    app.close()
    saved = (config / "layout.ini").read_text()
    (config / "layout.ini").write_text(older := re.sub(r"\[Window\]\[Findings\]\n(.+\n)+", "", saved))
    app = window(TRACE, time=0, config=config)
    assert (older != saved, node_of("Scenarios"), node_of("Findings")) == (True, node_of("Unit"), node_of("Unit"))
    assert size_to_open(app.work, (1920, 1080)) == (1000, 600)
