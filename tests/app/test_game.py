"""The window on a user's running game."""

import json

import pytest
from gaming import Game
from recorded import STORED
from tracing import event, marching

from pathviz.app.listening import waiting_for
from pathviz.app.opening import open_workspace
from pathviz.app.request import Request
from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules
from pathviz.playback.links import GameLink
from pathviz.playback.listener import Listener

SCENE = event("map", rows=["." * 12] * 6), event("parameter", name="speed", value=1, min=0, max=4)
HEADER = {"tick_rate": 10, "flip": True}


def waiting(listener):
    return lambda *_: open_workspace(Request(listener.link.name), waiting_for(listener, Rules()))


def test_a_game_is_followed_paused_stepped_ordered_tuned_and_restarted(window, monkeypatch):
    listener = Listener(GameLink(port=0))
    monkeypatch.setattr("pathviz.app.opening.open_workspace", waiting(listener))
    app = window("head-on").start()
    assert f"port {listener.link.port}" in app.text
    game = Game(listener.link.port, *SCENE, *marching(range(5)), **HEADER)
    app.until(lambda: app.work.playhead.time == 0.4)
    app.key("SPACE")
    app.key("PERIOD")
    app.until(lambda: game.heard == ['{"do":"pause"}', '{"do":"step"}'])
    game.send(event("frame", tick=5, units=[]))
    app.until(lambda: app.work.playhead.time == 0.5)
    app.click(app.work.scene.positions[1])
    app.click((9, 1), button=4)
    app.work.panel_to_show = "Parameters"
    app.frames(3)
    app.click("speed")
    app.key("SPACE")
    app.click("restart")
    app.until(lambda: len(game.heard) == 6)
    order, change, *rest = map(json.loads, game.heard[2:])
    assert order == {"do": "order", "id": 1, "goal": pytest.approx([9, 5], abs=0.05)}
    assert change == {"do": "set", "name": "speed", "value": pytest.approx(2, abs=0.1)}
    assert rest == [{"do": "resume"}, {"do": "restart"}]
    game.start(*SCENE, *marching(range(2)), **HEADER)
    game.socket.close()
    app.until(lambda: "This run has ended" in app.text and app.work.timeline.end == 0.1)
    assert [future.source.timeline.end for future in app.work.futures.all] == [0.5, 0.1]


def test_a_traces_layers_values_and_search_are_shown_and_it_is_saved(window, tmp_path):
    from pathviz.app import filing

    app = window(STORED / "trace-1-game.jsonl", time=10.1).start()
    app.click("drawn stays")
    layers = {batch.layer for batch in app.work.viewer.batches(app.work.scene)}
    assert ("steering" in layers, "stays" in layers) == (True, False)
    app.click(app.work.scene.positions[0])
    assert "x -8.75, z 101" in app.text
    app.click("Values")
    assert "health\n90" in app.text
    app.key("N")
    assert "2 open, 1 closed" in app.text
    filing.save(app.work, tmp_path / "kept.mcap")
    app.until(lambda: "is saved" in app.text)
    assert read_file(tmp_path / "kept.mcap").parameters["speed"].value == 4.5


def test_a_finding_is_extracted_from_the_window(window, data, tmp_path):
    app = window(data / "traces" / "orca-corridor-jam.jsonl.gz").start()
    app.show_tab("Findings")
    app.until(lambda: "extract 0" in app.places)
    app.click("extract 0")
    app.enter(tmp_path / "jam.yaml")
    app.until(lambda: "Open it" in app.places)
    app.click("Open it")
    app.until(lambda: app.work.live is not None and len(app.work.timeline.roster) == 8)


def test_a_posthoc_trace_is_stepped_and_audited(window, data):
    app = window(data / "posthoc" / "faulty-astar.trace.json").start()
    app.until(lambda: "Found a path of 58.7 tiles" in app.text)
    app.click("Audit")
    app.until(lambda: "fault wrong_cost" in app.places)
    app.click("fault wrong_cost")
    assert 20 < app.work.scene.player.position < 60
