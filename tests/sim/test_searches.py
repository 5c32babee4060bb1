"""Units driven by each search algorithm, and tile costs from a file to a run and back."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from playing import play, played, scenario_of
from recorded import record

from pathviz.errors import InputError
from pathviz.formats.scenario.writer import scenario_text
from pathviz.scenario.commands import Command, SetParameters
from pathviz.search.pather import Pather
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.run import Run
from pathviz.testing.engines.job import document_of, job_of
from pathviz.testing.shrinking.scenario_parts import parts_of_recording
from pathviz.timeline.algorithms import ALGORITHMS, Algorithm
from pathviz.world.ground import Rect

pytestmark = pytest.mark.usefixtures("kernels")
ROAD = "road-round-the-marsh"
TOWN = """
format: 1
map: |
  ..............
  ......#.......
  ......#.......
  ......#.......
  ..............
  ..............
  ......#.......
unit_types: {cart: {radius: 0.7, speed: 3}, cavalry: {speed: 3}}
groups:
  guard: {type: swordsman, player: 2, at: [[6.5, 0.5]]}
  riders: {type: cavalry, at: [[0.5, 1.5], [1.5, 2.5]]}
  cart: {type: cart, at: [[1, 5.9]]}
script:
  - {group: guard, hold: true}
  - {group: riders, move: [12.5, 1.5]}
  - {group: cart, move: [9, 2.5]}
  - {build: {hut: [3, 2, 1, 1]}, time: 0.1}
duration: 11
expect:
  - {group: riders, reach: [11, 0, 3, 3], by: 11}
  - {group: cart, reach: [8, 1.5, 2, 2], by: 11}
"""


@pytest.mark.parametrize("word", ALGORITHMS)
@pytest.mark.slow
def test_each_drives_units_in_step_and_its_searches_can_be_repeated(pathviz, write, tmp_path, word):
    files = tmp_path / "run.mcap", tmp_path / "run.jsonl"
    words = "run", write("town.yaml", TOWN), "--set", f"algorithm={word}", "--set", "heuristic_weight=2.25"
    status, result = pathviz(*words, "--record", files[0], "--trace", files[1], "--sync-test", "--json")
    assert (status, result["sync_test"]) == (0, {"ok": True, "first": None})
    for file in files:
        searches = list(open_file(file).timeline.searches)
        assert {(one.query.options.algorithm.word, one.query.options.weight) for one in searches} == {(word, 225)}
        assert any(one.query.avoid for one in searches)
        assert any(one.query.radius == 0.7 for one in searches)
        assert [Pather().route(one.query).expansions for one in searches] == [one.expansions for one in searches]


@pytest.mark.slow
def test_the_searches_give_the_same_routes_interpreted(write):
    script = """
import sys
from pathviz.sources.opening import open_file
from pathviz.search.pather import Pather
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query, SearchOptions
from pathviz.world.ground import Rect
for ground in (open_file(name).ground for name in sys.argv[1:]):
    for one in (one for one in Algorithm if not one.objection_to(ground.terrain)):
        for avoid in ((), ((6.5, 4.5, 0.3),)):
            query = Query(ground, (1.5, 2.5), Rect(12.5, 6.5), 0.3, avoid=avoid, options=SearchOptions(algorithm=one))
            print((route := Pather().route(query)).waypoints.tolist(), route.expansions)
"""
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script, write("town.yaml", TOWN), ROAD]
    compiled, interpreted = (subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": n}) for n in "01")
    assert compiled == interpreted
    assert len(compiled.splitlines()) == 20


SCATTERED = """
    a.....#....b
    ......#.....
    ...####.###.
    ...#.....#..
    c..#######.d
