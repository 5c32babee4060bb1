"""The tutorials' jobs, step by step in the real window, and the surroundings in which people do them."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image

from pathviz.app.features.editor.state import EditorState
from pathviz.app.features.findings.feature import findings_job
from pathviz.app.features.findings.shrinking import ShrinkingState
from pathviz.formats.files import read_file
from pathviz.sources.opening import Settings
from pathviz.world.ground import Rect

LOOKOUT = Path(__file__).parents[2] / "examples" / "navmesh" / "lookout"
RAMP = 77, 203  # on Aftershock, and so on the map that stands in for it


@pytest.fixture(params=["a cliff", "Aftershock"])
def ramp_map(request, write):
    if request.param == "Aftershock":
        return shutil.copy(request.getfixturevalue("data") / "movingai/sc1/Aftershock.map", write("ramp.map", ""))
    rows = [
        "".join("@" if abs(x + y - sum(RAMP)) < 4 and abs(x - y + 126) > 4 else "." for x in range(256))
        for y in range(256)
    ]
    return write("ramp.map", "\n".join(["type octile", "height 256", "width 256", "map", *rows]))


def pick(app, control, entry):
    app.click(control)
    app.click(entry)


def send_across(app, kind, side):
    corner, goal = [part + side * 17 - 9 for part in RAMP], [part - side * 20 for part in RAMP]
    app.key("_2")
    pick(app, "type", kind)
    app.drag_on_screen(app.on_screen(corner), app.on_screen([part + 18 for part in corner]))
    app.until(lambda: not app.work.state(EditorState).dropped_group)
    app.click(goal, button=4)


@pytest.mark.slow
def test_inspecting_a_chokepoint(window, ramp_map, pathviz):
    app = window(ramp_map, time=0).start()
    work = app.work
    pick(app, "preset", "de")
    work.look_at(Rect(RAMP[0] - 30, RAMP[1] - 30, 60, 60))
    app.key("_2")
    app.click("count")
    app.enter(50)
    for kind, side in (("swordsman", -1), ("swordsman", 1), ("elephant", -1), ("catapult", 1)):
        send_across(app, kind, side)
    app.key("ESCAPE")
    app.run_to(35)
    app.key("K")
    app.until(lambda: work.viewer.lines and "Changes of direction" in app.text and work.viewer.findings, rest=0.1)
    assert (len(work.timeline.roster), work.viewer.lines[0].centre) == (200, pytest.approx(RAMP, abs=3))
    app.key("F3")
    app.show_tab("Unit")
    app.until(lambda: any(text.startswith(("Waiting for", "Moving for")) for text in app.texts))
    app.show_tab("Findings")
    app.until(lambda: findings_job(work).time == work.timeline.end, rest=0.1)  # so that the list has stopped changing
    app.frames(3)
    app.click("shrink 0")
    assert "Shrink" in app.places
    app.enter("ramp")
    app.until(lambda: work.state(ShrinkingState).share and "200 units" not in work.state(ShrinkingState).text, rest=0.4)
    app.click("Stop, and keep that")
    app.until(lambda: "Open it" in app.places, rest=0.3)
    small = read_file(ramp_map.with_suffix(".yaml"))
    assert (small.ground.width < 80, small.preset, sum(one.count for one in small.spawns) < 200) == (True, "de", True)
    assert pathviz("torture", "ramp.yaml", "--seeds", 1, "--jobs", 1)[0] == 1


def test_inspecting_a_trace_from_the_c_loggers_example(window, pathviz, tmp_path):
    pathviz("logger", "c", "--example")
    subprocess.run("cc pathviz_example.c -o example -pthread -lm && ./example", shell=True, check=True)
    app = window(tmp_path / "run.jsonl").start()
    app.until(lambda: app.work.viewer.findings)
    app.key("K")
    app.until(lambda: "C1: 1 wide, 2 long" in app.text and len(app.work.viewer.lines) == 2)
    app.key("_5")
    app.drag_on_screen(app.on_screen((4, 1)), app.on_screen((4, 6)))
    app.until(lambda: "5 east" in app.text)
    app.key("F3")
    app.show_tab("Unit")
    app.until(lambda: "it is up against the rock at 8, 3" in app.text)
    app.show_tab("Findings")
    app.click("extract 0")
    app.enter("pocket")
    app.until(lambda: "Open it" in app.places, rest=0.1)
    assert pathviz("run", "pocket.yaml")[0] == 0  # our engine goes round


def probe_from_the_south(app):
    """Probes from the ground to the middle of the lookout level, and returns the path's length."""
    space, before = app.work.timeline.space, app.work.scene.player
    app.key("_3")
    for x, z in ((-3, 8), (0, 0)):
        app.click((space.across(x), space.down(z)))
    app.until(lambda: app.work.scene.player is not before and "The shortest path is" in app.text)
    return float(app.text.split("The shortest path is ")[1].split()[0])


