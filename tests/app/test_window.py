import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from pathviz import resources
from pathviz.formats.files import read_ground
from pathviz.overlays.custom import CustomOverlay
from pathviz.world.clearance import squared_clearance
from pathviz.world.ground import Domain

RIGHT, MIDDLE, SHIFT = 4, 2, 1
SKY = [86, 180, 233]


def test_the_map_is_up_before_the_kernels_and_then_the_crowd_moves(window):
    app = window("market-day")
    assert "the engine" in app.text
    assert app.color_at((96.5, 60)) == [176, 141, 100]  # the keep
    app.start().until(lambda: app.work.playhead.time > 0.5)
    assert "223 units" in app.text
    assert "the engine" not in app.text


def test_pause_step_and_restart(window):
    app = window("head-on").start()
    app.click("timeline.play")
    tick = round(app.work.scene.frame.time * 20)
    app.frames(5)
    assert f"tick {tick}\n" in app.text
    app.key("PERIOD")
    app.click("timeline.step")
    app.until(lambda: f"tick {tick + 2}\n" in app.text)
    app.key("COMMA")
    assert f"tick {tick + 1}\n" in app.text
    app.key("R")
    app.until(lambda: "tick 0\n" in app.text)
    assert app.color_at((3.5, 4.7)) == SKY


def test_full_speed_runs_to_the_verdict(window):
    app = window("head-on").start()
    app.click("speed")
    app.click("max")
    app.until(lambda: "3 of 3 expectations hold" in app.text)
    assert "tick 600\n" in app.text


def test_a_failed_expectation_leads_to_its_units(window, write):
    text = "map: ['........', '........']\ngroups: {a: {type: cavalry, at: [[4.5, 0.5], [0.5, 1.5]]}}\nduration: 1\n"
    app = window(write("a.yaml", text + "expect: [{group: a, reach: [4, 0, 4, 2], by: 0.5}]")).start()
    app.until(lambda: "1 of 2 never did (unit #1)" in app.text)
    app.click("failed units 0")
    assert (app.work.viewer.selected.tolist(), app.work.playhead.time) == ([1], 0.5)


@pytest.mark.parametrize("view", ["2d", "3d"])
def test_pick_inspect_and_order_in_both_views(window, view):
    app = window("friend-in-the-door").start()
    app.pause_at(0)
    if view == "3d":
        app.key("V")
    app.click((2.5, 4.5, 0.6))
    assert "#1  cavalry  (group rider)" in app.text
    app.drag_on_screen((270, 100), (950, 640))
    assert "2 units selected" in app.text
    app.click((10.5, 4.5))
    app.click((15.5, 2.5), RIGHT)
    app.click("Story")
    app.until(lambda: "was ordered to move to" in app.text)
    assert (app.work.scene.units[0].goal_x, app.work.scene.units[0].goal_y) == pytest.approx((15.5, 2.5), abs=0.1)


def test_pan_zoom_and_orbit(window):
    app = window("river-town").start()
    at, camera = app.on_screen((90, 60)), app.work.viewer.camera
    scale = camera.scale
    app.mouse("scroll", at, 0, 5)
    assert (camera.scale > 2 * scale, app.on_screen((90, 60))) == (True, pytest.approx(at, abs=2))
    app.drag_on_screen(at, (at[0] - 80, at[1] + 40), MIDDLE)
    assert app.on_screen((90, 60)) == pytest.approx((at[0] - 80, at[1] + 40), abs=3)
    app.click("camera.toggle_3d")
    yaw = camera.yaw
    app.drag_on_screen(at, (at[0] - 80, at[1]), RIGHT)
    assert (camera.is_3d, camera.yaw != yaw) == (True, True)


def drop_and_send(app, here, there):
    app.click("tools.units")
    app.click(here)
    app.until(lambda: "20 units selected" in app.text)
    app.click(there, RIGHT)
    app.key("SPACE")  # a bare map opens paused
    app.until(lambda: "moving\n20" in app.text)
    app.key("SPACE")
    app.show_tab("Search")
    assert "Search for #" in app.text


