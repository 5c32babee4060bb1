from pathlib import Path

import pytest
from imgui_bundle import implot
from sweeping import MEETING, WALK, rows_of, strider

from pathviz.app.features.sweeps.feature import SweepState, show_sweep
from pathviz.app.features.sweeps.runs import ShownSweep, request_for_sweep
from pathviz.app.shell.opening import open_any
from pathviz.app.shell.request import OpenRequest
from pathviz.sources.run import Run


@pytest.fixture
def dots(monkeypatch):
    """Where the plot has put each series on the screen."""
    found, scatter = {}, implot.plot_scatter

    def noted(name, xs, ys, spec):
        found[name] = [(at.x, at.y) for at in map(implot.plot_to_pixels, xs.tolist(), ys.tolist())]
        scatter(name, xs, ys, spec)

    monkeypatch.setattr(implot, "plot_scatter", noted)
    return found


def test_a_click_on_a_point_opens_its_run(window, pathviz, write, dots):
    scenario = write("meeting.yaml", MEETING)
    pathviz("sweep", scenario, "--vary", "look_ahead=0.5,3", "--seeds", 2, "--jobs", 1, "-o", "out")
    app = window(write("walk.yaml", WALK)).start()
    open_any(app.work, Path("out/sweep.jsonl"))
    app.until(lambda: "Click a point" in app.text and dots)
    app.frames(3)
    rightmost = max(dots.get("passes", []) + dots.get("fails", []))
    app.drag_on_screen(rightmost, rightmost)
    app.until(lambda: app.work.state(SweepState).open_run is not None)
    assert "look_ahead 3 tiles" in app.text
    app.click("run 0 2")
    app.until(lambda: app.work.state(SweepState).open_run == (2, 0, 2))
    run = Run(app.work.branch.settings.applied_to(app.work.branch.scenario))
    list(run.frames())
    assert (run.hash, app.work.notice) == (rows_of(Path("out/runs.csv"))[-1]["hash"], "")
    write("meeting.yaml", MEETING.replace("duration: 8", "duration: 9"))
    app.until(lambda: "read again" in app.work.notice)
    app.click("Start")
    app.until(lambda: app.work.state(SweepState).open_run.point == 0)
    assert "have changed since the sweep" in app.work.notice


def test_another_engines_sweep_opens_its_traces_and_follows_the_journal(window, pathviz, write, tmp_path, dots):
    log = tmp_path / "log"
    words = ["--vary", "delay=0,6", "--engine", strider(log), "--seeds", 1, "--jobs", 1, "-o", "out"]
    pathviz("sweep", write("walk.yaml", WALK), *words)
    log.unlink()
    journal = Path("out/sweep.jsonl")
    *early, last = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(early))
    request = request_for_sweep(OpenRequest(journal), sweep := ShownSweep.read(journal))
    app = window(request.path)
    show_sweep(app.work, sweep, request.sweep_run)
    app.start()
    assert ("delay 0" in app.text, "fails" in dots) == (True, False)
    journal.write_text("".join([*early, last]))
    app.until(lambda: "fails" in dots)
    app.frames(3)
    app.drag_on_screen(dots["fails"][0], dots["fails"][0])
    app.until(lambda: app.work.playhead.time == 8 and app.work.state(SweepState).open_run.point == 2)
    assert app.work.path == Path(rows_of(Path("out/runs.csv"))[-1]["folder"], "trace.jsonl").resolve()
    assert "should" in app.text  # why it failed
    assert not log.exists()  # the engine was not run


def test_a_sweep_with_a_plugin_does_not_load_it_or_open_without_it(pathviz, write, tmp_path, kernels):
    plugin = write("mine.py", "def steer(crowd):\n    return crowd.preferred\n")
    words = ["--vary", "lanes=1", "--plugin", plugin, "--seeds", 1, "--jobs", 1, "-o", tmp_path / "out"]
    pathviz("sweep", write("walk.yaml", WALK), *words)
    request = request_for_sweep(OpenRequest(tmp_path / "out"), ShownSweep.read(tmp_path / "out" / "sweep.jsonl"))
    assert (request.sweep_run, 'the plug-in "mine.py"' in request.notice) == (None, True)
