"""Asking why."""

import json
import re

import numpy as np
import pytest
from imgui_bundle import imgui
from testing.test_shrinking import JAM

from pathviz.analysis.breakpoints import Breakpoint
from pathviz.app.features.findings.feature import FindingsState
from pathviz.app.features.profiler.feature import profile_of
from pathviz.sources.opening import Settings


def test_a_stuck_unit_says_who_holds_it_up_and_leads_to_its_search(window, links):
    app = window("wait-at-the-gate").start()
    app.run_to(20)
    app.click(app.work.scene.positions[1])
    assert "it has every way barred by standing units (#0); #0 was told to hold." in app.text
    app.click("Story")
    assert "searched, and found every way barred" in app.text
    path = app.work.timeline.paths[app.work.scene.units[1].path]
    app.click("Its search")
    assert (app.work.playhead.time, app.work.scene.search.time) == (path.time, path.time)
    app.run_to(20)
    app.drag_on_screen(links["#0"], links["#0"])
    assert "Holding for 20.0 s" in app.text


def test_with_only_places_and_goals_it_infers_and_says_so(window, write):
    lines = [
        {"pathviz_trace": 1},
        {"e": "map", "rows": ["........"] * 3},
        {"e": "build", "id": "mill", "rect": [4, 0, 1, 3]},
    ]
    for unit in range(3):
        lines += [
            {"e": "spawn", "id": unit, "at": [3.7 - 0.61 * unit, 1.5]},
            {"e": "order", "id": unit, "goal": [7.5, 1.5]},
        ]
    lines += [{"e": "frame", "t": time / 2, "units": []} for time in range(9)]
    app = window(write("t.jsonl", "\n".join(map(json.dumps, lines))), time=3).start()
    app.click(app.work.scene.positions[2])
    assert (
        "Held up, behind #1; its queue of 3 ends at #0, which has no way to its goal, which is beyond the building "
        '"mill". (Inferred.)'
    ) in app.text
    assert "obstacle" in app.places
    before = app.pixels()
    app.key("W")
    assert (app.pixels() != before)[300:450, 260:950].any(axis=2).sum() > 500


def test_a_unit_that_stands_in_the_open_with_a_goal_is_said_to_have_nothing_in_its_way(window, write):
    lines = [
        {"pathviz_trace": 1},
        {"e": "map", "rows": ["........"] * 3},
        {"e": "spawn", "id": 0, "at": [1.5, 1.5]},
        {"e": "order", "id": 0, "goal": [7.5, 1.5]},
        *({"e": "frame", "t": time / 2, "units": []} for time in range(9)),
    ]
    app = window(write("t.jsonl", "\n".join(map(json.dumps, lines))), time=3).start()
    app.click(app.work.scene.positions[0])
    assert "Held up; it has nothing in its way. (Inferred.)" in app.text


def test_the_headings_that_it_tried_are_replayed(window):
    app = window("friend-in-the-door", settings=Settings("de")).start()
    app.run_to(5)
    app.work.viewer.overlays.add("headings")
    app.click(app.work.scene.positions[1])
    app.until(lambda: app.work.scene.tries is not None)
    tries = app.work.scene.tries
    assert (
        tries.is_inferred,
        tries.blockers[tries.ways[:, 0].argmax()],
        tries.shares[tries.ways[:, 0].argmax()] < 0.1,
    ) == (False, 0, True)


@pytest.mark.slow
def test_a_finding_is_a_breakpoint_a_place_to_go_and_a_test(window, write, tmp_path):
    app = window(write("jam.yaml", JAM)).start()
    app.show_tab("Breakpoints")
    app.click("Add")
    app.work.playhead.set_speed(float("inf"))
    app.until(lambda: "Paused at a breakpoint" in app.text)
    [finding] = app.work.viewer.findings
    assert (app.work.playhead.time, app.work.viewer.unit in finding.units) == (finding.noticed, True)
    app.key("HOME", control=True)
    app.show_tab("Findings")
    app.click("finding 0")
    scene = app.work.scene  # the jam's best moment, and the units at fault, change as it grows
    assert (scene.time >= finding.noticed, app.work.state(FindingsState).picked.is_same_as(finding)) == (True, True)
    assert app.work.viewer.camera.focus == pytest.approx(scene.positions[scene.selected_rows[0]], abs=1)
    app.click("shrink 0")
    app.enter("small")
    app.until(lambda: "Open it" in app.places, rest=0.5)
    app.frames()
    app.click("Open it")
    app.until(lambda: app.work.path == tmp_path / "small.yaml")


@pytest.mark.slow
def test_a_breakpoint_on_deadlocks_pauses_for_a_jam_that_was_first_taken_for_stuck(window, write):
    app = window(write("jam.yaml", JAM)).start()
    app.work.state(FindingsState).breakpoints.append(Breakpoint("a finding", "deadlock"))
    app.work.playhead.run_to(12)
    app.until(lambda: app.work.playhead.time == 12)
    app.work.playhead.play()
    app.until(lambda: "Found: stuck" in app.text)
    app.work.playhead.set_speed(4)
    app.until(lambda: "Paused at a breakpoint: deadlock" in app.text)
    assert not app.work.playhead.is_playing


