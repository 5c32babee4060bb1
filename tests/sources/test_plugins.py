import shlex
from pathlib import Path

import numpy as np
import pytest
from playing import broken_invariant, scenario_of

from pathviz import check
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.recording.recorder import recording_to
from pathviz.sources.opening import open_file
from pathviz.sources.plugins import loading
from pathviz.sources.plugins.loading import PluginError, read_plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run

pytestmark = pytest.mark.usefixtures("kernels")
EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"
ROOMS = """
    aa.#..A
    .h.#...
    ...#...
    B.....b
"""
SCENARIO = """
map: ["...#...", "...#...", "......."]
groups: {a: {type: cavalry, at: [[0.5, 0.5], [0.5, 2.5]]}}
script: [{group: a, move: [5.5, 1.5]}]
duration: 7
expect: [{group: a, reach: [4, 0, 3, 3], by: 6}]
"""
HALF = "def steer(crowd):\n    print('hello')\n    return crowd.preferred / 2\n"
LATE = "def steer(crowd):\n    return crowd.preferred if crowd.time < 1 else {}['<key>']\n"


@pytest.fixture(autouse=True)
def _nothing_loaded(monkeypatch):
    monkeypatch.setattr(loading, "_loaded", {})


@pytest.fixture
def run_with(write):
    def run_with(source, scenario=None, **keys):
        scenario = scenario or scenario_of(ROOMS, duration=6, script=[{"group": "h", "hold": True}], **keys)
        return Run(scenario, agenda=agenda_with_plugin(read_plugin(write("mine.py", f"import numpy as np\n{source}"))))

    return run_with


@pytest.mark.parametrize(
    ("example", "name", "layer"), [("astar", "long-way-round", "expanded"), ("sidestep", "head-on", "wanted velocity")]
)
def test_the_examples_do_the_work_and_draw(example, name, layer):
    path = EXAMPLES / f"{example}.py"
    result = check(name, plugin=path)
    assert (result.failures, result.hash != check(name).hash) == ([], True)
    run = Run(open_file(name), agenda=agenda_with_plugin(read_plugin(path)))
    assert {batch.layer for batch in run.advance().drawings} == {layer}


def test_a_search_for_a_building_goes_to_its_centre_and_the_unit_stops_beside_it(write):
    work = "buildings: {mine: [0, 0, 2, 2], mill: [5, 0, 2, 2]}\ngroups: {a: {type: cavalry, at: [[0.5, 2.5]]}}\n"
    work += "script: [{group: a, gather: [mine, mill]}]\nexpect: [{group: a, trips_at_least: 3}]\nduration: 20"
    scenario = write("s.yaml", f'map: ["...#...", "...#...", "......."]\n{work}')
    assert check(scenario, plugin=EXAMPLES / "astar.py").failures == []


def test_a_search_is_told_where_it_is_and_its_path_is_the_one_that_is_walked(run_with):
    run = run_with(
        "def search(query, draw):\n"
        "    assert (query.radius, query.goal.tolist(), query.avoid.shape) == (0.3, [4.5, 0.5], (0, 3))\n"
        "    assert np.argwhere(query.blocked).tolist() == [[0, 2], [1, 2]]\n"
        "    draw.circle(query.start, 1, ticks=3)\n"
        "    return [(0.5, 3.5), (4.5, 3.5), query.goal]\n",
        scenario_of("a.#.A\n..#..\n.....\n.....", duration=10, params={"skip_waypoints": False}),
    )
    frames = list(run.frames())
    assert max(frame.positions[0, 1] for frame in frames) > 3.3
    assert frames[-1].positions[0] == pytest.approx((4.5, 0.5), abs=0.01)
    assert [len(frame.drawings) for frame in frames[:6]] == [0, 1, 1, 1, 0, 0]
    assert [search.query for search in run.timeline.searches] == [None]  # or ours would be shown in its place


