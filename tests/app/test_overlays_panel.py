"""The Overlays panel, the ids and old searches, in the real window."""

import numpy as np
import pytest
from app.test_game import waiting
from gaming import Game
from tracing import event, marching

from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener


def on_the_map(app):
    _, batches = app.window._renderers.renderer(0).drawn
    return [text for batch in batches if batch.texts is not None for text in batch.texts.tolist()]


@pytest.mark.slow
def test_overlays_appear_as_a_game_begins_to_log_their_data(window, monkeypatch):
    listener = Listener(GameLink(port=0))
    monkeypatch.setattr("pathviz.app.launch.new_workspace", waiting(listener))
    app = window("head-on").start()
    game = Game(listener.link.port, *marching(range(3)), tick_rate=10)
    app.until(lambda: "Ids" in app.places)
    assert app.places.keys().isdisjoint({"Goals", "Watchdog", "Regions", "Corridor", "Remote view"})

    app.perform("overlays.ids")
    assert sorted(text for text in on_the_map(app) if "#" in text) == ["#0", "#1"]

    for tick, marks in ((3, ["detouring"]), (4, [])):  # for one frame only, which the window need not show
        game.send(event("marks", tick=tick, id=0, marks=marks), event("frame", tick=tick, units=[]))
    app.until(lambda: "Watchdog" in app.places)
    assert "Goals" not in app.places


@pytest.mark.slow
def test_the_switches_stay_put_as_the_legend_changes_and_a_key_brings_back_an_old_search(window):
    app = window("gap-two-way", time=0).start()
    app.frames(3)
    before = app.places["Units and buildings"], app.places["Smoothed path"]
    assert "waiting" not in app.texts
    app.run_to(9)
    app.frames(2)
    assert "waiting" in app.texts
    assert (app.places["Units and buildings"], app.places["Smoothed path"]) == before

    app.work.select(np.array([0]))
    app.frames(3)
    assert (on_the_map(app), "open, by f" in app.texts) == (["#0"], False)
    app.key("HOME")
    assert app.work.scene.player.position == 0
    assert any(text.startswith("#0's search, ") for text in on_the_map(app))
