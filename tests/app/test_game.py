"""The window on a user's running game."""

import json
import os
import subprocess
import sys

import pytest
from gaming import Game, until
from meshes import rectangle
from recorded import STORED
from tracing import event, jsonl, marching

from pathviz.app.features.files.feature import FilesState, save_shown_run
from pathviz.app.features.parameters.feature import PARAMETERS_PANEL
from pathviz.app.launch import game_workspace
from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules
from pathviz.sources import unsaved
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener

SCENE = event("map", rows=["." * 12] * 6), event("parameter", name="speed", value=1, min=0, max=4)
HEADER = {"tick_rate": 10, "flip": True}


def waiting(listener):
    work = game_workspace(listener, Rules())
    return lambda *_: work


def test_a_game_is_followed_paused_stepped_ordered_tuned_and_restarted(window, monkeypatch):
    listener = Listener(GameLink(port=0))
    monkeypatch.setattr("pathviz.app.launch.new_workspace", waiting(listener))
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
    app.work.show_panel(PARAMETERS_PANEL)
    app.frames(3)
    app.click("speed")
    app.key("SPACE")
    app.click("run.restart")
    app.until(lambda: len(game.heard) == 6)
    order, change, *rest = map(json.loads, game.heard[2:])
    assert order == {"do": "order", "id": 1, "goal": pytest.approx([9, 5], abs=0.05)}
    assert change == {"do": "set", "name": "speed", "value": pytest.approx(2, abs=0.1)}
    assert rest == [{"do": "resume"}, {"do": "restart"}]
    game.start(*SCENE, *marching(range(2)), **HEADER)
    game.socket.close()
    app.until(lambda: "This run has ended" in app.text and app.work.timeline.end == 0.1)
    assert [branch.source.timeline.end for branch in app.work.branches.all] == [0.5, 0.1]


def test_a_part_of_a_games_navmesh_appears_and_an_order_says_which_floor_was_clicked(window, monkeypatch):
    listener = Listener(GameLink(port=0))
    monkeypatch.setattr("pathviz.app.launch.new_workspace", waiting(listener))
    app = window("head-on").start()
    ground, unit = event("navmesh", polygons=[rectangle(0, 0, 12, 6, 1)]), event("spawn", id=0, at=[1, 1, 1])
    game = Game(listener.link.port, ground, unit, event("frame", t=0, units=[]))
    game.send(event("navmesh", t=0.1, part="deck", polygons=[rectangle(7, 1, 11, 5, 4)]), event("frame", units=[]))
    app.until(lambda: (mesh := app.work.scene.mesh) is not None and len(mesh.parts) == 2)
    app.click(app.work.scene.positions[0])
    for place in [(9, 3), (4, 3)]:
        app.click(place, button=4)
    app.until(lambda: len(game.heard) == 2)
    assert [json.loads(line)["height"] for line in game.heard] == [4, 1]
    game.socket.close()


def test_a_traces_layers_values_and_search_are_shown_and_it_is_saved(window, tmp_path):

    app = window(STORED / "trace-1-game.jsonl", time=10.1).start()
    app.click("drawn stays")
    layers = {batch.layer for batch in app.work.viewer.batches(app.work.scene)}
    assert ("steering" in layers, "stays" in layers) == (True, False)
    app.click(app.work.scene.positions[0])
    assert "x -8.75, y 5, z 101" in app.text
    app.click("Values")
    assert "health\n90" in app.text
    app.click("plot logged.health")
    app.until(lambda: "health\n#" in app.text and ": 90\n" in app.text)
    app.key("N")
    assert "2 open, 1 closed" in app.text
    save_shown_run(app.work, tmp_path / "kept.mcap")
    app.until(lambda: "is saved" in app.text)
    assert read_file(tmp_path / "kept.mcap").parameters["speed"].value == 4.5


def test_a_finding_is_extracted_from_the_window(window, data, tmp_path):
    app = window(data / "traces" / "orca-corridor-jam.jsonl.gz").start()
    app.show_tab("Findings")
    app.until(lambda: "extract 0" in app.places and "Looking" not in app.text)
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


@pytest.fixture
def listening(monkeypatch, tmp_path):
    """Starts `pathviz listen` as a process of its own. Gives the process, and the first line that it printed."""
    processes = []

    def listening(*arguments):
        monkeypatch.setattr(unsaved, "folder", lambda: tmp_path / "state" / "pathviz" / "unsaved")
        command = [sys.executable, "-m", "pathviz", "listen", *arguments]
        environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}
        processes.append(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
        return processes[-1], processes[-1].stderr.readline()

    yield listening
    for process in processes:
        process.kill()
        process.communicate()


def is_on_disk(end):
    return any(f'"end":{end}'.encode() in path.read_bytes() for path in unsaved.folder().glob("*/*.mcap"))


@pytest.mark.skipif(sys.platform != "linux", reason="it sets the state folder as Linux does")
def test_after_a_kill_each_run_of_a_game_is_offered(window, listening):
    process, invitation = listening("--port", "0")
    game = Game(int(invitation.partition("port ")[2].partition(".")[0]), *marching(range(8)), **HEADER)
    game.start(*SCENE, *marching(range(13)), engine="my game", **HEADER)
    until(lambda: is_on_disk(1.2))
    assert not any("my_game" in one.description for one in unsaved.abandoned_runs())  # it is in use
    process.kill()
    process.wait()
    game.socket.close()
    app = window("maze").start()
    assert sorted(read_file(one.path).timeline.end for one in app.work.state(FilesState).unsaved_runs) == [0.7, 1.2]
    assert "A run was left unsaved: my_game" in app.text
    app.click("Open it")
    app.until(lambda: app.work.source.trace is not None)
    assert (app.work.timeline.end, app.work.scene.frame.ground.width) == (1.2, 12)


@pytest.mark.skipif(sys.platform != "linux", reason="it sets the state folder as Linux does")
@pytest.mark.slow
def test_after_a_kill_a_followed_file_is_offered(window, listening, write):
    process, _ = listening(write("match.jsonl", jsonl(*marching(range(8)), **HEADER)))
    until(lambda: is_on_disk(0.7))
    process.kill()
    process.wait()
    assert "A run was left unsaved: match" in window("maze").start().text


def test_quitting_keeps_each_run_that_is_not_saved_whole(window, monkeypatch, tmp_path):

    listener = Listener(GameLink(port=0))
    monkeypatch.setattr("pathviz.app.launch.new_workspace", waiting(listener))
    app = window("head-on").start()
    game = Game(listener.link.port, **HEADER)  # a header with nothing after it is no run
    for last in range(1, 7):  # more runs than the window holds
        game.start(*marching(range(last + 1)), **HEADER)
        app.until(lambda last=last: app.work.timeline.end == last / 10)
        if last in (2, 6):
            save_shown_run(app.work, tmp_path / f"saved-{last}.mcap")
            app.until(lambda last=last: f"is saved in saved-{last}" in app.text)
    game.send(event("frame", tick=7, units=[]))  # so the last run goes on after it was saved
    app.until(lambda: app.work.timeline.end == 0.7)
    app.key("Q", control=True)
    assert app.work.wants_to_quit
    app.close()
    game.socket.close()
    kept = [read_file(one.path) for one in unsaved.abandoned_runs()]
    assert sorted(run.timeline.end for run in kept) == [0.1, 0.3, 0.4, 0.5, 0.7]
    assert all(run.is_complete for run in kept)
