import json
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from pathviz.formats.files import read_file
from pathviz.formats.trace.reader import read_trace
from pathviz.testing.engines import program
from pathviz.testing.engines.job import document_of, job_of
from pathviz.testing.engines.process import OUTPUT_BYTES

pytestmark = pytest.mark.usefixtures("kernels")
HERE = Path(__file__).parent
STROLL = """
map: [.........., .........., .........., ..........]
groups:
  a: {type: cavalry, count: 1, area: [0.5, 0.5, 1, 0.5]}
  b: {type: elephant, at: [[0.5, 3.5]]}
script: [{group: a, move: [5.5, 0.5]}]
duration: 4
expect: [{group: a, settle: [5, 0, 1, 1], by: 3}]
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="it looks for processes with ps")


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def stroll(write):
    return write("it's a stroll.yaml", STROLL)


def walker(*words):
    return shlex.join([sys.executable, str(HERE / "walker.py"), *words])


def until(condition):
    deadline = time.monotonic() + 60  # only so that a failure ends
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def have_ended(pids):
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, check=False)
    return all(state.startswith(b"Z") for state in states.stdout.split())


def test_a_run_that_passes_leaves_nothing_but_the_trace_that_was_asked_for(pathviz, stroll, tmp_path):
    status, facts = pathviz("run", stroll, "--engine", walker(), "--trace", tmp_path / "t.jsonl.gz", "--json")
    assert (status, facts["passed"], facts["ticks"]) == (0, True, 80)
    assert read_trace(tmp_path / "t.jsonl.gz").timeline.end == 4
    assert not list(tmp_path.glob("pathviz-engine-*"))


def test_the_job_is_as_its_version_promises(pathviz, tmp_path):
    pathviz("run", HERE / "job-1.yaml", "--engine", walker("idle"), "--set", "wait_limit=7", "--keep", tmp_path)
    [path] = tmp_path.glob("*/job.json")
    job, stored = json.loads(path.read_text()), json.loads((HERE / "job-1.json").read_text())
    assert (job.pop("trace"), job.pop("params")["wait_limit"]) == (str(path.with_name("trace.jsonl")), 7)
    assert job == stored


def test_no_shell_reads_the_command_and_the_job_can_be_named_in_it(pathviz, stroll, tmp_path):
    command = f"{walker('file')} {{job}} $HOME '; a b' * #"
    assert pathviz("run", stroll, "--engine", command, "--keep", tmp_path / "kept")[0] == 0
    assert "job.json', '$HOME', '; a b', '*', '#']" in next(tmp_path.glob("kept/*/output.txt")).read_text()


@pytest.mark.parametrize(
    ("options", "processes"), [([walker()], 3), ([walker(), "--stay-up"], 1), ([walker("once"), "--stay-up"], 3)]
)
def test_an_engine_can_stay_up_between_runs(pathviz, stroll, tmp_path, options, processes):
    status, summary = pathviz("torture", stroll, "--jobs", 1, "--keep", tmp_path, "--json", "--engine", *options)
    assert (status, summary["scenarios"][0]["seeds_passed"], summary["engine"]) == (0, 3, options[0])
    assert len({path.read_text() for path in tmp_path.glob("*/output.txt")}) == processes


def test_a_crash_fails_its_run_alone_and_is_reported_with_its_output_and_its_moment(pathviz, stroll, write, tmp_path):
    sound = write("sound.yaml", STROLL.replace("elephant", "villager"))
    reports = ["--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html"]
    words = ["torture", stroll, sound, "--seeds", 1, "--jobs", 1, "--stay-up", "--engine", walker("crash"), *reports]
    status, summary = pathviz(*words, "--json")
    assert (status, [case["seeds_passed"] for case in summary["scenarios"]]) == (1, [0, 1])
    [failure] = summary["scenarios"][0]["failures"]
    folder = Path(failure["folder"])
    assert 'exited with status 1, after "no room for <elephants>\\x1b[2J"' in failure["reasons"][0]
    assert "no room for" in (folder / "output.txt").read_text()
    assert shlex.split(failure["command"]) == ["pathviz", str(folder / "trace.jsonl"), "--time", "0.9"]
    assert list(folder.parent.iterdir()) == [folder]
    assert "<elephants>" in ElementTree.parse(tmp_path / "r.xml").find("*/failure").text
    page = (tmp_path / "r.html").read_text()
    assert ("<elephants>" in page, page.count("data:image/jpeg")) == (False, 1)


@pytest.mark.parametrize(("habit", "reason"), [("idle", "wrote no trace"), ("garble", "trace.jsonl:1: ")])
def test_without_a_trace_that_opens_the_command_runs_it_again(pathviz, stroll, habit, reason):
    [failure] = pathviz("torture", stroll, "--seeds", 1, "--engine", walker(habit), "--json")[1]["scenarios"][0][
        "failures"
    ]
    assert reason in failure["reasons"][0]
    status, text = pathviz(*shlex.split(failure["command"])[1:])
    assert (status, reason in text) == (1, True)


@posix
def test_a_hang_ends_with_all_that_it_started(pathviz, stroll, tmp_path, monkeypatch):
    monkeypatch.setattr(program, "monotonic", lambda: 1000 * any(tmp_path.glob("*/*/pids")))
    status, facts = pathviz("run", stroll, "--engine", walker("hang"), "--json")
    assert (status, facts["breaches"][0]["kind"]) == (1, "hang")
    assert "was given" in Path(facts["folder"], "output.txt").read_text()
    until(lambda: have_ended(json.loads(Path(facts["folder"], "pids").read_text())))


@posix
def test_ending_pathviz_ends_the_engine(stroll, tmp_path):
    words = ["torture", stroll, "--jobs", "1", "--engine", walker("hang"), "--keep", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "pathviz", *words]) as command:
        try:
            until(lambda: any(tmp_path.glob("*/pids")))
        finally:
            command.send_signal(signal.SIGTERM)
    assert command.returncode == 130
    until(lambda: have_ended(json.loads(next(tmp_path.glob("*/pids")).read_text())))


def test_output_and_traces_are_bounded(pathviz, stroll, tmp_path, monkeypatch):
    assert pathviz("run", stroll, "--engine", walker("babble"), "--keep", tmp_path)[0] == 0
    output = next(tmp_path.glob("*/output.txt")).read_text()
    assert len(output) < OUTPUT_BYTES + 100
    assert (output.split()[0], "left out here" in output, "the end" in output) == ("process", True, True)
    monkeypatch.setattr(program, "TRACE_BYTES", 1000)
    status, facts = pathviz("run", stroll, "--engine", walker(), "--json")
    assert (status, "grew past the limit" in facts["breaches"][0]["text"]) == (1, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--engine", ""], "is empty"),
        (["--engine", "'open"], "cannot be split"),
        (["--engine", "./no-such-game --fast"], 'no program "./no-such-game"'),
        (["--engine", walker("{job}"), "--stay-up"], "standard input"),
        (["--engine", walker(), "--plugin", "p.py"], "does not go with"),
        (["--engine", walker(), "--sync-test"], "are for our engine"),
        (["--timeout", "5"], "--timeout needs --engine"),
    ],
)
def test_bad_options_are_refused(pathviz, stroll, options, cause):
    status, text = pathviz("run", stroll, *options)
    assert (status, cause in text) == (2, True)


@pytest.mark.parametrize(("habit", "kind", "units"), [("crash", "crash", 1), ("", "overlap", 2)])
def test_an_engines_fault_shrinks(pathviz, write, tmp_path, habit, kind, units):
    crowded = STROLL.replace("script: [", "  c: {type: villager, at: [[3.5, 0.6], [8.5, 2.5]]}\nscript: [")
    words = ["--engine", walker(habit), "--stay-up"]
    status, facts = pathviz(
        "shrink", write("c.yaml", crowded), "-o", tmp_path / "s.yaml", "--limit", 600, *words, "--json"
    )
    assert (status, facts["kind"], facts["units"]) == (0, kind, units)
    assert pathviz("run", tmp_path / "s.yaml", *words, "--json")[1]["breaches"][0]["kind"] == kind
    assert len(read_file(tmp_path / "s.yaml").spawns) == units


def test_orca_finds_its_way_and_follows_every_kind_of_script(pathviz):
    pytest.importorskip("pyrvo")
    orca = shlex.join([sys.executable, "-m", "pathviz.adapters.orca"])
    words = ["torture", "head-on", "diagonal-wall", HERE / "job-1.yaml", "--seeds", 1, "--jobs", 1]
    status, text = pathviz(*words, "--engine", orca, "--stay-up")
    assert status == 0, text


def test_a_job_has_the_costs_of_tiles_that_differ(stroll):
    scenario = read_file(stroll)
    costs = np.full_like(scenario.ground.terrain.tiles, 2)
    costs[0, 3] = 9
    ground = replace(scenario.ground, terrain=replace(scenario.ground.terrain, costs=costs))
    assert document_of(job_of(replace(scenario, ground=ground)), stroll)["map"]["costs"][0] == "2229222222"
