import json
import math
import re
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sweeping import MEETING, WALK, lines_of, rows_of, runs_in, strider, until

from pathviz import check
from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.sources.opening import Settings, open_scenario
from pathviz.sweeps.axes import parse_axes
from pathviz.sweeps.confirmation import p_value_of
from pathviz.sweeps.design import Design, RunKey, RunOutcome, Sweep, SweepScenario
from pathviz.sweeps.importance import importances
from pathviz.sweeps.journal import read_journal
from pathviz.sweeps.scores import Scores
from pathviz.testing.executors.tasks import RunTask, run_on_reference_engine
from pathviz.testing.figures import Measuring

pytestmark = pytest.mark.usefixtures("kernels")
STORED = Path(__file__).parents[1] / "formats" / "stored" / "sweep-1.jsonl"
OUT = Path("out")


@pytest.fixture(autouse=True)
def _scenarios(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("walk.yaml", WALK)
    write("meeting.yaml", MEETING)


@pytest.fixture
def ours(pathviz):
    return lambda *words, command="sweep": pathviz(
        command, "meeting.yaml", "-o", OUT, "--jobs", 1, "--seeds", 2, *words
    )


@pytest.fixture
def theirs(pathviz):
    def theirs(*words, command="sweep", engine=None):
        options = ["--engine", engine or strider(), "--stay-up", "--jobs", 1]
        return pathviz(command, "walk.yaml", "-o", OUT, "--seeds", 2, *options, *words)

    return theirs


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("look_ahead=0.1:0.3:0.1", (0.1, 0.2, 0.3)),
        ("look_ahead = 2, 1, 1.0", (1, 2)),
        ("look_ahead", (0, 1, 2, 3, 4)),
        ("lanes=0:2", (0, 1, 2)),
        ("pushing", (False, True)),
        ("mine=1:2", (1, 2)),
        ("mine=1.0:2", (1.0, 1.25, 1.5, 1.75, 2.0)),
        ("mine=on,1,a:b", (True, 1, "a:b")),
    ],
)
def test_values_are_read_as_they_are_spelt(text, values):
    assert repr(parse_axes([text], has_engine=True)[0].values) == repr(values)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vary look_ahed=1,2", 'Did you mean "look_ahead"?'),
        ("--vary look_ahead=1,9", "from 0 to 4"),
        ("--vary lanes=0:4:0.5", "a whole number"),
        ("--vary look_ahead=2:1", "LOW below HIGH"),
        ("--vary look_ahead=0:1:1e-300", "limit of 1,000 values"),
        ("--vary lanes --vary lanes", "given twice"),
        ("--vary wait_limit=1:600:1 --vary search_limit=100:999:1", "1,080,002 runs"),
        ("--vary lanes --figure claer", 'Did you mean "clear"?'),
        ("--vary lanes --figure wait=-1", "above 0"),
        ("--vary lanes --figure loads", "trips_at_least"),
        ("--vary lanes --seed 9223372036854775807", "largest"),
        ("--vary lanes -o walk.yaml", "this is a file"),
    ],
)
def test_what_cannot_be_swept_is_refused_before_anything_is_written(ours, words, message):
    status, text = ours(*words.split())
    assert (status, message in text, OUT.exists()) == (2, True, False), text


def test_each_run_is_the_one_that_its_values_give_and_the_parameter_file_repeats_the_best(ours, pathviz, write):
    given = write("given.yaml", "preset: de\nwait_limit: 7\nunit_types: {cavalry: {speed: 2.5}}")
    words = ["--vary", "look_ahead=0.5,3", "--vary", "pushing", "--params", given, "--set", "keep_right=20"]
    status, facts = ours(*words, "--json")
    runs = rows_of(OUT / "runs.csv")
    assert (status, len(runs), len(facts["points"])) == (0, 10, 5)
    assert len({run["clear"] for run in runs}) > 2
    for run in runs[-3:]:
        values = [word for name in ("look_ahead", "pushing") for word in ("--set", f"{name}={run[name]}")]
        assert (
            pathviz("run", "meeting.yaml", *words[4:], *values, "--seed", run["seed"], "--json")[1]["hash"]
            == run["hash"]
        )
    best = facts["best"]
    assert best["figures"]["clear"] == min(
        point["figures"]["clear"] for point in facts["points"] if not point["failed"]
    )
    again = pathviz("run", "meeting.yaml", "--params", OUT / "best.yaml", "--json")[1]
    assert again["hash"] == runs[2 * best["point"]]["hash"]
    assert "is reading this file" in ours("--vary", "lanes", "--params", OUT / "best.yaml", "--fresh")[1]


