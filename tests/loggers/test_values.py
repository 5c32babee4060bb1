"""A game's own types, and values that make no sense, as the loggers write them."""

import json
import sys
from pathlib import Path

import pytest

from pathviz import resources
from pathviz.formats.files import read_file

LOGGERS = resources.shipped("loggers")
CSHARP_LOGGER = LOGGERS / "unity-package" / "Runtime" / "Pathviz.cs"
PYTHON_GAME = """
import dataclasses, pathviz_logger

@dataclasses.dataclass
class Cell:
    cost: int
    y: int
    x: int

class Hex:
    def __init__(self):
        self._column, self._row = 3, 4

class Destroyed:
    x = y = property(lambda self: 1 / 0)
    __str__ = lambda self: 1 / 0

def breaking():
    yield 1, 2
    raise RuntimeError

with pathviz_logger.Logger("types", file="usable.jsonl", origin=Cell(9, 0, 0)) as pv:
    pv.spawn(1, 0, 0, 1, size="large")
    pv.path(1, [Cell(9, 2, 1), Hex()])
    pv.event("draw", shape="circle", at=(1, 1), radius=1, color=(255, 51, 0))
    pv.frame(0)

loop = []
loop.append(loop)
with pathviz_logger.Logger("types", file="unusable.jsonl") as pv:
    for tick, odd in enumerate([object(), Destroyed(), breaking(), loop, 1j, 1e300, True]):
        pv.spawn(1, 0, 0, 1, speed=odd, type=odd, data=odd)
        pv.path(1, odd), pv.path(1, [odd]), pv.order(1, odd, odd, range=odd), pv.unit(1, "waypoint", index=odd, via=odd)
        pv.event("draw", shape="rectangle", rect=odd), pv.event("draw", shape="grid", values=odd)
        pv.event("draw", shape="circle", at=(1, 1), radius=1, color=odd, width=odd)
        pv.event("search", to=odd), pv.event("node", act="expand", at=odd, g=odd), pv.event("timings", ms={"a": odd})
        pv.navmesh(part=1, links=odd, ids=odd, area_costs=odd, agent_radius=odd), pv.navmesh(part=1, links=[odd])
        pv.path(1, [(1, 1)], corridor=odd), pv.order_3d(1, odd), pv.move_3d(1, odd)
        pv.value("odd", odd), pv.move(1, tick, 0), pv.frame(tick)
"""


@pytest.fixture
def play(tool, tmp_path, monkeypatch):
    """Runs the game in a language. It writes usable.jsonl and unusable.jsonl."""
    monkeypatch.chdir(tmp_path)

    def play(language):
        if language == "csharp":
            game = Path(__file__).parent / "puppets" / "EngineTypes.cs"
            tool("mcs", "-checked+", game, CSHARP_LOGGER, "-out:game.exe")
            tool("mono", "game.exe")
        else:
            tool(sys.executable, "-B", "-c", f"import sys; sys.path.append({str(LOGGERS)!r}){PYTHON_GAME}")

    return play


def written(key):
    lines = map(json.loads, Path("usable.jsonl").read_text().splitlines())
    return [line[key] for line in lines if key in line]


def test_csharp_writes_the_numbers_of_unitys_and_godots_types(play):
    play("csharp")
    assert written("waypoints") == [[[1, 2]]]
    assert written("at")[1:] == [[1, 2], [1, 2, 3], [1, 2, 3], [1, 2], [0.5, 0.5], [1, 2], [1, 2], [1, 2], [1.5, 2]]
    assert written("rect")[:5] == [[1, 2, 3, 4], [1, 2, 3, 4], [0, 0, 2, 6], [1, 2, 1, 2], [1, 3, 4, 6]]
    assert written("color") == [[1, 0.2, 0, 1], [1, 0, 0, 0.5], "red"]
    assert written("values") == [[[1, 2, 3], [4, 5, 6]]]
    assert read_file(Path("usable.jsonl")).timeline.roster[0].extras == {
        "home": [1, 2],
        "born": "00:00:01",
        "size": "large",
    }


def test_python_writes_the_numbers_of_a_games_own_types(play):
    play("python")
    assert (written("origin"), written("waypoints")) == ([[0, 0]], [[[1, 2], [3, 4]]])
    assert written("color") == [[1, 0.2, 0]]
    assert read_file(Path("usable.jsonl")).timeline.roster[0].extras == {"size": "large"}


@pytest.mark.parametrize("language", ["csharp", "python"])
def test_an_unusable_value_spoils_neither_the_game_nor_the_trace(play, language):
    play(language)
    timeline = read_file(Path("unusable.jsonl")).timeline
    assert [frame.positions[-1].tolist() for frame in timeline] == [[tick, 0] for tick in range(7)]
