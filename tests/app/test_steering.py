"""What the window shows of a traced engine's steering, and shrinking with that engine."""

from pathlib import Path

import numpy as np
import pytest
from testing.test_shrinking_traces import MEETING, bumper

from pathviz.analysis.statistics.series import steering_series
from pathviz.formats.files import read_file

STEERING = Path(__file__).parents[1] / "render" / "steering.jsonl"


def test_the_series_are_in_the_engines_units(write):
    text = STEERING.read_text().replace('"flip": true', '"flip": true, "tile_size": 2')
    series = steering_series(read_file(write("run.jsonl", text)).timeline, 0, 0, 2, lambda: False)
    assert {name: rows[:, 1].tolist() for name, rows in series.items()} == {
        **{"wanted": [4, 4, 4], "avoided": [1, 1, 1], "moved": [0, 0.5]},
        **{"turn": [90, 90, 90], "neighbours": [1, 1, 1]},
    }


def test_the_unit_panel_plots_the_velocities_and_lists_the_settings(window):
    app = window(STEERING).start()
    app.pause_at(0)
    app.work.playhead.seek(2)
    app.work.select(np.array([0]))
    app.frames()
    assert ("wanted_x" in app.text, "speed" in app.text, "assumed" in app.text) == (False, True, True)
    app.click("Settings")
    assert "maxSpeed" in app.text
    app.click("Steering")
    app.until(lambda: "moved 0.50" in app.text)
    assert "wanted 4.00" in app.text
    app.click("neighbour1")
    assert app.work.viewer.unit == 1


@pytest.mark.slow
def test_a_finding_of_a_trace_is_shrunk_with_the_users_engine(window, pathviz, tmp_path):
    (tmp_path / "meeting.yaml").write_text(MEETING)
    pathviz("run", tmp_path / "meeting.yaml", "--engine", bumper(), "--trace", tmp_path / "game.jsonl")
    app = window(tmp_path / "game.jsonl").start()
    app.show_tab("Findings")
    app.until(lambda: "shrink 0" in app.places and "Looking" not in app.text)
    app.click("shrink 0")
    app.enter("no-such-engine")
    app.frames()
    assert 'there is no program "no-such-engine"' in app.text
    app.click("engine command")
    app.key("A", control=True)
    app.enter(bumper())
    app.frames()
    app.enter("small")
    app.until(lambda: "Open it" in app.places, rest=0.3)
    assert sum(spawn.count for spawn in read_file(tmp_path / "small.yaml").spawns) == 2
    assert pathviz("run", tmp_path / "small.yaml", "--engine", bumper())[0] == 1
