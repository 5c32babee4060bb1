import re
from dataclasses import replace

import pytest

from pathviz import resources
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.scenario.writer import scenario_text
from pathviz.sources.run import Run

ROOM = "map: |\n" + f"  {'.' * 40}\n" * 3


def essence(scenario):
    parts = [replace(one, origin="") for one in (*scenario.commands, *scenario.expectations)]
    network = re.sub(r"origin='[^']*'", "", repr(scenario.network))
    rest = replace(scenario, name="", ground=None, commands=(), expectations=(), network=None)
    return parts, scenario.ground.digest, network, rest


def test_every_shipped_scenario_is_written_with_nothing_lost(write):
    for path in resources.shipped("torture_tests").glob("*.yaml"):
        text = scenario_text(scenario := read_file(path), keeps_spare_types=True)
        assert essence(read_file(write("s.yaml", text))) == essence(scenario), path.name


def test_long_lists_are_wrapped_and_a_stroke_is_one_entry(write):
    places, rects = [[x + 0.5, 0.5] for x in range(30)], [[x, 2, 1, 1] for x in range(0, 40, 2)]
    script = f"[{{paint: trees, tiles: {rects}, time: 1}}, {{group: 'a, [b]', members: {[*range(29)]}, hold: true}}]"
    scenario = read_file(
        write("s.yaml", f"{ROOM}groups: {{'a, [b]': {{type: villager, at: {places}}}}}\nscript: {script}")
    )
    text = scenario_text(scenario)
    assert (max(map(len, text.split("\n"))) <= 120, text.count("paint")) == (True, 1)
    assert essence(read_file(write("t.yaml", text))) == essence(scenario)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{paint: rok, tiles: [0, 0, 1, 1]}", 'Did you mean "rock"'),
        ("{height: 2, tiles: [39, 0, 2, 1]}", "reaches off the 40×3 map"),
        ("{demolish: a, tiles: [0, 0, 1, 1]}", '"demolish" takes no "tiles"'),
    ],
)
def test_a_bad_edit_in_a_script_is_named_with_its_line(write, entry, cause):
    with pytest.raises(InputError, match=f"s.yaml:6: .*{cause}"):
        read_file(write("s.yaml", f"{ROOM}script:\n  - {entry}"))


def test_a_member_that_the_group_lacks_is_refused(write, kernels):
    script = "script: [{group: a, members: [1], remove: true}]"
    run = Run(read_file(write("s.yaml", f"{ROOM}groups: {{a: {{type: villager, at: [[1, 1]]}}}}\n{script}")))
    assert "numbered from 0 to 0" in run.sim.refusals[0].reason
