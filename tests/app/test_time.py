"""Going about in time, and keeping what was seen."""

import os
import subprocess
import sys
import time

import pytest
from PIL import Image
from recorded import PINNED, STORED

from pathviz.app.features.export.feature import ExportState
from pathviz.formats.files import read_file
from pathviz.sources import unsaved
from pathviz.timeline.timeline import Bookmark

RECORDING = STORED / "recording-1.mcap"
SHIFT = 1


def test_scrub_loop_and_play_backwards(window):
    app = window(RECORDING).start()
    playhead, (x, y) = app.work.playhead, app.places["time"]
    app.click("time")
    assert playhead.time == pytest.approx(4.5, abs=0.06)
    app.key("SPACE", shift=True)
    app.until(lambda: playhead.time < 4.3)
    app.drag_on_screen((x, y), (x + 30, y), modifiers=SHIFT)
    app.key("L")
    assert playhead.loop == pytest.approx((4.5, 4.8), abs=0.06)
    playhead.seek(4.7)
    app.key("SPACE")
    app.until(lambda: playhead.time < 4.65)
    app.key("L")
    app.until(lambda: playhead.time > 5)


def test_a_units_events_and_searches_are_gone_through(window):
    app = window(RECORDING).start()
    app.key("HOME", control=True)
    app.click(app.work.scene.positions[0])
    timeline, visited = app.work.timeline, []
    times = sorted({time for time, _ in timeline.story(0, 0, 9)})
    for key in ["PAGEDOWN"] * len(times) + ["PAGEUP"]:
        app.key(key)
        visited.append(app.work.playhead.time)
    assert visited == [*times, times[-2]]
    app.key("ESCAPE")
    app.key("HOME", control=True)
    for search in list(timeline.searches)[:4]:
        app.key("N", shift=True)
        assert f"Search for #{search.unit}" in app.text
        assert app.work.scene.player.route.expansions == search.expansions
    app.key("N")
    assert "1 closed" in app.text


def test_bookmarks_are_saved_with_the_recording_which_asks_before_it_replaces(window, write):
    old = write("head-on.mcap", "precious")
    app = window("head-on").start()
    app.run_to(2)
    app.click(app.work.scene.positions[1])
    app.key("M")
    app.enter("100%s ## here")
    app.run_to(3.3)
    app.key("S", control=True)
    app.click("Save")
    assert ("head-on.mcap: this file exists, and is not a pathviz recording" in app.text, old.read_text()) == (
        True,
        "precious",
    )
    app.click("Replace it")
    app.until(lambda: "is saved in head-on.mcap" in app.text)
    assert (read_file(old).bookmarks, read_file(old).timeline.end) == ((Bookmark(2, "100%s ## here", 1),), 3.3)
    app.key("O", control=True)
    app.click("head-on.mcap")
    app.until(lambda: app.work.live is None)
    app.key("HOME", control=True)
    app.key("PAGEDOWN", control=True)
    assert ("tick 40\n" in app.text, "100%s ## here" in app.text, app.work.viewer.unit) == (True, True, 1)
    app.close()
    assert not list(unsaved.folder().iterdir())


def test_a_run_with_unsaved_bookmarks_is_kept_and_offered(window):
    app = window("head-on").start()
    app.key("M")
    app.enter("Look")
    assert unsaved.abandoned_runs() == []  # it is in use
    app.key("R")
    app.until(lambda: "A run was left unsaved: head-on" in app.text)
    assert read_file(unsaved.abandoned_runs()[0].path).bookmarks[0].note == "Look"
    app.click("Discard it")
    assert unsaved.abandoned_runs() == []