def test_numba_functions_serve_as_they_are_and_speeds_are_in_tiles_a_second(run_with):
    source = "from numba import njit\n@njit\ndef steer(crowd):\n    return crowd.preferred / 2\n"
    run = run_with(source, scenario_of("a....A"))
    run.advance_to(2)
    assert run.timeline.last.positions[0] == pytest.approx((0.5 + 1.2, 0.5), abs=0.01)


@pytest.mark.parametrize("preset", ["improved", "age1"])
@pytest.mark.parametrize(
    "source",
    [
        "def steer(c): return (c.positions.mean(axis=0) - c.positions) * 1e300",
        "def steer(c): return np.random.default_rng(round(c.time * 20)).normal(size=c.positions.shape) * 50",
        "def search(q): return [q.goal]",
        "def search(q): return [(7, 4), (0, 0), (0, 0), (3.5, 1), (7, 0), q.start]",
        "def search(q): return None",
    ],
)
def test_no_answer_breaks_the_movers_rules(run_with, source, preset):
    run = run_with(source, preset=preset)
    frames = list(run.frames())
    assert broken_invariant(run.timeline) is None
    holder = [info.group for info in run.timeline.roster].index("h")
    assert np.array_equal(frames[0].positions[holder], frames[-1].positions[holder])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def steer(c): return c.preferred[1:]", "steer() returned 3 velocities for 4 units"),
        ("def steer(c): return c.radii", "an array shaped (4,)"),
        ("def steer(c): return c.preferred * np.nan", "row 0 as nan, nan"),
        ("def steer(c): pass", "returned None, which is not an array"),
        ("def steer(c): c.positions[0] = 1", "raised ValueError: assignment destination is read-only"),
        ("def steer(c): raise SystemExit(3)", "raised SystemExit: 3"),
        ("def steer(c, draw): draw.circle([1], 1)", "raised ValueError: a point has 2 or 3 numbers"),
        ("def steer(c, draw): draw.circle(np.ones((300_000, 2)), 1)", "drew more than a frame holds"),
        ("def search(q): return [q.start, (7.5, 1)]", "waypoint 1 at 7.5, 1, which is off the 7×4 map"),
        ("def search(q): return [(1, np.inf)]", "waypoint 0 as 1, inf"),
        ("def search(q): return [(1, 1), (2,)]", "not an array of numbers"),
        ("def search(q): return [(1j, 1)]", "not an array of numbers"),
        ("def search(q): return np.ones((100_001, 2))", "the limit is 100,000"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_the_place_and_the_cause(run_with, source, cause):
    run = run_with(source)
    with pytest.raises(PluginError, match=r"mine\.py:2: at 0\.05 s, ") as caught:
        list(run.frames())
    assert (cause in str(caught.value), "standing_in" in str(caught.value)) == (True, False)
    assert np.isfinite(run.timeline.last.positions).all()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\ndef steer(crowd:\n", "mine.py:2: loading it raised SyntaxError"),
        ("import no_such_module", "mine.py:1: loading it raised ModuleNotFoundError"),
        (b"\0\xff", "mine.py: loading it raised"),
        ("def stear(crowd): pass", "this has neither"),
        ("steer = 3", "steer should be a function of (crowd)"),
        ("def search(a, b, c): pass", "mine.py:1: search should be"),
        ("import numba\n@numba.njit\ndef steer(crowd, draw): pass", "call it from a plain function"),
    ],
)
def test_a_bad_file_is_refused_before_anything_runs(pathviz, write, source, cause):
    status, text = pathviz("run", "head-on", "--plugin", write("mine.py", source))
    assert (status, cause in text) == (2, True), text


