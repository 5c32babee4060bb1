"""Seeded random input: every action at least once, in a random order, among random uses of the mouse and keys.

PATHVIZ_MONKEY_SECONDS=600 goes on for ten minutes, and PATHVIZ_MONKEY_SEED gives another seed.
"""

import os
import random
import shutil
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from bridge_level import bridge_trace
from imgui_bundle import imgui
from meshes import BRIDGE
from recorded import STORED
from tracing import event, jsonl

from pathviz import resources
from pathviz.app.features.cures.searching import stop_search
from pathviz.app.features.editor.state import EditorState
from pathviz.app.features.export.feature import ExportState
from pathviz.app.features.findings.shrinking import stop_shrinking
from pathviz.app.features.palette.entries import entries_of
from pathviz.app.features.rooms.feature import enter_room, is_following, run_to_share
from pathviz.app.features.search.probing import show_probe
from pathviz.app.shell.file_picker import FilePicker
from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.opening import load_run, open_run
from pathviz.app.shell.request import OpenRequest
from pathviz.errors import InputError
from pathviz.multiplayer.rooms.invitation import parse_invitation
from pathviz.multiplayer.rooms.options import RoomOptions
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.timeline.paths import Query
from pathviz.world.ground import Rect

SECONDS, SEED = float(os.environ.get("PATHVIZ_MONKEY_SECONDS", 0)), int(os.environ.get("PATHVIZ_MONKEY_SEED", 1))
INPUTS = {"control": 30, "click": 12, "drag": 12, "key": 8, "text": 6, "wheel": 4, "palette": 3}  # weights
INPUTS |= {"wait": 1, "open": 0.5}
TRIES = 3  # for each action, since random input may take away what it needs
TEXTS = ["3", "0", "-1", "1e9", "nan", "é", "a b", "%s##", "wait", "x" * 300, ""]
FILES = ("trace-1-game.jsonl", "trace-1-navmesh.jsonl", "recording-1.mcap", "room-1.mcap", "network-1.yaml")
MESHES = ("bridge.jsonl", "bridge.obj")  # with two floors


def confine(monkeypatch, folder):
    """Keeps the monkey's files in one folder, and its connections on loopback. Returns the scenario to open."""
    from pathviz.multiplayer.rooms.quic import connector, transport

    async def only_loopback(address):
        if not address.is_loopback:
            raise InputError("the monkey stays on this machine")
        return address

    enter = FilePicker._enter
    monkeypatch.setattr(FilePicker, "_enter", lambda picker, _, typed: enter(picker, folder, typed))
    for module in (connector, transport):
        monkeypatch.setattr(module, "resolved", only_loopback)
    shutil.copy(Path(__file__).with_name("hand_written") / "level.tmx", folder)
    lines = [
        event("map", rows=["." * 8] * 3),
        event("spawn", id=0, at=[1.5, 1.5]),
        event("order", id=0, goal=[7.5, 1.5]),
    ]
    (folder / "stuck.jsonl").write_text(jsonl(*lines, *(event("frame", t=t, units=[]) for t in range(30))))
    (folder / "bridge.jsonl").write_text(bridge_trace(scale=100))
    corners = "".join(f"v {x} {height} {y}\n" for outline in BRIDGE for x, y, height in outline)
    faces = "".join(f"f {first + 3} {first + 2} {first + 1} {first}\n" for first in range(1, 4 * len(BRIDGE), 4))
    (folder / "bridge.obj").write_text(corners + faces)
    for name in FILES:
        shutil.copy(STORED / name, folder)
    return shutil.copy(resources.find("gap-two-way"), folder / "gap.yaml")