def test_looking_at_a_navmesh(window, pathviz):
    app = window(LOOKOUT.with_suffix(".bin")).start()
    app.until(lambda: app.work.can_analyse and app.work.viewer.findings)
    assert [finding.kind for finding in app.work.viewer.findings] == ["dangling_link", "island"]
    for key in ("F3", "V", "V", "F"):
        app.key(key)
    assert ("at x 8.6, y 3.5, z -8.5" in app.text, "is the nearest, 2.1" in app.text) == (True, True)
    assert pathviz("analyze", LOOKOUT.with_suffix(".bin"))[0] == 1

    assert probe_from_the_south(app) == pytest.approx(28.5, abs=0.5)
    app.key("HOME")
    for _ in range(3):
        app.key("N")
    assert app.work.scene.player.position == 3
    app.key("DOWN", shift=True)
    assert probe_from_the_south(app) == pytest.approx(28.5, abs=0.5)
    app.key("DOWN", shift=True)
    assert probe_from_the_south(app) == pytest.approx(math.hypot(3, 8), abs=0.2)
    app.key("F", shift=True)
    assert "is hidden" not in app.text
    app.close()

    app = window(LOOKOUT.with_suffix(".jsonl")).start()
    app.until(lambda: app.work.can_analyse and app.work.viewer.findings)
    resting = app.work.timeline.at(8)
    assert resting.positions == pytest.approx(app.work.timeline.last.positions, abs=0.2)
    goals = np.column_stack([resting.units["goal_x"], resting.units["goal_y"]])
    assert resting.positions == pytest.approx(goals, abs=0.5)
    app.key("F3")
    app.show_tab("Unit")
    page = (LOOKOUT.parents[2] / "docs" / "tutorial-navmesh.md").read_text()
    assert " ".join(line[2:] for line in page.splitlines() if line.startswith("> ")) in app.texts
    assert ("#3" in app.texts, "is hidden, to show the selected unit" in app.text) == (True, True)


@pytest.mark.slow
def test_recording_a_replay(window, pathviz, tmp_path):
    file = tmp_path / "rue étroite.mcap"
    app = window("narrow-street", settings=Settings("de"), record=file, time=27).start()
    app.until(lambda: app.work.viewer.findings, rest=0.1)
    app.key("F3")
    app.key("M")
    app.enter("Ça coince")
    marked = app.work.playhead.time
    app.close()
    assert pathviz("verify", file)[0] == 0

    app = window(file)  # which is never given its kernels, as on a clean install
    app.key("PAGEDOWN", control=True)
    assert (app.work.playhead.time, "Ça coince" in app.text, "rue étroite.mcap" in app.text) == (marked, True, True)
    app.work.playhead.loop = marked - 0.5, marked
    app.key("E", control=True)
    app.click("Choose the file...")
    app.enter("bogue à l'entrée")
    app.until(lambda: "Wrote bogue à l'entrée.gif" in app.text)
    assert Image.open(tmp_path / "bogue à l'entrée.gif").n_frames > 5


def test_tuning_live(window, pathviz, tmp_path):
    app = window("gap-two-way", settings=Settings("de"), time=10).start()
    app.until(lambda: app.work.playhead.time == 10)
    app.work.playhead.seek(2)
    app.find_parameter("pushing")
    app.click("pushing")
    app.until(lambda: "B: A until 2 s, then pushing = on" in app.text)
    app.key("C")
    app.run_to(10)
    app.until(lambda: "They part" in app.work.branches.second.marks)
    app.click("parameters.save")
    app.enter("pushing")
    assert (
        tmp_path / "pushing.yaml"
    ).read_text() == "format: 1\npreset: de\nparams:\n  pushing: true\nunit_types: {}\n"
    suite = ("torture", "friend-in-the-door", "--seeds", 1, "--jobs", 1)
    assert pathviz(*suite, "--preset", "de", "--save", "de.json")[0] == 1
    assert pathviz(*suite, "--params", "pushing.yaml", "--baseline", "de.json", "--save", "better.json")[0] == 0
    assert pathviz(*suite, "--preset", "de", "--baseline", "better.json")[0] == 1


def test_the_first_screen_has_only_the_basic_panels(window):
    def shown():
        every = [panel.title for panel in app.window._panels]
        return [title for title in every if (one := imgui.internal.find_window_by_name(title)) and one.active]

    app = window("head-on", time=1).start()
    assert shown() == ["Overlays", "Scenarios", "Unit", "Findings", "Parameters"]
    app.show_tab("Breakpoints")
    assert "Breakpoints" in shown()


def started(*words, **environment):
    command = [sys.executable, "-m", "pathviz", *words]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False, timeout=120
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Mesa")
@pytest.mark.slow
def test_a_machine_without_opengl_3_3_is_told_so():
    old, nowhere = started("head-on", MESA_GL_VERSION_OVERRIDE="2.1"), started("head-on", DISPLAY=":4999")
    assert (old.returncode, old.stderr.startswith("OpenGL 3.3 is not available"), "Traceback" in old.stderr) == (
        2,
        True,
        False,
    )
    assert (nowhere.returncode, nowhere.stderr.startswith('the display ":4999" does not answer')) == (2, True)


def test_a_home_that_cannot_be_written_does_no_harm(window, write, monkeypatch):
    """A file in a folder's place stops even root."""
    home = write("home", "")
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: home / "unsaved")
    app = window("head-on", time=1, config=home / "config").start()
    app.key("A", control=True)
    app.key("S")
    app.run_to(2)
    app.close()
    assert (app.work.error, len(app.work.source.recording.interventions)) == ("", 1)
