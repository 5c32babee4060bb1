"""`pathviz.open` on whole runs: it agrees with the commands, reads only what it must, and leaves nothing open."""

import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import psutil
import pytest
from PIL import Image
from recorded import MEDDLING, PINNED, STORED, record
from tracing import event, jsonl

from pathviz import InputError
from pathviz import open as open_run
from pathviz.formats.recording import archive
from pathviz.sources.opening import open_file
from pathviz.sources.run import Run

ROOT = Path(__file__).parents[2]
DOOR = """
map: ['....#....', '....#....', '.........', '....#....', '....#....']
groups:
  crowd: {type: swordsman, count: 6, area: [0, 0, 3, 5], leave: [7, 0, 2, 5]}
  late: {type: villager, at: [[0.5, 0.5]], time: 12}
script: [{group: crowd, move: [8.5, 2.5]}]
duration: 14
"""
pytestmark = pytest.mark.usefixtures("kernels")


def rows(table):
    return pandas.DataFrame(table)


@pytest.mark.slow
def test_a_scenario_its_recording_and_its_trace_give_the_same_tables(pathviz, write, tmp_path):
    door, files = write("door.yaml", DOOR), (tmp_path / "r.mcap", tmp_path / "t.jsonl")
    pathviz(
        "run", door, "--seed", 4, "--preset", "de", "--set", "wait_limit=9", "--record", files[0], "--trace", files[1]
    )
    run = open_run(door, seed=4, preset="de", params={"wait_limit": 9})
    columns = ["time", "id", "x", "y", "state", "blocked_by", "goal_x", "group"]
    for file in files:
        pandas.testing.assert_frame_equal(rows(open_run(file).table(columns=columns)), rows(run.table(columns=columns)))
    for name in ("events", "orders", "stretches", "score", "chokepoints"):
        pandas.testing.assert_frame_equal(rows(getattr(open_run(files[0]), name)()), rows(getattr(run, name)()))
    assert not rows(open_run(door).table(columns="x", end=0)).equals(rows(run.table(columns="x", end=0)))


def test_the_account_adds_up_and_can_be_limited(write):
    run = open_run(write("door.yaml", DOOR))
    orders, stretches = rows(run.orders()).set_index("order"), rows(run.stretches())
    assert (sorted(orders.id), set(orders.group)) == ([*range(6)], {"crowd"})
    assert np.allclose(orders.took, orders.ideal + orders.filter(like="lost_").sum(axis=1))
    assert np.allclose(stretches.groupby("order").seconds.sum().reindex(orders.index, fill_value=0), orders.late)
    assert set(stretches.chokepoint) - {""} == set(run.chokepoints()["chokepoint"]) == {"C1"}
    last = orders.late.idxmax()
    some = stretches[(stretches.id == orders.id[last]) & (stretches.end >= 2) & (stretches.start <= 4)]
    assert 0 < len(some) < len(stretches)
    assert rows(run.stretches(start=2, end=4, units=orders.id[last])).equals(some.reset_index(drop=True))
    own = rows(run.score(units=orders.id[last])).set_index("figure").value
    assert own["late_median"] == pytest.approx(orders.late.max(), abs=0.01)


def test_findings_are_those_of_analyze_in_the_games_own_place(pathviz):
    path = ROOT / "tests" / "godot" / "traces" / "too-wide.jsonl.gz"
    [expected, *_] = found = pathviz("analyze", path, "--json")[1]["findings"]
    run = open_run(path)
    table = rows(run.findings())
    assert (table.kind.tolist(), table.text.tolist()) == (
        [one["kind"] for one in found],
        [one["text"] for one in found],
    )
    assert [table[axis][0] for axis in run.plane] == pytest.approx(expected["world"], rel=1e-5)
    assert [*map(str, json.loads(table.units[0]))] == [*map(str, expected["units"])]
    assert rows(run.findings(units=table.id[0], start=table.end[0])).text[0] == expected["text"]
    assert rows(run.findings(start=table.end.max() + 1)).empty


def test_commands_between_two_ticks_give_no_second_row(tmp_path):
    record(tmp_path / "r.mcap", open_file(PINNED), MEDDLING)
    table = rows(open_run(tmp_path / "r.mcap").table(start=2.4, end=2.6))
    assert not table.duplicated(["time", "id"]).any()
    assert table[table.group == "late"].time.tolist() == [2.5, 2.55, 2.6]


def test_a_scenario_is_simulated_only_as_far_as_needed_and_a_huge_table_is_refused_first(write, monkeypatch):
    ticks, advance = [], Run.advance
    monkeypatch.setattr(Run, "advance", lambda run: ticks.append(run.scenario.name) or advance(run))
    text = (
        f"map: {['.' * 20] * 20}\ngroups: {{a: {{type: villager, count: 99, area: [0, 0, 20, 20]}}}}\nduration: 86400"
    )
    run = open_run(write("day.yaml", text))
    with pytest.raises(InputError, match=r"day\.yaml: .* the limit is 250,000,000 values\. Limit it with start"):
        run.table()
    assert (len(run.table(start=0.5, end=1)["id"]), ticks.count("day")) == (11 * 99, 20)
    assert len(open_run(write("door.yaml", DOOR)).table(end=1, units=6)["id"]) == 0  # it appears later


