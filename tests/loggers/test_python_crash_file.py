"""The Python logger's crash file, and the events that its scene keeps for a kit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from pathviz import resources
from pathviz.formats.trace.reader import read_trace
from pathviz.timeline.settings import settings_of

GAME = """
import os, sys
from pathviz_logger import Logger
pv = Logger("game", 10, crash_file="crash.jsonl", crash_seconds=5)
pv.map(["." * 40])
for unit in (1, 2):
    pv.spawn(unit, unit, 0.5, 0.25)
for tick in range(1000, 1000 + int(sys.argv[1])):
    pv.unit(1, "settings", speed=3)
    pv.unit(1, "neighbours", ids={2})
    pv.move(1, tick / 100, 0.5)
    pv.frame(tick)
pv.close() if sys.argv[2] == "close" else os._exit(9)
"""


def play(folder, ticks, ending):
    environment = os.environ | {"PYTHONPATH": str(resources.shipped("loggers"))}
    subprocess.run([sys.executable, "-BS", "-c", GAME, str(ticks), ending], cwd=folder, env=environment, check=False)
    return read_trace(Path(folder, "crash.jsonl")).timeline


@pytest.mark.parametrize("ticks", [3, 51, 52, 100, 101, 377])
def test_a_killed_game_leaves_its_last_seconds(tmp_path, ticks):
    timeline = play(tmp_path, ticks, "kill")
    assert timeline.end == pytest.approx(100 + (ticks - 1) / 10)
    assert min(5, (ticks - 1) / 10) - 1e-6 <= timeline.end - timeline.start <= 10
    first = timeline.first
    assert first.terrain is not None
    assert (first.neighbours_of(0).tolist(), settings_of(timeline, first.units[0].settings).values) == (
        [1],
        {"speed": 3},
    )
    assert (tmp_path / "crash.jsonl").read_text().count('"settings"') == 1


def test_starting_again_keeps_the_crash(tmp_path):
    play(tmp_path, 200, "kill")
    crash = (tmp_path / "crash.jsonl").read_bytes()
    assert len(play(tmp_path, 3, "close")) == 3
    assert (tmp_path / "crash.previous.jsonl").read_bytes() == crash
    assert sorted(path.name for path in tmp_path.iterdir()) == ["crash.jsonl", "crash.previous.jsonl"]
