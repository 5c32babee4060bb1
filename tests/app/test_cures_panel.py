"""What would fix this, in the window."""

import shlex
import sys
from pathlib import Path

import pytest

from pathviz.app.features.cures.searching import CuresState
from pathviz.app.features.findings.feature import findings_of
from pathviz.sweeps.cures.candidates import Candidates

pytestmark = pytest.mark.slow
CORRIDOR = """
map: [".....######.....", "................", ".....######....."]
unit_types: {walker: {radius: 0.38, speed: 2}}
groups: {a: {type: walker, at: [[2.5, 1.5]]}, b: {type: walker, at: [[13.5, 1.5]]}}
script: [{group: a, move: [15.5, 0.5]}, {group: b, move: [0.5, 2.5]}]
preset: de
params: {watchdog: 0}
duration: 20
"""
BUMPER = shlex.join([sys.executable, "-S", str(Path(__file__).parents[1] / "testing" / "bumper.py")])


@pytest.fixture(autouse=True)
def _few_runs(monkeypatch):
    few = Candidates({"right_of_way": (True,), "wait_limit": (2,)})
    monkeypatch.setattr("pathviz.app.features.cures.searching.declared_candidates", lambda case: few)
    monkeypatch.setattr("os.cpu_count", lambda: 1)


def ask(app):
    app.until(lambda: app.work.viewer.findings)
    app.show_tab("Findings")
    app.click(f"cures {app.work.viewer.findings[0].number}")
    app.frames(3)


def open_change(app, line):
    app.click(f"cure {line}")
    app.until(lambda: not app.work.jobs.awaited and app.work.branches.other is not None, rest=0.1)
    return app.work.branches.other


def test_a_click_on_a_cure_opens_the_two_futures_and_the_next_click_replaces_it(window, write):
    app = window(write("corridor.yaml", CORRIDOR)).start()
    app.run_to(19)
    ask(app)
    app.until(lambda: "1 cure among 2 changes" in app.text, rest=0.2)
    assert "units give up instead" in app.text
    cured, branches = open_change(app, "--set right_of_way=on"), app.work.branches
    app.until(lambda: cured.source.timeline.end >= app.work.playhead.time > 10, rest=0.1)
    assert (branches.is_side_by_side, cured.title) == (True, "right_of_way on")
    assert max(cured.source.timeline.last.positions[:, 0]) > 12 > max(app.work.scene.frame.positions[:, 0])
    assert open_change(app, "--set wait_limit=2").title == "wait_limit 2 s"
    assert len(branches.all) == 2


def test_a_trace_asks_for_the_engine_and_its_values(window, write, pathviz):
    pathviz(
        "run",
        write("corridor.yaml", CORRIDOR.replace("0.5]}, {", "1.5]}, {").replace("2.5]}]", "1.5]}]")),
        "--engine",
        BUMPER,
        "--trace",
        "game.jsonl",
    )
    app = window("game.jsonl").start()
    ask(app)
    app.click("cures engine")
    app.enter(BUMPER)
    app.click("start cures")
    assert "Give the values of your engine's parameters" in app.text
    app.click("cures values")
    app.enter("ghosts=on polite=on")
    app.click("start cures")
    app.until(lambda: "1 cure among 3 changes" in app.text or app.work.state(CuresState).error, rest=0.2)
    assert "new finding: overlap" in app.text
    cured = open_change(app, "--set ghosts=on --set polite=on")
    app.until(lambda: findings_of(app.work) and findings_of(app.work, cured), rest=0.1)
    assert [findings_of(app.work, one)[0].kind for one in app.work.branches.pair] == ["deadlock", "overlap"]