@pytest.mark.slow
def test_an_exception_fails_its_run_in_a_worker_and_shrinks(pathviz, write, tmp_path):
    scenario, plugin = write("s.yaml", SCENARIO), write("it's mine.py", f"print('loading')\n{LATE}")
    words = ["torture", scenario, "--seeds", 2, "--jobs", 2, "--plugin", plugin, "--html", tmp_path / "r.html"]
    status, summary = pathviz(*words, "--json")
    failure = summary["scenarios"][0]["failures"][1]
    assert (status, "mine.py:3: at 1 s, steer() raised KeyError" in failure["reasons"][0]) == (1, True)
    assert shlex.split(failure["command"])[-6:] == ["--plugin", str(plugin), "--seed", "2", "--time", "1"]
    page = (tmp_path / "r.html").read_text()
    assert ("<key>" in page, page.count("data:image/jpeg")) == (False, 2)
    facts = pathviz("shrink", scenario, "--plugin", plugin, "-o", tmp_path / "small.yaml", "--limit", 600, "--json")[1]
    assert (facts["kind"], facts["units"]) == ("exception", 1)


def test_a_failure_that_needs_the_plugin_shrinks_with_it(pathviz, write, tmp_path):
    scenario, plugin = write("s.yaml", SCENARIO), write("mine.py", HALF.replace("/ 2", "/ 4"))
    assert "nothing to shrink" in pathviz("shrink", scenario)[1]
    assert pathviz("shrink", scenario, "--plugin", plugin, "-o", tmp_path / "small.yaml", "--json")[1]["units"] == 1


def test_a_recording_plays_without_its_plugin_but_is_simulated_only_with_it(pathviz, write, tmp_path):
    source = f"{HALF}def search(query): return [(3.5, 2.5), query.goal]\n"
    plugin, path = write("mine.py", source), tmp_path / "r.mcap"
    facts = pathviz("run", write("s.yaml", SCENARIO), "--plugin", plugin, "--record", path, "--sync-test", "--json")[1]
    assert facts["sync_test"]["ok"]
    loading._loaded.clear()
    assert "plug-in mine.py, version" in pathviz("log", path)[1]
    for time in (0, 5, 6):  # the second is a keyframe, from which nothing need be simulated
        with pytest.raises(InputError, match=r'had the plug-in "mine\.py"'):
            rewind(read_file(path), time)
    for words in (["verify"], ["verify", "--plugin", write("other.py", HALF)], ["shrink"]):
        status, text = pathviz(*words, path)
        assert (status, "give --plugin that file as it was" in text) == (2, True), text
    assert pathviz("verify", path, "--plugin", write("moved.py", source), "--json")[1]["ok"]
    assert rewind(read_file(path), 6).sim.time == 6


def test_a_run_that_failed_and_was_mended_can_be_rewound_and_verified(pathviz, write, tmp_path):
    scenario, first, second = read_file(write("s.yaml", SCENARIO)), write("first.py", LATE), write("second.py", HALF)
    with recording_to(tmp_path / "r.mcap", scenario) as recorder:
        run = Run(scenario, recorder, agenda=agenda_with_plugin(read_plugin(first)))
        with pytest.raises(PluginError):
            run.advance_to(2)
        run.use_plugin(read_plugin(second))
        run.advance_to(6)
    for time in (0.5, 1, 3, 5.5):
        again = rewind(read_file(tmp_path / "r.mcap"), time)
        again.advance_to(6)
        assert again.sim.digest() == run.sim.digest()
    assert pathviz("verify", tmp_path / "r.mcap", "--plugin", first, "--plugin", second)[0] == 0


def test_the_sync_test_catches_a_plugin_that_remembers(pathviz, write):
    plugin = write("mine.py", "calls = []\ndef steer(c):\n    calls.append(1)\n    return c.preferred / len(calls)\n")
    assert not pathviz("run", write("s.yaml", SCENARIO), "--plugin", plugin, "--sync-test", "--json")[1]["sync_test"][
        "ok"
    ]


@pytest.mark.parametrize(("name", "dearest"), [("road-round-the-marsh", "9 False"), ("long-way-round", "None")])
def test_a_search_is_told_the_costs(run_with, capsys, name, dearest):
    facts = "(None,) if query.costs is None else (query.costs.max(), query.costs.flags.writeable)"
    run_with(f"def search(query):\n    print(*({facts}))\n    return [query.goal]\n", open_file(name)).advance()
    assert dearest in "".join(capsys.readouterr()).splitlines()