def test_drop_a_group_on_a_bare_map_and_send_it(window):
    drop_and_send(window("river-town").start(), (20, 62), (88, 62))


def test_the_same_on_a_starcraft_map(window, data):
    app = window(path := data / "movingai" / "sc1" / "Aftershock.map").start()
    is_roomy = squared_clearance(read_ground(path), Domain.LAND)[::2, ::2] > 64
    spots = np.argwhere(is_roomy)[:, ::-1]
    drop_and_send(app, spots[len(spots) // 4], spots[-len(spots) // 4])


def test_probe_a_path_and_play_its_search(window):
    app = window("gaps").start()
    bare = app.color_at((10.5, 20.5))
    app.key("_3")
    app.click((10.5, 20.5))
    app.click((40.5, 6.5))
    assert "Found: " in app.text
    app.key("N")
    assert "8 open, 1 closed" in app.text
    app.key("N")
    app.key("B")
    assert "8 open, 1 closed" in app.text
    assert "11.5, 19.5" in app.places
    red, _, blue = app.color_at((9.5, 21.5))
    assert red > bare[0] + 80 > blue - 80
    app.click("search.play")
    app.until(lambda: app.work.scene.player.is_at_end)
    app.click("type")
    app.click("boat")
    app.click((10.5, 20.5))
    app.click((40.5, 6.5))
    assert "The start is blocked" in app.text


def test_an_overlay_comes_with_its_legend(window):
    app = window("gaps").start()
    before = app.color_at((10, 20))
    app.scroll_to("Clearance")
    app.click("Clearance")
    app.frames()  # the legend is of what the last frame drew
    assert "0 to 4 tiles" in app.text
    assert app.color_at((10, 20)) != before


def test_a_slider_acts_on_the_next_tick_and_outlasts_a_restart(window):
    app = window("head-on").start()
    app.key("SPACE")
    app.find_parameter("search patience")
    app.click("search_patience")
    value = app.work.tuning.values["search_patience"]
    assert value == pytest.approx(25_000, abs=2000)
    app.until(lambda: app.work.live._run.sim.values["search_patience"] == value)
    before = app.work.live
    app.key("R")
    app.until(lambda: app.work.live is not before)
    assert app.work.live.scenario.params == {"search_patience": value}


def test_files_open_from_the_browser_the_picker_and_a_drop(window, write):
    app = window("head-on").start()
    app.show_tab("Scenarios")
    app.click("diagonal-wall")
    app.until(lambda: "touch at their corners" in app.text)
    app.send("on_file_drop", 0, 0, [str(write("één##.yaml", "map: ..\nabout: 100%s dropped"))])
    app.until(lambda: "100%s dropped" in app.text)
    write("picked.yaml", "map: ...\nabout: It was picked.")
    app.key("O", control=True)
    app.click("picked.yaml")
    app.until(lambda: "It was picked." in app.text)


@pytest.mark.parametrize(
    "text", ["map: ..\ngroups: {a: {type: vilager}}", "map: '##'\ngroups: {a: {type: villager, at: [[1, 0.5]]}}"]
)
def test_a_bad_file_shows_its_error_and_leaves_the_open_one(window, write, text):
    app = window("head-on").start()
    source = app.work.source
    app.send("on_file_drop", 0, 0, [str(write("bad.yaml", text))])
    app.until(lambda: "bad.yaml:2: " in app.text)
    app.key("ESCAPE")
    assert ("bad.yaml" in app.text, app.work.source, app.work.playhead.is_playing) == (False, source, True)


def test_help_lists_the_keys_and_menus_do_what_they_say(window):
    app = window("gaps").start()
    app.key("F1")
    assert "Space\nPlay or pause" in app.text
    app.click("Close")
    app.perform("camera.toggle_3d")
    assert app.work.viewer.camera.is_3d


def test_a_trace_plays_through_the_same_overlays(window):
    app = window(Path(__file__).parents[1] / "formats" / "stored" / "trace-1.jsonl").start()
    app.pause_at(0.1)
    app.click((1.61, 1.5))
    app.show_tab("Search")
    for expected in (
        "Waiting for 0.0 s: it is at a busy gate (#guard); #guard ",
        "morale\n80",
        "x_mood\ncalm",
        "Search for #7 and 1 more",
    ):
        assert expected in app.text
    app.click((2.5, 2.5), RIGHT)
    assert "takes no commands" in app.text


def test_a_trace_of_another_engine_plays(window, data):
    app = window(data / "traces" / "orca-corridor-jam.jsonl.gz").start()
    app.click("time")
    assert app.work.playhead.time == pytest.approx(50, abs=1)
    assert app.color_at(app.work.scene.positions[0]) == SKY
    assert "RVO2" in app.text


def test_a_fault_in_a_users_drawing_is_shown_and_the_window_goes_on(window):
    app = window(
        "head-on", custom=CustomOverlay(lambda draw, frame: draw.circle((1, 1), 1 / len(frame.units), layer="mine"))
    )
    assert "ZeroDivisionError" in app.text
    app.click("Close")
    app.start()
    assert "layer" in app.places


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs X and xdotool")
@pytest.mark.slow
@pytest.mark.slow
def test_the_real_process_answers_a_real_keyboard(kernels):
    def screen():
        time.sleep(0.4)
        return np.asarray(ImageGrab.grab((230, 100, 960, 640), xdisplay=os.environ["DISPLAY"])).astype(int)

    def eventually(condition):
        return any(condition() for _ in range(150))

    def press(key):
        subprocess.run(["xdotool", "mousemove", "1100", "600", "key", key], check=True)

    with subprocess.Popen([sys.executable, "-m", "pathviz"], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert eventually(lambda: (screen() == SKY).all(axis=2).sum() > 500)
            assert eventually(lambda: (screen() != screen()).any())
            press("space")
            assert eventually(lambda: (screen() == screen()).all())
            flat = screen()
            press("v")
            assert eventually(lambda: (screen() != flat).any(axis=2).mean() > 0.5)
            press("ctrl+q")
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def test_a_demo_opens_with_its_overlay_and_caption_and_takes_the_overlay_away_again(window):
    app = window("head-on").start()
    app.show_tab("Scenarios")
    app.click("demo-lanes")
    app.until(lambda: app.work.path.stem == "demo-lanes" and "Watch the tracks" in app.text)  # its tooltip says so too
    assert "lanes" in app.work.viewer.overlays
    app.click("demo-waiting")
    app.until(lambda: app.work.path.stem == "demo-waiting" and "Watch the seconds" in app.text)
    assert {"lanes", "waiting"} & app.work.viewer.overlays == {"waiting"}


def test_the_suite_runs_in_the_window_and_a_failure_opens_where_it_went_wrong(window, monkeypatch):
    sections = {"Demos": [], "Torture suite": [resources.find("plain-sight")]}
    monkeypatch.setattr("pathviz.app.features.scenarios.ui._sections", lambda *_: sections)
    app = window("head-on").start()
    app.click("preset")
    app.click("age1")
    app.show_tab("Scenarios")
    app.click("Run the suite")
    app.until(lambda: "fail 3" in app.places)
    app.click("fail 2")
    app.until(lambda: "plain-sight.yaml" in app.text and "tick 1\n" in app.text)
    assert (app.work.live.scenario.seed, app.work.tuning.preset, app.work.playhead.is_playing) == (2, "age1", False)


def test_a_chord_that_is_let_go_within_one_slow_frame_keeps_its_modifier(window):
    from pyglet.window import key

    app = window("head-on", time=0).start()
    app.send("on_key_press", key.LCTRL, 0)
    for event in (("on_key_press", key.A), ("on_key_release", key.A), ("on_key_release", key.LCTRL)):
        app.window.native.dispatch_event(*event, key.MOD_CTRL)
    app.frames(3)
    app.send("on_key_press", key.LCTRL, 0)
    for event in (("on_key_press", key.S), ("on_key_release", key.LCTRL), ("on_key_release", key.S)):
        app.window.native.dispatch_event(*event, key.MOD_CTRL * (event != ("on_key_release", key.S)))
    app.frames(3)
    assert (len(app.work.viewer.selected), app.work.dialog.title) == (2, "Save the recording")
