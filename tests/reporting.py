"""Reading a report without a browser, and running the commands that it gives."""

import base64
import html
import json
import re
import subprocess
import zlib

from tracing import event, jsonl

# Two units of different players meet in a corridor, and neither gives way. A third walks up behind the first.
CORRIDOR = """
map: |
  ##########
  #..####..#
  #........#
  ##########
preset: de
unit_types:
  wide: {radius: 0.45, speed: 2}
groups:
  west: {type: wide, at: [[2.5, 2.5], [1.5, 2.5]]}
  east: {type: wide, at: [[7.5, 2.5]]}
script:
  - {group: west, move: [8.5, 2.5]}
  - {group: east, move: [1.5, 2.5]}
duration: 14
"""


def stuck_trace(names=("a", "b"), start=0, more=(), **header):
    """Two units that stand against each other for 12 s, on no map."""
    lines = [*more]
    for name, x, goal in zip(names, (5, 5.6), (20, -10), strict=True):
        lines.append(event("spawn", t=start, id=name, at=[x, 5], radius=0.3, speed=2, type=name, group=name))
        lines.append(event("order", id=name, goal=[goal, 5]))
    lines += [event("frame", t=start + i / 2, units=[[names[0], 5, 5], [names[1], 5.6, 5]]) for i in range(25)]
    return jsonl(*lines, **header)


def data_of(page):
    """The JSON of a page's packed data, and all of the data as bytes."""
    block = zlib.decompress(base64.b64decode(re.search(r'<script id="data"[^>]*>([^<]*)<', page)[1]))
    return json.loads(block[4 : 4 + int.from_bytes(block[:4], "little")]), block


def downloads_of(page):
    found = re.findall(r'download="([^"]*)" href="data:[^,]*,([^"]*)"', page)
    return {name: base64.b64decode(data).decode() for name, data in found}


def commands_of(page):
    return [html.unescape(line) for line in re.findall(r'<div class="command"><code>(.*?)</code>', page)]


def words_in_shell(line):
    """The arguments that bash gives a command for this line."""
    script = f"pathviz() {{ printf '%s\\0' \"$@\"; }}; {line}"
    return subprocess.run(["bash", "-c", script], capture_output=True, check=True, text=True).stdout.split("\0")[:-1]


def repeat(pathviz, page, folder, monkeypatch, *more):
    """Does as the reader of a page would, in a folder of their own. Returns the page that this makes."""
    folder.mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    for name, text in downloads_of(page).items():
        (folder / name).write_text(text, "utf-8")
    words = words_in_shell(commands_of(page)[0])
    status, text = pathviz(*words, *more)
    assert status == 0, text
    return (folder / words[-1]).read_text("utf-8")


def hashes_of(timeline):
    return [(frame.time, int(frame.hashes[0])) for frame in timeline]