def test_a_parameter_whose_values_are_names_is_swept_by_name(ours, pathviz, write):
    write("meeting.yaml", MEETING + "params: {straight_paths: off}")
    status, facts = ours("--vary", "algorithm=dijkstra,jps", "--figure", "effort", "--seeds", 1, "--json")
    assert [point["values"]["algorithm"] for point in facts["points"]] == ["astar", "dijkstra", "jps"]
    assert (status, facts["points"][1]["figures"]["score"] > 100) == (0, True)
    again = pathviz("run", "meeting.yaml", "--params", OUT / "best.yaml", "--json")[1]
    assert again["hash"] == rows_of(OUT / "runs.csv")[facts["best"]["point"]]["hash"]
    write("meeting.yaml", MEETING + "costs: [{cost: 5, tiles: [4, 0, 1, 1]}]")
    assert "--vary algorithm: in meeting" in ours("--vary", "algorithm", "--fresh")[1]


def test_a_parameter_that_changes_nothing_is_pointed_out(ours):
    assert "No value changed any figure" in ours("--vary", "heuristic_weight=1,3")[1]
    text = ours("--vary", "look_ahead=0.5,3", "--figure", "wait", "--fresh")[1]
    assert ("No value changed" in text, "The score is worst wait" in text) == (False, True)


def test_figures_of_our_engine(write):
    path = write(
        "gate.yaml",
        """
        map: ["##########", "..........", "##########", "..........", ".........."]
        buildings: {mine: [0, 4, 1, 1], mill: [3, 4, 1, 1]}
        groups:
          a: {type: cavalry, at: [[0.5, 1.5]]}
          guard: {type: elephant, player: 2, at: [[2.5, 1.5]], leave: [9, 1, 1, 1]}
          workers: {type: villager, at: [[1.5, 4.5]]}
        unit_types: {elephant: {speed: 4}}
        script:
          - {group: a, move: [6.5, 1.5]}
          - {group: guard, hold: true}
          - {group: guard, move: [9.5, 1.5], time: 5}
          - {group: workers, gather: [mine, mill]}
        duration: 10
        expect:
          - {group: a, reach: [6, 1, 1, 1], by: 10}
          - {group: workers, trips_at_least: 1, from: 5}
          - {group: workers, trips_at_least: 1}
        """,
    )
    result = run_on_reference_engine(RunTask(open_scenario(path, Settings()), Rules(), measuring=Measuring.BASIC), None)
    reach, late, loads = (verdict.figure for verdict in result.verdicts)
    assert (result.passed, result.hash) == (True, check(path).hash)
    assert (result.figures["clear"], result.figures["loads"]) == (reach, loads)
    assert loads > late
    assert 4 < result.figures["wait"] < 5.6  # behind the guard, whose own five seconds of holding are no wait
    assert result.figures["effort"] >= result.figures["searches"] > 0


def test_an_engines_own_parameters_reach_its_job_and_its_runs_are_measured(theirs, pathviz):
    words = ["--vary", "delay=0,3", "--vary", "pace=0.5,1", "--set", "noise=0", "--set", "nodes=40", "--set", "lanes=1"]
    status, facts = theirs(*words, "--json")
    figures = [point["figures"] for point in facts["points"]]
    assert status == 0
    assert [one["clear"] for one in figures] == [5, 4, 2, 7, 5]
    assert [one["score"] for one in figures] == [100, 80, 40, 140, 100]
    assert figures[3]["wait"] - figures[1]["wait"] == pytest.approx(3)
    assert (figures[0]["effort"], figures[0]["searches"]) == (40, 1)
    assert facts["importances"] == pytest.approx({"delay": 9 / 13, "pace": 4 / 13}, abs=1e-3)
    assert json.loads((OUT / "best-engine.json").read_text()) == {"noise": 0, "nodes": 40, "delay": 0, "pace": 1}
    job = json.loads(Path(rows_of(OUT / "runs.csv")[-1]["folder"], "job.json").read_text())
    assert [job["params"][name] for name in ("delay", "pace", "lanes")] == [3, 1, 1]
    failed = pathviz("torture", "walk.yaml", "--engine", strider(), "--set", "delay=7", "--seeds", 1, "--keep", "kept")
    assert (failed[0], "FAIL" in failed[1]) == (1, True)