@pytest.mark.parametrize(
    ("on", "choice", "text"),
    [
        ("entering a state", "waiting", "is now waiting"),
        ("a failed search", "", "ended as barred"),
        ("an event", "bump", "bumped"),
        ("entering an area", "", "entered the area"),
    ],
)
@pytest.mark.slow
def test_breakpoints_pause_on_the_very_tick(window, on, choice, text):
    app = window("wait-at-the-gate").start()
    app.run_to(12)
    app.run_to(0.5)
    app.show_tab("Breakpoints")
    for combo, item in (("break on", on), ("break choice", choice))[: 1 + bool(choice)]:
        app.click(combo)
        app.click(item)
    app.click("Add")
    if "area" in on:
        app.drag_on_screen(app.on_screen((8, 1)), app.on_screen((9.9, 8)))
    app.work.playhead.set_speed(16)
    app.key("SPACE")
    app.until(lambda: text in app.work.notice)
    frames = list(app.work.timeline.between(0.5, 12))
    expected = {
        "entering a state": next(f.time for f in frames if (f.units["state"] == 3).any()),
        "a failed search": next(s.time for s in app.work.timeline.searches if s.outcome == "barred"),
        "an event": next(f.time for f in frames if (f.events["kind"] == 6).any()),
        "entering an area": pytest.approx(next(f.time for f in frames if (f.units["x"][1:] >= 8).any()), abs=0.051),
    }
    assert (app.work.playhead.time, app.work.playhead.is_playing) == (expected[on], False)


def test_chokepoints_a_drawn_line_csv_and_a_heat_map(window, tmp_path):
    app = window("gap-two-way").start()
    app.run_to(40)
    app.key("K")
    app.until(lambda: "C1: 1 wide, 1 long, all types fit. 25 east" in app.text)
    app.click("Space and time")
    app.key("_5")
    app.drag_on_screen(app.on_screen((22.5, 2)), app.on_screen((22.5, 21)))
    app.until(lambda: re.search(r"L1: (18\.9|19|19\.1) wide. 25 east", app.text))  # a pixel is a tenth of a tile
    app.click("Save as CSV...")
    app.enter("figures")
    assert [len(path.read_text().splitlines()) for path in sorted(tmp_path.glob("figures*"))] == [83, 3]
    app.work.viewer.overlays.add("heat")
    app.until(lambda: app.work.viewer.heat is not None and app.work.viewer.heat.end == 40)


def test_a_spike_leads_to_its_search(window):
    app = window("long-way-round").start()
    app.run_to(5)
    app.key("P", control=True)
    app.until(lambda: "Tick 100 took" in app.text)
    table = profile_of(app.work)
    assert (table.counts["expansions"][1], table.counts["expansions"][2:].sum()) == (
        app.work.timeline.searches[0].expansions,
        0,
    )
    app.click("spikes")
    app.click("spike 1")
    app.click("search 0")
    assert "Search for #0, at 0.05 s" in app.text


def test_a_search_is_audited_followed_broken_on_and_run_beside_another(window):
    app = window("flawed-open-list", settings=Settings("age1")).start()
    app.run_to(0.5)
    app.show_tab("Search")
    app.click("Audit")
    app.until(lambda: "fault not_cheapest" in app.places)
    app.click("fault not_cheapest")
    player = app.work.scene.player
    assert player.state.f[player.state.upcoming] > player.state.f[player.state.is_open].min() + 0.1
    app.click("Node")
    node, steps = player.picked, len(player.ancestry)
    app.click("break")
    app.click("Go to its parent")
    assert len(player.ancestry) == steps - 1
    app.key("HOME")
    app.key("P")
    app.until(lambda: "Paused at a breakpoint" in app.text)
    assert tuple(player.state.at[player.state.upcoming]) == node
    app.key("END")
    app.click("Versus")
    app.click("rival search")
    app.click("sorted open list")
    app.frames()
    assert ("The same query, sorted open list" in app.text, "raw\n38.14\n36.97" in app.text) == (True, True)


def test_a_scen_files_queries_are_sorted_by_effort(window, write):
    rows = ["..@..", "..@..", "....."]
    path = write("a.map", "type octile\nheight 3\nwidth 5\nmap\n" + "\n".join(rows))
    write("a.map.scen", "version 1\n0 a.map 5 3 0 0 1 0 1\n0 a.map 5 3 0 0 4 0 6.83\n")
    app = window(path).start()
    app.show_tab("Search")
    app.until(lambda: "query 1" in app.places)
    assert app.places["query 2"][1] < app.places["query 1"][1]
    app.click("query 2")
    assert ("Found: 6.8 tiles raw" in app.text, "query 1" in app.places) == (True, True)
    before = app.pixels()
    app.work.viewer.overlays.add("heuristic")
    assert np.abs(app.pixels() - before).sum() > 100_000


def test_a_panel_that_fails_says_so_and_leaves_the_rest(window, monkeypatch):
    app = window("head-on").start()
    app.run_to(1)
    before = app.color_at((10, 2))
    monkeypatch.setitem(app.window._panels, app.panel("Unit"), lambda work: (imgui.begin_child("left open"), 1 / 0))
    app.frames()
    assert "ZeroDivisionError" in app.work.error
    app.click("Close")
    assert "A fault in pathviz stopped this panel" in app.text
    assert app.color_at((10, 2)) == before