"""


def test_units_with_one_goal_share_one_field_whatever_their_orders(tmp_path):
    script = [{"group": name, "move": [5.5, 3.5], "time": number} for number, name in enumerate("abcd")]
    open_below = SCATTERED + "............"
    counts = {}
    for word in ("astar", "flow"):
        run = play(open_below, script=script, params={"algorithm": word})
        assert all(np.hypot(*np.subtract(run.place(name), (5.5, 3.5))) < 1.6 for name in "abcd")
        counts[word] = len(run.run.timeline.searches)
    assert counts == {"astar": 4, "flow": 1}
    assert {path.search for path in run.run.timeline.paths if len(path.raw)} == {0}


def test_a_recording_with_a_field_verifies(pathviz, tmp_path):
    script = [{"group": name, "move": [5.5, 3.5], "time": 4 * number} for number, name in enumerate("bdbd")]
    record(tmp_path / "run.mcap", scenario_of(SCATTERED, script=script, params={"algorithm": "flow"}, duration=14))
    assert pathviz("verify", tmp_path / "run.mcap")[0] == 0


@pytest.mark.parametrize("algorithm", [Algorithm.ASTAR, Algorithm.FLOW], ids=lambda one: one.word)
def test_units_take_the_road_only_because_it_is_cheaper(algorithm):
    scenario = open_file(ROAD, Settings(params={"algorithm": algorithm}))
    assert played(scenario).failures == []
    even = replace(scenario.ground, terrain=replace(scenario.ground.terrain, costs=None))
    assert even.digest != scenario.ground.digest
    assert len(played(replace(scenario, ground=even, duration=17)).failures) >= 2


def test_costs_survive_every_format(pathviz, write, tmp_path):
    scenario = replace(open_file(ROAD), duration=1)
    costs, files = scenario.ground.terrain.costs, [write("again.yaml", scenario_text(scenario))]
    files += [tmp_path / "run.mcap", tmp_path / "run.jsonl"]
    pathviz("run", files[0], "--record", files[1], "--trace", files[2])
    again, recording, trace = map(open_file, files)
    for ground in (again.ground, recording.scenario.ground, recording.timeline.last.ground, trace.timeline.last.ground):
        assert np.array_equal(ground.terrain.costs, costs)
    rows = document_of(job_of(scenario), tmp_path)["map"]["costs"]
    assert [[*map(int, row)] for row in rows] == costs.tolist()
    assert np.array_equal(
        parts_of_recording(recording, 1).cropped(Rect(2, 1, 30, 14)).base.ground.terrain.costs, costs[1:15, 2:32]
    )


def test_a_trace_changes_costs_and_declares_its_algorithm(pathviz, write, tmp_path):
    lines = [
        {"pathviz_trace": 1},
        {"e": "map", "t": 0, "rows": ["...", "..."]},
        {"e": "tiles", "at": [1, 1], "costs": ["19"]},
        {"e": "spawn", "id": 1, "at": [0.5, 0.5]},
        {"e": "search", "id": 1, "from": [0, 0], "to": [1, 0], "algorithm": "weighted", "weight": 3},
        {"e": "node", "act": "expand", "at": [0, 0], "g": 0, "h": 3},
        {"e": "frame", "units": [[1, 0.5, 0.5]]},
    ]
    path = write("a.jsonl", "\n".join(map(json.dumps, lines)))
    assert pathviz("convert", path, tmp_path / "a.mcap")[0] == 0
    for file in (path, tmp_path / "a.mcap"):
        assert open_file(file).timeline.last.ground.terrain.costs.tolist() == [[2, 2, 2], [2, 1, 9]]
        assert pathviz("analyze", file, "--json")[1]["findings"] == []
    assert (
        pathviz("diff", path, write("c.jsonl", path.read_text().replace("19", "18")), "--json")[1]["first"]["field"]
        == "cost"
    )
    unexcused = write("b.jsonl", path.read_text().replace("weighted", "astar"))
    assert [one["kind"] for one in pathviz("analyze", unexcused, "--json")[1]["findings"]] == ["inadmissible"]


@pytest.mark.parametrize(
    ("given", "costs"),
    [
        ('["1.#", "9,5"]', [[1, 2, 2], [9, 2, 5]]),
        ("[{cost: 7, tiles: [0, 0, 2, 2]}, {cost: 1, tiles: [1, 1, 2, 1]}]", [[7, 7, 2], [7, 1, 1]]),
        ("[555, 555]", None),
    ],
)
def test_costs_are_rows_or_areas(write, given, costs):
    found = open_file(write("s.yaml", f"map: [..., ...]\ncosts: {given}")).ground.terrain.costs
    assert (None if found is None else found.tolist()) == costs


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("costs: [120, 111]", 's.yaml:2: "0" at column 2, row 0 is not one of the costs'),
        ("costs: [12, 11]", "s.yaml:2: the costs are 2×2, but the map is 3×2"),
        ("costs: {road: 1}", "s.yaml:2: the costs should be rows of digits, or a list"),
        ("costs: [{cost: 10, tiles: [0, 0, 1, 1]}]", "s.yaml:2: a cost should be a whole number from 1 to 9"),
        ("costs: [{cost: 1, tiles: [0, 0, 4, 1]}]", "s.yaml:2: .* reaches off the 3×2 map"),
        ("costs: [121, 111]\nparams: {algorithm: jps}", "s.yaml:3: jps cannot honour this map's tile costs"),
        ("params: {algorithm: djikstra}", 's.yaml:2: there is no algorithm "djikstra". Did you mean "dijkstra"'),
    ],
)
def test_bad_costs_and_searches_are_refused_with_their_place(write, given, message):
    with pytest.raises(InputError, match=message):
        open_file(write("s.yaml", f"map: [..., ...]\n{given}"))


def test_a_flag_or_a_parameter_file_cannot_choose_a_search_that_ignores_costs(pathviz, write):
    for words in (
        ("run", ROAD, "--set", "algorithm=theta"),
        ("run", ROAD, "--params", write("p.yaml", "algorithm: jps")),
        ("path", ROAD, "--from", "3,3", "--to", "9,9", "--algorithm", "jps"),
    ):
        status, text = pathviz(*words)
        assert (status, "cannot honour this map's tile costs" in text) == (2, True)


def test_a_search_that_ignores_costs_is_refused_in_mid_run():
    run = Run(open_file(ROAD))
    run.apply([Command(SetParameters((("algorithm", float(Algorithm.JPS)),)))])
    run.advance_to(1)
    assert ("cost" in run.sim.refusals[0].reason, run.sim.values["algorithm"]) == (True, Algorithm.ASTAR)