def test_a_figure_of_the_scorecard_is_measured_only_when_asked_for_and_saved_runs_are_repeated_for_it(theirs):
    words = ["--vary", "delay=0,3", "--set", "noise=0", "--set", "pace=1", "--json"]
    assert "late_p95" not in theirs(*words)[1]["points"][0]["figures"]
    figures = [point["figures"] for point in theirs(*words, "--figure", "late_p95")[1]["points"]]
    assert [one["late_p95"] for one in figures] == pytest.approx([1, 0, 3], abs=0.05)
    assert [one["score"] for one in figures] == pytest.approx([100, 0, 300], abs=5)
    assert (len(runs_in(OUT)), rows_of(OUT / "runs.csv")[0]["arrived"]) == (12, "1.0")
    assert all(run.is_scored for run in read_journal(OUT / "sweep.jsonl").outcomes.values())
    assert theirs(*words, "--figure", "stalled")[1]["best"]["values"] == {"delay": 0}
    assert len(runs_in(OUT)) == 6  # the journal was written afresh, and no run was added
    status, facts = theirs(*words, "--figure", "flow")
    assert (status, facts["text"]) == (1, "No run has a figure for chokepoint flow, so no point has a score.")


def test_the_best_is_never_a_point_that_cheats_or_breaks_down(theirs):
    status, facts = theirs("--vary", "pace=1,3", "--vary", "mood=fine,crash", "--json")
    assert (status, facts["best"]["values"]) == (0, {"pace": 1, "mood": "fine"})
    assert facts["points"][3]["figures"]["score"] < facts["best"]["figures"]["score"]  # it teleports
    assert facts["points"][2]["figures"] == {}
    status, text = theirs("--vary", "pace=1,3", "--set", "mood=crash", "--fresh")
    assert (status, "Every point breaks" in text, "out of mood" in text) == (1, True, True)
    assert not (OUT / "best.yaml").exists()


def test_traces_are_kept_only_while_there_is_room(theirs, monkeypatch):
    monkeypatch.setattr("pathviz.cli.options.sweeps.TRACE_BYTES", 10_000)
    theirs("--vary", "delay=0,1,2")
    kept = [run["folder"] for run in rows_of(OUT / "runs.csv") if run["folder"]]
    assert 0 < len(kept) < 8
    assert sorted(kept) == sorted(str(path.absolute()) for path in (OUT / "engine-runs").iterdir())


def test_users_text_stays_text_and_the_report_loads_nothing(theirs, pathviz, write):
    write("=1+1 & co.yaml", WALK)
    words = ["--vary", 'seed=<script>a</script>,=cmd(),"><img src=x>', "--vary", "delay=0,1", "--seeds", 1]
    assert (
        pathviz("sweep", "=1+1 & co.yaml", "-o", OUT, "--engine", strider(), "--stay-up", "--jobs", 1, *words)[0] == 0
    )
    runs, tags, texts, parser = rows_of(OUT / "runs.csv"), [], [], HTMLParser()
    assert (runs[3]["scenario"], runs[3]["seed (parameter)"], runs[3]["seed"]) == ("'=1+1 & co", "'=cmd()", "1")
    parser.handle_starttag, parser.handle_data = lambda tag, pairs: tags.extend([tag, *dict(pairs)]), texts.append
    parser.feed((OUT / "report.html").read_text("utf-8"))
    assert {"<script>a</script>", "=1+1 & co", "Which parameters matter"} <= set(texts)
    assert "svg" in tags
    assert not {"script", "img", "src", "href", "link"} & set(tags)


