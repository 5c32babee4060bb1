"""Faults are planted in the engine, and the tools must name the very tick at which each first acts."""

import numpy as np
import pytest
from recorded import MEDDLING, PINNED, given, record

from pathviz.render.camera import Camera
from pathviz.scenario.commands import SetUnitType
from pathviz.scenario.tuning import with_types
from pathviz.sim import step as ticks
from pathviz.sim.units import random_below
from pathviz.sources import desync, run
from pathviz.sources.opening import open_file

pytestmark = pytest.mark.usefixtures("kernels")
STEP = ticks.step


@pytest.fixture
def plant(monkeypatch):
    """`fault(sim)` comes after each tick."""

    def plant(fault):
        for user in (run, desync):
            monkeypatch.setattr(user, "step", lambda sim: (STEP(sim), fault(sim)))

    return plant


@pytest.fixture
def recorded(tmp_path):
    return lambda name, scenario=PINNED: record(tmp_path / f"{name}.mcap", open_file(scenario)).path


def first(pathviz, *words):
    status, result = pathviz(*words, "--json")
    assert status == 1
    return result.get("sync_test", result)["first"]


def test_a_view_setting_that_the_simulation_reads(pathviz, plant, recorded):
    camera = Camera()

    def skimp_far_away(sim):  # on a unit that is off the screen, once the user has zoomed in
        if sim.tick >= 57 and camera.scale > 100:
            sim.world.units[4].x += 1

    plant(skimp_far_away)
    here = recorded("here")
    camera.scale = 200
    found = first(pathviz, "diff", here, recorded("there"))
    assert (found["tick"], found["time"], found["unit"], found["field"]) == (57, 2.85, 4, "x")
    assert found["values"][1] - found["values"][0] == pytest.approx(1e-5)
    assert f"{PINNED}:" in found["origin"]
    assert any("#4" in line for line in found["events"][0])
    assert first(pathviz, "verify", here)["tick"] == 57


def test_an_extra_random_draw_is_found_long_before_anything_shows(pathviz, plant, recorded):
    clean = recorded("clean")
    plant(lambda sim: sim.tick == 41 and random_below(sim.world, 10))
    status, result = pathviz("diff", clean, recorded("drawn"), "--json")
    assert (status, *map(result["first"].get, ("tick", "unit", "field"))) == (1, 41, None, "now.random")
    assert "parting" not in result or result["parting"]["tick"] > 41


def test_a_cache_that_is_left_out_of_the_snapshot(pathviz, plant):
    def remember_a_place(sim):
        cache = vars(sim).setdefault("places", {})
        if sim.tick in (30, 83):
            sim.world.units[1].anchor_x = cache.setdefault(1, sim.world.units[1].x + sim.tick)

    assert pathviz("run", PINNED, "--sync-test", "--json")[1]["sync_test"] == {"ok": True, "first": None}
    plant(remember_a_place)
    assert pathviz("run", PINNED)[0] == 0
    found = first(pathviz, "run", PINNED, "--sync-test")
    assert (found["tick"], found["unit"], found["field"]) == (83, 1, "units.anchor_x")
    assert "FAIL  the sync test" in pathviz("run", PINNED, "--sync-test")[1]


def test_derived_data_that_is_not_kept_up_to_date(pathviz, write, monkeypatch):
    """The run goes on with the grids of the ground as it was, and walks into the new wall."""
    rows = "\\n".join(["." * 9] * 3)
    script = "[{group: a, move: [8.5, 1.5]}, {build: {wall: [4, 0, 1, 3]}, time: 1}]"
    path = write(
        "s.yaml", f'map: "{rows}"\ngroups: {{a: {{type: villager, at: [[0.5, 1.5]]}}}}\nscript: {script}\nduration: 8'
    )
    assert pathviz("run", path, "--sync-test")[0] == 0
    monkeypatch.setattr("pathviz.sim.simulation.Simulation.set_ground", lambda sim, new, _: setattr(sim, "ground", new))
    found = first(pathviz, "run", path, "--sync-test")
    assert (found["unit"], 20 < found["tick"] < 80) == (0, True)


