"""Seeded random input. PATHVIZ_MONKEY_SECONDS=600 gives ten minutes of it, and PATHVIZ_MONKEY_SEED another seed."""

import os
import random
import shutil
import time
from collections import Counter

from recorded import STORED

from pathviz import resources
from pathviz.errors import InputError

SECONDS, SEED = float(os.environ.get("PATHVIZ_MONKEY_SECONDS", 0)), int(os.environ.get("PATHVIZ_MONKEY_SEED", 1))
STEPS = 25
TEXTS = ["3", "0", "-1", "1e9", "nan", "é", "a b", "%s##", "wait", "x" * 300, ""]
FILES = ("trace-1-game.jsonl", "trace-1-navmesh.jsonl", "recording-1.mcap", "room-1.mcap", "network-1.yaml")


def confine(monkeypatch, folder):
    """To that folder and to loopback."""
    from pathviz.app.panels.picker import Picker
    from pathviz.multiplayer.rooms.quic import approach, switchboard

    async def only_loopback(address):
        if not address.is_loopback:
            raise InputError("the monkey stays on this machine")
        return address

    enter = Picker._enter
    monkeypatch.setattr(Picker, "_enter", lambda picker, _, typed: enter(picker, folder, typed))
    for module in (approach, switchboard):
        monkeypatch.setattr(module, "resolved", only_loopback)
    for name in FILES:
        shutil.copy(STORED / name, folder)
    return shutil.copy(resources.find("gap-two-way"), folder / "gap.yaml")


def act(app, dice):
    from pathviz.app import opening
    from pathviz.app.actions import ACTIONS

    def somewhere():
        return (
            (dice.uniform(260, 960), dice.uniform(60, 660))
            if dice.random() < 0.6
            else (dice.uniform(0, 1280), dice.uniform(0, 720))
        )

    [kind] = dice.choices(
        *zip(
            *{
                "control": 30,
                "action": 25,
                "click": 12,
                "drag": 12,
                "key": 8,
                "text": 6,
                "wheel": 4,
                "wait": 2.5,
                "open": 0.5,
            }.items(),
            strict=True,
        )
    )
    if kind == "control":
        app.click(dice.choice(sorted(app.places)[-400:]))
    elif kind == "action" and (key := dice.choice([*ACTIONS.values()]).key):
        press(app, key)
    elif kind in ("click", "drag"):
        start = somewhere()
        app.drag_on_screen(
            start,
            start if kind == "click" else somewhere(),
            dice.choice([1, 1, 1, 4, 4, 2]),
            dice.choice([0, 0, 0, 1, 2]),
        )
    elif kind == "key":
        app.key(dice.choice(["ESCAPE", "ENTER", "TAB", "SPACE"]))
    elif kind == "text":
        app.enter(dice.choice(TEXTS))
    elif kind == "wheel":
        app.mouse("scroll", somewhere(), 0, dice.choice([-8, -1, 1, 8]))
    elif kind == "wait":
        app.frames(10)
        app.pixels()
    elif kind == "open" and not app.work.dialog:
        opening.open_path(app.work, app.folder / dice.choice([*FILES, "gap.yaml"]))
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


def test_random_input_never_crashes_the_window(window, monkeypatch, tmp_path):
    app, dice, done, faults = window(confine(monkeypatch, tmp_path)).start(), random.Random(SEED), Counter(), {}
    app.folder, deadline = tmp_path, time.monotonic() + SECONDS
    while done.total() < STEPS or time.monotonic() < deadline:
        done[act(app, dice)] += 1
        app.work.wants_to_quit = False
        if "Traceback" in app.work.error:
            faults.setdefault(app.work.error, done.total())
        if "Traceback" in app.work.error or dice.random() < 0.3:
            app.work.error = ""
    print(f"{done.total():,} inputs: {dict(done)}")
    assert not faults, "\n\n".join(f"at input {step}: {fault}" for fault, step in faults.items())
