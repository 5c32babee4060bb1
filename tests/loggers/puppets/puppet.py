"""Makes the calls that it reads, and answers each with a line. conftest.py describes the words."""

import locale
import signal
import struct
import sys
import threading
from contextlib import suppress
from enum import IntEnum

from pathviz_logger import Logger

CORNERS = [(0, 0), (4, 0), (0, 4), (4, 0), (8, 0), (8, 4), (4, 4)]
DECK, IDS = [(0, 0, 3), (4, 0, 3), (4, 2, 3.5)], [2**64 - 1, 0]
Area = IntEnum("Area", "GROUND MUD ROAD", start=0)
FROM_LETTERS = str.maketrans("abcdefghijklmnop", "0123456789abcdef")


def read(word):
    if word.startswith("$"):
        return bytes.fromhex(word[1:].translate(FROM_LETTERS)).decode(errors="replace")
    return int(word)


def real(bits):
    return struct.unpack("d", struct.pack("q", bits))[0]


def bits(value):
    return struct.unpack("q", struct.pack("d", value))[0]


def rows(width, tiles):
    return [tiles[start : start + width] for start in range(0, len(tiles), width)]


def work(first):
    for unit in range(first, first + 200):
        pv.spawn(unit, 0, 0, 0.5)
        pv.move(unit, unit, 1)
        pv.state(unit, "moving")
        pv.turn(first, unit, 200, 400, 60)
        pv.ping(first, unit, 100, True)
        pv.stall(first, unit, 50, 1, "resend")
        pv.frame(unit % 1000)
        pv.poll()
        if unit % 2:
            pv.remove(unit)
        if unit % 50 == 0:
            pv.dump("busy.jsonl")


def crowd():
    sys.setswitchinterval(1e-5)
    threads = [threading.Thread(target=work, args=[1000 * i]) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def bare():
    pv.turn(1, 2, 3)
    pv.ping(1, 2, None)
    pv.stall(1, 2, 3)


def part(name, x, triangles, link_count, radius, cost):
    links = [((x, 0, 3), (x, 1, 0), False), {"from": (x, 2, 3), "to": (x, 3, 0)}]
    keys = {"areas": [Area.ROAD] * triangles, "ids": IDS[:triangles], "links": links[:link_count]}
    settings = {"agent_radius": real(radius) or None, "area_costs": {Area(cost % 3): cost}}
    pv.navmesh([DECK] * triangles, part=name or None, **keys, **settings)


def search():
    pv.event("search", graph=True, **{"from": (0.5, 1, 3), "to": (4, 1, 3)})
    pv.event("node", act="expand", node=IDS[0], at=(0.5, 1, 3), g=0)
    pv.event("node", act="reach", node="gate", parent=IDS[0], at=(2, 1, 3), g=1.5)
    pv.event("node", act="end", node=0, parent=(2, 1, 3), at=(4, 1, 3), g=3.5)


def open_logger(rate, file, port, seconds, size, has_floors):
    global pv
    header = {"columns": ["id", "x", "y", "hp"]}
    if has_floors:
        header = {"columns": ["id", "x", "y", "z"], "collision": "soft", "length_unit": "m"}
    pv = Logger("puppet", real(rate), file=file, port=port, ring_seconds=real(seconds), ring_bytes=size, **header)


def said(command):
    kind, unit, x, y = command
    height = "" if command.height is None else bits(command.height)
    return f"order {unit} {bits(x)} {bits(y)} {height}" if kind == "order" else "restart"


CALLS = {
    "open": open_logger,
    "locale": lambda: locale.format_string("%.1f", 1.5),
    "map": lambda width, tiles: pv.map(rows(width, tiles)),
    "hills": lambda: pv.map(["..", ".."], heights=[[0, 0.5], [1, 1.5]]),
    "tiles": lambda width, tiles, x, y: pv.tiles(x, y, rows(width, tiles)),
    "navmesh": lambda: pv.navmesh([CORNERS[:3], CORNERS[3:]]),
    "part": part,
    "unpart": lambda name: pv.navmesh(part=name),
    "narrowed": lambda: pv.map([".."], agent_radius=0.25),
    "spawn3": lambda unit, *at: pv.spawn_3d(unit, map(real, at), 0.25, height=1.75),
    "move3": lambda unit, *at: pv.move_3d(unit, map(real, at)),
    "order3": lambda unit, *goal: pv.order_3d(unit, map(real, goal), range=0.5),
    "path3": lambda unit, is_partial: pv.path(unit, DECK, corridor=IDS, **({"partial": True} if is_partial else {})),
    "search": search,
    "build": lambda name, x, y: pv.build(name, real(x), real(y), 1, 1, passable_by=[1]),
    "demolish": lambda name: pv.demolish(name),
    "spawn": lambda unit, x, y: pv.spawn(unit, real(x), real(y), 0.25, type="scout"),
    "move": lambda unit, x, y: pv.move(unit, real(x), real(y)),
    "row": lambda unit, *values: pv.move(unit, *map(real, values)),
    "remove": lambda unit: pv.remove(unit),
    "order": lambda unit, x, y: pv.order(unit, real(x), real(y)),
    "chase": lambda unit, target: pv.unit(unit, "order", target=target),
    "state": lambda unit, state, why: pv.state(unit, state, why=why),
    "path": lambda unit, count: pv.path(unit, iter(CORNERS[:count])),
    "waypoint": lambda unit, index: pv.unit(unit, "waypoint", index=index),
    "note": lambda text: pv.event("note", text=text),
    "checksum": lambda value: pv.checksum("state", value),
    "value": lambda name, value: pv.value(name, value),
    "turn": lambda peer, turn, ms, delay, size: pv.turn(peer, turn, real(ms), real(delay), size),
    "ping": lambda peer, to, ms, relayed: pv.ping(peer, to, real(ms), relayed),
    "stall": lambda peer, turn, ms, culprit, cause: pv.stall(peer, turn, real(ms), culprit, cause),
    "bare": bare,
    "slider": lambda name, value: bits(pv.parameter(name, real(value), -4, 4)),
    "counter": lambda name, value: pv.parameter(name, value, 0, 9),
    "switch": lambda name, value: int(pv.parameter(name, bool(value))),
    "frame": lambda when: pv.frame(real(when)),
    "poll": lambda: " ".join(map(said, pv.poll())),
    "may_tick": lambda: int(pv.may_tick()),
    "restart": lambda: pv.restart(),
    "dump": lambda file: int(pv.dump(file)),
    "crowd": crowd,
}

with suppress(locale.Error):
    locale.setlocale(locale.LC_NUMERIC, "")
if sys.platform == "linux":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as when Python is embedded in a game
for line in sys.stdin:
    call, *words = line.split()
    answer = CALLS[call](*map(read, words))
    print("" if answer is None else answer, flush=True)
pv.close()