def random_input(app, dice):
    def somewhere():
        return (
            (dice.uniform(260, 960), dice.uniform(60, 660))
            if dice.random() < 0.6
            else (dice.uniform(0, 1280), dice.uniform(0, 720))
        )

    [kind] = dice.choices([*INPUTS], INPUTS.values())
    if kind == "control":
        app.click(dice.choice(sorted(app.places)[-400:]))
    elif kind in ("click", "drag"):
        start = somewhere()
        app.drag_on_screen(
            start,
            start if kind == "click" else somewhere(),
            dice.choice([1, 1, 1, 4, 4, 2]),
            dice.choice([0, 0, 0, 1, 2]),
        )
    elif kind == "key":
        app.key(dice.choice(["ESCAPE", "ENTER", "TAB", "SPACE", "DOWN", "J"]))
    elif kind == "text":
        app.enter(dice.choice(TEXTS))
    elif kind == "wheel":
        app.mouse("scroll", somewhere(), 0, dice.choice([-8, -1, 1, 8]))
    elif kind == "palette" and not app.work.dialog:
        app.work.perform("palette.open")
        app.frames(4)
        app.enter(dice.choice([*TEXTS, *(entry.title for entry in entries_of(app.work))]))
    elif kind == "wait":
        app.frames(10)
        app.pixels()
    elif kind == "open" and not app.work.dialog:
        open_run(app.work, app.folder / dice.choice([*FILES, *MESHES, "gap.yaml"]))
    return kind


def press(app, chord):
    from pyglet.window import key

    names = {".": "PERIOD", ",": "COMMA", "[": "BRACKETLEFT", "]": "BRACKETRIGHT", "=": "EQUAL", "-": "MINUS"}
    names |= {"Esc": "ESCAPE", "PgUp": "PAGEUP", "PgDn": "PAGEDOWN"}
    *held, name = chord.split("+")
    symbol = getattr(key, names.get(name, f"_{name}" if name.isdigit() else name.upper()))
    app.send(
        "on_key_press",
        symbol,
        sum({"Ctrl": key.MOD_ACCEL, "Shift": key.MOD_SHIFT, "Alt": key.MOD_ALT}[one] for one in held),
    )
    app.send("on_key_release", symbol, 0)


def open_scenario(app):
    leave_the_room(app)  # or the room's run could take the window back
    load_run(app.work, OpenRequest(app.folder / "gap.yaml", time=1))
    app.until(lambda: not app.work.jobs.awaited and app.work.playhead.time == 1)


def open_file(app, name):
    open_run(app.work, app.folder / name)
    app.until(lambda: not app.work.jobs.awaited)


def select_all(app):
    app.work.perform("selection.all")


def pin_a_unit(app):
    app.work.select(app.work.scene.units["id"][:1].astype(int))
    app.work.perform("timeline.pin")


def edit_as_it_runs(app):
    select_all(app)
    app.work.perform("orders.hold")


def undo_an_edit(app):
    edit_as_it_runs(app)
    app.until(lambda: app.work.actions["editor.undo"].is_possible(app.work))
    app.work.perform("editor.undo")


def begin_a_patrol(app):
    select_all(app)
    app.work.perform("orders.patrol")
    app.work.state(EditorState).points.append((3, 3))


def probe(app):
    show_probe(app.work, Query(app.work.scene.frame.ground, (2.5, 2.5), Rect(30.5, 20.5), 0.3))


def compare_with_age1(app):
    app.work.perform("branches.compare_age1")


def cut_the_bridge(app):
    open_file(app, MESHES[0])
    app.work.viewer.floor_cut.set_by_hand(250)


def leave_the_room(app):
    if app.work.actions["rooms.leave"].is_possible(app.work):
        app.work.perform("rooms.leave")
    app.until(lambda: app.work.actions["rooms.join"].is_possible(app.work))


def host_on_a_server(app):
    leave_the_room(app)
    invitation, name = parse_invitation(app.server.invitation), f"room-{time.monotonic_ns()}"
    enter_room(app.work, RoomOptions("Monkey", run_to_share(app.work), invitation, room=name))
    app.until(lambda: is_following(app.work))


PREPARATIONS = {  # what makes an action possible, by the start of its id; the first that fits is taken
    "files.map_options": partial(open_file, name="level.tmx"),
    "editor.redo": undo_an_edit,
    ("editor.undo", "editor.edits_to_start"): edit_as_it_runs,
    "orders.end_patrol": begin_a_patrol,
    ("orders.", "editor.remove", "camera.to_selection", "camera.follow", "timeline.pin"): select_all,
    "timeline.unpin_all": pin_a_unit,
    ("timeline.zoom_range", "timeline.clear_range"): lambda app: app.work.perform("timeline.loop_to_here"),
    "timeline.zoom_all": lambda app: app.work.perform("timeline.zoom_in"),
    "camera.orbit": lambda app: app.work.perform("camera.toggle_3d"),
    "floors.down": partial(open_file, name=MESHES[0]),
    "floors.": cut_the_bridge,
    "branches.compare_today": partial(open_file, name="recording-1.mcap"),
    ("branches.side_by_side", "branches.swap", "branches.to_divergence"): compare_with_age1,
    ("findings.next", "findings.previous", "cures.search"): partial(open_file, name="stuck.jsonl"),
    "network.save_case": partial(open_file, name="network-1.yaml"),
    "search.": probe,
    ("rooms.host", "rooms.join"): leave_the_room,
    ("rooms.", "tools.mark"): host_on_a_server,
}


