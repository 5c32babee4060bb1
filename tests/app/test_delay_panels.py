"""Clicks on lost time and on the score, in the real window."""

import json

import numpy as np
import pytest
from app.held_up import BLOCKER, WALKER, at_a_door, under_a_bridge
from app.test_game import waiting
from gaming import Game
from imgui_bundle import icons_fontawesome_6 as icons
from PIL import Image, ImageColor

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.analysis.score.meter import score_of
from pathviz.app.features.score.cause_colors import CAUSE_COLORS
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener


def queue_color_near(app, place):
    """Returns how many pixels round a place on the map have the colour of queueing."""
    x, y = map(round, app.on_screen(place))
    return (
        (app.pixels()[y - 30 : y + 30, x : x + 30, :3] == ImageColor.getrgb(CAUSE_COLORS[Cause.QUEUEING])).all(2).sum()
    )


def test_a_part_of_the_sentence_and_a_row_of_the_blame_lead_to_the_door(window, write):
    app = window(write("door.jsonl", at_a_door()), time=25).start()
    app.click((14.5, 2.5))
    app.until(lambda: "10 s late:\n10 s queueing at C1 behind #11" in app.text and "All 2 orders" in app.text)
    app.click("lost queueing")
    assert (7 < app.work.playhead.time < 17, app.work.viewer.unit) == (True, WALKER)
    assert queue_color_near(app, (8.3, 2.5)) > 50
    app.key("ESCAPE")
    assert queue_color_near(app, (8.3, 2.5)) == 0

    app.work.playhead.seek(33)
    app.key("Y")
    app.until(lambda: "causes 0" in app.places)
    score = score_of(app.work.timeline)
    assert all(f"{SCORE_FIGURES[name].title}\n{score.text(name)}" in app.text for name in score.figures)
    app.click("Units")
    assert "#11\n10 s\n100%\n1" in app.text
    app.click("units 0")
    assert (7 < app.work.playhead.time < 17, app.work.viewer.unit) == (True, BLOCKER)
    app.click("lost heat")
    app.until(lambda: "seconds lost" in app.text)


@pytest.mark.slow
def test_a_part_of_the_bar_leads_under_a_bridge(window, write):
    app = window(write("bridge.jsonl", under_a_bridge()), time=14).start()
    app.until(lambda: app.work.scene.mesh is not None)
    app.work.select(np.array([WALKER]))
    app.until(lambda: "bar queueing" in app.places and "All of its order" in app.text)
    assert app.work.scene.cut == np.inf
    app.click("bar queueing")
    assert (3 < app.work.playhead.time < 9, 0 < app.work.scene.cut < 300) == (True, True)
    assert queue_color_near(app, app.work.scene.positions[BLOCKER]) > 50


@pytest.mark.slow
def test_the_futures_panel_marks_what_is_worse_and_defines_each_figure(window):
    app = window("friend-in-the-door", time=0).start()
    app.run_to(12)
    app.run_to(3)
    app.work.perform("branches.compare_age1")
    app.until(lambda: "scored up to\n12 s\n3 s" in app.text and "moved differently, up to 3.0 s" in app.text)
    assert ("not marked: B" in app.text, icons.ICON_FA_XMARK in app.text) == (True, False)
    app.click("catch up")
    app.until(lambda: "scored up to\n12 s\n12 s" in app.text)
    assert app.text.partition("95th percentile lateness\n")[2].split("\n")[1].startswith(icons.ICON_FA_XMARK)
    x, y = app.places["scores"]
    app.mouse("motion", (x - 80, y + 76), 0, 0)
    app.until(lambda: any(figure.definition in app.text for figure in SCORE_FIGURES.values()))


@pytest.mark.slow
def test_render_draws_the_heat_of_lost_time_where_the_unit_stood(pathviz, write, tmp_path):
    trace, pictures = write("door.jsonl", at_a_door()), []
    for name, heat in (("plain.png", ()), ("heat.png", ("--heat", "lost"))):
        assert pathviz("render", trace, "--time", 25, *heat, "--size", "640x480", "-o", tmp_path / name)[0] == 0
        pictures.append(np.array(Image.open(tmp_path / name))[120:360])
    columns = np.flatnonzero((pictures[0] != pictures[1]).any(axis=(0, 2)))
    assert 260 < columns.min() < columns.max() < 380


@pytest.mark.slow
def test_a_connected_games_delay_grows_as_its_frames_come(window, monkeypatch):
    listener = Listener(GameLink(port=0))
    monkeypatch.setattr("pathviz.app.launch.new_workspace", waiting(listener))
    app = window("head-on").start()
    app.key("Y")
    app.until(lambda: "No time was lost." in app.text)
    lines = [*map(json.loads, at_a_door().splitlines()[1:])]
    cut = next(number for number, line in enumerate(lines) if line.get("t", 0) > 12.2)
    game = Game(listener.link.port, *lines[:cut])
    app.until(lambda: app.work.timeline.end >= 12)
    app.work.select(np.array([WALKER]))
    app.until(lambda: "5.0 s late so far:" in app.text and "So far, up to 12 s" in app.text)
    game.send(*lines[cut:])
    game.socket.close()
    app.until(lambda: "All 2 orders: 10 s late" in app.text and "The whole run, to 36 s" in app.text)