def test_a_plugin_steers_every_run_and_a_change_to_it_is_noticed(ours, write):
    plugin = write("slow.py", "def steer(crowd):\n    return crowd.preferred / 4\n")
    status, facts = ours("--vary", "pushing=on", "--plugin", plugin, "--seeds", 1, "--json")
    assert (status, [point["failed"] for point in facts["points"]]) == (1, [1, 1])
    write("slow.py", "def steer(crowd):\n    return crowd.preferred\n")
    assert "the plug-in has changed" in ours("--vary", "pushing=on", "--plugin", plugin, "--seeds", 1)[1]


def test_a_change_to_a_module_that_the_plugin_imports_is_noticed(ours, write):
    write("slow_settings.py", "SHARE = 1\n")
    plugin = write(
        "slow.py", "from slow_settings import SHARE\ndef steer(crowd):\n    return crowd.preferred * SHARE\n"
    )
    words = "--vary", "pushing=on", "--plugin", plugin, "--seeds", 1, "--jobs", 1
    ours(*words)
    write("slow_settings.py", "SHARE = 0.5\n")
    assert "module slow_settings has changed" in ours(*words)[1]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_an_interrupted_sweep_resumes_with_only_the_runs_that_it_lacks(theirs, tmp_path, ending):
    log, stall = tmp_path / "log", tmp_path / "stall"
    engine, words = strider(log, stall), ["--vary", "delay=0,1,2,3"]
    command = [sys.executable, "-m", "pathviz", "sweep", "walk.yaml", "-o", OUT, "--seeds", "2", "--jobs", "1", *words]
    stall.touch()
    child = subprocess.Popen(
        [*command, "--engine", engine],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        until(lambda: len(runs_in(OUT)) == 6 and len(lines_of(log)) == 7)
        assert "another sweep is running" in theirs(*words, engine=engine)[1]
        child.send_signal(getattr(signal, ending))
        said = child.communicate(timeout=60)[1].decode()
    finally:
        child.kill()
        stall.unlink()
    if ending == "SIGINT":
        assert (child.returncode, "Traceback" in said, "resumes" in said) == (130, False, True)
        assert (len(rows_of(OUT / "runs.csv")), (OUT / "best.yaml").exists()) == (6, False)
    journal = OUT / "sweep.jsonl"
    journal.write_bytes(journal.read_bytes() + b'{"run": [3, 0, 1], "figures": {"cl')
    log.unlink()
    status, text = theirs(*words, engine=engine)
    assert (status, "Resuming, with 6 runs done" in text) == (0, True), text
    assert [(job["delay"], job["seed"]) for job in lines_of(log)] == [(2, 1), (2, 2), (3, 1), (3, 2)]
    resumed = rows_of(OUT / "runs.csv", "folder")
    theirs(*words, "--fresh")
    assert resumed == rows_of(OUT / "runs.csv", "folder")


def test_resuming_with_other_inputs_is_refused_and_loses_nothing(ours, write, monkeypatch):
    write("field.txt", "..........\n" * 3)
    write("meeting.yaml", re.sub(r"map: .*", "map: field.txt", MEETING))
    words = ["--vary", "pushing=on", "--seeds", 1]
    ours(*words)
    before = (OUT / "sweep.jsonl").read_bytes()

    def refusal(*more):
        status, text = ours(*words, *more)
        assert (status, (OUT / "sweep.jsonl").read_bytes()) == (2, before)
        return text

    assert "--set: was not given, and is lanes=1" in refusal("--set", "lanes=1")
    assert "--seeds: was 1, and is 2" in refusal("--seeds", 2)
    assert "--vary" in refusal("--vary", "lanes=1")
    rules = write("pathviz-rules.yaml", "thresholds: {overlap: 0.5}")
    assert "scenario meeting" in refusal()
    rules.unlink()
    with monkeypatch.context() as patch:
        patch.setattr("pathviz.sweeps.inputs.build_id", lambda: "pathviz 9")
        assert "and is pathviz 9" in refusal()
    assert "Resuming, with 2 runs" in ours(*words, "--figure", "wait")[1]
    before = (OUT / "sweep.jsonl").read_bytes()
    write("field.txt", "....#.....\n" + "..........\n" * 2)
    assert "scenario meeting" in refusal()
    assert ours(*words, "--fresh")[0] in (0, 1)


def test_a_rebuilt_engine_is_noticed(theirs, tmp_path):
    game = Path(shutil.copy(Path(__file__).parents[1] / "testing" / "strider.py", "game.py"))
    engine = re.sub(r"-S .*", "-S game.py", strider())
    assert theirs("--vary", "delay=0", engine=engine)[0] == 0
    game.write_text(game.read_text() + "\n")
    assert "the engine's file game.py has changed" in theirs("--vary", "delay=0", engine=engine)[1]


def test_files_that_no_sweep_wrote_are_left_alone(ours):
    OUT.mkdir()
    (OUT / "report.html").write_text("mine")
    assert ours("--vary", "lanes", "--fresh")[0] == 2
    assert (OUT / "report.html").read_text() == "mine"


def test_the_stored_journal_opens_whole_or_cut_off_anywhere(write):
    scores = Scores(read_journal(STORED))
    assert (scores.best.values, scores.best.score) == ({"pace": 1, "mood": "fine", "pushing": False}, 60)
    assert [row.failed for row in scores.rows] == [0, 0, 1, 1, 1]
    assert scores.design.scenarios[0].path == STORED.with_name("walk.yaml").resolve()
    data = STORED.read_bytes()
    for end in range(data.index(b"\n"), len(data), 17):
        runs = len(re.findall(rb'^{"run.*"}$', data[:end], re.MULTILINE))
        assert len(read_journal(write("cut.jsonl", data[:end])).outcomes) == runs
    twice = data + data[data.index(b"\n") :]
    assert read_journal(write("twice.jsonl", twice)).outcomes.keys() == scores.sweep.outcomes.keys()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"pathviz_sweep": 1', '"pathviz_sweep": 2', ":1: this is version 2, from a newer"),
        ('"seeds": 1', '"seeds": 1e99', ':1: "seeds" should be a whole number'),
        ('"values": {}}', '"values": {', ":2: this is not valid JSON"),
        ('"run": [0, 0', '"run": [0, 5', '"stage" should be a whole number from 0 to 0'),
        ('"clear": 5.0', '"clear": NaN', '"clear" should be a number'),
        ('"mood": "fine"', '"mood": "other"', "should have one of the values"),
    ],
)
def test_a_damaged_journal_is_refused_with_its_line(write, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_journal(write("sweep.jsonl", STORED.read_text().replace(old, new, 1)))


@pytest.mark.slow
def test_tuning_finds_the_best_that_breaks_nothing_and_is_the_same_when_resumed(theirs):
    words = ["--vary", "pace=0.3:1.5", "--vary", "idle=a,b", "--check-seeds", 5, "--json"]
    status, facts = theirs(*words, "--trials", 16, command="tune")
    assert (status, facts["check"]["confirmed"], facts["best"]["failed"]) == (0, True, 0)
    assert 0.8 < facts["best"]["values"]["pace"] < 1.1
    assert any(point["failed"] and point["values"]["pace"] > 1.1 for point in facts["points"])
    assert facts["importances"]["pace"] > 0.5 > 0.1 > facts["importances"]["idle"]
    held_out = [run for run in rows_of(OUT / "runs.csv") if run["held_out"] == "True"]
    assert [int(run["seed"]) for run in held_out] == [3, 4, 5, 6, 7] * 2
    journal = OUT / "sweep.jsonl"
    journal.write_bytes(journal.read_bytes()[: journal.read_bytes().index(b'{"run": [14, 0, 2]') + 9])
    assert theirs(*words, "--trials", 16, command="tune")[1] == facts
    assert "--search-seed: was 1" in theirs(*words, "--search-seed", 2, command="tune")[1]["error"]
    other = theirs(*words, "--trials", 1, "--search-seed", 2, "--fresh", command="tune")[1]
    assert other["points"][1]["values"] != facts["points"][1]["values"]


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("--vary luck=0.6", "Not confirmed: on 5 held-out seeds, the score goes from"),
        ("--vary luck=1 --set delay=3.3", "Not confirmed: on 5 held-out seeds, 5 of 5 runs with these values break"),
        ("--vary delay=0 --set noise=0", "Not confirmed: every seed gives the same figures"),
    ],
)
def test_tuning_says_when_the_held_out_seeds_do_not_bear_it_out(theirs, words, verdict):
    status, text = theirs(*words.split(), "--trials", 2, "--check-seeds", 5, command="tune")
    assert (status, verdict in text) == (1, True), text
    assert all(
        "Not confirmed" in " ".join((OUT / name).read_text("utf-8").split()) for name in ("best.yaml", "report.html")
    )