def make_possible(app, action):
    """Starts from a plain scenario, and does what a user would do before this action."""
    work = app.work
    if not action.id.startswith(("search.", "camera.orbit")) or work.path.name != "gap.yaml":
        open_scenario(app)
    for start, prepare in PREPARATIONS.items():
        if action.id.startswith(start):
            prepare(app)
            break
    app.until(lambda: action.is_possible(work))


def perform(app, action):
    """Uses the action's key, or else its menu entry."""
    if key := bound_key(app.work, action.id):
        press(app, key)
    else:
        with suppress(KeyError):  # a dialog may open by itself, and take the clicks
            app.perform(action.id)


def clear_the_way(app):
    """Closes whatever would take the next key or click: a dialog, a menu or a text field."""
    work = app.work
    stop_shrinking(work)
    stop_search(work)
    if (export := work.state(ExportState).running) is not None:
        export.cancel()
    work.error, work.dialog = "", None
    if imgui.get_io().want_text_input or imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value):
        imgui.internal.clear_active_id()
        imgui.internal.close_popups_over_window(imgui.internal.find_window_by_name("Map"), False)
        app.frames()


@pytest.mark.slow
def test_every_action_and_random_input_never_crash_the_window(window, company, monkeypatch, tmp_path):
    app, dice = window(confine(monkeypatch, tmp_path), config=tmp_path / "config").start(), random.Random(SEED)
    work, performed, inputs, deadline = app.work, Counter(), Counter(), time.monotonic() + SECONDS
    app.folder, app.server = tmp_path, company.run("serve", "--listen", "127.0.0.1:0", "--folder", tmp_path / "server")

    def counted(action):
        return replace(action, perform=lambda work: (performed.update([action.id]), action.perform(work)))

    def check(last):
        work.wants_to_quit = False
        assert "Traceback" not in work.error, f"after {last}, with seed {SEED}: {work.error}"

    work.actions = {id: counted(action) for id, action in work.actions.items()}
    while not performed or time.monotonic() < deadline:
        for action in dice.sample([*work.actions.values()], len(work.actions)):
            for attempt in range(TRIES):
                clear_the_way(app)
                if attempt or not action.is_possible(work):
                    make_possible(app, action)
                    clear_the_way(app)
                before = performed[action.id]
                perform(app, action)
                check(action.id)
                if performed[action.id] > before:
                    break
            inputs[kind := random_input(app, dice)] += 1
            check(f"{action.id} and a random {kind}")
    print(f"{performed.total():,} actions, and {inputs.total():,} other inputs: {dict(inputs)}")
    assert work.actions.keys() - performed.keys() == set()


@pytest.mark.slow
@pytest.mark.parametrize("name", MESHES)
def test_actions_and_random_input_on_a_navmesh_never_crash_the_window(window, monkeypatch, tmp_path, name):
    confine(monkeypatch, tmp_path)
    app, dice = window(tmp_path / name).start(), random.Random(SEED)
    work, app.folder, performed, deadline = app.work, tmp_path, set(), time.monotonic() + SECONDS
    app.until(lambda: work.can_analyse)
    work.viewer.overlays = set(OVERLAYS)
    actions = [action for action in work.actions.values() if not action.id.startswith("rooms.")]
    while not performed or time.monotonic() < deadline:
        for action in dice.sample(actions, len(actions)):
            clear_the_way(app)
            if work.path.name != name:
                open_file(app, name)
            if dice.random() < 0.3:
                work.select(work.scene.units["id"][dice.randrange(5) :][:1].astype(int))
                app.frames()
            if action.is_possible(work):
                perform(app, action)
                performed.add(action.id)
            kind, work.wants_to_quit = random_input(app, dice), False
            assert "Traceback" not in work.error, f"after {action.id} and a {kind}, with seed {SEED}: {work.error}"
    assert {"camera.toggle_3d", "camera.zoom_in"} <= performed
