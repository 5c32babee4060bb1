"""Searches on a navmesh and on other graphs, in the window."""

import math
import re

import numpy as np
import pytest
from graph_searching import DETOUR, PLACES, searched
from meshes import BRIDGE, rectangle
from tracing import event, jsonl

from pathviz.analysis.searches.exact_log import ExactLog
from pathviz.app.features.search.probing import SearchToolState, show_search

CTRL = 2  # pyglet's modifier


def opened(window, file, **options):
    app = window(file, **options).start()
    app.until(lambda: app.work.can_analyse and not app.work.jobs.awaited)
    app.frames()
    return app


def in_frame(app, x, y, height):
    space = app.work.timeline.space
    return space.across(x), space.down(y), space.height(height)


def probe(app, start, goal):
    app.key("_3")
    app.click(start)
    app.click(goal)
    app.until(lambda: app.work.scene.player is not None and isinstance(app.work.scene.player.log, ExactLog))
    app.frames()
    return app.work.scene.player


def play_to_a_stop(app):
    state = app.work.state(SearchToolState)
    state.speed = 20_000
    app.key("P")
    app.until(lambda: not state.is_playing)


@pytest.mark.parametrize(("metre", "header"), [(1, {"length_unit": "m"}), (100, {"length_unit": "cm", "tile_size": 7})])
def test_the_probe_finds_the_way_onto_a_bridge_and_under_it(window, write, metre, header):
    island = rectangle(-14, 16, -6, 20)
    mesh = event("navmesh", polygons=(np.array([*BRIDGE, island]) * metre).tolist(), agent_radius=0.4 * metre)
    app = opened(window, write("t.jsonl", jsonl(mesh, **header)), time=0)
    start, on_bridge, under_it, cut_off = (
        in_frame(app, *np.multiply(place, metre)) for place in ((8, 4, 0), (8, 10, 3), (8, 10, 0), (-10, 18, 0))
    )
    player = probe(app, start, on_bridge)
    length, unit = re.search(r"The shortest path is (\S+) (\S+) long", app.text).groups()
    assert (float(length), unit) == (pytest.approx((22 + math.hypot(18, 2)) * metre, rel=0.01), header["length_unit"])
    assert player.state.g[player.log.end] == pytest.approx(float(length), abs=0.01)
    assert {"Audit", "Versus", "type"}.isdisjoint(app.places)

    app.key("N")
    assert 0 < player.position == player.state.is_closed.sum() < player.expansions
    assert f"{player.position} closed" in app.text
    app.click(on_bridge, modifiers=CTRL)
    app.frames()
    app.click("break")
    play_to_a_stop(app)
    assert (player.is_at_end, player.log.polygon_ids[player.state.upcoming]) == (False, 3)

    app.key("DOWN", shift=True)
    assert probe(app, start, under_it).log.path.length == pytest.approx(6 * metre / header.get("tile_size", 1), 0.02)
    probe(app, start, cut_off)
    assert "There is no path" in app.text
    app.key("N")


def test_a_detour_search_is_stepped_inspected_and_set_beside_the_exact_one(window):
    app = opened(window, DETOUR, time=0)
    show_search(app.work, 1)
    app.frames()
    player = app.work.scene.player
    app.key("HOME")
    assert ("which costs 46.59" in app.text, "1 open, 0 closed" in app.text) == (True, True)
    last = player.log.expanded_nodes[-3]
    place = player.log.places[last]
    before = app.color_at(place)
    app.key("END")
    assert app.color_at(place) != before

    app.click(place, modifiers=CTRL)
    app.frames()
    assert f"{player.log.ids[last]}, closed" in app.text
    app.click("break")
    play_to_a_stop(app)
    assert player.log.ids[player.state.upcoming] == player.log.ids[last]

    app.click("Audit")
    app.until(lambda: "Nothing is wrong" in app.text)
    app.click("Probe the same ends")
    app.until(lambda: "The shortest path is" in app.text)
    assert app.work.scene.player.log.path.points[[0, -1], 2] == pytest.approx([3, 0], abs=0.01)


def test_a_fault_on_a_graph_with_no_ground_is_in_view_and_leads_to_its_node(window, write):
    app = opened(window, write("t.jsonl", jsonl(*searched(fault="takes the worst"))))
    assert app.work.scene.visible.distance_to(*np.array([PLACES[0], PLACES[47]]).T).max() == 0
    app.work.viewer.overlays.add("heuristic")
    app.key("END")
    app.click("Audit")
    app.until(lambda: "fault not_cheapest" in app.places)
    app.click("fault not_cheapest")
    player = app.work.scene.player
    assert (player.position, player.picked) == (5, player.state.upcoming)
    assert player.state.f[player.picked] == player.state.f[player.state.is_open].max()