def test_tuning_keeps_the_start_if_nothing_beats_it_and_needs_the_figure(theirs):
    status, facts = theirs("--vary", "delay=2", "--trials", 3, "--json", command="tune")
    assert (status, facts["best"]["point"], facts["check"], facts["runs"]) == (0, 0, None, 4)
    assert '"expansions"' in theirs("--vary", "delay=2", "--figure", "effort", "--fresh", command="tune")[1]


@pytest.mark.parametrize(("module", "words"), [("optuna", ["--jobs", 1]), ("distributed", ["--scheduler", "unused"])])
def test_a_missing_extra_is_named(pathviz, monkeypatch, module, words):
    monkeypatch.setitem(sys.modules, module, None)
    status, text = pathviz("tune", "walk.yaml", "--vary", "lanes", *words)
    assert (status, f"pathviz[{'tune' if module == 'optuna' else 'cluster'}]" in text) == (2, True)


def _scores(axes, weights, points, scenarios=1):
    """Returns the scores of `points`, each of which gives its values and its figures in each scenario."""
    places = tuple(SweepScenario("", Path(), 1, "") for _ in range(scenarios))
    sweep = Sweep(Design(places, parse_axes(axes, True), 1, weights, Settings(), {}, {}, {}, check_seeds=5))
    for point, (values, *figures) in enumerate(points):
        sweep.points[point] = values
        sweep.outcomes |= {RunKey(point, scenario, 1): RunOutcome(one, "") for scenario, one in enumerate(figures)}
    return Scores(sweep)


