"""Shrinking a trace, and shrinking with an engine that is not deterministic."""

import shlex
import sys
from pathlib import Path

import pytest
from tracing import event, jsonl

from pathviz.formats.files import read_file

pytestmark = pytest.mark.usefixtures("kernels")
MEETING = """
map: [............, ............, ............, ............, ............]
groups:
  a: {type: swordsman, at: [[3.5, 2.5]]}
  b: {type: swordsman, at: [[8.5, 2.5]]}
  north: {type: swordsman, at: [[1.5, 0.5]]}
  idle: {type: swordsman, at: [[1.5, 4.5], [10.5, 4.5]]}
script: [{group: a, move: [10.5, 2.5]}, {group: b, move: [1.5, 2.5]}, {group: north, move: [10.5, 0.5]}]
duration: 20
"""


def bumper(*words):
    return shlex.join([sys.executable, str(Path(__file__).parent / "bumper.py"), *words])


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def trace(pathviz):
    Path("meeting.yaml").write_text(MEETING)
    pathviz("run", "meeting.yaml", "--engine", bumper(), "--trace", "game.jsonl.gz")
    return "game.jsonl.gz"


def test_a_trace_shrinks_on_its_own_engine(pathviz, trace):
    status, facts = pathviz("shrink", trace, "--engine", bumper(), "--stay-up", "--json")
    assert (status, facts["output"], facts["kind"]) == (0, "game-shrunk.yaml", "deadlock")
    assert (facts["units"], facts["deterministic"], facts["finished"]) == (2, True, True)
    assert pathviz("run", "game-shrunk.yaml", "--engine", bumper())[0] == 1
    assert pathviz("run", "game-shrunk.yaml")[0] == 0


def test_a_fault_that_the_engine_does_not_have_is_refused(pathviz, trace):
    status, text = pathviz("shrink", trace, "--preset", "improved")
    assert (status, "does not happen again on the reference engine" in text, "--engine" in text) == (2, True, True)
    status, text = pathviz("shrink", trace, "--engine", bumper("1"), "--stay-up")
    assert (status, "game.jsonl.gz: the deadlock at" in text, "when your engine plays" in text) == (2, True, True)
    assert not list(Path().glob("*shrunk*"))


def test_a_trace_shrinks_on_the_first_preset_that_has_its_fault(pathviz):
    lines = [event("map", t=0, rows=["." * 7 + "#" * 10 + "." * 7, "." * 24, "." * 7 + "#" * 10 + "." * 7])]
    for unit, (x, goal) in enumerate([(11.5, 22.5), (12.3, 1.5), (0.5, None)]):
        lines.append(event("spawn", id=unit, at=[x, 1.5 if goal else 0.5], radius=0.38, speed=1))
        lines.append(event("order", id=unit, goal=goal and [goal, 1.5]))
    Path("game.jsonl").write_text(jsonl(*lines, *(event("frame", t=time, units=[]) for time in range(40))))
    status, text = pathviz("shrink", "game.jsonl")
    small = read_file(Path("game-shrunk.yaml"))
    assert (status, f"with the preset {small.preset}" in text, sum(one.count for one in small.spawns)) == (0, True, 2)
    assert (pathviz("run", "game-shrunk.yaml")[0], small.preset != "improved") == (1, True)


def test_a_healthy_trace_has_nothing_to_shrink(pathviz):
    Path("game.jsonl").write_text(jsonl(event("spawn", id=1, at=[1, 1])))
    status, text = pathviz("shrink", "game.jsonl")
    assert (status, "this trace has no finding" in text) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("share_passing", ["0.5", "0.7"])
def test_an_engine_that_is_not_deterministic_gets_several_runs_for_each_cut(pathviz, share_passing):
    Path("meeting.yaml").write_text(MEETING)
    words = "--engine", bumper(share_passing), "--stay-up", "--kind", "deadlock", "--json"
    status, facts = pathviz("shrink", "meeting.yaml", *words)
    assert (status, facts["units"], facts["deterministic"], facts["runs"]) == (0, 2, False, 10)
    assert 0 < facts["failures"] < 10
    assert f"the fault in {facts['failures']} of 10 runs" in read_file(Path("meeting-shrunk.yaml")).about
