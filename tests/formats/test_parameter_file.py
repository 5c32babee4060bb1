import pytest
from recorded import PINNED, STORED

from pathviz.errors import InputError
from pathviz.formats.parameter_file import write_parameter_file
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.tuning import Tuning
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.sources.opening import Settings, open_file

FILE = STORED / "parameters-1.yaml"
SCENARIO = """
map: ...
params: {wait_limit: 5, watchdog: 1}
unit_types: {villager: {radius: 0.2}}
groups: {a: {type: villager, at: [[1, 0.5]]}}
"""


def test_format_1_wins_over_the_scenario_and_the_command_line_over_it(write):
    path = write("s.yaml", SCENARIO)
    scenario = open_file(path, Settings(parameter_file=FILE))
    assert (scenario.preset, scenario.params) == ("de", {"wait_limit": 10, "watchdog": 1, "right_of_way": 1})
    kind = scenario.spawns[0].type
    assert (kind.radius, kind.speed, kind.small_radius, scenario.unit_types["cart"].radius) == (0.2, 1.5, None, 0.7)
    scenario = open_file(path, Settings("age1", None, {"wait_limit": 2}, FILE))
    assert (scenario.preset, scenario.params["wait_limit"]) == ("age1", 2)


def test_names_may_stand_at_the_top(write):
    assert open_file("maze", Settings(parameter_file=write("p.yaml", "pushing: off"))).params == {"pushing": 0}


def test_what_is_saved_loads_as_it_was_even_where_it_undoes_the_scenario(write, tmp_path):
    scenario = open_file(path := write("s.yaml", SCENARIO))
    types = BUILT_IN | {"boat": BUILT_IN["boat"].tuned({"turn_rate": 90})}
    tuning = Tuning("de", preset_values("de") | {"look_ahead": 1.25, "pushing": 1}, types)
    write_parameter_file(tmp_path / "p.yaml", tuning, scenario)
    assert Tuning.of(open_file(path, Settings(parameter_file=tmp_path / "p.yaml"))) == tuning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("params:\n  wait_limt: 3", 'p.yaml:2: there is no parameter "wait_limt". Did you mean "wait_limit"?'),
        ("format: 1\nwait_limit: -1", "p.yaml:2: wait_limit is a number from 0"),
        ("unit_types:\n  swordman: {speed: 2}", 'p.yaml:2: .* Did you mean "swordsman"?'),
        ("format: 2\nnew: 1", "format 2, from a newer pathviz"),
        ("pushing: on\nparams: {pushing: off}", "p.yaml:2: .* also given on line 1"),
        ("map: ...", "this is a scenario"),
        ("- 1", "p.yaml:1: the file should be a mapping"),
    ],
)
def test_a_fault_names_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        open_file("maze", Settings(parameter_file=write("p.yaml", text)))


def test_it_changes_a_run_as_set_does_and_the_suite_passes_it_over(pathviz, write, kernels):
    file = write("p.yaml", "params: {look_ahead: 0}")
    plain, from_file, from_flag = (
        pathviz("run", PINNED, "--json", *more)[1]["hash"]
        for more in ((), ("--params", file), ("--set", "look_ahead=0"))
    )
    assert plain != from_file == from_flag
    write("s.yaml", SCENARIO + "duration: 1\nexpect: [{group: a, reach: [2, 0, 1, 1], by: 1}]")
    status, text = pathviz("torture", file.parent, "--params", file, "--seeds", 1)
    assert (status, f"--params {file}" in text) == (1, True)
    assert "give it with --params" in pathviz("run", file)[1]