def test_a_mix_weighs_each_figure_against_its_own_scenarios_start():
    start = {}, {"clear": 10}, {"clear": 1000, "loads": 20}
    other = {"x": 1}, {"clear": 5}, {"clear": 1100, "loads": 30}
    scores = _scores(["x=1"], {"clear": 3, "loads": 1}, [start, other], scenarios=2)
    assert [row.score for row in scores.rows] == [100, 100 + (3 * (-50 + 10) / 2 - 50) / 4]


def test_importance_finds_a_cliff_and_gives_none_to_a_parameter_that_only_follows_it():
    random = np.random.default_rng(1)
    xs, noise = random.random(40), random.normal(0, 1, (3, 40))
    values = [{"x": x, "follower": x + 0.2 * a, "idle": b} for x, a, b in zip(xs, *noise[:2], strict=True)]
    axes = ["x=0.0:1", "follower=-1.0:2", "idle=-4.0:4"]

    def shares(figures):
        points = [({}, {"clear": 50}), *((one, {"clear": y}) for one, y in zip(values, figures, strict=True))]
        return importances(_scores(axes, {"clear": 1}, points))

    cliff = shares(50 + 20 * (xs < 0.15) + noise[2])
    assert cliff["x"] > 0.5 > 0.05 > cliff["follower"] + cliff["idle"]
    assert shares(50 + noise[2]) == {}


def test_the_chance_of_a_gain_is_exact_for_few_seeds_and_near_for_many():
    assert p_value_of(np.ones(5)) == 1 / 32
    assert p_value_of(np.zeros(5)) == 1
    exact = sum(math.comb(20, wins) for wins in range(14, 21)) / 2**20
    assert p_value_of(np.repeat([1.0, -1], [14, 6])) == pytest.approx(exact, abs=0.01)