@pytest.mark.skipif(sys.platform != "linux", reason="it sets the state folder as Linux does")
@pytest.mark.slow
def test_after_a_crash_the_window_offers_the_run(window, monkeypatch, tmp_path):
    folder = tmp_path / "state" / "pathviz" / "unsaved"
    monkeypatch.setattr(unsaved, "folder", lambda: folder)
    command = [sys.executable, "-m", "pathviz", "head-on", "--time", "7.35"]
    with subprocess.Popen(command, env=os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}) as process:
        try:
            while not any(b'"end":7.35' in path.read_bytes() for path in folder.glob("*/*.mcap")):
                assert process.poll() is None
                time.sleep(0.2)
            assert unsaved.abandoned_runs() == []
        finally:
            process.kill()
    app = window("maze").start()
    assert "7.35 s long" in app.text
    app.click("Open it")
    assert "Discard it" not in app.places
    app.until(lambda: "cut off, and is read as far as it goes: 7.35 s" in app.text)
    app.key("S", control=True)
    app.enter("rescued")
    app.until(lambda: "is saved in rescued.mcap" in app.text)
    assert (read_file(tmp_path / "rescued.mcap").notice, unsaved.abandoned_runs()) == ("", [])


def test_the_window_records_to_a_file_with_its_commands(window, tmp_path, pathviz):
    app = window("head-on", record=tmp_path / "r.mcap").start()
    app.run_to(2)
    app.key("A", control=True)
    app.key("H")
    app.until(lambda: app.work.source.recording.interventions)
    app.run_to(3)
    app.close()
    assert pathviz("verify", tmp_path / "r.mcap", "--json")[1]["ticks"] == 60
    assert "was ordered to hold" in pathviz("log", tmp_path / "r.mcap")[1]


def test_of_a_damaged_recording_only_the_intact_part_is_shown(window, write):
    data = bytearray(RECORDING.read_bytes())
    data[len(data) // 2] ^= 1
    app = window(write("bad.mcap", bytes(data))).start()
    assert ("The recording is damaged" in app.text, 0 < app.work.timeline.end < 6) == (True, True)


def test_a_changed_scenario_or_map_reloads_and_a_broken_one_is_reported(window, write):
    write("m.txt", ".....")
    path = write("s.yaml", "map: m.txt\nabout: One.\ngroups: {a: {type: villager, at: [[1, 0.5]]}}")
    app = window(path).start()
    app.run_to(2)
    write("s.yaml", "map: m.txt\nabut: Two.")
    app.until(lambda: "s.yaml:2: " in app.text)
    assert "One." in app.text
    write("s.yaml", "map: m.txt\nabout: Three.\ngroups: {a: {type: villager, at: [[1, 0.5], [2, 0.5]]}}")
    app.until(lambda: "Three." in app.text and "tick 40\n2 units" in app.text)
    assert "s.yaml:2: " not in app.text
    write("m.txt", ".......")
    app.until(lambda: app.work.scene.frame.ground.width == 7)


def test_export(window, tmp_path):
    app = window(PINNED).start()
    app.run_to(2)
    app.work.playhead.loop = (1, 1.5)
    for kind, name in (("GIF", "a.gif"), ("MP4", "a.mp4"), ("PNG of this moment", "a.png"), ("Text log", "a.txt")):
        app.key("E", control=True)
        app.click("format")
        app.click(kind)
        app.click("Choose the file...")
        app.enter(tmp_path / "a")
        app.until(lambda: name in app.work.notice)  # noqa: B023
    with Image.open(tmp_path / "a.gif") as gif, Image.open(tmp_path / "a.png") as png:
        assert (gif.n_frames, gif.size, png.size) == (11, app.work.map_size, app.work.map_size)
        place = app.work.scene.positions[0]
        assert list(png.getpixel(tuple(app.work.viewer.camera.to_screen(place)[0, :2]))) == app.color_at(place)
    assert (tmp_path / "a.mp4").stat().st_size > 2000
    assert "hut was built" in (tmp_path / "a.txt").read_text()


def test_an_export_that_is_stopped_leaves_the_old_file(window, write):
    old = write("recording-1.gif", "precious")
    app = window(RECORDING).start()
    app.work.own_folder = old.parent
    app.key("E", control=True)
    app.work.state(ExportState).speed = 0.1
    app.work.state(ExportState).size = (64, 64)
    for button in ("Choose the file...", "Export", "Replace it", "Stop"):
        app.until(lambda: button in app.places)  # noqa: B023
        app.frames()
        app.click(button)
    app.until(lambda: "The export was stopped" in app.text)
    assert (old.read_text(), [path.name for path in old.parent.glob("*gif*")]) == ("precious", [old.name])
