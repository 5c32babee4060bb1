import time
from dataclasses import replace
from pathlib import Path

import pytest
from recorded import PINNED, STORED, given, record

from pathviz import resources
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules
from pathviz.formats.scenario.writer import write_scenario
from pathviz.reports.findings import find_faults
from pathviz.scenario import commands
from pathviz.sources.opening import open_file
from pathviz.sources.source import played
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.reproduction import Fault
from pathviz.testing.shrinking.scenario_parts import parts_of_recording
from pathviz.testing.shrinking.shrinker import fault_in, record_until_jam, shrink_parts

pytestmark = pytest.mark.usefixtures("kernels")
ROOM, DOOR = "." * 14 + "#" * 6 + "." * 14, "." * 34
JAM = f"""
map: {[ROOM] * 6 + [DOOR] + [ROOM] * 6}
preset: de
seed: 3
params: {{wait_limit: 60}}
buildings: {{hut: [0, 0, 1, 1]}}
groups:
  west: {{type: cavalry, count: 8, area: [3, 2, 9, 9]}}
  east: {{type: cavalry, count: 8, area: [22, 2, 9, 9], player: 2}}
script:
  - {{group: west, move: [32.5, 6.5]}}
  - {{group: east, move: [1.5, 6.5]}}
  - {{demolish: hut, time: 1}}
duration: 25
"""


def test_a_jam_shrinks_to_a_readable_test_with_the_same_cause(pathviz, write, tmp_path):
    path, small = write("jam.yaml", JAM), tmp_path / "small.yaml"
    status, facts = pathviz("shrink", path, "-o", small, "--limit", 600, "--json")
    assert (status, facts["units"], facts["width"] * facts["height"] < 34 * 13 / 2) == (0, 2, True)
    assert facts["finished"]
    scenario = read_file(small)
    assert (scenario.preset, scenario.params, scenario.ground.buildings) == ("de", {"wait_limit": 60}, {})
    [found] = pathviz("analyze", small, "--json")[1]["findings"]
    assert (found["kind"], found["cause"]) == ("deadlock", "head on")
    status, text = pathviz("run", small)
    assert (status, "there should be no deadlock" in text) == (1, True)
    assert pathviz("run", small, "--preset", "improved")[0] == 0  # so nobody is walled in


@pytest.mark.slow
def test_the_result_depends_on_the_budget_and_not_on_how_slow_the_machine_is(pathviz, write, tmp_path, monkeypatch):
    def shrunk(limit):
        facts = pathviz("shrink", write("jam.yaml", JAM), "-o", tmp_path / "s.yaml", "--limit", limit, "--json")[1]
        return facts["finished"], (tmp_path / "s.yaml").read_text()

    first, reproduce = shrunk(1), Fault.reproduce
    monkeypatch.setattr(Fault, "reproduce", lambda *arguments: time.sleep(0.5) or reproduce(*arguments))
    assert shrunk(1) == first
    assert first[0] is False
    assert "cut short" in pathviz("shrink", tmp_path / "jam.yaml", "-o", tmp_path / "s.yaml", "--limit", 1)[1]


@pytest.mark.slow
def test_a_recording_shrinks_with_the_orders_that_were_given_by_hand(pathviz, write, tmp_path):
    scenario = open_file(write("jam.yaml", JAM))
    orders = [command.action for command in scenario.commands if isinstance(command.action, commands.GiveOrder)]
    by_hand = [commands.GiveOrder(tuple(range(8 * n, 8 * n + 3)), order.task) for n, order in enumerate(orders)]
    path = record(tmp_path / "r.mcap", replace(scenario, commands=scenario.commands[:2]), [given(10, *by_hand)]).path
    assert pathviz("shrink", path, "-o", tmp_path / "s.yaml", "--limit", 600, "--json")[1]["units"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 5])
def test_a_jam_of_a_hundred_shrinks_to_a_handful(pathviz, write, tmp_path, seed):
    crowded = resources.find("corridor-two-way").read_text().replace("count: 25", "count: 50")
    words = ("--preset", "de", "--seed", seed, "-o", tmp_path / "s.yaml", "--limit", 600, "--json")
    assert pathviz("shrink", write("jam.yaml", crowded), *words)[1]["units"] <= 3


@pytest.mark.slow
def test_a_jam_that_does_not_come_back_from_the_beginning_is_started_from_where_it_was(write):
    recording = record_until_jam(open_file(write("jam.yaml", JAM)), Rules(), None)
    [jam] = [one for one in find_faults(recording.timeline, Rules())[0] if one.kind == "deadlock"]
    fault, end = fault_in(recording.timeline, recording.scenario, jam, Rules(), EngineUnderTest())
    whole = parts_of_recording(recording, end)
    swapped = zip(whole.units, reversed(whole.units), strict=True)  # so each starts on the side of its goal
    astray = replace(whole, units=tuple(replace(a, spawn=replace(a.spawn, at=b.spawn.at)) for a, b in swapped))
    with pytest.raises(InputError, match="does not come back"):
        shrink_parts(astray, fault, end, 1e-9, print, None)
    assert shrink_parts(astray, fault, end, 1e-9, print, recording.timeline).scenario.about.startswith("Deadlock")


def test_a_failed_expectation_shrinks_too_and_a_sound_run_does_not(pathviz, write, tmp_path):
    late = JAM.replace("duration: 25", "duration: 3\nexpect: [{group: west, reach: [30, 0, 4, 13], by: 3}]")
    assert (
        pathviz("shrink", write("late.yaml", late), "-o", tmp_path / "s.yaml", "--limit", 600, "--json")[1]["units"]
        == 1
    )
    assert "west should reach" in pathviz("run", tmp_path / "s.yaml")[1]
    assert "nothing to shrink" in pathviz("shrink", "head-on")[1]


@pytest.mark.parametrize("path", [PINNED, STORED / "scenario-1.yaml", "owners-gate", "downhill-run"])
def test_a_scenario_that_is_written_reads_back_the_same(path, tmp_path):
    def essence(scenario):
        script = (
            [replace(one, origin="") for one in scenario.commands],
            [replace(one, origin="") for one in scenario.expectations],
        )
        return script, scenario.ground.digest, scenario.about, scenario.params, scenario.seed, scenario.duration

    write_scenario(tmp_path / "s.yaml", scenario := open_file(path))
    assert essence(read_file(tmp_path / "s.yaml")) == essence(scenario)


def test_a_sketch_keeps_orders_for_members_removals_and_changes_to_the_terrain():
    scenario = open_file(Path(__file__).with_name("job-1.yaml"))
    whole = played(scenario)
    again = played(parts_of_recording(whole.recording, scenario.duration).scenario).timeline
    states = [sorted(timeline.at(4).units["state"].tolist()) for timeline in (whole.timeline, again)]
    assert (states[0], again.last.ground.digest) == (states[1], whole.timeline.last.ground.digest)
