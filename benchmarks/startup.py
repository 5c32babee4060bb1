"""How long the window takes to show its map and to start moving, on a first start and on a later one.

    python dev.py bench startup

It needs a display. The peer is a process that only imports the libraries.
"""

import os
import subprocess
import sys
import tempfile
from time import perf_counter

LIBRARIES = "import numpy, numba, yaml, pyglet.window, imgui_bundle"
WATCHED_START = """
from pathviz.render.context import load_gl
load_gl()
from pathviz.app.shell.window import Window
from pathviz.cli.main import main

def tick(self, _, tick=Window.tick, seen=set()):
    for milestone in {"map", "moving" if self.work.playhead.time > 0 else "map"} - seen:
        seen.add(milestone)
        print(milestone, flush=True)
    self.work.wants_to_quit = "moving" in seen
    tick(self)

Window.tick = tick
main([])
"""


def milestones(cache: str) -> list[float]:
    started = perf_counter()
    environment = os.environ | {"PATHVIZ_CACHE": cache}
    with subprocess.Popen([sys.executable, "-c", WATCHED_START], stdout=subprocess.PIPE, env=environment) as child:
        return [perf_counter() - started for _ in child.stdout or ()]


def main() -> None:
    started = perf_counter()
    subprocess.run([sys.executable, "-c", LIBRARIES], check=True)
    imports = perf_counter() - started
    print(
        f"Importing the libraries takes {imports:.1f} s.\n\n| start | map shown | units moving |\n| --- | --- | --- |"
    )
    with tempfile.TemporaryDirectory() as cache:
        for name in ("first", "later"):
            print(f"| {name} |", *(f"{seconds:.1f} s ({seconds / imports:.1f}×) |" for seconds in milestones(cache)))


if __name__ == "__main__":
    main()