@pytest.fixture
def long_trace(write, monkeypatch):
    """A unit stands still with a goal from 500 s to 560 s, and its engine searches every 5 s."""
    monkeypatch.setattr("pathviz.formats.trace.assembly.MOST_ROWS", 10_000)
    lines = [event("spawn", t=0, id=1, at=[0, 0], speed=1), event("order", id=1, goal=[2000, 0])]
    for time in range(1000):
        lines.append(event("frame", t=time, units=[[1, time - min(max(time - 500, 0), 60), 0]]))
        lines += [event("search", id=1, search_id=time)] * (time % 5 == 0)
    run, unpacked, read_frames = open_run(write("long.jsonl", jsonl(*lines))), [], archive.read_frames

    def counting(*arguments):
        frames = read_frames(*arguments)
        unpacked.extend(frame.time for frame in frames)
        return frames

    archive._unpacked.clear()
    monkeypatch.setattr(archive, "read_frames", counting)
    return run, unpacked


def test_a_span_of_a_long_run_is_all_that_is_unpacked(long_trace):
    run, unpacked = long_trace
    assert (run.events(start=500, end=505)["time"].tolist(), unpacked) == ([500, 505], [])
    table = run.table(start=500, end=502)
    assert (table["speed"].tolist(), len(unpacked) <= 40) == ([1, 0, 0], True)


@pytest.mark.slow
def test_a_span_is_analysed_as_in_the_whole_run_from_only_the_frames_near_it(long_trace):
    run, unpacked = long_trace
    found, lost = rows(run.findings(start=520, end=530)), run.stretches(start=490, end=570)["seconds"].sum()
    assert (found.kind.tolist(), lost, len(unpacked) < 400) == (
        ["stuck", "repath_storm"],
        pytest.approx(60, abs=0.5),
        True,
    )
    assert found.equals(rows(run.findings()))


def test_a_table_over_the_limit_is_refused_early_or_else_exactly(long_trace, monkeypatch):
    run, unpacked = long_trace
    monkeypatch.setattr("pathviz.tables.selection.MOST_VALUES", 999)
    with pytest.raises(InputError, match="limit is 999 values"):
        run.table()
    assert len(unpacked) < 200
    with pytest.raises(InputError, match="1,000 rows"):
        run.table(columns=["x"])
    assert len(run.table(columns=["x"], end=998)["x"]) == 999


@pytest.mark.parametrize("name", ["trace-1.jsonl", "recording-1.mcap", "scenario-1.yaml"])
def test_no_file_stays_open(name, tmp_path, monkeypatch):
    """Windows deletes a temporary file when it is closed, and locks any file that is open."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    process = psutil.Process()
    count_open = getattr(process, "num_fds", lambda: len(process.open_files()))
    gc.collect()
    before = count_open()
    with open_run(STORED / name) as run:
        table = run.table(end=2)
        assert count_open() == before + 1
    assert (count_open(), len(table["id"]) > 0) == (before, True)
    with pytest.raises(InputError, match="has been closed"):
        run.table()
    open_run(STORED / name).table(end=2)
    with pytest.raises(InputError, match=r"plug-in|missing\.py"):
        open_run(STORED / name, plugin="missing.py")
    assert (count_open(), list(tmp_path.iterdir())) == (before, [])


@pytest.mark.parametrize(
    ("file", "settings", "cause"),
    [
        ("nowhere.jsonl", {}, "nowhere.jsonl: no such file"),
        ("x" * 5000, {}, "too long"),
        (None, {}, "should be given by its path"),
        ("head-onn", {}, 'Did you mean "head-on"'),
        ("river-town", {}, "only a map, with no run"),
        (ROOT / "examples" / "navmesh" / "lookout.bin", {}, "only a navmesh, with no run"),
        (STORED / "trace-1.jsonl", {"seed": 2}, "takes no preset, seed or parameters"),
        ("head-on", {"seed": "2"}, "a seed is a whole number"),
        ("head-on", {"params": {"wait_limt": 1}}, 'Did you mean "wait_limit"'),
        ("head-on", {"plane": "yz"}, "plane should be xy or xz"),
        ("head-on", {"plane": "xz"}, "does not apply to a scenario"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_bad_input_is_an_input_error(file, settings, cause):
    with pytest.raises(InputError, match=cause):
        open_run(file, **settings)


def test_a_file_that_is_cut_off_is_read_with_a_warning(write):
    path = write(
        "cut.jsonl", jsonl(event("spawn", t=0, id=1, at=[0, 0]), event("frame", t=1, units=[[1, 1, 0]])) + '{"e": "fr'
    )
    with pytest.warns(UserWarning, match="cut.jsonl: The trace ends early"):
        assert open_run(path).table()["x"].tolist() == [0, 1]


def test_it_loads_no_gl_and_a_star_import_leaves_the_builtin_alone():
    script = f"""
import builtins, sys, pathviz
from pathviz import *
with pathviz.open({str(STORED / "trace-1.jsonl")!r}) as run:
    run.table(), run.events(), run.findings(), run.orders(), run.score()
loaded = {{"pyglet", "imgui_bundle", "pathviz.render", "pathviz.app", "pandas", "polars"}} & set(sys.modules)
print(open is builtins.open, isinstance(run, RunTables), "open" in dir(pathviz), loaded)
"""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment, check=False
    )
    assert result.stdout.strip() == "True True True set()", result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("file", ["gap-two-way", ROOT / "examples" / "navmesh" / "lookout.jsonl"])
def test_the_example_draws_its_plot(file, tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "lost_time.py", file, tmp_path / "late.png"], check=True)
    assert len(Image.open(tmp_path / "late.png").getcolors(10**6)) > 500


@pytest.mark.slow
@pytest.mark.parametrize("page", ["python.md", "tables.md"])
def test_the_manuals_first_example_runs(page, capsys):
    exec((ROOT / "docs" / page).read_text("utf-8").split("```python")[1].split("```")[0], {})
    assert "queueing" in capsys.readouterr().out
