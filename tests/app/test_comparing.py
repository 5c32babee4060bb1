"""Tuning, forks and comparisons."""

import numpy as np
import pytest
from recorded import PINNED, STORED, content_of, record

from pathviz.app.features.parameters.feature import TuningState
from pathviz.app.shell.parts import SELECT_TOOL
from pathviz.sources.opening import Settings, open_file

RIGHT = 4


def fork_by_parameter(app):
    app.find_parameter("look ahead")
    app.drag_on_screen(at := app.places["look_ahead"], (at[0] + 40, at[1]))


def fork_by_order(app):
    app.click(app.work.scene.positions[0])
    app.click((6.5, 1.5), RIGHT)


def fork_by_wall(app):
    app.key("_4")
    app.drag_on_screen(app.on_screen((11.5, 3.5)), app.on_screen((11.5, 5.5)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [(fork_by_parameter, "params.look_ahead"), (fork_by_order, "goal_x of #0"), (fork_by_wall, "tile")],
)
@pytest.mark.slow
def test_a_change_in_the_past_forks_the_run_and_keeps_the_original(window, change, cause):
    app = window("head-on", time=0).start()
    app.run_to(9)
    original, before = app.work.source, content_of(app.work.timeline)
    app.run_to(2)
    change(app)
    app.until(lambda: "The run forked at 2 s" in app.text)
    app.run_to(12)
    app.until(lambda: cause in app.text and app.work.branches.comparison.parting)
    app.until(lambda: original.timeline.end == 12)
    assert content_of(original.timeline, 9) == before
    assert content_of(app.work.timeline, 1.95) == before[:40]
    positions = [(ours.positions != original.timeline.at(ours.time).positions).any() for ours in app.work.timeline]
    parted = list(app.work.timeline)[positions.index(True)].time
    app.key("D")
    assert (app.work.playhead.time, app.work.viewer.unit != -1) == (parted, True)
    assert "distance walked" in app.text
    app.key("X")
    assert (app.work.source, app.work.playhead.time) == (original, parted)
    app.click("close A")
    app.until(lambda: not app.work.branches.retired)
    assert (app.work.branch.letter, app.work.branches.other) == ("B", None)


def test_two_presets_as_ghosts_and_side_by_side_with_their_verdicts(window):
    app = window("friend-in-the-door").start()
    app.run_to(6)
    alone = app.pixels()[200:600, 260:950]
    app.show_tab("Futures")
    app.click("rival")
    app.click("age1")
    app.until(lambda: app.work.branches.other and app.work.branches.other.source.timeline.end == 6)
    assert "ghosts of B: preset age1" in app.text
    assert (app.pixels()[200:600, 260:950] != alone).any(axis=2).sum() > 50
    app.click("Side by side")
    second = app.work.branches.second
    there = np.add(app.on_screen(second.timeline.at(6).positions[1]), second.corner)
    app.drag_on_screen(there, there)
    assert app.work.viewer.unit == 1
    app.run_to(app.work.live.scenario.duration)
    app.until(lambda: "rider settle" in app.text and "never" in app.text)


def test_a_recording_forks_and_two_recordings_compare(window, tmp_path):
    a, b = (record(tmp_path / f"{seed}.mcap", open_file(PINNED, Settings(seed=seed))).path for seed in (1, 2))
    app = window(a, compare=str(b), time=3).start()
    app.until(lambda: "B: 2.mcap" in app.text and "spawned by\npinned.yaml:" in app.text)
    app.key("A", control=True)
    app.key("S")
    app.until(lambda: "C has the change, and A is kept" in app.text)


def test_a_recording_of_another_engine_offers_todays(window, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pathviz.formats.recording.recorder.REVISION", 0)
        patch.setattr("pathviz.sim.step.MOVEMENT", ())
        old = record(tmp_path / "old.mcap", open_file(PINNED)).path
    app = window(old, time=3).start()
    assert "cannot be continued exactly" in app.text
    app.key("A", control=True)
    app.key("H")
    app.until(lambda: "Run them, and show the difference" in app.places)
    app.click("Run them, and show the difference")
    app.until(lambda: "B: on today's engine" in app.text and app.work.branches.comparison.parting)
    assert app.work.branches.comparison.parting.tick == 1


def test_search_mark_reset_undo_and_redo(window):
    app = window("head-on").start()
    app.key("SPACE")
    app.find_parameter("sealed gate")
    assert ("wait_limit" in app.places, "search_limit" in app.places) == (True, False)
    values = []
    for act in ("wait_limit", "reset wait_limit", "editor.undo", "editor.undo", "editor.redo"):
        app.click(act)
        values.append((round(app.work.tuning.values["wait_limit"]), "reset wait_limit" in app.places))
    assert values == [(300, True), (45, False), (300, True), (45, False), (300, True)]
    assert len(app.work.branches.all) == 1


def test_a_unit_type_is_tuned_saved_and_outlasts_a_restart(window, tmp_path):
    app = window("head-on").start()
    app.run_to(1)
    app.find_parameter("level ground")
    app.click("speed")  # the panel's, which is drawn after the toolbar's
    speed = app.work.tuning.types[app.work.timeline.roster[0].type].speed
    app.run_to(2)
    assert (
        np.hypot(*app.work.scene.velocities[0]) == pytest.approx(speed, abs=0.01) != app.work.timeline.roster[0].speed
    )
    app.click("parameters.save")
    app.enter("mine")
    assert open_file("head-on", Settings(parameter_file=tmp_path / "mine.yaml")).spawns[0].type.speed == speed
    app.key("R")
    app.until(lambda: app.work.timeline.roster[0].speed == speed)


def test_a_parameter_file_loads_and_reloads_as_commands(window, write):
    write("p.yaml", "wait_limit: 7")
    app = window("head-on").start()
    app.show_tab("Parameters")
    app.click("parameters.load")
    app.click("p.yaml")
    app.until(lambda: app.work.tuning.values["wait_limit"] == 7)
    write("p.yaml", "watchdog: nine")
    app.until(lambda: "p.yaml:1: " in app.text)
    write("p.yaml", "watchdog: 9")
    app.until(lambda: len(app.work.source.recording.interventions) == 2)
    assert [*map(app.work.tuning.values.get, ("wait_limit", "watchdog"))] == [45, 9]


def test_the_forecast_follows_a_slider_and_comes_true(window):
    app = window("head-on").start()
    app.run_to(2)
    app.find_parameter("look ahead")
    app.click("Follow the slider")
    forecaster, at = app.work.state(TuningState).forecaster, np.add(app.places["look_ahead"], (40, 0))
    app.until(lambda: forecaster.seconds == 30)
    usual = forecaster.tracks.places
    app.mouse("motion", at, 0, 0)
    app.mouse("press", at, 1, 0)
    app.until(lambda: forecaster.question.changes and forecaster.seconds == 30)
    foreseen = app.work.viewer.forecast.places
    assert (app.work.source.recording.interventions, np.abs(foreseen - usual).max() > 0.1) == ([], True)
    app.mouse("release", at, 1, 0)
    app.run_to(9)
    assert foreseen[28].tolist() == app.work.timeline.at(9).positions.tolist()


def test_a_trace_is_compared_but_not_forked(window):
    trace = STORED / "trace-1.jsonl"
    app = window(trace, compare=str(trace)).start()
    app.until(lambda: "They are the same so far" in app.text)
    app.key("_4")
    assert app.work.tool is SELECT_TOOL


def test_a_restart_keeps_later_tuning_and_a_branch_and_a_refused_change_makes_none(window):
    app = window("head-on").start()
    app.run_to(3)
    app.find_parameter("early exploration")
    app.click("early_exploration")
    app.run_to(4)
    app.run_to(1)
    app.key("_4")
    app.click(app.work.scene.positions[0])
    app.until(lambda: "The tiles under units were left as they are." in app.text)
    assert len(app.work.branches.all) == 1
    first = app.work.source
    app.key("R")
    app.until(lambda: app.work.source is not first)
    assert app.work.live.scenario.params == {"early_exploration": 0}
    app.run_to(2)
    app.run_to(1)
    app.click((10.5, 2.5))
    app.until(lambda: "tile\nA\nland\nB\nrock" in app.text)  # although it is paused
    for _ in range(2):
        shown = app.work.source
        app.key("R")
        app.until(lambda: app.work.source is not shown)  # noqa: B023
    assert [branch.letter for branch in app.work.branches.all] == ["A", "B", "C"]