def test_a_slope_that_is_made_during_the_run_survives_a_restore(pathviz, write):
    script = "[{group: a, move: [8.5, 0.5]}, {height: 3, tiles: [0, 0, 4, 1], time: 1}]"
    text = f'map: "........."\ngroups: {{a: {{type: villager, at: [[0.5, 0.5]]}}}}\nscript: {script}\nduration: 8'
    assert pathviz("run", write("s.yaml", text), "--sync-test", "--json")[1]["sync_test"]["ok"]


def test_a_changed_order_of_iteration(pathviz, monkeypatch, recorded, write):
    """Two units ask for paths on tick 61, and only the order in which they are served differs."""
    path = write(
        "s.yaml",
        """
        map: [".........", "....#....", "....#....", "........."]
        groups: {a: {type: villager, at: [[1, 1.5]]}, b: {type: cavalry, at: [[8, 2.5]]}}
        script: [{group: a, move: [7, 1.5], time: 3}, {group: b, move: [2, 2.5], time: 3}]
        duration: 6
        """,
    )
    forwards = recorded("forwards", path)

    class Backwards:
        def __getattr__(self, name):
            return getattr(np, name) if name != "argsort" else lambda keys, kind: np.argsort(keys, kind=kind)[::-1]

    monkeypatch.setattr("pathviz.sim.path_requests.np", Backwards())
    found = first(pathviz, "diff", forwards, recorded("backwards", path))
    assert (found["tick"], found["field"]) == (61, "units.path")


def test_state_that_frames_do_not_show_is_named_with_its_unit_and_values(pathviz, tmp_path):
    scenario = open_file(PINNED)
    kind = scenario.spawns[0].type
    slower = with_types(scenario, {kind.name: kind.tuned({"work_time": 3})})
    a, b = record(tmp_path / "a.mcap", scenario), record(tmp_path / "b.mcap", slower)
    found = first(pathviz, "diff", a.path, b.path)
    assert (found["tick"], found["field"], found["values"]) == (0, "units.work_ticks", [20, 60])
    assert a.timeline.roster[found["unit"]].type == kind.name
    c = record(tmp_path / "c.mcap", scenario, [given(33, SetUnitType(kind.tuned({"work_time": 3})))])
    found = first(pathviz, "diff", a.path, c.path)
    assert (found["tick"], found["field"]) == (33, f"unit_types.{kind.name}.work_time")


def test_verify_follows_the_commands_that_were_given(pathviz, tmp_path):
    path = record(tmp_path / "r.mcap", open_file(PINNED), MEDDLING).path
    assert pathviz("verify", path, "--json") == (0, {"ok": True, "ticks": 180, "complete": True, "same_engine": True})


def test_verify_checks_the_frames_as_well_as_the_hashes(pathviz, monkeypatch, recorded):
    def lie(sim, with_hashes):
        frame = capture(sim, with_hashes)
        frame.units["y"][3] += 0.5 * (sim.tick == 77)
        return frame

    with monkeypatch.context() as patch:
        capture = run.capture
        patch.setattr(run, "capture", lie)
        path = recorded("lying")
    assert [*map(first(pathviz, "verify", path).get, ("tick", "unit", "field"))] == [77, 3, "y"]


def test_a_recording_of_another_engine_plays_whole_and_offers_todays(pathviz, plant, recorded, monkeypatch, tmp_path):
    monkeypatch.setattr("pathviz.formats.recording.recorder.REVISION", 0)
    plant(lambda sim: setattr(sim.world.units[0], "y", sim.world.units[0].y + 500 * (sim.tick == 90)))
    old = recorded("old")
    monkeypatch.undo()
    assert [*map(pathviz("info", old, "--json")[1].get, ("same_engine", "ticks"))] == [False, 180]
    status, text = pathviz("verify", old)
    assert (status, "cannot be continued exactly" in text, "--compare today --time 4.5" in text) == (1, True, True)
    assert (
        pathviz("render", old, "-o", tmp_path / "a.png", "--time", 9, "--compare", "today", "--size", "99x99")[0] == 0
    )
