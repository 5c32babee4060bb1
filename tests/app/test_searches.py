"""Choosing, stepping and comparing the searches in the window."""

import threading

from pathviz.app.features.branches.commands import give_commands
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.timeline.algorithms import Algorithm


def probed(app, start, goal):
    app.key("_3")
    app.click(start)
    app.click(goal)
    return app


def test_the_probe_takes_each_search_which_steps_and_has_its_overlay(window):
    app = probed(window("maze").start(), (1.5, 1.5), (23.5, 23.5))
    for algorithm, overlay in OF_ALGORITHM.items():
        app.click("probe algorithm")
        app.click(algorithm.title)
        player = app.work.scene.player
        assert (player.query.algorithm, "Found: " in app.text) == (algorithm, True)
        player.seek(last := player.route.expansions - 1)
        app.key("B")
        assert f"{last - 1:,} closed" in app.text
        legends = [other.legend[-1].meaning in app.texts for other in OF_ALGORITHM.values()]
        assert legends == [other is overlay for other in OF_ALGORITHM.values()]
        assert overlay.name in app.work.viewer.overlays
    app.click("Versus")
    app.click("rival search")
    app.click("by Jump point search")
    assert app.work.side_view.view.viewer.probe.query.algorithm is Algorithm.JPS


def test_costs_are_seen_and_a_search_that_ignores_them_cannot_be_chosen(window):
    from pathviz.scenario.commands import SetParameters

    app = window("road-round-the-marsh").start()
    road, grass, mud = (sum(app.color_at(at)) for at in ((20.2, 2.2), (1.2, 14.2), (16.2, 10.2)))
    assert road > grass + 100 > mud + 200
    assert "mud, 3 to 9" in app.text
    assert "which costs 4" in probed(app, (3.5, 11.5), (30, 12)).text
    app.find_parameter("algorithm")
    for title in ("Dijkstra", "Jump point search"):
        app.click("algorithm")
        app.click(title)
        app.until(lambda: app.work.tuning.values["algorithm"] == Algorithm.DIJKSTRA)
    give_commands(app.work, SetParameters((("algorithm", Algorithm.THETA),)))
    assert "theta cannot honour" in app.work.notice


def test_no_search_is_compiled_on_the_windows_thread(window):
    app = probed(window("gaps").start(), (10.5, 20.5), (12.5, 20.5))
    app.click("probe algorithm")
    app.click("Theta*")
    app.work.kernels._searches_ready = threading.Event()
    app.frames()
    assert app.work.scene.player is None
    app.click("probe algorithm")
    app.click("Jump point search")
    assert app.work.viewer.probe.query.algorithm is Algorithm.THETA
