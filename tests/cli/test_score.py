"""`pathviz score`, from files and folders to its output and exit status."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from scripted_traces import along, then, unit, write_trace
from tracing import event, jsonl

pytestmark = pytest.mark.usefixtures("kernels")
WALKER = Path(__file__).parents[1] / "testing" / "walker.py"
DOOR = """\
map: ["....#....", "....#....", ".........", "....#....", "....#...."]
groups: {a: {type: cavalry, count: 4, area: [0, 0, 3, 5]}}
script: [{group: a, move: [7.5, 2.5]}]
duration: 9
"""
FIELD = (
    "map: ['.......']\ngroups: {a: {type: %s, at: [[0.5, 0.5]]}}\nscript: [{group: a, move: [3.5, 0.5]}]\nduration: 5"
)


def walk(pause=0.0, unit=7, scale=1, end=12, **header):
    """A unit that walks 4 m at 1 m/s, and stands for a while half way."""
    lines = [
        event("spawn", t=0, id=unit, at=[scale, scale], radius=0.25 * scale, speed=scale),
        event("order", id=unit, goal=[5 * scale, scale], range=0.01 * scale),
    ]
    for time in (step / 4 for step in range(4 * end + 1)):
        x = 1 + min(time, 2) + min(max(time - 2 - pause, 0), 2)
        lines.append(event("frame", t=time, units=[[unit, x * scale, scale]]))
    return jsonl(*lines, **header)


@pytest.fixture
def folder(tmp_path):
    def folder(name, files):
        for file, text in files.items():
            (tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / file).write_text(text)
        return tmp_path / name

    return folder


@pytest.fixture
def score(pathviz):
    return lambda *words: pathviz("score", *words, "--jobs", 1)


def engine(*habits):
    return "--engine", shlex.join([sys.executable, str(WALKER), *habits])


@pytest.mark.parametrize(("unit", "scale"), [(2**63 + 1, 1), ("scout\x1b[2J", 100)])
def test_a_pause_is_accounted_for_under_the_games_own_id(score, write, unit, scale):
    trace = write("walk.jsonl", walk(3, unit, scale, tile_size=scale))
    status, facts = score(trace, "--json")
    [row] = facts["units"]
    assert (status, row["id"], facts["figures"]["arrived"]) == (0, unit, 1)
    assert row["lost"]["no_visible_reason"] == pytest.approx(3, abs=0.3)
    assert row["took"] == pytest.approx(row["ideal"] + sum(row["lost"].values()), abs=1e-9)
    assert facts["blame"]["places"][0]["world"] == pytest.approx([3 * scale, scale], rel=0.1)
    text = score(trace)[1]
    assert "standing or slow for no visible reason" in text.partition("Orders that lost the most")[2]
    assert "\x1b" not in text


def test_a_scenario_its_recording_and_its_seeds_get_the_same_score(pathviz, score, write, tmp_path):
    scenario = write("door.yaml", DOOR)
    pathviz("run", scenario, "--seed", 3, "--record", tmp_path / "a.mcap", "--trace", tmp_path / "b.jsonl")
    card = score(scenario, "--seed", 3, "--json")[1]
    assert (len(card["units"]), card["chokepoints"][0]["crossings"]) == (4, 4)
    assert score(tmp_path / "a.mcap", "--json")[1]["runs"] == card["runs"]
    assert score(scenario, "--seed", 3, "--seeds", 1, "--json")[1]["runs"] == card["runs"]
    [run] = score(tmp_path, "--json")[1]["runs"]  # the three files are one run
    assert run["label"] == {"scenario": "door", "seed": 3, "settings": "improved", "engine": "pathviz"}
    status, facts = score(tmp_path / "b.jsonl", scenario, "--json")  # it takes the trace's seed
    assert (status, facts["unlike"]) == (0, [])
    assert {one["verdict"] for one in facts["scenarios"][0]["figures"].values()} == {"same"}


@pytest.mark.slow
def test_a_saved_result_is_a_baseline_that_catches_a_halved_speed(score, write):
    scenario, slow = write("field.yaml", FIELD % "cavalry"), write("slow.yaml", "unit_types: {cavalry: {speed: 1}}")
    baseline = write("base.json", json.dumps(score(scenario, "--seeds", 2, "--json")[1], indent=1).encode("utf-16"))
    assert score(baseline, scenario)[1].startswith("## Movement score: passed, no change")
    status, facts = score(baseline, scenario, "--params", slow, "--json")
    assert (status, facts["regressions"]) == (1, [{"scenario": "field", "figure": "settle"}])
    assert score(baseline, scenario, "--params", slow, "--fail-on", "arrived")[0] == 0
    assert score(scenario, "--against", slow, "--seeds", 2)[1].startswith("## Movement score: passed, 1 figure better")


def test_folders_of_traces_are_paired_by_name_and_seed(score, folder):
    names = {f"{name}-{seed}.jsonl": seed / 4 for name in ("gate", "ford") for seed in range(4)}
    others = {"notes.txt": "hello", "config.yaml": "volume: 3", "gaps.csv": "name,x,y,width,length"}
    before = folder("old", {name: walk(pause) for name, pause in names.items()} | others)
    after = folder("new", {name: walk(pause + 3 * name.startswith("gate")) for name, pause in names.items()})
    status, facts = score(before, after, "--json")
    assert (status, {one["scenario"] for one in facts["regressions"]}) == (1, {"gate"})
    [ford, gate] = facts["scenarios"]
    assert (ford["name"], gate["evidence"]) == ("ford", "tested")
    assert gate["figures"]["late_median"]["change"] == pytest.approx(3, abs=0.3)
    assert gate["lost_change"]["no_visible_reason"] == pytest.approx(3, abs=0.3)


def test_a_header_names_the_scenario_and_a_key_of_another_type_is_ignored(pathviz, score, folder):
    runs = folder("runs", {"x.jsonl": walk(scenario="gate", seed=9), "ford-2.jsonl": walk(scenario=[1], seed="abc")})
    pathviz("convert", runs / "x.jsonl", "-o", runs / "y.mcap")
    (runs / "x.jsonl").unlink()
    labels = [(run["label"]["scenario"], run["label"]["seed"]) for run in score(runs, "--json")[1]["runs"]]
    assert labels == [("gate", 9), ("ford", 2)]


def test_tables_in_a_folder_are_runs(score, folder):
    table = "time,id,x,y\n" + "".join(f"{step / 4},7,{1 + step / 4},1\n" for step in range(12))
    facts = score(folder("runs", {"hall-1.csv": table, "hall-2.txt": table}), "--json")[1]
    assert [(run["label"]["seed"], "goals" in run["setup"]["unlogged"]) for run in facts["runs"]] == [
        (1, True),
        (2, True),
    ]


def test_numbered_files_on_different_maps_are_not_seeds(score, folder):
    files = {f"level-{n}.jsonl": walk() + json.dumps(event("map", rows=["." * n] * 3)) + "\n" for n in (7, 8)}
    assert [run["label"]["scenario"] for run in score(folder("runs", files), "--json")[1]["runs"]] == [
        "level-7",
        "level-8",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a trace starts with a whole header line"),
        (jsonl(), "has no units"),
        (walk()[:-9], "The trace ends early"),
        (walk() + walk(), "Another run starts"),
        (walk(end=1), "with units still on their way"),
    ],
    ids=["empty", "no units", "cut off", "two runs", "short"],
)
def test_a_broken_run_on_the_new_side_fails(score, folder, text, cause):
    before, after = (
        folder("old", {"a.jsonl": walk(), "b.jsonl": walk()}),
        folder("new", {"a.jsonl": walk(), "b.jsonl": text}),
    )
    status, printed = score(before, after, "--fail-on", "none")
    assert (status, cause in printed) == (1, True), printed


@pytest.mark.slow
def test_an_engines_kept_runs_are_grouped_by_their_jobs(score, write, tmp_path):
    status, direct = score(
        write("field.yaml", FIELD % "cavalry"), *engine(), "--seeds", 2, "--keep", tmp_path / "kept", "--json"
    )
    assert (status, direct["runs"][0]["figures"]["arrived"]) == (0, 1)
    kept = score(tmp_path / "kept", "--json")[1]["runs"]
    assert [(run["label"]["scenario"], run["label"]["seed"]) for run in kept] == [("field", 1), ("field", 2)]
    next((tmp_path / "kept").glob("*/trace.jsonl")).unlink()
    assert score(tmp_path / "kept")[0] == 1


def test_a_kept_run_that_the_engine_skipped_is_no_failure(score, folder):
    job = json.dumps({"name": "mine", "seed": 1, "preset": "de", "needs": ["move", "gather"]})
    runs = folder("kept", {"a/job.json": job, "a/trace.jsonl": jsonl(supports=["move"]), "gate.jsonl": walk()})
    status, text = score(runs, runs)
    assert (status, "mine was skipped: the engine does not support gather" in text) == (0, True)


def test_an_engine_that_crashes_gets_no_score(score, write, tmp_path):
    options = write("field.yaml", FIELD % "elephant"), *engine("crash"), "--keep", tmp_path / "kept"
    for more, expected in ([], 2), (["--against", "improved", "--seeds", 1], 1):
        status, text = score(*options, *more)
        assert (status, "the engine exited with status 1" in text) == (expected, True), text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("maze", "only a map"),
        ("a.jsonl none.jsonl", "none.jsonl: no such file"),
        ("a.jsonl empty", "has no scenarios, recordings or traces"),
        ("a.jsonl --seeds 3", "--seeds is only for scenarios"),
        ("a.jsonl a.jsonl --preset de", "--preset is only for scenarios"),
        ("a.jsonl --against de", "--against needs scenarios"),
        ("head-on --against improve", 'Did you mean "improved"?'),
        ("head-on --tolerance 3", "are for a comparison"),
        ("newer.json a.jsonl", "version 2, from a newer pathviz"),
        ("bad.json a.jsonl", "$.runs[0]"),
        ("head-on --seeds 2 --seed 9223372036854775807", "would pass the largest"),
    ],
)
def test_bad_input_is_named(score, folder, monkeypatch, words, cause):
    saved = {"newer.json": '{"pathviz_score": 2}', "bad.json": '{"pathviz_score": 1, "runs": [3]}'}
    monkeypatch.chdir(folder("here", {"a.jsonl": walk(), "empty/notes.txt": "hello", **saved}))
    status, facts = score(*words.split(), "--json")
    assert (status, cause in facts["error"]) == (2, True), facts


@pytest.mark.slow
def test_the_worse_preset_fails_and_other_seeds_pass(pathviz, write):
    status, facts = pathviz("score", "gap-two-way", "--preset", "de", "--against", "improved", "--seeds", 5, "--json")
    assert (status, {"scenario": "gap-two-way", "figure": "late_p95"} in facts["regressions"]) == (1, True)
    baseline = write("base.json", json.dumps(pathviz("score", "gap-two-way", "--seeds", 5, "--json")[1]))
    assert pathviz("score", baseline, "gap-two-way", "--seed", 6, "--seeds", 5)[0] == 0


def test_one_jam_does_not_hide_another_late_unit_on_the_card(score, write):
    def pausing(y, seconds):
        return unit(then(along((2, y), (5, y)), 3 + seconds, along((5, y), (12, y))), (12, y))

    trace = write_trace(write, *(pausing(y, 20 - y / 10) for y in range(1, 7)), pausing(18, 4))
    card = score(trace)[1].split("Orders that lost the most\n")[1].splitlines()
    assert [line.split()[0] for line in card] == ["#0,", "#6,"]
    assert card[0].endswith("(5 more like it)")
    figures = score(trace, "--json")[1]["figures"]
    assert (figures["late_worst"], figures["late_total"]) == pytest.approx((19.9, 121.9), abs=0.3)
