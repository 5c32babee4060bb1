"""The Events panel, in the real window."""

import pytest
from gaming import Game
from imgui_bundle import imgui
from tracing import event, jsonl

from pathviz.app.features.events.log import EventsState
from pathviz.app.features.findings.feature import FindingsState
from pathviz.app.launch import game_workspace
from pathviz.app.shell.opening import open_any
from pathviz.formats.rules import Rules
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener

START = 86400
SHIFT, RIGHT_BUTTON = 1, 4  # as pyglet numbers them


def battle(ticks=60):
    """Each second, one of three units logs "shot N"."""
    yield from (event("spawn", t=START, id=name, at=[3 * x, 1]) for x, name in enumerate("abc"))
    for tick in range(ticks):
        yield event("note", t=START + tick, id="abc"[tick % 3], on="combat", text=f"shot {tick}")
        yield event("frame", units=[])


def shots(app):
    """The numbers of the shots in view, once the log is up to date."""
    app.until(lambda: not app.work.state(EventsState).is_waiting)
    texts = app.texts
    return [int(texts[at + 2].split()[1]) for at, text in enumerate(texts) if text == "combat"]


@pytest.fixture
def app(window, write):
    app = window(write("battle.jsonl", jsonl(*battle())))
    app.work.playhead.seek(START + 30)
    app.key("E", shift=True)
    return app


def test_it_follows_until_scrolled_and_a_click_goes_there(app):
    work, first = app.work, shots(app)
    assert first == list(range(first[0], 33))
    work.playhead.seek(START + 40)
    app.frames()
    assert shots(app)[-1] == 42
    app.mouse("motion", over := app.places["log row 3"], 0, 0)
    app.mouse("scroll", over, 0, 2)
    work.playhead.seek(START + 5)
    app.frames()
    assert (scrolled := shots(app))[-1] == 36
    app.click("log row 1")
    assert (work.playhead.time - START, work.viewer.selected.tolist()) == (scrolled[1], [scrolled[1] % 3])
    assert shots(app) == scrolled
    app.key("DOWN")
    assert work.playhead.time - START == scrolled[2]
    x, y = app.places["log scroll bar"]
    app.drag_on_screen((x, y), (x, y + 300))
    assert shots(app)[-1] == 59
    app.click("events follow")
    assert shots(app)[-1] == scrolled[2] + 2


def test_search_selection_range_and_kinds(app):
    work = app.work
    shots(app)
    app.click("events search")
    app.enter("#b 5")
    assert shots(app) == [25, 52, 55, 58]
    work.playhead.range = (START + 25, START + 55)
    app.click("events in the range")
    assert shots(app) == [25, 52, 55]
    app.click("log row 0")
    work.state(EventsState).search = ""
    app.click("events of the selection")
    work.playhead.range = (START + 25, START + 33)
    app.frames()
    assert shots(app) == [25, 28, 31]
    app.click("kind combat")
    assert (shots(app), "switched off: 3 rows" in app.text) == ([], True)


@pytest.mark.slow
def test_rows_are_copied_and_become_breakpoints(app, monkeypatch, write):
    work, copied = app.work, []
    monkeypatch.setattr(imgui, "set_clipboard_text", copied.append)
    first = shots(app)[1]
    app.click("log row 1")
    app.click("log row 2", modifiers=SHIFT)
    app.key("C", control=True)
    app.until(lambda: copied)
    assert [line.split()[-3:] for line in copied[0].splitlines()] == [
        ["combat", "shot", str(shot)] for shot in (first, first + 1)
    ]
    for _ in range(2):
        app.click("log row 3", button=RIGHT_BUTTON)
        app.click("pause 0")
    [only] = work.state(FindingsState).breakpoints
    assert str(only) == f'An event: combat with "shot {first + 2}", for #{"abc"[(first + 2) % 3]}'
    work.playhead.seek(START)
    app.frames()
    work.playhead.set_speed(16)
    app.key("SPACE")
    app.until(lambda: "Paused at a breakpoint" in work.notice)
    assert work.playhead.time == START + first + 2
    work.state(EventsState).search = "nothing"
    open_any(work, write("short.jsonl", jsonl(*battle(2))))
    app.until(lambda: work.path.name == "short.jsonl")
    assert shots(app) == [0, 1]


@pytest.mark.slow
def test_a_command_at_a_live_runs_last_tick_is_listed_at_once(window):
    app = window("head-on").start()
    app.run_to(2)
    app.key("E", shift=True)
    app.until(lambda: "moving: follows its path" in app.text)
    app.work.go_to_unit(0)
    app.frames()
    app.work.perform("orders.hold")
    app.until(lambda: app.work.timeline.last.events.size and not app.work.state(EventsState).is_waiting)
    assert "2.00\norder\n#0\nwas ordered to hold" in app.text


@pytest.mark.slow
def test_a_connected_games_events_are_listed_as_they_come_and_after_it_restarts(window, monkeypatch):
    listener = Listener(GameLink(port=0))
    work = game_workspace(listener, Rules())
    monkeypatch.setattr("pathviz.app.launch.new_workspace", lambda *_: work)
    app, lines = window("head-on"), list(battle(6))
    app.key("E", shift=True)
    game = Game(listener.link.port, *lines[:-4])
    app.until(lambda: work.playhead.time == START + 3)
    assert shots(app) == [0, 1, 2, 3]
    game.send(*lines[-4:])
    app.until(lambda: work.playhead.time == START + 5)
    assert shots(app) == [0, 1, 2, 3, 4, 5]
    game.start(*battle(2))
    app.until(lambda: work.timeline.end == START + 1)
    assert shots(app) == [0, 1]
    game.socket.close()


@pytest.mark.slow
def test_a_narrow_panel_keeps_its_controls_in_a_popup(window, write):
    app = window(write("battle.jsonl", jsonl(*battle(2))), size=(900, 600))
    app.key("E", shift=True)
    assert (shots(app), "kind combat" in app.places) == ([0, 1], False)
    app.click("events filters")
    app.click("kind combat")
    assert shots(app) == []
